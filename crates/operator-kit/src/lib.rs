//! A runtime for Kubernetes controllers: settings, leader election, probes, metrics, watches, the work queue,
//! server-side apply, status and Events. It knows nothing of any product, and has no list of kinds.
//!
//! You declare a [`Controller`]: the kinds that it reconciles, owns and watches. [`main`] runs that declaration, and
//! [`Controller::rules`] derives its RBAC rules. A reconciler reads and writes through its [`Context`], and returns an
//! [`Action`]. It runs again whenever an object that it read or owns changes, so nothing is polled. In a unit test,
//! [`FakeCluster`] takes the place of the API server.

mod annotate;
mod api;
mod apply;
mod apply_request;
mod backlog;
mod burst;
mod cache;
mod compare;
mod contents;
mod context;
mod controller;
mod error;
mod events;
mod external;
mod fake;
mod lease;
mod manager;
mod manifest;
pub mod merge;
mod metadata;
mod metrics;
mod object_ref;
mod packing;
mod permits;
mod platform;
mod probes;
mod product;
mod queue;
mod random;
mod rbac;
mod readiness;
mod reflector;
mod retry;
mod settings;
mod shared;
mod slim_object;
mod status;
mod watch;

pub use api::LiveObject;
pub use apply_request::escape_for_yaml;
pub use compare::covers;
pub use context::Context;
pub use controller::{Action, Controller};
pub use error::Error;
pub use external::Permit;
pub use fake::FakeCluster;
pub use manager::{main, run};
pub use manifest::{Manifest, WithPodTemplate};
pub use metadata::Metadata;
pub use metrics::Gauge;
pub use object_ref::{Object, ObjectKey, ObjectRef, ResourceType};
pub use operator_meta::Outcome;
pub use platform::{Platform, container_security_context};
pub use product::{EventType, Product};
pub use random::random_text;
pub use rbac::Rule;
pub use settings::{Settings, UserIds};
pub use status::StatusFields;
pub use watch::Watch;
