//! People go on using the portal, and their drafts, rollbacks, locks and gray releases are respected.

use e2e::{Database, Object, Portal, Server, Test, Value, eventually, items, json, text};

use super::support::{APPLICATION, Admin, app, config, stalled, sync};
use crate::resources::{environment, portal};

const IN_PORTAL: &str = "/apps/orders/envs/DEV/clusters/default/namespaces/application";

#[test]
fn the_owner_edits_and_publishes_beside_the_resource() {
    let t = Test::new("people");
    let database = t.database("db");
    let (dev, web) = (environment(&t, "dev", ""), portal(&t, "web", "apolloEnvRef: [{name: dev}]"));
    let spec = "displayName: 订单 'x', owner: {user: alice}, organization: {id: shop}, accessKey: {enabled: false}, openApiToken: {enabled: true}";
    let orders = app(&t, "orders", spec);
    let listed = config(&t, "orders", "orders", json!({"data": {"a": "1"}}));
    web.wait_ready();
    orders.wait_condition("PortalReady", "True", "Reconciled");
    let (admin, [alice, bob]) = (Admin::of(&t, "dev"), ["alice", "bob"].map(|user| log_in(&t, &database, user)));
    alice.wait_envs(&["DEV"]);
    let shown = alice.http.get("/apps/orders").json();
    assert_eq!(["name", "ownerName", "orgId"].map(|field| text(&shown[field])), ["订单 'x'", "alice", "shop"]);
    listed.wait_ready();
    alice.publish("orders", "DEV", "own", "1");
    assert!(bob.try_publish("orders", "DEV", "own", "2").unwrap_err().contains("403"));

    let (observer, first_release) = roll_back_twice(&t, &admin);
    drift_drafts_and_rollbacks(&alice, &admin, &listed);
    a_gray_release_keeps_its_keys(&t, &alice, &listed);
    the_token_and_the_owner_change(&t, &database, &orders, [&alice, &bob]);
    an_app_from_the_portal_needs_adoption(&t, &database);
    observer.wait("its timer to find the second rollback", |it| it["status"]["release"]["id"] == first_release);
    the_lock_needs_a_second_person(&t, &dev, &listed);
}

/// Makes an account with the password of `apollo`.
fn log_in(t: &Test, database: &Database, user: &str) -> Portal {
    database.sql(&format!(
        "USE <db>_ApolloPortal_web;
         INSERT INTO Users (Username, Password, UserDisplayName, Email, Enabled)
           SELECT '{user}', Password, '{user}', '{user}@example.com', 1 FROM Users WHERE Username = 'apollo';
         INSERT INTO Authorities (Username, Authority) VALUES ('{user}', 'ROLE_user')"
    ));
    let (http, password) = (t.http("web-portal"), t.secret("web-portal-admin", "PASSWORD"));
    eventually(&format!("a login of {user}"), || Portal::login(&http, user, &password))
}

#[track_caller]
fn send(person: &Portal, method: &str, path: &str, body: Value) -> String {
    person.http.try_send(method, path, &body).unwrap().with_status(200).unwrap().body
}

/// Returns a config that has seen only the first of two rollbacks, and the id of the release that is now in force.
fn roll_back_twice(t: &Test, admin: &Admin) -> (Object, Value) {
    app(t, "watched", "accessKey: {enabled: false}").wait_ready();
    for value in ["1", "2", "3"] {
        admin.edit("watched", json!({"a": value}));
        admin.publish("watched", "alice");
    }
    let ids = Vec::from_iter(admin.releases("watched", APPLICATION).iter().map(|release| release["id"].clone()));
    let roll_back = |id: &Value| admin.send("PUT", &format!("/releases/{id}/rollback?operator=alice"), json!({}));
    roll_back(&ids[0]);
    let observer = config(t, "watched", "watched", json!({"policy": "Observe", "data": {"a": "2"}}));
    assert_eq!(observer.wait_ready()["status"]["release"]["id"], ids[1]);
    roll_back(&ids[1]);
    (observer, ids[2].clone())
}

