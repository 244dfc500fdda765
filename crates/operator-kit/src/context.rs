//! What a reconciler is given, and how it reads the cluster.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use k8s_openapi::{api::core::v1::Pod, apimachinery::pkg::apis::meta::v1::ObjectMeta, jiff::Timestamp};
use kube::api::LogParams;
use operator_meta::{Condition, Problem, STALLED};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    api::{ApiServer, LiveObject},
    error::Error,
    metadata::resource_version,
    metrics::Gauge,
    object_ref::{Object, ObjectRef, ResourceType},
    platform::Platform,
    shared::Shared,
    slim_object::SlimObject,
};

/// One reconciliation's access to its resource and to the cluster.
///
/// Reads come from the cache of the watches, which already holds the controller's own writes. The cache has pods
/// without their spec, and Secrets without their values. A cached object that cannot be parsed counts as absent.
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    pub(crate) key: ObjectRef,
    resource: LiveObject,
    pub(crate) metadata: ObjectMeta,
    /// The fields of the resource's status, other than its conditions.
    pub(crate) status: Map<String, Value>,
    pub(crate) conditions: Vec<Condition>,
    /// Whether the resource is `Stalled`, counting what this reconciliation has reported. The queue reads it afterwards.
    pub(crate) is_stalled: Arc<AtomicBool>,
}

impl Context {
    /// Returns `None` if the resource is not in the cache.
    pub(crate) fn new(shared: Arc<Shared>, key: ObjectRef) -> Option<Self> {
        #[derive(Deserialize)]
        struct AnyResource {
            metadata: ObjectMeta,
            status: Option<AnyStatus>,
        }
        #[derive(Default, Deserialize)]
        struct AnyStatus {
            conditions: Option<Vec<Value>>,
            #[serde(flatten)]
            fields: Map<String, Value>,
        }
        let resource = shared.cache().get(&key)?;
        let AnyResource { metadata, status } = resource.parse().ok()?;
        let AnyStatus { conditions, fields } = status.unwrap_or_default();
        // One condition that cannot be read must not hide the others.
        let conditions: Vec<_> = conditions.iter().flatten().filter_map(|it| Condition::deserialize(it).ok()).collect();
        let is_stalled = Arc::new(operator_meta::find(&conditions, STALLED).is_some_and(Condition::is_true).into());
        Some(Self { shared, key, resource, metadata, status: fields, conditions, is_stalled })
    }

    /// The resource that is being reconciled.
    pub fn object_ref(&self) -> &ObjectRef {
        &self.key
    }

    pub fn namespace(&self) -> &str {
        &self.key.namespace
    }

    /// The resource's metadata when the reconciliation began.
    pub fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    /// The resource's conditions when the reconciliation began, whichever controller wrote them.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// Parses the resource as it was when the reconciliation began. `K` may also be a struct with only some of its
    /// fields. A resource that cannot be parsed is reported as its own problem, and affects no other.
    pub fn resource<K: DeserializeOwned>(&self) -> Result<K, Problem> {
        self.resource.parse_resource()
    }

    /// The resource as it was when the reconciliation began, not yet parsed.
    pub fn unparsed_resource(&self) -> &LiveObject {
        &self.resource
    }

    pub fn platform(&self) -> &Platform {
        &self.shared.platform
    }

    /// Whether the cluster serves this watched kind. The resource is reconciled again when that changes.
    pub fn is_served<K: Object>(&self) -> bool {
        !self.shared.cache().unserved.contains(&ResourceType::of::<K>())
    }

    /// Whether this instance of the controller watches `namespace`.
    pub fn watches_namespace(&self, namespace: &str) -> bool {
        self.shared.namespaces.is_empty() || self.shared.namespaces.iter().any(|watched| watched == namespace)
    }

    /// Returns a cached object of the resource's namespace. The resource is reconciled again when that object appears,
    /// changes or goes.
    pub fn get<K: Object + DeserializeOwned>(&self, name: &str) -> Option<K> {
        self.get_ref(&ObjectRef::new::<K>(self.namespace(), name))
    }

    /// Like [`Self::get`], for an object of any namespace. `K` may also be a struct with only some of its fields.
    pub fn get_ref<K: DeserializeOwned>(&self, object: &ObjectRef) -> Option<K> {
        self.get_unparsed(object)?.parse().ok()
    }

