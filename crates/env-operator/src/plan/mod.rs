//! Decides which children an environment should have now. It does no I/O.

use std::collections::BTreeMap;

use apollo_api::{Problem, Version, keys, names, reason, text};
use apollo_workload::{
    Accepted, DatabaseTraits, DesiredDeployment, LastUrl, ObservedRoute, ObservedServer, OutdatedWorkload, Owner,
    Release, ReleaseRequest, Role, Server, Wiring, literal_env, secret_env,
};
use k8s_openapi::{
    api::{apps::v1::Deployment, core::v1::Secret},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use operator_kit::{EventType, Manifest, Metadata, Outcome, Platform};

use crate::{
    network_policy::{UNPROTECTED_LINES, network_policy},
    observe::Observed,
    rollout::{self, RolloutStep},
    tokens::{ACCEPTED_TOKENS, RotationInputs, Tokens, overdue_message},
    validate::Environment,
};

/// Annotation on admin pods: the revisions of the tokens that they accept.
pub const TOKENS_ANNOTATION: &str = "k8s.apolloconfig.com/admin-tokens";
/// Annotation on a stopped admin Deployment: how many pods it had, which may have been an autoscaler's choice.
const RESUME_ANNOTATION: &str = "k8s.apolloconfig.com/resume-replicas";
const DISCOVERY_PROFILE: &str = "kubernetes";

/// The children that an environment should have, and what its status should say about them.
pub struct DesiredState {
    pub token_secret: Secret,
    pub children: Vec<Manifest>,
    pub accepted: Option<Accepted>,
    pub tokens: Tokens,
    pub meta_server_url: String,
    pub config_url: String,
    pub admin_url: String,
    /// Whether the admin service gets the Ingress, HTTPRoute and Service type that the spec asks for.
    pub exposes_admin: bool,
    /// Why the spec is not yet fully applied.
    pub obstacle: Option<Outcome>,
    /// Which of the two servers is waiting for the other, if one is.
    pub rollout_wait: Option<Outcome>,
    /// The Deployments that keep older defaults.
    pub outdated: Vec<OutdatedWorkload>,
    pub event: Option<PlannedEvent>,
}

/// An Event to send once the children have been applied.
pub struct PlannedEvent {
    pub type_: EventType,
    pub reason: &'static str,
    pub message: String,
}

pub fn plan(environment: &Environment, observed: &Observed, platform: &Platform) -> Result<DesiredState, Problem> {
    let Environment { resource, status, spec_problem, owner, config, admin } = environment;
    let request = ReleaseRequest {
        spec: &resource.spec.common,
        generation: environment.generation(),
        status: &status.common,
        servers: &[config, admin],
        last_images: status.last_accepted.as_ref().and_then(|last| last.images.as_ref()),
        spec_problem: spec_problem.as_ref(),
    };
    let decision = request.decide(observed.config.accepted().or_else(|| observed.admin.accepted()), |_| None);
    let (tokens, event) = plan_tokens(environment, observed)?;

    // The admin service is shielded while any pod runs an unprotected version, or is about to.
    let asked = || resource.spec.common.requested_version().ok().map(|request| request.newest());
    let versions = decision
        .accepted
        .as_ref()
        .map(|accepted| accepted.version)
        .or_else(asked)
        .into_iter()
        .chain(observed.admin.versions());
    let unprotected = versions.filter(|version| UNPROTECTED_LINES.contains(&version.line)).min();
    let unexposed = unprotected.zip(admin.unexposed());
    let admin = unexposed.as_ref().map_or(admin, |(_, admin)| admin);

    // While a route is refused, the addresses in status stay as they are, since the new ones would lead nowhere.
    let is_of_same_spec = spec_problem.is_some() || status.common.observed_generation == environment.generation();
    let kept = |last: &Option<String>| last.clone().filter(|url| observed.is_route_refused && text::is_url(url));
    let advertised = |server: &Server, route: &Option<ObservedRoute>, last: &Option<String>| {
        let last_url = LastUrl { url: last.as_deref(), is_of_same_spec };
        kept(last).unwrap_or_else(|| server.advertised_url(&observed.services, route.as_ref(), last_url))
    };
    let mut desired = DesiredState {
        token_secret: {
            let name = names::admin_token(&owner.name);
            tokens.data(&name).to_secret(owner.metadata(&name, Role::Admin.component()))
        },
        children: unprotected
            .map(|_| network_policy(owner, observed.portals.keys(), platform).into())
            .into_iter()
            .collect(),
        meta_server_url: kept(&status.meta_server_url).unwrap_or_else(|| config.cluster_url()),
        config_url: advertised(config, &observed.config_route, &status.advertised_url),
        admin_url: advertised(admin, &observed.admin_route, &status.admin_advertised_url),
        exposes_admin: unexposed.is_none(),
        obstacle: Outcome::most_severe([
            decision.obstacle,
            observed.own_token.clone().and_then(Result::err).map(Outcome::Stalled),
            unexposed
                .as_ref()
                .map(|(version, _)| exposure_refused(*version, admin_will_be_protected(decision.accepted.as_ref()))),
        ]),
        accepted: decision.accepted,
        rollout_wait: None,
        outdated: Vec::new(),
        tokens,
        event,
    };
    for (server, route) in [(config, &observed.config_route), (admin, &observed.admin_route)] {
        desired.children.extend(server.supporting_children(observed.has_pod_monitors, route.as_ref()));
    }
    if let Some(accepted) = &desired.accepted {
        let mut step =
            rollout::next_step(accepted, &observed.config, &observed.admin, stopped_at(&observed.admin).is_some());
        let is_unshielded = |release: &Release| is_unshielded(release, observed);
        // The policy's creation reconciles the environment again, and only then may unprotected pods be asked for.
        // Until then, an admin service on a protected version stays on it, and goes on getting new tokens and
        // passwords.
        let waits_for_policy = is_unshielded(&step.admin);
        let running = observed.admin.release();
        if waits_for_policy && let Some(running) = running.clone().filter(|running| !is_unshielded(running)) {
            step.keep_admin_version(running);
        }
        let wiring = config_wiring(environment, observed, &desired);
        let mut config = config.deployment(platform, accepted, &step.config, &wiring, &observed.config)?;
        // No new pod can start without MySQL, and under the user's strategy a rollout may stop the old pods first.
        if status.common.is_database_away() && observed.config.replicas().ready_replicas > 0 {
            config.workload.object.spec.get_or_insert_default().paused = Some(true);
        }
        let wiring = admin_wiring(owner, &desired.tokens);
        let mut admin_deployment = admin.deployment(platform, accepted, &step.admin, &wiring, &observed.admin)?;
        stop_or_resume(&mut admin_deployment.workload.object, admin, &observed.admin, &step);
        desired.outdated = [&config, &admin_deployment].iter().filter_map(|it| it.outdated.clone()).collect();
        desired.children.push(config.workload.into());
        if !(is_unshielded(&step.admin) && starts_pods(&admin_deployment, &observed.admin)) {
            desired.children.push(admin_deployment.workload.into());
        }
        if is_unshielded(&step.admin) && running.as_ref().is_some_and(is_unshielded) {
            // Kubernetes starts pods too, for an autoscaler or after an eviction. Without this key their containers
            // cannot be created, while those that run are not disturbed.
            desired.token_secret.data.get_or_insert_default().remove(ACCEPTED_TOKENS);
        }
        let message = "The admin service waits for the NetworkPolicy that shields it.";
        desired.rollout_wait =
            waits_for_policy.then(|| Outcome::reconciling(reason::ROLLING_OUT, message)).or(step.waiting);
    }
    Ok(desired)
}

/// Whether the admin service of this release needs the NetworkPolicy, and that does not exist.
fn is_unshielded(release: &Release, observed: &Observed) -> bool {
    UNPROTECTED_LINES.contains(&release.version.line) && !observed.has_network_policy
}

/// Whether applying the Deployment could make Kubernetes create a pod.
fn starts_pods(desired: &DesiredDeployment, observed: &ObservedServer) -> bool {
    let live = observed.desired_replicas();
    let replicas = desired.workload.object.spec.as_ref().and_then(|spec| spec.replicas).or(live);
    live.is_none() || replicas > live || (!desired.keeps_template && replicas != Some(0))
}

fn plan_tokens(environment: &Environment, observed: &Observed) -> Result<(Tokens, Option<PlannedEvent>), Problem> {
    let own = match (&observed.own_token, &observed.tokens) {
        // A Secret that breaks later must not lock out the portals that work.
        (Some(Err(_)), Some(tokens)) => tokens.own().map(str::to_owned),
        (own, _) => own.clone().transpose()?,
    };
    // A revocation would cut the portals off, and leave the old token valid, if the admin pods cannot be replaced.
    let can_replace_admin = !observed.admin.release().is_some_and(|running| is_unshielded(&running, observed));
    let revocation = environment.resource.metadata.annotation(keys::REVOKE_TOKEN_ANNOTATION);
    let admin_accepts = |revision: &str| {
        let accepts = |pod: &ObjectMeta| {
            pod.annotation(TOKENS_ANNOTATION).is_some_and(|list| list.split(',').any(|it| it == revision))
        };
        observed.admin.pods_and_template().all(accepts) && !observed.admin.is_replacing_pods()
    };
    let inputs = RotationInputs {
        own: own.as_deref(),
        request: environment.resource.metadata.annotation(keys::ROTATE_TOKEN_ANNOTATION),
        revocation: revocation.filter(|_| can_replace_admin),
        portals: &observed.portals,
        admin_accepts: &admin_accepts,
        spare: &observed.spare_token,
    };
    let Some(tokens) = &observed.tokens else { return Ok((Tokens::first(&inputs), None)) };
    let event =
        tokens.cause_to_rotate(&inputs).map(|cause| match environment.token_secret_ref().filter(|_| own.is_some()) {
            None => PlannedEvent {
                type_: EventType::Normal,
                reason: reason::ROTATING_TOKEN,
                message: format!("Rotating the admin token: {cause}."),
            },
            Some(own) => PlannedEvent {
                type_: EventType::Warning,
                reason: reason::TOKEN_NOT_ROTATED,
                message: overdue_message(&cause, &own.name),
            },
        });
    Ok((tokens.advance(&inputs), event))
}

fn config_wiring(environment: &Environment, observed: &Observed, desired: &DesiredState) -> Wiring {
    let env = vec![
        literal_env("APOLLO_CONFIG_SERVICE_URL", &desired.config_url),
        literal_env("APOLLO_ADMIN_SERVICE_URL", &desired.admin_url),
    ];
    let (mysql, found) = (&environment.resource.spec.common.mysql, &environment.status.common.database);
    let database = DatabaseTraits::new(mysql.as_ref(), found.as_ref(), &observed.config);
    Wiring { profile: DISCOVERY_PROFILE, env, database, ..Wiring::default() }
}

fn admin_wiring(owner: &Owner, tokens: &Tokens) -> Wiring {
    Wiring {
        profile: DISCOVERY_PROFILE,
        env: vec![
            literal_env("ADMIN_SERVICE_ACCESS_CONTROL_ENABLED", "true"),
            secret_env("ADMIN_SERVICE_ACCESS_TOKENS", &names::admin_token(&owner.name), ACCEPTED_TOKENS),
        ],
        annotations: BTreeMap::from([(TOKENS_ANNOTATION, tokens.accepted_revisions())]),
        ..Wiring::default()
    }
}

/// Returns how many pods the admin service had before it was stopped, or `None` if it is not stopped.
fn stopped_at(admin: &ObservedServer) -> Option<i32> {
    admin.deployment.as_ref()?.metadata.annotation(RESUME_ANNOTATION)?.parse().ok()
}

fn stop_or_resume(deployment: &mut Deployment, server: &Server, observed: &ObservedServer, step: &RolloutStep) {
    let spec = deployment.spec.get_or_insert_default();
    if step.admin_stopped {
        let replicas = stopped_at(observed).or(observed.desired_replicas()).unwrap_or(1);
        deployment.metadata.set_annotation(RESUME_ANNOTATION, replicas.to_string());
        spec.replicas = Some(0);
    } else if server.count().is_none() {
        spec.replicas = stopped_at(observed);
    }
}

fn admin_will_be_protected(accepted: Option<&Accepted>) -> bool {
    accepted.is_some_and(|accepted| !UNPROTECTED_LINES.contains(&accepted.version.line))
}

fn exposure_refused(version: Version, upgrade_is_under_way: bool) -> Outcome {
    let cause = format!("Apollo {version} leaves part of the admin service open to anyone, so it is not exposed");
    let problem = |message| Problem::new(reason::ADMIN_SERVICE_UNPROTECTED, message);
    match upgrade_is_under_way {
        true => Outcome::Reconciling(problem(format!("{cause} until those pods are gone."))),
        false => Outcome::Stalled(problem(format!(
            "{cause}. Upgrade to 2.4 or newer, or give spec.adminService no ingress, no gateway and a ClusterIP Service."
        ))),
    }
}

#[cfg(test)]
mod tests;
