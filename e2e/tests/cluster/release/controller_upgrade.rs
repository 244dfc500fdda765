//! Upgrading the controllers from the release to this checkout disturbs nothing. `make test-upgrade` runs these tests.

use std::collections::{BTreeMap, BTreeSet};

use e2e::{
    Database, Object, Test, Value, condition, controller_names, eventually, faults::History, items, json, server, text,
};

use super::{
    difference::differences,
    installation::{install_release, release, upgrade_controller, upgrade_crds},
    job_scenario::claim_from_elsewhere,
};
use crate::{
    backup_support::{VOLUME, add_awkward_rows, backup, checksums, claim},
    content::support as content,
    database_support::{hold_lock, is_contracted, status, wait_usable},
};

const RESOURCE_KINDS: [&str; 4] = ["Apollo", "ApolloEnvironment", "ApolloPortal", "ApolloBackup"];
const WORKLOAD_KINDS: [&str; 3] = ["Deployment", "StatefulSet", "Pod"];

fn watch(t: &Test) -> History {
    History::start(t, &[&RESOURCE_KINDS[..], &WORKLOAD_KINDS, &["Job"]].concat())
}

fn address(object: &Value) -> String {
    format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]))
}

/// The fields of an object that an upgrade of the controllers must not change, or nothing if the object may change.
fn stable_fields(object: &Value) -> Option<Value> {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let mut fields = match text(&object["kind"]) {
        "Job" => return None,
        "Pod" if metadata["labels"]["job-name"].is_string() => return None,
        "Pod" => {
            let restarts: Vec<_> = items(&status["containerStatuses"]).iter().map(|it| &it["restartCount"]).collect();
            json!({"restarts": restarts, "deletionTimestamp": metadata["deletionTimestamp"]})
        }
        "Deployment" | "StatefulSet" => json!({"spec": object["spec"]}),
        _ => json!({
            "ready": condition(object, "Ready")["status"],
            // A database that is not ready moves between False and Unknown while its work is retried.
            "isDatabaseReady": condition(object, "DatabaseReady")["status"] == "True",
            "databaseId": status["database"]["id"],
            "connectionSecret": status["database"]["connectionSecret"],
            "version": status["version"],
            "file": status["file"],
        }),
    };
    fields["uid"] = metadata["uid"].clone();
    Some(fields)
}

/// The stable fields of every resource, workload and pod in the namespace, by kind and name, once no pod is terminating.
fn snapshot(t: &Test) -> BTreeMap<String, Value> {
    eventually("the pods of earlier rollouts to be gone", || {
        let objects = RESOURCE_KINDS.iter().chain(&WORKLOAD_KINDS).flat_map(|kind| t.list(kind, ""));
        let all: BTreeMap<_, _> = objects.filter_map(|it| Some((address(&it), stable_fields(&it)?))).collect();
        match all.iter().find(|(_, fields)| fields["deletionTimestamp"].is_string()) {
            Some((address, _)) => Err(format!("{address} is terminating")),
            None => Ok(all),
        }
    })
}

/// Describes each way in which the watched objects ever differed from the snapshot, however briefly.
fn disturbances(before: &BTreeMap<String, Value>, history: &History) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for change in history.changes() {
        let (address, Some(fields)) = (address(&change.object), stable_fields(&change.object)) else { continue };
        match before.get(&address) {
            None => found.extend([format!("{address} was created")]),
            Some(_) if change.is_deleted => found.extend([format!("{address} was deleted")]),
            Some(before) => found.extend(
                differences(&format!("{address} "), Some(before), Some(&fields)).iter().map(ToString::to_string),
            ),
        }
    }
    found
}

#[track_caller]
fn assert_undisturbed(before: &BTreeMap<String, Value>, history: &History, after: &str) {
    let found = Vec::from_iter(disturbances(before, history));
    assert!(found.is_empty(), "disturbed after {after}:\n{}", found.join("\n"));
}

/// Deletes a child of each resource that this controller reconciles, and waits until it is back under the same name.
/// That proves that the new controller has reconciled the resource. Pods do not notice that these children are gone.
fn wait_until_reconciled_by(t: &Test, controller: &str) {
    let (kind, selector) = match controller {
        // The release had no content, so there is no child. The first test gives it an app afterwards.
        "config-operator" => return,
        "db-migrator" => ("Secret", "app.kubernetes.io/component in (configdb-connection,portaldb-connection)".into()),
        _ => ("PodDisruptionBudget", format!("app.kubernetes.io/managed-by={controller}")),
    };
    let children = t.list(kind, &selector);
    assert!(!children.is_empty(), "{controller} has no {kind} here: choose another child that shows it at work");
    for child in children {
        let object = t.object(kind, text(&child["metadata"]["name"]));
        let again = object.delete().wait("to be created again", |it| it["metadata"]["uid"] != child["metadata"]["uid"]);
        assert!(again["spec"] == child["spec"] && again["data"] == child["data"], "{object} came back changed");
    }
}

