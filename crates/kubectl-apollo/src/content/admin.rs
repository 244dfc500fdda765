//! Reaches an environment's admin service from the user's machine.

use std::{net::Ipv4Addr, ops::Deref};

use anyhow::{Context, Result, bail};
use apollo_api::{ApolloApp, ApolloEnvironment, canonical_env, keys, names, text::without_trailing_slash};
use apollo_client::{AdminService, Http};
use apollo_workload::{Role, SecretData};
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::ResourceExt;
use tokio::{net::TcpListener, task::JoinSet};

use crate::{cluster::Cluster, console, object_ref::ObjectRef, port_forward};

/// A client of an admin service. Dropping it closes the forwarded port.
pub struct Admin {
    pub environment: ApolloEnvironment,
    /// The name by which Apollo knows the environment, such as PRO.
    pub env: String,
    service: AdminService,
    _forwarder: JoinSet<()>,
}

impl Admin {
    pub async fn connect(cluster: &Cluster, environment: ApolloEnvironment) -> Result<Self> {
        let reference = ObjectRef::from_obj(&environment);
        let needs = || {
            format!(
                "this command needs the right to read Secrets, list pods and forward ports in namespace {}",
                reference.namespace
            )
        };
        let secret = cluster
            .get::<Secret>(&reference.namespace, &names::admin_token(&reference.name))
            .await
            .with_context(needs)?;
        let secret = secret.as_ref().map(SecretData::of).unwrap_or_default();
        let token = secret.get(keys::TOKEN).with_context(|| format!("{reference} has no admin token yet"))?;
        let pod = port_forward::ready_pod(cluster, &reference, Role::Admin).await?;

        let (listener, pods) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, cluster.api::<Pod>(&reference.namespace));
        let context_path =
            environment.spec.admin_service.as_ref().and_then(|it| it.http.as_ref()?.context_path.as_deref());
        let base =
            format!("http://{}{}", listener.local_addr()?, without_trailing_slash(context_path.unwrap_or_default()));
        let mut forwarder = JoinSet::new();
        forwarder.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((connection, _)) = listener.accept().await {
                let (pods, pod) = (pods.clone(), pod.clone());
                connections.spawn(async move {
                    let forwarded = port_forward::forward(&pods, &pod, Role::Admin, connection).await;
                    forwarded.unwrap_or_else(|error| console::warn(format!("{error:#}")));
                });
            }
        });
        let service = AdminService::new(Http::default(), base, token.into());
        Ok(Self { env: canonical_env(&environment.spec.env), environment, service, _forwarder: forwarder })
    }
}

impl Deref for Admin {
    type Target = AdminService;

    fn deref(&self) -> &AdminService {
        &self.service
    }
}

/// Returns the environments that an app's spec names.
pub fn environment_refs(app: &ApolloApp) -> Vec<ObjectRef> {
    let (home, references) = (app.namespace().unwrap_or_default(), app.spec.apollo_env_ref.iter());
    references
        .map(|it| ObjectRef::namespaced::<ApolloEnvironment>(it.namespace.as_ref().unwrap_or(&home), &it.name))
        .collect()
}

pub async fn get_environment(cluster: &Cluster, reference: &ObjectRef) -> Result<ApolloEnvironment> {
    cluster
        .get_custom(&reference.namespace, &reference.name)
        .await?
        .with_context(|| format!("{reference} does not exist"))
}

/// Returns the one of an app's environments that Apollo knows as `env`. Without a name, it returns the app's only one.
pub async fn environment_of(cluster: &Cluster, app: &ApolloApp, env: Option<&str>) -> Result<ApolloEnvironment> {
    let (references, title, mut others) = (environment_refs(app), ObjectRef::from_obj(app), Vec::new());
    let Some(wanted) = env.map(canonical_env) else {
        let [only] = references.as_slice() else { bail!("{title} has several environments. Set spec.env") };
        return get_environment(cluster, only).await;
    };
    for reference in &references {
        // A user who may not read one of the environments can still work with the others.
        match get_environment(cluster, reference).await {
            Ok(environment) if canonical_env(&environment.spec.env) == wanted => return Ok(environment),
            Ok(environment) => others.push(canonical_env(&environment.spec.env)),
            Err(error) => others.push(format!("one that cannot be read ({error})")),
        }
    }
    bail!("{title} has no environment {wanted}, only {}", others.join(", "))
}
