//! Apps, their clusters, and their namespaces.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::store::{
    BASE, BY, NamespacePath, Parameters, Shared, find_namespace, first, not_found, page, parameter, soft_delete,
};
use crate::server::Server;
use crate::web::{Answer, Failure, bad_request, field};

const APP: &str = "AppId AS appId, Name AS name, OrgId AS orgId, OrgName AS orgName, OwnerName AS ownerName, OwnerEmail AS ownerEmail";
const DETAILS: &str = "Name = ?, OrgId = ?, OrgName = ?, OwnerName = ?, OwnerEmail = ?";
const NEW_NAMESPACE: &str = "INSERT INTO Namespace (AppId, ClusterName, NamespaceName)";

pub async fn list(State(server): Shared, query: Parameters) -> Answer {
    let sql = format!("SELECT {BASE}, {APP} FROM App WHERE IsDeleted = 0 ORDER BY Id {}", page(&query));
    Ok(Json(server.database.objects(&sql, &[]).await?.into()))
}

pub async fn get(State(server): Shared, Path(app): Path<String>) -> Answer {
    find(&server, &app).await?.map(Json).ok_or_else(|| not_found("app"))
}

async fn find(server: &Server, app: &str) -> Answer<Option<Value>> {
    first(server, &format!("SELECT {BASE}, {APP} FROM App WHERE AppId = ? AND IsDeleted = 0"), &[app]).await
}

fn details(body: &Value) -> Answer<Vec<&str>> {
    ["name", "orgId", "orgName", "ownerName", "ownerEmail"].iter().map(|name| field(body, name)).collect()
}

/// Stores a new app and its default namespace, which both databases hold, along with more statements about its id.
pub async fn insert_app(server: &Server, body: &Value, more: &[&str]) -> Answer<()> {
    let (app, by) = (field(body, "appId")?, field(body, "dataChangeCreatedBy")?);
    if find(server, app).await?.is_some() {
        return Err(bad_request(format!("app already exists for appId:{app}")));
    }
    let (sql, row, id) = (
        format!("INSERT INTO App SET {DETAILS}, AppId = ?, {BY}"),
        [details(body)?, vec![app, by, by]].concat(),
        [app],
    );
    let mut statements: Vec<(&str, &[&str])> =
        vec![(&sql, &row), ("INSERT INTO AppNamespace (AppId, Name) VALUES (?, 'application')", &id)];
    statements.extend(more.iter().map(|sql| (*sql, id.as_slice())));
    Ok(server.database.write(&statements).await?)
}

pub async fn create(State(server): Shared, Json(body): Json<Value>) -> Answer {
    let namespace = format!("{NEW_NAMESPACE} VALUES (?, 'default', 'application')");
    insert_app(&server, &body, &["INSERT INTO Cluster (AppId, Name) VALUES (?, 'default')", &namespace]).await?;
    get(State(server), Path(field(&body, "appId")?.into())).await
}

pub async fn update(State(server): Shared, Path(app): Path<String>, Json(body): Json<Value>) -> Answer<()> {
    find(&server, &app).await?.filter(|_| body["appId"] == app).ok_or_else(|| bad_request("app not exists"))?;
    let sql = format!("UPDATE App SET {DETAILS} WHERE AppId = ? AND IsDeleted = 0");
    Ok(server.database.write(&[(&sql, &[details(&body)?, vec![&app]].concat())]).await?)
}

pub async fn delete(State(server): Shared, Path(app): Path<String>, query: Parameters) -> Answer<()> {
    find(&server, &app).await?.ok_or_else(|| not_found("app"))?;
    let (row, set) = ([parameter(&query, "operator")?, &app], soft_delete(&server));
    let tables = ["App", "Cluster", "AppNamespace", "Namespace", "Release"];
    let statements = tables.map(|table| format!("UPDATE `{table}` SET {set} WHERE AppId = ? AND IsDeleted = 0"));
    Ok(server.database.write(&statements.each_ref().map(|sql| (sql.as_str(), row.as_slice()))).await?)
}

pub async fn clusters(State(server): Shared, Path(app): Path<String>) -> Answer {
    let sql =
        format!("SELECT {BASE}, Name AS name FROM Cluster WHERE AppId = ? AND ParentClusterId = 0 AND IsDeleted = 0");
    Ok(Json(server.database.objects(&sql, &[&app]).await?.into()))
}

