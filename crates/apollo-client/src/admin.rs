//! The routes of the admin service. Each write names its author, which Apollo stores with the row.

use std::sync::Arc;

use http::Method;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::json;

use crate::{
    error::{ErrorKind, Result},
    http::{Call, Http, WRITE_TIMEOUT, absent_on},
    types::{AccessKey, App, AppNamespace, Item, ItemSet, NamespacePath, Release},
};

const APPS_PER_PAGE: usize = 500;
/// How Apollo's refusals of an item set start when they quote no value.
const HARMLESS_REFUSALS: [&str; 4] = ["value too long", "key too long", "The maximum number of items", "namespace:"];

#[derive(Clone)]
pub struct AdminService {
    http: Http,
    base: String,
    token: String,
    may_write: Arc<dyn Fn() -> bool + Send + Sync>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "namespaceName")]
    name: String,
}

impl AdminService {
    /// `base` is the service's URL, with any context path and without a trailing slash.
    pub fn new(http: Http, base: String, token: String) -> Self {
        Self { http, base, token, may_write: Arc::new(|| true) }
    }

    /// Sends no write unless `may_write` agrees at that moment.
    pub fn writing_only_if(self, may_write: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { may_write: Arc::new(may_write), ..self }
    }

    pub async fn app(&self, app: &str) -> Result<Option<App>> {
        absent_on(404, self.get(&["apps", app], &[]).await)
    }

    pub async fn apps(&self) -> Result<Vec<App>> {
        let (mut apps, size) = (Vec::new(), APPS_PER_PAGE.to_string());
        for page in 0.. {
            let query = [("page", &*page.to_string()), ("size", &size), ("sort", "id")];
            apps.extend(self.get::<Vec<App>>(&["apps"], &query).await?.unwrap_or_default());
            if apps.len() != (page + 1) * APPS_PER_PAGE {
                break;
            }
        }
        Ok(apps)
    }

    /// Also creates the cluster `default` and the namespace `application`.
    pub async fn create_app(&self, app: &App, author: &str) -> Result<App> {
        self.write_returning(Method::POST, &["apps"], &[], Some(authored(app, author))).await
    }

    pub async fn update_app(&self, app: &App, author: &str) -> Result<()> {
        self.write(Method::PUT, &["apps", &app.app_id], &[], Some(authored(app, author))).await
    }

    /// Returns the names of an app's clusters, without those of gray releases.
    pub async fn clusters(&self, app: &str) -> Result<Vec<String>> {
        self.names(&["apps", app, "clusters"]).await
    }

    /// The cluster gets an empty copy of each namespace that the app defines.
    pub async fn create_cluster(&self, app: &str, name: &str, author: &str) -> Result<()> {
        let body = authored(json!({"appId": app, "name": name}), author);
        self.write(Method::POST, &["apps", app, "clusters"], &[], Some(body)).await
    }

    pub async fn app_namespaces(&self, app: &str) -> Result<Vec<AppNamespace>> {
        self.list(&["apps", app, "appnamespaces"]).await
    }

    /// Apollo does not check that no other app has a public namespace of this name.
    pub async fn define_namespace(&self, app: &str, namespace: &AppNamespace, author: &str) -> Result<()> {
        let AppNamespace { name, format, is_public } = namespace;
        let body = json!({"appId": app, "name": name, "format": format, "isPublic": is_public, "comment": ""});
        self.write(Method::POST, &["apps", app, "appnamespaces"], &[], Some(authored(body, author))).await
    }

    /// Whether any app defines a public namespace of this name.
    pub async fn has_public_namespace(&self, name: &str) -> Result<bool> {
        let count = self.get::<u64>(&["appnamespaces", name, "associated-namespaces", "count"], &[]).await;
        Ok(absent_on(400, count)?.is_some())
    }

    /// Returns the names of the namespaces in a cluster, with the public ones that the app overrides there.
    pub async fn namespaces(&self, app: &str, cluster: &str) -> Result<Vec<String>> {
        self.names(&["apps", app, "clusters", cluster, "namespaces"]).await
    }

    /// Returns the id by which a namespace's items refer to it, if the cluster has the namespace.
    pub async fn namespace_id(&self, path: &NamespacePath) -> Result<Option<i64>> {
        #[derive(Deserialize)]
        struct Row {
            id: i64,
        }
        Ok(absent_on(404, self.get(&below(path, &[]), &[]).await)?.map(|Row { id }| id))
    }

    /// Gives one cluster a copy of a namespace. That is how an app comes to override another's public namespace.
    pub async fn create_namespace(&self, path: &NamespacePath, author: &str) -> Result<()> {
        let body = json!({"appId": path.app, "clusterName": path.cluster, "namespaceName": path.name});
        let route = ["apps", &path.app, "clusters", &path.cluster, "namespaces"];
        self.write(Method::POST, &route, &[], Some(authored(body, author))).await
    }

    pub async fn items(&self, path: &NamespacePath) -> Result<Vec<Item>> {
        self.list(&below(path, &["items"])).await
    }

    /// Returns the items that were deleted since the active release was published, the latest deletion first.
    pub async fn deleted_items(&self, path: &NamespacePath) -> Result<Vec<Item>> {
        self.list(&below(path, &["items", "deleted"])).await
    }

    /// Sending the same set twice creates its new keys twice.
    pub async fn change_items(&self, path: &NamespacePath, changes: &ItemSet, author: &str) -> Result<()> {
        let result = self.write(Method::POST, &below(path, &["itemset"]), &[], Some(authored(changes, author))).await;
        result.map_err(|mut error| {
            if let ErrorKind::Status { message, .. } = &mut error.kind {
                message.take_if(|text| !HARMLESS_REFUSALS.iter().any(|start| text.starts_with(start)));
            }
            error
        })
    }

