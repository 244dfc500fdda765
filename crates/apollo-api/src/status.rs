//! The status fields that an `ApolloEnvironment` and an `ApolloPortal` have in common.
//!
//! Each field is written by exactly one controller. A reader must treat an absent field as "unknown", never as "none",
//! because its writer may be an older release or may not have run yet.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    BackupSummary, Condition, Line, RetentionStatus, TableSize,
    condition::{self, DATABASE_READY},
    text,
};

/// The status fields that an ApolloEnvironment and an ApolloPortal have in common.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommonStatus {
    /// The `metadata.generation` that env-operator or portal-operator last reconciled. It is -1 until the operator has
    /// seen the resource.
    pub observed_generation: Option<i64>,
    /// The conditions of the resource. `Ready` summarises its state. `Reconciling` is present while work is under way,
    /// and `Stalled` while a person must act. `DatabaseReady` reports on the database.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The version of Apollo that the pods run, or are being rolled to.
    pub version: Option<String>,
    /// The value of `spec.version` for which `status.version` was chosen. While `spec.version` still has this value,
    /// the patch release stays pinned, even if a newer operator knows a newer one.
    pub requested_version: Option<String>,
    /// The versions of Apollo and the database connections that the pods still use, including terminating pods.
    /// db-migrator reads this to learn when the older ones are no longer needed.
    pub serving: Option<Serving>,
    /// The state of the database, as db-migrator last observed it.
    pub database: Option<DatabaseStatus>,
}

/// The versions of Apollo and the database connections that a resource's pods use, or that a new pod may still be
/// started with.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Serving {
    /// The versions of Apollo that the pods run or may still be started with, oldest first.
    pub versions: Option<Vec<String>>,
    /// The names of the connection Secrets that the pods use or may still be started with. The list also has the Secret
    /// that `database.connectionSecret` named when the operator wrote it.
    pub connection_secrets: Option<Vec<String>>,
    /// The value of `database.compatibleVersions.min` that the operator has seen. By repeating it here, the operator
    /// promises to move no pod to an older release line. db-migrator waits for this before it runs the contract, which
    /// is the last phase of an upgrade.
    pub min: Option<String>,
    /// When one of the servers lost its last ready pod. It is absent while every server has one. An outage of MySQL
    /// has this effect on the admin service and on the portal, so db-migrator then checks the database. In an
    /// environment with no admin pod, it is also set while the config service fails its health check.
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub unready_since: Option<String>,
    /// The name of a portal's login cookie. It is `SESSION` at first, and portal-operator renames it whenever the portal
    /// changes its release line. It is absent if the spec sets the name.
    #[schemars(length(max = 64), regex(pattern = r"^SESSION[0-9_]*$"))]
    pub session_cookie: Option<String>,
}

