//! The process around a controller: settings, Lease, probes, metrics, watches, backoff, apply, status and Events.
//!
//! A controller is a list of [`Watch`]es, at least one of which has a reconciler. The reconciler reads and writes
//! through its [`Pass`], and runs again whenever anything that it read or owns changes. Nothing is polled.

mod api;
mod apply;
mod cache;
mod error;
mod kind;
mod lease;
mod metrics;
mod pass;
mod process;
mod queue;
mod retry;
mod secrets;
mod settings;
mod share;
mod status;
mod watch;

pub use apollo_workload::Outcome;
pub use apply::is_route;
pub use error::Error;
pub use kind::{Key, Kind};
pub use metrics::Gauge;
pub use pass::Pass;
pub use process::{main, run};
pub use settings::Settings;
pub use status::StatusFields;
pub use watch::{Next, Watch};

/// `length` random letters and digits, fit for a password or a token: nothing in them needs escaping anywhere.
pub fn random_text(length: usize) -> String {
    rand::distr::SampleString::sample_string(&rand::distr::Alphanumeric, &mut rand::rng(), length)
}
