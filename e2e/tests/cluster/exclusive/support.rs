//! What the tests of installing, leading and monitoring share.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread::panicking;

use e2e::{Http, Namespace, OPERATOR_NAMESPACE, Object, Test, Value, run, text};

pub const CONTROLLERS: [&str; 3] = ["env-operator", "portal-operator", "db-migrator"];

/// A file of the repository.
pub fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

pub fn read_yaml(path: &str) -> Value {
    serde_saphyr::from_str(&read(path)).unwrap()
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// The image that the standard installation runs, which is the one that this cluster can pull.
pub fn installed_image(controller: &str) -> String {
    let deployment = Namespace::existing(e2e::OPERATOR_NAMESPACE).object("Deployment", controller).get();
    text(&deployment["spec"]["template"]["spec"]["containers"][0]["image"]).into()
}

/// An environment on the shared MySQL.
pub fn environment(t: &Test, name: &str) -> Object {
    t.database(name);
    t.apply(&format!(
        "{{kind: ApolloEnvironment, metadata: {{name: {name}}},
          spec: {{version: <version>, mysql: {{secretRef: {name}, database: <{name}>_config}}}}}}"
    ))
}

/// An environment that env-operator alone answers at once, with `Stalled`.
pub fn stalled_environment(namespace: &Namespace, name: &str) -> Object {
    namespace.apply(&format!(
        "{{kind: ApolloEnvironment, metadata: {{name: {name}}}, spec: {{version: 1.0.0, mysql: {{secretRef: none}}}}}}"
    ))
}

pub fn is_unseen(resource: &Value) -> bool {
    resource["status"]["observedGeneration"] == -1
}

pub fn is_leader(controller: &Http) -> Result<bool, String> {
    let metrics = controller.try_get("/metrics")?.with_status(200)?.body;
    Ok(metrics.lines().any(|line| line.starts_with("apollo_operator_leader") && line.ends_with(" 1")))
}

/// The whole number in an installed controller's series that has all these words.
pub fn metric(controller: &str, words: &[&str]) -> usize {
    let operators = Namespace::existing(OPERATOR_NAMESPACE);
    let metrics = operators.pod_http(name(&operators.pods(controller)[0]), 8080).get("/metrics").body;
    let series = metrics.lines().find(|line| words.iter().all(|word| line.contains(word)));
    series.and_then(|line| line.rsplit(' ').next()?.parse().ok()).unwrap_or_else(|| panic!("no {words:?} in {metrics}"))
}

/// Runs commands when dropped, to undo what deleting a test's namespaces would not, or not soon enough.
pub struct Undo(pub Vec<String>);

impl Drop for Undo {
    fn drop(&mut self) {
        for command in &self.0 {
            let words: Vec<_> = command.split(' ').collect();
            let output = run(words[0], &words[1..], "");
            // A second panic would abort every test.
            if !panicking() {
                output.succeeds();
            }
        }
    }
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap()
}

/// A program on this machine. Dropping it kills it, and prints its log if the test is failing.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")), log }
    }

    pub fn terminate(&self) {
        run("kill", &["-TERM", &self.child.id().to_string()], "").succeeds();
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    pub fn ended(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if panicking() {
            println!("--- {}\n{}", self.log.display(), fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}
