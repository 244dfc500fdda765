//! Reconciles an `ApolloBackup`: it validates, observes, plans, applies and reports.

use std::sync::{Arc, OnceLock};

use apollo_api::{
    ApolloBackup, BackupStatus, BackupStorage, Condition, Problem,
    condition::{self, READY},
    keys, names, reason,
};
use apollo_workload::{OPERATOR_STATUS, Owner};
use k8s_openapi::{api::core::v1::Secret, apimachinery::pkg::apis::meta::v1::ObjectMeta, jiff::Timestamp};
use kube::core::PartialObjectMeta;
use operator_kit::{Action, Context, Error, Metadata, Outcome};

use super::{
    deadlock,
    job::{self, ArchiveJob, ArchiveTemplate},
    machine::{self, BackupAction, ObservedBackup},
    object::{self, BackupExt, CONNECTION_ANNOTATION, Trigger},
    record::FileRecord,
    retention,
};
use crate::{
    job::{
        retry::{Attempt, AttemptState},
        runner::{JobRunner, POLL},
    },
    name::NAME,
    protocol::archive::{ArchiveOutput, ArchiveRequest, ArchiveTask},
    resource::DatabaseResource,
    state::ControllerState,
};

const COMPONENT: &str = "backup";

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    let backup: ApolloBackup = match context.resource() {
        Ok(backup) => backup,
        Err(problem) => return context.report_if_stalled(&OPERATOR_STATUS, Err(problem.into())).await,
    };
    let owner = Owner::new(NAME, &backup);
    let source = OnceLock::new();
    let mut reconciliation = Reconciliation {
        context: &context,
        state: &state,
        backup: &backup,
        owner: &owner,
        source: &source,
        runner: JobRunner::observe(&context, COMPONENT.into()),
        status: backup.status.clone().unwrap_or_default(),
        template: None,
        claim: None,
        slot: SlotUse::None,
    };
    let (outcome, result) = match reconciliation.run().await {
        Ok((outcome, requeue)) => (outcome, Ok(requeue)),
        Err(Error::Stalled(problem)) => (Outcome::Stalled(problem.clone()), Err(problem.into())),
        Err(error) => return Err(error),
    };
    let Reconciliation { runner, mut status, slot, .. } = reconciliation;
    if slot == SlotUse::None {
        state.slots.release(&context);
    }
    status.observed_generation = backup.metadata.generation;
    status.trigger = Some(backup.trigger().as_str().into());
    if let (Some(storage), Some(file)) = (&status.storage, &status.file) {
        let record = FileRecord { sha256: status.sha256.clone(), ..FileRecord::new(&backup, storage, file) };
        context.annotate(keys::BACKUP_FILE_ANNOTATION, &record.to_annotation()).await?;
    }
    // Others wait on a backup's status, so every step of it is written.
    context.patch_status(&OPERATOR_STATUS.with_in_passing(false), &status, outcome.conditions()).await?;
    // Until status names the file, the Job is the only record of it. Afterwards, the pod of a Job that looked for the
    // file must not keep a deleted claim from going.
    if matches!(outcome, Outcome::Ready(_)) || (status.file.is_some() && result.is_err()) {
        runner.delete_all().await?;
    }
    result
}

struct Reconciliation<'a> {
    context: &'a Context,
    state: &'a ControllerState,
    backup: &'a ApolloBackup,
    owner: &'a Owner,
    /// The environment or portal to back up. It is read only when a Job is needed, so that its changes do not wake the
    /// backups that are complete.
    source: &'a OnceLock<Result<DatabaseResource, Problem>>,
    runner: JobRunner<'a, ArchiveJob>,
    status: BackupStatus,
    /// The backup Job, once the source and the storage are known.
    template: Option<ArchiveTemplate<'a>>,
    /// The claim that the Job mounts, if the storage is one.
    claim: Option<ObjectMeta>,
    slot: SlotUse,
}

/// What the backup needs of the slots that `--max-jobs` allows.
#[derive(Clone, Copy, PartialEq)]
enum SlotUse {
    None,
    Queued,
    Held,
}

impl<'a> Reconciliation<'a> {
    async fn run(&mut self) -> Result<(Outcome, Action), Error> {
        let observed = match self.observe().await {
            Err(Error::Stalled(problem)) => ObservedBackup::Misconfigured(problem),
            other => other?,
        };
        let (phase, action) = machine::plan(&observed);
        tracing::debug!(?phase, ?action, "planned");
        let requeue = self.apply(action).await?;
        Ok((self.outcome(observed), requeue))
    }

