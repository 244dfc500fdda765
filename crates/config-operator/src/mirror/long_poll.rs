//! One long poll of the config service, which runs beside the reconciliations and queues its mirror when it ends.

use std::time::Duration;

use apollo_client::{ConfigService, Notification, Result};
use tokio::{
    sync::oneshot,
    task::AbortHandle,
    time::{Instant, sleep_until},
};

/// A poll that brings no news lasts at least this long, so that a server which answers at once is not asked in a loop.
const SHORTEST_IDLE_POLL: Duration = Duration::from_secs(2);

/// Dropping this ends the poll and closes its connection.
pub struct LongPoll {
    task: AbortHandle,
    result: oneshot::Receiver<Result<Vec<Notification>>>,
}

impl LongPoll {
    pub fn start(client: ConfigService, known: Vec<Notification>, requeue: impl Fn() + Send + 'static) -> Self {
        let (sender, result) = oneshot::channel();
        let task = tokio::spawn(async move {
            let earliest_end = Instant::now() + SHORTEST_IDLE_POLL;
            let result = client.long_poll(&known).await;
            let is_known = |it: &Notification| {
                known
                    .iter()
                    .any(|old| old.notification_id == it.notification_id && old.namespace_name == it.namespace_name)
            };
            if result.iter().flatten().all(is_known) {
                sleep_until(earliest_end).await;
            }
            if sender.send(result).is_ok() {
                requeue();
            }
        });
        Self { task: task.abort_handle(), result }
    }

    /// Returns the result, once the poll has ended.
    pub fn result(&mut self) -> Option<Result<Vec<Notification>>> {
        self.result.try_recv().ok()
    }
}

impl Drop for LongPoll {
    fn drop(&mut self) {
        self.task.abort();
    }
}
