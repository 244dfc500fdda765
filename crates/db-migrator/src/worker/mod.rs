//! The code that runs inside a Job's pod. It talks to MySQL and to backup storage, and never to Kubernetes.

pub mod archive;
mod errors;
mod last_restore;
mod login;
pub mod migration;
mod pod_tls;
pub mod portal_apps;
mod process;
pub mod purge;
mod rivals;
pub mod storage;
