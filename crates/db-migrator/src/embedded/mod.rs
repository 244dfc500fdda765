//! The embedded MySQL: one pod and a volume, for demos.

mod health;
mod objects;

use apollo_api::{Amount, Problem, condition::READY, keys, reason};
use apollo_workload::{Object, Platform, SecretData};
use operator_kit::{Error, Key, Kind, Pass};
use serde_json::{Value, json};

pub use self::{
    health::{Health, health},
    objects::{DEFAULT_IMAGE, host},
};
use crate::{NAME, resource::Resource};

const USER: &str = "apollo";
const PASSWORD_LENGTH: usize = 32;

/// All that a new embedded MySQL is made of, but its Secret.
pub fn new_objects(resource: &Resource, platform: &Platform) -> Vec<Value> {
    vec![objects::claim(resource), objects::service(resource), objects::stateful_set(resource, platform, None)]
}

/// Whether this is the Secret of some resource's embedded MySQL.
pub fn is_its_secret(secret: &Value) -> bool {
    secret.label(keys::MANAGED_BY_LABEL) == Some(NAME)
        && matches!(secret.label(keys::COMPONENT_LABEL), Some("configdb" | "portaldb"))
}

/// Makes or repairs the embedded MySQL, and returns its Secret.
pub async fn apply(pass: &Pass, resource: &Resource) -> Result<Value, Error> {
    let secret = apply_secret(pass, resource).await?;
    let claim = apply_claim(pass, resource).await;
    if let Err(Error::Stalled(problem)) = &claim
        && problem.reason == reason::NAME_CONFLICT
    {
        // MySQL would write to somebody else's volume.
        return Err(problem.clone().into());
    }
    let revision = format!("{}{}", secret["metadata"]["uid"], secret["metadata"]["resourceVersion"]);
    let server = objects::stateful_set(resource, pass.platform(), Some(&revision));
    match pass.converge(vec![objects::service(resource), server], &[]).await? {
        Some(problem) => Err(problem.into()),
        None => claim.map(|()| secret),
    }
}

/// Stops an embedded MySQL that is no longer used. Its volume and its password stay.
pub async fn remove(pass: &Pass, resource: &Resource) -> Result<(), Error> {
    // One that is not ready may be in the middle of moving away.
    let may_use_it = |other: &Value| {
        let is_ready =
            |ready: &Value| ready["status"] == "True" && ready["observedGeneration"] == json!(other.generation());
        other["spec"]["mysql"]["secretRef"] == resource.base_name() || !other.condition(READY).is_some_and(is_ready)
    };
    let mut neighbours = [Kind::ENVIRONMENT, Kind::PORTAL].into_iter().flat_map(|kind| pass.neighbours(kind));
    if !pass.children(Kind::STATEFUL_SET).is_empty() && neighbours.any(|other| may_use_it(&other)) {
        return Ok(());
    }
    pass.converge(Vec::new(), &[Kind::STATEFUL_SET, Kind::SERVICE]).await.map(drop)
}

async fn apply_secret(pass: &Pass, resource: &Resource) -> Result<Value, Error> {
    let (name, host) = (resource.base_name(), host(resource));
    let key = Key::new(Kind::SECRET, &resource.owner.namespace, &name);
    let live = pass.fetch(&key).await?;
    if let Some(live) = &live {
        pass.require_ours(&key, live)?;
    }
    let stored = live.as_ref().map(SecretData::of).unwrap_or_default();
    let password = match stored.values.contains_key(keys::PASSWORD) {
        true => stored.setting(keys::PASSWORD)?.to_owned(),
        false => password_in_use(pass, resource).await?.unwrap_or_else(|| operator_kit::random_text(PASSWORD_LENGTH)),
    };
    let port = objects::PORT.to_string();
    let values = [(keys::HOST, host), (keys::PORT, port), (keys::USER_NAME, USER.into()), (keys::PASSWORD, password)];
    let wanted = SecretData::new(&name, values);
    match live {
        Some(live) if wanted.values.iter().all(|(key, value)| stored.values.get(key) == Some(value)) => Ok(live),
        _ => {
            pass.apply_lasting(wanted.to_secret(resource.owner.lasting_metadata(&name, resource.database_component())))
                .await
        }
    }
}

/// The password that the pods have, so that a deleted Secret comes back without restarting them.
async fn password_in_use(pass: &Pass, resource: &Resource) -> Result<Option<String>, Error> {
    let Some(name) = resource.status.database.as_ref().and_then(|database| database.connection_secret.as_ref()) else {
        return Ok(None);
    };
    let connection = pass.secret(name).await?.filter(|secret| secret.get(keys::HOST) == Some(&host(resource)));
    Ok(connection.and_then(|secret| secret.get(keys::PASSWORD).map(str::to_owned)))
}

