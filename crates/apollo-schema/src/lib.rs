//! Installs, inspects and upgrades Apollo's MySQL schemas.
//!
//! No script is replayed. The engine compares a description of the wanted release with what `information_schema`
//! reports and plans the difference, so one mechanism installs, adopts, skips releases and resumes after a crash.
//! Start with [`Database::connect`], then [`inspect`], [`plan`] or [`apply`].

mod apply;
mod back_fill;
mod catalog;
mod checks;
pub mod cli;
mod connection;
mod diff;
mod error;
mod fetch;
mod grants;
mod inspect;
mod live;
mod model;
mod patience;
mod plan;
pub mod portal;
mod problem;
mod progress;
pub mod records;
mod release;
mod script;
mod settings;
pub mod sql;
mod step;
#[cfg(feature = "testing")]
pub mod testing;

pub use apply::{Applied, ApplyOptions, apply};
pub use connection::Database;
pub use error::{Error, Result};
pub use inspect::{Inspection, State, inspect};
pub use plan::{Plan, plan};
pub use problem::{Problem, ProblemKind};
pub use progress::{OnProgress, Progress};
pub use records::{Claim, ClaimOutcome, Record};
pub use release::{Kind, Line, Range, Target};
pub use settings::{Settings, TlsMode};
pub use step::{Phase, Step};
