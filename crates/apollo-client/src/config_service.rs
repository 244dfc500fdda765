//! The routes of the config service, which serves what is published.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha1::Sha1;

use crate::{
    error::Result,
    http::{Call, Http, absent_on},
    types::Values,
};

/// Apollo ends a long poll after 60 seconds, and can be set to wait for up to 90.
const POLL_TIMEOUT: Duration = Duration::from_secs(100);

/// A client of one cluster of one app.
#[derive(Clone)]
pub struct ConfigService {
    pub http: Http,
    /// The service's URL, with any context path and without a trailing slash.
    pub base: String,
    pub app: String,
    pub cluster: String,
    /// The key with which requests are signed.
    pub access_key: Option<String>,
    /// What the portal lists in place of the client's address, and what the rules of a gray release are compared with.
    pub client_name: &'static str,
}

/// What clients get for one namespace: its release, merged over that of a public namespace of the same name.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServedConfig {
    pub release_key: String,
    /// The cluster whose release this is.
    #[serde(default)]
    pub cluster: String,
    #[serde(rename = "configurations")]
    pub values: Values,
}

/// The latest change of one namespace that a client has heard of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub namespace_name: String,
    pub notification_id: i64,
    /// Sent along with the next read, this makes a pod whose cache is behind load the release again.
    #[serde(default, skip_serializing)]
    pub messages: Option<Value>,
}

impl Notification {
    /// The state of a client that has heard of no change yet.
    pub fn none(namespace: &str) -> Self {
        Self { namespace_name: namespace.into(), notification_id: -1, messages: None }
    }
}

impl ConfigService {
    /// Reads a namespace as of a notification or later. Returns `None` if it has no release.
    pub async fn read(&self, known: &Notification) -> Result<Option<ServedConfig>> {
        // No release key is sent, because Apollo 2.5 may then answer with the changes alone.
        let messages = known.messages.as_ref().map(Value::to_string);
        let query = [("ip", self.client_name)].into_iter().chain(messages.as_deref().map(|json| ("messages", json)));
        let call = self.call(&["configs", &self.app, &self.cluster, &known.namespace_name], &Vec::from_iter(query));
        absent_on(404, self.http.send(&call).await)
    }

    /// Waits until a namespace changes after `known`. Returns no notification if none has after about a minute.
    pub async fn long_poll(&self, known: &[Notification]) -> Result<Vec<Notification>> {
        let known = json!(known).to_string();
        let query =
            [("appId", &*self.app), ("cluster", &self.cluster), ("notifications", &known), ("ip", self.client_name)];
        let call = Call { timeout: POLL_TIMEOUT, ..self.call(&["notifications", "v2"], &query) };
        Ok(call.send_and_wait().await?.unwrap_or_default())
    }

    fn call(&self, path: &[&str], query: &[(&str, &str)]) -> Call {
        let mut call = Call::get(&self.base, path, query);
        let timestamp = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().to_string();
        if let Some(signature) = self.access_key.as_ref().and_then(|key| sign(key, &timestamp, call.path_and_query())) {
            call.headers =
                vec![("Authorization", format!("Apollo {}:{signature}", self.app)), ("Timestamp", timestamp)];
        }
        call
    }
}

fn sign(key: &str, timestamp: &str, path_and_query: &str) -> Option<String> {
    let mac = Hmac::<Sha1>::new_from_slice(key.as_bytes()).ok()?.chain_update(format!("{timestamp}\n{path_and_query}"));
    Some(BASE64_STANDARD.encode(mac.finalize().into_bytes()))
}

#[cfg(test)]
mod tests {
    /// The expected value comes from `openssl dgst -sha1 -hmac secret -binary | base64`.
    #[test]
    fn the_signature_covers_the_time_and_the_whole_path() {
        let signature = super::sign("secret", "1700000000000", "/c/configs/app/default/application?ip=x");
        assert_eq!(signature.unwrap(), "itbszym0ruArQwbMeTeS2jhAFhE=");
    }
}
