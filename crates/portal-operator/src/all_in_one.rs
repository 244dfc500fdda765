//! The reconciler of an `Apollo`, which is one environment and one portal on the environment's embedded MySQL.

use std::time::Duration;

use apollo_api::{
    Apollo, ApolloEnvironment, ApolloPortal, ApolloStatus, CommonSpec, Condition, EnvironmentRef, EnvironmentSpec,
    EnvironmentStatus, Mysql, PortalSpec, PortalStatus, Problem, UNKNOWN_ENV, canonical_env,
    condition::{
        self, ENVIRONMENTS_RESOLVED, FIRST_PASSWORD_MISSING, NEW_DEFAULTS_PENDING, NEW_MYSQL_DEFAULTS_PENDING, READY,
        ROUTE_ACCEPTED, STALLED,
    },
    names, reason,
};
use apollo_workload::{OPERATOR_STATUS, Owner, last_accepted};
use k8s_openapi::{
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
    jiff::{SignedDuration, Timestamp},
};
use operator_kit::{Action, Context, Error, Metadata, Object, ObjectRef, Outcome, ResourceType};
use serde::Deserialize;

use crate::{name::NAME, validate::Portal};

/// A portal that started before its environment looks for it again only every ten seconds, and needs two tries. An app
/// that is created in that time is silently left out of the environment, so an `Apollo` is not ready until it is over.
const DISCOVERY_DELAY: SignedDuration = SignedDuration::from_secs(20);

/// Builds the two children of an `Apollo`.
pub fn expand(apollo: &Apollo) -> (ApolloEnvironment, ApolloPortal) {
    let (owner, spec) = (Owner::new(NAME, apollo), apollo.spec.clone());
    let name = names::demo(&owner.name);
    let common = CommonSpec { version: spec.version, ..CommonSpec::default() };
    let environment = EnvironmentSpec {
        common: CommonSpec { mysql_embedded: Some(true), ..common.clone() },
        env: spec.env,
        config_service_count: spec.count,
        content: None,
        admin_service_count: spec.count,
        config_service: None,
        admin_service: None,
        apollo_portal_ref: None,
    };
    let mysql = Mysql { secret_ref: Some(names::config_database(&name)), ..Mysql::default() };
    let portal = PortalSpec {
        common: CommonSpec {
            http: spec.http,
            ingress: spec.ingress,
            gateway: spec.gateway,
            mysql: Some(mysql),
            ..common
        },
        count: spec.count,
        apollo_env_ref: Some(vec![EnvironmentRef { name: name.clone(), namespace: None, ignore_version: None }]),
        ..PortalSpec::default()
    };
    (
        ApolloEnvironment { metadata: owner.metadata(&name, "demo-environment"), spec: environment, status: None },
        ApolloPortal { metadata: owner.metadata(&name, "demo-portal"), spec: portal, status: None },
    )
}

/// A child without its spec. Somebody may have added a value to that which cannot be parsed, and the child's status
/// then says so.
#[derive(Default, Deserialize)]
struct Child<Status> {
    metadata: ObjectMeta,
    #[serde(default)]
    status: Status,
}

pub(crate) async fn reconcile(context: Context) -> Result<Action, Error> {
    let converge = |apollo, spec_problem| converge(&context, apollo, spec_problem);
    let result = last_accepted::converge_or_fall_back(&context, converge).await;
    context.report_if_stalled(&OPERATOR_STATUS, result).await
}

/// Refuses a spec that the children would refuse. They keep their last accepted spec only for as long as they exist, so
/// the `Apollo` needs a record of its own from which to create them again.
fn validate(apollo: &Apollo) -> Result<(), Problem> {
    if let Err(mut problem) = apollo.spec.version.parse(false) {
        if apollo.spec.version.parse(true).is_ok() {
            problem.message +=
                " An Apollo does not have that field, so write an ApolloEnvironment and an ApolloPortal in its place.";
        }
        return Err(problem);
    }
    Portal::validate(expand(apollo).1).map(drop)
}

