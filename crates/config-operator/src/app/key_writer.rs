//! Carries out the steps for an app's access keys, so that the running config services notice them.
//!
//! A config service reads all keys only when it starts. From then on it looks, once a second, for those that changed
//! since it last looked. If it misses an app's only key, it serves that app to anybody.

use std::time::Duration;

use apollo_client::{AdminService, Result};
use operator_kit::random_text;

use super::{access_keys::KeyStep, desired::DesiredApp};
use crate::turns::Turns;

/// A key carries the time at which its write began. After a slower write, that time may already have been looked at.
const LONGEST_SAFE_WRITE: Duration = Duration::from_millis(500);
/// A server that is always slow must not keep an app from getting its key.
const REPEATS: usize = 3;

pub struct KeyWriter<'a> {
    pub admin: &'a AdminService,
    pub app: &'a DesiredApp,
    pub turns: &'a Turns,
    pub is_spaced: bool,
}

impl KeyWriter<'_> {
    pub async fn run(&self, step: KeyStep) -> Result<()> {
        let (admin, DesiredApp { id: app, author, .. }) = (self.admin, self.app);
        match step {
            KeyStep::Create(key) => {
                if self.write(admin.create_access_key(app, &key.secret, &key.author)).await? <= LONGEST_SAFE_WRITE {
                    return Ok(());
                }
                match admin.access_keys(app).await?.iter().find(|it| it.secret == key.secret) {
                    Some(created) => self.enforce(created.id).await,
                    None => Ok(()),
                }
            }
            KeyStep::Enforce(key) => self.enforce(key).await,
            // A missed removal needs no repeat, because a config service looks for deleted keys once a minute.
            KeyStep::Disable(key) => self.write(admin.disable_access_key(app, key, author)).await.map(drop),
            KeyStep::Delete(key) => admin.delete_access_key(app, key, author).await,
        }
    }

    async fn enforce(&self, key: i64) -> Result<()> {
        for _ in 0..REPEATS {
            // Apollo gives a key a new time only if something in it changes, such as its last editor.
            let editor = format!("{}#{}", self.app.author, random_text(6));
            if self.write(self.admin.enforce_access_key(&self.app.id, key, &editor)).await? <= LONGEST_SAFE_WRITE {
                return Ok(());
            }
        }
        tracing::warn!("Apollo writes access keys so slowly that a config service may miss one until it restarts");
        Ok(())
    }

    async fn write(&self, write: impl Future<Output = Result<()>>) -> Result<Duration> {
        self.turns.write_key(self.is_spaced, write).await
    }
}
