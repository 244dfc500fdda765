//! Provides, upgrades and backs up Apollo's databases.
//!
//! The controller never connects to a database. It starts Jobs from its own image, reads their verdicts, and tells
//! the operators through `status.database` what their pods may use.

mod backup;
mod cli;
mod connection;
mod controller;
mod embedded;
mod job;
mod render;
mod resource;

pub use cli::{command, main};
pub use render::render;

/// The controller's name, which is also its field manager and the `managed-by` label of its children.
pub const NAME: &str = "db-migrator";
