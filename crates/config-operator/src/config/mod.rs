//! Publishes the content of each `ApolloConfig`, without harming what people do in the portal.

mod content;
mod desired;
mod plan;
#[cfg(test)]
mod plan_tests;
mod reconcile;
mod sync;

pub use content::{Content, SourceData, SourceName};
pub use desired::DesiredConfig;
pub use plan::{ObservedNamespace, Record, drift, plan};
pub(crate) use reconcile::reconcile;
pub use sync::{observe, sync};
