//! Arranges resources into the tree that `status` shows. This module makes no requests.

use std::{cmp::Reverse, collections::HashMap};

use apollo_api::{
    Apollo, ApolloBackup, ApolloEnvironment, ApolloPortal,
    ConditionStatus::{self, False, True},
    GROUP, PortalEnvironment, SourceKind,
    condition::{
        self, ADMIN_TOKEN_SETTLED, BACKUP_READY, DATABASE_READY, DATABASE_SHARED, ENVIRONMENTS_RESOLVED,
        MONITORING_READY, PORTAL_READY, READY, RESTORED, RETENTION_READY, UPGRADE_WITHOUT_BACKUP, WELL_KNOWN_PASSWORD,
    },
    keys, reason,
};
use k8s_openapi::api::apps::v1::Deployment;
use kube::{Resource, core::ObjectMeta};

use super::{
    entry::{DATABASE, Entry},
    outage,
};
use crate::{
    object_ref::ObjectRef,
    resource::AnyResource,
    wait::{NotReady, check_resource},
};

/// The resources that `status` has read from the cluster.
#[derive(Default)]
pub struct Observed {
    pub resources: Vec<AnyResource>,
    /// The apps, configs and mirrors. They are kept apart because there may be thousands.
    pub content: Vec<AnyResource>,
    /// The environments in other namespaces that the portals among `resources` manage.
    pub environments_elsewhere: Vec<AnyResource>,
}

impl Observed {
    /// Returns the top-level entries: one for each resource that is not shown under another resource.
    pub fn entries(&self) -> Vec<Entry> {
        let is_nested = |resource: &AnyResource| self.resources.iter().any(|other| is_parent(other, resource));
        let in_order = self
            .of_kind::<Apollo>()
            .chain(self.of_kind::<ApolloPortal>())
            .chain(self.of_kind::<ApolloEnvironment>())
            .chain(self.of_kind::<ApolloBackup>());
        let installations = in_order.filter(|resource| !is_nested(resource)).map(|resource| self.subtree(resource));
        installations.chain(self.content_entries()).collect()
    }

    /// Each config is shown under its app, if that exists.
    fn content_entries(&self) -> Vec<Entry> {
        let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
        let (apps, others): (Vec<_>, Vec<_>) = self.content.iter().partition(|it| matches!(it, AnyResource::App(_)));
        for resource in apps.into_iter().chain(others) {
            let (ObjectMeta { namespace, name, .. }, entry) = (resource.metadata(), resource_entry(resource));
            let app = match resource {
                AnyResource::App(_) => places.insert((namespace, name.as_ref()), entries.len()),
                AnyResource::Config(config) => places.get(&(namespace, Some(&config.spec.app_ref.name))).copied(),
                _ => None,
            };
            match app.and_then(|place| entries.get_mut(place)) {
                Some(app) => app.children.push(entry),
                None => entries.push(entry),
            }
        }
        entries
    }

    fn of_kind<K: Resource<DynamicType = ()>>(&self) -> impl Iterator<Item = &AnyResource> {
        self.resources.iter().filter(|resource| resource.object_ref().is::<K>())
    }

    fn subtree(&self, resource: &AnyResource) -> Entry {
        let children = match resource {
            AnyResource::Apollo(_) => {
                // An environment moves under the portal once the portal's status lists it.
                let is_listed = |child: &AnyResource| self.of_kind::<ApolloPortal>().any(|it| is_parent(it, child));
                let unlisted = self.of_kind::<ApolloEnvironment>().filter(|it| !is_listed(it));
                let candidates = self.of_kind::<ApolloPortal>().chain(unlisted);
                candidates.filter(|child| is_parent(resource, child)).map(|child| self.subtree(child)).collect()
            }
            AnyResource::Portal(_) => {
                let environments = portal_environments(resource).iter().map(|it| self.portal_environment_entry(it));
                [self.database_entry(resource, "ApolloPortalDB")].into_iter().chain(environments).collect()
            }
            AnyResource::Environment(_) => vec![self.database_entry(resource, "ApolloConfigDB")],
            _ => Vec::new(),
        };
        Entry { children, ..resource_entry(resource) }
    }

