//! The tree that `status` shows. Pure.

use apollo_api::{
    condition::{BACKUP_READY, DATABASE_READY, ENVIRONMENTS_RESOLVED, MONITORING_READY, WELL_KNOWN_PASSWORD},
    keys, reason,
};
use apollo_workload::{Object, items};
use serde::Serialize;
use serde_json::Value;

use crate::{
    cluster::{APOLLO, Address, BACKUP, ENVIRONMENT, Kind, PORTAL},
    console::text,
    wait::{Delay, resource_delay},
};

/// The tree shows this many of a database's complete backups, and all the others.
const SHOWN_BACKUPS: usize = 3;
const DATABASE: &str = "Database";

/// One line of the tree. Its fields are what `-o json` prints.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    kind: String,
    namespace: Option<String>,
    name: String,
    env: Option<String>,
    version: Option<String>,
    address: Option<String>,
    /// Unknown for what is not in this cluster, or may not be read.
    pub ready: Option<bool>,
    cause: Option<String>,
    next_step: Option<String>,
    warnings: Vec<String>,
    children: Vec<Entry>,
}

pub struct Seen<'a> {
    pub resources: &'a [Value],
    /// Environments in other namespaces that the portals manage.
    pub foreign: &'a [Value],
}

impl Seen<'_> {
    /// Every resource, at the top unless it belongs under another.
    pub fn entries(&self) -> Vec<Entry> {
        let is_nested = |resource: &Value| self.resources.iter().any(|other| holds(other, resource));
        let in_order = [APOLLO, PORTAL, ENVIRONMENT, BACKUP].into_iter().flat_map(|kind| self.of_kind(kind));
        in_order.filter(|resource| !is_nested(resource)).map(|resource| self.entry(resource)).collect()
    }

    fn of_kind<'a>(&'a self, kind: Kind<'a>) -> impl Iterator<Item = &'a Value> {
        self.resources.iter().filter(move |resource| Kind::of(resource) == kind)
    }

    fn entry(&self, resource: &Value) -> Entry {
        let mut entry = Entry::resource(resource);
        if Kind::of(resource) == APOLLO {
            // Its environment is under its portal, once that lists it.
            let is_listed = |child: &Value| self.of_kind(PORTAL).any(|portal| holds(portal, child));
            let parts = self.of_kind(PORTAL).chain(self.of_kind(ENVIRONMENT).filter(|it| !is_listed(it)));
            entry.children.extend(parts.filter(|part| holds(resource, part)).map(|part| self.entry(part)));
        } else if Kind::of(resource) != BACKUP {
            entry.children.push(self.database(resource));
        }
        if Kind::of(resource) == PORTAL {
            entry.children.extend(items(&resource["status"]["environments"]).iter().map(|it| self.listed(it)));
        }
        entry
    }

    fn listed(&self, listing: &Value) -> Entry {
        let address = listed_address(listing);
        let known = self.resources.iter().chain(self.foreign).find(|resource| Address::of(resource) == address);
        let mut entry = known.map(|environment| self.entry(environment)).unwrap_or_else(|| Entry {
            kind: if address.name.is_empty() { "ExternalEnvironment" } else { ENVIRONMENT.1 }.into(),
            namespace: optional(&listing["namespace"]),
            name: optional(&listing["name"]).or(optional(&listing["env"])).unwrap_or_default(),
            env: optional(&listing["env"]),
            address: optional(&listing["metaServerUrl"]),
            ..Entry::default()
        });
        if listing["listed"] != true {
            entry.warnings.push(format!("The portal does not list it: {}.", text(&listing["reason"])));
        }
        entry
    }

    fn database(&self, resource: &Value) -> Entry {
        let (mysql, status) = (&resource["spec"]["mysql"], &resource["status"]["database"]);
        let default = if Kind::of(resource) == PORTAL { "ApolloPortalDB" } else { "ApolloConfigDB" };
        let place = mysql["secretRef"].as_str().map(|secret| format!("by Secret {secret}"));
        let mut backups: Vec<_> = self.of_kind(BACKUP).filter(|backup| holds(resource, backup)).collect();
        backups.sort_by_key(|backup| std::cmp::Reverse(text(&backup["metadata"]["creationTimestamp"])));
        let mut entry = Entry {
            kind: DATABASE.into(),
            name: mysql["database"].as_str().unwrap_or(default).into(),
            version: optional(&status["schemaVersion"]),
            address: place.or(Some("embedded".into())),
            warnings: warnings(resource, &[(BACKUP_READY, "False"), (WELL_KNOWN_PASSWORD, "True")]),
            children: backups.into_iter().map(Entry::resource).collect(),
            ..Entry::default()
        };
        let verdict = resource.condition(DATABASE_READY);
        let delay = match verdict.map(|verdict| (text(&verdict["status"]), explanation(verdict))) {
            Some(("True", news)) => {
                entry.warnings.extend(status["pendingContract"].is_object().then_some(news));
                None
            }
            Some(("False", cause)) => Some(Delay::Stuck(cause)),
            // What keeps db-migrator from judging, such as an unsupported version, may not pass with time either.
            Some((_, cause)) if matches!(resource_delay(resource), Some(Delay::Stuck(own)) if own == cause) => {
                Some(Delay::Stuck(cause))
            }
            Some((_, cause)) => Some(Delay::Working(cause)),
            None => Some(Delay::Working("db-migrator has not looked at it yet".into())),
        };
        entry.judged(resource, delay, verdict.is_some())
    }
}

