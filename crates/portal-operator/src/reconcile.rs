//! The reconciler of an `ApolloPortal`. It validates, observes, plans, applies and reports, and it is safe to cut short
//! after any write.

use apollo_api::{ApolloPortal, Problem};
use apollo_workload::{OPERATOR_STATUS, ObservedRoute, PodMonitor, apply_routes, last_accepted};
use operator_kit::{Action, Context, Error, Manifest, ObjectRef, Outcome, ResourceType};

use crate::{
    observe::{self, Observed},
    plan::plan,
    report,
    validate::Portal,
};

pub async fn reconcile(context: Context) -> Result<Action, Error> {
    let converge = |resource, spec_problem| converge(&context, resource, spec_problem);
    let result = last_accepted::converge_or_fall_back(&context, converge).await;
    context.report_if_stalled(&OPERATOR_STATUS, result).await
}

/// `spec_problem` is set if `resource` has the last accepted spec, in place of one that cannot be applied.
async fn converge(context: &Context, resource: ApolloPortal, spec_problem: Option<Problem>) -> Result<Action, Error> {
    if resource.spec.common.is_suspended() {
        context.patch_outcome(&OPERATOR_STATUS, &Outcome::Suspended).await?;
        return Ok(Action::AwaitChange);
    }
    let portal = Portal { spec_problem, ..Portal::validate(resource)? };
    let observed = Observed::read(context, &portal).await?;
    let mut desired = plan(&portal, &observed, context.platform())?;
    let wanted: Vec<_> = desired.children.iter().map(Manifest::object_ref).collect();

    // The Secret goes first and alone, so that a pod is never restarted for a token that it would not find.
    context.apply(desired.settings_secret.clone()).await?;
    // The Service, the Ingress and the HTTPRoute are applied on their own, because they give the portal its
    // address. If one is refused, the new address leads nowhere, so status goes on showing the old one.
    let refused_route = apply_routes(context, &mut desired.children, observed.route.as_ref().as_slice()).await?;
    if let Some(last) = portal.status.url.clone().filter(|_| refused_route.is_some()) {
        desired.url = last;
    }
    // Children of these kinds are deleted once the spec no longer asks for them.
    let pruned = [ResourceType::of::<PodMonitor>()];
    let refused_child = context.apply_and_prune(std::mem::take(&mut desired.children), &pruned).await?;
    let refusal = refused_route.or(refused_child);
    if let Some(refusal) = &refusal {
        create_refused_children(context, &portal, &observed, &wanted, refusal).await?;
    }

    // The server and its route are read again, so that status reflects what the API server made of our writes.
    let (server, route) = (observe::server(context), ObservedRoute::read(context, &portal.server));
    let (mut status, conditions) =
        report::status(&portal, &observed, &server, route.as_ref(), &desired, refusal.as_ref());
    status.last_accepted =
        last_accepted::record(context, portal.spec_problem.as_ref(), refusal.as_ref(), desired.accepted.as_ref());
    let ours = OPERATOR_STATUS.with_in_passing(report::is_in_passing(&observed, &status, &conditions));
    context.patch_status(&ours, status, conditions).await?;
    Ok(refusal.map_or(Action::AwaitChange, |_| Action::REQUEUE_SLOWLY))
}

/// Brings back, at the last accepted spec, a deleted child that the API server refuses at the current one.
async fn create_refused_children(
    context: &Context,
    portal: &Portal,
    observed: &Observed,
    wanted: &[ObjectRef],
    refusal: &Problem,
) -> Result<(), Error> {
    let Some(Ok(last)) = last_accepted::fully_applied(context).map(Portal::validate) else { return Ok(()) };
    // The pods' Secret already has the current login's secret, which must not be sent to an earlier login server.
    let last = Portal { spec_problem: Some(refusal.clone()), auth: portal.auth.clone(), ..last };
    let Ok(desired) = plan(&last, observed, context.platform()) else { return Ok(()) };
    last_accepted::create_missing(context, wanted, desired.children).await
}
