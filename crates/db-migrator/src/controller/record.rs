//! What a Job's verdict changes in status. Pure.

use apollo_api::{DatabaseStatus, LastJob, SchemaPolicy, reason};
use apollo_schema::Kind;
use k8s_openapi::jiff::Timestamp;

use super::jobs::{Goal, Ticket};
use crate::job::protocol::{Found, Verdict};

/// All that the controller remembers of a database, which is all in the resource's status.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub status: DatabaseStatus,
    pub well_known_password: bool,
}

pub struct Finished<'a> {
    pub name: &'a str,
    pub ticket: &'a Ticket,
    pub verdict: Verdict,
    pub seconds: i64,
    /// The resource's, by now.
    pub generation: Option<i64>,
    pub report: Option<String>,
}

impl Memory {
    /// The generation since which Jobs have had this goal, if the last one had.
    pub fn asked_since(&self, goal: &Goal) -> Option<i64> {
        let last = self.status.last_job.as_ref();
        last.filter(|last| last.subject == goal.subject && last.settings == goal.settings)?.since_generation
    }

    /// `wanted` is the connection Secret that the spec asks for by now, if that is known.
    pub fn record(&mut self, job: Finished, wanted: Option<&str>, now: Timestamp) {
        let Finished { name, ticket, mut verdict, seconds, generation, mut report } = job;
        let since_generation = self.asked_since(&ticket.goal).or(generation);
        let before = self.status.last_job.take().filter(|last| last.subject == ticket.goal.subject);
        let reason_is = |verdict: &Verdict, reason| verdict.reason.as_deref() == Some(reason);

        if let Some(before) = before.as_ref().filter(|_| reason_is(&verdict, reason::JOB_INTERRUPTED)) {
            // It found out nothing, so what we knew still holds.
            verdict.usable = before.usable;
            report = self.status.report_config_map.take();
            if before.reason.is_some() {
                (verdict.reason, verdict.message) = (before.reason.clone(), before.message.clone());
            }
        } else if ticket.request.contract && verdict.found.is_none() && !reason_is(&verdict, reason::DATABASE_CHANGED) {
            let cause = verdict.message.unwrap_or_default();
            let message = format!("Apollo runs, but the last step of its upgrade cannot. {cause}");
            verdict = Verdict::new(Some(true), reason::CONTRACT_BLOCKED, message);
        }
        if let Some(found) = &verdict.found {
            self.take(found, &verdict, ticket, wanted == Some(&ticket.goal.connection_secret));
        }
        let now = format!("{now:.0}");
        let unchanged = before.filter(|last| last.settings == ticket.goal.settings && last.reason == verdict.reason);
        let since = unchanged.and_then(|last| last.unfinished_since).unwrap_or_else(|| now.clone());
        self.status.report_config_map = report;
        self.status.last_job = Some(LastJob {
            name: name.to_owned(),
            subject: ticket.goal.subject.clone(),
            settings: ticket.goal.settings.clone(),
            since_generation,
            finished_at: now,
            duration_seconds: seconds,
            usable: verdict.usable,
            unfinished_since: verdict.reason.is_some().then_some(since),
            reason: verdict.reason,
            message: verdict.message,
        });
    }

    /// Publishes another database only when it is ready for the version asked for. Of the one in use, any news
    /// counts: a new password must reach the pods even while an upgrade is blocked.
    fn take(&mut self, found: &Found, verdict: &Verdict, ticket: &Ticket, is_wanted: bool) {
        let (status, request) = (&mut self.status, &ticket.request);
        let is_usable = verdict.usable == Some(true);
        let is_published = status.connection_secret.as_ref() == Some(&ticket.goal.connection_secret);
        let has_its_id = found.id == status.id && (found.id.is_some() || is_published || is_wanted);
        let is_in_use = status.connection_secret.is_some() && has_its_id && (is_usable || found.compatible.is_some());
        if !(is_in_use || is_usable && is_wanted) {
            if status.connection_secret.is_none() {
                status.schema_version.clone_from(&found.schema_version);
            }
            return;
        }
        if is_wanted {
            status.connection_secret = Some(ticket.goal.connection_secret.clone());
        }
        status.id.clone_from(&found.id);
        status.schema_version.clone_from(&found.schema_version);
        status.compatible_versions.clone_from(&found.compatible);
        status.pending_contract.clone_from(&found.contract);
        if verdict.reason.as_deref() == Some(reason::CONTRACT_REVIEW_REQUIRED) {
            // The DBA may run the SQL at any moment.
            announce(status);
        }
        if request.kind != Kind::Portal || request.policy != SchemaPolicy::Migrate {
            status.logins_version = None;
        } else if is_usable && (request.clear_logins || !is_in_use || status.logins_version.is_none()) {
            status.logins_version = request.line.map(|line| line.to_string());
        }
        self.well_known_password = found.well_known_password;
    }
}

/// Raises `min` to what it will be after the contract.
pub fn announce(status: &mut DatabaseStatus) {
    if let (Some(contract), Some(range)) = (&mut status.pending_contract, &mut status.compatible_versions) {
        contract.announced = true;
        range.min.clone_from(&contract.min);
    }
}
