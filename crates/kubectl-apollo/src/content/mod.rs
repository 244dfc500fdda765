//! The commands that work on Apollo's content: `export`, `diff`, `promote` and `restore-app`.
//!
//! They reach an environment's admin service through a forwarded port, and plan with config-operator's own code.

mod admin;
mod backed_up_app;
mod changes;
mod diff;
mod existing;
mod export;
mod manifests;
mod promote;
mod restore_app;
mod restore_keys;
mod secrets;
mod snapshot;
mod sources;

pub use diff::diff;
pub use export::export;
pub use promote::promote;
pub use restore_app::restore_app;
