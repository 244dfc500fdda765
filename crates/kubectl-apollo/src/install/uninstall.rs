//! `uninstall`: removes the operators, and never data.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Result, bail};
use apollo_api::{keys, names};
use apollo_workload::{Object, items};
use serde_json::Value;

use super::{DEFAULT_NAMESPACE, DEV_LABEL, bound_elsewhere, installer, is_part_of_operators, manifest, operators};
use crate::{
    cli::Uninstall,
    cluster::{
        APOLLO, Address, CONFIG_MAP, CRD, Cluster, DEPLOYMENT, ENVIRONMENT, EVERYWHERE, Kind, NAMESPACE, POD, PORTAL,
        selector,
    },
    console,
    wait::{self, Delay, Wait},
};

const LEASE: Kind = Kind("coordination.k8s.io/v1", "Lease");
/// What goes with an `Apollo`.
const DEPENDENT_KINDS: [Kind; 10] = [
    ENVIRONMENT,
    PORTAL,
    DEPLOYMENT,
    Kind("apps/v1", "StatefulSet"),
    Kind("batch/v1", "Job"),
    Kind("policy/v1", "PodDisruptionBudget"),
    Kind("v1", "Service"),
    Kind("v1", "Secret"),
    CONFIG_MAP,
    POD,
];

pub async fn uninstall(cluster: &Cluster, namespace: Option<&str>, args: &Uninstall) -> Result<()> {
    let timeout = args.patience.timeout;
    let running = operators(cluster).await?;
    let homes: BTreeSet<_> = running.iter().map(Object::namespace).collect();
    let listed = homes.iter().copied().collect::<Vec<_>>().join(" and ");
    let namespace = match namespace {
        Some(named) if !homes.is_empty() && !homes.contains(named) => {
            bail!("the operators are in {listed}, not in {named}")
        }
        Some(named) => named,
        None if homes.len() > 1 => bail!("there are operators in {listed}. Choose with -n"),
        None => homes.first().copied().unwrap_or(DEFAULT_NAMESPACE),
    };
    if let Some(tool) = running.iter().filter(|it| it.namespace() == namespace).find_map(installer) {
        bail!("{tool} installed the operators in {namespace}, so remove them with {tool}");
    }
    let wanted = manifest(namespace, None, None)?;
    let mut installed = Vec::new();
    for object in &wanted {
        let live = cluster.get(&Address::of(object)).await?;
        installed.extend(live.filter(|it| is_part_of_operators(it) && bound_elsewhere(it, namespace).is_none()));
    }
    // The namespace may hold volumes, and what belongs to no namespace may serve operators in another.
    let is_last = homes.iter().all(|home| *home == namespace);
    installed
        .retain(|it| Kind::of(it) != NAMESPACE && (is_last || !it.namespace().is_empty() || it["subjects"].is_array()));

    if args.all {
        for apollo in cluster.list(APOLLO, EVERYWHERE, DEV_LABEL).await? {
            remove_dev(cluster, &apollo, timeout).await?;
        }
    }
    let (crds, rest): (Vec<_>, Vec<_>) = installed.iter().partition(|it| Kind::of(it) == CRD);
    let (deployments, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|it| Kind::of(it) == DEPLOYMENT);
    remove_deployments(cluster, &deployments, timeout).await?;
    for live in &rest {
        cluster.delete(live).await?;
    }
    for crd in crds {
        if cluster.has_resources(crd).await? {
            let name = crd.name();
            console::warn(format!(
                "CRD {name} stays, and so do its resources and any pods. See: kubectl get -A {name}"
            ));
        } else {
            cluster.delete(crd).await?;
            wait::for_removal(cluster, &Address::of(crd), timeout).await?;
        }
    }
    match deployments.is_empty() && rest.is_empty() {
        true => console::print(format!("There are no operators in {namespace}.")),
        false => console::print(format!("Removed the operators. Their namespace {namespace} stays.")),
    }
}

/// The pods go before their permissions, so that they end cleanly.
async fn remove_deployments(cluster: &Cluster, deployments: &[&Value], timeout: Duration) -> Result<()> {
    for deployment in deployments {
        cluster.delete(deployment).await?;
    }
    for deployment in deployments {
        let (namespace, labels) = (deployment.namespace(), selector(&deployment["spec"]["selector"]["matchLabels"]));
        wait::for_pods_to_go(cluster, namespace, &labels, timeout).await?;
        if let Some(lease) = cluster.get(&LEASE.at(namespace, deployment.name())).await? {
            cluster.delete(&lease).await?;
        }
    }
    Ok(())
}

/// Waits for the dependents too: the garbage collector cannot finish once their owner's CRD is gone.
async fn remove_dev(cluster: &Cluster, apollo: &Value, timeout: Duration) -> Result<()> {
    let (address, demo) = (Address::of(apollo), names::demo(apollo.name()));
    let lasting = format!("{}={}", keys::INSTANCE_LABEL, names::label(&demo));
    let owners =
        [format!("Apollo/{}", apollo.name()), format!("ApolloEnvironment/{demo}"), format!("ApolloPortal/{demo}")];
    let is_going = |child: &&Value| {
        let owner = child.annotation(keys::OWNER_ANNOTATION);
        owners.iter().any(|it| owner == Some(it)) && !items(&child["metadata"]["ownerReferences"]).is_empty()
    };
    cluster.delete(apollo).await?;
    let mut wait = Wait::new(&address, timeout);
    for kind in DEPENDENT_KINDS {
        while let Some(child) =
            cluster.list(kind, apollo.namespace(), keys::INSTANCE_LABEL).await?.iter().find(is_going)
        {
            wait.pause(Delay::Working(format!("{} is being deleted", Address::of(child)))).await?;
        }
    }
    console::print(format!(
        "Removed {address}. Its volume and passwords stay for the next `init --dev`. To delete them:\n  kubectl -n {} \
         delete pvc,secret -l {lasting}",
        apollo.namespace(),
    ))
}
