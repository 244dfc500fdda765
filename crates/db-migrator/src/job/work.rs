//! What a Job does, inside its pod: log in, make sure of the database, change what it may, and say what it found.

use std::{process::ExitCode, time::Duration};

use apollo_api::{PendingContract, Problem, SchemaPolicy, VersionRange, reason};
use apollo_schema::{
    ApplyOptions, ClaimOutcome, Database, Error, Inspection, Kind, Phase, Plan, ProblemKind, Progress, State, Target,
    portal::{self, AdminPassword},
    records, sql,
};
use tokio::signal::unix::{SignalKind, signal};

use super::login::connect;
use super::protocol::{self, FIRST_PASSWORD_VARIABLE, Found, InUse, Report, Request, Verdict};

/// How long to wait for another migrator or a backup.
const LOCK_WAIT: Duration = Duration::from_secs(3600);
const PLAN_FILE: &str = "plan.sql";
const PROBLEMS_FILE: &str = "problems.txt";

pub async fn run(request: &str) -> ExitCode {
    let verdict = match serde_json::from_str::<Request>(request) {
        Ok(request) => tokio::select! {
            verdict = verdict(&request) => verdict,
            () = told_to_stop() => interrupted(),
        },
        Err(error) => {
            let message = format!("The Job cannot read its request ({error}). Give Jobs the controller's own image.");
            Verdict::new(Some(false), reason::JOB_FAILED, message)
        }
    };
    println!("{}", verdict.message.as_deref().unwrap_or("Done."));
    let waits_for_review = verdict.reason.as_deref() == Some(reason::REVIEW_REQUIRED);
    let code = if verdict.usable == Some(false) && !waits_for_review { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    protocol::terminate_with(&verdict.encode());
    code
}

pub fn interrupted() -> Verdict {
    Verdict::new(None, reason::JOB_INTERRUPTED, "The database Job was stopped. Another goes on where it left off.")
}

/// A container's first process ignores any signal that it does not handle.
pub async fn told_to_stop() {
    match signal(SignalKind::terminate()) {
        Ok(mut terminate) => drop(terminate.recv().await),
        Err(_) => std::future::pending().await,
    }
}

async fn verdict(request: &Request) -> Verdict {
    let mut db = match connect(Duration::from_secs(request.patience_seconds)).await {
        Ok(db) => db,
        Err(problem) => return Verdict::refusal(problem),
    };
    let verdict = Work { db: &mut db, request }.all().await;
    db.close().await;
    verdict.unwrap_or_else(|error| Verdict::refusal(explain(&error)))
}

/// The message must be the same at each try, or every one would make an Event.
pub fn explain(error: &Error) -> Problem {
    let (reason, advice) = match error {
        Error::InvalidSettings(_) => (reason::INVALID_SPEC, ""),
        Error::UnsupportedVersion(_) => (reason::UNSUPPORTED_VERSION, ""),
        Error::HostNotFound { .. } => (reason::HOST_NOT_FOUND, " Check HOST in the Secret."),
        Error::Unreachable { .. } => {
            (reason::DATABASE_UNREACHABLE, " Check HOST and PORT in the Secret, and that MySQL runs.")
        }
        Error::Tls { .. } => (reason::TLS_FAILED, " Check mysql.tls, and the server's certificate."),
        Error::LoginRejected { address, user, detail } => {
            // The server names the client's address, which is another in each pod.
            let detail = if detail.contains("using password") { "access denied" } else { detail };
            let message = format!(
                "MySQL at {address} rejected the login of {user:?}: {detail}. Check USER_NAME and PASSWORD in the \
                 Secret, and that the account may connect from the cluster's pods."
            );
            return Problem::new(reason::LOGIN_REJECTED, message);
        }
        Error::DatabaseUnavailable { .. } => {
            (reason::DATABASE_UNAVAILABLE, " Check mysql.database, or create it and grant it to the account.")
        }
        _ => (reason::MIGRATION_FAILED, ""),
    };
    Problem::new(reason, format!("{}{advice}", sentence(&error.to_string())))
}

fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).chain(['.']).collect()
}

fn show(progress: &Progress) {
    println!("{progress}");
}

