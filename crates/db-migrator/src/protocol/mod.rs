//! What the controller and its Jobs say to each other.
//!
//! The controller passes a request as JSON in the Job's arguments, and the Job answers with JSON in its termination
//! message. A Job may outlive the release that started it, so no field may be renamed and a new field needs a default.

pub mod archive;
pub mod migration;
pub mod paths;
pub mod portal_apps;
pub mod purge;
pub mod reason;
pub mod storage;
