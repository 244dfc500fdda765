//! Keeps the cache in step with the cluster, and queues the resources that each change affects.

use std::{collections::HashSet, fmt::Debug, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use kube::{
    Api, Client, Resource,
    core::{ApiResource, DynamicResourceScope, PartialObjectMeta},
    runtime::watcher::{self, Event, watcher},
};
use serde::de::DeserializeOwned;
use tokio::{sync::oneshot, time::Instant};

use crate::{
    metadata::resource_version,
    object_ref::ObjectRef,
    product::MANAGED_BY_LABEL,
    retry::{is_unserved, retrying, status_of},
    shared::Shared,
    slim_object::SlimObject,
    watch::Watch,
};

/// How many objects one page of a list has. A parsed page is large, so small pages keep the peak of memory low.
const PAGE_SIZE: u32 = 50;
const METADATA_PAGE_SIZE: u32 = 500;

type Events = BoxStream<'static, watcher::Result<Event<SlimObject>>>;

/// Runs one watch, in one namespace or in all of them.
pub(crate) struct Reflector {
    watch: Watch,
    shared: Arc<Shared>,
    namespace: Option<String>,
    /// The objects that the list now under way has shown so far.
    listed: HashSet<ObjectRef>,
}

impl Reflector {
    pub fn new(watch: Watch, shared: Arc<Shared>, namespace: Option<String>) -> Self {
        Self { watch, shared, namespace, listed: HashSet::new() }
    }

    /// Runs for ever. `synced` fires after the first list, or once the kind is known to be missing or forbidden.
    pub async fn run(mut self, client: Client, synced: oneshot::Sender<()>) {
        let mut events = self.events(client);
        let mut synced = Some(synced);
        while let Some(event) = events.next().await {
            self.update_readiness(&event);
            if self.handle(event) {
                synced.take().map(|synced| synced.send(()));
            }
        }
    }

    fn events(&self, client: Client) -> Events {
        let config = watcher::Config::default().page_size(PAGE_SIZE);
        if self.watch.only_metadata {
            let without_values = |object: PartialObjectMeta<SlimObject>| SlimObject::from_metadata(object.metadata);
            self.stream(client, config.page_size(METADATA_PAGE_SIZE), without_values)
        } else if !self.watch.hears_of_all {
            let selector = format!("{MANAGED_BY_LABEL}={}", self.watch.manager.unwrap_or(self.shared.api.manager));
            self.stream(client, config.labels(&selector), std::convert::identity)
        } else {
            self.stream(client, config, std::convert::identity)
        }
    }

    fn stream<K>(&self, client: Client, config: watcher::Config, convert: fn(K) -> SlimObject) -> Events
    where
        K: Resource<DynamicType = ApiResource, Scope = DynamicResourceScope>,
        K: Clone + Debug + DeserializeOwned + Send + 'static,
    {
        let api: Api<K> = match &self.namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &self.watch.type_.api_resource()),
            None => Api::all_with(client, &self.watch.type_.api_resource()),
        };
        let events = retrying(move || watcher(api.clone(), config.clone()).boxed());
        let converted = events.map_ok(move |event| match event {
            Event::Apply(object) => Event::Apply(convert(object)),
            Event::Delete(object) => Event::Delete(convert(object)),
            Event::InitApply(object) => Event::InitApply(convert(object)),
            Event::Init => Event::Init,
            Event::InitDone => Event::InitDone,
        });
        converted.boxed()
    }

    fn update_readiness(&self, event: &watcher::Result<Event<SlimObject>>) {
        let refusal = match event {
            // This comes before each try at a list, and so proves nothing.
            Ok(Event::Init) => return,
            Ok(_) => None,
            Err(error) => status_of(error).filter(|status| status.code == 403).map(|status| status.message.clone()),
        };
        self.shared.readiness.set_refusal(self.namespace.clone(), self.watch.type_, refusal);
    }

    /// Returns whether the cache now holds all that it can of this kind.
    pub fn handle(&mut self, event: watcher::Result<Event<SlimObject>>) -> bool {
        let type_ = self.watch.type_;
        match event {
            Ok(Event::Init) => self.listed.clear(),
            Ok(Event::InitApply(object)) => self.relisted(object),
            Ok(Event::Apply(object)) => self.changed(object, true),
            Ok(Event::Delete(object)) => self.changed(object, false),
            Ok(Event::InitDone) => {
                self.finish_list(true);
                return true;
            }
            Err(error) if is_unserved(&error) => {
                self.listed.clear();
                self.finish_list(false);
                return true;
            }
            Err(error) => {
                tracing::warn!(kind = type_.kind(), namespace = self.namespace, %error, "watch failed; retrying");
                // A namespace that we may not read must not keep the other namespaces waiting.
                if let Some(namespace) = self.namespace.clone().filter(|_| is_list_forbidden(&error)) {
                    self.shared.cache().forbidden.insert((type_, namespace));
                    return true;
                }
            }
        }
        false
    }

    fn changed(&self, object: SlimObject, exists: bool) {
        let key = ObjectRef::from_metadata(self.watch.type_, &object.metadata);
        let version = resource_version(&object.metadata);
        let is_cached = exists && self.shared.selects(&self.watch, &object.metadata);
        let entry = is_cached.then(|| self.shared.cache_entry(&self.watch, object));
        let mut cache = self.shared.cache();
        // The kinds that are cached without our label are those that users create.
        if is_cached && !self.watch.only_labelled && !cache.contains(&key) {
            let is_reconciled = self.shared.reconciled_types.contains(&key.type_);
            cache.burst.note_creation(is_reconciled.then_some(&key), Instant::now());
        }
        let affected_before = cache.affected(&key);
        cache.deliver(&key, version, entry);
        self.shared.enqueue_after(self.watch.debounce, affected_before.into_iter().chain(cache.affected(&key)));
    }

    fn relisted(&mut self, object: SlimObject) {
        if !self.shared.selects(&self.watch, &object.metadata) {
            return;
        }
        let key = ObjectRef::from_metadata(self.watch.type_, &object.metadata);
        let entry = self.shared.cache_entry(&self.watch, object);
        let mut cache = self.shared.cache();
        let affected_before = cache.affected(&key);
        cache.insert(&key, entry);
        self.shared.enqueue(affected_before.into_iter().chain(cache.affected(&key)));
        self.listed.insert(key);
    }

    /// Drops the objects that were deleted while the watch was down, and queues each resource that may have missed a
    /// change.
    fn finish_list(&mut self, is_served: bool) {
        let (type_, listed) = (self.watch.type_, std::mem::take(&mut self.listed));
        let in_scope =
            |key: &ObjectRef| key.type_ == type_ && self.namespace.as_ref().is_none_or(|it| *it == key.namespace);
        let mut cache = self.shared.cache();
        cache.restart(type_, self.namespace.as_deref());
        for key in cache.keys(|key| in_scope(key) && !listed.contains(key)) {
            self.shared.enqueue(cache.affected(&key));
            cache.remove(&key);
        }
        if self.namespace.clone().is_some_and(|namespace| cache.forbidden.remove(&(type_, namespace))) {
            self.shared.enqueue(cache.keys(|_| true));
        }
        let support_changed = if is_served { cache.unserved.remove(&type_) } else { cache.unserved.insert(type_) };
        if support_changed {
            tracing::info!(kind = type_.kind(), served = is_served, "the cluster's support for a kind changed");
            self.shared.enqueue(cache.keys(|_| true));
        } else if is_served {
            self.shared.enqueue(cache.readers_of(in_scope));
        }
    }
}

fn is_list_forbidden(error: &watcher::Error) -> bool {
    matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 403)
}
