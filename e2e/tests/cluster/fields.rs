//! Every field of a spec has its effect, and loses it when unset. The table is `fields.yaml`.

use std::collections::BTreeSet;

use e2e::{Namespace, Object, Test, Value, condition, eventually, items, json, text};

use crate::resources::{NO_PODS, container, environment, observed, portal, variables};

/// The cases of `fields.yaml` that apply to each kind. A row has the kind, the cases' `of`, the prefix of their fields
/// in the spec, and the service whose children show the effect.
const PARTS: &[(&str, &str, &str, &str)] = &[
    ("ApolloEnvironment", "exposure", "", "config"),
    ("ApolloEnvironment", "exposure", "adminService.", "admin"),
    ("ApolloEnvironment", "workload", "configService.", "config"),
    ("ApolloEnvironment", "workload", "adminService.", "admin"),
    ("ApolloEnvironment", "common", "", "config"),
    ("ApolloEnvironment", "environment", "", "admin"),
    ("ApolloPortal", "exposure", "", "portal"),
    ("ApolloPortal", "workload", "portal.", "portal"),
    ("ApolloPortal", "common", "", "portal"),
    ("ApolloPortal", "portal", "", "portal"),
    ("Apollo", "exposure", "", "demo-portal"),
];

/// Fields whose effect does not simply show in a child object, so that other tests check them and the fields below them.
const TESTED_ELSEWHERE: &[&str] = &[
    // In the modules about databases and backups.
    "mysql",
    "mysqlEmbedded",
    "auth.adminPasswordSecretRef",
    // In upgrade and spelling, and below for an `Apollo`.
    "version",
    "env",
    // In good_controller.
    "count",
    "configServiceCount",
    "adminServiceCount",
    "suspend",
    // In portal.
    "apolloEnvRef[].name",
    "apolloEnvRef[].namespace",
    "apolloEnvRef[].ignoreVersion",
    "apolloPortalRef[].name",
    "apolloPortalRef[].namespace",
    // In content.
    "content",
    // In gateway.
    "gateway",
    "adminService.gateway",
    // In exclusive::monitoring.
    "monitoring.labels",
];

/// Kubernetes' own types, which are handed on whole.
const FOREIGN: [&str; 4] = ["tolerations", "valueFrom", "sessionAffinityConfig", "rollingUpdate"];

#[test]
fn every_field_of_an_environment_comes_and_goes() {
    let t = Test::new("fields-env");
    t.database("db");
    let resource = environment(&t, "it", NO_PODS);
    resource.wait_ready();
    check_cases(&t, &[resource]);
}

#[test]
fn every_field_of_a_portal_comes_and_goes() {
    let t = Test::new("fields-portal");
    t.database("db");
    let resource = portal(&t, "it", "count: 0");
    resource.wait_ready();
    check_cases(&t, &[resource]);
}

#[test]
fn every_field_of_an_apollo_comes_and_goes() {
    let t = Test::new("fields-apollo");
    // Services and Ingresses do not wait for the embedded MySQL, so it need not run.
    t.apply("{kind: ResourceQuota, metadata: {name: no-pods}, spec: {hard: {pods: '0'}}}");
    let apollo = t.apply("{kind: Apollo, metadata: {name: it}, spec: {version: <version>, env: fat, count: 2}}");
    let (environment, portal) = (t.object("ApolloEnvironment", "it-demo"), t.object("ApolloPortal", "it-demo"));
    let wait_for = |version: &str, count: Value| {
        let counts = json!({"version": version, "configServiceCount": count, "adminServiceCount": count});
        environment.wait("its spec", |it| has(&it["spec"], &counts) && it["status"]["env"] == "FAT");
        portal.wait("its spec", |it| has(&it["spec"], &json!({"version": version, "count": count})));
    };
    wait_for(e2e::server().version(), json!(2));
    apollo.patch("spec: {version: 2.4.0, count: null}");
    wait_for("2.4.0", Value::Null);
    check_cases(&t, &[apollo, portal]);
}

