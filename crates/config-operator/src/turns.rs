//! Makes the apps of one environment take turns at the writes that Apollo gets wrong when they come together.

use std::time::{Duration, Instant};

use apollo_api::{ApolloEnvironment, Line, Version};
use apollo_client::Result;
use tokio::sync::{Mutex, RwLock};

/// Apollo stores the time of a key's last change in whole seconds.
const KEY_SPACING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Turns {
    /// An app with public namespaces holds this while it looks for their names and defines them. Apollo would let two
    /// apps take the same name, and then fail every read of it.
    pub public_names: Mutex<()>,
    /// A config service finds new namespaces by rising id, and misses for good one that is committed after a higher
    /// id. Only a public namespace has to be found, so only that is defined while no other app writes.
    pub definitions: RwLock<()>,
    keys: Mutex<()>,
}

impl Turns {
    /// Runs a write of an access key, and returns how long it took. If `is_spaced`, it gets a second of its own.
    pub async fn write_key(&self, is_spaced: bool, write: impl Future<Output = Result<()>>) -> Result<Duration> {
        let _turn = match is_spaced {
            true => Some((self.keys.lock().await, tokio::time::sleep(KEY_SPACING).await)),
            false => None,
        };
        let start = Instant::now();
        write.await.map(|()| start.elapsed())
    }
}

/// Before 2.5, a config service that has seen one key misses for good any other that is written in the same second.
pub fn needs_spaced_keys(environment: &ApolloEnvironment) -> bool {
    let versions = environment.status.as_ref().and_then(|status| status.common.serving.as_ref()?.versions.as_ref());
    let oldest = versions.and_then(|versions| versions.first()?.parse::<Version>().ok());
    oldest.is_none_or(|version| version.line < Line::new(2, 5))
}
