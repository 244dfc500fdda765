//! Requests to the API server. They carry JSON, so that they are compiled once and not once for each kind.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{
    Client,
    api::{DeleteParams, GetParams, LogParams, Patch, PatchParams, PostParams, Preconditions},
    core::Request,
};
use operator_meta::Problem;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    apply_request::escape_for_yaml,
    error::Error,
    object_ref::{ObjectRef, ResourceType},
};

/// An object, usually as the API server has it. It is held as JSON text, which takes a tenth of the memory of a parsed tree.
#[derive(Clone)]
pub struct LiveObject(pub(crate) Arc<str>);

impl LiveObject {
    /// Prefer this to parsing a large type from a `Value`, which would compile the parser of that type a second time.
    pub fn parse<K: DeserializeOwned>(&self) -> Result<K, serde_json::Error> {
        serde_json::from_str(&self.0)
    }

    /// Parses a resource that a user wrote, and turns a failure into a problem for its status. The message leaves the
    /// error's position out, because that moves with every status write, which would cause another write.
    pub fn parse_resource<K: DeserializeOwned>(&self) -> Result<K, Problem> {
        self.parse().map_err(|error| {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
            Problem::invalid_spec(format!("The resource cannot be read: {cause}."))
        })
    }

    /// Parses the metadata and skips the rest.
    pub fn metadata(&self) -> Result<ObjectMeta, serde_json::Error> {
        #[derive(Deserialize)]
        struct OnlyMetadata {
            metadata: ObjectMeta,
        }
        self.parse().map(|object: OnlyMetadata| object.metadata)
    }
}

impl From<&Value> for LiveObject {
    fn from(object: &Value) -> Self {
        Self(object.to_string().into())
    }
}

/// Sends a request and returns the body of the response.
pub(crate) type Transport =
    Arc<dyn Fn(http::Request<Vec<u8>>) -> BoxFuture<'static, kube::Result<String>> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct ApiServer {
    pub transport: Transport,
    /// The controller's name, which is also its field manager.
    pub manager: &'static str,
}

impl ApiServer {
    pub fn new(client: Client, manager: &'static str) -> Self {
        let send = move |request| {
            let client = client.clone();
            async move { client.request_text(request).await }.boxed()
        };
        Self { transport: Arc::new(send), manager }
    }

    pub async fn get(&self, object: &ObjectRef) -> Result<Option<LiveObject>, Error> {
        unless_not_found(self.send(requests(object).get(&object.name, &GetParams::default())?).await)
    }

    pub async fn get_metadata(&self, object: &ObjectRef) -> Result<Option<LiveObject>, Error> {
        unless_not_found(self.send(requests(object).get_metadata(&object.name, &GetParams::default())?).await)
    }

    pub async fn create(&self, type_: ResourceType, namespace: &str, body: &Value) -> Result<LiveObject, Error> {
        self.send(Request::new(type_.url(namespace)).create(&self.post(), serde_json::to_vec(body)?)?).await
    }

    pub async fn replace(&self, object: &ObjectRef, body: &Value) -> Result<LiveObject, Error> {
        self.send(requests(object).replace(&object.name, &self.post(), serde_json::to_vec(body)?)?).await
    }

    pub async fn apply(&self, object: &ObjectRef, body: &Value) -> Result<LiveObject, Error> {
        self.send(escape_for_yaml(requests(object).patch(&object.name, &self.forced(), &Patch::Apply(body))?)).await
    }

    pub async fn apply_status(&self, object: &ObjectRef, body: &Value) -> Result<LiveObject, Error> {
        let request =
            requests(object).patch_subresource("status", &object.name, &self.forced(), &Patch::Apply(body))?;
        self.send(escape_for_yaml(request)).await
    }

    pub async fn merge(&self, object: &ObjectRef, manager: &str, patch: &Value) -> Result<LiveObject, Error> {
        let params = PatchParams { field_manager: Some(manager.into()), ..PatchParams::default() };
        self.send(requests(object).patch(&object.name, &params, &Patch::Merge(patch))?).await
    }

    /// Deletes the object that has this uid, and never a newer object of the same name.
    pub async fn delete(&self, object: &ObjectRef, uid: Option<String>) -> Result<(), Error> {
        let params = DeleteParams::background().preconditions(Preconditions { uid, resource_version: None });
        unless_not_found(self.send(requests(object).delete(&object.name, &params)?).await).map(drop)
    }

    pub async fn logs(&self, pod: &ObjectRef, params: &LogParams) -> Result<Option<String>, Error> {
        unless_not_found((self.transport)(requests(pod).logs(&pod.name, params)?).await.map_err(Error::from))
    }

    async fn send(&self, request: http::Request<Vec<u8>>) -> Result<LiveObject, Error> {
        Ok(LiveObject((self.transport)(request).await?.into()))
    }

    /// An apply refuses unknown fields in any case. Validation would parse it a second time, only to find duplicate keys.
    fn forced(&self) -> PatchParams {
        PatchParams::apply(self.manager).force().validation_ignore()
    }

    fn post(&self) -> PostParams {
        PostParams { field_manager: Some(self.manager.into()), dry_run: false }
    }
}

fn requests(object: &ObjectRef) -> Request {
    Request::new(object.type_.url(&object.namespace))
}

fn unless_not_found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.code() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_message_about_an_unreadable_resource_does_not_depend_on_where_the_fault_is() {
        let [near, far] = ["1", "1000"].map(|version| {
            let pod = json!({"metadata": {"resourceVersion": version}, "spec": {"hostname": 7}});
            LiveObject::from(&pod).parse_resource::<Pod>().unwrap_err().message
        });
        assert_eq!(near, "The resource cannot be read: invalid type: integer `7`, expected a string.");
        assert_eq!(near, far);
    }
}
