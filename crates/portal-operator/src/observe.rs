//! Reads everything from the cluster that planning needs.

use std::collections::BTreeMap;

use apollo_api::{
    ApolloEnvironment, Problem, SecretKeyRef,
    condition::{self, STALLED},
    joined, keys, names,
};
use apollo_workload::{ObservedRoute, ObservedServer, PodMonitor, Role, SecretData};
use k8s_openapi::api::core::v1::{Secret, Service};
use operator_kit::{Context, Error, Metadata, ObjectRef, random_text};

use crate::{first_password, login, validate::Portal};

const PLACEHOLDER: &str = "placeholder";

pub struct Observed {
    pub portal: ObservedServer,
    pub services: Vec<Service>,
    /// The HTTPRoute, if the spec asks for one.
    pub route: Option<ObservedRoute>,
    pub has_pod_monitors: bool,
    /// The Secret that the pods read, as it is now.
    pub settings: Option<SecretData>,
    /// A random salt for the plan to use if that Secret has none yet. It is drawn here so that planning stays pure.
    pub spare_salt: String,
    /// The name of the Secret with the generated first password, if that exists.
    pub first_password_secret: Option<String>,
    /// The user's Secrets that the spec names and that exist.
    secrets: BTreeMap<String, SecretData>,
    /// The environments that the spec names, in its order, then those that name the portal.
    pub references: Vec<Reference>,
}

/// An environment that the portal names, or that names the portal.
pub struct Reference {
    pub key: ObjectRef,
    pub ignore_version: bool,
    /// Whether this instance of the operator watches the environment's namespace.
    pub visible: bool,
    pub environment: Option<ApolloEnvironment>,
    /// The environment's token Secret. It is read only if the environment lets this portal list it.
    pub token_secret: Option<SecretData>,
}

impl Reference {
    /// Whether the environment goes no further until a person acts.
    pub fn is_halted(&self) -> bool {
        self.environment.as_ref().is_some_and(|environment| {
            let conditions = environment.status.as_ref().map_or(&[][..], |status| &status.common.conditions);
            environment.spec.common.is_suspended() || condition::find(conditions, STALLED).is_some()
        })
    }
}

impl Observed {
    pub async fn read(context: &Context, portal: &Portal) -> Result<Self, Error> {
        let settings = context.fetch::<Secret>(&names::portal_settings(&portal.owner.name)).await?;
        settings.iter().try_for_each(|secret| context.require_owned(secret))?;
        let mut secrets = BTreeMap::new();
        for (reference, _) in secret_references(portal) {
            secrets.extend(
                SecretData::fetch(context, &reference.name).await?.map(|secret| (reference.name.clone(), secret)),
            );
        }
        let mut references = references(portal, &context.related(), |key| context.get_ref(key));
        for reference in &mut references {
            reference.visible = context.watches_namespace(&reference.key.namespace);
            reference.token_secret = read_token(context, portal, reference).await?;
        }
        let first_password_secret = match first_password::secret_name(portal) {
            Some(name) if context.exists::<Secret>(&name).await? => Some(name),
            _ => None,
        };
        Ok(Self {
            portal: server(context),
            services: context.children(),
            route: ObservedRoute::read(context, &portal.server),
            has_pod_monitors: context.is_served::<PodMonitor>(),
            settings: settings.as_ref().map(SecretData::of),
            spare_salt: random_text(32),
            first_password_secret,
            secrets,
            references,
        })
    }

    /// Returns what would be observed of a portal with no children yet, in a cluster that has every optional kind and
    /// every Secret that the spec names.
    pub fn of_new(portal: &Portal, environments: &[ApolloEnvironment]) -> Self {
        let mut references = references(portal, environments, |key| {
            environments.iter().find(|it| ObjectRef::from_object(*it) == *key).cloned()
        });
        let holder = format!("{}/{}", portal.owner.namespace, portal.owner.name);
        for reference in &mut references {
            let values = [(keys::TOKEN, PLACEHOLDER), (keys::REVISION, "first"), (keys::PORTALS, &holder)];
            reference.token_secret = Some(SecretData::new(PLACEHOLDER, values));
        }
        let mut secrets: BTreeMap<String, SecretData> = BTreeMap::new();
        for (reference, default_key) in secret_references(portal) {
            let key = reference.key.as_deref().unwrap_or(default_key);
            secrets.entry(reference.name.clone()).or_default().values.insert(key.into(), PLACEHOLDER.into());
        }
        Self {
            portal: ObservedServer::new(Role::Portal, &[], &[]),
            services: Vec::new(),
            route: ObservedRoute::of_new(&portal.server),
            has_pod_monitors: true,
            settings: None,
            spare_salt: PLACEHOLDER.into(),
            first_password_secret: None,
            secrets,
            references,
        }
    }

    pub fn secret_value(&self, reference: &SecretKeyRef, default_key: &str) -> Result<&str, Problem> {
        SecretData::resolve(self.secrets.get(&reference.name), reference, default_key)
    }
}

pub fn server(context: &Context) -> ObservedServer {
    ObservedServer::new(Role::Portal, &context.children(), &context.children())
}

/// Returns each Secret that the spec names, with its default key.
fn secret_references(portal: &Portal) -> Vec<(&SecretKeyRef, &'static str)> {
    let tokens = portal.external_environments().iter().filter_map(|external| external.admin_token_secret_ref.as_ref());
    tokens.map(|reference| (reference, keys::TOKEN)).chain(login::secret_reference(&portal.auth)).collect()
}

fn references(
    portal: &Portal,
    others: &[ApolloEnvironment],
    find: impl Fn(&ObjectRef) -> Option<ApolloEnvironment>,
) -> Vec<Reference> {
    let named = portal.resource.spec.apollo_env_ref.iter().flatten().map(|it| {
        let key =
            ObjectRef::new::<ApolloEnvironment>(it.namespace.as_ref().unwrap_or(&portal.owner.namespace), &it.name);
        (key, it.ignore_version == Some(true))
    });
    // An environment in another namespace is ignored unless the portal names it too.
    let mut naming: Vec<_> =
        others.iter().filter(|it| joined(&portal.resource, it)).map(|it| (ObjectRef::from_object(it), false)).collect();
    naming.sort();
    let mut references: Vec<Reference> = Vec::new();
    for (key, ignore_version) in named.chain(naming) {
        if references.iter().all(|known| known.key != key) {
            references.push(Reference {
                environment: find(&key),
                key,
                ignore_version,
                visible: true,
                token_secret: None,
            });
        }
    }
    references
}

async fn read_token(context: &Context, portal: &Portal, reference: &Reference) -> Result<Option<SecretData>, Error> {
    let environment = reference.environment.as_ref().filter(|environment| joined(&portal.resource, environment));
    let Some(name) = environment.and_then(|it| it.status.as_ref()?.admin_token_secret.as_ref()) else {
        return Ok(None);
    };
    let secret = context.fetch_in::<Secret>(&reference.key.namespace, name).await?;
    // The name comes from a status. Checking the owner keeps whoever can write that status from having us copy some
    // other Secret out of the environment's namespace.
    let owner = format!("{}/{}", reference.key.type_.kind(), reference.key.name);
    Ok(secret
        .filter(|secret| secret.metadata.annotation(keys::OWNER_ANNOTATION) == Some(&owner))
        .as_ref()
        .map(SecretData::of))
}
