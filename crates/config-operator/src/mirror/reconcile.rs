//! Reconciles an `ApolloConfigMirror`: it reads Apollo when a long poll or a timer says so, and keeps the target.

use std::{sync::Arc, time::Duration};

use apollo_api::{
    ApolloApp, ApolloConfigMirror, ContentAccess, DEFAULT_CLUSTER, DEFAULT_NAMESPACE, MirrorKind, MirrorStatus,
    MirroredRelease, Problem,
    condition::{self, READY},
    keys, reason, stored_namespace_name,
};
use apollo_client::{ConfigService, Notification, Values};
use apollo_workload::{Owner, Role, SecretData};
use k8s_openapi::{
    api::core::v1::{ConfigMap, Secret},
    jiff::Timestamp,
};
use operator_kit::{Action, Context, Error, Gauge, Manifest, Metadata, Outcome, ResourceType};

use super::{layout, long_poll::long_poll};
use crate::{
    background::Background,
    environment::{self, Environment},
    name::NAME,
    report::{STATUS, outcome_of},
    schedule::{Schedule, SyncInputs},
    state::ControllerState,
    sync_error::SyncError,
};

/// A mirror also reads on a timer, because a restored database can make it miss a notification.
const READ_PERIOD: Duration = Duration::from_mins(5);

static STALE_GAUGE: Gauge = Gauge {
    name: "mirror_stale_since_timestamp_seconds",
    help: "When a mirror's target was last known to have what Apollo serves. It has no series while the mirror follows Apollo.",
    labels: &[],
};

/// What is kept in memory about a mirror.
#[derive(Default)]
struct Follower {
    schedule: Schedule,
    poll: Option<Background<apollo_client::Result<Vec<Notification>>>>,
    /// The latest change of each namespace that a poll has told of.
    notifications: Vec<Notification>,
    /// The last good content. It outlasts an outage, to repair the target from.
    content: Option<Mirrored>,
    problem: Option<Problem>,
    /// When `content` was last known to be what Apollo serves.
    confirmed_at: Option<Timestamp>,
    /// The generation whose cluster is known to exist.
    cluster_checked_for: Option<i64>,
}

#[derive(Default)]
struct Mirrored {
    generation: Option<i64>,
    data: Values,
    releases: Vec<MirroredRelease>,
    /// Whether any namespace came from the cluster that the spec names, and not from `default`.
    is_of_asked_cluster: bool,
}

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    context.report_if_stalled(&STATUS, converge(&context, &state).await).await
}

async fn converge(context: &Context, state: &ControllerState) -> Result<Action, Error> {
    let mirror: &ApolloConfigMirror = &context.resource()?;
    let follower = &mut *context.local_state::<Follower>().await;
    if mirror.spec.suspend == Some(true) {
        *follower = Follower::default();
        context.clear_gauge(&STALE_GAUGE);
        return context.patch_outcome(&STATUS, &Outcome::Suspended).await.map(|()| Action::AwaitChange);
    }
    let mut problem = Error::catch_stalled(follow(context, state, mirror, follower).await)?.unwrap_or_else(|problem| {
        (follower.poll, follower.schedule) = (None, Schedule::default());
        follower.content.take_if(|_| problem.reason == reason::NOT_ALLOWED);
        Some(problem)
    });
    // After a restart, status is still true until Apollo has answered.
    let is_waiting = problem.as_ref().is_some_and(|problem| problem.reason == reason::WAITING_FOR_APOLLO);
    if is_waiting && condition::current(context.conditions(), READY, mirror.metadata.generation).is_some() {
        return Ok(follower.schedule.requeue());
    }
    let mut status =
        MirrorStatus { observed_generation: mirror.metadata.generation, ..mirror.status.clone().unwrap_or_default() };
    if let Some(content) = follower.content.as_ref().filter(|it| it.generation == mirror.metadata.generation) {
        let target = target(mirror, &content.data);
        let filled = target.object_ref();
        match Error::catch_stalled(apply_target(context, target).await)? {
            Ok(()) => {
                let is_same = status.releases.as_ref() == Some(&content.releases)
                    && status.target_name.as_ref() == Some(&filled.name);
                status.update_time =
                    status.update_time.filter(|_| is_same).or_else(|| Some(format!("{:.0}", Timestamp::now())));
                (status.target_kind, status.target_name) =
                    (Some(filled.type_.kind().into()), Some(filled.name.clone()));
                status.releases = Some(content.releases.clone());
            }
            Err(refusal) if refusal.reason == reason::NAME_CONFLICT => {
                let message = format!("{filled} exists, and is not this mirror's. Delete it, or set spec.target.name.");
                problem = Some(Problem::new(refusal.reason, message));
            }
            Err(refusal) => problem = Some(refusal),
        }
    }
    report(context, status, problem, follower.confirmed_at).await?;
    Ok(follower.schedule.requeue())
}

