//! The work queue. It runs several reconciliations at once but never two of one resource, and backs off after failures.

use std::{
    collections::{BTreeMap, HashMap},
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::{FutureExt, StreamExt, channel::mpsc::UnboundedReceiver, stream::FuturesUnordered};
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use tracing::Instrument;

use crate::{
    backlog::Backlog,
    context::Context,
    controller::{Action, Reconciler},
    error::Error,
    metadata::Metadata,
    object_ref::{ObjectRef, ResourceType},
    shared::Shared,
};

/// The time limit of one reconciliation. The client retries and has no read timeout, so without this limit a single
/// request could take minutes.
const RECONCILE_TIMEOUT: Duration = Duration::from_secs(60);
/// A burst gets one worker in this many. More would only lengthen a busy API server's queue, in which repairs wait too.
const BURST_DIVISOR: usize = 8;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// The values of the label `result` on the counter of reconciliations.
pub(crate) const RESULTS: [&str; 4] = ["success", "stalled", "conflict", "error"];

type Reconcilers = BTreeMap<ResourceType, Reconciler>;

/// Reconciles the resources that are queued until `stop` completes, and then lets those under way finish.
pub(crate) async fn run(
    shared: Arc<Shared>,
    reconcilers: &Reconcilers,
    requests: UnboundedReceiver<ScheduleRequest<ObjectRef>>,
    concurrency: usize,
    stop: impl Future<Output = ()>,
) {
    let (mut due, mut stop) = (pin!(scheduler(requests)), pin!(stop));
    let mut reconciliations = FuturesUnordered::new();
    let (mut backlog, mut running) = (Backlog::default(), Vec::new());
    let mut failures: HashMap<ObjectRef, u32> = HashMap::new();
    loop {
        let with_permits = shared.cache().permits.in_use;
        let (workers, burst_workers) = (concurrency + with_permits, concurrency.div_ceil(BURST_DIVISOR) + with_permits);
        while let Some(resource) = backlog.pop(&running, workers, burst_workers) {
            running.push(resource.clone());
            let shared = &shared;
            reconciliations.push(async move { (reconcile(shared, reconcilers, &resource).await, resource) });
        }
        tokio::select! {
            () = &mut stop => break,
            () = shared.worker_freed.notified() => {}
            Some(resource) = due.next() => {
                let is_in_burst = shared.cache().burst.contains(&resource);
                backlog.push(resource, is_in_burst);
            }
            Some((result, resource)) = reconciliations.next() => {
                running.retain(|other| *other != resource);
                let failed = failures.remove(&resource).unwrap_or_default();
                match result {
                    Ok(Action::AwaitChange) => {}
                    Ok(Action::Requeue(delay)) => shared.enqueue_after(delay, [resource]),
                    Err(_) => {
                        failures.insert(resource.clone(), failed.saturating_add(1));
                        shared.enqueue_after(backoff(failed).mul_f64(rand::random_range(0.75..=1.0)), [resource]);
                    }
                }
            }
        }
    }
    while reconciliations.next().await.is_some() {}
}

/// Reconciles one resource. What it reads this time replaces what it read last time.
pub(crate) async fn reconcile(
    shared: &Arc<Shared>,
    reconcilers: &Reconcilers,
    resource: &ObjectRef,
) -> Result<Action, Error> {
    let read_before = shared.cache().forget_reads(resource);
    let result = call_reconciler(shared, reconcilers, resource).await;
    let mut cache = shared.cache();
    cache.evict_unread_contents(&read_before);
    // A permit that was set aside for the resource, and that it has not used, goes to the next in line.
    shared.enqueue(cache.permits.release(None, resource));
    result
}

async fn call_reconciler(
    shared: &Arc<Shared>,
    reconcilers: &Reconcilers,
    resource: &ObjectRef,
) -> Result<Action, Error> {
    if shared.cache().forbidden.iter().any(|(_, namespace)| *namespace == resource.namespace) {
        return Ok(Action::AwaitChange);
    }
    // A deleted resource needs no work. Kubernetes removes its children by their owner references.
    let context = Context::new(shared.clone(), resource.clone()).filter(|context| !context.metadata.is_terminating());
    let Some((context, reconciler)) = context.zip(reconcilers.get(&resource.type_)) else {
        shared.metrics.forget(resource);
        shared.cache().burst.remove(resource);
        shared.cache().local_states.remove(resource);
        return Ok(Action::AwaitChange);
    };
    let (kind, is_stalled) = (resource.type_.kind(), context.is_stalled.clone());
    let span = tracing::info_span!("reconcile", kind, namespace = resource.namespace, resource = resource.name);
    let timer = shared.metrics.reconcile_seconds.with_label_values(&[kind]).start_timer();
    let work = reconciler(context).instrument(span.clone());
    let result = match tokio::time::timeout(RECONCILE_TIMEOUT, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(Error::Internal("the reconciler panicked".into())),
        Err(_) => Err(Error::Deadline),
    };
    drop(timer);
    let [success, stalled, conflict, failure] = RESULTS;
    let label = match &result {
        Ok(_) if is_stalled.load(Ordering::Relaxed) => stalled,
        Ok(_) => success,
        Err(Error::Stalled(_)) => stalled,
        // The cache was behind, or the resource has just been deleted. Neither is worth a warning.
        Err(error) if matches!(error.code(), Some(404 | 409)) => conflict,
        Err(error) => {
            tracing::warn!(parent: &span, %error, "the reconciliation failed; retrying");
            failure
        }
    };
    shared.metrics.reconciles.with_label_values(&[kind, label]).inc();
    result
}

fn backoff(failures: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(failures)).min(LONGEST_BACKOFF)
}

#[cfg(test)]
mod tests {
    #[test]
    fn backoff_doubles_up_to_its_cap() {
        assert_eq!([0, 1, 8, 9, u32::MAX].map(|n| super::backoff(n).as_millis()), [100, 200, 25_600, 30_000, 30_000]);
    }
}
