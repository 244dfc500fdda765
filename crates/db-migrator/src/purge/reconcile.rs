//! Starts, follows and deletes the purge Jobs of one database.

use std::time::Duration;

use apollo_api::{ApolloBackup, Condition, DatabaseStatus, LastPurge, Retention, RetentionStatus};
use k8s_openapi::jiff::Timestamp;
use operator_kit::{Action, Context, Error, Metadata};

use super::{
    plan::{self, PurgePlan},
    report,
};
use crate::{
    backup::job::{ArchiveJob, storage_additions, storage_revisions},
    cron::Schedule,
    job::{
        retry::{Attempt, AttemptState},
        runner::{JobKind, JobRunner, POLL},
        template::JobTemplate,
    },
    protocol::{
        purge::{PurgeOutput, PurgeRequest},
        reason::{Failure, JobResult},
    },
    resource::DatabaseResource,
    state::ControllerState,
};

struct PurgeJob;

impl JobKind for PurgeJob {
    const SUBCOMMAND: &str = "purge-job";
    const ANNOTATION: &str = ArchiveJob::ANNOTATION;
    type Request = PurgeRequest;
    type Annotation = Attempt;
    type Output = JobResult<PurgeOutput>;
}

/// What the state machine is doing with the database.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatabaseUse {
    /// The database is being changed, or does not work. A running purge is stopped, and goes on afterwards.
    Unsettled,
    /// An inspection has the resource's slot. A running purge goes on, and a new one waits.
    Inspected,
    Free,
}

/// What retention adds to the reconciliation of its database.
pub struct PurgeStep {
    /// `RetentionReady`, if the spec has `mysql.retention`.
    pub condition: Option<Condition>,
    pub requeue: Action,
    /// Whether a purge Job holds the resource's slot, or is in line for one.
    pub needs_slot: bool,
}

impl PurgeStep {
    fn idle(condition: Condition, requeue: Action) -> Self {
        Self { condition: Some(condition), requeue, needs_slot: false }
    }

    /// A retry keeps the last failure in the condition, unless the pod was only stopped.
    fn working(last_failure: Option<&Failure>, message: &str) -> Self {
        let failure = last_failure.filter(|failure| failure.needs_a_person()).cloned();
        let condition = failure.map_or_else(|| report::purging(message), |failure| report::failing(failure.into()));
        Self { needs_slot: true, ..Self::idle(condition, POLL) }
    }
}

/// Takes one step, and updates `status.retention`.
pub async fn reconcile(
    context: &Context,
    state: &ControllerState,
    resource: &DatabaseResource,
    status: &mut DatabaseStatus,
    usage: DatabaseUse,
    now: Timestamp,
) -> Result<PurgeStep, Error> {
    let purges = Purges { context, state, resource, jobs: jobs(context, resource), usage, now };
    let step = match &resource.mysql.retention {
        None => {
            status.retention = None;
            purges.jobs.delete_all().await?;
            PurgeStep { condition: None, requeue: Action::AwaitChange, needs_slot: false }
        }
        Some(spec) => match purges.step(spec, status).await {
            Err(Error::Stalled(problem)) => purges.rest(report::failing(problem), Action::AwaitChange).await?,
            other => other?,
        },
    };
    report::update_metrics(context, status.retention.as_ref());
    Ok(step)
}

/// Deletes the purge Jobs. The purge stays due.
pub async fn stop(context: &Context, resource: &DatabaseResource) -> Result<(), Error> {
    jobs(context, resource).delete_all().await
}

fn jobs<'a>(context: &'a Context, resource: &DatabaseResource) -> JobRunner<'a, PurgeJob> {
    JobRunner::observe(context, resource.component("purge"))
}

struct Purges<'a> {
    context: &'a Context,
    state: &'a ControllerState,
    resource: &'a DatabaseResource,
    jobs: JobRunner<'a, PurgeJob>,
    usage: DatabaseUse,
    now: Timestamp,
}

