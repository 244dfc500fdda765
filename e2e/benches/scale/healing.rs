//! Times how soon a deleted child is back, in turns with a plain client that puts back a Service of its own.

use std::time::{Duration, Instant};

use futures::StreamExt;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    api::{Api, DEPLOYMENTS, ResourceType, SERVICES},
    fleet,
};

/// Returns the 99th percentile of the controllers' times. `goes_on` is given the number of deletions so far.
pub async fn heal(api: &Api, environments: usize, goes_on: impl Fn(usize) -> bool) -> Duration {
    let (mut ours, mut plain) = (Vec::new(), Vec::new());
    for n in (0..).take_while(|n| goes_on(*n)) {
        ours.push(by_controller(api, n, environments).await);
        plain.push(by_plain_client(api).await);
        // The pause lets the environment settle before the next measurement.
        sleep(Duration::from_millis(150)).await;
    }
    report("a plain client's deleted Service", plain);
    report("a deleted child", ours)
}

async fn by_controller(api: &Api, n: usize, environments: usize) -> Duration {
    let (resource_type, index) = ([SERVICES, DEPLOYMENTS][n % 2], n * 7 % environments);
    let (namespace, name) = (fleet::namespace(index / fleet::ENVIRONMENTS_PER_PORTAL), format!("e{index}-config"));
    time_until_back(api, resource_type, &namespace, &name, async {}).await
}

/// The client creates the Service as soon as it has deleted it, so its time is only that of the API server.
async fn by_plain_client(api: &Api) -> Duration {
    let namespace = fleet::namespace(0);
    let service = json!({"metadata": {"name": "plain", "namespace": namespace}, "spec": {"ports": [{"port": 80}]}});
    api.create(SERVICES, &service).await;
    let create_again = async { _ = api.create(SERVICES, &service).await.unwrap() };
    time_until_back(api, SERVICES, &namespace, "plain", create_again).await
}

/// Deletes an object, and returns how long it takes until a watch shows a new one of that name.
async fn time_until_back(
    api: &Api,
    resource_type: ResourceType,
    namespace: &str,
    name: &str,
    after_deletion: impl Future<Output = ()>,
) -> Duration {
    let mut changes = api.watch(resource_type, Some(namespace), &format!("metadata.name={name}"), "");
    let old = changes.next().await.unwrap();
    let start = Instant::now();
    api.delete(resource_type, &old).await;
    after_deletion.await;
    while changes.next().await.unwrap()["metadata"]["uid"] == old["metadata"]["uid"] {}
    start.elapsed()
}

fn report(what: &str, mut times: Vec<Duration>) -> Duration {
    times.sort();
    let [p50, p90, p99] = [50, 90, 99].map(|percent: usize| times[(times.len() * percent).div_ceil(100) - 1]);
    println!("  {what} is back, of {}: p50 {p50:.0?}, p90 {p90:.0?}, p99 {} ms", times.len(), p99.as_millis());
    p99
}
