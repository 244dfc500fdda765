//! The `ApolloApp` kind: an app, with its clusters, namespaces and keys, in each of its environments.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{AppEnvironmentRef, Condition, Problem, content::app_id_or_name, text};

/// Matches one line that is not blank.
const LINE_PATTERN: &str = r"^[^\r\n]*[^\s][^\r\n]*$";

/// The desired state of an ApolloApp: the environments that have the app, and what it consists of in each of them.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "k8s.apolloconfig.com",
    version = "v1",
    kind = "ApolloApp",
    namespaced,
    category = "apollo",
    status = "AppStatus",
    doc = "An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an \
           access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.",
    validation = Rule::new(
        "(has(self.spec.appId) ? self.spec.appId : self.metadata.name) \
         == (has(oldSelf.spec.appId) ? oldSelf.spec.appId : oldSelf.metadata.name)"
    )
    .message("spec.appId cannot change; create another ApolloApp for another app"),
    printcolumn(name = "App", type_ = "string", json_path = ".status.appId"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "Portal", type_ = "string", json_path = ".status.conditions[?(@.type==\"PortalReady\")].reason"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct AppSpec {
    /// The id by which Apollo and its clients know the app. It cannot change. Default: the resource's name.
    #[schemars(length(max = 64), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub app_id: Option<String>,
    /// The name that the portal shows for the app. Default: a new app gets its id as its name, and an existing app
    /// keeps the name that it has.
    #[schemars(length(max = 128), regex(pattern = LINE_PATTERN))]
    pub display_name: Option<String>,
    /// The portal user who owns the app, and may edit and publish its configuration there. Default: a new app gets the
    /// portal's first super admin, and an existing app keeps its owner.
    pub owner: Option<AppOwner>,
    /// The department under which the portal lists the app. Default: a new app gets `default`, and an existing app
    /// keeps its department.
    pub organization: Option<AppOrganization>,
    /// The ApolloEnvironments that have the app. An environment that leaves the list keeps the app, and its client
    /// Secret is deleted.
    #[schemars(length(min = 1, max = 32))]
    pub apollo_env_ref: Vec<AppEnvironmentRef>,
    /// The app's Apollo clusters besides `default`. A cluster that leaves the list stays in Apollo.
    #[schemars(length(max = 256), inner(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN)))]
    pub clusters: Option<Vec<String>>,
    /// The Apollo namespaces that the app defines besides `application`. A namespace that leaves the list stays in
    /// Apollo.
    #[schemars(length(max = 1024))]
    pub namespaces: Option<Vec<AppNamespace>>,
    /// The access key with which the app's clients sign their requests. Each environment has a key of its own.
    pub access_key: Option<AppAccessKey>,
    /// A token with which a program can edit and publish this app through the portal's Open API.
    pub open_api_token: Option<AppOpenApiToken>,
    /// If true, the resource also manages an app that somebody else has created. Default: false, which leaves such an
    /// app alone and reports `AlreadyExists`.
    pub adopt: Option<bool>,
    /// If true, nothing is written for this resource or its ApolloConfigs, to Apollo or to its Secrets. Default: false.
    pub suspend: Option<bool>,
}

/// The portal user who owns an app.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppOwner {
    /// The name with which the owner logs in to the portal.
    #[schemars(length(max = 128), regex(pattern = LINE_PATTERN))]
    pub user: String,
    /// The owner's email address, which Apollo stores with the app. Default: a new app gets `unknown@example.invalid`,
    /// and an existing app keeps the address that it has.
    #[schemars(length(max = 256), regex(pattern = LINE_PATTERN))]
    pub email: Option<String>,
}

/// The department that an app belongs to.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppOrganization {
    /// The id of the department.
    #[schemars(length(max = 32), regex(pattern = LINE_PATTERN))]
    pub id: String,
    /// The name that the portal shows for the department. Default: its id.
    #[schemars(length(max = 64), regex(pattern = LINE_PATTERN))]
    pub name: Option<String>,
}

/// An Apollo namespace that an app defines.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppNamespace {
    /// The whole name of the namespace. One that ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt` holds one text of
    /// that format, and any other holds keys and values.
    #[schemars(length(max = 32), regex(pattern = text::APOLLO_NAME_PATTERN))]
    pub name: String,
    /// If true, every app may read the namespace and override its items. No other app may then define that name. Apollo
    /// cannot change this for a namespace that exists. Default: false.
    pub public: Option<bool>,
}