fn drift_drafts_and_rollbacks(alice: &Portal, admin: &Admin, listed: &Object) {
    let published = || admin.published("orders", APPLICATION);
    listed.patch("spec: {policy: Observe}").wait_ready();
    alice.publish("orders", "DEV", "a", "by hand");
    sync(listed).wait_condition("Ready", "True", "Drifted");
    let status = listed.get()["status"].take();
    assert_eq!(
        (&status["drift"], text(&status["release"]["publishedBy"])),
        (&json!([{"key": "a", "difference": "Changed"}]), "alice")
    );
    assert!(status["release"]["publishTime"].is_string());
    listed.patch("spec: {policy: Seed, data: {seeded: '1'}}").wait_ready();
    assert_eq!(published(), json!({"a": "by hand", "own": "1", "seeded": "1"}));
    listed.patch("spec: {policy: Merge, data: {seeded: null}}").wait_ready();
    assert_eq!(published(), json!({"a": "1", "own": "1", "seeded": "1"}));

    send(alice, "POST", &format!("{IN_PORTAL}/item"), json!({"key": "draft", "value": "1"}));
    assert!(
        stalled(listed.patch("spec: {policy: Enforce, data: {a: '2'}}"), "UnpublishedDrafts").contains("\"draft\"")
    );
    assert_eq!(published(), json!({"a": "1", "own": "1", "seeded": "1"}));
    send(alice, "POST", &format!("{IN_PORTAL}/releases"), json!({"releaseTitle": "e2e"}));
    let release = sync(listed).wait_ready()["status"]["release"]["id"].take();
    assert_eq!(published(), json!({"a": "2"}));

    send(alice, "PUT", &format!("/envs/DEV/releases/{release}/rollback"), json!({}));
    let releases = admin.releases("orders", APPLICATION);
    assert!(stalled(sync(listed), "RolledBack").contains("alice"));
    assert_eq!(admin.releases("orders", APPLICATION), releases);
    // The items that the abandoned release had deleted are the resource's own edits, and nobody's drafts.
    listed.patch("spec: {data: {a: '3', own: '1'}}").wait_ready();
    assert_eq!(published(), json!({"a": "3", "own": "1"}));
    listed.patch("spec: {policy: null}").wait_ready();
    assert_eq!(admin.releases("orders", APPLICATION).len(), releases.len() + 1);
}

fn a_gray_release_keeps_its_keys(t: &Test, alice: &Portal, listed: &Object) {
    if *e2e::server() == Server::StandIn {
        return e2e::skip("real Apollo for its gray release, and runs without that");
    }
    let branch =
        send(alice, "POST", &format!("{IN_PORTAL}/branches"), json!({})).parse::<Value>().unwrap()["clusterName"]
            .take();
    let (branch, rule) =
        (text(&branch), json!({"clientAppId": "orders", "clientIpList": ["10.1.1.1"], "clientLabelList": []}));
    let rules = json!({"appId": "orders", "clusterName": "default", "namespaceName": "application", "branchName": branch, "ruleItems": [rule]});
    send(alice, "PUT", &format!("{IN_PORTAL}/branches/{branch}/rules"), rules);
    let in_branch = format!("{}/item", IN_PORTAL.replace("default", branch));
    send(alice, "POST", &in_branch, json!({"key": "a", "value": "gray"}));
    send(alice, "POST", &format!("{IN_PORTAL}/branches/{branch}/releases"), json!({"releaseTitle": "e2e"}));
    send(alice, "POST", &in_branch, json!({"key": "gray-draft", "value": "1"}));
    listed.patch("spec: {data: {a: '4', own: '2'}}").wait_ready();
    let read = |ip| {
        t.config_service("dev").http.get(&format!("/configs/orders/default/application?ip={ip}")).json()["configurations"].take()
    };
    eventually("both kinds of client to get the change", || {
        let found = ["10.1.1.1", "10.2.2.2"].map(read);
        (found == [json!({"a": "gray", "own": "2"}), json!({"a": "4", "own": "2"})])
            .then_some(())
            .ok_or(format!("{found:?}"))
    });
}

fn the_token_and_the_owner_change(t: &Test, database: &Database, orders: &Object, [alice, bob]: [&Portal; 2]) {
    let wait_status = |token: &str, app: &str, status: u16| {
        let path = format!("/openapi/v1/envs/DEV/apps/{app}/clusters/default/namespaces/application/items");
        let item = json!({"key": format!("by-{:.8}", token), "value": "1", "dataChangeCreatedBy": "alice"});
        eventually(&format!("the Open API to answer {status}"), || {
            t.http("web-portal").header("authorization", token).try_send("POST", &path, &item)?.with_status(status)
        });
    };
    let first = t.secret("orders-open-api", "TOKEN");
    wait_status(&first, "orders", 200);
    wait_status(&first, "another", 403);
    t.object("Secret", "orders-open-api").delete();
    let second = t.secret("orders-open-api", "TOKEN");
    wait_status(&second, "orders", 200);
    wait_status(&first, "orders", 401);

    // A token is revoked even while the portal refuses the rest of the app.
    database.sql("INSERT INTO <db>_ApolloPortal_web.AppNamespace (AppId, Name, IsPublic) VALUES ('other', 'taken', 1)");
    orders.patch("spec: {namespaces: [{name: taken}], openApiToken: null}");
    orders.wait_condition("PortalReady", "False", "PublicNamespaceTaken");
    wait_status(&second, "orders", 401);
    orders.patch("spec: {owner: {user: bob}, namespaces: null}").wait_condition("PortalReady", "True", "");
    t.object("Secret", "orders-open-api").wait_gone();
    bob.publish("orders", "DEV", "bobs", "1");
    assert!(alice.try_publish("orders", "DEV", "bobs", "2").unwrap_err().contains("403"));
}

