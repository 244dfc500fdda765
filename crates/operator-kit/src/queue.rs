//! Runs passes: several at once, never two over one resource, and with backoff after a failure.

use std::{collections::HashMap, panic::AssertUnwindSafe, pin::pin, sync::Arc, time::Duration};

use apollo_api::condition::STALLED;
use apollo_workload::Object;
use futures::{FutureExt, StreamExt, channel::mpsc::UnboundedReceiver, stream::FuturesUnordered};
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use tracing::Instrument;

use crate::{
    Error, Key, Next, Pass,
    pass::{Controller, parse},
};

/// The client retries and has no read timeout, so one call could otherwise take minutes.
const PASS_DEADLINE: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);
pub(crate) const RESULTS: [&str; 4] = ["success", "stalled", "conflict", "error"];

/// Works until `stop`, then lets the passes under way finish.
pub(crate) async fn work(
    controller: Arc<Controller>,
    requests: UnboundedReceiver<ScheduleRequest<Key>>,
    concurrency: usize,
    stop: impl Future<Output = ()>,
) {
    let (mut due, mut stop) = (pin!(scheduler(requests)), pin!(stop));
    let mut passes = FuturesUnordered::new();
    let mut running: Vec<Key> = Vec::new();
    let mut failures: HashMap<Key, u32> = HashMap::new();
    loop {
        let has_room = running.len() < concurrency;
        let next = async {
            if has_room {
                due.as_mut().hold_unless(|key| !running.contains(key)).next().await
            } else {
                due.as_mut().hold().next().await.and(None)
            }
        };
        tokio::select! {
            () = &mut stop => break,
            Some(key) = next => {
                running.push(key.clone());
                passes.push(pass(controller.clone(), key));
            }
            Some((key, result)) = passes.next() => {
                running.retain(|other| *other != key);
                let failed = failures.remove(&key).unwrap_or_default();
                match result {
                    Ok(Next::OnChange) => {}
                    Ok(Next::After(delay)) => controller.schedule(key, delay),
                    Err(_) => {
                        failures.insert(key.clone(), failed.saturating_add(1));
                        controller.schedule(key, backoff(failed).mul_f64(rand::random_range(0.75..=1.0)));
                    }
                }
            }
        }
    }
    while passes.next().await.is_some() {}
}

async fn pass(controller: Arc<Controller>, key: Key) -> (Key, Result<Next, Error>) {
    let read_before = controller.cache().forget_reads(&key);
    let result = reconcile(&controller, &key).await;
    controller.cache().release(&read_before);
    (key, result)
}

async fn reconcile(controller: &Arc<Controller>, key: &Key) -> Result<Next, Error> {
    if controller.cache().forbidden.iter().any(|(_, namespace)| *namespace == key.namespace) {
        return Ok(Next::OnChange);
    }
    let object = controller.cache().get(key);
    // Deleting needs no work of ours: children go by their owner references, and data stays.
    let object = object.and_then(|json| parse(&json)).filter(|object| !object.is_terminating());
    let reconciler = controller.watch(key.kind).and_then(|watch| watch.reconciler.clone());
    let Some((object, reconciler)) = object.zip(reconciler) else {
        controller.metrics.forget(key);
        return Ok(Next::OnChange);
    };
    let kind = key.kind.name();
    let span = tracing::info_span!("reconcile", kind, namespace = key.namespace, resource = key.name);
    let timer = controller.metrics.reconcile_seconds.with_label_values(&[kind]).start_timer();
    let work = reconciler(Pass { controller: controller.clone(), key: key.clone(), object }).instrument(span.clone());
    let result = match tokio::time::timeout(PASS_DEADLINE, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(Error::Internal("the pass panicked".into())),
        Err(_) => Err(Error::Deadline),
    };
    drop(timer);
    let [success, stalled, conflict, failure] = RESULTS;
    let label = match &result {
        Ok(_) if is_stalled(controller, key) => stalled,
        Ok(_) => success,
        Err(Error::Stalled(_)) => stalled,
        // The cache was behind, or the resource has just gone.
        Err(error) if matches!(error.code(), Some(404 | 409)) => conflict,
        Err(error) => {
            tracing::warn!(parent: &span, %error, "the pass failed; retrying");
            failure
        }
    };
    controller.metrics.reconciles.with_label_values(&[kind, label]).inc();
    result
}

/// The cache already holds the status that the pass wrote.
fn is_stalled(controller: &Controller, key: &Key) -> bool {
    let object = controller.cache().get(key);
    let object = object.and_then(|json| parse(&json));
    object.is_some_and(|object| object.condition(STALLED).is_some_and(|stalled| stalled["status"] == "True"))
}

fn backoff(failures: u32) -> Duration {
    FIRST_RETRY.saturating_mul(2u32.saturating_pow(failures)).min(SLOWEST_RETRY)
}

#[cfg(test)]
mod tests {
    #[test]
    fn backoff_doubles_up_to_its_cap() {
        assert_eq!([0, 1, 8, 9, u32::MAX].map(|n| super::backoff(n).as_millis()), [100, 200, 25_600, 30_000, 30_000]);
    }
}
