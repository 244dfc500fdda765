//! The `run` and `stop` commands, which run the apps of a template against Apollo and remove them again.

mod apollo_apps;
mod environment;
mod folder;
mod inventory;
mod logs;
mod objects;
mod template;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Namespace;
use kube::core::ObjectMeta;
use serde_json::{Value, to_value};

use self::{
    apollo_apps::ApolloApps,
    folder::{Folder, SourcedObject},
    inventory::{Inventory, RUN_LABEL},
    template::{App, Template},
};
use crate::{
    cli::{KubeconfigArgs, RunArgs, StopArgs},
    cluster::{ApiError, Cluster, ignore_forbidden},
    console,
    object_ref::ObjectRef,
    resource::AnyResource,
    wait,
};

pub async fn run(kubeconfig: &KubeconfigArgs, args: &RunArgs) -> Result<()> {
    let path = template::locate(&args.filename)?;
    let Template { apps, unused } = Template::read(&path)?;
    if !unused.is_empty() {
        let fields = Vec::from_iter(unused).join(", ");
        console::note(format!("notice: these fields of {} have no effect here: {fields}.", path.display()));
    }
    let cluster = &Cluster::connect(kubeconfig).await?;
    let inventory = Inventory::new(cluster, &path)?;
    let (folders, desired) = desired_objects(cluster, &inventory, &apps).await?;
    let objects = validate(cluster, &inventory, desired).await?;
    if args.dry_run {
        return console::print_objects(&objects, args.output);
    }
    folders.iter().try_for_each(Folder::write)?;
    let timeout = args.wait.timeout;
    let stop_command = format!("kubectl apollo stop -f {} -n {}", args.filename.display(), cluster.namespace);
    let left_running = || format!("what was applied stays until you run `{stop_command}`");
    if args.detach {
        apply(cluster, &inventory, &objects).await.with_context(left_running)?;
        apollo_apps::wait_for(cluster, &objects).await;
        for app in &apps {
            wait::for_deployment(cluster, &cluster.namespace, &app.name, timeout).await.with_context(left_running)?;
        }
        return console::print(format!("The apps are ready. To remove them:\n  {stop_command}"));
    }
    let interruption = console::shutdown_signal()?;
    apply(cluster, &inventory, &objects).await.with_context(left_running)?;
    console::note("Streaming logs. Ctrl-C removes the apps.");
    tokio::select! {
        () = async { apollo_apps::wait_for(cluster, &objects).await; logs::stream(cluster, &inventory, &apps).await } => {}
        () = interruption => {}
    }
    let second_interruption = console::shutdown_signal()?;
    tokio::select! {
        stopped = inventory.stop(timeout) => stopped.map(|_| console::note("The apps are stopped.")),
        () = second_interruption => bail!("interrupted again; `{stop_command}` removes what is left"),
    }
}

pub async fn stop(cluster: &Cluster, args: &StopArgs) -> Result<()> {
    // The template may have been deleted since, so every file that `-f` could have meant is tried.
    let path = &args.filename;
    let candidates = template::locate(path).map_or_else(
        |_| template::FILE_NAMES.iter().map(|name| path.join(name)).chain([path.clone()]).collect(),
        |found| vec![found],
    );
    for template in candidates {
        if Inventory::new(cluster, &template)?.stop(args.wait.timeout).await? {
            return console::print("The apps are stopped.");
        }
    }
    template::locate(path)?;
    console::print(format!("Nothing of {} is running in namespace {}.", path.display(), cluster.namespace))
}

