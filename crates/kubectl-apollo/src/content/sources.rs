//! Reads the ConfigMaps and Secrets that a config's `dataFrom` names.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use apollo_api::ApolloConfig;
use config_operator::config::{Content, SourceData, SourceName};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::ResourceExt;
use serde_json::from_value;

use crate::{cluster::Cluster, console, inputs::altered_entries, object_ref::ObjectRef, yaml::File};

/// The sources in a user's files, by namespace and name. They take the place of those in the cluster.
#[derive(Default)]
pub struct Sources(BTreeMap<(String, SourceName), SourceData>);

impl Sources {
    pub fn in_files(files: &[File], default_namespace: &str) -> Result<Self> {
        let mut sources = BTreeMap::new();
        for (file, node) in files.iter().flat_map(|file| file.objects().into_iter().map(move |node| (file, node))) {
            let json = node.to_json();
            let reference = ObjectRef::from_json(&json);
            let (name, data) = match &reference {
                it if it.is::<ConfigMap>() => {
                    (SourceName::ConfigMap(it.name.clone()), from_value::<ConfigMap>(json).map(Into::into))
                }
                it if it.is::<Secret>() => {
                    (SourceName::Secret(it.name.clone()), from_value::<Secret>(json).map(Into::into))
                }
                _ => continue,
            };
            let maps = ["data", "stringData"].into_iter().filter_map(|field| node.get(field));
            console::fail_if_any(maps.flat_map(|map| altered_entries(file, map)).collect())?;
            // serde's message is dropped, because it quotes the value.
            let data = data.ok().with_context(|| {
                file.at(node, format!("{name} is malformed. Quote every value, and use base64 in a Secret's `data`"))
            })?;
            let namespace = if reference.namespace.is_empty() { default_namespace.into() } else { reference.namespace };
            sources.insert((namespace, name), data);
        }
        Ok(Self(sources))
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &String> {
        self.0.keys().map(|(namespace, _)| namespace)
    }

    pub fn are_used_by(&self, config: &ApolloConfig) -> bool {
        SourceName::all(&config.spec)
            .into_iter()
            .any(|name| self.0.contains_key(&(config.namespace().unwrap_or_default(), name)))
    }

    /// Returns all that a config lists.
    pub async fn content(&self, cluster: &Cluster, config: &ApolloConfig) -> Result<Content> {
        let (namespace, mut found) = (config.namespace().unwrap_or_default(), BTreeMap::new());
        for source in SourceName::all(&config.spec) {
            let data = match (self.0.get(&(namespace.clone(), source.clone())), &source) {
                (Some(data), _) => Some(data.clone()),
                (None, SourceName::ConfigMap(name)) => {
                    cluster.get::<ConfigMap>(&namespace, name).await?.map(Into::into)
                }
                (None, SourceName::Secret(name)) => cluster.get::<Secret>(&namespace, name).await?.map(Into::into),
            };
            found.extend(data.map(|data| (source, data)));
        }
        Content::gather(&config.spec, &found).map_err(|problem| anyhow!(problem))
    }
}
