//! Decides when a resource is next compared with Apollo.
//!
//! A resource is reconciled whenever anything that it read changes, its own status included. Most of those times there
//! is no reason to ask Apollo anything.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use operator_kit::Action;
use tokio::time::Instant;

use crate::sync_error::SyncError;

/// How soon to look again while something in Apollo is in the way, such as a draft.
pub const WHILE_BLOCKED: Duration = Duration::from_secs(15);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long a write whose answer was lost gets to finish. A read before that might miss it, and lead to a second one.
const SETTLING_TIME: Duration = Duration::from_secs(10);
/// The time limit of one comparison. It ends before that of the reconciliation, so that status can say what happened.
const SYNC_TIMEOUT: Duration = Duration::from_secs(45);

/// All that a comparison depends on, other than what Apollo holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct SyncInputs {
    digest: u64,
    is_server_ready: bool,
}

#[derive(Clone, Default)]
pub struct Schedule {
    last_inputs: Option<SyncInputs>,
    due: Option<Instant>,
    /// No request is made before this time, even for new inputs.
    settling_until: Option<Instant>,
    failures: u32,
}

impl SyncInputs {
    pub fn new(inputs: impl Hash, is_server_ready: bool) -> Self {
        let mut hasher = DefaultHasher::new();
        inputs.hash(&mut hasher);
        Self { digest: hasher.finish(), is_server_ready }
    }
}

impl Schedule {
    pub fn is_due(&self, inputs: SyncInputs) -> bool {
        let now = Instant::now();
        let is_back =
            self.failures > 0 && inputs.is_server_ready && self.last_inputs.is_some_and(|it| !it.is_server_ready);
        self.settling_until.is_none_or(|until| until <= now)
            && (!self.has_run_with(inputs) || is_back || self.due.is_none_or(|due| due <= now))
    }

    /// Whether the last comparison had these inputs, so that its result still stands.
    pub fn has_run_with(&self, inputs: SyncInputs) -> bool {
        self.last_inputs.is_some_and(|last| last.digest == inputs.digest)
    }

    pub fn make_due(&mut self) {
        self.due = None;
    }

    /// Runs a comparison, and schedules the next: after `period` if it succeeds, and sooner if it does not.
    pub async fn run<T>(
        &mut self,
        inputs: SyncInputs,
        period: Duration,
        sync: impl Future<Output = Result<T, SyncError>>,
    ) -> Result<T, SyncError> {
        // If the reconciliation is cut short during a write, the next one still waits for that write.
        self.settling_until = Some(Instant::now() + SYNC_TIMEOUT + SETTLING_TIME);
        let result = tokio::time::timeout(SYNC_TIMEOUT, sync).await.unwrap_or(Err(SyncError::TimedOut));
        let (has_failed, may_still_write) = match &result {
            Ok(_) | Err(SyncError::Problem(_)) => (false, false),
            Err(SyncError::Request(error)) => (true, error.may_still_write()),
            Err(SyncError::TimedOut) => (true, true),
        };
        let delay = match &result {
            Ok(_) => period,
            Err(_) if has_failed => FIRST_RETRY.saturating_mul(2u32.saturating_pow(self.failures)).min(LONGEST_RETRY),
            Err(_) => period.min(WHILE_BLOCKED),
        };
        let now = Instant::now();
        *self = Self {
            last_inputs: Some(inputs),
            // The jitter spreads out the resources that were applied together.
            due: Some(now + delay.mul_f64(rand::random_range(0.75..=1.0))),
            settling_until: may_still_write.then(|| now + SETTLING_TIME),
            failures: if has_failed { self.failures.saturating_add(1) } else { 0 },
        };
        result
    }

    /// Brings the next comparison forward, to no later than `delay` from now.
    pub fn run_within(&mut self, delay: Duration) {
        self.due = self.due.min(Some(Instant::now() + delay));
    }

    /// Returns when to reconcile again. A resource that is due has a place in line for a permit, which wakes it.
    pub fn requeue(&self) -> Action {
        let now = Instant::now();
        match self.settling_until.filter(|until| *until > now).or(self.due) {
            Some(time) if time > now => Action::Requeue(time - now),
            _ => Action::REQUEUE_SLOWLY,
        }
    }
}

#[cfg(test)]
mod tests {
    use apollo_client::{Error, ErrorKind};

    use super::*;

    const PERIOD: Duration = Duration::from_secs(60);

    async fn after(result: Result<(), (&str, ErrorKind)>, inputs: SyncInputs) -> Schedule {
        let failure = |(method, kind): (&str, _)| Error { method: method.parse().unwrap(), path: "/".into(), kind };
        let mut schedule = Schedule::default();
        assert!(schedule.is_due(inputs));
        let _ = schedule.run(inputs, PERIOD, async { Ok(result.map_err(failure)?) }).await;
        schedule
    }

    #[tokio::test]
    async fn apollo_is_asked_again_only_for_new_inputs_or_a_server_that_is_back() {
        let inputs = SyncInputs::new;
        let succeeded = after(Ok(()), inputs("spec", false)).await;
        assert!(!succeeded.is_due(inputs("spec", true)) && succeeded.is_due(inputs("other", false)));
        assert!(matches!(succeeded.requeue(), Action::Requeue(delay) if delay > PERIOD / 2 && delay <= PERIOD));

        let failed = after(Err(("GET", ErrorKind::NoAnswer)), inputs("spec", false)).await;
        assert!(failed.is_due(inputs("spec", true)) && failed.is_due(inputs("other", false)));
    }

    #[tokio::test]
    async fn nothing_is_read_while_a_write_may_still_be_under_way() {
        let schedule = after(Err(("POST", ErrorKind::NoAnswer)), SyncInputs::new("spec", true)).await;
        assert!(!schedule.is_due(SyncInputs::new("other", true)));
        assert!(matches!(schedule.requeue(), Action::Requeue(delay) if delay > FIRST_RETRY && delay <= SETTLING_TIME));
    }
}
