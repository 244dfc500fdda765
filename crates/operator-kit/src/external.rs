//! What a reconciler needs when it works with a server outside Kubernetes, whose changes no watch shows.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{context::Context, object_ref::ObjectRef, shared::Shared};

/// The right to use a server. Dropping it passes it on to the next resource in line.
pub struct Permit {
    shared: Arc<Shared>,
    server: ObjectRef,
    resource: ObjectRef,
}

impl Context {
    /// Returns one of the `limit` permits for a server, such as a Service. If none is free, the resource is reconciled
    /// again when its turn has come. While the permit is held, another resource may use this reconciliation's worker.
    pub fn permit(&self, server: &ObjectRef, limit: usize) -> Option<Permit> {
        let mut cache = self.shared.cache();
        let is_in_burst = cache.burst.contains(&self.key);
        cache.permits.take(server, limit, &self.key, is_in_burst).then(|| {
            cache.permits.in_use += 1;
            self.shared.worker_freed.notify_one();
            Permit { shared: self.shared.clone(), server: server.clone(), resource: self.key.clone() }
        })
    }

    /// Returns what this process keeps in memory for the resource between reconciliations. It is dropped when the
    /// resource is deleted and lost in a restart, so it must only save work.
    pub async fn local_state<T: Default + Send + 'static>(&self) -> OwnedMutexGuard<T> {
        let state: Arc<Mutex<T>> = {
            let (states, uid) = (&mut self.shared.cache().local_states, &self.metadata.uid);
            let known = states.get(&self.key).filter(|(owner, _)| owner == uid);
            let state = known.and_then(|(_, state)| state.clone().downcast().ok()).unwrap_or_default();
            states.insert(self.key.clone(), (uid.clone(), Arc::<Mutex<T>>::clone(&state)));
            state
        };
        state.lock_owned().await
    }

    /// Returns a function that queues this resource, for a task that outlives the reconciliation.
    pub fn requeuer(&self) -> impl Fn() + Send + Sync + use<> {
        let (shared, resource) = (Arc::downgrade(&self.shared), self.key.clone());
        move || shared.upgrade().iter().for_each(|shared| shared.enqueue([resource.clone()]))
    }

    /// Returns a function that says whether this process still holds the Lease. Ask it before each write to a server.
    pub fn leadership(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let term = self.shared.term.clone();
        move || term.is_running()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut cache = self.shared.cache();
        cache.permits.in_use -= 1;
        self.shared.enqueue(cache.permits.release(Some(&self.server), &self.resource));
    }
}
