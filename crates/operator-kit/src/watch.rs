//! Keeps the cache in step with the cluster, and wakes the resources that a change concerns.

use std::{collections::HashSet, fmt::Debug, sync::Arc, time::Duration};

use apollo_api::keys;
use apollo_workload::Object;
use futures::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream::BoxStream};
use kube::{
    Api, Client, Resource,
    core::{ApiResource, DynamicObject, PartialObjectMeta},
    runtime::watcher,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{
    Error, Key, Kind, Pass,
    cache::resource_version,
    pass::Controller,
    retry::{is_unserved, retrying},
};

/// Parsed pages are large, so small ones keep the peak of memory low.
const PAGE_SIZE: u32 = 50;

/// When to run again if nothing changes before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    OnChange,
    After(Duration),
}

impl Next {
    /// For a problem whose fix no watch would show, such as a quota or a stranger's object in the way.
    pub const SLOWLY: Self = Self::After(Duration::from_secs(15));
}

type Reconciler = Arc<dyn Fn(Pass) -> BoxFuture<'static, Result<Next, Error>> + Send + Sync>;

/// One kind that a controller follows. Secrets are always followed, by their metadata alone.
#[derive(Clone)]
pub struct Watch {
    pub(crate) kind: Kind,
    pub(crate) reconciler: Option<Reconciler>,
    only_ours: bool,
    names: fn(&Value) -> Vec<Key>,
    delay: Duration,
}

