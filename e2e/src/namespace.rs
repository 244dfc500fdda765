//! What a user does in one namespace.

use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{Api, LogParams};
use serde_json::{Value, json};

use crate::cluster::{Collection, Failure, accepted, client, refused, runtime};
use crate::command::{Output, run};
use crate::json::{has_ended, selector, text};
use crate::object::Object;
use crate::placeholders::Placeholders;
use crate::settings::server;
use crate::wait::eventually;
use crate::yaml;

/// A namespace, and the values of the placeholders in the YAML that is applied to it.
#[derive(Clone)]
pub struct Namespace {
    name: String,
    placeholders: Placeholders,
}

impl Namespace {
    /// A namespace that something else creates and deletes.
    pub fn existing(name: &str) -> Self {
        let namespace = Self { name: name.into(), placeholders: Placeholders::default() };
        namespace.set("namespace", name);
        namespace.set("version", server().version());
        namespace
    }

    /// Makes sure that the namespace exists and enforces Pod Security `restricted`.
    #[track_caller]
    pub(crate) fn restricted(name: &str) -> Self {
        let namespace = Self::existing(name);
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted", "apolloconfig.com/e2e": "true"});
        namespace.apply_json(json!({"kind": "Namespace", "metadata": {"name": name, "labels": labels}}));
        // The API server refuses pods until their ServiceAccount exists.
        namespace.object("ServiceAccount", "default").wait_exists();
        namespace
    }

    /// The namespace's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// From now on, replaces the placeholder `<name>` with `value`.
    pub fn set(&self, name: &str, value: impl Display) {
        self.placeholders.set(name, value.to_string());
    }

    /// The text with every known placeholder replaced.
    pub fn expand(&self, text: &str) -> String {
        self.placeholders.expand(text)
    }

    /// A handle on an object in this namespace, or in the cluster if its kind has no namespace.
    pub fn object(&self, kind: &str, name: &str) -> Object {
        Object::new(&self.name, &self.placeholders, kind, name)
    }

    /// Applies every document, server-side and with unknown fields refused, and returns the last.
    #[track_caller]
    pub fn apply(&self, yaml: &str) -> Object {
        accepted(self.try_apply(yaml::documents(&self.expand(yaml))), &"apply")
    }

    /// Applies one object as [`Self::apply`] does, but replaces no placeholder.
    #[track_caller]
    pub fn apply_json(&self, object: Value) -> Object {
        accepted(self.try_apply(vec![object]), &"apply")
    }

    /// Expects the API server to refuse this YAML, and returns its message.
    #[track_caller]
    pub fn refuses(&self, yaml: &str) -> String {
        refused(self.try_apply(yaml::documents(&self.expand(yaml))), yaml)
    }

    fn try_apply(&self, documents: Vec<Value>) -> Result<Object, Failure> {
        let mut last = None;
        for document in documents {
            let namespace = match document["metadata"]["namespace"].as_str() {
                Some(name) => Self { name: name.into(), ..self.clone() },
                None => self.clone(),
            };
            let kind = text(&document["kind"]);
            let object = namespace.object(kind, text(&document["metadata"]["name"]));
            Collection::new(kind, &namespace.name)?.apply(object.name(), document)?;
            last = Some(object);
        }
        Ok(last.expect("the YAML has no document"))
    }

    /// The objects of a kind that match a label selector, which may be empty.
    #[track_caller]
    pub fn list(&self, kind: &str, labels: &str) -> Vec<Value> {
        accepted(self.try_list(kind, labels), &kind)
    }

    pub(crate) fn try_list(&self, kind: &str, labels: &str) -> Result<Vec<Value>, Failure> {
        Collection::new(kind, &self.name)?.list(labels)
    }

    /// The pods of a Deployment, terminating ones included, but not those that have ended.
    #[track_caller]
    pub fn pods(&self, deployment: &str) -> Vec<Value> {
        let labels = selector(&self.object("Deployment", deployment).get()["spec"]["selector"]["matchLabels"]);
        let mut pods = self.list("Pod", &labels);
        pods.retain(|pod| !has_ended(pod));
        pods
    }

    /// Waits until a Deployment has exactly this many pods. After a rollout, that means that the old pods have gone.
    #[track_caller]
    pub fn wait_pods(&self, deployment: &str, count: usize) {
        eventually(&format!("{deployment} to have {count} pod(s)"), || match self.pods(deployment).len() {
            found if found == count => Ok(()),
            found => Err(format!("{found} pods")),
        });
    }

    /// Waits for an Event with this reason about an object of this name, and returns its message.
    #[track_caller]
    pub fn wait_event(&self, name: &str, reason: &str) -> String {
        eventually(&format!("an Event {reason} about {name}"), || {
            let events = self.try_list("Event", "")?;
            let found = events.iter().rfind(|it| it["involvedObject"]["name"] == name && it["reason"] == reason);
            found.map(|event| text(&event["message"]).into()).ok_or("there is none".into())
        })
    }

    /// Waits for a key of a Secret, and returns its value.
    #[track_caller]
    pub fn secret(&self, name: &str, key: &str) -> String {
        let secret = self.object("Secret", name).wait(&format!("key {key}"), |it| it["data"][key].is_string());
        String::from_utf8_lossy(&BASE64_STANDARD.decode(text(&secret["data"][key])).unwrap()).into()
    }

    /// The log of a pod with one container. Errors are text, to suit [`eventually`].
    pub fn log(&self, pod: &str) -> Result<String, String> {
        self.log_with(pod, &LogParams::default())
    }

    pub(crate) fn log_with(&self, pod: &str, params: &LogParams) -> Result<String, String> {
        runtime().block_on(self.pod_api().logs(pod, params)).map_err(|error| Failure::from(error).message)
    }

    pub(crate) fn pod_api(&self) -> Api<Pod> {
        Api::namespaced(client().clone(), &self.name)
    }

    /// Runs `kubectl` in this namespace.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> Output {
        self.kubectl_with(args, "")
    }

    /// Runs `kubectl` in this namespace with this standard input, in which placeholders are replaced.
    #[track_caller]
    pub fn kubectl_with(&self, args: &[&str], input: &str) -> Output {
        run("kubectl", &[&["--namespace", self.name()], args].concat(), &self.expand(input))
    }
}
