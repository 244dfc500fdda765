//! The `ApolloConfig` kind: the published content of one Apollo namespace, in one cluster of one environment.

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Condition, DEFAULT_CLUSTER, DEFAULT_NAMESPACE, LocalRef, stored_namespace_name, text};

/// The desired state of an ApolloConfig: which Apollo namespace it is for, what that publishes, and who wins when people
/// publish something else.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "k8s.apolloconfig.com",
    version = "v1",
    kind = "ApolloConfig",
    namespaced,
    category = "apollo",
    status = "ConfigStatus",
    doc = "An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one \
           environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.",
    printcolumn(name = "App", type_ = "string", json_path = ".status.appId"),
    printcolumn(name = "Env", type_ = "string", json_path = ".status.env"),
    printcolumn(name = "Cluster", type_ = "string", json_path = ".status.cluster", priority = "1"),
    printcolumn(name = "Apollo Namespace", type_ = "string", json_path = ".status.namespaceName"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "Release", type_ = "integer", json_path = ".status.release.id", priority = "1"),
    printcolumn(name = "Drift", type_ = "integer", json_path = ".status.driftCount"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct ConfigSpec {
    /// The ApolloApp that the Apollo namespace belongs to.
    pub app_ref: LocalRef,
    /// The name by which Apollo knows the environment, such as PRO. It may be left out if the app has one environment.
    #[schemars(length(max = 64), regex(pattern = text::ENV_PATTERN))]
    pub env: Option<String>,
    /// The Apollo cluster, which the app must have. Default: `default`.
    #[schemars(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub cluster: Option<String>,
    /// The Apollo namespace. It is one that the app defines, or another app's public namespace, whose items this content
    /// then overrides. Default: `application`.
    #[schemars(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub namespace_name: Option<String>,
    /// The keys and values of a namespace in the format `properties`. Values are strings, as in a ConfigMap. They win
    /// over those of `dataFrom`.
    #[schemars(extend("maxProperties" = 5000, "additionalProperties" = {"type": "string", "maxLength": 1_048_576}))]
    pub data: Option<BTreeMap<String, String>>,
    /// The whole text of a namespace whose name ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt`.
    #[schemars(length(max = 1_048_576))]
    pub content: Option<String>,
    /// ConfigMaps and Secrets that hold keys and values, or the whole text. A change to one of them is published. If
    /// several have the same key, the last wins.
    #[schemars(length(max = 256))]
    pub data_from: Option<Vec<ConfigSource>>,
    /// What happens to keys that people also edit. Merge keeps the listed keys as they are listed, removes a key that
    /// leaves the list, and leaves other keys alone. Enforce also removes the other keys. Seed writes each listed key
    /// once, if it is missing. Observe writes nothing, and only reports drift. Default: Merge.
    pub policy: Option<ConfigPolicy>,
    /// If true, nothing is published for this resource, and drift is not looked for. Default: false.
    pub suspend: Option<bool>,
}

/// A ConfigMap or a Secret with content for an Apollo namespace. Set exactly one of the two fields.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.configMapRef) != has(self.secretRef)",
    "message": "each entry of dataFrom must set exactly one of configMapRef and secretRef",
}]))]
pub struct ConfigSource {
    /// A ConfigMap in the same namespace as this resource.
    pub config_map_ref: Option<ConfigSourceRef>,
    /// A Secret in the same namespace as this resource. Apollo stores its values in clear, and its portal shows them.
    pub secret_ref: Option<ConfigSourceRef>,
}

/// A reference to all the values of a ConfigMap or a Secret, or to one of them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.item) || has(self.key)",
    "message": "item renames one key, so set key too",
}]))]
pub struct ConfigSourceRef {
    /// The name of the ConfigMap or the Secret.
    #[schemars(length(max = 253), regex(pattern = text::NAME_PATTERN))]
    pub name: String,
    /// The one key to take. Default: every key. For an Apollo namespace that holds one text, the default is the key
    /// that is named like that namespace, or else the only key.
    #[schemars(length(max = 253), regex(pattern = text::KEY_PATTERN))]
    pub key: Option<String>,
    /// The key under which Apollo gets the value of `key`. It may have characters that Kubernetes refuses in a key, as
    /// `servers[0].password` does. Default: the same as `key`.
    #[schemars(length(min = 1, max = 128))]
    pub item: Option<String>,
}

