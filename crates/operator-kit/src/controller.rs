//! The declaration of a controller. The running process, its RBAC rules and its installers all follow from it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use k8s_openapi::api::{core::v1::Secret, events::v1::Event};
use serde::de::DeserializeOwned;

use crate::{
    context::Context,
    error::Error,
    object_ref::{Object, ResourceType},
    product::Product,
    rbac::{MANAGE, Rule, WATCH},
    watch::Watch,
};

/// When a resource should be reconciled again. A change to it, or to anything that it read, always does so sooner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    AwaitChange,
    Requeue(Duration),
}

impl Action {
    /// Suits a problem whose fix no watch would show, such as a full quota or somebody else's object with our name.
    pub const REQUEUE_SLOWLY: Self = Self::Requeue(Duration::from_secs(15));

    /// Returns whichever action reconciles again sooner.
    pub fn sooner(self, other: Self) -> Self {
        match (self, other) {
            (Self::Requeue(one), Self::Requeue(other)) => Self::Requeue(one.min(other)),
            (Self::AwaitChange, action) | (action, Self::AwaitChange) => action,
        }
    }
}

pub(crate) type Reconciler = Arc<dyn Fn(Context) -> BoxFuture<'static, Result<Action, Error>> + Send + Sync>;

/// What a controller reconciles, owns and watches. Each `why` is a sentence for the manual's list of permissions.
#[derive(Clone)]
pub struct Controller {
    pub product: &'static Product,
    /// The name of the program. It is also the field manager, the default Lease and the `managed-by` label of children.
    pub name: &'static str,
    /// One sentence on what the controller does.
    pub summary: &'static str,
    pub(crate) watches: Vec<Watch>,
    pub(crate) reconcilers: BTreeMap<ResourceType, Reconciler>,
    /// The types that the controller creates, changes and deletes, each with the reason.
    owned: Vec<(ResourceType, &'static str)>,
    further_rules: Vec<Rule>,
}

impl Controller {
    /// Starts a declaration. Every controller owns Secrets, and watches the metadata of all of them.
    pub fn new(product: &'static Product, name: &'static str, summary: &'static str) -> Self {
        let empty = Self {
            product,
            name,
            summary,
            watches: Vec::new(),
            reconcilers: BTreeMap::new(),
            owned: Vec::new(),
            further_rules: Vec::new(),
        };
        // Users' Secrets have no label of ours, and we must still hear when they change.
        let why = "Reads the Secrets that a spec names, and stores generated passwords and tokens.";
        empty.watches(Watch::caching_labelled::<Secret>(why).only_metadata()).owns::<Secret>(why)
    }

    /// Calls `reconciler` for every resource of kind `K`, and lets it write the status.
    pub fn reconciles<K: Object, F>(
        mut self,
        why: &'static str,
        reconciler: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Action, Error>> + Send + 'static,
    {
        self.reconcilers.insert(ResourceType::of::<K>(), Arc::new(move |context| reconciler(context).boxed()));
        self.watches(Watch::all::<K>(why)).needs(Rule::subresource::<K>("status", &["patch"], "Reports the status."))
    }

    /// Lets reconcilers apply and delete children of kind `K`, and reconciles a resource when its child changes.
    pub fn owns<K: Object>(mut self, why: &'static str) -> Self {
        let type_ = ResourceType::of::<K>();
        self.owned.push((type_, why));
        let is_watched = self.watches.iter().any(|watch| watch.type_ == type_);
        if is_watched { self } else { self.watches(Watch::labelled::<K>(why)) }
    }

    /// Lets reconcilers read another kind. It replaces any earlier watch of that kind.
    pub fn watches(mut self, watch: Watch) -> Self {
        self.watches.retain(|earlier| earlier.type_ != watch.type_);
        self.watches.push(watch);
        self
    }

    /// Indexes the watched objects of kind `K` by the values that `indexer` finds in each, for [`Context::by_index`].
    /// `V` may be a struct with only some of the kind's fields. The indexers of one kind must give different values.
    pub fn indexes<K: Object, V: DeserializeOwned + 'static>(mut self, indexer: fn(V) -> Vec<String>) -> Self {
        for watch in self.watches.iter_mut().filter(|watch| watch.type_.is::<K>()) {
            watch.indexers.push(Arc::new(move |object| object.parse().map(indexer).unwrap_or_default()));
        }
        self
    }

    /// Adds a permission that follows from no watch, such as reading the logs of pods.
    pub fn needs(mut self, rule: Rule) -> Self {
        self.further_rules.push(rule);
        self
    }

    pub fn reconciled_types(&self) -> impl Iterator<Item = ResourceType> {
        self.watches.iter().map(|watch| watch.type_).filter(|type_| self.reconcilers.contains_key(type_))
    }

    pub fn owned_types(&self) -> impl Iterator<Item = ResourceType> {
        self.owned.iter().map(|(type_, _)| *type_)
    }

    pub fn watched_types(&self) -> impl Iterator<Item = ResourceType> {
        self.watches.iter().map(|watch| watch.type_)
    }

    /// Returns every permission that the controller needs in the namespaces that it watches. In its own namespace it
    /// also needs [`Rule::leader_election`].
    pub fn rules(&self) -> Vec<Rule> {
        let rule_for = |watch: &Watch| match self.owned.iter().find(|(type_, _)| *type_ == watch.type_) {
            Some((type_, why)) => Rule::new(*type_, MANAGE, why),
            None => Rule::new(watch.type_, WATCH, watch.why),
        };
        let events = Rule::new(ResourceType::of::<Event>(), &["create"], "Records each change of a condition.");
        self.watches.iter().map(rule_for).chain(self.further_rules.iter().cloned()).chain([events]).collect()
    }
}
