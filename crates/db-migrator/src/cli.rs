//! The command line.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::{controller, name::NAME, worker};

#[derive(Parser)]
#[command(name = NAME, version, about)]
enum Command {
    #[command(flatten)]
    Schema(apollo_schema::cli::Command),
    /// Run the controller, which manages the databases of a cluster's environments and portals
    Controller(Box<controller::Settings>),
    /// Carry out the request of a migration Job
    #[command(hide = true)]
    Job { request: String },
    /// Carry out the request of a backup or restore Job
    #[command(hide = true)]
    Archive { request: String },
    /// Carry out the request of a purge Job
    #[command(hide = true)]
    PurgeJob { request: String },
    /// Carry out the request of a Job that writes apps to a portal's database
    #[command(hide = true)]
    PortalAppsJob { request: String },
    /// Keep the pod of `kubectl apollo backup list`, `download` or `upload` running while it is in use
    #[command(hide = true)]
    StorageWait,
    /// Carry out a request of `kubectl apollo backup list`, `download` or `upload`, read from standard input
    #[command(hide = true)]
    StorageServe,
}

/// Returns the definition of every command and flag.
pub fn command() -> clap::Command {
    Command::command()
}

pub fn main() -> ExitCode {
    let own_variables = |command| operator_kit::Settings::prefer_own_variables(command, NAME);
    let matches = command().mut_subcommand("controller", own_variables).get_matches();
    match Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Command::Schema(command) => block_on(apollo_schema::cli::run(command)),
        Command::Controller(settings) => controller::run(*settings),
        Command::Job { request } => block_on(worker::migration::run(&request)),
        Command::Archive { request } => block_on(worker::archive::run(&request)),
        Command::PurgeJob { request } => block_on(worker::purge::run(&request)),
        Command::PortalAppsJob { request } => block_on(worker::portal_apps::run(&request)),
        Command::StorageWait => block_on(worker::storage::wait()),
        Command::StorageServe => block_on(worker::storage::serve()),
    }
}

fn block_on(work: impl Future<Output = ExitCode>) -> ExitCode {
    // With one worker thread beside the main one, a backup can upload while it compresses.
    match tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build() {
        Ok(runtime) => {
            let code = runtime.block_on(work);
            // A name lookup that hangs must not keep the process alive.
            runtime.shutdown_background();
            code
        }
        Err(error) => {
            eprintln!("cannot start: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_command_line_is_well_formed() {
        super::command().debug_assert();
    }
}
