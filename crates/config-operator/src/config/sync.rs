//! Reads one namespace from the admin service, and carries out its plan one write at a time.

use apollo_api::{DEFAULT_NAMESPACE, KeyDrift, Problem, reason};
use apollo_client::{AdminService, NamespacePath, Release, Result};

use super::{
    desired::DesiredConfig,
    plan::{ConfigStep, ObservedNamespace, Record, drift, needs_more_history, plan},
};
use crate::{report::list_keys, sync_error::SyncError};

/// How far back a rollback or an earlier seed is looked for, beyond what status remembers.
const HISTORY_LIMIT: usize = 20;

/// A namespace as a sync has left it.
pub struct SyncedConfig {
    pub record: Record,
    pub is_associated: bool,
    /// The release that clients get, without its values.
    pub active: Option<Release>,
    /// The key of the newest release, unless that was rolled back. While it stays the same, so does what clients get.
    pub newest: Option<String>,
    pub drift: Vec<KeyDrift>,
    pub obstacle: Option<Problem>,
    /// The keys that changed, if this sync published a release.
    pub published: Option<Vec<KeyDrift>>,
}

pub async fn sync(
    admin: &AdminService,
    desired: &DesiredConfig,
    mut record: Record,
) -> Result<SyncedConfig, SyncError> {
    let (path, author) = (&desired.path, desired.author());
    let mut observed = observe(admin, desired, &record).await?;
    let (mut done, mut published) = (Vec::new(), None);
    loop {
        let plan = plan(desired, &record, &observed);
        let Some(step) = plan.step else {
            return Ok(SyncedConfig {
                drift: drift(observed.published(), &plan.target),
                newest: observed.history.first().and_then(key_if_active),
                active: observed.active.map(|release| Release { values: Default::default(), ..release }),
                is_associated: observed.is_associated,
                record: plan.record,
                obstacle: plan.obstacle,
                published,
            });
        };
        if done.contains(&std::mem::discriminant(&step)) {
            return Err(had_no_effect(&step).into());
        }
        done.push(std::mem::discriminant(&step));
        match step {
            ConfigStep::CreateNamespace => {
                admin.create_namespace(path, &author).await?;
                observed.id = admin.namespace_id(path).await?;
            }
            ConfigStep::ChangeItems(changes) => admin.change_items(path, &changes, &author).await?,
            ConfigStep::Publish => {
                let release = admin.publish(path, &desired.release_name, &desired.release_comment, &author).await?;
                if release.values == plan.target || observed.active.is_none() {
                    published = Some(drift(observed.published(), &release.values));
                    record.rollback = None;
                    (observed.history, observed.active) = (vec![release.clone()], Some(release));
                    continue;
                }
                // Apollo has no conditional publish, and somebody saved a draft in the instant after we had looked.
                tracing::warn!(release = release.id, "a release caught somebody's draft, and is rolled back");
                admin.roll_back(release.id, &author).await?;
            }
        }
        read_content(admin, desired, &record, &mut observed).await?;
    }
}

/// Returns what [`SyncedConfig::newest`] would be now. It is the only request of a config that is at rest.
pub async fn newest_release(admin: &AdminService, path: &NamespacePath) -> Result<Option<String>> {
    Ok(admin.nth_newest_release(path, 0).await?.as_ref().and_then(key_if_active))
}

/// Fails if the cluster does not exist, or if no app defines the namespace.
pub async fn observe(
    admin: &AdminService,
    desired: &DesiredConfig,
    record: &Record,
) -> Result<ObservedNamespace, SyncError> {
    let path @ NamespacePath { app, cluster, name } = &desired.path;
    let is_own = name == DEFAULT_NAMESPACE
        || admin.app_namespaces(app).await?.iter().any(|it| it.name.eq_ignore_ascii_case(name));
    let mut observed =
        ObservedNamespace { id: admin.namespace_id(path).await?, is_associated: !is_own, ..Default::default() };
    if observed.id.is_some() {
        read_content(admin, desired, record, &mut observed).await?;
    } else if !admin.clusters(app).await?.iter().any(|it| it.eq_ignore_ascii_case(cluster)) {
        let message = format!(
            "App {app} has no cluster {cluster}. Add it to the ApolloApp's spec.clusters, or correct spec.cluster."
        );
        return Err(Problem::new(reason::CLUSTER_NOT_FOUND, message).into());
    } else if !is_own && !admin.has_public_namespace(name).await? {
        let message = format!(
            "App {app} has no namespace {name}, and no app has a public one of that name. Add it to the ApolloApp's \
             spec.namespaces, or correct spec.namespaceName."
        );
        return Err(Problem::new(reason::NAMESPACE_NOT_FOUND, message).into());
    }
    Ok(observed)
}

async fn read_content(
    admin: &AdminService,
    desired: &DesiredConfig,
    record: &Record,
    observed: &mut ObservedNamespace,
) -> Result<()> {
    let path = &desired.path;
    observed.history = Vec::from_iter(admin.nth_newest_release(path, 0).await?);
    observed.active = match observed.history.first() {
        Some(newest) if newest.is_abandoned => admin.active_release(path).await?,
        newest => newest.cloned(),
    };
    observed.lock_holder = admin.lock_holder(path).await?;
    observed.items = admin.items(path).await?;
    let edited: std::collections::HashSet<_> = observed.items.iter().map(|item| &item.key).collect();
    let has_deletions = observed.published().keys().any(|key| !edited.contains(key));
    observed.deleted_items = if has_deletions { admin.deleted_items(path).await? } else { Vec::new() };
    while !observed.history.is_empty() && needs_more_history(desired, record, observed) {
        if observed.history.len() == HISTORY_LIMIT {
            if let Some(rollback) = &record.rollback {
                observed.history.extend(admin.release(rollback.release_id).await?);
            }
            break;
        }
        let Some(older) = admin.nth_newest_release(path, observed.history.len()).await? else { break };
        observed.history.push(older);
    }
    if observed.history.len() > 1 {
        // The items are the last thing read, so that a draft has the least time to slip in before a publish.
        observed.items = admin.items(path).await?;
    }
    Ok(())
}

fn key_if_active(release: &Release) -> Option<String> {
    (!release.is_abandoned).then(|| release.release_key.clone())
}

fn had_no_effect(step: &ConfigStep) -> Problem {
    let message = match step {
        ConfigStep::ChangeItems(changes) => format!(
            "Apollo does not keep {} as written, so nothing is published. Check that its tables use utf8mb4.",
            list_keys(changes.items().map(|item| &item.key))
        ),
        _ => "Apollo accepted a write and does not show its effect. See the admin service's log.".into(),
    };
    Problem::new(reason::APOLLO_REFUSED, message)
}
