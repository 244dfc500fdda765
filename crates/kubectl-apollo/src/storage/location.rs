//! Finds the storage that a command means: from its flags, from manifests, or from resources in the cluster.

use std::fmt;

use anyhow::{Result, bail};
use apollo_api::{
    ApolloBackup, ApolloEnvironment, ApolloPortal, BackupStorage, DatabaseJob, LocalRef, S3Storage, SecretKeyRef,
    VolumeStorage,
};
use kube::core::TypeMeta;
use serde_json::{Value, json};

use crate::{
    cli::{S3Args, StorageArgs},
    cluster::Cluster,
    console,
    inputs::new_resource,
    object_ref::ObjectRef,
    resource::AnyResource,
    schema::{self, FieldError},
    yaml::{self, File},
};

/// The flag that sets each field of a storage.
const FLAGS: [(&str, &str); 7] = [
    ("claimName", "--claim"),
    ("bucket", "--bucket"),
    ("prefix", "--prefix"),
    ("endpoint", "--endpoint"),
    ("region", "--region"),
    ("credentialsSecretRef", "--credentials-secret"),
    ("caSecretRef", "--ca-secret"),
];

/// A storage, and where a pod can reach it from.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub namespace: String,
    pub storage: BackupStorage,
    /// The `mysql.job` of the resource that names the storage.
    pub job: Option<DatabaseJob>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.storage.persistent_volume_claim, &self.storage.s3) {
            (Some(volume), _) => write!(f, "PersistentVolumeClaim {}/{}", self.namespace, volume.claim_name),
            (None, Some(s3)) => {
                write!(f, "s3://{}/{}", s3.bucket, s3.prefix.as_deref().unwrap_or("").trim_matches('/'))
            }
            (None, None) => f.write_str("an empty storage"),
        }
    }
}

/// `namespace` is the one that `-n` names. It takes the place of a manifest's own, because a recovery may go to another
/// namespace.
pub async fn find(cluster: &Cluster, namespace: Option<&str>, args: &StorageArgs) -> Result<Location> {
    if let Some(storage) = from_flags(args)? {
        return Ok(Location { namespace: cluster.namespace.clone(), storage, job: None });
    }
    let wanted = args.storage_of.as_deref().map(Wanted::parse).transpose()?.unwrap_or_else(Wanted::any);
    let (resources, place) = match args.filename.is_empty() {
        true => (live_resources(cluster, &wanted).await?, format!("namespace {}", cluster.namespace)),
        false => (resources_in(&yaml::read_all(&args.filename)?, &wanted)?, "the files".into()),
    };
    let locate = |resource: &AnyResource| {
        let own = resource.metadata().namespace.as_deref().filter(|name| !name.is_empty());
        let namespace = namespace.or(own).unwrap_or(&cluster.namespace).to_owned();
        let job = resource.common_spec().and_then(|spec| spec.mysql.as_ref()?.job.clone());
        Some((resource.object_ref(), Location { namespace, storage: storage_of(resource)?.clone(), job }))
    };
    if let Some(name) = args.storage_of.as_ref().filter(|_| resources.is_empty()) {
        bail!("there is no {name} in {place}");
    }
    only(resources.iter().filter_map(locate).collect(), args.storage_of.as_deref(), &place)
}

/// Returns the one storage that all these resources name.
fn only(found: Vec<(ObjectRef, Location)>, wanted: Option<&str>, place: &str) -> Result<Location> {
    let Some((_, first)) = found.first() else {
        let fault = match wanted {
            Some(name) => format!("{name} names no backup storage"),
            None => format!("no environment or portal in {place} names a backup storage"),
        };
        bail!("{fault}. Give manifests that do with -f, or name the storage with --claim or --bucket");
    };
    if found.iter().any(|(_, other)| (&other.namespace, &other.storage) != (&first.namespace, &first.storage)) {
        let choice = |(resource, location): &(ObjectRef, Location)| {
            let kind = resource.types.kind.trim_start_matches("Apollo").to_lowercase();
            format!("\n  --storage-of {kind}/{}  for {location}", resource.name)
        };
        let choices: String = found.iter().map(choice).collect();
        bail!("the resources in {place} name several storages. Choose one:{choices}");
    }
    Ok(first.clone())
}

