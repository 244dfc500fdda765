//! Changing `spec.version`.

use std::collections::BTreeMap;

use e2e::{Test, Value, condition, eventually, has_ended, server, text};

use crate::database_support::*;
use crate::resources::pod_names;

const VERSION: &str = "app.kubernetes.io/version";

/// The versions of Apollo's pods by `<resource>-<component>`. A terminating pod counts until it has ended. The versions
/// come from one list request, and so describe one moment.
fn versions(t: &Test) -> BTreeMap<String, Vec<String>> {
    let mut versions = BTreeMap::<_, Vec<_>>::new();
    for pod in t.list("Pod", VERSION).iter().filter(|pod| !has_ended(pod)) {
        let label = |name: &str| text(&pod["metadata"]["labels"][format!("app.kubernetes.io/{name}")]).to_owned();
        let serves = pod["metadata"]["deletionTimestamp"].is_null();
        let version = if serves { label("version") } else { format!("{} stopping", label("version")) };
        versions.entry(format!("{}-{}", label("instance"), label("component"))).or_default().push(version);
    }
    versions
}

fn min(resource: &Value) -> &str {
    text(&resource["status"]["database"]["compatibleVersions"]["min"])
}

#[test]
fn two_environments_and_their_portal_go_from_1_9_to_2_5_in_order_and_no_read_fails() {
    if server().lacks(&["1.9.2", "2.5.2"]) {
        return;
    }
    let t = Test::new("upgrade");
    let database = t.database("db");
    let manifests = |version: &str| {
        let mysql = |name: &str| format!("version: {version}, mysql: {{secretRef: db, database: <db>_{name}}}");
        t.apply(&format!(
            "
            kind: ApolloPortal
            metadata: {{name: web}}
            spec: {{{}, apolloEnvRef: [{{name: dev}}, {{name: pro}}]}}
            ",
            mysql("web"),
        ));
        for name in ["dev", "pro"] {
            t.apply(&format!(
                "{{kind: ApolloEnvironment, metadata: {{name: {name}}}, spec: {{env: {name}, {}}}}}",
                mysql(name)
            ));
        }
    };
    let resources =
        [t.object("ApolloEnvironment", "dev"), t.object("ApolloEnvironment", "pro"), t.object("ApolloPortal", "web")];
    manifests("1.9.2");
    for resource in &resources {
        resource.wait_ready();
    }
    let (portal, config) = (t.portal("web"), t.config_service("pro"));
    portal.wait_envs(&["DEV", "PRO"]);
    let app = portal.check("PRO", &config);
    let reader = config.reader(&app);

    // PRO's expand phase waits for this, so the portal has something to wait for.
    let slow = hold_lock(&database, "pro");
    manifests("2.5.2");
    resources[2].wait("to wait for PRO", |portal| {
        let progress = condition(portal, "Reconciling");
        progress["reason"] == "WaitingForEnvironment" && text(&progress["message"]).contains("/pro")
    });
    assert_eq!(versions(&t)["pro-config"], ["1.9.2"]);
    drop(slow);
    eventually("every database to be contracted", || {
        // The keys are looked up first, so that an old pod in the list proves that it ran after they were added.
        let contracted = ["dev", "pro", "web"].map(|name| is_contracted(&database, name));
        let pods = versions(&t);
        let has =
            |service: &str, version: &str| pods.get(service).is_some_and(|all| all.iter().any(|it| it == version));
        for env in ["dev", "pro"] {
            let (config, admin) = (format!("{env}-config"), format!("{env}-admin"));
            assert!(!(has(&admin, "2.5.2") && has(&config, "1.9.2")), "admin before config: {pods:?}");
            assert!(!(has("web-portal", "2.5.2") && has(&admin, "1.9.2")), "portal before admin: {pods:?}");
        }
        for (name, contracted) in ["dev", "pro", "web"].into_iter().zip(contracted) {
            let mut own = pods.iter().filter(|(service, _)| service.starts_with(name)).flat_map(|(_, all)| all);
            assert!(!(contracted && own.any(|it| it.starts_with("1.9"))), "{name} contracted under {pods:?}");
        }
        if contracted == [true; 3] { Ok(()) } else { Err(format!("{contracted:?} {pods:?}")) }
    });
    for resource in &resources {
        wait_usable(resource, "SchemaCurrent");
        assert_eq!(min(&resource.wait_ready()), "2.0");
    }
    reader.expect_no_failure();
    t.wait_event("pro", "ContractPending");
    config.wait_value(&app, "k", "second");
    let portal = t.portal("web");
    eventually("a release by the new servers", || portal.try_publish(&app, "PRO", "k", "third"));
    config.wait_value(&app, "k", "third");
}

