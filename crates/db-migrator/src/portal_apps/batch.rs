//! Gathers the apps that a portal's database lacks into a batch, and runs the Job that writes it.
//!
//! A portal has at most one batch, which is an immutable Secret. Apps that change meanwhile wait for the next. The Job
//! takes none of the slots of migrations and backups, because it is short and should not wait hours for one.

use std::{collections::BTreeMap, time::Duration};

use apollo_api::{ApolloApp, ApolloPortal, AppPortal, Problem, text::digest};
use apollo_workload::SecretData;
use k8s_openapi::{
    api::core::v1::{Secret, SecretVolumeSource, Volume, VolumeMount},
    jiff::Timestamp,
};
use operator_kit::{Action, Context, Error, Metadata, ObjectRef, ResourceType};
use serde_json::json;

use super::desired::{PortalView, index_portal};
use crate::{
    backup::job::ArchiveJob,
    batch_results::BatchResult,
    job::{
        retry::{Attempt, AttemptState},
        runner::{JobKind, JobRunner, POLL},
        template::{JobTemplate, PodAdditions},
    },
    pod,
    protocol::{
        paths,
        portal_apps::{BATCH_KEY, BatchEntry, BatchOutput, BatchRequest},
        reason::JobResult,
    },
    resource::DatabaseResource,
    state::ControllerState,
};

const PART: &str = "apps";
/// The refusals of this many apps fit in a termination message.
const BATCH_APPS: usize = 250;
/// A Secret holds 1 MiB.
const BATCH_BYTES: usize = 900_000;

struct PortalAppsJob;

impl JobKind for PortalAppsJob {
    const SUBCOMMAND: &str = "portal-apps-job";
    const ANNOTATION: &str = ArchiveJob::ANNOTATION;
    type Request = BatchRequest;
    type Annotation = Attempt;
    type Output = JobResult<BatchOutput>;
}

/// The apps whose status does not yet record what the portal should have of them.
type Pending = BTreeMap<ObjectRef, BatchEntry>;

/// Takes one step. `connection_secret` is `None` while the database does not work, or its schema is being changed.
pub async fn reconcile(
    context: &Context,
    state: &ControllerState,
    resource: &DatabaseResource,
    connection_secret: Option<String>,
) -> Result<Action, Error> {
    let pending = pending_apps(context).await?;
    let (requeue, result) = match step(context, state, resource, connection_secret, &pending).await {
        Err(Error::Stalled(problem)) => (Action::REQUEUE_SLOWLY, failed(Some(problem))),
        other => other?,
    };
    if state.batches.set(context.object_ref(), result) {
        pending.into_keys().for_each(|app| context.enqueue(app));
    }
    Ok(requeue)
}

async fn pending_apps(context: &Context) -> Result<Pending, Error> {
    let portal: ApolloPortal = context.resource()?;
    let found = index_portal(portal.clone())
        .into_iter()
        .flat_map(|key| context.by_index::<ApolloApp>(ResourceType::of::<ApolloApp>(), &key));
    let apps: BTreeMap<_, _> = found.map(|app| (ObjectRef::from_object(&app), app)).collect();
    let mut pending = Pending::new();
    if apps.is_empty() {
        return Ok(pending);
    }
    let view = PortalView::observe(context, portal);
    for (reference, app) in apps.into_iter().filter(|(_, app)| !app.metadata.is_terminating()) {
        let desired = view.desired(context, &app).await?.filter(|it| it.is_ready).map(|it| it.entry);
        let is_recorded = |entry: &BatchEntry| view.recorded(&app).is_some_and(|it| it.revision == entry.revision);
        pending.extend(desired.filter(|entry| !is_recorded(entry)).map(|entry| (reference, entry)));
    }
    Ok(pending)
}