struct Work<'a> {
    db: &'a mut Database,
    request: &'a Request,
}

impl Work<'_> {
    async fn all(&mut self) -> Result<Verdict, Error> {
        self.db.lock(LOCK_WAIT, &show).await?;
        let inspection = apollo_schema::inspect(self.db).await?;
        if let Some(problem) = self.request.in_use.as_ref().and_then(|in_use| changed(in_use, &inspection)) {
            return Ok(Verdict::refusal(problem));
        }
        if let Some(verdict) = unrestored(self.request, &inspection) {
            return Ok(verdict);
        }
        match (self.request.policy, self.request.line) {
            (SchemaPolicy::Unmanaged, _) | (_, None) => self.only_look(&inspection).await,
            (_, Some(line)) => self.bring_to(Target::new(self.request.kind, line)?).await,
        }
    }

    async fn only_look(&mut self, inspection: &Inspection) -> Result<Verdict, Error> {
        let mut found = self.found(inspection).await;
        if self.request.policy != SchemaPolicy::Unmanaged {
            return Ok(Verdict { found: Some(found), ..Verdict::default() });
        }
        if !self.db.exists() {
            let message = format!(
                "The database {:?} does not exist, and schemaPolicy: Unmanaged creates nothing. Check mysql.database, \
                 or create it.",
                self.db.name(),
            );
            return Ok(Verdict::new(Some(false), reason::DATABASE_UNAVAILABLE, message));
        }
        if let Some(refusal) = self.claim().await? {
            return Ok(refusal);
        }
        // A restore locks the account of a clone.
        if self.request.restore
            && let Some(waiting) = self.set_first_password().await?
        {
            return Ok(waiting);
        }
        found.compatible = None;
        Ok(Verdict { usable: Some(true), found: Some(found), ..Verdict::default() })
    }

    async fn bring_to(&mut self, target: Target) -> Result<Verdict, Error> {
        let migrates = self.request.policy == SchemaPolicy::Migrate;
        let mut plan = apollo_schema::plan(self.db, target).await?;
        let mut obstacles = plan.problems.clone();
        if migrates {
            obstacles.extend(plan.access_problems(Phase::Expand));
        }
        let is_wrong_database = obstacles.iter().any(|problem| reason_for(problem.kind) == reason::WRONG_DATABASE);
        if !is_wrong_database && let Some(refusal) = self.claim().await? {
            return Ok(refusal);
        }
        if obstacles.iter().any(|problem| plan.expand_pending || !problem.contract_only) {
            let found = (!is_wrong_database).then_some(self.found(&plan.inspection).await);
            return Ok(Verdict { found, ..blocked(&obstacles) });
        }
        if plan.expand_pending && !migrates {
            return Ok(Verdict { found: Some(self.found(&plan.inspection).await), ..review(&plan, Phase::Expand) });
        }
        let waits = self.request.lacks_backup && obstacles.is_empty() && alters_schema(&plan);
        let waiting = Verdict::new(None, reason::WAITING_FOR_BACKUP, "The schema change waits for a backup.");
        if waits && plan.expand_pending {
            return Ok(Verdict { found: Some(self.found(&plan.inspection).await), ..waiting });
        }
        if migrates && !waits && !plan.steps(Phase::Expand).is_empty() {
            if obstacles.is_empty() {
                plan = apollo_schema::apply(self.db, target, &ApplyOptions::new(Phase::Expand), &show).await?.plan;
            } else {
                // Only the contract is blocked, so pods will use the database, and it needs its id.
                plan.inspection.record = records::ensure(self.db, self.request.kind, false).await?;
            }
            // Only now may there be a table for it.
            if let Some(refusal) = self.claim().await? {
                return Ok(refusal);
            }
        }
        if let Some(waiting) = self.set_first_password().await? {
            return Ok(waiting);
        }
        if self.request.clear_logins {
            portal::clear_sessions(self.db).await?;
        }
        let verdict = self.contract(plan).await?;
        // Apollo runs without the changes that are left.
        Ok(if waits { Verdict { usable: verdict.usable, found: verdict.found, ..waiting } } else { verdict })
    }

    /// The release can run by now, whatever becomes of the contract.
    async fn contract(&mut self, mut plan: Plan) -> Result<Verdict, Error> {
        let migrates = self.request.policy == SchemaPolicy::Migrate;
        let installed_by_us = plan.inspection.record.as_ref().is_some_and(|record| record.installed_by_us);
        let claims = records::claims(self.db).await?;
        let shared = !installed_by_us || claims.iter().any(|claim| claim.claimant != self.request.claim.claimant);
        let mut obstacles = plan.problems.clone();
        if migrates {
            obstacles.extend(plan.access_problems(Phase::Contract));
        }
        let mut verdict = Verdict::default();
        if !obstacles.is_empty() {
            let (list, has_report) = (listed(&obstacles), true);
            let message = format!("Apollo runs, but the last step of its upgrade cannot. {list}");
            verdict = Verdict { has_report, ..Verdict::new(None, reason::CONTRACT_BLOCKED, message) };
        } else if plan.contract_pending && self.request.contract && (self.request.contract_shared || !shared) {
            if migrates {
                let options = ApplyOptions::new(Phase::Contract);
                plan = apollo_schema::apply(self.db, plan.target, &options, &show).await?.plan;
            } else {
                verdict = review(&plan, Phase::Contract);
            }
        }
        let pending = PendingContract { min: plan.min_after_contract.to_string(), shared, announced: false };
        let found = Found { contract: plan.contract_pending.then_some(pending), ..self.found(&plan.inspection).await };
        Ok(Verdict { usable: Some(true), found: Some(found), ..verdict })
    }

    /// Records that this resource uses the database, unless another environment does.
    async fn claim(&mut self) -> Result<Option<Verdict>, Error> {
        let ClaimOutcome::Conflict(other) = records::claim(self.db, &self.request.claim).await? else {
            return Ok(None);
        };
        let message = format!(
            "The database {:?} is used by {} as {}, and two environments would overwrite each other. Set \
             mysql.database to another name. If that resource has left it for good, run: DELETE FROM {}.{} WHERE \
             claimant = {};",
            self.db.name(),
            other.claimant,
            other.env.as_deref().unwrap_or("a portal"),
            sql::ident(self.db.name()),
            records::CLAIMS,
            sql::literal(&other.claimant),
        );
        Ok(Some(Verdict::new(Some(false), reason::DATABASE_CLAIMED, message)))
    }

    /// An install leaves the account locked. The controller makes up a password only once it hears so, and so never
    /// hands out one that an adopted database does not have.
    async fn set_first_password(&mut self) -> Result<Option<Verdict>, Error> {
        if self.request.kind != Kind::Portal || !portal::admin_is_locked(self.db).await? {
            return Ok(None);
        }
        let Ok(password) = std::env::var(FIRST_PASSWORD_VARIABLE) else {
            let message = "The portal's account is being given its first password.";
            return Ok(Some(Verdict::new(None, reason::SETTING_FIRST_PASSWORD, message)));
        };
        match AdminPassword::new(password.trim_start_matches('\u{feff}').trim()) {
            Ok(password) => portal::unlock_admin(self.db, &password).await.map(|_| None),
            Err(error) => {
                let message = sentence(&error.to_string()) + " Change it in the Secret of auth.adminPasswordSecretRef.";
                Ok(Some(Verdict::new(Some(false), reason::INVALID_SECRET, message)))
            }
        }
    }

    async fn found(&mut self, inspection: &Inspection) -> Found {
        let is_ours = inspection.kind == Some(self.request.kind);
        let range = inspection.compatible.filter(|_| is_ours);
        // A warning is no reason to fail, and somebody else's schema may have no such table.
        let well_known_password = is_ours
            && self.request.kind == Kind::Portal
            && portal::has_well_known_password(self.db).await.unwrap_or_default();
        Found {
            id: inspection.record.as_ref().map(|record| record.id.clone()),
            schema_version: inspection.release.filter(|_| is_ours).map(|line| line.to_string()),
            compatible: range.map(|range| VersionRange { min: range.min.to_string(), max: range.max.to_string() }),
            contract: None,
            well_known_password,
        }
    }
}

