//! One pass over an environment or a portal.

use std::{sync::Arc, time::Duration};

use apollo_api::{
    Condition, ConditionStatus, DatabaseStatus, SchemaPolicy,
    condition::{self, BACKUP_READY, DATABASE_READY, WELL_KNOWN_PASSWORD},
    keys, reason, text,
};
use apollo_workload::{Object, items};
use k8s_openapi::jiff::Timestamp;
use operator_kit::{Error, Next, Pass, StatusFields};
use serde::Deserialize;
use serde_json::json;

use super::{
    Context,
    connections::Connections,
    first_password::{self, FirstPassword},
    jobs::{Goal, Jobs, Open, Ticket},
    metrics::{self, Activity},
    plan::{self, Facts, Step},
    record::{self, Finished, Memory},
    source::{self, Candidate, Source},
};
use crate::{
    backup::{
        detour::{Detour, Way},
        schedule,
    },
    embedded,
    job::{outcome::Progress, protocol::Verdict, work},
    resource::Resource,
};

/// Some troubles show only by how long they last, and no watch tells us that.
const LOOK_AGAIN: Next = Next::After(Duration::from_secs(10));
/// A freed slot wakes the next in line. This is for one that a deleted resource took with it.
const ASK_FOR_A_SLOT_AGAIN: Next = Next::After(Duration::from_secs(30));

pub async fn reconcile(pass: Pass, context: Arc<Context>) -> Result<Next, Error> {
    let mut memory = remembered(&pass);
    let resource = match Resource::read(pass.object()) {
        Ok(resource) => resource,
        Err(problem) => {
            report(&pass, &mut memory, vec![plan::ready(Some(false), problem)], false).await?;
            return Ok(Next::OnChange);
        }
    };
    if resource.spec.is_suspended() {
        schedule::measure(&pass, &memory.status);
        if let Some(ready) = condition::find(&resource.status.conditions, DATABASE_READY) {
            metrics::measure(&pass, &memory, ready, Activity::Idle);
        }
        return Ok(Next::OnChange);
    }
    let mut run = Run {
        pass: &pass,
        context: &context,
        resource: &resource,
        jobs: Jobs::observe(&pass, &resource),
        connections: Connections::observe(&pass, &resource),
        now: Timestamp::now(),
        memory,
        on_trial: None,
        activity: Activity::Idle,
        is_announcing: false,
    };
    let (ready, next) = match run.advance().await {
        Ok((ready, next)) => (ready, Ok(next)),
        Err(Error::Stalled(problem)) => (plan::ready(Some(false), problem.clone()), Err(problem.into())),
        Err(error) => return Err(error),
    };
    if run.activity == Activity::Idle {
        context.slots.release(&pass);
    }
    metrics::measure(&pass, &run.memory, &ready, run.activity);
    let backups = schedule::tend(&pass, &resource, &mut run.memory.status, run.now).await?;
    let next = next.map(|next| backups.sooner(next));
    let conditions = [ready].into_iter().chain(backups.condition).collect();
    report(&pass, &mut run.memory, conditions, run.is_announcing).await?;
    run.prune().await?;
    next
}

struct Run<'a> {
    pass: &'a Pass,
    context: &'a Context,
    resource: &'a Resource,
    jobs: Jobs<'a>,
    connections: Connections<'a>,
    now: Timestamp,
    memory: Memory,
    /// The connection Secret that the spec asks for, once that is known.
    on_trial: Option<String>,
    activity: Activity,
    is_announcing: bool,
}

