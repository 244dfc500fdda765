//! Reads an app from one environment's admin service, and carries out the plans for it.

use apollo_api::{ApolloApp, Problem, reason};
use apollo_client::{AdminService, App, Result};
use k8s_openapi::jiff::Timestamp;
use operator_kit::random_text;

use super::{
    access_keys::{self, DeliveredKey, KeyPlan, KeyPolicy},
    desired::DesiredApp,
    key_writer::KeyWriter,
    plan::{AppStep, ObservedApp, plan},
};
use crate::{sync_error::SyncError, turns::Turns};

const KEY_LENGTH: usize = 32;

/// An app that this resource manages in an environment.
pub struct SyncedApp {
    pub row_id: i64,
    pub keys: KeyPlan,
    /// Whether somebody else's key makes Apollo refuse a pod that has only the client Secret.
    pub lacks_key: bool,
    /// Why the app still lacks something that its spec asks for.
    pub obstacle: Option<Problem>,
}

pub async fn sync(
    admin: &AdminService,
    key_writer: &KeyWriter,
    desired: &DesiredApp,
    key_policy: &KeyPolicy,
    delivered: Option<&DeliveredKey>,
) -> Result<SyncedApp, SyncError> {
    let turns = &key_writer.turns;
    let public_names = match desired.namespaces.iter().any(|namespace| namespace.is_public) {
        true => Some(turns.public_names.lock().await),
        false => None,
    };
    let observed = observe(admin, desired).await?;
    let plan = plan(desired, &observed)?;
    let applied = apply_in_turn(admin, turns, desired, plan.steps).await;
    drop(public_names);
    let (app, refusal) = match applied {
        // The keys are looked after even while Apollo refuses or fails something else, such as one namespace too many.
        Err(error) if !error.is_transient() || error.status() == Some(500) => {
            let is_ours = |app: &App| observed.app.is_some() || app.created_by == desired.author;
            let reason = if error.is_transient() { reason::APOLLO_UNAVAILABLE } else { reason::APOLLO_REFUSED };
            let refusal = Problem::new(reason, format!("At the admin service, {error}. See its log."));
            (admin.app(&desired.id).await?.filter(is_ours).ok_or(error)?, Some(refusal))
        }
        created => (created?.or(observed.app).unwrap_or_default(), None),
    };

    key_writer.catch_up(admin, desired).await?;
    let (is_own_app, all_keys) = (app.created_by == desired.author, admin.access_keys(&desired.id).await?);
    let mut keys =
        access_keys::plan(key_policy, is_own_app, &all_keys, delivered, random_text(KEY_LENGTH), Timestamp::now());
    for step in std::mem::take(&mut keys.steps) {
        key_writer.run(admin, desired, step).await?;
    }
    let obstacle = keys.is_blocked.then(access_keys::too_many_keys).or(refusal).or(plan.obstacle);
    let lacks_key =
        keys.key.is_none() && all_keys.iter().any(|it| it.is_enforcing() && !key_policy.is_author_of(&it.created_by));
    Ok(SyncedApp { row_id: app.id, keys, lacks_key, obstacle })
}

/// Returns `Some(true)` if applying `app` would give it an access key, and `Some(false)` if that would take its key away.
pub async fn key_change(
    admin: &AdminService,
    app: &ApolloApp,
    desired: &DesiredApp,
    observed: &ObservedApp,
) -> Result<Option<bool>> {
    let is_own_app = observed.app.as_ref().is_none_or(|app| app.created_by == desired.author);
    let (policy, keys) = (KeyPolicy::of(app, &desired.author), admin.access_keys(&desired.id).await?);
    let plan = access_keys::plan(&policy, is_own_app, &keys, None, String::new(), Timestamp::now());
    Ok((!plan.steps.is_empty()).then_some(plan.key.is_some()))
}

/// Reads only what `desired` speaks of.
pub async fn observe(admin: &AdminService, desired: &DesiredApp) -> Result<ObservedApp> {
    let mut observed = ObservedApp { app: admin.app(&desired.id).await?, ..ObservedApp::default() };
    if observed.app.is_some() && !desired.clusters.is_empty() {
        observed.clusters = admin.clusters(&desired.id).await?;
    }
    if observed.app.is_some() && !desired.namespaces.is_empty() {
        observed.namespaces = admin.app_namespaces(&desired.id).await?;
    }
    for wanted in &desired.namespaces {
        let is_defined = observed.namespaces.iter().any(|it| it.name.eq_ignore_ascii_case(&wanted.name));
        if !is_defined && admin.has_public_namespace(&wanted.name).await? {
            observed.taken_names.push(wanted.name.clone());
        }
    }
    Ok(observed)
}

async fn apply_in_turn(
    admin: &AdminService,
    turns: &Turns,
    desired: &DesiredApp,
    steps: Vec<AppStep>,
) -> Result<Option<App>> {
    if steps.is_empty() {
        return Ok(None);
    }
    if steps.iter().any(|step| matches!(step, AppStep::DefineNamespace(namespace) if namespace.is_public)) {
        let _alone = turns.definitions.write().await;
        return apply(admin, desired, steps).await;
    }
    let _beside_others = turns.definitions.read().await;
    apply(admin, desired, steps).await
}

/// Returns the app if the steps created it.
pub async fn apply(admin: &AdminService, desired: &DesiredApp, steps: Vec<AppStep>) -> Result<Option<App>> {
    let (DesiredApp { id, author, .. }, mut created) = (desired, None);
    for step in steps {
        match step {
            AppStep::Create(app) => created = Some(admin.create_app(&app, author).await?),
            AppStep::Update(app) => admin.update_app(&app, author).await?,
            AppStep::CreateCluster(name) => admin.create_cluster(id, &name, author).await?,
            AppStep::DefineNamespace(namespace) => admin.define_namespace(id, &namespace, author).await?,
        }
    }
    Ok(created)
}
