//! The state that all reconciliations of one process share.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use apollo_client::Http;
use operator_kit::ObjectRef;
use tokio::sync::OwnedMutexGuard;

pub struct ControllerState {
    pub http: Http,
    /// How often an app or a config that is ready is compared with Apollo.
    pub sync_period: Duration,
    public_names: Mutex<HashMap<ObjectRef, Arc<tokio::sync::Mutex<()>>>>,
}

impl ControllerState {
    pub fn new(sync_period: Duration) -> Self {
        Self { http: Http::default(), sync_period, public_names: Mutex::default() }
    }

    /// Lets one app at a time define public namespaces in an environment. Apollo would let two take the same name, and
    /// then fail every read of it.
    pub async fn lock_public_names(&self, environment: &ObjectRef) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.public_names.lock().unwrap_or_else(PoisonError::into_inner);
            locks.retain(|_, lock| Arc::strong_count(lock) > 1);
            locks.entry(environment.clone()).or_default().clone()
        };
        lock.lock_owned().await
    }
}
