//! Finds the older `ApolloApp` that claims the same app in an environment. Nothing in this module does I/O.

use apollo_api::{ApolloApp, AppEnvironment, ContentAccess, Problem, reason};
use operator_kit::{Metadata, ObjectRef};

use crate::{
    claim::Seniority,
    environment::{self, Environment},
};

/// Returns what an app's status says about one environment.
pub fn entry_for<'a>(app: &'a ApolloApp, environment: &ObjectRef) -> Option<&'a AppEnvironment> {
    app.environments().iter().find(|it| it.namespace == environment.namespace && it.name == environment.name)
}

/// `namesakes` are the resources with the same app id, and may include `app` itself.
pub fn require_senior<'a>(
    app: &'a ApolloApp,
    namesakes: &'a [ApolloApp],
    environment: &Environment,
) -> Result<(), Problem> {
    let seniority = |it: &'a ApolloApp| {
        let is_at_work = entry_for(it, &environment.object_ref).is_some_and(|entry| entry.row_id.is_some());
        Seniority::of(&it.metadata, is_at_work)
    };
    let rivals = namesakes.iter().filter(|other| other.metadata.uid != app.metadata.uid && claims(other, environment));
    match rivals.min_by_key(|rival| seniority(rival)).filter(|rival| seniority(rival) < seniority(app)) {
        None => Ok(()),
        Some(rival) => {
            let rival = ObjectRef::from_object(rival);
            let message =
                format!("{rival} is older, and claims the same app. Delete one of the two, or use another id.");
            Err(Problem::new(reason::CONFLICT, message))
        }
    }
}

/// A resource that could not manage the app anyway has no claim, so it cannot keep out the one that can.
fn claims(app: &ApolloApp, environment: &Environment) -> bool {
    let namespace = app.metadata.namespace();
    app.spec.apollo_env_ref.iter().any(|it| environment::object_ref(namespace, it) == environment.object_ref)
        && app.app_id().is_ok_and(|id| environment.resource.allows(namespace, id, ContentAccess::Write))
        && entry_for(app, &environment.object_ref).is_none_or(|entry| entry.reason != reason::ALREADY_EXISTS)
}
