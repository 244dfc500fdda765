//! The conditions of Apollo's resources, which follow the kstatus conventions.
//!
//! `Ready` is always present and summarises the other conditions. `Reconciling` and `Stalled` are present only while
//! they are true. They exclude each other, and either one makes `Ready` false.

pub use operator_meta::{Condition, ConditionStatus, Problem, current, find};

/// `Ready` is true when the resource is everything that its spec asks for.
pub const READY: &str = "Ready";
/// `Reconciling` is present while work is under way and nobody needs to act.
pub const RECONCILING: &str = "Reconciling";
/// `Stalled` is present while a person must act. It clears by itself once the cause is gone.
pub const STALLED: &str = "Stalled";
/// `DatabaseReady` is `True` when the database is usable, `Unknown` while db-migrator works on it, and `False` when a
/// person must act.
pub const DATABASE_READY: &str = "DatabaseReady";
/// `BackupReady` is true when the newest backup of the database succeeded and its storage still exists. It is present
/// only when `mysql.backup.storage` is set, and `Ready` does not depend on it.
pub const BACKUP_READY: &str = "BackupReady";
/// `Restored` is true when the database was filled from the backup that `mysql.restoreFrom` names, and false when that
/// restore was skipped. It is present only when that field is set, and `Ready` does not depend on it.
pub const RESTORED: &str = "Restored";
/// `DatabaseShared` is present while another resource of the cluster uses the same database. `Ready` does not depend on
/// it.
pub const DATABASE_SHARED: &str = "DatabaseShared";
/// `EnvironmentsResolved` is true when a portal lists every environment that it names.
pub const ENVIRONMENTS_RESOLVED: &str = "EnvironmentsResolved";
/// `PortalReady` is true when every portal that manages one of an app's environments has the app. `Ready` does not
/// depend on it.
pub const PORTAL_READY: &str = "PortalReady";
/// `MonitoringReady` is true when the PodMonitors that `spec.monitoring` asks for exist.
pub const MONITORING_READY: &str = "MonitoringReady";
/// `RouteAccepted` is true when the Gateways have accepted every HTTPRoute that the spec asks for. It is present only
/// when a `gateway` field is set, and the resource is not `Ready` without it.
pub const ROUTE_ACCEPTED: &str = "RouteAccepted";
/// `RetentionReady` says whether purges of old history succeed. It is present with `mysql.retention`, and `Ready` does
/// not depend on it.
pub const RETENTION_READY: &str = "RetentionReady";
/// `UpgradeWithoutBackup` is present when the last upgrade changes the schema and no backup storage is configured.
/// `Ready` does not depend on it.
pub const UPGRADE_WITHOUT_BACKUP: &str = "UpgradeWithoutBackup";
/// `WellKnownPassword` is present while the portal's `apollo` account has the password from Apollo's documentation.
pub const WELL_KNOWN_PASSWORD: &str = "WellKnownPassword";
/// `FirstPasswordMissing` is present while a portal uses its built-in accounts, and the Secret with its generated first
/// password does not exist.
pub const FIRST_PASSWORD_MISSING: &str = "FirstPasswordMissing";
/// `AdminTokenSettled` is true when no rotation of an environment's admin token is due or under way, so that the admin
/// service accepts only the current token.
pub const ADMIN_TOKEN_SETTLED: &str = "AdminTokenSettled";
/// `NewDefaultsPending` is present while a Deployment keeps older defaults so that its pods need not restart.
pub const NEW_DEFAULTS_PENDING: &str = "NewDefaultsPending";
/// `NewMysqlDefaultsPending` is present while an embedded MySQL keeps older defaults so that it need not restart.
pub const NEW_MYSQL_DEFAULTS_PENDING: &str = "NewMysqlDefaultsPending";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reason;

    /// This crate spells out every released name, including those that the generic runtime writes for it.
    #[test]
    fn the_names_that_the_runtime_writes_are_the_published_ones() {
        use operator_meta::reason::{CHILD_REJECTED, INVALID_SPEC, NAME_CONFLICT, RECONCILED, SUSPENDED};

        assert_eq!(
            [READY, RECONCILING, STALLED],
            [operator_meta::READY, operator_meta::RECONCILING, operator_meta::STALLED]
        );
        for generic in [CHILD_REJECTED, INVALID_SPEC, NAME_CONFLICT, RECONCILED, SUSPENDED] {
            assert!(reason::all().any(|published| published == generic), "{generic}");
        }
    }
}
