//! The few calls that the benchmark makes.

use futures::{StreamExt, stream::BoxStream};
use kube::{
    Client,
    core::{ApiResource, DynamicObject, GroupVersionKind},
    runtime::{WatchStreamExt, watcher},
};
use serde_json::Value;

/// A kind of object, with what it takes to build the URL of a request for it.
#[derive(Clone, Copy, PartialEq)]
pub struct ResourceType {
    pub api_version: &'static str,
    pub kind: &'static str,
    plural: &'static str,
}

impl ResourceType {
    const fn new(api_version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self { api_version, kind, plural }
    }
}

pub const ENVIRONMENTS: ResourceType =
    ResourceType::new("k8s.apolloconfig.com/v1", "ApolloEnvironment", "apolloenvironments");
pub const PORTALS: ResourceType = ResourceType::new("k8s.apolloconfig.com/v1", "ApolloPortal", "apolloportals");
pub const APPS: ResourceType = ResourceType::new("k8s.apolloconfig.com/v1", "ApolloApp", "apolloapps");
pub const CONFIGS: ResourceType = ResourceType::new("k8s.apolloconfig.com/v1", "ApolloConfig", "apolloconfigs");
pub const MIRRORS: ResourceType =
    ResourceType::new("k8s.apolloconfig.com/v1", "ApolloConfigMirror", "apolloconfigmirrors");
pub const BUDGETS: ResourceType = ResourceType::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
pub const CONFIG_MAPS: ResourceType = ResourceType::new("v1", "ConfigMap", "configmaps");
pub const DEPLOYMENTS: ResourceType = ResourceType::new("apps/v1", "Deployment", "deployments");
pub const JOBS: ResourceType = ResourceType::new("batch/v1", "Job", "jobs");
pub const NAMESPACES: ResourceType = ResourceType::new("v1", "Namespace", "namespaces");
pub const PODS: ResourceType = ResourceType::new("v1", "Pod", "pods");
pub const SECRETS: ResourceType = ResourceType::new("v1", "Secret", "secrets");
pub const SERVICES: ResourceType = ResourceType::new("v1", "Service", "services");

/// How many requests the benchmark makes at once. It equals the reconciliations that the controllers run at once.
pub const CONCURRENCY: usize = 48;

/// Selects what the controllers made.
pub const OURS: &str = "app.kubernetes.io/part-of=apollo";

#[derive(Clone)]
pub struct Api(pub Client);

impl Api {
    /// Creates an object, and returns `None` if it exists already.
    pub async fn create(&self, resource_type: ResourceType, object: &Value) -> Option<Value> {
        let mut object = object.clone();
        (object["apiVersion"], object["kind"]) = (resource_type.api_version.into(), resource_type.kind.into());
        self.send("POST", &url(resource_type, &object), "application/json", &object).await
    }

    pub async fn set_status(&self, resource_type: ResourceType, object: &Value, status: Value) {
        let url = format!("{}/{}/status", url(resource_type, object), e2e::text(&object["metadata"]["name"]));
        self.send("PATCH", &url, "application/merge-patch+json", &serde_json::json!({"status": status})).await;
    }

    pub async fn patch(&self, resource_type: ResourceType, object: &Value, patch: Value) {
        let url = format!("{}/{}", url(resource_type, object), e2e::text(&object["metadata"]["name"]));
        self.send("PATCH", &url, "application/merge-patch+json", &patch).await.unwrap();
    }

    pub async fn delete(&self, resource_type: ResourceType, object: &Value) {
        let url = format!("{}/{}", url(resource_type, object), e2e::text(&object["metadata"]["name"]));
        self.send("DELETE", &url, "application/json", &serde_json::json!({})).await;
    }

    pub async fn list(&self, resource_type: ResourceType, labels: &str) -> Vec<Value> {
        let url = format!("{}?labelSelector={labels}", url(resource_type, &Value::Null));
        let list: Value = self.0.request(http::Request::get(url).body(Vec::new()).unwrap()).await.unwrap();
        e2e::items(&list["items"]).to_vec()
    }

    /// Each object as it is now, and after each change.
    pub fn watch(
        &self,
        resource_type: ResourceType,
        namespace: Option<&str>,
        fields: &str,
        labels: &str,
    ) -> BoxStream<'static, Value> {
        let (group, version) = resource_type.api_version.split_once('/').unwrap_or(("", resource_type.api_version));
        let resource = ApiResource::from_gvk_with_plural(
            &GroupVersionKind::gvk(group, version, resource_type.kind),
            resource_type.plural,
        );
        let api: kube::Api<DynamicObject> = match namespace {
            Some(namespace) => kube::Api::namespaced_with(self.0.clone(), namespace, &resource),
            None => kube::Api::all_with(self.0.clone(), &resource),
        };
        let objects =
            watcher(api, watcher::Config::default().fields(fields).labels(labels)).default_backoff().applied_objects();
        objects.filter_map(async |object| serde_json::to_value(object.ok()?).ok()).boxed()
    }

    async fn send(&self, method: &str, url: &str, content_type: &str, body: &Value) -> Option<Value> {
        let request = http::Request::builder().method(method).uri(url).header("content-type", content_type);
        match self.0.request(request.body(body.to_string().into_bytes()).unwrap()).await {
            Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => None,
            result => Some(result.unwrap()),
        }
    }
}

fn url(ResourceType { api_version: version, plural, .. }: ResourceType, object: &Value) -> String {
    let root = if version.contains('/') { "apis" } else { "api" };
    let namespace = object["metadata"]["namespace"].as_str().map(|name| format!("namespaces/{name}/"));
    format!("/{root}/{version}/{}{plural}", namespace.unwrap_or_default())
}
