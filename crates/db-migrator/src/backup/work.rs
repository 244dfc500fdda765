//! What a backup or restore Job does, inside its pod.

use std::{path::Path, process::ExitCode, time::Duration};

use apollo_api::{BackupStorage, Problem, keys, reason};
use apollo_archive::{BackupRequest, Error, Manifest, RestoreRequest, Restored, S3Credentials, S3Settings, Storage};

use super::{
    errand, pod,
    protocol::{Answer, Done, Request, Task},
};
use crate::{
    connection,
    job::{self, protocol::terminate_with},
};

/// How long to wait for a migration or another backup.
const LOCK_WAIT: Duration = Duration::from_secs(3600);
/// How long to go on trying MySQL, in case a sidecar is still starting.
const PATIENCE: Duration = Duration::from_secs(20);
/// Well within a termination message, even when escaped.
const MESSAGE_LIMIT: usize = 1000;

pub async fn run(request: &str) -> ExitCode {
    let quiet = tracing_subscriber::fmt().with_ansi(false).with_target(false);
    quiet.with_env_filter("apollo_archive=info").init();
    let result = match serde_json::from_str(request) {
        Ok(request) => tokio::select! {
            result = work(request) => result,
            () = job::work::told_to_stop() => Err(errand::interrupted()),
        },
        Err(error) => {
            let message = format!("The Job cannot read its request ({error}). Give Jobs the controller's own image.");
            Err(Problem::new(reason::JOB_FAILED, message))
        }
    };
    let (answer, code) = match result {
        Ok(done) => {
            println!("{}", done.message);
            (Answer::Done(Box::new(done)), ExitCode::SUCCESS)
        }
        Err(mut problem) => {
            println!("{}", problem.message);
            problem.message.truncate(problem.message.floor_char_boundary(MESSAGE_LIMIT));
            (Answer::Failed(problem.into()), ExitCode::FAILURE)
        }
    };
    terminate_with(&serde_json::to_string(&answer).unwrap_or_default());
    // A pod that lingers would keep its volume from other nodes.
    apollo_archive::dismiss_tool(Path::new(pod::EXCHANGE)).await;
    code
}

async fn work(request: Request) -> Result<Done, Problem> {
    let Request { kind, source, storage, file, task, prune } = request;
    let storage = open(&storage)?;
    let mut db = job::login::connect(PATIENCE).await?;
    match task {
        Task::BackUp { env, database_id, trigger } => {
            db.close().await;
            let settings = connection::mounted().map_err(|error| job::work::explain(&error))?;
            let request = BackupRequest { file, kind, env, database_id, source, trigger, wait: LOCK_WAIT };
            let taken = apollo_archive::back_up(&settings, Path::new(pod::EXCHANGE), &storage, &request).await;
            Ok(conclude(&storage, &request.file, taken.map_err(|error| explain(&error, reason::DUMP_FAILED))?, prune)
                .await)
        }
        Task::Restore { sha256, replaces } => {
            let request = RestoreRequest { file, sha256, kind, source, replaces, wait: LOCK_WAIT };
            let restored = apollo_archive::restore(&mut db, &storage, &request).await;
            let (database, file) = (db.name().to_owned(), request.file);
            db.close().await;
            let message = match restored.map_err(|error| explain(&error, reason::RESTORE_FAILED))? {
                Restored::NotEmpty => format!("The database {database:?} has tables by now, and was left as it is."),
                Restored::Filled { is_clone: true, .. } => format!("Filled {database:?} from {file}, as a clone."),
                Restored::Filled { .. } => format!("Filled {database:?} from {file}."),
            };
            Ok(Done { message, ..Done::default() })
        }
    }
}

