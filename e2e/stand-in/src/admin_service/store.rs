//! What the admin service's handlers share: their extractors, and the parts of their SQL.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde_json::Value;

use crate::server::Server;
use crate::web::{Answer, Failure, bad_request};

pub type Shared = State<Arc<Server>>;
pub type Parameters = Query<HashMap<String, String>>;
/// The app, cluster and namespace in a request's path.
pub type NamespacePath = Path<[String; 3]>;

/// The columns that every object has.
pub const BASE: &str = "Id AS id, DataChange_CreatedBy AS dataChangeCreatedBy, DataChange_LastModifiedBy AS dataChangeLastModifiedBy, \
                        DATE_FORMAT(DataChange_CreatedTime, '%Y-%m-%dT%H:%i:%s.000+0000') AS dataChangeCreatedTime";
/// Sets a row's authors from two parameters.
pub const BY: &str = "DataChange_CreatedBy = ?, DataChange_LastModifiedBy = ?";
pub const IN_NAMESPACE: &str = "AppId = ? AND ClusterName = ? AND NamespaceName = ? AND IsDeleted = 0";

pub fn not_found(what: &str) -> Failure {
    Failure(StatusCode::NOT_FOUND, format!("{what} not found"))
}

/// A required query parameter. Apollo answers 500 without one.
pub fn parameter<'a>(Query(query): &'a Parameters, name: &str) -> Answer<&'a str> {
    let missing = || Failure(StatusCode::INTERNAL_SERVER_ERROR, format!("Required parameter '{name}' is not present"));
    query.get(name).map(String::as_str).ok_or_else(missing)
}

/// The `LIMIT` of a paged route.
pub fn page(Query(query): &Parameters) -> String {
    let number = |name: &str, default: u32| query.get(name).and_then(|text| text.parse().ok()).unwrap_or(default);
    format!("LIMIT {} OFFSET {}", number("size", 10), u64::from(number("page", 0)) * u64::from(number("size", 10)))
}

/// The assignments of a soft delete, whose one parameter is the operator.
pub fn soft_delete(server: &Server) -> String {
    let time = if server.settings.version >= (2, 0, 0) { ", DeletedAt = UNIX_TIMESTAMP(NOW(3)) * 1000" } else { "" };
    format!("IsDeleted = 1{time}, DataChange_LastModifiedBy = ?")
}

pub async fn first(server: &Server, sql: &str, params: &[&str]) -> Answer<Option<Value>> {
    Ok(server.database.objects(sql, params).await?.into_iter().next())
}

pub async fn find_namespace(server: &Server, [app, cluster, namespace]: &[String; 3]) -> Answer<Option<Value>> {
    let sql = format!("SELECT {BASE}, NamespaceName AS namespaceName FROM Namespace WHERE {IN_NAMESPACE}");
    first(server, &sql, &[app, cluster, namespace]).await
}

pub async fn namespace_id(server: &Server, path: &[String; 3]) -> Answer<String> {
    let found = find_namespace(server, path).await?.map(|namespace| namespace["id"].to_string());
    found.ok_or_else(|| bad_request(format!("namespace not exist for {}", path.join("+"))))
}

/// The body of a route that answers with nothing when there is no such object.
pub fn or_empty(object: Option<Value>) -> String {
    object.map(|object| object.to_string()).unwrap_or_default()
}
