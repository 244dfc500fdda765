//! The real reconcilers, run against a fake cluster in which the tests play the kubelet and the operator.

use apollo_api::{
    ApolloBackup, ApolloEnvironment, ApolloPortal, ConditionStatus, DatabaseStatus, condition, keys, reason,
};
use apollo_workload::SecretData;
use k8s_openapi::api::{
    apps::v1::StatefulSet,
    batch::v1::Job,
    core::v1::{PersistentVolumeClaim, Pod, Secret},
    events::v1::Event,
};
use operator_kit::{Error, FakeCluster, Metadata, merge};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::simulation::usable;
use crate::{controller::controller, protocol::migration::Verdict, resource::fixture::Untyped};

const NAMESPACE: &str = "apollo";

struct Cluster(FakeCluster);

fn typed<K: DeserializeOwned>(object: Value) -> K {
    serde_json::from_value(object).unwrap()
}

fn named(name: &str) -> Value {
    json!({"name": name, "namespace": NAMESPACE})
}

impl Cluster {
    /// A cluster with the Secret `db`, and an environment `dev` whose `spec.mysql` is that Secret and `mysql`.
    fn new(mysql: Value) -> Self {
        let cluster = Self(FakeCluster::new(controller()));
        let login = SecretData::new("db", [("HOST", "mysql"), ("USER_NAME", "apollo"), ("PASSWORD", "p")]);
        cluster.0.insert(login.to_secret(typed(named("db"))));
        let spec = json!({"version": "2.5.2", "mysql": {"secretRef": "db"}});
        cluster.0.insert(typed::<ApolloEnvironment>(json!({"metadata": named("dev"), "spec": spec})));
        cluster.edit(json!({"spec": {"mysql": mysql}}));
        cluster
    }

    fn environment(&self) -> ApolloEnvironment {
        self.0.get(NAMESPACE, "dev").unwrap()
    }

    fn edit(&self, changes: Value) {
        let mut object = json!(self.environment());
        merge::strategic(&mut object, changes.as_object().unwrap());
        self.0.insert(typed::<ApolloEnvironment>(object));
    }

    fn status(&self) -> DatabaseStatus {
        self.environment().status.unwrap().common.database.unwrap()
    }

    fn ready(&self) -> (ConditionStatus, String) {
        let conditions = self.environment().status.unwrap().common.conditions;
        condition::find(&conditions, condition::DATABASE_READY).map(|it| (it.status, it.reason.clone())).unwrap()
    }

    /// Reconciles the environment, and returns the writes that this took, without names and without Events.
    async fn reconcile(&self) -> Vec<String> {
        self.0.reconcile::<ApolloEnvironment>(NAMESPACE, "dev").await.unwrap();
        let writes = self.0.take_writes().into_iter().filter(|write| write != "create events");
        writes.map(|write| write.split('/').next().unwrap().to_owned()).collect()
    }

    fn job(&self, prefix: &str) -> Job {
        self.0.list::<Job>().into_iter().find(|job| job.metadata.name().starts_with(prefix)).expect(prefix)
    }

    /// Gives a Job a pod that has exited with `output`.
    fn finish(&self, prefix: &str, output: impl Serialize) {
        let job = self.job(prefix);
        let mut metadata = job.spec.unwrap().template.metadata.unwrap();
        (metadata.name, metadata.namespace) = (job.metadata.name.clone(), Some(NAMESPACE.into()));
        metadata.owner_references = typed(json!([{"kind": "Job", "name": metadata.name, "uid": job.metadata.uid}]));
        let exit = json!({"terminated": {"exitCode": 0, "message": json!(output).to_string()}});
        let status = json!({"containerStatuses": [{"name": "db-migrator", "state": exit}]});
        self.0.insert(Pod { metadata, spec: None, status: typed(status) });
    }

    fn add_claim(&self) {
        self.0.insert(typed::<PersistentVolumeClaim>(json!({"metadata": named("backups")})));
    }

    /// Moves the end of the last migration Job into the past, so that its backoff is over.
    fn let_time_pass(&self) {
        self.edit(json!({"status": {"database": {"lastJob": {"finishedAt": "2000-01-01T00:00:00Z"}}}}));
    }
}