/// Why the database must be filled from a backup before anything else is done with it.
fn unrestored(request: &Request, inspection: &Inspection) -> Option<Verdict> {
    if request.restore && (inspection.restoring || inspection.state.is_empty()) {
        return Some(Verdict::new(None, reason::RESTORING, "The database is to be filled from a backup."));
    }
    let message = format!(
        "The database {:?} is half restored. Set mysql.restoreFrom again, or drop the database, or name another.",
        inspection.database,
    );
    inspection.restoring.then(|| Verdict::new(Some(false), reason::RESTORE_UNFINISHED, message))
}

/// Whether expanding changes tables that may hold somebody's data. An install does not, nor do our own records.
fn alters_schema(plan: &Plan) -> bool {
    let mut statements = plan.steps(Phase::Expand).into_iter().flat_map(|step| &step.statements);
    plan.inspection.state == State::Apollo
        && (plan.expand_pending || statements.any(|statement| statement.starts_with("ALTER TABLE")))
}

/// Why this is not the database that the pods use.
fn changed(in_use: &InUse, inspection: &Inspection) -> Option<Problem> {
    let id = inspection.record.as_ref().map(|record| record.id.as_str());
    let is_empty = inspection.state.is_empty() || inspection.state == State::Installing;
    let what = match (in_use.id.as_deref(), id) {
        (Some(expected), Some(id)) if expected == id => return None,
        (Some(_), _) if is_empty => "is empty".to_owned(),
        (Some(_), Some(id)) => format!("has the id {id}"),
        (Some(_), None) => "has no id".to_owned(),
        (None, _) if is_empty && in_use.has_schema => "is empty".to_owned(),
        (None, _) => return None,
    };
    let message = format!(
        "The database {:?} {what}, so it is not the one that Apollo uses. Nothing was changed. Check the Secret and \
         mysql.database. To leave the current data behind, set mysql.replaces to \"{}\".",
        inspection.database, in_use.confirmation,
    );
    Some(Problem::new(reason::DATABASE_CHANGED, message))
}