/// The state of a resource's database, as db-migrator last observed it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct DatabaseStatus {
    /// The `metadata.generation` of the resource that db-migrator last reconciled.
    pub observed_generation: Option<i64>,
    /// The unique id of the database, which db-migrator stores in the database itself. To move to another database, set
    /// `mysql.replaces` to this id.
    pub id: Option<String>,
    /// The release line of Apollo, such as `2.5`, that the database schema belongs to.
    pub schema_version: Option<String>,
    /// The range of Apollo release lines that can run on the database schema. It is absent under
    /// `schemaPolicy: Unmanaged`.
    pub compatible_versions: Option<VersionRange>,
    /// The name of the connection Secret of the database on which `compatibleVersions` was found.
    #[schemars(length(max = 253), regex(pattern = text::NAME_PATTERN))]
    pub compatible_versions_for: Option<String>,
    /// The name of the connection Secret that Apollo's pods should use. It is an immutable Secret in which db-migrator
    /// keeps the most recent MySQL address and login that a Job tested successfully.
    pub connection_secret: Option<String>,
    /// The name of the connection Secret that the spec asks for at `database.observedGeneration`. It differs from
    /// `compatibleVersionsFor` while db-migrator is testing another login, or is moving or restoring to another
    /// database.
    #[schemars(length(max = 253), regex(pattern = text::NAME_PATTERN))]
    pub requested_connection_secret: Option<String>,
    /// The name of the ConfigMap that holds the SQL for a DBA to run, or the full list of the problems that block a
    /// migration.
    pub report_config_map: Option<String>,
    /// The state of the contract, while it has not finished. The contract is the last phase of an upgrade, and makes
    /// the schema changes that older Apollo servers cannot run with.
    pub pending_contract: Option<PendingContract>,
    /// The release line of the portal pods that stored the current login sessions in the database. Another line may be
    /// unable to decode those sessions, so db-migrator clears them when the portal's line changes.
    pub logins_version: Option<String>,
    /// When db-migrator confirmed the schema for another release line than `loginsVersion`. The login sessions from
    /// before this time are those that it has yet to clear.
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub stale_logins_before: Option<String>,
    /// The most recent Job that checked or migrated the database and has ended, with its result.
    pub last_job: Option<LastJob>,
    /// The last successful backup of this database, and when the next is due.
    pub backup: Option<BackupSummary>,
    /// The other environments of this cluster that had claimed the requested database when a Job tried it. This resource
    /// gets the database once all of them have left it or handed it over.
    pub rival_claims: Option<RivalClaims>,
    /// The other resources of this cluster that had a claim in the database when a Job last looked, each as
    /// `<namespace>/<name>`. They tell a shared database from a copy of its files, which has the same id.
    #[schemars(length(max = 100), inner(length(max = 512)))]
    pub other_claims: Option<Vec<String>>,
    /// A digest of the IP addresses, the port and the name at which a Job last found the database. Two resources with
    /// the same digest share a database, whatever its claims say. It is absent if the server is on a loopback address.
    #[schemars(length(max = 64))]
    pub address_digest: Option<String>,
    /// The last restore that filled a database for this resource.
    pub last_restore: Option<LastRestore>,
    /// The parts of Apollo's schema that this database lacks, such as a unique key that a partitioned table cannot take,
    /// or a change that `mysql.blockingChanges` holds back. Apollo runs without them.
    /// Each entry is a sentence that names the part and the consequence.
    #[schemars(length(max = 16), inner(length(max = 1024)))]
    pub left_out: Option<Vec<String>>,
    /// The risks that the last Job found in the database, such as a table that is running out of ids. None of them
    /// stops Apollo today. Each entry names one risk and its remedy.
    #[schemars(length(max = 16), inner(length(max = 1024)))]
    pub warnings: Option<Vec<String>>,
    /// The one of Apollo's tables that had used the largest share of its ids when a Job last looked.
    pub id_usage: Option<IdUsage>,
    /// The five largest of Apollo's tables that had 1 MiB or more when a Job last looked. The figures are the server's
    /// estimates, and the bytes include the indexes.
    #[schemars(length(max = 16))]
    pub largest_tables: Option<Vec<TableSize>>,
    /// When the next purge of old history is due, and what the last one deleted. It is present with `mysql.retention`.
    pub retention: Option<RetentionStatus>,
    /// The fault that keeps Apollo from the database in use. It is absent once a Job has reached that database again.
    pub outage: Option<Outage>,
    /// It is true if the database compares the names of apps, clusters and namespaces with case, which MySQL's default
    /// collations do not. The config service's cache is told to do the same. It is absent until a Job has looked.
    pub case_sensitive_names: Option<bool>,
    /// The release line, such as `2.5`, for which db-migrator changed the schema while no backup storage was configured.
    #[schemars(length(max = 16), regex(pattern = r"^[0-9]+\.[0-9]+$"))]
    pub upgraded_without_backup: Option<String>,
}

/// A fault that a Job found in a database that had been working, after Apollo's pods had lost their readiness.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outage {
    /// When a Job first found the database unusable.
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub since: String,
    /// One word for the fault, such as `DatabaseUnreachable`.
    #[schemars(length(max = 128))]
    pub reason: String,
    /// The fault, and what to do about it.
    #[schemars(length(max = 4096))]
    pub message: String,
}

/// How many of its ids a table has used. Apollo can add no rows to a table that has used them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct IdUsage {
    /// The name of the table.
    #[schemars(length(max = 64))]
    pub table: String,
    /// The percentage of its possible ids that the table has given out, rounded down.
    #[schemars(range(min = 0, max = 100))]
    pub percent: i32,
}

/// The environments of this cluster that have claimed a database before this one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RivalClaims {
    /// The id of the database that the environments have claimed.
    #[schemars(length(max = 64))]
    pub database_id: String,
    /// The environments that have claimed the database, each as `<namespace>/<name>`.
    #[schemars(length(max = 1000), inner(length(max = 512)))]
    pub environments: Vec<String>,
}

/// A restore that has filled a database.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LastRestore {
    /// The name of the file that was restored.
    #[schemars(length(max = 1024))]
    pub file: String,
    /// When the backup in that file was taken. It is absent for a dump that db-migrator did not make.
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub snapshot_time: Option<String>,
    /// The id of the database that was filled. The resource uses that database while this equals `database.id`.
    #[schemars(length(max = 64))]
    pub database_id: Option<String>,
    /// What could not be verified about the file. It is absent if the file was shown to be complete.
    #[schemars(length(max = 1024))]
    pub unverified: Option<String>,
}

