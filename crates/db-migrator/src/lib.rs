//! Provides, upgrades and backs up Apollo's databases.
//!
//! The controller never connects to a database. It starts Jobs from its own image, reads their verdicts, and tells
//! the operators through `status.database` what their pods may use. docs/state-machine.md explains how it decides.
//!
//! `database`, `backup` and `portal_apps` hold the reconcilers. They start Jobs through `job`, and the Jobs run `worker`.

mod backup;
mod batch_results;
mod cli;
mod connection;
mod controller;
mod cron;
mod database;
mod embedded;
mod job;
mod listed_enum;
mod name;
mod pod;
mod portal_apps;
mod protocol;
mod purge;
mod render;
mod resource;
mod state;
mod storage_pod;
mod time;
mod worker;

pub use cli::{command, main};
pub use controller::controller;
pub use name::NAME;
pub use protocol::storage as storage_protocol;
pub use render::render;
pub use storage_pod::StoragePod;
