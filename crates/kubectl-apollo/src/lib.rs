//! `kubectl apollo`: installs the operators, runs apps against Apollo, and shows what the operators do.
//!
//! Results go to standard output. Progress, notices and errors go to standard error.

mod backup;
mod cli;
mod cluster;
mod completion;
mod console;
mod content;
mod environments;
mod flag_values;
mod import;
mod inputs;
mod install;
mod kubeconfig;
mod lenient;
mod object_ref;
mod port_forward;
mod render;
mod resource;
mod run;
mod schema;
mod status;
mod storage;
mod suggest;
mod wait;
mod yaml;

use std::{ffi::OsString, process::ExitCode};

use anyhow::Result;
use clap::CommandFactory;

use crate::{
    cli::{Cli, Command},
    cluster::Cluster,
};

/// Returns the definition of every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    if completion::answer_kubectl() {
        return ExitCode::SUCCESS;
    }
    let words: Vec<_> = std::env::args_os().collect();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(dispatch(&words))) {
        Ok(code) => code,
        Err(error) => fail(&error, ExitCode::FAILURE),
    }
}

fn fail(error: &anyhow::Error, code: ExitCode) -> ExitCode {
    console::note(format!("error: {error:#}"));
    code
}

async fn dispatch(words: &[OsString]) -> Result<ExitCode> {
    if let Some((global, args)) = cli::as_backup_of_subcommands_name(words) {
        let cluster = Cluster::connect(&global).await?;
        if backup::has_source(&cluster, args.source()).await? {
            let name = args.source();
            console::note(format!(
                "Backing up the resource named {name}. For the command `backup {name}`, name the storage with \
                 --storage-of or -f."
            ));
            return backup::backup(&cluster, &args).await.map(|()| ExitCode::SUCCESS);
        }
    }
    let Cli { global, command } = Cli::from_words(words).unwrap_or_else(|error| error.exit());
    let connect = async || Cluster::connect(&global).await;
    let result = match command {
        Command::Init(args) => install::init(&connect().await?, global.namespace.as_deref(), &args).await,
        Command::Uninstall(args) => install::uninstall(&connect().await?, global.namespace.as_deref(), &args).await,
        Command::Run(args) => run::run(&global, &args).await,
        Command::Stop(args) => run::stop(&connect().await?, &args).await,
        Command::Status(args) => status::status(&connect().await?, &args).await,
        Command::Render(args) => render::render(&kubeconfig::offline_namespace(&global)?, &args),
        Command::Import(args) => import::import(&kubeconfig::offline_namespace(&global)?, &args),
        Command::Open(args) => port_forward::open(&connect().await?, &args).await,
        Command::Backup { args, storage: None } => backup::backup(&connect().await?, &args).await,
        Command::Backup { storage: Some(command), .. } => {
            storage::run(&connect().await?, global.namespace.as_deref(), &command).await
        }
        Command::Export(args) => content::export(&connect().await?, &args).await,
        Command::Diff(args) => {
            // As with `kubectl diff`, the code 1 means that there are differences, so an error needs another.
            let differs = async { content::diff(&connect().await?, &args).await }.await;
            return Ok(differs.map_or_else(|error| fail(&error, 2.into()), |differs| u8::from(differs).into()));
        }
        Command::Promote(args) => content::promote(&connect().await?, &args).await,
        Command::RestoreApp(args) => content::restore_app(&connect().await?, &args).await,
        Command::Completion { shell } => completion::print_script(shell),
    };
    result.map(|()| ExitCode::SUCCESS)
}