impl Purges<'_> {
    async fn step(&self, spec: &Retention, status: &mut DatabaseStatus) -> Result<PurgeStep, Error> {
        let schedule = Schedule::parse("mysql.retention.schedule", spec.schedule(), self.now)?;
        let before = status.retention.take().unwrap_or_default();
        let due = plan::due_time(&before, &schedule);
        let noted = |due: Timestamp, last_purge| {
            Some(RetentionStatus { schedule: Some(schedule.text.clone()), due_time: Some(due.to_string()), last_purge })
        };
        status.retention = noted(due, before.last_purge.clone());

        let (policy, last, backups) = (plan::policy(spec), before.last_purge, self.context.related::<ApolloBackup>());
        let mut planned = plan::plan(policy, due <= self.now, last.as_ref(), &backups, status.id.as_deref());
        if self.jobs.jobs().is_empty() {
            planned = plan::after_backups(planned, &backups);
        }
        let waiting = |cause: &str| {
            self.rest(
                report::purging(&format!("{} is due, and waits {cause}.", report::title(policy))),
                Action::AwaitChange,
            )
        };
        let backup = match planned {
            PurgePlan::NoBackup(problem) => return Err(problem.into()),
            PurgePlan::NotDue => {
                let until_due = Action::Requeue(due.duration_since(self.now).unsigned_abs());
                let last = last.filter(|last| last.dry_run == policy.dry_run);
                return self.rest(report::at_rest(last.as_ref()), until_due).await;
            }
            PurgePlan::AwaitBackup => {
                return waiting("for the backup that is being taken").await;
            }
            PurgePlan::Run(_) if self.usage == DatabaseUse::Unsettled => {
                return waiting("until the database works and its schema is not being changed").await;
            }
            PurgePlan::Run(backup) => backup,
        };

        let backup_file = backup.as_ref().map(|backup| backup.file.clone());
        let request = PurgeRequest { kind: self.resource.kind, policy, backup };
        let output = match self.run(request, status.connection_secret.clone(), due).await? {
            Ok(output) => output,
            Err(unfinished) => return Ok(unfinished),
        };
        let last = LastPurge {
            finished_at: Some(format!("{:.0}", self.now)),
            dry_run: policy.dry_run,
            keep_days: policy.keep_days.into(),
            keep_releases: policy.keep_releases.into(),
            backup_file,
            tables: output.deleted,
        };
        // The Job is the only record of its result until status has that, so the next reconciliation deletes it.
        let step = PurgeStep::idle(report::at_rest(Some(&last)), Action::Requeue(Duration::from_secs(1)));
        status.retention = noted(schedule.next, Some(last));
        status.largest_tables = Some(output.largest_tables).filter(|tables| !tables.is_empty());
        Ok(step)
    }

    /// Returns the output of the Job that succeeded, or how far the Jobs have got.
    async fn run(
        &self,
        request: PurgeRequest,
        connection_secret: Option<String>,
        due: Timestamp,
    ) -> Result<Result<PurgeOutput, PurgeStep>, Error> {
        let storage = request.backup.as_ref().map(|backup| &backup.storage);
        let revisions = match storage {
            Some(storage) => storage_revisions(self.context, storage).await?.0,
            None => Vec::new(),
        };
        let template = JobTemplate {
            owner: &self.resource.owner,
            image: &self.state.job_image,
            connection_secret,
            additions: storage.map(|storage| storage_additions(storage, true)).unwrap_or_default(),
            request,
            settings: self.resource.mysql.job.as_ref(),
        };
        let state = self.jobs.attempt_state(&template, &due.to_string(), &revisions, self.now)?;
        let message = format!("{} is running, or waits for other Jobs to end.", report::title(template.request.policy));
        let working = PurgeStep::working(state.last_failure(), &message);
        Ok(Err(match state {
            AttemptState::Succeeded(output) => return Ok(Ok(output)),
            AttemptState::Stuck(problem) => PurgeStep::idle(report::failing(problem), POLL),
            AttemptState::BackingOff(_, delay) => {
                PurgeStep { needs_slot: false, requeue: Action::Requeue(delay), ..working }
            }
            AttemptState::Running { .. } => {
                self.jobs.jobs().iter().for_each(|job| self.state.slots.keep(self.context, job.metadata.name()));
                working
            }
            AttemptState::Due(attempt) => {
                // Purges share the retries' half of the slots, so that they never keep a migration waiting.
                let name = self.jobs.attempt_name(&attempt);
                if self.usage == DatabaseUse::Free && self.state.slots.take(self.context, &name, true) {
                    self.jobs.start(&name, &template, &attempt).await?;
                    working
                } else {
                    // A Job with earlier settings may be deleting rows that the present ones keep.
                    self.delete_outdated(&attempt).await?;
                    PurgeStep { requeue: self.state.slots.ask_again(self.context), ..working }
                }
            }
        }))
    }

    async fn delete_outdated(&self, next: &Attempt) -> Result<(), Error> {
        if next.number == 0 { self.jobs.delete_all().await } else { Ok(()) }
    }

    /// Deletes the Jobs, because none is wanted now.
    async fn rest(&self, condition: Condition, requeue: Action) -> Result<PurgeStep, Error> {
        self.jobs.delete_all().await.map(|()| PurgeStep::idle(condition, requeue))
    }
}