/// Prunes. The backup is good whatever becomes of that.
async fn conclude(storage: &Storage, file: &str, manifest: Manifest, prune: Vec<String>) -> Done {
    let mut done = Done { message: format!("{file} is complete."), ..Done::default() };
    for old in prune {
        match apollo_archive::prune(storage, &old, &manifest).await {
            Ok(true) => done.pruned.push(old),
            Ok(false) => {
                println!("{old} stays: no manifest shows it to be an older scheduled backup of this database.")
            }
            Err(error) => {
                done.message += &format!(" Older backups could not be pruned: {:.400}.", error.to_string());
                break;
            }
        }
    }
    Done { manifest: Some(manifest), ..done }
}

fn open(storage: &BackupStorage) -> Result<Storage, Problem> {
    let opened = match (&storage.persistent_volume_claim, &storage.s3) {
        (Some(volume), _) => Storage::folder(pod::VOLUME, format!("PersistentVolumeClaim {}", volume.claim_name)),
        (None, Some(s3)) => Storage::s3(&S3Settings {
            bucket: s3.bucket.clone(),
            prefix: s3.prefix.clone().unwrap_or_default(),
            endpoint: s3.endpoint.clone(),
            region: s3.region.clone(),
            virtual_hosted_style: s3.virtual_hosted_style.unwrap_or_default(),
            credentials: match &s3.credentials_secret_ref {
                Some(secret) => mounted_key(&secret.name)?,
                None => S3Credentials::Ambient,
            },
            ca_pem: std::fs::read(Path::new(pod::S3_AUTHORITIES).join(keys::CA_CERTIFICATE)).ok(),
        }),
        (None, None) => return Err(Problem::invalid_spec("The storage is neither a volume nor a bucket.")),
    };
    opened.map_err(|error| explain(&error, reason::STORAGE_UNAVAILABLE))
}

fn mounted_key(secret: &str) -> Result<S3Credentials, Problem> {
    let names = [keys::AWS_ACCESS_KEY_ID, keys::AWS_SECRET_ACCESS_KEY, keys::AWS_SESSION_TOKEN];
    let read = |name| Some((name, std::fs::read(Path::new(pod::S3_CREDENTIALS).join(name)).ok()?));
    let values = apollo_workload::SecretData::new(secret, names.into_iter().filter_map(read));
    let [id, secret, token] = names.map(|name| values.setting(name).map(str::to_owned));
    Ok(S3Credentials::Key { id: id?, secret: secret?, session_token: token.ok() })
}

/// `otherwise` is the reason for what MySQL refuses along the way.
fn explain(error: &Error, otherwise: &'static str) -> Problem {
    let (reason, advice) = match error {
        Error::Database(error) => {
            let problem = job::work::explain(error);
            let is_specific = problem.reason != reason::MIGRATION_FAILED;
            return if is_specific { problem } else { Problem::new(otherwise, problem.message) };
        }
        Error::NothingToBackUp(_) => (reason::NOTHING_TO_BACK_UP, "See the source's DatabaseReady condition."),
        Error::DumpFailed(_) => (reason::DUMP_FAILED, "No file was kept. It is tried again."),
        Error::StorageUnavailable { .. } => (reason::STORAGE_UNAVAILABLE, "Check the storage's settings."),
        Error::StorageAccessDenied { .. } => (reason::STORAGE_ACCESS_DENIED, "Check the credentials and their rights."),
        Error::StorageFull { .. } => (reason::STORAGE_FULL, "Enlarge it, or delete old files."),
        Error::NotFound { .. } => (reason::BACKUP_NOT_FOUND, "Check mysql.restoreFrom."),
        Error::Corrupt { .. } => (reason::BACKUP_CORRUPT, "Choose another backup."),
        Error::WrongKind { .. } => (reason::BACKUP_OF_WRONG_KIND, "Choose another backup."),
        Error::Refused { .. } => (reason::BACKUP_REFUSED, "Nothing of it was run."),
        Error::RestoreFailed { .. } => (reason::RESTORE_FAILED, "It is tried again from the start."),
    };
    // A message may begin with a file's name or an address, whose case must stay.
    let text = error.to_string();
    let text = text.strip_prefix("the ").map_or(text.clone(), |rest| format!("The {rest}"));
    Problem::new(reason, format!("{}. {advice}", text.trim_end_matches('.')))
}
