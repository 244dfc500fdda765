//! Forwards a local port to one of Apollo's pods. The `open` command does so for a portal.

use std::{net::Ipv4Addr, pin::pin};

use anyhow::{Context, Result, bail};
use apollo_api::{
    ApolloPortal,
    condition::{self, FIRST_PASSWORD_MISSING},
    keys, names,
    text::without_trailing_slash,
};
use apollo_workload::Role;
use futures::{StreamExt, stream::FuturesUnordered};
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, ResourceExt};
use tokio::net::{TcpListener, TcpStream};

use crate::{cli::OpenArgs, cluster::Cluster, console, object_ref::ObjectRef};

pub async fn open(cluster: &Cluster, args: &OpenArgs) -> Result<()> {
    let portal = find_portal(cluster, args.name.as_deref()).await?;
    let reference = ObjectRef::from_obj(&portal);
    ready_pod(cluster, &reference, Role::Portal).await?;
    let listener = listen(args.port).await?;
    let mut shutdown = pin!(console::shutdown_signal()?);
    let context_path = portal.spec.common.http.as_ref().and_then(|http| http.context_path.as_deref());
    let path = without_trailing_slash(context_path.unwrap_or_default());
    console::print(format!("http://{}{path}/", listener.local_addr()?))?;
    console::note(format!("That address leads to {reference} until you press Ctrl-C. {}", login_help(&portal)));
    let mut connections = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => connections.push(forward_to_portal(cluster, &reference, accepted?.0)),
            Some(result) = connections.next() => result.unwrap_or_else(|error| console::warn(format!("{error:#}"))),
            () = &mut shutdown => return Ok(()),
        }
    }
}

/// Returns the sentences that tell the user how to log in to a portal.
pub fn login_help(portal: &ApolloPortal) -> String {
    let auth = portal.spec.auth.clone().unwrap_or_default();
    if auth.oidc.is_some() {
        let url = portal.status.as_ref().and_then(|status| status.oidc_redirect_url.as_deref());
        return format!("After you log in, the OIDC provider redirects you to {}.", url.unwrap_or_default());
    }
    if auth.ldap.is_some() {
        return "Log in with your directory account.".into();
    }
    let conditions = portal.status.as_ref().map_or(&[][..], |status| &status.common.conditions);
    if let Some(missing) = condition::find(conditions, FIRST_PASSWORD_MISSING) {
        return format!("Log in as apollo. {}", missing.message);
    }
    let (secret, key) = match auth.admin_password_secret_ref {
        Some(reference) => (reference.name, reference.key),
        None => (names::portal_admin(&portal.name_any()), None),
    };
    format!(
        "Log in as apollo. If the operators installed the portal's database, this command prints the first \
         password:\n  kubectl -n {} get secret {secret} -o jsonpath='{{.data.{}}}' | base64 -d",
        portal.namespace().unwrap_or_default(),
        key.as_deref().unwrap_or(keys::PASSWORD).replace('.', "\\."),
    )
}

async fn find_portal(cluster: &Cluster, name: Option<&str>) -> Result<ApolloPortal> {
    let namespace = &cluster.namespace;
    let portals = cluster.list_custom::<ApolloPortal>(namespace, "").await?;
    let named = |name: &str| portals.iter().find(|portal| portal.name_any() == name);
    let known = portals.iter().map(ResourceExt::name_any).collect::<Vec<_>>().join(", ");
    let found = match (name, portals.as_slice()) {
        (_, []) => bail!("namespace {namespace} has no portal. `kubectl apollo status -A` shows every namespace"),
        (None, [only]) => only,
        (None, _) => bail!("namespace {namespace} has several portals. Name one of {known}"),
        (Some(name), _) => named(name)
            .or_else(|| named(&names::demo(name)))
            .with_context(|| format!("namespace {namespace} has no portal {name}, only {known}"))?,
    };
    Ok(found.clone())
}

async fn listen(port: Option<u16>) -> Result<TcpListener> {
    let preferred = port.map_or_else(|| port_of(Role::Portal), Ok)?;
    match TcpListener::bind((Ipv4Addr::LOCALHOST, preferred)).await {
        Err(_) if port.is_none() => Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?),
        bound => bound.with_context(|| format!("cannot listen on port {preferred}")),
    }
}

fn port_of(role: Role) -> Result<u16> {
    Ok(role.port().try_into()?)
}

/// Returns the name of a ready pod that runs one of a resource's servers.
pub async fn ready_pod(cluster: &Cluster, resource: &ObjectRef, role: Role) -> Result<String> {
    let (instance, component) = (names::label(&resource.name), role.component());
    let selector = format!("{}={instance},{}={component}", keys::INSTANCE_LABEL, keys::COMPONENT_LABEL);
    let manager = if role == Role::Portal { portal_operator::NAME } else { env_operator::NAME };
    let is_ready = |pod: &Pod| {
        let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
        pod.labels().get(keys::MANAGED_BY_LABEL).is_some_and(|label| label == manager)
            && pod.metadata.deletion_timestamp.is_none()
            && conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
    };
    let pod = cluster.list(&resource.namespace, &selector).await?.into_iter().find(is_ready).map(|pod| pod.name_any());
    pod.with_context(|| {
        format!("{resource} has no ready pod of its {}. `kubectl apollo status` says why", role.title())
    })
}

/// Each connection looks for a ready pod again, so the local port survives a rollout.
async fn forward_to_portal(cluster: &Cluster, portal: &ObjectRef, connection: TcpStream) -> Result<()> {
    let pod = ready_pod(cluster, portal, Role::Portal).await?;
    forward(&cluster.api(&portal.namespace), &pod, Role::Portal, connection).await
}

/// Forwards one connection.
pub async fn forward(pods: &Api<Pod>, pod: &str, role: Role, mut connection: TcpStream) -> Result<()> {
    let port = port_of(role)?;
    let mut forwarder =
        pods.portforward(pod, &[port]).await.with_context(|| format!("cannot forward a port to pod {pod}"))?;
    let channels = forwarder.take_stream(port).zip(forwarder.take_error(port));
    let (mut stream, failure) = channels.context("the API server opened no channel to the pod's port")?;
    tokio::select! {
        // Browsers often drop connections, so an error while copying is not reported.
        _ = tokio::io::copy_bidirectional(&mut connection, &mut stream) => {}
        Some(cause) = failure => console::warn(cause),
    }
    forwarder.abort();
    Ok(())
}
#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    #[test]
    fn a_first_password_that_is_gone_is_not_offered() {
        let missing = json!({"type": "FirstPasswordMissing", "status": "True", "message": "It is gone."});
        let portal = json!({"metadata": {}, "spec": {"version": "2.5"}, "status": {"conditions": [missing]}});
        assert_eq!(super::login_help(&from_value(portal).unwrap()), "Log in as apollo. It is gone.");
    }
}