/// `spec_problem` is set if `apollo` has the last accepted spec, in place of one that cannot be applied.
async fn converge(context: &Context, apollo: Apollo, spec_problem: Option<Problem>) -> Result<Action, Error> {
    let is_last_accepted = spec_problem.is_some();
    let spec_problem = match spec_problem.map_or_else(|| validate(&apollo), Err) {
        Err(problem) if !is_last_accepted && last_accepted::resource::<Apollo>(context).is_some() => {
            return Err(problem.into());
        }
        // With no earlier spec to fall back on, the children get this one, and run whatever they can of it.
        result => result.err(),
    };
    let (environment, portal) = expand(&apollo);
    let environment: Child<EnvironmentStatus> = context.apply(environment).await?.parse()?;
    let wanted = ObjectRef::new::<ApolloPortal>(portal.metadata.namespace(), portal.metadata.name());
    // The environment has this spec by now. Falling back to an earlier one would give it the two in turn, for ever.
    let (portal, refusal): (Child<PortalStatus>, _) = match context.apply(portal).await {
        Err(Error::Stalled(refusal)) => (keep_last_accepted_portal(context, wanted).await?, Some(refusal)),
        applied => (applied?.parse()?, None),
    };
    let (environment_status, portal_status) = (environment.status, portal.status);
    let (of_environment, of_portal) = (&environment_status.common.conditions, &portal_status.common.conditions);

    let was_ready = condition::find(context.conditions(), READY).is_some_and(Condition::is_true);
    let delay = discovery_delay(of_environment, of_portal, Timestamp::now()).filter(|_| !was_ready);
    let outcome = Outcome::most_severe([
        spec_problem.clone().or(refusal.clone()).or_else(|| unlistable_env(&apollo)).map(Outcome::Stalled),
        obstacle_in::<ApolloEnvironment>(&environment.metadata, of_environment),
        obstacle_in::<ApolloPortal>(&portal.metadata, of_portal),
        delay.map(|_| {
            Outcome::reconciling(reason::WAITING_FOR_ENVIRONMENT, "Giving the portal time to find its environment.")
        }),
    ]);
    let outcome = outcome.unwrap_or_else(|| Outcome::ready("The environment and the portal are ready."));
    let status = ApolloStatus {
        observed_generation: apollo.metadata.generation,
        conditions: Vec::new(),
        version: portal_status.common.version,
        url: portal_status.url,
        meta_server_url: environment_status.meta_server_url,
        admin_password_secret: portal_status.admin_password_secret,
        last_accepted: last_accepted::record(context, spec_problem.as_ref(), refusal.as_ref(), None),
    };
    let mut conditions = outcome.conditions();
    conditions.extend(relayed_notice(of_portal, &[FIRST_PASSWORD_MISSING]));
    conditions.extend(relayed_notice(of_portal, &[ROUTE_ACCEPTED]));
    let of_both = [of_environment.as_slice(), of_portal].concat();
    conditions.extend(relayed_notice(&of_both, &[NEW_DEFAULTS_PENDING, NEW_MYSQL_DEFAULTS_PENDING]));
    context.patch_status(&OPERATOR_STATUS, status, conditions).await?;
    Ok(refusal.map_or(delay.map_or(Action::AwaitChange, Action::Requeue), |_| Action::REQUEUE_SLOWLY))
}

/// Returns the portal as it is after its new spec was refused. A deleted one comes back at the last spec that it took.
async fn keep_last_accepted_portal(context: &Context, portal: ObjectRef) -> Result<Child<PortalStatus>, Error> {
    let existing = context.get_ref(&portal).filter(|it: &Child<PortalStatus>| context.owns(&it.metadata));
    let last = last_accepted::fully_applied::<Apollo>(context).map(|apollo| expand(&apollo).1.into());
    last_accepted::create_missing(context, &[portal], Vec::from_iter(last)).await?;
    Ok(existing.unwrap_or_default())
}

fn unlistable_env(apollo: &Apollo) -> Option<Problem> {
    let message = "spec.env is UNKNOWN, Apollo's word for no environment, which no portal can list. That field cannot \
                   change, so create the Apollo again with another one.";
    (canonical_env(&apollo.spec.env) == UNKNOWN_ENV).then(|| Problem::new(reason::ENVIRONMENT_UNLISTABLE, message))
}

/// Joins the children's conditions of the given types into one condition, which has the first of those types.
fn relayed_notice(conditions: &[Condition], types: &[&str]) -> Option<Condition> {
    let found: Vec<_> = conditions.iter().filter(|it| types.contains(&it.type_.as_str())).collect();
    let (first, messages) = (found.first()?, Vec::from_iter(found.iter().map(|it| it.message.as_str())));
    Some(Condition::new(types.first()?, first.status, &first.reason, messages.join(" ")))
}

