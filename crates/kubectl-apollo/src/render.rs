//! The `render` command, which prints what the operators would create by calling their own builders.

use anyhow::{Result, anyhow, bail};
use apollo_api::{
    Apollo, ApolloEnvironment, ApolloPortal, CommonSpec, CommonStatus, Condition, ConditionStatus, DatabaseStatus,
    EnvironmentStatus, PortalStatus, Problem, VersionRange, condition::DATABASE_READY, reason,
};
use apollo_workload::{Owner, Role, Server, ServerSpec};
use k8s_openapi::api::core::v1::Secret;
use operator_kit::{Manifest, Platform};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    cli::RenderArgs,
    console,
    inputs::{Input, read_inputs},
    object_ref::ObjectRef,
    resource::AnyResource,
    yaml::{self, File},
};

// These two placeholders stand for values that db-migrator chooses only after it has seen the database.
const CONNECTION_SECRET: &str = "connection-secret-from-db-migrator";
const DATABASE_ID: &str = "database-id-from-db-migrator";
const HIDDEN: &str = "(hidden)";

pub fn render(namespace: &str, args: &RenderArgs) -> Result<()> {
    let files = yaml::read_all(&args.filename)?;
    let platform = Platform {
        image_mirror: args.mirror.clone(),
        assigns_user_ids: args.openshift,
        own_namespace: Some(crate::install::manifest::DEFAULT_NAMESPACE.into()),
        ..Platform::default()
    };
    console::print_objects(&objects(&files, namespace, &platform)?, args.output)
}

fn objects(files: &[File], namespace: &str, platform: &Platform) -> Result<Vec<Value>> {
    let (mut inputs, mut objects) = (Vec::new(), Vec::new());
    let given = read_inputs(files, namespace)?;
    if given.is_empty() {
        bail!("found no Apollo, ApolloEnvironment or ApolloPortal");
    }
    for Input { location, json } in given {
        if ObjectRef::from_json(&json).is::<Apollo>() {
            let apollo: Apollo = parse(&json).map_err(|problem| anyhow!("{location}: {problem}"))?;
            let (environment, portal) = portal_operator::all_in_one::expand(&apollo);
            let expanded = [json!(environment), json!(portal)];
            objects.extend(expanded.clone());
            inputs.extend(expanded.map(|json| Input { location: location.clone(), json }));
        } else {
            inputs.push(Input { location, json });
        }
    }
    let all: Vec<_> = inputs.iter().map(|input| input.json.clone()).collect();
    let references: Vec<_> = all.iter().map(ObjectRef::from_json).collect();
    let mut errors = Vec::new();
    for (index, Input { location, json }) in inputs.iter().enumerate() {
        let resource = AnyResource::parse(json)?;
        let reference = resource.object_ref();
        if let Some((first, _)) = inputs.iter().zip(&references).take(index).find(|(_, it)| **it == reference) {
            errors.push(format!("{location}: {reference} is already given at {}", first.location));
        } else if matches!(resource, AnyResource::Backup(_)) {
            console::warn(format!("{location}: {reference} gets only Jobs, which are not shown."));
        } else if resource.is_content() {
            console::warn(format!(
                "{location}: {reference} is not shown. `kubectl apollo diff` shows what it would change."
            ));
        } else if resource.is_suspended() {
            console::warn(format!("{location}: {reference} is suspended, so the operators create nothing for it."));
        } else {
            for absent in referenced_resources(&resource).iter().filter(|it| !references.contains(it)) {
                console::warn(format!("{location}: {absent} is not in these files, so it is taken not to exist."));
            }
            match children(json, &all, platform) {
                Ok(children) => objects.extend(children.into_iter().map(without_secret_values)),
                Err(problem) => errors.push(format!("{location}: {reference}: {problem}")),
            }
        }
    }
    console::fail_if_any(errors).map(|()| objects)
}

/// Returns the objects that the controllers create for a new environment or portal. `all` holds the resources
/// that it may refer to.
pub fn children(json: &Value, all: &[Value], platform: &Platform) -> Result<Vec<Value>, Problem> {
    let resource = AnyResource::parse(json).map_err(unreadable)?;
    // In a cluster, a CEL rule of the CRD makes this check.
    if let Some(spec) = resource.common_spec()
        && (spec.mysql_embedded == Some(true)) == spec.mysql.as_ref().is_some_and(|mysql| mysql.secret_ref.is_some())
    {
        return Err(Problem::invalid_spec("Set exactly one of mysqlEmbedded: true and mysql.secretRef."));
    }
    let servers = if matches!(resource, AnyResource::Environment(_)) {
        let portals = all.iter().filter(|it| ObjectRef::from_json(it).is::<ApolloPortal>());
        let portals: Vec<_> = portals.filter_map(|it| parse(it).ok()).collect();
        env_operator::render(&environment_with_status(json)?, &portals, platform)?
    } else {
        let environments = all.iter().filter(|it| ObjectRef::from_json(it).is::<ApolloEnvironment>());
        let environments: Vec<_> = environments.filter_map(|it| environment_with_status(it).ok()).collect();
        let mut portal: ApolloPortal = parse(json)?;
        portal.status = Some(PortalStatus { common: database_ready(&portal.spec.common)?, ..PortalStatus::default() });
        portal_operator::render(&portal, &environments, platform)?
    };
    Ok(db_migrator::render(json, platform)?.into_iter().chain(servers.into_iter().map(Manifest::into_json)).collect())
}

/// Parses an environment, and gives it the status that it would have once its database is ready.
fn environment_with_status(json: &Value) -> Result<ApolloEnvironment, Problem> {
    let mut environment: ApolloEnvironment = parse(json)?;
    environment.status = Some(EnvironmentStatus {
        common: database_ready(&environment.spec.common)?,
        meta_server_url: Some(cluster_url(&environment, Role::Config)?),
        ..EnvironmentStatus::default()
    });
    Ok(environment)
}

