//! The `ApolloConfigMirror` kind: a ConfigMap or a Secret that follows what Apollo publishes.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{AppEnvironmentRef, Condition, Problem, SecretKeyRef, content::app_id_or_name, text};

/// The desired state of an ApolloConfigMirror: what it reads from Apollo, and where it puts that.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "k8s.apolloconfig.com",
    version = "v1",
    kind = "ApolloConfigMirror",
    namespaced,
    category = "apollo",
    status = "MirrorStatus",
    doc = "An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that \
           have no Apollo client. It keeps the last good content while Apollo is away.",
    printcolumn(name = "Kind", type_ = "string", json_path = ".status.targetKind"),
    printcolumn(name = "Target", type_ = "string", json_path = ".status.targetName"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "Updated", type_ = "date", json_path = ".status.updateTime"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct MirrorSpec {
    /// The ApolloEnvironment to read from.
    pub apollo_env_ref: AppEnvironmentRef,
    /// The id of the app to read. The app needs no ApolloApp. Default: the resource's name.
    #[schemars(length(max = 64), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub app_id: Option<String>,
    /// The Apollo cluster to read. As for any client, a namespace with no release there comes from the cluster
    /// `default`. Default: `default`.
    #[schemars(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub cluster: Option<String>,
    /// The Apollo namespaces to read. Each must have a release. Default: `application`.
    #[schemars(length(min = 1, max = 64), inner(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN)))]
    pub namespace_names: Option<Vec<String>>,
    /// The Secret that holds the app's access key, such as the client Secret of an ApolloApp. The default key is
    /// `APOLLO_ACCESS_KEY_SECRET`. Default: requests are not signed.
    pub access_key_secret_ref: Option<SecretKeyRef>,
    /// The ConfigMap or the Secret to create. It is deleted with this resource. An object that this resource did not
    /// create is never taken over.
    pub target: Option<MirrorTarget>,
    /// If true, Apollo is not read, and the target stays as it is. Default: false.
    pub suspend: Option<bool>,
}

/// The object that a mirror fills.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MirrorTarget {
    /// The kind of the target: ConfigMap or Secret. Default: ConfigMap.
    pub kind: Option<MirrorKind>,
    /// The name of the target, in the same namespace as this resource. Default: the resource's name.
    #[schemars(length(max = 253), regex(pattern = text::NAME_PATTERN))]
    pub name: Option<String>,
    /// Files gives the target one key for each Apollo namespace, such as `application.properties` or `db.yaml`. Keys
    /// gives it one key for each item, and the first namespace that has a key wins. Default: Files.
    pub layout: Option<MirrorLayout>,
}

/// The kinds of object that a mirror can fill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MirrorKind {
    /// The target is a ConfigMap.
    #[default]
    ConfigMap,
    /// The target is a Secret.
    Secret,
}

/// How a mirror turns Apollo namespaces into keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MirrorLayout {
    /// Each Apollo namespace is one key, which suits a volume.
    #[default]
    Files,
    /// Each item is one key, which suits `envFrom`.
    Keys,
}

/// The observed state of an ApolloConfigMirror. It never shows a value.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MirrorStatus {
    /// The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
    pub observed_generation: Option<i64>,
    /// The conditions of the mirror. `Ready` is true while the target has what Apollo serves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The kind of the object that was last filled.
    pub target_kind: Option<String>,
    /// The name of the object that was last filled.
    pub target_name: Option<String>,
    /// The release that the target has of each Apollo namespace.
    pub releases: Option<Vec<MirroredRelease>>,
    /// When the target got these releases.
    #[schemars(extend("format" = "date-time"))]
    pub update_time: Option<String>,
    /// The last time at which the target was known to have what Apollo serves. It is present only while the mirror
    /// cannot follow Apollo, and so says how old the target's content may be.
    #[schemars(extend("format" = "date-time"))]
    pub stale_since: Option<String>,
}

/// The release that a mirror has of one Apollo namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MirroredRelease {
    /// The name of the Apollo namespace.
    pub namespace_name: String,
    /// The release key that Apollo gave. A public namespace with overrides has two, joined by `+`.
    pub release_key: String,
}

impl ApolloConfigMirror {
    /// Returns `spec.appId`, or else the resource's name if that can be an app's id.
    pub fn app_id(&self) -> Result<&str, Problem> {
        app_id_or_name(self.spec.app_id.as_deref(), self.metadata.name.as_deref())
    }
}