/// The checksums of the tables of `<db>_NAME`, apart from those that a restore or a running server changes by itself.
fn table_checksums(database: &Database, name: &str) -> BTreeMap<String, String> {
    let changing = ["ServerConfig", "ServiceRegistry", "Instance", "InstanceConfig", "ReleaseMessage"];
    checksums(database, name).into_iter().filter(|(table, _)| !changing.contains(&table.as_str())).collect()
}

fn job_names(history: &History) -> BTreeSet<String> {
    let jobs = history.changes().filter(|change| change.object["kind"] == "Job");
    jobs.map(|change| text(&change.object["metadata"]["name"]).into()).collect()
}

#[test]
#[ignore = "make test-upgrade runs it"]
fn a_running_apollo_is_not_disturbed_and_its_old_backup_restores() {
    let t = Test::exclusive("release-steady");
    install_release();
    let database = t.database("db");
    claim(&t, "backups", "", "1Gi");
    // The all-in-one Apollo brings an embedded MySQL and the portal. PRO is on an external MySQL.
    let all_in_one = t.apply("{kind: Apollo, metadata: {name: main}, spec: {version: <version>}}");
    let pro = t.apply(&format!(
        "
        kind: ApolloEnvironment
        metadata: {{name: pro}}
        spec:
          version: <version>
          env: PRO
          apolloPortalRef: [{{name: main-demo}}]
          mysql: {{secretRef: db, database: <db>_pro, backup: {{storage: {VOLUME}}}}}
        "
    ));
    let (dev, web) = (t.object("ApolloEnvironment", "main-demo"), t.object("ApolloPortal", "main-demo"));
    pro.wait_ready();
    web.wait("to list both environments", |it| {
        items(&it["status"]["environments"]).iter().filter(|it| it["tokenRevision"].is_string()).count() == 2
    });
    for resource in [&dev, &web, &all_in_one] {
        resource.wait_ready();
    }
    t.wait_pods("main-demo-portal", 1);
    let (portal, config) = (t.portal("main-demo"), t.config_service("pro"));
    portal.wait_envs(&["DEV", "PRO"]);
    let app = portal.check("PRO", &config);
    add_awkward_rows(&database, "pro");
    backup(&t, "old", &pro, "").wait_ready();
    let backed_up = table_checksums(&database, "pro");
    for deployment in t.list("Deployment", "") {
        t.wait_pods(text(&deployment["metadata"]["name"]), 1);
    }

    let (before, history, reader) = (snapshot(&t), watch(&t), config.reader(&app));
    let unready: Vec<_> =
        before.iter().filter(|(name, it)| name.starts_with("Apollo") && it["ready"] != "True").collect();
    assert!(unready.is_empty(), "not Ready under the released controllers: {unready:?}");
    let released_jobs = job_names(&history);
    upgrade_crds();
    for controller in controller_names() {
        upgrade_controller(controller);
        wait_until_reconciled_by(&t, controller);
        // Controllers hear of each other's changes within two seconds, so a reaction would show in this time.
        all_in_one.stays_ready(5);
        assert_undisturbed(&before, &history, &format!("the upgrade of {controller}"));
    }
    assert_eq!(job_names(&history), released_jobs, "the new db-migrator must accept the released Jobs' verdicts");

    assert_eq!(table_checksums(&database, "pro"), backed_up);
    // The session from before the upgrade still works, and so does the portal's admin token.
    portal.publish(&app, "PRO", "k", "third");
    config.wait_value(&app, "k", "third");
    assert_undisturbed(&before, &history, "publishing a value");

    // So far the ids come from status. A requested check makes a new Job read each one from its database. A resource
    // is not Ready while it is checked, so from here on only the final state is compared.
    for resource in [&pro, &dev, &web] {
        let last_job = status(resource)["lastJob"]["name"].take();
        resource.patch("metadata: {annotations: {k8s.apolloconfig.com/check-database: now}}");
        let checked = resource.wait("a new verdict", |it| it["status"]["database"]["lastJob"]["name"] != last_job);
        assert_eq!(checked["status"]["database"]["lastJob"]["usable"], true, "{resource}");
    }
    eventually("everything to be as it was before the upgrade", || {
        let changes = differences("", Some(&json!(before)), Some(&json!(snapshot(&t))));
        changes.first().map_or(Ok(()), |change| Err(change.to_string()))
    });
    reader.expect_no_failure();

    // The new controller adopts an app from before it, and makes another, on the servers that the release started.
    let environments = "apolloEnvRef: [{name: pro}]";
    content::app(&t, "adopted", &format!("appId: {app}, adopt: true, {environments}"));
    content::config(&t, "adopted", "adopted", json!({"data": {"added": "1"}})).wait_ready();
    config.wait_value(&app, "added", "1");
    config.wait_value(&app, "k", "third");
    content::app(&t, "orders", environments).wait_condition("PortalReady", "True", "");
    portal.publish("orders", "PRO", "k", "1");
    let workloads =
        |all: BTreeMap<String, Value>| Vec::from_iter(all.into_iter().filter(|(name, _)| !name.starts_with("Apollo")));
    assert_eq!(workloads(snapshot(&t)), workloads(before));

    let clone = t.apply(
        "
        kind: ApolloEnvironment
        metadata: {name: clone}
        spec:
          version: <version>
          env: UAT
          adminServiceCount: 0
          mysql: {secretRef: db, database: <db>_clone, restoreFrom: {backupRef: {name: old}}}
        ",
    );
    clone.wait_ready();
    assert_eq!(table_checksums(&database, "clone"), backed_up);
    t.config_service("clone").wait_value(&app, "k", "second");

    // Such a watch must notice a real restart. Otherwise its silence above would prove nothing.
    let (before, history) = (snapshot(&t), watch(&t));
    assert!(all_in_one.wait_condition("NewDefaultsPending", "True", "").contains("statefulset/main-demo-configdb"));
    pro.patch_subresource("status", "status: {database: {lastJob: {finishedAt: '2020-01-01T00:00:00Z'}}}");
    pro.wait("an inspection of its collation", |it| it["status"]["database"]["caseSensitiveNames"] == false);
    pro.patch("spec: {configService: {timeZone: UTC}}").wait_ready();
    // That rollout takes the newer defaults along, and the admin service keeps waiting for one of its own.
    let pending = pro.wait_condition("NewDefaultsPending", "True", "");
    assert!(pending.contains("deployment/pro-admin") && !pending.contains("deployment/pro-config"), "{pending}");
    eventually("the watch to notice the restart", || {
        let found = disturbances(&before, &history);
        let has = |start: &str, end: &str| found.iter().any(|it| it.starts_with(start) && it.ends_with(end));
        let is_noticed = has("Pod pro-config-", "was deleted") && has("ApolloEnvironment pro .ready", "");
        if is_noticed { Ok(()) } else { Err(format!("{found:?}")) }
    });
}

