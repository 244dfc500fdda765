//! Publishing, and rolling back. The stand-in has no gray releases.

use anyhow::Result;
use axum::Json;
use axum::extract::{Path, State};
use serde_json::Value;

use super::items::{edited_values, lock_holder};
use super::store::{
    BASE, BY, IN_NAMESPACE, NamespacePath, Parameters, Shared, first, namespace_id, not_found, or_empty, page,
    parameter,
};
use crate::server::Server;
use crate::web::{Answer, bad_request, field};

const RELEASE: &str = "ReleaseKey AS releaseKey, Name AS name, AppId AS appId, ClusterName AS clusterName, \
                       NamespaceName AS namespaceName, Configurations AS configurations, IsAbandoned AS isAbandoned";
const NEW_MESSAGE: &str = "INSERT INTO ReleaseMessage (Message) VALUES (?)";

async fn newest(
    server: &Server,
    [app, cluster, namespace]: &[String; 3],
    condition: &str,
    limit: &str,
) -> Result<Vec<Value>> {
    let sql = format!(
        "SELECT {BASE}, {RELEASE} FROM `Release` WHERE {IN_NAMESPACE} AND {condition} ORDER BY Id DESC {limit}"
    );
    server.database.objects(&sql, &[app, cluster, namespace]).await
}

pub async fn latest(State(server): Shared, Path(path): NamespacePath) -> Answer<String> {
    Ok(or_empty(newest(&server, &path, "IsAbandoned = 0", "LIMIT 1").await?.pop()))
}

pub async fn all(State(server): Shared, Path(path): NamespacePath, query: Parameters) -> Answer {
    Ok(Json(newest(&server, &path, "TRUE", &page(&query)).await?.into()))
}

pub async fn get(State(server): Shared, Path(id): Path<String>) -> Answer {
    let sql = format!("SELECT {BASE}, {RELEASE} FROM `Release` WHERE Id = ? AND IsDeleted = 0");
    first(&server, &sql, &[&id]).await?.map(Json).ok_or_else(|| not_found("release"))
}

/// It makes a new release even when nothing has changed.
pub async fn publish(State(server): Shared, Path(path): NamespacePath, query: Parameters) -> Answer {
    let (name, by, id) =
        (parameter(&query, "name")?, parameter(&query, "operator")?, namespace_id(&server, &path).await?);
    if lock_holder(&server, &id).await?.is_some_and(|holder| holder == by)
        && query.get("isEmergencyPublish").is_none_or(|it| it != "true")
    {
        return Err(bad_request("Config can not be published by yourself."));
    }
    let (values, key) =
        (edited_values(&server, &id).await?.to_string(), format!("stand-in-{:016x}", rand::random::<u64>()));
    let (message, [app, cluster, namespace]) = (path.join("+"), &path);
    let release = format!(
        "INSERT INTO `Release` SET ReleaseKey = ?, Name = ?, AppId = ?, ClusterName = ?, NamespaceName = ?, Configurations = ?, {BY}"
    );
    let history = "INSERT INTO ReleaseHistory (AppId, ClusterName, NamespaceName, BranchName, ReleaseId, OperationContext) \
                   VALUES (?, ?, ?, ?, LAST_INSERT_ID(), '{}')";
    let statements: [(&str, &[&str]); 4] = [
        (&release, &[&key, name, app, cluster, namespace, &values, by, by]),
        (history, &[app, cluster, namespace, cluster]),
        ("DELETE FROM NamespaceLock WHERE NamespaceId = ?", &[&id]),
        (NEW_MESSAGE, &[&message]),
    ];
    server.database.write(&statements).await?;
    delete_older_messages(&server, &message).await?;
    newest(&server, &path, &format!("ReleaseKey = '{key}'"), "")
        .await?
        .pop()
        .map(Json)
        .ok_or_else(|| not_found("release"))
}

pub async fn roll_back(State(server): Shared, Path(id): Path<String>, query: Parameters) -> Answer<()> {
    let Json(release) = get(State(server.clone()), Path(id.clone())).await?;
    let path = [field(&release, "appId")?, field(&release, "clusterName")?, field(&release, "namespaceName")?]
        .map(String::from);
    if release["isAbandoned"] == true || newest(&server, &path, "IsAbandoned = 0", "LIMIT 2").await?.len() < 2 {
        return Err(bad_request("the release is not active, or is the only active one"));
    }
    let (sql, message) =
        ("UPDATE `Release` SET IsAbandoned = 1, DataChange_LastModifiedBy = ? WHERE Id = ?", path.join("+"));
    server.database.write(&[(sql, &[parameter(&query, "operator")?, &id]), (NEW_MESSAGE, &[&message])]).await?;
    Ok(delete_older_messages(&server, &message).await?)
}

/// Apollo keeps only a namespace's newest message, which leaves gaps among the ids.
async fn delete_older_messages(server: &Server, message: &str) -> Result<()> {
    let ids =
        server.database.rows("SELECT Id FROM ReleaseMessage WHERE Message = ? ORDER BY Id DESC", &[message]).await?;
    for [id] in ids.iter().skip(1) {
        server.database.write(&[("DELETE FROM ReleaseMessage WHERE Id = ?", &[id])]).await?;
    }
    Ok(())
}
