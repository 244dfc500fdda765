//! The ApolloApps and ApolloConfigs that a cluster has, which the commands must neither overwrite nor work against.

use anyhow::Result;
use apollo_api::{ApolloApp, ApolloConfig, ConfigPolicy, canonical_env};
use apollo_client::NamespacePath;
use config_operator::config::Record;
use kube::{ResourceExt, core::ObjectMeta};

use crate::cluster::{ALL_NAMESPACES, ApiError, Cluster, ignore_forbidden};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Default)]
pub struct Existing {
    /// The namespace in which printed manifests will be applied.
    pub namespace: String,
    /// The apps of that namespace.
    pub apps: Vec<ApolloApp>,
    /// The configs of every namespace, or only of that one if the user may not list the others.
    pub configs: Vec<ApolloConfig>,
}

impl Existing {
    pub async fn read(cluster: &Cluster) -> Result<Self> {
        let configs = match cluster.list_custom(ALL_NAMESPACES, "").await {
            Err(error) if ApiError::has_code(&error, ApiError::FORBIDDEN) => {
                ignore_forbidden(cluster.list_custom(&cluster.namespace, "").await)?
            }
            other => other?,
        };
        let apps = ignore_forbidden(cluster.list_custom(&cluster.namespace, "").await)?;
        Ok(Self { namespace: cluster.namespace.clone(), apps, configs })
    }

    pub fn own_configs(&self) -> impl Iterator<Item = &ApolloConfig> {
        self.configs.iter().filter(|config| config.metadata.namespace.as_ref() == Some(&self.namespace))
    }

    /// Returns the config of the ApolloApp named `app` that writes one Apollo namespace in one environment.
    pub fn config_for(&self, app: &str, env: &str, path: &NamespacePath) -> Option<&ApolloConfig> {
        let writes = |ApolloConfig { spec, status, .. }: &&ApolloConfig| {
            let its_env = spec.env.as_deref().map(canonical_env).or_else(|| status.as_ref()?.env.clone());
            spec.app_ref.name == app
                && its_env.as_deref() == Some(env)
                && spec.cluster().eq_ignore_ascii_case(&path.cluster)
                && spec.namespace_name().eq_ignore_ascii_case(&path.name)
                && spec.policy() != ConfigPolicy::Observe
        };
        self.own_configs().filter(writes).min_by_key(|config| config.creation_timestamp())
    }

    /// Returns the keys of an Apollo namespace that a config may have taken from a Secret. It reads no Secret, so the keys
    /// from that config's ConfigMaps are among them.
    pub fn keys_from_secrets(&self, env: &str, path: &NamespacePath) -> Vec<String> {
        let uses_secrets = |it: &&ApolloConfig| it.spec.data_from.iter().flatten().any(|it| it.secret_ref.is_some());
        let keys_of = |config: &ApolloConfig| {
            let Record { managed_keys, seeded_keys, .. } = Record::of(config.status.as_ref(), env, path);
            let is_inline = |key: &String| config.spec.data.as_ref().is_some_and(|data| data.contains_key(key));
            Vec::from_iter(managed_keys.into_iter().chain(seeded_keys).filter(|key| !is_inline(key)))
        };
        self.configs.iter().filter(uses_secrets).flat_map(keys_of).collect()
    }
}

/// Returns the metadata that a manifest needs to replace a live resource and take nothing away from it.
pub fn metadata_to_replace(live: &ObjectMeta) -> ObjectMeta {
    let mut annotations = live.annotations.clone().unwrap_or_default();
    annotations.remove(LAST_APPLIED);
    let annotations = Some(annotations).filter(|it| !it.is_empty());
    ObjectMeta { name: live.name.clone(), labels: live.labels.clone(), annotations, ..ObjectMeta::default() }
}
