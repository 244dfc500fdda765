//! Gives each app of a template an ApolloApp, so that a first run needs no visit to the portal.
//!
//! A run must still work where that is not possible, so whatever is in the way is only a warning.

use std::time::Duration;

use anyhow::Result;
use apollo_api::{
    ApolloApp, ApolloEnvironment, AppAccessKey, AppEnvironmentRef, AppSpec, ContentAccess, canonical_env, names,
};
use kube::{ResourceExt, core::TypeMeta};
use serde_json::{Value, from_value, to_value};

use super::{folder::SourcedObject, inventory::Inventory, template::App};
use crate::{
    cluster::{ALL_NAMESPACES, Cluster, ignore_forbidden},
    console,
    object_ref::ObjectRef,
    resource::AnyResource,
    wait::{self, NotReady, Poller},
};

const WAIT_LIMIT: Duration = Duration::from_secs(30);

/// The ApolloApps that exist or that the user's own files have, and those that this run adds.
pub struct ApolloApps {
    others: Vec<ApolloApp>,
    added: Vec<(String, ApolloApp)>,
}

impl ApolloApps {
    /// Returns `None` if the cluster does not have the kind.
    pub async fn observe(
        cluster: &Cluster,
        inventory: &Inventory<'_>,
        own_objects: &[SourcedObject],
    ) -> Result<Option<Self>> {
        if cluster.is_namespaced(&TypeMeta::resource::<ApolloApp>()).await?.is_none() {
            return Ok(None);
        }
        let mut others = ignore_forbidden(cluster.list_custom::<ApolloApp>(ALL_NAMESPACES, "").await)?;
        if others.is_empty() {
            others = ignore_forbidden(cluster.list_custom(&cluster.namespace, "").await)?;
        }
        others.retain(|app| !inventory.is_label_of(app.labels()));
        let in_files = own_objects.iter().filter(|it| ObjectRef::from_json(&it.object).is::<ApolloApp>());
        for mut app in in_files.filter_map(|it| from_value::<ApolloApp>(it.object.clone()).ok()) {
            app.metadata.namespace.get_or_insert_with(|| cluster.namespace.clone());
            others.push(app);
        }
        Ok(Some(Self { others, added: Vec::new() }))
    }

    /// Adds an ApolloApp for `app` unless one manages it already. Returns the client Secret of such a one, if the app's
    /// pod can load it.
    pub fn add(&mut self, namespace: &str, app: &App, environment: &ApolloEnvironment) -> Option<String> {
        let (env, target) = (canonical_env(&environment.spec.env), ObjectRef::from_obj(environment));
        let manages = |it: &ApolloApp| {
            let is_target = |to: &AppEnvironmentRef| {
                to.name == target.name && to.namespace.clone().or(it.namespace()) == environment.namespace()
            };
            it.app_id() == Ok(&app.id) && it.spec.apollo_env_ref.iter().any(is_target)
        };
        if let Some(other) = self.others.iter().find(|it| manages(it)) {
            // A pod that loads a Secret which never comes would not start, and without a key it needs none.
            let entry =
                other.environments().iter().find(|it| it.name == target.name && it.namespace == target.namespace);
            let will_exist = entry.map_or(other.spec.suspend != Some(true), |entry| entry.client_secret.is_some());
            let has_key = other.spec.access_key.as_ref().is_none_or(|key| key.enabled != Some(false));
            return (will_exist && has_key && other.namespace().as_deref() == Some(namespace))
                .then(|| names::client_secret(&other.name_any(), &env));
        }
        if !self.added.iter().any(|(_, it)| manages(it)) {
            let spec = AppSpec {
                app_id: Some(app.id.clone()),
                apollo_env_ref: vec![AppEnvironmentRef {
                    name: target.name.clone(),
                    namespace: environment.namespace(),
                }],
                clusters: app.cluster.clone().map(|cluster| vec![cluster]),
                // The pod has no key, and an app that exists must not change for its other clients.
                access_key: Some(AppAccessKey { enabled: Some(false), overlap_seconds: None }),
                adopt: Some(true),
                ..AppSpec::default()
            };
            let mut resource = ApolloApp::new(&names::child(&app.name, "run"), spec);
            // The environment's own namespace needs no grant, which suits the one of `init --dev`.
            let home = if environment.allows(namespace, &app.id, ContentAccess::Write) {
                namespace
            } else {
                &target.namespace
            };
            resource.metadata.namespace = Some(home.into());
            self.added.push((app.location.clone(), resource));
        }
        None
    }

    /// Returns those of the added resources that the user may create.
    pub async fn into_objects(self, inventory: &Inventory<'_>) -> Result<Vec<SourcedObject>> {
        let mut objects = Vec::new();
        for (location, app) in self.added {
            let (reference, object) = (ObjectRef::from_obj(&app), to_value(&app)?);
            match inventory.dry_run(&reference, &object).await {
                Ok(()) => objects.push(SourcedObject { location, object }),
                Err(error) => console::warn(format!(
                    "{location}: create the app in the portal if it is missing, because {reference} cannot be applied: {error}"
                )),
            }
        }
        Ok(objects)
    }
}

/// Waits a little for the ApolloApps among `objects`, so that the portal is not the first place to show a problem.
pub async fn wait_for(cluster: &Cluster, objects: &[Value]) {
    for reference in objects.iter().map(ObjectRef::from_json).filter(ObjectRef::is::<ApolloApp>) {
        let mut poller = Poller::new(&reference, WAIT_LIMIT);
        let cause = loop {
            let live = cluster.get_existing(&reference).await.and_then(|live| AnyResource::parse(&live));
            match live.map(|live| wait::check_resource(&live)) {
                Ok(None) => break None,
                Ok(Some(NotReady::Progressing(cause)))
                    if poller.tick(NotReady::Progressing(cause.clone())).await.is_ok() => {}
                Ok(Some(state)) => break Some(state.cause().to_owned()),
                Err(error) => break Some(error.to_string()),
            }
        };
        if let Some(cause) = cause {
            return console::warn(format!("{reference} is not ready, so Apollo may not have that app: {cause}"));
        }
    }
}
