//! The portal's environments: fixed at start, found through their meta servers, and hidden while unhealthy.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use axum::Json;
use axum::http::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::server::Server;
use crate::settings::Settings;
use crate::web::{self, Answer, Failure};

const TOKENS: &str = "admin-service.access.tokens";
const CHECK_INTERVAL: Duration = Duration::from_secs(10);
const DISCOVERY_INTERVAL: Duration = Duration::from_secs(300);

pub struct Environment {
    pub name: String,
    meta_server: String,
    admin_services: Mutex<Vec<String>>,
    failed_checks: AtomicU32,
    server: Arc<Server>,
    client: reqwest::Client,
}

pub fn canonical(name: &str) -> String {
    match name.trim().to_uppercase().as_str() {
        "PROD" => "PRO".into(),
        "FWS" => "FAT".into(),
        other => other.into(),
    }
}

pub fn start(server: &Arc<Server>) -> Result<Vec<Arc<Environment>>> {
    let settings = &server.settings;
    let names = match settings.get("apollo.portal.envs")?.unwrap_or_default().as_str() {
        "" => ["FAT", "UAT", "PRO"].map(String::from).into(),
        _ => settings.list("apollo.portal.envs")?,
    };
    let meta_servers = "apollo.portal.meta.servers";
    ensure!(settings.get(meta_servers)?.is_none_or(|json| !json.is_empty()), "{meta_servers} is empty");
    let mut meta_servers = by_environment(settings, meta_servers)?;
    by_environment(settings, TOKENS)?;

    let mut environments = Vec::new();
    for name in names.iter().map(|name| canonical(name)) {
        let meta_server = meta_servers.remove(&name).or(settings.get(&format!("{name}_META"))?);
        println!("Environment {name} has the meta server {meta_server:?}");
        let environment = Arc::new(Environment {
            name,
            meta_server: meta_server.unwrap_or_default(),
            admin_services: Mutex::default(),
            failed_checks: AtomicU32::new(0),
            server: server.clone(),
            client: web::client()?,
        });
        tokio::spawn(environment.clone().keep_discovering());
        tokio::spawn(environment.clone().keep_checking());
        environments.push(environment);
    }
    Ok(environments)
}

/// A setting that is a JSON object keyed by environment. As in Apollo, a malformed one is only logged.
fn by_environment(settings: &Settings, name: &str) -> Result<BTreeMap<String, String>> {
    let Some(json) = settings.get(name)? else { return Ok(BTreeMap::new()) };
    let map: BTreeMap<String, String> = serde_json::from_str(&json).unwrap_or_else(|_| {
        println!("Wrong format for: {name}");
        BTreeMap::new()
    });
    Ok(map.into_iter().map(|(env, value)| (canonical(&env), value)).collect())
}

impl Environment {
    pub fn is_active(&self) -> bool {
        self.failed_checks.load(Ordering::Relaxed) < 2
    }

    /// Calls an admin service with this environment's token. Its refusals keep their status.
    pub async fn call(&self, method: Method, path: &str, body: &Value) -> Answer {
        let token = by_environment(&self.server.settings, TOKENS)?.remove(&self.name);
        let admin_services = self.admin_services.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut problem = anyhow!("no available admin server for {} at {:?}", self.name, self.meta_server);
        for base in admin_services {
            let mut request = self.client.request(method.clone(), format!("{base}{path}"));
            if let Some(token) = &token {
                request = request.header("authorization", token);
            }
            if !body.is_null() {
                request = request.json(body);
            }
            match request.send().await {
                Ok(reply) if reply.status().is_success() => {
                    let text = reply.text().await.context("no answer")?;
                    return Ok(Json(if text.is_empty() { Value::Null } else { text.parse().context("no JSON")? }));
                }
                Ok(reply) => return Err(Failure(reply.status(), reply.text().await.unwrap_or_default())),
                Err(error) => problem = error.into(),
            }
        }
        Err(problem.into())
    }

    pub async fn describe(&self) -> Value {
        let mut info = json!({"env": self.name, "active": self.is_active(), "metaServerAddress": self.meta_server});
        for service in ["config", "admin"] {
            match self.discover(service).await {
                Ok(urls) => {
                    info[format!("{service}Services")] = urls.iter().map(|url| json!({"homepageUrl": url})).collect()
                }
                Err(error) => info["errorMessage"] = format!("{error:#}").into(),
            }
        }
        info
    }

    async fn discover(&self, service: &str) -> Result<Vec<String>> {
        let mut result = Ok(Vec::new());
        for address in self.meta_server.split(',') {
            result = web::discover(&self.client, address.trim(), service).await;
            if result.is_ok() {
                break;
            }
        }
        result
    }

    async fn keep_discovering(self: Arc<Self>) {
        loop {
            match self.discover("admin").await {
                Ok(urls) if !urls.is_empty() => {
                    *self.admin_services.lock().unwrap_or_else(PoisonError::into_inner) = urls;
                    sleep(DISCOVERY_INTERVAL).await;
                }
                other => {
                    println!("Found no admin service for {}: {:?}", self.name, other.map_err(|it| format!("{it:#}")));
                    sleep(CHECK_INTERVAL).await;
                }
            }
        }
    }

    async fn keep_checking(self: Arc<Self>) {
        sleep(Duration::from_secs(1)).await;
        loop {
            if self.call(Method::GET, "/health", &Value::Null).await.is_ok() {
                self.failed_checks.store(0, Ordering::Relaxed);
            } else {
                self.failed_checks.fetch_add(1, Ordering::Relaxed);
            }
            sleep(CHECK_INTERVAL).await;
        }
    }
}
