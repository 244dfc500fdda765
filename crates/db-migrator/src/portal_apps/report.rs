//! Reconciles an `ApolloApp`, which for db-migrator means reporting what the portals' batches did with it.

use std::{collections::BTreeMap, sync::Arc};

use apollo_api::{
    ApolloApp, ApolloPortal, AppPortal, AppStatus, Condition,
    ConditionStatus::{self, False, True, Unknown},
    Problem,
    condition::PORTAL_READY,
    keys, reason,
};
use operator_kit::{Action, Context, Error, ObjectRef, ResourceType, StatusFields};

use super::desired::{PortalView, index_app};
use crate::state::ControllerState;

const OURS: StatusFields = StatusFields {
    owns_field: |field| field == "portals",
    conditions: &[PORTAL_READY],
    compare_and_swap: false,
    is_in_passing: |conditions| conditions.iter().all(|it| it.status == Unknown),
};

pub async fn reconcile(context: Context, state: Arc<ControllerState>) -> Result<Action, Error> {
    // config-operator reports a spec that cannot be read.
    let Ok(app) = context.resource::<ApolloApp>() else { return Ok(Action::AwaitChange) };
    let environments = index_app(app.clone());
    let found =
        environments.iter().flat_map(|key| context.by_index::<ApolloPortal>(ResourceType::of::<ApolloPortal>(), key));
    let portals: BTreeMap<_, _> = found.map(|portal| (ObjectRef::from_object(&portal), portal)).collect();
    let (mut entries, mut conditions) = (Vec::new(), Vec::new());
    for (portal, resource) in portals {
        let view = PortalView::observe(&context, resource);
        let Some(desired) = view.desired(&context, &app).await? else { continue };
        let (result, failure) = state.batches.get(&portal, context.object_ref());
        let is_current = |it: &AppPortal| it.revision == desired.entry.revision;
        let entry = result.filter(is_current).or_else(|| view.recorded(&app).cloned());
        conditions.push(match (entry.as_ref().filter(|it| is_current(it)), failure) {
            (Some(entry), _) => of_result(&portal, &entry.reason),
            (None, Some(Problem { reason, message })) => condition(False, &reason, format!("{portal}: {message}")),
            (None, None) => {
                let message =
                    format!("The app is written to {portal} once both it and that portal's database are ready.");
                condition(Unknown, reason::WRITING_TO_PORTAL, message)
            }
        });
        entries.extend(entry);
    }
    let worst =
        conditions.into_iter().min_by_key(|it| [False, Unknown, True].iter().position(|status| *status == it.status));
    // An app that no environment has yet gets no condition, because `Ready` already says why.
    let no_portal = || {
        condition(
            False,
            reason::NO_PORTAL,
            "No ApolloPortal manages an environment in which this resource manages the app.".into(),
        )
    };
    let condition = worst.or_else(|| (!environments.is_empty()).then(no_portal));
    let status = AppStatus { portals: (!entries.is_empty()).then_some(entries), ..AppStatus::default() };
    context.patch_status(&OURS, status, Vec::from_iter(condition)).await.map(|()| Action::AwaitChange)
}

fn of_result(portal: &ObjectRef, reason: &str) -> Condition {
    let cause = match reason {
        reason::RECONCILED => {
            return condition(
                True,
                reason,
                "The app shows in the portal, where a user who logs in with its owner's name can edit and publish."
                    .into(),
            );
        }
        reason::ALREADY_EXISTS => {
            "has an app with this id that somebody else created. Set spec.adopt, or use another id"
        }
        reason::PUBLIC_NAMESPACE_TAKEN => {
            "has another app's namespace with the name of one of this app's, and one of the two is public. Choose another name"
        }
        _ => "has a database that cannot hold one of the app's values. Check that its tables use utf8mb4",
    };
    condition(
        False,
        reason,
        format!(
            "{portal} {cause}. After a change in the portal, set the annotation {} to try again.",
            keys::SYNC_ANNOTATION
        ),
    )
}

fn condition(status: ConditionStatus, reason: &str, message: String) -> Condition {
    Condition::new(PORTAL_READY, status, reason, message)
}
