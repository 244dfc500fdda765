//! Writes each `ApolloApp` to the databases of the portals that manage its environments.
//!
//! config-operator says in an app's status where the app is its resource's to manage. A portal's reconciliation gathers
//! the apps that it lacks into one batch, and runs a Job for it. Each app's own reconciliation then reports the result.

mod batch;
mod desired;
mod report;

pub use batch::reconcile as reconcile_portal;
pub use desired::{index_app, index_portal};
pub use report::reconcile as reconcile_app;
