//! Decides what happens to an app's access keys in one environment. Nothing in this module does I/O.
//!
//! Apollo is the record of which keys exist. Each of ours has the resource as its author, followed by a digest of the
//! rotation that it was made for, so a rotation whose answer was lost is found and never repeated.

use std::time::Duration;

use apollo_api::{ApolloApp, Problem, keys, reason, text::digest};
use apollo_client::AccessKey;
use k8s_openapi::jiff::Timestamp;
use operator_kit::Metadata;

/// Apollo counts disabled keys too.
const KEY_LIMIT: usize = 5;
const DEFAULT_OVERLAP: Duration = Duration::from_hours(24);

/// What a resource asks of its access keys.
#[derive(Clone, Default, Hash)]
pub struct KeyPolicy {
    pub author: String,
    pub enabled: Option<bool>,
    /// The author of the key that the annotation asks for, if it is set.
    pub rotation: Option<String>,
    pub overlap: Duration,
}

/// A key as a client Secret holds it.
#[derive(Clone, PartialEq)]
pub struct ClientKey {
    pub secret: String,
    pub author: String,
}

/// The key that a client Secret has now, and since when.
#[derive(Clone)]
pub struct DeliveredKey {
    pub key: ClientKey,
    pub since: Timestamp,
}

#[derive(Clone, PartialEq)]
pub enum KeyStep {
    Create(ClientKey),
    Enforce(i64),
    Disable(i64),
    Delete(i64),
}

#[derive(Default)]
pub struct KeyPlan {
    pub steps: Vec<KeyStep>,
    /// The key for the client Secret, once the steps are done.
    pub key: Option<ClientKey>,
    pub old_key_expiry: Option<Timestamp>,
    /// Whether a further step follows once the config service and the client Secret have caught up.
    pub is_unfinished: bool,
    /// Whether the steps put back a key that somebody had disabled or deleted.
    pub restores: bool,
    /// Whether a key is needed, and the app has as many as Apollo allows.
    pub is_blocked: bool,
}

impl KeyPolicy {
    pub fn of(app: &ApolloApp, author: &str) -> Self {
        let settings = app.spec.access_key.clone().unwrap_or_default();
        let rotation = app.metadata.annotation(keys::ROTATE_ACCESS_KEY_ANNOTATION);
        Self {
            author: author.into(),
            enabled: settings.enabled,
            rotation: rotation.map(|value| format!("{author}#{}", digest(value))),
            overlap: settings
                .overlap_seconds
                .map_or(DEFAULT_OVERLAP, |it| Duration::from_secs(it.unsigned_abs().into())),
        }
    }

    pub fn is_author_of(&self, author: &str) -> bool {
        author.split('#').next() == Some(&self.author)
    }
}

