//! Runs the plan against a model of one namespace, in which people edit, publish and roll back too.

use apollo_api::{
    ConfigPolicy::{self, *},
    reason::*,
};
use apollo_client::{Item, Release, Values};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{
    desired::DesiredConfig,
    plan::{ConfigStep, ObservedNamespace, Record, needs_more_history, plan},
};

const US: &str = "k8s:team/orders";

#[derive(Default)]
struct Model {
    items: Vec<Item>,
    /// Each deleted item, with the number of releases that there were then.
    deleted: Vec<(Item, usize)>,
    releases: Vec<Release>,
    has_lock_switch: bool,
    lock_holder: Option<String>,
    next_id: i64,
    desired: DesiredConfig,
    record: Record,
}

/// Reads `a=1 b=2`.
fn values(text: &str) -> Values {
    text.split_whitespace().map(|pair| pair.split_once('=').unwrap()).map(|(k, v)| (k.into(), v.into())).collect()
}

impl Model {
    /// A namespace in which a person has published these values.
    fn with(published: &str) -> Self {
        let mut model = Self::default();
        values(published).iter().for_each(|(key, value)| model.edit("alice", key, Some(value)));
        model.publish("alice");
        model
    }

    fn edit(&mut self, author: &str, key: &str, value: Option<&str>) {
        let place = self.items.iter().position(|item| item.key == key);
        let old = place.map(|place| Item { modified_by: author.into(), ..self.items.remove(place) });
        match value {
            Some(value) => {
                self.create(author, Item { key: key.into(), value: Some(value.into()), ..old.unwrap_or_default() })
            }
            None => self.deleted.extend(old.map(|item| (item, self.releases.len()))),
        }
        self.lock_holder =
            Some(author.to_owned()).filter(|_| self.has_lock_switch && self.edited() != self.published());
    }

    fn create(&mut self, author: &str, item: Item) {
        self.next_id += 1;
        self.items.push(Item { id: self.next_id, line_num: self.next_id, modified_by: author.into(), ..item });
    }

    fn publish(&mut self, author: &str) {
        assert_ne!(self.lock_holder.take().as_deref(), Some(author), "Apollo refuses the holder's own publish");
        let id = self.releases.len() as i64 + 1;
        self.releases.push(Release { id, values: self.edited(), created_by: author.into(), ..Release::default() });
    }

    fn roll_back(&mut self) {
        let release = self.releases.iter_mut().rfind(|release| !release.is_abandoned).unwrap();
        (release.is_abandoned, release.modified_by) = (true, "alice".into());
    }

    fn active(&self) -> Option<&Release> {
        self.releases.iter().rfind(|release| !release.is_abandoned)
    }

    fn published(&self) -> Values {
        self.active().map(|release| release.values.clone()).unwrap_or_default()
    }

    fn edited(&self) -> Values {
        self.items.iter().map(|item| (item.key.clone(), item.value.clone().unwrap())).collect()
    }

    fn observe(&self) -> ObservedNamespace {
        let since = self.active().map_or(0, |release| release.id as usize);
        let mut observed = ObservedNamespace {
            id: Some(1),
            active: self.active().cloned(),
            items: self.items.clone(),
            deleted_items: self.deleted.iter().rev().filter(|(_, at)| *at >= since).map(|(it, _)| it.clone()).collect(),
            lock_holder: self.lock_holder.clone(),
            ..ObservedNamespace::default()
        };
        for release in self.releases.iter().rev() {
            observed.history.push(release.clone());
            if !needs_more_history(&self.desired, &self.record, &observed) {
                break;
            }
        }
        observed
    }

    fn set_spec(&mut self, policy: ConfigPolicy, listed: Values) {
        let generation = self.desired.generation + 1;
        self.desired = DesiredConfig { values: listed, policy, identity: US.into(), generation, ..Default::default() };
    }

