//! Manages Apollo's content: it creates the apps of `ApolloApp`s, publishes `ApolloConfig`s, and fills the targets of
//! `ApolloConfigMirror`s.
//!
//! Apollo has no watch, so each resource is compared with it whenever its inputs change, and otherwise on a timer. What
//! a resource has done is read back from Apollo, which stores an author with every row. The modules that talk only to
//! Apollo are public, because `kubectl apollo` runs the same plans.

pub mod app;
mod background;
mod claim;
pub mod config;
mod controller;
mod environment;
mod mirror;
mod name;
mod report;
mod schedule;
mod state;
mod sync_error;
mod turns;

pub use controller::{command, controller, main};
pub use name::NAME;
pub use sync_error::SyncError;
