//! Writes to the status of the resource that is being reconciled, and the metrics that mirror it.

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::ObjectMeta, jiff::Timestamp};
use operator_meta::{Condition, Outcome, READY, RECONCILING, STALLED, reason};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use crate::{context::Context, controller::Action, error::Error, events::truncated, metrics::Gauge};

/// The most bytes that a condition's message may have.
const MESSAGE_LIMIT: usize = 4000;

static READY_GAUGE: Gauge =
    Gauge { name: "resource_ready", help: "1 if the resource is Ready, and 0 if it is not.", labels: &[] };
static STALLED_GAUGE: Gauge =
    Gauge { name: "resource_stalled", help: "1 while the resource needs a person to act.", labels: &["reason"] };
static SUSPENDED_GAUGE: Gauge =
    Gauge { name: "resource_suspended", help: "1 while the resource is suspended.", labels: &[] };
static INFO_GAUGE: Gauge = Gauge {
    name: "resource_info",
    help: "Always 1. The label version is the resource's status.version.",
    labels: &["version"],
};

/// The part of a resource's status that one controller writes. Several controllers can share a status, as long as each
/// field and each condition has only one writer.
#[derive(Clone, Copy)]
pub struct StatusFields {
    /// Whether the controller writes this top-level field of the status.
    pub owns_field: fn(&str) -> bool,
    /// The types of the conditions that the controller writes.
    pub conditions: &'static [&'static str],
    /// If true, the write fails with a conflict when the resource has changed since the reconciliation began.
    pub compare_and_swap: bool,
    /// Whether a status with these conditions only says that work is under way. A resource that is created in a burst
    /// does not get such a status as its first, unless it takes minutes to come up.
    pub is_in_passing: fn(&[Condition]) -> bool,
}

impl StatusFields {
    /// Gives the answer to `is_in_passing` for one write, where the conditions alone do not tell.
    pub const fn with_in_passing(self, is_in_passing: bool) -> Self {
        Self { is_in_passing: if is_in_passing { |_| true } else { |_| false }, ..self }
    }
}

