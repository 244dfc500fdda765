//! Backs up and restores Apollo's MySQL databases. This crate does not depend on Kubernetes.
//!
//! A backup is the gzipped output of MySQL's own dump tool, with a [`Manifest`] file beside it. [`back_up`] writes a
//! backup to a [`Storage`], [`restore`] fills an empty database from one, and [`prune`] deletes old ones. A backup or a
//! restore may be killed at any moment and run again.

mod backed_up;
mod backup;
mod contents;
mod dump_tool;
mod error;
mod file_format;
mod find;
mod listing;
mod manifest;
mod occupancy;
mod post_restore;
mod progress;
mod read_rows;
mod reader;
mod restore;
mod script;
mod storage;
mod transfer;

pub use backed_up::backed_up_rows;
pub use backup::{BackupRequest, back_up, prune};
pub use contents::Contents;
pub use dump_tool::{DUMP_SCRIPT, stop_dump_tool};
pub use error::{Error, Result};
pub use find::find;
pub use listing::StoredFile;
pub use manifest::{Description, Manifest, SCHEDULED};
pub use read_rows::read_rows;
pub use reader::verify;
pub use restore::{RestoreRequest, Restored, restore};
pub use script::Row;
pub use storage::{S3Credentials, S3Settings, Storage};
pub use transfer::{Download, NewFile};
