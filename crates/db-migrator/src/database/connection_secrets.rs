//! A resource's connection Secrets: the published one, the one that the spec asks for, and old ones still in use.

use apollo_api::{DatabaseStatus, text};
use apollo_workload::SecretData;
use k8s_openapi::api::core::v1::Secret;
use operator_kit::{Context, Error, Metadata};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::source::Connection;
use crate::resource::{DatabaseResource, is_orphan};

const PART: &str = "connection";
const PUBLISHED_ANNOTATION: &str = "k8s.apolloconfig.com/published";

/// The annotation on every Secret that was ever published. If status is lost, it still tells which database is in use,
/// and those facts about the database's past that no Job could find out again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Publication {
    /// The Secret with the highest number was published last.
    sequence: u64,
    id: Option<String>,
    schema_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upgraded_without_backup: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logins_version: Option<String>,
}

impl Publication {
    fn of(status: &DatabaseStatus, sequence: u64) -> Self {
        Self {
            sequence,
            id: status.id.clone(),
            schema_version: status.schema_version.clone(),
            upgraded_without_backup: status.upgraded_without_backup.clone(),
            logins_version: status.logins_version.clone(),
        }
    }

    fn copy_into(self, status: &mut DatabaseStatus) {
        let Self { sequence: _, id, schema_version, upgraded_without_backup, logins_version } = self;
        status.id = id;
        status.schema_version = schema_version;
        status.upgraded_without_backup = upgraded_without_backup;
        status.logins_version = logins_version;
    }
}

pub struct ConnectionSecrets<'a> {
    context: &'a Context,
    resource: &'a DatabaseResource,
    /// The existing Secrets, without their values.
    secrets: Vec<Secret>,
    /// The name and the values of the Secret that the spec asks for, once [`Self::request`] has been told.
    requested: Option<(String, SecretData)>,
}

impl<'a> ConnectionSecrets<'a> {
    pub fn observe(context: &'a Context, resource: &'a DatabaseResource) -> Self {
        let mut secrets = context.children::<Secret>();
        secrets.retain(|secret| resource.has_part(PART, &secret.metadata));
        Self { context, resource, secrets, requested: None }
    }

    /// Puts the database in use back into a status that has lost it.
    pub fn recover(&self, status: &mut DatabaseStatus) {
        if let (None, Some((name, publication))) = (&status.connection_secret, self.last_published()) {
            status.connection_secret = Some(name.to_owned());
            publication.copy_into(status);
        }
    }

    /// Notes the connection that the spec asks for, and chooses the name of its Secret.
    pub async fn request(&mut self, connection: &Connection, status: &DatabaseStatus) -> Result<(), Error> {
        self.requested = Some((self.name_for(connection, status).await?, connection.values.clone()));
        Ok(())
    }

    /// The name of the Secret that the spec asks for, if that is known.
    pub fn requested(&self) -> Option<&str> {
        self.requested.as_ref().map(|(name, _)| name.as_str())
    }

    pub fn requested_value(&self, key: &str) -> Option<&str> {
        self.requested.as_ref()?.1.get(key)
    }

    /// Publishes the connection under a new name, after another database has taken the place of the old one at the same
    /// address. The pods must restart, and only another Secret makes them do so.
    pub fn rename_for_new_database(&mut self, status: &mut DatabaseStatus) {
        let renamed = self.name(&json!([status.connection_secret, status.id]).to_string());
        if let Some((name, _)) = &mut self.requested {
            name.clone_from(&renamed);
        }
        status.connection_secret = Some(renamed);
    }

    /// Creates the Secret that the spec asks for, so that a Job can try it, unless it exists.
    pub async fn create_requested(&self) -> Result<(), Error> {
        match &self.requested {
            Some((name, values)) if !self.names().any(|existing| existing == name) => {
                self.write(name, values, None).await
            }
            _ => Ok(()),
        }
    }