    async fn observe(&mut self) -> Result<ObservedBackup, Error> {
        if let BackupStatus { storage: Some(storage), file: Some(file), sha256, .. } = self.status.clone() {
            let claim = job::claim(self.context, &storage).await?;
            return match claim.is_none_or(|claim| has_held_file(&claim, self.backup)) {
                true => Ok(ObservedBackup::Recorded),
                false => self.observe_search(storage, file, sha256).await,
            };
        }
        let Some(record) = FileRecord::of_earlier_dump(self.backup) else { return self.observe_dump().await };
        // The storage may have another name or other credentials in a new cluster, and the spec can say so.
        match (self.backup.spec.storage.clone().or(record.storage.filter(has_valid_names)), record.file) {
            (Some(storage), Some(file)) => self.observe_search(storage, file, record.sha256).await,
            _ => Err(unknown_file().into()),
        }
    }

    async fn observe_dump(&mut self) -> Result<ObservedBackup, Error> {
        // The source's spec may be unreadable, so only its metadata is read here.
        let source: Option<PartialObjectMeta> = self.context.get_ref(&object::source_of(self.backup));
        if object::is_relic(self.backup, source.and_then(|source| source.metadata.uid).as_deref()) {
            return Ok(ObservedBackup::FileUnknown(unknown_file()));
        }
        let source = self.source().map_err(Problem::clone)?;
        deadlock::check(self.context, self.backup)?;
        let storage = self.storage(source)?;
        let Some((connection_secret, database_id)) = self.database(source) else {
            return Ok(ObservedBackup::NoDatabase(object::source_of(self.backup).to_string()));
        };
        let trigger = self.backup.trigger().as_str().into();
        let task = ArchiveTask::BackUp { env: source.env.clone(), database_id, trigger };
        let request = job::request(source, storage, file_name(self.backup, source), task);
        let (image, platform) = (&self.state.job_image, self.context.platform());
        let template = job::template(self.owner, source, image, connection_secret, request, platform);
        self.observe_jobs(template).await.map(ObservedBackup::Job)
    }

    /// Looking for a file needs neither a database nor the source, which may be gone or may be waiting for this backup.
    async fn observe_search(
        &mut self,
        storage: BackupStorage,
        file: String,
        sha256: Option<String>,
    ) -> Result<ObservedBackup, Error> {
        let request = ArchiveRequest {
            kind: object::kind_of(self.backup),
            source: format!("{}/{}", self.context.namespace(), self.backup.spec.source.name),
            storage,
            file,
            task: ArchiveTask::Find { sha256 },
            prune: Vec::new(),
        };
        let settings = self.source().ok().and_then(|source| source.mysql.job.as_ref());
        let template = job::reading_template(self.owner, settings, &self.state.job_image, request);
        self.observe_jobs(template).await.map(ObservedBackup::Search)
    }

    async fn observe_jobs(&mut self, template: ArchiveTemplate<'a>) -> Result<AttemptState<ArchiveOutput>, Error> {
        let (state, claim) = job::observe(self.context, &self.runner, &template, "", Timestamp::now()).await?;
        if matches!(state, AttemptState::Running { .. }) {
            self.slot = SlotUse::Held;
        }
        (self.template, self.claim) = (Some(template), claim);
        Ok(state)
    }

    fn source(&self) -> Result<&'a DatabaseResource, &'a Problem> {
        self.source.get_or_init(|| read_source(self.context, self.backup)).as_ref()
    }

    async fn apply(&mut self, action: BackupAction) -> Result<Action, Error> {
        match action {
            BackupAction::AwaitChange => Ok(Action::AwaitChange),
            BackupAction::Poll => Ok(POLL),
            BackupAction::RequeueAfter(delay) => Ok(Action::Requeue(delay)),
            BackupAction::Stall(problem) => Err(problem.into()),
            BackupAction::RefuseToDump(problem) => {
                self.annotate(&FileRecord::of_unknown_file(self.backup)).await?;
                Err(problem.into())
            }
            BackupAction::StartJob(attempt) => self.start_job(&attempt).await,
            BackupAction::RecordFile(output) => self.record_file(output).map(|()| Action::AwaitChange),
        }
    }

