//! Runs a plan. Every step leaves a state that the next plan understands, so a run may die anywhere.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::{
    Database, Error, Kind, OnProgress, Phase, Plan, Problem, ProblemKind, Progress, Result, State, Step, Target,
    back_fill,
    error::code,
    patience::Patience,
    plan::{Depth, plan_to_depth},
    portal::{self, AdminPassword},
    records,
    step::Action,
};

#[derive(Clone, Debug)]
pub struct ApplyOptions {
    pub phase: Phase,
    /// Given to a portal's first account if that is still locked.
    pub admin_password: Option<AdminPassword>,
    /// How long to wait for another migrator, and for each table that a transaction holds.
    pub wait: Duration,
}

impl ApplyOptions {
    pub fn new(phase: Phase) -> Self {
        ApplyOptions { phase, admin_password: None, wait: Duration::from_secs(3600) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    pub steps: Vec<Step>,
    /// Optional steps that the account or server did not allow.
    pub skipped: Vec<Step>,
    /// This run made or finished an install.
    pub installed: bool,
    /// What is left.
    pub plan: Plan,
}

/// Locks, plans, checks and runs one phase. [`Error::Blocked`] means that nothing was changed.
pub async fn apply(
    db: &mut Database,
    target: Target,
    options: &ApplyOptions,
    on_progress: OnProgress<'_>,
) -> Result<Applied> {
    let was_locked = db.holds_lock();
    db.lock(options.wait, on_progress).await?;
    let applied = Run { db: &mut *db, target, options, on_progress }.all().await;
    if !was_locked {
        // This fails only with the session, which takes the lock with it.
        let _ = db.unlock().await;
    }
    applied
}

struct Run<'a> {
    db: &'a mut Database,
    target: Target,
    options: &'a ApplyOptions,
    on_progress: OnProgress<'a>,
}

impl Run<'_> {
    async fn all(mut self) -> Result<Applied> {
        let phase = self.options.phase;
        let before = plan_to_depth(self.db, self.target, Depth::Checks).await?;
        refuse_if_blocked(&before, phase)?;

        let (mut steps, mut skipped) = (Vec::new(), Vec::new());
        let planned = before.steps(phase);
        for (position, &step) in planned.iter().enumerate() {
            let (number, of, blocks_writers) = (position + 1, planned.len(), step.blocks_writers);
            (self.on_progress)(&Progress::Started { step: step.summary.clone(), number, of, blocks_writers });
            let started = Instant::now();
            match self.recorded(step).await {
                Ok(()) => {
                    let milliseconds = started.elapsed().as_millis() as u64;
                    (self.on_progress)(&Progress::Finished { step: step.summary.clone(), milliseconds });
                    steps.push(step.clone());
                }
                Err(Error::Sql(error)) if step.optional && code::is_not_allowed(&error) => {
                    (self.on_progress)(&Progress::Skipped { step: step.summary.clone(), why: describe(&error) });
                    skipped.push(step.clone());
                }
                Err(Error::Sql(error)) => {
                    return Err(Error::StepFailed { step: step.summary.clone(), detail: describe(&error) });
                }
                Err(error) => return Err(error),
            }
        }
        if let (Kind::Portal, Some(password)) = (self.target.kind(), &self.options.admin_password) {
            portal::unlock_admin(self.db, password).await?;
        }

        let installed = before.inspection.state != State::Apollo;
        let plan = if planned.is_empty() { before } else { self.confirm().await? };
        Ok(Applied { steps, skipped, installed, plan })
    }

    /// Plans again, because success is what the database shows rather than what we sent.
    async fn confirm(&mut self) -> Result<Plan> {
        let is_expand = self.options.phase == Phase::Expand;
        let plan = plan_to_depth(self.db, self.target, if is_expand { Depth::Work } else { Depth::Shape }).await?;
        let steps = plan.steps(if is_expand { Phase::Expand } else { Phase::All });
        let mut left: Vec<_> = steps.iter().filter(|step| !step.optional).map(|step| step.summary.clone()).collect();
        left.extend(plan.problems.iter().map(Problem::to_string));
        if left.is_empty() { Ok(plan) } else { Err(Error::Unfinished(left.join("; "))) }
    }

    async fn recorded(&mut self, step: &Step) -> Result<()> {
        let patience = Patience { step: &step.summary, wait: self.options.wait, on_progress: self.on_progress };
        let statements = match &step.action {
            Action::CreateDatabase => return self.db.create_if_missing().await,
            Action::Bookkeeping => return self.run(step, patience).await,
            Action::BackFill(fill) => fill.update(""),
            Action::Statements => step.statements.join(";\n"),
        };
        let phase = self.options.phase.to_string();
        let insert = records::insert_history(self.target.line(), &phase, &step.summary, &statements, false);
        let entry = match patience.run(self.db, &insert).await {
            Ok(()) => self.db.conn().last_insert_id(),
            Err(Error::Sql(error)) if code::is_not_allowed(&error) => None,
            Err(error) => return Err(error),
        };
        let outcome = self.run(step, patience).await;
        if let Some(id) = entry {
            // If the connection is lost, the entry stays `started` and the step's own error is the one to report.
            let _ = records::try_write(self.db, records::finish_history(id, outcome.is_ok())).await;
        }
        outcome
    }

    async fn run(&mut self, step: &Step, patience: Patience<'_>) -> Result<()> {
        if let Action::BackFill(fill) = &step.action {
            return back_fill::run(self.db, fill, patience).await;
        }
        for statement in &step.statements {
            patience.run(self.db, statement).await?;
        }
        Ok(())
    }
}

fn refuse_if_blocked(plan: &Plan, phase: Phase) -> Result<()> {
    let mut problems = plan.problems.clone();
    problems.extend(plan.access_problems(phase));
    if phase == Phase::Contract && plan.expand_pending {
        let remedy = "Apply the expand phase and roll the servers first, or apply both phases at once";
        problems.push(Problem::new(ProblemKind::ExpandPending, "the expand phase has not been done", remedy));
    }
    if problems.is_empty() { Ok(()) } else { Err(Error::Blocked(problems)) }
}

fn describe(error: &mysql_async::Error) -> String {
    match error {
        // The server's own message quotes the value, which may be a token.
        mysql_async::Error::Server(error) if error.code == code::DUPLICATE_KEY => {
            "rows written since the check collide on a unique key (error 1062)".to_owned()
        }
        mysql_async::Error::Server(error) => format!("{} (error {})", error.message, error.code),
        other => other.to_string(),
    }
}