#[test]
fn the_contract_waits_for_an_old_pod_that_is_stopping_but_not_for_one_that_has_exited() {
    if server().lacks(&["1.9.2", "2.5.2"]) {
        return;
    }
    let t = Test::new("upgrade-stopping");
    let database = t.database("db");
    let env = t.apply(
        "
        kind: ApolloEnvironment
        metadata: {name: dev}
        spec:
          version: 1.9.2
          configServiceCount: 1
          adminServiceCount: 0
          mysql: {secretRef: db, database: <db>_dev}
          configService:
            podTemplate:
              spec:
                terminationGracePeriodSeconds: 120
                containers:
                  - name: apollo
                    lifecycle:
                      preStop:
                        sleep: null
                        exec: {command: [sh, -c, 'until [ -e /tmp/stop ]; do sleep 1; done']}
        ",
    );
    env.wait_ready();
    let allow_exit = |pod: &str| t.kubectl(&["exec", pod, "--", "touch", "/tmp/stop"]).succeeds();
    let old = t.object("Pod", &pod_names(&t, "dev-config")[0]);
    // The finalizer keeps the pod's object after Apollo has exited, as a busy kubelet does for a moment.
    old.patch("metadata: {finalizers: [example.com/keep]}");

    env.patch("spec: {version: 2.5.2}");
    old.wait("to be stopping", |pod| pod["metadata"]["deletionTimestamp"].is_string());
    env.wait_ready();
    env.stays(5, "the way back open", |it| min(it) == "1.9");
    assert!(versions(&t)["dev-config"].contains(&"1.9.2 stopping".into()) && !is_contracted(&database, "dev"));

    allow_exit(old.name());
    wait_usable(&env, "SchemaCurrent");
    assert!(is_contracted(&database, "dev") && has_ended(&old.get()));
    assert_eq!(versions(&t)["dev-config"], ["2.5.2"]);

    old.patch("metadata: {finalizers: null}");
    allow_exit(&pod_names(&t, "dev-config")[0]);
}

#[test]
fn a_release_that_does_not_start_leaves_the_old_one_serving_and_the_way_back_open() {
    if server().lacks(&["1.9.2", "2.5.98"]) {
        return;
    }
    let t = Test::new("upgrade-broken");
    let database = t.database("db");
    let env = environment(&t, "dev", "1.9.2", 1, "");
    env.wait_ready();
    let old_pod = t.pods("dev-config")[0]["metadata"]["uid"].clone();
    let reader = {
        let http = t.http("dev-config");
        e2e::Reader::start(move || http.try_get("/services/config")?.with_status(200).map(drop))
    };

    env.patch("spec: {version: 2.5.98}");
    env.wait_condition("Stalled", "True", "PodCrashing");
    wait_usable(&env, "ContractPending");
    assert!(min(&env.get()) == "1.9" && !is_contracted(&database, "dev"));

    env.patch("spec: {version: 1.9.2}");
    assert_eq!(env.wait_ready()["status"]["version"], "1.9.2");
    wait_usable(&env, "SchemaCurrent");
    assert!(t.pods("dev-config").iter().any(|pod| pod["metadata"]["uid"] == old_pod));
    reader.expect_no_failure();
}

#[test]
fn an_adopted_database_is_checked_first_and_contracted_only_when_allowed() {
    if server().lacks(&["1.9.2", "2.4.0", "2.5.2"]) {
        return;
    }
    let t = Test::new("upgrade-adopted");
    let database = t.database("db");
    install_by_hand(&database, "dev", "config", "1.9.2");
    database.sql("INSERT INTO <db>_dev.App (Id, AppId) VALUES (41, 'twin'), (42, 'TWIN')");
    let tables = count_tables(&database, "dev");

    let env = environment(&t, "dev", "2.5.2", 1, "");
    let message = wait_refused(&env, "MigrationBlocked");
    assert!(message.contains("App") && message.contains("41") && message.contains("42"), "{message}");
    assert!(report(&t, &env, "problems.txt").contains("DuplicateRows"));
    assert_eq!((count_tables(&database, "dev"), text(&status(&env)["schemaVersion"])), (tables, "1.9"));

    database.sql("UPDATE <db>_dev.App SET AppId = 'single' WHERE Id = 42");
    assert!(wait_usable(&env, "ContractHeld").contains("mysql.contract: Auto"));
    env.wait_ready();
    env.stays(3, "the way back open", |it| min(it) == "1.9");
    assert!(!is_contracted(&database, "dev"));

    // A server outside the cluster inserts a duplicate row again.
    database.sql("UPDATE <db>_dev.App SET AppId = 'twin' WHERE Id = 42");
    env.patch("spec: {mysql: {contract: Auto}}");
    assert!(wait_usable(&env, "ContractBlocked").contains("42"));
    assert_eq!(min(&env.wait_ready()), "1.9");
    database.sql("UPDATE <db>_dev.App SET AppId = 'single' WHERE Id = 42");
    wait_usable(&env, "SchemaCurrent");
    assert!(is_contracted(&database, "dev"));

    // Downgrades move pods only, and never below what the schema allows.
    let upgraded = count_tables(&database, "dev");
    env.patch("spec: {version: 2.4.0}").wait_ready();
    assert!(versions(&t)["dev-config"].contains(&"2.4.0".into()));
    env.patch("spec: {version: 1.9.2}");
    env.wait_condition("Stalled", "True", "DowngradeRefused");
    wait_refused(&env, "DowngradeRefused");
    assert!(versions(&t)["dev-config"].iter().all(|version| version.starts_with("2.")));
    assert_eq!(
        (count_tables(&database, "dev"), database.value("SELECT COUNT(*) FROM <db>_dev.App")),
        (upgraded, "2".into())
    );
}

