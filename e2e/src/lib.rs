//! The harness for tests on a real cluster. Tests act as users do: they apply YAML, read JSON and send HTTP.
//!
//! Every call blocks, and panics when it fails. A failing test prints its namespace's resources, conditions, pods,
//! events and logs, and what the operators logged about it.
//!
//! ```no_run
//! let t = e2e::Test::new("example");
//! let database = t.database("db"); // an account on the shared MySQL, in a Secret named `db`
//! let env = t.apply("
//!     kind: ApolloEnvironment
//!     metadata: {name: dev}
//!     spec: {version: <version>, mysql: {secretRef: db, database: <db>_config}}
//! ");
//! env.wait_ready();
//! assert_eq!(database.value("SELECT COUNT(*) FROM <db>_config.App"), "0");
//!
//! env.patch("spec: {version: 1.0.0}");
//! assert!(env.wait_condition("Stalled", "True", "UnsupportedVersion").contains("1.9.0"));
//! assert!(env.refuses_patch("spec: {env: PRO}").contains("cannot change"));
//! t.object("Deployment", "dev-config").stays(3, "one ready pod", |it| it["status"]["readyReplicas"] == 1);
//! ```
//!
//! YAML may be indented and may leave out `apiVersion`. The placeholders `<namespace>` and `<version>` in it are
//! replaced, and so is any other that was given a value with [`Namespace::set`].
//!
//! | For | See |
//! |---|---|
//! | A namespace for a test, stopping an operator | [`Test`] |
//! | Apply, list, Secrets, logs, `kubectl` | [`Namespace`], [`run`] |
//! | Programs that run beside a test | [`Process`] |
//! | Get, patch, delete and wait | [`Object`], [`eventually`] |
//! | Requests to a Service or pod | [`Http`] |
//! | Logging in, publishing and reading configuration | [`Portal`], [`ConfigService`], [`Reader`], [`Clients`] |
//! | MySQL, shared or private | [`Database`], [`MySql`] |
//! | Crashing controllers, and an unreliable API server | [`faults`] |
//!
//! # Running
//!
//! Run the tests with `hack/cluster exec cargo test -p deps -p e2e --test cluster`. They read these variables:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `APOLLO_E2E_CLUSTER` | `local` (set by `hack/cluster exec`), or `kubeconfig` for the cluster that `KUBECONFIG` names |
//! | `APOLLO_E2E_SERVER` | What the cluster's Apollo images hold: `stand-in`, or `real:1.9.2,2.5.2` with the newest last |
//! | `APOLLO_E2E_TIMEOUT` | Seconds that one wait may take: 180 by default, 600 with real Apollo |
//! | `APOLLO_E2E_KEEP` | When set, a failed test keeps its namespaces and databases |
//!
//! The shared MySQL stays in the namespace `apollo-e2e-mysql` for the next run. Delete that to remove it.

// Panicking is how a harness fails a test.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]
#![warn(missing_docs)]

mod apollo;
mod clients;
mod cluster;
mod command;
mod diagnosis;
pub mod faults;
mod http;
mod installation;
mod json;
mod kstatus;
mod mysql;
mod namespace;
mod network;
mod object;
mod placeholders;
#[path = "../../crates/apollo-schema/src/testing/ports.rs"]
mod ports;
mod process;
mod random;
mod reader;
mod settings;
mod test;
mod wait;
mod yaml;

pub use apollo::{ConfigService, Portal};
pub use clients::{ClientFailures, Clients};
pub use command::{Output, run};
pub use http::{Http, Reply};
pub use installation::{OPERATOR_NAMESPACE, controller_names, installed_image};
pub use json::{has_ended, items, name, selector, text};
pub use kstatus::condition;
pub use mysql::{Database, MySql};
pub use namespace::Namespace;
pub use object::Object;
pub use ports::reserve_port;
pub use process::{Process, free_address};
pub use reader::{Reader, Reads};
pub use serde_json::{Value, json};
pub use settings::{Server, announce, lacks_local_cluster, server, skip};
pub use test::{StoppedOperators, Test};
pub use wait::{eventually, throughout};
