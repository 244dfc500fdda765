//! Reconciles the database of an environment or a portal: it validates, observes, plans, applies and reports.
//!
//! The controller may stop after any write, so the order of the writes matters. docs/state-machine.md lists the rules.

use std::sync::Arc;

use apollo_api::{
    Condition, ConditionStatus, DatabaseStatus,
    condition::{
        self, BACKUP_READY, DATABASE_READY, DATABASE_SHARED, NEW_MYSQL_DEFAULTS_PENDING, RESTORED, RETENTION_READY,
        UPGRADE_WITHOUT_BACKUP, WELL_KNOWN_PASSWORD,
    },
    keys, reason,
};
use apollo_schema::DatabaseKind;
use k8s_openapi::{api::batch::v1::Job, jiff::Timestamp};
use operator_kit::{Action, Context, Error, EventType, Metadata, StatusFields};
use serde::{Deserialize, Serialize};

use super::{
    conditions,
    connection_secrets::ConnectionSecrets,
    desired::{Desired, MigrationInputs, UpgradeStep},
    first_password::{self, FirstPassword},
    machine::{self, DatabaseAction, DatabasePhase},
    metrics::{self, Activity},
    migration::{self, MigrationJob},
    observed::{ActiveJob, Observed, ObservedDatabase},
    report,
    restore::Restore,
    restored,
    source::{self, Source},
    status::{FinishedJob, MigratorStatus},
    twins, upgrade_backup,
};
use crate::{
    backup::schedule,
    embedded,
    job::{
        runner::{JobRunner, POLL},
        state::{ActiveState, JobState},
        template::{JobTemplate, PodAdditions},
    },
    portal_apps,
    protocol::migration::Verdict,
    purge::{self, DatabaseUse, PurgeStep},
    resource::DatabaseResource,
    state::ControllerState,
};

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    let mut status = read_status(&context);
    let resource = match DatabaseResource::parse(context.object_ref().type_.kind(), context.unparsed_resource()) {
        Ok(resource) => resource,
        Err(problem) => {
            embedded::apply_last_accepted(&context).await?;
            status.database.requested_connection_secret = None;
            write_status(&context, &status, vec![conditions::stalled(problem)], false).await?;
            return Ok(Action::AwaitChange);
        }
    };
    if resource.spec.is_suspended() {
        schedule::update_metrics(&context, status.database.backup.as_ref());
        purge::update_metrics(&context, status.database.retention.as_ref());
        purge::stop(&context, &resource).await?;
        if let Some(ready) = condition::find(context.conditions(), DATABASE_READY) {
            metrics::update(&context, &resource, &status, ready, Activity::Idle);
        }
        return Ok(Action::AwaitChange);
    }
    let mut reconciliation = Reconciliation::new(&context, &state, &resource, status);
    let (ready, result) = match reconciliation.run().await {
        Ok((ready, requeue)) => (ready, Ok(requeue)),
        Err(Error::Stalled(problem)) => (conditions::stalled(problem.clone()), Err(problem.into())),
        Err(error) => return Err(error),
    };
    // The schedule goes on whatever phase the database is in, even a stalled one.
    let purges = reconciliation.purge().await?;
    let backups = reconciliation.report(ready, &purges).await?;
    reconciliation.prune().await?;
    let apps = reconciliation.portal_apps().await?;
    result.map(|requeue| [backups.requeue, purges.requeue, apps].into_iter().fold(requeue, Action::sooner))
}

/// The state of one reconciliation.
struct Reconciliation<'a> {
    context: &'a Context,
    state: &'a ControllerState,
    resource: &'a DatabaseResource,
    now: Timestamp,
    /// The status that will be written.
    status: MigratorStatus,
    jobs: JobRunner<'a, MigrationJob>,
    secrets: ConnectionSecrets<'a>,
    restore: Restore<'a>,
    first_password: Option<FirstPassword>,
    activity: Activity,
    /// Whether the machine's step leaves the database to a purge, and to the rows of a portal's apps.
    is_settled: bool,
    /// Whether the status write must fail if the resource has changed since it was observed.
    compare_and_swap: bool,
}

impl<'a> Reconciliation<'a> {
    fn new(
        context: &'a Context,
        state: &'a ControllerState,
        resource: &'a DatabaseResource,
        status: MigratorStatus,
    ) -> Self {
        Self {
            context,
            state,
            resource,
            now: Timestamp::now(),
            status,
            jobs: JobRunner::observe(context, resource.component("job")),
            secrets: ConnectionSecrets::observe(context, resource),
            restore: Restore::new(context, resource, &state.job_image),
            first_password: None,
            activity: Activity::Idle,
            is_settled: false,
            compare_and_swap: false,
        }
    }

