//! Logging in, and finding out who makes a request. Sessions are kept in `SPRING_SESSION`, so every replica knows them.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use axum::Form;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::login_method::LoginMethod;
use super::state::{Portal, Shared, User};
use crate::access::now_millis;
use crate::web::{Answer, header_text};

const SESSION_SECONDS: u128 = 1800;

pub async fn require(State(portal): Shared, mut request: Request, next: Next) -> Answer<Response> {
    let Some(name) = portal.visitor(request.headers()).await? else {
        // Unlike its other redirects, Apollo makes this one absolute.
        let base = portal.base_url(request.headers());
        return Ok(portal.redirect(&match &portal.login_method {
            LoginMethod::Oidc(oidc) => format!("{base}/oauth2/authorization/{}", oidc.registration),
            _ => format!("{base}/signin"),
        }));
    };
    request.extensions_mut().insert(User(name));
    Ok(next.run(request).await)
}

pub async fn page() -> Html<&'static str> {
    Html(
        "<h1>Apollo stand-in</h1><p>This is not Apollo.</p><form method=post action=signin>\
         <label>User <input name=username></label> <label>Password <input name=password type=password></label> \
         <button>Log in</button></form>",
    )
}

pub async fn sign_in(State(portal): Shared, Form(form): Form<HashMap<String, String>>) -> Answer<Response> {
    let [name, password] = ["username", "password"].map(|field| form.get(field).map_or("", String::as_str));
    let home = format!("{}/", portal.context_path);
    let Some(user) = portal.authenticate(name, password).await? else {
        return Ok(portal.redirect(&format!("{home}signin?#/error")));
    };
    let id = format!("{:036x}", rand::random::<u128>());
    let (now, expiry) = (now_millis().to_string(), (now_millis() + SESSION_SECONDS * 1000).to_string());
    let sql = "INSERT INTO SPRING_SESSION (PRIMARY_ID, SESSION_ID, CREATION_TIME, LAST_ACCESS_TIME, \
               MAX_INACTIVE_INTERVAL, EXPIRY_TIME, PRINCIPAL_NAME) VALUES (?, ?, ?, ?, ?, ?, ?)";
    portal
        .server
        .database
        .write(&[(
            sql,
            &[&format!("{}{}", portal.line(), &id[4..]), &id, &now, &now, &SESSION_SECONDS.to_string(), &expiry, &user],
        )])
        .await?;
    let cookie =
        format!("{}={}; Path={home}; HttpOnly; SameSite=Lax", portal.cookie_name()?, BASE64_STANDARD.encode(id));
    Ok(([(header::SET_COOKIE, cookie)], portal.redirect(&home)).into_response())
}

/// Sends the visitor to the OIDC provider.
pub async fn authorize(State(portal): Shared, Path(registration): Path<String>, headers: HeaderMap) -> Response {
    match &portal.login_method {
        LoginMethod::Oidc(oidc) if oidc.registration == registration => {
            portal.redirect(&oidc.provider_url(&portal.base_url(&headers)))
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

impl Portal {
    async fn visitor(&self, headers: &HeaderMap) -> Result<Option<String>> {
        if matches!(self.login_method, LoginMethod::Open) {
            return Ok(Some("apollo".into()));
        }
        let basic = header_text(headers, "authorization").and_then(|value| decode(value.strip_prefix("Basic ")?));
        if let Some((name, password)) = basic.as_ref().and_then(|login| login.split_once(':')) {
            return self.authenticate(name, password).await;
        }
        let mut cookies = header_text(headers, "cookie").unwrap_or_default().split(';');
        let prefix = format!("{}=", self.cookie_name()?);
        let Some(id) = cookies.find_map(|cookie| decode(cookie.trim().strip_prefix(&prefix)?)) else {
            return Ok(None);
        };
        let sql = "SELECT PRINCIPAL_NAME, PRIMARY_ID FROM SPRING_SESSION WHERE SESSION_ID = ? AND EXPIRY_TIME > ?";
        let Some([name, stored_as]) = self.server.database.row(sql, &[&id, &now_millis().to_string()]).await? else {
            return Ok(None);
        };
        ensure!(stored_as.starts_with(&self.line()), "the session was stored by another release line");
        Ok(Some(name))
    }

    fn cookie_name(&self) -> Result<String> {
        Ok(self.server.settings.get("server.servlet.session.cookie.name")?.unwrap_or("SESSION".into()))
    }

    /// The four characters with which a session's row says which release line stored it.
    fn line(&self) -> String {
        let (major, minor, _) = self.server.settings.version;
        format!("{major}.{minor}-")
    }

    /// The id of the user with this name and password, if there is one.
    async fn authenticate(&self, name: &str, password: &str) -> Result<Option<String>> {
        match &self.login_method {
            LoginMethod::Accounts => Ok(self.has_account(name, password).await?.then(|| name.into())),
            LoginMethod::Ldap(directory) => directory.authenticate(name, password).await,
            LoginMethod::Open | LoginMethod::Oidc(_) => Ok(None),
        }
    }

    async fn has_account(&self, name: &str, password: &str) -> Result<bool> {
        let sql = "SELECT Password FROM Users JOIN Authorities USING (Username) \
                   WHERE Username = ? AND Enabled = 1 AND Authority = 'ROLE_user'";
        let Some([hash]) = self.server.database.row(sql, &[name]).await? else { return Ok(false) };
        let password = password.to_owned();
        let verify = move || bcrypt::verify(password, hash.trim_start_matches("{bcrypt}")).unwrap_or(false);
        Ok(tokio::task::spawn_blocking(verify).await?)
    }
}

fn decode(base64: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(base64).ok()?).ok()
}
