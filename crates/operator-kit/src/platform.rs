//! What differs from one cluster to the next: where images come from, and who picks user ids.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Capabilities, PodSecurityContext, SeccompProfile, SecurityContext};

const DOCKER_HUB: &str = "docker.io";
const RELATED_IMAGE_PREFIX: &str = "RELATED_IMAGE_";

/// How this cluster wants pods to be built.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Platform {
    /// A mirror to take the default images from.
    pub image_mirror: Option<String>,
    /// `RELATED_IMAGE_*` variables, through which OLM pins and mirrors single images.
    pub related_images: BTreeMap<String, String>,
    /// Admission gives each pod its user and group, as on OpenShift, and refuses pods that pick their own.
    pub assigns_user_ids: bool,
    /// The namespace of the controller's own pod, if there is a cluster.
    pub own_namespace: Option<String>,
}

impl Platform {
    /// Keeps the `RELATED_IMAGE_*` variables out of those of a process.
    pub fn related_images(variables: impl Iterator<Item = (String, String)>) -> BTreeMap<String, String> {
        variables.filter(|(name, value)| name.starts_with(RELATED_IMAGE_PREFIX) && !value.is_empty()).collect()
    }

    /// Returns the name of the variable that replaces a default image, such as `RELATED_IMAGE_MYSQL_8_4` for `mysql:8.4`.
    pub fn related_image_variable(image: &str) -> String {
        let name = image.rsplit('/').next().unwrap_or(image).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{RELATED_IMAGE_PREFIX}{}", name.to_ascii_uppercase())
    }

    /// Returns the reference by which this cluster pulls a default image, given its name on Docker Hub. The reference
    /// names a registry, because CRI-O can refuse one that does not. Do not call it for a user's own image.
    pub fn image(&self, default: &str) -> String {
        self.configured_image(default).unwrap_or_else(|| in_registry(DOCKER_HUB, default))
    }

    /// Returns the reference that a mirror or a `RELATED_IMAGE_*` variable gives a default image, if one does.
    pub fn configured_image(&self, default: &str) -> Option<String> {
        let mirror = self.image_mirror.as_deref().map(|text| text.trim().trim_end_matches('/'));
        match mirror.filter(|mirror| !mirror.is_empty()) {
            Some(mirror) => Some(in_registry(mirror, default)),
            None => self.related_images.get(&Self::related_image_variable(default)).cloned(),
        }
    }

    /// Returns a pod security context that meets Pod Security `restricted`. The pod runs as `user`, unless the cluster
    /// assigns user ids.
    pub fn pod_security_context(&self, user: i64) -> PodSecurityContext {
        let id = (!self.assigns_user_ids).then_some(user);
        PodSecurityContext {
            run_as_non_root: Some(true),
            seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
            run_as_user: id,
            run_as_group: id,
            fs_group: id,
            ..PodSecurityContext::default()
        }
    }
}

/// Docker Hub and its mirrors keep official images under `library/`.
fn in_registry(registry: &str, image: &str) -> String {
    if image.contains('/') { format!("{registry}/{image}") } else { format!("{registry}/library/{image}") }
}

/// Returns a container security context that meets Pod Security `restricted`, with a read-only root file system.
pub fn container_security_context() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
        ..SecurityContext::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mirror_beats_a_related_image_which_beats_the_default() {
        let variables = [("RELATED_IMAGE_MYSQL_8_4", "pinned@sha256:1"), ("OTHER", "x")];
        let related_images = Platform::related_images(variables.into_iter().map(|(k, v)| (k.into(), v.into())));
        let mut platform = Platform { related_images, ..Platform::default() };
        assert_eq!(platform.image("mysql:8.4"), "pinned@sha256:1");
        assert_eq!(platform.image("vendor/server:2.4.0"), "docker.io/vendor/server:2.4.0");
        assert_eq!(platform.image("mysql:8.0"), "docker.io/library/mysql:8.0");
        platform.image_mirror = Some("mirror.example.com/hub/".into());
        assert_eq!(platform.image("mysql:8.4"), "mirror.example.com/hub/library/mysql:8.4");
        assert_eq!(platform.image("vendor/a:1"), "mirror.example.com/hub/vendor/a:1");
    }

    #[test]
    fn no_id_is_chosen_where_the_cluster_assigns_them() {
        assert_eq!(Platform::default().pod_security_context(7).run_as_user, Some(7));
        let assigned = Platform { assigns_user_ids: true, ..Platform::default() }.pod_security_context(7);
        assert_eq!(json!(assigned), json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}));
    }
}