    /// Like [`Self::get_ref`], but leaves the parsing to the caller, who can then say why it failed.
    pub fn get_unparsed(&self, object: &ObjectRef) -> Option<LiveObject> {
        let mut cache = self.shared.cache();
        cache.record_read(&self.key, object);
        cache.get(object)
    }

    /// Like [`Self::get_ref`], but a change to the object does not reconcile this resource again.
    pub fn get_untracked<K: DeserializeOwned>(&self, object: &ObjectRef) -> Option<K> {
        let live = self.shared.cache().get(object)?;
        live.parse().ok()
    }

    /// Returns the cached objects of a kind that were built for this resource or that a mapped watch ties to it, sorted
    /// by namespace and name.
    pub fn related<K: Object + DeserializeOwned>(&self) -> Vec<K> {
        let related = self.shared.cache().related(&self.key, ResourceType::of::<K>());
        related.iter().filter_map(|object| object.parse().ok()).collect()
    }

    /// Returns the cached objects of a type, from all namespaces, that [`Controller::indexes`](crate::Controller::indexes)
    /// gave this value. The resource is reconciled again when an object with the value appears, changes or goes.
    pub fn by_index<K: DeserializeOwned>(&self, type_: ResourceType, value: &str) -> Vec<K> {
        let key = ObjectRef::index_key(type_, value);
        let mut cache = self.shared.cache();
        cache.record_read(&self.key, &key);
        let found = cache.related(&key, type_);
        drop(cache);
        found.iter().filter_map(|object| object.parse().ok()).collect()
    }

    /// Returns the children of a kind that this controller created for this resource, or the pods of those children.
    pub fn children<K: Object + DeserializeOwned>(&self) -> Vec<K> {
        self.related().into_iter().filter(|object: &K| self.owns(object.meta())).collect()
    }

    /// Returns the cached objects of a kind that were built for another resource. A change to them does not reconcile
    /// this resource again.
    pub fn children_of<K: Object + DeserializeOwned>(&self, owner: &ObjectRef) -> Vec<K> {
        let related = self.shared.cache().related(owner, ResourceType::of::<K>());
        let objects = related.iter().filter_map(|object| object.parse::<K>().ok());
        objects.filter(|object| self.shared.owner_of(object.meta()).as_ref() == Some(owner)).collect()
    }

    /// Returns every other cached object of a kind in the resource's namespace, or why it cannot be parsed. It scans the
    /// whole cache, so call it seldom.
    pub fn others_in_namespace<K: Object + DeserializeOwned>(&self) -> Vec<Result<K, serde_json::Error>> {
        let type_ = ResourceType::of::<K>();
        let wanted = |key: &ObjectRef| key.type_ == type_ && key.namespace == self.key.namespace && *key != self.key;
        let keys = self.shared.cache().keys(wanted);
        keys.iter().filter_map(|key| Some(self.get_unparsed(key)?.parse())).collect()
    }

    /// Returns each cached object of a kind that was built for any resource, as a pair of the object and that resource.
    /// It scans the whole cache, so call it seldom.
    pub fn all_children<K: Object>(&self) -> Vec<(ObjectRef, ObjectRef)> {
        let (type_, cache) = (ResourceType::of::<K>(), self.shared.cache());
        let owner = |child: &ObjectRef| self.shared.owner_of(&cache.get(child)?.metadata().ok()?);
        let children = cache.keys(|key| key.type_ == type_).into_iter();
        children.filter_map(|child| owner(&child).map(|owner| (child, owner))).collect()
    }

    /// Whether this controller created `object` for this resource, or for an earlier resource of the same name.
    pub fn owns(&self, object: &ObjectMeta) -> bool {
        let is_marked = self.shared.is_labelled(object) && self.shared.owner_of(object).as_ref() == Some(&self.key);
        // Somebody may have edited the label or the annotation, and then the owner reference still tells.
        let mut owners = object.owner_references.iter().flatten();
        is_marked
            || owners.any(|owner| Some(&owner.uid) == self.metadata.uid.as_ref() && owner.controller == Some(true))
    }

    /// Reads a whole object of the resource's namespace from the API server. An object of which only the metadata is
    /// watched, such as a Secret, is read again only after it has changed. If a watch covers the object, the resource is
    /// reconciled again when it appears, changes or goes.
    pub async fn fetch<K: Object + DeserializeOwned>(&self, name: &str) -> Result<Option<K>, Error> {
        self.fetch_in(self.namespace(), name).await
    }

