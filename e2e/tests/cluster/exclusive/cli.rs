//! `kubectl apollo`, from a cluster with no operators to apps that read Apollo, and back.

use std::fs;
use std::path::Path;
use std::process::Command;

use e2e::{
    Http, Namespace, Portal, Process, Test, eventually, free_address, installed_image, items, name, run, server, text,
};

use super::support::Undo;
use crate::cli::{apollo, parsed};

const TEMPLATE: &str = "version: 1
common:
  resourcesPath: ./components
  env: {DEBUG: true}
apps:
  - appDirPath: .\\orders
    containerImage: <registry>/apollo-stand-in:latest-local
    appPort: 8080
    appHealthCheckPath: /health
    createService: true
    containerImagePullPolicy: IfNotPresent
    daprHTTPPort: 3500
  - appID: Billing_API
    appDirPath: billing
    containerImage: <registry>/apollo-stand-in:latest-local
    imagePullPolicy: Never
    apolloEnvironment: DEV
";

#[test]
fn from_no_operators_to_apps_reading_apollo_and_back() {
    let t = Test::exclusive("cli");
    let home = Test::new("cli-home");
    let image = installed_image("env-operator");
    let registry = image.rsplit_once('/').unwrap().0;
    t.set("registry", registry);
    let init = format!("init --image-registry {registry}");
    let _undo = Undo(vec!["kubectl apollo uninstall".into(), format!("kubectl apollo {init}")]);
    run("kubectl", &["apollo", "uninstall"], "").succeeds();
    assert!(apollo(&t, "status", "").succeeds().contains("No operators are installed"));

    let dev = format!("{init} --dev --apollo-version {} --data-plane-namespace {}", server().version(), t.name());
    assert!(apollo(&home, &dev, "").succeeds().contains("get secret dev-demo-portal-admin"));
    assert_eq!(home.list("Deployment", "").len(), e2e::controller_names().len());
    t.object("Apollo", "dev").patch("spec: {count: null}");
    let again = apollo(&home, &dev, "");
    assert_eq!(again.stderr.matches("warning: ").count(), 2, "{}", again.stderr);
    again.succeeds();
    assert!(t.object("Apollo", "dev").get()["spec"]["count"].is_null(), "init overwrote the Apollo");
    assert!(apollo(&t, &init, "").stderr.contains(&format!("already installed in {}", home.name())));

    let folder = tempfile::tempdir().unwrap();
    publish_through_open(&t, folder.path());
    run_and_stop(&t, folder.path());
    back_up_and_show(&t);

    // An older installation lacks a controller and its kinds. Adding only those would mix two releases.
    let mirrors = t.object("CustomResourceDefinition", "apolloconfigmirrors.k8s.apolloconfig.com");
    home.object("Deployment", "config-operator").delete().wait_gone();
    mirrors.delete().wait_gone();
    assert!(apollo(&home, &init, "").stderr.contains("Older operators are installed") && mirrors.try_get().is_none());

    assert!(apollo(&home, "uninstall --all", "").succeeds().contains("Removed the operators"));
    assert!(home.list("Deployment", "").is_empty() && t.list("Deployment", "").is_empty());
    assert!(t.list("ClusterRoleBinding", "app.kubernetes.io/part-of=apollo-operator").is_empty());
    let has_crd = |plural| t.object("CustomResourceDefinition", &format!("{plural}.k8s.apolloconfig.com")).try_get();
    assert!(has_crd("apollos").is_none() && has_crd("apollobackups").is_some());
    let claims = t.list("PersistentVolumeClaim", "");
    assert_eq!(claims.iter().map(name).collect::<Vec<_>>(), ["data-dev-demo-configdb-0", "dumps"]);
    assert!(claims.iter().all(|claim| claim["metadata"]["deletionTimestamp"].is_null()));
}

fn start(t: &Namespace, arguments: &[&str], log: &Path) -> Process {
    Process::start(Command::new("kubectl").arg("apollo").args(arguments).args(["-n", t.name()]), log.into())
}

fn wait_output(log: &Path, parts: &[&str]) {
    eventually(&format!("a line with {parts:?}"), || {
        let output = fs::read_to_string(log).unwrap();
        if output.lines().any(|line| parts.iter().all(|part| line.contains(part))) { Ok(()) } else { Err(output) }
    });
}

