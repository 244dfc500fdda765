//! Who may read what from the config service: its access keys and its public namespaces. As in Apollo, both are kept in
//! memory and refreshed once a second, so a change takes that long, and an outage of MySQL takes neither away.
//!
//! As in Apollo, a scan takes in only the keys that changed since the last one, and so it can miss a key for good.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use axum::extract::{OriginalUri, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

use crate::server::Server;
use crate::web::{Answer, Failure, header_text};

const CLOCK_TOLERANCE_MILLIS: u128 = 60_000;

/// Names are in lower case.
#[derive(Clone, Default)]
struct Scanned {
    /// The app and the secret of each enabled key, by its id.
    keys: HashMap<String, (String, String)>,
    /// The second, by MySQL's clock, from which the next scan takes in changed keys.
    keys_since: u64,
    public_owners: HashMap<String, String>,
}

#[derive(Default)]
pub struct Access(Mutex<Scanned>);

impl Access {
    pub async fn start(server: Arc<Server>) -> Result<Arc<Self>> {
        let access = Arc::new(Self(Mutex::new(scan(&server, Scanned::default()).await?)));
        let scanner = access.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                let last = scanner.scanned().clone();
                if let Ok(scanned) = scan(&server, last).await {
                    *scanner.scanned() = scanned;
                }
            }
        });
        Ok(access)
    }

    /// The app whose public namespace has this name, unless that is `app` itself.
    pub fn public_owner(&self, app: &str, namespace: &str) -> Option<String> {
        self.scanned()
            .public_owners
            .get(&namespace.to_lowercase())
            .filter(|owner| !owner.eq_ignore_ascii_case(app))
            .cloned()
    }

    fn scanned(&self) -> MutexGuard<'_, Scanned> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn scan(server: &Server, last: Scanned) -> Result<Scanned> {
    let now = server.database.row("SELECT UNIX_TIMESTAMP()", &[]).await?.map_or(Ok(0), |[now]| now.parse::<u64>())?;
    let sql = "SELECT Id, AppId, Secret, IsEnabled + 0, UNIX_TIMESTAMP(DataChange_LastTime) FROM AccessKey WHERE IsDeleted = 0";
    let mut scanned = Scanned { keys_since: last.keys_since, ..Scanned::default() };
    for [id, app, secret, is_enabled, changed_at] in server.database.rows(sql, &[]).await? {
        let changed_at: u64 = changed_at.parse()?;
        let key = match changed_at >= last.keys_since {
            true => (is_enabled == "1").then(|| (app.to_lowercase(), secret)),
            false => last.keys.get(&id).cloned(),
        };
        scanned.keys.extend(key.map(|key| (id, key)));
        scanned.keys_since = scanned.keys_since.max(changed_at + 1);
    }
    // From 2.5 on, a scan goes back to shortly before the last one, and not to the newest key that it has seen.
    if server.settings.version >= (2, 5, 0) {
        scanned.keys_since = now.saturating_sub(1);
    }
    let sql = "SELECT Name, AppId FROM AppNamespace WHERE IsPublic AND IsDeleted = 0";
    let public = server.database.rows(sql, &[]).await?;
    scanned.public_owners = public.into_iter().map(|[name, app]| (name.to_lowercase(), app)).collect();
    Ok(scanned)
}

pub fn now_millis() -> u128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis()
}

pub fn signature(secret: &str, timestamp: &str, path_and_query: &str) -> Result<String> {
    let mac = Hmac::<Sha1>::new_from_slice(secret.as_bytes())?.chain_update([timestamp, "\n", path_and_query].concat());
    Ok(BASE64_STANDARD.encode(mac.finalize().into_bytes()))
}

/// An app that has an enabled key is served only to requests that one of its keys has signed.
pub async fn require_signature(
    State(access): State<Arc<Access>>,
    OriginalUri(uri): OriginalUri,
    Query(query): Query<HashMap<String, String>>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let app = match Vec::from_iter(request.uri().path().split('/')).as_slice() {
        ["", "configs" | "configfiles", .., app, _, _] => app.to_lowercase(),
        _ => query.get("appId").map(|app| app.to_lowercase()).unwrap_or_default(),
    };
    let secrets = Vec::from_iter(access.scanned().keys.values().filter(|key| key.0 == app).map(|key| key.1.clone()));
    let [time, given] =
        ["timestamp", "authorization"].map(|name| header_text(request.headers(), name).unwrap_or_default());
    let signs = |secret: &String| {
        let expected = signature(secret, time, uri.path_and_query().map_or("", |it| it.as_str()));
        expected.is_ok_and(|expected| given.split(':').nth(1) == Some(&expected))
    };
    let is_recent = time.parse().is_ok_and(|time| now_millis().abs_diff(time) < CLOCK_TOLERANCE_MILLIS);
    let is_signed = is_recent && secrets.iter().any(signs);
    if !secrets.is_empty() && !is_signed {
        return Err(Failure(StatusCode::UNAUTHORIZED, "Unauthorized".into()));
    }
    Ok(next.run(request).await)
}
