//! The reasons that the controllers put in conditions and Events.
//!
//! A reason is an open string, and a later release may add new ones. Code that reads a reason must tolerate values that
//! are not listed here.

mod backup;
mod content;
mod database;
mod declare;
mod retention;
mod workload;

pub use backup::*;
pub use content::*;
pub use database::*;
pub use retention::*;
pub use workload::*;

/// Returns every reason that the controllers of this release can report.
pub fn all() -> impl Iterator<Item = &'static str> {
    [workload::ALL, database::ALL, backup::ALL, retention::ALL, content::ALL].into_iter().flatten().copied()
}