    async fn start_job(&mut self, attempt: &Attempt) -> Result<Action, Error> {
        let name = self.runner.attempt_name(attempt);
        // Backups share half of the slots with retries, so that they never keep a migration waiting.
        if !self.state.slots.take(self.context, &name, true) {
            self.slot = SlotUse::Queued;
            return Ok(self.state.slots.ask_again(self.context));
        }
        self.slot = SlotUse::Held;
        // The files to prune are added only now, because a change to that list must not restart the attempts.
        let mut template = self.take_template()?;
        template.request.prune = self.superseded_files(&template);
        if let ArchiveRequest { task: ArchiveTask::BackUp { .. }, storage, file, .. } = &template.request {
            self.annotate(&FileRecord::new(self.backup, storage, file)).await?;
        }
        self.runner.start(&name, &template, attempt).await.map(|()| POLL)
    }

    async fn annotate(&self, record: &FileRecord) -> Result<(), Error> {
        self.context.annotate(keys::BACKUP_FILE_ANNOTATION, &record.to_annotation()).await
    }

    fn record_file(&mut self, output: ArchiveOutput) -> Result<(), Error> {
        let request = self.take_template()?.request;
        let manifest = *output.manifest.ok_or(Problem::new(reason::JOB_FAILED, "The Job's answer has no manifest."))?;
        let description = manifest.description;
        self.status = BackupStatus {
            storage: Some(request.storage),
            file: Some(request.file),
            size: manifest.size.try_into().ok(),
            sha256: Some(manifest.sha256),
            database_id: Some(description.database_id),
            schema_version: description.schema_version,
            env: description.env,
            snapshot_time: Some(description.snapshot_time.format("%FT%TZ").to_string()),
            pruned_files: Some(output.pruned).filter(|files| !files.is_empty()),
            claim_uid: self.claim.take().and_then(|claim| claim.uid),
            ..BackupStatus::default()
        };
        Ok(())
    }

    /// Describes the backup for its conditions.
    fn outcome(&self, observed: ObservedBackup) -> Outcome {
        match observed {
            ObservedBackup::Recorded => {
                let reported = condition::find(&self.status.conditions, READY).filter(|ready| ready.is_true());
                Outcome::Ready(reported.map_or(
                    Problem::new(reason::BACKUP_COMPLETE, "The backup's file is complete."),
                    Condition::problem,
                ))
            }
            ObservedBackup::NoDatabase(source) => {
                Outcome::reconciling(reason::WAITING_FOR_DATABASE, format!("{source} has no working database yet."))
            }
            ObservedBackup::Misconfigured(problem) | ObservedBackup::FileUnknown(problem) => Outcome::Stalled(problem),
            ObservedBackup::Job(state) => {
                let work = "A Job is dumping the database. It first waits for any schema change to end.";
                self.outcome_of_jobs(state, reason::BACKING_UP, work)
            }
            ObservedBackup::Search(state) => {
                let work = "This backup was taken earlier, and a Job is checking that the storage still has its file.";
                self.outcome_of_jobs(state, reason::FINDING_FILE, work)
            }
        }
    }

    /// `reason` and `work` describe a Job that is running and follows no failure.
    fn outcome_of_jobs(&self, state: AttemptState<ArchiveOutput>, reason: &'static str, work: &str) -> Outcome {
        match (state.last_failure().cloned(), state) {
            (_, AttemptState::Succeeded(output)) => {
                Outcome::Ready(Problem::new(reason::BACKUP_COMPLETE, output.message))
            }
            (_, AttemptState::Stuck(problem)) => Outcome::Stalled(problem),
            (Some(failure), _) if failure.needs_a_person() => Outcome::Stalled(failure.into()),
            (Some(failure), _) => Outcome::Reconciling(failure.into()),
            _ if self.slot == SlotUse::Queued => {
                Outcome::reconciling(reason, "The backup waits for other Jobs to end.")
            }
            _ => Outcome::reconciling(reason, work),
        }
    }

    fn storage(&self, source: &DatabaseResource) -> Result<BackupStorage, Problem> {
        let inherited = || source.mysql.backup.as_ref()?.storage.clone();
        self.backup.spec.storage.clone().or_else(inherited).ok_or_else(|| {
            let source = object::source_of(self.backup);
            let message = format!("The backup has no storage. Set spec.storage, or mysql.backup.storage on {source}.");
            Problem::new(reason::STORAGE_NOT_CONFIGURED, message)
        })
    }

