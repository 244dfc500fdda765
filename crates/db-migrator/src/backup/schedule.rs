//! Starts a database's scheduled backups, and sums up all its backups in `status.database.backup` and `BackupReady`.

use apollo_api::{
    ApolloBackup, BackupStorage, BackupSummary, Condition, ConditionStatus, DatabaseStatus, Problem,
    condition::BACKUP_READY, names, reason,
};
use k8s_openapi::{apimachinery::pkg::apis::meta::v1::ObjectMeta, jiff::Timestamp};
use operator_kit::{Action, Context, Error, Gauge, Metadata};

use super::{
    job,
    object::{self, BackupExt, Trigger},
};
use crate::{cron::Schedule, resource::DatabaseResource};

const SCHEDULE_FIELD: &str = "mysql.backup.schedule";

static LAST_SUCCESS: Gauge = Gauge {
    name: "backup_last_success_timestamp_seconds",
    help: "When the database's last successful backup was taken, in seconds since the Unix epoch.",
    labels: &[],
};
static DUE: Gauge = Gauge {
    name: "backup_due_timestamp_seconds",
    help: "The first scheduled time that no successful backup covers yet, in seconds since the Unix epoch.",
    labels: &[],
};

/// What the schedule adds to the reconciliation of its database.
pub struct ScheduleReport {
    /// `BackupReady`, if the spec has a backup storage.
    pub condition: Option<Condition>,
    /// When to reconcile again for the next scheduled backup.
    pub requeue: Action,
}

/// Starts the backup that is due, deletes the `ApolloBackup`s whose files were pruned, and updates `status.backup`.
pub async fn reconcile(
    context: &Context,
    resource: &DatabaseResource,
    status: &mut DatabaseStatus,
    now: Timestamp,
) -> Result<ScheduleReport, Error> {
    let backups = context.related::<ApolloBackup>();
    let policy = resource.mysql.backup.clone().unwrap_or_default();
    let schedule = policy.schedule.as_deref().map(|text| Schedule::parse(SCHEDULE_FIELD, text, now)).transpose();
    // The schedule starts once there is a database to back up.
    let active = schedule.as_ref().ok().and_then(Option::as_ref).filter(|_| status.connection_secret.is_some());

    let (claim, storage_fault) = match check_storage(context, policy.storage.as_ref()).await {
        Err(Error::Stalled(problem)) => (None, Some(problem)),
        other => (other?, None),
    };
    let before = without_lost_backup(status.backup.clone().unwrap_or_default(), &backups, claim.as_ref());
    let (summary, tick) = summarize(&before, status.id.as_deref(), &backups, active, now);
    let new_backup = tick.and_then(|tick| plan_backup(resource, &backups, tick));

    let mut fault = schedule.err().or(storage_fault);
    if let Some(new_backup) = new_backup {
        match start(context, resource, new_backup).await {
            Err(Error::Stalled(problem)) => fault = Some(problem),
            other => other?,
        }
    }
    for backup in pruned(&backups) {
        context.delete(backup).await?;
    }

    let condition = policy.storage.as_ref().map(|storage| backup_ready(fault, &summary, &backups, storage));
    let until_next_backup = time(&summary.next_schedule_time).map(|next| next.duration_since(now).unsigned_abs());
    status.backup = Some(summary).filter(|summary| *summary != BackupSummary::default());
    update_metrics(context, status.backup.as_ref());
    Ok(ScheduleReport { condition, requeue: until_next_backup.map_or(Action::AwaitChange, Action::Requeue) })
}

pub fn update_metrics(context: &Context, summary: Option<&BackupSummary>) {
    context.set_time_gauge(&LAST_SUCCESS, summary.and_then(|summary| summary.last_success_time.as_deref()));
    context.set_time_gauge(&DUE, summary.and_then(|summary| summary.due_time.as_deref()));
}

/// Checks what can be seen of a storage without a Job, and returns its claim if it has one.
async fn check_storage(context: &Context, storage: Option<&BackupStorage>) -> Result<Option<ObjectMeta>, Error> {
    let Some(storage) = storage else { return Ok(None) };
    job::check_secrets(context, storage).await?;
    job::claim(context, storage).await
}

/// Forgets the last success if its `ApolloBackup` has lost the file, or if `claim` is too young to hold that file.
fn without_lost_backup(summary: BackupSummary, backups: &[ApolloBackup], claim: Option<&ObjectMeta>) -> BackupSummary {
    let is_lost = match backups.iter().find(|backup| backup.metadata.name == summary.last_backup) {
        Some(backup) if backup.is_complete() => !backup.has_its_file(),
        _ => {
            claim.and_then(|claim| claim.creation_timestamp.as_ref()).map(|it| it.0) > time(&summary.last_success_time)
        }
    };
    if is_lost { BackupSummary { last_backup: None, last_success_time: None, ..summary } } else { summary }
}