/// How an ApolloConfig shares its Apollo namespace with people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ConfigPolicy {
    /// The listed keys are kept as they are listed, and other keys are left alone.
    #[default]
    Merge,
    /// The listed keys are kept as they are listed, and other keys are removed.
    Enforce,
    /// Each listed key is written once, if it is missing. After that, people own it.
    Seed,
    /// Nothing is written, and status says which of the listed keys differ.
    Observe,
}

/// The observed state of an ApolloConfig. It names keys, and never shows a value.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigStatus {
    /// The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
    pub observed_generation: Option<i64>,
    /// The conditions of the resource. `Ready` is true when Apollo serves what the spec asks for. Under the policy
    /// Observe, it is true when Apollo has been compared with the spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The id of the app that the rest of this status is about.
    pub app_id: Option<String>,
    /// The environment that the rest of this status is about, such as PRO.
    pub env: Option<String>,
    /// The Apollo cluster that the rest of this status is about.
    pub cluster: Option<String>,
    /// The Apollo namespace that the rest of this status is about.
    pub namespace_name: Option<String>,
    /// It is true if the Apollo namespace is another app's public one, whose items this resource overrides.
    pub associated: Option<bool>,
    /// The release that Apollo serves, whoever published it. It is absent until there is one.
    pub release: Option<ConfigRelease>,
    /// The first 100 keys in which that release differs from what the spec asks for.
    pub drift: Option<Vec<KeyDrift>>,
    /// The number of keys in which that release differs from what the spec asks for.
    pub drift_count: Option<i64>,
    /// The keys that this resource keeps under the policy Merge or Enforce. One that leaves the spec is removed.
    pub managed_keys: Option<Vec<String>>,
    /// The keys that the policy Seed has written or found, and does not write again.
    pub seeded_keys: Option<Vec<String>>,
    /// The rollback that a person made of this content, until this resource next publishes.
    pub rollback: Option<ConfigRollback>,
}

/// A release of an Apollo namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigRelease {
    /// The id of the release in the environment's database.
    pub id: i64,
    /// The release key, by which Apollo's clients tell one release from another.
    pub key: String,
    /// The portal user who published the release, or a name that starts with `k8s:` if an ApolloConfig did.
    pub published_by: String,
    /// When the release was published.
    #[schemars(extend("format" = "date-time"))]
    pub publish_time: Option<String>,
}

/// One key in which a release differs from a spec.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KeyDrift {
    /// The key of the item. It is `content` in an Apollo namespace that holds one text.
    pub key: String,
    /// Missing if the release lacks the key, Changed if it has another value, and Extra if it should not have the key.
    pub difference: String,
}

/// A person's rollback of the content that a spec asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigRollback {
    /// The id of the release that was rolled back.
    pub release_id: i64,
    /// The `metadata.generation` of the resource when the rollback was noticed. A later generation may publish again.
    pub generation: i64,
    /// Whether Apollo has agreed with the spec since, so that the rollback no longer holds anything back.
    pub settled: bool,
}

impl ConfigSpec {
    /// Returns `cluster`, or its default.
    pub fn cluster(&self) -> &str {
        self.cluster.as_deref().unwrap_or(DEFAULT_CLUSTER)
    }

    /// Returns `namespaceName` as Apollo stores it, or its default.
    pub fn namespace_name(&self) -> &str {
        self.namespace_name.as_deref().map_or(DEFAULT_NAMESPACE, stored_namespace_name)
    }

    /// Returns `policy`, or its default.
    pub fn policy(&self) -> ConfigPolicy {
        self.policy.unwrap_or_default()
    }
}
