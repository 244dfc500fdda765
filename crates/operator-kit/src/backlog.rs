//! The resources that are due and wait for a worker, in the order in which they get one.

use std::collections::{HashMap, VecDeque};

use crate::object_ref::ObjectRef;

#[derive(Default)]
pub(crate) struct Backlog {
    /// Every resource that waits, and whether it does so in `in_burst`.
    all: HashMap<ObjectRef, bool>,
    ordinary: VecDeque<ObjectRef>,
    /// The resources that were created in a burst. They wait until no other does, so that they delay no repair.
    in_burst: VecDeque<ObjectRef>,
    /// Those of the running resources that came from `in_burst`.
    running_in_burst: Vec<ObjectRef>,
}

impl Backlog {
    pub fn push(&mut self, resource: ObjectRef, is_in_burst: bool) {
        match self.all.get(&resource) {
            None => {}
            // The resource has come up since it was queued, so it no longer waits behind the burst.
            Some(true) if !is_in_burst => self.in_burst.retain(|waiting| *waiting != resource),
            Some(_) => return,
        }
        self.all.insert(resource.clone(), is_in_burst);
        if is_in_burst { &mut self.in_burst } else { &mut self.ordinary }.push_back(resource);
    }

    /// Takes the next resource that may start beside those that are `running`. A burst gets at most `burst_workers`, and
    /// leaves one worker free unless there is only one.
    pub fn pop(&mut self, running: &[ObjectRef], workers: usize, burst_workers: usize) -> Option<ObjectRef> {
        let take = |lane: &mut VecDeque<ObjectRef>, limit: usize| {
            let first = (running.len() < limit).then(|| lane.iter().position(|it| !running.contains(it)))??;
            lane.remove(first)
        };
        self.running_in_burst.retain(|resource| running.contains(resource));
        let next = take(&mut self.ordinary, workers).or_else(|| {
            let has_room = self.running_in_burst.len() < burst_workers;
            let next = has_room.then(|| take(&mut self.in_burst, workers.max(2) - 1))??;
            self.running_in_burst.push(next.clone());
            Some(next)
        })?;
        self.all.remove(&next);
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    fn resource(name: char) -> ObjectRef {
        ObjectRef::new::<Pod>("n", &name.to_string())
    }

    /// Returns the resources that start, of those that are `due`. A digit names a resource of a burst.
    fn started(due: &str, running: &str, workers: usize) -> String {
        let (mut backlog, mut all) = (Backlog::default(), Vec::from_iter(running.chars().map(resource)));
        due.chars().for_each(|name| backlog.push(resource(name), name.is_ascii_digit()));
        while let Some(next) = backlog.pop(&all, workers, 2) {
            all.push(next);
        }
        all[running.len()..].iter().map(|it| it.name.as_str()).collect()
    }

    #[test]
    fn a_burst_comes_last_and_leaves_a_worker_free() {
        assert_eq!(started("12a3b", "", 5), "ab12");
        assert_eq!(started("3ab", "12", 3), "a");
        assert_eq!(started("12", "", 1), "1");
    }

    #[test]
    fn a_burst_keeps_to_its_share_of_the_workers_whatever_else_runs() {
        assert_eq!(started("1234a", "bc", 16), "a12");
        let mut backlog = Backlog::default();
        "12".chars().for_each(|name| backlog.push(resource(name), true));
        let first = Vec::from_iter(backlog.pop(&[], 16, 1));
        assert_eq!([backlog.pop(&first, 16, 1), backlog.pop(&[], 16, 1)], [None, Some(resource('2'))]);
    }

    #[test]
    fn a_resource_that_has_left_the_burst_moves_ahead_of_it_and_runs_once() {
        let mut backlog = Backlog::default();
        for (name, is_in_burst) in [('1', true), ('2', true), ('2', false)] {
            backlog.push(resource(name), is_in_burst);
        }
        assert_eq!([(); 3].map(|()| backlog.pop(&[], 16, 2)), [Some(resource('2')), Some(resource('1')), None]);
    }

    #[test]
    fn a_resource_waits_once_and_never_runs_beside_itself() {
        assert_eq!(started("abcb", "a", 9), "bc");
    }
}
