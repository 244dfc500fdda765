//! References to a type of resource, and to one object.

use std::{
    any::TypeId,
    collections::BTreeMap,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
};

use k8s_openapi::{NamespaceResourceScope, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use kube::{
    Resource,
    core::{ApiResource, GroupVersionKind, TypeMeta},
};

use crate::metadata::Metadata;

/// A Rust type for a namespaced kind: one from k8s-openapi, or one that derives `CustomResource`.
pub trait Object: Resource<DynamicType = (), Scope = NamespaceResourceScope> + 'static {}

impl<K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + 'static> Object for K {}

/// The group, version, kind and plural of an [`Object`], as a value. It is one pointer wide, because the cache holds
/// many of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceType(&'static Names);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Names {
    kind: String,
    api_version: String,
    plural: String,
}

impl Hash for Names {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl ResourceType {
    pub fn of<K: Object>() -> Self {
        Self::interned(TypeId::of::<K>(), || Names {
            kind: K::kind(&()).into(),
            api_version: K::api_version(&()).into(),
            plural: K::plural(&()).into(),
        })
    }

    /// Allocates the names once for each Rust type, and keeps them for the life of the process.
    fn interned(id: TypeId, names: fn() -> Names) -> Self {
        static KNOWN: Mutex<BTreeMap<TypeId, ResourceType>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(id).or_insert_with(|| Self(Box::leak(Box::new(names()))))
    }

    pub fn is<K: Object>(self) -> bool {
        self == Self::of::<K>()
    }

    pub fn kind(self) -> &'static str {
        &self.0.kind
    }

    pub fn api_version(self) -> &'static str {
        &self.0.api_version
    }

    /// The API group, which is empty for the core group.
    pub fn group(self) -> &'static str {
        self.api_version().rsplit_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'static str {
        self.api_version().rsplit_once('/').map_or(self.api_version(), |(_, version)| version)
    }

    pub fn plural(self) -> &'static str {
        &self.0.plural
    }

    pub(crate) fn url(self, namespace: &str) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        format!("/{root}/{}/namespaces/{namespace}/{}", self.api_version(), self.plural())
    }

    pub(crate) fn type_meta(self) -> TypeMeta {
        TypeMeta { api_version: self.api_version().into(), kind: self.kind().into() }
    }

    pub(crate) fn api_resource(self) -> ApiResource {
        let kind = GroupVersionKind::gvk(self.group(), self.version(), self.kind());
        ApiResource::from_gvk_with_plural(&kind, self.plural())
    }
}

/// A reference to one object, which need not exist. It prints as `Kind namespace/name`.
///
/// Its clones share one [`ObjectKey`], because the cache's indexes hold each reference many times.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef(Arc<ObjectKey>);

/// The fields of an [`ObjectRef`].
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub type_: ResourceType,
    pub namespace: String,
    pub name: String,
}

impl Deref for ObjectRef {
    type Target = ObjectKey;

    fn deref(&self) -> &ObjectKey {
        &self.0
    }
}

impl ObjectRef {
    pub fn new<K: Object>(namespace: &str, name: &str) -> Self {
        Self::with_type(ResourceType::of::<K>(), namespace, name)
    }

    pub fn with_type(type_: ResourceType, namespace: &str, name: &str) -> Self {
        Self(Arc::new(ObjectKey { type_, namespace: namespace.into(), name: name.into() }))
    }

    pub fn from_object<K: Object>(object: &K) -> Self {
        Self::from_metadata(ResourceType::of::<K>(), object.meta())
    }

    /// The key under which the cache lists the objects that have `value` in their type's index. It has no namespace, so
    /// it is never the key of an object.
    pub(crate) fn index_key(type_: ResourceType, value: &str) -> Self {
        Self::with_type(type_, "", value)
    }

    pub(crate) fn is_index_key(&self) -> bool {
        self.namespace.is_empty()
    }

    pub(crate) fn from_metadata(type_: ResourceType, metadata: &ObjectMeta) -> Self {
        Self::with_type(type_, metadata.namespace(), metadata.name())
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.type_.kind(), self.namespace, self.name)
    }
}
