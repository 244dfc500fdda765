//! The `backup download` command.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use db_migrator::storage_protocol::{Reply, Task};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::{
    manifest::Manifest,
    session::{Progress, Session, unexpected},
};
use crate::console;

/// A name on this machine that is free, as is the name of its manifest.
pub struct Destination {
    pub path: PathBuf,
}

impl Destination {
    pub fn choose(file: &str, to: &Path) -> Result<Self> {
        let name = Path::new(file).file_name().with_context(|| format!("{file:?} is no file's name"))?;
        let is_folder = to.is_dir() || to.to_string_lossy().ends_with(std::path::is_separator);
        let path = if is_folder { to.join(name) } else { to.into() };
        // A manifest that is already there would pass for that of the new file.
        if let Some(taken) = [&path, &Manifest::path_for(&path)].iter().find(|it| it.symlink_metadata().is_ok()) {
            bail!("{} already exists. Remove it, or choose another place with --to", taken.display());
        }
        let destination = Self { path };
        destination.partial_file()?;
        Ok(destination)
    }

    /// Downloads the file. It gets its name only once it is whole, checked and on the disk.
    pub async fn fill(&self, session: &mut Session, file: &str, with_manifest: bool) -> Result<()> {
        let task = Task::Download { file: file.into(), with_manifest };
        let Reply::Found { size, manifest: text } = session.request(task).await? else { return Err(unexpected()) };
        let manifest = text.as_deref().map(|text| Manifest::parse(file, text)).transpose()?;
        manifest.iter().try_for_each(|manifest| manifest.check_size(file, size))?;

        let (mut partial, mut checksum, mut progress) = (self.partial_file()?, Sha256::new(), Progress::new(size));
        let sent_sha256 = loop {
            match session.replies.next().await? {
                Reply::Chunk(size) => {
                    let bytes = session.replies.chunk(size).await?;
                    partial.write_all(&bytes).with_context(|| format!("cannot write {}", self.path.display()))?;
                    checksum.update(&bytes);
                    progress.add(bytes.len());
                }
                Reply::Done { sha256 } => break sha256,
                _ => return Err(unexpected()),
            }
        };
        let sha256 = hex::encode(checksum.finalize());
        if progress.done != size || sent_sha256.as_ref() != Some(&sha256) {
            bail!("{file} changed while it was downloaded. Try again");
        }
        manifest.iter().try_for_each(|manifest| manifest.check_sha256(file, &sha256))?;

        commit(partial, &self.path)?;
        match text {
            Some(text) => {
                let mut partial = self.partial_file()?;
                partial.write_all(text.as_bytes())?;
                commit(partial, &Manifest::path_for(&self.path))?;
            }
            None if !with_manifest => {}
            None => console::warn(format!("{file} has no manifest, so only a restore can tell whether it is whole.")),
        }
        Ok(())
    }

    /// Creates a hidden file beside the destination. Only its owner can read it, and dropping it removes it.
    fn partial_file(&self) -> Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        if !folder.is_dir() {
            bail!("there is no folder {}", folder.display());
        }
        let partial = tempfile::Builder::new().prefix(".partial-").tempfile_in(folder);
        partial.with_context(|| format!("cannot create a file in {}", folder.display()))
    }
}

fn commit(partial: NamedTempFile, path: &Path) -> Result<()> {
    let stored = partial.as_file().sync_all().and_then(|()| Ok(partial.persist_noclobber(path)?));
    stored.map(drop).with_context(|| format!("cannot create {}", path.display()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Returns what a pod writes when it sends `stored` with a manifest of the text `whole`.
    fn replies(stored: &str) -> Vec<u8> {
        let sha256 = |text: &str| hex::encode(Sha256::digest(text));
        let (size, manifest) = (stored.len() as u64, json!({"size": 5, "sha256": sha256("whole")}).to_string());
        let [found, chunk, done] = [
            Reply::Found { size, manifest: Some(manifest) },
            Reply::Chunk(size),
            Reply::Done { sha256: Some(sha256(stored)) },
        ]
        .map(|reply| json!(reply));
        format!("{found}\n{chunk}\n{stored}{done}\n").into()
    }

    #[tokio::test]
    async fn a_file_gets_its_name_only_if_it_is_whole_and_the_name_is_free() {
        let folder = tempfile::tempdir().unwrap();
        let file = "2030/a.sql.gz";
        let destination = Destination::choose(file, folder.path()).unwrap();
        let download = async |replies| destination.fill(&mut Session::replaying(replies), file, true).await;
        let whole = replies("whole");
        let cut = (0..whole.len()).map(|length| (whole[..length].to_vec(), "ended early"));
        for (replies, cause) in cut.chain([(replies("wrong"), "checksum"), (replies("who"), "it has 3 bytes")]) {
            let error = download(replies).await.unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        }

        let path = folder.path().join("a.sql.gz");
        std::fs::write(&path, "appeared meanwhile").unwrap();
        assert!(Destination::choose(file, folder.path()).is_err() && download(whole.clone()).await.is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "appeared meanwhile");

        std::fs::remove_file(&path).unwrap();
        download(whole).await.unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "whole");
        std::fs::remove_file(&path).unwrap();
        assert!(
            Destination::choose(file, folder.path())
                .is_err_and(|error| error.to_string().contains("a.sql.gz.json already"))
        );
    }
}
