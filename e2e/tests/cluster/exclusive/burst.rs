//! Resources that are created in a burst. The test runs alone, because its burst would take in other tests' resources.

use e2e::{Test, json};

use super::support::is_unseen;

#[test]
fn in_a_burst_a_failure_shows_at_once_and_the_first_steps_do_not() {
    let t = Test::exclusive("burst");
    t.database("db");
    let environment = |name: &str, suspend: bool, version: &str| {
        let mysql = json!({"secretRef": "db", "database": format!("<db>_{name}")});
        let spec = json!({"version": version, "suspend": suspend, "mysql": mysql, "configServiceCount": 0, "adminServiceCount": 0});
        json!({"apiVersion": "k8s.apolloconfig.com/v1", "kind": "ApolloEnvironment", "metadata": {"name": name}, "spec": spec})
    };
    let mut all: Vec<_> = (0..30).map(|number| environment(&format!("idle{number}"), true, "2.5.2")).collect();
    all.extend([environment("good", false, "2.5.2"), environment("bad", false, "1.0.0")]);
    let portal = |name: &str, environment: &str| {
        let mysql = json!({"secretRef": "db", "database": format!("<db>_{name}")});
        let spec = json!({"version": "2.5.2", "mysql": mysql, "count": 0, "apolloEnvRef": [{"name": environment}]});
        json!({"apiVersion": "k8s.apolloconfig.com/v1", "kind": "ApolloPortal", "metadata": {"name": name}, "spec": spec})
    };
    all.extend([portal("ofgood", "good"), portal("ofidle", "idle0"), portal("ofbad", "bad")]);
    let list = json!({"apiVersion": "v1", "kind": "List", "items": all});
    t.kubectl_with(&["create", "--filename", "-"], &list.to_string()).succeeds();

    let good = t.object("ApolloEnvironment", "good").wait("its first status", |it| !is_unseen(it));
    assert_eq!(e2e::condition(&good, "Ready")["status"], "True", "{good}");
    t.object("ApolloEnvironment", "bad").wait_condition("Stalled", "True", "UnsupportedVersion");
    let portal = t.object("ApolloPortal", "ofgood").wait("its first status", |it| !is_unseen(it));
    assert_eq!(
        ["Ready", "EnvironmentsResolved"].map(|it| &e2e::condition(&portal, it)["status"]),
        ["True"; 2],
        "{portal}"
    );
    // These two would be silent for three minutes if they waited for their environments.
    for name in ["ofidle", "ofbad"] {
        t.object("ApolloPortal", name).within(90).wait("a status", |it| !is_unseen(it));
    }
    let events = |name: &str| {
        let events = t.list("Event", "").into_iter().filter(|it| it["involvedObject"]["name"] == name);
        events.map(|it| e2e::text(&it["type"]).to_owned()).collect::<Vec<_>>()
    };
    e2e::eventually("a warning", || events("bad").contains(&"Warning".into()).then_some(()).ok_or("none".into()));
    assert_eq!(events("good"), [""; 0]);
}
