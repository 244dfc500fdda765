//! Races between db-migrator and the operators, and the limit on Jobs. A test forces a race by stopping one side.

use e2e::{Namespace, OPERATOR_NAMESPACE, Test, Value, eventually, server, throughout};

use crate::database_support::*;

fn is_announced(resource: &Value) -> bool {
    resource["status"]["database"]["compatibleVersions"]["min"] == "2.0"
}

#[test]
fn a_version_set_back_just_as_the_contract_begins_wins_unless_the_job_has_started() {
    if server().lacks(&["1.9.2", "2.5.2"]) {
        return;
    }
    let t = Test::exclusive("db-handshake");
    let database = t.database("db");
    install_by_hand(&database, "dev", "config", "1.9.2");
    let env = environment(&t, "dev", "2.5.2", 1, "");
    wait_usable(&env, "ContractHeld");
    env.wait_ready();

    // Two duplicate rows block the contract until the operator is stopped, so that it never sees the raised `min`.
    database.sql("INSERT INTO <db>_dev.App (Id, AppId) VALUES (1, 'twin'), (2, 'twin')");
    env.patch("{metadata: {annotations: {k8s.apolloconfig.com/check-database: now}}, spec: {mysql: {contract: Auto}}}");
    wait_usable(&env, "ContractBlocked");
    env.wait_ready();
    let operator = t.stop_operator("env-operator");
    database.sql("DELETE FROM <db>_dev.App WHERE Id = 2");
    env.wait("min to be raised", is_announced);
    let last = status(&env)["lastJob"]["name"].take();
    env.stays(3, "no Job before the operator confirms min", |_| {
        t.list("Job", JOBS).iter().all(|job| job["metadata"]["name"] == last)
    });
    env.patch("spec: {version: 1.9.2}").wait("min to come down", |it| !is_announced(it));
    drop(operator);
    assert_eq!(env.wait_ready()["status"]["version"], "1.9.2");
    assert!(!is_contracted(&database, "dev"));

    // Once the Job runs, no old pod may come back.
    env.patch("spec: {version: 2.5.2, mysql: {contract: Hold}}").wait_ready();
    wait_usable(&env, "ContractHeld");
    let slow = hold_lock(&database, "dev");
    env.patch("spec: {mysql: {contract: Auto}}");
    wait_job_at_lock(&t);
    env.patch("spec: {version: 1.9.2}").wait_condition("Stalled", "True", "DowngradeRefused");
    env.stays(2, "min to stay up", is_announced);
    drop(slow);
    wait_refused(&env, "DowngradeRefused");
    assert!(is_contracted(&database, "dev"));
    assert_eq!(env.get()["status"]["version"], "2.5.2");
}

#[test]
fn a_restart_takes_up_a_running_job_and_leaves_a_settled_database_alone() {
    let t = Test::exclusive("db-restart");
    let database = t.database("db");
    let settled = environment(&t, "settled", "<version>", 0, "");
    settled.wait_ready();
    // Kubernetes marks the Job complete after its verdict is in.
    t.object("Job", e2e::text(&status(&settled)["lastJob"]["name"])).wait_ready();
    let slow = hold_lock(&database, "busy");
    let busy = environment(&t, "busy", "<version>", 0, "");
    let job = wait_job_at_lock(&t);
    let snapshot = || {
        let ours = format!("{JOBS},app.kubernetes.io/instance=settled");
        (settled.get(), t.list("Job", &ours), t.list("Secret", &ours))
    };
    let before = snapshot();

    let migrator = t.stop_operator("db-migrator");
    drop(slow);
    t.object("Job", &job).wait_ready();
    drop(migrator);
    assert_eq!(busy.wait_ready()["status"]["database"]["lastJob"]["name"], job);
    settled.stays(2, "no write", |_| snapshot() == before);
}

#[test]
fn no_more_jobs_run_at_once_than_allowed() {
    let t = Test::exclusive("db-bound");
    let database = t.database("db");
    let _bound = JobsAtOnce::set(1);
    let slow = hold_lock(&database, "first");
    let first = environment(&t, "first", "<version>", 0, "");
    wait_job_at_lock(&t);
    let others = ["second", "third"].map(|name| environment(&t, name, "<version>", 0, ""));
    for other in &others {
        other.wait_condition("DatabaseReady", "Unknown", "Migrating");
    }
    let metrics = Namespace::existing(OPERATOR_NAMESPACE).http("db-migrator-metrics").get("/metrics").body;
    let ours = |state: &str| metrics.lines().filter(|line| line.contains(t.name()) && line.contains(state)).count();
    assert_eq!((ours(r#"state="running""#), ours(r#"state="queued""#), t.list("Job", JOBS).len()), (1, 2, 1));
    drop(slow);
    first.wait_ready();
    // This is sooner than their periodic reconciliation, so the freed slot must have woken them.
    for other in &others {
        wait_usable(&other.within(25), "SchemaCurrent");
    }
}

#[test]
fn unreachable_databases_do_not_starve_the_rest() {
    let t = Test::exclusive("db-starve");
    t.database("db");
    let _bound = JobsAtOnce::set(2);
    t.apply("{kind: Secret, metadata: {name: dead}, stringData: {HOST: '127.0.0.1:1', USER_NAME: a, PASSWORD: b}}");
    let dead = ["a", "b", "c"].map(|name| {
        t.apply(&format!(
            "{{kind: ApolloEnvironment, metadata: {{name: {name}}},
              spec: {{version: <version>, mysql: {{secretRef: dead, database: {name}}}}}}}"
        ))
    });
    for resource in &dead {
        wait_refused(resource, "DatabaseUnreachable");
    }
    // Every further Job is a retry. All three are due within seconds, and each keeps trying for half a minute, so they
    // would take both slots if they could.
    eventually("a retry to start", || (working_jobs(&t) > 0).then_some(()).ok_or("none has".into()));
    throughout(10, "retries to leave one slot free", || match working_jobs(&t) {
        ..=1 => Ok(()),
        count => Err(format!("{count} retries run")),
    });
    wait_usable(&environment(&t, "healthy", "<version>", 0, "").within(25), "SchemaCurrent");
}

/// How many pods of Jobs have a container that has not ended. A Job's own status lags behind its container.
fn working_jobs(t: &Test) -> usize {
    let has_exited = |pod: &Value| pod["status"]["containerStatuses"][0]["state"]["terminated"].is_object();
    t.list("Pod", JOBS).iter().filter(|pod| !has_exited(pod)).count()
}

/// Sets db-migrator's `MAX_JOBS` until this is dropped.
struct JobsAtOnce;

impl JobsAtOnce {
    fn set(limit: u32) -> Self {
        let operators = Namespace::existing(OPERATOR_NAMESPACE);
        operators.kubectl(&["set", "env", "deployment/db-migrator", &format!("MAX_JOBS={limit}")]).succeeds();
        operators.object("Deployment", "db-migrator").wait_ready();
        operators.wait_pods("db-migrator", 1);
        Self
    }
}

impl Drop for JobsAtOnce {
    fn drop(&mut self) {
        let operators = Namespace::existing(OPERATOR_NAMESPACE);
        // A second panic would abort every test.
        let _ = operators.kubectl(&["set", "env", "deployment/db-migrator", "MAX_JOBS-"]);
        let _ = operators.kubectl(&["rollout", "status", "deployment/db-migrator", "--timeout=2m"]);
    }
}
