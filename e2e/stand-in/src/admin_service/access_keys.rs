//! An app's access keys. They all enforce, because the stand-in has no mode that only observes.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::Value;

use super::store::{BASE, BY, Parameters, Shared, not_found, parameter, soft_delete};
use crate::server::Server;
use crate::web::{Answer, bad_request, field};

const KEY_LIMIT: usize = 5;

async fn keys(server: &Server, app: &str) -> Answer<Vec<Value>> {
    let sql = format!(
        "SELECT {BASE}, Secret AS secret, IsEnabled AS enabled FROM AccessKey WHERE AppId = ? AND IsDeleted = 0"
    );
    Ok(server.database.objects(&sql, &[app]).await?)
}

async fn key(server: &Server, app: &str, id: &str) -> Answer<Value> {
    let found = keys(server, app).await?.into_iter().find(|key| key["id"].as_u64() == id.parse().ok());
    found.ok_or_else(|| bad_request("accessKey not exist."))
}

pub async fn list(State(server): Shared, Path(app): Path<String>) -> Answer {
    Ok(Json(keys(&server, &app).await?.into()))
}

pub async fn create(State(server): Shared, Path(app): Path<String>, Json(body): Json<Value>) -> Answer {
    if keys(&server, &app).await?.len() >= KEY_LIMIT {
        return Err(bad_request("AccessKeys count limit exceeded"));
    }
    let by = field(&body, "dataChangeCreatedBy")?;
    let sql = format!("INSERT INTO AccessKey SET AppId = ?, Secret = ?, IsEnabled = {}, {BY}", body["enabled"] == true);
    server.database.write(&[(&sql, &[&app, field(&body, "secret")?, by, by])]).await?;
    Ok(Json(body.clone()))
}

pub async fn switch(
    State(server): Shared,
    Path([app, id, switch]): Path<[String; 3]>,
    query: Parameters,
) -> Answer<()> {
    let is_enabled = ["disable", "enable"].iter().position(|word| *word == switch).ok_or_else(|| not_found("route"))?;
    key(&server, &app, &id).await?;
    let sql = format!("UPDATE AccessKey SET IsEnabled = {is_enabled}, DataChange_LastModifiedBy = ? WHERE Id = ?");
    Ok(server.database.write(&[(&sql, &[parameter(&query, "operator")?, &id])]).await?)
}

pub async fn delete(State(server): Shared, Path([app, id]): Path<[String; 2]>, query: Parameters) -> Answer<()> {
    if key(&server, &app, &id).await?["enabled"] == true {
        return Err(bad_request("AccessKey should disable first"));
    }
    let sql = format!("UPDATE AccessKey SET {} WHERE Id = ?", soft_delete(&server));
    Ok(server.database.write(&[(&sql, &[parameter(&query, "operator")?, &id])]).await?)
}
