//! The `inspect`, `plan`, `apply`, `verify` and `purge` commands, which a program adds to its own command line.

mod exit_code;
mod json;
mod report;

use std::{io::Write, pin::Pin, process::ExitCode, time::Duration};

use clap::{Args, Subcommand, ValueEnum, value_parser};

use self::{exit_code::FAILED, report::Report};
use crate::{
    ApplyOptions, Database, DatabaseKind, DatabaseState, Error, MigrationPhase, Progress, PurgeOptions, PurgePolicy,
    ReleaseLine, Result, Settings, Target,
    portal::{self, AdminPassword},
    records,
    settings::clean,
};

const HELP: &str = "\
The connection is set by the environment variables MYSQL_HOST, MYSQL_PORT (default 3306), MYSQL_USER, MYSQL_PASSWORD,
MYSQL_DATABASE (default ApolloConfigDB or ApolloPortalDB), MYSQL_TLS_MODE (Disabled, Preferred, Required, VerifyCA or
VerifyIdentity), MYSQL_TLS_CA_FILE and MYSQL_SILENCE_TIMEOUT (the seconds after which a server that answers no ping is
given up, default 60).

The exit status is 0 on success, 1 on failure and 2 on incorrect usage. It is 3 if the database has a problem that a
person must solve, or if its schema differs from what the version needs.";

#[derive(Clone, Debug, Subcommand)]
pub enum Command {
    /// Identify a database and show which Apollo versions can run on it
    #[command(after_help = HELP)]
    Inspect {
        /// The kind of database to expect
        #[arg(long)]
        kind: Option<DatabaseKind>,
        /// Also check the database against this Apollo version, and list the pending steps
        #[arg(long, value_name = "VERSION", requires = "kind", value_parser = version)]
        to: Option<ReleaseLine>,
        /// The format of the result
        #[arg(long, short, default_value = "text")]
        output: Output,
    },
    /// Check the data and print the SQL that would install or upgrade the schema
    #[command(after_help = HELP)]
    Plan {
        #[command(flatten)]
        args: TargetArgs,
        /// Print only this phase [default: expand, then contract]
        #[arg(long)]
        phase: Option<MigrationPhase>,
    },
    /// Install or upgrade the schema
    ///
    /// A new portal's first password is APOLLO_ADMIN_PASSWORD. Without it, one is generated and printed once.
    #[command(after_help = HELP)]
    Apply {
        #[command(flatten)]
        args: TargetArgs,
        /// The phase to run
        #[arg(long, default_value = "expand")]
        phase: MigrationPhase,
        /// How long to wait for another migration or a backup, and for each table that a transaction holds
        #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
        wait: u64,
    },
    /// Check that both phases of the migration to an Apollo version are done
    #[command(after_help = HELP)]
    Verify {
        #[command(flatten)]
        args: TargetArgs,
    },
    /// Delete old releases, commits, audit rows and client addresses for good. Take a backup first
    #[command(after_help = HELP)]
    Purge(PurgeArgs),
}

#[derive(Clone, Debug, Args)]
pub struct PurgeArgs {
    /// The kind of database
    #[arg(long)]
    kind: DatabaseKind,
    /// Keep the rows that were written within this many days, from 0 to 36500
    #[arg(long, value_name = "DAYS", default_value_t = 180, value_parser = value_parser!(u32).range(..=36500))]
    keep_days: u32,
    /// Keep this many releases of each namespace, whatever their age, from 2 to 100000
    #[arg(long, value_name = "COUNT", default_value_t = 20, value_parser = value_parser!(u32).range(2..=100_000))]
    keep_releases: u32,
    /// Only report the rows and bytes that would be deleted
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for a migration or a backup, and for rows that a transaction holds
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    wait: u64,
    /// The format of the result
    #[arg(long, short, default_value = "text")]
    output: Output,
}

#[derive(Clone, Debug, Args)]
pub struct TargetArgs {
    /// The kind of database
    #[arg(long)]
    kind: DatabaseKind,
    /// The Apollo version, such as 2.5.2
    #[arg(long, value_name = "VERSION", value_parser = version)]
    to: ReleaseLine,
    /// Leave out the changes that would block the writers of a large table
    #[arg(long)]
    online: bool,
    /// The format of the result
    #[arg(long, short, default_value = "text")]
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Output {
    Text,
    Json,
}

fn version(text: &str) -> Result<ReleaseLine> {
    Target::new(DatabaseKind::Config, text.parse()?).map(Target::line)
}

/// The source of a command's environment variables and the destination of its progress. Tests supply their own.
pub struct Console<'a> {
    pub variable: &'a (dyn Fn(&str) -> Option<String> + Sync),
    /// Receives one line of progress, or one error.
    pub log: &'a (dyn Fn(&str) + Sync),
}

/// Runs a command with the process's environment. The result goes to standard output, and progress to standard error.
pub async fn run(command: Command) -> ExitCode {
    // A closed terminal must not stop an upgrade.
    let log = |line: &str| drop(writeln!(std::io::stderr(), "{line}"));
    let (code, result) = execute(&command, &Console { variable: &|name| std::env::var(name).ok(), log: &log }).await;
    let mut stdout = std::io::stdout();
    match stdout.write_all(result.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            log(&format!("error: cannot write the result: {error}"));
            ExitCode::from(FAILED)
        }
        _ => ExitCode::from(code),
    }
}

