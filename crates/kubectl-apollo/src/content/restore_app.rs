//! The `restore-app` command, which publishes one app's releases again as a backup has them.
//!
//! Each namespace that differs gets one new release, so the restore itself can be rolled back in the portal.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use apollo_api::{
    ApolloApp, ApolloBackup, ApolloConfig, ApolloEnvironment, AppOrganization, AppOwner, ConfigPolicy, DEFAULT_CLUSTER,
    DEFAULT_NAMESPACE, KeyDrift, SourceKind, canonical_env, reason,
};
use apollo_client::{NamespacePath, Values};
use config_operator::{
    SyncError,
    app::{self, DesiredApp},
    config::{self, DesiredConfig, ObservedNamespace, Record},
};
use kube::ResourceExt;

use super::{
    admin::{Admin, environment_refs},
    backed_up_app::BackedUpApp,
    changes,
    existing::Existing,
    manifests::Manifests,
    restore_keys,
    secrets::looks_secret,
};
use crate::{cli::RestoreAppArgs, cluster::Cluster, console, environments, object_ref::ObjectRef, storage};

/// The name that Apollo stores with what this command writes.
const AUTHOR: &str = "kubectl-apollo";

pub async fn restore_app(cluster: &Cluster, args: &RestoreAppArgs) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = fetch(cluster, args, folder.path()).await?;
    // The download has caught the signals, so they no longer end the process by themselves.
    tokio::select! {
        restored = restore(cluster, args, file) => restored,
        () = console::shutdown_signal()? => bail!("interrupted. Run the command again to finish what it began"),
    }
}

/// A backup on this machine.
struct BackupFile {
    path: PathBuf,
    sha256: Option<String>,
    /// The environment that its ApolloBackup names, if it has one.
    source: Option<String>,
}

async fn restore(cluster: &Cluster, args: &RestoreAppArgs, file: BackupFile) -> Result<()> {
    let mut backup = BackedUpApp::read(&file.path, file.sha256.as_deref(), &args.app_id).await?;
    let environment = choose_environment(cluster, args, file.source, &mut backup).await?;
    let existing = Existing::read(cluster).await?;
    backup.snapshot.keep_only(&args.namespace_names)?;
    if let Some(format) = args.output {
        let mut manifests = Manifests::new(ConfigPolicy::Enforce, true, existing);
        manifests.add_app(&[(&environment, backup.snapshot)]);
        manifests.warnings.iter().for_each(console::warn);
        return console::print_objects(&manifests.objects, format);
    }
    let admin = Admin::connect(cluster, environment).await?;
    restore_structure(&admin, &backup, args.dry_run).await?;
    let origin =
        backup.description.as_ref().map_or("a dump".into(), |it| format!("the backup of {}", it.snapshot_time));
    let (backed_up_env, mut errors) = (backup.description.and_then(|it| it.env), Vec::new());
    for (path, values) in backup.snapshot.releases {
        let desired = desired_config(path, values, &origin);
        let envs = [backed_up_env.as_ref(), Some(&admin.env)].into_iter().flatten();
        let hidden: Vec<_> = envs.flat_map(|env| existing.keys_from_secrets(env, &desired.path)).collect();
        let restored =
            restore_release(cluster, &admin, &existing.configs, desired.clone(), &hidden, args.dry_run).await;
        errors.extend(restored.err().map(|error| format!("{} is not restored: {error:#}", desired.path)));
    }
    console::fail_if_any(errors)
}

async fn fetch(cluster: &Cluster, args: &RestoreAppArgs, folder: &Path) -> Result<BackupFile> {
    let backup = match &args.backup {
        Some(name) => {
            let found = cluster.get_custom::<ApolloBackup>(&cluster.namespace, name).await?;
            Some(found.with_context(|| format!("namespace {} has no ApolloBackup {name}", cluster.namespace))?)
        }
        None => None,
    };
    if backup.as_ref().is_some_and(|it| it.spec.source.kind == SourceKind::ApolloPortal) {
        bail!("that is the backup of a portal, and configuration is in the backup of an environment");
    }
    let source = backup.as_ref().map(|backup| backup.spec.source.name.clone());
    let path = match &backup {
        Some(backup) => storage::download_backup(cluster, backup, &args.pod, folder).await?,
        None => args.file.clone().unwrap_or_default(),
    };
    Ok(BackupFile { path, sha256: backup.and_then(|backup| backup.status?.sha256), source })
}

/// Returns the environment to publish in. If that is not the backup's own, the app gets a new key in place of its keys.
async fn choose_environment(
    cluster: &Cluster,
    args: &RestoreAppArgs,
    source: Option<String>,
    backup: &mut BackedUpApp,
) -> Result<ApolloEnvironment> {
    let description = backup.description.as_ref();
    let in_file = description.and_then(|it| it.source.strip_prefix(&format!("{}/", cluster.namespace)));
    let environment =
        environments::find(cluster, args.environment.as_deref().or(source.as_deref()).or(in_file)).await?;
    let env = canonical_env(&environment.spec.env);
    if let Some(other) = description.and_then(|it| it.env.as_ref()).filter(|other| **other != env) {
        let mismatch = format!("the backup is of {other}, and {} is {env}", ObjectRef::from_obj(&environment));
        if args.environment.is_none() {
            bail!("{mismatch}. If you mean that, name it with --environment");
        }
        console::warn(format!("{mismatch}. The access keys of {other} are not copied."));
        let fresh = backup.access_keys.first().map(|_| (operator_kit::random_text(32), AUTHOR.to_owned()));
        backup.access_keys = Vec::from_iter(fresh);
    }
    Ok(environment)
}

