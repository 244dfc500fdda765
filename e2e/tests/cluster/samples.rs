//! The manifests in `deploy/samples`, applied as a user would.

use e2e::{Test, items, json, text};

#[test]
fn the_quick_start_becomes_a_working_apollo() {
    let t = Test::new("quickstart");
    t.kubectl(&["apply", "-f", "deploy/samples/quickstart.yaml", "-f", "deploy/samples/app.yaml"]).succeeds();
    let apollo = t.object("Apollo", "quickstart").wait_ready();
    assert_eq!(apollo["status"]["adminPasswordSecret"], "quickstart-demo-portal-admin");
    t.portal("quickstart-demo").check("DEV", &t.config_service("quickstart-demo"));
    assert_eq!(t.list("StatefulSet", "").len(), 1, "the portal shares the environment's MySQL");

    t.object("ApolloConfigMirror", "orders").wait_ready();
    let files = json!({"application.properties": "timeout=30\n", "db.yaml": "pool:\n  size: 10\n"});
    assert_eq!(t.object("ConfigMap", "orders").get()["data"], files);

    let portal = t.http("quickstart-demo-portal");
    assert!(e2e::Portal::login(&portal, "apollo", "admin").is_err(), "the well-known password works");
    assert_eq!(t.http("quickstart-demo-admin").get("/apps").status, 401);

    let secrets = [
        t.secret("quickstart-demo-portal-admin", "PASSWORD"),
        t.secret("quickstart-demo-configdb", "PASSWORD"),
        t.secret("quickstart-demo-admin-token", "TOKEN"),
    ];
    let mut shown = t.kubectl(&["get", "apollo,all,configmaps,events", "-o", "yaml"]).succeeds();
    for operator in e2e::controller_names() {
        let deployment = format!("deployment/{operator}");
        shown += &e2e::run("kubectl", &["-n", e2e::OPERATOR_NAMESPACE, "logs", &deployment], "").succeeds();
    }
    assert!(secrets.iter().all(|secret| secret.len() >= 16 && !shown.contains(secret)), "a secret is weak or on show");

    t.object("Apollo", "quickstart").delete();
    t.object("Deployment", "quickstart-demo-portal").wait_gone();
    t.object("StatefulSet", "quickstart-demo-configdb").wait_gone();
    assert_eq!(t.list("PersistentVolumeClaim", "").len(), 1, "deleting a resource never deletes data");
}

#[test]
fn a_portal_finds_environments_that_are_applied_later_in_any_order() {
    let t = Test::new("samples");
    t.kubectl(&["apply", "-f", "deploy/samples/portal.yaml"]).succeeds();
    let portal = t.object("ApolloPortal", "quickstart");
    portal.wait_ready();
    portal.wait_condition("EnvironmentsResolved", "False", "EnvironmentNotFound");

    t.kubectl(&["apply", "-f", "deploy/samples/environment.yaml", "-f", "deploy/samples/external-mysql.yaml"])
        .succeeds();
    let uat = t.object("ApolloEnvironment", "uat");
    uat.wait_condition("Stalled", "True", "");
    t.object("Deployment", "uat-config").stays_absent(1);
    let _account = t.database("myapollodbsecret");
    uat.patch("spec: {mysql: {database: <myapollodbsecret>_config}}").wait_ready();
    let dev = t.object("ApolloEnvironment", "quickstart-apollo-env").wait_ready();
    assert_eq!(dev["status"]["configService"]["readyReplicas"], 2);

    let listed = |portal: &e2e::Value| -> Vec<String> {
        let entries = items(&portal["status"]["environments"]).iter().filter(|entry| entry["listed"] == true);
        entries.map(|entry| text(&entry["env"]).to_owned()).collect()
    };
    portal.wait("both environments, and ready", |it| listed(it) == ["DEV", "UAT"]);
    portal.wait_ready();
    let session = t.portal("quickstart");
    session.wait_envs(&["DEV", "UAT"]);
    session.check("DEV", &t.config_service("quickstart-apollo-env"));
    session.check("UAT", &t.config_service("uat"));
}