impl Run<'_> {
    async fn advance(&mut self) -> Result<(Condition, Next), Error> {
        let (pass, resource) = (self.pass, self.resource);
        self.connections.recall(&mut self.memory.status);

        // A verdict is taken in even while the spec is at fault.
        let source = match source::resolve(pass, resource, self.now).await {
            Err(Error::Stalled(problem)) => Err(problem),
            other => Ok(other?),
        };
        let candidate = if let Ok(Source::Ready(candidate)) = &source { Some(candidate) } else { None };
        if let Some(candidate) = candidate {
            self.on_trial = Some(self.connections.name_for(candidate, &self.memory.status).await?);
        }
        let open = self.take_verdict().await?;
        let wanted = self.on_trial.as_deref().zip(candidate.map(|candidate| &candidate.values));
        self.connections.publish(&self.memory.status, wanted).await?;
        let candidate = match source? {
            Source::Ready(candidate) => candidate,
            Source::Starting(cause) => return Ok((plan::ready(None, cause), LOOK_AGAIN)),
        };

        let password = first_password::resolve(pass, resource, &self.memory.status).await?;
        let goal = self.goal(&candidate, password.as_ref());
        let (facts, detour) = (self.facts(&goal, open.as_ref()), self.detour(&goal));
        let step = match facts.step() {
            // People must be able to log in, however long the contract's backup takes.
            Step::Announce if facts.has_stale_logins() && detour.lacks_backup(true) => Step::Start { contract: false },
            step => step,
        };
        let restored = match detour.take(facts.need(step), self.now).await? {
            Way::Clear(restored) => restored,
            Way::Blocked(wait) => {
                let usable = facts.verdict().and_then(|last| last.usable).or(wait.needs_a_person.then_some(false));
                return Ok((plan::ready(usable, wait.cause), wait.next));
            }
        };
        let next = match step {
            Step::Rest if open.as_ref().is_some_and(|open| open.ticket.goal == goal) => {
                // Its pod would wait for ever for a Secret that somebody deleted.
                self.connections.offer(&goal.connection_secret, &candidate.values).await?;
                LOOK_AGAIN
            }
            Step::Rest if open.is_some() => LOOK_AGAIN,
            Step::Rest => Next::OnChange,
            Step::Wait(delay) => Next::After(delay),
            Step::Cancel => self.jobs.delete_all().await.map(|()| LOOK_AGAIN)?,
            Step::Start { .. } if self.jobs.is_draining(self.now) => LOOK_AGAIN,
            Step::Start { contract } => self.start(&goal, contract, &candidate, password.as_ref()).await?,
            Step::Announce => {
                record::announce(&mut self.memory.status);
                self.is_announcing = true;
                Next::OnChange
            }
        };
        // Only once the next Job exists: until then every pass finds the same restore.
        if let Some(message) = restored.filter(|_| matches!(self.activity, Activity::Working(_))) {
            pass.event(false, reason::RESTORED, &message).await;
        }
        let mut ready = self.facts(&goal, open.as_ref()).condition();
        if ready.is_true() && resource.mysql.restore_from.is_some() {
            ready.message += " The database is filled. From here on mysql.restoreFrom does nothing more.";
        }
        if ready.is_true() && self.has_left_embedded_mysql(&goal, &candidate) {
            embedded::remove(pass, resource).await?;
        }
        Ok((ready, next))
    }

    /// Records the open Job if it has ended, and otherwise returns it.
    async fn take_verdict(&mut self) -> Result<Option<Open>, Error> {
        let Some(open) = self.jobs.open(&self.memory.status, self.now) else { return Ok(None) };
        let (verdict, seconds, report) = match &open.progress {
            Progress::Interrupted => (work::interrupted(), 0, None),
            Progress::Ended(ending) => {
                let verdict: Verdict =
                    serde_json::from_str(&ending.message).unwrap_or_else(|_| Verdict::refusal(ending.crash.clone()));
                let report = if verdict.has_report { self.jobs.publish_report(&ending.pod).await? } else { None };
                (verdict, ending.seconds, report)
            }
            unfinished => {
                self.activity = match unfinished {
                    Progress::Running { since } => Activity::Working(Some(*since)),
                    // It does no work, so it gives up its slot.
                    Progress::Stuck(_) => Activity::Idle,
                    _ => Activity::Working(None),
                };
                if self.activity != Activity::Idle {
                    self.context.slots.keep(self.pass, &open.name);
                }
                return Ok(Some(open));
            }
        };
        let generation = self.resource.generation;
        let finished = Finished { name: &open.name, ticket: &open.ticket, verdict, seconds, generation, report };
        let before = self.memory.status.clone();
        self.memory.record(finished, self.on_trial.as_deref(), self.now);
        let status = &mut self.memory.status;
        let was_replaced = open.ticket.request.in_use.is_none() && status.id != before.id;
        if was_replaced && before.connection_secret.is_some() && status.connection_secret == before.connection_secret {
            // Another database at the same address: pods restart only for another Secret.
            self.on_trial = Some(self.connections.name(&json!([before.connection_secret, status.id]).to_string()));
            status.connection_secret.clone_from(&self.on_trial);
        }
        Ok(None)
    }

    fn goal(&self, candidate: &Candidate, password: Option<&FirstPassword>) -> Goal {
        let (resource, connection_secret) = (self.resource, self.on_trial.clone().unwrap_or_default());
        let policy = resource.spec.schema_policy();
        let line = resource.line().ok().filter(|_| policy != SchemaPolicy::Unmanaged);
        // A change to what goes into the subject runs a Job for every resource.
        let subject = json!([connection_secret, candidate.volume, line, policy, resource.check_request]);
        let settings = json!([resource.mysql, password.map(|password| &password.revision), self.context.job_image]);
        Goal {
            connection_secret,
            subject: text::digest(subject.to_string()),
            settings: text::digest(settings.to_string()),
        }
    }

    fn facts<'a>(&'a self, goal: &'a Goal, open: Option<&'a Open>) -> Facts<'a> {
        let has_report = self.jobs.report().is_some();
        Facts { resource: self.resource, memory: &self.memory, goal, open, has_report, now: self.now }
    }

    fn detour<'a>(&'a self, goal: &'a Goal) -> Detour<'a> {
        let Goal { connection_secret, subject, .. } = goal;
        let generation = self.memory.asked_since(goal).or(self.resource.generation);
        let image = &self.context.job_image;
        Detour { pass: self.pass, resource: self.resource, image, connection_secret, subject, generation }
    }

    async fn start(
        &mut self,
        goal: &Goal,
        contract: bool,
        candidate: &Candidate,
        password: Option<&FirstPassword>,
    ) -> Result<Next, Error> {
        let (facts, name) = (self.facts(goal, None), self.jobs.next_name(&self.memory.status));
        if !self.context.slots.take(self.pass, &name, facts.is_retry()) {
            self.activity = Activity::Queued;
            return Ok(ASK_FOR_A_SLOT_AGAIN);
        }
        let mut ticket = Ticket { goal: goal.clone(), request: facts.request(contract, &self.context.cluster) };
        ticket.request.lacks_backup = self.detour(goal).lacks_backup(contract);
        self.connections.offer(&goal.connection_secret, &candidate.values).await?;
        self.jobs.start(&name, &self.context.job_image, &ticket, password).await?;
        self.activity = Activity::Working(None);
        Ok(LOOK_AGAIN)
    }

    fn has_left_embedded_mysql(&self, goal: &Goal, candidate: &Candidate) -> bool {
        let serving = self.resource.status.serving.as_ref().and_then(|serving| serving.connection_secrets.as_deref());
        candidate.values.get(keys::HOST) != Some(&embedded::host(self.resource))
            && serving == Some(std::slice::from_ref(&goal.connection_secret))
    }

    async fn prune(&self) -> Result<(), Error> {
        let status = &self.memory.status;
        self.jobs.prune(status).await?;
        let Some(on_trial) = self.on_trial.as_deref() else { return Ok(()) };
        let open = self.jobs.open(status, self.now).map(|open| open.ticket.goal.connection_secret);
        self.connections.prune(status, &[on_trial, open.as_deref().unwrap_or_default()]).await
    }
}

