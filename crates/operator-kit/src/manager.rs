//! The life of a controller's process: it starts, stands by, leads and stops.

use std::{
    process::ExitCode,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, bail};
use clap::{Args, Command, FromArgMatches};
use futures::{FutureExt, channel::mpsc, future::join_all};
use k8s_openapi::api::coordination::v1::Lease;
use kube::{Client, client::ClientBuilder};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::{Notify, oneshot},
    task::JoinSet,
};
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    api::ApiServer,
    controller::Controller,
    lease::{Elector, Term},
    metrics::Metrics,
    object_ref::ObjectRef,
    platform::Platform,
    probes, queue,
    random::random_text,
    readiness::Readiness,
    reflector::Reflector,
    settings::{LogFormat, Settings, UserIds},
    shared::Shared,
};

/// How long the reconciliations under way get to finish at shutdown. Each is safe to cut short after any write.
const DRAIN: Duration = Duration::from_millis(750);

/// Parses the command line and runs the controller. It is the whole `main` of one that has no settings of its own.
pub fn main(controller: &Controller) -> ExitCode {
    let command = Settings::augment_args(Command::new(controller.name));
    let command = command.about(controller.summary).long_about(None).version(env!("CARGO_PKG_VERSION"));
    let matches = Settings::prefer_own_variables(command, controller.name).get_matches();
    run(controller, &Settings::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

/// Runs a controller, on a runtime of its own, until it is told to stop or loses its Lease.
pub fn run(controller: &Controller, settings: &Settings) -> ExitCode {
    start_logging(settings);
    // A controller mostly waits for the API server, so one thread is enough, and it takes the least memory.
    // Name lookups run on further threads, and a burst of them would otherwise start hundreds.
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(8).enable_all().build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(stand_by_and_lead(controller, settings))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn stand_by_and_lead(controller: &Controller, settings: &Settings) -> anyhow::Result<()> {
    let name = controller.name;
    let stop = stop_signal()?.shared();
    let metrics = Arc::new(Metrics::new(controller.product.name, name)?);
    let readiness = Arc::new(Readiness::new(settings.namespaces()));
    let mut tasks = JoinSet::new();
    tasks.spawn(probes::serve(probes::listen(settings.http_address).await?, metrics.clone(), readiness.clone()));

    let client = connect(metrics.clone()).await?;
    let lease_namespace = settings.lease_namespace.as_deref().unwrap_or(client.default_namespace());
    let elector = Elector {
        lease: ObjectRef::new::<Lease>(lease_namespace, settings.lease_name.as_deref().unwrap_or(name)),
        api: ApiServer::new(client.clone(), name),
        identity: settings.identity.clone().unwrap_or_else(|| format!("{name}-{}", random_text(8))),
        duration: Duration::from_secs(settings.lease_duration_seconds),
        term: Term::default(),
    };
    tracing::info!(version = env!("CARGO_PKG_VERSION"), lease = %elector.lease, identity = elector.identity, "standing by");
    // A standby reports itself ready, because OLM counts the operator healthy only when every replica is.
    let lease = tokio::select! {
        lease = elector.acquire(&readiness.is_lease_reachable) => lease,
        () = stop.clone() => return Ok(()),
    };
    tracing::info!(namespaces = ?settings.namespaces(), "leading");
    metrics.leader.set(1);

    let lead = async {
        let (queue, requests) = mpsc::unbounded();
        let shared = Arc::new(Shared {
            product: controller.product,
            api: elector.api.clone(),
            identity: elector.identity.clone(),
            namespaces: settings.namespaces(),
            platform: platform(&client, settings).await?,
            watches: controller.watches.clone(),
            reconciled_types: controller.reconciled_types().collect(),
            metrics,
            readiness,
            term: elector.term.clone(),
            queue,
            worker_freed: Notify::new(),
            cache: Mutex::default(),
        });
        // Watching starts only now, so that a new leader sees all that the last one wrote.
        start_watches(&shared, &client, &mut tasks).await;
        tokio::select! {
            () = queue::run(shared, &controller.reconcilers, requests, settings.concurrency.into(), stop.clone()) => anyhow::Ok(()),
            ended = tasks.join_next() => bail!("a watch or the HTTP server ended: {ended:?}"),
        }
    };
    let result = tokio::select! {
        biased;
        () = elector.hold(lease) => bail!("lost {}; stopping, so that another copy can lead", elector.lease),
        result = lead => result,
        () = stop.clone().then(|()| tokio::time::sleep(DRAIN)) => Ok(()),
    };
    elector.release().await;
    tracing::info!("stopped");
    result
}

/// Returns once every watch has listed what there is.
async fn start_watches(shared: &Arc<Shared>, client: &Client, tasks: &mut JoinSet<()>) {
    let scopes = match shared.namespaces.as_slice() {
        [] => vec![None],
        namespaces => namespaces.iter().cloned().map(Some).collect(),
    };
    let mut synced = Vec::new();
    for watch in &shared.watches {
        for namespace in &scopes {
            let (sender, receiver) = oneshot::channel();
            tasks.spawn(Reflector::new(watch.clone(), shared.clone(), namespace.clone()).run(client.clone(), sender));
            synced.push(receiver);
        }
    }
    join_all(synced).await;
    for type_ in &shared.reconciled_types {
        if shared.cache().unserved.contains(type_) {
            tracing::warn!(kind = type_.kind(), "this kind's CRD is not installed; waiting for it");
        }
        // Series that start at zero let rate() see the first error.
        for result in queue::RESULTS {
            shared.metrics.reconciles.with_label_values(&[type_.kind(), result]);
        }
    }
}

async fn connect(metrics: Arc<Metrics>) -> anyhow::Result<Client> {
    let config = kube::Config::infer().await.context("no cluster to talk to: set KUBECONFIG, or run in a pod")?;
    let counted = tower::util::MapRequestLayer::new(move |request: http::Request<kube::client::Body>| {
        metrics.count_request(&request);
        request
    });
    Ok(ClientBuilder::try_from(config)?.with_layer(&counted).build())
}

async fn platform(client: &Client, settings: &Settings) -> anyhow::Result<Platform> {
    let assigns_user_ids = match settings.pod_user_ids {
        UserIds::Fixed => false,
        UserIds::Assigned => true,
        UserIds::Auto => {
            let groups = client.list_api_groups().await.context("cannot list the cluster's API groups")?.groups;
            groups.iter().any(|group| group.name == "security.openshift.io")
        }
    };
    let variables =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Ok(Platform {
        image_mirror: settings.image_mirror.clone(),
        related_images: Platform::related_images(variables),
        assigns_user_ids,
        own_namespace: Some(client.default_namespace().into()),
    })
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn start_logging(settings: &Settings) {
    // kube's own logs are off. They may contain the bodies of Secrets, and they repeat errors that we report anyway.
    let quiet = ["kube_client", "kube_runtime"].map(|target| (target, tracing::level_filters::LevelFilter::OFF));
    let registry =
        tracing_subscriber::registry().with(Targets::new().with_default(settings.log_level).with_targets(quiet));
    let layer = tracing_subscriber::fmt::layer().with_ansi(false);
    match settings.log_format {
        LogFormat::Json => registry.with(layer.json().flatten_event(true).with_span_list(false)).init(),
        LogFormat::Text => registry.with(layer).init(),
    }
}
