//! Fills an empty database from a dump.
//!
//! The marker table [`records::RESTORE`] is created first and dropped last. While it exists, Apollo may not run on the
//! database, and the next restore may drop every other table in it.

use std::time::Duration;

use apollo_schema::{Database, DatabaseKind, RestoreRecord, records, sql::ident};
use mysql_async::prelude::Queryable;
use tokio::sync::mpsc;

use crate::{
    Contents, Description, Error, Result, Storage,
    occupancy::{Occupancy, occupancy, tables},
    post_restore, reader,
    script::Statement,
    verify,
};

/// The server errors whose messages quote a row. Their messages are not shown, because a row may hold a secret.
const QUOTING_ERRORS: [u16; 6] = [1062, 1064, 1292, 1300, 1366, 1586];

/// The privileges that a restore needs. They are checked first: `DROP` is not used until the last statement, so its
/// lack would leave the database half restored.
const PRIVILEGES: [&str; 6] = ["SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP"];

/// Each commit waits for the disk, so one transaction holds this much SQL. Group Replication refuses one of 143 MiB.
const TRANSACTION_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct RestoreRequest {
    pub file: String,
    /// The checksum that the file must have, if the caller knows it.
    pub sha256: Option<String>,
    pub kind: DatabaseKind,
    /// The name of the resource that will use the database, in the form of [`Description::source`].
    pub source: String,
    /// The id of the database that this resource uses now, if it has one.
    pub replaces: Option<String>,
    /// How long to wait for another restore or a migration to end.
    pub wait: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Restored {
    /// The database has tables, so nothing was read or changed.
    NotEmpty,
    Filled {
        /// Whether the database is a copy that does not replace the one that was dumped. A clone's references to the
        /// original's servers are removed, and a portal's admin account is locked until it gets a new password.
        is_clone: bool,
        description: Option<Description>,
        /// A sentence for the user that says what could not be verified about the dump, if anything.
        unverified: Option<String>,
    },
}

/// Fills the database if it is missing, empty or half restored, and gives it a new id. The whole file is checked before
/// anything is created. This takes the database's lock, which `db` still holds afterwards.
pub async fn restore(db: &mut Database, storage: &Storage, request: &RestoreRequest) -> Result<Restored> {
    db.watchdog().guard(fill_if_empty(db, storage, request)).await
}

async fn fill_if_empty(db: &mut Database, storage: &Storage, request: &RestoreRequest) -> Result<Restored> {
    db.lock(request.wait, &|progress| tracing::info!("{progress}")).await?;
    if occupancy(db).await? == Occupancy::InUse {
        return Ok(Restored::NotEmpty);
    }
    let contents = verify(storage, &request.file).await?;
    check(db, &contents, request).await?;
    db.create_if_missing().await?;
    // Checking the file takes a while, and a client that ignores the lock may have created tables meanwhile.
    if occupancy(db).await? == Occupancy::InUse {
        return Ok(Restored::NotEmpty);
    }
    tracing::info!(file = request.file, bytes = contents.size, "the file passed its checks and is being restored");
    begin(db).await?;
    load(db, storage, &request.file, &contents).await?;

    let unverified = contents.unverified();
    if let Some(caveat) = &unverified {
        tracing::warn!("{caveat}");
    }
    let description = contents.description;
    let is_clone = !request.replaces.as_ref().is_some_and(|replaced| {
        description.as_ref().is_some_and(|dumped| dumped.database_id == *replaced || dumped.source == request.source)
    });
    post_restore::adjust(db, request.kind, request.replaces.as_deref(), description.as_ref(), is_clone).await?;
    // The database is recorded as installed by us, because no server outside our control can be using it yet.
    records::ensure(db, request.kind, true).await?;
    let snapshot_time = description.as_ref().map(|dumped| dumped.snapshot_time.format("%FT%TZ").to_string());
    RestoreRecord { file: request.file.clone(), snapshot_time, unverified: unverified.clone() }.write(db).await?;
    db.conn().query_drop(format!("DROP TABLE {}", records::RESTORE)).await?;
    Ok(Restored::Filled { is_clone, description, unverified })
}

async fn check(db: &mut Database, contents: &Contents, request: &RestoreRequest) -> Result<()> {
    let file = &request.file;
    contents.require_checksum(file, request.sha256.as_deref())?;
    contents.require_kind(file, request.kind)?;
    let missing = db.missing_privileges(&PRIVILEGES).await?;
    if !missing.is_empty() {
        let detail = format!("the account lacks {} on {}; grant that", missing.join(", "), ident(db.name()));
        return Err(Error::RestoreFailed { file: file.clone(), detail });
    }
    let limit: usize = db.conn().query_first("SELECT @@max_allowed_packet").await?.unwrap_or(usize::MAX);
    if contents.longest_statement >= limit {
        let detail = format!(
            "it has a statement of {} bytes; raise the server's max_allowed_packet",
            contents.longest_statement
        );
        return Err(Error::RestoreFailed { file: file.clone(), detail });
    }
    Ok(())
}

/// Creates the marker table, and drops whatever an interrupted restore left.
async fn begin(db: &mut Database) -> Result<()> {
    let marker = format!("CREATE TABLE IF NOT EXISTS {} (unfinished tinyint NOT NULL PRIMARY KEY)", records::RESTORE);
    db.conn().query_drop(marker).await?;
    db.conn().query_drop("SET SESSION lock_wait_timeout = 60, foreign_key_checks = 0").await?;
    for (name, is_view) in tables(db).await?.into_iter().filter(|(name, _)| name != records::RESTORE) {
        db.conn().query_drop(format!("DROP {} {}", if is_view { "VIEW" } else { "TABLE" }, ident(&name))).await?;
    }
    Ok(())
}

/// Runs the dump's statements in the session that holds the lock. If the restore is killed, the lock is therefore held
/// until its last statement has ended.
async fn load(db: &mut Database, storage: &Storage, file: &str, verified: &Contents) -> Result<()> {
    db.conn().query_drop("SET autocommit = 0").await?;
    let (sender, receiver) = mpsc::channel(1);
    let (read, ran) = tokio::join!(reader::read(storage, file, "restored", Some(sender)), run(db, receiver));
    ran.map_err(|detail| Error::RestoreFailed { file: file.into(), detail })?;
    if read?.sha256 != verified.sha256 {
        return Err(Error::corrupt(file, "it changed while it was restored"));
    }
    db.conn()
        .query_drop("COMMIT; SET NAMES utf8mb4; SET autocommit = 1, foreign_key_checks = 1, lock_wait_timeout = 1")
        .await?;
    Ok(())
}

async fn run(db: &mut Database, mut statements: mpsc::Receiver<Statement>) -> Result<(), String> {
    let mut uncommitted = 0;
    while let Some(Statement { line, text, .. }) = statements.recv().await {
        uncommitted += text.len();
        let mut ran = db.conn().query_drop(text).await;
        if ran.is_ok() && uncommitted >= TRANSACTION_BYTES {
            (ran, uncommitted) = (db.conn().query_drop("COMMIT").await, 0);
        }
        ran.map_err(|error| match error {
            mysql_async::Error::Server(error) if QUOTING_ERRORS.contains(&error.code) => {
                format!("MySQL answers line {line} with error {}", error.code)
            }
            mysql_async::Error::Server(error) => {
                format!("MySQL answers line {line} with error {}: {}", error.code, error.message)
            }
            other => format!("the connection broke at line {line}: {other}"),
        })?;
    }
    Ok(())
}
