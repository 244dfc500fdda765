//! Reconciles an `ApolloConfig`: it validates, compares with Apollo when that is due, and reports.

use std::{collections::BTreeMap, sync::Arc};

use apollo_api::{
    ApolloApp, ApolloConfig, ConfigPolicy, ConfigRelease, ConfigStatus, ContentAccess, Problem, canonical_env,
    condition::{self, READY},
    keys, reason,
};
use apollo_client::{NamespacePath, Release};
use k8s_openapi::{
    api::core::v1::{ConfigMap, Secret},
    jiff::Timestamp,
};
use operator_kit::{Action, Context, Error, EventType, Gauge, Metadata, ObjectKey, ObjectRef, Outcome, ResourceType};

use super::{
    content::{Content, SourceData, SourceName},
    desired::DesiredConfig,
    plan::Record,
    sync::{SyncedConfig, newest_release, sync},
};
use crate::{
    claim::{self, Seniority},
    environment::{self, Environment},
    report::{STATUS, is_transient, list_keys, outcome_of},
    schedule::{Schedule, SyncInputs, WHILE_BLOCKED},
    state::ControllerState,
};

const SHOWN_DRIFT: usize = 100;

static DRIFT_GAUGE: Gauge = Gauge {
    name: "config_drift_keys",
    help: "The number of keys in which Apollo's release differs from what an ApolloConfig asks for.",
    labels: &[],
};

/// What is kept in memory about a config.
#[derive(Default)]
struct LastSync {
    schedule: Schedule,
    /// The status that the last sync to finish led to. It is newer than the resource's own if writing that failed.
    status: Option<ConfigStatus>,
    outcome: Option<Outcome>,
    /// The newest release when Apollo last had all that the spec asks for.
    at_rest_with: Option<String>,
}

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    match converge(&context, &state).await {
        Err(Error::Stalled(problem)) => {
            // Whatever happened in Apollo meanwhile, the next sync must see it.
            context.local_state::<LastSync>().await.schedule.make_due();
            context.patch_outcome(&STATUS, &outcome_of(problem)).await.map(|()| Action::AwaitChange)
        }
        other => other,
    }
}

async fn converge(context: &Context, state: &ControllerState) -> Result<Action, Error> {
    let config: &ApolloConfig = &context.resource()?;
    let app = context.get::<ApolloApp>(&config.spec.app_ref.name);
    if config.spec.suspend == Some(true) || app.as_ref().is_some_and(|app| app.spec.suspend == Some(true)) {
        context.local_state::<LastSync>().await.schedule.make_due();
        return context.patch_outcome(&STATUS, &Outcome::Suspended).await.map(|()| Action::AwaitChange);
    }
    let app = app.ok_or_else(|| app_not_found(config))?;
    let environment = find_environment(context, config, &app)?;
    let content = Content::gather(&config.spec, &fetch_sources(context, config).await?)?;
    content.validate(config.spec.namespace_name(), environment.resource.max_value_length())?;
    require_senior(context, config, &app, &environment)?;
    let app_row = require_app_ready(&app, &environment)?;
    environment.require_writable()?;
    let desired = DesiredConfig::new(config, app.app_id()?, content.values);

    let (server, admin) = environment.admin(context, &state.http).await?;
    let request = config.metadata.annotation(keys::SYNC_ANNOTATION);
    let inputs =
        (desired.generation, &desired.values, request, &desired.path, app.metadata.generation, app_row, &server.url);
    let inputs = SyncInputs::new(inputs, server.has_ready_pod);
    let last = &mut *context.local_state::<LastSync>().await;
    if last.schedule.is_due(inputs)
        && let Some(permit) = server.permit(context)
    {
        let at_rest_with = last.at_rest_with.take().filter(|_| last.schedule.has_run_with(inputs));
        let record = Record::of(last.status.as_ref().or(config.status.as_ref()), &environment.env, &desired.path);
        let work = async {
            if at_rest_with.is_some() && newest_release(&admin, &desired.path).await? == at_rest_with {
                return Ok(None);
            }
            sync(&admin, &desired, record).await.map(Some)
        };
        let result = last.schedule.run(inputs, state.sync_period, Box::pin(work)).await;
        drop(permit);
        match result {
            Ok(None) => last.at_rest_with = at_rest_with,
            Ok(Some(synced)) => {
                announce(context, &synced).await;
                last.record(synced, &desired, &environment.env);
            }
            Err(error) => last.outcome = Some(outcome_of(server.explain(error))),
        }
    }

    match last.outcome.as_ref().filter(|_| last.schedule.has_run_with(inputs)) {
        Some(outcome) => {
            let known = last.status.clone().or_else(|| config.status.clone()).unwrap_or_default();
            known.drift_count.iter().for_each(|count| context.set_gauge(&DRIFT_GAUGE, &[], *count as f64));
            let status = ConfigStatus { observed_generation: config.metadata.generation, ..known };
            context.patch_status(&STATUS, status, outcome.conditions()).await?;
        }
        // After a restart, status is still true until Apollo has answered.
        None if condition::current(context.conditions(), READY, config.metadata.generation)
            .is_some_and(|it| !is_transient(&it.reason)) => {}
        None => context.patch_outcome(&STATUS, &outcome_of(server.waiting())).await?,
    }
    Ok(last.schedule.requeue())
}