    /// Takes one step of the state machine, and returns `DatabaseReady` and when to reconcile again.
    async fn run(&mut self) -> Result<(Condition, Action), Error> {
        let observed = self.observe().await?;
        let (phase, action) = machine::plan(&observed);
        tracing::debug!(?phase, ?action, "planned");
        let requeue = self.apply(&observed, phase, action).await?;
        self.is_settled = machine::is_settled(&observed, phase);
        Ok((conditions::database_ready(&observed, phase), requeue))
    }

    /// Validates the connection, brings status up to date with the last Job, and gathers the input of the machine.
    async fn observe(&mut self) -> Result<Observed<'a>, Error> {
        let (context, resource) = (self.context, self.resource);
        self.jobs.adopt_orphans(&resource.owner).await?;
        self.secrets.recover(&mut self.status.database);
        let source = Error::catch_stalled(source::resolve(context, resource, self.now).await)?;
        if let Ok(Source::Ready(connection)) = &source {
            self.secrets.request(connection, &self.status.database).await?;
        }
        // A verdict is recorded even while the spec has a fault.
        let active_job = self.observe_job().await?;
        self.secrets.publish(&self.status.database).await?;
        let connection = match source {
            Ok(Source::Ready(connection)) => connection,
            Ok(Source::MysqlStarting(name)) => return Ok(Observed::MysqlStarting(name)),
            Ok(Source::UnsupportedVersion(problem)) => return Ok(Observed::UnsupportedVersion(problem)),
            Err(problem) => return Ok(Observed::Misconfigured(problem)),
        };
        self.first_password =
            match Error::catch_stalled(first_password::resolve(context, resource, &self.status).await)? {
                Ok(password) => password,
                Err(problem) => return Ok(Observed::Misconfigured(problem)),
            };
        let desired = Desired::new(
            resource,
            self.status.database.last_job.as_ref(),
            self.secrets.requested().unwrap_or_default(),
            connection.volume.as_deref(),
            self.first_password.as_ref().map(|password| password.revision.as_str()),
            &self.state.job_image,
        );
        let backup_before = |step| upgrade_backup::observe(context, resource, &self.status, &desired, step);
        let mut db = Box::new(ObservedDatabase {
            resource,
            status: self.status.clone(),
            active_job,
            has_working_pod: self.jobs.has_working_pod(self.now),
            has_report: report::find(context, resource).is_some(),
            restore: None,
            expand_backup: backup_before(UpgradeStep::Expand),
            contract_backup: backup_before(UpgradeStep::Contract),
            twins: twins::observe(context, &self.status.database),
            departed_rivals: self.status.database.rival_claims.as_ref().map(|rivals| twins::departed(context, rivals)),
            desired,
            now: self.now,
        });
        db.restore = self.restore.observe(&db).await?;
        Ok(Observed::Database(db))
    }

    /// Returns the migration Job that is still active. If that Job has ended, its verdict is recorded instead.
    async fn observe_job(&mut self) -> Result<Option<ActiveJob>, Error> {
        let Some((job, inputs)) = self.unrecorded_job() else { return Ok(None) };
        let name = job.metadata.name().to_owned();
        let (verdict, seconds, report) = match self.jobs.state(job, self.now) {
            JobState::Active(state) => {
                self.activity = match state {
                    ActiveState::Starting => Activity::Working(None),
                    ActiveState::Running { since } => Activity::Working(Some(since)),
                    // A Job that is stuck does no work, so it gives up its slot.
                    ActiveState::Stuck(_) => Activity::Idle,
                };
                if self.activity != Activity::Idle {
                    self.state.slots.keep(self.context, &name);
                }
                return Ok(Some(ActiveJob { inputs, state }));
            }
            JobState::Interrupted => (Verdict::interrupted(), 0, None),
            JobState::Exited(exit) => {
                let verdict = exit.output.unwrap_or_else(Verdict::refusal);
                let report = match verdict.has_report {
                    true => report::publish(self.context, self.resource, &self.jobs, &exit.pod).await?,
                    false => None,
                };
                (verdict, exit.seconds, report)
            }
        };
        let (before, accepts_any_database) = (self.status.database.clone(), inputs.request.in_use.is_none());
        let finished = FinishedJob { name, inputs, verdict, seconds, report };
        self.status.record(finished, self.resource.generation, self.secrets.requested(), self.now);
        let after = &mut self.status.database;
        let has_same_secret = before.connection_secret.is_some() && after.connection_secret == before.connection_secret;
        if accepts_any_database && has_same_secret && after.id != before.id {
            self.secrets.rename_for_new_database(after);
        }
        Ok(None)
    }

    /// Returns the newest migration Job, unless status already has its verdict.
    fn unrecorded_job(&self) -> Option<(&Job, MigrationInputs)> {
        let job =
            migration::newest(self.jobs.jobs()).filter(|job| !migration::is_recorded(job, &self.status.database))?;
        Some((job, self.jobs.annotation(job)?))
    }

    /// Carries out the action, and deletes what the phase no longer needs.
    async fn apply(
        &mut self,
        observed: &Observed<'_>,
        phase: DatabasePhase,
        action: DatabaseAction,
    ) -> Result<Action, Error> {
        let Observed::Database(db) = observed else { return self.apply_action(observed, action).await };
        let awaited = phase.awaited_backup().map(|before| db.backup_before(before).name.as_str());
        if !phase.is_pause() {
            upgrade_backup::delete_unfinished(self.context, awaited).await?;
        }
        if !phase.needs_restore_jobs() {
            self.restore.delete_jobs().await?;
        }
        let requeue = self.apply_action(observed, action).await?;
        // Until the next migration Job exists, every reconciliation finds the same restore, so the Event waits for it.
        if let (Some(message), Activity::Working(_)) = (db.restore_message(), self.activity) {
            self.context.event(EventType::Normal, reason::RESTORED, message).await;
        }
        let uses_embedded_mysql = self.secrets.requested_value(keys::HOST) == Some(&embedded::host(self.resource));
        if machine::has_left_embedded_mysql(db, phase, uses_embedded_mysql) {
            embedded::remove(self.context, self.resource).await?;
        }
        Ok(requeue)
    }

    async fn apply_action(&mut self, observed: &Observed<'_>, action: DatabaseAction) -> Result<Action, Error> {
        let db = || match observed {
            Observed::Database(db) => Ok(db),
            _ => Err(Error::Internal("the plan needs a database that was not observed".into())),
        };
        match action {
            DatabaseAction::AwaitChange => Ok(Action::AwaitChange),
            DatabaseAction::Poll => Ok(POLL),
            DatabaseAction::RequeueAfter(delay) => Ok(Action::Requeue(delay)),
            DatabaseAction::Stall(problem) => Err(problem.into()),
            DatabaseAction::StartJob(step) => {
                self.start_job(migration::inputs(db()?, step, &self.state.cluster), db()?.is_retry()).await
            }
            // An inspection shares the retries' half of the slots, so that it never keeps a migration waiting. Only one
            // that status is waiting for does not, because backups may hold that half for hours.
            DatabaseAction::StartInspection => {
                self.start_job(migration::inspection_inputs(db()?, &self.state.cluster), !db()?.needs_check()).await
            }
            // If somebody deleted the Secret, the Job's pod would wait for it for ever.
            DatabaseAction::AwaitJob => self.secrets.create_requested().await.map(|()| POLL),
            DatabaseAction::CancelJob => self.jobs.delete_all().await.map(|()| POLL),
            DatabaseAction::StartRestoreJob(attempt) => self.restore.start_job(&attempt).await.map(|()| POLL),
            DatabaseAction::RecordRestore(restored) => {
                self.status.database.last_restore = Some(restored);
                Ok(Action::AwaitChange)
            }
            DatabaseAction::CreateBackup(before) => {
                upgrade_backup::create(self.context, db()?, before).await.map(|()| Action::AwaitChange)
            }
            DatabaseAction::RaiseMinVersion => {
                self.status.raise_min_version();
                self.compare_and_swap = true;
                Ok(Action::AwaitChange)
            }
        }
    }

    async fn start_job(&mut self, inputs: MigrationInputs, is_retry: bool) -> Result<Action, Error> {
        let name = migration::next_name(self.resource, self.jobs.jobs(), &self.status.database);
        if !self.state.slots.take(self.context, &name, is_retry) {
            self.activity = Activity::Queued;
            return Ok(self.state.slots.ask_again(self.context));
        }
        let env = self.first_password.as_ref().map(|password| vec![password.variable()]);
        let template = JobTemplate {
            owner: &self.resource.owner,
            image: &self.state.job_image,
            connection_secret: Some(inputs.desired.connection_secret.clone()),
            request: inputs.request.clone(),
            additions: PodAdditions { env, ..PodAdditions::default() },
            settings: self.resource.mysql.job.as_ref(),
        };
        self.secrets.create_requested().await?;
        self.jobs.start(&name, &template, &inputs).await?;
        self.activity = Activity::Working(None);
        Ok(POLL)
    }

    async fn purge(&mut self) -> Result<PurgeStep, Error> {
        let usage = match (self.is_settled, self.activity) {
            (false, _) => DatabaseUse::Unsettled,
            (true, Activity::Idle) => DatabaseUse::Free,
            (true, _) => DatabaseUse::Inspected,
        };
        purge::reconcile(self.context, self.state, self.resource, &mut self.status.database, usage, self.now).await
    }

    async fn portal_apps(&self) -> Result<Action, Error> {
        if self.resource.kind != DatabaseKind::Portal {
            return Ok(Action::AwaitChange);
        }
        let connection_secret = self.status.database.connection_secret.clone().filter(|_| self.is_settled);
        portal_apps::reconcile_portal(self.context, self.state, self.resource, connection_secret).await
    }

    /// Frees an unused slot, runs the backup schedule, and writes the metrics and the status.
    async fn report(&mut self, ready: Condition, purges: &PurgeStep) -> Result<schedule::ScheduleReport, Error> {
        if self.activity == Activity::Idle && !purges.needs_slot {
            self.state.slots.release(self.context);
        }
        metrics::update(self.context, self.resource, &self.status, &ready, self.activity);
        let backups = schedule::reconcile(self.context, self.resource, &mut self.status.database, self.now).await?;
        self.status.set_connections(self.resource, self.secrets.requested());
        let restored = self.resource.mysql.restore_from.as_ref().map(|from| {
            let file = restored::named_file(self.context, from);
            restored::condition(from, file.as_deref(), &self.status, ready.is_true())
        });
        let shared = twins::condition(&twins::observe(self.context, &self.status.database));
        let pending_defaults = embedded::pending_defaults(self.context, self.resource);
        let no_backup = upgrade_backup::missing_condition(self.resource, &self.status.database);
        let others =
            [backups.condition.clone(), purges.condition.clone(), restored, shared, no_backup, pending_defaults]
                .into_iter()
                .flatten();
        let conditions = [ready].into_iter().chain(others).collect();
        write_status(self.context, &self.status, conditions, self.compare_and_swap).await?;
        Ok(backups)
    }

    /// Deletes the Jobs, the report and the connection Secrets that the status no longer needs. It must follow the
    /// status write, because until then a Job is the only record of its verdict.
    async fn prune(&self) -> Result<(), Error> {
        let status = &self.status.database;
        let newest = migration::newest(self.jobs.jobs()).map(|job| job.metadata.name());
        for job in self.jobs.jobs() {
            // The newest Job is kept for its log, unless a sidecar would keep its pod running for ever.
            let lingers = migration::is_recorded(job, status) && self.jobs.has_running_sidecar(job);
            if Some(job.metadata.name()) != newest || lingers {
                self.context.delete(job).await?;
            }
        }
        if let Some(report) = report::find(self.context, self.resource).filter(|_| status.report_config_map.is_none()) {
            self.context.delete(&report).await?;
        }
        let mounted_by_job = self.unrecorded_job().map(|(_, inputs)| inputs.desired.connection_secret);
        self.secrets.prune(status, mounted_by_job.as_deref()).await
    }
}