/// Returns what in a child's conditions keeps the `Apollo` from being ready, if anything does.
fn obstacle_in<K: Object>(child: &ObjectMeta, conditions: &[Condition]) -> Option<Outcome> {
    let current = |type_| condition::current(conditions, type_, child.generation);
    let kind = ResourceType::of::<K>().kind();
    let title = format!("{kind} {}", child.name());
    let relayed = |condition: &Condition| Problem::new(&condition.reason, format!("{title}: {}", condition.message));
    // A child's advice names the child's own fields, most of which an `Apollo` does not have.
    let advised = |condition: &Condition| {
        let mut problem = relayed(condition);
        problem.message += &format!(
            " An Apollo has only the fields version, env, count, http, ingress and gateway. Set any other field on the \
             {kind}, where it is kept: `kubectl -n {} edit {} {}`.",
            child.namespace(),
            kind.to_lowercase(),
            child.name(),
        );
        problem
    };
    if let Some(stalled) = current(STALLED) {
        return Some(Outcome::Stalled(advised(stalled)));
    }
    let names_a_field = |condition: &Condition| ["spec.", "mysql."].iter().any(|path| condition.message.contains(path));
    let waiting = |it: &Condition| Outcome::Reconciling(if names_a_field(it) { advised(it) } else { relayed(it) });
    let unresolved = current(ENVIRONMENTS_RESOLVED).filter(|resolved| !resolved.is_true());
    match current(READY) {
        None => Some(Outcome::reconciling(reason::ROLLING_OUT, format!("Waiting for the operator of {title}."))),
        Some(ready) => Some(ready).filter(|ready| !ready.is_true()).or(unresolved).map(waiting),
    }
}

/// Returns how much longer a portal that was up before its environment may take to find it.
fn discovery_delay(environment: &[Condition], portal: &[Condition], now: Timestamp) -> Option<Duration> {
    let ready_since = |conditions| {
        let ready = condition::find(conditions, READY).filter(|ready| ready.is_true())?;
        ready.last_transition_time.as_ref()?.parse::<Timestamp>().ok()
    };
    let (environment, portal) = (ready_since(environment)?, ready_since(portal)?);
    // A portal first looks for its environments some seconds before it is ready, so one that was ready a little later
    // than its environment may have missed it too.
    let left = DISCOVERY_DELAY - now.duration_since(environment);
    (portal.duration_since(environment) < DISCOVERY_DELAY && left.is_positive()).then(|| left.unsigned_abs())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn obstacle(generation: i64, condition: Value) -> Option<Outcome> {
        let mut portal = ApolloPortal::new("c", PortalSpec::default());
        (portal.metadata.namespace, portal.metadata.generation) = (Some("n".into()), Some(generation));
        obstacle_in::<ApolloPortal>(&portal.metadata, &[from_value(condition).unwrap()])
    }

    #[test]
    fn a_child_counts_as_ready_only_at_its_current_generation() {
        let ready = json!({"type": "Ready", "status": "True", "observedGeneration": 1});
        assert_eq!(obstacle(1, ready.clone()), None);
        assert!(matches!(obstacle(2, ready), Some(Outcome::Reconciling(_))));
    }

    #[test]
    fn a_childs_advice_is_passed_on_with_the_place_to_follow_it() {
        let said = |type_, status, message| {
            let condition =
                json!({"type": type_, "status": status, "reason": "R", "message": message, "observedGeneration": 1});
            obstacle(1, condition).unwrap().conditions().remove(1)
        };
        let place = "`kubectl -n n edit apolloportal c`.";
        let stalled = said("Stalled", "True", "Set mysql.replaces.");
        assert_eq!([stalled.type_, stalled.reason], ["Stalled", "R"]);
        assert!(stalled.message.starts_with("ApolloPortal c: Set mysql.replaces.") && stalled.message.ends_with(place));
        assert!(said("Ready", "Unknown", "Unset spec.suspend.").message.ends_with(place));
        assert_eq!(said("Ready", "False", "Waiting for pods.").message, "ApolloPortal c: Waiting for pods.");
    }

    #[test]
    fn a_portal_that_was_up_first_is_given_time() {
        let time = |second| Timestamp::from_second(second).unwrap();
        let ready = |second| -> Vec<Condition> {
            from_value(json!([{"type": "Ready", "status": "True", "lastTransitionTime": time(second).to_string()}]))
                .unwrap()
        };
        assert_eq!(discovery_delay(&ready(100), &ready(90), time(105)), Some(Duration::from_secs(15)));
        assert_eq!(discovery_delay(&ready(100), &ready(90), time(121)), None);
        assert_eq!(discovery_delay(&ready(100), &ready(130), time(130)), None);
    }
}
