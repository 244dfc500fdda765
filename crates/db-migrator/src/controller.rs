//! The controller's settings, and the declaration of what it reconciles, owns and watches.

use std::{process::ExitCode, sync::Arc, time::Duration};

use apollo_api::{ApolloApp, ApolloBackup, ApolloEnvironment, ApolloPortal, text};
use apollo_workload::APOLLO;
use clap::value_parser;
use k8s_openapi::api::{
    apps::v1::StatefulSet,
    batch::v1::Job,
    core::v1::{ConfigMap, PersistentVolumeClaim, Pod, Service},
};
use operator_kit::{Controller, Rule, Watch};

use crate::{
    backup,
    batch_results::BatchResults,
    database::{self, MigrationJob},
    job::{runner::JobKind, slots::Slots},
    name::NAME,
    portal_apps,
    state::ControllerState,
};

const CLUSTER_CA: &str = "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt";
/// The cluster's name when the process runs outside a pod, and so has no CA certificate to derive one from.
const LOCAL_CLUSTER: &str = "local";
const DEFAULT_MAX_JOBS: u16 = 16;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Settings {
    /// The image that Jobs run, which must be this program's own
    #[arg(long, env = "RELATED_IMAGE_DB_MIGRATOR", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    job_image: String,
    /// How many migration and backup Jobs run at once. Retries and backups together get at most half of them
    #[arg(long, env = "MAX_JOBS", default_value_t = DEFAULT_MAX_JOBS, value_parser = value_parser!(u16).range(1..))]
    max_jobs: u16,
    /// This cluster's name in a database's list of its users [default: a digest of the cluster's CA certificate]
    #[arg(long, env = "CLUSTER_NAME", value_parser = cluster_name)]
    cluster_name: Option<String>,
    #[command(flatten)]
    common: operator_kit::Settings,
}

fn cluster_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if is_plain && name.len() <= 63 { Ok(name.to_owned()) } else { Err("use up to 63 letters, digits and ._-") }
}

pub fn run(settings: Settings) -> ExitCode {
    let by_ca = || std::fs::read(CLUSTER_CA).map_or(LOCAL_CLUSTER.to_owned(), text::digest);
    let cluster = settings.cluster_name.filter(|name| !name.is_empty()).unwrap_or_else(by_ca);
    operator_kit::run(&declare(settings.job_image, cluster, settings.max_jobs), &settings.common)
}

/// Returns the controller's declaration, for generating its RBAC rules and for tests against a fake cluster. Its Jobs
/// run an image named `db-migrator`, and it calls its cluster `local`.
pub fn controller() -> Controller {
    declare(NAME.into(), LOCAL_CLUSTER.into(), DEFAULT_MAX_JOBS)
}

fn declare(job_image: String, cluster: String, max_jobs: u16) -> Controller {
    let slots = Slots::new(max_jobs.into(), MigrationJob::ANNOTATION);
    let state = Arc::new(ControllerState { job_image, cluster, slots, batches: BatchResults::default() });
    let reconcile_database = {
        let state = state.clone();
        move |context| database::reconcile(context, state.clone())
    };
    let reconcile_app = {
        let state = state.clone();
        move |context| portal_apps::reconcile_app(context, state.clone())
    };
    let apps = "Writes each app to the databases of its portals.";
    let databases = "Reads which database and which version the spec asks for.";
    let backups = "Takes backups on request, on schedule and before upgrades, and prunes them.";
    let logs = "Reads a plan or a report that is too long for a Job's termination message.";
    let claims = "Creates and grows the embedded MySQL's volume, and notices when a claim with backups is lost. It \
                  deletes only a claim that never got a volume.";
    Controller::new(&APOLLO, NAME, env!("CARGO_PKG_DESCRIPTION"))
        .reconciles::<ApolloEnvironment, _>(databases, reconcile_database.clone())
        .reconciles::<ApolloPortal, _>(databases, reconcile_database)
        .indexes::<ApolloEnvironment, _>(database::twins::index)
        .indexes::<ApolloPortal, _>(database::twins::index)
        .indexes::<ApolloPortal, _>(portal_apps::index_portal)
        .reconciles::<ApolloApp, _>(apps, reconcile_app)
        // Every change to an app reconciles its portals, so bursts of them are gathered.
        .watches(Watch::all::<ApolloApp>(apps).debounced(Duration::from_millis(500)))
        .indexes::<ApolloApp, _>(portal_apps::index_app)
        .reconciles::<ApolloBackup, _>(backups, move |context| backup::reconcile(context, state.clone()))
        .watches(Watch::mapped(backups, |backup: ApolloBackup| vec![backup::object::source_of(&backup)]))
        .owns::<ApolloBackup>(backups)
        .owns::<Job>("Does all work on a database in Jobs.")
        .watches(Watch::labelled::<Pod>("Reads the verdicts of Jobs, and sees why a pod does not start."))
        .needs(Rule::subresource::<Pod>("log", &["get"], logs))
        .owns::<ConfigMap>("Publishes the SQL to review, and the full list of problems that block an upgrade.")
        .owns::<StatefulSet>("Runs the embedded MySQL.")
        .owns::<Service>("Gives the embedded MySQL its address.")
        .watches(Watch::caching_labelled::<PersistentVolumeClaim>(claims))
        .owns::<PersistentVolumeClaim>(claims)
}
