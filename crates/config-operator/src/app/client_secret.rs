//! The Secrets of an app: one for its pods in each environment, and one with its Open API token.

use apollo_api::{keys, names};
use apollo_workload::{Owner, SecretData};
use k8s_openapi::{api::core::v1::Secret, jiff::Timestamp};
use operator_kit::{Context, Error, Metadata, ObjectRef, random_text};

use super::access_keys::{ClientKey, DeliveredKey, KeyPolicy};
use crate::environment::Environment;

const CLIENT: &str = "client";
const OPEN_API: &str = "open-api";
const TOKEN_LENGTH: usize = 48;

/// The Secret from which an app's pods start in one environment.
pub struct ClientSecret {
    pub name: String,
    /// The key that the live Secret holds for this environment.
    pub delivered: Option<DeliveredKey>,
}

impl ClientSecret {
    pub async fn observe(context: &Context, environment: &Environment, policy: &KeyPolicy) -> Result<Self, Error> {
        let name = names::client_secret(&context.object_ref().name, &environment.env);
        let live = fetch_own(context, &name).await?.filter(|secret| is_for(secret, &environment.object_ref));
        let delivered = live.and_then(|secret| {
            let author =
                secret.metadata.annotation(keys::KEY_AUTHOR_ANNOTATION).filter(|it| policy.is_author_of(it))?;
            let key = ClientKey {
                secret: SecretData::of(&secret).setting(keys::ACCESS_KEY).ok()?.into(),
                author: author.into(),
            };
            Some(DeliveredKey { key, since: secret.metadata.annotation(keys::KEY_SINCE_ANNOTATION)?.parse().ok()? })
        });
        Ok(Self { name, delivered })
    }

    pub fn build(
        &self,
        owner: &Owner,
        app_id: &str,
        environment: &Environment,
        meta: &str,
        key: Option<&ClientKey>,
    ) -> Secret {
        let mut metadata = owner.metadata(&self.name, CLIENT);
        metadata.set_annotation(keys::ENVIRONMENT_ANNOTATION, path_of(&environment.object_ref));
        if let Some(key) = key {
            let since = self.delivered.as_ref().filter(|it| it.key == *key).map_or_else(Timestamp::now, |it| it.since);
            metadata.set_annotation(keys::KEY_AUTHOR_ANNOTATION, &key.author);
            metadata.set_annotation(keys::KEY_SINCE_ANNOTATION, format!("{since:.0}"));
        }
        let values = [
            (keys::APP_ID, Some(app_id)),
            // With ENV=LOCAL, the Java client would stay offline and contact no server.
            (keys::ENV, Some(environment.env.as_str()).filter(|env| *env != "LOCAL")),
            (keys::APOLLO_META, Some(meta)),
            (keys::ACCESS_KEY, key.map(|key| key.secret.as_str())),
        ];
        SecretData::new(&self.name, values.into_iter().filter_map(|(key, value)| Some((key, value?))))
            .to_secret(metadata)
    }
}

/// Keeps the Secret with the Open API token, and returns its name. db-migrator reads the token from there.
pub async fn apply_open_api_token(context: &Context, owner: &Owner) -> Result<String, Error> {
    let name = names::open_api_secret(&owner.name);
    let live = fetch_own(context, &name).await?.as_ref().map(SecretData::of).unwrap_or_default();
    let is_plausible = |token: &&str| token.len() == TOKEN_LENGTH && token.bytes().all(|it| it.is_ascii_alphanumeric());
    let token = live.get(keys::TOKEN).filter(is_plausible).map_or_else(|| random_text(TOKEN_LENGTH), str::to_owned);
    context.apply(SecretData::new(&name, [(keys::TOKEN, token)]).to_secret(owner.metadata(&name, OPEN_API))).await?;
    Ok(name)
}

/// Deletes the Secrets that the spec no longer asks for. That of an environment which is merely away, or which has
/// withdrawn its grant, stays, because pods cannot start without it.
pub async fn prune(context: &Context, environments: &[ObjectRef], wants_token: bool) -> Result<(), Error> {
    for secret in context.children::<Secret>() {
        let is_wanted = match secret.metadata.label(keys::COMPONENT_LABEL) {
            Some(OPEN_API) => wants_token,
            _ => environments.iter().any(|environment| is_for(&secret, environment)),
        };
        if !is_wanted {
            context.delete(&secret).await?;
        }
    }
    Ok(())
}

/// The cache has the metadata of each of our Secrets, so one that does not exist costs no request.
async fn fetch_own(context: &Context, name: &str) -> Result<Option<Secret>, Error> {
    match context.get::<Secret>(name) {
        Some(secret) if context.owns(&secret.metadata) => context.fetch(name).await,
        _ => Ok(None),
    }
}

fn is_for(secret: &Secret, environment: &ObjectRef) -> bool {
    secret.metadata.annotation(keys::ENVIRONMENT_ANNOTATION) == Some(&path_of(environment))
}

fn path_of(environment: &ObjectRef) -> String {
    format!("{}/{}", environment.namespace, environment.name)
}
