//! Limits how many Jobs run at once.
//!
//! Retries get only half of the slots, so databases that cannot be reached never keep the others waiting. A running Job
//! is never stopped to make room, so each namespace must leave one slot to the others, and one of the retries' half too.
//! The count is kept only in memory, because a new leader counts the Jobs that it finds.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use k8s_openapi::api::batch::v1::Job;
use operator_kit::{Action, Context, Metadata, ObjectRef};
use serde::de::IgnoredAny;

use super::state::is_finished;

/// How long a slot is held for a Job that the cache does not have yet.
const CREATION_TIMEOUT: Duration = Duration::from_secs(10);

/// A resource waits this long for each one in the line before it asks again, so that a long line asks no more often in all.
const TIME_BETWEEN_ASKS: Duration = Duration::from_millis(100);
const SHORTEST_WAIT: Duration = Duration::from_secs(10);
/// The line may vanish at any moment, as when a whole fleet is deleted.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Slots {
    state: Mutex<State>,
    /// The annotation that marks the existing Jobs which a new leader counts.
    counted_annotation: &'static str,
}

#[derive(Default)]
struct State {
    limit: usize,
    has_counted: bool,
    /// The slots that are taken, by the resource that holds each.
    taken: HashMap<ObjectRef, Slot>,
    /// The resources that wait for a slot, in the order in which they asked, and whether each is retrying.
    waiting: VecDeque<(ObjectRef, bool)>,
}

struct Slot {
    job: ObjectRef,
    is_retry: bool,
    since: Instant,
}

/// A count of slots that are taken.
#[derive(Clone, Copy, Default)]
struct Usage {
    all: usize,
    retries: usize,
}

impl Slots {
    pub fn new(limit: usize, counted_annotation: &'static str) -> Self {
        Self { state: Mutex::new(State { limit, ..State::default() }), counted_annotation }
    }

    /// Takes a slot for the Job `name`, and says whether there was one. If not, the resource is reconciled again when
    /// a slot becomes free.
    pub fn take(&self, context: &Context, name: &str, is_retry: bool) -> bool {
        let mut state = self.state(context);
        if !state.has_room(context.namespace(), is_retry) {
            // A resource that was deleted or suspended never releases its slot, so such slots are reclaimed here.
            state.taken.retain(|_, slot| match context.get_untracked::<Job>(&slot.job) {
                Some(job) => !is_finished(&job),
                None => slot.since.elapsed() < CREATION_TIMEOUT,
            });
        }
        state.take(context.object_ref(), ObjectRef::new::<Job>(context.namespace(), name), is_retry)
    }

    /// Returns when a resource that got no slot should ask again. It must, because a resource that is deleted wakes nobody.
    pub fn ask_again(&self, context: &Context) -> Action {
        Action::Requeue(self.state(context).time_until_next_ask())
    }

    /// Counts a Job that is working, whatever the limit. It may have given up its slot while its pod was stuck.
    pub fn keep(&self, context: &Context, name: &str) {
        let slot =
            Slot { job: ObjectRef::new::<Job>(context.namespace(), name), is_retry: false, since: Instant::now() };
        self.state(context).taken.entry(context.object_ref().clone()).or_insert(slot);
    }

    /// Gives up the resource's slot and its place in line, and queues the next resource in line.
    pub fn release(&self, context: &Context) {
        let mut state = self.state(context);
        state.taken.remove(context.object_ref());
        state.waiting.retain(|(resource, _)| resource != context.object_ref());
        while let Some(next) = state.next_in_line() {
            if context.get_untracked::<IgnoredAny>(&next).is_some() {
                return context.enqueue(next);
            }
        }
    }

    /// Locks the state. The first call counts the Jobs that an earlier leader started.
    fn state(&self, context: &Context) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if !std::mem::replace(&mut state.has_counted, true) {
            let counts = |job: Job| job.metadata.annotation(self.counted_annotation).is_some() && !is_finished(&job);
            for (job, resource) in context.all_children::<Job>() {
                if context.get_untracked(&job).is_some_and(counts) {
                    state.taken.insert(resource, Slot { job, is_retry: false, since: Instant::now() });
                }
            }
        }
        state
    }
}

impl State {
    fn time_until_next_ask(&self) -> Duration {
        TIME_BETWEEN_ASKS
            .saturating_mul(self.waiting.len().try_into().unwrap_or(u32::MAX))
            .clamp(SHORTEST_WAIT, LONGEST_WAIT)
    }

    /// Counts the slots that are taken, in all and by each namespace.
    fn usage(&self) -> (Usage, HashMap<&str, Usage>) {
        let (mut total, mut by_namespace) = (Usage::default(), HashMap::new());
        for (resource, slot) in &self.taken {
            for usage in [&mut total, by_namespace.entry(resource.namespace.as_str()).or_default()] {
                usage.all += 1;
                usage.retries += usize::from(slot.is_retry);
            }
        }
        (total, by_namespace)
    }

    /// Whether one more Job may start in a namespace that holds `own` of the `total` slots that are taken.
    fn allows(&self, total: Usage, own: Usage, is_retry: bool) -> bool {
        let half = (self.limit / 2).max(1);
        let fits_retries = total.retries < half && own.retries < (half - 1).max(1);
        // Under a limit of 2, a retry must not keep the namespace's own healthy databases waiting.
        let is_within_share = own.all + 1 < self.limit || own.all == own.retries;
        total.all < self.limit && is_within_share && (!is_retry || fits_retries)
    }