    /// Returns who holds a namespace's lock. Nobody does unless Apollo's setting `namespace.lock.switch` is on.
    pub async fn lock_holder(&self, path: &NamespacePath) -> Result<Option<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Lock {
            data_change_created_by: String,
        }
        Ok(self.get(&below(path, &["lock"]), &[]).await?.map(|lock: Lock| lock.data_change_created_by))
    }

    /// Returns the release that clients get, which is the newest that was not rolled back.
    pub async fn active_release(&self, path: &NamespacePath) -> Result<Option<Release>> {
        self.get(&below(path, &["releases", "latest"]), &[]).await
    }

    /// Returns the release that has `newer` releases after it, counting those that were rolled back.
    pub async fn nth_newest_release(&self, path: &NamespacePath, newer: usize) -> Result<Option<Release>> {
        let query = [("page", &*newer.to_string()), ("size", "1")];
        Ok(self.get::<Vec<_>>(&below(path, &["releases", "all"]), &query).await?.into_iter().flatten().next())
    }

    /// Returns a release, unless it has been purged.
    pub async fn release(&self, id: i64) -> Result<Option<Release>> {
        absent_on(404, self.get(&["releases", &id.to_string()], &[]).await)
    }

    /// Publishes every item as it is now, whoever edited it, and makes a new release even if nothing changed.
    pub async fn publish(&self, path: &NamespacePath, name: &str, comment: &str, author: &str) -> Result<Release> {
        let (name, comment) = (format!("{name:.64}"), format!("{comment:.256}"));
        let query = [("name", &*name), ("comment", &comment), ("operator", author)];
        self.write_returning(Method::POST, &below(path, &["releases"]), &query, None).await
    }

    /// Abandons a release. The items stay as they are.
    pub async fn roll_back(&self, release: i64, author: &str) -> Result<()> {
        self.write(Method::PUT, &["releases", &release.to_string(), "rollback"], &[("operator", author)], None).await
    }

    /// An app's keys outlive the app.
    pub async fn access_keys(&self, app: &str) -> Result<Vec<AccessKey>> {
        self.list(&["apps", app, "accesskeys"]).await
    }

    /// Creates a key that is enforced.
    pub async fn create_access_key(&self, app: &str, secret: &str, author: &str) -> Result<()> {
        let body = authored(json!({"appId": app, "secret": secret, "enabled": true, "mode": 0}), author);
        self.write(Method::POST, &["apps", app, "accesskeys"], &[], Some(body)).await
    }

    pub async fn enforce_access_key(&self, app: &str, id: i64, author: &str) -> Result<()> {
        let route = ["apps", app, "accesskeys", &id.to_string(), "enable"];
        self.write(Method::PUT, &route, &[("operator", author), ("mode", "0")], None).await
    }

    pub async fn disable_access_key(&self, app: &str, id: i64, author: &str) -> Result<()> {
        let route = ["apps", app, "accesskeys", &id.to_string(), "disable"];
        self.write(Method::PUT, &route, &[("operator", author)], None).await
    }

    /// Apollo deletes only a key that is disabled.
    pub async fn delete_access_key(&self, app: &str, id: i64, author: &str) -> Result<()> {
        self.write(Method::DELETE, &["apps", app, "accesskeys", &id.to_string()], &[("operator", author)], None).await
    }

    fn call(&self, path: &[&str], query: &[(&str, &str)]) -> Call {
        Call { headers: vec![("Authorization", self.token.clone())], ..Call::get(&self.base, path, query) }
    }

    async fn get<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Option<T>> {
        self.http.send(&self.call(path, query)).await
    }

    async fn list<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Vec<T>> {
        Ok(self.get(path, &[]).await?.unwrap_or_default())
    }

    async fn names(&self, path: &[&str]) -> Result<Vec<String>> {
        Ok(self.list(path).await?.into_iter().map(|Named { name }| name).collect())
    }

    async fn write(&self, method: Method, path: &[&str], query: &[(&str, &str)], json: Option<String>) -> Result<()> {
        let call = self.write_call(method, path, query, json)?;
        self.http.send::<IgnoredAny>(&call).await.map(drop)
    }

    async fn write_returning<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, &str)],
        json: Option<String>,
    ) -> Result<T> {
        let call = self.write_call(method, path, query, json)?;
        self.http.send(&call).await?.ok_or_else(|| call.error(ErrorKind::Malformed))
    }

    fn write_call(&self, method: Method, path: &[&str], query: &[(&str, &str)], json: Option<String>) -> Result<Call> {
        let call = Call { method, json, timeout: WRITE_TIMEOUT, ..self.call(path, query) };
        if (self.may_write)() { Ok(call) } else { Err(call.error(ErrorKind::NotSent)) }
    }
}

fn below<'a>(namespace: &'a NamespacePath, rest: &[&'a str]) -> Vec<&'a str> {
    [&["apps", &namespace.app, "clusters", &namespace.cluster, "namespaces", &namespace.name], rest].concat()
}

/// Returns a request's body with the fields that name its author.
fn authored(body: impl Serialize, author: &str) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Authored<'a, T> {
        #[serde(flatten)]
        body: T,
        data_change_created_by: &'a str,
        data_change_last_modified_by: &'a str,
    }
    json!(Authored { body, data_change_created_by: author, data_change_last_modified_by: author }).to_string()
}
