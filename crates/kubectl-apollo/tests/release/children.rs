//! `kubectl-apollo render` builds the same children as the released version did, apart from the defaults that are new.
//!
//! `running.rs` shows that a workload which the release built does not get those.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use serde_json::{Value, json};

use crate::difference::{Difference, differences};

/// Keys the objects by kind, namespace and name, because the order in which they are printed does not matter.
fn by_address(objects: Vec<Value>) -> BTreeMap<String, Value> {
    let mut keyed = BTreeMap::new();
    for object in objects {
        let [kind, namespace, name] = ["/kind", "/metadata/namespace", "/metadata/name"]
            .map(|pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default());
        let address = format!("{kind} {namespace}/{name}");
        assert!(keyed.insert(address.clone(), object).is_none(), "{address} is rendered twice");
    }
    keyed
}

/// Whether this difference is one that a later revision of the defaults makes to a new workload.
fn is_new_default(difference: &Difference) -> bool {
    let Difference { path, released, current } = difference;
    let field = path.split_once(" .").unwrap().1;
    if field == "spec.template.spec.affinity.nodeAffinity" {
        let is_amd64 = json!({"key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"]});
        let term = json!({"preference": {"matchExpressions": [is_amd64]}, "weight": 100});
        return released.is_none()
            && *current == Some(json!({"preferredDuringSchedulingIgnoredDuringExecution": [term]}));
    }
    let [released, current] = [released, current].map(|value| value.as_ref().and_then(Value::as_str));
    match field {
        "spec.template.spec.containers[0].readinessProbe.httpGet.path" => {
            path.contains("config") && released.map(|released| format!("{released}/readiness")).as_deref() == current
        }
        "metadata.annotations.k8s.apolloconfig.com/defaults" => (released, current) == (None, Some("3")),
        // This is a digest of the rest of the template, which is compared field by field.
        "spec.template.metadata.annotations.k8s.apolloconfig.com/template" => released.zip(current).is_some(),
        "spec.template.spec.containers[0].image" => match released.unwrap_or_default() {
            "mysql:8.4" => current == Some("docker.io/library/mysql:8.4"),
            image => image.starts_with("apolloconfig/") && current == Some(&format!("docker.io/{image}")),
        },
        _ => false,
    }
}

/// Takes the variables that revision 3 adds out of a config service, so that the others keep their places.
fn remove_new_variables(object: &mut Value) {
    const ADDED: [&str; 4] = [
        "SERVER_TOMCAT_MBEANREGISTRY_ENABLED",
        "CONFIG_SERVICE_CACHE_ENABLED",
        "CONFIG_SERVICE_CACHE_KEY_IGNORE_CASE",
        "SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT",
    ];
    const ADDED_OPTION: &str = " -Dspring.datasource.hikari.data-source-properties.socketTimeout=30000";
    let is_config_service = object["metadata"]["labels"]["app.kubernetes.io/component"] == "config";
    let env = object.pointer_mut("/spec/template/spec/containers/0/env").and_then(Value::as_array_mut);
    let Some(env) = env.filter(|_| is_config_service) else { return };
    env.retain(|variable| !ADDED.iter().any(|name| variable["name"] == *name));
    for variable in env.iter_mut().filter(|variable| variable["name"] == "JAVA_OPTS") {
        variable["value"] = variable["value"].as_str().unwrap().replace(ADDED_OPTION, "").into();
    }
}

/// Takes the last rule out of a NetworkPolicy, which admits a controller that the release did not have.
fn remove_rule_for_config_operator(object: &mut Value) {
    if let Some(rules) = object.pointer_mut("/spec/ingress").and_then(Value::as_array_mut) {
        assert!(rules.pop().unwrap().to_string().contains(r#""app.kubernetes.io/name":"config-operator""#));
    }
}

fn assert_renders_as_released(fixture: &str, flags: &[&str]) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/children").join(fixture);
    let recorded = fs::read_to_string(fixture.with_extension("jsonl")).unwrap();
    let released = by_address(recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect());
    assert!(!released.is_empty(), "{} records no object", fixture.display());

    let output = Command::new(env!("CARGO_BIN_EXE_kubectl-apollo"))
        .args(["render", "--namespace", "apollo", "--output", "json", "--filename"])
        .arg(fixture.with_extension("yaml"))
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut list: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut current = by_address(serde_json::from_value(list["items"].take()).unwrap());
    current.values_mut().for_each(remove_new_variables);
    current.values_mut().for_each(remove_rule_for_config_operator);

    assert_eq!(Vec::from_iter(current.keys()), Vec::from_iter(released.keys()), "the set of children has changed");
    let changes: Vec<_> = released
        .iter()
        .flat_map(|(address, object)| differences(&format!("{address} "), Some(object), current.get(address)))
        .filter(|difference| !is_new_default(difference))
        .map(|difference| difference.to_string())
        .collect();
    for short_name in [r#""image":"apolloconfig/"#, r#""image":"mysql:"#] {
        let has_it = |address: &&String| current[*address].to_string().contains(short_name);
        assert_eq!(current.keys().find(has_it), None, "a new workload's image lacks its registry");
    }
    assert!(changes.is_empty(), "the children differ from the released ones:\n{}", changes.join("\n"));
}

#[test]
fn all_in_one() {
    assert_renders_as_released("all-in-one", &[]);
}

#[test]
fn versions() {
    assert_renders_as_released("versions", &[]);
}

#[test]
fn mysql() {
    assert_renders_as_released("mysql", &[]);
}

#[test]
fn network() {
    assert_renders_as_released("network", &[]);
}

#[test]
fn login() {
    assert_renders_as_released("login", &[]);
}

#[test]
fn references() {
    assert_renders_as_released("references", &[]);
}

#[test]
fn workloads() {
    assert_renders_as_released("workloads", &[]);
}

#[test]
fn pod_templates() {
    assert_renders_as_released("pod-templates", &[]);
}

#[test]
fn names() {
    assert_renders_as_released("names", &[]);
}

#[test]
fn mirror() {
    assert_renders_as_released("mirror", &["--mirror", "mirror.example.com/hub"]);
}

#[test]
fn openshift() {
    assert_renders_as_released("openshift", &["--openshift"]);
}