/// Returns the in-cluster URL of an environment's config service or admin service.
pub fn cluster_url(environment: &ApolloEnvironment, role: Role) -> Result<String, Problem> {
    let spec = &environment.spec;
    let http = match role {
        Role::Admin => spec.admin_service.as_ref().and_then(|admin| admin.http.clone()),
        _ => spec.common.http.clone(),
    };
    let spec = ServerSpec { http: http.unwrap_or_default(), ..ServerSpec::default() };
    Ok(Server::validate(&Owner::new(env_operator::NAME, environment), role, spec)?.cluster_url())
}

/// Returns the status that db-migrator reports once the schema supports the requested version.
fn database_ready(spec: &CommonSpec) -> Result<CommonStatus, Problem> {
    let line = spec.requested_version()?.line().to_string();
    let database = DatabaseStatus {
        id: Some(DATABASE_ID.into()),
        compatible_versions: Some(VersionRange { min: line.clone(), max: line }),
        connection_secret: Some(CONNECTION_SECRET.into()),
        ..DatabaseStatus::default()
    };
    let ready = Condition::new(DATABASE_READY, ConditionStatus::True, reason::SCHEMA_CURRENT, "");
    Ok(CommonStatus { conditions: vec![ready], database: Some(database), ..CommonStatus::default() })
}

/// Parses a resource strictly: a value that its type cannot hold is an error.
pub fn parse<K: DeserializeOwned>(json: &Value) -> Result<K, Problem> {
    K::deserialize(json).map_err(unreadable)
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    Problem::invalid_spec(format!("The resource cannot be read: {error}."))
}

/// Returns the environments that a portal names, or the portals that an environment names.
fn referenced_resources(resource: &AnyResource) -> Vec<ObjectRef> {
    let own = resource.object_ref().namespace;
    match resource {
        AnyResource::Portal(portal) => (portal.spec.apollo_env_ref.iter().flatten())
            .map(|it| ObjectRef::namespaced::<ApolloEnvironment>(it.namespace.as_ref().unwrap_or(&own), &it.name))
            .collect(),
        AnyResource::Environment(environment) => (environment.spec.apollo_portal_ref.iter().flatten())
            .map(|it| ObjectRef::namespaced::<ApolloPortal>(it.namespace.as_ref().unwrap_or(&own), &it.name))
            .collect(),
        _ => Vec::new(),
    }
}

/// Replaces the values of a Secret with a placeholder. The placeholder is not base64, so the API server rejects the
/// result, and nobody can apply a Secret with a known value by mistake.
fn without_secret_values(mut object: Value) -> Value {
    if ObjectRef::from_json(&object).is::<Secret>()
        && let Some(Value::Object(data)) = object.get_mut("data")
    {
        data.values_mut().for_each(|value| *value = HIDDEN.into());
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "apiVersion: k8s.apolloconfig.com/v1\nkind: ApolloEnvironment\nmetadata: {name: a}\nspec:\n";

    fn rendered(text: &str) -> Result<Vec<Value>, String> {
        objects(&[File::parse("f", text).unwrap()], "ns", &Platform::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_quick_start_gets_a_database_three_servers_and_no_secret_value() {
        let secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: mine}, stringData: {PASSWORD: hunter2}}";
        let objects = rendered(&[include_str!("../../../deploy/samples/quickstart.yaml"), secret].concat()).unwrap();
        let of_kind = |kind: &'static str| objects.iter().filter(move |object| object["kind"] == kind);
        let names = |kind| of_kind(kind).map(|object| ObjectRef::from_json(object).name).collect::<Vec<_>>();
        assert_eq!(names("Deployment"), ["quickstart-demo-config", "quickstart-demo-admin", "quickstart-demo-portal"]);
        assert_eq!(names("StatefulSet"), ["quickstart-demo-configdb"]);
        let values: Vec<_> = of_kind("Secret").flat_map(|it| it["data"].as_object().unwrap().values()).collect();
        assert!(!values.is_empty() && values.iter().all(|value| *value == HIDDEN));
        let all = json!(objects).to_string();
        assert!(all.contains("http://quickstart-demo-config.ns.svc:8080") && !all.contains("hunter2"));
    }

    #[test]
    fn an_error_is_named_with_its_line() {
        for (spec, expected) in [
            (
                "  version: 2.5.2\n  mysqlEmbeded: true",
                "f:6: unknown field spec.mysqlEmbeded. Did you mean mysqlEmbedded?",
            ),
            ("  version: 2.5.2\n  mysql: {secretRef: {name: a}}", "f:6: spec.mysql.secretRef must be the name alone"),
            ("  mysqlEmbedded: true", "f:4: spec.version is missing"),
            ("  version: 2.5.2\n  configServiceCount: -1", "f:6: spec.configServiceCount must be at least 0"),
            ("  version: 2.5.2\n  http:\n    contextPath: a", "f:7: spec.http.contextPath must match"),
            (
                "  version: 2.5.2\n  configService:\n    properties: {a: 1}",
                "f:7: spec.configService.properties.a must be text",
            ),
            ("  version: 2.5.2", "f:1: ApolloEnvironment ns/a: InvalidSpec: Set exactly one"),
            ("  version: 2.10\n  mysqlEmbedded: true", "f:1: ApolloEnvironment ns/a: UnsupportedVersion"),
        ] {
            let error = rendered(&format!("{HEAD}{spec}")).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
        let error = rendered(&HEAD.replace("Environment", "Enviroment")).unwrap_err();
        assert_eq!(error, "f:2: unknown kind ApolloEnviroment. Did you mean ApolloEnvironment?");
    }
}
