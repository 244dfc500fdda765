//! A namespace's items, and the lock that keeps their editor from publishing them.

use anyhow::Result;
use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Map, Value, json};

use super::store::{
    BASE, BY, IN_NAMESPACE, NamespacePath, Shared, find_namespace, first, namespace_id, not_found, or_empty,
    soft_delete,
};
use crate::server::Server;
use crate::web::{Answer, bad_request, field};

const ITEM: &str =
    "NamespaceId AS namespaceId, `Key` AS `key`, `Value` AS `value`, Comment AS comment, LineNum AS lineNum";

async fn items(server: &Server, namespace_id: &str) -> Result<Vec<Value>> {
    let sql = format!("SELECT {BASE}, {ITEM} FROM Item WHERE NamespaceId = ? AND IsDeleted = 0 ORDER BY LineNum, Id");
    server.database.objects(&sql, &[namespace_id]).await
}

/// What a publish would release now. Of two items with one key, the later wins.
pub async fn edited_values(server: &Server, namespace_id: &str) -> Result<Value> {
    let entry = |item: Value| {
        Some((item["key"].as_str().filter(|key| !key.is_empty())?.to_owned(), item.get("value")?.clone()))
    };
    Ok(items(server, namespace_id).await?.into_iter().filter_map(entry).collect::<Map<_, _>>().into())
}

pub async fn list(State(server): Shared, Path(path): NamespacePath) -> Answer {
    let Some(namespace) = find_namespace(&server, &path).await? else { return Ok(Json(json!([]))) };
    Ok(Json(items(&server, &namespace["id"].to_string()).await?.into()))
}

pub async fn deleted(State(server): Shared, Path(path): NamespacePath) -> Answer {
    let ([app, cluster, namespace], id) = (&path, namespace_id(&server, &path).await?);
    let since = format!(
        "SELECT IFNULL(MAX(DataChange_CreatedTime), 0) FROM `Release` WHERE {IN_NAMESPACE} AND IsAbandoned = 0"
    );
    let sql = format!(
        "SELECT {BASE}, {ITEM} FROM Item WHERE NamespaceId = ? AND IsDeleted AND DataChange_LastTime >= ({since}) \
         ORDER BY DataChange_LastTime DESC, Id DESC"
    );
    Ok(Json(server.database.objects(&sql, &[&id, app, cluster, namespace]).await?.into()))
}

pub async fn create(State(server): Shared, Path(path): NamespacePath, Json(mut item): Json<Value>) -> Answer {
    let id = namespace_id(&server, &path).await?;
    if items(&server, &id).await?.iter().any(|existing| existing["key"] == item["key"]) {
        return Err(bad_request(format!("item already exists for itemKey:{}", item["key"])));
    }
    item["namespaceId"] = json!(id.parse::<u64>().ok());
    let set = json!({"createItems": [item], "dataChangeLastModifiedBy": item["dataChangeLastModifiedBy"]});
    change(State(server), Path(path), Json(set)).await.map(|()| Json(item))
}

pub async fn update(State(server): Shared, Path(path): Path<[String; 4]>, Json(mut item): Json<Value>) -> Answer {
    let [app, cluster, namespace, id] = path;
    item["id"] = json!(id.parse::<u64>().ok());
    let set = json!({"updateItems": [item], "dataChangeLastModifiedBy": item["dataChangeLastModifiedBy"]});
    change(State(server), Path([app, cluster, namespace]), Json(set)).await.map(|()| Json(item))
}

