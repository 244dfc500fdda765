//! The resources of one app: an ApolloApp, an ApolloConfig with ten items, and a mirror.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use apollo_client::Values;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::api::{APPS, Api, CONCURRENCY, CONFIGS, MIRRORS, ResourceType};

pub fn values() -> Values {
    (0..10).map(|n| (format!("key{n}"), "v".repeat(40))).collect()
}

pub fn app(namespace: &str, name: &str) -> Value {
    resource(namespace, name, json!({"apolloEnvRef": [{"name": "dev"}]}))
}

pub fn config(namespace: &str, name: &str) -> Value {
    resource(namespace, name, json!({"appRef": {"name": name}, "data": values()}))
}

pub fn mirror(namespace: &str, name: &str) -> Value {
    let key = json!({"name": format!("{name}-dev-client")});
    resource(namespace, name, json!({"apolloEnvRef": {"name": "dev"}, "accessKeySecretRef": key}))
}

fn resource(namespace: &str, name: &str, spec: Value) -> Value {
    json!({"metadata": {"namespace": namespace, "name": name}, "spec": spec})
}

/// Returns the time from the first create until every one of these resources has been ready.
pub async fn create_and_wait(api: &Api, namespace: &str, resources: Vec<(ResourceType, Value)>) -> Duration {
    let key = |kind: &str, resource: &Value| format!("{kind} {}", resource["metadata"]["name"]);
    let mut unready: BTreeSet<_> = resources.iter().map(|(type_, resource)| key(type_.kind, resource)).collect();
    let start = Instant::now();
    let create = stream::iter(resources).for_each_concurrent(CONCURRENCY, async |(type_, resource)| {
        api.create(type_, &resource).await.unwrap();
    });
    let wait = async {
        let watches = [APPS, CONFIGS, MIRRORS].map(|type_| api.watch(type_, Some(namespace), "", ""));
        let mut changes = stream::select_all(watches);
        while !unready.is_empty() {
            let resource = changes.next().await.unwrap();
            if e2e::condition(&resource, "Ready")["status"] == "True" {
                unready.remove(&key(e2e::text(&resource["kind"]), &resource));
            }
        }
    };
    tokio::join!(create, wait);
    start.elapsed()
}
