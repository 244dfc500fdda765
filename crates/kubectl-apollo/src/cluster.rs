//! Requests to the API server, with a timeout and with errors that are fit to print.
//!
//! Reads return `None` or an empty list if the cluster does not serve the kind, as before the CRDs are installed.

use std::{cell::RefCell, collections::HashMap, fmt, time::Duration};

use anyhow::{Context, Result, anyhow};
use k8s_openapi::{
    NamespaceResourceScope,
    api::{apps::v1::Deployment, core::v1::Namespace},
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
    apimachinery::pkg::apis::meta::v1::APIResource,
};
use kube::{
    Api, Client, CustomResourceExt, Resource, ResourceExt,
    api::{DeleteParams, ListParams, Patch, PatchParams, PostParams, Preconditions},
    core::{ApiResource, DynamicObject, GroupVersionKind, Selector, TypeMeta},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{cli::KubeconfigArgs, kubeconfig, lenient, object_ref::ObjectRef};

const FIELD_MANAGER: &str = "kubectl-apollo";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// Give this as the namespace to list the objects of every namespace.
pub const ALL_NAMESPACES: &str = "";

/// An error status that the API server returned.
#[derive(Debug)]
pub struct ApiError {
    code: u16,
    message: String,
}

impl ApiError {
    pub const FORBIDDEN: u16 = 403;
    pub const NOT_FOUND: u16 = 404;
    pub const CONFLICT: u16 = 409;

    pub fn has_code(error: &anyhow::Error, code: u16) -> bool {
        error.downcast_ref::<Self>().is_some_and(|error| error.code == code)
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

/// A namespaced kind that has a Rust type.
pub trait Namespaced:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + DeserializeOwned + fmt::Debug
{
}

impl<K> Namespaced for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + DeserializeOwned + fmt::Debug
{
}

pub struct Cluster {
    client: Client,
    /// The namespace that `-n` names, or else the namespace of the kubeconfig context.
    pub namespace: String,
    server: String,
    discovery_cache: RefCell<HashMap<TypeMeta, APIResource>>,
}

impl Cluster {
    pub async fn connect(args: &KubeconfigArgs) -> Result<Self> {
        let mut config = kubeconfig::client_config(args).await?;
        // A read timeout would cut off the log stream of an app that prints nothing for a while.
        config.read_timeout = None;
        let namespace = args.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
        let server = config.cluster_url.to_string();
        Ok(Self { client: Client::try_from(config)?, namespace, server, discovery_cache: RefCell::default() })
    }

    pub fn api<K: Namespaced>(&self, namespace: &str) -> Api<K> {
        match namespace {
            ALL_NAMESPACES => Api::all(self.client.clone()),
            _ => Api::namespaced(self.client.clone(), namespace),
        }
    }

    /// Reads an object of a built-in kind.
    pub async fn get<K: Namespaced>(&self, namespace: &str, name: &str) -> Result<Option<K>> {
        ignore_not_found(self.send(self.api(namespace).get(name)).await)
    }

    /// Lists the objects of a built-in kind that match a label selector.
    pub async fn list<K: Namespaced>(&self, namespace: &str, selector: &str) -> Result<Vec<K>> {
        Ok(self.send(self.api(namespace).list(&ListParams::default().labels(selector))).await?.items)
    }

    pub async fn get_namespace(&self, name: &str) -> Result<Option<Namespace>> {
        ignore_not_found(self.send(Api::all(self.client.clone()).get(name)).await)
    }

    /// Reads a resource of an Apollo kind, even if another version of the operators wrote it.
    pub async fn get_custom<K: Namespaced + CustomResourceExt>(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<K>> {
        let object = self.get_dynamic(&ObjectRef::namespaced::<K>(namespace, name)).await?;
        object.as_ref().map(lenient::parse).transpose()
    }

    /// Lists the resources of an Apollo kind, even if another version of the operators wrote them.
    pub async fn list_custom<K: Namespaced + CustomResourceExt>(
        &self,
        namespace: &str,
        selector: &str,
    ) -> Result<Vec<K>> {
        self.list_dynamic(&TypeMeta::resource::<K>(), namespace, selector).await?.iter().map(lenient::parse).collect()
    }

    pub async fn get_dynamic(&self, reference: &ObjectRef) -> Result<Option<DynamicObject>> {
        let Some(api) = self.dynamic_api(&reference.types, &reference.namespace).await? else { return Ok(None) };
        ignore_not_found(self.send(api.get(&reference.name)).await)
    }

    /// Reads an object, and fails if it does not exist.
    pub async fn get_existing(&self, reference: &ObjectRef) -> Result<DynamicObject> {
        self.get_dynamic(reference).await?.with_context(|| format!("{reference} does not exist"))
    }

    pub async fn list_dynamic(&self, types: &TypeMeta, namespace: &str, selector: &str) -> Result<Vec<DynamicObject>> {
        let Some(api) = self.dynamic_api(types, namespace).await? else { return Ok(Vec::new()) };
        let list = ignore_not_found(self.send(api.list(&ListParams::default().labels(selector))).await)?;
        // The API server leaves `apiVersion` and `kind` out of the items in a list of a built-in kind.
        Ok(list.into_iter().flatten().map(|object| DynamicObject { types: Some(types.clone()), ..object }).collect())
    }

    pub async fn create(&self, object: &impl Serialize) -> Result<DynamicObject> {
        let object: DynamicObject = serde_json::from_value(serde_json::to_value(object)?)?;
        let params = PostParams { field_manager: Some(FIELD_MANAGER.into()), dry_run: false };
        self.send(self.served_api(&ObjectRef::from_dynamic(&object)).await?.create(&params, &object)).await
    }

    /// Applies an object server-side, taking over any fields that other managers own.
    pub async fn apply(&self, object: &impl Serialize) -> Result<()> {
        self.apply_with(object, PatchParams::apply(FIELD_MANAGER)).await
    }

    /// Asks the API server whether [`Self::apply`] would succeed, and changes nothing.
    pub async fn dry_run_apply(&self, object: &impl Serialize) -> Result<()> {
        self.apply_with(object, PatchParams::apply(FIELD_MANAGER).dry_run()).await
    }

    /// Deletes an object that was read earlier. Its UID is a precondition, so a newer object of the same name is safe.
    pub async fn delete(&self, live: &DynamicObject) -> Result<()> {
        let reference = ObjectRef::from_dynamic(live);
        let params =
            DeleteParams::background().preconditions(Preconditions { uid: live.uid(), resource_version: None });
        let api = self.served_api(&reference).await?;
        ignore_not_found(self.send(api.delete(&reference.name, &params)).await).map(drop)
    }

    /// Returns whether objects of a kind are namespaced, or `None` if the cluster does not serve the kind.
    pub async fn is_namespaced(&self, types: &TypeMeta) -> Result<Option<bool>> {
        Ok(self.discover(types).await?.map(|resource| resource.namespaced))
    }

    /// Returns whether deleting this CRD would delete custom resources too.
    pub async fn has_resources(&self, crd: &CustomResourceDefinition) -> Result<bool> {
        // A CRD that serves no version cannot be listed, but resources of it may still be stored.
        let Some(version) = crd.spec.versions.iter().find(|version| version.served) else { return Ok(true) };
        let gvk = GroupVersionKind::gvk(&crd.spec.group, &version.name, &crd.spec.names.kind);
        let resource = ApiResource::from_gvk_with_plural(&gvk, &crd.spec.names.plural);
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource);
        Ok(!self.send(api.list(&ListParams::default().limit(1))).await?.items.is_empty())
    }

    async fn apply_with(&self, object: &impl Serialize, params: PatchParams) -> Result<()> {
        // The object is sent as JSON. A `DynamicObject` would drop a misspelt metadata field, which the server reports.
        let object = serde_json::to_value(object)?;
        let (reference, params) = (ObjectRef::from_json(&object), params.force().validation_strict());
        let api = self.served_api(&reference).await?;
        let request =
            kube::core::Request::new(api.resource_url()).patch(&reference.name, &params, &Patch::Apply(&object))?;
        self.send(self.client.request_text(operator_kit::escape_for_yaml(request))).await.map(drop)
    }

    async fn served_api(&self, ObjectRef { types, namespace, .. }: &ObjectRef) -> Result<Api<DynamicObject>> {
        let api = self.dynamic_api(types, namespace).await?;
        api.with_context(|| format!("the cluster has no kind {} in {}", types.kind, types.api_version))
    }

    async fn dynamic_api(&self, types: &TypeMeta, namespace: &str) -> Result<Option<Api<DynamicObject>>> {
        let Some(served) = self.discover(types).await? else { return Ok(None) };
        let resource = ApiResource::from_gvk_with_plural(&types.try_into()?, &served.name);
        Ok(Some(match served.namespaced && namespace != ALL_NAMESPACES {
            true => Api::namespaced_with(self.client.clone(), namespace, &resource),
            false => Api::all_with(self.client.clone(), &resource),
        }))
    }

    /// Looks a kind up in the discovery API. A kind that is not found is not cached, because `init` adds kinds.
    async fn discover(&self, types: &TypeMeta) -> Result<Option<APIResource>> {
        if !self.discovery_cache.borrow().contains_key(types) {
            let api_version = &types.api_version;
            let list = match api_version.contains('/') {
                true => self.send(self.client.list_api_group_resources(api_version)).await,
                false => self.send(self.client.list_core_api_resources(api_version)).await,
            };
            let resources = ignore_not_found(list)?.into_iter().flat_map(|list| list.resources);
            // A name with a slash is a subresource, such as `pods/log`.
            for resource in resources.filter(|resource| !resource.name.contains('/')) {
                let types = TypeMeta { api_version: api_version.clone(), kind: resource.kind.clone() };
                self.discovery_cache.borrow_mut().insert(types, resource);
            }
        }
        Ok(self.discovery_cache.borrow().get(types).cloned())
    }

    /// Awaits a request with a timeout, and makes its error fit to print.
    pub async fn send<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let server = &self.server;
        let response = tokio::time::timeout(REQUEST_TIMEOUT, request).await;
        response.map_err(|_| anyhow!("{server} does not answer"))?.map_err(|error| match error {
            kube::Error::Api(status) => ApiError { code: status.code, message: status.message }.into(),
            kube::Error::BuildRequest(error) => error.into(),
            kube::Error::HttpError(error) => error.into(),
            error => anyhow!("cannot reach {server}: {}", anyhow::Error::from(error).root_cause()),
        })
    }
}

/// Treats what the user is not allowed to read as absent.
pub fn ignore_forbidden<T: Default>(result: Result<T>) -> Result<T> {
    result.or_else(|error| if ApiError::has_code(&error, ApiError::FORBIDDEN) { Ok(T::default()) } else { Err(error) })
}

/// Returns a label selector for the `matchLabels` of a Deployment.
pub fn pod_selector(deployment: &Deployment) -> String {
    let labels = deployment.spec.as_ref().and_then(|spec| spec.selector.match_labels.clone());
    Selector::from_iter(labels.unwrap_or_default()).to_string()
}

fn ignore_not_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if ApiError::has_code(&error, ApiError::NOT_FOUND) => Ok(None),
        other => other.map(Some),
    }
}
