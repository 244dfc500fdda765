//! Finds the environment that a user means by a name.

use anyhow::{Result, bail};
use apollo_api::{ApolloEnvironment, canonical_env, names};
use kube::ResourceExt;

use crate::cluster::Cluster;

/// Finds `NAME` or `NAMESPACE/NAME`. Without a name, it finds the namespace's only environment.
pub async fn find(cluster: &Cluster, named: Option<&str>) -> Result<ApolloEnvironment> {
    let (namespace, wanted) = match named.and_then(|named| named.split_once('/')) {
        Some((namespace, name)) => (namespace, Some(name)),
        None => (cluster.namespace.as_str(), named),
    };
    let all = cluster.list_custom::<ApolloEnvironment>(namespace, "").await?;
    let known = all.iter().map(ResourceExt::name_any).collect::<Vec<_>>().join(", ");
    match (choose(&all, wanted).as_slice(), wanted) {
        ([only], _) => Ok((*only).clone()),
        _ if all.is_empty() => bail!("namespace {namespace} has no ApolloEnvironment. Name one as NAMESPACE/NAME"),
        ([], Some(wanted)) => bail!("namespace {namespace} has no environment {wanted}, only {known}"),
        _ => bail!("several environments of namespace {namespace} fit. Name one of {known}"),
    }
}

/// Returns the environments that match `wanted` best. A match on the resource's name comes first, then a match on the
/// name of its `Apollo`, and then a match on `spec.env`.
pub fn choose<'a>(candidates: &'a [ApolloEnvironment], wanted: Option<&str>) -> Vec<&'a ApolloEnvironment> {
    let Some(wanted) = wanted else { return candidates.iter().collect() };
    let rank = |it: &ApolloEnvironment| {
        let has_env = canonical_env(&it.spec.env) == canonical_env(wanted);
        [it.name_any() == wanted, it.name_any() == names::demo(wanted), has_env].iter().position(|fits| *fits)
    };
    let best = candidates.iter().filter_map(rank).min();
    candidates.iter().filter(|it| best.is_some() && rank(it) == best).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_beats_an_env() {
        let all = [("a", "DEV"), ("dev-demo", "DEV"), ("b", "PRO")];
        let all = all.map(|(name, env)| json!({"metadata": {"name": name}, "spec": {"version": "2.5", "env": env}}));
        let all = all.map(|json| serde_json::from_value(json).unwrap());
        let chosen =
            |wanted| choose(&all, Some(wanted)).into_iter().map(ResourceExt::name_any).collect::<Vec<_>>().join(" ");
        assert_eq!(["a", "dev", "DEV", "prod", "uat"].map(chosen), ["a", "dev-demo", "a dev-demo", "b", ""]);
    }
}
