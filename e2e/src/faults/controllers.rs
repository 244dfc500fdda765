//! Every controller as a child process, watching one namespace.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::Ipv4Addr;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::panicking;
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::admin_proxy::AdminProxy;
use super::proxy::{self, Faults, Proxy};
use super::supervisor::Supervisor;
use crate::cluster::runtime;
use crate::installation::{controller_names, installed_image};
use crate::namespace::Namespace;
use crate::wait::eventually;

/// The controllers' binaries from `PATH`, watching one namespace through proxies on loopback. The installed ones must
/// be stopped meanwhile. Dropping this ends them, and prints their logs if the test is failing.
pub struct Controllers {
    proxies: Vec<Arc<Proxy>>,
    tasks: Vec<JoinHandle<()>>,
    folder: TempDir,
    /// Each proxy's requests as [`Self::wait_quiet`] last saw them, and when it first saw them so.
    quiet_since: Mutex<(Vec<(usize, String)>, Instant)>,
}

impl Controllers {
    /// Starts the controllers, with no faults.
    pub fn start(namespace: &Namespace) -> Self {
        Self::start_with(namespace, None)
    }

    /// Starts the controllers, and also puts a proxy between config-operator and one environment's admin service.
    pub fn start_with_admin_proxy(namespace: &Namespace, environment: &str) -> Self {
        Self::start_with(namespace, Some(AdminProxy::bind(namespace.name(), environment)))
    }

    fn start_with(namespace: &Namespace, mut admin_proxy: Option<AdminProxy>) -> Self {
        let job_image = installed_image("db-migrator");
        let mut controllers = Self {
            proxies: Vec::new(),
            tasks: Vec::new(),
            folder: TempDir::new().unwrap(),
            quiet_since: Mutex::new((Vec::new(), Instant::now())),
        };
        for name in controller_names() {
            controllers.add(name, namespace.name(), &job_image, admin_proxy.take_if(|_| name == "config-operator"));
        }
        controllers
    }

    fn add(&mut self, name: &'static str, namespace: &str, job_image: &str, admin_proxy: Option<AdminProxy>) {
        let listener = runtime().block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
        let kubeconfig = json!({
            "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
            "users": [{"name": "proxy", "user": {}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "proxy", "namespace": namespace}}],
            "current-context": "proxy",
        });
        let path = self.folder.path().join(name);
        fs::write(path.with_extension("json"), kubeconfig.to_string()).unwrap();
        let log = File::create(path.with_extension("log")).unwrap();
        let mut command = admin_proxy
            .as_ref()
            .map_or_else(|| Command::new(name), |it| it.command(name, &path.with_extension("hosts")));
        command.args((name == "db-migrator").then_some("controller")).stdout(log.try_clone().unwrap()).stderr(log);
        command.env("KUBECONFIG", path.with_extension("json")).envs([
            ("WATCH_NAMESPACES", namespace),
            ("HTTP_ADDRESS", "127.0.0.1:0"),
            ("RELATED_IMAGE_DB_MIGRATOR", job_image),
            // With a fixed name, a restarted controller finds that it already holds the Lease, as it would in a pod.
            ("POD_NAME", name),
            // The Lease is long, so that a busy machine does not make a controller lose it.
            ("LEASE_DURATION_SECONDS", "90"),
            ("LOG_FORMAT", "text"),
        ]);
        let proxy = Arc::new(Proxy {
            name,
            upstream: plain_client(),
            supervisor: Mutex::new(Supervisor::start(command)),
            state: Mutex::default(),
            writing: tokio::sync::Mutex::default(),
        });
        self.proxies.push(proxy.clone());
        self.tasks.extend(admin_proxy.map(|admin| runtime().spawn(admin.serve(proxy.clone()))));
        let routes = axum::Router::new().fallback(proxy::serve).with_state(proxy.clone());
        self.tasks.push(runtime().spawn(async move { axum::serve(listener, routes).await.unwrap() }));
        self.tasks.push(runtime().spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_millis(50)).await;
                proxy.supervisor().restart_if_ended();
            }
        }));
    }

    /// Injects these faults from now on, in place of any earlier ones, and starts counting writes again.
    pub fn inject(&self, faults: Faults) {
        for mut state in self.proxies.iter().map(|proxy| proxy.state()) {
            (state.faults, state.earlier_writes) = (faults, state.writes);
        }
    }

    /// The most writes that any one controller has made since [`Self::inject`].
    pub fn most_writes(&self) -> usize {
        let states = self.proxies.iter().map(|proxy| proxy.state());
        states.map(|state| state.writes - state.earlier_writes).max().unwrap_or_default()
    }

    /// How often each fault has been injected.
    pub fn injected(&self) -> BTreeMap<String, usize> {
        let mut all = BTreeMap::new();
        for (fault, count) in self.proxies.iter().flat_map(|proxy| proxy.state().injected.clone()) {
            *all.entry(fault).or_default() += count;
        }
        all
    }

    /// Waits until no controller has made a request for this many seconds, apart from watches, Leases and lists of
    /// optional kinds. The quiet that an earlier call saw counts too, if no request has been made since.
    #[track_caller]
    pub fn wait_quiet(&self, seconds: u64) {
        let mut since = self.quiet_since.lock().unwrap();
        eventually("the controllers to go quiet", || {
            let now: Vec<_> = self.proxies.iter().map(|proxy| proxy.state().requests.clone()).collect();
            if now != since.0 {
                *since = (now, Instant::now());
            }
            (since.1.elapsed().as_secs() >= seconds).then_some(()).ok_or_else(|| format!("requests: {:?}", since.0))
        });
    }

    /// Everything that each controller has logged.
    pub fn logs(&self) -> Vec<String> {
        let log = |proxy: &Arc<Proxy>| fs::read_to_string(self.folder.path().join(proxy.name).with_extension("log"));
        self.proxies.iter().map(|proxy| log(proxy).unwrap_or_default()).collect()
    }
}

impl Drop for Controllers {
    fn drop(&mut self) {
        for task in self.tasks.drain(..) {
            task.abort();
            let _ = runtime().block_on(task);
        }
        for (proxy, log) in self.proxies.iter().zip(self.logs()) {
            proxy.supervisor().kill();
            if panicking() {
                let lines: Vec<_> =
                    log.lines().filter(|line| line.contains("reconcile") || !line.contains("INFO")).collect();
                println!("--- {}\n{}", proxy.name, lines[lines.len().saturating_sub(60)..].join("\n"));
            }
        }
    }
}

/// A client that does not retry, and does not time out on a watch that has no events.
fn plain_client() -> kube::Client {
    runtime().block_on(async {
        let mut config = kube::Config::from_kubeconfig(&Default::default()).await.expect("reading KUBECONFIG");
        (config.default_retry, config.read_timeout) = (false, None);
        kube::Client::try_from(config).expect("making a client")
    })
}
