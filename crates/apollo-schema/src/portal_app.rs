//! Writes the rows with which a portal lists an app and lets its owner, or a token, edit and publish.
//!
//! Each app is one transaction that adds only what is missing, so it may be repeated. Apollo 1.9 has no unique keys on
//! these tables, so every insert looks first. A row that somebody else wrote is never deleted.

use std::collections::{BTreeMap, BTreeSet};

use mysql_async::{Conn, Error, prelude::Queryable};
use serde::{Deserialize, Serialize};

use crate::{
    Database, Result,
    error::code,
    fetch::Fetch,
    portal::ADMIN_USER,
    sql::{ident, literal},
};

const NAMESPACE_PERMISSIONS: [&str; 2] = ["ModifyNamespace", "ReleaseNamespace"];
const MASTER_PERMISSIONS: [&str; 3] = ["CreateCluster", "CreateNamespace", "AssignRole"];
/// The server's errors that one app's own values cause: a duplicate, an overlong value, and text that a column cannot hold.
const DATA_ERRORS: [u16; 5] = [1062, 1406, 1366, 1267, 3988];

/// An app as a portal should have it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PortalApp {
    pub app_id: String,
    /// The name that is stored with each row that is written for this app.
    pub author: String,
    /// How the names of other such authors start. An app that one of them wrote needs no adoption.
    pub peer_prefix: String,
    pub adopts: bool,
    /// The columns of `App` that the spec sets.
    pub columns: Vec<(String, String)>,
    /// The values of the other columns, for an app that is new. Without an `OwnerName` the first super admin owns it.
    pub default_columns: Vec<(String, String)>,
    pub namespaces: Vec<PortalNamespace>,
    /// The public namespaces of other apps that this one overrides.
    pub associations: Vec<String>,
    /// The only environments in which rights may be given. Without this, they are given for the whole app.
    pub only_envs: Option<Vec<String>>,
    /// The id under which the portal lists the holder of the token.
    pub consumer_id: String,
    pub token: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PortalNamespace {
    pub name: String,
    pub format: String,
    pub is_public: bool,
}

/// Why nothing was written for an app.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    AlreadyExists,
    PublicNamespaceTaken,
    /// MySQL gave this error number. Its message is dropped, because it may quote the token.
    Rejected(u16),
}

pub async fn write_portal_app(db: &mut Database, app: &PortalApp) -> Result<Option<Refusal>> {
    let conn = db.conn();
    let has_deleted_at =
        conn.fetch_first::<mysql_async::Row>("SHOW COLUMNS FROM `UserRole` LIKE 'DeletedAt'").await?.is_some();
    // An old token is revoked even if the rest is refused.
    Writer { conn, app, has_deleted_at }.revoke_old_tokens().await?;
    conn.query_drop("START TRANSACTION").await?;
    let refusal = match (Writer { conn, app, has_deleted_at }).write().await {
        Err(error) => {
            Some(code::of(&error).filter(|code| DATA_ERRORS.contains(code)).map(Refusal::Rejected).ok_or(error)?)
        }
        Ok(refusal) => refusal,
    };
    conn.query_drop(if refusal.is_some() { "ROLLBACK" } else { "COMMIT" }).await?;
    Ok(refusal)
}

struct Writer<'a> {
    conn: &'a mut Conn,
    app: &'a PortalApp,
    /// From Apollo 2.0, a soft delete also sets `DeletedAt`, which is part of each unique key.
    has_deleted_at: bool,
}

/// A row that is not deleted.
#[derive(Clone, Copy)]
struct Row {
    id: u64,
    is_ours: bool,
}

