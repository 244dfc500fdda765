//! The objects that the watches have seen, and indexes of which resources to reconcile when one of them changes.

use std::{
    any::Any,
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use k8s_openapi::api::core::v1::Pod;

use crate::{
    api::LiveObject,
    burst::Burst,
    contents::ContentCache,
    metadata::resource_version,
    object_ref::{ObjectRef, ResourceType},
    packing::{PackedObject, Packer},
    permits::Permits,
    slim_object::SlimObject,
    watch::Watch,
};

/// One cached object.
pub(crate) struct Entry<Object = LiveObject> {
    pub object: Object,
    resource_version: u64,
    /// The resources that own the object or that the object refers to, and its index key if it has one.
    pub resources: Vec<ObjectRef>,
}

impl Entry {
    /// Leaves out what `watch` does not ask for, and a pod's spec, which is large and which no reconciler reads.
    pub fn new(watch: &Watch, object: SlimObject, resources: Vec<ObjectRef>) -> Self {
        let mut object = if watch.only_metadata { SlimObject::from_metadata(object.metadata) } else { object };
        if watch.type_.is::<Pod>() {
            object.spec = None;
        }
        Self { resource_version: resource_version(&object.metadata), object: object.into_live(watch.type_), resources }
    }
}

#[derive(Default)]
pub(crate) struct Cache {
    entries: HashMap<ObjectRef, Entry<PackedObject>>,
    packer: Packer,
    /// For each resource, the objects that it owns or that refer to it.
    related: HashMap<ObjectRef, BTreeSet<ObjectRef>>,
    /// For each object, whether it exists or not, the resources whose last reconciliation read it.
    readers: HashMap<ObjectRef, HashSet<ObjectRef>>,
    /// For each resource, the objects that its last reconciliation read.
    reads: HashMap<ObjectRef, Vec<ObjectRef>>,
    /// The newest resource version that each watch has delivered, by type and namespace.
    delivered: HashMap<(ResourceType, String), u64>,
    /// The watched types that the cluster does not serve, because their CRD is not installed.
    pub unserved: HashSet<ResourceType>,
    /// The types that the controller may not list in a watched namespace, for example because that namespace was
    /// deleted along with its RoleBinding. Nothing in such a namespace is reconciled.
    pub forbidden: HashSet<(ResourceType, String)>,
    pub contents: ContentCache,
    pub burst: Burst,
    pub permits: Permits,
    /// What reconcilers keep in memory for each resource, with the uid of that resource.
    pub local_states: HashMap<ObjectRef, (Option<String>, Arc<dyn Any + Send + Sync>)>,
}

impl Cache {
    pub fn get(&self, key: &ObjectRef) -> Option<LiveObject> {
        self.entries.get(key).map(|entry| entry.object.unpack())
    }

    pub fn contains(&self, key: &ObjectRef) -> bool {
        self.entries.contains_key(key)
    }

    pub fn related(&self, resource: &ObjectRef, type_: ResourceType) -> Vec<LiveObject> {
        let keys = self.related.get(resource).into_iter().flatten();
        keys.filter(|key| key.type_ == type_).filter_map(|key| self.get(key)).collect()
    }

    pub fn keys(&self, wanted: impl Fn(&ObjectRef) -> bool) -> Vec<ObjectRef> {
        self.entries.keys().filter(|key| wanted(key)).cloned().collect()
    }

    pub fn record_read(&mut self, reader: &ObjectRef, object: &ObjectRef) {
        let (reader, object) = (self.shared_ref(reader), self.shared_ref(object));
        if self.readers.entry(object.clone()).or_default().insert(reader.clone()) {
            self.reads.entry(reader).or_default().push(object);
        }
    }

    /// Forgets what the last reconciliation of `reader` read, and returns those objects.
    pub fn forget_reads(&mut self, reader: &ObjectRef) -> Vec<ObjectRef> {
        let objects = self.reads.remove(reader).unwrap_or_default();
        for object in &objects {
            if let Some(readers) = self.readers.get_mut(object) {
                readers.remove(reader);
                if readers.is_empty() {
                    self.readers.remove(object);
                }
            }
        }
        objects
    }

    /// Drops the contents of those among `objects` that no resource reads any more.
    pub fn evict_unread_contents(&mut self, objects: &[ObjectRef]) {
        for object in objects.iter().filter(|object| !self.readers.contains_key(object)) {
            self.contents.forget(object);
        }
    }

    /// Returns the resources whose last reconciliation read any of the `wanted` objects.
    pub fn readers_of(&self, wanted: impl Fn(&ObjectRef) -> bool) -> Vec<ObjectRef> {
        self.readers.iter().filter(|(object, _)| wanted(object)).flat_map(|(_, readers)| readers).cloned().collect()
    }

    /// Returns the resources to reconcile when this object changes, the object itself included.
    pub fn affected(&self, key: &ObjectRef) -> Vec<ObjectRef> {
        let related = self.entries.get(key).into_iter().flat_map(|entry| &entry.resources);
        let (index_keys, related): (Vec<_>, Vec<_>) = related.partition(|other| other.is_index_key());
        let readers = index_keys.into_iter().chain([key]).filter_map(|read| self.readers.get(read)).flatten();
        related.into_iter().chain(readers).chain([key]).cloned().collect()
    }

    /// Takes an event from a watch: the object as it now is, or `None` once it is gone. An event that is older than
    /// one of the controller's own writes changes nothing.
    pub fn deliver(&mut self, key: &ObjectRef, resource_version: u64, entry: Option<Entry>) {
        self.delivered.insert((key.type_, key.namespace.clone()), resource_version);
        self.contents.changed(key, resource_version);
        if self.entries.get(key).is_some_and(|known| known.resource_version > resource_version) {
            return;
        }
        match entry {
            Some(entry) => self.insert(key, entry),
            None => self.remove(key),
        }
    }

    /// Takes the response to one of the controller's writes, so that the next reconciliation sees it even if the watch
    /// lags. If the watch is already past that write, the response is ignored, because the object may be gone by now.
    pub fn write_through(&mut self, key: &ObjectRef, entry: Entry) {
        let delivered = self.delivered.get(&(key.type_, key.namespace.clone()));
        let known = self.entries.get(key).map(|known| &known.resource_version);
        if delivered.max(known).is_none_or(|newest| *newest < entry.resource_version) {
            self.insert(key, entry);
        }
    }

    pub fn insert(&mut self, key: &ObjectRef, entry: Entry) {
        let key = self.shared_ref(key);
        self.remove(&key);
        let resources: Vec<_> = entry.resources.iter().map(|resource| self.shared_ref(resource)).collect();
        for resource in &resources {
            self.related.entry(resource.clone()).or_default().insert(key.clone());
        }
        let object = self.packer.pack(key.type_, &entry.object);
        self.entries.insert(key, Entry { object, resource_version: entry.resource_version, resources });
    }

    /// Returns an equal reference that the cache holds already, if there is one, so that a name is in memory only once.
    fn shared_ref(&self, key: &ObjectRef) -> ObjectRef {
        let known = self.entries.get_key_value(key).map(|(known, _)| known);
        known.or_else(|| self.readers.get_key_value(key).map(|(known, _)| known)).unwrap_or(key).clone()
    }

    pub fn remove(&mut self, key: &ObjectRef) {
        for resource in self.entries.remove(key).map(|entry| entry.resources).unwrap_or_default() {
            if let Some(related) = self.related.get_mut(&resource) {
                related.remove(key);
                if related.is_empty() {
                    self.related.remove(&resource);
                }
            }
        }
    }

    /// Forgets how far a watch had come, after it has listed its objects again. This also keeps entries for deleted
    /// namespaces from piling up.
    pub fn restart(&mut self, type_: ResourceType, namespace: Option<&str>) {
        self.contents.forget_all(|key| key.type_ == type_ && namespace.is_none_or(|it| it == key.namespace));
        self.delivered.retain(|(t, n), _| *t != type_ || namespace.is_some_and(|namespace| namespace != n));
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::{ConfigMap, Secret};
    use serde_json::{from_value, json};

    use super::*;

    fn secret_at(version: u64, resources: Vec<ObjectRef>) -> Entry {
        let secret = json!({"metadata": {"resourceVersion": version.to_string()}, "data": {"k": "dg=="}});
        Entry::new(&Watch::all::<Secret>("").only_metadata(), from_value(secret).unwrap(), resources)
    }

    fn keys() -> (ObjectRef, ObjectRef) {
        (ObjectRef::new::<Secret>("n", "child"), ObjectRef::new::<ConfigMap>("n", "owner"))
    }

    #[test]
    fn a_lagging_watch_does_not_undo_our_write() {
        let (mut cache, (child, _)) = (Cache::default(), keys());
        cache.write_through(&child, secret_at(9, vec![]));
        cache.deliver(&child, 7, Some(secret_at(7, vec![])));
        cache.deliver(&child, 8, None);
        let expected = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"resourceVersion": "9"}});
        assert_eq!(cache.get(&child).unwrap().parse::<serde_json::Value>().unwrap(), expected);
    }

    #[test]
    fn a_late_response_does_not_revive_a_deleted_object() {
        let (mut cache, (child, _)) = (Cache::default(), keys());
        cache.deliver(&child, 10, None);
        cache.write_through(&child, secret_at(9, vec![]));
        assert!(cache.get(&child).is_none());
    }

    #[test]
    fn a_watch_that_restarts_in_another_namespace_revives_nothing_in_this_one() {
        for (restarted, is_revived) in [(Some("other"), false), (Some("n"), true), (None, true)] {
            let (mut cache, (child, _)) = (Cache::default(), keys());
            cache.deliver(&child, 10, None);
            cache.restart(child.type_, restarted);
            cache.write_through(&child, secret_at(9, vec![]));
            assert_eq!(cache.get(&child).is_some(), is_revived, "{restarted:?}");
        }
    }

    #[test]
    fn a_change_wakes_those_that_looked_up_its_value_in_an_index() {
        let (mut cache, (child, reader)) = (Cache::default(), keys());
        let value = |value| ObjectRef::index_key(child.type_, value);
        cache.record_read(&reader, &value("a"));
        cache.deliver(&child, 1, Some(secret_at(1, vec![value("a")])));
        assert_eq!(cache.affected(&child), [reader, child.clone()]);
        cache.deliver(&child, 2, Some(secret_at(2, vec![value("b")])));
        assert_eq!(cache.affected(&child), std::slice::from_ref(&child));
    }

    #[test]
    fn indexes_go_with_their_objects_and_readers() {
        let (mut cache, (child, owner)) = (Cache::default(), keys());
        cache.deliver(&child, 1, Some(secret_at(1, vec![owner.clone()])));
        assert_eq!(cache.related(&owner, child.type_).len(), 1);
        cache.deliver(&child, 2, None);
        assert!(!cache.affected(&child).contains(&owner));
        cache.record_read(&owner, &child);
        assert!(cache.affected(&child).contains(&owner));
        cache.forget_reads(&owner);
        assert!(cache.related.is_empty() && cache.readers.is_empty() && cache.reads.is_empty());
    }
}
