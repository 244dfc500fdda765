//! Decides the next write to one Apollo namespace. Nothing in this module does I/O.
//!
//! Apollo publishes every item as it stands, and a rollback leaves the items as they are. So the plan first works out the
//! release that is wanted, then makes the items equal to it, and publishes only when they are. It stops wherever that
//! would publish, overwrite or undo a person's work.

use std::collections::{BTreeMap, BTreeSet};

use apollo_api::{ConfigPolicy, ConfigRollback, ConfigStatus, KeyDrift, Problem, reason};
use apollo_client::{Item, ItemSet, NamespacePath, Release, Values};

use super::{content::require_distinct, desired::DesiredConfig};
use crate::report::list_keys;

/// What a resource remembers in its status, beyond what the authors of Apollo's rows tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub managed_keys: BTreeSet<String>,
    pub seeded_keys: BTreeSet<String>,
    pub rollback: Option<ConfigRollback>,
}

#[derive(Clone, Debug, Default)]
pub struct ObservedNamespace {
    /// It is `None` until the cluster has its copy of the namespace.
    pub id: Option<i64>,
    /// Whether the namespace is another app's public one.
    pub is_associated: bool,
    /// The release that clients get.
    pub active: Option<Release>,
    /// The newest releases, the newest first, with those that were rolled back. See [`needs_more_history`].
    pub history: Vec<Release>,
    pub items: Vec<Item>,
    /// The items that were deleted since the active release, the latest first.
    pub deleted_items: Vec<Item>,
    pub lock_holder: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum ConfigStep {
    CreateNamespace,
    ChangeItems(ItemSet),
    Publish,
}

#[derive(Debug)]
pub struct ConfigPlan {
    /// What the release should hold.
    pub target: Values,
    pub step: Option<ConfigStep>,
    /// Why there is no step although the release differs from the target.
    pub obstacle: Option<Problem>,
    pub record: Record,
}

/// The comment of an item that was only put back as the release has it. Writing it did not make its key the resource's.
const PUT_BACK: &str = "Put back as it is published";

static NO_VALUES: Values = Values::new();

impl Record {
    /// Reads the record from a status, unless that is about another namespace, as after an edit of the spec.
    pub fn of(status: Option<&ConfigStatus>, env: &str, path: &NamespacePath) -> Self {
        let is_about = |it: &&ConfigStatus| {
            let known = [&it.env, &it.app_id, &it.cluster, &it.namespace_name].map(Option::as_deref);
            known == [env, &path.app, &path.cluster, &path.name].map(Some)
        };
        let Some(status) = status.filter(is_about).cloned() else { return Self::default() };
        Self {
            managed_keys: status.managed_keys.into_iter().flatten().collect(),
            seeded_keys: status.seeded_keys.into_iter().flatten().collect(),
            rollback: status.rollback,
        }
    }
}

impl ObservedNamespace {
    pub fn published(&self) -> &Values {
        self.active.as_ref().map_or(&NO_VALUES, |release| &release.values)
    }
}

pub fn plan(desired: &DesiredConfig, record: &Record, observed: &ObservedNamespace) -> ConfigPlan {
    let view = View::new(desired, record, observed);
    let mut plan = ConfigPlan { target: view.target(), step: None, obstacle: None, record: record.clone() };
    if desired.policy == ConfigPolicy::Observe {
        return plan;
    }
    let (author, holder) = (desired.author(), observed.lock_holder.as_ref());
    if plan.target == *observed.published() {
        plan.record = settled(desired, record);
        // What we wrote and no longer want would otherwise go out with the next person's release.
        let leftovers = view.changes(&plan.target, |key| view.is_ours(key));
        let may_edit = holder.is_none_or(|holder| *holder == author);
        plan.step = (may_edit && !leftovers.is_empty()).then_some(ConfigStep::ChangeItems(leftovers));
        return plan;
    }
    if let Some(release) = view.rolled_back_release() {
        let noted = record.rollback.clone().filter(|it| it.release_id == release.id);
        let rollback =
            noted.unwrap_or(ConfigRollback { release_id: release.id, generation: desired.generation, settled: false });
        if !rollback.settled && desired.generation <= rollback.generation {
            (plan.obstacle, plan.record.rollback) = (Some(rolled_back(release)), Some(rollback));
            return plan;
        }
    }
    let (drafts, changes) = (view.foreign_drafts(&plan.target), view.changes(&plan.target, |_| true));
    let is_new = |key: &str| desired.values.contains_key(key) && !observed.published().contains_key(key);
    let step = require_distinct(plan.target.keys(), is_new).and_then(|()| match holder {
        Some(holder) if *holder != author => Err(locked_by(holder)),
        _ if !drafts.is_empty() => Err(unpublished_drafts(&drafts)),
        _ if observed.id.is_none() => Ok(ConfigStep::CreateNamespace),
        _ if !changes.is_empty() => Ok(ConfigStep::ChangeItems(changes)),
        Some(_) => Err(awaiting_review()),
        None => Ok(ConfigStep::Publish),
    });
    (plan.step, plan.obstacle) = step.map_or_else(|problem| (None, Some(problem)), |step| (Some(step), None));
    plan
}

/// Whether an older release could change the plan. At rest, and after a release of our own, the newest is enough.
pub fn needs_more_history(desired: &DesiredConfig, record: &Record, observed: &ObservedNamespace) -> bool {
    let view = View::new(desired, record, observed);
    desired.policy != ConfigPolicy::Observe
        && view.target() != *observed.published()
        && (desired.policy == ConfigPolicy::Seed || view.decisive_release().is_none())
}

/// Lists the keys in which `published` differs from `target`.
pub fn drift(published: &Values, target: &Values) -> Vec<KeyDrift> {
    let difference = |key: &String| match (published.get(key), target.get(key)) {
        (None, _) => Some("Missing"),
        (_, None) => Some("Extra"),
        (old, new) => (old != new).then_some("Changed"),
    };
    let keys: BTreeSet<_> = published.keys().chain(target.keys()).collect();
    keys.into_iter()
        .filter_map(|key| Some(KeyDrift { key: key.clone(), difference: difference(key)?.into() }))
        .collect()
}

/// A namespace as one resource sees it: which keys it decides, and who last edited each.
struct View<'a> {
    desired: &'a DesiredConfig,
    observed: &'a ObservedNamespace,
    /// The items of each key. There can be several, and then Apollo publishes the last.
    items: BTreeMap<&'a str, Vec<&'a Item>>,
    /// Who last edited or deleted each key.
    editors: BTreeMap<&'a str, &'a str>,
    /// The keys that the resource sets.
    listed: BTreeMap<&'a str, &'a str>,
    /// The keys that it once set, and so removes unless they are listed.
    dropped: BTreeSet<&'a str>,
}