fn storage_of(resource: &AnyResource) -> Option<&BackupStorage> {
    if let AnyResource::Backup(backup) = resource {
        return backup.status.as_ref().and_then(|status| status.storage.as_ref()).or(backup.spec.storage.as_ref());
    }
    let mysql = resource.common_spec()?.mysql.as_ref()?;
    let for_backups = mysql.backup.as_ref().and_then(|backup| backup.storage.as_ref());
    for_backups.or_else(|| mysql.restore_from.as_ref()?.storage.as_ref())
}

fn from_flags(args: &StorageArgs) -> Result<Option<BackupStorage>> {
    let persistent_volume_claim = args.claim.clone().map(|claim_name| VolumeStorage { claim_name });
    let storage = BackupStorage { persistent_volume_claim, s3: bucket(&args.s3) };
    if storage == BackupStorage::default() {
        return Ok(None);
    }
    let explain = |error: FieldError| match FLAGS.iter().find(|(field, _)| error.path.iter().any(|it| it == field)) {
        Some((_, flag)) => error.message.replacen(&error.path.join("."), flag, 1),
        None => error.message,
    };
    console::fail_if_any(check_restore_from(json!({"storage": storage})).into_iter().map(explain).collect())?;
    Ok(Some(storage))
}

fn bucket(args: &S3Args) -> Option<S3Storage> {
    let key_in = |text: &str| match text.split_once('/') {
        Some((name, key)) => SecretKeyRef { name: name.into(), key: Some(key.into()) },
        None => SecretKeyRef { name: text.into(), key: None },
    };
    Some(S3Storage {
        bucket: args.bucket.clone()?,
        prefix: args.prefix.clone(),
        endpoint: args.endpoint.clone(),
        region: args.region.clone(),
        virtual_hosted_style: args.virtual_hosted_style.then_some(true),
        credentials_secret_ref: args.credentials_secret.clone().map(|name| LocalRef { name }),
        ca_secret_ref: args.ca_secret.as_deref().map(key_in),
    })
}

/// Checks values against the schema of `mysql.restoreFrom`, so that whatever the commands accept can be restored.
pub fn check_restore_from(restore_from: Value) -> Vec<FieldError> {
    let spec = json!({"mysql": {"restoreFrom": restore_from}});
    let errors = schema::validate(&new_resource("ApolloEnvironment", "any", "any", &spec));
    errors.into_iter().filter(|error| error.path.iter().any(|step| step == "restoreFrom")).collect()
}

/// The resources that may name the storage.
struct Wanted<'a> {
    kinds: Vec<TypeMeta>,
    name: Option<&'a str>,
}

impl<'a> Wanted<'a> {
    fn any() -> Self {
        Self {
            kinds: vec![TypeMeta::resource::<ApolloEnvironment>(), TypeMeta::resource::<ApolloPortal>()],
            name: None,
        }
    }

    fn parse(text: &'a str) -> Result<Self> {
        let (prefix, name) = text.split_once('/').unwrap_or(("", text));
        let kinds = match prefix.to_ascii_lowercase().trim_start_matches("apollo").trim_end_matches('s') {
            _ if prefix.is_empty() => Self::any().kinds,
            "env" | "environment" => vec![TypeMeta::resource::<ApolloEnvironment>()],
            "portal" => vec![TypeMeta::resource::<ApolloPortal>()],
            "backup" => vec![TypeMeta::resource::<ApolloBackup>()],
            _ => bail!("give --storage-of as NAME, environment/NAME, portal/NAME or backup/NAME"),
        };
        Ok(Self { kinds, name: Some(name) })
    }

    fn matches(&self, reference: &ObjectRef) -> bool {
        self.kinds.contains(&reference.types) && self.name.is_none_or(|name| name == reference.name)
    }
}

async fn live_resources(cluster: &Cluster, wanted: &Wanted<'_>) -> Result<Vec<AnyResource>> {
    let mut found = Vec::new();
    for kind in &wanted.kinds {
        found.extend(cluster.list_dynamic(kind, &cluster.namespace, "").await?);
    }
    found.iter().filter(|it| wanted.matches(&ObjectRef::from_dynamic(it))).map(AnyResource::parse).collect()
}