impl Watch {
    /// Every resource of a kind, each reconciled by `reconciler`.
    pub fn reconciled<F>(kind: Kind, reconciler: impl Fn(Pass) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Next, Error>> + Send + 'static,
    {
        Self { reconciler: Some(Arc::new(move |pass| reconciler(pass).boxed())), ..Self::all(kind) }
    }

    /// Every object of a kind.
    pub fn all(kind: Kind) -> Self {
        Self { kind, reconciler: None, only_ours: false, names: |_| Vec::new(), delay: Duration::ZERO }
    }

    /// The objects of a kind that carry this controller's label: its children, and their pods.
    pub fn ours(kind: Kind) -> Self {
        Self { only_ours: true, ..Self::all(kind) }
    }

    /// Says which resources an object names, so that it is among their [`Pass::related`] and wakes them.
    pub fn naming(self, names: fn(&Value) -> Vec<Key>) -> Self {
        Self { names, ..self }
    }

    /// Lets changes gather for this long, so that one pass answers a burst of them.
    pub fn gathering(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub(crate) fn concerns(&self, object: &Value) -> Vec<Key> {
        (self.names)(object).into_iter().chain(Key::owner_of(object)).collect()
    }

    /// Runs for ever. `synced` fires after the first list, or once the kind is known to be missing or forbidden.
    pub(crate) async fn follow(
        self,
        controller: Arc<Controller>,
        namespace: Option<String>,
        synced: oneshot::Sender<()>,
    ) {
        let mut follower = Follower { watch: self, controller, namespace, listed: HashSet::new() };
        let mut events = follower.events();
        let mut synced = Some(synced);
        while let Some(event) = events.next().await {
            if follower.take(event) {
                synced.take().map(|synced| synced.send(()));
            }
        }
    }
}

struct Follower {
    watch: Watch,
    controller: Arc<Controller>,
    namespace: Option<String>,
    /// What the list under way has shown so far.
    listed: HashSet<Key>,
}

type Events = BoxStream<'static, watcher::Result<watcher::Event<Value>>>;

impl Follower {
    fn events(&self) -> Events {
        let (client, kind) = (self.controller.api.client.clone(), self.watch.kind);
        let config = watcher::Config::default().page_size(PAGE_SIZE);
        let namespace = self.namespace.as_deref();
        match (kind, self.watch.only_ours) {
            // Users' Secrets have no label of ours, and we must hear when they change.
            (Kind::SECRET, _) => {
                events::<PartialObjectMeta<DynamicObject>>(client, kind, namespace, config.page_size(500))
            }
            (_, true) => {
                let ours = format!("{}={}", keys::MANAGED_BY_LABEL, self.controller.api.manager);
                events::<DynamicObject>(client, kind, namespace, config.labels(&ours))
            }
            (_, false) => events::<DynamicObject>(client, kind, namespace, config),
        }
    }

    /// Returns whether the cache is now complete for this kind.
    fn take(&mut self, event: watcher::Result<watcher::Event<Value>>) -> bool {
        let kind = self.watch.kind;
        match event {
            Ok(watcher::Event::Init) => self.listed.clear(),
            Ok(watcher::Event::InitApply(object)) => self.relisted(object),
            Ok(watcher::Event::Apply(object)) => self.changed(object, true),
            Ok(watcher::Event::Delete(object)) => self.changed(object, false),
            Ok(watcher::Event::InitDone) => {
                self.finish_list(true);
                return true;
            }
            Err(error) if is_unserved(&error) => {
                self.listed.clear();
                self.finish_list(false);
                return true;
            }
            Err(error) => {
                tracing::warn!(kind = kind.name(), namespace = self.namespace, %error, "watch failed; retrying");
                // One namespace must not keep the others waiting.
                if let Some(namespace) = self.namespace.clone().filter(|_| is_list_forbidden(&error)) {
                    self.controller.cache().forbidden.insert((kind, namespace));
                    return true;
                }
            }
        }
        false
    }

    fn keeps(&self, object: &Value) -> bool {
        !self.watch.only_ours || object.label(keys::MANAGED_BY_LABEL) == Some(self.controller.api.manager)
    }

    fn key(&self, object: &Value) -> Key {
        Key::new(self.watch.kind, object.namespace(), object.name())
    }

    fn changed(&self, object: Value, exists: bool) {
        let (key, version) = (self.key(&object), resource_version(&object));
        let concerns = self.watch.concerns(&object);
        let kept = (exists && self.keeps(&object)).then_some((object, concerns));
        let mut cache = self.controller.cache();
        let before = cache.affected(&key);
        cache.deliver(&key, version, kept);
        self.controller.wake_after(self.watch.delay, before.into_iter().chain(cache.affected(&key)));
    }

    fn relisted(&mut self, object: Value) {
        if !self.keeps(&object) {
            return;
        }
        let (key, concerns) = (self.key(&object), self.watch.concerns(&object));
        let mut cache = self.controller.cache();
        let before = cache.affected(&key);
        cache.insert(&key, object, concerns);
        self.controller.wake(before.into_iter().chain(cache.affected(&key)));
        self.listed.insert(key);
    }

    /// Drops what vanished while we were not watching, and wakes whoever may have missed a change.
    fn finish_list(&mut self, served: bool) {
        let (kind, listed) = (self.watch.kind, std::mem::take(&mut self.listed));
        let in_scope = |key: &Key| key.kind == kind && self.namespace.as_ref().is_none_or(|n| *n == key.namespace);
        let mut cache = self.controller.cache();
        cache.restart(kind, self.namespace.as_deref());
        for key in cache.keys(|key| in_scope(key) && !listed.contains(key)) {
            self.controller.wake(cache.affected(&key));
            cache.remove(&key);
        }
        if self.namespace.clone().is_some_and(|namespace| cache.forbidden.remove(&(kind, namespace))) {
            self.controller.wake(cache.keys(|_| true));
        }
        let flipped = if served { cache.unserved.remove(&kind) } else { cache.unserved.insert(kind) };
        if flipped {
            tracing::info!(kind = kind.name(), served, "the cluster's support for a kind changed");
            self.controller.wake(cache.keys(|_| true));
        } else if served {
            self.controller.wake(cache.readers_of_kind(kind));
        }
    }
}

fn events<K>(client: Client, kind: Kind, namespace: Option<&str>, config: watcher::Config) -> Events
where
    K: Resource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>,
    K: Clone + Debug + Serialize + DeserializeOwned + Send + 'static,
{
    let api: Api<K> = match namespace {
        Some(namespace) => Api::namespaced_with(client, namespace, &kind.api_resource()),
        None => Api::all_with(client, &kind.api_resource()),
    };
    let json = move |object: K| {
        let mut object = serde_json::to_value(object).unwrap_or_default();
        // Lists of built-in kinds leave these out, and metadata watches give their own.
        object["apiVersion"] = kind.api_version().into();
        object["kind"] = kind.name().into();
        object
    };
    let converted = retrying(move || watcher(api.clone(), config.clone()).boxed()).map_ok(move |event| match event {
        watcher::Event::Apply(object) => watcher::Event::Apply(json(object)),
        watcher::Event::Delete(object) => watcher::Event::Delete(json(object)),
        watcher::Event::InitApply(object) => watcher::Event::InitApply(json(object)),
        watcher::Event::Init => watcher::Event::Init,
        watcher::Event::InitDone => watcher::Event::InitDone,
    });
    converted.boxed()
}

fn is_list_forbidden(error: &watcher::Error) -> bool {
    matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 403)
}
