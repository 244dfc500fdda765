//! The commands `backup list`, `backup download` and `backup upload`, which work on a backup storage and need no
//! resource.
//!
//! Only a pod can mount a claim, and a bucket's address and key may work only inside the cluster. So each command
//! starts a pod with db-migrator's image, and sends it one request.

mod download;
mod installation;
mod list;
mod location;
mod manifest;
mod pod;
mod run;
mod session;
mod upload;

pub use run::{download_backup, run};