/// The settings of an app's access key.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppAccessKey {
    /// If true, Apollo serves the app only to clients that have a key. Only an explicit false removes the keys that
    /// this resource made. Default: true for an app that this resource created or gave a key, and otherwise false.
    pub enabled: Option<bool>,
    /// For how many seconds Apollo still accepts the old key after a rotation has put a new one in the client Secret.
    /// Restart the app's pods within this time. Default: 86400, which is a day.
    #[schemars(range(min = 0, max = 31_536_000))]
    pub overlap_seconds: Option<i32>,
}

/// The settings of an app's Open API token.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppOpenApiToken {
    /// If true, the token is kept as `TOKEN` in the Secret `<name>-open-api`, and works once `PortalReady` is true.
    /// Deleting that Secret replaces the token, and setting false revokes it. Default: false.
    pub enabled: Option<bool>,
}

/// The observed state of an ApolloApp. db-migrator writes `portals` and the condition `PortalReady`, and
/// config-operator writes the rest.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppStatus {
    /// The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
    pub observed_generation: Option<i64>,
    /// The conditions of the app. `Ready` is true when every environment has the app and its client Secret exists.
    /// `PortalReady` is true when the portals of those environments have it too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The id by which Apollo knows the app.
    pub app_id: Option<String>,
    /// The state of the app in each environment of `spec.apolloEnvRef`.
    pub environments: Option<Vec<AppEnvironment>>,
    /// The last value of the annotation `k8s.apolloconfig.com/rotate-access-key` whose new keys are in all the client
    /// Secrets, so that the app's pods can be restarted. A value is shown only if it has at most 253 characters.
    pub completed_key_rotation: Option<String>,
    /// The public namespaces of other apps that this app's ApolloConfigs override.
    pub associated_namespaces: Option<Vec<String>>,
    /// The name of the Secret whose key `TOKEN` holds the Open API token.
    pub open_api_token_secret: Option<String>,
    /// The portals to whose databases db-migrator has written the app, or has declined to.
    pub portals: Option<Vec<AppPortal>>,
}

/// The state of an app in one environment.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AppEnvironment {
    /// The `metadata.name` of the ApolloEnvironment.
    pub name: String,
    /// The namespace of the ApolloEnvironment.
    pub namespace: String,
    /// The name by which Apollo knows the environment, such as PRO. It is absent until the environment has been found
    /// and has granted access.
    pub env: Option<String>,
    /// The `metadata.generation` of the ApolloApp that `reason` is about.
    pub observed_generation: Option<i64>,
    /// `Reconciled` if the environment has all that the spec asks for, and otherwise the reason why it does not.
    pub reason: String,
    /// The problem that `reason` names, and what to do about it.
    pub message: Option<String>,
    /// The id of the app's row in the environment's database. It is present while this resource manages the app there,
    /// and changes if the app is deleted and created again.
    pub row_id: Option<i64>,
    /// The name of the Secret that the app's pods load with `envFrom` to read from this environment.
    pub client_secret: Option<String>,
    /// When the old access key of a rotation stops working. It is absent if there is no old key.
    #[schemars(extend("format" = "date-time"))]
    pub old_key_expiry_time: Option<String>,
}

/// The result of writing an app to the database of one portal.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AppPortal {
    /// The `metadata.name` of the ApolloPortal.
    pub name: String,
    /// The namespace of the ApolloPortal.
    pub namespace: String,
    /// A digest of what was to be written. When the digest of the present spec differs, the app is written again.
    pub revision: String,
    /// `Reconciled` if the app was written, and otherwise the reason why it was not.
    pub reason: String,
}

impl ApolloApp {
    /// Returns `spec.appId`, or else the resource's name if that can be an app's id.
    pub fn app_id(&self) -> Result<&str, Problem> {
        app_id_or_name(self.spec.app_id.as_deref(), self.metadata.name.as_deref())
    }

    /// Returns the entries of `status.environments`.
    pub fn environments(&self) -> &[AppEnvironment] {
        self.status.as_ref().and_then(|status| status.environments.as_deref()).unwrap_or_default()
    }
}

impl AppSpec {
    /// Returns whether the spec asks for an Open API token.
    pub fn wants_open_api_token(&self) -> bool {
        self.open_api_token.as_ref().is_some_and(|token| token.enabled == Some(true))
    }
}

impl AppOwner {
    /// The address that a new app gets if its spec has none. Apollo refuses an app without one.
    pub const UNKNOWN_EMAIL: &str = "unknown@example.invalid";
}

impl AppOrganization {
    /// The id and the name of a new app's department if its spec has none.
    pub const DEFAULT: &str = "default";

    /// Returns `name`, or its default.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }
}
