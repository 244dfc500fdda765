//! Computes a portal's status. It does no I/O.

use apollo_api::{
    Condition, ConditionStatus, PortalEnvironment, PortalStatus, Problem,
    condition::{self, ENVIRONMENTS_RESOLVED, NEW_DEFAULTS_PENDING, RECONCILING, STALLED},
    reason,
};
use apollo_workload::{
    ObservedRoute, ObservedServer, common_status, monitoring_condition, pending_defaults_condition, route_condition,
};
use operator_kit::Outcome;

use crate::{
    environments::Entry,
    first_password, login,
    observe::{Observed, Reference},
    plan::DesiredState,
    validate::Portal,
};

/// `refusal` is the problem with the first child that could not be applied, if there was one.
pub fn status(
    portal: &Portal,
    observed: &Observed,
    server: &ObservedServer,
    route: Option<&ObservedRoute>,
    desired: &DesiredState,
    refusal: Option<&Problem>,
) -> (PortalStatus, Vec<Condition>) {
    let replicas = server.replicas();
    let mut common = common_status(portal.generation(), &[server], desired.accepted.as_ref(), &portal.status.common);
    common.serving.get_or_insert_default().session_cookie.clone_from(&desired.session_cookie);
    let status = PortalStatus {
        common,
        url: Some(desired.url.clone()),
        oidc_redirect_url: portal.auth.oidc.as_ref().map(|_| login::redirect_url(&desired.url)),
        environments: Some(desired.entries.iter().map(|entry| environment(entry, server)).collect()),
        replicas: Some(replicas.replicas),
        ready_replicas: Some(replicas.ready_replicas),
        selector: Some(portal.server.selector_text()),
        admin_password_secret: observed.first_password_secret.clone(),
        last_accepted: None,
    };
    let problem = portal.spec_problem.as_ref().or(refusal);
    let findings = [
        problem.cloned().map(Outcome::Stalled),
        desired.obstacle.clone(),
        server.rollout_obstacle(),
        route.and_then(ObservedRoute::obstacle),
    ];
    let mut conditions =
        Outcome::most_severe(findings).unwrap_or_else(|| Outcome::ready("The portal is ready.")).conditions();
    conditions.push(environments_resolved(&desired.entries));
    conditions.extend(route_condition(route.as_slice()));
    conditions
        .extend(monitoring_condition(portal.resource.spec.common.enabled_monitoring(), observed.has_pod_monitors));
    conditions.extend(pending_defaults_condition(NEW_DEFAULTS_PENDING, desired.outdated.as_slice()));
    if observed.first_password_secret.is_none() {
        conditions.extend(first_password::missing_condition(portal));
    }
    (status, conditions)
}

/// Whether the portal only waits, for its pods or for environments that will come up by themselves. In a burst such a
/// status is held back, because the portal would otherwise write it again as each environment arrives.
pub fn is_in_passing(observed: &Observed, status: &PortalStatus, conditions: &[Condition]) -> bool {
    let reasons = Vec::from_iter(status.environments.iter().flatten().filter_map(|it| it.reason.as_deref()));
    !observed.references.iter().any(Reference::is_halted) && is_only_waiting(conditions, &reasons)
}

fn is_only_waiting(conditions: &[Condition], environment_reasons: &[&str]) -> bool {
    let has = |type_| condition::find(conditions, type_).is_some();
    let is_awaited = |reason: &&str| match *reason {
        reason::RESOLVED | reason::ENVIRONMENT_PENDING => true,
        // A portal may be applied just before its environments.
        reason::ENVIRONMENT_NOT_FOUND | reason::REFERENCE_NOT_GRANTED => has(RECONCILING),
        _ => false,
    };
    let has_failed = has(STALLED) || !environment_reasons.iter().all(is_awaited);
    !has_failed && (has(RECONCILING) || environment_reasons.contains(&reason::ENVIRONMENT_PENDING))
}

fn environment(entry: &Entry, server: &ObservedServer) -> PortalEnvironment {
    PortalEnvironment {
        env: entry.env.clone(),
        name: entry.reference.map(|reference| reference.key.name.clone()),
        namespace: entry.reference.map(|reference| reference.key.namespace.clone()),
        listed: entry.access.is_some(),
        reason: Some(entry.problem.as_ref().map_or(reason::RESOLVED, |problem| &problem.reason).into()),
        meta_server_url: entry.access.as_ref().map(|access| access.meta_server_url.clone()),
        token_revision: entry.revision_in_use(server),
    }
}

fn environments_resolved(entries: &[Entry]) -> Condition {
    let problems: Vec<_> = entries.iter().filter_map(|entry| entry.problem.as_ref()).collect();
    if let Some(first) = problems.first() {
        let messages: Vec<_> = problems.iter().map(|problem| problem.message.as_str()).collect();
        return Condition::new(ENVIRONMENTS_RESOLVED, ConditionStatus::False, &first.reason, messages.join(" "));
    }
    let message = match entries.iter().filter_map(|entry| entry.env.as_deref()).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "The portal has no environment yet. Name one in spec.apolloEnvRef.".into(),
        listed => format!("The portal lists {listed}."),
    };
    Condition::new(ENVIRONMENTS_RESOLVED, ConditionStatus::True, reason::RESOLVED, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_portal_only_waits_while_something_is_awaited_and_nothing_has_failed() {
        let (ready, rolling) = (Outcome::ready(""), Outcome::reconciling(reason::ROLLING_OUT, ""));
        let stalled = Outcome::Stalled(Problem::invalid_spec(""));
        let (resolved, pending) = (reason::RESOLVED, reason::ENVIRONMENT_PENDING);
        for (outcome, reasons, expected) in [
            (&ready, vec![], false),
            (&ready, vec![resolved], false),
            (&rolling, vec![], true),
            (&ready, vec![resolved, pending], true),
            (&ready, vec![pending, reason::DUPLICATE_ENV], false),
            (&rolling, vec![reason::SECRET_NOT_FOUND], false),
            (&rolling, vec![reason::ENVIRONMENT_NOT_FOUND], true),
            (&ready, vec![pending, reason::ENVIRONMENT_NOT_FOUND], false),
            (&stalled, vec![pending], false),
        ] {
            assert_eq!(is_only_waiting(&outcome.conditions(), &reasons), expected, "{outcome:?} {reasons:?}");
        }
    }
}