impl<'a> View<'a> {
    fn new(desired: &'a DesiredConfig, record: &'a Record, observed: &'a ObservedNamespace) -> Self {
        let mut sorted: Vec<_> = observed.items.iter().filter(|item| !item.key.is_empty()).collect();
        sorted.sort_by_key(|item| (item.line_num, item.id));
        let mut items = BTreeMap::<_, Vec<_>>::new();
        sorted.iter().for_each(|item| items.entry(item.key.as_str()).or_default().push(*item));
        let edits = observed.deleted_items.iter().rev().chain(sorted);
        let editors = edits.map(|item| (item.key.as_str(), item.modified_by.as_str())).collect();
        let listed = desired.values.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        let mut view = Self { desired, observed, items, editors, listed, dropped: BTreeSet::new() };
        match desired.policy {
            ConfigPolicy::Merge => {
                // The authors of the items stand in for a status that was lost.
                let is_put_back = |key: &str| {
                    view.items.get(key).into_iter().flatten().any(|item| item.comment.as_deref() == Some(PUT_BACK))
                };
                let edited =
                    view.editors.iter().filter(|(_, editor)| **editor == desired.identity).map(|(key, _)| *key);
                let written = edited.filter(|key| !is_put_back(key));
                view.dropped = written.chain(record.managed_keys.iter().map(String::as_str)).collect();
            }
            ConfigPolicy::Seed => {
                view.listed = view.listed.clone().into_iter().filter(|(key, _)| view.needs_seed(key, record)).collect()
            }
            ConfigPolicy::Enforce | ConfigPolicy::Observe => {}
        }
        view
    }

    fn needs_seed(&self, key: &str, record: &Record) -> bool {
        // A namespace without any release is a new one, whatever the record says of an earlier one of its name.
        let is_recorded = !self.observed.history.is_empty()
            && (record.seeded_keys.contains(key) || record.managed_keys.contains(key));
        let was_published =
            self.history().any(|it| self.desired.is_author_of(&it.created_by) && it.values.contains_key(key));
        let exists =
            self.observed.published().contains_key(key) || (self.items.contains_key(key) && !self.is_ours(key));
        !is_recorded && !was_published && !exists
    }

    fn target(&self) -> Values {
        self.applied_to(self.observed.published())
    }

    fn applied_to(&self, base: &Values) -> Values {
        let stays = |key: &str| self.desired.policy != ConfigPolicy::Enforce && !self.dropped.contains(key);
        let kept = base.iter().map(|(key, value)| (key.as_str(), value.as_str())).filter(|(key, _)| stays(key));
        kept.chain(self.listed.clone()).map(|(key, value)| (key.into(), value.into())).collect()
    }