fn volume() -> Value {
    json!({"persistentVolumeClaim": {"claimName": "backups"}})
}

const STATUS: &str = "patch apolloenvironments";
const NOTHING: [&str; 0] = [];

#[tokio::test]
async fn a_new_database_takes_one_job_and_two_status_writes() {
    let cluster = Cluster::new(json!({}));
    assert_eq!(cluster.reconcile().await, ["patch secrets", "patch jobs", STATUS]);
    assert_eq!(cluster.ready(), (ConditionStatus::Unknown, reason::MIGRATING.into()));
    let requested = cluster.status().requested_connection_secret;
    assert!(requested.is_some() && cluster.status().connection_secret.is_none());
    assert_eq!(cluster.reconcile().await, NOTHING);

    cluster.finish("dev-configdb-1", usable("a", "2.0", None));
    assert_eq!(cluster.reconcile().await, ["patch secrets", STATUS], "the Secret is annotated before status names it");
    assert_eq!(cluster.ready(), (ConditionStatus::True, reason::SCHEMA_CURRENT.into()));
    let status = cluster.status();
    assert_eq!([&status.connection_secret, &status.compatible_versions_for], [&requested; 2]);
    assert_eq!(cluster.reconcile().await, NOTHING);

    cluster.edit(json!({"status": null}));
    cluster.reconcile().await;
    assert_eq!((cluster.status().connection_secret, cluster.status().id), (requested, status.id));
}

#[tokio::test]
async fn a_wiped_status_still_warns_of_an_upgrade_without_a_backup() {
    let cluster = Cluster::new(json!({}));
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", Verdict { altered_schema: true, ..usable("a", "2.0", None) });
    cluster.reconcile().await;
    // A later Job takes the place of the one whose verdict told of the change.
    cluster.let_time_pass();
    cluster.reconcile().await;
    cluster.finish("dev-configdb-2", usable("a", "2.0", None));
    assert_eq!(cluster.reconcile().await, [STATUS]);

    cluster.edit(json!({"status": null}));
    cluster.reconcile().await;
    let conditions = cluster.environment().status.unwrap().common.conditions;
    assert!(condition::find(&conditions, condition::UPGRADE_WITHOUT_BACKUP).is_some(), "{conditions:?}");
}

#[tokio::test]
async fn a_wiped_status_still_knows_which_portals_stored_the_logins() {
    let cluster = Cluster::new(json!({}));
    let spec = json!({"version": "2.4.0", "mysql": {"secretRef": "db"}});
    cluster.0.insert(typed::<ApolloPortal>(json!({"metadata": named("web"), "spec": spec})));
    let reconcile = async || cluster.0.reconcile::<ApolloPortal>(NAMESPACE, "web").await.unwrap();
    let portal = || cluster.0.get::<ApolloPortal>(NAMESPACE, "web").unwrap();
    reconcile().await;
    cluster.finish("web-portaldb-1", usable("a", "2.0", None));
    reconcile().await;
    let mut upgraded = json!(portal());
    upgraded["spec"]["version"] = json!("2.5.2");
    cluster.0.insert(typed::<ApolloPortal>(upgraded));
    reconcile().await;
    cluster.finish("web-portaldb-2", usable("a", "2.0", None));
    reconcile().await;

    cluster.0.insert(ApolloPortal { status: None, ..portal() });
    reconcile().await;
    let database = portal().status.unwrap().common.database.unwrap();
    assert_eq!(database.logins_version.as_deref(), Some("2.4"), "the logins of 2.4 are yet to be cleared");
}

