//! Decides what an environment lacks of an app. Nothing in this module does I/O.

use apollo_api::{AppOrganization, AppOwner, Problem, reason};
use apollo_client::{App, AppNamespace};

use super::desired::DesiredApp;

/// The owner in an environment's own copy of an app whose spec names none. Only the portal's copy gives any rights.
const DEFAULT_OWNER: &str = "apollo";

#[derive(Default)]
pub struct ObservedApp {
    pub app: Option<App>,
    pub clusters: Vec<String>,
    pub namespaces: Vec<AppNamespace>,
    /// Those of the desired namespaces that the app lacks, and that another app has made public.
    pub taken_names: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum AppStep {
    Create(App),
    Update(App),
    CreateCluster(String),
    DefineNamespace(AppNamespace),
}

pub struct AppPlan {
    pub steps: Vec<AppStep>,
    /// Why an existing app cannot get one of its namespaces. The steps, and the care of its keys, go on regardless.
    pub obstacle: Option<Problem>,
}

/// Fails if the app must not be touched, or cannot be created as its spec asks.
pub fn plan(desired: &DesiredApp, observed: &ObservedApp) -> Result<AppPlan, Problem> {
    let defined = |name: &str| observed.namespaces.iter().find(|it| it.name.eq_ignore_ascii_case(name));
    let obstacle = observed.taken_names.first().map(|name| name_taken(name)).or_else(|| {
        let mut namespaces = desired.namespaces.iter();
        namespaces
            .find(|wanted| defined(&wanted.name).is_some_and(|it| it.is_public != wanted.is_public))
            .map(fixed_access)
    });
    let mut steps = Vec::new();
    match &observed.app {
        None => match obstacle {
            Some(problem) => return Err(problem),
            None => steps.push(AppStep::Create(with_spec(new_app(&desired.id), desired))),
        },
        Some(app) => {
            require_ours(app, desired)?;
            steps.extend(Some(with_spec(app.clone(), desired)).filter(|updated| updated != app).map(AppStep::Update));
        }
    }
    let lacks_cluster = |name: &&String| !observed.clusters.iter().any(|it| it.eq_ignore_ascii_case(name));
    steps.extend(desired.clusters.iter().filter(lacks_cluster).cloned().map(AppStep::CreateCluster));
    let can_define = |it: &&AppNamespace| defined(&it.name).is_none() && !observed.taken_names.contains(&it.name);
    steps.extend(desired.namespaces.iter().filter(can_define).cloned().map(AppStep::DefineNamespace));
    Ok(AppPlan { steps, obstacle })
}

fn require_ours(app: &App, desired: &DesiredApp) -> Result<(), Problem> {
    let App { app_id, created_by, .. } = app;
    let message = if *app_id != desired.id {
        format!("Apollo has an app {app_id}, and does not tell apart ids that differ only in case. Use that spelling.")
    } else if *created_by != desired.author && !desired.adopts {
        format!(
            "App {app_id} exists, and was created by {created_by:?}. Set spec.adopt to manage it, or use another id."
        )
    } else {
        return Ok(());
    };
    Err(Problem::new(reason::ALREADY_EXISTS, message))
}

fn new_app(id: &str) -> App {
    App {
        app_id: id.into(),
        name: id.into(),
        org_id: AppOrganization::DEFAULT.into(),
        org_name: AppOrganization::DEFAULT.into(),
        owner_name: DEFAULT_OWNER.into(),
        owner_email: AppOwner::UNKNOWN_EMAIL.into(),
        ..App::default()
    }
}

fn with_spec(mut app: App, desired: &DesiredApp) -> App {
    app.name = desired.name.clone().unwrap_or(app.name);
    if let Some(owner) = &desired.owner {
        app.owner_name.clone_from(&owner.user);
        app.owner_email = owner.email.clone().unwrap_or(app.owner_email);
    }
    if let Some(organization) = &desired.organization {
        (app.org_id, app.org_name) = (organization.id.clone(), organization.name().into());
    }
    app
}

fn name_taken(name: &str) -> Problem {
    let message = format!(
        "Another app has a public namespace named {name}. Choose another name. To override that namespace, remove it \
         from spec.namespaces and name it in an ApolloConfig."
    );
    Problem::new(reason::PUBLIC_NAMESPACE_TAKEN, message)
}

fn fixed_access(AppNamespace { name, is_public, .. }: &AppNamespace) -> Problem {
    let access = if *is_public { "private" } else { "public" };
    Problem::invalid_spec(format!(
        "Namespace {name} is {access} in Apollo, which cannot change that. Set its `public` to {}, or choose another name.",
        !is_public
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn desired(mut spec: Value) -> Result<DesiredApp, Problem> {
        spec["apolloEnvRef"] = json!([{"name": "dev"}]);
        DesiredApp::validate(
            &from_value(json!({"metadata": {"name": "orders", "namespace": "a"}, "spec": spec})).unwrap(),
        )
    }

    fn existing(id: &str, created_by: &str) -> ObservedApp {
        let app = App { name: "By hand".into(), created_by: created_by.into(), ..new_app(id) };
        ObservedApp { app: Some(app), ..ObservedApp::default() }
    }

    #[test]
    fn only_our_own_or_an_adopted_app_is_touched_and_only_where_the_spec_speaks() {
        let steps =
            |spec, observed| plan(&desired(spec).unwrap(), &observed).map(|it| it.steps).map_err(|it| it.reason);
        assert_eq!(steps(json!({}), existing("orders", "k8s:a/orders")), Ok(vec![]));
        assert_eq!(steps(json!({"adopt": true}), existing("orders", "alice")), Ok(vec![]));
        for (spec, observed) in [
            (json!({}), existing("orders", "alice")),
            (json!({}), existing("orders", "k8s:b/orders")),
            (json!({"adopt": true}), existing("Orders", "alice")),
        ] {
            assert_eq!(steps(spec, observed), Err(reason::ALREADY_EXISTS.into()));
        }
        let expected = App { owner_name: "bob".into(), ..existing("orders", "alice").app.unwrap() };
        let spec = json!({"adopt": true, "owner": {"user": "bob"}});
        assert_eq!(steps(spec, existing("orders", "alice")), Ok(vec![AppStep::Update(expected)]));
    }

    #[test]
    fn a_taken_name_keeps_a_new_app_from_being_created_but_not_an_old_one_from_being_repaired() {
        let spec =
            json!({"clusters": ["default", "east"], "namespaces": [{"name": "common"}, {"name": "application"}]});
        let (desired, taken_names) = (desired(spec).unwrap(), vec!["common".to_owned()]);
        let new = plan(&desired, &ObservedApp { taken_names: taken_names.clone(), ..ObservedApp::default() });
        assert_eq!(new.err().unwrap().reason, reason::PUBLIC_NAMESPACE_TAKEN);
        let old = plan(&desired, &ObservedApp { taken_names, ..existing("orders", "k8s:a/orders") }).unwrap();
        assert_eq!(old.steps, [AppStep::CreateCluster("east".into())]);
        assert_eq!(old.obstacle.unwrap().reason, reason::PUBLIC_NAMESPACE_TAKEN);
    }

    #[test]
    fn names_that_apollo_would_confuse_are_refused() {
        for spec in [
            json!({"clusters": ["east", "East"]}),
            json!({"namespaces": [{"name": "db"}, {"name": "DB.properties"}]}),
            json!({"namespaces": [{"name": "application", "public": true}]}),
        ] {
            assert_eq!(desired(spec).unwrap_err().reason, reason::INVALID_SPEC);
        }
    }
}
