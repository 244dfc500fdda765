//! The list of objects that the runs of a template have created.
//!
//! The list is stored in a ConfigMap, so that `stop` needs neither the template nor the apps' folders.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use apollo_api::text::digest;
use k8s_openapi::{
    api::core::v1::ConfigMap, apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    ResourceExt,
    core::{DynamicObject, ObjectMeta},
};
use serde_json::Value;

use crate::{cluster::Cluster, console, object_ref::ObjectRef, wait};

/// The label on every object that a run creates. Its value is a digest of the template's path.
pub const RUN_LABEL: &str = "k8s.apolloconfig.com/run";
/// Objects of these kinds are never deleted, because they may hold data.
const RETAINED_KINDS: [&str; 3] = ["Namespace", "PersistentVolume", "PersistentVolumeClaim"];
/// The ConfigMap key that holds the template's path.
const TEMPLATE_KEY: &str = "template";
/// The ConfigMap key that holds a JSON list of [`ObjectRef`]s.
const OBJECTS_KEY: &str = "objects";

pub struct Inventory<'a> {
    cluster: &'a Cluster,
    template: PathBuf,
    /// The value of [`RUN_LABEL`] for this template.
    pub id: String,
}

impl<'a> Inventory<'a> {
    pub fn new(cluster: &'a Cluster, template: &Path) -> Result<Self> {
        let template = resolve_links(&std::path::absolute(template)?);
        Ok(Self { cluster, id: digest(template.as_os_str().as_encoded_bytes()), template })
    }

    pub fn selector(&self) -> String {
        format!("{RUN_LABEL}={}", self.id)
    }

    /// Returns whether a run of this template created the object.
    pub fn owns(&self, live: &DynamicObject) -> bool {
        self.is_label_of(live.labels())
    }

    pub fn is_label_of(&self, labels: &BTreeMap<String, String>) -> bool {
        labels.get(RUN_LABEL) == Some(&self.id)
    }

    /// Fails if the object exists and this template did not create it, or if the API server would reject it.
    pub async fn dry_run(&self, reference: &ObjectRef, object: &Value) -> Result<()> {
        if let Some(live) = self.cluster.get_dynamic(reference).await?.filter(|live| !self.owns(live)) {
            match self.template_of(&live).await? {
                Some(other) => {
                    bail!("{reference} belongs to another run. End that with `kubectl apollo stop -f {other}`")
                }
                None => bail!("{reference} exists, and this template did not make it. Delete it, or use another name"),
            }
        }
        self.cluster.dry_run_apply(object).await
    }

    /// Returns the path of the template whose run created the object, if that run still has an inventory.
    pub async fn template_of(&self, live: &DynamicObject) -> Result<Option<String>> {
        let Some(id) = live.labels().get(RUN_LABEL) else { return Ok(None) };
        self.read_key(id, TEMPLATE_KEY).await
    }

    /// Returns the stored objects, or `None` if the template is not running.
    pub async fn read(&self) -> Result<Option<Vec<ObjectRef>>> {
        let Some(objects) = self.read_key(&self.id, OBJECTS_KEY).await? else { return Ok(None) };
        serde_json::from_str(&objects).with_context(|| format!("cannot read {}", self.config_map(&self.id)))
    }

    pub async fn write(&self, objects: &[ObjectRef]) -> Result<()> {
        let ObjectRef { name, namespace, .. } = self.config_map(&self.id);
        let metadata = ObjectMeta {
            name: Some(name),
            namespace: Some(namespace),
            labels: Some(BTreeMap::from([(RUN_LABEL.into(), self.id.clone())])),
            ..ObjectMeta::default()
        };
        let data = BTreeMap::from([
            (TEMPLATE_KEY.into(), self.template.to_string_lossy().into()),
            (OBJECTS_KEY.into(), serde_json::to_string(objects)?),
        ]);
        self.cluster.apply(&ConfigMap { metadata, data: Some(data), ..ConfigMap::default() }).await
    }

    /// Deletes the given objects in reverse order, and returns those that it deleted. An object is kept if this
    /// template did not create it, or if it may hold data.
    pub async fn prune(&self, objects: &[ObjectRef]) -> Result<Vec<ObjectRef>> {
        let mut deleted = Vec::new();
        for reference in objects.iter().rev() {
            let Some(live) = self.cluster.get_dynamic(reference).await?.filter(|it| self.owns(it)) else { continue };
            if RETAINED_KINDS.contains(&reference.types.kind.as_str())
                || (reference.is::<CustomResourceDefinition>()
                    && self.cluster.has_resources(&live.clone().try_parse()?).await?)
            {
                console::note(format!("Kept {reference}, which may hold data."));
            } else {
                self.cluster.delete(&live).await?;
                console::note(format!("Deleted {reference}."));
                deleted.push(reference.clone());
            }
        }
        Ok(deleted)
    }

    /// Removes the run's objects and then the inventory. Returns `false` if the template was not running.
    pub async fn stop(&self, timeout: Duration) -> Result<bool> {
        let Some(objects) = self.read().await? else { return Ok(false) };
        for reference in self.prune(&objects).await? {
            wait::for_deletion(self.cluster, &reference, timeout).await?;
        }
        wait::for_pod_deletion(self.cluster, &self.cluster.namespace, &self.selector(), timeout).await?;
        if let Some(config_map) = self.cluster.get_dynamic(&self.config_map(&self.id)).await? {
            self.cluster.delete(&config_map).await?;
        }
        Ok(true)
    }

    /// Reads one key from the ConfigMap of the run `id`. Returns `None` only if there is no such ConfigMap.
    async fn read_key(&self, id: &str, key: &str) -> Result<Option<String>> {
        let ObjectRef { namespace, name, .. } = self.config_map(id);
        let config_map = self.cluster.get::<ConfigMap>(&namespace, &name).await?;
        Ok(config_map.map(|it| it.data.unwrap_or_default().remove(key).unwrap_or_default()))
    }

    fn config_map(&self, id: &str) -> ObjectRef {
        ObjectRef::namespaced::<ConfigMap>(&self.cluster.namespace, &format!("apollo-run-{id}"))
    }
}

/// Resolves the symbolic links in the part of a path that still exists, and keeps the rest as it is.
fn resolve_links(path: &Path) -> PathBuf {
    let by_parent = || Some(resolve_links(path.parent()?).join(path.file_name()?));
    path.canonicalize().ok().or_else(by_parent).unwrap_or_else(|| path.to_owned())
}
