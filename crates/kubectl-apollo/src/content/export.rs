//! The `export` command, which prints an existing Apollo's apps as manifests.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use apollo_api::{ApolloEnvironment, text::matches_wildcard};

use super::{admin::Admin, existing::Existing, manifests::Manifests, snapshot::Snapshot};
use crate::{cli::ExportArgs, cluster::Cluster, console, environments, object_ref::ObjectRef};

pub async fn export(cluster: &Cluster, args: &ExportArgs) -> Result<()> {
    let admins = connect(cluster, &args.environments).await?;
    let mut apps = BTreeMap::<_, Vec<_>>::new();
    for admin in &admins {
        let failed = || format!("cannot read {}", ObjectRef::from_obj(&admin.environment));
        let mut found = admin.apps().await.with_context(failed)?;
        found.retain(|app| args.apps.is_empty() || args.apps.iter().any(|it| matches_wildcard(it, &app.app_id)));
        console::note(format!("Reading {} app(s) from {}.", found.len(), admin.env));
        for app in found {
            let snapshots = apps.entry(app.app_id.clone()).or_default();
            snapshots.push((&admin.environment, Snapshot::read(admin, app).await.with_context(failed)?));
        }
    }
    if let Some(pattern) = args.apps.iter().find(|it| !apps.keys().any(|id| matches_wildcard(it, id))) {
        bail!("there is no app {pattern}");
    }
    let mut manifests = Manifests::new(args.policy, args.secrets, Existing::read(cluster).await?);
    apps.values().for_each(|snapshots| manifests.add_app(snapshots));
    manifests.warnings.iter().for_each(console::warn);
    if manifests.exposed_secrets > 0 {
        let count = manifests.exposed_secrets;
        console::warn(format!(
            "{count} value(s) look secret. Before you commit them, see whether --secrets suits you."
        ));
    }
    console::print_objects(&manifests.objects, args.output)
}

async fn connect(cluster: &Cluster, names: &[String]) -> Result<Vec<Admin>> {
    let mut found = Vec::new();
    for name in names {
        found.push(environments::find(cluster, Some(name)).await?);
    }
    if names.is_empty() {
        found = cluster.list_custom::<ApolloEnvironment>(&cluster.namespace, "").await?;
    }
    if found.is_empty() {
        bail!("namespace {} has no ApolloEnvironment. Name one as NAMESPACE/NAME", cluster.namespace);
    }
    let mut admins = Vec::<Admin>::new();
    for environment in found {
        let admin = Admin::connect(cluster, environment).await?;
        if admins.iter().any(|other| other.env == admin.env) {
            bail!(
                "two of the environments are named {}, and an app can have only one of them. Export them one at a time",
                admin.env
            );
        }
        admins.push(admin);
    }
    Ok(admins)
}