/// `fresh_secret` is used if a new key is needed.
pub fn plan(
    policy: &KeyPolicy,
    is_own_app: bool,
    all: &[AccessKey],
    delivered: Option<&DeliveredKey>,
    fresh_secret: String,
    now: Timestamp,
) -> KeyPlan {
    let mut ours: Vec<_> = all.iter().filter(|key| policy.is_author_of(&key.created_by)).collect();
    ours.sort_by_key(|key| key.id);
    // An app that has had a key keeps one until the spec says otherwise in so many words.
    if !policy.enabled.unwrap_or(is_own_app || !ours.is_empty() || delivered.is_some()) {
        return KeyPlan { steps: ours.into_iter().flat_map(removal).collect(), ..KeyPlan::default() };
    }
    let delivered_key = delivered.map(|it| &it.key);
    let current = current_key(policy, &ours, delivered_key, fresh_secret.clone());
    let is_delivered = delivered_key == Some(&current);
    let (live, old): (Vec<_>, Vec<_>) = ours.into_iter().partition(|key| key.secret == current.secret);
    let (old, disabled): (Vec<_>, Vec<_>) = old.into_iter().partition(|key| key.enabled);
    let mut steps: Vec<_> = disabled.iter().flat_map(|key| removal(key)).collect();
    let activation = match live.first() {
        // The key that pods have is still looked after, and the overlap of an earlier rotation still ends.
        None if all.len() - disabled.len() >= KEY_LIMIT && policy.rotation.is_some() => {
            let meanwhile =
                plan(&KeyPolicy { rotation: None, ..policy.clone() }, is_own_app, all, delivered, fresh_secret, now);
            return KeyPlan { is_blocked: true, ..meanwhile };
        }
        None if all.len() - disabled.len() >= KEY_LIMIT => {
            return KeyPlan { key: delivered_key.cloned(), is_blocked: true, ..KeyPlan::default() };
        }
        None => Some(KeyStep::Create(current.clone())),
        Some(key) => (!key.is_enforcing()).then_some(KeyStep::Enforce(key.id)),
    };
    if let Some(activation) = activation {
        steps.push(activation);
        // The config service learns of a key up to a second later. Until then, pods must go on getting the old one.
        let is_rotation = delivered.is_some() && !is_delivered;
        let key = if is_rotation { delivered_key.cloned() } else { Some(current) };
        let is_unfinished = is_rotation || !old.is_empty();
        return KeyPlan { steps, key, is_unfinished, restores: is_delivered, ..KeyPlan::default() };
    }
    // The overlap starts when the client Secret has the new key, however long that takes.
    let expiry = delivered.filter(|_| is_delivered).and_then(|it| it.since.checked_add(policy.overlap).ok());
    let has_expired = expiry.is_some_and(|expiry| expiry <= now);
    steps.extend(old.iter().filter(|_| has_expired).flat_map(|key| removal(key)));
    KeyPlan {
        steps,
        key: Some(current),
        old_key_expiry: expiry.filter(|_| !old.is_empty() && !has_expired),
        is_unfinished: !old.is_empty() && !is_delivered,
        ..KeyPlan::default()
    }
}

/// Returns the key that pods should have, whether or not Apollo has it yet.
fn current_key(policy: &KeyPolicy, ours: &[&AccessKey], delivered: Option<&ClientKey>, fresh: String) -> ClientKey {
    let existing = |key: &&AccessKey| ClientKey { secret: key.secret.clone(), author: key.created_by.clone() };
    let new = |author: &String| ClientKey { secret: fresh, author: author.clone() };
    let due_rotation = policy.rotation.as_ref().filter(|author| delivered.is_none_or(|key| key.author != **author));
    match (due_rotation, delivered) {
        (Some(author), _) => ours.last().filter(|key| key.created_by == *author).map_or_else(|| new(author), existing),
        // Running pods have the delivered key, so it is put back if Apollo has lost it, as after a restore.
        (None, Some(key)) => ours.iter().rfind(|it| it.created_by == key.author).map_or_else(|| key.clone(), existing),
        (None, None) => ours.last().map_or_else(|| new(&policy.author), existing),
    }
}

fn removal(key: &AccessKey) -> impl Iterator<Item = KeyStep> + use<> {
    key.enabled.then_some(KeyStep::Disable(key.id)).into_iter().chain([KeyStep::Delete(key.id)])
}

