//! The part of an environment's or a portal's status that db-migrator writes, and how a Job's verdict changes it.
//!
//! This status is the controller's record of a database between reconciliations. `connection_secrets` keeps a copy of
//! the few facts that must outlast its loss. Nothing in this module does I/O.

use apollo_api::{DatabaseStatus, LastJob, Outage, SchemaPolicy, text};
use apollo_schema::DatabaseKind;
use k8s_openapi::jiff::Timestamp;

use super::desired::{Desired, MigrationInputs};
use crate::{
    protocol::{
        migration::{DatabaseInfo, Verdict},
        reason::JobReason,
    },
    resource::DatabaseResource,
};

/// The limit of `status.database.rivalClaims.environments` in the CRD.
const MOST_RIVALS: usize = 1000;
const INSPECTION_FAILED: &str = "The last daily inspection failed.";
/// Keeps a warning within its limit in the CRD.
const LONGEST_CAUSE: usize = 900;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MigratorStatus {
    /// `status.database`.
    pub database: DatabaseStatus,
    /// Whether the condition `WellKnownPassword` is true.
    pub well_known_password: bool,
}

/// A migration Job that has ended, and whose verdict is not in status yet.
pub struct FinishedJob {
    pub name: String,
    pub inputs: MigrationInputs,
    pub verdict: Verdict,
    pub seconds: i64,
    /// The name of the ConfigMap that holds the Job's report.
    pub report: Option<String>,
}

impl MigratorStatus {
    /// Whether there is nothing yet that a later reconciliation would have to remember.
    pub fn is_blank(&self) -> bool {
        DatabaseStatus { requested_connection_secret: None, ..self.database.clone() } == DatabaseStatus::default()
    }

    pub fn has_inspection_failed(&self) -> bool {
        self.database.last_job.as_ref().is_some_and(|last| last.inspection_failed == Some(true))
    }

    /// Why the last Job left work unfinished.
    pub fn last_reason(&self) -> Option<JobReason> {
        self.database.last_job.as_ref()?.reason.as_deref().map(JobReason::from)
    }

    /// The generation that first asked for `desired`: the one in the last Job's record if that Job had the same
    /// subject and settings, and otherwise the resource's present `generation`. An edit that does not concern the
    /// database, such as an autoscaler's, therefore leaves it unchanged.
    pub fn since_generation(&self, desired: &Desired, generation: Option<i64>) -> Option<i64> {
        let last = self.database.last_job.as_ref();
        let same = last.filter(|last| last.subject == desired.subject && last.settings == desired.settings);
        same.and_then(|last| last.since_generation).or(generation)
    }

    /// The value of `mysql.replaces` that confirms a move away from the database in use. A database without an id is
    /// named by its connection, so that a `replaces` that was left in the spec does not confirm a later move.
    pub fn confirmation(&self) -> String {
        let connection = self.database.connection_secret.as_deref().unwrap_or_default();
        self.database.id.clone().unwrap_or_else(|| format!("connection-{}", text::digest(connection)))
    }

    /// Whether the spec gives up the database in use, so that another may take its place.
    pub fn is_replaced(&self, resource: &DatabaseResource) -> bool {
        resource.mysql.replaces.as_ref() == Some(&self.confirmation())
    }

