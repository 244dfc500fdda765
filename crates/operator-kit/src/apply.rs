//! Writes to children. A child is written only when it differs, and an object that we did not create is never touched.

use k8s_openapi::{
    api::{apps::v1::Deployment, core::v1::Secret},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};
use operator_meta::{Problem, reason};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    api::LiveObject,
    compare::covers,
    context::Context,
    error::Error,
    manifest::Manifest,
    metadata::Metadata,
    object_ref::{Object, ObjectRef, ResourceType},
};

impl Context {
    /// Creates or updates a child with server-side apply, and returns it as the API server has it. The child gets an
    /// owner reference, so it is deleted with the resource. Its metadata must already have the `managed-by` label and
    /// the product's owner annotation.
    pub async fn apply(&self, desired: impl Into<Manifest>) -> Result<LiveObject, Error> {
        let mut desired = desired.into();
        desired.metadata.owner_references = Some(vec![OwnerReference {
            api_version: self.key.type_.api_version().into(),
            kind: self.key.type_.kind().into(),
            name: self.key.name.clone(),
            uid: self.metadata.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: None,
        }]);
        self.apply_manifest(desired).await
    }

    /// Like [`Self::apply`], but without an owner reference. The child is retained when the resource is deleted, and a
    /// new resource of the same name picks it up.
    pub async fn apply_retained(&self, desired: impl Into<Manifest>) -> Result<LiveObject, Error> {
        self.apply_manifest(desired.into()).await
    }

    /// Applies `desired` in order, and then deletes the children of the `pruned` types that are not among them. A child
    /// that needs a person does not hold up the others, and the first such problem is returned.
    pub async fn apply_and_prune(
        &self,
        desired: Vec<Manifest>,
        pruned: &[ResourceType],
    ) -> Result<Option<Problem>, Error> {
        let wanted: Vec<_> = desired.iter().map(Manifest::object_ref).collect();
        let mut first_problem = None;
        for child in desired {
            match self.apply(child).await {
                Ok(_) => {}
                Err(Error::Stalled(problem)) => first_problem = first_problem.or(Some(problem)),
                Err(error) => return Err(error),
            }
        }
        self.prune(&wanted, pruned).await.map(|()| first_problem)
    }

    /// Deletes the children of the `pruned` types that are not among those `wanted`.
    pub async fn prune(&self, wanted: &[ObjectRef], pruned: &[ResourceType]) -> Result<(), Error> {
        for &type_ in pruned {
            let related = self.shared.cache().related(&self.key, type_);
            for child in related {
                let child = child.metadata()?;
                if !wanted.contains(&ObjectRef::from_metadata(type_, &child)) {
                    self.delete_child(type_, &child).await?;
                }
            }
        }
        Ok(())
    }

    /// Deletes a child. It does nothing if the object is not this resource's, or is already terminating.
    pub async fn delete<K: Object>(&self, child: &K) -> Result<(), Error> {
        self.delete_child(ResourceType::of::<K>(), child.meta()).await
    }

    /// Refuses an object that has the name of a child but was not created for this resource.
    pub fn require_owned<K: Object>(&self, live: &K) -> Result<(), Problem> {
        if self.owns(live.meta()) { Ok(()) } else { Err(name_conflict(&ObjectRef::from_object(live))) }
    }

    async fn delete_child(&self, type_: ResourceType, child: &ObjectMeta) -> Result<(), Error> {
        if !self.owns(child) || child.is_terminating() {
            return Ok(());
        }
        let key = ObjectRef::from_metadata(type_, child);
        self.shared.cache().contents.forget(&key);
        self.writer()?.delete(&key, child.uid.clone()).await?;
        tracing::info!(child = %key, "deleted");
        Ok(())
    }

    async fn apply_manifest(&self, mut desired: Manifest) -> Result<LiveObject, Error> {
        let key = desired.object_ref();
        let fingerprint = fingerprint(&desired);
        desired.metadata.set_annotation(self.shared.product.applied_annotation, fingerprint);
        let live = match self.get_unparsed(&key) {
            Some(_) if self.shared.watches_only_metadata(key.type_) => self.fetch_live(&key).await?,
            cached => cached,
        };
        let live = match live {
            Some(live) => live,
            // The cache has only objects with our label, so the name may be taken even though the cache lacks it.
            None => match self.write(&key, self.create(&key, desired.clone())).await {
                Ok(created) => return Ok(created),
                Err(error) => self.fetch_live(&key).await?.ok_or(error)?,
            },
        };
        let live_metadata = live.metadata()?;
        if !self.owns(&live_metadata) {
            return Err(name_conflict(&key).into());
        }
        let live_json = live.parse()?;
        if covers(&live_json, &desired.to_json()) {
            return Ok(live);
        }
        if key.type_.is::<Deployment>() && keep_replicas(&mut desired.body, &live_json) {
            // The write must fail if an autoscaler has changed the count since we read it.
            desired.metadata.resource_version = live_metadata.resource_version;
        }
        self.write(&key, self.update(&key, desired)).await
    }

