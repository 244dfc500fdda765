//! What a failing test prints. Nothing here may panic, since it runs while the test unwinds.

use kube::api::LogParams;
use serde_json::Value;

use crate::installation::OPERATOR_NAMESPACE;
use crate::json::{items, name, text};
use crate::kstatus::conditions;
use crate::namespace::Namespace;

const OURS: [&str; 7] =
    ["Apollo", "ApolloEnvironment", "ApolloPortal", "ApolloBackup", "ApolloApp", "ApolloConfig", "ApolloConfigMirror"];
const BUILT_IN: [&str; 5] = ["Deployment", "StatefulSet", "Job", "PersistentVolumeClaim", "Pod"];
const NAMED_ONLY: [&str; 4] = ["Service", "Ingress", "Secret", "ConfigMap"];
const TAIL: usize = 20;

pub fn describe(namespace: &Namespace) -> String {
    let list = |kind: &str| namespace.try_list(kind, "").unwrap_or_default();
    let mut lines = vec![format!("\n===== namespace {} =====", namespace.name())];
    for kind in OURS.iter().chain(&BUILT_IN) {
        for object in list(kind) {
            describe_object(&mut lines, &object, OURS.contains(kind));
        }
    }
    for kind in NAMED_ONLY {
        lines.push(format!("{kind}: {}", list(kind).iter().map(name).collect::<Vec<_>>().join(" ")));
    }

    let mut events = list("Event");
    events.retain(|it| it["type"] != "Normal" || OURS.contains(&text(&it["involvedObject"]["kind"])));
    events.sort_by(|a, b| text(&a["metadata"]["creationTimestamp"]).cmp(text(&b["metadata"]["creationTimestamp"])));
    let events = events.iter().map(|event| {
        format!("{} {}: {}", text(&event["involvedObject"]["name"]), text(&event["reason"]), text(&event["message"]))
    });
    tail(&mut lines, "events", events.collect());

    for pod in list("Pod") {
        logs(&mut lines, namespace, &pod, "");
    }
    let operators = Namespace::existing(OPERATOR_NAMESPACE);
    for pod in operators.try_list("Pod", "").unwrap_or_default() {
        describe_object(&mut lines, &pod, false);
        logs(&mut lines, &operators, &pod, namespace.name());
    }
    lines.join("\n")
}

fn describe_object(lines: &mut Vec<String>, object: &Value, ours: bool) {
    let (kind, generation) = (text(&object["kind"]), &object["metadata"]["generation"]);
    lines.push(format!("{kind} {} (generation {generation}) {}", name(object), text(&object["status"]["phase"])));
    if ours {
        let mut status = object["status"].as_object().cloned().unwrap_or_default();
        status.remove("conditions");
        lines.push(format!("    spec {}\n    status {}", object["spec"], Value::Object(status)));
    }
    for it in conditions(object).iter().filter(|it| ours || it["status"] != "True" || it["type"] == "Failed") {
        let [kind, status, reason, message] = ["type", "status", "reason", "message"].map(|field| text(&it[field]));
        lines.push(format!("    {kind}={status} {reason} (of {}): {message}", it["observedGeneration"]));
    }
    for it in containers(object) {
        lines.push(format!("    container {}, {} restarts: {}", text(&it["name"]), it["restartCount"], it["state"]));
    }
}

/// The last lines that mention `about` from each container of a pod, and from its run before if it has restarted.
fn logs(lines: &mut Vec<String>, namespace: &Namespace, pod: &Value, about: &str) {
    for container in containers(pod) {
        let restarted = container["restartCount"] != 0;
        for previous in [true, false].into_iter().filter(|previous| restarted || !previous) {
            let container = text(&container["name"]);
            let params =
                LogParams { container: Some(container.into()), previous, tail_lines: Some(3000), ..Default::default() };
            let log = namespace.log_with(name(pod), &params).unwrap_or_default();
            // Java's stack frames and garbage collections would crowd out the causes.
            let is_noise = |line: &str| {
                line.is_empty() || line.starts_with('\t') || line.contains("][gc") || line.contains("][safepoint")
            };
            let wanted = log.lines().filter(|line| line.contains(about) && !is_noise(line));
            let title = format!("{}log of {}/{container}", if previous { "previous " } else { "" }, name(pod));
            tail(lines, &title, wanted.map(|line| line.chars().take(600).collect()).collect());
        }
    }
}

fn tail(lines: &mut Vec<String>, title: &str, all: Vec<String>) {
    if !all.is_empty() {
        lines.push(format!("--- {title}"));
        lines.extend(all[all.len().saturating_sub(TAIL)..].iter().map(|line| format!("    {line}")));
    }
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).iter().chain(items(&pod["status"]["containerStatuses"]))
}
