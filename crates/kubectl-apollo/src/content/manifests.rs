//! Writes apps and their releases as manifests. Nothing in this module does I/O.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use apollo_api::{
    ApolloApp, ApolloConfig, ApolloEnvironment, AppEnvironmentRef, AppNamespace, AppOrganization, AppOwner, AppSpec,
    ConfigPolicy, ConfigSource, ConfigSourceRef, ConfigSpec, DEFAULT_CLUSTER, DEFAULT_NAMESPACE, LocalRef,
    NamespaceFormat, canonical_env,
    text::{KEY_PATTERN, digest},
};
use apollo_client::{NamespacePath, Values};
use config_operator::config::Content;
use k8s_openapi::api::core::v1::Secret;
use kube::{ResourceExt, core::ObjectMeta};
use serde_json::{Value, json};

use super::{
    existing::{Existing, metadata_to_replace},
    secrets::looks_secret,
    snapshot::Snapshot,
};
use crate::{object_ref::ObjectRef, schema};

/// The manifests have no namespace of their own, so `kubectl apply -n` decides where they go.
#[derive(Default)]
pub struct Manifests {
    pub policy: ConfigPolicy,
    /// Whether the values that look secret go into Secrets.
    pub uses_secrets: bool,
    pub objects: Vec<Value>,
    pub warnings: Vec<String>,
    /// How many values look secret and are written in clear.
    pub exposed_secrets: usize,
    existing: Existing,
    /// The kinds and names that are taken.
    names: HashSet<(&'static str, String)>,
}

impl Manifests {
    pub fn new(policy: ConfigPolicy, uses_secrets: bool, existing: Existing) -> Self {
        let apps = existing.apps.iter().map(|app| ("ApolloApp", app.name_any()));
        let names = apps.chain(existing.own_configs().map(|config| ("ApolloConfig", config.name_any()))).collect();
        Self { policy, uses_secrets, names, existing, ..Self::default() }
    }

    pub fn existing(&self) -> &Existing {
        &self.existing
    }

    /// Adds one app, from its snapshot in each environment that has it.
    pub fn add_app(&mut self, snapshots: &[(&ApolloEnvironment, Snapshot)]) {
        let Some((_, Snapshot { app, .. })) = snapshots.first() else { return };
        let resource = match self.existing.apps.iter().find(|it| it.app_id() == Ok(&app.app_id)) {
            // A resource that lost an environment or its token would delete Secrets that pods use.
            Some(live) => {
                let title = ObjectRef::from_obj(live);
                self.warnings.push(format!("{title} manages app {}, and is printed as it is.", app.app_id));
                ApolloApp { metadata: metadata_to_replace(&live.metadata), spec: live.spec.clone(), status: None }
            }
            None => {
                let spec = app_spec(snapshots);
                self.warnings.extend(additions(&spec, snapshots));
                ApolloApp::new(&self.free_name("ApolloApp", &[&app.app_id]), spec)
            }
        };
        let name = resource.name_any();
        self.push(json!(resource));
        for (environment, snapshot) in snapshots {
            for (path, values) in &snapshot.releases {
                self.add_config(&name, environment, path, values.clone());
            }
        }
    }

    fn add_config(&mut self, app: &str, environment: &ApolloEnvironment, path: &NamespacePath, values: Values) {
        let (env, is_text) =
            (canonical_env(&environment.spec.env), NamespaceFormat::of(&path.name) != NamespaceFormat::Properties);
        if is_text && values.keys().any(|key| key != NamespaceFormat::CONTENT_KEY) {
            return self.warnings.push(format!(
                "{path} in {env} is left out, because it has keys although its name promises one text."
            ));
        }
        let content = Content { values, ..Content::default() };
        if let Err(problem) = content.validate(&path.name, environment.max_value_length()) {
            self.warnings.push(format!(
                "{path} in {env} must be corrected before its ApolloConfig is ready. {}",
                problem.message
            ));
        }
        let (mut config, from_secrets) =
            (self.config_for(app, &env, path), self.existing.keys_from_secrets(&env, path));
        let (secret, plain): (Values, Values) =
            content.values.into_iter().partition(|(key, value)| from_secrets.contains(key) || looks_secret(key, value));
        if config.spec.data_from.take().is_some() {
            let name = config.name_any();
            self.warnings
                .push(format!("ApolloConfig {name} is printed with the values in place of its spec.dataFrom."));
        }
        if self.uses_secrets && !secret.is_empty() {
            config.spec.data_from = Some(self.add_secret(&config.name_any(), secret));
            set_values(&mut config.spec, plain);
        } else {
            self.exposed_secrets += secret.len();
            set_values(&mut config.spec, plain.into_iter().chain(secret).collect());
        }
        self.push(json!(config));
    }

