//! Who may read what from the config service: its access keys and its public namespaces. As in Apollo, both are kept in
//! memory and refreshed once a second, so a change takes that long, and an outage of MySQL takes neither away.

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
#[derive(Default)]
struct Scanned {
    secrets: HashMap<String, Vec<String>>,
    public_owners: HashMap<String, String>,
}

#[derive(Default)]
pub struct Access(Mutex<Scanned>);

impl Access {
    pub async fn start(server: Arc<Server>) -> Result<Arc<Self>> {
        let access = Arc::new(Self(Mutex::new(scan(&server).await?)));
        let scanner = access.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                if let Ok(scanned) = scan(&server).await {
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

async fn scan(server: &Server) -> Result<Scanned> {
    let sql = "SELECT 'key', AppId, Secret FROM AccessKey WHERE IsEnabled AND IsDeleted = 0 \
               UNION ALL SELECT 'public', Name, AppId FROM AppNamespace WHERE IsPublic AND IsDeleted = 0";
    let mut scanned = Scanned::default();
    for [kind, name, value] in server.database.rows(sql, &[]).await? {
        match kind.as_str() {
            "key" => scanned.secrets.entry(name.to_lowercase()).or_default().push(value),
            _ => drop(scanned.public_owners.insert(name.to_lowercase(), value)),
        }
    }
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
    let secrets = access.scanned().secrets.get(&app).cloned().unwrap_or_default();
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
