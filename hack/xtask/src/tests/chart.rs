//! Tests of the chart, as Helm renders it.

use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap, rbac::v1::RoleBinding};
use serde_json::{Value, json};

use super::support::{all_of, container, documents, find, kustomize, pod, read, run, text, tool, variables};
use crate::{
    chart::FOLDER,
    project::{MIN_KUBERNETES, VERSION},
};

fn render(namespace: &str, values: &Value) -> Result<Vec<Value>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, values.to_string()).unwrap();
    let mut helm = tool("kubernetes", "helm");
    helm.args(["template", "release", FOLDER, "--namespace", namespace, "--kube-version", MIN_KUBERNETES]);
    run(helm.arg("--values").arg(file.path())).map(|yaml| documents(&yaml))
}

/// Prepares objects for a comparison. The chart adds to their metadata, so only the namespace is kept of it.
fn bodies(objects: &[Value]) -> Vec<Value> {
    let body = |mut object: Value| {
        object["metadata"] = object["metadata"]["namespace"].take();
        object
    };
    objects.iter().filter(|object| object["kind"] != "Namespace").cloned().map(body).collect()
}

#[test]
fn helm_finds_no_fault() {
    run(tool("kubernetes", "helm").args(["lint", "--strict", "--kube-version", MIN_KUBERNETES, FOLDER])).unwrap();
}

#[test]
fn values_reused_from_a_chart_without_a_controller_give_it_its_defaults() {
    assert_eq!(render("a", &json!({"configOperator": null})), render("a", &json!({})));
}

#[test]
fn the_defaults_give_the_one_file_install_and_keep_the_crds() {
    let mut objects = render("apollo-system", &json!({})).unwrap();
    for object in &mut objects {
        if object["kind"] == "CustomResourceDefinition" {
            assert_eq!(object["metadata"]["annotations"]["helm.sh/resource-policy"], "keep");
        } else if object["kind"] == "ClusterRoleBinding" {
            let role = &mut object["roleRef"]["name"];
            *role = text(role).strip_suffix("-apollo-system").unwrap().into();
        }
    }
    let (chart, file) = (bodies(&objects), bodies(&documents(&read("deploy/install.yaml"))));
    assert_eq!(chart.len(), file.len());
    for (chart, file) in chart.iter().zip(&file) {
        assert_eq!(chart, file);
    }
}

