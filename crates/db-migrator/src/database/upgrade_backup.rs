//! The `ApolloBackup` that precedes the expand step of an upgrade, and the one that precedes its contract step.
//!
//! Such a backup is found by its name. An edit of the resource can change that name while the backup runs, so the backup
//! also has an annotation with a digest of its purpose, by which it is found then.

use apollo_api::{
    ApolloBackup, Condition, ConditionStatus, DatabaseStatus, SchemaPolicy, condition::UPGRADE_WITHOUT_BACKUP, names,
    reason, text,
};
use apollo_schema::ReleaseLine;
use operator_kit::{Context, Error, Metadata};
use serde_json::json;

use super::{
    desired::{Desired, UpgradeStep},
    observed::{ObservedDatabase, UpgradeBackup, UpgradeBackupState},
    status::MigratorStatus,
};
use crate::{
    backup::object::{self, BackupExt, CONNECTION_ANNOTATION, Trigger},
    resource::DatabaseResource,
};

const PURPOSE_ANNOTATION: &str = "k8s.apolloconfig.com/purpose";

pub fn observe(
    context: &Context,
    resource: &DatabaseResource,
    status: &MigratorStatus,
    desired: &Desired,
    before: UpgradeStep,
) -> UpgradeBackup {
    if !resource.has_backup_storage() || resource.spec.schema_policy() != SchemaPolicy::Migrate {
        return UpgradeBackup::default();
    }
    // The name includes the generation that asked for the upgrade. Retries therefore share one backup, while the same
    // upgrade gets a new one if it is asked for again, perhaps months later.
    let generation = status.since_generation(desired, resource.generation);
    let digest = text::digest(json!([resource.uid, generation, desired.subject]).to_string());
    let step = if before == UpgradeStep::Contract { "contract" } else { "upgrade" };
    let name = names::child(&resource.owner.name, &format!("{step}-{digest}"));
    // Until a Job has run with the present settings, that generation moves with every edit, even an autoscaler's. A
    // backup that was started meanwhile is therefore recognised by its purpose.
    let purpose = purpose(resource, status, desired, before);
    let has_purpose = |backup: &ApolloBackup| backup.metadata.annotation(PURPOSE_ANNOTATION) == Some(&purpose);
    let found = context.get(&name).or_else(|| context.related().into_iter().find(has_purpose));
    let Some(backup) = found else { return UpgradeBackup { name, state: UpgradeBackupState::NotCreated } };
    let state = match backup.failure() {
        Some(failure) => UpgradeBackupState::Failing(failure),
        None if backup.has_its_file() => UpgradeBackupState::Complete,
        None => UpgradeBackupState::Running,
    };
    UpgradeBackup { name: backup.metadata.name().into(), state }
}

/// A digest that stays the same until the next migration Job ends or the spec asks for something else of the database.
fn purpose(resource: &DatabaseResource, status: &MigratorStatus, desired: &Desired, before: UpgradeStep) -> String {
    let last_job = status.database.last_job.as_ref().map(|job| (&job.name, &job.finished_at));
    text::digest(json!([resource.uid, last_job, desired, before == UpgradeStep::Contract]).to_string())
}

pub async fn create(context: &Context, db: &ObservedDatabase<'_>, before: UpgradeStep) -> Result<(), Error> {
    let mut backup = object::build(db.resource, &db.backup_before(before).name, Trigger::Upgrade);
    backup.metadata.set_annotation(CONNECTION_ANNOTATION, &db.desired.connection_secret);
    backup.metadata.set_annotation(PURPOSE_ANNOTATION, purpose(db.resource, &db.status, &db.desired, before));
    context.apply_retained(backup).await.map(drop)
}

/// Deletes the upgrade backups that have not been taken, except the one that is `awaited`.
pub async fn delete_unfinished(context: &Context, awaited: Option<&str>) -> Result<(), Error> {
    for backup in context.related::<ApolloBackup>() {
        if backup.trigger() == Trigger::Upgrade && backup.is_untaken() && Some(backup.metadata.name()) != awaited {
            context.delete(&backup).await?;
        }
    }
    Ok(())
}

/// Returns the condition `UpgradeWithoutBackup`. It appears before the upgrade's first Job if status already shows that
/// the schema is too old, and stays afterwards, because the change itself may take only seconds.
pub fn missing_condition(resource: &DatabaseResource, status: &DatabaseStatus) -> Option<Condition> {
    let line = resource.line().ok()?;
    let newest = status.compatible_versions.as_ref().and_then(|range| range.max.parse::<ReleaseLine>().ok());
    let changes_schema = newest.is_some_and(|newest| newest < line)
        || status.pending_contract.is_some()
        || status.upgraded_without_backup == Some(line.to_string());
    let message = format!(
        "The upgrade to Apollo {line} changes the schema with no backup, because mysql.backup.storage is not set. Set \
         it, and db-migrator takes a backup before each later change."
    );
    let applies =
        changes_schema && resource.spec.schema_policy() == SchemaPolicy::Migrate && !resource.has_backup_storage();
    applies
        .then(|| Condition::new(UPGRADE_WITHOUT_BACKUP, ConditionStatus::True, reason::STORAGE_NOT_CONFIGURED, message))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;
    use crate::resource::fixture::resource;

    #[test]
    fn only_a_schema_change_without_storage_is_warned_of() {
        let warns = |mysql: Value, status: &Value| {
            missing_condition(&resource(json!({"spec": {"mysql": mysql}})), &from_value(status.clone()).unwrap())
                .is_some()
        };
        let range = |max| json!({"compatibleVersions": {"min": "2.0", "max": max}});
        let storage = json!({"backup": {"storage": {"persistentVolumeClaim": {"claimName": "c"}}}});
        for status in [range("2.3"), json!({"pendingContract": {}}), json!({"upgradedWithoutBackup": "2.5"})] {
            let specs = [json!({}), storage.clone(), json!({"schemaPolicy": "Review"})];
            assert_eq!(specs.map(|mysql| warns(mysql, &status)), [true, false, false], "{status}");
        }
        for status in [json!({}), range("2.5"), json!({"upgradedWithoutBackup": "2.4"})] {
            assert!(!warns(json!({}), &status), "{status}");
        }
    }
}
