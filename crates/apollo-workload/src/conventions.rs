//! What operator-kit needs to know about Apollo's controllers.

use apollo_api::{
    Condition,
    condition::{
        self, ADMIN_TOKEN_SETTLED, DATABASE_READY, DATABASE_SHARED, ENVIRONMENTS_RESOLVED, FIRST_PASSWORD_MISSING,
        MONITORING_READY, NEW_DEFAULTS_PENDING, NEW_MYSQL_DEFAULTS_PENDING, READY, RECONCILING, RESTORED,
        ROUTE_ACCEPTED, STALLED, UPGRADE_WITHOUT_BACKUP, WELL_KNOWN_PASSWORD,
    },
    keys, reason,
};
use operator_kit::{EventType, Product, StatusFields};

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
    is_in_passing: |conditions| condition::find(conditions, RECONCILING).is_some(),
};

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
        // The database stays usable, but its upgrade cannot finish.
        DATABASE_READY
            if condition.is_true()
                && [reason::BACKUP_FAILED, reason::CONTRACT_BLOCKED].contains(&condition.reason.as_str()) =>
        {
            Some(EventType::Warning)
        }
        _ => Some(EventType::of(condition, is_reconciling)),
    }
}

#[cfg(test)]
mod tests {
    use apollo_api::ConditionStatus;

    use super::*;

    #[test]
    fn an_upgrade_that_cannot_finish_is_a_warning_although_the_database_is_usable() {
        for (reason, expected) in [
            (reason::BACKUP_FAILED, EventType::Warning),
            (reason::CONTRACT_BLOCKED, EventType::Warning),
            (reason::CONTRACT_PENDING, EventType::Normal),
            (reason::WAITING_FOR_BACKUP, EventType::Normal),
        ] {
            let ready = Condition::new(DATABASE_READY, ConditionStatus::True, reason, "");
            assert_eq!(event_type(&ready, false), Some(expected), "{reason}");
        }
    }
}
