//! What is to be published in one Apollo namespace, and in whose name.

use apollo_api::{ApolloConfig, ConfigPolicy, names};
use apollo_client::{NamespacePath, Values};
use operator_kit::Metadata;

/// These follow the author's name under the policies Seed and Enforce. What those policies seeded or deleted is people's,
/// so a later Merge must not take it for its own.
const SEED_SUFFIX: &str = "#seed";
const ENFORCE_SUFFIX: &str = "#enforce";

#[derive(Clone, Debug, Default)]
pub struct DesiredConfig {
    pub path: NamespacePath,
    /// The listed keys and their values.
    pub values: Values,
    pub policy: ConfigPolicy,
    /// The name that Apollo stores with what is written, without the suffix of a policy.
    pub identity: String,
    /// The spec's generation. A later one may publish what a person has rolled back.
    pub generation: i64,
    pub release_name: String,
    pub release_comment: String,
}

impl DesiredConfig {
    pub fn new(config: &ApolloConfig, app_id: &str, values: Values) -> Self {
        let (spec, namespace, name) = (&config.spec, config.metadata.namespace(), config.metadata.name());
        let generation = config.metadata.generation.unwrap_or_default();
        Self {
            path: NamespacePath {
                app: app_id.into(),
                cluster: spec.cluster().into(),
                name: spec.namespace_name().into(),
            },
            values,
            policy: spec.policy(),
            identity: names::author(namespace, name),
            generation,
            release_name: format!("{name:.40}-{generation}"),
            release_comment: format!("Published by ApolloConfig {namespace}/{name}"),
        }
    }

    /// The name under which this policy writes.
    pub fn author(&self) -> String {
        match self.policy {
            ConfigPolicy::Seed => format!("{}{SEED_SUFFIX}", self.identity),
            ConfigPolicy::Enforce => format!("{}{ENFORCE_SUFFIX}", self.identity),
            ConfigPolicy::Merge | ConfigPolicy::Observe => self.identity.clone(),
        }
    }

    /// Whether this resource wrote a row, under any policy.
    pub fn is_author_of(&self, author: &str) -> bool {
        author.split('#').next() == Some(&self.identity)
    }
}