    /// Makes at most `writes` writes, and stores the record only if the plan comes to its end. Returns what stopped it.
    fn sync_for(&mut self, writes: usize) -> Option<String> {
        for _ in 0..=writes {
            let (plan, author) = (plan(&self.desired, &self.record, &self.observe()), self.desired.author());
            match plan.step {
                None => {
                    self.record = plan.record;
                    return plan.obstacle.map(|problem| problem.reason);
                }
                Some(ConfigStep::ChangeItems(changes)) => {
                    assert!(self.lock_holder.as_ref().is_none_or(|holder| *holder == author));
                    changes.create_items.into_iter().for_each(|item| self.create(&author, item));
                    changes.update_items.iter().for_each(|item| self.edit(&author, &item.key, item.value.as_deref()));
                    changes.delete_items.iter().for_each(|item| self.edit(&author, &item.key, None));
                    self.lock_holder =
                        Some(author).filter(|_| self.has_lock_switch && self.edited() != self.published());
                }
                Some(step) => {
                    assert_eq!(step, ConfigStep::Publish);
                    self.publish(&author);
                }
            }
        }
        assert!(writes < 2, "the plan does not come to an end");
        None
    }

    fn apply(&mut self, policy: ConfigPolicy, listed: &str) -> Option<String> {
        self.set_spec(policy, values(listed));
        self.sync_for(2)
    }

    #[track_caller]
    fn expect(&mut self, obstacle: Option<&str>, published: &str, releases: usize) {
        assert_eq!(self.sync_for(2).as_deref(), obstacle);
        assert_eq!((self.published(), self.releases.len()), (values(published), releases));
    }
}

#[test]
fn each_policy_does_what_its_row_of_the_table_says() {
    for (policy, first, after_a_person, after_a_key_left) in [
        (Merge, "a=1 b=1 x=0", "a=1 b=1 x=0 y=9", "a=1 x=0 y=9"),
        (Enforce, "a=1 b=1", "a=1 b=1", "a=1"),
        (Seed, "a=0 b=1 x=0", "a=9 x=0 y=9", "a=9 x=0 y=9"),
        (Observe, "a=0 x=0", "a=9 x=0 y=9", "a=9 x=0 y=9"),
    ] {
        for loses_status in [false, true] {
            let mut model = Model::with("a=0 x=0");
            assert_eq!((model.apply(policy, "a=1 b=1"), model.published()), (None, values(first)), "{policy:?}");
            [("a", Some("9")), ("b", None), ("y", Some("9"))].into_iter().for_each(|(k, v)| model.edit("alice", k, v));
            model.publish("alice");
            for (listed, expected) in [("a=1 b=1", after_a_person), ("a=1", after_a_key_left)] {
                model.record = if loses_status { Record::default() } else { model.record };
                assert_eq!((model.apply(policy, listed), model.published()), (None, values(expected)), "{policy:?}");
            }
        }
    }
}

#[test]
fn content_that_is_already_published_is_taken_over_without_a_release() {
    let mut model = Model::with("a=1 b=1");
    model.edit("alice", "draft", Some("1"));
    model.apply(Merge, "a=1 b=1");
    model.expect(None, "a=1 b=1", 1);
    model.edit("alice", "draft", None);
    model.apply(Merge, "a=1");
    model.expect(None, "a=1", 2);
}

#[test]
fn a_draft_is_neither_published_nor_overwritten() {
    for (key, draft) in [("new", Some("1")), ("x", Some("1")), ("x", None), ("a", Some("9")), ("a", None)] {
        let mut model = Model::with("a=0 x=0");
        model.edit("alice", key, draft);
        let before = model.edited();
        model.apply(Merge, "a=1");
        model.expect(Some(UNPUBLISHED_DRAFTS), "a=0 x=0", 1);
        assert_eq!(model.edited(), before);
        model.publish("alice");
        assert_eq!((model.sync_for(2), &*model.published()["a"]), (None, "1"));
    }
}

#[test]
fn a_rollback_stands_until_the_spec_changes() {
    let rolled_back = || {
        let mut model = Model::with("a=0 gone=0");
        model.apply(Merge, "a=0 gone=0");
        model.apply(Merge, "a=1");
        model.roll_back();
        model.expect(Some(ROLLED_BACK), "a=0 gone=0", 2);
        model
    };
    // Neither a lost status nor a person's later release ends it.
    let mut model = rolled_back();
    model.edit("alice", "a", Some("0"));
    model.publish("alice");
    model.record = Record::default();
    model.expect(Some(ROLLED_BACK), "a=0", 3);

    for (listed, published) in [("a=2", "a=2"), ("a=1", "a=1"), ("a=2 gone=0", "a=2 gone=0")] {
        let mut model = rolled_back();
        model.apply(Merge, listed);
        model.expect(None, published, 3);
    }

    // A spec that agrees with the rollback needs no release, and takes our edits out of the next person's.
    let mut model = rolled_back();
    model.apply(Merge, "a=0 gone=0");
    model.expect(None, "a=0 gone=0", 2);
    assert_eq!(model.edited(), model.published());
    // The content then returns through a ConfigMap, which changes no generation.
    model.desired.values = values("a=1");
    model.record.rollback.as_mut().unwrap().generation = model.desired.generation;
    model.expect(None, "a=1", 3);
}