/// Nothing here checks that a created key is new.
pub async fn change(State(server): Shared, Path(path): NamespacePath, Json(set): Json<Value>) -> Answer<()> {
    let (namespace, by) = (namespace_id(&server, &path).await?, field(&set, "dataChangeLastModifiedBy")?);
    if let Some(holder) = lock_holder(&server, &namespace).await?.filter(|holder| holder != by) {
        return Err(bad_request(format!("namespace:{} is modified by {holder}", path[2])));
    }
    let (existing, mut statements) = (items(&server, &namespace).await?, Vec::<(String, Vec<String>)>::new());
    let list = |name: &str| set[name].as_array().into_iter().flatten();
    let text = |item: &Value, name: &str| item[name].as_str().unwrap_or_default().to_owned();
    let id_of = |item: &Value| {
        existing
            .iter()
            .find(|it| it["id"] == item["id"])
            .map(|it| it["id"].to_string())
            .ok_or_else(|| not_found("item"))
    };
    let value_limit =
        server.settings.get("item.value.length.limit")?.and_then(|limit| limit.parse().ok()).unwrap_or(20_000);
    for (name, limit) in [("key", 128), ("value", value_limit)] {
        if list("createItems").chain(list("updateItems")).any(|item| text(item, name).encode_utf16().count() > limit) {
            return Err(bad_request(format!("{name} too long. length limit:{limit}")));
        }
    }
    for (place, item) in list("createItems").enumerate() {
        if item["namespaceId"].as_u64() != namespace.parse().ok() {
            return Err(bad_request("invalid request, item and namespace do not match!"));
        }
        let line = item["lineNum"].as_u64().filter(|line| *line > 0).unwrap_or((existing.len() + place + 1) as u64);
        let sql = format!(
            "INSERT INTO Item SET NamespaceId = {namespace}, LineNum = {line}, `Key` = ?, `Value` = ?, Comment = ?, {BY}"
        );
        statements
            .push((sql, vec![text(item, "key"), text(item, "value"), text(item, "comment"), by.into(), by.into()]));
    }
    for item in list("updateItems") {
        let (line, id) = (item["lineNum"].as_u64().unwrap_or_default(), id_of(item)?);
        let sql = format!(
            "UPDATE Item SET LineNum = {line}, `Value` = ?, Comment = ?, DataChange_LastModifiedBy = ? WHERE Id = {id}"
        );
        statements.push((sql, vec![text(item, "value"), text(item, "comment"), by.into()]));
    }
    for item in list("deleteItems") {
        statements
            .push((format!("UPDATE Item SET {} WHERE Id = {}", soft_delete(&server), id_of(item)?), vec![by.into()]));
    }
    let rows: Vec<Vec<_>> = statements.iter().map(|(_, row)| row.iter().map(String::as_str).collect()).collect();
    server
        .database
        .write(&Vec::from_iter(statements.iter().zip(&rows).map(|((sql, _), row)| (sql.as_str(), row.as_slice()))))
        .await?;
    update_lock(&server, &path, &namespace, by).await
}

pub async fn lock(State(server): Shared, Path(path): NamespacePath) -> Answer<String> {
    let holder = lock_holder(&server, &namespace_id(&server, &path).await?).await?;
    Ok(or_empty(holder.map(|holder| json!({"dataChangeCreatedBy": holder}))))
}

pub async fn lock_holder(server: &Server, namespace_id: &str) -> Answer<Option<String>> {
    if !has_lock_switch(server)? {
        return Ok(None);
    }
    let sql = "SELECT DataChange_CreatedBy FROM NamespaceLock WHERE NamespaceId = ?";
    Ok(server.database.row(sql, &[namespace_id]).await?.map(|[holder]| holder))
}

/// The editor holds the lock for as long as the items differ from the active release.
async fn update_lock(server: &Server, [app, cluster, name]: &[String; 3], namespace_id: &str, by: &str) -> Answer<()> {
    if !has_lock_switch(server)? {
        return Ok(());
    }
    let sql = format!(
        "SELECT Configurations FROM `Release` WHERE {IN_NAMESPACE} AND IsAbandoned = 0 ORDER BY Id DESC LIMIT 1"
    );
    let release = first(server, &sql, &[app, cluster, name]).await?;
    let published = release.and_then(|it| it["Configurations"].as_str()?.parse().ok()).unwrap_or(json!({}));
    let (take, row) = (format!("INSERT INTO NamespaceLock SET NamespaceId = ?, {BY}"), [namespace_id, by, by]);
    let statements = [("DELETE FROM NamespaceLock WHERE NamespaceId = ?", &row[..1]), (&take, &row[..])];
    let count = if edited_values(server, namespace_id).await? == published { 1 } else { 2 };
    Ok(server.database.write(&statements[..count]).await?)
}

fn has_lock_switch(server: &Server) -> Result<bool> {
    Ok(server.settings.get("namespace.lock.switch")?.as_deref() == Some("true"))
}