/// A scheduled backup to create.
struct NewBackup<'a> {
    name: String,
    /// The earlier scheduled backups that are failing. They have no file, so the new one takes their place.
    replaces: Vec<&'a ApolloBackup>,
}

/// Returns the backup for the scheduled time `tick`, unless it exists or an earlier one is still running.
fn plan_backup<'a>(resource: &DatabaseResource, backups: &'a [ApolloBackup], tick: Timestamp) -> Option<NewBackup<'a>> {
    let name = names::child(&resource.owner.name, &format!("{}-{}", resource.kind, tick.strftime("%Y%m%d-%H%M")));
    let exists = backups.iter().any(|backup| backup.metadata.name() == name);
    let unfinished: Vec<_> = unfinished_scheduled(backups).collect();
    let is_one_running = unfinished.iter().any(|backup| backup.failure().is_none());
    (!exists && !is_one_running).then_some(NewBackup { name, replaces: unfinished })
}

fn unfinished_scheduled(backups: &[ApolloBackup]) -> impl Iterator<Item = &ApolloBackup> {
    backups.iter().filter(|it| it.trigger() == Trigger::Scheduled && it.is_untaken())
}

async fn start(context: &Context, resource: &DatabaseResource, backup: NewBackup<'_>) -> Result<(), Error> {
    context.apply_retained(object::build(resource, &backup.name, Trigger::Scheduled)).await?;
    for failing in backup.replaces {
        context.delete(failing).await?;
    }
    Ok(())
}

/// Returns the backups whose files a later backup has deleted.
fn pruned(backups: &[ApolloBackup]) -> Vec<&ApolloBackup> {
    let statuses = backups.iter().filter_map(|backup| backup.status.as_ref());
    let files: Vec<_> = statuses.flat_map(|status| status.pruned_files.iter().flatten()).map(String::as_str).collect();
    backups.iter().filter(|backup| backup.file().is_some_and(|file| files.contains(&file))).collect()
}

/// Returns the new summary, and the scheduled time that has come, if one has. Several missed times count as one.
fn summarize(
    before: &BackupSummary,
    database_id: Option<&str>,
    backups: &[ApolloBackup],
    schedule: Option<&Schedule>,
    now: Timestamp,
) -> (BackupSummary, Option<Timestamp>) {
    // Deleting an `ApolloBackup` leaves its file, so the last success in status still counts.
    let noted = time(&before.last_success_time).zip(before.last_backup.clone());
    let noted = noted.filter(|_| before.database_id.as_deref() == database_id);
    let good = backups.iter().filter(|backup| backup.is_of(database_id) && backup.has_its_file());
    let last =
        good.filter_map(|backup| Some((backup.snapshot_time()?, backup.metadata.name().to_owned()))).chain(noted).max();
    let mut summary = BackupSummary {
        database_id: last.as_ref().and(database_id).map(str::to_owned),
        last_success_time: last.as_ref().map(|(moment, _)| moment.to_string()),
        last_backup: last.as_ref().map(|(_, name)| name.clone()),
        ..BackupSummary::default()
    };
    let Some(schedule) = schedule else { return (summary, None) };
    let is_unchanged = before.schedule.as_ref() == Some(&schedule.text);
    let tick = time(&before.next_schedule_time).filter(|planned| is_unchanged && *planned <= now);
    let is_owed = |due: &Timestamp| *due <= now && last.as_ref().is_none_or(|(success, _)| success < due);
    // If status was lost, a scheduled backup that has not been taken still shows that one is owed.
    let noted_due = time(&before.due_time).or_else(|| unfinished_scheduled(backups).map(BackupExt::created).min());
    let due = noted_due.filter(is_owed).or(tick.filter(is_owed)).unwrap_or(schedule.next);
    summary.schedule = Some(schedule.text.clone());
    summary.next_schedule_time = Some(schedule.next.to_string());
    summary.due_time = Some(due.to_string());
    (summary, tick)
}