/// Returns the wanted resources in the files. Only their storage must be valid, since nothing else is applied.
fn resources_in(files: &[File], wanted: &Wanted) -> Result<Vec<AnyResource>> {
    let (mut resources, mut errors) = (Vec::new(), Vec::new());
    for (file, node) in files.iter().flat_map(|file| file.objects().into_iter().map(move |node| (file, node))) {
        let json = node.to_json();
        if !wanted.matches(&ObjectRef::from_json(&json)) {
            continue;
        }
        let is_in_storage = |error: &FieldError| {
            error.path.iter().any(|step| step == "storage") && !error.path.iter().any(|step| step == "embedded")
        };
        let faults = schema::validate(&json).into_iter().filter(is_in_storage);
        errors.extend(faults.map(|error| file.at(node.nearest(&error.path), &error.message)));
        let resource = AnyResource::parse(&json)?;
        // In a cluster, a CEL rule of the CRD makes this check.
        if storage_of(&resource).is_some_and(|it| it.persistent_volume_claim.is_some() == it.s3.is_some()) {
            errors.push(file.at(node, "a backup storage must set exactly one of persistentVolumeClaim and s3"));
        }
        resources.push(resource);
    }
    console::fail_if_any(errors).map(|()| resources)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn flags(line: &str) -> Result<Value> {
        #[derive(Parser)]
        struct Flags {
            #[command(flatten)]
            storage: StorageArgs,
        }
        Ok(json!(from_flags(&Flags::parse_from(line.split(' ')).storage)?))
    }

    fn storages(mysql: &str, wanted: &str) -> Result<Value> {
        let text = format!(
            "kind: Kustomization\n---\napiVersion: k8s.apolloconfig.com/v1\nkind: ApolloPortal\nmetadata: {{name: a}}\n\
             spec:\n  newer: true\n  mysql: {mysql}"
        );
        let resources = resources_in(&[File::parse("a.yaml", &text)?], &Wanted::parse(wanted)?)?;
        Ok(json!(resources.iter().map(storage_of).collect::<Vec<_>>()))
    }

    #[test]
    fn flags_give_every_field_of_a_storage_and_are_checked_as_a_spec_is() {
        let line = "x --bucket b --prefix p --endpoint http://e --region r --virtual-hosted-style \
                    --credentials-secret s --ca-secret c/k";
        let s3 = json!({
            "bucket": "b", "prefix": "p", "endpoint": "http://e", "region": "r", "virtualHostedStyle": true,
            "credentialsSecretRef": {"name": "s"}, "caSecretRef": {"name": "c", "key": "k"},
        });
        assert_eq!(flags(line).unwrap(), json!({"s3": s3}));
        for (line, flag) in [("x --claim A", "--claim "), ("x --bucket b --prefix ../a", "--prefix ")] {
            assert!(flags(line).unwrap_err().to_string().starts_with(flag), "{line}");
        }
    }

    #[test]
    fn a_manifest_gives_its_backup_storage_or_else_the_one_that_it_restores_from() {
        let (backup, restore) = ("backup: {storage: {s3: {bucket: b}}}", "restoreFrom: {storage: {s3: {bucket: r}}}");
        assert_eq!(storages(&format!("{{{backup}, {restore}}}"), "a").unwrap(), json!([{"s3": {"bucket": "b"}}]));
        assert_eq!(storages(&format!("{{{restore}}}"), "portal/a").unwrap(), json!([{"s3": {"bucket": "r"}}]));
        assert_eq!(storages(&format!("{{{backup}}}"), "environment/a").unwrap(), json!([]));
        let misspelt = storages("{backup: {storage: {s3: {bucket: b, endpiont: 'http://e'}}}}", "a").unwrap_err();
        assert!(misspelt.to_string().starts_with("a.yaml:8"), "{misspelt}");
        assert!(storages("{backup: {storage: {}}}", "a").is_err());
    }

    #[test]
    fn resources_that_disagree_are_offered_as_choices() {
        let named = |name: &str, claim: &str| {
            let storage = serde_json::from_value(json!({"persistentVolumeClaim": {"claimName": claim}})).unwrap();
            (ObjectRef::namespaced::<ApolloPortal>("n", name), Location { namespace: "n".into(), storage, job: None })
        };
        assert_eq!(only(vec![named("a", "x"), named("b", "x")], None, "").unwrap(), named("a", "x").1);
        let error = only(vec![named("a", "x"), named("b", "y")], None, "").unwrap_err().to_string();
        assert!(error.ends_with("--storage-of portal/b  for PersistentVolumeClaim n/y"), "{error}");
    }
}