impl Context {
    /// Sets the controller's part of the status to the fields of `status` and to `conditions`. Whatever else the
    /// controller wrote before is removed. A condition without a generation gets the resource's.
    ///
    /// Nothing is written if nothing changes. Each condition that does change is announced in an Event.
    pub async fn patch_status(
        &self,
        ours: &StatusFields,
        status: impl Serialize,
        conditions: Vec<Condition>,
    ) -> Result<(), Error> {
        let fields = match serde_json::to_value(status)? {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        self.patch_status_fields(ours, fields, conditions).await
    }

    /// Sets `Ready`, `Reconciling` and `Stalled` from `outcome`, and keeps the rest of the controller's status. Use it
    /// when a reconciliation ends before it has observed anything else.
    pub async fn patch_outcome(&self, ours: &StatusFields, outcome: &Outcome) -> Result<(), Error> {
        let (mut fields, mut conditions) = self.last_status(ours);
        fields.insert("observedGeneration".into(), self.metadata.generation.into());
        conditions.retain(|condition| ![READY, RECONCILING, STALLED].contains(&condition.type_.as_str()));
        conditions.extend(outcome.conditions());
        self.patch_status_fields(ours, fields, conditions).await
    }

    /// Shows in status the problem that cut a reconciliation short, if one did, and returns `result` unchanged. Pass a
    /// reconciler's result through this, so that no early return leaves a stale `Ready`.
    pub async fn report_if_stalled(&self, ours: &StatusFields, result: Result<Action, Error>) -> Result<Action, Error> {
        if let Err(Error::Stalled(problem)) = &result {
            self.patch_outcome(ours, &Outcome::Stalled(problem.clone())).await?;
        }
        result
    }

    async fn patch_status_fields(
        &self,
        ours: &StatusFields,
        mut fields: Map<String, Value>,
        conditions: Vec<Condition>,
    ) -> Result<(), Error> {
        let (old_fields, old_conditions) = self.last_status(ours);
        fields.retain(|field, _| (ours.owns_field)(field) && field != "conditions");
        let conditions: Vec<_> = conditions.into_iter().map(|new| self.completed(new, &old_conditions)).collect();
        self.update_metrics(&fields, &conditions);
        let same_conditions =
            conditions.len() == old_conditions.len() && conditions.iter().all(|new| old_conditions.contains(new));
        if same_conditions && fields == old_fields {
            return Ok(());
        }
        let (is_first, is_in_passing) = (old_conditions.is_empty(), (ours.is_in_passing)(&conditions));
        let silence_left = self.shared.cache().burst.silence_left(&self.key, Instant::now());
        if let Some(delay) = silence_left.filter(|_| is_first && is_in_passing) {
            self.shared.enqueue_after(delay, [self.key.clone()]);
            return Ok(());
        }
        fields.insert("conditions".into(), serde_json::to_value(&conditions)?);
        let metadata = ObjectMeta {
            name: Some(self.key.name.clone()),
            uid: self.metadata.uid.clone(),
            resource_version: self.metadata.resource_version.clone().filter(|_| ours.compare_and_swap),
            ..ObjectMeta::default()
        };
        let type_ = self.key.type_;
        let patch =
            json!({"apiVersion": type_.api_version(), "kind": type_.kind(), "metadata": metadata, "status": fields});
        self.write_through(&self.key, &self.writer()?.apply_status(&self.key, &patch).await?)?;
        let came_up_in_burst = !is_in_passing && self.shared.cache().burst.remove(&self.key) && is_first;
        self.announce_changes(&old_conditions, &conditions, came_up_in_burst).await;
        Ok(())
    }

    /// Returns the controller's part of the status as it was when the reconciliation began.
    fn last_status(&self, ours: &StatusFields) -> (Map<String, Value>, Vec<Condition>) {
        let fields = self.status.iter().filter(|(field, _)| (ours.owns_field)(field));
        let conditions = self.conditions.iter().filter(|condition| ours.conditions.contains(&condition.type_.as_str()));
        (fields.map(|(field, value)| (field.clone(), value.clone())).collect(), conditions.cloned().collect())
    }

    /// Fills in a condition's generation and transition time. The time moves only when the condition's status does.
    fn completed(&self, new: Condition, old: &[Condition]) -> Condition {
        let same_status = operator_meta::find(old, &new.type_).filter(|old| old.status == new.status);
        let since = same_status.and_then(|old| old.last_transition_time.clone());
        Condition {
            message: truncated(&new.message, MESSAGE_LIMIT),
            observed_generation: new.observed_generation.or(self.metadata.generation),
            last_transition_time: since.or_else(|| Some(format!("{:.0}", Timestamp::now()))),
            ..new
        }
    }

    /// Only the controller that writes `Ready` exports these series, so that a resource is never counted twice.
    fn update_metrics(&self, fields: &Map<String, Value>, conditions: &[Condition]) {
        let Some(ready) = operator_meta::find(conditions, READY) else { return };
        let stalled = operator_meta::find(conditions, STALLED);
        self.set_stalled(stalled.is_some());
        self.set_gauge(&READY_GAUGE, &[], ready.is_true().into());
        let set_or_clear = |gauge, labels: Option<Vec<&str>>| match labels {
            Some(labels) => self.set_gauge(gauge, &labels, 1.0),
            None => self.clear_gauge(gauge),
        };
        set_or_clear(&STALLED_GAUGE, stalled.map(|stalled| vec![stalled.reason.as_str()]));
        set_or_clear(&SUSPENDED_GAUGE, (ready.reason == reason::SUSPENDED).then(Vec::new));
        set_or_clear(&INFO_GAUGE, fields.get("version").and_then(Value::as_str).map(|version| vec![version]));
    }
}