async fn step(
    context: &Context,
    state: &ControllerState,
    resource: &DatabaseResource,
    connection_secret: Option<String>,
    pending: &Pending,
) -> Result<(Action, BatchResult), Error> {
    let (jobs, now) = (JobRunner::<PortalAppsJob>::observe(context, resource.component(PART)), Timestamp::now());
    let is_batch = |secret: &Secret| resource.has_part(PART, &secret.metadata) && !secret.metadata.is_terminating();
    let Some(secret) = context.children::<Secret>().into_iter().find(is_batch) else {
        jobs.delete_all().await?;
        if !pending.is_empty() && connection_secret.is_some() {
            context.apply(new_batch(resource, pending)).await?;
        }
        return Ok((Action::AwaitChange, BatchResult::default()));
    };
    let batch = secret.metadata.name();
    let data = SecretData::fetch(context, batch).await?.unwrap_or_default();
    let entries: Vec<BatchEntry> =
        data.get(BATCH_KEY).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let is_open = |entry: &BatchEntry| pending.get(&app_of(entry)).is_some_and(|it| it.revision == entry.revision);
    let discard = async || {
        jobs.delete_all().await?;
        context.delete(&secret).await.map(|()| (Action::Requeue(Duration::from_secs(1)), BatchResult::default()))
    };
    if !entries.iter().any(is_open) {
        return discard().await;
    }
    if connection_secret.is_none() {
        return Ok((Action::AwaitChange, BatchResult::default()));
    }
    let template = JobTemplate {
        owner: &resource.owner,
        image: &state.job_image,
        connection_secret,
        request: BatchRequest { batch: batch.into() },
        additions: mounting(batch),
        settings: resource.mysql.job.as_ref(),
    };
    let attempt = jobs.attempt_state(&template, "", &[], now)?;
    let failure = attempt.last_failure().filter(|failure| failure.needs_a_person()).cloned().map(Problem::from);
    Ok(match attempt {
        AttemptState::Succeeded(output) => (Action::AwaitChange, succeeded(context.object_ref(), &entries, &output)),
        AttemptState::Stuck(problem) => (POLL, failed(Some(problem))),
        AttemptState::BackingOff(_, delay) => (Action::Requeue(delay), failed(failure)),
        AttemptState::Running { .. } => (POLL, failed(failure)),
        // A grant may have been withdrawn since the batch was gathered.
        AttemptState::Due(_) if !entries.iter().all(is_open) => discard().await?,
        // Two Jobs at once could both insert a row that Apollo 1.9 has no unique key for.
        AttemptState::Due(_) if jobs.has_working_pod(now) => (jobs.delete_all().await.map(|()| POLL)?, failed(failure)),
        AttemptState::Due(attempt) => {
            jobs.start(&jobs.attempt_name(&attempt), &template, &attempt).await?;
            (POLL, failed(failure))
        }
    })
}

fn new_batch(resource: &DatabaseResource, pending: &Pending) -> Secret {
    let mut bytes = 0;
    let fits = |entry: &&BatchEntry| {
        bytes += json!(entry).to_string().len();
        bytes <= BATCH_BYTES
    };
    let entries: Vec<_> = pending.values().take(BATCH_APPS).take_while(fits).collect();
    let revisions: Vec<_> = entries.iter().map(|entry| &entry.revision).collect();
    let name = format!("{}-{PART}-{}", resource.base_name(), digest(json!([resource.uid, revisions]).to_string()));
    let metadata = resource.owner.metadata(&name, &resource.component(PART));
    Secret {
        immutable: Some(true),
        ..SecretData::new(&name, [(BATCH_KEY, json!(entries).to_string())]).to_secret(metadata)
    }
}

fn mounting(batch: &str) -> PodAdditions {
    let secret = Some(SecretVolumeSource { secret_name: Some(batch.into()), ..Default::default() });
    PodAdditions {
        volumes: vec![Volume { name: PART.into(), secret, ..Volume::default() }],
        volume_mounts: vec![VolumeMount { read_only: Some(true), ..pod::mount(PART, paths::APP_BATCH) }],
        ..PodAdditions::default()
    }
}

fn app_of(entry: &BatchEntry) -> ObjectRef {
    ObjectRef::new::<ApolloApp>(&entry.namespace, &entry.name)
}

fn succeeded(portal: &ObjectRef, entries: &[BatchEntry], output: &BatchOutput) -> BatchResult {
    let result = |(place, entry): (usize, &BatchEntry)| {
        let (namespace, name) = (portal.namespace.clone(), portal.name.clone());
        (
            app_of(entry),
            AppPortal { namespace, name, revision: entry.revision.clone(), reason: output.reason(place).into() },
        )
    };
    BatchResult { apps: entries.iter().enumerate().map(result).collect(), failure: None }
}

fn failed(failure: Option<Problem>) -> BatchResult {
    BatchResult { failure, ..BatchResult::default() }
}