impl Entry {
    pub fn operator(deployment: &Value, cause: Option<String>) -> Self {
        let (namespace, name) = (deployment.namespace(), deployment.name());
        let (cause, step) = match deployment["spec"]["replicas"] == 0 {
            true => (Some("it is scaled to zero".into()), format!("scale deployment {name} --replicas=1")),
            false => (cause, format!("describe deployment {name}")),
        };
        Self {
            kind: "Operator".into(),
            namespace: Some(namespace.into()),
            name: name.into(),
            address: optional(&deployment["spec"]["template"]["spec"]["containers"][0]["image"]),
            ready: Some(cause.is_none()),
            next_step: cause.as_ref().map(|_| format!("kubectl -n {namespace} {step}")),
            cause,
            ..Self::default()
        }
    }

    fn resource(resource: &Value) -> Self {
        let status = &resource["status"];
        let first = |fields: &[&str]| fields.iter().find_map(|field| optional(&status[field]));
        let entry = Self {
            kind: text(&resource["kind"]).into(),
            namespace: Some(resource.namespace().into()),
            name: resource.name().into(),
            env: optional(&status["env"]),
            version: first(&["version", "schemaVersion"]),
            address: first(&["url", "advertisedUrl", "file"]),
            warnings: warnings(resource, &[(ENVIRONMENTS_RESOLVED, "False"), (MONITORING_READY, "False")]),
            ..Self::default()
        };
        entry.judged(resource, resource_delay(resource), status["observedGeneration"].as_i64() == resource.generation())
    }

    fn judged(self, resource: &Value, delay: Option<Delay>, is_seen: bool) -> Self {
        let command = |verb: &str| {
            let kind = text(&resource["kind"]).to_lowercase();
            format!("kubectl -n {} {verb} {kind}.{}/{}", resource.namespace(), apollo_api::GROUP, resource.name())
        };
        let (cause, next_step) = match delay {
            None => return Self { ready: Some(true), ..self },
            Some(Delay::Stuck(cause)) => {
                (cause, format!("fix that, and it goes on. Its Events: {}", command("describe")))
            }
            Some(Delay::Working(cause)) if resource["spec"]["suspend"] == true => (cause, "unset spec.suspend".into()),
            Some(Delay::Working(cause)) if is_seen => {
                (cause, format!("{} --timeout=10m", command("wait --for=condition=Ready")))
            }
            Some(Delay::Working(cause)) => {
                (cause, "if this lasts, check that the operators run and watch this namespace".into())
            }
        };
        Self { ready: Some(false), cause: Some(cause), next_step: Some(next_step), ..self }
    }

    /// The cause without its reason, which a resource may change as it passes a message on.
    fn message(&self) -> Option<&str> {
        Some(self.cause.as_ref()?.split_once(": ")?.1)
    }

    /// A resource passes on the message of its own database, and an `Apollo` that of a part, with the part's name.
    fn is_told_below(&self) -> bool {
        let Some(message) = self.message() else { return false };
        if self.kind != APOLLO.1 {
            return self.children.iter().any(|child| child.kind == DATABASE && child.message() == Some(message));
        }
        let mut parts = self.children.iter().flat_map(|part| part.children.iter().chain([part]));
        parts.any(|part| part.message().is_some_and(|own| message == format!("{} {}: {own}", part.kind, part.name)))
    }