fn reason_for(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::WrongKind | ProblemKind::ForeignDatabase => reason::WRONG_DATABASE,
        ProblemKind::VersionTooOld => reason::DOWNGRADE_REFUSED,
        ProblemKind::MissingPrivilege | ProblemKind::ReadOnly => reason::MISSING_PRIVILEGES,
        _ => reason::MIGRATION_BLOCKED,
    }
}

fn blocked(problems: &[apollo_schema::Problem]) -> Verdict {
    let reason = problems.first().map_or(reason::MIGRATION_BLOCKED, |first| reason_for(first.kind));
    let message = format!("Nothing was changed. {}", listed(problems));
    Verdict { has_report: true, ..Verdict::new(Some(false), reason, message) }
}

/// Puts every problem in the report, and returns the first few.
fn listed(problems: &[apollo_schema::Problem]) -> String {
    const SHOWN: usize = 3;
    let lines: Vec<_> = problems.iter().map(ToString::to_string).collect();
    println!("{}", protocol::report_line(&Report::from([(PROBLEMS_FILE.into(), lines.join("\n") + "\n")])));
    let more = if lines.len() > SHOWN { format!(" There are {} more.", lines.len() - SHOWN) } else { String::new() };
    lines[..lines.len().min(SHOWN)].join(" ") + &more
}

fn review(plan: &Plan, phase: Phase) -> Verdict {
    println!("{}", protocol::report_line(&Report::from([(PLAN_FILE.into(), plan.sql(phase))])));
    let line = plan.target.line();
    let (usable, reason, purpose) = match (phase, plan.inspection.release) {
        (Phase::Contract, _) => (true, reason::CONTRACT_REVIEW_REQUIRED, format!("finishes the upgrade to {line}")),
        (_, Some(release)) => (false, reason::REVIEW_REQUIRED, format!("takes the schema from {release} to {line}")),
        (_, None) => (false, reason::REVIEW_REQUIRED, format!("installs the schema of {line}")),
    };
    let message = format!("Have a DBA run {PLAN_FILE}, which {purpose}.");
    Verdict { has_report: true, ..Verdict::new(Some(usable), reason, message) }
}
