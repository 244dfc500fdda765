//! The `diff` command, which shows what config-operator would change in Apollo if some manifests were applied.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use anyhow::{Context, Result, bail};
use apollo_api::{
    ApolloApp, ApolloConfig, ApolloEnvironment, ConfigPolicy, ContentAccess, DEFAULT_CLUSTER, DEFAULT_NAMESPACE, reason,
};
use apollo_client::NamespacePath;
use config_operator::{
    SyncError,
    app::{self, DesiredApp},
    config::{self, DesiredConfig, ObservedNamespace, Record},
};
use kube::ResourceExt;

use super::{
    admin::{Admin, environment_of, environment_refs, get_environment},
    changes,
    secrets::looks_secret,
    sources::Sources,
};
use crate::{cli::DiffArgs, cluster::Cluster, console, inputs, object_ref::ObjectRef, render::parse, yaml};

struct Differ<'a> {
    cluster: &'a Cluster,
    shows_secrets: bool,
    apps: Vec<ApolloApp>,
    sources: Sources,
    admins: HashMap<String, Admin>,
    has_differences: bool,
}

/// Returns whether anything would change.
pub async fn diff(cluster: &Cluster, args: &DiffArgs) -> Result<bool> {
    let files = yaml::read_all(&args.filename)?;
    let (mut apps, mut configs) = (Vec::new(), Vec::<ApolloConfig>::new());
    for input in inputs::read_inputs(&files, &cluster.namespace)? {
        match ObjectRef::from_json(&input.json) {
            it if it.is::<ApolloApp>() => apps.push(parse::<ApolloApp>(&input.json).context(input.location)?),
            it if it.is::<ApolloConfig>() => configs.push(parse(&input.json).context(input.location)?),
            it => console::note(format!("notice: {it} changes no content of Apollo's. `kubectl diff` compares it.")),
        }
    }
    let sources = Sources::in_files(&files, &cluster.namespace)?;
    if apps.is_empty() && configs.is_empty() && sources.namespaces().next().is_none() {
        bail!("found no ApolloApp, ApolloConfig, ConfigMap or Secret");
    }
    // Applying a ConfigMap or a Secret also publishes the configs in the cluster that read it.
    for namespace in BTreeSet::from_iter(sources.namespaces()) {
        let mut live = cluster.list_custom::<ApolloConfig>(namespace, "").await?;
        live.retain(|it| {
            sources.are_used_by(it)
                && !configs.iter().any(|given| ObjectRef::from_obj(given) == ObjectRef::from_obj(it))
        });
        configs.extend(live);
    }

    let mut differ = Differ {
        cluster,
        shows_secrets: args.show_secrets,
        apps: apps.clone(),
        sources,
        admins: HashMap::new(),
        has_differences: false,
    };
    let mut errors = Vec::new();
    for app in &apps {
        errors.extend(differ.app(app).await.err().map(|error| format!("{}: {error:#}", ObjectRef::from_obj(app))));
    }
    for config in configs {
        let reference = ObjectRef::from_obj(&config);
        errors.extend(differ.config(config).await.err().map(|error| format!("{reference}: {error:#}")));
    }
    console::fail_if_any(errors).map(|()| differ.has_differences)
}

