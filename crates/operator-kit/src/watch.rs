//! The declaration of one kind that a controller watches.

use std::{sync::Arc, time::Duration};

use serde::de::DeserializeOwned;

use crate::{
    api::LiveObject,
    object_ref::{Object, ObjectRef, ResourceType},
};

type Mapper = Arc<dyn Fn(&LiveObject) -> Vec<ObjectRef> + Send + Sync>;
type Indexer = Arc<dyn Fn(&LiveObject) -> Vec<String> + Send + Sync>;

/// One kind that a controller watches and caches.
#[derive(Clone)]
pub struct Watch {
    pub(crate) type_: ResourceType,
    /// Why the controller needs the watch. The manual prints it beside the RBAC rule.
    pub(crate) why: &'static str,
    /// Whether only the objects with a controller's label are cached.
    pub(crate) only_labelled: bool,
    /// The controller whose label that is, if it is not this one.
    pub(crate) manager: Option<&'static str>,
    /// Whether the watch and the cache have only the objects' metadata.
    pub(crate) only_metadata: bool,
    /// Whether the controller hears of changes to the objects that it does not cache.
    pub(crate) hears_of_all: bool,
    pub(crate) mapper: Option<Mapper>,
    pub(crate) indexers: Vec<Indexer>,
    pub(crate) debounce: Duration,
}

impl Watch {
    /// Watches every object of a kind. `why` is a sentence for the manual's list of permissions.
    pub fn all<K: Object>(why: &'static str) -> Self {
        Self {
            type_: ResourceType::of::<K>(),
            why,
            only_labelled: false,
            manager: None,
            only_metadata: false,
            hears_of_all: true,
            mapper: None,
            indexers: Vec::new(),
            debounce: Duration::ZERO,
        }
    }

    /// Watches only the objects whose `app.kubernetes.io/managed-by` label names this controller. Those are its
    /// children and their pods.
    pub fn labelled<K: Object>(why: &'static str) -> Self {
        Self { only_labelled: true, hears_of_all: false, ..Self::all::<K>(why) }
    }

    /// Watches only the children of another controller.
    pub fn managed_by<K: Object>(manager: &'static str, why: &'static str) -> Self {
        Self { manager: Some(manager), ..Self::labelled::<K>(why) }
    }

    /// Watches every object of a kind, but caches only those that [`Self::labelled`] does. A resource that has read any
    /// other with [`Context::fetch`](crate::Context::fetch) is reconciled again when that object changes.
    pub fn caching_labelled<K: Object>(why: &'static str) -> Self {
        Self { only_labelled: true, ..Self::all::<K>(why) }
    }

    /// Watches every object of a kind, and maps each to the resources that it refers to. Those resources are
    /// reconciled when the object changes, and find it in [`Context::related`](crate::Context::related).
    pub fn mapped<K: Object + DeserializeOwned>(why: &'static str, mapper: fn(K) -> Vec<ObjectRef>) -> Self {
        let mapper = move |object: &LiveObject| object.parse().map(mapper).unwrap_or_default();
        Self { mapper: Some(Arc::new(mapper)), ..Self::all::<K>(why) }
    }

    /// Watches and caches only the objects' metadata. [`Context::fetch`](crate::Context::fetch) reads a whole object, and
    /// reads it again only after it has changed.
    pub fn only_metadata(self) -> Self {
        Self { only_metadata: true, ..self }
    }

    /// Delays the reconciliations that this watch triggers, so that one of them answers a whole burst of changes.
    pub fn debounced(self, debounce: Duration) -> Self {
        Self { debounce, ..self }
    }
}
