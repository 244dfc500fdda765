//! `mysql.retention`: purge Jobs, the backup that they rely on, and what Apollo shows afterwards.

use e2e::{
    Database, Namespace, OPERATOR_NAMESPACE, Object, Server, Test, Value, announce, eventually, items, json, server,
};

use crate::backup_support::{VOLUME, Volume, backup, file_of};
use crate::database_support::{self, hold_lock, status, wait_usable};
use crate::resources::{environment, portal};

const PURGES: &str = "app.kubernetes.io/component=configdb-purge";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// Does what the schedule would do at its next time.
fn make_due(resource: &Object) {
    resource.patch_subresource("status", &format!("status: {{database: {{retention: {{dueTime: '{LONG_AGO}'}}}}}}"));
}

/// The rows that the last purge reports for a table.
fn purged_rows(resource: &Object, table: &str) -> Value {
    let tables = status(resource)["retention"]["lastPurge"]["tables"].take();
    items(&tables).iter().find(|it| it["table"] == table).map(|it| it["rows"].clone()).unwrap_or_default()
}

fn add_old_audit_rows(database: &Database, count: usize) {
    let rows = vec!["(REPEAT('x', 500), '2020-01-01')"; count].join(",");
    database.sql(&format!("INSERT INTO <db>_dev.Audit (Comment, DataChange_LastTime) VALUES {rows}"));
}

#[test]
fn a_purge_deletes_only_what_a_complete_backup_holds() {
    let t = Test::new("retention");
    let (database, volume) = (t.database("db"), Volume::new(&t));
    let env = database_support::environment(&t, "dev", "2.5.2", 0, &format!("backup: {{storage: {VOLUME}}}"));
    wait_usable(&env, "SchemaCurrent");
    add_old_audit_rows(&database, 2500);
    database.sql("ANALYZE TABLE <db>_dev.Audit");
    let audit_rows = || database.sql("SELECT COUNT(*) FROM <db>_dev.Audit").concat().concat();

    env.patch("spec: {mysql: {retention: {schedule: '@yearly', dryRun: true}}}");
    assert!(env.wait_condition("RetentionReady", "True", "DryRunComplete").contains("After a backup"));
    assert_eq!(purged_rows(&env, "Audit"), 2500);
    let largest = &status(&env)["largestTables"][0];
    assert_eq!(largest["table"], "Audit");
    let has_series = |metric: &str, value: &dyn std::fmt::Display| {
        let metrics = Namespace::existing(OPERATOR_NAMESPACE).http("db-migrator-metrics").get("/metrics").body;
        let mut ours = metrics.lines().filter(|line| line.contains(t.name()) && line.contains("table=\"Audit\""));
        let is_wanted = |line: &str| line.starts_with(metric) && line.ends_with(&format!(" {value}"));
        ours.any(is_wanted).then_some(()).ok_or(metrics)
    };
    eventually("the table's size in bytes", || has_series("apollo_database_table_size_bytes", &largest["bytes"]));
    eventually("the table's size in rows", || has_series("apollo_database_table_rows", &largest["rows"]));

    env.patch("spec: {mysql: {retention: {dryRun: false}}}");
    env.wait_condition("RetentionReady", "False", "NoCompleteBackup");
    let file = file_of(&backup(&t, "first", &env, ""));
    add_old_audit_rows(&database, 7);
    volume.run(&format!("mv {file} away"));
    make_due(&env);
    env.wait("to miss the file", |it| e2e::text(&e2e::condition(it, "RetentionReady")["message"]).contains(&file));
    assert_eq!(audit_rows().as_str(), "2507");

    // A purge that waits for the lock outlasts an inspection, and is stopped while the resource is suspended.
    let lock = hold_lock(&database, "dev");
    volume.run(&format!("mv away {file}"));
    let wait_for_no_job = || {
        eventually("the purge Job to be deleted", || {
            t.list("Job", PURGES).first().map_or(Ok(()), |job| Err(job.to_string()))
        });
    };
    let job = eventually("a purge to wait for the lock", || {
        let waits = |pod: &Value| t.log(e2e::name(pod)).is_ok_and(|log| log.contains("waiting for"));
        let pod = t.list("Pod", PURGES).into_iter().find(waits).ok_or("there is none")?;
        Ok(pod["metadata"]["ownerReferences"][0]["uid"].clone())
    });
    env.patch_subresource("status", &format!("status: {{database: {{lastJob: {{finishedAt: '{LONG_AGO}'}}}}}}"));
    env.wait("an inspection", |it| it["status"]["database"]["lastJob"]["finishedAt"] != LONG_AGO);
    assert_eq!(t.list("Job", PURGES)[0]["metadata"]["uid"], job);
    env.patch("spec: {suspend: true}");
    wait_for_no_job();
    eventually("its pod to stop", || t.list("Pod", PURGES).first().map_or(Ok(()), |pod| Err(pod.to_string())));
    drop(lock);
    env.patch("spec: {suspend: false}");
    env.wait_condition("RetentionReady", "True", "PurgeComplete");
    assert_eq!((purged_rows(&env, "Audit"), audit_rows().as_str()), (json!(2500), "7"));
    assert_eq!(status(&env)["retention"]["lastPurge"]["backupFile"], file);
    has_series("apollo_purge_deleted_rows", &2500).unwrap();
    wait_for_no_job();

    env.patch("spec: {mysql: {retention: {schedule: '0 0 30 2 *'}}}");
    assert!(env.wait_condition("RetentionReady", "False", "InvalidSchedule").contains("mysql.retention.schedule"));
    env.wait_ready();
}

