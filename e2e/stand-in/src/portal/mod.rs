//! The portal: logged-in users' requests, passed on to each environment's admin service.

mod directory;
mod environments;
mod login;
mod login_method;
mod oidc;
mod state;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::response::Html;
use axum::routing::{get, post, put};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};

use self::login_method::LoginMethod;
use self::state::{Portal, Shared, User, authored, denied};
use crate::admin_service::insert_app;
use crate::server::Server;
use crate::web::{Answer, Failure, bad_request, field, header_text};

const NAMESPACE: &str = "/apps/{app}/envs/{env}/clusters/{cluster}/namespaces/{namespace}";

/// The app, environment, cluster and namespace in a request's path.
type NamespacePath = Path<[String; 4]>;

pub async fn routes(server: Arc<Server>) -> Result<Router> {
    let portal = Arc::new(Portal::new(server).await?);
    Ok(Router::new()
        .route("/", get(Html("<h1>Apollo stand-in</h1><p>You are logged in. This is not Apollo and has no pages.</p>")))
        .route("/user", get(async |Extension(User(name))| Json(json!({"userId": name}))))
        .route("/users", get(search_users))
        .route("/permissions/root", get(root_permission))
        .route("/envs", get(envs))
        .route("/system-info", get(system_info))
        .route("/apps", post(create_app))
        .route("/apps/{app}", get(app))
        .route("/envs/{env}/releases/{id}/rollback", put(roll_back))
        .route("/apps/envs/{env}", post(create_app_in))
        .route(&format!("{NAMESPACE}/items"), get(list_items))
        .route(&format!("{NAMESPACE}/item"), post(create_item).put(update_item))
        .route(&format!("{NAMESPACE}/releases"), post(publish))
        // Unknown paths lead to the login too, which is why only `/health` makes an honest probe.
        .fallback(StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(portal.clone(), login::require))
        .route(
            "/openapi/v1/envs/{env}/apps/{app}/clusters/{cluster}/namespaces/{namespace}/items",
            post(create_item_by_token),
        )
        .route("/signin", get(login::page).post(login::sign_in))
        .route("/oauth2/authorization/{registration}", get(login::authorize))
        .with_state(portal))
}

async fn search_users(State(portal): Shared, Query(query): Query<HashMap<String, String>>) -> Answer {
    let LoginMethod::Ldap(directory) = &portal.login_method else {
        return Err(Failure(StatusCode::NOT_FOUND, "The stand-in searches for users only in a directory.".into()));
    };
    let keyword = query.get("keyword").ok_or_else(|| bad_request("keyword is required"))?;
    Ok(Json(directory.search_users(keyword).await?.into()))
}

async fn root_permission(State(portal): Shared, Extension(user): Extension<User>) -> Answer {
    Ok(Json(json!({"hasPermission": portal.is_super_admin(&user)?})))
}

async fn envs(State(portal): Shared) -> Json<Value> {
    Json(portal.environments.iter().filter(|it| it.is_active()).map(|it| it.name.as_str()).collect())
}

async fn system_info(State(portal): Shared, Extension(user): Extension<User>) -> Answer {
    if !portal.is_super_admin(&user)? {
        return Err(denied());
    }
    let mut environments = Vec::new();
    for environment in &portal.environments {
        environments.push(environment.describe().await);
    }
    Ok(Json(json!({"environments": environments})))
}

async fn app(State(portal): Shared, Path(app): Path<String>) -> Answer {
    let sql = "SELECT AppId AS appId, Name AS name, OrgId AS orgId, OwnerName AS ownerName FROM App WHERE AppId = ? AND IsDeleted = 0";
    Ok(Json(portal.server.database.objects(sql, &[&app]).await?.pop().unwrap_or_default()))
}

async fn create_app(State(portal): Shared, Extension(User(user)): Extension<User>, Json(body): Json<Value>) -> Answer {
    let mut body = authored(&body, &user);
    // Apollo's portal takes the address from the owner's account.
    body["ownerEmail"] = "owner@example.com".into();
    let owner = field(&body, "ownerName")?;
    let owner_exists = match &portal.login_method {
        LoginMethod::Ldap(directory) => directory.search_users(owner).await?.iter().any(|it| it["userId"] == owner),
        _ => portal.server.database.row::<1>("SELECT Id FROM Users WHERE Username = ?", &[owner]).await?.is_some(),
    };
    if !owner_exists {
        return Err(bad_request("Application's owner not exist."));
    }
    insert_app(&portal.server, &body, &[]).await?;
    for environment in portal.environments.iter().filter(|it| it.is_active()) {
        // Apollo only logs this failure.
        if let Err(Failure(status, message)) = environment.call(Method::POST, "/apps", &body).await {
            println!("Create app failed in {}: {status} {message}", environment.name);
        }
    }
    Ok(Json(body))
}

async fn create_app_in(
    State(portal): Shared,
    user: Extension<User>,
    Path(env): Path<String>,
    body: Json<Value>,
) -> Answer {
    portal.environment(&env)?.call(Method::POST, "/apps", &authored(&body, &user.0.0)).await
}

async fn list_items(State(portal): Shared, Path(target): NamespacePath) -> Answer {
    portal.call(&target, Method::GET, "items", &Value::Null).await
}

async fn create_item(
    State(portal): Shared,
    user: Extension<User>,
    Path(target): NamespacePath,
    body: Json<Value>,
) -> Answer {
    portal.change(&user, &target, Method::POST, "items", &body).await
}

async fn update_item(
    State(portal): Shared,
    user: Extension<User>,
    Path(target): NamespacePath,
    body: Json<Value>,
) -> Answer {
    portal.change(&user, &target, Method::PUT, &format!("items/{}", body["id"].as_u64().unwrap_or(0)), &body).await
}

async fn publish(
    State(portal): Shared,
    user: Extension<User>,
    Path(target): NamespacePath,
    body: Json<Value>,
) -> Answer {
    let query = query_of(&[("name", field(&body, "releaseTitle")?), ("operator", &user.0.0)]);
    portal.change(&user, &target, Method::POST, &format!("releases?{query}"), &Value::Null).await
}

async fn roll_back(State(portal): Shared, user: Extension<User>, Path([env, id]): Path<[String; 2]>) -> Answer {
    let path = format!("/releases/{id}/rollback?{}", query_of(&[("operator", &user.0.0)]));
    portal.environment(&env)?.call(Method::PUT, &path, &Value::Null).await
}

/// The Open API's route for a new item. The whole header `Authorization` is the token.
async fn create_item_by_token(
    State(portal): Shared,
    headers: HeaderMap,
    Path(path): NamespacePath,
    body: Json<Value>,
) -> Answer {
    let ([env, app, cluster, namespace], token) = (path, header_text(&headers, "authorization").unwrap_or_default());
    let consumers = "SELECT ConsumerId FROM ConsumerToken WHERE Token = ? AND Expires > NOW() AND IsDeleted = 0";
    if portal.server.database.row::<1>(consumers, &[token]).await?.is_none() {
        return Err(Failure(StatusCode::UNAUTHORIZED, "Unauthorized".into()));
    }
    let roles = format!("SELECT RoleId FROM ConsumerRole WHERE ConsumerId IN ({consumers}) AND IsDeleted = 0");
    let target = [app, env, cluster, namespace];
    if !portal.permits(&roles, token, &target, "items").await? {
        return Err(denied());
    }
    portal.call(&target, Method::POST, "items", &authored(&body, field(&body, "dataChangeCreatedBy")?)).await
}

fn query_of(pairs: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
