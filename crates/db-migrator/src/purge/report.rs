//! The condition `RetentionReady`, and the metrics of purges.

use apollo_api::{Condition, ConditionStatus, LastPurge, Problem, RetentionStatus, condition::RETENTION_READY, reason};
use apollo_schema::PurgePolicy;
use operator_kit::{Context, Gauge};

static DELETED_ROWS: Gauge = Gauge {
    name: "purge_deleted_rows",
    help: "How many rows the last purge deleted from a table.",
    labels: &["table"],
};
static DELETED_BYTES: Gauge = Gauge {
    name: "purge_deleted_bytes",
    help: "The size of the rows that the last purge deleted from a table.",
    labels: &["table"],
};
static LAST_SUCCESS: Gauge = Gauge {
    name: "purge_last_success_timestamp_seconds",
    help: "When the last purge ended, in seconds since the Unix epoch.",
    labels: &[],
};
static DUE: Gauge = Gauge {
    name: "purge_due_timestamp_seconds",
    help: "The first scheduled time for which no purge has succeeded yet, in seconds since the Unix epoch.",
    labels: &[],
};

/// A dry run deletes nothing, so it does not count as the last purge here.
pub fn update_metrics(context: &Context, status: Option<&RetentionStatus>) {
    let last = status.and_then(|status| status.last_purge.as_ref()).filter(|last| !last.dry_run);
    let tables = || last.into_iter().flat_map(|last| &last.tables);
    context.set_gauge_series(&DELETED_ROWS, tables().map(|it| (it.table.as_str(), it.rows as f64)));
    context.set_gauge_series(&DELETED_BYTES, tables().map(|it| (it.table.as_str(), it.bytes as f64)));
    context.set_time_gauge(&LAST_SUCCESS, last.and_then(|last| last.finished_at.as_deref()));
    context.set_time_gauge(&DUE, status.and_then(|status| status.due_time.as_deref()));
}

/// What a message calls the work, at the start of a sentence.
pub fn title(policy: PurgePolicy) -> &'static str {
    if policy.dry_run { "A dry run" } else { "A purge" }
}

pub fn failing(problem: Problem) -> Condition {
    Condition::new(RETENTION_READY, ConditionStatus::False, &problem.reason, problem.message)
}

pub fn purging(message: &str) -> Condition {
    Condition::new(RETENTION_READY, ConditionStatus::Unknown, reason::PURGING, message)
}

/// The condition while no purge is due.
pub fn at_rest(last: Option<&LastPurge>) -> Condition {
    let Some(last) = last else {
        let message = "The first purge runs at the time in status.database.retention.dueTime.";
        return Condition::new(RETENTION_READY, ConditionStatus::Unknown, reason::NO_PURGE_YET, message);
    };
    let (rows, bytes) = last.tables.iter().fold((0_i64, 0_i64), |(rows, bytes), table| {
        (rows.saturating_add(table.rows), bytes.saturating_add(table.bytes))
    });
    let amount = format!("{rows} rows with {bytes} bytes");
    let (reason, result) = match (last.dry_run, &last.backup_file) {
        (false, _) => (reason::PURGE_COMPLETE, format!("The last purge deleted {amount}.")),
        (true, Some(_)) => (reason::DRY_RUN_COMPLETE, format!("A purge would delete {amount}.")),
        (true, None) => (reason::DRY_RUN_COMPLETE, format!("After a backup, a purge would delete {amount}.")),
    };
    let message = format!("{result} status.database.retention.lastPurge has the figures of each table.");
    Condition::new(RETENTION_READY, ConditionStatus::True, reason, message)
}
