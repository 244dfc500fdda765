//! Decides which of several resources manages an app or an Apollo namespace that they all claim.

use apollo_api::{ApolloApp, ApolloConfig};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use operator_kit::Metadata;

/// A resource's place among its rivals. The lowest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Seniority<'a> {
    created: Option<&'a Time>,
    /// Creation times are in whole seconds. Of two from the same second, the one that is already at work goes on.
    is_idle: bool,
    namespace: &'a str,
    name: &'a str,
}

impl<'a> Seniority<'a> {
    pub fn of(resource: &'a ObjectMeta, is_at_work: bool) -> Self {
        let (namespace, name) = (resource.namespace(), resource.name());
        Self { created: resource.creation_timestamp.as_ref(), is_idle: !is_at_work, namespace, name }
    }
}

/// The value by which the cache indexes an app. MySQL compares names without case, so this does too.
pub fn app_key(app: &ApolloApp) -> Option<String> {
    app.app_id().ok().map(str::to_lowercase)
}

/// The value by which the cache indexes a config. It leaves out the environment, which a spec need not name.
pub fn config_key(ApolloConfig { metadata, spec, .. }: &ApolloConfig) -> String {
    [metadata.namespace(), &spec.app_ref.name, spec.cluster(), spec.namespace_name()].join("/").to_lowercase()
}