async fn apply_claim(pass: &Pass, resource: &Resource) -> Result<(), Error> {
    let mut wanted = objects::claim(resource);
    let Some(live) = pass.get(&Key::new(Kind::VOLUME_CLAIM, &resource.owner.namespace, wanted.name())) else {
        return pass.apply_lasting(wanted).await.map(drop);
    };
    let refused = |message: String| Error::from(Problem::new(reason::STORAGE_CHANGE_REFUSED, message));
    match storage_change(resource, &live) {
        StorageChange::None => Ok(()),
        StorageChange::Replace => pass.delete(&live).await,
        StorageChange::Impossible(message) => Err(refused(message)),
        StorageChange::Grow => {
            if let Some(class) = live["spec"]["storageClassName"].as_str() {
                wanted["spec"]["storageClassName"] = class.into();
            }
            match pass.apply_lasting(wanted).await {
                Err(Error::Stalled(problem)) => Err(refused(format!(
                    "The volume cannot grow. Set mysql.embedded.storage back to {}, or allow volume expansion. {}",
                    size_of(&live).0,
                    problem.message,
                ))),
                other => other.map(drop),
            }
        }
    }
}

#[derive(Debug, PartialEq)]
enum StorageChange {
    None,
    /// The claim never got a volume, so it holds no data.
    Replace,
    Grow,
    Impossible(String),
}

/// A setting that is unset accepts the claim as it is.
fn storage_change(resource: &Resource, claim: &Value) -> StorageChange {
    let wanted = resource.mysql.embedded.clone().unwrap_or_default();
    let (class, size) = (claim["spec"]["storageClassName"].as_str(), size_of(claim));
    let other_class = wanted.storage_class_name.is_some() && wanted.storage_class_name.as_deref() != class;
    let growth = wanted.storage.and_then(|wanted| Some(wanted.value()? - size.value()?)).unwrap_or_default();
    if claim["status"]["phase"] == "Pending" && claim["spec"]["volumeName"].is_null() {
        let fresh = objects::claim(resource);
        let is_outdated =
            claim.annotation(objects::STORAGE_ANNOTATION) != fresh.annotation(objects::STORAGE_ANNOTATION);
        return if is_outdated { StorageChange::Replace } else { StorageChange::None };
    }
    let fresh_start = "or move the data with a backup";
    if other_class {
        let class = class.unwrap_or("none");
        StorageChange::Impossible(format!(
            "The data is on a volume of StorageClass {class}, which cannot change. Set \
             mysql.embedded.storageClassName back, {fresh_start}."
        ))
    } else if growth <= -1.0 {
        let size = size.0;
        StorageChange::Impossible(format!(
            "The data is on a volume of {size}, which cannot shrink. Set mysql.embedded.storage back, {fresh_start}."
        ))
    } else if growth >= 1.0 {
        StorageChange::Grow
    } else {
        StorageChange::None
    }
}

fn size_of(claim: &Value) -> Amount {
    Amount(claim["spec"]["resources"]["requests"]["storage"].as_str().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::fixture::resource;

    /// What follows from `embedded`, for a claim that was made with 3Gi of class `a`.
    fn change(phase: &str, embedded: Value) -> StorageChange {
        let with = |embedded| resource(json!({"spec": {"mysqlEmbedded": true, "mysql": {"embedded": embedded}}}));
        let mut claim = objects::claim(&with(json!({"storage": "3Gi", "storageClassName": "a"})));
        claim["status"] = json!({"phase": phase});
        storage_change(&with(embedded), &claim)
    }

    #[test]
    fn a_volume_with_data_only_grows() {
        assert_eq!(change("Bound", json!({})), StorageChange::None);
        assert_eq!(change("Bound", json!({"storage": "3072Mi", "storageClassName": "a"})), StorageChange::None);
        assert_eq!(change("Bound", json!({"storage": "4Gi"})), StorageChange::Grow);
        assert!(matches!(change("Bound", json!({"storage": "1Gi"})), StorageChange::Impossible(_)));
        assert!(matches!(change("Lost", json!({"storageClassName": "b"})), StorageChange::Impossible(_)));
    }

    #[test]
    fn a_claim_that_never_got_a_volume_follows_the_spec() {
        assert_eq!(change("Pending", json!({"storage": "3Gi", "storageClassName": "a"})), StorageChange::None);
        assert_eq!(change("Pending", json!({"storage": "3Gi"})), StorageChange::Replace);
        assert_eq!(change("Pending", json!({"storage": "1Gi", "storageClassName": "a"})), StorageChange::Replace);
    }
}
