//! Creates, repairs and stops the embedded MySQL.

use apollo_api::{
    ApolloEnvironment, ApolloPortal, CommonSpec, CommonStatus, Condition, Problem,
    condition::{self, NEW_MYSQL_DEFAULTS_PENDING, READY},
    keys, reason,
};
use apollo_workload::{SecretData, last_accepted, pending_defaults_condition};
use k8s_openapi::{
    api::{
        apps::v1::StatefulSet,
        core::v1::{PersistentVolumeClaim, Secret, Service},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use operator_kit::{Context, Error, Metadata, ObjectRef, ResourceType};

use super::{
    objects::{self, SECRET_ANNOTATION, host},
    password,
    storage::{self, StorageChange},
};
use crate::{name::NAME, resource::DatabaseResource};

const USER: &str = "apollo";
const PASSWORD_LENGTH: usize = 32;

/// Whether this is the Secret of some resource's embedded MySQL.
pub fn is_its_secret(secret: &Secret) -> bool {
    secret.metadata.label(keys::MANAGED_BY_LABEL) == Some(NAME)
        && matches!(secret.metadata.label(keys::COMPONENT_LABEL), Some("configdb" | "portaldb"))
}

/// Whether the resource has an embedded MySQL already, or at least the volume of one.
pub fn exists(context: &Context, resource: &DatabaseResource) -> bool {
    let name = resource.base_name();
    context.get::<StatefulSet>(&name).is_some()
        || context.get::<PersistentVolumeClaim>(&objects::claim_name(&name)).is_some()
}

/// Creates or repairs the embedded MySQL, and returns its Secret.
pub async fn apply(context: &Context, resource: &DatabaseResource) -> Result<Secret, Error> {
    // The Service goes first, so that a running MySQL stays reachable even while its Secret has a fault.
    let refused_service = context.apply_and_prune(vec![objects::service(resource).into()], &[]).await?;
    let secret = apply_secret(context, resource).await?;
    let claim = objects::claim(resource);
    // A claim that cannot be applied does not hold up the server, unless the claim's name is taken.
    let claim_result = match context.get::<PersistentVolumeClaim>(claim.metadata.name()) {
        Some(live) => update_claim(context, resource, claim, &live).await,
        None => {
            let result = context.apply_retained(claim.clone()).await.map(drop);
            if let Err(Error::Stalled(_)) = result
                && let Some(live) = context.fetch::<PersistentVolumeClaim>(claim.metadata.name()).await?
            {
                // Without this check, MySQL would write to somebody else's volume.
                context.require_owned(&live)?;
            }
            result
        }
    };
    let digest = password::digest(context, resource, &secret).await?;
    let live = context.get::<StatefulSet>(&resource.base_name());
    let template = objects::choose_template(resource, context.platform(), Some(&digest), live.as_ref());
    let refused_server = context.apply_and_prune(vec![objects::stateful_set(resource, template).into()], &[]).await?;
    match refused_service.or(refused_server) {
        Some(problem) => Err(problem.into()),
        None => claim_result.map(|()| secret),
    }
}

/// Repairs the embedded MySQL of a resource that cannot be parsed, at the spec that its operator last accepted.
pub async fn apply_last_accepted(context: &Context) -> Result<(), Error> {
    let resource = match context.object_ref().type_.is::<ApolloPortal>() {
        true => last_accepted::resource::<ApolloPortal>(context).map(DatabaseResource::from),
        false => last_accepted::resource::<ApolloEnvironment>(context).map(DatabaseResource::from),
    };
    let Some(resource) = resource else { return Ok(()) };
    if !resource.is_embedded() || resource.spec.is_suspended() || !exists(context, &resource) {
        return Ok(());
    }
    match apply(context, &resource).await {
        // Status reports that the spec cannot be read, which must be corrected first.
        Ok(_) | Err(Error::Stalled(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Returns the condition that offers newer defaults, if the resource's embedded MySQL keeps older ones.
pub fn pending_defaults(context: &Context, resource: &DatabaseResource) -> Option<Condition> {
    let live = context.get::<StatefulSet>(&resource.base_name()).filter(|_| resource.is_embedded())?;
    let digest = live.spec.as_ref()?.template.metadata.as_ref()?.annotation(SECRET_ANNOTATION);
    let template = objects::choose_template(resource, context.platform(), digest, Some(&live));
    pending_defaults_condition(NEW_MYSQL_DEFAULTS_PENDING, template.outdated(ObjectRef::from_object(&live)).as_slice())
}

/// Stops the resource's embedded MySQL, unless another resource may still use it. Its volume and its Secret stay.
pub async fn remove(context: &Context, resource: &DatabaseResource) -> Result<(), Error> {
    if !context.children::<StatefulSet>().is_empty() && may_be_used_by_others(context, &resource.base_name()) {
        return Ok(());
    }
    let pruned = [ResourceType::of::<StatefulSet>(), ResourceType::of::<Service>()];
    context.apply_and_prune(Vec::new(), &pruned).await?;
    password::forget(context, resource).await
}

/// A resource that is not ready counts as a user, because it may be in the middle of moving away from this MySQL. So
/// does a resource that cannot be parsed.
fn may_be_used_by_others(context: &Context, secret: &str) -> bool {
    let may_use_it = |metadata: &ObjectMeta, spec: &CommonSpec, status: Option<&CommonStatus>| {
        let ready = status.and_then(|status| condition::current(&status.conditions, READY, metadata.generation));
        spec.mysql.as_ref().is_some_and(|mysql| mysql.secret_ref.as_deref() == Some(secret))
            || !ready.is_some_and(Condition::is_true)
    };
    let environment_may = |other: Result<ApolloEnvironment, _>| {
        other.ok().is_none_or(|it| may_use_it(&it.metadata, &it.spec.common, it.status.as_ref().map(|it| &it.common)))
    };
    let portal_may = |other: Result<ApolloPortal, _>| {
        other.ok().is_none_or(|it| may_use_it(&it.metadata, &it.spec.common, it.status.as_ref().map(|it| &it.common)))
    };
    context.others_in_namespace().into_iter().any(environment_may)
        || context.others_in_namespace().into_iter().any(portal_may)
}

async fn apply_secret(context: &Context, resource: &DatabaseResource) -> Result<Secret, Error> {
    let name = resource.base_name();
    let live = context.fetch::<Secret>(&name).await?;
    if let Some(live) = &live {
        context.require_owned(live)?;
    }
    let stored = live.as_ref().map(SecretData::of).unwrap_or_default();
    let password = match stored.values.contains_key(keys::PASSWORD) {
        true => stored.setting(keys::PASSWORD)?.to_owned(),
        false => {
            password_in_use(context, resource).await?.unwrap_or_else(|| operator_kit::random_text(PASSWORD_LENGTH))
        }
    };
    let (host, port) = (host(resource), objects::PORT.to_string());
    let values = [(keys::HOST, host), (keys::PORT, port), (keys::USER_NAME, USER.into()), (keys::PASSWORD, password)];
    let desired = SecretData::new(&name, values);
    match live {
        Some(live) if desired.values.iter().all(|(key, value)| stored.values.get(key) == Some(value)) => Ok(live),
        _ => {
            let metadata = resource.owner.retained_metadata(&name, resource.database_component());
            Ok(context.apply_retained(desired.to_secret(metadata)).await?.parse()?)
        }
    }
}

/// Returns the password that the pods have, so that a deleted Secret comes back without restarting them.
async fn password_in_use(context: &Context, resource: &DatabaseResource) -> Result<Option<String>, Error> {
    let Some(name) = resource.status.database.as_ref().and_then(|database| database.connection_secret.as_ref()) else {
        return Ok(None);
    };
    let connection = SecretData::fetch(context, name).await?;
    let connection = connection.filter(|secret| secret.get(keys::HOST) == Some(&host(resource)));
    Ok(connection.and_then(|secret| secret.get(keys::PASSWORD).map(str::to_owned)))
}

async fn update_claim(
    context: &Context,
    resource: &DatabaseResource,
    mut desired: PersistentVolumeClaim,
    live: &PersistentVolumeClaim,
) -> Result<(), Error> {
    let refused = |message: String| Error::from(Problem::new(reason::STORAGE_CHANGE_REFUSED, message));
    match storage::change(resource, live) {
        StorageChange::None => Ok(()),
        StorageChange::Replace => context.delete(live).await,
        StorageChange::Impossible(message) => Err(refused(message)),
        StorageChange::Grow => {
            if let Some(class) = storage::class_of(live) {
                desired.spec.get_or_insert_default().storage_class_name = Some(class.into());
            }
            match context.apply_retained(desired).await {
                Err(Error::Stalled(problem)) => Err(refused(format!(
                    "The volume cannot grow. Set mysql.embedded.storage back to {}, or allow volume expansion. {}",
                    storage::size_of(live).0,
                    problem.message,
                ))),
                other => other.map(drop),
            }
        }
    }
}