pub async fn create_cluster(State(server): Shared, Json(body): Json<Value>) -> Answer {
    let (app, name, by) = (field(&body, "appId")?, field(&body, "name")?, field(&body, "dataChangeCreatedBy")?);
    require_new(&server, "Cluster", app, name).await?;
    let copies = format!("{NEW_NAMESPACE} SELECT AppId, ?, Name FROM AppNamespace WHERE AppId = ? AND IsDeleted = 0");
    let cluster = format!("INSERT INTO Cluster SET AppId = ?, Name = ?, {BY}");
    server.database.write(&[(&cluster, &[app, name, by, by]), (&copies, &[name, app])]).await?;
    Ok(Json(body.clone()))
}

pub async fn definitions(State(server): Shared, Path(app): Path<String>) -> Answer {
    let sql = "SELECT Name AS name, Format AS format, IsPublic AS isPublic FROM AppNamespace WHERE AppId = ? AND IsDeleted = 0";
    Ok(Json(server.database.objects(sql, &[&app]).await?.into()))
}

/// As in Apollo, nothing keeps two apps from defining the same public name.
pub async fn define(State(server): Shared, Json(body): Json<Value>) -> Answer {
    let (app, name, by) = (field(&body, "appId")?, field(&body, "name")?, field(&body, "dataChangeCreatedBy")?);
    require_new(&server, "AppNamespace", app, name).await?;
    require_room(&server, app).await?;
    let definition = format!(
        "INSERT INTO AppNamespace SET AppId = ?, Name = ?, Format = ?, IsPublic = {}, {BY}",
        body["isPublic"] == true
    );
    let copies = format!("{NEW_NAMESPACE} SELECT AppId, Name, ? FROM Cluster WHERE AppId = ? AND IsDeleted = 0");
    server
        .database
        .write(&[(&definition, &[app, name, field(&body, "format")?, by, by]), (&copies, &[name, app])])
        .await?;
    Ok(Json(body.clone()))
}

/// As in Apollo, a namespace too many is a server error.
async fn require_room(server: &Server, app: &str) -> Answer<()> {
    let is_limited = server.settings.get("namespace.num.limit.enabled")?.is_some_and(|it| it == "true");
    let limit = server.settings.get("namespace.num.limit")?.and_then(|limit| limit.parse().ok()).unwrap_or(200);
    let sql = "SELECT Id FROM Namespace WHERE AppId = ? AND ClusterName = 'default' AND IsDeleted = 0";
    let count = server.database.rows::<1>(sql, &[app]).await?.len();
    if is_limited && count >= limit {
        let message = format!("namespace[appId = {app}, cluster= default] nowCount= {count}, maxCount ={limit}");
        return Err(Failure(StatusCode::INTERNAL_SERVER_ERROR, message));
    }
    Ok(())
}

async fn require_new(server: &Server, table: &str, app: &str, name: &str) -> Answer<()> {
    let sql = format!("SELECT Id FROM {table} WHERE AppId = ? AND Name = ? AND IsDeleted = 0");
    first(server, &sql, &[app, name]).await?.map_or(Ok(()), |_| Err(bad_request(format!("{table} already exists"))))
}

pub async fn count_associations(State(server): Shared, Path(name): Path<String>) -> Answer {
    let owner = server
        .database
        .row("SELECT AppId FROM AppNamespace WHERE Name = ? AND IsPublic AND IsDeleted = 0", &[&name])
        .await?;
    let [owner] = owner.ok_or_else(|| bad_request("Public appNamespace not exists"))?;
    let sql = "SELECT Id FROM Namespace WHERE NamespaceName = ? AND AppId <> ? AND IsDeleted = 0";
    Ok(Json(json!(server.database.rows::<1>(sql, &[&name, &owner]).await?.len())))
}

pub async fn namespaces(State(server): Shared, Path([app, cluster]): Path<[String; 2]>) -> Answer {
    let sql = "SELECT Id AS id, NamespaceName AS namespaceName FROM Namespace WHERE AppId = ? AND ClusterName = ? AND IsDeleted = 0";
    Ok(Json(server.database.objects(sql, &[&app, &cluster]).await?.into()))
}

pub async fn namespace(State(server): Shared, Path(path): NamespacePath) -> Answer {
    find_namespace(&server, &path).await?.map(Json).ok_or_else(|| not_found("namespace"))
}

/// As in Apollo, nothing checks that the app, the cluster or the public namespace exists.
pub async fn associate(State(server): Shared, Json(body): Json<Value>) -> Answer {
    let row = [field(&body, "appId")?, field(&body, "clusterName")?, field(&body, "namespaceName")?];
    if find_namespace(&server, &row.map(Into::into)).await?.is_some() {
        return Err(bad_request("namespace already exists"));
    }
    server.database.write(&[(&format!("{NEW_NAMESPACE} VALUES (?, ?, ?)"), &row)]).await?;
    Ok(Json(body.clone()))
}
