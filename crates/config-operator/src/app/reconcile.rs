//! Reconciles an `ApolloApp`. Its environments are handled side by side, and each has its own entry in status.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use apollo_api::{ApolloApp, ApolloConfig, AppEnvironment, AppStatus, ContentAccess, Problem, keys, names, reason};
use apollo_client::AdminService;
use apollo_workload::{Owner, Role};
use futures::future::join_all;
use k8s_openapi::jiff::Timestamp;
use operator_kit::{Action, Context, Error, EventType, Metadata, ObjectRef, Outcome, ResourceType};

use super::{
    access_keys::{DeliveredKey, KeyPolicy},
    client_secret::{self, ClientSecret},
    desired::DesiredApp,
    key_writer::{KEY_PROPAGATION, KeyWriter, OwedRepeats},
    rivals::{entry_for, require_senior},
    sync::{SyncedApp, sync},
};
use crate::{
    background::Background,
    claim,
    environment::{self, Environment},
    name::NAME,
    report::{STATUS, outcome_of},
    schedule::{Schedule, SyncInputs, WHILE_BLOCKED},
    state::ControllerState,
    sync_error::SyncError,
    turns::needs_spaced_keys,
};

/// A sync that takes longer goes on in the background, so that it does not hold up the app's other environments.
const SYNC_WAIT: Duration = Duration::from_secs(1);

/// What is kept in memory about an app in one environment.
#[derive(Default)]
struct LastSync {
    schedule: Schedule,
    running: Option<Background<(Schedule, Result<SyncedApp, SyncError>)>>,
    /// The last result with which the app was this resource's. It outlasts an outage, to repair the client Secret from.
    app: Option<SyncedApp>,
    problem: Option<Problem>,
    owed_repeats: OwedRepeats,
}

struct Reconciliation<'a> {
    context: &'a Context,
    state: &'a ControllerState,
    app: &'a ApolloApp,
    desired: DesiredApp,
    key_policy: KeyPolicy,
    /// The resources of all namespaces that have the same app id.
    namesakes: Vec<ApolloApp>,
}

/// Returns the app of a config that overrides a public namespace, because the app's status lists those.
pub fn associating_app(config: ApolloConfig) -> Vec<ObjectRef> {
    let is_associated = config.status.is_some_and(|status| status.associated == Some(true));
    Vec::from_iter(
        is_associated.then(|| ObjectRef::new::<ApolloApp>(config.metadata.namespace(), &config.spec.app_ref.name)),
    )
}

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    context.report_if_stalled(&STATUS, converge(&context, &state).await).await
}

async fn converge(context: &Context, state: &Arc<ControllerState>) -> Result<Action, Error> {
    let app: &ApolloApp = &context.resource()?;
    if app.spec.suspend == Some(true) {
        return context.patch_outcome(&STATUS, &Outcome::Suspended).await.map(|()| Action::AwaitChange);
    }
    let desired = DesiredApp::validate(app)?;
    let references: Vec<_> =
        app.spec.apollo_env_ref.iter().map(|it| environment::object_ref(context.namespace(), it)).collect();
    let find = |it: &ObjectRef| Environment::find(context, it.clone(), &desired.id, ContentAccess::Write);
    let environments: Vec<_> = references.iter().map(find).collect();
    require_distinct(&references, &environments)?;
    let namesakes = context.by_index(ResourceType::of::<ApolloApp>(), &claim::app_key(app).unwrap_or_default());
    let key_policy = KeyPolicy::of(app, &desired.author);
    let reconciliation = Reconciliation { context, state, app, desired, key_policy, namesakes };

    let mut memory = context.local_state::<HashMap<ObjectRef, LastSync>>().await;
    memory.retain(|reference, _| references.contains(reference));
    references.iter().for_each(|reference| _ = memory.entry(reference.clone()).or_default());
    let mut lasts: HashMap<_, _> = memory.iter_mut().collect();
    let work = references.iter().zip(environments).filter_map(|(reference, environment)| {
        Some(Box::pin(reconciliation.entry(reference, environment, lasts.remove(reference)?)))
    });
    let entries = join_all(Vec::from_iter(work)).await.into_iter().collect::<Result<Vec<_>, _>>()?;

    let token = reconciliation.open_api_token(&entries).await?;
    client_secret::prune(context, &references, app.spec.wants_open_api_token()).await?;
    reconciliation.report(entries, token, memory.values()).await?;
    Ok(memory.values().map(|last| last.schedule.requeue()).fold(Action::AwaitChange, Action::sooner))
}

/// Two environments with one `env` would share a client Secret, and a config could not tell them apart.
fn require_distinct(references: &[ObjectRef], environments: &[Result<Environment, Problem>]) -> Result<(), Problem> {
    let (mut seen, mut secrets) = (BTreeSet::new(), BTreeSet::new());
    for (reference, environment) in references.iter().zip(environments) {
        if !seen.insert(reference) {
            return Err(Problem::invalid_spec(format!("spec.apolloEnvRef has {reference} twice.")));
        }
        if let Some(Environment { env, .. }) =
            environment.as_ref().ok().filter(|it| !secrets.insert(names::client_secret("a", &it.env)))
        {
            let message =
                format!("spec.apolloEnvRef has two environments named {env}. Give each an ApolloApp of its own.");
            return Err(Problem::new(reason::DUPLICATE_ENV, message));
        }
    }
    Ok(())
}