    fn portal_environment_entry(&self, environment: &PortalEnvironment) -> Entry {
        let reference = environment_ref(environment);
        let known = self.resources.iter().chain(&self.environments_elsewhere).find(|it| it.object_ref() == reference);
        let mut entry = known.map(|resource| self.subtree(resource)).unwrap_or_else(|| Entry {
            kind: if reference.name.is_empty() { "ExternalEnvironment".into() } else { reference.types.kind },
            namespace: environment.namespace.clone(),
            name: environment.name.clone().or(environment.env.clone()).unwrap_or_default(),
            env: environment.env.clone(),
            address: environment.meta_server_url.clone(),
            ..Entry::default()
        });
        if !environment.listed {
            let reason = environment.reason.as_deref().unwrap_or_default();
            entry.warnings.push(format!("The portal does not list it: {reason}."));
        }
        entry
    }

    fn database_entry(&self, resource: &AnyResource, default_name: &str) -> Entry {
        let mysql = resource.common_spec().and_then(|spec| spec.mysql.clone()).unwrap_or_default();
        let status = resource.common_status().and_then(|status| status.database.clone()).unwrap_or_default();
        let mut backups: Vec<_> = self.of_kind::<ApolloBackup>().filter(|it| is_parent(resource, it)).collect();
        backups.sort_by_key(|backup| Reverse(&backup.metadata().creation_timestamp));
        let mut entry = Entry {
            kind: DATABASE.into(),
            name: mysql.database.unwrap_or_else(|| default_name.into()),
            version: status.schema_version,
            address: Some(mysql.secret_ref.map_or_else(|| "embedded".into(), |secret| format!("by Secret {secret}"))),
            warnings: warnings(
                resource,
                &[
                    (BACKUP_READY, False),
                    (RESTORED, False),
                    (RETENTION_READY, False),
                    (DATABASE_SHARED, True),
                    (UPGRADE_WITHOUT_BACKUP, True),
                    (WELL_KNOWN_PASSWORD, True),
                ],
            ),
            children: backups.into_iter().map(resource_entry).collect(),
            ..Entry::default()
        };
        let database_ready = condition::find(resource.conditions(), DATABASE_READY);
        let state = match database_ready.map(|condition| (condition.status, condition.problem().to_string())) {
            Some((True, message)) => {
                entry.warnings.extend(status.pending_contract.map(|_| message));
                None
            }
            Some((False, cause)) => Some(NotReady::Stalled(cause)),
            // `Unknown` usually means that db-migrator is working. If the resource is stalled for the same cause, such
            // as an unsupported version, waiting does not help, so the database is shown as stalled too.
            Some((_, cause)) if matches!(check_resource(resource), Some(NotReady::Stalled(own)) if own == cause) => {
                Some(NotReady::Stalled(cause))
            }
            Some((_, cause)) => Some(NotReady::Progressing(cause)),
            None => Some(NotReady::Progressing("db-migrator has not looked at it yet".into())),
        };
        with_readiness(entry, resource, state, database_ready.is_some())
    }
}

pub fn operator_entry(deployment: &Deployment, state: Option<NotReady>) -> Entry {
    let ObjectRef { namespace, name, .. } = ObjectRef::from_obj(deployment);
    let spec = deployment.spec.as_ref();
    let (cause, step) = match spec.and_then(|spec| spec.replicas) {
        Some(0) => (Some("it is scaled to zero".into()), format!("scale deployment {name} --replicas=1")),
        _ => (state.map(|state| state.cause().to_owned()), format!("describe deployment {name}")),
    };
    Entry {
        kind: "Operator".into(),
        address: spec.and_then(|spec| spec.template.spec.as_ref()?.containers.first()?.image.clone()),
        ready: Some(cause.is_none()),
        next_step: cause.as_ref().map(|_| format!("kubectl -n {namespace} {step}")),
        namespace: Some(namespace),
        name,
        cause,
        ..Entry::default()
    }
}

/// Returns the environments in a portal's status. The list is empty for the other kinds.
pub fn portal_environments(resource: &AnyResource) -> &[PortalEnvironment] {
    let AnyResource::Portal(portal) = resource else { return &[] };
    portal.status.as_ref().and_then(|status| status.environments.as_deref()).unwrap_or_default()
}