    async fn write(
        &self,
        key: &ObjectRef,
        request: impl Future<Output = Result<LiveObject, Error>>,
    ) -> Result<LiveObject, Error> {
        let written = self.caching_contents(key, false, async { request.await.map(Some) }).await;
        let written = written.map_err(|error| explain_refusal(key, error))?;
        let written = written.ok_or_else(|| Error::Internal(format!("the write to {key} returned nothing")))?;
        tracing::info!(child = %key, "applied");
        self.write_through(key, &written)?;
        Ok(written)
    }

    /// Sends an apply that can only create. The API server ignores the resource version of a new object, and no
    /// existing object has this one.
    async fn create(&self, key: &ObjectRef, mut desired: Manifest) -> Result<LiveObject, Error> {
        desired.metadata.resource_version = Some("1".into());
        self.writer()?.apply(key, &desired.into_json()).await
    }

    async fn update(&self, key: &ObjectRef, desired: Manifest) -> Result<LiveObject, Error> {
        match self.writer()?.apply(key, &desired.to_json()).await {
            Err(error) if error.code() == Some(422) => self.overwrite(key, desired).await,
            other => other,
        }
    }

    /// Repairs an edit that an apply would only add to, such as a renumbered port or a probe of another type. A merge
    /// patch replaces the whole lists. Its entry in `managedFields` is then dropped, so that later applies can still
    /// remove those fields.
    async fn overwrite(&self, key: &ObjectRef, mut desired: Manifest) -> Result<LiveObject, Error> {
        let (api, manager) = (self.writer()?, format!("{}-repair", self.shared.product.name));
        let patched = api.merge(key, &manager, &desired.to_json()).await?;
        desired.metadata.resource_version = patched.metadata()?.resource_version;
        let ObjectMeta { managed_fields, resource_version, .. } =
            api.apply(key, &desired.into_json()).await?.metadata()?;
        let others = managed_fields.into_iter().flatten().filter(|entry| entry.manager.as_ref() != Some(&manager));
        let metadata = ObjectMeta { managed_fields: Some(others.collect()), resource_version, ..ObjectMeta::default() };
        api.merge(key, &manager, &json!({"metadata": metadata})).await
    }
}

/// Copies the live count into a Deployment that sets none, and says whether it did. Leaving `replicas` out of the apply
/// would reset the count to 1 if this controller was the last to set it.
fn keep_replicas(desired: &mut Value, live: &Value) -> bool {
    let replicas = &mut desired["spec"]["replicas"];
    let is_unset = replicas.is_null();
    if is_unset {
        *replicas = live.pointer("/spec/replicas").cloned().unwrap_or_default();
    }
    is_unset
}

fn name_conflict(key: &ObjectRef) -> Problem {
    let message =
        format!("{key} exists and was not created for this resource. Delete it, or give this resource another name.");
    Problem::new(reason::NAME_CONFLICT, message)
}

/// Turns a refusal that only a person can lift into a problem for status.
fn explain_refusal(key: &ObjectRef, error: Error) -> Error {
    match &error {
        // The API server answers a field that its schema lacks with a 500, so that case is told by its message.
        Error::Api(kube::Error::Api(status))
            if matches!(status.code, 400 | 403 | 413 | 422) || status.message.contains("typed patch object") =>
        {
            let message = format!("The API server refuses {key}. Fix this: {}", status.message);
            Problem::new(reason::CHILD_REJECTED, message).into()
        }
        _ => error,
    }
}

/// Returns the digest for the product's `applied` annotation. A Secret's digest covers only its metadata and keys,
/// because an annotation must reveal nothing about the values. Those are compared directly.
fn fingerprint(desired: &Manifest) -> String {
    let covered = match desired.parse::<Secret>() {
        Some(secret) => json!([secret.metadata, Vec::from_iter(secret.data.unwrap_or_default().into_keys())]),
        None => desired.to_json(),
    };
    hex::encode(&Sha256::digest(covered.to_string())[..5])
}

#[cfg(test)]
mod tests {
    use k8s_openapi::ByteString;

    use super::*;

    #[test]
    fn a_secrets_fingerprint_depends_on_its_keys_but_not_on_its_values() {
        let secret = |key: &str, value: &str| {
            let data = [(key.into(), ByteString(value.into()))].into();
            fingerprint(&Secret { data: Some(data), ..Secret::default() }.into())
        };
        assert_eq!(secret("K", "a"), secret("K", "b"));
        assert_ne!(secret("K", "a"), secret("L", "a"));
    }
}
