//! The controller's settings, and the declaration of what it reconciles, owns and watches.

use std::{process::ExitCode, sync::Arc, time::Duration};

use apollo_api::{ApolloApp, ApolloConfig, ApolloConfigMirror, ApolloEnvironment};
use apollo_workload::APOLLO;
use clap::{CommandFactory, FromArgMatches, Parser, value_parser};
use k8s_openapi::api::core::v1::{ConfigMap, Service};
use operator_kit::{Controller, Watch};

use crate::{app, claim, config, environment::ENV_OPERATOR, mirror, name::NAME, state::ControllerState};

const DEFAULT_SYNC_SECONDS: u64 = 60;

#[derive(Parser)]
#[command(name = NAME, version, about, long_about = None)]
#[group(skip)]
struct Settings {
    /// The most seconds that pass before an app or a config is compared with Apollo again
    #[arg(long, env = "SYNC_PERIOD_SECONDS", default_value_t = DEFAULT_SYNC_SECONDS)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    sync_period_seconds: u64,
    #[command(flatten)]
    common: CommonSettings,
}

type CommonSettings = operator_kit::Settings;

/// Returns the definition of every flag.
pub fn command() -> clap::Command {
    Settings::command()
}

pub fn main() -> ExitCode {
    let matches = CommonSettings::prefer_own_variables(command(), NAME).get_matches();
    let settings = Settings::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // Each mirror keeps a connection open, and containerd 2 starts a container with room for 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        eprintln!("cannot raise the limit on open files: {error}");
    }
    operator_kit::run(&declare(settings.sync_period_seconds), &settings.common)
}

/// Returns the controller's declaration, for generating its RBAC rules and for tests against a fake cluster.
pub fn controller() -> Controller {
    declare(DEFAULT_SYNC_SECONDS)
}

fn declare(sync_period_seconds: u64) -> Controller {
    let state = Arc::new(ControllerState::new(Duration::from_secs(sync_period_seconds)));
    let (for_apps, for_configs) = (state.clone(), state.clone());
    let configs = "Reads the content to publish.";
    let config_maps = "Reads the ConfigMaps that `dataFrom` names, and fills those of mirrors.";
    Controller::new(&APOLLO, NAME, env!("CARGO_PKG_DESCRIPTION"))
        .reconciles::<ApolloApp, _>("Reads the apps to create.", move |it| app::reconcile(it, for_apps.clone()))
        .indexes::<ApolloApp, _>(|app| Vec::from_iter(claim::app_key(&app)))
        .reconciles::<ApolloConfig, _>(configs, move |it| config::reconcile(it, for_configs.clone()))
        .watches(Watch::mapped(configs, app::associating_app))
        .indexes::<ApolloConfig, _>(|config| vec![claim::config_key(&config)])
        .reconciles::<ApolloConfigMirror, _>("Reads what to mirror.", move |it| mirror::reconcile(it, state.clone()))
        .watches(Watch::all::<ApolloEnvironment>("Sees whom each environment allows to manage or mirror its apps."))
        .watches(Watch::managed_by::<Service>(
            ENV_OPERATOR,
            "Checks that a Service is env-operator's before it calls it.",
        ))
        .watches(Watch::caching_labelled::<ConfigMap>(config_maps).only_metadata())
        .owns::<ConfigMap>(config_maps)
}
