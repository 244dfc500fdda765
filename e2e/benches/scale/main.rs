//! The controllers' speed and size, against a real API server. `make bench` runs it; docs/performance.md explains it.
//!
//! No pod runs at this scale: `node.rs` stands in for the kubelet and the workload controllers, and so for the Jobs'
//! verdicts too. With the argument `content`, it runs the benchmark of config-operator instead.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod api;
mod baseline;
mod content;
mod controllers;
mod fleet;
mod healing;
mod node;
mod plane;
mod targets;

use std::cell::Cell;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    api::{Api, CONCURRENCY, CONFIG_MAPS, DEPLOYMENTS, SECRETS},
    controllers::Controllers,
    healing::heal,
    node::Node,
    plane::{ControlPlane, Process},
    targets::Targets,
};

const DELETIONS: usize = 300;
const UNRELATED_OBJECTS: usize = 10_000;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "content") { content::main() } else { fleets() }
}

#[tokio::main(flavor = "current_thread")]
async fn fleets() -> ExitCode {
    let environments = setting("BENCH_ENVIRONMENTS", 1000);
    let rest = Duration::from_secs(setting("BENCH_REST_SECONDS", 600) as u64);
    println!("A real API server and etcd; the benchmark stands in for the kubelet. No Apollo or MySQL runs.");

    assert!(environments.is_multiple_of(100), "BENCH_ENVIRONMENTS must be a multiple of 100");
    let mut targets = Targets::default();
    if std::env::var_os("BENCH_UNDER_LOAD").is_some() {
        heal_under_load(environments, &mut targets).await;
        return targets.report();
    }
    if std::env::var_os("BENCH_TURNS").is_some() {
        take_turns(environments, setting("BENCH_TURNS", 1), &mut targets).await;
        return targets.report();
    }

    let Installed { plane, mut controllers, took: took_few, memory: [idle, few], .. } =
        install(environments / 10).await;
    let made_few = baseline::collect(&plane.api).await;
    targets.at_most(20.0, idle, "MiB in the largest controller, idle");
    controllers.restart().await;
    let alone = controllers.memory("restarted");
    controllers.during(add_unrelated_objects(&plane.api)).await;
    let beside =
        controllers.memory(&format!("beside {UNRELATED_OBJECTS} each of others' Secrets, ConfigMaps and Deployments"));
    controllers.restart().await;
    let beside = beside.max(controllers.memory("restarted beside them"));
    targets.at_most(1.25, beside / alone, "times the memory, beside others' objects");
    drop((controllers, plane));

    let Installed { plane, mut controllers, node, took, memory: [_, many] } = install(environments).await;
    targets.at_most(64.0, many, &format!("MiB in the largest controller, at {environments}"));
    targets.at_most(10.0, many / few, "times the memory, for ten times the resources");
    let made = baseline::collect(&plane.api).await;
    let before = controllers.writes().await;
    sleep(rest / 2).await;
    let first_half = controllers.writes().await - before;
    controllers.restart().await;
    sleep(rest / 2).await;
    let writes = first_half + controllers.writes().await;
    targets.at_most(0.0, writes as f64, &format!("writes in {rest:?} of rest, across a restart"));
    controllers.memory("restarted");
    let slowest = controllers.during(heal(&plane.api, environments, |done| done < DELETIONS)).await;
    targets.at_most(250.0, slowest.as_secs_f64() * 1000.0, "ms until a deleted child is back, p99");
    drop((node, controllers, plane));

    let plain_few = baseline::replay(&ControlPlane::start().await, made_few, environments / 10).await;
    let plain = baseline::replay(&ControlPlane::start().await, made, environments).await;
    println!("a plain client takes {plain_few:.1?} and {plain:.1?}");
    targets.at_most(1.3, took.div_duration_f64(plain), "times the time of a plain client");
    let growth = took.div_duration_f64(took_few) / plain.div_duration_f64(plain_few);
    targets.at_most(1.0, growth, "times the plain client's growth in time, for ten times the resources");
    targets.report()
}

/// Times only the controllers and the plain client, in turns, so that a machine whose speed drifts favours neither.
async fn take_turns(environments: usize, rounds: usize, targets: &mut Targets) {
    let (mut ours, mut plain) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..rounds {
        let installed = install(environments).await;
        let made = baseline::collect(&installed.plane.api).await;
        ours += installed.took;
        drop(installed);
        plain += baseline::replay(&ControlPlane::start().await, made, environments).await;
    }
    targets.at_most(1.3, ours.div_duration_f64(plain), "times the time of a plain client");
}

/// Deletes children of the first environments again and again, while the rest of the fleet is created.
async fn heal_under_load(environments: usize, targets: &mut Targets) {
    let first = fleet::ENVIRONMENTS_PER_PORTAL;
    let Installed { plane, mut controllers, node: _node, .. } = install(first).await;
    println!("{environments} environments, of which those are the first");
    fleet::prepare(&plane.api, environments).await;
    let (start, is_up) = (Instant::now(), Cell::new(false));
    let create = async {
        fleet::create_and_wait(&plane.api, first..environments).await;
        println!("  Ready in {:.1?}", start.elapsed());
        is_up.set(true);
    };
    let both = async { tokio::join!(create, heal(&plane.api, first, |_| !is_up.get())) };
    let ((), slowest) = controllers.during(both).await;
    controllers.wait_until_quiet().await;
    controllers.print_requests().await;
    controllers.memory("settled");
    targets.at_most(128.0, controllers.peak_memory(), &format!("MiB at most in any controller, at {environments}"));
    targets.at_most(250.0, slowest.as_secs_f64() * 1000.0, "ms until a deleted child is back meanwhile, p99");
}

struct Installed {
    controllers: Controllers,
    node: Node,
    plane: ControlPlane,
    took: Duration,
    /// The resident MiB of the largest controller, before and after the resources were made.
    memory: [f64; 2],
}

async fn install(environments: usize) -> Installed {
    let portals = environments / fleet::ENVIRONMENTS_PER_PORTAL;
    println!("{environments} environments and {portals} portals");
    let plane = ControlPlane::start().await;
    let mut controllers = Controllers::start(&plane).await;
    let idle = controllers.memory("idle");
    let node = Node::start(&plane.api);
    fleet::prepare(&plane.api, environments).await;
    let start = Instant::now();
    controllers.during(fleet::create_and_wait(&plane.api, 0..environments)).await;
    let took = start.elapsed();
    println!("  Ready in {took:.1?}");
    let servers = plane.processes.each_ref().map(Process::cpu_seconds);
    println!(
        "  seconds of CPU so far: API server and etcd {servers:.1?}, controllers {:.1?}",
        controllers.cpu_seconds()
    );
    controllers.wait_until_quiet().await;
    controllers.print_requests().await;
    let memory = [idle, controllers.memory("settled")];
    Installed { controllers, node, plane, took, memory }
}

async fn add_unrelated_objects(api: &Api) {
    let labels = json!({"app": "stranger"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let kinds = [
        (SECRETS, "stringData", json!({"k": "v".repeat(1000)})),
        (CONFIG_MAPS, "data", json!({"k": "v".repeat(1000)})),
        (DEPLOYMENTS, "spec", json!({"selector": {"matchLabels": labels}, "template": template})),
    ];
    for (resource_type, field, body) in &kinds {
        let create = |n| async move {
            let metadata = json!({"name": format!("stranger-{n}"), "namespace": fleet::namespace(0)});
            api.create(*resource_type, &json!({"metadata": metadata, *field: body})).await;
        };
        stream::iter(0..UNRELATED_OBJECTS).for_each_concurrent(CONCURRENCY, create).await;
    }
}
