//! What the portal's handlers share: its settings, its environments and its rules of access.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::environments::{self, Environment};
use super::login_method::LoginMethod;
use crate::server::Server;
use crate::settings::Settings;
use crate::web::{Answer, Failure, bad_request, header_text};

pub struct Portal {
    pub server: Arc<Server>,
    pub context_path: String,
    /// How forwarded headers are read: `none`, `native` or `framework`.
    forwarding: String,
    pub login_method: LoginMethod,
    pub environments: Vec<Arc<Environment>>,
}

pub type Shared = State<Arc<Portal>>;

/// The id of the user who is logged in.
#[derive(Clone)]
pub struct User(pub String);

impl Portal {
    pub async fn new(server: Arc<Server>) -> Result<Self> {
        Ok(Self {
            context_path: server.settings.context_path()?,
            forwarding: forwarding(&server.settings)?,
            login_method: LoginMethod::new(&server.settings).await?,
            environments: environments::start(&server)?,
            server,
        })
    }

    pub fn redirect(&self, location: &str) -> Response {
        // Spring's filter for forwarded headers turns every 302 into a 303.
        let status = if self.forwarding == "framework" { StatusCode::SEE_OTHER } else { StatusCode::FOUND };
        (status, [(header::LOCATION, location)]).into_response()
    }

    /// The portal's address as the visitor sees it.
    pub fn base_url(&self, headers: &HeaderMap) -> String {
        let forwarded = |name| header_text(headers, name).filter(|_| self.forwarding != "none");
        let scheme = forwarded("x-forwarded-proto").unwrap_or("http");
        let host = forwarded("x-forwarded-host").or(header_text(headers, "host")).unwrap_or_default();
        let authority = match (scheme, forwarded("x-forwarded-port")) {
            (_, None) => host.into(),
            ("http", Some("80")) | ("https", Some("443")) => without_port(host).into(),
            (_, Some(port)) => format!("{}:{port}", without_port(host)),
        };
        format!("{scheme}://{authority}{}", self.context_path)
    }

    pub fn is_super_admin(&self, User(name): &User) -> Result<bool> {
        Ok(self.server.settings.list("superAdmin")?.contains(name))
    }

    pub fn environment(&self, name: &str) -> Answer<&Environment> {
        let found = self.environments.iter().find(|it| it.name == environments::canonical(name));
        found.map(Arc::as_ref).ok_or_else(|| bad_request(format!("{name} not exist")))
    }

    /// Edits an item or publishes, if the user may. `rest` is the admin service's path below the namespace.
    pub async fn change(&self, user: &User, target: &[String; 4], method: Method, rest: &str, body: &Value) -> Answer {
        // The apps that the stand-in's portal creates have no roles, and belong to their owners.
        let sql = "SELECT Id FROM App WHERE AppId = ? AND OwnerName = ? AND IsDeleted = 0 AND DataChange_CreatedBy NOT LIKE 'k8s:%'";
        let is_owner = self.server.database.row::<1>(sql, &[&target[0], &user.0]).await?.is_some();
        let roles = "SELECT RoleId FROM UserRole WHERE UserId = ? AND IsDeleted = 0";
        if !is_owner && !self.is_super_admin(user)? && !self.permits(roles, &user.0, target, rest).await? {
            return Err(denied());
        }
        self.call(target, method, rest, &authored(body, &user.0)).await
    }

    /// Whether one of the roles that the query `roles` finds for `holder` allows a change.
    pub async fn permits(
        &self,
        roles: &str,
        holder: &str,
        [app, env, _, namespace]: &[String; 4],
        rest: &str,
    ) -> Result<bool> {
        let permission = if rest.starts_with("releases") { "ReleaseNamespace" } else { "ModifyNamespace" };
        let sql = format!(
            "SELECT p.Id FROM Permission p JOIN RolePermission r ON r.PermissionId = p.Id AND r.IsDeleted = 0 AND p.IsDeleted = 0 \
             WHERE r.RoleId IN ({roles}) AND p.PermissionType = ? AND p.TargetId IN (?, ?)"
        );
        let (anywhere, here) =
            (format!("{app}+{namespace}"), format!("{app}+{namespace}+{}", environments::canonical(env)));
        Ok(self.server.database.row::<1>(&sql, &[holder, permission, &anywhere, &here]).await?.is_some())
    }

    pub async fn call(&self, target: &[String; 4], method: Method, rest: &str, body: &Value) -> Answer {
        let [app, env, cluster, namespace] = target;
        let path = format!("/apps/{app}/clusters/{cluster}/namespaces/{namespace}/{rest}");
        self.environment(env)?.call(method, &path, body).await
    }
}

fn without_port(host: &str) -> &str {
    host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
}

/// Spring Boot trusts forwarded headers by itself inside Kubernetes.
fn forwarding(settings: &Settings) -> Result<String> {
    let default = if settings.get("KUBERNETES_SERVICE_HOST")?.is_some() { "native" } else { "none" };
    Ok(settings.get("server.forward-headers-strategy")?.unwrap_or(default.into()).to_lowercase())
}

/// A request's body, with the fields that name its author.
pub fn authored(body: &Value, author: &str) -> Value {
    let mut body = body.clone();
    if let Some(fields) = body.as_object_mut() {
        fields.extend(["dataChangeCreatedBy", "dataChangeLastModifiedBy"].map(|name| (name.into(), author.into())));
    }
    body
}

pub fn denied() -> Failure {
    Failure(StatusCode::FORBIDDEN, "Access is denied".into())
}
