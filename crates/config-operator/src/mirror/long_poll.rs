//! One long poll of the config service.

use std::time::Duration;

use apollo_client::{ConfigService, Notification, Result};
use tokio::time::{Instant, sleep_until};

/// A poll that brings no news lasts at least this long, so that a server which answers at once is not asked in a loop.
const SHORTEST_IDLE_POLL: Duration = Duration::from_secs(2);

pub async fn long_poll(client: ConfigService, known: Vec<Notification>) -> Result<Vec<Notification>> {
    let earliest_end = Instant::now() + SHORTEST_IDLE_POLL;
    let result = client.long_poll(&known).await;
    let is_known = |it: &Notification| {
        known.iter().any(|old| old.notification_id == it.notification_id && old.namespace_name == it.namespace_name)
    };
    if result.iter().flatten().all(is_known) {
        sleep_until(earliest_end).await;
    }
    result
}