/// Returns the entry for a resource, without the entries below it.
fn resource_entry(resource: &AnyResource) -> Entry {
    let columns = match resource {
        AnyResource::Apollo(it) => it.status.clone().map(|it| (None, it.version, it.url)),
        AnyResource::Environment(it) => it.status.clone().map(|it| (it.env, it.common.version, it.advertised_url)),
        AnyResource::Portal(it) => it.status.clone().map(|it| (None, it.common.version, it.url)),
        AnyResource::Backup(it) => it.status.clone().map(|it| (it.env, it.schema_version, it.file)),
        AnyResource::App(app) => app.status.as_ref().map(|status| {
            let envs: Vec<_> = app.environments().iter().filter_map(|it| it.env.as_deref()).collect();
            (Some(envs.join(",")).filter(|envs| !envs.is_empty()), None, status.app_id.clone())
        }),
        AnyResource::Config(it) => it.status.clone().map(|it| {
            let place = it.cluster.zip(it.namespace_name).map(|(cluster, namespace)| format!("{cluster}/{namespace}"));
            (it.env, it.release.map(|release| format!("release {}", release.id)), place)
        }),
        AnyResource::Mirror(it) => it.status.clone().map(|it| {
            (None, None, it.target_kind.zip(it.target_name).map(|(kind, name)| format!("into {kind} {name}")))
        }),
    };
    let (env, version, address) = columns.unwrap_or_default();
    let ObjectRef { types, namespace, name } = resource.object_ref();
    let mut warnings = warnings(
        resource,
        &[
            (ENVIRONMENTS_RESOLVED, False),
            (MONITORING_READY, False),
            (ADMIN_TOKEN_SETTLED, False),
            (PORTAL_READY, False),
        ],
    );
    let drifted = condition::find(resource.conditions(), READY).filter(|ready| ready.reason == reason::DRIFTED);
    warnings.extend(drifted.map(|ready| ready.problem().to_string()));
    warnings.extend(outage::effect(resource).map(str::to_owned));
    let entry = Entry {
        kind: types.kind,
        namespace: Some(namespace),
        name,
        env,
        version,
        address,
        warnings,
        ..Entry::default()
    };
    let is_observed = resource.observed_generation() == resource.metadata().generation;
    with_readiness(entry, resource, check_resource(resource), is_observed)
}

/// Fills in whether an entry is ready and, if it is not, the cause and the next step. `is_observed` says whether the
/// responsible controller has reported on the resource.
fn with_readiness(entry: Entry, resource: &AnyResource, state: Option<NotReady>, is_observed: bool) -> Entry {
    let Some(state) = state else { return Entry { ready: Some(true), ..entry } };
    let ObjectRef { types, namespace, name } = resource.object_ref();
    let command = |verb: &str| format!("kubectl -n {namespace} {verb} {}.{GROUP}/{name}", types.kind.to_lowercase());
    let next_step = match state {
        NotReady::Stalled(_) => {
            format!("fix that, and the operator continues. To see the Events: {}", command("describe"))
        }
        _ if resource.is_suspended() => "unset spec.suspend".into(),
        _ if is_observed => format!("{} --timeout=10m", command("wait --for=condition=Ready")),
        _ => "if this lasts, check that the operators run and watch this namespace".into(),
    };
    Entry { ready: Some(false), cause: Some(state.cause().into()), next_step: Some(next_step), ..entry }
}

/// Returns whether `child` is shown under `parent`.
fn is_parent(parent: &AnyResource, child: &AnyResource) -> bool {
    let parent_name = parent.metadata().name.as_deref();
    let same_namespace = parent.metadata().namespace == child.metadata().namespace;
    match (parent, child) {
        (AnyResource::Apollo(_), AnyResource::Portal(_) | AnyResource::Environment(_)) => {
            let owner = child.metadata().annotations.as_ref().and_then(|it| it.get(keys::OWNER_ANNOTATION));
            same_namespace && owner.is_some_and(|owner| owner.strip_prefix("Apollo/") == parent_name)
        }
        (AnyResource::Portal(_), AnyResource::Environment(_)) => {
            portal_environments(parent).iter().any(|it| environment_ref(it) == child.object_ref())
        }
        (_, AnyResource::Backup(backup)) => {
            let source = &backup.spec.source;
            let same_kind = match source.kind {
                SourceKind::ApolloEnvironment => matches!(parent, AnyResource::Environment(_)),
                SourceKind::ApolloPortal => matches!(parent, AnyResource::Portal(_)),
            };
            same_namespace && same_kind && parent_name == Some(&source.name)
        }
        _ => false,
    }
}

