//! A plain script that makes the controller's calls to Apollo, and writes each object and each status once.

use std::time::{Duration, Instant};

use apollo_client::{AdminService, App, Item, ItemSet, NamespacePath, Values};
use futures::{StreamExt, stream};
use serde_json::json;
use tokio::sync::Semaphore;

use super::resources;
use crate::api::{APPS, Api, CONCURRENCY, CONFIGS, SECRETS};

const AUTHOR: &str = "script";
/// As many apps use the admin service at once as under the controller.
const PERMITS: usize = 8;

pub struct Script {
    api: Api,
    namespace: String,
    admin: AdminService,
    permits: Semaphore,
}

impl Script {
    pub fn new(api: Api, namespace: &str, admin: AdminService) -> Self {
        Self { api, namespace: namespace.into(), admin, permits: Semaphore::new(PERMITS) }
    }

    pub async fn create_apps(&self, prefix: &str, count: usize) -> Duration {
        let (start, names) = (Instant::now(), (0..count).map(|n| format!("{prefix}{n}")));
        stream::iter(names).for_each_concurrent(CONCURRENCY, async |name| self.create_app(&name).await).await;
        start.elapsed()
    }

    pub async fn access_key(&self, app: &str) -> String {
        self.admin.access_keys(app).await.unwrap().remove(0).secret
    }

    async fn create_app(&self, name: &str) {
        let resources =
            [(APPS, resources::app(&self.namespace, name)), (CONFIGS, resources::config(&self.namespace, name))];
        for (type_, resource) in &resources {
            self.api.create(*type_, resource).await.unwrap();
        }
        let key = format!("{:032x}", rand::random::<u128>());
        let permit = self.permits.acquire().await;
        assert!(self.admin.app(name).await.unwrap().is_none());
        let app = App {
            app_id: name.into(),
            name: name.into(),
            org_id: "default".into(),
            org_name: "default".into(),
            owner_name: "apollo".into(),
            owner_email: "apollo@example.com".into(),
            ..App::default()
        };
        self.admin.create_app(&app, AUTHOR).await.unwrap();
        assert!(self.admin.access_keys(name).await.unwrap().is_empty());
        self.admin.create_access_key(name, &key, AUTHOR).await.unwrap();
        self.publish(name, resources::values()).await;
        drop(permit);

        let metadata = json!({"namespace": self.namespace, "name": format!("{name}-dev-client")});
        let data = json!({"APP_ID": name, "ENV": "DEV", "APOLLO_ACCESS_KEY_SECRET": key});
        self.api.create(SECRETS, &json!({"metadata": metadata, "stringData": data})).await.unwrap();
        let ready = json!({
            "type": "Ready", "status": "True", "reason": "Reconciled", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z",
        });
        for (type_, resource) in &resources {
            let status = json!({"observedGeneration": 1, "appId": name, "conditions": [ready]});
            self.api.set_status(*type_, resource, status).await;
        }
    }

    pub async fn publish(&self, app: &str, values: Values) {
        let path = NamespacePath { app: app.into(), cluster: "default".into(), name: "application".into() };
        let namespace_id = self.admin.namespace_id(&path).await.unwrap().unwrap();
        let (items, mut changes) = (self.read(&path).await, ItemSet::default());
        for (line_num, (key, value)) in (1..).zip(values) {
            let value = Some(value);
            match items.iter().find(|item| item.key == key) {
                Some(item) => changes.update_items.push(Item { value, ..item.clone() }),
                None => changes.create_items.push(Item { namespace_id, key, value, line_num, ..Item::default() }),
            }
        }
        self.admin.change_items(&path, &changes, AUTHOR).await.unwrap();
        self.read(&path).await;
        self.admin.publish(&path, "script", "", AUTHOR).await.unwrap();
    }

    async fn read(&self, path: &NamespacePath) -> Vec<Item> {
        self.admin.nth_newest_release(path, 0).await.unwrap();
        self.admin.lock_holder(path).await.unwrap();
        self.admin.items(path).await.unwrap()
    }
}
