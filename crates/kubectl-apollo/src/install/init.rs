//! The `init` command, which creates the objects that are missing and changes none that exist.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use apollo_api::{Apollo, ApolloPortal, ApolloSpec, Version, names};
use k8s_openapi::{
    api::{apps::v1::Deployment, core::v1::Namespace},
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    ResourceExt,
    core::{DynamicObject, ObjectMeta},
};

use super::{
    manifest::{self, DEFAULT_NAMESPACE},
    operators::{self, DEV_LABEL, bound_elsewhere, is_part_of_operators, package_manager},
};
use crate::{
    cli::InitArgs,
    cluster::{ApiError, Cluster},
    console, lenient,
    object_ref::ObjectRef,
    port_forward,
    resource::AnyResource,
    schema,
    wait::{self, NotReady, Poller},
};

const DEV_NAME: &str = "dev";
const DEV_ENV: &str = "DEV";

pub async fn init(cluster: &Cluster, namespace: Option<&str>, args: &InitArgs) -> Result<()> {
    let namespace = namespace.unwrap_or(DEFAULT_NAMESPACE);
    let desired = manifest::objects(namespace, args.image_registry.as_deref(), args.mirror.as_deref())?;
    // A second installation of the operators would compete with the first for the same resources.
    let is_foreign = |it: &&Deployment| it.namespace().as_deref() != Some(namespace) || package_manager(it).is_some();
    match operators::deployments(cluster).await?.iter().find(is_foreign) {
        Some(other) => {
            let place = other.namespace().unwrap_or_default();
            let tool = package_manager(other).map(|tool| format!(" by {tool}")).unwrap_or_default();
            console::warn(format!("The operators are already installed in {place}{tool}, and are left as they are."));
        }
        None => create_missing(cluster, namespace, &desired, args.wait.timeout).await?,
    }
    for deployment in operators::deployments(cluster).await? {
        let ObjectRef { namespace, name, .. } = ObjectRef::from_obj(&deployment);
        wait::for_deployment(cluster, &namespace, &name, args.wait.timeout)
            .await
            .context("the operators do not start (to change --image-registry, run `kubectl apollo uninstall` first)")?;
    }
    console::print("The operators are ready.")?;
    if args.dev { create_dev(cluster, args).await } else { Ok(()) }
}

async fn create_missing(
    cluster: &Cluster,
    namespace: &str,
    desired: &[DynamicObject],
    timeout: Duration,
) -> Result<()> {
    let (mut missing, mut present) = (Vec::new(), Vec::new());
    for object in desired {
        let reference = ObjectRef::from_dynamic(object);
        let Some(live) = cluster.get_dynamic(&reference).await? else {
            missing.push(object);
            continue;
        };
        let may_be_shared = reference.is::<Namespace>() || reference.is::<CustomResourceDefinition>();
        if live.metadata.deletion_timestamp.is_some() {
            wait::for_deletion(cluster, &reference, timeout).await?;
            missing.push(object);
        } else if let Some(other) = bound_elsewhere(&live, namespace) {
            bail!("{reference} is left from operators in {other}. Run `kubectl apollo uninstall -n {other}` first");
        } else if !may_be_shared && !is_part_of_operators(&live) {
            bail!("{reference} exists and does not belong to the operators. Nothing was changed");
        } else if !reference.is::<Namespace>() {
            present.push(reference);
        }
    }
    if missing.is_empty() {
        console::warn(format!("The operators are already installed in {namespace}, and are left as they are."));
        return Ok(());
    }
    // The CRDs are created first, so an interrupted `init` never leaves a controller without them.
    let lacks_crd = missing.iter().any(|object| ObjectRef::from_dynamic(object).is::<CustomResourceDefinition>());
    let lacks_controller = missing.iter().any(|object| ObjectRef::from_dynamic(object).is::<Deployment>());
    if lacks_crd && lacks_controller && present.iter().any(ObjectRef::is::<Deployment>) {
        console::warn(format!(
            "Older operators are installed in {namespace}, and are left as they are. To upgrade them, apply the newer \
             install.yaml."
        ));
        return Ok(());
    }
    if !present.is_empty() {
        let present: Vec<_> = present.iter().map(ToString::to_string).collect();
        console::warn(format!("These objects already exist, and are left as they are: {}.", present.join(", ")));
    }
    console::note(format!("Installing the operators in {namespace}."));
    for object in missing {
        let reference = ObjectRef::from_dynamic(object);
        // An operator that started before its CRDs were served would back off, which delays the installation.
        if reference.is::<Deployment>() {
            wait_for_crds(cluster, timeout).await?;
        }
        cluster.create(object).await.with_context(|| format!("cannot create {reference}"))?;
    }
    wait_for_crds(cluster, timeout).await
}

async fn wait_for_crds(cluster: &Cluster, timeout: Duration) -> Result<()> {
    let mut poller = Poller::new("the CRDs", timeout);
    for types in schema::types() {
        while cluster.is_namespaced(&types).await?.is_none() {
            poller.tick(NotReady::Progressing(format!("{} is not served yet", types.kind))).await?;
        }
    }
    Ok(())
}

async fn create_dev(cluster: &Cluster, args: &InitArgs) -> Result<()> {
    let namespace = &args.data_plane_namespace;
    if cluster.get_namespace(namespace).await?.is_none() {
        let metadata = ObjectMeta { name: Some(namespace.clone()), ..ObjectMeta::default() };
        cluster.create(&Namespace { metadata, ..Namespace::default() }).await?;
    }
    let desired = dev_apollo(namespace, args.apollo_version.unwrap_or(Version::LATEST));
    let reference = ObjectRef::from_obj(&desired);
    match cluster.create(&desired).await {
        Ok(_) => console::note(format!("Created {reference}.")),
        Err(error) if ApiError::has_code(&error, ApiError::CONFLICT) => {
            console::warn(format!("{reference} is already there, and is left as it is."))
        }
        Err(error) => return Err(error),
    }
    let mut poller = Poller::new(&reference, args.wait.timeout);
    let apollo: Apollo = loop {
        let live = cluster.get_existing(&reference).await?;
        match wait::check_resource(&AnyResource::parse(&live)?) {
            Some(state) => poller.tick(state).await?,
            None => break lenient::parse(&live)?,
        }
    };
    let status = apollo.status.unwrap_or_default();
    let portal =
        cluster.get_existing(&ObjectRef::namespaced::<ApolloPortal>(namespace, &names::demo(DEV_NAME))).await?;
    console::print(format!(
        "Apollo {} is ready. Apps in the cluster find it at {}.\nOpen its portal:\n  kubectl apollo open {DEV_NAME} -n \
         {namespace}\n{}",
        status.version.unwrap_or_default(),
        status.meta_server_url.unwrap_or_default(),
        port_forward::login_help(&lenient::parse(&portal)?),
    ))
}

fn dev_apollo(namespace: &str, version: Version) -> Apollo {
    let version = version.to_string().as_str().into();
    let spec = ApolloSpec { version, env: DEV_ENV.into(), count: Some(1), http: None, ingress: None, gateway: None };
    let mut apollo = Apollo::new(DEV_NAME, spec);
    apollo.metadata.namespace = Some(namespace.into());
    apollo.labels_mut().insert(DEV_LABEL.into(), "true".into());
    apollo
}