/// The one field of status that db-migrator writes.
#[derive(Default, Serialize, Deserialize)]
struct OwnStatus {
    database: DatabaseStatus,
}

/// Reads db-migrator's status, even from a resource whose spec cannot be parsed.
fn read_status(context: &Context) -> MigratorStatus {
    #[derive(Default, Deserialize)]
    struct AnyResource {
        status: OwnStatus,
    }
    MigratorStatus {
        database: context.resource::<AnyResource>().unwrap_or_default().status.database,
        well_known_password: condition::find(context.conditions(), WELL_KNOWN_PASSWORD).is_some_and(Condition::is_true),
    }
}

async fn write_status(
    context: &Context,
    status: &MigratorStatus,
    mut conditions: Vec<Condition>,
    compare_and_swap: bool,
) -> Result<(), Error> {
    let ours = StatusFields {
        owns_field: |field| field == "database",
        conditions: &[
            DATABASE_READY,
            BACKUP_READY,
            RESTORED,
            RETENTION_READY,
            DATABASE_SHARED,
            UPGRADE_WITHOUT_BACKUP,
            WELL_KNOWN_PASSWORD,
            NEW_MYSQL_DEFAULTS_PENDING,
        ],
        compare_and_swap,
        is_in_passing: match status.is_blank() {
            true => |conditions| conditions.iter().all(|it| it.status == ConditionStatus::Unknown),
            false => |_| false,
        },
    };
    conditions.extend(status.well_known_password.then(conditions::well_known_password));
    let database = DatabaseStatus { observed_generation: context.metadata().generation, ..status.database.clone() };
    context.patch_status(&ours, OwnStatus { database }, conditions).await
}
