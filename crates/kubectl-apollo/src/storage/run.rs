//! Runs one storage command. What can fail on this machine is checked before the pod is started.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use apollo_api::{ApolloBackup, ApolloEnvironment};

use super::{
    download::Destination,
    list,
    location::{self, Location},
    pod,
    upload::LocalFile,
};
use crate::{
    cli::{StorageCommand, StoragePodArgs},
    cluster::Cluster,
    console,
    object_ref::ObjectRef,
};

/// `namespace` is the one that `-n` names, if it was given.
pub async fn run(cluster: &Cluster, namespace: Option<&str>, command: &StorageCommand) -> Result<()> {
    let locate = async |args| location::find(cluster, namespace, args).await;
    match command {
        StorageCommand::List(args) => {
            let location = locate(&args.storage).await?;
            let files =
                pod::with_session(cluster, &location, &args.storage.pod, pod::Access::Read, list::fetch).await?;
            list::print(&location, &files, args.output)
        }
        StorageCommand::Download(args) => {
            let destination = Destination::choose(&args.file, &args.to)?;
            let location = locate(&args.storage).await?;
            let download = async |session: &mut _| destination.fill(session, &args.file, !args.ignore_manifest).await;
            pod::with_session(cluster, &location, &args.storage.pod, pod::Access::Read, download).await?;
            console::print(destination.path.display())
        }
        StorageCommand::Upload(args) => {
            let location = locate(&args.storage).await?;
            let file = LocalFile::open(args)?;
            let upload = async |session: &mut _| file.send(session).await;
            pod::with_session(cluster, &location, &args.storage.pod, pod::Access::Write, upload).await?;
            console::print(&file.name)
        }
    }
}

/// Copies the file of a complete `ApolloBackup` into a folder, and returns its path there.
pub async fn download_backup(
    cluster: &Cluster,
    backup: &ApolloBackup,
    pod: &StoragePodArgs,
    folder: &Path,
) -> Result<PathBuf> {
    let status = backup.status.clone().unwrap_or_default();
    let (file, storage) =
        status.file.zip(status.storage).with_context(|| format!("{} is not complete", ObjectRef::from_obj(backup)))?;
    let source = cluster.get_custom::<ApolloEnvironment>(&cluster.namespace, &backup.spec.source.name).await?;
    let job = source.and_then(|source| source.spec.common.mysql?.job);
    let (location, destination) =
        (Location { namespace: cluster.namespace.clone(), storage, job }, Destination::choose(&file, folder)?);
    let download = async |session: &mut _| destination.fill(session, &file, true).await;
    pod::with_session(cluster, &location, pod, pod::Access::Read, download).await.map(|()| destination.path.clone())
}
