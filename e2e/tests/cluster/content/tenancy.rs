//! An environment's owner decides who may write, and one environment's trouble is not another's.

use e2e::{Test, json, text};

use super::support::{APPLICATION, Admin, app, config, mirror, stalled};
use crate::resources::{NO_PODS, environment};

#[test]
fn a_grant_is_needed_and_can_be_withdrawn() {
    let (ops, team) = (Test::new("tenancy"), Test::new("tenant"));
    let database = ops.database("db");
    team.set("ops", ops.name());
    ops.set("team", team.name());
    let in_dev = "apolloEnvRef: [{name: dev, namespace: <ops>}]";
    let orders = app(&team, "orders", in_dev);
    let before_it_exists = stalled(&orders, "NotAllowed");
    let dev = environment(&ops, "dev", "");
    let admin = Admin::of(&ops, "dev");
    assert_eq!(stalled(orders.patch("spec: {displayName: Orders}"), "NotAllowed"), before_it_exists);

    let grant = |access: &str| {
        dev.patch(&format!(
            "spec: {{content: {{allow: [{{namespaces: [<team>], appIds: ['ord*'], access: {access}}}]}}}}"
        ))
    };
    let listed = config(&team, "orders", "orders", json!({"data": {"a": "1"}}));
    let copy = mirror(
        &team,
        "orders",
        "apolloEnvRef: {name: dev, namespace: <ops>}, accessKeySecretRef: {name: orders-dev-client}",
    );
    stalled(&copy, "NotAllowed");
    grant("Write");
    copy.wait_ready();
    stalled(&app(&team, "billing", in_dev), "NotAllowed");
    // The environment's own namespace needs no grant, but comes second.
    assert!(stalled(&app(&ops, "orders", "adopt: true"), "Conflict").contains(team.name()));
    ops.object("ApolloApp", "orders").delete();

    // An environment that is added later gets the app, although a third has no pod.
    environment(
        &ops,
        "down",
        &format!("env: UAT, {NO_PODS}, content: {{allow: [{{namespaces: ['*'], appIds: ['*'], access: Write}}]}}"),
    );
    environment(
        &ops,
        "pro",
        "env: prod, configServiceCount: 0, content: {maxValueLength: 3, allow: [{namespaces: [<team>], appIds: [orders], access: Write}]}",
    );
    orders.patch("spec: {apolloEnvRef: [{name: down, namespace: <ops>}, {name: dev, namespace: <ops>}, {name: pro, namespace: <ops>}]}");
    assert!(stalled(&listed, "InvalidSpec").contains("Set spec.env"));
    listed.patch("spec: {env: dev}").wait_ready();
    let in_pro = config(&team, "pro", "orders", json!({"env": "PRO", "data": {"a": "long"}}));
    stalled(&in_pro, "InvalidContent");
    in_pro.patch("spec: {data: {a: pro}}").wait_ready();
    assert_eq!(Admin::of(&ops, "pro").published("orders", APPLICATION), json!({"a": "pro"}));
    assert!(orders.wait_condition("Reconciling", "True", "ApolloUnavailable").contains("In UAT"));
    // While PRO's admin service hangs, the app's entry for DEV is reported without it.
    let lock = database.hold("LOCK TABLES <db>_ApolloEnvironment_pro.App WRITE");
    orders.patch("spec: {displayName: Slow}").wait("DEV to be ahead of PRO", |it| {
        let entries = &it["status"]["environments"];
        entries[1]["observedGeneration"] == it["metadata"]["generation"]
            && [&entries[1]["reason"], &entries[2]["reason"]] == ["Reconciled", "WaitingForApollo"]
    });
    drop(lock);
    orders.wait("PRO to follow", |it| it["status"]["environments"][2]["reason"] == "Reconciled");
    let keys = ["dev", "pro"].map(|env| team.secret(&format!("orders-{env}-client"), "APOLLO_ACCESS_KEY_SECRET"));
    assert_ne!(keys[0], keys[1]);
    orders.patch(&format!("spec: {{{in_dev}}}")).wait_ready();
    team.object("Secret", "orders-pro-client").wait_gone();

    grant("Read");
    stalled(&orders, "NotAllowed");
    stalled(listed.patch("spec: {data: {a: '2'}}"), "NotAllowed");
    admin.edit("orders", json!({"b": "1"}));
    admin.publish("orders", "alice");
    let target = team.object("ConfigMap", "orders");
    let has_last_content = |it: &e2e::Value| text(&it["data"]["application.properties"]) == "a=1\nb=1\n";
    target.wait("a person's release", has_last_content);
    dev.patch("spec: {content: null}");
    stalled(&copy, "NotAllowed");
    admin.edit("orders", json!({"b": "2"}));
    admin.publish("orders", "alice");
    target.stays(3, "its last content", has_last_content);
    assert_eq!(team.list("Secret", "").len(), 1, "the client Secret stays, and the admin token never comes");
}