#[test]
fn the_keys_that_enforce_removed_stay_once_a_person_has_rolled_back_and_the_policy_is_merge() {
    for (listed, published, releases) in [("a=0", "a=0 x=0", 2), ("a=1", "a=1 x=0", 3)] {
        let mut model = Model::with("a=0 x=0");
        model.apply(Enforce, "a=1");
        model.roll_back();
        model.expect(Some(ROLLED_BACK), "a=0 x=0", 2);
        model.apply(Merge, listed);
        model.expect(None, published, releases);
        assert_eq!(model.edited(), model.published());
        model.apply(Merge, "a=2");
        model.expect(None, "a=2 x=0", releases + 1);
    }
}

#[test]
fn with_the_lock_on_a_person_publishes() {
    let mut model = Model { has_lock_switch: true, ..Model::with("a=0") };
    model.edit("alice", "a", Some("1"));
    model.apply(Merge, "a=1");
    model.expect(Some(NAMESPACE_LOCKED), "a=0", 1);
    model.edit("alice", "a", Some("0"));
    model.expect(Some(NAMESPACE_LOCKED), "a=0", 1);
    assert_eq!((model.edited(), model.lock_holder.as_deref()), (values("a=1"), Some(US)));
    model.publish("alice");
    model.expect(None, "a=1", 2);
}

#[test]
fn a_key_that_a_late_write_duplicated_is_mended_and_one_that_differs_in_case_is_refused() {
    let mut model = Model::with("Timeout=0");
    model.apply(Merge, "a=1");
    model.create(US, model.items[1].clone());
    model.expect(None, "Timeout=0 a=1", 2);
    assert_eq!(model.items.len(), 2);
    model.apply(Merge, "timeout=1");
    model.expect(Some(INVALID_CONTENT), "Timeout=0 a=1", 2);
    model.apply(Enforce, "timeout=1");
    model.expect(None, "timeout=1", 3);
}

#[test]
fn whatever_people_do_and_wherever_it_crashes_our_releases_have_the_spec_and_nothing_of_theirs() {
    for seed in 0..500 {
        let (mut random, mut model) = (StdRng::seed_from_u64(seed), Model::with("a=person-0"));
        let policy = [Merge, Enforce, Seed][seed as usize % 3];
        model.set_spec(policy, Values::new());
        for turn in 1..60 {
            let key = ["a", "b", "c", "d"][random.random_range(0..4)];
            match random.random_range(0..9) {
                0 => model.edit("alice", key, Some(format!("person-{turn}").as_str()).filter(|_| turn % 3 != 0)),
                1 => model.publish("alice"),
                2 if model.releases.iter().filter(|it| !it.is_abandoned).count() > 1 => model.roll_back(),
                3 => model.record = Record::default(),
                4 | 5 => {
                    let mut listed = model.desired.values.clone();
                    let _ = if turn % 3 == 0 {
                        listed.remove(key)
                    } else {
                        listed.insert(key.into(), format!("spec-{turn}"))
                    };
                    model.set_spec(policy, listed);
                }
                _ => {}
            }
            let (before, edited, releases) = (model.published(), model.edited(), model.releases.len());
            model.sync_for(random.random_range(0..3));

            let is_draft =
                |(key, value): &(&String, &String)| value.starts_with("person") && before.get(*key) != Some(value);
            for (key, draft) in edited.iter().filter(is_draft) {
                assert_eq!(model.edited().get(key), Some(draft), "seed {seed}: a draft was overwritten");
                assert_ne!(model.published().get(key), Some(draft), "seed {seed}: a draft was published");
            }
            assert_eq!(model.items.len(), model.edited().len(), "seed {seed}: a key is duplicated");
            if let [release] = &model.releases[releases..] {
                assert_ne!(release.values, before, "seed {seed}: a release changed nothing");
                let is_listed = |(key, value): (&String, &String)| release.values.get(key) == Some(value);
                assert!(policy == Seed || model.desired.values.iter().all(is_listed), "seed {seed}");
            }
            assert!(model.releases.len() <= releases + 1, "seed {seed}");
        }
    }
}