    fn has_room(&self, namespace: &str, is_retry: bool) -> bool {
        let (total, by_namespace) = self.usage();
        self.allows(total, by_namespace.get(namespace).copied().unwrap_or_default(), is_retry)
    }

    fn take(&mut self, resource: &ObjectRef, job: ObjectRef, is_retry: bool) -> bool {
        self.taken.remove(resource);
        let place = self.waiting.iter().position(|(waiting, _)| waiting == resource);
        if !self.has_room(&resource.namespace, is_retry) {
            match place.and_then(|place| self.waiting.get_mut(place)) {
                Some(entry) => entry.1 = is_retry,
                None => self.waiting.push_back((resource.clone(), is_retry)),
            }
            return false;
        }
        place.and_then(|place| self.waiting.remove(place));
        self.taken.insert(resource.clone(), Slot { job, is_retry, since: Instant::now() });
        true
    }

    /// Of the resources that have room, the next is the one whose namespace holds the fewest slots, and then the one
    /// that asked first.
    fn next_in_line(&mut self) -> Option<ObjectRef> {
        if self.taken.len() >= self.limit {
            return None;
        }
        let (total, by_namespace) = self.usage();
        let candidates = self.waiting.iter().enumerate().filter_map(|(place, (resource, is_retry))| {
            let own = by_namespace.get(resource.namespace.as_str()).copied().unwrap_or_default();
            self.allows(total, own, *is_retry).then_some((own.all, place))
        });
        // The line can be thousands long, so the search ends at the first resource that no other can beat.
        let first_without_slots = candidates.clone().find(|(held, _)| *held == 0);
        let (_, place) = first_without_slots.or_else(|| candidates.min())?;
        self.waiting.remove(place).map(|(resource, _)| resource)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for `count` slots in a namespace, and returns how many were granted.
    fn ask(state: &mut State, namespace: &str, count: usize, is_retry: bool) -> usize {
        let keys = (0..count).map(|number| ObjectRef::new::<Job>(namespace, &format!("{is_retry}-{number}")));
        keys.filter(|key| state.take(key, key.clone(), is_retry)).count()
    }

    #[test]
    fn a_longer_line_means_a_longer_wait_of_at_most_a_minute() {
        let wait = |length| {
            let waiting = vec![(ObjectRef::new::<Job>("n", "r"), false); length].into();
            State { waiting, ..State::default() }.time_until_next_ask().as_secs()
        };
        assert_eq!([1, 100, 300, 5000].map(wait), [10, 10, 30, 60]);
    }

    #[test]
    fn one_namespace_gets_every_slot_but_one() {
        for (limit, share) in [(16, 15), (3, 2), (2, 1), (1, 1)] {
            let mut state = State { limit, ..State::default() };
            assert_eq!(ask(&mut state, "busy", 40, false), share);
            assert_eq!(ask(&mut state, "busy", 40, true), 0);
            assert_eq!(state.next_in_line(), None);
            assert_eq!(ask(&mut state, "other", 40, false), limit - share);
        }
    }

    #[test]
    fn one_namespace_leaves_room_for_the_backups_of_another() {
        let mut state = State { limit: 16, ..State::default() };
        assert_eq!([ask(&mut state, "busy", 40, true), ask(&mut state, "other", 40, true)], [7, 1]);
        assert_eq!(ask(&mut state, "busy", 40, false), 8);
    }

    #[test]
    fn a_retry_never_keeps_its_own_namespace_from_a_first_try() {
        let mut state = State { limit: 2, ..State::default() };
        assert_eq!([ask(&mut state, "n", 3, true), ask(&mut state, "n", 3, false)], [1, 1]);
    }

    #[test]
    fn a_freed_slot_goes_to_the_namespace_that_holds_the_fewest() {
        let mut state = State { limit: 16, ..State::default() };
        assert_eq!([ask(&mut state, "busy", 40, false), ask(&mut state, "other", 2, false)], [15, 1]);
        state.taken.remove(&ObjectRef::new::<Job>("busy", "false-0"));
        assert_eq!(state.next_in_line(), Some(ObjectRef::new::<Job>("other", "false-1")));
        assert_eq!(state.next_in_line(), Some(ObjectRef::new::<Job>("busy", "false-15")));
    }

    #[test]
    fn retries_leave_room_for_others_and_the_rest_wait_in_line() {
        let key = |name: &str| ObjectRef::new::<Job>(name, name);
        let mut state = State { limit: 4, ..State::default() };
        let asks = [("r1", true), ("r2", true), ("r3", true), ("a", false), ("b", false), ("c", false), ("c", false)];
        let granted = asks.map(|(name, is_retry)| state.take(&key(name), key(name), is_retry));
        assert_eq!(granted, [true, true, false, true, true, false, false]);
        assert_eq!(state.next_in_line(), None);
        state.taken.remove(&key("a"));
        assert_eq!([state.next_in_line(), state.next_in_line()], [Some(key("c")), None]);
        state.taken.remove(&key("r1"));
        assert_eq!(state.next_in_line(), Some(key("r3")));
    }
}