impl Differ<'_> {
    async fn app(&mut self, app: &ApolloApp) -> Result<()> {
        let (desired, title) = (DesiredApp::validate(app)?, ObjectRef::from_obj(app));
        if app.spec.suspend == Some(true) {
            console::note(format!("notice: {title} is suspended, so it changes nothing."));
            return Ok(());
        }
        for reference in environment_refs(app) {
            let admin = self.admin(get_environment(self.cluster, &reference).await?, app).await?;
            let observed = app::observe(admin, &desired).await?;
            let plan = app::plan(&desired, &observed)?;
            plan.obstacle.map_or(Ok(()), Err)?;
            let mut lines = changes::of_app(observed.app.as_ref(), &plan.steps);
            let key = app::key_change(admin, app, &desired, &observed).await?;
            lines.extend(key.map(|is_added| format!("{}access key", if is_added { '+' } else { '-' })));
            let place = format!("app {} in {}", desired.id, admin.env);
            self.print(&place, &title, &lines)?;
        }
        let live = self.cluster.get_custom::<ApolloApp>(&title.namespace, &title.name).await?;
        let wants_token = app.spec.wants_open_api_token();
        if wants_token != live.is_some_and(|live| live.spec.wants_open_api_token()) {
            let line = format!("{}Open API token", if wants_token { '+' } else { '-' });
            self.print(&format!("app {} in the portal", desired.id), &title, &[line])?;
        }
        Ok(())
    }

    async fn config(&mut self, mut config: ApolloConfig) -> Result<()> {
        let (cluster, title, app_name) = (self.cluster, ObjectRef::from_obj(&config), &config.spec.app_ref.name);
        let app = match self.apps.iter().find(|it| it.namespace() == config.namespace() && it.name_any() == *app_name) {
            Some(app) => app.clone(),
            None => {
                let live = cluster.get_custom(&title.namespace, app_name).await?;
                live.with_context(|| format!("ApolloApp {app_name} is neither in the files nor in the cluster"))?
            }
        };
        if [config.spec.suspend, app.spec.suspend].contains(&Some(true)) {
            console::note(format!("notice: {title} is suspended, so it changes nothing."));
            return Ok(());
        }
        let live = cluster.get_custom::<ApolloConfig>(&title.namespace, &title.name).await?;
        config.metadata.generation =
            live.as_ref().and_then(|it| Some(it.metadata.generation? + i64::from(it.spec != config.spec)));
        let content = self.sources.content(cluster, &config).await?;
        let environment = environment_of(cluster, &app, config.spec.env.as_deref()).await?;
        content.validate(config.spec.namespace_name(), environment.max_value_length())?;
        let desired = DesiredConfig::new(&config, app.app_id()?, content.values);
        let (will_exist, shows_secrets) = (self.will_exist(&app, &desired.path)?, self.shows_secrets);

        let admin = self.admin(environment, &app).await?;
        let record = Record::of(live.as_ref().and_then(|it| it.status.as_ref()), &admin.env, &desired.path);
        let observed = match config::observe(admin, &desired, &record).await {
            Err(SyncError::Problem(_)) if will_exist => ObservedNamespace::default(),
            other => other?,
        };
        let plan = config::plan(&desired, &record, &observed);
        // A key that leaves the release may have come from a Secret that the spec no longer names.
        let had_secrets =
            live.iter().flat_map(|it| it.spec.data_from.iter().flatten()).any(|it| it.secret_ref.is_some());
        let was_plain =
            |key: &str| live.as_ref().and_then(|it| it.spec.data.as_ref()).is_some_and(|data| data.contains_key(key));
        let may_be_secret = |key: &str| {
            content.secret_keys.contains(key) || (had_secrets && record.managed_keys.contains(key) && !was_plain(key))
        };
        let hides = |key: &str, value: &str| !shows_secrets && (may_be_secret(key) || looks_secret(key, value));
        let lines = changes::of_release(&desired.path.name, observed.published(), &plan.target, hides);
        let place = format!("{} in {}", desired.path, admin.env);
        match plan.obstacle {
            Some(problem) if problem.reason == reason::INVALID_CONTENT => return Err(problem.into()),
            Some(problem) => console::warn(format!("{title} would wait. {problem}")),
            None if desired.policy == ConfigPolicy::Observe && !lines.is_empty() => {
                console::note(format!("notice: {place} differs from {title}, whose policy Observe changes nothing."));
                return Ok(());
            }
            None => {}
        }
        self.print(&place, &title, &lines)
    }

    /// Whether applying the files would create a namespace that Apollo may not have yet.
    fn will_exist(&self, app: &ApolloApp, path: &NamespacePath) -> Result<bool> {
        let own = DesiredApp::validate(app)?;
        let others = self
            .apps
            .iter()
            .filter_map(|it| DesiredApp::validate(it).ok())
            .flat_map(|it| it.namespaces)
            .filter(|it| it.is_public);
        let has_cluster = path.cluster == DEFAULT_CLUSTER || own.clusters.contains(&path.cluster);
        Ok(has_cluster
            && (path.name == DEFAULT_NAMESPACE
                || own.namespaces.into_iter().chain(others).any(|it| it.name == path.name)))
    }

    /// Fails unless the environment lets the app's resource write.
    async fn admin(&mut self, environment: ApolloEnvironment, app: &ApolloApp) -> Result<&Admin> {
        let (reference, namespace) = (ObjectRef::from_obj(&environment), app.namespace().unwrap_or_default());
        if !environment.allows(&namespace, app.app_id()?, ContentAccess::Write) {
            bail!(
                "{}: the spec.content.allow of {reference} does not let namespace {namespace} write this app",
                reason::NOT_ALLOWED
            );
        }
        Ok(match self.admins.entry(reference.to_string()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Admin::connect(self.cluster, environment).await?),
        })
    }

    fn print(&mut self, place: &str, resource: &ObjectRef, lines: &[String]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.has_differences = true;
        console::print(format!("--- {place}\n+++ {resource}\n{}", lines.join("\n")))
    }
}