/// Reads Apollo if that is due, and keeps a long poll open. Returns why `follower` may lack what Apollo serves. A problem
/// that keeps the mirror from asking Apollo at all is returned as `Error::Stalled`.
async fn follow(
    context: &Context,
    state: &ControllerState,
    mirror: &ApolloConfigMirror,
    follower: &mut Follower,
) -> Result<Option<Problem>, Error> {
    let (app, spec, generation) = (mirror.app_id()?, &mirror.spec, mirror.metadata.generation);
    let environment = environment::object_ref(context.namespace(), &spec.apollo_env_ref);
    let environment = Environment::find(context, environment, app, ContentAccess::Read)?;
    let server = environment.server(context, Role::Config)?;
    let client = ConfigService {
        http: state.http.clone(),
        base: server.url.clone(),
        app: app.into(),
        cluster: spec.cluster.as_deref().unwrap_or(DEFAULT_CLUSTER).into(),
        access_key: access_key(context, mirror, app).await?,
        client_name: NAME,
    };
    let inputs = (generation, mirror.metadata.annotation(keys::SYNC_ANNOTATION), &client.base, &client.access_key);
    let inputs = SyncInputs::new(inputs, server.has_ready_pod);
    if !follower.schedule.has_run_with(inputs) {
        let names = spec.namespace_names.clone().unwrap_or_else(|| vec![DEFAULT_NAMESPACE.into()]);
        follower.notifications = names.iter().map(|name| Notification::none(stored_namespace_name(name))).collect();
        follower.poll = None;
    }
    follower.finish_poll();

    if follower.schedule.is_due(inputs) {
        let Some(_permit) = server.permit(context) else { return Ok(Some(server.waiting())) };
        // A client of a cluster that does not exist gets the cluster `default`, so only the admin service can tell a typo.
        if condition::current(context.conditions(), READY, generation).is_some_and(|it| it.reason == reason::RECONCILED)
        {
            follower.cluster_checked_for = generation;
        }
        let needs_check = client.cluster != DEFAULT_CLUSTER && follower.cluster_checked_for != generation;
        let admin = match needs_check {
            true => Error::catch_stalled(environment.admin(context, &state.http).await)?.ok(),
            false => None,
        };
        let (notifications, checked_for) = (&follower.notifications, &mut follower.cluster_checked_for);
        let work = async {
            let content = read(&client, mirror, notifications).await?;
            if needs_check {
                let clusters = match admin.filter(|(server, _)| server.has_ready_pod) {
                    Some((_, admin)) => admin.clusters(app).await.ok(),
                    None => None,
                };
                require_cluster(&client, clusters, &content)?;
                *checked_for = generation;
            }
            Ok(content)
        };
        match follower.schedule.run(inputs, READ_PERIOD, Box::pin(work)).await {
            Ok(content) => {
                (follower.content, follower.problem, follower.confirmed_at) =
                    (Some(content), None, Some(Timestamp::now()))
            }
            Err(SyncError::Problem(problem)) if problem.reason != reason::ACCESS_DENIED => {
                follower.problem = Some(problem)
            }
            Err(error) => (follower.problem, follower.poll) = (Some(server.explain(error)), None),
        }
    }
    let can_poll = |it: &Problem| {
        ![reason::ACCESS_DENIED, reason::APOLLO_UNAVAILABLE, reason::APOLLO_REFUSED].contains(&&*it.reason)
    };
    if follower.poll.is_none() && follower.problem.as_ref().is_none_or(can_poll) {
        follower.poll = Some(Background::start(long_poll(client, follower.notifications.clone()), context.requeuer()));
    }
    Ok(follower.problem.clone())
}

impl Follower {
    /// Takes in the result of the long poll, if that has ended.
    fn finish_poll(&mut self) {
        let Some(result) = Background::take_result(&mut self.poll) else { return };
        if result.as_ref().is_ok_and(Vec::is_empty) {
            self.confirmed_at = self.problem.is_none().then(Timestamp::now).or(self.confirmed_at);
            return;
        }
        // A poll that failed may have missed a change, and the read shows whether Apollo is away.
        self.schedule.make_due();
        for news in result.unwrap_or_default() {
            let same =
                self.notifications.iter_mut().filter(|it| it.namespace_name.eq_ignore_ascii_case(&news.namespace_name));
            same.for_each(|known| {
                (known.notification_id, known.messages) = (news.notification_id, news.messages.clone())
            });
        }
    }
}

