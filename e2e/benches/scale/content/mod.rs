//! config-operator's speed and size, on real Apollo in the local cluster. `make bench-content` runs it.

mod resources;
mod script;

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use apollo_client::{AdminService, ConfigService, Http, Notification};
use e2e::{Server, Test, controller_names};
use serde_json::json;
use tokio::{runtime::Builder, time::sleep};

use self::script::Script;
use crate::{
    api::{APPS, Api, CONFIGS, MIRRORS},
    controllers::Controllers,
    setting,
    targets::Targets,
};

/// The config service looks for releases once a second, so single measurements differ by that much.
const CHANGES: u32 = 30;
const WARM_UP_APPS: usize = 300;
const ENVIRONMENT: &str = "
    kind: ApolloEnvironment
    metadata: {name: dev}
    spec: {version: <version>, mysql: {secretRef: db, database: <db>_dev}}";

struct Bench {
    api: Api,
    /// The namespace of the environment, and the only one that the controller watches.
    namespace: String,
    script: Script,
    apps: usize,
}

pub fn main() -> ExitCode {
    assert_ne!(*e2e::server(), Server::StandIn, "set APOLLO_DIST: the stand-in's speed says nothing about Apollo's");
    let (t, runtime) = (Test::exclusive("bench"), Builder::new_multi_thread().enable_all().build().unwrap());
    let of_script = t.beside("script");
    t.database("db");
    t.apply(ENVIRONMENT).wait_ready();
    let _stopped = t.stop_operators(&controller_names());
    let (admin, config) = (t.http("dev-admin"), t.http("dev-config"));
    let api = Api(runtime.block_on(kube::Client::try_default()).unwrap());
    let client = AdminService::new(Http::default(), admin.base().into(), t.secret("dev-admin-token", "TOKEN"));
    let script = Script::new(api.clone(), of_script.name(), client);
    let bench = Bench { api, namespace: t.name().into(), script, apps: setting("BENCH_APPS", 1000) };

    let (mut targets, mut controller) = (Targets::default(), Controllers::start_one("config-operator", t.name()));
    runtime.block_on(controller.wait_until_quiet());
    controller.memory("idle");
    runtime.block_on(controller.during(bench.create_apps(&mut targets)));
    let keys = ["a0", "first0"].map(|app| (app, runtime.block_on(bench.script.access_key(app))));
    let clients = keys.map(|(app, access_key)| ConfigService {
        http: Http::default(),
        base: config.base().into(),
        app: app.into(),
        cluster: "default".into(),
        access_key: Some(access_key),
        client_name: "bench",
    });
    runtime.block_on(controller.during(bench.change_values(clients, &mut targets)));
    let mirrors = (0..bench.apps).map(|n| (MIRRORS, resources::mirror(t.name(), &format!("a{n}"))));
    let took = runtime.block_on(controller.during(resources::create_and_wait(&bench.api, t.name(), mirrors.collect())));
    println!("{} mirrors are ready in {took:.1?}", bench.apps);
    runtime.block_on(controller.print_requests());

    // Half a minute lets the first long polls return, which they do at once.
    std::thread::sleep(Duration::from_secs(30));
    let rest = Duration::from_secs(setting("BENCH_REST_SECONDS", 180) as u64);
    let counts = |controller: &Controllers| {
        let apollo = [requests(&admin, false), requests(&admin, true), requests(&config, false)];
        (runtime.block_on(controller.writes()), apollo)
    };
    let (writes_before, before) = counts(&controller);
    std::thread::sleep(rest);
    let (writes, after) = counts(&controller);
    let each_minute = |index: usize| (after[index] - before[index]) / bench.apps as f64 / (rest.as_secs_f64() / 60.0);
    targets.at_most(4.0, each_minute(0), "reads of the admin service a minute, for an app with a config");
    targets.at_most(1.5, each_minute(2), "requests to the config service a minute, for a mirror");
    controller.memory("at rest");
    let peak = controller.peak_memory();

    controller.spawn();
    std::thread::sleep(Duration::from_secs(90));
    let (writes_after_restart, last) = counts(&controller);
    assert!(last[0] - after[0] >= bench.apps as f64, "the restarted controller did not look at Apollo");
    controller.memory("restarted");
    let writes = (writes - writes_before + writes_after_restart) as f64 + last[1] - before[1];
    targets.at_most(0.0, writes, "writes to Kubernetes and to Apollo at rest, across a restart");
    targets.at_most(64.0, peak.max(controller.peak_memory()), "MiB at the peak, with the apps, configs and mirrors");
    targets.report()
}

