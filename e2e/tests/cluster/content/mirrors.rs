//! A mirror follows Apollo, and keeps its last good content whatever goes wrong.

use e2e::{Test, json, text};

use super::support::{Admin, app, awkward_values, config, mirror, stalled};
use crate::resources::environment;

#[test]
fn a_mirror_follows_apollo_and_outlasts_it() {
    let t = Test::new("mirror");
    t.database("db");
    let dev = environment(&t, "dev", "");
    let signed = "appId: orders, accessKeySecretRef: {name: orders-dev-client}";
    app(&t, "orders", "clusters: [east], namespaces: [{name: db.txt}, {name: big}]");
    let files =
        mirror(&t, "files", &format!("{signed}, cluster: east, namespaceNames: [application.properties, db.txt]"));
    let listed = config(&t, "orders", "orders", json!({"data": {"a": "中 007", "empty": ""}}));
    assert!(files.wait_condition("Reconciling", "True", "NotPublished").contains("namespace"));
    let target = t.object("ConfigMap", "files");
    assert!(target.try_get().is_none(), "half of the content is none");
    // The API server reads an apply as YAML, in which some of these characters are line breaks and others are errors.
    let notes = "a: 1\r\n# \u{85} \u{2028} \u{2029} \u{7f}\u{9f}\u{feff}\u{ffff}😀";
    config(&t, "db", "orders", json!({"namespaceName": "db.txt", "content": notes}));
    files.wait_ready();
    assert_eq!(target.get()["data"], json!({"application.properties": "a=中 007\nempty=\n", "db.txt": notes}));

    let keys = mirror(&t, "keys", &format!("{signed}, target: {{kind: Secret, name: env, layout: Keys}}"));
    assert_eq!([t.secret("env", "a"), t.secret("env", "empty")], ["中 007", ""]);
    // A person's release arrives by long poll, long before any timer.
    let admin = Admin::of(&t, "dev");
    admin.edit("orders", json!({"b": "1"}));
    admin.publish("orders", "alice");
    target.within(120).wait("the release", |it| text(&it["data"]["application.properties"]).contains("b=1"));
    t.secret("env", "b");
    listed.patch("spec: {data: {empty: null}}");
    t.object("Secret", "env").wait("a key less", |it| it["data"]["empty"].is_null());

    config(&t, "orders", "orders", json!({"data": awkward_values()}));
    assert!(stalled(&keys, "InvalidContent").contains("list[0]"));
    assert_eq!(t.secret("env", "a"), "中 007");
    keys.patch("spec: {target: {kind: ConfigMap, layout: Files}}").wait_ready();
    t.object("Secret", "env").wait_gone();

    let foreign = t.apply("{kind: ConfigMap, metadata: {name: foreign}, data: {mine: '1'}}");
    let large: serde_json::Map<_, _> = (0..28).map(|number| (number.to_string(), json!("\\".repeat(20_000)))).collect();
    config(&t, "big", "orders", json!({"namespaceName": "big", "data": large}));
    for (spec, reason) in [
        ("appId: orders".to_owned(), "AccessDenied"),
        (format!("{signed}, cluster: west"), "ClusterNotFound"),
        (format!("{signed}, namespaceNames: [big]"), "TooLarge"),
        (format!("{signed}, target: {{name: foreign}}"), "NameConflict"),
        ("appId: orders, accessKeySecretRef: {name: typo}".into(), "SecretNotFound"),
    ] {
        stalled(&mirror(&t, "wrong", &spec), reason);
    }
    assert!(t.object("ConfigMap", "wrong").try_get().is_none() && foreign.get()["data"] == json!({"mine": "1"}));

    let key = t.secret("orders-dev-client", "APOLLO_ACCESS_KEY_SECRET");
    t.apply(&format!("{{kind: Secret, metadata: {{name: typo}}, stringData: {{APOLLO_ACCESS_KEY_SECRET: '{key}'}}}}"));
    t.object("ApolloConfigMirror", "wrong").wait_ready();

    let content = target
        .wait("the last release", |it| text(&it["data"]["application.properties"]).contains("配置中心"))["data"]
        .take();
    dev.patch("spec: {configServiceCount: 0}");
    assert!(files.wait_condition("Reconciling", "True", "ApolloUnavailable").contains("keeps what Apollo served at"));
    assert!(files.get()["status"]["staleSince"].is_string());
    target.delete();
    assert_eq!(target.wait_exists()["data"], content);
    admin.edit("orders", json!({"b": "2"}));
    admin.publish("orders", "alice");
    dev.patch("spec: {configServiceCount: 1}");
    assert!(files.wait_ready()["status"]["staleSince"].is_null());
    assert!(text(&target.get()["data"]["application.properties"]).contains("b=2"));
    files.delete();
    target.wait_gone();

    // The config service answers for a misspelt cluster too, so without the admin service a mirror has to wait.
    dev.patch("spec: {adminServiceCount: 0}");
    t.wait_pods("dev-admin", 0);
    let unchecked = mirror(&t, "unchecked", &format!("{signed}, cluster: west"));
    assert!(unchecked.wait_condition("Reconciling", "True", "ApolloUnavailable").contains("whether it exists"));
    assert!(t.object("ConfigMap", "unchecked").try_get().is_none());
}