/// Waits until a Job of this resource says that it waits for the database's lock, and returns the Job's pod.
fn wait_for_job_at_lock(t: &Test, resource: &Object) -> Value {
    let selector = format!("job-name,app.kubernetes.io/instance={}", resource.name());
    let pod = eventually(&format!("a Job of {resource} to wait for the lock"), || {
        let waits = |pod: &Value| t.log(text(&pod["metadata"]["name"])).is_ok_and(|log| log.contains("waiting for"));
        let mut running = t.list("Pod", &selector).into_iter().filter(|pod| pod["status"]["phase"] == "Running");
        running.find(waits).ok_or("there is none".into())
    });
    assert_eq!(pod["spec"]["containers"][0]["image"], format!("localhost/db-migrator:{}", release()));
    pod
}

#[test]
#[ignore = "make test-upgrade runs it"]
fn an_upgrade_of_apollo_that_the_release_began_is_finished_from_every_stage() {
    if server().lacks(&["1.9.2", "2.5.2"]) {
        return;
    }
    let t = Test::exclusive("release-midway");
    install_release();
    let database = t.database("db");
    let environment = |name: &str, pods: u32, mysql: &str| {
        t.apply(&format!(
            "
            kind: ApolloEnvironment
            metadata: {{name: {name}}}
            spec:
              version: 1.9.2
              env: {name}
              configServiceCount: {pods}
              adminServiceCount: {pods}
              mysql: {{secretRef: db, database: <db>_{name}, {mysql}}}
            "
        ))
    };
    // Each environment is named after the stage at which the controllers are replaced.
    let backing = environment("backing", 0, &format!("backup: {{storage: {VOLUME}}}"));
    let expanding = environment("expanding", 1, "");
    let rolling = environment("rolling", 1, "");
    let contracting = environment("contracting", 0, "contract: Hold");
    let web = t.apply(
        "
        kind: ApolloPortal
        metadata: {name: web}
        spec: {version: 1.9.2, apolloEnvRef: [{name: expanding}], mysql: {secretRef: db, database: <db>_web}}
        ",
    );
    let resources = [&backing, &expanding, &rolling, &contracting, &web];
    let ids = resources.map(|resource| resource.wait_ready()["status"]["database"]["id"].take());
    assert!(ids.iter().all(Value::is_string), "{ids:?}");
    let (portal, config) = (t.portal("web"), t.config_service("expanding"));
    portal.wait_envs(&["EXPANDING"]);
    let app = portal.check("EXPANDING", &config);
    let reader = config.reader(&app);

    claim_from_elsewhere(&database, "contracting", "CONTRACTING");
    let expand_lock = hold_lock(&database, "expanding");
    let admin_deployment = t.object("Deployment", "rolling-admin");
    admin_deployment.patch("spec: {paused: true}");
    for resource in resources {
        resource.patch("spec: {version: 2.5.2}");
    }
    // The backup before the upgrade fails, because its claim does not exist yet.
    backing.wait_condition("DatabaseReady", "False", "BackupFailed");
    let upgrade_backup = t.list("ApolloBackup", "").pop().unwrap()["metadata"].take();
    let expand_pod = wait_for_job_at_lock(&t, &expanding);
    admin_deployment.wait("to be given 2.5.2", |it| it["spec"]["template"].to_string().contains(":2.5.2"));
    wait_usable(&contracting, "ContractHeld");
    let contract_lock = hold_lock(&database, "contracting");
    contracting.patch("spec: {mysql: {contract: Auto}}");
    let contract_pod = wait_for_job_at_lock(&t, &contracting);
    web.wait_condition("Reconciling", "True", "WaitingForEnvironment");
    for deployment in t.list("Deployment", "") {
        let replicas = deployment["spec"]["replicas"].as_u64().unwrap();
        t.wait_pods(text(&deployment["metadata"]["name"]), replicas.try_into().unwrap());
    }

    let (before, history) = (snapshot(&t), watch(&t));
    upgrade_crds();
    // The other test upgrades in the listed order, so between them each controller meets older and newer partners.
    for controller in controller_names().into_iter().rev() {
        upgrade_controller(controller);
        wait_until_reconciled_by(&t, controller);
        contracting.stays(5, "a raised minimum", |it| it["status"]["database"]["compatibleVersions"]["min"] == "2.0");
        assert_undisturbed(&before, &history, &format!("the upgrade of {controller}"));
    }

    drop((expand_lock, contract_lock));
    admin_deployment.patch("spec: {paused: null}");
    claim(&t, "backups", "", "1Gi");
    for (resource, id) in resources.into_iter().zip(ids) {
        resource.wait("to be contracted", |it| it["status"]["database"]["compatibleVersions"]["min"] == "2.0");
        wait_usable(resource, "SchemaCurrent");
        let status = resource.wait_ready()["status"].take();
        assert_eq!((&status["version"], &status["database"]["id"]), (&json!("2.5.2"), &id), "{resource}");
        assert!(is_contracted(&database, resource.name()), "{resource}");
    }
    let completed = t.object("ApolloBackup", text(&upgrade_backup["name"])).wait_ready();
    assert_eq!(completed["metadata"]["uid"], upgrade_backup["uid"]);
    assert_eq!(completed["status"]["schemaVersion"], "1.9");
    for pod in [expand_pod, contract_pod] {
        let job = &pod["metadata"]["labels"]["job-name"];
        let is_accepted = history.changes().any(|change| {
            let last_job = &change.object["status"]["database"]["lastJob"];
            last_job["name"] == *job && last_job["usable"] == true
        });
        assert!(is_accepted, "the new db-migrator did not accept the verdict of the released Job {job}");
    }
    reader.expect_no_failure();
    let portal = t.portal("web");
    eventually("a release by the new servers", || portal.try_publish(&app, "EXPANDING", "k", "third"));
    config.wait_value(&app, "k", "third");
}
