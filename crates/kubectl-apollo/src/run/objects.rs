//! Builds an app's Deployment and Service. This module makes no requests.

use std::collections::BTreeMap;

use apollo_api::{ApolloEnvironment, canonical_env};
use apollo_workload::literal_env;
use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec},
        core::v1::{
            Capabilities, Container, ContainerPort, EnvFromSource, HTTPGetAction, Namespace, PodSpec, PodTemplateSpec,
            Probe, SecretEnvSource, SecurityContext, Service, ServicePort, ServiceSpec,
        },
    },
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use kube::{ResourceExt, core::ObjectMeta};
use operator_kit::Platform;

use super::{inventory::RUN_LABEL, template::App};

/// The label that holds an app's name on its pods. Dapr uses the same label, so a Service that was written for Dapr
/// selects these pods too.
pub const APP_LABEL: &str = "app";
const POD_SECURITY_LABEL: &str = "pod-security.kubernetes.io/enforce";
const UNPRIVILEGED_USER: i64 = 65532;

/// Builds an app's Deployment. The labels and annotations of `namespace` decide the pod's security context.
pub fn deployment(app: &App, environment: &ApolloEnvironment, namespace: &Namespace, run_id: &str) -> Deployment {
    // Many images expect to run as root, so an app runs as another user only if the namespace enforces that.
    let is_restricted = namespace.labels().get(POD_SECURITY_LABEL).is_some_and(|level| level == "restricted");
    let assigns_user_ids = namespace.annotations().contains_key("openshift.io/sa.scc.uid-range");
    let platform = Platform { assigns_user_ids, ..Platform::default() };
    let pod = PodSpec {
        // With service links, a Service named `app` would set APP_PORT in the other apps.
        enable_service_links: Some(false),
        security_context: is_restricted.then(|| platform.pod_security_context(UNPRIVILEGED_USER)),
        containers: vec![container(app, environment, is_restricted)],
        ..PodSpec::default()
    };
    let labels = Some(labels(app, run_id));
    Deployment {
        metadata: metadata(app, &namespace.name_any(), run_id),
        spec: Some(DeploymentSpec {
            replicas: Some(1),
            selector: LabelSelector { match_labels: labels.clone(), match_expressions: None },
            template: PodTemplateSpec {
                metadata: Some(ObjectMeta { labels, ..ObjectMeta::default() }),
                spec: Some(pod),
            },
            ..DeploymentSpec::default()
        }),
        status: None,
    }
}

/// Makes the app's container load a client Secret. The variables that the container sets itself still win.
pub fn load_secret(deployment: &mut Deployment, name: String) {
    let source =
        EnvFromSource { secret_ref: Some(SecretEnvSource { name, optional: None }), ..EnvFromSource::default() };
    if let Some(container) = deployment.spec.as_mut().and_then(|it| it.template.spec.as_mut()?.containers.first_mut()) {
        container.env_from = Some(vec![source]);
    }
}

fn container(app: &App, environment: &ApolloEnvironment, is_restricted: bool) -> Container {
    let env = variables(app, environment).into_iter().map(|(name, value)| literal_env(&name, value));
    let port = |port: u16| ContainerPort {
        container_port: port.into(),
        protocol: Some("TCP".into()),
        ..ContainerPort::default()
    };
    let probe = |(path, port): (String, u16)| Probe {
        http_get: Some(HTTPGetAction { path: Some(path), port: IntOrString::Int(port.into()), ..Default::default() }),
        period_seconds: Some(2),
        timeout_seconds: Some(5),
        ..Probe::default()
    };
    Container {
        name: app.name.clone(),
        image: Some(app.image.clone()),
        image_pull_policy: app.pull_policy.clone(),
        env: Some(env.collect()),
        ports: app.port.map(|number| vec![port(number)]),
        readiness_probe: app.health_path.clone().zip(app.port).map(probe),
        security_context: is_restricted.then(|| SecurityContext {
            allow_privilege_escalation: Some(false),
            capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
            ..SecurityContext::default()
        }),
        ..Container::default()
    }
}

/// Builds an app's Service, if the template asks for one. It listens on the app's port and, like Dapr's, on port 80.
pub fn service(app: &App, namespace: &str, run_id: &str) -> Option<Service> {
    let target = i32::from(app.port.filter(|_| app.has_service)?);
    let port = |name: &str, port: i32| ServicePort {
        name: Some(name.into()),
        port,
        target_port: Some(IntOrString::Int(target)),
        protocol: Some("TCP".into()),
        ..ServicePort::default()
    };
    let ports = [port("app", target)].into_iter().chain((target != 80).then(|| port("http", 80))).collect();
    Some(Service {
        metadata: metadata(app, namespace, run_id),
        spec: Some(ServiceSpec { selector: Some(labels(app, run_id)), ports: Some(ports), ..ServiceSpec::default() }),
        status: None,
    })
}

fn metadata(app: &App, namespace: &str, run_id: &str) -> ObjectMeta {
    ObjectMeta {
        name: Some(app.name.clone()),
        namespace: Some(namespace.into()),
        labels: Some(labels(app, run_id)),
        ..ObjectMeta::default()
    }
}

fn labels(app: &App, run_id: &str) -> BTreeMap<String, String> {
    BTreeMap::from([(APP_LABEL.into(), app.name.clone()), (RUN_LABEL.into(), run_id.into())])
}

/// Returns the variables that connect an app to Apollo, overridden by the `env` of the template.
fn variables(app: &App, environment: &ApolloEnvironment) -> BTreeMap<String, String> {
    let status = environment.status.clone().unwrap_or_default();
    let meta_server = status.meta_server_url.as_deref().unwrap_or_default();
    let advertises_other_url = status.advertised_url.is_some_and(|url| url != meta_server);
    let defaults = [
        ("APP_ID", Some(app.id.clone())),
        ("APP_PORT", app.port.map(|port| port.to_string())),
        ("APOLLO_META", Some(meta_server.into())),
        // This makes the client skip discovery, which returns a public address that pods may be unable to reach.
        (
            "APOLLO_CONFIG_SERVICE",
            (advertises_other_url && !app.env.contains_key("APOLLO_META")).then(|| meta_server.into()),
        ),
        ("APOLLO_CLUSTER", app.cluster.clone()),
        // Outside Spring Boot, the Java client takes its cluster from IDC.
        ("IDC", app.cluster.clone()),
        // With ENV=LOCAL, the Java client would stay offline and contact no server.
        ("ENV", Some(canonical_env(&environment.spec.env)).filter(|env| env != "LOCAL")),
    ];
    defaults.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).chain(app.env.clone()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn wired(app: &App, env: &str, advertised: &str) -> Value {
        let status = json!({"metaServerUrl": "http://in", "advertisedUrl": advertised});
        let environment = json!({"metadata": {}, "spec": {"version": "2.5", "env": env}, "status": status});
        json!(variables(app, &from_value(environment).unwrap()))
    }

    #[test]
    fn an_app_is_wired_to_the_address_inside_the_cluster() {
        let mut app = App { id: "A".into(), ..App::default() };
        assert_eq!(wired(&app, "prod", "http://in"), json!({"APP_ID": "A", "APOLLO_META": "http://in", "ENV": "PRO"}));
        let expected = json!({"APP_ID": "A", "APOLLO_META": "http://in", "APOLLO_CONFIG_SERVICE": "http://in"});
        assert_eq!(wired(&app, "local", "https://out"), expected);
        app.env.insert("APOLLO_META".into(), "http://mine".into());
        assert_eq!(wired(&app, "local", "https://out"), json!({"APP_ID": "A", "APOLLO_META": "http://mine"}));
    }
}