    /// Takes a Job's verdict into status. `generation` is the resource's, and `requested` is the name of the
    /// connection Secret that the spec asks for now, if that is known.
    pub fn record(&mut self, job: FinishedJob, generation: Option<i64>, requested: Option<&str>, now: Timestamp) {
        if job.inputs.request.inspect_only {
            return self.record_inspection(job, now);
        }
        let FinishedJob { name, inputs, mut verdict, seconds, mut report } = job;
        let desired = &inputs.desired;
        let since_generation = self.since_generation(desired, generation);
        let last_checked = self.database.last_job.as_ref().and_then(|last| last.unready_since.clone());
        // A Job that never saw the database, such as a contract that lost its connection, does not count as its check.
        let unready_since = if verdict.found.is_some() { inputs.unready_since.clone() } else { last_checked };
        let previous_reason = self.last_reason();
        let previous = self.database.last_job.take().filter(|last| last.subject == desired.subject);

        match (&verdict.reason, &previous) {
            // An interrupted Job found out nothing, so the previous verdict still holds.
            (Some(JobReason::Interrupted), Some(previous)) => {
                verdict.usable = previous.usable;
                report = self.database.report_config_map.take();
                if previous_reason.is_some() {
                    (verdict.reason, verdict.message) = (previous_reason.clone(), previous.message.clone());
                }
            }
            (Some(JobReason::DatabaseChanged), _) => {}
            // Apollo already runs on the expanded schema, so a contract that fails leaves the database usable.
            _ if inputs.request.contract && verdict.found.is_none() => {
                let cause = verdict.message.unwrap_or_default();
                let message = format!("Apollo can run, but the last step of its upgrade is blocked. {cause}");
                verdict = Verdict::new(Some(true), JobReason::ContractBlocked, message);
            }
            _ => {}
        }
        if let Some(found) = &verdict.found {
            self.update_database(found, &verdict, &inputs, requested == Some(&desired.connection_secret));
        }
        self.update_rival_claims(&verdict, &inputs);
        let now = format!("{now:.0}");
        if verdict.usable == Some(true) {
            self.note_upgrade(&verdict, &inputs, &now);
        }
        let unchanged = previous.filter(|last| last.settings == desired.settings && previous_reason == verdict.reason);
        let since = unchanged.and_then(|last| last.unfinished_since).unwrap_or_else(|| now.clone());
        self.database.report_config_map = report;
        self.database.last_job = Some(LastJob {
            name,
            subject: desired.subject.clone(),
            settings: desired.settings.clone(),
            since_generation,
            finished_at: now,
            duration_seconds: seconds,
            usable: verdict.usable,
            unfinished_since: verdict.reason.is_some().then_some(since),
            reason: verdict.reason.map(String::from),
            message: verdict.message,
            unready_since,
            inspection_failed: None,
        });
    }

    /// Remembers what outlasts the Job that made the schema usable for a release line.
    fn note_upgrade(&mut self, verdict: &Verdict, job: &MigrationInputs, now: &str) {
        let (status, line) = (&mut self.database, job.request.line.map(|line| line.to_string()));
        if verdict.altered_schema {
            status.upgraded_without_backup = line.clone().filter(|_| job.lacks_backup_storage);
        }
        let has_stale_logins = status.logins_version.is_some() && status.logins_version != line;
        let since = status.stale_logins_before.take().unwrap_or_else(|| now.to_owned());
        status.stale_logins_before = has_stale_logins.then_some(since);
    }

    /// An inspection leaves the last verdict as it is. Its failure is an outage if Apollo's pods have failed too, and
    /// otherwise only a warning.
    fn record_inspection(&mut self, job: FinishedJob, now: Timestamp) {
        let (now, Verdict { found, reason, message, .. }) = (format!("{now:.0}"), job.verdict);
        let is_interrupted = reason == Some(JobReason::Interrupted);
        let mut has_warned = false;
        if let Some(found) = found.filter(|found| found.id == self.database.id) {
            self.update_findings(&found);
        } else if job.inputs.unready_since.is_some() || self.database.outage.is_some() {
            if let Some(reason) = reason.filter(|_| !is_interrupted) {
                let since = self.database.outage.take().map_or(now.clone(), |outage| outage.since);
                self.database.outage =
                    Some(Outage { since, reason: reason.into(), message: message.unwrap_or_default() });
            }
        } else if let Some(cause) = message {
            let warnings = self.database.warnings.get_or_insert_default();
            warnings.retain(|warning| !warning.starts_with(INSPECTION_FAILED));
            warnings.push(format!("{INSPECTION_FAILED} {}", &cause[..cause.floor_char_boundary(LONGEST_CAUSE)]));
            has_warned = true;
        }
        let last = self.database.last_job.get_or_insert_default();
        (last.name, last.finished_at, last.duration_seconds) = (job.name, now, job.seconds);
        last.inspection_failed = has_warned.then_some(true);
        if !is_interrupted {
            last.unready_since = job.inputs.unready_since;
        }
    }

    /// Takes what any Job reports once it has reached the database in use.
    fn update_findings(&mut self, found: &DatabaseInfo) {
        self.database.outage = None;
        self.database.case_sensitive_names = found.has_case_sensitive_names.or(self.database.case_sensitive_names);
        self.database.warnings = Some(found.warnings.clone()).filter(|warnings| !warnings.is_empty());
        self.database.id_usage.clone_from(&found.id_usage);
        self.database.largest_tables = Some(found.largest_tables.clone()).filter(|tables| !tables.is_empty());
        self.database.other_claims.clone_from(&found.other_claims);
        self.database.address_digest.clone_from(&found.address_digest);
    }