fn publish_through_open(t: &Test, folder: &Path) {
    let (address, log) = (free_address(), folder.join("open.log"));
    let _open = start(t, &["open", "dev", "--port", &address.port().to_string()], &log);
    wait_output(&log, &[&format!("http://{address}/")]);
    let password = t.secret("dev-demo-portal-admin", "PASSWORD");
    let portal = Portal::login(&Http::new(&format!("http://{address}")), "apollo", &password).unwrap();
    portal.create_app("orders");
    portal.publish("orders", "DEV", "k", "for-orders");
}

fn run_and_stop(t: &Test, folder: &Path) {
    let (deploy, template) = (folder.join("orders/.apollo/deploy"), folder.join("dapr.yaml"));
    fs::create_dir_all(&deploy).unwrap();
    fs::create_dir(folder.join("billing")).unwrap();
    let save = |text: &str| fs::write(&template, format!("\u{feff}{}", t.expand(text).replace('\n', "\r\n"))).unwrap();
    let keep = |file: &str, name: &str| {
        fs::write(deploy.join(file), format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}"))
            .unwrap();
    };
    let volume = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: dumps},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    fs::write(deploy.join("volume.yaml"), volume).unwrap();
    let (path, log) = (folder.to_str().unwrap(), folder.join("run.log"));
    let (detached, orders) = (format!("run --detach -f {path}"), t.object("Deployment", "orders"));

    save(&TEMPLATE.replace("createService", "createServcie"));
    assert!(apollo(t, &detached, "").fails().contains("dapr.yaml:10: an app has no field createServcie. Did you mean"));
    save(TEMPLATE);
    let foreign = t.apply("{kind: ConfigMap, metadata: {name: foreign}}");
    keep("own.yaml", "foreign");
    assert!(apollo(t, &detached, "").fails().contains("this template did not make it"));
    assert!(orders.try_get().is_none() && !deploy.join("deployment.yaml").exists());

    keep("own.yaml", "first");
    let mut attached = start(t, &["run", "-f", path], &log);
    wait_output(&log, &["orders      | ", "reached http://dev-demo-config.", "for-orders"]);
    // The run has adopted the app that exists, and created the other.
    t.object("ApolloApp", "billing-api-run").wait_condition("PortalReady", "True", "");
    t.portal("dev-demo").publish("Billing_API", "DEV", "k", "for-Billing_API");
    wait_output(&log, &["Billing_API | ", "for-Billing_API"]);
    assert_eq!(fs::read_to_string(&log).unwrap().matches("notice: ").count(), 1);
    assert_eq!(t.http("orders").get("/health").status, 200);
    let written = parsed(t.kubectl(&["get", "-f", deploy.join("deployment.yaml").to_str().unwrap(), "-o", "json"]));
    let variables = items(&written["spec"]["template"]["spec"]["containers"][0]["env"]);
    assert!(variables.iter().any(|it| it["name"] == "DEBUG" && it["value"] == "true"));

    keep("own.yaml", "second");
    apollo(t, &detached, "").succeeds();
    assert!(t.object("ConfigMap", "first").try_get().is_none() && t.object("ConfigMap", "second").try_get().is_some());

    fs::remove_file(&template).unwrap();
    apollo(t, &format!("stop -f {path}"), "").succeeds();
    let left = || {
        t.kubectl(&["get", "all,apolloapps,configmaps,pvc", "-l", "k8s.apolloconfig.com/run", "-o", "name"]).succeeds()
    };
    assert_eq!(left(), "persistentvolumeclaim/dumps\n");
    assert!(foreign.try_get().is_some());
    assert!(eventually("the attached run to end", || attached.ended().ok_or("it runs".into())).success());

    save(TEMPLATE);
    let mut attached = start(t, &["run", "-f", path], &log);
    wait_output(&log, &["Streaming logs"]);
    attached.terminate();
    assert!(eventually("the interrupted run to end", || attached.ended().ok_or("it runs".into())).success());
    eventually("its apps to go", || Some(left()).filter(|left| left.lines().count() > 1).map_or(Ok(()), Err));
}

fn back_up_and_show(t: &Test) {
    let backup = parsed(apollo(t, "backup environment/dev --claim dumps -o json", ""));
    assert!(backup["status"]["size"].as_i64() > Some(0));
    let tree = apollo(t, "status", "").succeeds();
    println!("{tree}");
    assert!(tree.contains(text(&backup["status"]["file"])) && !tree.contains("NOT READY"));
    let status = parsed(apollo(t, "status -o json", ""));
    let environment = &status["resources"][0]["children"][0]["children"][1];
    assert_eq!((text(&environment["name"]), text(&environment["version"])), ("dev-demo", server().version()));
    assert_eq!(environment["children"][0]["children"][0]["name"], name(&backup));
}
