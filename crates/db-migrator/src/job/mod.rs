//! The Jobs that do all the work on a database: how one is built, what it does, and how its verdict is read.

pub mod login;
pub mod outcome;
pub mod protocol;
pub mod work;

use apollo_api::{DatabaseJob, keys};
use apollo_workload::{Owner, Platform, container_security_context, merge, without_nulls};
use serde_json::{Value, json};

use crate::{NAME, connection};

/// The container whose exit decides, whatever sidecars do.
pub const CONTAINER: &str = NAME;
const USER_ID: i64 = 65532;

/// A Job that runs this program once, with a connection Secret mounted.
pub struct Blueprint<'a> {
    pub owner: &'a Owner,
    pub name: &'a str,
    pub component: &'a str,
    pub image: &'a str,
    pub args: Vec<String>,
    pub connection_secret: &'a str,
    /// More of our own pod template. The user's is merged over it.
    pub additions: Value,
    pub settings: Option<&'a DatabaseJob>,
}

impl Blueprint<'_> {
    pub fn build(&self, platform: &Platform) -> Value {
        let settings = self.settings.cloned().unwrap_or_default();
        let default_resources = json!({"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "256Mi"}});
        let ours = self.owner.pod_metadata(self.component);
        let mut template = json!({
            "metadata": {"labels": {keys::NAME_LABEL: NAME}},
            "spec": {
                "automountServiceAccountToken": false,
                "enableServiceLinks": false,
                "terminationGracePeriodSeconds": 10,
                "securityContext": platform.pod_security_context(USER_ID),
                "containers": [{
                    "name": CONTAINER,
                    "image": self.image,
                    // Kubernetes expands `$(NAME)` in arguments, and reads `$$` as one dollar.
                    "args": self.args.iter().map(|arg| arg.replace('$', "$$")).collect::<Vec<_>>(),
                    "resources": settings.resources.map_or(default_resources, |resources| json!(resources)),
                    "securityContext": container_security_context(),
                    "volumeMounts": [{"name": "connection", "mountPath": connection::DIRECTORY, "readOnly": true}],
                }],
                "volumes": [{"name": "connection", "secret": {"secretName": self.connection_secret}}],
            },
        });
        let users = settings.pod_template.map(|template| Value::Object(template.0));
        // We find the pod by its labels, and a restarted container would hide its verdict.
        let fixed = json!({"metadata": ours, "spec": {"restartPolicy": "Never"}});
        for patch in [Some(&self.additions), users.as_ref(), Some(&fixed)].into_iter().flatten() {
            if let Some(patch) = patch.as_object() {
                merge::strategic(&mut template, patch);
            }
        }
        without_nulls(json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": self.owner.metadata(self.name, self.component),
            // The controller retries, with a backoff that never gives up.
            "spec": {"backoffLimit": 0, "template": template},
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::fixture::resource;

    #[test]
    fn a_pod_template_adds_to_the_pod_but_cannot_hide_it() {
        let resource = resource(json!({"spec": {"mysql": {"job": {
            "resources": {"limits": {"memory": "1Gi"}},
            "podTemplate": {
                "metadata": {"labels": {keys::MANAGED_BY_LABEL: "other", "team": "a"}},
                "spec": {"restartPolicy": "OnFailure", "containers": [{"name": "proxy"}]},
            },
        }}}}));
        let blueprint = Blueprint {
            owner: &resource.owner,
            name: "j",
            component: "c",
            image: "i",
            args: vec!["$(HOME)".into()],
            connection_secret: "s",
            additions: Value::Null,
            settings: resource.mysql.job.as_ref(),
        };
        let template = &blueprint.build(&Platform::default())["spec"]["template"];
        assert_eq!(template["metadata"]["labels"]["team"], "a");
        assert_eq!(template["metadata"]["labels"][keys::MANAGED_BY_LABEL], NAME);
        assert_eq!(template["spec"]["restartPolicy"], "Never");
        let containers = &template["spec"]["containers"];
        assert_eq!((&containers[0]["args"][0], &containers[1]["name"]), (&json!("$$(HOME)"), &json!("proxy")));
        assert_eq!(containers[0]["resources"], json!({"limits": {"memory": "1Gi"}}));
    }
}