/// Returns `BackupReady`. `fault` is a problem with the schedule or the storage themselves.
fn backup_ready(
    fault: Option<Problem>,
    summary: &BackupSummary,
    backups: &[ApolloBackup],
    storage: &BackupStorage,
) -> Condition {
    let success = time(&summary.last_success_time);
    // A backup with a storage of its own says nothing about whether this resource's storage works.
    let recent = backups.iter().filter(|it| it.spec.storage.is_none() && Some(it.created()) >= success);
    // Nor does one that was created again and whose file may have been pruned long ago.
    let recent = recent.filter(|it| it.is_untaken() || it.is_complete());
    let failing =
        recent.filter_map(|backup| Some((backup, backup.failure()?))).max_by_key(|(backup, _)| backup.created());
    let failure = failing.map(|(backup, problem)| {
        Problem::new(problem.reason, format!("ApolloBackup {} is failing. {}", backup.metadata.name(), problem.message))
    });
    let (status, cause) = match (fault.or(failure), &summary.last_backup) {
        (Some(problem), _) => (ConditionStatus::False, problem),
        (None, Some(name)) => (
            ConditionStatus::True,
            Problem::new(reason::BACKUP_COMPLETE, format!("The last successful backup is {name}.")),
        ),
        (None, None) => {
            (ConditionStatus::Unknown, Problem::new(reason::NO_BACKUP_YET, "This database has no backup yet."))
        }
    };
    let warning = storage.persistent_volume_claim.as_ref().filter(|_| status != ConditionStatus::False).map(|volume| {
        format!(
            " PersistentVolumeClaim {} is lost with this namespace or cluster, and its backups with it. Store backups \
             in S3, or copy them out with `kubectl apollo backup download`.",
            volume.claim_name,
        )
    });
    Condition::new(BACKUP_READY, status, cause.reason, cause.message + &warning.unwrap_or_default())
}

fn time(text: &Option<String>) -> Option<Timestamp> {
    text.as_ref()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{backup::object::fixture::backup, resource::fixture::resource};

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_second(hour * 3600).unwrap()
    }

    fn at(
        now: i64,
        text: &str,
        before: &BackupSummary,
        backups: &[ApolloBackup],
    ) -> (BackupSummary, Option<Timestamp>) {
        summarize(
            before,
            Some("id"),
            backups,
            Some(&Schedule::parse(SCHEDULE_FIELD, text, hour(now)).unwrap()),
            hour(now),
        )
    }

    #[test]
    fn missed_times_make_one_backup_and_stay_due_until_it_succeeds() {
        let every_two_hours = "0 */2 * * *";
        let (first, tick) = at(1, every_two_hours, &BackupSummary::default(), &[]);
        assert_eq!((tick, time(&first.due_time)), (None, Some(hour(2))));
        assert_eq!(at(1, every_two_hours, &first, &[]), (first.clone(), None));

        let (late, tick) = at(7, every_two_hours, &first, &[]);
        assert_eq!(
            (tick, time(&late.next_schedule_time), time(&late.due_time)),
            (Some(hour(2)), Some(hour(8)), Some(hour(2)))
        );
        assert_eq!(at(7, every_two_hours, &late, &[backup("b", Trigger::Scheduled, "other", 7)]), (late.clone(), None));
        assert_eq!(time(&at(7, "@daily", &late, &[]).0.due_time), Some(hour(2)), "a new schedule makes nothing good");

        let (good, _) = at(7, every_two_hours, &late, &[backup("b", Trigger::Scheduled, "id", 7)]);
        assert_eq!((time(&good.due_time), time(&good.last_success_time)), (Some(hour(8)), Some(hour(7))));
        assert_eq!(at(7, every_two_hours, &good, &[]).0, good, "deleting the resource leaves the file");
        assert_eq!(summarize(&good, Some("restored"), &[], None, hour(7)).0, BackupSummary::default());
    }

    #[test]
    fn a_backup_that_is_owed_stays_due_when_status_is_lost() {
        let untaken = ApolloBackup { status: None, ..backup("untaken", Trigger::Scheduled, "id", 2) };
        let due = |backups: &[_]| time(&at(7, "0 */2 * * *", &BackupSummary::default(), backups).0.due_time);
        assert_eq!(due(std::slice::from_ref(&untaken)), Some(hour(2)));
        assert_eq!(due(&[untaken, backup("later", Trigger::Manual, "id", 3)]), Some(hour(8)));
    }

    #[test]
    fn a_running_backup_takes_the_next_ones_turn_and_a_failing_one_is_replaced() {
        let plan = |earlier: &ApolloBackup| {
            let new = plan_backup(&resource(serde_json::json!({})), std::slice::from_ref(earlier), hour(2));
            new.map(|new| (new.name, new.replaces.len()))
        };
        let name = "dev-config-19700101-0200";
        assert_eq!(plan(&backup(name, Trigger::Scheduled, "id", 2)), None);
        let mut earlier = backup("earlier", Trigger::Scheduled, "id", 1);
        assert_eq!(plan(&earlier), Some((name.into(), 0)));
        earlier.status = None;
        assert_eq!(plan(&earlier), None);
        earlier.status.get_or_insert_default().conditions =
            operator_kit::Outcome::Stalled(Problem::new("R", "")).conditions();
        assert_eq!(plan(&earlier), Some((name.into(), 1)));
    }

    #[test]
    fn a_schedule_that_never_comes_is_invalid() {
        for text in ["61 * * * *", "0 0 31 2 *", "@sometimes", "*/0 * * * *"] {
            assert!(
                Schedule::parse(SCHEDULE_FIELD, text, hour(0)).is_err_and(|it| it.reason == reason::INVALID_SCHEDULE),
                "{text}"
            );
        }
    }
}
