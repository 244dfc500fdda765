//! `kubectl apollo export`, `diff`, `promote` and `restore-app`.

use e2e::{Database, Test, items, json};

use super::support::{APPLICATION, Admin, awkward_values, config};
use crate::backup_support::claim;
use crate::cli::{apollo, parsed};
use crate::resources::environment;

#[test]
fn an_existing_apollo_is_exported_compared_promoted_and_restored() {
    let t = Test::new("commands");
    let database = t.database("db");
    claim(&t, "dumps", "", "1Gi");
    environment(&t, "dev", "configServiceCount: 0");
    environment(&t, "pro", "env: PRO, configServiceCount: 0, adminService: {http: {contextPath: /admin}}");
    let (dev, pro) = (Admin::of(&t, "dev"), Admin::of(&t, "pro"));
    let mut in_dev = awkward_values();
    in_dev["tabbed"] = json!("\ta\u{fffd}\nb");
    in_dev["db[0].password"] = json!("hunter2\n");
    for (admin, app, values) in [
        (&dev, "Order_API", in_dev.clone()),
        (&pro, "Order_API", json!({"zeros": "1", "db.host": "pro"})),
        (&dev, "other", json!({"a": "1"})),
    ] {
        admin.create_app(app);
        admin.edit(app, values);
        admin.publish(app, "alice");
    }

    assert!(apollo(&t, "export --app typo", "").fails().contains("there is no app typo"));
    assert!(apollo(&t, "export", "").stderr.contains("1 value(s) look secret"));
    let exported = apollo(&t, "export --secrets --app Order*", "").succeeds();
    let same = apollo(&t, "diff -f -", &exported);
    assert_eq!((same.code, &*same.stdout), (Some(0), ""), "{}", same.stderr);
    t.kubectl_with(&["apply", "-f", "-"], &exported).succeeds();
    let listed = t.object("ApolloConfig", "order-api-dev");
    for resource in [&listed, &t.object("ApolloConfig", "order-api-pro")] {
        resource.wait_ready();
    }
    assert!(
        !listed.get().to_string().contains("hunter2")
            && listed.get()["status"]["managedKeys"].as_array().unwrap().len() == 17
    );
    assert_eq!(
        [&dev, &pro].map(|admin| (admin.releases("Order_API", APPLICATION).len(), admin.keys("Order_API").len())),
        [(1, 0); 2]
    );
    let tree = apollo(&t, "status", "").succeeds();
    assert!(tree.contains("/order-api  Ready  DEV,PRO  Order_API") && tree.contains("└─ ApolloConfig"), "{tree}");

    diff_exits_as_kubectl_does(&t, &exported);

    let promoted = apollo(&t, "promote order-api --from dev --to pro --keep db.* --keep emoji", "");
    assert!(
        promoted.stderr.contains("db[0].password, emoji") && promoted.stderr.contains("changes zeros"),
        "{}",
        promoted.stderr
    );
    t.kubectl_with(&["apply", "-f", "-"], &promoted.succeeds()).succeeds();
    let mut expected = awkward_values();
    expected.as_object_mut().unwrap().remove("emoji");
    expected["tabbed"] = in_dev["tabbed"].clone();
    expected["db.host"] = json!("pro");
    pro.wait_published("Order_API", &expected);
    assert_eq!(t.list("ApolloConfig", "").len(), 2);

    one_app_comes_back(&t, &database, &dev, &in_dev);
}

fn diff_exits_as_kubectl_does(t: &Test, exported: &str) {
    let diff = |manifests: &str| apollo(t, "diff -f -", manifests);
    let changed = diff(&exported.replace("hunter2", "hunter3").replace("db.host: pro", "db.host: new"));
    let lines: Vec<_> = changed.stdout.lines().filter(|line| !line.starts_with("+++")).collect();
    let expected = [
        "--- Order_API/default/application in DEV",
        "-db[0].password = (hidden)",
        "+db[0].password = (hidden)",
        "--- Order_API/default/application in PRO",
        "-db.host = \"pro\"",
        "+db.host = \"new\"",
    ];
    assert_eq!((changed.code, lines), (Some(1), expected.into()), "{}", changed.stderr);

    let rotated = "kind: ApolloApp\napiVersion: k8s.apolloconfig.com/v1\n\
                   metadata: {name: order-api, annotations: {k8s.apolloconfig.com/rotate-access-key: a}}\n\
                   spec: {appId: Order_API, adopt: true, apolloEnvRef: [{name: dev}], accessKey: {enabled: true}, openApiToken: {enabled: true}}";
    let credentials = diff(rotated).stdout;
    assert!(credentials.contains("+access key") && credentials.contains("+Open API token"), "{credentials}");

    let head = "apiVersion: k8s.apolloconfig.com/v1\nmetadata: {name: new}";
    let new = format!(
        "{head}\nkind: ApolloApp\nspec: {{apolloEnvRef: [{{name: dev}}], namespaces: [{{name: a.json}}]}}\n---\n\
         {head}\nkind: ApolloConfig\nspec: {{appRef: {{name: new}}, namespaceName: a.json, content: '[1]'}}"
    );
    let created = diff(&new);
    assert!(
        created.stdout.contains("+app new\n+namespace a.json\n+access key") && created.stdout.contains("\n+[1]"),
        "{created:?}"
    );
    for (wrong, cause) in [
        (new.replace("[1]", "[1"), "malformed JSON"),
        (new.replace("content", "contents"), "unknown field"),
        (new.replace("content: '[1]'", "data: {8080: a, on: a}"), "change the key on;"),
        (new.replace("content: '[1]'", "data: {a: }"), "a has no value"),
    ] {
        let failed = diff(&wrong);
        assert!(failed.code == Some(2) && failed.stderr.contains(cause), "{failed:?}");
    }
}

