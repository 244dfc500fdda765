//! The `status` command, which shows each resource, whether it is ready, and if it is not, why and what to do.

mod entry;
mod outage;
mod tree;

use anyhow::Result;
use apollo_api::{ApolloApp, ApolloConfig, ApolloConfigMirror, ApolloEnvironment};
use kube::core::TypeMeta;
use serde_json::json;

use self::{entry::Entry, tree::Observed};
use crate::{
    cli::StatusArgs,
    cluster::{ALL_NAMESPACES, ApiError, Cluster, ignore_forbidden},
    console,
    install::operators,
    resource::AnyResource,
    schema, wait,
};

pub async fn status(cluster: &Cluster, args: &StatusArgs) -> Result<()> {
    let namespace = if args.all_namespaces { ALL_NAMESPACES } else { &cluster.namespace };
    let observed = observe(cluster, namespace).await?;
    let operators = operator_entries(cluster).await?;
    let entries = observed.entries();
    if let Some(format) = args.output {
        return console::print_value(&json!({"operators": operators, "resources": entries}), format);
    }
    if operators.as_ref().is_some_and(Vec::is_empty) {
        console::print("No operators are installed. `kubectl apollo init` installs them.")?;
    }
    for entry in operators.iter().flatten().filter(|operator| operator.ready != Some(true)).chain(&entries) {
        console::print(entry.lines().join("\n"))?;
    }
    if entries.is_empty() {
        console::note(match namespace {
            ALL_NAMESPACES => "There is no Apollo in the cluster. `kubectl apollo init --dev` makes one.".into(),
            _ => format!("There is no Apollo in namespace {namespace}. -A shows every namespace."),
        });
    }
    Ok(())
}

async fn observe(cluster: &Cluster, namespace: &str) -> Result<Observed> {
    let mut observed = Observed::default();
    for types in schema::types() {
        let listed = cluster.list_dynamic(&types, namespace, "").await;
        // A role that was written for the other kinds is still enough to see those.
        let is_optional = [
            TypeMeta::resource::<ApolloApp>,
            TypeMeta::resource::<ApolloConfig>,
            TypeMeta::resource::<ApolloConfigMirror>,
        ]
        .iter()
        .any(|kind| kind() == types);
        for object in if is_optional { ignore_forbidden(listed)? } else { listed? } {
            let resource = AnyResource::parse(&object)?;
            if resource.is_content() { &mut observed.content } else { &mut observed.resources }.push(resource);
        }
    }
    for environment in observed.resources.iter().flat_map(tree::portal_environments) {
        if let (Some(other), Some(name)) = (&environment.namespace, &environment.name)
            && ![ALL_NAMESPACES, other].contains(&namespace)
            && let Some(found) = ignore_forbidden(cluster.get_custom::<ApolloEnvironment>(other, name).await)?
        {
            observed.environments_elsewhere.push(AnyResource::Environment(found.into()));
        }
    }
    Ok(observed)
}

/// Returns an entry for each operator, or `None` if the user is not allowed to list their Deployments.
async fn operator_entries(cluster: &Cluster) -> Result<Option<Vec<Entry>>> {
    let deployments = match operators::deployments(cluster).await {
        Err(error) if ApiError::has_code(&error, ApiError::FORBIDDEN) => return Ok(None),
        other => other?,
    };
    let mut entries = Vec::new();
    for deployment in deployments {
        let state = ignore_forbidden(wait::check_deployment(cluster, &deployment).await)?;
        entries.push(tree::operator_entry(&deployment, state));
    }
    Ok(Some(entries))
}