#[test]
fn an_adopted_database_gets_its_id_and_claim_though_its_contract_is_blocked() {
    let t = Test::new("upgrade-blocked");
    let database = t.database("db");
    install_by_hand(&database, "dev", "config", "2.5.2");
    database.sql(
        "USE <db>_dev; ALTER TABLE App DROP INDEX UK_AppId_DeletedAt; INSERT INTO App (AppId) VALUES ('a'), ('a')",
    );
    let env = environment(&t, "dev", "2.5.2", 0, "contract: Auto");
    wait_usable(&env, "ContractBlocked");
    assert_eq!(status(&env)["id"], database.value("SELECT id FROM <db>_dev.apollo_operator_database"));
    assert_eq!(database.value("SELECT env FROM <db>_dev.apollo_operator_claims"), "DEV");
}

#[test]
fn a_held_blocking_change_shows_in_status_and_runs_once_it_is_allowed() {
    let t = Test::new("upgrade-online");
    let database = t.database("db");
    install_by_hand(&database, "dev", "config", "1.9.2");
    let rows: Vec<_> = (0..5100).map(|n| format!("({n}, '')")).collect();
    database.sql(&format!("INSERT INTO <db>_dev.`Release` (ReleaseKey, Configurations) VALUES {}", rows.join(",")));
    let width = || {
        database.value(
            "SELECT CHARACTER_MAXIMUM_LENGTH FROM information_schema.COLUMNS \
             WHERE TABLE_SCHEMA = '<db>_dev' AND TABLE_NAME = 'Release' AND COLUMN_NAME = 'AppId'",
        )
    };
    let env = environment(&t, "dev", "2.5.2", 0, "contract: Auto, blockingChanges: Hold");
    assert!(wait_usable(&env, "SchemaCurrent").contains("blockingChanges: Allow"));
    assert!(text(&status(&env)["leftOut"][0]).starts_with("In the table Release ("));
    assert!(is_contracted(&database, "dev") && width() == "500");

    env.patch("spec: {mysql: {blockingChanges: Allow}}");
    env.wait("the narrowing", |it| condition(it, "DatabaseReady")["reason"] == "SchemaCurrent" && width() == "64");
    assert_eq!(status(&env)["leftOut"], Value::Null);
}

#[test]
fn a_portals_upgrade_logs_people_out_once_and_shows_nobody_an_error() {
    if server().lacks(&["1.9.2", "2.5.2"]) {
        return;
    }
    let t = Test::new("upgrade-logins");
    let database = t.database("db");
    let portal = t.apply(
        "
        kind: ApolloPortal
        metadata: {name: web}
        spec: {version: 1.9.2, mysql: {secretRef: db, database: <db>_web}}
        ",
    );
    portal.wait_ready();
    let old = t.portal("web").http;
    let visitor = old.clone();
    let visits = e2e::Reader::start(move || match visitor.try_get("/user")? {
        reply if reply.status == 302 => Ok(()),
        reply => reply.with_status(200).map(drop),
    });
    let logins = || database.value("SELECT COUNT(*) FROM <db>_web.SPRING_SESSION WHERE PRINCIPAL_NAME = 'apollo'");
    assert_eq!(logins(), "1");

    portal.patch("spec: {version: 2.5.2}").wait("the expanded schema", |it| it["status"]["version"] == "2.5.2");
    // The Jobs that follow the rollout wait for this, so that they come after the next login.
    let lock = hold_lock(&database, "web");
    assert_eq!(logins(), "1", "people were logged out while the old pod still served");
    portal.wait("only new pods", |it| it["status"]["serving"]["versions"] == e2e::json!(["2.5.2"]));
    assert_eq!(old.get("/user").status, 302);
    let new = t.portal("web").http;
    drop(lock);

    wait_usable(&portal, "SchemaCurrent");
    portal.wait("the old logins cleared", |it| it["status"]["database"]["loginsVersion"] == "2.5");
    assert_eq!((logins(), new.get("/user").status), ("1".into(), 200));
    visits.expect_no_failure();
    assert!(portal.wait_condition("UpgradeWithoutBackup", "True", "StorageNotConfigured").contains("2.5"));
    assert!(t.wait_event("web", "StorageNotConfigured").contains("mysql.backup.storage"));
}
