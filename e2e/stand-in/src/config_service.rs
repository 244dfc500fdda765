//! The config service and meta server.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::broadcast::error::RecvError;

use crate::access::{Access, require_signature};
use crate::release_messages::ReleaseMessages;
use crate::releases::{Release, Releases};
use crate::server::Server;
use crate::web::{Answer, Failure, bad_request};

type Parameters = Query<HashMap<String, String>>;
/// The app, cluster and namespace in a request's path.
type NamespacePath = Path<[String; 3]>;

pub async fn routes(server: Arc<Server>) -> Result<Router> {
    for service in ["config", "admin"] {
        println!("Advertising as {service} service: {:?}", advertised(&server, service)?);
    }
    let messages = ReleaseMessages::start(server.clone()).await?;
    let access = Access::start(server.clone()).await?;
    let releases = Releases::start(server.clone(), access.clone(), messages.subscribe())?;
    Ok(Router::new()
        .route("/configs/{appId}/{clusterName}/{namespace}", get(configs))
        .route("/configfiles/{app}/{cluster}/{namespace}", get(properties_file))
        .route("/configfiles/json/{app}/{cluster}/{namespace}", get(json_file))
        .route("/notifications/v2", get(notifications).with_state((server.clone(), messages, access.clone())))
        .route_layer(from_fn_with_state(access, require_signature))
        .route("/services/{service}", get(services).with_state(server))
        .with_state(releases))
}

fn advertised(server: &Server, service: &str) -> Result<Vec<String>> {
    server.settings.list(&format!("apollo.{service}-service.url"))
}

async fn services(State(server): State<Arc<Server>>, Path(service): Path<String>) -> Answer {
    let name = format!("apollo-{service}service");
    let instance = |url| json!({"appName": name, "instanceId": format!("{name}:{url}"), "homepageUrl": url});
    Ok(Json(advertised(&server, &service)?.into_iter().map(instance).collect()))
}

async fn release(releases: &Releases, [app, cluster, namespace]: &[String; 3]) -> Answer<Release> {
    let found = releases.find(app, cluster, namespace.trim_end_matches(".properties")).await?;
    found.ok_or_else(|| Failure(StatusCode::NOT_FOUND, format!("{app} has no release")))
}

async fn configs(
    State(releases): State<Arc<Releases>>,
    Path(target): NamespacePath,
    Query(query): Parameters,
) -> Answer<Response> {
    let Release { key, cluster, values } = release(&releases, &target).await?;
    if query.get("releaseKey") == Some(&key) {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    let [app, _, namespace] = target;
    let body = json!({"appId": app, "cluster": cluster, "namespaceName": namespace, "configurations": values, "releaseKey": key});
    Ok(Json(body).into_response())
}

async fn json_file(State(releases): State<Arc<Releases>>, Path(target): NamespacePath) -> Answer {
    Ok(Json(release(&releases, &target).await?.values.into()))
}

async fn properties_file(State(releases): State<Arc<Releases>>, Path(target): NamespacePath) -> Answer<String> {
    let values = release(&releases, &target).await?.values;
    Ok(values.iter().map(|(key, value)| format!("{key}={}\n", value.as_str().unwrap_or_default())).collect())
}

async fn notifications(
    State((server, messages, access)): State<(Arc<Server>, Arc<ReleaseMessages>, Arc<Access>)>,
    Query(query): Parameters,
) -> Answer<Response> {
    let parameter = |name: &str| query.get(name).ok_or_else(|| bad_request(format!("{name} is required")));
    let (app, cluster) = (parameter("appId")?, parameter("cluster")?);
    let known: Vec<Value> = serde_json::from_str(parameter("notifications")?).unwrap_or_default();
    let mut watched = HashMap::new();
    for entry in &known {
        let Some(namespace) = entry["namespaceName"].as_str() else { continue };
        let id = entry["notificationId"].as_i64().unwrap_or(-1);
        for app in [app].into_iter().chain(&access.public_owner(app, namespace)) {
            watched
                .extend([cluster, "default"].map(|cluster| (format!("{app}+{cluster}+{namespace}"), (namespace, id))));
        }
    }
    if watched.is_empty() {
        return Err(bad_request("Invalid format of notifications"));
    }
    let notify = |namespace: &str, key: &str, id: i64| {
        let messages = json!({"details": {key: id}});
        Json(json!([{"namespaceName": namespace, "notificationId": id, "messages": messages}])).into_response()
    };

    // Subscribing first, so that no message falls between the look and the wait.
    let mut scanned = messages.subscribe();
    for (key, (namespace, known)) in &watched {
        if let Some(id) = messages.latest(key).filter(|id| id > known) {
            return Ok(notify(namespace, key, id));
        }
    }
    let next = async {
        loop {
            match scanned.recv().await {
                Ok((id, key)) if let Some((namespace, _)) = watched.get(&key) => {
                    return Some(notify(namespace, &key, id));
                }
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    };
    let seconds = server.settings.get("long.polling.timeout")?.and_then(|seconds| seconds.parse().ok());
    let limit = Duration::from_secs(seconds.filter(|seconds| (1..=90).contains(seconds)).unwrap_or(60));
    Ok(tokio::time::timeout(limit, next).await.ok().flatten().unwrap_or(StatusCode::NOT_MODIFIED.into_response()))
}
