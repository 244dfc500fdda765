//! The Prometheus metrics of a database.

use apollo_api::{CommonStatus, Condition, ConditionStatus, reason};
use k8s_openapi::jiff::Timestamp;
use operator_kit::{Context, Gauge};

use super::status::MigratorStatus;
use crate::resource::DatabaseResource;

static READY: Gauge = Gauge {
    name: "database_ready",
    help: "1 if the database suits the requested version, and 0 if it does not.",
    labels: &[],
};
static DOWN: Gauge = Gauge {
    name: "database_down",
    help: "1 while Apollo appears to have lost a database that had been working, and otherwise 0.",
    labels: &[],
};
static STATE: Gauge = Gauge {
    name: "database_migration_state",
    help: "Always 1. The label state is current, waiting, queued, running, review, \
           contract_pending, contract_held or failed.",
    labels: &["state"],
};
static DURATION: Gauge = Gauge {
    name: "database_migration_duration_seconds",
    help: "How long the last migration Job ran, in seconds.",
    labels: &[],
};
static JOB_START: Gauge = Gauge {
    name: "database_job_start_time_seconds",
    help: "When the running migration Job started, in seconds since the Unix epoch.",
    labels: &[],
};
static WELL_KNOWN_PASSWORD: Gauge = Gauge {
    name: "database_well_known_password",
    help: "1 while the portal's account has the password from Apollo's documentation.",
    labels: &[],
};
static ID_USAGE: Gauge = Gauge {
    name: "database_id_usage_ratio",
    help: "The share of its ids, from 0 to 1, that the fullest of Apollo's tables had used when a Job last looked.",
    labels: &["table"],
};

static TABLE_BYTES: Gauge = Gauge {
    name: "database_table_size_bytes",
    help: "The size of one of the largest of Apollo's tables when a Job last looked, with its indexes.",
    labels: &["table"],
};
static TABLE_ROWS: Gauge = Gauge {
    name: "database_table_rows",
    help: "The estimated number of rows in one of the largest of Apollo's tables when a Job last looked.",
    labels: &["table"],
};

/// What the resource's migration Job is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// There is no Job, or its pod is stuck.
    Idle,
    /// A Job waits for a slot.
    Queued,
    /// A Job holds a slot. The time is when its container started, if it has.
    Working(Option<Timestamp>),
}

pub fn update(
    context: &Context,
    resource: &DatabaseResource,
    status: &MigratorStatus,
    ready: &Condition,
    activity: Activity,
) {
    let reported = CommonStatus {
        conditions: vec![ready.clone()],
        database: Some(status.database.clone()),
        ..resource.status.clone()
    };
    // The status of a suspended resource would go on showing an outage after its end.
    context.set_gauge(&DOWN, &[], (reported.is_database_away() && !resource.spec.is_suspended()).into());
    // An outage has an alert of its own, and is no failure of a migration.
    let state = if status.database.outage.is_some() { "waiting" } else { state_label(ready, activity) };
    context.set_gauge(&STATE, &[state], 1.0);
    context.set_gauge(&READY, &[], ready.is_true().into());
    match &status.database.id_usage {
        Some(usage) => context.set_gauge(&ID_USAGE, &[&usage.table], f64::from(usage.percent) / 100.0),
        None => context.clear_gauge(&ID_USAGE),
    }
    let tables = || status.database.largest_tables.iter().flatten();
    context.set_gauge_series(&TABLE_BYTES, tables().map(|it| (it.table.as_str(), it.bytes as f64)));
    context.set_gauge_series(&TABLE_ROWS, tables().map(|it| (it.table.as_str(), it.rows as f64)));
    let started = if let Activity::Working(since) = activity { since } else { None };
    for (gauge, value) in [
        (&DURATION, status.database.last_job.as_ref().map(|job| job.duration_seconds)),
        (&JOB_START, started.map(Timestamp::as_second)),
        (&WELL_KNOWN_PASSWORD, status.well_known_password.then_some(1)),
    ] {
        match value {
            Some(value) => context.set_gauge(gauge, &[], value as f64),
            None => context.clear_gauge(gauge),
        }
    }
}

/// Translates the reported condition into the metric's label. It starts from the condition and not from the phase,
/// because a suspended resource has only the condition. A retry does not interrupt `failed`, or an alert on that state
/// would never fire.
fn state_label(ready: &Condition, activity: Activity) -> &'static str {
    match (ready.reason.as_str(), ready.status, activity) {
        (reason::REVIEW_REQUIRED | reason::CONTRACT_REVIEW_REQUIRED, ..) => "review",
        (reason::CONTRACT_BLOCKED | reason::BACKUP_FAILED, ..) | (_, ConditionStatus::False, _) => "failed",
        (_, _, Activity::Queued) => "queued",
        (_, _, Activity::Working(_)) => "running",
        (reason::CONTRACT_HELD, ..) => "contract_held",
        (reason::CONTRACT_PENDING, ..) => "contract_pending",
        (reason::WAITING_FOR_BACKUP, ..) | (_, ConditionStatus::Unknown, _) => "waiting",
        (_, ConditionStatus::True, _) => "current",
    }
}

#[cfg(test)]
mod tests {
    use apollo_api::condition::DATABASE_READY;

    use super::*;

    #[test]
    fn a_usable_database_is_current_only_if_no_work_is_left() {
        for (reason, expected) in [
            (reason::SCHEMA_CURRENT, "current"),
            (reason::SCHEMA_UNMANAGED, "current"),
            (reason::CONTRACT_PENDING, "contract_pending"),
            (reason::CONTRACT_HELD, "contract_held"),
            (reason::CONTRACT_REVIEW_REQUIRED, "review"),
            (reason::CONTRACT_BLOCKED, "failed"),
            (reason::WAITING_FOR_BACKUP, "waiting"),
            (reason::BACKUP_FAILED, "failed"),
        ] {
            let ready = Condition::new(DATABASE_READY, ConditionStatus::True, reason, "");
            assert_eq!(state_label(&ready, Activity::Idle), expected, "{reason}");
        }
    }
}