    /// Returns the connection Secret of the database to dump, and that database's id if it is known.
    fn database(&self, source: &DatabaseResource) -> Option<(String, Option<String>)> {
        let published = source.status.database.clone().unwrap_or_default();
        let Some(name) = self.backup.metadata.annotation(CONNECTION_ANNOTATION) else {
            return Some((published.connection_secret?, published.id));
        };
        // Somebody who may create backups must not be able to dump another database by naming its Secret.
        let secret: Secret = self.context.get(name)?;
        let owner = format!("{}/{}", source.owner.kind, source.owner.name);
        (secret.metadata.annotation(keys::OWNER_ANNOTATION) == Some(&owner)).then(|| (name.to_owned(), None))
    }

    /// Returns the files that this backup's Job deletes once it has succeeded. Only a scheduled backup has any.
    fn superseded_files(&self, template: &ArchiveTemplate) -> Vec<String> {
        let (Ok(source), ArchiveTask::BackUp { database_id, .. }) = (self.source(), &template.request.task) else {
            return Vec::new();
        };
        let Some(policy) = source.mysql.backup.as_ref().filter(|_| self.backup.trigger() == Trigger::Scheduled) else {
            return Vec::new();
        };
        let backups = self.context.children_of::<ApolloBackup>(&object::source_of(self.backup));
        let (storage, restoring) = (&template.request.storage, source.mysql.restore_from.as_ref());
        retention::superseded(&backups, database_id.as_deref(), storage, policy.keep, restoring)
    }

    fn take_template(&mut self) -> Result<ArchiveTemplate<'a>, Error> {
        self.template.take().ok_or_else(|| Error::Internal("the plan needs a Job that was not observed".into()))
    }
}

/// Whether `claim` is the one on which the backup's file was last seen. A backup of the first release names no claim,
/// and its file cannot be on one that is younger than the file.
fn has_held_file(claim: &ObjectMeta, backup: &ApolloBackup) -> bool {
    match backup.status.as_ref().and_then(|status| status.claim_uid.as_ref()) {
        Some(uid) => claim.uid.as_ref() == Some(uid),
        None => claim.creation_timestamp.as_ref().map(|time| time.0) <= backup.snapshot_time(),
    }
}

/// The API server does not validate an annotation, and these names become parts of the URLs of its requests.
fn has_valid_names(storage: &BackupStorage) -> bool {
    let claim = storage.persistent_volume_claim.as_ref().map(|volume| &volume.claim_name);
    let credentials = storage.s3.as_ref().and_then(|s3| s3.credentials_secret_ref.as_ref()).map(|it| &it.name);
    let authorities = storage.s3.as_ref().and_then(|s3| s3.ca_secret_ref.as_ref()).map(|it| &it.name);
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    [claim, credentials, authorities].into_iter().flatten().all(|name| name.split('.').all(is_label))
}

fn unknown_file() -> Problem {
    let message = format!(
        "This ApolloBackup was taken earlier and has been created again, but its annotation {} does not say where its \
         file is. No new backup is taken in its place. Find the file with `kubectl apollo backup list`, and delete \
         this ApolloBackup.",
        keys::BACKUP_FILE_ANNOTATION,
    );
    Problem::new(reason::BACKUP_NOT_FOUND, message)
}

fn read_source(context: &Context, backup: &ApolloBackup) -> Result<DatabaseResource, Problem> {
    let source = object::source_of(backup);
    let missing = || Problem::new(reason::SOURCE_NOT_FOUND, format!("{source} does not exist. Check spec.source."));
    DatabaseResource::parse(source.type_.kind(), &context.get_unparsed(&source).ok_or_else(missing)?)
}

/// Every attempt uses the same name, so that an attempt finds the file of an earlier one whose answer was lost. The
/// name of an existing backup's file must therefore never change.
fn file_name(backup: &ApolloBackup, source: &DatabaseResource) -> String {
    let (namespace, name) = (&source.owner.namespace, names::label(&source.owner.name));
    let uid: String = backup.metadata.uid.iter().flat_map(|uid| uid.chars()).take(8).collect();
    format!("{namespace}-{name}-{}-{}-{uid}.sql.gz", source.kind, backup.created().strftime("%Y%m%dT%H%M%SZ"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_after_its_source_its_time_and_its_object() {
        let mut backup = object::fixture::backup("b", Trigger::Scheduled, "id", 3);
        backup.metadata.uid = Some("0123abcd-4567".into());
        let name = file_name(&backup, &crate::resource::fixture::resource(serde_json::json!({})));
        assert_eq!(name, "apollo-dev-config-19700101T030000Z-0123abcd.sql.gz");
    }
}
