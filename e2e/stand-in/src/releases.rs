//! The releases that a config service serves, and Apollo's cache of them, with its habits about the case of names.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Map, Value};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use crate::access::Access;
use crate::release_messages::Message;
use crate::server::Server;

#[derive(Clone)]
pub struct Release {
    pub key: String,
    pub cluster: String,
    pub values: Map<String, Value>,
}

pub struct Releases {
    server: Arc<Server>,
    access: Arc<Access>,
    uses_cache: bool,
    ignores_case: bool,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// By `app+cluster+namespace`. As in Apollo, the absence of a release is cached too.
    entries: HashMap<String, Option<Release>>,
    /// How many release messages have arrived. A load that one overtakes is not kept.
    messages: u64,
}

impl Releases {
    pub fn start(server: Arc<Server>, access: Arc<Access>, messages: Receiver<Message>) -> Result<Arc<Self>> {
        let is_on = |name| anyhow::Ok(server.settings.get(name)?.as_deref() == Some("true"));
        let uses_cache = is_on("config-service.cache.enabled")?;
        let ignores_case =
            uses_cache && server.settings.version >= (2, 2, 0) && is_on("config-service.cache.key.ignore-case")?;
        let releases = Arc::new(Self { server, access, uses_cache, ignores_case, cache: Mutex::default() });
        if uses_cache {
            tokio::spawn(releases.clone().follow(messages));
        }
        Ok(releases)
    }

    /// What an app's clients get: its own release, merged over that of another app's public namespace.
    pub async fn find(&self, app: &str, cluster: &str, namespace: &str) -> Result<Option<Release>> {
        let own = self.find_own(app, cluster, namespace).await?;
        let Some(owner) = self.access.public_owner(app, namespace) else { return Ok(own) };
        Ok(match (own, self.find_own(&owner, cluster, namespace).await?) {
            (Some(own), Some(public)) => {
                let values = public.values.into_iter().chain(own.values).collect();
                Some(Release { key: format!("{}+{}", own.key, public.key), cluster: own.cluster, values })
            }
            (own, public) => own.or(public),
        })
    }

    /// The newest release of a cluster, or else of the default cluster.
    async fn find_own(&self, app: &str, cluster: &str, namespace: &str) -> Result<Option<Release>> {
        match self.get(&format!("{app}+{cluster}+{namespace}")).await? {
            None if cluster != "default" => self.get(&format!("{app}+default+{namespace}")).await,
            found => Ok(found),
        }
    }

    async fn get(&self, key: &str) -> Result<Option<Release>> {
        let key = self.cache_key(key);
        let messages = {
            let cache = self.cache();
            if let Some(cached) = cache.entries.get(&key) {
                return Ok(cached.clone());
            }
            cache.messages
        };
        let release = self.load(&key).await?;
        let mut cache = self.cache();
        if self.uses_cache && cache.messages == messages {
            cache.entries.insert(key, release.clone());
        }
        Ok(release)
    }

    async fn load(&self, key: &str) -> Result<Option<Release>> {
        let sql = "SELECT ReleaseKey, ClusterName, Configurations FROM `Release` \
                   WHERE AppId = ? AND ClusterName = ? AND NamespaceName = ? \
                   AND IsAbandoned = 0 AND IsDeleted = 0 ORDER BY Id DESC LIMIT 1";
        let row = self.server.database.row(sql, &Vec::from_iter(key.splitn(3, '+'))).await?;
        let Some([key, cluster, values]) = row else { return Ok(None) };
        Ok(Some(Release { key, cluster, values: serde_json::from_str(&values)? }))
    }

    async fn follow(self: Arc<Self>, mut messages: Receiver<Message>) {
        loop {
            let message = messages.recv().await;
            self.cache().messages += 1;
            match message {
                Ok((_, key)) => {
                    self.cache().entries.remove(&self.cache_key(&key));
                    // Apollo loads the new release at once, and ignores a failure.
                    let _ = self.get(&key).await;
                }
                Err(RecvError::Lagged(_)) => self.cache().entries.clear(),
                Err(RecvError::Closed) => return,
            }
        }
    }

    fn cache_key(&self, key: &str) -> String {
        if self.ignores_case { key.to_lowercase() } else { key.into() }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