    /// Returns the config that writes an Apollo namespace now, or else an empty one under a name that no other has.
    pub fn config_for(&mut self, app: &str, env: &str, path: &NamespacePath) -> ApolloConfig {
        if let Some(live) = self.existing.config_for(app, env, path) {
            return ApolloConfig {
                metadata: metadata_to_replace(&live.metadata),
                spec: live.spec.clone(),
                status: None,
            };
        }
        let policy = Some(self.policy).filter(|policy| *policy != ConfigPolicy::default());
        let cluster = Some(path.cluster.clone()).filter(|name| name != DEFAULT_CLUSTER);
        let namespace_name = Some(path.name.clone()).filter(|name| name != DEFAULT_NAMESPACE);
        let parts: Vec<_> =
            [Some(app), Some(env), cluster.as_deref(), namespace_name.as_deref()].into_iter().flatten().collect();
        let name = self.free_name("ApolloConfig", &parts);
        let app_ref = LocalRef { name: app.into() };
        ApolloConfig::new(
            &name,
            ConfigSpec { app_ref, env: Some(env.into()), cluster, namespace_name, policy, ..ConfigSpec::default() },
        )
    }

    pub fn push(&mut self, object: Value) {
        let reference = ObjectRef::from_json(&object);
        let errors = schema::validate(&object).into_iter();
        self.warnings.extend(
            errors.map(|error| format!("{reference} must be corrected before it is applied: {}", error.message)),
        );
        self.objects.push(object);
    }

    /// Returns the sources that give each value under its own key, even one that Kubernetes would refuse as a key.
    fn add_secret(&mut self, config: &str, values: Values) -> Vec<ConfigSource> {
        let name = self.free_name("Secret", &[config, "secrets"]);
        let is_valid = |key: &str| schema::matches(KEY_PATTERN, key) && !key.starts_with('.');
        let stored_key =
            |key: &str| if is_valid(key) { key.to_owned() } else { format!("{}-{}", slug(key), digest(key)) };
        let source = |key: Option<String>, item| ConfigSource {
            secret_ref: Some(ConfigSourceRef { name: name.clone(), key, item }),
            config_map_ref: None,
        };
        let sources = match values.keys().all(|key| is_valid(key)) {
            true => vec![source(None, None)],
            false => {
                values.keys().map(|key| source(Some(stored_key(key)), (!is_valid(key)).then(|| key.clone()))).collect()
            }
        };
        let string_data = Some(values.into_iter().map(|(key, value)| (stored_key(&key), value)).collect());
        let metadata = ObjectMeta { name: Some(name), ..ObjectMeta::default() };
        self.objects.push(json!(Secret { metadata, string_data, ..Secret::default() }));
        sources
    }