#[test]
fn real_apollo_serves_rolls_back_and_shows_its_history_after_a_purge() {
    if *server() == Server::StandIn {
        return announce("Skipped: the stand-in has no gray releases and no history. Set APOLLO_DIST.");
    }
    let t = Test::new("retention-real");
    let (database, _volume) = (t.database("db"), Volume::new(&t));
    let (env, web) = (environment(&t, "dev", ""), portal(&t, "web", "apolloEnvRef: [{name: dev}]"));
    env.wait_ready();
    web.wait_ready();
    let (portal, config) = (t.portal("web"), t.config_service("dev"));
    let send = |method, path: &str, body: Value| {
        portal
            .http
            .try_send(method, path, &body)
            .unwrap()
            .with_status(200)
            .unwrap_or_else(|error| panic!("{path}: {error}"))
    };
    let path =
        |app: &str, cluster: &str, name: &str| format!("/apps/{app}/envs/DEV/clusters/{cluster}/namespaces/{name}");
    let add_item = |path: &str, key: &str| send("POST", &format!("{path}/item"), json!({"key": key, "value": path}));
    let release = |path: &str| send("POST", &format!("{path}/releases"), json!({"releaseTitle": "e2e"})).json();
    let publish = |path: &str, prefix: &str, count: u32| {
        (0..count).for_each(|number| drop((add_item(path, &format!("{prefix}{number}")), release(path))));
    };
    for app in ["orders", "shared"] {
        portal.create_app(app);
        portal.ensure_app_in(app, "DEV");
    }

    // A public namespace, which the other app overrides.
    let public = json!({"appId": "shared", "name": "common", "format": "properties", "isPublic": true, "comment": ""});
    send("POST", "/apps/shared/appnamespaces?appendNamespacePrefix=false", public);
    eventually("the public namespace", || {
        // The portal passes a new namespace on in the background, and only once.
        portal.http.try_send("POST", "/apps/shared/envs/DEV/clusters/default/missing-namespaces", &json!({}))?;
        portal.http.try_get(&path("shared", "default", "common"))?.with_status(200)
    });
    let link =
        json!([{"env": "DEV", "namespace": {"appId": "orders", "clusterName": "default", "namespaceName": "common"}}]);
    send("POST", "/apps/orders/namespaces", link);
    publish(&path("shared", "default", "common"), "k", 6);
    publish(&path("orders", "default", "common"), "k", 5);

    // A rollback, and an open gray release that later main releases have been merged into.
    let main = path("orders", "default", "application");
    publish(&main, "early", 5);
    let roll_back = || {
        let current = portal.http.get(&format!("{main}/releases/active")).json()[0]["id"].take();
        send("PUT", &format!("/envs/DEV/releases/{current}/rollback"), json!({}));
    };
    roll_back();
    let branch = e2e::text(&send("POST", &format!("{main}/branches"), json!({})).json()["clusterName"]).to_owned();
    let rule = json!({"appId": "orders", "clusterName": "default", "namespaceName": "application", "branchName": branch,
        "ruleItems": [{"clientAppId": "orders", "clientIpList": ["10.1.1.1"], "clientLabelList": []}]});
    send("PUT", &format!("{main}/branches/{branch}/rules"), rule);
    for key in ["early0", "gray1", "gray2"] {
        add_item(&path("orders", &branch, "application"), key);
        release(&format!("{main}/branches/{branch}"));
    }
    publish(&main, "late", 3);

    let read = |name: &str, ip: &str| config.http.get(&format!("/configs/orders/default/{name}?ip={ip}")).json();
    let reads = || [read("application", "10.1.1.1"), read("application", "10.2.2.2"), read("common", "10.2.2.2")];
    let has = |client: usize, key: &str| !reads()[client]["configurations"][key].is_null();
    let wait_last_release = |is_served: bool| {
        eventually(&format!("the last release to be served: {is_served}"), || {
            if [has(0, "late2"), has(1, "late2")] == [is_served; 2] { Ok(()) } else { Err(format!("{:?}", reads())) }
        });
    };
    wait_last_release(true);
    let before = reads();
    assert!(has(0, "gray2") && !has(1, "gray2") && has(2, "k5"), "{before:?}");

    // Apollo's time zone may put its rows in the server's future.
    for table in ["Release", "ReleaseHistory", "Commit", "Audit", "GrayReleaseRule"] {
        let earlier =
            ["DataChange_CreatedTime", "DataChange_LastTime"].map(|it| format!("{it} = {it} - INTERVAL 9 DAY"));
        database.sql(&format!("UPDATE <db>_ApolloEnvironment_dev.`{table}` SET {}", earlier.join(", ")));
    }
    file_of(&backup(&t, "first", &env, &format!("storage: {VOLUME}")));
    env.patch("spec: {mysql: {retention: {keepDays: 7, keepReleases: 2}}}");
    env.wait_condition("RetentionReady", "Unknown", "NoPurgeYet");
    make_due(&env);
    env.wait_condition("RetentionReady", "True", "PurgeComplete");
    announce(&status(&env)["retention"]["lastPurge"].to_string());
    assert!(purged_rows(&env, "Release").as_u64() >= Some(8));

    // A new pod has nothing in its cache.
    env.patch("spec: {configService: {jvmOptions: -Dpurged=true}}").wait_ready();
    t.wait_pods("dev-config", 1);
    assert_eq!(reads(), before);
    let history = portal.http.get(&format!("{main}/releases/histories?page=0&size=50")).json();
    assert!(items(&history).len() >= 4 && items(&history).iter().all(|it| it["releaseTitle"].is_string()), "{history}");
    let current = portal.http.get(&format!("{main}/releases/active")).json()[0]["id"].take();
    let of_namespace = "appId=orders&clusterName=default&namespaceName=application";
    for cluster in ["default", &branch] {
        let clients = format!("/envs/DEV/instances/by-namespace?{}", of_namespace.replace("default", cluster));
        assert_eq!(portal.http.get(&clients).json()["total"], 1, "{cluster}");
    }
    for page in [
        format!("/envs/DEV/instances/by-release?releaseId={current}"),
        format!("/envs/DEV/instances/by-namespace-and-releases-not-in?{of_namespace}&releaseIds={current}"),
        format!("{main}/commits"),
        format!("{main}/branches"),
        "/apps/orders/envs/DEV/clusters/default/namespaces".into(),
    ] {
        portal.http.get(&page).json();
    }

    roll_back();
    wait_last_release(false);
    assert!(has(1, "late1") && has(0, "gray2"));
    assert_eq!(reads()[0]["configurations"]["early0"], before[0]["configurations"]["early0"]);
}