    pub fn lines(&self) -> Vec<String> {
        let name = self.namespace.as_ref().map_or(self.name.clone(), |namespace| format!("{namespace}/{}", self.name));
        let state = self.ready.map(|ready| if ready { "Ready" } else { "NOT READY" }.to_owned());
        let facts = [&Some(format!("{} {name}", self.kind)), &state, &self.env, &self.version, &self.address];
        let mut lines = vec![facts.into_iter().flatten().cloned().collect::<Vec<_>>().join("  ")];
        let margin = if self.children.is_empty() { "  " } else { "│ " };
        if !self.is_told_below() {
            lines.extend(self.cause.iter().map(|cause| format!("{margin}cause: {cause}")));
            lines.extend(self.next_step.iter().map(|step| format!("{margin}next: {step}")));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("{margin}warning: {warning}")));

        let (mut blocks, mut complete) = (Vec::new(), 0);
        for child in &self.children {
            let is_complete = child.kind == BACKUP.1 && child.ready == Some(true);
            complete += usize::from(is_complete);
            if !is_complete || complete <= SHOWN_BACKUPS {
                blocks.push(child.lines());
            }
        }
        blocks.extend((complete > SHOWN_BACKUPS).then(|| vec![format!("and {} older", complete - SHOWN_BACKUPS)]));
        for (index, block) in blocks.iter().enumerate() {
            let (first, rest) = if index + 1 == blocks.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let margins = [first].into_iter().chain(std::iter::repeat(rest));
            lines.extend(margins.zip(block).map(|(margin, line)| format!("{margin}{line}")));
        }
        lines
    }
}

/// Whether `child` is shown under `parent`.
fn holds(parent: &Value, child: &Value) -> bool {
    let is_neighbour = parent.namespace() == child.namespace();
    match (Kind::of(parent), Kind::of(child)) {
        (APOLLO, PORTAL | ENVIRONMENT) => {
            let owner = child.annotation(keys::OWNER_ANNOTATION).and_then(|owner| owner.strip_prefix("Apollo/"));
            is_neighbour && owner == Some(parent.name())
        }
        (PORTAL, ENVIRONMENT) => {
            items(&parent["status"]["environments"]).iter().any(|it| listed_address(it) == Address::of(child))
        }
        (PORTAL | ENVIRONMENT, BACKUP) => {
            let source = &child["spec"]["source"];
            is_neighbour && source["kind"] == parent["kind"] && source["name"] == parent.name()
        }
        _ => false,
    }
}

fn listed_address(listing: &Value) -> Address {
    ENVIRONMENT.at(text(&listing["namespace"]), text(&listing["name"]))
}

/// The conditions that have the status given with their type.
fn warnings(resource: &Value, bad: &[(&str, &str)]) -> Vec<String> {
    let found = bad.iter().filter_map(|(type_, status)| resource.condition(type_).filter(|it| it["status"] == *status));
    found.filter(|condition| condition["reason"] != reason::NO_BACKUP_YET).map(explanation).collect()
}

fn explanation(condition: &Value) -> String {
    format!("{}: {}", text(&condition["reason"]), text(&condition["message"]))
}

