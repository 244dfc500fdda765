//! The admin service: apps, items, releases and access keys, behind its tokens.
//!
//! It has Apollo's traps. A repeated item set duplicates keys, a publish releases every draft, a rollback leaves the items
//! as they are, names are compared without case, and an app's keys outlive it.

mod access_keys;
mod apps;
mod items;
mod releases;
mod store;

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{delete, get, post, put};

use crate::server::Server;
use crate::web::{Answer, Failure, header_text};

pub use apps::insert_app;

const NAMESPACE: &str = "/apps/{app}/clusters/{cluster}/namespaces/{namespace}";

pub fn routes(server: Arc<Server>) -> Result<Router> {
    println!("Accepting {} tokens; none means anybody", tokens(&server)?.len());
    let below = |rest: &str| format!("{NAMESPACE}/{rest}");
    Ok(Router::new()
        .route("/apps", get(apps::list).post(apps::create))
        .route("/apps/{app}", get(apps::get).put(apps::update).delete(apps::delete))
        .route("/apps/{app}/clusters", get(apps::clusters).post(apps::create_cluster))
        .route("/apps/{app}/appnamespaces", get(apps::definitions).post(apps::define))
        .route("/appnamespaces/{name}/associated-namespaces/count", get(apps::count_associations))
        .route("/apps/{app}/clusters/{cluster}/namespaces", get(apps::namespaces).post(apps::associate))
        .route(NAMESPACE, get(apps::namespace))
        .route("/apps/{app}/accesskeys", get(access_keys::list).post(access_keys::create))
        .route("/apps/{app}/accesskeys/{id}", delete(access_keys::delete))
        .route("/apps/{app}/accesskeys/{id}/{switch}", put(access_keys::switch))
        .route(&below("items"), get(items::list).post(items::create))
        .route(&below("items/deleted"), get(items::deleted))
        .route(&below("items/{id}"), put(items::update))
        .route(&below("itemset"), post(items::change))
        .route(&below("lock"), get(items::lock))
        .route(&below("releases"), post(releases::publish))
        .route(&below("releases/latest"), get(releases::latest))
        .route(&below("releases/all"), get(releases::all))
        .route("/releases/{id}", get(releases::get))
        .route("/releases/{id}/rollback", put(releases::roll_back))
        .route_layer(from_fn_with_state(server.clone(), require_token))
        .with_state(server))
}

fn tokens(server: &Server) -> Result<Vec<String>> {
    match server.settings.get("admin-service.access.control.enabled")?.as_deref() {
        Some("true") => server.settings.list("admin-service.access.tokens"),
        _ => Ok(Vec::new()),
    }
}

async fn require_token(State(server): State<Arc<Server>>, request: Request, next: Next) -> Answer<Response> {
    let (tokens, given) = (tokens(&server)?, header_text(request.headers(), "authorization"));
    if !tokens.is_empty() && !tokens.iter().any(|token| Some(token.as_str()) == given) {
        println!("Invalid access token for {}", request.uri().path());
        return Err(Failure(StatusCode::UNAUTHORIZED, "Unauthorized".into()));
    }
    Ok(next.run(request).await)
}
