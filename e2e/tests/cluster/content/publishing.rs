//! From one file to a pod that has its configuration, and what keeps it so.

use e2e::{Test, Value, eventually, items, json, text};

use super::support::{APPLICATION, Admin, app, awkward_values, config, stalled, sync, wait_protected};
use crate::resources::{environment, pod_names};

const POD: &str = "
kind: Deployment
metadata: {name: orders}
spec:
  selector: {matchLabels: {app: orders}}
  template:
    metadata: {labels: {app: orders}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: <registry>/apollo-stand-in:latest-local
          imagePullPolicy: Never
          envFrom: [{secretRef: {name: orders-dev-client}}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
";

#[test]
fn a_team_applies_its_app_and_its_pod_starts_with_its_configuration() {
    if e2e::lacks_local_cluster() {
        return;
    }
    let t = Test::new("content");
    t.database("db");
    t.set("registry", e2e::installed_image("env-operator").rsplit_once('/').unwrap().0);
    // Everything is applied before Apollo runs, and the servers have ports and paths of their own.
    let orders =
        app(&t, "orders", "clusters: [east], namespaces: [{name: db.yaml}, {name: shop.common, public: true}]");
    config(&t, "orders", "orders", json!({"data": awkward_values()}));
    t.apply(POD);
    let http = |path| format!("http: {{contextPath: {path}, service: {{spec: {{ports: [{{port: 80}}]}}}}}}");
    let limit = "properties: {namespace.num.limit.enabled: 'true', namespace.num.limit: '3'}";
    environment(&t, "dev", &format!("{}, adminService: {{{limit}, {}}}", http("/read"), http("/write")));
    orders.wait_ready();
    let admin = Admin::of(&t, "dev");
    admin.wait_published("orders", &awkward_values());
    wait_log(&t, "配置中心");
    assert_eq!(["APP_ID", "ENV"].map(|key| t.secret("orders-dev-client", key)), ["orders", "DEV"]);
    orders.wait_condition("PortalReady", "False", "NoPortal");
    wait_protected(&t, "orders");

    sources_and_formats(&t, &admin);
    bad_input_writes_nothing(&t, &admin);
    the_key_rotates_and_is_put_back(&t, &admin);
    nothing_is_lost_or_repeated(&t, &admin);

    let mut shown = t
        .kubectl(&["get", "apolloapps,apolloconfigs,events", "-o", "jsonpath={.items[*].status}{.items[*].message}"])
        .succeeds();
    shown +=
        &e2e::run("kubectl", &["-n", e2e::OPERATOR_NAMESPACE, "logs", "deployment/config-operator"], "").succeeds();
    for secret in [
        "配置中心",
        "hunter2",
        &t.secret("orders-dev-client", "APOLLO_ACCESS_KEY_SECRET"),
        &t.secret("dev-admin-token", "TOKEN"),
    ] {
        assert!(!shown.contains(secret), "{secret} is on show");
    }
}

#[track_caller]
fn wait_log(t: &Test, expected: &str) {
    eventually(&format!("the app to log {expected}"), || {
        let log = t.log(pod_names(t, "orders").first().ok_or("there is no pod")?)?;
        log.lines().last().filter(|line| line.contains(expected)).map(drop).ok_or(log)
    });
}

fn sources_and_formats(t: &Test, admin: &Admin) {
    let from = json!([{"configMapRef": {"name": "shared"}}, {"secretRef": {"name": "login", "key": "p", "item": "db[0].password"}}]);
    let east = config(t, "east", "orders", json!({"cluster": "east", "data": {"a": "own"}, "dataFrom": from}));
    stalled(&east, "ConfigMapNotFound");
    let shared = t.apply("{kind: ConfigMap, metadata: {name: shared}, data: {a: shared, b: '1', c: '1'}}");
    let login = t.apply("{kind: Secret, metadata: {name: login}, stringData: {p: hunter2, unused: x}}");
    east.wait_ready();
    let wait = |expected: Value| {
        eventually("the sources' values", || {
            Some(admin.published("orders", "east/namespaces/application"))
                .filter(|it| *it != expected)
                .map_or(Ok(()), |it| Err(it.to_string()))
        });
    };
    shared.patch("data: {b: '2', c: null}");
    wait(json!({"a": "own", "b": "2", "db[0].password": "hunter2"}));
    login.patch("stringData: {p: hunter3}");
    wait(json!({"a": "own", "b": "2", "db[0].password": "hunter3"}));
    assert_eq!(admin.releases("orders", "east/namespaces/application").len(), 3);
    assert!(t.wait_event("east", "Published").contains("which changes"));

    let yaml = "# 配置\r\nurl: ${URL}\nzeros: 007";
    config(t, "db", "orders", json!({"namespaceName": "db.yaml", "content": yaml})).wait_ready();
    assert_eq!(admin.published("orders", "default/namespaces/db.yaml"), json!({"content": yaml}));

    // Another app, with no key, overrides one item of the public namespace.
    config(t, "common", "orders", json!({"namespaceName": "shop.common", "data": {"a": "1", "b": "1"}})).wait_ready();
    let billing = app(t, "billing", "accessKey: {enabled: false}");
    config(t, "override", "billing", json!({"namespaceName": "shop.common", "data": {"b": "2"}})).wait_ready();
    billing.wait("its association", |it| it["status"]["associatedNamespaces"] == json!(["shop.common"]));
    eventually("the merged namespace", || {
        let served =
            t.config_service("dev").http.try_get("/configs/billing/default/shop.common")?.with_status(200)?.json();
        (served["configurations"] == json!({"a": "1", "b": "2"})).then_some(()).ok_or(served.to_string())
    });
}

fn bad_input_writes_nothing(t: &Test, admin: &Admin) {
    let clusters = admin.0.get("/apps/billing/clusters").json();
    for (spec, reason, cause) in [
        (json!({"data": {"long": "x".repeat(20_001)}}), "InvalidContent", "\"long\""),
        (json!({"data": {"Key": "", "key": ""}}), "InvalidContent", "only in case"),
        (json!({"namespaceName": "a.json", "content": "{"}), "InvalidContent", "malformed JSON"),
        (json!({"cluster": "west", "data": {"a": "1"}}), "ClusterNotFound", "west"),
        (json!({"namespaceName": "typo", "data": {"a": "1"}}), "NamespaceNotFound", "typo"),
        (json!({"env": "uat"}), "EnvironmentNotFound", "only DEV"),
        (json!({"namespaceName": "SHOP.common.properties"}), "Conflict", "override"),
    ] {
        let message = stalled(&config(t, "wrong", "billing", spec), reason);
        assert!(message.contains(cause), "{message}");
    }
    t.object("ApolloConfig", "wrong").delete();
    assert_eq!(
        (admin.releases("billing", APPLICATION).len(), admin.0.get("/apps/billing/clusters").json()),
        (0, clusters)
    );
    assert_eq!(items(&admin.0.get("/apps/billing/clusters/default/namespaces").json()).len(), 2);

    stalled(&app(t, "copycat", "namespaces: [{name: shop.common, public: true}]"), "PublicNamespaceTaken");
    assert_eq!(admin.0.get("/apps/copycat").status, 404);
    assert!(t.object("ApolloApp", "billing").refuses_patch("spec: {appId: other}").contains("cannot change"));
    assert!(
        t.object("ApolloApp", "billing")
            .refuses_patch(&format!("spec: {{clusters: [{}]}}", "c".repeat(33)))
            .contains("32")
    );
    t.object("ApolloApp", "billing").patch("spec: {appId: billing}");
}

fn the_key_rotates_and_is_put_back(t: &Test, admin: &Admin) {
    let (orders, key) = (t.object("ApolloApp", "orders"), || t.secret("orders-dev-client", "APOLLO_ACCESS_KEY_SECRET"));
    let enabled = || {
        Vec::from_iter(
            admin.keys("orders").iter().filter(|it| it["enabled"] == true).map(|it| text(&it["secret"]).to_owned()),
        )
    };
    let wait_enabled = |expected: &[&str]| {
        eventually("the app's keys", || (enabled() == expected).then_some(()).ok_or("others".into()))
    };
    let (old, pod) = (key(), pod_names(t, "orders").remove(0));
    orders.patch("metadata: {annotations: {k8s.apolloconfig.com/rotate-access-key: first}}");
    orders.wait("the overlap", |it| {
        it["status"]["completedKeyRotation"] == "first"
            && it["status"]["environments"][0]["oldKeyExpiryTime"].is_string()
    });
    let new = key();
    assert_eq!(enabled(), [&*old, &*new]);
    t.object("ApolloConfig", "orders").patch("spec: {data: {chinese: 在轮换}}");
    wait_log(t, "在轮换");
    assert!(!t.log(&pod).unwrap().contains("401"), "the pod with the old key was refused");

    orders.patch("spec: {accessKey: {overlapSeconds: 0}}");
    wait_enabled(&[&new]);
    wait_log(t, "401");
    t.object("Secret", "orders-dev-client").delete();
    t.object("Pod", &pod).delete();
    wait_log(t, "在轮换");
    assert_eq!(key(), new);

    // The key is put back even while Apollo refuses a namespace. It has that limit from 2.4 on.
    let namespaces = orders.get()["spec"]["namespaces"].take();
    if e2e::server().version() >= "2.4" {
        orders.patch("spec: {namespaces: [{name: one-too-many}]}");
        assert!(stalled(&orders, "ApolloRefused").contains("maxCount"));
    }
    let id = admin.keys("orders")[0]["id"].take();
    admin.send("PUT", &format!("/apps/orders/accesskeys/{id}/disable?operator=alice"), json!({}));
    sync(&orders);
    t.wait_event("orders", "AccessKeyRestored");
    wait_enabled(&[&new]);
    orders.patch(&format!("spec: {{namespaces: {namespaces}}}")).wait_ready();
}

fn nothing_is_lost_or_repeated(t: &Test, admin: &Admin) {
    let (before, keys) = (admin.releases("orders", APPLICATION), admin.keys("orders"));
    let saved =
        ["ApolloApp", "ApolloConfig"].map(|kind| (t.object(kind, "orders"), t.object(kind, "orders").get(), kind));
    saved.iter().for_each(|(resource, ..)| resource.delete().wait_gone());
    t.object("Secret", "orders-dev-client").wait_gone();
    for (_, old, kind) in &saved {
        let metadata = json!({"name": "orders", "annotations": old["metadata"]["annotations"]});
        t.apply_json(json!({"kind": kind, "metadata": metadata, "spec": old["spec"]})).wait_ready();
    }
    assert_eq!((admin.releases("orders", APPLICATION), admin.keys("orders")), (before, keys.clone()));
    assert_eq!(t.secret("orders-dev-client", "APOLLO_ACCESS_KEY_SECRET"), keys[0]["secret"]);

    // Somebody deletes the whole app in Apollo.
    let expected = admin.published("orders", APPLICATION);
    admin.send("DELETE", "/apps/orders?operator=alice", json!({}));
    sync(&t.object("ApolloApp", "orders"));
    admin.wait_published("orders", &expected);
    assert_eq!(admin.keys("orders"), keys);

    let config = t.object("ApolloConfig", "orders");
    config.patch("spec: {suspend: true, data: {zeros: '008'}}").wait_condition("Ready", "Unknown", "Suspended");
    assert_eq!(admin.published("orders", APPLICATION), expected);
    config.patch("spec: {suspend: null}").wait_ready();
    assert_eq!(admin.published("orders", APPLICATION)["zeros"], "008");
}
