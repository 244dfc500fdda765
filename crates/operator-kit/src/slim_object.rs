//! An object of any kind, on its way from the API server to the cache.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{
    Resource,
    core::{ApiResource, DynamicResourceScope},
};
use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};
use serde_json::{Map, Value};

use crate::{api::LiveObject, object_ref::ResourceType};

/// Like kube's `DynamicObject`, but it skips `managedFields` instead of parsing them. They are half of a typical object,
/// and no reconciler reads them.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct SlimObject {
    #[serde(deserialize_with = "without_managed_fields")]
    pub metadata: ObjectMeta,
    // The two large fields are named, because serde builds whatever it flattens twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl SlimObject {
    pub fn from_metadata(metadata: ObjectMeta) -> Self {
        Self { metadata: ObjectMeta { managed_fields: None, ..metadata }, ..Self::default() }
    }

    /// Turns the object into JSON text, without kubectl's copy of it.
    pub fn into_live(mut self, type_: ResourceType) -> LiveObject {
        // Lists of built-in kinds leave the type out, and metadata watches give a type of their own.
        self.rest.insert("apiVersion".into(), type_.api_version().into());
        self.rest.insert("kind".into(), type_.kind().into());
        if let Some(annotations) = &mut self.metadata.annotations {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
        LiveObject(serde_json::to_string(&self).unwrap_or_default().into())
    }
}

fn without_managed_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    struct Split {
        #[serde(default, rename = "managedFields")]
        _skipped: IgnoredAny,
        #[serde(flatten)]
        kept: ObjectMeta,
    }
    Split::deserialize(deserializer).map(|split| split.kept)
}

impl Resource for SlimObject {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(type_: &ApiResource) -> Cow<'_, str> {
        (&type_.kind).into()
    }

    fn group(type_: &ApiResource) -> Cow<'_, str> {
        (&type_.group).into()
    }

    fn version(type_: &ApiResource) -> Cow<'_, str> {
        (&type_.version).into()
    }

    fn plural(type_: &ApiResource) -> Cow<'_, str> {
        (&type_.plural).into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;
    use serde_json::json;

    use super::*;

    #[test]
    fn everything_but_the_bulky_metadata_is_kept() {
        let annotations = json!({"a": "b", "kubectl.kubernetes.io/last-applied-configuration": "{}"});
        let metadata = json!({
            "name": "p", "generation": 7, "creationTimestamp": "2026-01-01T00:00:00Z", "annotations": annotations,
            "managedFields": [{"manager": "m", "fieldsV1": {"f:spec": {}}}],
        });
        let sent = json!({"metadata": metadata, "spec": {"x": [1]}, "status": {"y": 0.5}, "data": {"z": "中"}});
        let slim: SlimObject = serde_json::from_str(&sent.to_string()).unwrap();
        let metadata = json!({"name": "p", "generation": 7, "creationTimestamp": "2026-01-01T00:00:00Z", "annotations": {"a": "b"}});
        let expected = json!({
            "apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {"x": [1]}, "status": {"y": 0.5}, "data": {"z": "中"},
        });
        assert_eq!(slim.into_live(ResourceType::of::<Pod>()).parse::<Value>().unwrap(), expected);
    }
}
