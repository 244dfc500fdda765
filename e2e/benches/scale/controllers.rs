//! The controllers, as processes with their default settings. `make bench` puts their release builds on `PATH`.

use std::{collections::BTreeMap, fs::File, path::PathBuf, process::Command, time::Duration};

use e2e::{OPERATOR_NAMESPACE, controller_names, free_address};

use crate::plane::{ControlPlane, Process};

const DEADLINE_SECONDS: u32 = 1800;

fn log_of(name: &str) -> String {
    format!("{}/bench-{name}.log", env!("CARGO_TARGET_TMPDIR"))
}

pub struct Controllers {
    names: Vec<&'static str>,
    kubeconfigs: Vec<PathBuf>,
    /// The one namespace that they watch. Without it, they watch all.
    namespace: Option<String>,
    running: Vec<(Process, u16)>,
}

impl Controllers {
    pub async fn start(plane: &ControlPlane) -> Self {
        let controllers = Self::new(controller_names(), plane.kubeconfigs.clone(), None);
        controllers.wait_until_quiet().await;
        controllers
    }

    /// Starts one controller for one namespace of the cluster that `KUBECONFIG` names.
    pub fn start_one(name: &'static str, namespace: &str) -> Self {
        Self::new(vec![name], vec![std::env::var_os("KUBECONFIG").unwrap().into()], Some(namespace.into()))
    }

    fn new(names: Vec<&'static str>, kubeconfigs: Vec<PathBuf>, namespace: Option<String>) -> Self {
        for name in &names {
            File::create(log_of(name)).unwrap();
        }
        let mut controllers = Self { names, kubeconfigs, namespace, running: Vec::new() };
        controllers.spawn();
        controllers
    }

    pub async fn restart(&mut self) {
        self.spawn();
        self.wait_until_quiet().await;
    }

    /// Starts the processes, in place of any that run.
    pub fn spawn(&mut self) {
        self.running.clear();
        for (name, kubeconfig) in self.names.iter().zip(&self.kubeconfigs) {
            let port = free_address().port();
            let mut command = Command::new(name);
            command.args((*name == "db-migrator").then_some("controller"));
            command
                .env("KUBECONFIG", kubeconfig)
                .env("LEASE_NAMESPACE", OPERATOR_NAMESPACE)
                .env("HTTP_ADDRESS", format!("127.0.0.1:{port}"));
            command.env("POD_NAME", name).env("RELATED_IMAGE_DB_MIGRATOR", "db-migrator");
            command.envs(self.namespace.iter().map(|namespace| ("WATCH_NAMESPACES", namespace)));
            command.stdout(File::options().create(true).append(true).open(log_of(name)).unwrap());
            self.running
                .push((Process(command.spawn().expect("run `make bench`, which builds the controllers")), port));
        }
    }

    /// Runs `work`, but not for ever, and not after a controller has exited.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let watch = async {
            for _ in 0..DEADLINE_SECONDS {
                tokio::time::sleep(Duration::from_secs(1)).await;
                for (name, (process, _)) in self.names.iter().zip(&mut self.running) {
                    assert!(process.0.try_wait().unwrap().is_none(), "{name} has exited: see {}", log_of(name));
                }
            }
        };
        tokio::select! {
            result = work => result,
            () = watch => panic!("no end after {DEADLINE_SECONDS} s: see {}", log_of("*")),
        }
    }

    /// Waits until every controller has listed what there is, and none has reconciled anything for three seconds.
    pub async fn wait_until_quiet(&self) {
        let mut last = None;
        loop {
            tokio::time::sleep(Duration::from_secs(3)).await;
            let reconciles = self.samples("apollo_operator_reconciles_total").await;
            let all_started = self.names.iter().all(|name| reconciles.keys().any(|labels| labels.contains(name)));
            if all_started && last.as_ref() == Some(&reconciles) {
                return;
            }
            last = Some(reconciles);
        }
    }

    /// How many writes the controllers have made since they last started, not counting those to Leases.
    pub async fn writes(&self) -> u64 {
        let is_write = |labels: &str| {
            ["create", "update", "patch", "delete"].iter().any(|verb| labels.contains(&format!("\"{verb}\"")))
        };
        let requests = self.samples("apollo_operator_api_requests_total").await;
        requests
            .iter()
            .filter(|(labels, _)| is_write(labels) && !labels.contains("leases"))
            .map(|(_, count)| count)
            .sum()
    }

    pub async fn print_requests(&self) {
        println!("  {} writes; the commonest requests:", self.writes().await);
        let mut requests: Vec<_> = self.samples("apollo_operator_api_requests_total").await.into_iter().collect();
        requests.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        requests.iter().take(16).for_each(|(labels, count)| println!("  {count:>8} {labels}"));
    }

    pub fn cpu_seconds(&self) -> Vec<f64> {
        self.running.iter().map(|(process, _)| process.cpu_seconds()).collect()
    }

    /// Prints what each has resident, and returns the largest, in MiB.
    pub fn memory(&self, when: &str) -> f64 {
        let (mut largest, mut each) = (0.0_f64, Vec::new());
        for (name, (process, _)) in self.names.iter().zip(&self.running) {
            let mib = |field| process.mib(field);
            largest = largest.max(mib("VmRSS:"));
            each.push(format!("{name} {:.1} (peak {:.1})", mib("VmRSS:"), mib("VmHWM:")));
        }
        println!("  resident MiB, {when}: {}", each.join(", "));
        largest
    }

    /// The most MiB that any has had resident since it started.
    pub fn peak_memory(&self) -> f64 {
        self.running.iter().map(|(process, _)| process.mib("VmHWM:")).fold(0.0, f64::max)
    }

    /// A counter's values by their labels.
    async fn samples(&self, metric: &str) -> BTreeMap<String, u64> {
        let mut samples = BTreeMap::new();
        for (_, port) in &self.running {
            let config = kube::Config::new(format!("http://127.0.0.1:{port}").parse().unwrap());
            let request = http::Request::get("/metrics").body(Vec::new()).unwrap();
            let text = kube::Client::try_from(config).unwrap().request_text(request).await.unwrap();
            let lines = text.lines().filter_map(|line| line.strip_prefix(metric)?.rsplit_once(' '));
            samples.extend(lines.map(|(labels, count)| (labels.to_owned(), count.parse::<u64>().unwrap())));
        }
        samples
    }
}