    /// The releases that count. One that we withdrew ourselves, for having caught a draft, does not.
    fn history(&self) -> impl Iterator<Item = &'a Release> {
        self.observed.history.iter().filter(|it| !(it.is_abandoned && self.desired.is_author_of(&it.modified_by)))
    }

    /// The newest release that either has what the spec asks for, or is ours and so shows that the spec has changed since.
    fn decisive_release(&self) -> Option<&'a Release> {
        self.history().find(|it| self.desired.is_author_of(&it.created_by) || self.applied_to(&it.values) == it.values)
    }

    fn rolled_back_release(&self) -> Option<&'a Release> {
        let release = self.decisive_release().filter(|_| self.desired.policy != ConfigPolicy::Seed)?;
        (release.is_abandoned && self.applied_to(&release.values) == release.values).then_some(release)
    }

    fn is_ours(&self, key: &str) -> bool {
        self.editors.get(key).is_some_and(|editor| self.desired.is_author_of(editor))
    }

    /// The value that a publish would give a key now.
    fn edited(&self, key: &str) -> Option<&'a String> {
        self.items.get(key)?.last()?.value.as_ref()
    }

    /// The keys that somebody else has edited and not published, other than to what the target has anyway.
    fn foreign_drafts(&self, target: &Values) -> Vec<&'a str> {
        let published = self.observed.published();
        let keys: BTreeSet<_> = self.items.keys().copied().chain(published.keys().map(String::as_str)).collect();
        let is_draft = |key: &&str| ![published.get(*key), target.get(*key)].contains(&self.edited(key));
        keys.into_iter().filter(is_draft).filter(|key| !self.is_ours(key)).collect()
    }

    /// The changes that give each key which `may_change` exactly the item that the target has for it.
    fn changes(&self, target: &Values, may_change: impl Fn(&str) -> bool) -> ItemSet {
        let mut changes = ItemSet::default();
        let comment = |key: &str, old: Option<&String>| match self.listed.contains_key(key) {
            true => Some(old.filter(|old| *old != PUT_BACK).cloned().unwrap_or_default()),
            false => Some(PUT_BACK.into()),
        };
        for (key, items) in self.items.iter().filter(|(key, _)| may_change(key)) {
            let (wanted, mut surplus) = (target.get(*key), items.clone());
            if let Some(item) = surplus.pop_if(|_| wanted.is_some()).filter(|item| item.value.as_ref() != wanted) {
                let comment = comment(key, item.comment.as_ref());
                changes.update_items.push(Item { value: wanted.cloned(), comment, ..item.clone() });
            }
            // A key that is not ours keeps its duplicates, and its item without a value, which no release has.
            let is_foreign = !self.listed.contains_key(key) && self.edited(key) == wanted && !self.is_ours(key);
            changes.delete_items.extend(surplus.into_iter().filter(|_| !is_foreign).cloned());
        }
        let missing = target.iter().filter(|(key, _)| !self.items.contains_key(key.as_str()) && may_change(key));
        let last_line = self.observed.items.iter().map(|item| item.line_num).max().unwrap_or_default();
        changes.create_items = (last_line.saturating_add(1)..=i64::MAX)
            .zip(missing)
            .map(|(line_num, (key, value))| Item {
                namespace_id: self.observed.id.unwrap_or_default(),
                key: key.clone(),
                value: Some(value.clone()),
                comment: comment(key, None),
                line_num,
                ..Item::default()
            })
            .collect();
        changes
    }
}

/// The record of a resource whose release has what its spec asks for.
fn settled(desired: &DesiredConfig, record: &Record) -> Record {
    let (listed, none) = (desired.values.keys().cloned().collect(), BTreeSet::new());
    let (managed_keys, seeded_keys) =
        if desired.policy == ConfigPolicy::Seed { (none, listed) } else { (listed, none) };
    Record {
        managed_keys,
        seeded_keys,
        rollback: record.rollback.clone().map(|it| ConfigRollback { settled: true, ..it }),
    }
}

fn rolled_back(release: &Release) -> Problem {
    let message = format!(
        "{:?} rolled back release {}, which had what the spec asks for. Nothing is published until the spec changes.",
        release.modified_by, release.id
    );
    Problem::new(reason::ROLLED_BACK, message)
}

fn unpublished_drafts(keys: &[&str]) -> Problem {
    let message = format!(
        "Somebody has edited {} and not published that. Publish or revoke those edits in the portal, and this resource \
         goes on.",
        list_keys(keys)
    );
    Problem::new(reason::UNPUBLISHED_DRAFTS, message)
}

fn locked_by(holder: &str) -> Problem {
    let message = format!(
        "{holder:?} holds the namespace's lock. This resource goes on once their edits are published or revoked."
    );
    Problem::new(reason::NAMESPACE_LOCKED, message)
}

fn awaiting_review() -> Problem {
    let message = "The items are edited. Apollo's namespace lock is on, so a person must publish them in the portal.";
    Problem::new(reason::NAMESPACE_LOCKED, message)
}
