//! An environment or a portal, reduced to what concerns its database.

use apollo_api::{
    ApolloEnvironment, ApolloPortal, CommonSpec, CommonStatus, Mysql, Problem, SecretKeyRef, canonical_env, keys, names,
};
use apollo_schema::{DatabaseKind, ReleaseLine};
use apollo_workload::Owner;
use k8s_openapi::{api::core::v1::Secret, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use kube::Resource;
use operator_kit::{LiveObject, Metadata};
use serde_json::json;

use crate::name::NAME;

#[derive(Clone, Debug)]
pub struct DatabaseResource {
    pub owner: Owner,
    pub uid: String,
    pub generation: Option<i64>,
    pub kind: DatabaseKind,
    /// An environment's name, as Apollo spells it. A portal has none.
    pub env: Option<String>,
    pub spec: CommonSpec,
    /// `spec.mysql`, or its defaults.
    pub mysql: Mysql,
    /// A portal's `auth.adminPasswordSecretRef`.
    pub first_password: Option<SecretKeyRef>,
    /// Whether the spec names an image for each of the resource's servers.
    pub has_own_image: bool,
    /// The value of the annotation with which a person asks for the database to be checked again.
    pub check_request: Option<String>,
    pub status: CommonStatus,
}

impl From<ApolloPortal> for DatabaseResource {
    fn from(portal: ApolloPortal) -> Self {
        let (owner, status) = (Owner::new(NAME, &portal), portal.status.map(|status| status.common));
        let first_password = portal.spec.auth.and_then(|auth| auth.admin_password_secret_ref);
        let has_own_image = portal.spec.portal.is_some_and(|workload| workload.image.is_some());
        let common = Self::new(owner, DatabaseKind::Portal, portal.metadata, portal.spec.common, status);
        Self { first_password, has_own_image, ..common }
    }
}

impl From<ApolloEnvironment> for DatabaseResource {
    fn from(environment: ApolloEnvironment) -> Self {
        let (owner, status) = (Owner::new(NAME, &environment), environment.status.map(|status| status.common));
        let env = Some(canonical_env(&environment.spec.env));
        let has_own_image = environment.spec.config_service.is_some_and(|workload| workload.image.is_some())
            && environment.spec.admin_service.is_some_and(|admin| admin.workload.image.is_some());
        let common = Self::new(owner, DatabaseKind::Config, environment.metadata, environment.spec.common, status);
        Self { env, has_own_image, ..common }
    }
}

impl DatabaseResource {
    /// Parses `object` as a portal if `kind` says so, and otherwise as an environment.
    pub fn parse(kind: &str, object: &LiveObject) -> Result<Self, Problem> {
        if kind == ApolloPortal::kind(&()) {
            object.parse_resource::<ApolloPortal>().map(Self::from)
        } else {
            object.parse_resource::<ApolloEnvironment>().map(Self::from)
        }
    }

    fn new(
        owner: Owner,
        kind: DatabaseKind,
        metadata: ObjectMeta,
        spec: CommonSpec,
        status: Option<CommonStatus>,
    ) -> Self {
        Self {
            owner,
            check_request: metadata.annotation(keys::CHECK_DATABASE_ANNOTATION).map(str::to_owned),
            uid: metadata.uid.unwrap_or_default(),
            generation: metadata.generation,
            kind,
            env: None,
            mysql: spec.mysql.clone().unwrap_or_default(),
            spec,
            first_password: None,
            has_own_image: false,
            status: status.unwrap_or_default(),
        }
    }

    /// Returns the release line that the spec asks for, or the reason why it cannot run.
    pub fn line(&self) -> Result<ReleaseLine, Problem> {
        let line = self.spec.requested_version()?.line();
        Ok(ReleaseLine::new(line.major.into(), line.minor.into()))
    }

    /// The release line that the pods run, or are being rolled to.
    pub fn running_line(&self) -> Option<ReleaseLine> {
        self.status.version.as_ref()?.parse().ok()
    }

    /// When one of the servers lost its last ready pod, if it has none now.
    pub fn unready_since(&self) -> Option<&str> {
        self.status.serving.as_ref()?.unready_since.as_deref()
    }

    pub fn has_backup_storage(&self) -> bool {
        self.mysql.backup.as_ref().is_some_and(|policy| policy.storage.is_some())
    }

    pub fn is_embedded(&self) -> bool {
        self.spec.mysql_embedded == Some(true)
    }

    pub fn database(&self) -> &str {
        self.mysql.database.as_deref().unwrap_or(self.kind.default_database())
    }

    /// The embedded MySQL's name, which is also the prefix of most other children's names.
    /// It has at most 52 characters.
    pub fn base_name(&self) -> String {
        match self.kind {
            DatabaseKind::Config => names::config_database(&self.owner.name),
            DatabaseKind::Portal => names::portal_database(&self.owner.name),
        }
    }

    /// The embedded MySQL's component label.
    pub fn database_component(&self) -> &'static str {
        match self.kind {
            DatabaseKind::Config => "configdb",
            DatabaseKind::Portal => "portaldb",
        }
    }

    /// The component label of the children that play this part, such as `job` or `connection`.
    pub fn component(&self, part: &str) -> String {
        format!("{}-{part}", self.database_component())
    }

    /// Whether `child` plays this part for this resource, and not for a deleted one of the same name.
    pub fn has_part(&self, part: &str, child: &ObjectMeta) -> bool {
        child.label(keys::COMPONENT_LABEL) == Some(&self.component(part)) && !is_of_another_owner(child, &self.uid)
    }
}

/// Whether the controller of `child` is a resource with another uid, such as a deleted one of the same name.
pub fn is_of_another_owner(child: &ObjectMeta, uid: &str) -> bool {
    child.owner_references.iter().flatten().any(|owner| owner.controller == Some(true) && owner.uid != uid)
}

/// Whether `child` has no controller, as after `kubectl delete --cascade=orphan`.
pub fn is_orphan(child: &ObjectMeta) -> bool {
    !child.owner_references.iter().flatten().any(|owner| owner.controller == Some(true))
}

/// Identifies one state of a Secret without depending on its values. The names of connection Secrets are digests of
/// this text, so a change to its form, even to its quotation marks, would restart pods.
pub fn revision_of(secret: &Secret) -> String {
    format!("{}{}", json!(secret.metadata.uid), json!(secret.metadata.resource_version))
}

#[cfg(test)]
pub mod fixture {
    use serde::{Deserialize, Serialize};
    use serde_json::{Value, json};

    use super::{ApolloEnvironment, DatabaseResource, ObjectMeta};

    /// An environment whose spec may have any shape.
    #[derive(Clone, Debug, Deserialize, Serialize, kube::Resource)]
    #[resource(inherit = ApolloEnvironment)]
    pub struct Untyped {
        pub metadata: ObjectMeta,
        pub spec: Value,
        pub status: Value,
    }

    /// An environment `dev` at 2.5 on an external MySQL, with `changes` merged in.
    pub fn resource(changes: Value) -> DatabaseResource {
        let mut object = json!({
            "kind": "ApolloEnvironment",
            "metadata": {"name": "dev", "namespace": "apollo", "uid": "u", "generation": 2},
            "spec": {"version": "2.5.2", "mysql": {"secretRef": "db"}},
        });
        operator_kit::merge::strategic(&mut object, changes.as_object().unwrap());
        DatabaseResource::parse(object["kind"].as_str().unwrap(), &(&object).into()).unwrap()
    }
}