impl Writer<'_> {
    async fn write(&mut self) -> Result<Option<Refusal>, Error> {
        let PortalApp { app_id, author, peer_prefix, adopts, columns, only_envs, .. } = self.app;
        let query =
            format!("SELECT `Id`, `AppId`, `DataChange_CreatedBy` FROM `App` WHERE {}", live(&[("AppId", app_id)]));
        let existing = self.conn.fetch_first::<(u64, String, String)>(query).await?;
        let owner_before = self.value("OwnerName", "App", &[("AppId", app_id)]).await?;
        match &existing {
            None => self.insert_app().await?,
            Some((_, found, creator)) if found != app_id || !(*adopts || creator.starts_with(peer_prefix)) => {
                return Ok(Some(Refusal::AlreadyExists));
            }
            // The row speaks for all environments, so whoever manages only some of them leaves it alone.
            Some((id, _, creator)) if creator == author || (*adopts && only_envs.is_none()) => {
                for (column, value) in columns {
                    let (column, value) = (ident(column), literal(value));
                    let set = format!("{column} = {value}, `DataChange_LastModifiedBy` = {}", literal(author));
                    self.conn
                        .query_drop(format!("UPDATE `App` SET {set} WHERE `Id` = {id} AND BINARY {column} <> {value}"))
                        .await?;
                }
            }
            Some(_) => {}
        }
        for namespace in &self.app.namespaces {
            if !self.define_namespace(namespace).await? {
                return Ok(Some(Refusal::PublicNamespaceTaken));
            }
        }
        let roles = self.create_roles().await?;
        let named_owner = columns.iter().find(|(column, _)| column == "OwnerName").map(|(_, owner)| owner.clone());
        // Whoever owned an adopted app before keeps the rights that people gave, and gets only those to what we added.
        let is_new_owner = named_owner.is_some() && named_owner != owner_before;
        let gets_all = is_new_owner || existing.as_ref().is_none_or(|(.., creator)| creator == author);
        let owners_roles = roles.iter().filter(|role| gets_all || role.is_ours).map(|role| role.id).collect();
        let owner = match named_owner {
            Some(owner) => owner,
            None => self.value("OwnerName", "App", &[("AppId", app_id)]).await?.unwrap_or_default(),
        };
        self.grant("UserRole", ("UserId", &owner), &owners_roles, existing.is_some()).await?;
        self.write_token(&owner, &roles.iter().map(|role| role.id).collect()).await.map(|()| None)
    }

    async fn insert_app(&mut self) -> Result<(), Error> {
        let super_admins = self.value("Value", "ServerConfig", &[("Key", "superAdmin")]).await?.unwrap_or_default();
        let first = super_admins.split(',').map(str::trim).find(|name| !name.is_empty()).unwrap_or(ADMIN_USER);
        let given = self.app.default_columns.iter().chain(&self.app.columns).map(|(name, value)| (&**name, &**value));
        let columns: BTreeMap<_, _> =
            [("OwnerName", first), ("AppId", &self.app.app_id)].into_iter().chain(given).collect();
        self.insert("App", &Vec::from_iter(columns), &[]).await.map(drop)
    }

    /// Returns false if another app has the name. As in the portal, a public name may be no other app's at all.
    async fn define_namespace(
        &mut self,
        PortalNamespace { name, format, is_public }: &PortalNamespace,
    ) -> Result<bool, Error> {
        let key = [("AppId", &*self.app.app_id), ("Name", name)];
        if self.find("AppNamespace", &key).await?.is_some() {
            return Ok(true);
        }
        let clashes = if *is_public { "TRUE" } else { "`IsPublic` = 1" };
        let query = format!("SELECT `Id` FROM `AppNamespace` WHERE {} AND {clashes} LIMIT 1", live(&[("Name", name)]));
        if self.conn.fetch_first::<u64>(query).await?.is_some() {
            return Ok(false);
        }
        let columns = [key[0], key[1], ("Format", format), ("Comment", "")];
        self.insert("AppNamespace", &columns, &[("IsPublic", u64::from(*is_public))]).await.map(|_| true)
    }

    /// Creates the roles that the portal does not create by itself, and returns those that may be given.
    async fn create_roles(&mut self) -> Result<Vec<Row>, Error> {
        let PortalApp { app_id, namespaces, associations, only_envs, .. } = self.app;
        let mut of_whole_app = vec![self.role("Master", &MASTER_PERMISSIONS, app_id).await?];
        let mut of_envs = Vec::new();
        for namespace in namespaces.iter().map(|namespace| &namespace.name).chain(associations) {
            for permission in NAMESPACE_PERMISSIONS {
                of_whole_app.push(self.role(permission, &[permission], &format!("{app_id}+{namespace}")).await?);
                for env in only_envs.iter().flatten() {
                    of_envs.push(self.role(permission, &[permission], &format!("{app_id}+{namespace}+{env}")).await?);
                }
            }
        }
        Ok(if only_envs.is_some() { of_envs } else { of_whole_app })
    }

    async fn role(&mut self, kind: &str, permissions: &[&str], target: &str) -> Result<Row, Error> {
        let name = format!("{kind}+{target}");
        if let Some(role) = self.find("Role", &[("RoleName", &name)]).await? {
            return Ok(role);
        }
        let id = self.insert("Role", &[("RoleName", &name)], &[]).await?;
        for permission in permissions {
            let permission =
                self.find_or_insert("Permission", &[("PermissionType", permission), ("TargetId", target)]).await?;
            self.insert("RolePermission", &[], &[("RoleId", id), ("PermissionId", permission)]).await?;
        }
        Ok(Row { id, is_ours: true })
    }

    /// Gives `holder` these roles. With `revokes`, it also takes back the roles in this app that we gave to
    /// anyone else, or that reach further than `only_envs` allows.
    async fn grant(
        &mut self,
        table: &str,
        holder: (&str, &str),
        roles: &BTreeSet<u64>,
        revokes: bool,
    ) -> Result<(), Error> {
        for role in roles {
            self.find_or_insert(table, &[holder, ("RoleId", &role.to_string())]).await?;
        }
        if revokes {
            let query = format!(
                "SELECT given.`Id`, `RoleName`, given.{} FROM `{table}` AS given JOIN `Role` ON `Role`.`Id` = given.`RoleId` \
                 WHERE given.`IsDeleted` = 0 AND given.`DataChange_CreatedBy` = {}",
                equals(holder.0, holder.1),
                literal(&self.app.author)
            );
            for (id, role, is_holders) in self.conn.fetch::<(u64, String, bool)>(query).await? {
                let part = |place| role.split('+').nth(place);
                let is_allowed =
                    self.app.only_envs.as_ref().is_none_or(|envs| envs.iter().any(|env| part(3) == Some(env)));
                if part(1) == Some(&self.app.app_id) && !(is_holders && is_allowed) {
                    self.soft_delete(table, &format!("`Id` = {id}")).await?;
                }
            }
        }
        Ok(())
    }

    async fn revoke_old_tokens(&mut self) -> Result<(), Error> {
        let Some(Row { id, .. }) = self.find("Consumer", &[("AppId", &self.app.consumer_id)]).await? else {
            return Ok(());
        };
        if let Some(token) = &self.app.token {
            return self
                .soft_delete("ConsumerToken", &format!("`ConsumerId` = {id} AND BINARY `Token` <> {}", literal(token)))
                .await;
        }
        for (table, column) in [("ConsumerToken", "ConsumerId"), ("ConsumerRole", "ConsumerId"), ("Consumer", "Id")] {
            self.soft_delete(table, &format!("`{column}` = {id}")).await?;
        }
        Ok(())
    }

    async fn write_token(&mut self, owner: &str, roles: &BTreeSet<u64>) -> Result<(), Error> {
        let PortalApp { consumer_id, author, token: Some(token), .. } = self.app else { return Ok(()) };
        let existing = self.find("Consumer", &[("AppId", consumer_id)]).await?.map(|row| row.id);
        let id = match existing {
            Some(id) => id,
            None => {
                self.insert("Consumer", &[("AppId", consumer_id), ("Name", author), ("OwnerName", owner)], &[]).await?
            }
        };
        let id = id.to_string();
        if self.find("ConsumerToken", &[("ConsumerId", &id)]).await?.is_none() {
            self.insert("ConsumerToken", &[("ConsumerId", &id), ("Token", token), ("Expires", "2099-01-01")], &[])
                .await?;
        }
        self.grant("ConsumerRole", ("ConsumerId", &id), roles, existing.is_some()).await
    }

    async fn value(&mut self, column: &str, table: &str, key: &[(&str, &str)]) -> Result<Option<String>, Error> {
        self.conn.fetch_first(format!("SELECT `{column}` FROM `{table}` WHERE {} LIMIT 1", live(key))).await
    }

    async fn find(&mut self, table: &str, key: &[(&str, &str)]) -> Result<Option<Row>, Error> {
        let query = format!("SELECT `Id`, `DataChange_CreatedBy` FROM `{table}` WHERE {} LIMIT 1", live(key));
        let found = self.conn.fetch_first::<(u64, Option<String>)>(query).await?;
        Ok(found.map(|(id, creator)| Row { id, is_ours: creator.as_ref() == Some(&self.app.author) }))
    }

    async fn find_or_insert(&mut self, table: &str, key: &[(&str, &str)]) -> Result<u64, Error> {
        match self.find(table, key).await? {
            Some(row) => Ok(row.id),
            None => self.insert(table, key, &[]).await,
        }
    }

    async fn insert(&mut self, table: &str, texts: &[(&str, &str)], numbers: &[(&str, u64)]) -> Result<u64, Error> {
        let authors = ["DataChange_CreatedBy", "DataChange_LastModifiedBy"].map(|column| (column, &*self.app.author));
        let texts = texts.iter().chain(&authors).map(|(column, text)| equals(column, text));
        let values: Vec<_> =
            texts.chain(numbers.iter().map(|(column, number)| format!("`{column}` = {number}"))).collect();
        self.conn.query_drop(format!("INSERT INTO `{table}` SET {}", values.join(", "))).await?;
        Ok(self.conn.last_insert_id().unwrap_or_default())
    }

    async fn soft_delete(&mut self, table: &str, condition: &str) -> Result<(), Error> {
        let time = if self.has_deleted_at { ", `DeletedAt` = ROUND(UNIX_TIMESTAMP(NOW(3)) * 1000)" } else { "" };
        let set = format!("`IsDeleted` = 1{time}, {}", equals("DataChange_LastModifiedBy", &self.app.author));
        self.conn.query_drop(format!("UPDATE `{table}` SET {set} WHERE `IsDeleted` = 0 AND {condition}")).await
    }
}

fn equals(column: &str, text: &str) -> String {
    format!("{} = {}", ident(column), literal(text))
}

/// The condition that picks the rows which have these values and are not deleted.
fn live(key: &[(&str, &str)]) -> String {
    key.iter()
        .fold("`IsDeleted` = 0".into(), |condition, (column, text)| format!("{condition} AND {}", equals(column, text)))
}