fn app_not_found(config: &ApolloConfig) -> Problem {
    let message = format!("ApolloApp {} does not exist. Create it, or correct spec.appRef.", config.spec.app_ref.name);
    Problem::new(reason::APP_NOT_FOUND, message)
}

/// Returns the one of the app's environments that the config is for. The grant is checked here, and not taken from the
/// app's status, so that withdrawing it stops the writes at once.
fn find_environment(context: &Context, config: &ApolloConfig, app: &ApolloApp) -> Result<Environment, Problem> {
    let (app_id, references) = (app.app_id()?, &app.spec.apollo_env_ref);
    let find =
        |it| Environment::find(context, environment::object_ref(context.namespace(), it), app_id, ContentAccess::Write);
    let name = app.metadata.name();
    let Some(wanted) = config.spec.env.as_deref().map(canonical_env) else {
        let [only] = references.as_slice() else {
            return Err(Problem::invalid_spec(format!("ApolloApp {name} has several environments. Set spec.env.")));
        };
        return find(only);
    };
    let (mut others, mut first_problem) = (Vec::new(), None);
    for found in references.iter().map(find) {
        match found {
            Ok(environment) if environment.env == wanted => return Ok(environment),
            Ok(environment) => others.push(environment.env),
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(first_problem.unwrap_or_else(|| {
        let message =
            format!("ApolloApp {name} has no environment {wanted}, only {}. Correct spec.env.", others.join(", "));
        Problem::new(reason::ENVIRONMENT_NOT_FOUND, message)
    }))
}

async fn fetch_sources(context: &Context, config: &ApolloConfig) -> Result<BTreeMap<SourceName, SourceData>, Error> {
    let mut sources = BTreeMap::new();
    for source in SourceName::all(&config.spec) {
        let data = match &source {
            SourceName::ConfigMap(name) => context.fetch::<ConfigMap>(name).await?.map(SourceData::from),
            SourceName::Secret(name) => context.fetch::<Secret>(name).await?.map(SourceData::from),
        };
        sources.extend(data.map(|data| (source, data)));
    }
    Ok(sources)
}

/// Of the configs that write to one namespace, only the oldest may. One that only observes claims nothing.
fn require_senior(
    context: &Context,
    config: &ApolloConfig,
    app: &ApolloApp,
    environment: &Environment,
) -> Result<(), Problem> {
    fn seniority(config: &ApolloConfig) -> Seniority<'_> {
        let status = config.status.as_ref().filter(|status| status.namespace_name.is_some());
        let ready = status.and_then(|status| condition::find(&status.conditions, READY));
        Seniority::of(&config.metadata, ready.is_some_and(|ready| ready.reason != reason::CONFLICT))
    }
    let claims = |it: &&ApolloConfig| {
        it.spec.policy() != ConfigPolicy::Observe
            && it
                .spec
                .env
                .as_deref()
                .map_or(app.spec.apollo_env_ref.len() == 1, |env| canonical_env(env) == environment.env)
    };
    let all: Vec<ApolloConfig> = context.by_index(ResourceType::of::<ApolloConfig>(), &claim::config_key(config));
    let rivals = all.iter().filter(claims).filter(|it| it.metadata.uid != config.metadata.uid);
    match rivals.min_by_key(|it| seniority(it)).filter(|rival| claims(&config) && seniority(rival) < seniority(config))
    {
        None => Ok(()),
        Some(rival) => {
            let rival = ObjectRef::from_object(rival);
            let message = format!("{rival} is older, and claims the same Apollo namespace. Merge the two resources.");
            Err(Problem::new(reason::CONFLICT, message))
        }
    }
}

/// Returns the id of the app's row. Nothing is published before the app is known to be its resource's, and has its key.
fn require_app_ready(app: &ApolloApp, environment: &Environment) -> Result<Option<i64>, Problem> {
    let (ObjectKey { namespace, name, .. }, env) = (&*environment.object_ref, &environment.env);
    let entry = app.environments().iter().find(|entry| entry.namespace == *namespace && entry.name == *name);
    let entry = entry.filter(|entry| entry.observed_generation == app.metadata.generation);
    let stalled = app
        .status
        .as_ref()
        .and_then(|it| condition::current(&it.conditions, condition::STALLED, app.metadata.generation));
    let app = ObjectRef::from_object(app);
    let cause = match entry {
        Some(entry) if entry.reason == reason::RECONCILED => return Ok(entry.row_id),
        Some(entry) => Some(Problem::new(&entry.reason, entry.message.as_deref().unwrap_or_default())),
        None => stalled.map(|stalled| stalled.problem()),
    };
    Err(match cause.filter(|cause| !is_transient(&cause.reason) || cause.reason == reason::APOLLO_UNAVAILABLE) {
        Some(cause) => Problem::new(cause.reason, format!("{app} is not ready in {env}. {}", cause.message)),
        None => Problem::new(reason::WAITING_FOR_APP, format!("{app} is not ready in {env} yet.")),
    })
}

/// Sends an Event for a release, unless it is a new resource's first, which the condition `Ready` announces.
async fn announce(context: &Context, synced: &SyncedConfig) {
    if let Some((changes, release)) = synced.published.as_ref().zip(synced.active.as_ref())
        && !context.conditions().is_empty()
    {
        let note =
            format!("Published release {}, which changes {}.", release.id, list_keys(changes.iter().map(|it| &it.key)));
        context.event(EventType::Normal, reason::PUBLISHED, &note).await;
    }
}

impl LastSync {
    fn record(&mut self, synced: SyncedConfig, desired: &DesiredConfig, env: &str) {
        let SyncedConfig { record, is_associated, active, newest, drift, obstacle, .. } = synced;
        let NamespacePath { app, cluster, name } = desired.path.clone();
        if obstacle.is_some() {
            self.schedule.run_within(WHILE_BLOCKED);
        }
        self.at_rest_with = newest.filter(|_| obstacle.is_none());
        self.outcome = Some(match obstacle {
            Some(problem) => outcome_of(problem),
            None if drift.is_empty() => Outcome::ready(format!("{} in {env} is as the spec asks.", desired.path)),
            None => {
                let keys = list_keys(drift.iter().map(|it| &it.key));
                Outcome::Ready(Problem::new(
                    reason::DRIFTED,
                    format!("{} in {env} differs from the spec in {keys}.", desired.path),
                ))
            }
        });
        let unless_empty = |keys: std::collections::BTreeSet<String>| (!keys.is_empty()).then(|| Vec::from_iter(keys));
        self.status = Some(ConfigStatus {
            app_id: Some(app),
            env: Some(env.into()),
            cluster: Some(cluster),
            namespace_name: Some(name),
            associated: is_associated.then_some(true),
            release: active.map(release_status),
            drift_count: drift.len().try_into().ok(),
            drift: (!drift.is_empty()).then(|| drift.into_iter().take(SHOWN_DRIFT).collect()),
            managed_keys: unless_empty(record.managed_keys),
            seeded_keys: unless_empty(record.seeded_keys),
            rollback: record.rollback,
            ..ConfigStatus::default()
        });
    }
}

fn release_status(release: Release) -> ConfigRelease {
    let time = Timestamp::strptime("%Y-%m-%dT%H:%M:%S%.f%z", &release.created_time).ok();
    ConfigRelease {
        id: release.id,
        key: release.release_key,
        published_by: release.created_by,
        // MySQL rounds the time to a second, and Apollo's answer to the publish does not.
        publish_time: time
            .and_then(|time| time.round(k8s_openapi::jiff::Unit::Second).ok())
            .map(|time| time.to_string()),
    }
}
