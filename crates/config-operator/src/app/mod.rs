//! Keeps the app of each `ApolloApp` in its environments, with its clusters, its namespaces and its access key.

mod access_keys;
mod client_secret;
mod desired;
mod key_writer;
mod plan;
mod reconcile;
mod rivals;
mod sync;

pub use access_keys::{ClientKey, KeyStep};
pub use desired::DesiredApp;
pub use key_writer::{KeyWrite, KeyWriter};
pub use plan::{AppStep, plan};
pub(crate) use reconcile::{associating_app, reconcile};
pub use sync::{apply, key_change, observe};