    /// Another database is published only when it is ready for the requested version. What a Job found in the database
    /// in use is always taken, because a new password must reach the pods even while an upgrade is blocked.
    fn update_database(&mut self, found: &DatabaseInfo, verdict: &Verdict, job: &MigrationInputs, is_requested: bool) {
        let (status, request) = (&mut self.database, &job.request);
        let is_usable = verdict.usable == Some(true);
        let is_published = status.connection_secret.as_ref() == Some(&job.desired.connection_secret);
        let has_same_id = found.id == status.id && (found.id.is_some() || is_published || is_requested);
        let is_in_use = status.connection_secret.is_some() && has_same_id && (is_usable || found.compatible.is_some());
        if !(is_in_use || is_usable && is_requested) {
            if status.connection_secret.is_none() {
                status.schema_version.clone_from(&found.schema_version);
            }
            return;
        }
        if is_requested {
            status.connection_secret = Some(job.desired.connection_secret.clone());
        }
        if !is_in_use {
            status.upgraded_without_backup = None;
        }
        status.id.clone_from(&found.id);
        status.schema_version.clone_from(&found.schema_version);
        status.compatible_versions.clone_from(&found.compatible);
        status.pending_contract.clone_from(&found.contract);
        if found.restored.is_some() {
            status.last_restore.clone_from(&found.restored);
        }
        // Only a Job that got as far as a usable schema has looked at what was left out of it.
        if is_usable {
            status.left_out = Some(found.left_out.clone()).filter(|left_out| !left_out.is_empty());
        }
        if request.kind != DatabaseKind::Portal || request.policy != SchemaPolicy::Migrate {
            status.logins_version = None;
        } else if is_usable && (request.clear_logins || !is_in_use || status.logins_version.is_none()) {
            status.logins_version = request.line.map(|line| line.to_string());
        }
        if verdict.reason == Some(JobReason::NeedsContractReview) {
            // The DBA may run the contract's SQL at any moment, so older servers must stay away from now on.
            self.raise_min_version();
        }
        self.update_findings(found);
        self.well_known_password = found.well_known_password;
    }

    /// The rivals are remembered until a database is usable, because a new environment may need several Jobs, and each
    /// must be told which rivals have left.
    fn update_rival_claims(&mut self, verdict: &Verdict, job: &MigrationInputs) {
        if verdict.usable == Some(true) || verdict.reason == Some(JobReason::DatabaseClaimed) {
            let departed = job.request.rival_check.as_ref().and_then(|check| check.departed.as_ref());
            self.database.rival_claims = verdict.rivals.clone().map(|mut rivals| {
                let earlier = departed.filter(|departed| departed.database_id == rivals.database_id);
                rivals.environments.extend(earlier.into_iter().flat_map(|it| it.environments.clone()));
                rivals.environments.truncate(MOST_RIVALS);
                rivals
            });
        }
    }

    /// Raises `compatibleVersions.min` to what it will be after the contract.
    pub fn raise_min_version(&mut self) {
        let status = &mut self.database;
        if let (Some(contract), Some(range)) = (&mut status.pending_contract, &mut status.compatible_versions) {
            contract.announced = true;
            range.min.clone_from(&contract.min);
        }
    }

    /// Sets the two fields from which an operator learns whether `compatibleVersions` describes the database that the
    /// spec asks for. `requested` is the name of the connection Secret that the spec asks for, if that is known.
    ///
    /// A verdict changes the range only if it is about the published database, so the range always belongs to the
    /// published connection. The exception is a database that is replaced at the same address, for example by a restore
    /// after `DROP DATABASE`. The connection then no longer identifies the database, and the range belongs to none.
    pub fn set_connections(&mut self, resource: &DatabaseResource, requested: Option<&str>) {
        let published = self.database.connection_secret.clone();
        let is_replaced_in_place = self.is_replaced(resource) && published.as_deref() == requested;
        let has_range = self.database.compatible_versions.is_some();
        self.database.compatible_versions_for = published.filter(|_| has_range && !is_replaced_in_place);
        self.database.requested_connection_secret = requested.map(str::to_owned);
    }
}
