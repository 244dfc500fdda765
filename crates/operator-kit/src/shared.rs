//! The state that the watches and all reconciliations of one process share.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::channel::mpsc::UnboundedSender;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::runtime::scheduler::ScheduleRequest;
use tokio::{sync::Notify, time::Instant};

use crate::{
    api::ApiServer,
    cache::{Cache, Entry},
    lease::Term,
    metadata::Metadata,
    metrics::Metrics,
    object_ref::{ObjectRef, ResourceType},
    platform::Platform,
    product::{MANAGED_BY_LABEL, Product},
    readiness::Readiness,
    slim_object::SlimObject,
    watch::Watch,
};

pub(crate) struct Shared {
    pub product: &'static Product,
    pub api: ApiServer,
    /// This process's name in the Lease and in Events.
    pub identity: String,
    /// The watched namespaces. An empty list means all of them.
    pub namespaces: Vec<String>,
    pub platform: Platform,
    pub watches: Vec<Watch>,
    pub reconciled_types: Vec<ResourceType>,
    pub metrics: Arc<Metrics>,
    pub readiness: Arc<Readiness>,
    pub term: Term,
    pub queue: UnboundedSender<ScheduleRequest<ObjectRef>>,
    /// Tells the queue that a reconciliation has taken a permit, and so no longer counts as a busy worker.
    pub worker_freed: Notify,
    pub cache: Mutex<Cache>,
}

impl Shared {
    pub fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, type_: ResourceType) -> Option<&Watch> {
        self.watches.iter().find(|watch| watch.type_ == type_)
    }

    /// Whether the object's `managed-by` label names this controller.
    pub fn is_labelled(&self, object: &ObjectMeta) -> bool {
        object.label(MANAGED_BY_LABEL) == Some(self.api.manager)
    }

    /// Returns the resource that a child, or a child's pod, was built for, if it is of a watched kind.
    pub fn owner_of(&self, object: &ObjectMeta) -> Option<ObjectRef> {
        let (kind, name) = object.annotation(self.product.owner_annotation)?.split_once('/')?;
        let watch = self.watches.iter().find(|watch| watch.type_.kind() == kind)?;
        Some(ObjectRef::with_type(watch.type_, object.namespace(), name))
    }

    /// Whether `watch` caches this object. Some watches hear of all objects, but cache only labelled ones.
    pub fn selects(&self, watch: &Watch, object: &ObjectMeta) -> bool {
        !watch.only_labelled || object.label(MANAGED_BY_LABEL) == watch.manager.or(Some(self.api.manager))
    }

    /// Whether the cache of the watches has only the metadata of this type's objects.
    pub fn watches_only_metadata(&self, type_: ResourceType) -> bool {
        self.watch(type_).is_some_and(|watch| watch.only_metadata)
    }

    pub fn cache_entry(&self, watch: &Watch, object: SlimObject) -> Entry {
        let owner = self.owner_of(&object.metadata);
        let mut entry = Entry::new(watch, object, owner.into_iter().collect());
        if let Some(mapper) = &watch.mapper {
            entry.resources.extend(mapper(&entry.object));
        }
        let indexed_by = watch.indexers.iter().flat_map(|indexer| indexer(&entry.object));
        entry.resources.extend(indexed_by.map(|value| ObjectRef::index_key(watch.type_, &value)));
        entry
    }

    /// Queues those of `objects` that this controller reconciles.
    pub fn enqueue(&self, objects: impl IntoIterator<Item = ObjectRef>) {
        self.enqueue_after(Duration::ZERO, objects);
    }

    pub fn enqueue_after(&self, delay: Duration, objects: impl IntoIterator<Item = ObjectRef>) {
        // The scheduler's timer panics beyond about two years, and reconciling too early does no harm.
        let run_at = Instant::now() + delay.min(Duration::from_hours(24));
        for resource in objects.into_iter().filter(|object| self.reconciled_types.contains(&object.type_)) {
            // Sending fails only while the process is stopping.
            let _ = self.queue.unbounded_send(ScheduleRequest { message: resource, run_at });
        }
    }
}