/// Returns the folders to write and all the objects to apply. The user's objects come first, because the apps may
/// need them.
async fn desired_objects(
    cluster: &Cluster,
    inventory: &Inventory<'_>,
    apps: &[App],
) -> Result<(Vec<Folder>, Vec<SourcedObject>)> {
    let namespace = ignore_forbidden(cluster.get_namespace(&cluster.namespace).await)?.unwrap_or_else(|| Namespace {
        metadata: ObjectMeta { name: Some(cluster.namespace.clone()), ..ObjectMeta::default() },
        ..Namespace::default()
    });
    let mut folders: BTreeMap<_, _> = apps.iter().map(|app| (&app.folder, Folder::new(&app.folder))).collect();
    let mut desired = Vec::new();
    for folder in folders.values() {
        desired.extend(folder.user_objects()?);
    }
    desired.sort_by_key(|it| !ObjectRef::from_json(&it.object).is::<Namespace>());
    let mut apollo_apps = ApolloApps::observe(cluster, inventory, &desired).await?;
    for app in apps {
        let environment = environment::find(cluster, app).await?;
        console::note(format!("{} reads {}.", app.id, ObjectRef::from_obj(&environment)));
        if let Some(state) = wait::check_resource(&AnyResource::Environment(environment.clone().into())) {
            console::warn(format!("That environment is not ready. {}", state.cause()));
        }
        let service = objects::service(app, &cluster.namespace, &inventory.id).map(to_value).transpose()?;
        let client_secret = apollo_apps.as_mut().and_then(|it| it.add(&cluster.namespace, app, &environment));
        let mut deployment = objects::deployment(app, &environment, &namespace, &inventory.id);
        client_secret.into_iter().for_each(|secret| objects::load_secret(&mut deployment, secret));
        let deployment = to_value(deployment)?;
        for object in service.into_iter().chain([deployment]) {
            folders.entry(&app.folder).and_modify(|folder| folder.generated.push(object.clone()));
            desired.push(SourcedObject { location: app.location.clone(), object });
        }
    }
    folders.values().try_for_each(Folder::require_free_names)?;
    if let Some(apollo_apps) = apollo_apps {
        desired.extend(apollo_apps.into_objects(inventory).await?);
    }
    Ok((folders.into_values().collect(), desired))
}

/// Gives each object its namespace and the run's label, and checks that it can be applied.
async fn validate(cluster: &Cluster, inventory: &Inventory<'_>, desired: Vec<SourcedObject>) -> Result<Vec<Value>> {
    let (mut checked, mut errors) = (Vec::<(ObjectRef, SourcedObject)>::new(), Vec::new());
    for SourcedObject { location, mut object } in desired {
        let mut reference = ObjectRef::from_json(&object);
        let types = &reference.types;
        let Some(is_namespaced) = cluster.is_namespaced(types).await.context(location.clone())? else {
            errors.push(format!("{location}: the cluster has no kind {} in {}", types.kind, types.api_version));
            continue;
        };
        if !is_namespaced {
            reference.namespace.clear();
        } else if reference.namespace.is_empty() {
            reference.namespace.clone_from(&cluster.namespace);
        }
        let metadata = &mut object["metadata"];
        metadata["namespace"] = reference.namespace.as_str().into();
        metadata["labels"][RUN_LABEL] = inventory.id.as_str().into();
        match checked.iter().find(|(first, _)| first.is_same_object(&reference)) {
            Some((_, first)) if first.object == object => {}
            Some((_, first)) => errors.push(format!("{location}: {reference} is also given at {}", first.location)),
            None => {
                // A dry run cannot succeed in a namespace that this run has yet to create.
                let namespace = ObjectRef::cluster_scoped::<Namespace>(&reference.namespace);
                let creates_namespace = checked.iter().any(|(earlier, _)| *earlier == namespace);
                if let Err(error) = inventory.dry_run(&reference, &object).await
                    && !(creates_namespace && ApiError::has_code(&error, ApiError::NOT_FOUND))
                {
                    errors.push(format!("{location}: {error:#}"));
                }
                checked.push((reference, SourcedObject { location, object }));
            }
        }
    }
    console::fail_if_any(errors).map(|()| checked.into_iter().map(|(_, it)| it.object).collect())
}

/// Applies the objects, and prunes those that only an earlier run had. The objects are added to the inventory before
/// they are applied, so that `stop` finds them even if this process crashes.
async fn apply(cluster: &Cluster, inventory: &Inventory<'_>, objects: &[Value]) -> Result<()> {
    let desired: Vec<_> = objects.iter().map(ObjectRef::from_json).collect();
    let mut stale = inventory.read().await?.unwrap_or_default();
    stale.retain(|old| desired.iter().all(|new| !new.is_same_object(old)));
    inventory.write(&[stale.as_slice(), &desired].concat()).await?;
    for (object, reference) in objects.iter().zip(&desired) {
        cluster.apply(object).await.with_context(|| format!("cannot apply {reference}"))?;
        console::note(format!("Applied {reference}."));
    }
    if !stale.is_empty() {
        inventory.prune(&stale).await?;
        inventory.write(&desired).await?;
    }
    Ok(())
}