    /// Like [`Self::fetch`], for an object of any namespace.
    pub async fn fetch_in<K: Object + DeserializeOwned>(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<K>, Error> {
        let live = self.fetch_live(&ObjectRef::new::<K>(namespace, name)).await?;
        Ok(live.map(|live| live.parse()).transpose()?)
    }

    /// Asks the API server whether an object of the resource's namespace exists, without reading its contents. If a
    /// watch covers the object, the resource is reconciled again when it appears, changes or goes.
    pub async fn exists<K: Object>(&self, name: &str) -> Result<bool, Error> {
        let object = ObjectRef::new::<K>(self.namespace(), name);
        self.shared.cache().record_read(&self.key, &object);
        Ok(self.shared.api.get_metadata(&object).await?.is_some())
    }

    /// Reads the log of a pod in the resource's namespace.
    pub async fn logs(&self, pod: &str, params: &LogParams) -> Result<Option<String>, Error> {
        self.shared.api.logs(&ObjectRef::new::<Pod>(self.namespace(), pod), params).await
    }

    /// Queues another resource to be reconciled.
    pub fn enqueue(&self, resource: ObjectRef) {
        self.shared.enqueue([resource]);
    }

    /// Sets this resource's series of `gauge`, replacing any that has other labels. The series is dropped when the
    /// resource is deleted.
    pub fn set_gauge(&self, gauge: &'static Gauge, labels: &[&str], value: f64) {
        self.shared.metrics.set(&self.key, gauge, &[(labels, value)]);
    }

    /// Does what [`Self::set_gauge`] does, with one series for each value of the gauge's only label.
    pub fn set_gauge_series<'a>(&self, gauge: &'static Gauge, series: impl IntoIterator<Item = (&'a str, f64)>) {
        let series: Vec<_> = series.into_iter().map(|(label, value)| ([label], value)).collect();
        let series: Vec<_> = series.iter().map(|(labels, value)| (&labels[..], *value)).collect();
        self.shared.metrics.set(&self.key, gauge, &series);
    }

    /// Sets a gauge to a time that status stores as text, in seconds since the Unix epoch. Without a time it has no series.
    pub fn set_time_gauge(&self, gauge: &'static Gauge, time: Option<&str>) {
        match time.and_then(|time| time.parse::<Timestamp>().ok()) {
            Some(time) => self.set_gauge(gauge, &[], time.as_second() as f64),
            None => self.clear_gauge(gauge),
        }
    }

    pub fn clear_gauge(&self, gauge: &'static Gauge) {
        self.shared.metrics.set(&self.key, gauge, &[]);
    }

    pub(crate) fn set_stalled(&self, is_stalled: bool) {
        self.is_stalled.store(is_stalled, Ordering::Relaxed);
    }

    pub(crate) async fn fetch_live(&self, object: &ObjectRef) -> Result<Option<LiveObject>, Error> {
        self.shared.cache().record_read(&self.key, object);
        let cached = self.shared.cache().contents.get(object);
        match cached {
            Some(live) => Ok(Some(live)),
            None => self.caching_contents(object, true, self.shared.api.get(object)).await,
        }
    }

    /// Sends a request about `object`, and caches the response if a watch of only its metadata would show its changes.
    pub(crate) async fn caching_contents(
        &self,
        object: &ObjectRef,
        is_read: bool,
        request: impl Future<Output = Result<Option<LiveObject>, Error>>,
    ) -> Result<Option<LiveObject>, Error> {
        if !self.shared.watches_only_metadata(object.type_) || !self.watches_namespace(&object.namespace) {
            return request.await;
        }
        self.shared.cache().record_read(&self.key, object);
        let id = self.shared.cache().contents.begin_request(object, is_read);
        let response = request.await?;
        if let Some(live) = &response {
            let live: SlimObject = live.parse()?;
            let version = resource_version(&live.metadata);
            self.shared.cache().contents.finish_request(object, id, version, live.into_live(object.type_));
        }
        Ok(response)
    }

    /// Returns the API server for a write, which is allowed only while this process holds the Lease.
    pub(crate) fn writer(&self) -> Result<&ApiServer, Error> {
        if self.shared.term.is_running() { Ok(&self.shared.api) } else { Err(Error::NotLeader) }
    }

    /// Puts the response to a write into the cache.
    pub(crate) fn write_through(&self, object: &ObjectRef, written: &LiveObject) -> Result<(), Error> {
        if let Some(watch) = self.shared.watch(object.type_) {
            let entry = self.shared.cache_entry(watch, written.parse()?);
            self.shared.cache().write_through(object, entry);
        }
        Ok(())
    }
}
