//! The `ApolloEnvironment` kind: a config service and an admin service that share one MySQL database.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    CommonSpec, CommonStatus, ContentAccess, ContentPolicy, DEFAULT_MAX_VALUE_LENGTH, GatewayRoute, Http, Ingress,
    LastAccepted, PortalRef, Replicas, SecretKeyRef, Workload, common::database_rules, env_name, text,
};

/// The desired state of an ApolloEnvironment: its version of Apollo, its database, and the pods and addresses of its
/// config service and admin service.
#[skip_serializing_none]
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "k8s.apolloconfig.com",
    version = "v1",
    kind = "ApolloEnvironment",
    namespaced,
    category = "apollo",
    shortname = "apolloenv",
    status = "EnvironmentStatus",
    doc = "An ApolloEnvironment runs one environment of Apollo, such as DEV or PRO: a config service that clients \
           read from and an admin service that portals write through, which share one MySQL database.",
    printcolumn(name = "Env", type_ = "string", json_path = ".status.env"),
    printcolumn(name = "Version", type_ = "string", json_path = ".status.version"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "URL", type_ = "string", json_path = ".status.advertisedUrl"),
    printcolumn(name = "Admin URL", type_ = "string", json_path = ".status.adminAdvertisedUrl", priority = "1"),
    printcolumn(name = "Schema", type_ = "string", json_path = ".status.database.schemaVersion", priority = "1"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = database_rules()))]
pub struct EnvironmentSpec {
    /// The spec fields that an ApolloEnvironment has in common with an ApolloPortal.
    #[serde(flatten)]
    pub common: CommonSpec,
    /// The name by which Apollo knows this environment: LOCAL, DEV, BETA, FAT, UAT, LPT, PRO, TOOLS or a name of your
    /// own, in upper or lower case. As in Apollo, PROD means PRO and FWS means FAT. The name cannot change after the
    /// resource is created. Default: DEV.
    #[serde(default = "env_name::default_env")]
    #[schemars(length(max = 64), regex(pattern = text::ENV_PATTERN))]
    #[schemars(extend("x-kubernetes-validations" = env_name::env_is_immutable()))]
    pub env: String,
    /// The number of config service pods to run. If it is unset, the Deployment starts with 1 pod and the operator
    /// leaves the number alone, so that an autoscaler can manage it.
    #[schemars(range(min = 0, max = 1000))]
    pub config_service_count: Option<i32>,
    /// The number of admin service pods to run. If it is unset, the Deployment starts with 1 pod and the operator
    /// leaves the number alone, so that an autoscaler can manage it.
    #[schemars(range(min = 0, max = 1000))]
    pub admin_service_count: Option<i32>,
    /// Settings for the pods of the config service, which is the server that clients read configuration from. Its
    /// Service and routes are set in `spec.http`, `spec.ingress` and `spec.gateway`.
    pub config_service: Option<Workload>,
    /// Settings for the pods, the address and the token of the admin service, which is the server that portals call to
    /// change configuration.
    pub admin_service: Option<AdminService>,
    /// The ApolloPortals that manage this environment. For a portal in the same namespace, it is enough that either
    /// resource names the other. A portal in another namespace must be listed here, and must also name this environment
    /// in its `apolloEnvRef`.
    #[schemars(length(max = 64))]
    pub apollo_portal_ref: Option<Vec<PortalRef>>,
    /// Who may manage or mirror this environment's apps with ApolloApps, ApolloConfigs and ApolloConfigMirrors. Default:
    /// only the resources in the environment's own namespace.
    pub content: Option<ContentPolicy>,
}

impl ApolloEnvironment {
    /// Returns whether the resources of a Kubernetes namespace have this access to one of the environment's apps.
    pub fn allows(&self, namespace: &str, app_id: &str, access: ContentAccess) -> bool {
        self.metadata.namespace.as_deref() == Some(namespace)
            || self.spec.content.as_ref().is_some_and(|policy| policy.grants(namespace, app_id, access))
    }

    /// Returns `content.maxValueLength`, or its default.
    pub fn max_value_length(&self) -> usize {
        let set = self.spec.content.as_ref().and_then(|policy| usize::try_from(policy.max_value_length?).ok());
        set.unwrap_or(DEFAULT_MAX_VALUE_LENGTH)
    }
}

/// Settings for the pods, the address and the token of an environment's admin service.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AdminService {
    /// Settings for the admin service's pods.
    #[serde(flatten)]
    pub workload: Workload,
    /// The admin service's Service, its context path, and the address that portals are told to call.
    pub http: Option<Http>,
    /// An Ingress for the admin service, so that a portal outside the cluster can reach it. It is refused for Apollo
    /// 2.1 to 2.3, which leave part of the admin service unprotected. Default: no Ingress.
    pub ingress: Option<Ingress>,
    /// A Gateway API HTTPRoute for the admin service, so that a portal outside the cluster can reach it. It is refused
    /// for Apollo 2.1 to 2.3, which leave part of the admin service unprotected. Default: no HTTPRoute.
    pub gateway: Option<GatewayRoute>,
    /// The Secret that holds the token that portals must send to the admin service. The default key is `TOKEN`. If the
    /// value is a comma-separated list, all its tokens are accepted and portals send the first. Default: the operator
    /// generates a token.
    pub token_secret_ref: Option<SecretKeyRef>,
}

/// The observed state of an ApolloEnvironment. db-migrator writes `database` and the conditions about the database and
/// its backups, and env-operator writes the rest.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnvironmentStatus {
    /// The status fields that an ApolloEnvironment has in common with an ApolloPortal.
    #[serde(flatten)]
    pub common: CommonStatus,
    /// The environment's name as Apollo spells it: `spec.env` in upper case, with PROD as PRO and FWS as FAT.
    pub env: Option<String>,
    /// The address of the meta server, which is part of the config service, inside the cluster. Give it to clients in
    /// the cluster as `APOLLO_META`.
    pub meta_server_url: Option<String>,
    /// The address of the config service that the meta server tells clients to use.
    pub advertised_url: Option<String>,
    /// The address of the admin service that the meta server tells portals to use.
    pub admin_advertised_url: Option<String>,
    /// The name of the Secret whose key `TOKEN` holds the token that portals send to the admin service.
    pub admin_token_secret: Option<String>,
    /// An identifier of the current admin token, which reveals nothing about the token. It changes when the token is
    /// rotated.
    pub admin_token_revision: Option<String>,
    /// The last value of the annotation `k8s.apolloconfig.com/rotate-admin-token` whose rotation has ended, so that no
    /// pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
    #[schemars(length(max = 253), regex(pattern = r"^[^\r\n]+$"))]
    pub completed_token_rotation: Option<String>,
    /// The last value of the annotation `k8s.apolloconfig.com/revoke-admin-token` whose revocation has ended, so that
    /// no pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
    #[schemars(length(max = 253), regex(pattern = r"^[^\r\n]+$"))]
    pub completed_token_revocation: Option<String>,
    /// How many config service pods exist, and how many of them are ready.
    pub config_service: Option<Replicas>,
    /// How many admin service pods exist, and how many of them are ready.
    pub admin_service: Option<Replicas>,
    /// What env-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`, children
    /// are repaired from this record.
    pub last_accepted: Option<LastAccepted>,
}
