//! An app that uses Apollo as the client libraries do, and logs what it gets every two seconds.
//!
//! It reads `APP_ID`, `APOLLO_META`, `APOLLO_CLUSTER`, `APOLLO_ACCESS_KEY_SECRET` and `APOLLO_CONFIG_SERVICE` (which skips
//! discovery), and serves `/health` on `PORT`. It also serves an OIDC discovery document, so that a portal under test has an issuer to start
//! with; without `APP_ID` that is all it does.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::{access, web};

pub async fn run() -> Result<()> {
    println!("This is the sample app of the Apollo stand-in.");
    let port = env::var("PORT").map_or(Ok(8080), |port| port.parse()).context("PORT must be a number")?;
    match env::var("APP_ID") {
        Ok(app) => drop(tokio::spawn(keep_reading(web::client()?, app))),
        Err(_) => println!("APP_ID is not set, so it reads no configuration"),
    }
    let routes = Router::new()
        .route("/health", get(Json(json!({"status": "UP"}))))
        .route("/.well-known/openid-configuration", get(issuer));
    web::serve(routes, port, Duration::ZERO).await
}

async fn keep_reading(client: reqwest::Client, app: String) {
    let cluster = env::var("APOLLO_CLUSTER").unwrap_or("default".into());
    loop {
        match read(&client, &app, &cluster).await {
            Ok(outcome) => println!("app {app}, cluster {cluster}: {outcome}"),
            Err(error) => println!("app {app}, cluster {cluster}: cannot read: {error:#}"),
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

async fn read(client: &reqwest::Client, app: &str, cluster: &str) -> Result<String> {
    let base = match env::var("APOLLO_CONFIG_SERVICE") {
        Ok(url) => url,
        Err(_) => {
            let meta_server = env::var("APOLLO_META").context("APOLLO_META is not set")?;
            web::discover(client, &meta_server, "config").await?.pop().context("no config service is advertised")?
        }
    };
    let url = url::Url::parse(&format!("{base}/configs/{app}/{cluster}/application"))?;
    let mut request = client.get(url.clone());
    if let Ok(secret) = env::var("APOLLO_ACCESS_KEY_SECRET") {
        let time = access::now_millis().to_string();
        let signature = access::signature(&secret, &time, url.path())?;
        request = request.header("Timestamp", time).header("Authorization", format!("Apollo {app}:{signature}"));
    }
    let reply = request.send().await?;
    if reply.status() == StatusCode::NOT_FOUND {
        return Ok(format!("reached {base}, which has no release yet"));
    }
    let release: Value = reply.error_for_status()?.json().await?;
    Ok(format!("reached {base}, which gave {}", release["configurations"]))
}

async fn issuer(headers: HeaderMap) -> Json<Value> {
    let issuer = format!("http://{}", web::header_text(&headers, "host").unwrap_or_default());
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "jwks_uri": format!("{issuer}/keys"),
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
    }))
}
