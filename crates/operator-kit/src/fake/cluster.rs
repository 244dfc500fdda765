//! What a unit test does with the fake cluster.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::{FutureExt, channel::mpsc, future};
use k8s_openapi::api::core::v1::Pod;
use kube::{core::DynamicObject, runtime::watcher::Event};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::{sync::Notify, time::Instant};

use super::server::Server;
use crate::{
    api::ApiServer,
    controller::{Action, Controller},
    error::Error,
    lease::Term,
    manifest::Manifest,
    metrics::Metrics,
    object_ref::{Object, ObjectRef, ResourceType},
    platform::Platform,
    queue,
    readiness::Readiness,
    reflector::Reflector,
    shared::Shared,
};

/// An in-memory API server with one controller in front of it, for unit tests.
///
/// It stores what it is sent, and checks resource versions. It does not validate objects, fill in defaults, collect
/// garbage or run other controllers, so a test sets the status of a Deployment or a Job itself.
pub struct FakeCluster {
    controller: Controller,
    platform: Platform,
    server: Arc<Mutex<Server>>,
}

impl FakeCluster {
    pub fn new(controller: Controller) -> Self {
        Self { controller, platform: Platform::default(), server: Arc::default() }
    }

    pub fn on_platform(self, platform: Platform) -> Self {
        Self { platform, ..self }
    }

    /// Creates or replaces an object, with its status, as a user or another controller would.
    pub fn insert(&self, object: impl Into<Manifest>) {
        let manifest = object.into();
        let path = path_of(&manifest.object_ref());
        let Manifest { type_, metadata, mut body } = manifest;
        body.as_object_mut().map(|fields| ["apiVersion", "kind"].map(|field| fields.remove(field)));
        self.server().store(&path, DynamicObject { types: Some(type_.type_meta()), metadata, data: body });
    }

    pub fn remove<K: Object>(&self, namespace: &str, name: &str) {
        self.server().objects.remove(&path_of(&ObjectRef::new::<K>(namespace, name)));
    }

    pub fn set_log(&self, namespace: &str, pod: &str, log: &str) {
        self.server().logs.insert(format!("{}/log", path_of(&ObjectRef::new::<Pod>(namespace, pod))), log.into());
    }

    pub fn get<K: Object + DeserializeOwned>(&self, namespace: &str, name: &str) -> Option<K> {
        parse(self.server().objects.get(&path_of(&ObjectRef::new::<K>(namespace, name)))?)
    }

    /// Returns every object of a kind, sorted by namespace and name. Events are in the order they were sent.
    pub fn list<K: Object + DeserializeOwned>(&self) -> Vec<K> {
        self.objects_of(ResourceType::of::<K>()).iter().filter_map(parse).collect()
    }

    /// Returns the controller's writes since the last call, such as `patch services/web` or `create events`.
    pub fn take_writes(&self) -> Vec<String> {
        std::mem::take(&mut self.server().writes)
    }

    /// Reconciles one resource once, with a cache that has just listed every watched kind.
    pub async fn reconcile<K: Object>(&self, namespace: &str, name: &str) -> Result<Action, Error> {
        let shared = Arc::new(self.shared()?);
        for watch in &shared.watches {
            let mut reflector = Reflector::new(watch.clone(), shared.clone(), None);
            for object in self.objects_of(watch.type_).iter().filter_map(parse) {
                reflector.handle(Ok(Event::InitApply(object)));
            }
        }
        queue::reconcile(&shared, &self.controller.reconcilers, &ObjectRef::new::<K>(namespace, name)).await
    }

    fn shared(&self) -> Result<Shared, Error> {
        let Controller { product, name, .. } = self.controller;
        let server = self.server.clone();
        let respond = move |request| future::ready(lock(&server).respond(&request)).boxed();
        let term = Term::default();
        term.set_end(Some(Instant::now() + Duration::from_hours(1)));
        Ok(Shared {
            product,
            api: ApiServer { transport: Arc::new(respond), manager: name },
            identity: name.into(),
            namespaces: Vec::new(),
            platform: self.platform.clone(),
            watches: self.controller.watches.clone(),
            reconciled_types: self.controller.reconciled_types().collect(),
            metrics: Arc::new(Metrics::new(product.name, name).map_err(|error| Error::Internal(error.to_string()))?),
            readiness: Arc::new(Readiness::new(Vec::new())),
            term,
            queue: mpsc::unbounded().0,
            worker_freed: Notify::new(),
            cache: Mutex::default(),
        })
    }

    fn objects_of(&self, type_: ResourceType) -> Vec<DynamicObject> {
        let type_meta = Some(type_.type_meta());
        self.server().objects.values().filter(|object| object.types == type_meta).cloned().collect()
    }

    fn server(&self) -> MutexGuard<'_, Server> {
        lock(&self.server)
    }
}

fn lock(server: &Mutex<Server>) -> MutexGuard<'_, Server> {
    server.lock().unwrap_or_else(PoisonError::into_inner)
}

fn path_of(object: &ObjectRef) -> String {
    format!("{}/{}", object.type_.url(&object.namespace), object.name)
}

fn parse<K: DeserializeOwned>(object: &DynamicObject) -> Option<K> {
    serde_json::from_str(&json!(object).to_string()).ok()
}
