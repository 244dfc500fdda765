//! Keeps the ConfigMap or the Secret of each `ApolloConfigMirror` in step with what Apollo serves.

mod layout;
mod long_poll;
mod reconcile;

pub use reconcile::reconcile;
