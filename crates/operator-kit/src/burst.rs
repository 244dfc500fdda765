//! Recognises resources that are created in a burst, as when a whole fleet is applied at once.
//!
//! Such resources give way to all others in the queue, and their first steps are not written to status. Each write that
//! is saved brings the whole fleet up sooner.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

use crate::object_ref::ObjectRef;

/// A resource is part of a burst if this many others were created within [`WINDOW`] before it.
const THRESHOLD: usize = 30;
const WINDOW: Duration = Duration::from_secs(10);
/// The longest that a resource goes without a status.
const LONGEST_SILENCE: Duration = Duration::from_mins(3);

#[derive(Default)]
pub(crate) struct Burst {
    /// When the latest resources were created, the oldest first.
    latest: VecDeque<Instant>,
    /// When each resource of a burst was created. It stays here until it has come up, failed or been deleted.
    members: HashMap<ObjectRef, Instant>,
}

impl Burst {
    /// `resource` is `None` for one that another controller reconciles, which only counts towards the threshold.
    pub fn note_creation(&mut self, resource: Option<&ObjectRef>, now: Instant) {
        if self.latest.len() == THRESHOLD && self.latest.pop_front().is_some_and(|oldest| now < oldest + WINDOW) {
            self.members.extend(resource.map(|resource| (resource.clone(), now)));
        }
        self.latest.push_back(now);
    }

    pub fn contains(&self, resource: &ObjectRef) -> bool {
        self.members.contains_key(resource)
    }

    /// Returns whether the resource was part of a burst.
    pub fn remove(&mut self, resource: &ObjectRef) -> bool {
        self.members.remove(resource).is_some()
    }

    /// How much longer the resource's first status may wait, if it may.
    pub fn silence_left(&self, resource: &ObjectRef, now: Instant) -> Option<Duration> {
        (*self.members.get(resource)? + LONGEST_SILENCE).checked_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    fn resource(number: u32) -> ObjectRef {
        ObjectRef::new::<Pod>("n", &number.to_string())
    }

    fn burst_of_100(start: Instant, gap: Duration) -> Burst {
        let mut burst = Burst::default();
        (0..100).for_each(|number| burst.note_creation(Some(&resource(number)), start + gap * number));
        burst
    }

    #[test]
    fn only_resources_that_follow_many_others_closely_are_in_a_burst() {
        let start = Instant::now();
        assert!(burst_of_100(start, Duration::from_millis(334)).members.is_empty());
        let burst = burst_of_100(start, Duration::from_millis(333));
        assert_eq!([29, 30, 99].map(|number| burst.contains(&resource(number))), [false, true, true]);
    }

    #[test]
    fn resources_of_other_controllers_count_towards_a_burst() {
        let (mut burst, now) = (Burst::default(), Instant::now());
        (0..100).for_each(|_| burst.note_creation(None, now));
        burst.note_creation(Some(&resource(0)), now);
        assert_eq!(Vec::from_iter(burst.members.into_keys()), [resource(0)]);
    }

    #[test]
    fn silence_ends_after_three_minutes() {
        let start = Instant::now();
        let burst = burst_of_100(start, Duration::ZERO);
        let left = [170, 181].map(|seconds| burst.silence_left(&resource(50), start + Duration::from_secs(seconds)));
        assert_eq!(left, [Some(Duration::from_secs(10)), None]);
    }
}
