//! Works out what one portal's database should hold for one app, and which rights it may give there.

use apollo_api::{
    ApolloApp, ApolloEnvironment, ApolloPortal, AppEnvironment, AppOrganization, AppOwner, AppPortal, ContentAccess,
    DEFAULT_NAMESPACE, NamespaceFormat, PortalEnvironment, keys, names, reason, stored_namespace_name, text::digest,
};
use apollo_schema::{PortalApp, PortalNamespace};
use apollo_workload::SecretData;
use k8s_openapi::api::core::v1::Secret;
use operator_kit::{Context, Error, Metadata, ObjectRef};
use serde_json::json;

use crate::{protocol::portal_apps::BatchEntry, resource::revision_of};

/// A portal, with those of its environments that are in this cluster.
pub struct PortalView {
    pub portal: ApolloPortal,
    environments: Vec<ApolloEnvironment>,
    /// Whether the portal has an environment whose grants cannot be read, such as an external one.
    has_unknown_environment: bool,
}

pub struct DesiredRows {
    pub entry: BatchEntry,
    /// Whether config-operator has accepted the present spec, and has made the token that it asks for.
    pub is_ready: bool,
}

/// The values by which the cache indexes an app: the environments in which it is its resource's to manage.
pub fn index_app(app: ApolloApp) -> Vec<String> {
    managed_entries(&app).map(|entry| environment_key(&entry.namespace, &entry.name)).collect()
}

/// The values by which the cache indexes a portal: the environments that it lists.
pub fn index_portal(portal: ApolloPortal) -> Vec<String> {
    listed(&portal).filter_map(|it| Some(environment_key(it.namespace.as_ref()?, it.name.as_ref()?))).collect()
}

fn environment_key(namespace: &str, name: &str) -> String {
    format!("environment/{namespace}/{name}")
}

fn managed_entries(app: &ApolloApp) -> impl Iterator<Item = &AppEnvironment> {
    app.environments().iter().filter(|entry| entry.row_id.is_some())
}

fn listed(portal: &ApolloPortal) -> impl Iterator<Item = &PortalEnvironment> {
    portal.status.iter().flat_map(|status| status.environments.iter().flatten()).filter(|it| it.listed)
}

impl PortalView {
    pub fn observe(context: &Context, portal: ApolloPortal) -> Self {
        let read = |it: &PortalEnvironment| {
            context.get_ref(&ObjectRef::new::<ApolloEnvironment>(it.namespace.as_ref()?, it.name.as_ref()?))
        };
        let found: Vec<_> = listed(&portal).map(read).collect();
        let has_unknown_environment = found.iter().any(Option::is_none);
        Self { environments: found.into_iter().flatten().collect(), has_unknown_environment, portal }
    }