#[test]
fn no_field_is_left_out() {
    for kind in ["ApolloEnvironment", "ApolloPortal", "Apollo"] {
        let mut covered = BTreeSet::new();
        for (_, of, prefix, _) in PARTS.iter().filter(|part| part.0 == kind) {
            let cases = cases(of, 0);
            covered.extend(cases.iter().flat_map(rows).map(|(field, _)| format!("{prefix}{field}")));
        }
        let elsewhere = |field: &str| TESTED_ELSEWHERE.iter().any(|it| field == *it || is_below(field, it));
        let fields = leaves(&spec_schema(kind), "");
        let untested: Vec<_> = fields.iter().filter(|it| !covered.contains(*it) && !elsewhere(it)).collect();
        assert!(fields.len() > 20 && untested.is_empty(), "add these fields of {kind} to fields.yaml: {untested:?}");
    }
}

#[test]
fn every_list_map_and_text_has_a_limit() {
    fn unlimited(schema: &Value, path: &str) -> Vec<String> {
        let limited = match text(&schema["type"]) {
            _ if FOREIGN.iter().any(|name| path.ends_with(name)) && schema["type"] == "object" => return Vec::new(),
            "array" if path.ends_with("tolerations") && schema["maxItems"].is_number() => return Vec::new(),
            "string" => schema["maxLength"].is_number() || schema["enum"].is_array(),
            "array" => schema["maxItems"].is_number(),
            _ => schema["additionalProperties"].is_null() || schema["maxProperties"].is_number(),
        };
        let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, it)| (name.as_str(), it));
        let inner = ["items", "additionalProperties"].into_iter().filter_map(|name| Some(("*", schema.get(name)?)));
        let below = fields.chain(inner).flat_map(|(name, schema)| unlimited(schema, &format!("{path}.{name}")));
        below.chain((!limited).then(|| path.to_owned())).collect()
    }
    for kind in ["ApolloEnvironment", "ApolloPortal", "Apollo"] {
        assert_eq!(unlimited(&spec_schema(kind), kind), [""; 0]);
    }
}

fn spec_schema(kind: &str) -> Value {
    let name = format!("{}s.k8s.apolloconfig.com", kind.to_lowercase());
    let crd = Namespace::existing("default").object("CustomResourceDefinition", &name).get();
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].clone()
}

/// The paths of a schema's fields that have no fields of their own.
fn leaves(schema: &Value, path: &str) -> Vec<String> {
    let is_foreign = FOREIGN.iter().any(|name| path.ends_with(name));
    if !is_foreign && schema["items"]["properties"].is_object() {
        return leaves(&schema["items"], &format!("{path}[]"));
    }
    match schema["properties"].as_object().filter(|_| !is_foreign) {
        Some(fields) => {
            let below = |name| format!("{path}.{name}").trim_start_matches('.').to_owned();
            fields.iter().flat_map(|(name, schema)| leaves(schema, &below(name))).collect()
        }
        None => vec![path.into()],
    }
}

fn is_below(field: &str, parent: &str) -> bool {
    field.strip_prefix(parent).is_some_and(|rest| rest.starts_with('.'))
}

fn cases(of: &str, node_port: usize) -> Vec<Value> {
    let table = include_str!("fields.yaml")
        .replace("<nodePort>", &node_port.to_string())
        .replace("<client>", "SPRING_SECURITY_OAUTH2_CLIENT_REGISTRATION_OIDC");
    let all: Vec<Value> = serde_saphyr::from_str(&table).unwrap();
    all.into_iter().filter(|case| case["of"] == of).collect()
}

fn rows(case: &Value) -> impl Iterator<Item = (&String, &[Value])> {
    case["fields"].as_object().unwrap().iter().map(|(field, row)| (field, items(row)))
}