fn remembered(pass: &Pass) -> Memory {
    let status = &pass.object()["status"];
    let warns =
        |condition: &serde_json::Value| condition["type"] == WELL_KNOWN_PASSWORD && condition["status"] == "True";
    Memory {
        status: DatabaseStatus::deserialize(&status["database"]).unwrap_or_default(),
        well_known_password: items(&status["conditions"]).iter().any(warns),
    }
}

/// With `compare_and_swap`, writes nothing if the spec or the operator's status has moved since the pass read them.
async fn report(
    pass: &Pass,
    memory: &mut Memory,
    mut conditions: Vec<Condition>,
    compare_and_swap: bool,
) -> Result<(), Error> {
    let ours = StatusFields {
        owns_field: |field| field == "database",
        conditions: &[DATABASE_READY, BACKUP_READY, WELL_KNOWN_PASSWORD],
        compare_and_swap,
    };
    if memory.well_known_password {
        let message = format!(
            "Anybody can log in as apollo with the password from Apollo's documentation. Change it in the portal. \
             This is checked hourly, and whenever the annotation {} changes.",
            keys::CHECK_DATABASE_ANNOTATION,
        );
        conditions.push(Condition::new(
            WELL_KNOWN_PASSWORD,
            ConditionStatus::True,
            reason::PASSWORD_NOT_CHANGED,
            message,
        ));
    }
    memory.status.observed_generation = pass.object().generation();
    pass.report(&ours, json!({"database": memory.status}), conditions).await
}
