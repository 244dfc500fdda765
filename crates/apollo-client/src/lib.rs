//! Calls Apollo's admin service and config service over HTTP. This crate knows nothing of Kubernetes.
//!
//! The routes are those that Apollo has had from 1.9 on. Every reply is bounded in size and in time, no redirect is
//! followed, and no error quotes an item's value or a secret.

mod admin;
mod config_service;
mod error;
mod held_request;
mod http;
mod types;

pub use admin::AdminService;
pub use config_service::{ConfigService, Notification, ServedConfig};
pub use error::{Error, ErrorKind, Result};
pub use http::Http;
pub use types::{AccessKey, App, AppNamespace, Item, ItemSet, NamespacePath, Release, Values};