fn optional(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resource(kind: Kind, name: &str, spec: Value, mut status: Value, conditions: &[[&str; 4]]) -> Value {
        let condition = |[type_, status, reason, message]: &[&str; 4]| json!({"type": type_, "status": status, "reason": reason, "message": message, "observedGeneration": 1});
        status["conditions"] = conditions.iter().map(condition).collect();
        let metadata = json!({"name": name, "namespace": "n", "generation": 1});
        json!({"apiVersion": kind.0, "kind": kind.1, "metadata": metadata, "spec": spec, "status": status})
    }

    #[test]
    fn each_resource_is_shown_once_with_its_trouble() {
        let fine = [["Ready", "True", "", ""], ["DatabaseReady", "True", "", ""]];
        let listings = json!([
            {"name": "e", "namespace": "n", "listed": true},
            {"env": "UAT", "metaServerUrl": "http://uat", "listed": true},
        ]);
        let portal = json!({"version": "2.5.2", "url": "http://p", "environments": listings});
        let stalled = [["Stalled", "True", "LoginRejected", "Fix the Secret."], fine[1]];
        let source = |name| json!({"source": {"kind": "ApolloEnvironment", "name": name}});
        let resources = [
            resource(ENVIRONMENT, "e", json!({"mysql": {"secretRef": "db"}}), json!({"env": "DEV"}), &stalled),
            resource(PORTAL, "p", json!({}), portal, &fine),
            resource(BACKUP, "b", source("e"), json!({"file": "b.sql.gz"}), &fine),
            resource(BACKUP, "orphan", source("gone"), json!({}), &fine),
        ];
        let lines: Vec<_> =
            Seen { resources: &resources, foreign: &[] }.entries().iter().flat_map(Entry::lines).collect();
        let expected = "\
ApolloPortal n/p  Ready  2.5.2  http://p
├─ Database ApolloPortalDB  Ready  embedded
├─ ApolloEnvironment n/e  NOT READY  DEV
│  │ cause: LoginRejected: Fix the Secret.
│  │ next: fix that, and it goes on. Its Events: kubectl -n n describe apolloenvironment.k8s.apolloconfig.com/e
│  └─ Database ApolloConfigDB  Ready  by Secret db
│     └─ ApolloBackup n/b  Ready  b.sql.gz
└─ ExternalEnvironment UAT  UAT  http://uat
ApolloBackup n/orphan  Ready";
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn a_cause_is_told_once_where_it_arises() {
        let waiting = ["Ready", "False", "WaitingForDatabase", "A Job runs."];
        let migrating = ["DatabaseReady", "Unknown", "Migrating", "A Job runs."];
        let mut environment = resource(ENVIRONMENT, "e", json!({}), json!({}), &[waiting, migrating]);
        environment["metadata"]["annotations"] = json!({keys::OWNER_ANNOTATION: "Apollo/a"});
        let relayed = ["Ready", "False", "WaitingForDatabase", "ApolloEnvironment e: A Job runs."];
        let resources = [resource(APOLLO, "a", json!({}), json!({}), &[relayed]), environment];
        let entry = Seen { resources: &resources, foreign: &[] }.entries().remove(0);
        let expected = "\
Apollo n/a  NOT READY
└─ ApolloEnvironment n/e  NOT READY
   └─ Database ApolloConfigDB  NOT READY  embedded
        cause: Migrating: A Job runs.
        next: kubectl -n n wait --for=condition=Ready apolloenvironment.k8s.apolloconfig.com/e --timeout=10m";
        assert_eq!(entry.lines().join("\n"), expected);
        assert!(entry.cause.is_some(), "-o json has it at every level");
    }

    #[test]
    fn nobody_is_told_to_wait_for_an_unsupported_version() {
        let conditions = [["Stalled", "True"], ["DatabaseReady", "Unknown"]]
            .map(|[type_, status]| [type_, status, "UnsupportedVersion", "Pick another."]);
        let resources = [resource(ENVIRONMENT, "e", json!({}), json!({}), &conditions)];
        let lines = Seen { resources: &resources, foreign: &[] }.entries()[0].lines().join("\n");
        assert!(lines.contains("next: fix that") && !lines.contains("wait"), "{lines}");
    }

    #[test]
    fn a_cause_that_only_resembles_one_below_is_told_too() {
        let suspended = ["Ready", "False", "Suspended", "Nothing is changed."];
        let blocked = ["DatabaseReady", "False", "BackupFailed", "The schema change waits. No space."];
        let listings = json!({"environments": [{"name": "e", "namespace": "n", "listed": true}]});
        let mut portal = resource(PORTAL, "p", json!({}), listings, &[suspended, ["DatabaseReady", "True", "", ""]]);
        portal["metadata"]["annotations"] = json!({keys::OWNER_ANNOTATION: "Apollo/a"});
        let source = json!({"source": {"kind": "ApolloEnvironment", "name": "e"}});
        let resources = [
            resource(APOLLO, "a", json!({}), json!({}), &[suspended]),
            portal,
            resource(ENVIRONMENT, "e", json!({}), json!({}), &[suspended, blocked]),
            resource(BACKUP, "b", source, json!({}), &[["Stalled", "True", "BackupFailed", "No space."]]),
        ];
        let lines = Seen { resources: &resources, foreign: &[] }.entries()[0].lines();
        assert_eq!(lines.iter().filter(|line| line.contains("cause: ")).count(), 5, "{lines:#?}");
    }
}
