//! What an `ApolloApp` asks of each of its environments, once its spec is known to be valid.

use std::collections::HashSet;

use apollo_api::{
    ApolloApp, AppOrganization, AppOwner, DEFAULT_CLUSTER, DEFAULT_NAMESPACE, NamespaceFormat, Problem, names,
    stored_namespace_name,
};
use apollo_client::AppNamespace;
use operator_kit::Metadata;

#[derive(Clone, Debug, Default)]
pub struct DesiredApp {
    pub id: String,
    /// The name under which the resource writes to Apollo.
    pub author: String,
    pub adopts: bool,
    /// What is `None` here is left as it is in an app that exists.
    pub name: Option<String>,
    pub owner: Option<AppOwner>,
    pub organization: Option<AppOrganization>,
    /// The clusters besides `default`.
    pub clusters: Vec<String>,
    /// The namespaces besides `application`.
    pub namespaces: Vec<AppNamespace>,
}

impl DesiredApp {
    pub fn validate(app: &ApolloApp) -> Result<Self, Problem> {
        let spec = &app.spec;
        let mut clusters = spec.clusters.clone().unwrap_or_default();
        let mut namespaces = Vec::new();
        for namespace in spec.namespaces.iter().flatten() {
            let name = stored_namespace_name(&namespace.name);
            let (format, is_public) = (NamespaceFormat::of(name).name().into(), namespace.public == Some(true));
            if is_public && name.eq_ignore_ascii_case(DEFAULT_NAMESPACE) {
                return Err(Problem::invalid_spec(
                    "The namespace `application` cannot be public. Choose another name.",
                ));
            }
            namespaces.push(AppNamespace { name: name.into(), format, is_public });
        }
        require_distinct("clusters", clusters.iter())?;
        require_distinct("namespaces", namespaces.iter().map(|namespace| &namespace.name))?;
        clusters.retain(|name| !name.eq_ignore_ascii_case(DEFAULT_CLUSTER));
        namespaces.retain(|namespace| !namespace.name.eq_ignore_ascii_case(DEFAULT_NAMESPACE));
        Ok(Self {
            id: app.app_id()?.into(),
            author: names::author(app.metadata.namespace(), app.metadata.name()),
            adopts: spec.adopt == Some(true),
            name: spec.display_name.clone(),
            owner: spec.owner.clone(),
            organization: spec.organization.clone(),
            clusters,
            namespaces,
        })
    }
}

fn require_distinct<'a>(field: &str, mut names: impl Iterator<Item = &'a String>) -> Result<(), Problem> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(name.to_lowercase())) {
        None => Ok(()),
        Some(name) => Err(Problem::invalid_spec(format!(
            "spec.{field} has {name} twice. Apollo does not tell apart names that differ only in case."
        ))),
    }
}
