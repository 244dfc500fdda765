//! A cache of whole objects for the kinds of which only the metadata is watched, such as Secrets. It has those that
//! reconcilers have read, and drops each when the watch shows a change. The contents of the others never enter the process.

use std::collections::HashMap;

use crate::{api::LiveObject, object_ref::ObjectRef};

#[derive(Default)]
pub(crate) struct ContentCache {
    entries: HashMap<ObjectRef, Entry>,
    requests: u64,
}

enum Entry {
    /// A request is under way. Its response is cached only if the watch shows no change before it arrives.
    Pending {
        request: RequestId,
        is_read: bool,
    },
    Cached {
        resource_version: u64,
        object: LiveObject,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RequestId(u64);

impl ContentCache {
    pub fn get(&self, key: &ObjectRef) -> Option<LiveObject> {
        match self.entries.get(key)? {
            Entry::Cached { object, .. } => Some(object.clone()),
            Entry::Pending { .. } => None,
        }
    }

    /// Call this before any request about the object. It drops the cached copy, so that a write whose response is lost
    /// leaves no stale values behind.
    pub fn begin_request(&mut self, key: &ObjectRef, is_read: bool) -> RequestId {
        // Reads that overlap count as one. Otherwise an object that many resources read at once would never be cached.
        if is_read && let Some(Entry::Pending { request, is_read: true }) = self.entries.get(key) {
            return *request;
        }
        self.requests += 1;
        self.entries.insert(key.clone(), Entry::Pending { request: RequestId(self.requests), is_read });
        RequestId(self.requests)
    }

    pub fn finish_request(&mut self, key: &ObjectRef, request: RequestId, resource_version: u64, object: LiveObject) {
        let is_awaited =
            |entry: &&mut Entry| matches!(entry, Entry::Pending { request: pending, .. } if *pending == request);
        if let Some(entry) = self.entries.get_mut(key).filter(is_awaited) {
            *entry = Entry::Cached { resource_version, object };
        }
    }

    /// Drops the object, unless the cached copy is already at least as new as the change.
    pub fn changed(&mut self, key: &ObjectRef, to_version: u64) {
        match self.entries.get(key) {
            Some(Entry::Cached { resource_version, .. }) if *resource_version >= to_version => {}
            _ => self.forget(key),
        }
    }

    pub fn forget(&mut self, key: &ObjectRef) {
        self.entries.remove(key);
    }

    pub fn forget_all(&mut self, is_forgotten: impl Fn(&ObjectRef) -> bool) {
        self.entries.retain(|key, _| !is_forgotten(key));
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Secret;

    use super::*;

    #[test]
    fn a_secret_is_cached_until_it_changes_and_never_past_a_change() {
        let (mut secrets, key) = (ContentCache::default(), ObjectRef::new::<Secret>("n", "s"));
        let secret = LiveObject("{}".into());
        let request = secrets.begin_request(&key, false);
        secrets.finish_request(&key, request, 5, secret.clone());
        secrets.changed(&key, 5);
        assert!(secrets.get(&key).is_some());
        secrets.changed(&key, 6);
        assert!(secrets.get(&key).is_none());

        let overtaken = secrets.begin_request(&key, false);
        secrets.changed(&key, 6);
        secrets.begin_request(&key, false);
        secrets.finish_request(&key, overtaken, 5, secret);
        assert!(secrets.get(&key).is_none());
    }

    #[test]
    fn the_first_of_overlapping_reads_is_cached_unless_a_write_began_meanwhile() {
        for (is_read, expected) in [(true, true), (false, false)] {
            let (mut secrets, key) = (ContentCache::default(), ObjectRef::new::<Secret>("n", "s"));
            let first = secrets.begin_request(&key, true);
            secrets.begin_request(&key, is_read);
            secrets.begin_request(&key, true);
            secrets.finish_request(&key, first, 5, LiveObject("{}".into()));
            assert_eq!(secrets.get(&key).is_some(), expected);
        }
    }
}