/// Creates the app, and the clusters and namespaces of the releases, where they no longer exist.
async fn restore_structure(admin: &Admin, backup: &BackedUpApp, is_dry_run: bool) -> Result<()> {
    let (snapshot, old) = (&backup.snapshot, backup.snapshot.app.clone());
    let paths = || snapshot.releases.keys();
    let mut desired = DesiredApp {
        id: old.app_id.clone(),
        author: AUTHOR.into(),
        adopts: true,
        clusters: snapshot
            .clusters
            .iter()
            .filter(|it| *it != DEFAULT_CLUSTER && paths().any(|path| path.cluster == **it))
            .cloned()
            .collect(),
        namespaces: snapshot
            .namespaces
            .iter()
            .filter(|it| it.name != DEFAULT_NAMESPACE && paths().any(|path| path.name == it.name))
            .cloned()
            .collect(),
        ..DesiredApp::default()
    };
    let observed = app::observe(admin, &desired).await?;
    let mut key_steps = Vec::new();
    if observed.app.is_none() {
        // The app gets its old author back, so that the ApolloApp which made it still knows it for its own.
        desired.author = Some(old.created_by).filter(|name| !name.is_empty()).unwrap_or(desired.author);
        desired.name = Some(old.name);
        desired.owner =
            Some(AppOwner { user: old.owner_name, email: Some(old.owner_email).filter(|it| !it.is_empty()) });
        desired.organization = Some(AppOrganization { id: old.org_id, name: Some(old.org_name) });
        // An app that needed a key must not come back open to everyone.
        key_steps = restore_keys::plan(&backup.access_keys, &admin.access_keys(&desired.id).await?);
        console::note(
            "notice: if the portal has lost the app too, apply an ApolloApp with `adopt: true` to put it back there.",
        );
    }
    let plan = app::plan(&desired, &observed)?;
    plan.obstacle.iter().for_each(console::warn);
    let lines = changes::of_app(None, &plan.steps).into_iter().chain(key_steps.iter().map(|_| "+access key".into()));
    if !is_dry_run {
        restore_keys::apply(admin, &DesiredApp { author: AUTHOR.into(), ..desired.clone() }, &key_steps).await?;
        app::apply(admin, &desired, plan.steps).await?;
    }
    lines.into_iter().try_for_each(console::print)
}

fn desired_config(path: NamespacePath, values: Values, origin: &str) -> DesiredConfig {
    DesiredConfig {
        path,
        values,
        policy: ConfigPolicy::Enforce,
        identity: AUTHOR.into(),
        generation: 0,
        release_name: "restore-app".into(),
        release_comment: format!("Restored from {origin}"),
    }
}

async fn restore_release(
    cluster: &Cluster,
    admin: &Admin,
    configs: &[ApolloConfig],
    mut desired: DesiredConfig,
    hidden_keys: &[String],
    is_dry_run: bool,
) -> Result<()> {
    let observed = match config::observe(admin, &desired, &Record::default()).await {
        Err(SyncError::Problem(_)) if is_dry_run => ObservedNamespace::default(),
        other => other?,
    };
    let (place, drift) =
        (format!("{} in {}", desired.path, admin.env), config::drift(observed.published(), &desired.values));
    if drift.is_empty() {
        return console::print(format!("{place} is as the backup has it."));
    }
    require_unmanaged(cluster, admin, configs, &desired.path, &drift).await?;
    // Asking for the restore overrules an earlier rollback of this content, as a new generation of a spec does.
    let record = config::plan(&desired, &Record::default(), &observed).record;
    desired.generation += 1;
    if is_dry_run {
        let hides = |key: &str, value: &str| hidden_keys.iter().any(|it| it == key) || looks_secret(key, value);
        let lines = changes::of_release(&desired.path.name, observed.published(), &desired.values, hides);
        console::print(format!("--- {place}\n+++ the backup\n{}", lines.join("\n")))?;
        return Ok(config::plan(&desired, &record, &observed).obstacle.map_or(Ok(()), Err)?);
    }
    match config::sync(admin, &desired, record).await?.obstacle {
        None => console::print(format!("{place} has a new release, which {}.", changes::summary(&drift))),
        Some(problem) if problem.reason == reason::UNPUBLISHED_DRAFTS => {
            bail!(
                "somebody has edits there that are not published. Publish or revoke them in the portal, and try again"
            )
        }
        Some(problem) => Err(problem.into()),
    }
}

/// Fails if an ApolloConfig would undo the restore at once.
async fn require_unmanaged(
    cluster: &Cluster,
    admin: &Admin,
    configs: &[ApolloConfig],
    path: &NamespacePath,
    drift: &[KeyDrift],
) -> Result<()> {
    for config in configs.iter().filter(|config| config.spec.suspend != Some(true)) {
        let managed = Record::of(config.status.as_ref(), &admin.env, path).managed_keys;
        let would_undo = match config.spec.policy() {
            ConfigPolicy::Merge => drift.iter().any(|it| managed.contains(&it.key)),
            ConfigPolicy::Enforce => !managed.is_empty(),
            ConfigPolicy::Seed | ConfigPolicy::Observe => false,
        };
        if would_undo
            && let Some(app) = cluster
                .get_custom::<ApolloApp>(&config.namespace().unwrap_or_default(), &config.spec.app_ref.name)
                .await?
            && app.spec.suspend != Some(true)
            && environment_refs(&app).contains(&ObjectRef::from_obj(&admin.environment))
        {
            bail!(
                "{} would publish its own content again. Set its spec.suspend first, or change it: `-o yaml` prints the \
                 backup's content",
                ObjectRef::from_obj(config)
            );
        }
    }
    Ok(())
}