    /// Returns what an app's status records of this portal.
    pub fn recorded<'a>(&self, app: &'a ApolloApp) -> Option<&'a AppPortal> {
        let (namespace, name) = (self.portal.metadata.namespace(), self.portal.metadata.name());
        app.status.as_ref()?.portals.iter().flatten().find(|it| it.namespace == namespace && it.name == name)
    }

    /// Returns nothing if the app has none of this portal's environments.
    pub async fn desired(&self, context: &Context, app: &ApolloApp) -> Result<Option<DesiredRows>, Error> {
        let name = app.status.as_ref().and_then(|status| status.open_api_token_secret.as_ref());
        let secret = match name
            .filter(|it| app.spec.wants_open_api_token() && **it == names::open_api_secret(app.metadata.name()))
        {
            Some(name) => context.fetch_in::<Secret>(app.metadata.namespace(), name).await?,
            None => None,
        };
        Ok(self.rows(app, secret.as_ref()))
    }

    fn rows(&self, app: &ApolloApp, token_secret: Option<&Secret>) -> Option<DesiredRows> {
        let (app_id, namespace, name) = (app.app_id().ok()?, app.metadata.namespace(), app.metadata.name());
        let allows = |environment: &ApolloEnvironment| environment.allows(namespace, app_id, ContentAccess::Write);
        let is_here = |entry: &&AppEnvironment| {
            let is_entrys = |it: &&ApolloEnvironment| {
                it.metadata.namespace() == entry.namespace && it.metadata.name() == entry.name
            };
            self.environments.iter().find(is_entrys).is_some_and(allows)
        };
        let entries: Vec<_> = managed_entries(app).filter(is_here).collect();
        entries.first()?;
        // A role for the whole app reaches into every environment of the portal, so each of them must allow that.
        let has_whole_app = namespace == self.portal.metadata.namespace()
            || (!self.has_unknown_environment && self.environments.iter().all(allows));
        let only_envs = (!has_whole_app).then(|| entries.iter().filter_map(|entry| entry.env.clone()).collect());
        let rows = PortalApp { only_envs, ..self.rows_of_spec(app, app_id) };

        // The ids of the app's rows change when somebody deletes it in the portal, and then its rows here are gone too.
        let row_ids: Vec<_> = entries.iter().map(|entry| entry.row_id).collect();
        let database = self.portal.status.as_ref().and_then(|status| status.common.database.as_ref());
        let database = database.map(|database| (&database.id, &database.last_restore));
        let request = app.metadata.annotation(keys::SYNC_ANNOTATION);
        let token_revision = (app.spec.wants_open_api_token(), token_secret.map(revision_of));
        let revision = digest(json!([rows, row_ids, database, request, token_revision]).to_string());

        let token = token_secret.and_then(|secret| Some(SecretData::of(secret).setting(keys::TOKEN).ok()?.to_owned()));
        let is_accepted = |entry: &&AppEnvironment| {
            entry.reason == reason::RECONCILED && entry.observed_generation == app.metadata.generation
        };
        let is_ready = entries.iter().any(is_accepted)
            && token.is_some() == app.spec.wants_open_api_token()
            && app.spec.suspend != Some(true);
        let entry =
            BatchEntry { namespace: namespace.into(), name: name.into(), revision, app: PortalApp { token, ..rows } };
        Some(DesiredRows { entry, is_ready })
    }

    fn rows_of_spec(&self, app: &ApolloApp, app_id: &str) -> PortalApp {
        let (spec, author) = (&app.spec, names::author(app.metadata.namespace(), app.metadata.name()));
        let (owner, organization) = (spec.owner.as_ref(), spec.organization.as_ref());
        let super_admin = self.portal.spec.auth.as_ref().and_then(|auth| auth.super_admins.as_ref()?.first());
        // Each column has the spec's value, and the default for a new app.
        let columns = [
            ("Name", spec.display_name.as_deref(), Some(app_id)),
            ("OwnerName", owner.map(|it| &*it.user), super_admin.map(String::as_str)),
            ("OwnerEmail", owner.and_then(|it| it.email.as_deref()), Some(AppOwner::UNKNOWN_EMAIL)),
            ("OrgId", organization.map(|it| &*it.id), Some(AppOrganization::DEFAULT)),
            ("OrgName", organization.map(AppOrganization::name), Some(AppOrganization::DEFAULT)),
        ];
        let pair = |column: &str, value: Option<&str>| Some((column.to_owned(), value?.to_owned()));
        let defined =
            spec.namespaces.iter().flatten().map(|it| (stored_namespace_name(&it.name), it.public == Some(true)));
        let namespaces = [(DEFAULT_NAMESPACE, false)].into_iter().chain(defined).map(|(name, is_public)| {
            PortalNamespace { name: name.into(), format: NamespaceFormat::of(name).name().into(), is_public }
        });
        PortalApp {
            app_id: app_id.into(),
            peer_prefix: names::AUTHOR_PREFIX.into(),
            adopts: spec.adopt == Some(true),
            columns: columns.iter().filter_map(|(column, value, _)| pair(column, *value)).collect(),
            default_columns: columns.iter().filter_map(|(column, _, default)| pair(column, *default)).collect(),
            namespaces: namespaces.collect(),
            associations: app
                .status
                .as_ref()
                .and_then(|status| status.associated_namespaces.clone())
                .unwrap_or_default(),
            consumer_id: format!("k8s-{app_id:.48}-{}", digest(format!("{author}/{app_id}"))),
            author,
            ..PortalApp::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;

    /// The environments in which an app of `namespace`, which has only `dev`, gets rights. `None` means the whole app.
    fn rights(namespace: &str, allowed_by: &[&str], has_unknown_environment: bool) -> Option<Option<Vec<String>>> {
        let environment = |name: &str| {
            let grant = json!({"namespaces": ["team"], "appIds": ["*"], "access": if allowed_by.contains(&name) { "Write" } else { "Read" }});
            from_value(
                json!({"metadata": {"name": name, "namespace": "ops"}, "spec": {"version": "2.5", "content": {"allow": [grant]}}}),
            )
        };
        let portal =
            from_value(json!({"metadata": {"name": "main", "namespace": "ops"}, "spec": {"version": "2.5"}})).unwrap();
        let view = PortalView {
            portal,
            environments: ["dev", "pro"].map(|it| environment(it).unwrap()).into(),
            has_unknown_environment,
        };
        let status: Value = json!({"environments": [{"name": "dev", "namespace": "ops", "env": "DEV", "rowId": 1}]});
        let app = json!({"metadata": {"name": "orders", "namespace": namespace}, "spec": {"apolloEnvRef": []}, "status": status});
        view.rows(&from_value(app).unwrap(), None).map(|rows| rows.entry.app.only_envs)
    }

    #[test]
    fn a_tenant_gets_no_right_in_an_environment_that_does_not_allow_it() {
        let only_dev = Some(Some(vec!["DEV".to_owned()]));
        assert_eq!(rights("team", &["dev", "pro"], false), Some(None));
        assert_eq!(rights("team", &["dev"], false), only_dev);
        assert_eq!(rights("team", &["dev", "pro"], true), only_dev);
        assert_eq!(rights("team", &["pro"], false), None);
        assert_eq!(rights("ops", &[], true), Some(None));
    }
}