#[tokio::test]
async fn an_upgrade_waits_for_its_failing_backup_until_the_storage_is_removed() {
    let cluster = Cluster::new(json!({"backup": {"storage": volume()}}));
    cluster.reconcile().await;
    assert!(json!(cluster.job("dev-configdb-1").metadata).to_string().contains(r#"\"lacksBackup\":true"#));
    cluster.finish("dev-configdb-1", Verdict::new(None, reason::WAITING_FOR_BACKUP, ""));
    assert_eq!(cluster.reconcile().await, ["patch apollobackups", STATUS]);
    assert_eq!(cluster.ready(), (ConditionStatus::Unknown, reason::WAITING_FOR_BACKUP.into()));

    let backup = cluster.0.list::<ApolloBackup>().pop().unwrap();
    let result = cluster.0.reconcile::<ApolloBackup>(NAMESPACE, backup.metadata.name()).await;
    assert!(matches!(result, Err(Error::Stalled(problem)) if problem.reason == reason::STORAGE_UNAVAILABLE));
    cluster.0.take_writes();
    cluster.let_time_pass();
    assert_eq!(cluster.reconcile().await, [STATUS], "no Job starts");
    assert_eq!(cluster.ready(), (ConditionStatus::False, reason::BACKUP_FAILED.into()));

    cluster.edit(json!({"spec": {"mysql": {"backup": null}}}));
    assert_eq!(cluster.reconcile().await, ["delete apollobackups", "patch jobs", "delete jobs", STATUS]);
    assert_eq!(cluster.ready(), (ConditionStatus::Unknown, reason::MIGRATING.into()));
}

#[tokio::test]
async fn a_restore_at_the_same_address_is_no_downgrade_and_gives_the_pods_a_new_secret() {
    let cluster = Cluster::new(json!({}));
    cluster.add_claim();
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", usable("old", "2.0", None));
    cluster.reconcile().await;
    let old_secret = cluster.status().connection_secret;

    let mysql = json!({"replaces": "old", "restoreFrom": {"storage": volume(), "file": "f.sql.gz"}});
    cluster.edit(json!({"spec": {"version": "1.9.2", "mysql": mysql}}));
    cluster.reconcile().await;
    let status = cluster.status();
    assert_eq!((status.compatible_versions_for, &status.requested_connection_secret), (None, &old_secret));
    cluster.finish("dev-configdb-2", Verdict::new(None, reason::RESTORING, ""));
    assert_eq!(cluster.reconcile().await, ["patch jobs", STATUS]);
    assert_eq!(cluster.ready(), (ConditionStatus::Unknown, reason::RESTORING.into()));

    cluster.finish("dev-configdb-restore-", json!({"done": {"message": "Filled.", "restored": {"file": "f.sql.gz"}}}));
    cluster.let_time_pass();
    assert_eq!(cluster.reconcile().await, [STATUS], "the file is recorded before the next Job starts");
    assert_eq!(cluster.reconcile().await, ["patch jobs", "delete jobs"]);
    assert_eq!(cluster.0.list::<Job>().len(), 2, "the restore Job is kept until the next migration Job exists");
    assert_eq!(cluster.reconcile().await, ["delete jobs"]);
    let events = cluster.0.list::<Event>();
    assert_eq!(events.iter().filter(|event| event.reason.as_deref() == Some(reason::RESTORED)).count(), 1);

    cluster.finish("dev-configdb-3", usable("new", "1.9", None));
    cluster.reconcile().await;
    let status = cluster.status();
    assert_ne!(status.connection_secret, old_secret);
    assert_eq!([&status.compatible_versions_for, &status.requested_connection_secret], [&status.connection_secret; 2]);
}

#[tokio::test]
async fn mysql_is_not_started_on_somebody_elses_claim() {
    let cluster = Cluster::new(json!({}));
    cluster.edit(json!({"spec": {"mysqlEmbedded": true, "mysql": null}}));
    cluster.0.insert(typed::<PersistentVolumeClaim>(json!({"metadata": named("data-dev-configdb-0")})));
    cluster.0.reconcile::<ApolloEnvironment>(NAMESPACE, "dev").await.unwrap_err();
    assert_eq!(cluster.ready(), (ConditionStatus::False, reason::NAME_CONFLICT.into()));
    assert_eq!(cluster.0.list::<StatefulSet>(), []);
}

#[tokio::test]
async fn an_embedded_mysql_that_was_left_stays_while_a_neighbour_cannot_be_read() {
    let cluster = Cluster::new(json!({}));
    cluster.edit(json!({"spec": {"mysqlEmbedded": true, "mysql": null}}));
    cluster.reconcile().await;
    cluster.edit(json!({"spec": {"mysqlEmbedded": false, "mysql": {"secretRef": "db"}}}));
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", usable("a", "2.0", None));
    cluster.reconcile().await;
    cluster.edit(json!({"status": {"serving": {"connectionSecrets": [cluster.status().connection_secret]}}}));

    let spec = json!({"configServiceCount": "many"});
    cluster.0.insert(Untyped { metadata: typed(named("neighbour")), spec, status: json!({}) });
    cluster.reconcile().await;
    assert_eq!(cluster.0.list::<StatefulSet>().len(), 1);
    cluster.0.remove::<ApolloEnvironment>(NAMESPACE, "neighbour");
    cluster.reconcile().await;
    assert_eq!(cluster.0.list::<StatefulSet>(), []);
}

#[tokio::test]
async fn an_unsupported_version_creates_no_mysql_but_still_repairs_one() {
    let cluster = Cluster::new(json!({}));
    cluster.edit(json!({"spec": {"version": "1.0.0", "mysqlEmbedded": true, "mysql": null}}));
    assert_eq!(cluster.reconcile().await, [STATUS]);
    assert_eq!(cluster.ready(), (ConditionStatus::Unknown, reason::UNSUPPORTED_VERSION.into()));

    cluster.edit(json!({"spec": {"version": "2.5.2"}}));
    cluster.reconcile().await;
    cluster.edit(json!({"spec": {"version": "1.0.0"}}));
    cluster.0.remove::<StatefulSet>(NAMESPACE, "dev-configdb");
    assert_eq!(cluster.reconcile().await, ["patch statefulsets", STATUS]);
}

#[tokio::test]
async fn a_resource_that_is_created_again_adopts_its_orphaned_secret_and_job() {
    let cluster = Cluster::new(json!({}));
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", usable("a", "2.0", None));
    cluster.reconcile().await;
    let name = cluster.status().connection_secret.unwrap();
    let children = || (cluster.0.get::<Secret>(NAMESPACE, &name).unwrap(), cluster.job("dev-configdb-1"));
    let ((mut secret, mut job), mut environment) = (children(), cluster.environment());
    (secret.metadata.owner_references, job.metadata.owner_references) = (None, None);
    (environment.metadata.uid, environment.status) = (Some("another".into()), None);
    cluster.0.remove::<ApolloEnvironment>(NAMESPACE, "dev");
    cluster.0.insert(secret);
    cluster.0.insert(job.clone());
    cluster.0.insert(environment);

    assert_eq!(cluster.reconcile().await, ["patch jobs", "patch secrets", STATUS]);
    let (secret, adopted) = children();
    for child in [secret.metadata, adopted.metadata] {
        assert_eq!(child.owner_references.unwrap()[0].uid, "another");
    }
    assert_eq!(adopted.spec, job.spec);
    assert_eq!(cluster.ready(), (ConditionStatus::True, reason::SCHEMA_CURRENT.into()));
    assert_eq!(cluster.reconcile().await, NOTHING);
}

/// Takes the backup `name` of the environment, and returns it.
async fn take_backup(cluster: &Cluster, name: &str) -> ApolloBackup {
    let spec = json!({"source": {"kind": "ApolloEnvironment", "name": "dev"}});
    cluster.0.insert(typed::<ApolloBackup>(json!({"metadata": named(name), "spec": spec})));
    cluster.0.reconcile::<ApolloBackup>(NAMESPACE, name).await.unwrap();
    let manifest = json!({
        "format": 1, "kind": "config", "databaseId": "a", "serverVersion": "8.4", "source": "apollo/dev",
        "trigger": "Manual", "snapshotTime": "2030-01-02T03:00:00Z", "size": 1, "sha256": "abc",
    });
    cluster.finish(&format!("{name}-backup-"), json!({"done": {"manifest": manifest}}));
    cluster.0.reconcile::<ApolloBackup>(NAMESPACE, name).await.unwrap();
    cluster.0.get(NAMESPACE, name).unwrap()
}

async fn cluster_with_backup_storage() -> Cluster {
    let cluster = Cluster::new(json!({"backup": {"storage": volume()}}));
    cluster.add_claim();
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", usable("a", "2.0", None));
    cluster.reconcile().await;
    cluster
}

/// Creates `backup` anew, with no status, and returns the task of the Job that this starts.
async fn create_again(cluster: &Cluster, mut backup: ApolloBackup) -> Result<Value, Error> {
    let name = backup.metadata.name().to_owned();
    (backup.metadata.uid, backup.status) = (None, None);
    cluster.0.remove::<ApolloBackup>(NAMESPACE, &name);
    cluster.0.insert(backup);
    cluster.0.reconcile::<ApolloBackup>(NAMESPACE, &name).await?;
    let pod = cluster.job(&format!("{name}-backup-")).spec.unwrap().template.spec.unwrap();
    Ok(serde_json::from_str::<Value>(&pod.containers[0].args.as_ref().unwrap()[1]).unwrap()["task"].take())
}

#[tokio::test]
async fn a_backup_that_is_created_again_looks_for_its_file_and_a_renamed_copy_takes_a_new_one() {
    let cluster = cluster_with_backup_storage().await;
    let backup = take_backup(&cluster, "old").await;
    let mut copy = backup.clone();
    copy.metadata.name = Some("copy".into());
    assert!(create_again(&cluster, copy).await.unwrap()["backUp"].is_object());

    cluster.0.remove::<ApolloEnvironment>(NAMESPACE, "dev");
    assert_eq!(create_again(&cluster, backup).await.unwrap(), json!({"find": {"sha256": "abc"}}));
}

#[tokio::test]
async fn an_earlier_backup_whose_file_is_unknown_is_never_dumped() {
    let cluster = cluster_with_backup_storage().await;
    let mut of_the_release = take_backup(&cluster, "scheduled").await;
    of_the_release.metadata.annotations = typed(json!({"k8s.apolloconfig.com/applied": "0123456789"}));
    of_the_release.metadata.set_label(keys::BACKUP_TRIGGER_LABEL, "Scheduled");
    let edited = |name: &str, record: String| {
        let mut backup = ApolloBackup { metadata: typed(named(name)), ..of_the_release.clone() };
        backup.metadata.set_annotation(keys::BACKUP_FILE_ANNOTATION, record);
        backup
    };
    let astray = json!({"name": "astray", "file": "f", "storage": {"persistentVolumeClaim": {"claimName": "../pods"}}});
    for backup in [edited("garbled", "{".into()), edited("astray", astray.to_string()), of_the_release.clone()] {
        let name = backup.metadata.name().to_owned();
        let first = create_again(&cluster, backup).await.map(drop);
        for result in [first, cluster.0.reconcile::<ApolloBackup>(NAMESPACE, &name).await.map(drop)] {
            assert!(matches!(result, Err(Error::Stalled(it)) if it.reason == reason::BACKUP_NOT_FOUND), "{name}");
        }
    }
}

#[tokio::test]
async fn a_scheduled_backup_that_is_created_again_before_its_source_is_never_dumped() {
    let cluster = cluster_with_backup_storage().await;
    let mut of_the_release = take_backup(&cluster, "scheduled").await;
    of_the_release.metadata.annotations = typed(json!({"k8s.apolloconfig.com/applied": "0123456789"}));
    of_the_release.metadata.set_label(keys::BACKUP_TRIGGER_LABEL, "Scheduled");
    let source: ApolloEnvironment = cluster.0.get(NAMESPACE, "dev").unwrap();
    cluster.0.remove::<ApolloEnvironment>(NAMESPACE, "dev");
    create_again(&cluster, of_the_release).await.unwrap_err();
    cluster.0.insert(source);
    let result = cluster.0.reconcile::<ApolloBackup>(NAMESPACE, "scheduled").await;
    assert!(matches!(result, Err(Error::Stalled(it)) if it.reason == reason::BACKUP_NOT_FOUND));
}

#[tokio::test]
async fn an_autoscaler_does_not_restart_the_backup_of_an_upgrade() {
    let cluster = Cluster::new(json!({"backup": {"storage": volume()}}));
    cluster.reconcile().await;
    cluster.finish("dev-configdb-1", Verdict::new(None, reason::WAITING_FOR_BACKUP, ""));
    cluster.reconcile().await;
    cluster.edit(json!({"spec": {"mysql": {"backup": {"keep": 3}}}}));
    cluster.reconcile().await;
    cluster.edit(json!({"spec": {"configServiceCount": 3}}));
    assert_eq!(cluster.reconcile().await, [STATUS]);
}