    fn free_name(&mut self, kind: &'static str, parts: &[&str]) -> String {
        let plain = slug(&parts.join("-"));
        if !plain.is_empty() && self.names.insert((kind, plain.clone())) {
            return plain;
        }
        slug(&format!("{plain}-{}", digest(parts.join("/"))))
    }
}

/// Puts values into the field that suits the namespace's format.
pub fn set_values(spec: &mut ConfigSpec, mut values: Values) {
    match NamespaceFormat::of(spec.namespace_name()) {
        NamespaceFormat::Properties => spec.data = (!values.is_empty()).then_some(values),
        _ => spec.content = values.remove(NamespaceFormat::CONTENT_KEY),
    }
}

fn app_spec(snapshots: &[(&ApolloEnvironment, Snapshot)]) -> AppSpec {
    let all = || snapshots.iter().map(|(_, snapshot)| snapshot);
    // A detail on which the environments disagree is left out, so that each keeps its own.
    let mut app = all().next().map(|snapshot| snapshot.app.clone()).unwrap_or_default();
    for Snapshot { app: other, .. } in all() {
        if other.name != app.name {
            app.name.clear();
        }
        if (&other.owner_name, &other.owner_email) != (&app.owner_name, &app.owner_email) {
            app.owner_name.clear();
        }
        if (&other.org_id, &other.org_name) != (&app.org_id, &app.org_name) {
            app.org_id.clear();
        }
    }
    let clusters: BTreeSet<_> =
        all().flat_map(|it| &it.clusters).filter(|name| *name != DEFAULT_CLUSTER).cloned().collect();
    let defined = all().flat_map(|it| &it.namespaces).filter(|it| it.name != DEFAULT_NAMESPACE);
    let namespaces: BTreeMap<_, _> = defined.map(|it| (it.name.clone(), it.is_public.then_some(true))).collect();
    let given = |text: String, default: &str| Some(text).filter(|text| !text.trim().is_empty() && text != default);
    let reference = |it: &ApolloEnvironment| AppEnvironmentRef { name: it.name_any(), namespace: it.namespace() };
    let email = given(app.owner_email, AppOwner::UNKNOWN_EMAIL);
    AppSpec {
        display_name: given(app.name, &app.app_id),
        // An app that a resource made without an owner has only a placeholder here.
        owner: given(app.owner_name, if email.is_none() { "apollo" } else { "" }).map(|user| AppOwner { user, email }),
        organization: given(app.org_id, AppOrganization::DEFAULT)
            .map(|id| AppOrganization { name: given(app.org_name, &id), id }),
        app_id: Some(app.app_id),
        apollo_env_ref: snapshots.iter().map(|(environment, _)| reference(environment)).collect(),
        clusters: (!clusters.is_empty()).then(|| Vec::from_iter(clusters)),
        namespaces: (!namespaces.is_empty())
            .then(|| namespaces.into_iter().map(|(name, public)| AppNamespace { name, public }).collect()),
        adopt: Some(true),
        ..AppSpec::default()
    }
}

/// Warns of each environment that lacks a cluster or a namespace which another has.
fn additions(spec: &AppSpec, snapshots: &[(&ApolloEnvironment, Snapshot)]) -> Vec<String> {
    let warning = |(environment, snapshot): &(&ApolloEnvironment, Snapshot)| {
        let clusters = spec.clusters.iter().flatten().filter(|name| !snapshot.clusters.contains(name));
        let namespaces = spec.namespaces.iter().flatten().map(|namespace| &namespace.name);
        let namespaces = namespaces.filter(|name| snapshot.namespaces.iter().all(|it| it.name != **name));
        let (id, env) = (&snapshot.app.app_id, canonical_env(&environment.spec.env));
        let added = Vec::from_iter(clusters.chain(namespaces).map(String::as_str)).join(", ");
        (!added.is_empty()).then(|| format!("app {id} will get these empty clusters and namespaces in {env}: {added}."))
    };
    snapshots.iter().filter_map(warning).collect()
}

fn slug(text: &str) -> String {
    text.to_ascii_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "-").trim_matches('-').into()
}

#[cfg(test)]
mod tests {
    use apollo_client::App;
    use config_operator::config::{SourceData, SourceName};
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
    use serde_json::from_value;

    use super::*;
    use crate::yaml::{self, File};

    const PIECES: [&str; 31] = [
        "\u{fffd}", "a", "007", "1e3", "0x1F", "yes", "n", "null", "~", " ", "\n", "\r\n", "\t", "#", ": ", "- ", "'",
        "\"", "\\", "${x}", "中", "😀", "<<", "---", "|", "[0]", "password", "\u{85}", "\u{2028}", "\u{feff}", "\u{0}",
    ];

    fn export(app_ids: &[&str], namespace: &str, values: &Values, uses_secrets: bool) -> Vec<Value> {
        let environment =
            from_value(json!({"metadata": {"name": "e", "namespace": "n"}, "spec": {"version": "2.5"}})).unwrap();
        let mut manifests = Manifests::new(ConfigPolicy::Merge, uses_secrets, Existing::default());
        for id in app_ids {
            let path = NamespacePath { app: id.to_string(), cluster: DEFAULT_CLUSTER.into(), name: namespace.into() };
            let app = App { app_id: id.to_string(), ..App::default() };
            manifests.add_app(&[(
                &environment,
                Snapshot { app, releases: [(path, values.clone())].into(), ..Default::default() },
            )]);
        }
        let text = yaml::write(&manifests.objects).unwrap();
        File::parse("export", &text)
            .unwrap_or_else(|error| panic!("{error}\n{text}"))
            .documents
            .iter()
            .map(|it| it.to_json())
            .collect()
    }