fn environment_ref(environment: &PortalEnvironment) -> ObjectRef {
    let [namespace, name] = [&environment.namespace, &environment.name].map(|it| it.as_deref().unwrap_or_default());
    ObjectRef::namespaced::<ApolloEnvironment>(namespace, name)
}

/// Returns a warning for each condition of the resource that has one of the given pairs of type and status.
fn warnings(resource: &AnyResource, abnormal: &[(&str, ConditionStatus)]) -> Vec<String> {
    let found = abnormal
        .iter()
        .filter_map(|(type_, status)| condition::find(resource.conditions(), type_).filter(|it| it.status == *status));
    found
        .filter(|it| ![reason::NO_BACKUP_YET, reason::NO_PORTAL].contains(&it.reason.as_str()))
        .map(|it| it.problem().to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const APOLLO: &str = "Apollo";
    const BACKUP: &str = "ApolloBackup";
    const ENVIRONMENT: &str = "ApolloEnvironment";
    const PORTAL: &str = "ApolloPortal";

    fn entries(resources: &[Value]) -> Vec<Entry> {
        let resources = resources.iter().map(|resource| AnyResource::parse(resource).unwrap()).collect();
        Observed { resources, ..Observed::default() }.entries()
    }

    fn resource(kind: &str, name: &str, spec: Value, mut status: Value, conditions: &[[&str; 4]]) -> Value {
        let condition = |[type_, status, reason, message]: &[&str; 4]| json!({"type": type_, "status": status, "reason": reason, "message": message, "observedGeneration": 1});
        status["conditions"] = conditions.iter().map(condition).collect();
        let metadata = json!({"name": name, "namespace": "n", "generation": 1});
        json!({"apiVersion": apollo_api::API_VERSION, "kind": kind, "metadata": metadata, "spec": spec, "status": status})
    }

    #[test]
    fn each_resource_is_shown_once_with_its_cause() {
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
        let lines: Vec<_> = entries(&resources).iter().flat_map(Entry::lines).collect();
        let expected = "\
ApolloPortal n/p  Ready  2.5.2  http://p
├─ Database ApolloPortalDB  Ready  embedded
├─ ApolloEnvironment n/e  NOT READY  DEV
│  │ cause: LoginRejected: Fix the Secret.
│  │ next: fix that, and the operator continues. To see the Events: kubectl -n n describe apolloenvironment.k8s.apolloconfig.com/e
│  └─ Database ApolloConfigDB  Ready  by Secret db
│     └─ ApolloBackup n/b  Ready  b.sql.gz
└─ ExternalEnvironment UAT  UAT  http://uat
ApolloBackup n/orphan  Ready";
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn a_cause_is_shown_once_where_it_arises() {
        let waiting = ["Ready", "False", "WaitingForDatabase", "A Job runs."];
        let migrating = ["DatabaseReady", "Unknown", "Migrating", "A Job runs."];
        let mut environment = resource(ENVIRONMENT, "e", json!({}), json!({}), &[waiting, migrating]);
        environment["metadata"]["annotations"] = json!({keys::OWNER_ANNOTATION: "Apollo/a"});
        let relayed = ["Ready", "False", "WaitingForDatabase", "ApolloEnvironment e: A Job runs."];
        let resources = [resource(APOLLO, "a", json!({}), json!({}), &[relayed]), environment];
        let entry = entries(&resources).remove(0);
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
        let lines = entries(&resources)[0].lines().join("\n");
        assert!(lines.contains("next: fix that") && !lines.contains("wait"), "{lines}");
    }

    #[test]
    fn a_cause_that_only_resembles_one_below_is_shown_too() {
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
        let lines = entries(&resources)[0].lines();
        assert_eq!(lines.iter().filter(|line| line.contains("cause: ")).count(), 5, "{lines:#?}");
    }
}
