//! A plain client that makes the same objects with the fewest writes: one create for each object, and one status
//! write for each resource.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::{
    api::{Api, BUDGETS, CONCURRENCY, DEPLOYMENTS, ENVIRONMENTS, JOBS, OURS, PORTALS, ResourceType, SECRETS, SERVICES},
    fleet,
    node::Node,
    plane::{ControlPlane, Process},
};

/// A resource, with its status, and its children.
pub struct ResourceTree {
    resource_type: ResourceType,
    resource: Value,
    children: Vec<(ResourceType, Value)>,
}

/// What the controllers made.
pub async fn collect(api: &Api) -> Vec<ResourceTree> {
    let mut trees = BTreeMap::new();
    for resource_type in [ENVIRONMENTS, PORTALS] {
        for resource in api.list(resource_type, "").await {
            let metadata = &resource["metadata"];
            let key = format!(
                "{} {}",
                metadata["namespace"],
                json!(format!("{}/{}", resource_type.kind, e2e::text(&metadata["name"])))
            );
            trees.insert(key, ResourceTree { resource_type, resource: as_new(resource), children: Vec::new() });
        }
    }
    for resource_type in [SECRETS, SERVICES, BUDGETS, JOBS, DEPLOYMENTS] {
        for child in api.list(resource_type, OURS).await {
            let key = format!(
                "{} {}",
                child["metadata"]["namespace"], child["metadata"]["annotations"]["k8s.apolloconfig.com/owner"]
            );
            let mut child = as_new(child);
            if resource_type == JOBS {
                // The API server ties these to the Job's uid.
                child["spec"]["selector"].take();
                let labels = child["spec"]["template"]["metadata"]["labels"].as_object_mut().unwrap();
                labels.retain(|key, _| !key.ends_with("controller-uid"));
            }
            trees.get_mut(&key).unwrap().children.push((resource_type, child));
        }
    }
    trees.into_values().collect()
}

/// Makes the objects again. Returns the time until all are written and the stand-in for the node has run every pod.
pub async fn replay(plane: &ControlPlane, trees: Vec<ResourceTree>, environments: usize) -> Duration {
    let api = &plane.api;
    let mut node = Node::start(api);
    fleet::prepare(api, environments).await;
    let children = || trees.iter().flat_map(|tree| &tree.children);
    let workloads = children().filter(|(resource_type, _)| [JOBS, DEPLOYMENTS].contains(resource_type)).count();
    println!("a plain client makes {} writes, beside creating the resources", trees.len() + children().count());
    let start = Instant::now();
    let make = async |ResourceTree { resource_type, resource, children }: ResourceTree| {
        let created = api.create(resource_type, &resource).await.unwrap();
        for (resource_type, mut child) in children {
            if let Some(owner) = child["metadata"]["ownerReferences"].get_mut(0) {
                owner["uid"] = created["metadata"]["uid"].clone();
            }
            api.create(resource_type, &child).await.unwrap();
        }
        api.set_status(resource_type, &resource, resource["status"].clone()).await;
    };
    stream::iter(trees).for_each_concurrent(CONCURRENCY, make).await;
    println!("  its own writes are done after {:.1?}", start.elapsed());
    let finished = node.finished.wait_for(|finished| *finished >= workloads);
    tokio::time::timeout(Duration::from_secs(600), finished).await.unwrap().unwrap();
    let took = start.elapsed();
    let servers = plane.processes.each_ref().map(Process::cpu_seconds);
    println!("  all done after {took:.1?}; seconds of CPU so far: API server and etcd {servers:.1?}");
    took
}

fn as_new(mut object: Value) -> Value {
    let kept = ["name", "namespace", "labels", "annotations", "ownerReferences"];
    object["metadata"].as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
    if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) {
        spec.retain(|field, _| !field.starts_with("clusterIP"));
    }
    object
}
