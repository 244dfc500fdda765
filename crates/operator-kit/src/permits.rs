//! Limits how many reconciliations use one server outside Kubernetes at once, so that a slow server delays only its own.
//!
//! A reconciliation that gets no permit does not wait. Its resource takes a place in line, and is queued again when a
//! permit has been set aside for it. One that holds a permit does not count against the controller's concurrency.

use std::collections::HashMap;

use crate::{backlog::Backlog, object_ref::ObjectRef};

#[derive(Default)]
pub(crate) struct Permits {
    lines: HashMap<ObjectRef, Line>,
    /// How many permits are in use, not counting those that are only set aside.
    pub in_use: usize,
}

#[derive(Default)]
struct Line {
    limit: usize,
    /// The resources that use a permit, or for which one is set aside.
    holders: Vec<ObjectRef>,
    /// Those of the holders that have taken their permit.
    users: Vec<ObjectRef>,
    waiting: Backlog,
}

impl Permits {
    /// Puts a resource in line unless it has a permit already, and returns whether it has one now.
    pub fn take(&mut self, server: &ObjectRef, limit: usize, resource: &ObjectRef, is_in_burst: bool) -> bool {
        let line = self.lines.entry(server.clone()).or_default();
        line.limit = limit;
        if !line.holders.contains(resource) {
            line.waiting.push(resource.clone(), is_in_burst);
            // Each release admits whoever it can, so only the newcomer can be admitted here.
            line.admit();
        }
        let has_permit = line.holders.contains(resource);
        line.users.extend(has_permit.then(|| resource.clone()));
        has_permit
    }

    /// Takes back a resource's permit for one server or, with no server, all that were set aside for it and that it has
    /// not taken. Returns the resources that now have one.
    pub fn release(&mut self, server: Option<&ObjectRef>, resource: &ObjectRef) -> Vec<ObjectRef> {
        let mut admitted = Vec::new();
        self.lines.retain(|key, line| {
            if server.map_or(!line.users.contains(resource), |server| server == key) && line.holders.contains(resource)
            {
                line.users.retain(|user| user != resource);
                line.holders.retain(|holder| holder != resource);
                admitted.extend(line.admit());
            }
            !line.holders.is_empty()
        });
        admitted
    }
}

impl Line {
    fn admit(&mut self) -> Vec<ObjectRef> {
        let before = self.holders.len();
        while let Some(next) = self.waiting.pop(&self.holders, self.limit, self.limit) {
            self.holders.push(next);
        }
        self.holders[before..].to_vec()
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Service;

    use super::*;

    fn named(name: &str) -> ObjectRef {
        ObjectRef::new::<Service>("n", name)
    }

    #[test]
    fn a_full_server_delays_only_its_own_users_and_admits_them_in_order() {
        let (mut permits, slow, fast) = (Permits::default(), named("slow"), named("fast"));
        let taken = ["a", "b", "c", "d", "c"].map(|name| permits.take(&slow, 2, &named(name), false));
        assert_eq!(taken, [true, true, false, false, false]);
        assert!(permits.take(&fast, 2, &named("c"), false));
        assert_eq!(permits.release(Some(&fast), &named("c")), []);

        assert_eq!(permits.release(Some(&slow), &named("a")), [named("c")]);
        assert!(!permits.take(&slow, 2, &named("newcomer"), false), "the permit is set aside for c");
        // A resource that was deleted while it waited never uses its permit.
        assert_eq!(permits.release(None, &named("c")), [named("d")]);
        assert!(permits.take(&slow, 2, &named("d"), false));
        assert_eq!(permits.release(None, &named("d")), [], "its work may outlive the reconciliation");
    }

    #[test]
    fn a_burst_leaves_one_permit_to_the_others() {
        let (mut permits, server) = (Permits::default(), named("server"));
        let taken = [("a", true), ("b", true), ("c", true), ("repair", false)];
        let taken = taken.map(|(name, is_in_burst)| permits.take(&server, 3, &named(name), is_in_burst));
        assert_eq!(taken, [true, true, false, true]);
    }
}