    /// Makes sure that the Secret which `status` publishes exists, is annotated and has its owner reference.
    /// Call it before writing that status.
    pub async fn publish(&self, status: &DatabaseStatus) -> Result<(), Error> {
        let Some(name) = status.connection_secret.as_deref() else { return Ok(()) };
        let last = self.last_published();
        let sequence = last.as_ref().map_or(1, |(last, it)| it.sequence.saturating_add((*last != name).into()));
        let publication = Publication::of(status, sequence);
        let has_no_owner = self.secrets.iter().any(|it| it.metadata.name() == name && is_orphan(&it.metadata));
        if last.is_some_and(|(_, last)| last == publication) && !has_no_owner {
            return Ok(());
        }
        match &self.requested {
            Some((requested, values)) if requested == name => self.write(name, values, Some(&publication)).await,
            _ => match SecretData::fetch(self.context, name).await? {
                Some(values) => self.write(name, &values, Some(&publication)).await,
                None => Ok(()),
            },
        }
    }

    /// Deletes the Secrets that no pod, Job or status needs. It deletes none while the requested one is unknown.
    pub async fn prune(&self, status: &DatabaseStatus, mounted_by_job: Option<&str>) -> Result<(), Error> {
        let Some(requested) = self.requested() else { return Ok(()) };
        let published = status.connection_secret.as_deref();
        let serving = self.resource.status.serving.as_ref().and_then(|serving| serving.connection_secrets.as_ref());
        let is_served = |name: &str| serving.is_some_and(|names| names.iter().any(|served| served == name));
        // Until the operator echoes the published name, its list may lack a Secret that it has already given to pods.
        let is_echoed = published.is_some_and(is_served);
        for secret in &self.secrets {
            let name = secret.metadata.name();
            let is_needed = [published, Some(requested), mounted_by_job].contains(&Some(name)) || is_served(name);
            if !is_needed && (is_echoed || publication_of(secret).is_none()) {
                self.context.delete(secret).await?;
            }
        }
        Ok(())
    }

    /// Returns the name of the Secret that already has these values, or else a new name. The new name stays the same
    /// for as long as the user's Secret does, so a deleted connection Secret comes back without restarting any pod.
    async fn name_for(&self, connection: &Connection, status: &DatabaseStatus) -> Result<String, Error> {
        let new_name = self.name(&connection.revision);
        let published = status.connection_secret.as_deref();
        let candidates: Vec<_> =
            published.into_iter().chain(self.names().filter(|it| Some(*it) != published)).collect();
        for name in candidates {
            let Some(secret) = self.context.fetch::<Secret>(name).await? else { continue };
            if self.context.owns(&secret.metadata) && SecretData::of(&secret).values == connection.values.values {
                return Ok(name.to_owned());
            }
            if name == new_name {
                // Somebody replaced this Secret. It is immutable, so it can only be deleted and created again.
                self.context.delete(&secret).await?;
            }
        }
        Ok(new_name)
    }

    fn name(&self, revision: &str) -> String {
        format!("{}-{}", self.resource.base_name(), text::digest(format!("{}{revision}", self.resource.uid)))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.metadata.name())
    }

    async fn write(&self, name: &str, values: &SecretData, publication: Option<&Publication>) -> Result<(), Error> {
        let mut metadata = self.resource.owner.metadata(name, &self.resource.component(PART));
        if let Some(publication) = publication {
            metadata.set_annotation(PUBLISHED_ANNOTATION, serde_json::to_string(publication)?);
        }
        self.context.apply(Secret { immutable: Some(true), ..values.to_secret(metadata) }).await.map(drop)
    }

    fn last_published(&self) -> Option<(&str, Publication)> {
        let published =
            self.secrets.iter().filter_map(|secret| Some((secret.metadata.name(), publication_of(secret)?)));
        published.max_by_key(|(_, publication)| publication.sequence)
    }
}

fn publication_of(secret: &Secret) -> Option<Publication> {
    serde_json::from_str(secret.metadata.annotation(PUBLISHED_ANNOTATION)?).ok()
}