/// The state of a contract that has not finished. The contract is the last phase of an upgrade, and can run only after
/// the older Apollo servers have stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PendingContract {
    /// The oldest release line of Apollo that can run on the schema after the contract.
    pub min: String,
    /// Whether Apollo servers that db-migrator cannot see may use the database, because db-migrator did not install it
    /// or several resources use it. If true, the contract waits for `mysql.contract: Auto`.
    pub shared: bool,
    /// Whether db-migrator has already raised `compatibleVersions.min` in preparation for the contract.
    pub announced: bool,
}

/// A Job that checked or migrated a database and has ended, with its result.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LastJob {
    /// The name of the Job. Read its log with `kubectl logs job/<name>`.
    pub name: String,
    /// A digest of what the Job's result applies to: mainly the connection, the release line and the schema policy.
    /// When the digest of the current spec differs, db-migrator runs a new Job.
    pub subject: String,
    /// A digest of the other settings that the Job ran with. When they change, a Job that failed is retried at once.
    pub settings: String,
    /// The `metadata.generation` of the resource since which Jobs have run with this `subject` and these `settings`.
    pub since_generation: Option<i64>,
    /// When db-migrator recorded the end of the Job, in RFC 3339 format.
    pub finished_at: String,
    /// How long the Job ran, in seconds.
    pub duration_seconds: i64,
    /// Whether the Job found that the requested version of Apollo can use the database. It is absent if the Job could
    /// not decide that yet. A Job that only inspects the database leaves it unchanged, and reports a fault in `outage`.
    pub usable: Option<bool>,
    /// The reason why the Job failed or left work unfinished, in which case db-migrator runs another Job. It is absent
    /// if the Job finished all its work.
    pub reason: Option<String>,
    /// An explanation of the Job's `reason`, and what to do about it.
    pub message: Option<String>,
    /// When Jobs first ended with this `reason`. The delay between retries grows with the time since then, from 3
    /// seconds to 5 minutes.
    pub unfinished_since: Option<String>,
    /// The value that `serving.unreadySince` had when the Job was started. When that field gets another value,
    /// db-migrator checks the database at once.
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub unready_since: Option<String>,
    /// It is true if the Job was a routine inspection that failed while Apollo's pods were ready. The cause is then in
    /// `database.warnings`.
    pub inspection_failed: Option<bool>,
}

/// A range of Apollo release lines that includes both its ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VersionRange {
    /// The oldest release line of Apollo in the range, such as `2.0`.
    pub min: String,
    /// The newest release line of Apollo in the range, such as `2.5`.
    pub max: String,
}

/// The pod counts of one Apollo service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Replicas {
    /// The number of this service's pods that exist.
    pub replicas: i64,
    /// The number of this service's pods that are ready.
    pub ready_replicas: i64,
}

impl Serving {
    /// The name that Apollo gives to a portal's login cookie.
    pub const APOLLO_SESSION_COOKIE: &str = "SESSION";

    /// Returns whether the portal's pods have a login cookie that no pod of another release line has had.
    pub fn has_renamed_session_cookie(&self) -> bool {
        self.session_cookie.as_ref().is_some_and(|name| name != Self::APOLLO_SESSION_COOKIE)
    }
}

impl CommonStatus {
    /// Returns whether Apollo appears to have lost its database: a Job has found so, or a server has no ready pod and
    /// no Job has reached the database since.
    pub fn is_database_away(&self) -> bool {
        let is_ready = condition::find(&self.conditions, DATABASE_READY).is_none_or(Condition::is_true);
        let unready_since = self.serving.as_ref().and_then(|serving| serving.unready_since.as_ref());
        let checked = self.database.as_ref().and_then(|database| database.last_job.as_ref()?.unready_since.as_ref());
        let is_in_doubt = unready_since.is_some() && unready_since != checked;
        !is_ready && (is_in_doubt || self.database.as_ref().is_some_and(|database| database.outage.is_some()))
    }
}

impl VersionRange {
    /// Returns whether `line` is in the range. If either end of the range cannot be parsed, the result is false.
    pub fn contains(&self, line: Line) -> bool {
        self.min.parse().is_ok_and(|min: Line| min <= line) && self.max.parse().is_ok_and(|max: Line| line <= max)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_database_that_a_job_has_reached_is_not_away_although_an_upgrade_is_blocked() {
        let is_away = |database| {
            let conditions = [json!({"type": DATABASE_READY, "status": "False", "reason": "MigrationBlocked"})];
            let status = json!({"conditions": conditions, "serving": {"unreadySince": "noon"}, "database": database});
            from_value::<CommonStatus>(status).unwrap().is_database_away()
        };
        let (reached, outage) = (json!({"unreadySince": "noon"}), json!({"since": "", "reason": "", "message": ""}));
        assert!(is_away(json!({"lastJob": {}})) && is_away(json!({"lastJob": reached, "outage": outage})));
        assert!(!is_away(json!({"lastJob": reached})));
    }
}
