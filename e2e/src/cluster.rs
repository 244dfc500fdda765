//! The connection to the API server, and requests for objects of a kind that is given by name.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::Duration;

use kube::api::{DeleteParams, DynamicObject, GetParams, ListParams, Patch, PatchParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::{ApiResource, Request, Resource};
use kube::discovery::{Discovery, Scope};
use kube::{Client, Config};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::settings::settings;

/// A refusal by the API server, or a failure to reach it.
#[derive(Debug)]
pub struct Failure {
    /// The HTTP status, or 0 when there was no answer.
    pub code: u16,
    pub message: String,
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self { code: status.code, message: status.message },
            other => Self { code: 0, message: other.to_string() },
        }
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        failure.message
    }
}

/// The result of a request that must succeed. `what` names the request if it fails the test.
#[track_caller]
pub fn accepted<T>(result: Result<T, Failure>, what: &dyn Display) -> T {
    match result {
        Ok(value) => value,
        Err(failure) => panic!("{what}: {}", failure.message),
    }
}

/// The message with which the API server refused `yaml`. Any other result fails the test.
#[track_caller]
pub fn refused<T>(result: Result<T, Failure>, yaml: &str) -> String {
    match result {
        Ok(_) => panic!("the API server accepted what it should refuse:\n{yaml}"),
        // Server-side apply reports a wrong type or an unknown field as a 500.
        Err(Failure { code: 400 | 403 | 413 | 422, message }) => message,
        Err(Failure { code: 500, message }) if message.contains("typed patch") => message,
        Err(failure) => panic!("expected a refusal, not: {}", failure.message),
    }
}

pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("starting the runtime")
    });
    &RUNTIME
}

pub fn client() -> &'static Client {
    static CLIENT: OnceLock<Client> = OnceLock::new();
    settings();
    CLIENT.get_or_init(|| {
        runtime().block_on(async {
            let file = Kubeconfig::from_env().expect("reading KUBECONFIG").expect("KUBECONFIG names no file");
            let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
            let mut config = config.expect("reading KUBECONFIG");
            config.read_timeout = Some(Duration::from_secs(60));
            Client::try_from(config).expect("making a client")
        })
    })
}

/// The objects of one kind in one namespace, or in the cluster for a kind without namespaces.
pub struct Collection {
    resource: ApiResource,
    request: Request,
}

impl Collection {
    pub fn new(kind: &str, namespace: &str) -> Result<Self, Failure> {
        let (resource, namespaced) = resolve(kind)?;
        let request = Request::new(DynamicObject::url_path(&resource, namespaced.then_some(namespace)));
        Ok(Self { resource, request })
    }

    pub fn get(&self, name: &str) -> Result<Option<Value>, Failure> {
        absent_as_none(send(self.request.get(name, &GetParams::default())))
    }

    pub fn list(&self, labels: &str) -> Result<Vec<Value>, Failure> {
        let mut list = send(self.request.list(&ListParams::default().labels(labels)))?;
        let Value::Array(items) = list["items"].take() else { return Ok(Vec::new()) };
        Ok(items.into_iter().map(|item| self.typed(item)).collect())
    }

    pub fn create(&self, object: Value) -> Result<Value, Failure> {
        send(self.request.create(&PostParams::default(), self.typed(object).to_string().into_bytes()))
    }

    pub fn apply(&self, name: &str, object: Value) -> Result<Value, Failure> {
        let params = PatchParams::apply("e2e").force().validation_strict();
        send(self.request.patch(name, &params, &Patch::Apply(self.typed(object))).map(operator_kit::escape_for_yaml))
    }

    pub fn patch(&self, name: &str, subresource: Option<&str>, patch: Value) -> Result<Value, Failure> {
        let params = PatchParams { field_manager: Some("e2e".into()), ..PatchParams::default() }.validation_strict();
        send(match subresource {
            Some(subresource) => self.request.patch_subresource(subresource, name, &params, &Patch::Merge(patch)),
            None => self.request.patch(name, &params, &Patch::Merge(patch)),
        })
    }

    pub fn delete(&self, name: &str) -> Result<Option<Value>, Failure> {
        absent_as_none(send(self.request.delete(name, &DeleteParams::background())))
    }

    fn typed(&self, mut object: Value) -> Value {
        object["kind"] = self.resource.kind.as_str().into();
        if object["apiVersion"].is_null() {
            object["apiVersion"] = self.resource.api_version.as_str().into();
        }
        object
    }
}

fn send(request: Result<::http::Request<Vec<u8>>, kube::core::request::Error>) -> Result<Value, Failure> {
    let request = request.map_err(kube::Error::BuildRequest)?;
    Ok(runtime().block_on(client().request(request))?)
}

fn absent_as_none(result: Result<Value, Failure>) -> Result<Option<Value>, Failure> {
    match result {
        Err(failure) if failure.code == 404 => Ok(None),
        other => other.map(Some),
    }
}

/// A kind's API resource, and whether the kind is namespaced. The server is asked again for a kind that is not known
/// yet, because tests install CRDs.
pub fn resolve(kind: &str) -> Result<(ApiResource, bool), Failure> {
    static KINDS: LazyLock<Mutex<HashMap<String, (ApiResource, bool)>>> = LazyLock::new(Mutex::default);
    let client = client().clone();
    let mut kinds = KINDS.lock().unwrap();
    if !kinds.contains_key(kind) {
        let discovery = runtime().block_on(Discovery::new(client).run_aggregated())?;
        // The core group sorts first, so it wins a name that two groups use, such as Event.
        for group in discovery.groups_alphabetical() {
            for (resource, capabilities) in group.resources_by_stability() {
                kinds.entry(resource.kind.clone()).or_insert((resource, capabilities.scope == Scope::Namespaced));
            }
        }
    }
    kinds.get(kind).cloned().ok_or_else(|| Failure { code: 0, message: format!("the cluster has no kind {kind:?}") })
}
