//! The state that all reconciliations of one process share.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use apollo_client::Http;
use operator_kit::ObjectRef;

use crate::turns::Turns;

pub struct ControllerState {
    pub http: Http,
    /// How often an app or a config that is ready is compared with Apollo.
    pub sync_period: Duration,
    turns: Mutex<HashMap<ObjectRef, Arc<Turns>>>,
}

impl ControllerState {
    pub fn new(sync_period: Duration) -> Self {
        Self { http: Http::default(), sync_period, turns: Mutex::default() }
    }

    pub fn turns(&self, environment: &ObjectRef) -> Arc<Turns> {
        let mut all = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, turns| Arc::strong_count(turns) > 1);
        all.entry(environment.clone()).or_default().clone()
    }
}
