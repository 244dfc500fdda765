//! Installs, inspects and upgrades Apollo's MySQL schemas.
//!
//! The engine does not replay upgrade scripts. It compares a description of the target release with what
//! `information_schema` reports, and plans the statements that remove the difference. The same mechanism therefore
//! installs a database, adopts an existing one, skips releases and resumes after a crash. Start with
//! [`Database::connect`], and then call [`inspect`], [`plan`] or [`apply`].

mod apply;
mod back_fill;
mod catalog;
mod checks;
pub mod cli;
mod completeness;
mod connection;
mod diff;
mod error;
mod fetch;
mod grants;
mod ids;
mod inspect;
mod live;
mod lock_watcher;
mod login;
mod model;
mod online;
mod plan;
pub mod portal;
mod portal_app;
mod problem;
mod progress;
mod purge;
pub mod records;
mod release;
mod restore_record;
mod row_steps;
mod script;
mod settings;
mod sizes;
pub mod sql;
mod statement_runner;
mod step;
mod table_steps;
#[cfg(feature = "testing")]
pub mod testing;
mod watchdog;

pub use apply::{Applied, ApplyOptions, apply};
pub use completeness::missing_tables;
pub use connection::Database;
pub use error::{Error, Result};
pub use ids::IdUsage;
pub use inspect::{DatabaseState, Inspection, inspect, inspect_as};
pub use plan::{MigrationPlan, plan};
pub use portal_app::{PortalApp, PortalNamespace, Refusal, write_portal_app};
pub use problem::{Problem, ProblemKind};
pub use progress::{OnProgress, Progress};
pub use purge::{BackedUpRows, PurgeOptions, PurgePolicy, purge};
pub use records::{Claim, ClaimOutcome, Record};
pub use release::{DatabaseKind, ReleaseLine, ReleaseRange, Target};
pub use restore_record::RestoreRecord;
pub use settings::{Settings, TlsMode};
pub use sizes::TableSummary;
pub use step::{MigrationPhase, MigrationStep};
pub use watchdog::Watchdog;