impl Reconciliation<'_> {
    /// Looks after the app in one environment, and returns that environment's entry for status.
    async fn entry(
        &self,
        reference: &ObjectRef,
        environment: Result<Environment, Problem>,
        last: &mut LastSync,
    ) -> Result<AppEnvironment, Error> {
        let mut entry = AppEnvironment {
            name: reference.name.clone(),
            namespace: reference.namespace.clone(),
            env: environment.as_ref().ok().map(|environment| environment.env.clone()),
            observed_generation: self.app.metadata.generation,
            reason: reason::RECONCILED.into(),
            ..AppEnvironment::default()
        };
        let environment = environment.and_then(|it| require_senior(self.app, &self.namesakes, &it).map(|()| it));
        let problem = match environment {
            Ok(environment) => match self.manage(&environment, last, &mut entry).await {
                Err(Error::Stalled(problem)) => Some(problem),
                other => other.map(|()| None)?,
            },
            Err(problem) => {
                last.schedule.make_due();
                last.app = None;
                Some(problem)
            }
        };
        if let Some(Problem { reason, message }) = problem {
            (entry.reason, entry.message) = (reason, Some(message));
        }
        Ok(entry)
    }

    /// Compares the app with Apollo if that is due, keeps the client Secret, and fills in `entry`. A problem of this
    /// environment alone is returned as `Error::Stalled`.
    async fn manage(
        &self,
        environment: &Environment,
        last: &mut LastSync,
        entry: &mut AppEnvironment,
    ) -> Result<(), Error> {
        let context = self.context;
        // After a restart, status is all that is known until Apollo has answered.
        let before = entry_for(self.app, &environment.object_ref).cloned().unwrap_or_default();
        (entry.row_id, entry.client_secret, entry.old_key_expiry_time) =
            (before.row_id, before.client_secret.clone(), before.old_key_expiry_time.clone());

        let secret = ClientSecret::observe(context, environment, &self.key_policy).await?;
        let meta_server = environment.server(context, Role::Config)?;
        environment.require_writable()?;
        let (server, admin) = environment.admin(context, &self.state.http).await?;
        let metadata = &self.app.metadata;
        let inputs = (metadata.generation, metadata.annotation(keys::SYNC_ANNOTATION), &self.key_policy, &server.url);
        let inputs = SyncInputs::new(inputs, server.has_ready_pod);
        let mut finished = Background::take_result(&mut last.running);
        let is_spaced = needs_spaced_keys(&environment.resource);
        if finished.is_none()
            && last.running.is_none()
            && last.schedule.is_due(inputs)
            && let Some(permit) =
                if is_spaced { environment.permit_for_spaced_keys(context) } else { server.permit(context) }
        {
            let (mut schedule, period) = (last.schedule.clone(), self.state.sync_period);
            let turns = self.state.turns(&environment.object_ref);
            let sync = self.sync(
                admin,
                KeyWriter { turns, is_spaced, owed: last.owed_repeats.clone() },
                secret.delivered.clone(),
            );
            let mut work = Box::pin(async move {
                let (_permit, result) = (permit, schedule.run(inputs, period, sync).await);
                (schedule, result)
            });
            finished = tokio::time::timeout(SYNC_WAIT, &mut work).await.ok();
            last.running = finished.is_none().then(|| Background::start(work, context.requeuer()));
        }
        if let Some((schedule, result)) = finished {
            last.schedule = schedule;
            if result.as_ref().is_ok_and(|app| app.keys.restores) {
                let note = format!(
                    "The access key in {} had been disabled or deleted, and was put back. To revoke a key, rotate it.",
                    environment.env
                );
                context.event(EventType::Warning, reason::ACCESS_KEY_RESTORED, &note).await;
            }
            last.record(result.map_err(|error| server.explain(error)));
            if last.schedule.is_due(inputs) {
                // The spec has changed while the sync ran.
                context.enqueue(context.object_ref().clone());
            }
        }

        if let Some(app) = &last.app {
            entry.row_id = Some(app.row_id);
            entry.old_key_expiry_time = app.keys.old_key_expiry.map(|time| format!("{time:.0}"));
            let (owner, key) = (Owner::new(NAME, self.app), app.keys.key.as_ref());
            context.apply(secret.build(&owner, &self.desired.id, environment, &meta_server.url, key)).await?;
            if secret.delivered.as_ref().zip(key).is_some_and(|(old, new)| old.key.author != new.author) {
                let seconds = self.key_policy.overlap.as_secs();
                let note = format!(
                    "Secret {} has a new access key. Restart the pods that use it within {seconds} seconds.",
                    secret.name
                );
                context.event(EventType::Normal, reason::ACCESS_KEY_ROTATED, &note).await;
            }
            entry.client_secret = Some(secret.name);
        }
        let problem = match (last.schedule.has_run_with(inputs), before.observed_generation == metadata.generation) {
            (true, _) => last.problem.clone(),
            (false, true) => before.message.map(|message| Problem::new(before.reason, message)),
            (false, false) => Some(server.waiting()),
        };
        if problem.as_ref().is_some_and(|problem| problem.reason == reason::ALREADY_EXISTS) {
            (entry.row_id, entry.old_key_expiry_time) = (None, None);
        }
        problem.map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Returns the work of one sync, which may outlive this reconciliation.
    fn sync(
        &self,
        admin: AdminService,
        key_writer: KeyWriter,
        delivered: Option<DeliveredKey>,
    ) -> impl Future<Output = Result<SyncedApp, SyncError>> + use<> {
        let (desired, key_policy) = (self.desired.clone(), self.key_policy.clone());
        async move { sync(&admin, &key_writer, &desired, &key_policy, delivered.as_ref()).await }
    }

    /// Returns the name of the token's Secret, or the problem with it. No token is made for an app that is not ours.
    async fn open_api_token(&self, entries: &[AppEnvironment]) -> Result<Option<Result<String, Problem>>, Error> {
        if !self.app.spec.wants_open_api_token() || entries.iter().all(|entry| entry.row_id.is_none()) {
            return Ok(None);
        }
        let applied = client_secret::apply_open_api_token(self.context, &Owner::new(NAME, self.app)).await;
        Error::catch_stalled(applied).map(Some)
    }

    async fn report(
        &self,
        entries: Vec<AppEnvironment>,
        token: Option<Result<String, Problem>>,
        lasts: impl Iterator<Item = &LastSync> + Clone,
    ) -> Result<(), Error> {
        let of_entry = |entry: &AppEnvironment| {
            let place = entry.env.as_ref().map(|env| format!("In {env}: ")).unwrap_or_default();
            Some(outcome_of(Problem::new(&entry.reason, format!("{place}{}", entry.message.as_ref()?))))
        };
        let of_token = token.clone().and_then(Result::err).map(Outcome::Stalled);
        let outcome = Outcome::most_severe(entries.iter().map(of_entry).chain([of_token])).unwrap_or_else(|| {
            let envs: Vec<_> = entries.iter().filter_map(|entry| entry.env.as_deref()).collect();
            let hint = match lasts.clone().filter_map(|last| last.app.as_ref()).any(|app| app.lacks_key) {
                true => " Its clients need an access key, and the client Secret has none. Set spec.accessKey.enabled to add one.",
                false => "",
            };
            Outcome::ready(format!("App {} is in {}.{hint}", self.desired.id, envs.join(", ")))
        });
        // The app's configs wait for its entries, so an entry that is ready is never held back.
        let has_ready_entry = entries.iter().any(|entry| entry.message.is_none());
        let ours = if has_ready_entry { STATUS.with_in_passing(false) } else { STATUS };
        let configs = self.context.related::<ApolloConfig>().into_iter();
        let associated: BTreeSet<_> = configs.filter_map(|config| config.status?.namespace_name).collect();
        let status = AppStatus {
            observed_generation: self.app.metadata.generation,
            app_id: Some(self.desired.id.clone()),
            completed_key_rotation: self.completed_rotation(lasts, &outcome),
            environments: Some(entries),
            associated_namespaces: (!associated.is_empty()).then(|| Vec::from_iter(associated)),
            open_api_token_secret: token.and_then(Result::ok),
            ..AppStatus::default()
        };
        self.context.patch_status(&ours, status, outcome.conditions()).await
    }

    fn completed_rotation<'a>(
        &self,
        mut lasts: impl Iterator<Item = &'a LastSync>,
        outcome: &Outcome,
    ) -> Option<String> {
        let is_rotated = |app: &SyncedApp| {
            app.keys.key.as_ref().is_none_or(|key| Some(&key.author) == self.key_policy.rotation.as_ref())
        };
        let is_complete =
            matches!(outcome, Outcome::Ready(_)) && lasts.all(|last| last.app.as_ref().is_some_and(is_rotated));
        let asked = self.app.metadata.annotation(keys::ROTATE_ACCESS_KEY_ANNOTATION);
        let completed = asked.filter(|value| is_complete && value.chars().count() <= 253).map(str::to_owned);
        completed.or_else(|| self.app.status.as_ref()?.completed_key_rotation.clone())
    }
}

impl LastSync {
    fn record(&mut self, result: Result<SyncedApp, Problem>) {
        let app = match result {
            Ok(app) => app,
            Err(problem) => {
                self.app.take_if(|_| problem.reason == reason::ALREADY_EXISTS);
                self.problem = Some(problem);
                return;
            }
        };
        let until = |time: Timestamp| time.duration_since(Timestamp::now()).try_into().unwrap_or_default();
        let delays = [
            app.keys.is_unfinished.then_some(KEY_PROPAGATION),
            app.keys.old_key_expiry.map(until),
            app.obstacle.as_ref().map(|_| WHILE_BLOCKED),
        ];
        delays.into_iter().flatten().for_each(|delay| self.schedule.run_within(delay));
        (self.problem, self.app) = (app.obstacle.clone(), Some(app));
    }
}
