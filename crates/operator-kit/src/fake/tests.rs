//! A whole controller for a made-up product, run against the fake cluster.

use k8s_openapi::{
    api::{core::v1::ConfigMap, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use kube::CustomResource;
use operator_meta::{Condition, Outcome, READY, RECONCILING, STALLED};
use serde::{Deserialize, Serialize};

use super::cluster::FakeCluster;
use crate::{
    context::Context,
    controller::{Action, Controller},
    error::Error,
    metadata::Metadata,
    object_ref::ResourceType,
    product::{EventType, MANAGED_BY_LABEL, Product},
    status::StatusFields,
};

#[derive(CustomResource, Clone, Debug, Deserialize, Serialize)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", namespaced)]
#[kube(status = "GreetingStatus", schema = "disabled")]
struct GreetingSpec {
    text: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
struct GreetingStatus {
    conditions: Vec<Condition>,
}

static PRODUCT: Product = Product {
    name: "example",
    group: "example.com",
    owner_annotation: "example.com/owner",
    applied_annotation: "example.com/applied",
    event_type: |condition, is_reconciling| Some(EventType::of(condition, is_reconciling)),
};
const STATUS: StatusFields = StatusFields {
    owns_field: |_| true,
    conditions: &[READY, RECONCILING, STALLED],
    compare_and_swap: false,
    is_in_passing: |_| false,
};

fn controller() -> Controller {
    Controller::new(&PRODUCT, "greeter", "Stores greetings.")
        .reconciles::<Greeting, _>("Reads the text.", reconcile)
        .owns::<ConfigMap>("Holds the text.")
}

async fn reconcile(context: Context) -> Result<Action, Error> {
    let greeting: Greeting = context.resource()?;
    let mut metadata = named(greeting.metadata.name());
    metadata.set_label(MANAGED_BY_LABEL, "greeter");
    metadata.set_annotation(PRODUCT.owner_annotation, format!("Greeting/{}", greeting.metadata.name()));
    let child =
        |text| ConfigMap { metadata, data: Some([("text".into(), text)].into()), ..ConfigMap::default() }.into();
    let children = greeting.spec.text.map(child).into_iter().collect();
    let refusal = context.apply_and_prune(children, &[ResourceType::of::<ConfigMap>()]).await?;
    let outcome = refusal.map_or(Outcome::ready("The text is stored."), Outcome::Stalled);
    context.patch_status(&STATUS, GreetingStatus::default(), outcome.conditions()).await?;
    Ok(Action::AwaitChange)
}

fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.into()), namespace: Some("n".into()), ..ObjectMeta::default() }
}

/// Sets the greeting's text, reconciles it, and returns the writes that this took.
async fn writes_for(cluster: &FakeCluster, text: Option<&str>) -> Vec<String> {
    let status = cluster.get::<Greeting>("n", "g").and_then(|greeting| greeting.status);
    cluster.insert(Greeting { metadata: named("g"), spec: GreetingSpec { text: text.map(Into::into) }, status });
    cluster.reconcile::<Greeting>("n", "g").await.unwrap();
    cluster.take_writes()
}

#[tokio::test]
async fn a_child_is_created_healed_and_pruned_and_nothing_is_written_at_rest() {
    let cluster = FakeCluster::new(controller());
    let created = writes_for(&cluster, Some("hello")).await;
    assert_eq!(created, ["patch configmaps/g", "patch greetings/g/status", "create events"]);
    assert_eq!(writes_for(&cluster, Some("hello")).await, [""; 0]);

    let child: ConfigMap = cluster.get("n", "g").unwrap();
    assert_eq!(child.metadata.owner_references.as_ref().unwrap()[0].kind, "Greeting");
    cluster.insert(ConfigMap { data: None, ..child.clone() });
    assert_eq!(writes_for(&cluster, Some("hello")).await, ["patch configmaps/g"]);
    assert_eq!(cluster.get::<ConfigMap>("n", "g").unwrap().data, child.data);

    assert_eq!(writes_for(&cluster, None).await, ["delete configmaps/g", "patch greetings/g/status"]);
}

#[tokio::test]
async fn somebody_elses_object_is_reported_and_left_alone() {
    let cluster = FakeCluster::new(controller());
    cluster.insert(ConfigMap { metadata: named("g"), ..ConfigMap::default() });
    assert_eq!(writes_for(&cluster, Some("hello")).await, ["patch greetings/g/status", "create events"]);
    let event = cluster.list::<Event>().pop().unwrap();
    assert_eq!((event.type_.as_deref(), event.reason.as_deref()), (Some("Warning"), Some("NameConflict")));
    writes_for(&cluster, None).await;
    assert!(cluster.get::<ConfigMap>("n", "g").is_some());
}

#[test]
fn the_rules_follow_from_the_declaration() {
    let rules = controller().rules();
    let rules: Vec<_> = rules.iter().map(|it| format!("{}/{} {}", it.group, it.resource, it.verbs.join(","))).collect();
    let expected = [
        "/secrets get,list,watch,create,patch,delete",
        "example.com/greetings list,watch",
        "/configmaps get,list,watch,create,patch,delete",
        "example.com/greetings/status patch",
        "events.k8s.io/events create",
    ];
    assert_eq!(rules, expected);
}
