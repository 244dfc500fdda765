//! What one environment publishes for one app, as its admin service or a backup has it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use apollo_api::stored_namespace_name;
use apollo_client::{AdminService, App, AppNamespace, NamespacePath, Values};

#[derive(Default)]
pub struct Snapshot {
    pub app: App,
    pub clusters: Vec<String>,
    /// The namespaces that the app defines.
    pub namespaces: Vec<AppNamespace>,
    /// The active release of each namespace that has one. Gray releases and drafts are not among them.
    pub releases: BTreeMap<NamespacePath, Values>,
}

impl Snapshot {
    pub async fn read(admin: &AdminService, app: App) -> Result<Self> {
        let (id, mut releases) = (&app.app_id, BTreeMap::new());
        let clusters = admin.clusters(id).await?;
        for cluster in &clusters {
            for name in admin.namespaces(id, cluster).await? {
                let path = NamespacePath { app: id.clone(), cluster: cluster.clone(), name };
                releases.extend(admin.active_release(&path).await?.map(|release| (path, release.values)));
            }
        }
        Ok(Self { namespaces: admin.app_namespaces(id).await?, clusters, releases, app })
    }

    /// Drops the releases of all but the named Apollo namespaces, unless none is named.
    pub fn keep_only(&mut self, names: &[String]) -> Result<()> {
        let is_named = |name: &str, path: &NamespacePath| stored_namespace_name(name).eq_ignore_ascii_case(&path.name);
        if let Some(name) = names.iter().find(|name| !self.releases.keys().any(|path| is_named(name, path))) {
            let released = Vec::from_iter(BTreeSet::from_iter(self.releases.keys().map(|path| path.name.as_str())));
            bail!(
                "app {} has no release of namespace {name} to copy. It has: {}",
                self.app.app_id,
                released.join(", ")
            );
        }
        self.releases.retain(|path, _| names.is_empty() || names.iter().any(|name| is_named(name, path)));
        Ok(())
    }
}
