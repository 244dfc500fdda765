//! Work that goes on between the reconciliations of a resource, and queues that resource when it ends.

use tokio::{sync::oneshot, task::AbortHandle};

/// Dropping this ends the work.
pub struct Background<T> {
    task: AbortHandle,
    result: oneshot::Receiver<T>,
}

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl Future<Output = T> + Send + 'static, requeue: impl Fn() + Send + 'static) -> Self {
        let (sender, result) = oneshot::channel();
        let task = tokio::spawn(async move {
            if sender.send(work.await).is_ok() {
                requeue();
            }
        });
        Self { task: task.abort_handle(), result }
    }

    /// Takes the result out of `slot` and empties it, if its work has ended.
    pub fn take_result(slot: &mut Option<Self>) -> Option<T> {
        let result = slot.as_mut()?.result.try_recv().ok()?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