fn an_app_from_the_portal_needs_adoption(t: &Test, database: &Database) {
    let session = t.portal("web");
    session.create_app("legacy");
    session.ensure_app_in("legacy", "DEV");
    let legacy = app(t, "legacy", "namespaces: [{name: extra.json}]");
    stalled(&legacy, "AlreadyExists");
    assert!(t.object("Secret", "legacy-dev-client").try_get().is_none());
    legacy.patch("spec: {adopt: true}").wait_ready();
    legacy.wait_condition("PortalReady", "True", "");
    assert!(Admin::of(t, "dev").keys("legacy").is_empty(), "the app's clients have no key");
    let formats =
        database.sql("SELECT Format FROM <db>_ApolloPortal_web.AppNamespace WHERE AppId = 'legacy' ORDER BY Id");
    assert_eq!(formats.concat(), ["properties", "json"]);
    assert_eq!(session.http.get("/apps/legacy").json()["orgId"], "TEST1");
    // Naming its owner gives back no role that people took, and a namespace that leaves the list takes none away.
    let roles = "<db>_ApolloPortal_web.UserRole JOIN <db>_ApolloPortal_web.Role ON RoleId = Role.Id";
    database.sql(&format!(
        "UPDATE {roles} SET UserRole.IsDeleted = 1, Role.DataChange_CreatedBy = 'apollo' WHERE RoleName = 'ReleaseNamespace+legacy+application'"
    ));
    let held =
        || database.sql(&format!("SELECT RoleName FROM {roles} WHERE UserRole.IsDeleted = 0 ORDER BY UserRole.Id"));
    let before = held();
    legacy.patch("spec: {owner: {user: apollo}, namespaces: null}").wait_condition("PortalReady", "True", "");
    assert_eq!(held(), before);

    // The portal has this one for another environment.
    database.sql("INSERT INTO <db>_ApolloPortal_web.App (AppId, DataChange_CreatedBy) VALUES ('elsewhere', 'carol')");
    app(t, "elsewhere", "owner: {user: bob}").wait_condition("PortalReady", "False", "AlreadyExists");
    assert_eq!(
        database.value("SELECT COUNT(*) FROM <db>_ApolloPortal_web.Role WHERE RoleName LIKE '%elsewhere%'"),
        "0"
    );
    eventually("the batch to go", || {
        t.list("Secret", "app.kubernetes.io/component=portaldb-apps").is_empty().then_some(()).ok_or("it stays".into())
    });
}

fn the_lock_needs_a_second_person(t: &Test, dev: &Object, listed: &Object) {
    dev.patch("spec: {adminService: {properties: {namespace.lock.switch: 'true'}}}").wait_ready();
    t.wait_pods("dev-admin", 1);
    let admin = Admin::of(t, "dev");
    let edited = || {
        items(&admin.0.get(&format!("/apps/orders/clusters/{APPLICATION}/items")).json())
            .iter()
            .any(|it| it["value"] == "locked")
    };
    let releases = admin.releases("orders", APPLICATION);
    admin.edit("orders", json!({"held": "1"}));
    assert!(stalled(listed.patch("spec: {data: {a: locked}}"), "NamespaceLocked").contains("alice") && !edited());
    admin.edit("orders", json!({"held": null}));
    sync(listed)
        .wait("its own lock", |it| text(&e2e::condition(it, "Ready")["message"]).contains("a person must publish"));
    assert!(edited() && admin.releases("orders", APPLICATION) == releases);
    admin.publish("orders", "alice");
    sync(listed).wait_ready();
    assert_eq!(admin.releases("orders", APPLICATION).len(), releases.len() + 1);
}
