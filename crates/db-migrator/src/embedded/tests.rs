//! The embedded MySQL under the real reconciler, in a fake cluster in which the tests play the kubelet.

use apollo_api::{ApolloEnvironment, keys};
use k8s_openapi::api::{
    apps::v1::StatefulSet,
    core::v1::{Pod, PodTemplateSpec, Secret, Service},
};
use operator_kit::{FakeCluster, Metadata};
use serde_json::{from_value, json};

use crate::{controller::controller, resource::fixture::Untyped};

const NAME: &str = "dev-configdb";

struct Cluster(FakeCluster);

impl Cluster {
    /// A cluster whose MySQL runs in the container `first`, with the password `A`.
    async fn running() -> Self {
        let cluster = Self(FakeCluster::new(controller()));
        let spec = json!({"version": "2.5.2", "mysqlEmbedded": true});
        let environment = json!({"metadata": {"name": "dev", "namespace": "n"}, "spec": spec});
        cluster.0.insert(from_value::<ApolloEnvironment>(environment).unwrap());
        cluster.reconcile().await;
        cluster.set_password("A");
        cluster.reconcile().await;
        cluster.start_container("first");
        cluster.reconcile().await;
        cluster
    }

    /// Returns MySQL's pod template, a change of which restarts it.
    async fn reconcile(&self) -> PodTemplateSpec {
        self.0.reconcile::<ApolloEnvironment>("n", "dev").await.unwrap();
        self.template()
    }

    fn template(&self) -> PodTemplateSpec {
        self.0.get::<StatefulSet>("n", NAME).unwrap().spec.unwrap().template
    }

    fn start_container(&self, id: &str) {
        let mut metadata = self.template().metadata.unwrap();
        (metadata.name, metadata.namespace) = (Some(format!("{NAME}-0")), Some("n".into()));
        let status = json!({"containerStatuses": [{"name": "mysql", "containerID": id, "state": {"running": {}}}]});
        self.0.insert(Pod { metadata, spec: None, status: from_value(status).unwrap() });
    }

    fn edit_secret(&self, edit: impl Fn(&mut Secret)) {
        let mut secret = self.0.get("n", NAME).unwrap();
        edit(&mut secret);
        self.0.insert(secret);
    }

    fn set_password(&self, password: &str) {
        self.edit_secret(|secret| secret.data.as_mut().unwrap().get_mut(keys::PASSWORD).unwrap().0 = password.into());
    }
}

#[tokio::test]
async fn neither_a_label_nor_an_annotation_on_the_secret_restarts_mysql() {
    let cluster = Cluster::running().await;
    let before = cluster.template();
    cluster.edit_secret(|secret| secret.metadata.set_label("team", "a"));
    assert_eq!(cluster.reconcile().await, before);
    cluster.start_container("after an eviction");
    assert_eq!(cluster.reconcile().await, before);
    cluster.edit_secret(|secret| secret.metadata.set_annotation("note", "b"));
    assert_eq!(cluster.reconcile().await, before);
    cluster.0.take_writes();
    cluster.reconcile().await;
    assert_eq!(cluster.0.take_writes(), [""; 0]);
}

#[tokio::test]
async fn each_new_password_restarts_mysql_even_an_earlier_one() {
    let cluster = Cluster::running().await;
    let mut seen = vec![cluster.template()];
    for password in ["B", "A"] {
        cluster.set_password(password);
        let template = cluster.reconcile().await;
        assert!(!seen.contains(&template), "{password}");
        seen.push(template);
    }
}

#[tokio::test]
async fn a_password_that_came_and_went_unobserved_is_taken_back_from_a_container_that_got_it() {
    let cluster = Cluster::running().await;
    let before = cluster.template();
    cluster.set_password("B");
    cluster.start_container("with B");
    cluster.set_password("A");
    assert_ne!(cluster.reconcile().await, before);
}

#[tokio::test]
async fn the_service_comes_back_while_the_secret_has_a_fault() {
    let cluster = Cluster::running().await;
    cluster.set_password("");
    cluster.0.remove::<Service>("n", NAME);
    cluster.0.reconcile::<ApolloEnvironment>("n", "dev").await.unwrap_err();
    assert_eq!(cluster.0.list::<Service>().len(), 1);
}

#[tokio::test]
async fn mysql_comes_back_under_an_invalid_spec() {
    let cluster = Cluster::running().await;
    let before = cluster.template();
    let mut environment: ApolloEnvironment = cluster.0.get("n", "dev").unwrap();
    environment.spec.common.mysql = from_value(json!({"jdbcParameters": {"useSSL": "false"}})).unwrap();
    cluster.0.insert(environment);
    cluster.0.remove::<Service>("n", NAME);
    cluster.0.remove::<StatefulSet>("n", NAME);
    let error = cluster.0.reconcile::<ApolloEnvironment>("n", "dev").await.unwrap_err();
    assert!(error.to_string().starts_with("InvalidSpec"), "{error}");
    assert_eq!((cluster.0.list::<Service>().len(), cluster.template()), (1, before));
}

#[tokio::test]
async fn mysql_comes_back_under_a_spec_that_cannot_be_read_unless_that_is_suspended() {
    for (suspend, expected) in [(false, 1), (true, 0)] {
        let cluster = Cluster::running().await;
        let mut environment: Untyped = cluster.0.get("n", "dev").unwrap();
        environment.status["lastAccepted"] = json!({"spec": environment.spec.to_string()});
        (environment.spec["configServiceCount"], environment.spec["suspend"]) = ("many".into(), suspend.into());
        cluster.0.insert(environment);
        cluster.0.remove::<StatefulSet>("n", NAME);
        cluster.0.reconcile::<ApolloEnvironment>("n", "dev").await.unwrap();
        assert_eq!(cluster.0.list::<StatefulSet>().len(), expected);
    }
}