pub fn too_many_keys() -> Problem {
    let message = "The app has the five access keys that Apollo allows. Delete one in the portal, or lower \
                   spec.accessKey.overlapSeconds to end an earlier rotation.";
    Problem::new(reason::TOO_MANY_ACCESS_KEYS, message)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    const OVERLAP: i64 = 100;

    /// Apollo's keys and a client Secret, as the plans leave them.
    #[derive(Default)]
    struct World {
        keys: Vec<AccessKey>,
        delivered: Option<DeliveredKey>,
        created: i64,
        now: i64,
    }

    impl World {
        /// Carries out a plan, or only its first `crash_after` steps.
        fn sync(&mut self, policy: &KeyPolicy, is_own_app: bool, crash_after: usize) {
            let (now, fresh) = (Timestamp::from_second(self.now).unwrap(), format!("secret-{}", self.created));
            let plan = plan(policy, is_own_app, &self.keys, self.delivered.as_ref(), fresh, now);
            assert!(!plan.is_blocked || self.keys.len() == KEY_LIMIT);
            for step in plan.steps.iter().take(crash_after).cloned() {
                let place = |id| self.keys.iter().position(|key| key.id == id).unwrap();
                match step {
                    KeyStep::Create(ClientKey { secret, author }) => {
                        self.created += 1;
                        self.keys.push(AccessKey {
                            id: self.created,
                            secret,
                            enabled: true,
                            mode: 0,
                            created_by: author,
                        });
                    }
                    KeyStep::Enforce(id) | KeyStep::Disable(id) => {
                        let place = place(id);
                        self.keys[place].enabled = step == KeyStep::Enforce(id);
                    }
                    KeyStep::Delete(id) => assert!(!self.keys.remove(place(id)).enabled),
                }
            }
            if crash_after > plan.steps.len() && plan.key.as_ref() != self.delivered.as_ref().map(|it| &it.key) {
                self.delivered = plan.key.map(|key| DeliveredKey { key, since: now });
            }
        }

        fn settle(&mut self, policy: &KeyPolicy, is_own_app: bool) {
            (0..3).for_each(|_| self.sync(policy, is_own_app, usize::MAX));
        }

        fn accepted(&self) -> Vec<&str> {
            self.keys.iter().filter(|key| key.is_enforcing()).map(|key| key.secret.as_str()).collect()
        }
    }

    fn policy(enabled: Option<bool>, rotation: Option<u32>) -> KeyPolicy {
        let (author, overlap) = ("k8s:a/b".to_owned(), Duration::from_secs(OVERLAP.unsigned_abs()));
        KeyPolicy { rotation: rotation.map(|number| format!("{author}#{number}")), author, enabled, overlap }
    }

    #[test]
    fn whatever_crashes_each_rotation_makes_one_key_and_a_pods_key_works_for_the_whole_overlap() {
        for seed in 0..300 {
            let (mut random, mut world) = (StdRng::seed_from_u64(seed), World::default());
            world.settle(&policy(None, None), true);
            // Each key that pods could get, with the last time at which they could.
            let (mut handed_out, mut rotations) = (Vec::new(), 0);
            for _ in 0..40 {
                rotations += u32::from(random.random_ratio(1, 8));
                world.now += random.random_range(0..40);
                handed_out.push((world.delivered.clone().unwrap().key.secret, world.now));
                let policy = policy(None, Some(rotations).filter(|count| *count > 0));
                world.sync(&policy, true, random.random_range(0..4));
                for (secret, _) in handed_out.iter().filter(|(_, time)| world.now < time + OVERLAP) {
                    assert!(world.accepted().contains(&secret.as_str()), "seed {seed}");
                }
                assert!(world.created <= i64::from(rotations) + 1, "seed {seed}");
            }
            // However many keys the crashes have left, they go, and the last rotation takes place.
            let policy = policy(None, Some(rotations).filter(|count| *count > 0));
            for _ in 0..3 {
                world.now += OVERLAP;
                world.settle(&policy, true);
            }
            let delivered = world.delivered.clone().unwrap().key;
            assert_eq!((world.keys.len(), world.accepted()), (1, vec![&*delivered.secret]), "seed {seed}");
            assert_eq!(delivered.author, policy.rotation.unwrap_or(policy.author), "seed {seed}");
        }
    }

    #[test]
    fn only_an_explicit_false_opens_an_app_again() {
        let mut world = World::default();
        world.settle(&policy(None, None), false);
        assert_eq!(world.accepted(), [""; 0], "an adopted app gets no key unless its spec asks");
        world.settle(&policy(Some(true), None), false);
        for harm in [|_: &mut World| {}, |it: &mut World| it.keys[0].enabled = false, |it: &mut World| it.keys.clear()]
        {
            harm(&mut world);
            world.settle(&policy(None, None), false);
            assert_eq!(world.accepted(), ["secret-0"]);
        }
        world.keys.push(AccessKey { id: 99, enabled: true, created_by: "k8s:a/bc".into(), ..AccessKey::default() });
        world.settle(&policy(Some(false), None), false);
        assert!(world.delivered.is_none() && world.keys.iter().map(|key| key.id).eq([99]));
    }

    #[test]
    fn a_leaked_key_that_is_deleted_as_a_rotation_is_asked_for_does_not_come_back() {
        let mut world = World::default();
        world.settle(&policy(None, None), true);
        world.keys.clear();
        world.settle(&policy(None, Some(1)), true);
        assert_eq!(world.accepted(), ["secret-1"]);
    }
}
