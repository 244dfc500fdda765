//! The flags and variables that every controller takes.

use std::net::SocketAddr;

use clap::{Command, ValueEnum, value_parser};

/// Each setting is a flag or an environment variable. A variable prefixed with the controller's name, such as
/// `ENV_OPERATOR_LOG_LEVEL`, overrides the plain one, because OLM gives every controller of a bundle the same variables.
#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// Namespaces to watch, separated by commas [default: all]
    #[arg(long, env = "WATCH_NAMESPACES", value_delimiter = ',')]
    pub watch_namespaces: Vec<String>,
    /// The name of the Lease that the replicas of this controller compete for [default: the controller's name]
    #[arg(long, env = "LEASE_NAME")]
    pub lease_name: Option<String>,
    /// The namespace of the leader election Lease [default: the pod's own]
    #[arg(long, env = "LEASE_NAMESPACE")]
    pub lease_namespace: Option<String>,
    /// For how many seconds a leader that has stopped renewing the Lease keeps it
    #[arg(long, env = "LEASE_DURATION_SECONDS", default_value_t = 15, value_parser = value_parser!(u64).range(3..=3600))]
    pub lease_duration_seconds: u64,
    /// This process's name in the Lease and in Events [default: a random one]
    #[arg(long, env = "POD_NAME")]
    pub identity: Option<String>,
    /// How many resources are reconciled at once. Those that are created in a burst get an eighth of that
    #[arg(long, env = "CONCURRENCY", default_value_t = 16, value_parser = value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// Where /metrics, /healthz and /readyz are served [default: port 8080 of every address]
    #[arg(long, env = "HTTP_ADDRESS")]
    pub http_address: Option<SocketAddr>,
    /// A mirror of Docker Hub to pull the default images of the managed pods from
    #[arg(long, env = "IMAGE_MIRROR")]
    pub image_mirror: Option<String>,
    /// Who chooses the user and group ids of the pods that the controller creates
    #[arg(long, env = "POD_USER_IDS", value_enum, default_value_t = UserIds::Auto)]
    pub pod_user_ids: UserIds,
    /// The least severe level that is logged: error, warn, info, debug or trace
    #[arg(long, env = "LOG_LEVEL", default_value = "info")]
    pub log_level: tracing::Level,
    /// The format of the log
    #[arg(long, env = "LOG_FORMAT", value_enum, default_value_t = LogFormat::Json)]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum UserIds {
    /// The cluster chooses on OpenShift, and the controller chooses elsewhere
    Auto,
    /// The controller chooses
    Fixed,
    /// The cluster chooses
    Assigned,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum LogFormat {
    Json,
    Text,
}

impl Settings {
    /// Makes each argument of `command` read the controller's own variable where that is set.
    pub fn prefer_own_variables(command: Command, controller: &str) -> Command {
        let prefix = controller.to_ascii_uppercase().replace('-', "_");
        command.mut_args(|arg| match arg.get_env().map(|name| format!("{prefix}_{}", name.display())) {
            Some(own) if std::env::var_os(&own).is_some() => arg.env(own),
            _ => arg,
        })
    }

    /// Returns the namespaces to watch. An empty list means all of them, which OLM asks for with an empty variable.
    pub(crate) fn namespaces(&self) -> Vec<String> {
        let names = self.watch_namespaces.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
