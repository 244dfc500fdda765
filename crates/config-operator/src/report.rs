//! What the statuses of the three kinds have in common.

use apollo_api::{
    Condition, Problem,
    condition::{self, READY, RECONCILING, STALLED},
    reason,
};
use operator_kit::{Outcome, StatusFields};

/// The problems that end with nobody acting.
const TRANSIENT: [&str; 5] = [
    reason::WAITING_FOR_APOLLO,
    reason::WAITING_FOR_APP,
    reason::ENVIRONMENT_PENDING,
    reason::APOLLO_UNAVAILABLE,
    reason::NOT_PUBLISHED,
];
/// A message names at most this many keys.
const NAMED_KEYS: usize = 10;

/// The status that config-operator writes. On an app, db-migrator writes `portals`.
pub const STATUS: StatusFields = StatusFields {
    owns_field: |field| field != "portals",
    conditions: &[READY, RECONCILING, STALLED],
    compare_and_swap: false,
    is_in_passing: is_only_waiting,
};

pub fn is_transient(reason: &str) -> bool {
    TRANSIENT.contains(&reason)
}

/// Returns the state of a resource that has this problem.
pub fn outcome_of(problem: Problem) -> Outcome {
    if is_transient(&problem.reason) { Outcome::Reconciling(problem) } else { Outcome::Stalled(problem) }
}

fn is_only_waiting(conditions: &[Condition]) -> bool {
    condition::find(conditions, RECONCILING).is_some_and(|it| it.reason != reason::APOLLO_UNAVAILABLE)
}

/// Lists keys for a message, such as `"a", "b" and 3 more`.
pub fn list_keys<K: AsRef<str>>(keys: impl IntoIterator<Item = K>) -> String {
    let mut keys = keys.into_iter();
    let named: Vec<_> =
        keys.by_ref().take(NAMED_KEYS).map(|key| format!("{:?}", format!("{:.128}", key.as_ref()))).collect();
    match keys.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