/// Runs a command, and returns its exit status and the text for standard output.
pub async fn execute(command: &Command, console: &Console<'_>) -> (u8, String) {
    let (kind, output) = match command {
        Command::Inspect { kind, output, .. } => (*kind, *output),
        Command::Purge(args) => (Some(args.kind), args.output),
        Command::Plan { args, .. } | Command::Apply { args, .. } | Command::Verify { args } => {
            (Some(args.kind), args.output)
        }
    };
    let report = match connect_and_run(command, kind, output, console).await {
        Ok(report) => report,
        Err(Error::Blocked(problems)) => report::blocked(&problems),
        Err(error) => {
            if output == Output::Text {
                (console.log)(&format!("error: {error}"));
            }
            report::failure(&error)
        }
    };
    match output {
        Output::Text => (report.code, report.text),
        Output::Json => (report.code, format!("{:#}\n", report.json)),
    }
}

async fn connect_and_run(
    command: &Command,
    kind: Option<DatabaseKind>,
    output: Output,
    console: &Console<'_>,
) -> Result<Report> {
    let settings = Settings::from_variables(&|name| {
        let default = kind.filter(|_| name == "MYSQL_DATABASE").map(|kind| kind.default_database().to_owned());
        clean((console.variable)(name)).or(default)
    })?;
    let mut db = Database::connect(&settings).await?;
    let watchdog = db.watchdog();
    // Without the box, the compiler puts a second copy of the whole engine into db-migrator.
    let work: Pin<Box<dyn Future<Output = _> + Send>> = Box::pin(async {
        match command {
            Command::Inspect { kind, to, .. } => inspect(&mut db, *kind, *to).await,
            Command::Plan { args, phase } => args.plan(&mut db).await.map(|plan| report::plan(&plan, *phase)),
            Command::Verify { args } => args.plan(&mut db).await.map(|plan| report::verification(&plan)),
            Command::Purge(args) => purge(&mut db, args, console).await,
            Command::Apply { args, phase, wait } => {
                let options = ApplyOptions { wait: Duration::from_secs(*wait), ..ApplyOptions::new(*phase) };
                apply(&mut db, args, options, output, console).await
            }
        }
    });
    let report = watchdog.guard(work).await;
    db.close().await;
    report
}

impl TargetArgs {
    async fn plan(&self, db: &mut Database) -> Result<crate::MigrationPlan> {
        crate::plan(db, self.target()?).await
    }

    fn target(&self) -> Result<Target> {
        Ok(Target::new(self.kind, self.to)?.with_online(self.online))
    }
}

async fn inspect(db: &mut Database, kind: Option<DatabaseKind>, to: Option<ReleaseLine>) -> Result<Report> {
    let plan = match kind.zip(to) {
        Some((kind, line)) => Some(crate::plan(db, Target::new(kind, line)?).await?),
        None => None,
    };
    let inspection = match (&plan, kind) {
        (Some(plan), _) => plan.inspection.clone(),
        (None, Some(kind)) => crate::inspect_as(db, kind).await?,
        (None, None) => crate::inspect(db).await?,
    };
    let is_usable = inspection.compatible.is_some();
    let well_known_password =
        is_usable && inspection.kind == Some(DatabaseKind::Portal) && portal::has_well_known_password(db).await?;
    let history = if inspection.state == DatabaseState::Newer { Vec::new() } else { records::history(db, 10).await? };
    Ok(report::inspection(&inspection, kind, plan.as_ref(), well_known_password, &history))
}

async fn apply(
    db: &mut Database,
    args: &TargetArgs,
    mut options: ApplyOptions,
    output: Output,
    console: &Console<'_>,
) -> Result<Report> {
    let on_progress = |progress: &Progress| log_progress(console, output, progress);
    if args.kind == DatabaseKind::Portal {
        let given = clean((console.variable)("APOLLO_ADMIN_PASSWORD"));
        options.admin_password = given.as_deref().map(AdminPassword::new).transpose()?;
    }
    let applied = crate::apply(db, args.target()?, &options, &on_progress).await?;

    // The password is generated last, so that a failed install never sets a password that was not printed.
    let mut generated = None;
    if args.kind == DatabaseKind::Portal && portal::admin_is_locked(db).await? {
        let password = portal::generate_password();
        generated = portal::unlock_admin(db, &AdminPassword::new(&password)?).await?.then_some(password);
    }
    Ok(report::applied(&applied, generated.as_deref()))
}

async fn purge(db: &mut Database, args: &PurgeArgs, console: &Console<'_>) -> Result<Report> {
    let policy = PurgePolicy { keep_days: args.keep_days, keep_releases: args.keep_releases, dry_run: args.dry_run };
    let options = PurgeOptions { kind: args.kind, policy, backed_up: None, wait: Duration::from_secs(args.wait) };
    let tables = crate::purge(db, &options, &|progress| log_progress(console, args.output, progress)).await?;
    Ok(report::purged(&tables, args.dry_run))
}

fn log_progress(console: &Console, output: Output, progress: &Progress) {
    match (output, progress) {
        (Output::Json, _) => (console.log)(&serde_json::json!(progress).to_string()),
        (Output::Text, Progress::Finished { milliseconds: ..1000, .. }) => {}
        (Output::Text, _) => (console.log)(&progress.to_string()),
    }
}
