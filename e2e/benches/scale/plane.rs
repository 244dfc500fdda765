//! etcd and kube-apiserver on loopback, with our CRDs.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Child, Command},
    time::{Duration, Instant},
};

use e2e::{OPERATOR_NAMESPACE, controller_names, free_address};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::json;
use tempfile::TempDir;

use crate::api::Api;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A program that ends when this is dropped.
pub struct Process(pub Child);

pub struct ControlPlane {
    pub api: Api,
    /// The kubeconfig of each controller.
    pub kubeconfigs: Vec<PathBuf>,
    /// kube-apiserver and etcd.
    pub processes: [Process; 2],
    _folder: TempDir,
}

impl Process {
    /// A measure of its memory, by its name in `/proc/PID/status`.
    pub fn mib(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let kib = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
        kib.expect("the process has exited").parse::<f64>().unwrap() / 1024.0
    }

    /// The processor time that it has used.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl ControlPlane {
    pub async fn start() -> Self {
        let programs = PathBuf::from(output(&format!("{ROOT}/hack/tools"), &["kubernetes"]).trim()).join("bin");
        let folder = TempDir::new().unwrap();
        let file = |name: &str| folder.path().join(name);
        let start = |program: &str, arguments: String| {
            let log = File::create(file(&format!("{program}.log"))).unwrap();
            let mut command = Command::new(programs.join(program));
            command
                .args(arguments.split_whitespace())
                .current_dir(folder.path())
                .stdout(log.try_clone().unwrap())
                .stderr(log);
            Process(command.spawn().unwrap())
        };
        let [client, peer, port] = [(); 3].map(|()| free_address().port());
        let token = format!("{:x}", rand::random::<u128>());
        let mut users = format!("{token},admin,admin,system:masters\n");
        for name in controller_names() {
            // API priority and fairness lets an administrator pass, and queues a service account.
            let has_own_account = std::env::var_os("BENCH_SERVICE_ACCOUNTS").is_some();
            let group = if has_own_account { "system:serviceaccounts" } else { "system:masters" };
            users += &format!("{token}{name},system:serviceaccount:{OPERATOR_NAMESPACE}:{name},{name},{group}\n");
        }
        fs::write(file("tokens.csv"), users).unwrap();
        fs::write(file("accounts.key"), output("openssl", &["genrsa", "2048"])).unwrap();
        let etcd = format!(
            "--data-dir etcd --unsafe-no-fsync --listen-client-urls http://127.0.0.1:{client} \
             --advertise-client-urls http://127.0.0.1:{client} --listen-peer-urls http://127.0.0.1:{peer}"
        );
        let server = format!(
            "--etcd-servers http://127.0.0.1:{client} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
             --secure-port {port} --cert-dir . --endpoint-reconciler-type none --token-auth-file tokens.csv \
             --authorization-mode RBAC --service-account-key-file accounts.key --service-account-issuer bench \
             --service-account-signing-key-file accounts.key --service-cluster-ip-range 10.96.0.0/16 \
             --disable-admission-plugins ServiceAccount"
        );
        let processes = [start("kube-apiserver", server), start("etcd", etcd)];

        let write_kubeconfig = |name: &str, token: &str| {
            let kubeconfig = json!({
                "current-context": "bench",
                "contexts": [{"name": "bench", "context": {"cluster": "bench", "user": "bench"}}],
                "clusters": [{"name": "bench", "cluster": {"server": format!("https://127.0.0.1:{port}"), "insecure-skip-tls-verify": true}}],
                "users": [{"name": "bench", "user": {"token": token}}],
            });
            fs::write(file(name), kubeconfig.to_string()).unwrap();
            file(name)
        };
        let kubeconfigs =
            controller_names().iter().map(|name| write_kubeconfig(name, &format!("{token}{name}"))).collect();
        let parsed = Kubeconfig::read_from(write_kubeconfig("kubeconfig", &token)).unwrap();
        let config = kube::Config::from_custom_kubeconfig(parsed, &KubeConfigOptions::default()).await.unwrap();
        let kubectl = |arguments: &[&str]| {
            let mut command = Command::new(programs.join("kubectl"));
            command.args(arguments).env("KUBECONFIG", file("kubeconfig")).env("KUBECACHEDIR", file("cache"));
            command.output().unwrap().status.success()
        };
        let install = format!("{ROOT}/deploy/install.yaml");
        let steps = [
            &["get", "--raw", "/readyz"][..],
            &["apply", "-f", &install],
            &["wait", "crd", "--all", "--for", "condition=Established"],
        ];
        for step in steps {
            let start = Instant::now();
            while !kubectl(step) {
                assert!(start.elapsed() < Duration::from_secs(60), "kubectl {} keeps failing", step.join(" "));
                tokio::time::sleep(Duration::from_millis(300)).await;
            }
        }
        // The API server holds back writes for the first seconds of a CRD's life.
        tokio::time::sleep(Duration::from_secs(6)).await;
        Self { api: Api(config.try_into().unwrap()), kubeconfigs, processes, _folder: folder }
    }
}