/// The first of `resources` is edited. The others are the resources that it passes an edit on to.
fn check_cases(t: &Test, resources: &[Object]) {
    t.apply(
        "{kind: Secret, metadata: {name: given}, stringData:
          {TOKEN: given-token, CLIENT_SECRET: given-client-secret, PASSWORD: given-password, other: under-other-key}}",
    );
    let start = resources[0].get();
    let parts = PARTS.iter().enumerate().filter(|(_, part)| start["kind"] == part.0);
    for (index, (_, of, prefix, service)) in parts {
        let edit = |spec: &Value| {
            // A merge patch could not take fields away without naming them.
            let patch = json!([{"op": "replace", "path": "/spec", "value": spec}]).to_string();
            t.kubectl(&["patch", text(&start["kind"]), "it", "--type=json", "--patch", &patch]).succeeds();
            resources.iter().for_each(|resource| drop(observed(resource)));
        };
        let look = || view(t, resources.last().unwrap(), service);
        // Kubernetes hands out the lowest node ports last, so no other test has these.
        for case in cases(of, 30000 + index) {
            let mut without = start["spec"].clone();
            for (field, value) in case["base"].as_object().into_iter().flatten() {
                *at(&mut without, &format!("{prefix}{field}")) = value.clone();
            }
            let mut with = without.clone();
            rows(&case).for_each(|(field, row)| *at(&mut with, &format!("{prefix}{field}")) = row[0].clone());
            let expect = |wanted: bool| {
                eventually(&format!("{service}: the {of} fields to be {}", if wanted { "on" } else { "off" }), || {
                    let view = look();
                    let wrong = rows(&case).filter_map(|(field, row)| {
                        let found = view.pointer(text(&row[1])).unwrap_or(&Value::Null);
                        (has(found, row.get(2).unwrap_or(&row[0])) != wanted).then(|| format!("{field}: {found}\n"))
                    });
                    let wrong: String = wrong.collect();
                    if wrong.is_empty() { Ok(view) } else { Err(wrong) }
                })
            };
            edit(&without);
            let before = expect(false);
            edit(&with);
            expect(true);
            edit(&without);
            let after = expect(false);
            // The admin token is rotated by these edits, so it differs afterwards.
            if *of != "environment" {
                for (field, row) in rows(&case) {
                    assert_eq!(
                        after.pointer(text(&row[1])),
                        before.pointer(text(&row[1])),
                        "{prefix}{field} left a trace"
                    );
                }
                assert_eq!(after["pod"], before["pod"], "the {of} fields left a trace in the {service} pods");
            }
        }
    }
}

/// The document that the JSON pointers in `fields.yaml` point into, for one service.
fn view(t: &Test, resource: &Object, service: &str) -> Value {
    let child = |kind| t.object(kind, &format!("it-{service}")).try_get().unwrap_or_default();
    let (resource, deployment) = (resource.get(), child("Deployment"));
    let pod = &deployment["spec"]["template"];
    let url = match service {
        "config" => "advertisedUrl",
        "admin" => "adminAdvertisedUrl",
        _ => "url",
    };
    let brief = |kind| match condition(&resource, kind) {
        Value::Null => Value::Null,
        found => json!({"reason": found["reason"], "message": found["message"]}),
    };
    // An Ingress that was made again has a new uid and new times, so only its labels and annotations are compared.
    let mut ingress = child("Ingress");
    if let Some(metadata) = ingress.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|field, _| field == "labels" || field == "annotations");
    }
    json!({
        "Service": child("Service"),
        "Ingress": ingress,
        "Deployment": deployment,
        "pod": pod,
        "container": container(pod),
        "env": variables(t, pod),
        "url": resource["status"][url],
        "Stalled": brief("Stalled"),
        "MonitoringReady": brief("MonitoringReady"),
    })
}

fn at<'a>(spec: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(spec, |parent, step| match step.strip_suffix("[]") {
        Some(list) => {
            if parent[list].is_null() {
                parent[list] = json!([{}]);
            }
            &mut parent[list][0]
        }
        None => &mut parent[step],
    })
}

fn has(found: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(fields) => fields.iter().all(|(name, value)| has(&found[name], value)),
        Value::Array(list) => list.iter().all(|value| items(found).iter().any(|candidate| has(candidate, value))),
        _ => text(expected).strip_prefix('…').map_or(found == expected, |part| text(found).contains(part)),
    }
}
