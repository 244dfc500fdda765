//! Finds the environment that an app reads its configuration from.

use anyhow::{Result, bail};
use apollo_api::{Apollo, ApolloEnvironment, names};

use super::template::App;
use crate::{
    cluster::{ALL_NAMESPACES, Cluster, ignore_forbidden},
    environments::choose,
    install::operators::DEV_LABEL,
    object_ref::ObjectRef,
};

pub async fn find(cluster: &Cluster, app: &App) -> Result<ApolloEnvironment> {
    let (namespace, wanted) = match app.environment.as_deref().and_then(|named| named.split_once('/')) {
        Some((namespace, name)) => (namespace, Some(name)),
        None => (cluster.namespace.as_str(), app.environment.as_deref()),
    };
    let mut candidates = cluster.list_custom::<ApolloEnvironment>(namespace, "").await?;
    // Only the environment of `init --dev` is taken from another namespace by default. Any other might be production.
    if candidates.is_empty() && namespace == cluster.namespace {
        for apollo in ignore_forbidden(cluster.list_custom::<Apollo>(ALL_NAMESPACES, DEV_LABEL).await)? {
            let ObjectRef { namespace, name, .. } = ObjectRef::from_obj(&apollo);
            candidates.extend(cluster.get_custom(&namespace, &names::demo(&name)).await?);
        }
    }
    let location = &app.location;
    let titles = candidates.iter().map(ObjectRef::from_obj).map(|it| format!("{}/{}", it.namespace, it.name));
    let titles = titles.collect::<Vec<_>>().join(", ");
    match (choose(&candidates, wanted).as_slice(), wanted) {
        ([only], _) if only.status.as_ref().is_some_and(|it| it.meta_server_url.is_some()) => Ok((*only).clone()),
        ([only], _) => bail!("{} has no address yet. `kubectl apollo status` says why", ObjectRef::from_obj(*only)),
        _ if candidates.is_empty() => bail!(
            "{location}: namespace {namespace} has no ApolloEnvironment. Run `kubectl apollo init --dev`, or set \
             apolloEnvironment to NAMESPACE/NAME"
        ),
        ([], Some(wanted)) => {
            bail!("{location}: there is no environment {wanted}. Set apolloEnvironment to one of {titles}")
        }
        _ => bail!("{location}: several environments fit. Set apolloEnvironment to one of {titles}"),
    }
}
