//! Passes the results of a portal's batch of apps on to the reconciliations of those apps.
//!
//! They are kept only in memory. The batch's Job stays until every app has its result in status, so a new leader finds
//! them again.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use apollo_api::{AppPortal, Problem};
use operator_kit::ObjectRef;

/// What is known of one portal's present batch.
#[derive(Default, PartialEq)]
pub struct BatchResult {
    /// The result of each app, once the Job has succeeded.
    pub apps: HashMap<ObjectRef, AppPortal>,
    /// Why the batch makes no progress.
    pub failure: Option<Problem>,
}

#[derive(Default)]
pub struct BatchResults(Mutex<HashMap<ObjectRef, BatchResult>>);

impl BatchResults {
    /// Returns whether the result differs from the one before.
    pub fn set(&self, portal: &ObjectRef, result: BatchResult) -> bool {
        let mut all = self.lock();
        let is_news = all.remove(portal).unwrap_or_default() != result;
        if result != BatchResult::default() {
            all.insert(portal.clone(), result);
        }
        is_news
    }

    /// Returns an app's result, and the batch's failure.
    pub fn get(&self, portal: &ObjectRef, app: &ObjectRef) -> (Option<AppPortal>, Option<Problem>) {
        self.lock().get(portal).map(|batch| (batch.apps.get(app).cloned(), batch.failure.clone())).unwrap_or_default()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<ObjectRef, BatchResult>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
