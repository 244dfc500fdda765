//! Whatever happens to config-operator, no key is duplicated, no release is made twice, and no draft is published.

use e2e::faults::{Controllers, Crashes, Faults};
use e2e::{Test, announce, controller_names, eventually, json, lacks_local_cluster, text};

use crate::content::support::{APPLICATION, Admin, app, config, mirror, stalled, sync};
use crate::resources::{environment, portal};

#[test]
#[ignore = "make soak"]
fn content_survives_crashes_and_lost_replies() {
    if lacks_local_cluster() {
        return;
    }
    let testbed = Test::exclusive("faults");
    let _stopped = testbed.stop_operators(&controller_names());
    let none = Faults::default();
    let cases = [
        (Faults { crashes: Crashes::AfterEveryWrite, ..none }, "Crash"),
        (Faults { lost_apollo_replies: 100, ..none }, "LostApolloWrite"),
        (Faults { lost_apollo_replies: 40, percent: 15, seed: 1, ..none }, "LostApolloWrite"),
        (Faults { crashes: Crashes::AfterEveryWrite, percent: 10, seed: 2, ..none }, "Crash"),
    ];
    std::thread::scope(|scope| {
        for (faults, expected) in cases {
            let testbed = &testbed;
            scope.spawn(move || run(&testbed.beside("content"), faults, expected));
        }
    });
}

fn run(t: &Test, faults: Faults, expected_fault: &str) {
    let database = t.database("db");
    let controllers = Controllers::start_with_admin_proxy(t, "dev");
    environment(t, "dev", "");
    portal(t, "web", "count: 0, apolloEnvRef: [{name: dev}]").wait_ready();
    let admin = Admin::of(t, "dev");
    controllers.inject(faults);

    let spec = "clusters: [east], namespaces: [{name: common, public: true}], accessKey: {overlapSeconds: 0}, openApiToken: {enabled: true}";
    // A key whose write gets no answer is written three more times, each after a longer wait.
    let orders = app(t, "orders", spec).within(400);
    let listed = config(t, "orders", "orders", json!({"data": {"a": "1", "b": "1"}})).within(400);
    mirror(t, "orders", "accessKeySecretRef: {name: orders-dev-client}, target: {layout: Keys}");
    listed.wait_ready();
    listed.patch("spec: {data: {a: '2', b: null, c: '1'}}").wait_ready();
    admin.edit("orders", json!({"draft": "1"}));
    stalled(listed.patch("spec: {data: {c: null}}"), "UnpublishedDrafts");
    admin.edit("orders", json!({"draft": null}));
    sync(&listed).wait_ready();
    orders.patch("metadata: {annotations: {k8s.apolloconfig.com/rotate-access-key: once}}");
    orders.wait("the rotation", |it| it["status"]["completedKeyRotation"] == "once");
    eventually("the old key to go", || (admin.keys("orders").len() == 1).then_some(()).ok_or("it stays".into()));
    orders.wait_condition("PortalReady", "True", "");
    t.object("ConfigMap", "orders").wait("the last release", |it| it["data"] == json!({"a": "2"}));

    let injected = controllers.injected();
    controllers.inject(Faults::default());
    controllers.wait_quiet(12);
    announce(&format!("{faults:?}: {injected:?}"));
    assert!(injected.contains_key(expected_fault));
    let releases: Vec<_> = admin
        .releases("orders", APPLICATION)
        .iter()
        .map(|it| text(&it["configurations"]).parse::<e2e::Value>().unwrap())
        .collect();
    assert_eq!(releases, [json!({"a": "2"}), json!({"a": "2", "c": "1"}), json!({"a": "1", "b": "1"})]);
    assert_eq!(admin.keys("orders")[0]["secret"], t.secret("orders-dev-client", "APOLLO_ACCESS_KEY_SECRET"));
    // Deleted rows count too, so that nothing was written twice and then mended.
    let count = |table: &str| database.value(&format!("SELECT COUNT(*) FROM <db>_{table}"));
    let in_environment =
        ["App", "Cluster", "Namespace", "Item", "AccessKey"].map(|it| count(&format!("ApolloEnvironment_dev.{it}")));
    assert_eq!(in_environment, ["1", "2", "4", "4", "2"]);
    let in_portal =
        ["App", "AppNamespace", "UserRole", "ConsumerRole"].map(|it| count(&format!("ApolloPortal_web.{it}")));
    assert_eq!(in_portal, ["1", "2", "5", "5"]);
    assert_eq!(
        database.value("SELECT Token FROM <db>_ApolloPortal_web.ConsumerToken"),
        t.secret("orders-open-api", "TOKEN")
    );
}