impl Bench {
    /// The script runs before and after the controller, because Apollo gets faster as it runs. Its better time counts.
    async fn create_apps(&self, targets: &mut Targets) {
        self.script.create_apps("warm", WARM_UP_APPS).await;
        let first = self.script.create_apps("first", self.apps).await;
        let pair = |n| {
            let name = format!("a{n}");
            [(APPS, resources::app(&self.namespace, &name)), (CONFIGS, resources::config(&self.namespace, &name))]
        };
        let took =
            resources::create_and_wait(&self.api, &self.namespace, (0..self.apps).flat_map(pair).collect()).await;
        let second = self.script.create_apps("second", self.apps).await;
        println!("{} apps with a config each: {took:.1?}; the script takes {first:.1?} and {second:.1?}", self.apps);
        targets.at_most(1.5, took.div_duration_f64(first.min(second)), "times the script's time, to create the apps");
    }

    /// `clients` are those of the controller's first app, and of the script's.
    async fn change_values(&self, clients: [ConfigService; 2], targets: &mut Targets) {
        let (mut by_controller, mut by_script) = (Duration::ZERO, Duration::ZERO);
        let config = resources::config(&self.namespace, &clients[0].app);
        for value in (0..CHANGES).map(|n| format!("change {n}")) {
            let apply = self.api.patch(CONFIGS, &config, json!({"spec": {"data": {"key0": value}}}));
            by_controller += until_client_has(&clients[0], &value, apply).await / CHANGES;
            let publish = self.script.publish(&clients[1].app, [("key0".into(), value.clone())].into());
            by_script += until_client_has(&clients[1], &value, publish).await / CHANGES;
        }
        println!("a client has a change after {by_controller:.0?} on average; the script's after {by_script:.0?}");
        let longer = by_controller.as_secs_f64() - by_script.as_secs_f64();
        targets.at_most(0.5, longer, "seconds longer than the script, from apply to the client's new value");
    }
}

/// Returns the time from the start of `change` until a client that waits in a long poll has read `value`.
async fn until_client_has(client: &ConfigService, value: &str, change: impl Future<Output = ()>) -> Duration {
    let mut known = client.long_poll(&[Notification::none("application")]).await.unwrap();
    let make_change = async {
        sleep(Duration::from_millis(rand::random_range(100..1100))).await;
        let start = Instant::now();
        change.await;
        start
    };
    let follow = async {
        loop {
            known = Some(client.long_poll(&known).await.unwrap()).filter(|it| !it.is_empty()).expect("a notification");
            if client.read(&known[0]).await.unwrap().unwrap().values["key0"] == value {
                return Instant::now();
            }
        }
    };
    let (start, end) = tokio::join!(make_change, follow);
    end - start
}

/// How many reads or writes of content a server has answered, by its own metrics.
fn requests(server: &e2e::Http, counts_writes: bool) -> f64 {
    let metrics = server.get("/prometheus").body;
    let is_content = |line: &&str| ["/apps", "/configs", "/notifications"].iter().any(|it| line.contains(it));
    let lines =
        metrics.lines().filter(|line| line.starts_with("http_server_requests_seconds_count")).filter(is_content);
    let counted = lines.filter(|line| line.contains(r#"method="GET""#) != counts_writes);
    let total: f64 = counted.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum();
    assert!(total > 0.0, "{} counts no such request", server.base());
    total
}