fn one_app_comes_back(t: &Test, database: &Database, dev: &Admin, backed_up: &e2e::Value) {
    let sql = |statement: &str| database.sql(&format!("USE <db>_ApolloEnvironment_dev; {statement}"));
    sql("INSERT INTO AccessKey (AppId, Secret, IsEnabled) VALUES ('Order_API', 'backed-up', 1)");
    apollo(t, "backup dev --claim dumps --name good", "").succeeds();
    dev.edit("other", json!({"a": "later"}));
    dev.publish("other", "alice");
    let listed = config(t, "order-api-dev", "order-api", json!({"env": "DEV", "data": {"zeros": "broken"}}));
    listed.wait_ready();
    assert!(apollo(t, "restore-app Order_API --backup good", "").fails().contains("Set its spec.suspend"));

    let folder = tempfile::tempdir().unwrap();
    let file = e2e::text(&t.object("ApolloBackup", "good").get()["status"]["file"]).to_owned();
    let file =
        apollo(t, &format!("backup download {file} --claim dumps --to {}", folder.path().display()), "").succeeds();
    let restore =
        |rest: &str| apollo(t, &format!("restore-app Order_API --file {} --environment dev{rest}", file.trim()), "");
    assert_eq!(items(&parsed(restore(" -o json"))["items"]).len(), 3);
    let into = |flag: &str| apollo(t, &format!("restore-app other --dry-run --file {}{flag}", file.trim()), "");
    assert!(
        into("").succeeds().contains("in DEV") && into(" --environment pro").stderr.contains("the backup is of DEV")
    );
    listed.patch("spec: {suspend: true}");
    assert!(restore(" --dry-run").succeeds().contains("-zeros = \"broken\"\n+zeros = \"007\""));
    assert_eq!(dev.published("Order_API", APPLICATION)["zeros"], "broken");
    assert!(restore("").succeeds().contains("has a new release"));
    assert_eq!(dev.published("Order_API", APPLICATION), *backed_up);
    assert!(restore("").succeeds().contains("is as the backup has it"));

    t.object("ApolloApp", "order-api").delete().wait_gone();
    let lose_app_and_restore = || {
        dev.send("DELETE", "/apps/Order_API?operator=alice", json!({}));
        sql("DELETE FROM AccessKey");
        let restored = restore("");
        let has_warned = restored.stderr.contains("Restart the config service");
        assert!(restored.succeeds().contains("+app Order_API\n+access key"));
        let keys = dev.keys("Order_API");
        assert!(keys.len() == 1 && keys[0]["secret"] == "backed-up" && keys[0]["enabled"] == true, "{keys:?}");
        let has_repeated = e2e::text(&keys[0]["dataChangeLastModifiedBy"]).contains('#');
        (has_repeated, has_warned)
    };
    // On a busy machine this write may be slow too, so only a warning without a repeat is wrong.
    assert_ne!(lose_app_and_restore(), (false, true));
    assert_eq!(dev.published("Order_API", APPLICATION), *backed_up);

    // The command repeats a slow write of a key, and must warn when the repeats are slow too.
    for write in ["INSERT", "UPDATE"] {
        sql(&format!("CREATE TRIGGER slow_{write} AFTER {write} ON AccessKey FOR EACH ROW DO SLEEP(0.6)"));
    }
    assert_eq!(lose_app_and_restore(), (true, true));
    assert_eq!(dev.published("other", APPLICATION), json!({"a": "later"}));
}