    #[test]
    fn what_is_exported_reads_back_as_exactly_the_release() {
        for seed in 0..400 {
            let mut random = StdRng::seed_from_u64(seed);
            let mut text = || {
                (0..random.random_range(0..5))
                    .map(|_| PIECES.choose(&mut random).unwrap().repeat(1 + seed as usize % 7 / 6 * 30))
                    .collect::<String>()
            };
            let (namespace, values): (_, Values) = match seed % 3 {
                0 => ("a.txt", [("content".into(), text())].into()),
                _ => (
                    "application",
                    (0..4).map(|_| (format!("{:.100}", text()), text())).filter(|(key, _)| !key.is_empty()).collect(),
                ),
            };
            let objects = export(&["app"], namespace, &values, seed % 2 == 0);
            let secrets = objects.iter().filter_map(|it| from_value::<Secret>(it.clone()).ok());
            let sources = secrets.map(|it| (SourceName::Secret(it.name_any()), SourceData::from(it))).collect();
            let config: ApolloConfig = from_value(objects.last().unwrap().clone()).unwrap();
            let content = Content::gather(&config.spec, &sources).unwrap();
            assert_eq!(content.values, values, "seed {seed}");
            let hidden = values.iter().filter(|(key, value)| seed % 2 == 0 && looks_secret(key, value));
            assert!(hidden.map(|(key, _)| key).eq(&content.secret_keys), "seed {seed}");
        }
    }

    fn environment(env: &str) -> ApolloEnvironment {
        from_value(json!({"metadata": {"name": env, "namespace": "n"}, "spec": {"version": "2.5", "env": env}}))
            .unwrap()
    }

    #[test]
    fn environments_that_differ_keep_their_details_and_are_warned_of_what_they_get() {
        let snapshot = |name: &str, clusters: &[&str]| Snapshot {
            app: App { app_id: "a".into(), name: name.into(), org_id: "shop".into(), ..App::default() },
            clusters: clusters.iter().map(|name| name.to_string()).collect(),
            ..Snapshot::default()
        };
        let mut manifests = Manifests::default();
        manifests
            .add_app(&[(&environment("dev"), snapshot("x", &["east"])), (&environment("pro"), snapshot("y", &[]))]);
        let ApolloApp { spec, .. } = from_value(manifests.objects.remove(0)).unwrap();
        assert_eq!((spec.display_name, &*spec.organization.unwrap().id), (None, "shop"));
        assert_eq!(manifests.warnings, ["app a will get these empty clusters and namespaces in PRO: east."]);
    }

    #[test]
    fn resources_that_exist_keep_their_settings_and_the_values_from_their_secrets_stay_secret() {
        let app = json!({"apolloEnvRef": [{"name": "dev"}, {"name": "pro"}], "appId": "a", "openApiToken": {"enabled": true}});
        let app: ApolloApp = from_value(json!({"metadata": {"name": "mine", "namespace": "n"}, "spec": app})).unwrap();
        let config = json!({
            "metadata": {"name": "own", "namespace": "n", "annotations": {"wave": "1"}},
            "spec": {"appRef": {"name": "mine"}, "env": "PRO", "dataFrom": [{"secretRef": {"name": "s"}}]},
            "status": {"appId": "a", "env": "PRO", "cluster": "default", "namespaceName": "application", "managedKeys": ["licence"]},
        });
        let existing =
            Existing { namespace: "n".into(), apps: vec![app.clone()], configs: vec![from_value(config).unwrap()] };
        let path = NamespacePath { app: "a".into(), cluster: DEFAULT_CLUSTER.into(), name: DEFAULT_NAMESPACE.into() };
        let releases = [(path, [("licence".into(), "1".into())].into())].into();
        let snapshot = Snapshot { app: App { app_id: "a".into(), ..App::default() }, releases, ..Snapshot::default() };
        let mut manifests = Manifests::new(ConfigPolicy::Enforce, true, existing);
        manifests.add_app(&[(&environment("pro"), snapshot)]);
        assert_eq!(from_value::<ApolloApp>(manifests.objects[0].clone()).unwrap().spec, app.spec);
        let ApolloConfig { metadata, spec, .. } = from_value(manifests.objects[2].clone()).unwrap();
        assert_eq!(json!(metadata), json!({"name": "own", "annotations": {"wave": "1"}}));
        assert_eq!((spec.policy, spec.data), (None, None));
    }

    #[test]
    fn ids_that_kubernetes_would_confuse_or_refuse_get_names_of_their_own() {
        let objects = export(&["order-api", "Order_API", "_"], "db.yaml", &Values::new(), false);
        let names: BTreeSet<_> = objects.iter().map(|it| ObjectRef::from_json(it).name).collect();
        assert!(names.len() == 6 && names.contains("order-api-dev-db-yaml"), "{names:?}");
        assert!(objects.iter().all(|it| schema::validate(it).is_empty()));
    }
}