#[test]
fn each_value_reaches_its_controller_and_no_other() {
    let affinity = json!({"podAntiAffinity": {}});
    let values = json!({
        "crds": {"install": false},
        "image": {"registry": "r.example.com/a/", "pullPolicy": "Always", "pullSecrets": [{"name": "pull"}]},
        "settings": {"imageMirror": "mirror.example.com", "logLevel": "warn", "concurrency": 4},
        "portalOperator": {"enabled": false},
        "dbMigrator": {
            "image": "m.example.com/m:1",
            "replicas": 0,
            "resources": {"limits": {"memory": "1Gi"}},
            "settings": {"logLevel": "debug"},
            "env": [{"name": "EXTRA", "value": "1"}],
            "podLabels": {"team": "a", "app.kubernetes.io/name": "not-the-selector"},
            "podAnnotations": {"note": "b"},
            "nodeSelector": {"pool": "c"},
            "tolerations": [{"operator": "Exists"}],
            "affinity": affinity,
            "priorityClassName": "high",
        },
    });
    let objects = render("ops", &values).unwrap();
    let all = json!(objects).to_string();
    assert!(["portal-operator", "CustomResourceDefinition", "apollo-system"].iter().all(|word| !all.contains(word)));

    let env = find(&objects, "env-operator");
    let migrator: Deployment = find(&objects, "db-migrator");
    let migrator_spec = migrator.spec.as_ref().unwrap();
    let pod_metadata = migrator_spec.template.metadata.as_ref().unwrap();
    let migrator_limits = container(&migrator).resources.as_ref().unwrap().limits.as_ref().unwrap();
    let migrator_variables = variables(container(&migrator));
    for (found, expected) in [
        (json!(container(&env).image), json!(format!("r.example.com/a/env-operator:{VERSION}"))),
        (json!(container(&env).image_pull_policy), json!("Always")),
        (
            json!(variables(container(&env))),
            json!({"IMAGE_MIRROR": "mirror.example.com", "LOG_LEVEL": "warn", "CONCURRENCY": "4"}),
        ),
        (json!(pod(&env).image_pull_secrets), json!([{"name": "pull"}])),
        (json!(pod(&env).node_selector), json!({"kubernetes.io/os": "linux"})),
        (json!(migrator_spec.replicas), json!(0)),
        (json!(container(&migrator).image), json!("m.example.com/m:1")),
        (json!(migrator_limits["memory"]), json!("1Gi")),
        (json!(migrator_variables["RELATED_IMAGE_DB_MIGRATOR"]), json!("m.example.com/m:1")),
        (json!(migrator_variables["LOG_LEVEL"]), json!("debug")),
        (json!(migrator_variables["EXTRA"]), json!("1")),
        (json!(pod_metadata.labels.as_ref().unwrap()["team"]), json!("a")),
        (json!(pod_metadata.labels.as_ref().unwrap()["app.kubernetes.io/name"]), json!("db-migrator")),
        (json!(pod_metadata.annotations.as_ref().unwrap()["note"]), json!("b")),
        (json!(pod(&migrator).node_selector.as_ref().unwrap()["pool"]), json!("c")),
        (json!(pod(&migrator).tolerations), json!([{"operator": "Exists"}])),
        (json!(pod(&migrator).affinity), affinity),
        (json!(pod(&migrator).priority_class_name), json!("high")),
    ] {
        assert_eq!(found, expected);
    }
}

#[test]
fn a_release_for_some_namespaces_has_nothing_cluster_wide() {
    let values = json!({"crds": {"install": false}, "watchNamespaces": ["a", "123"], "image": {"tag": "7"}});
    let objects = render("ops", &values).unwrap();
    assert!(objects.iter().all(|object| object["metadata"]["namespace"].is_string()));
    let env = find(&objects, "env-operator");
    assert_eq!(variables(container(&env))["WATCH_NAMESPACES"], "a,123");
    assert_eq!(container(&env).image.as_deref(), Some("localhost/env-operator:7"));
    let bindings =
        all_of::<RoleBinding>(&objects).into_iter().filter(|it| it.role_ref.name == "apollo-env-operator-ops");
    let places: Vec<_> = bindings.map(|it| json!([it.metadata.namespace, it.subjects.unwrap()[0].namespace])).collect();
    assert_eq!(places, [json!(["a", "ops"]), json!(["123", "ops"])]);
}

#[test]
fn monitoring_is_that_of_deploy_monitoring_with_the_labels_asked_for() {
    let monitoring = json!({"serviceMonitor": true, "alerts": true, "dashboard": true, "labels": {"release": "p"}});
    let mut objects = render("apollo-system", &json!({"crds": {"install": false}, "monitoring": monitoring})).unwrap();
    objects.retain(|object| object["metadata"]["labels"]["release"] == "p");
    assert_eq!(bodies(&objects), bodies(&kustomize("deploy/monitoring".as_ref())));
    let dashboard: ConfigMap = find(&objects, "apollo-operator-dashboard");
    assert_eq!(dashboard.metadata.labels.unwrap()["grafana_dashboard"], "1");
}

#[test]
fn a_mistaken_value_is_refused_by_name() {
    for (values, name) in [
        (json!({"envOperator": {"replica": 2}}), "replica"),
        (json!({"envOperator": {"replicas": -1}}), "replicas"),
        (json!({"settings": {"logFormat": "xml"}}), "logFormat"),
        (json!({"watchNamespaces": "a,b"}), "watchNamespaces"),
        (json!({"watchNamespaces": [""]}), "watchNamespaces"),
        (json!({"image": {"registry": "https://r.example.com"}}), "registry"),
    ] {
        assert!(render("ops", &values).unwrap_err().contains(name), "{values}");
    }
}
