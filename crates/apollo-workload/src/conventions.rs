//! What operator-kit needs to know about Apollo's controllers.

use apollo_api::{
    Condition, PortalEnvironment,
    condition::{
        self, ADMIN_TOKEN_SETTLED, DATABASE_SHARED, ENVIRONMENTS_RESOLVED, FIRST_PASSWORD_MISSING, MONITORING_READY,
        NEW_DEFAULTS_PENDING, NEW_MYSQL_DEFAULTS_PENDING, READY, RECONCILING, RESTORED, ROUTE_ACCEPTED, STALLED,
        UPGRADE_WITHOUT_BACKUP, WELL_KNOWN_PASSWORD,
    },
    keys, reason,
};
use operator_kit::{EventType, Product, StatusFields};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The product that every controller of this project declares.
pub static APOLLO: Product = Product {
    name: "apollo",
    group: apollo_api::GROUP,
    owner_annotation: keys::OWNER_ANNOTATION,
    applied_annotation: "k8s.apolloconfig.com/applied",
    event_type,
};

/// The status that a resource's own operator writes. On an environment or a portal, db-migrator writes the rest.
pub const OPERATOR_STATUS: StatusFields = StatusFields {
    owns_field: |field| field != "database",
    conditions: &[
        READY,
        RECONCILING,
        STALLED,
        ENVIRONMENTS_RESOLVED,
        MONITORING_READY,
        ROUTE_ACCEPTED,
        ADMIN_TOKEN_SETTLED,
        FIRST_PASSWORD_MISSING,
        NEW_DEFAULTS_PENDING,
    ],
    compare_and_swap: false,
    is_in_passing,
};

/// A portal that only waits for environments would otherwise write its status again as each of them arrives.
fn is_in_passing(fields: &Map<String, Value>, conditions: &[Condition]) -> bool {
    let environments = fields.get("environments").and_then(|list| Vec::<PortalEnvironment>::deserialize(list).ok());
    let reasons = || environments.iter().flatten().filter_map(|environment| environment.reason.as_deref());
    let has = |type_| condition::find(conditions, type_).is_some();
    let is_awaited = |reason: &str| match reason {
        reason::RESOLVED | reason::ENVIRONMENT_PENDING => true,
        // A portal may be applied just before its environments.
        reason::ENVIRONMENT_NOT_FOUND | reason::REFERENCE_NOT_GRANTED => has(RECONCILING),
        _ => false,
    };
    let has_failed = has(STALLED) || !reasons().all(is_awaited);
    !has_failed && (has(RECONCILING) || reasons().any(|it| it == reason::ENVIRONMENT_PENDING))
}

fn event_type(condition: &Condition, is_reconciling: bool) -> Option<EventType> {
    match condition.type_.as_str() {
        // db-migrator sends Events of its own for the steps that an operator waits for.
        _ if condition.reason == reason::WAITING_FOR_DATABASE => None,
        // An installation without a portal is no fault, and every new app would get an Event for its wait.
        _ if [reason::NO_PORTAL, reason::WRITING_TO_PORTAL].contains(&condition.reason.as_str()) => None,
        // A rotation has Events of its own, and every new environment would get one more.
        ADMIN_TOKEN_SETTLED => None,
        // Upgrading a controller would send one for every resource at once.
        NEW_DEFAULTS_PENDING | NEW_MYSQL_DEFAULTS_PENDING => None,
        // `Ready` repeats what this says.
        ROUTE_ACCEPTED => None,
        // A restore that takes place has Events of its own.
        RESTORED if condition.reason != reason::RESTORE_SKIPPED => None,
        // Unlike the other conditions, these are bad news when they are true.
        WELL_KNOWN_PASSWORD | DATABASE_SHARED | UPGRADE_WITHOUT_BACKUP if condition.is_true() => {
            Some(EventType::Warning)
        }
        WELL_KNOWN_PASSWORD => Some(EventType::Normal),
        _ => Some(EventType::of(condition, is_reconciling)),
    }
}

#[cfg(test)]
mod tests {
    use apollo_api::Problem;
    use operator_kit::Outcome;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_status_is_in_passing_only_while_something_is_awaited_and_nothing_has_failed() {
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
            let environments = reasons.iter().map(|reason| json!({"listed": false, "reason": reason})).collect();
            let fields = Map::from_iter([("environments".into(), environments)]);
            assert_eq!(is_in_passing(&fields, &outcome.conditions()), expected, "{outcome:?} {reasons:?}");
        }
    }
}
