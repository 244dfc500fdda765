//! A stand-in for the kubelet and the Deployment and Job controllers: every pod is ready, or succeeds, at once.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::{sync::watch, task::JoinHandle};

use crate::api::{Api, CONCURRENCY, DEPLOYMENTS, JOBS, OURS, PODS, ResourceType};

const TIME: &str = "2026-01-01T00:00:00Z";

pub struct Node {
    task: JoinHandle<()>,
    /// How many rollouts and Jobs it has finished.
    pub finished: watch::Receiver<usize>,
}

impl Drop for Node {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Node {
    pub fn start(api: &Api) -> Self {
        let (api, (count, finished)) = (api.clone(), watch::channel(0));
        let tagged = |resource_type: ResourceType| {
            api.watch(resource_type, None, "", OURS).map(move |object| (resource_type, object))
        };
        let mut seen = BTreeSet::new();
        let work = stream::select(tagged(DEPLOYMENTS), tagged(JOBS)).filter(move |(_, object)| {
            std::future::ready(
                seen.insert(format!("{} {}", object["metadata"]["uid"], object["metadata"]["generation"])),
            )
        });
        let task = tokio::spawn(work.for_each_concurrent(CONCURRENCY, move |(resource_type, object)| {
            let (api, count) = (api.clone(), count.clone());
            async move {
                if resource_type == JOBS {
                    run_job(&api, &object).await
                } else {
                    roll_out(&api, &object).await
                }
                count.send_modify(|count| *count += 1);
            }
        }));
        Self { task, finished }
    }
}

async fn roll_out(api: &Api, deployment: &Value) {
    let running = json!({"running": {"startedAt": TIME}});
    start_pod(api, DEPLOYMENTS, deployment, "Running", running).await;
    let generation = &deployment["metadata"]["generation"];
    let status = json!({"observedGeneration": generation, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1});
    api.set_status(DEPLOYMENTS, deployment, status).await;
}

async fn run_job(api: &Api, job: &Value) {
    // A database in use reports its largest tables, which take room in status and in metrics.
    let tables = ["Release", "Commit", "Audit", "ReleaseHistory", "Item"]
        .map(|table| json!({"table": table, "rows": rand::random::<u16>(), "bytes": rand::random::<u32>()}));
    let found = json!({
        "id": job["metadata"]["uid"], "schemaVersion": "2.5", "hasCaseSensitiveNames": false,
        "compatible": {"min": "2.0", "max": "2.5"}, "largestTables": tables,
    });
    let verdict = json!({"usable": true, "found": found}).to_string();
    let ended = json!({"terminated": {"exitCode": 0, "message": verdict, "startedAt": TIME, "finishedAt": TIME}});
    start_pod(api, JOBS, job, "Succeeded", ended).await;
    let conditions = ["SuccessCriteriaMet", "Complete"].map(|type_| json!({"type": type_, "status": "True"}));
    api.set_status(
        JOBS,
        job,
        json!({"succeeded": 1, "startTime": TIME, "completionTime": TIME, "conditions": conditions}),
    )
    .await;
}

/// Makes the one pod of a Deployment or Job. A later change of the template leaves that pod as it is.
async fn start_pod(api: &Api, resource_type: ResourceType, owner: &Value, phase: &str, state: Value) {
    let (mut pod, metadata) = (owner["spec"]["template"].clone(), &owner["metadata"]);
    (pod["metadata"]["name"], pod["metadata"]["namespace"]) = (metadata["name"].clone(), metadata["namespace"].clone());
    pod["metadata"]["ownerReferences"] = json!([{"apiVersion": resource_type.api_version, "kind": resource_type.kind, "name": metadata["name"], "uid": metadata["uid"]}]);
    if api.create(PODS, &pod).await.is_some() {
        let container = &pod["spec"]["containers"][0];
        let status = json!({
            "name": container["name"], "image": container["image"], "imageID": "", "restartCount": 0,
            "ready": phase == "Running", "state": state,
        });
        let types = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"];
        let conditions = types.map(|type_| json!({"type": type_, "status": "True", "lastTransitionTime": TIME}));
        api.set_status(PODS, &pod, json!({"phase": phase, "conditions": conditions, "containerStatuses": [status]}))
            .await;
    }
}