async fn access_key(context: &Context, mirror: &ApolloConfigMirror, app_id: &str) -> Result<Option<String>, Error> {
    let Some(reference) = &mirror.spec.access_key_secret_ref else { return Ok(None) };
    let secret = SecretData::fetch(context, &reference.name).await?;
    // An app and its mirror are often applied together, and then the client Secret is a moment away.
    if secret.is_none() {
        let apps = context.by_index::<ApolloApp>(ResourceType::of::<ApolloApp>(), &app_id.to_lowercase());
        let has_settled = |app: &ApolloApp| {
            let conditions = app.status.as_ref().map_or(&[][..], |status| &status.conditions);
            condition::find(conditions, READY).is_some()
                && condition::find(conditions, condition::RECONCILING).is_none()
        };
        if let Some(app) = apps.iter().find(|app| app.metadata.namespace() == context.namespace() && !has_settled(app))
        {
            let message = format!(
                "Secret {} does not exist, and ApolloApp {} is not ready yet.",
                reference.name,
                app.metadata.name()
            );
            return Err(Problem::new(reason::WAITING_FOR_APP, message).into());
        }
    }
    Ok(Some(SecretData::resolve(secret.as_ref(), reference, keys::ACCESS_KEY)?.into()))
}

/// Reads every namespace. The target changes only if all of them can be read, so that it never holds half of the content.
async fn read(
    client: &ConfigService,
    mirror: &ApolloConfigMirror,
    notifications: &[Notification],
) -> Result<Mirrored, SyncError> {
    let (app, layout) = (&client.app, mirror.spec.target.as_ref().and_then(|target| target.layout).unwrap_or_default());
    let mut content = Mirrored { generation: mirror.metadata.generation, ..Mirrored::default() };
    for known in notifications {
        let namespace = &known.namespace_name;
        let served = match client.read(known).await {
            Ok(Some(served)) => served,
            Ok(None) => {
                let message = format!(
                    "Apollo has no release of namespace {namespace} for app {app}. Publish one, or correct the spec."
                );
                return Err(Problem::new(reason::NOT_PUBLISHED, message).into());
            }
            Err(error) if error.status() == Some(401) => {
                let message = format!(
                    "Apollo wants a valid access key for app {app}. Check spec.accessKeySecretRef, and that the clocks of \
                     the nodes agree."
                );
                return Err(Problem::new(reason::ACCESS_DENIED, message).into());
            }
            Err(error) => return Err(error.into()),
        };
        content.is_of_asked_cluster |= served.cluster.eq_ignore_ascii_case(&client.cluster);
        layout::add(&mut content.data, layout, namespace, served.values)?;
        content.releases.push(MirroredRelease {
            namespace_name: namespace.clone(),
            release_key: format!("{:.256}", served.release_key),
        });
    }
    Ok(content)
}

/// `clusters` is `None` if the admin service does not answer.
fn require_cluster(client: &ConfigService, clusters: Option<Vec<String>>, content: &Mirrored) -> Result<(), Problem> {
    let ConfigService { app, cluster, .. } = client;
    let (reason, message) = match clusters {
        Some(clusters) if clusters.iter().any(|it| it.eq_ignore_ascii_case(cluster)) => return Ok(()),
        Some(_) => (reason::CLUSTER_NOT_FOUND, format!("App {app} has no cluster {cluster}. Correct spec.cluster.")),
        None if content.is_of_asked_cluster => return Ok(()),
        None => (
            reason::APOLLO_UNAVAILABLE,
            format!("Cluster {cluster} has no release, and the admin service does not answer whether it exists."),
        ),
    };
    Err(Problem::new(reason, message))
}

fn target(mirror: &ApolloConfigMirror, data: &Values) -> Manifest {
    let target = mirror.spec.target.clone().unwrap_or_default();
    let name = target.name.as_deref().unwrap_or(mirror.metadata.name());
    let metadata = Owner::new(NAME, mirror).metadata(name, "mirror");
    match target.kind.unwrap_or_default() {
        MirrorKind::ConfigMap => ConfigMap { metadata, data: Some(data.clone()), ..ConfigMap::default() }.into(),
        MirrorKind::Secret => {
            SecretData::new(name, data.iter().map(|(key, value)| (&**key, &**value))).to_secret(metadata).into()
        }
    }
}

/// An earlier target is deleted only once the new one exists.
async fn apply_target(context: &Context, target: Manifest) -> Result<(), Error> {
    context.apply(target.clone()).await?;
    context.prune(&[target.object_ref()], &[ResourceType::of::<ConfigMap>(), ResourceType::of::<Secret>()]).await
}

async fn report(
    context: &Context,
    mut status: MirrorStatus,
    problem: Option<Problem>,
    confirmed_at: Option<Timestamp>,
) -> Result<(), Error> {
    let confirmed_at = confirmed_at.map(|time| format!("{time:.0}")).or_else(|| status.update_time.clone());
    status.stale_since =
        status.stale_since.or(confirmed_at).filter(|_| problem.is_some() && status.update_time.is_some());
    context.set_time_gauge(&STALE_GAUGE, status.stale_since.as_deref());
    let outcome = match (problem, &status.stale_since) {
        (None, _) => Outcome::ready("The target has what Apollo serves."),
        (Some(problem), None) => outcome_of(problem),
        (Some(Problem { reason, message }), Some(time)) => {
            outcome_of(Problem::new(reason, format!("{message} The target keeps what Apollo served at {time}.")))
        }
    };
    context.patch_status(&STATUS, status, outcome.conditions()).await
}
