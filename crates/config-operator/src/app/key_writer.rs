//! Carries out the steps for an app's access keys, so that the running config services notice them.
//!
//! A config service reads all keys only when it starts. From then on it looks, once a second, for those that changed
//! since it last looked. If it misses an app's only key, it serves that app to anybody.

use std::{sync::Arc, time::Duration};

use apollo_client::{AccessKey, AdminService, Result};
use operator_kit::random_text;
use tokio::sync::Mutex;

use super::{access_keys::KeyStep, desired::DesiredApp};
use crate::turns::Turns;

/// The config service looks for new keys once a second.
pub const KEY_PROPAGATION: Duration = Duration::from_secs(3);
/// A key carries the time at which its write began. After a slower write, that time may already have been looked at.
const LONGEST_SAFE_WRITE: Duration = Duration::from_millis(500);
/// A server that is always slow, or whose answers are always lost, must not keep an app from getting its key.
const REPEATS: usize = 3;

/// A write that was slow or got no answer, and how many repeats are still owed to it. The operator keeps them when
/// a sync fails.
#[derive(Clone, Default)]
pub struct OwedRepeats(Arc<Mutex<Option<(KeyStep, usize)>>>);

impl OwedRepeats {
    async fn set(&self, step: Option<KeyStep>) {
        *self.0.lock().await = step.map(|step| (step, REPEATS));
    }

    async fn is_owed(&self) -> bool {
        self.0.lock().await.is_some()
    }

    async fn take_one(&self) -> Option<KeyStep> {
        let mut owed = self.0.lock().await;
        let (step, count) = owed.take()?;
        *owed = (count > 1).then(|| (step.clone(), count - 1));
        Some(step)
    }
}

/// Whether a running config service is sure to notice a write.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyWrite {
    Safe,
    MayBeMissed,
}

pub struct KeyWriter {
    pub(super) turns: Arc<Turns>,
    /// Whether each write needs a second of its own.
    pub(super) is_spaced: bool,
    pub(super) owed: OwedRepeats,
}

impl KeyWriter {
    /// Returns a writer for a command that works on one app and then ends.
    pub fn for_command() -> Self {
        // Spacing costs a command only a second for each key, so it does not ask for Apollo's version.
        Self { turns: Arc::default(), is_spaced: true, owed: OwedRepeats::default() }
    }

    pub async fn run(&self, admin: &AdminService, app: &DesiredApp, step: KeyStep) -> Result<KeyWrite> {
        let DesiredApp { id, author, .. } = app;
        if let KeyStep::Create(_) | KeyStep::Enforce(_) = step {
            self.owed.set(Some(step.clone())).await;
        }
        match step {
            KeyStep::Create(key) => {
                self.activate(admin.create_access_key(id, &key.secret, &key.author)).await?;
            }
            KeyStep::Enforce(key) => {
                self.activate(admin.enforce_access_key(id, key, author)).await?;
            }
            // A missed removal needs no repeat, because a config service looks for deleted keys once a minute.
            KeyStep::Disable(key) => {
                self.turns.write_key(self.is_spaced, admin.disable_access_key(id, key, author)).await?;
            }
            KeyStep::Delete(key) => admin.delete_access_key(id, key, author).await?,
        }
        self.repeat_if_owed(admin, app).await
    }

    /// Makes the repeats that an earlier sync still owes, and waits until pods may be given that key.
    pub async fn catch_up(&self, admin: &AdminService, app: &DesiredApp) -> Result<()> {
        if self.owed.is_owed().await {
            self.repeat_if_owed(admin, app).await?;
            tokio::time::sleep(KEY_PROPAGATION).await;
        }
        Ok(())
    }

    async fn repeat_if_owed(&self, admin: &AdminService, app: &DesiredApp) -> Result<KeyWrite> {
        let mut last = KeyWrite::Safe;
        if !self.owed.is_owed().await {
            return Ok(last);
        }
        let keys = admin.access_keys(&app.id).await?;
        while let Some(step) = self.owed.take_one().await {
            let Some(key) = keys.iter().find(|key| key.is_enforcing() && is_about(&step, key)) else { continue };
            tracing::info!(key = key.id, "writing an access key again, because a config service may have missed it");
            // Apollo gives a key a new time only if something in it changes, such as its last editor.
            let editor = format!("{}#{}", app.author, random_text(6));
            last = self.activate(admin.enforce_access_key(&app.id, key.id, &editor)).await?;
        }
        Ok(last)
    }

    /// Runs a write that puts a key in force. If no config service can have missed it, no repeat is owed.
    async fn activate(&self, write: impl Future<Output = Result<()>>) -> Result<KeyWrite> {
        let took = self.turns.write_key(self.is_spaced, write).await;
        if took.as_ref().is_ok_and(|took| *took <= LONGEST_SAFE_WRITE) {
            self.owed.set(None).await;
            return Ok(KeyWrite::Safe);
        }
        if !self.owed.is_owed().await {
            tracing::warn!(
                "each write of an access key was slow or failed, so a config service may miss it until it restarts"
            );
        }
        took.map(|_| KeyWrite::MayBeMissed)
    }
}

fn is_about(step: &KeyStep, key: &AccessKey) -> bool {
    matches!(step, KeyStep::Create(created) if created.secret == key.secret) || *step == KeyStep::Enforce(key.id)
}
