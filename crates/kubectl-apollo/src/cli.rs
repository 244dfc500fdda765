//! The commands and their flags.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use apollo_api::{ConfigPolicy, Version};
use clap::{
    Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint, error::ErrorKind,
    parser::ValueSource,
};
use operator_kit::UserIds;

use crate::flag_values::{dns_label, duration, image, policy, registry, version};

/// Install the Apollo operators, run apps against Apollo, and see what the operators do.
#[derive(Parser)]
#[command(name = "kubectl-apollo", bin_name = "kubectl apollo", version)]
pub struct Cli {
    #[command(flatten)]
    pub global: KubeconfigArgs,
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// Parses a command line. It refuses a flag of `backup` before a subcommand of `backup`, which would ignore it.
    pub fn from_words(words: &[OsString]) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let matches = command.try_get_matches_from_mut(words)?;
        if let Some(backup) = matches.subcommand_matches("backup")
            && let Some(subcommand) = backup.subcommand_name()
        {
            let own = BackupArgs::augment_args(clap::Command::new("backup"));
            if own
                .get_arguments()
                .any(|arg| backup.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine))
            {
                let message = format!("put `{subcommand}` right after `backup`, and its arguments after that");
                return Err(command.error(ErrorKind::ArgumentConflict, message));
            }
        }
        Self::from_arg_matches(&matches)
    }
}

/// Reads a command line as a request to back up a resource that has the name of a subcommand of `backup`, such as
/// `list`. The first release had no such subcommands, and every line that it accepted keeps its meaning.
pub fn as_backup_of_subcommands_name(words: &[OsString]) -> Option<(KubeconfigArgs, BackupArgs)> {
    let backup = BackupArgs::augment_args(clap::Command::new("backup"));
    let root = KubeconfigArgs::augment_args(clap::Command::new("kubectl-apollo")).subcommand(backup);
    let matches = root.try_get_matches_from(words).ok()?;
    let args = BackupArgs::from_arg_matches(matches.subcommand_matches("backup")?).ok()?;
    let global = KubeconfigArgs::from_arg_matches(&matches).ok()?;
    StorageCommand::has_subcommand(args.source()).then_some((global, args))
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct KubeconfigArgs {
    /// The kubeconfig file [default: KUBECONFIG, else ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace [default: the context's namespace; for init and uninstall, the operators' namespace]
    #[arg(short, long, global = true, value_name = "NAME", value_parser = dns_label)]
    pub namespace: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Install the operators, and with --dev also an Apollo for development
    Init(InitArgs),
    /// Run the apps of a template against Apollo
    Run(RunArgs),
    /// Remove the objects that `run` created from a template
    Stop(StopArgs),
    /// Show portals, environments, databases, backups, apps, configs and mirrors
    Status(StatusArgs),
    /// Forward a local port to a portal
    Open(OpenArgs),
    /// Back up a database and wait for the file, or list, download and upload the files in a backup storage
    #[command(subcommand_negates_reqs = true, disable_help_subcommand = true)]
    #[command(override_usage = "kubectl apollo backup [OPTIONS] <SOURCE>\n       kubectl apollo backup <COMMAND>")]
    Backup {
        #[command(flatten)]
        args: BackupArgs,
        #[command(subcommand)]
        storage: Option<Box<StorageCommand>>,
    },
    /// Print the objects that the operators would create, without a cluster
    Render(RenderArgs),
    /// Turn values of the apollo-service and apollo-portal Helm charts into resources
    Import(ImportArgs),
    /// Print the apps of an existing Apollo as manifests, which apply with no new release
    Export(ExportArgs),
    /// Show what applying manifests would change in Apollo. Exits with 0 if nothing, 1 if something, and 2 on an error
    Diff(DiffArgs),
    /// Print the manifests that carry an app's published configuration from one environment to the next
    Promote(PromoteArgs),
    /// Publish one app's configuration again as a backup has it, and leave the other apps alone
    RestoreApp(Box<RestoreAppArgs>),
    /// Remove the operators. Volumes are kept, and so are CRDs that still have resources
    Uninstall(UninstallArgs),
    /// Print a shell's completion script for the command kubectl-apollo
    Completion { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct InitArgs {
    /// Also create an all-in-one Apollo named dev, and wait for it
    #[arg(long)]
    pub dev: bool,
    /// The namespace for the Apollo that --dev creates. The namespace is created if it is missing
    #[arg(long, requires = "dev", default_value = "default", value_name = "NAME", value_parser = dns_label)]
    pub data_plane_namespace: String,
    /// The version of the Apollo that --dev creates [default: the newest that the plugin knows]
    #[arg(long, requires = "dev", value_name = "VERSION", value_parser = version)]
    pub apollo_version: Option<Version>,
    /// The registry with the operators' images, such as registry.example.com/apollo [default: localhost]
    #[arg(long, value_name = "REGISTRY", value_parser = registry)]
    pub image_registry: Option<String>,
    /// A mirror of Docker Hub to take Apollo's and MySQL's images from
    #[arg(long, value_name = "REGISTRY", value_parser = registry)]
    pub mirror: Option<String>,
    #[command(flatten)]
    pub wait: WaitArgs,
}

#[derive(Args)]
pub struct UninstallArgs {
    /// Also remove the Apollo that `init --dev` made, except for its volume and passwords
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub wait: WaitArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// The template, or a folder with apollo.yaml or dapr.yaml
    #[arg(short, long, value_name = "FILE|DIR")]
    pub filename: PathBuf,
    /// Return once the apps are ready. Without this flag, the apps' logs are streamed and Ctrl-C removes the apps
    #[arg(short, long)]
    pub detach: bool,
    /// Validate and print the objects, without writing files or changing the cluster
    #[arg(long)]
    pub dry_run: bool,
    /// The format in which --dry-run prints the objects
    #[arg(short, long, requires = "dry_run", value_enum, default_value_t = OutputFormat::Yaml)]
    pub output: OutputFormat,
    #[command(flatten)]
    pub wait: WaitArgs,
}

#[derive(Args)]
pub struct StopArgs {
    /// The template or folder that `run` was given
    #[arg(short, long, value_name = "FILE|DIR")]
    pub filename: PathBuf,
    #[command(flatten)]
    pub wait: WaitArgs,
}

#[derive(Args)]
pub struct StatusArgs {
    /// Show every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Print JSON or YAML instead of a tree
    #[arg(short, long, value_enum)]
    pub output: Option<OutputFormat>,
}

#[derive(Args)]
pub struct OpenArgs {
    /// The name of an ApolloPortal or an Apollo [default: the namespace's only portal]
    pub name: Option<String>,
    /// The port to listen on at 127.0.0.1, or 0 for any free port [default: 8070, or a free port if 8070 is taken]
    #[arg(short, long)]
    pub port: Option<u16>,
}

#[derive(Args)]
pub struct BackupArgs {
    /// The resource whose database to back up, as NAME, environment/NAME or portal/NAME
    #[arg(required = true)]
    source: Option<String>,
    /// The name of the new ApolloBackup [default: the source's name with a random suffix]
    #[arg(long)]
    pub name: Option<String>,
    /// A PersistentVolumeClaim to write to [default: the source's mysql.backup.storage]
    #[arg(long, value_name = "NAME")]
    pub claim: Option<String>,
    /// Print the finished ApolloBackup in this format
    #[arg(short, long, value_enum)]
    pub output: Option<OutputFormat>,
    #[command(flatten)]
    pub wait: WaitArgs,
}

impl BackupArgs {
    /// Returns the resource to back up. It is empty only if `backup` was given a subcommand.
    pub fn source(&self) -> &str {
        self.source.as_deref().unwrap_or_default()
    }
}

#[derive(Subcommand)]
pub enum StorageCommand {
    /// List the files in a backup storage, with the newest backup last
    List(ListArgs),
    /// Copy a file and its manifest from a backup storage to this machine
    Download(DownloadArgs),
    /// Copy a file and its manifest from this machine to a backup storage
    Upload(UploadArgs),
}

#[derive(Args)]
pub struct ListArgs {
    /// Print JSON or YAML instead of a table
    #[arg(short, long, value_enum)]
    pub output: Option<OutputFormat>,
    #[command(flatten)]
    pub storage: StorageArgs,
}

#[derive(Args)]
pub struct DownloadArgs {
    /// The file's name in the storage, as `backup list` shows it
    pub file: String,
    /// The file to create, or the folder to create it in
    #[arg(long, default_value = ".", value_name = "FILE|DIR")]
    pub to: PathBuf,
    /// Copy the file alone, and do not check it against its manifest
    #[arg(long)]
    pub ignore_manifest: bool,
    #[command(flatten)]
    pub storage: StorageArgs,
}

#[derive(Args)]
pub struct UploadArgs {
    /// The file on this machine. Its manifest is the file beside it that has .json added to its name
    pub file: PathBuf,
    /// The name to give the file in the storage [default: the name that it has]
    #[arg(long, value_name = "NAME")]
    pub to: Option<String>,
    /// Copy the file alone, and do not check it against its manifest
    #[arg(long)]
    pub ignore_manifest: bool,
    #[command(flatten)]
    pub storage: StorageArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Storage (default: the only one that the namespace's environments and portals name)")]
pub struct StorageArgs {
    /// Take the storage from the resources in a file or a folder of manifests, or - for standard input. The flag may be
    /// repeated
    #[arg(short, long, value_name = "FILE|DIR")]
    pub filename: Vec<PathBuf>,
    /// Take the storage from one resource in the cluster, or in the files of -f: NAME, environment/NAME, portal/NAME or
    /// backup/NAME
    #[arg(long, value_name = "RESOURCE")]
    pub storage_of: Option<String>,
    /// A PersistentVolumeClaim
    #[arg(long, value_name = "NAME", conflicts_with_all = ["filename", "storage_of", "S3Args"])]
    pub claim: Option<String>,
    #[command(flatten)]
    pub s3: S3Args,
    #[command(flatten)]
    pub pod: StoragePodArgs,
}

#[derive(Args)]
#[group(requires = "bucket", conflicts_with_all = ["filename", "storage_of"])]
pub struct S3Args {
    /// An S3 bucket
    #[arg(long, value_name = "NAME")]
    pub bucket: Option<String>,
    /// The folder within the bucket [default: the bucket's root]
    #[arg(long, value_name = "FOLDER")]
    pub prefix: Option<String>,
    /// The S3 server's address, as pods reach it [default: Amazon's]
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// The bucket's region [default: the pod's AWS_REGION, else us-east-1]
    #[arg(long, value_name = "NAME")]
    pub region: Option<String>,
    /// Name the bucket in the host name, and not in the path
    #[arg(long)]
    pub virtual_hosted_style: bool,
    /// The Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY [default: the pod's own identity]
    #[arg(long, value_name = "NAME")]
    pub credentials_secret: Option<String>,
    /// The Secret with the S3 server's certificate authority. The default key is ca.crt
    #[arg(long, value_name = "NAME[/KEY]")]
    pub ca_secret: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "The pod that reaches the storage")]
pub struct StoragePodArgs {
    /// db-migrator's image [default: the one that db-migrator's Deployment names]
    #[arg(long, value_name = "IMAGE", value_parser = image)]
    pub image: Option<String>,
    /// The pod's service account [default: the one in the resource's mysql.job, else the namespace's default]
    #[arg(long, value_name = "NAME")]
    pub service_account: Option<String>,
    /// Who chooses the pod's user and group ids [default: db-migrator's POD_USER_IDS, else auto]
    #[arg(long, value_enum, value_name = "CHOICE")]
    pub pod_user_ids: Option<UserIds>,
    /// How long the whole command may take, such as 90s, 10m or 1h
    #[arg(long, default_value = "1h", value_name = "DURATION", value_parser = duration)]
    pub timeout: Duration,
}

#[derive(Args)]
pub struct RenderArgs {
    /// A file or a folder of manifests, or - for standard input. The flag may be repeated
    #[arg(short, long, required = true, value_name = "FILE|DIR")]
    pub filename: Vec<PathBuf>,
    /// The mirror of Docker Hub that the operators are configured with, if any
    #[arg(long, value_name = "REGISTRY", value_parser = registry)]
    pub mirror: Option<String>,
    /// Leave the pods' user ids to the cluster, as the operators do on OpenShift
    #[arg(long)]
    pub openshift: bool,
    /// The format in which to print the objects
    #[arg(short, long, value_enum, default_value_t = OutputFormat::Yaml)]
    pub output: OutputFormat,
}

#[derive(Args)]
pub struct ImportArgs {
    /// The values file of one Helm release, or - for standard input. For an apollo-service release, ENV= names its
    /// Apollo environment. The flag may be repeated
    #[arg(short, long, required = true, value_name = "[ENV=]FILE", value_hint = ValueHint::FilePath)]
    pub filename: Vec<String>,
    /// The portal's name. Environments are named NAME-ENV
    #[arg(long, default_value = "main", value_parser = dns_label)]
    pub name: String,
    /// The Apollo version of the releases whose values have no image.tag. `helm list` shows it as APP VERSION
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub apollo_version: Option<Version>,
    /// The format in which to print the objects
    #[arg(short, long, value_enum, default_value_t = OutputFormat::Yaml)]
    pub output: OutputFormat,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The ApolloEnvironments to read, each as NAME or NAMESPACE/NAME [default: all of the namespace]
    #[arg(value_name = "ENVIRONMENT")]
    pub environments: Vec<String>,
    /// The id of an app to export, in which * stands for any text. The flag may be repeated [default: every app]
    #[arg(long = "app", value_name = "ID")]
    pub apps: Vec<String>,
    /// Put the values that look secret into Secrets, which the ApolloConfigs then name in dataFrom
    #[arg(long)]
    pub secrets: bool,
    /// The policy of the ApolloConfigs: Merge, Enforce, Seed or Observe
    #[arg(long, default_value = "Merge", value_parser = policy)]
    pub policy: ConfigPolicy,
    /// The format in which to print the manifests
    #[arg(short, long, value_enum, default_value_t = OutputFormat::Yaml)]
    pub output: OutputFormat,
}

#[derive(Args)]
pub struct DiffArgs {
    /// A file or a folder of manifests, or - for standard input. The flag may be repeated
    #[arg(short, long, required = true, value_name = "FILE|DIR")]
    pub filename: Vec<PathBuf>,
    /// Also show the values that come from Secrets or look secret
    #[arg(long)]
    pub show_secrets: bool,
}

#[derive(Args)]
pub struct PromoteArgs {
    /// The name of the ApolloApp
    pub app: String,
    /// The environment to read: one of the app's, such as DEV, or any ApolloEnvironment as NAMESPACE/NAME
    #[arg(long, value_name = "ENV")]
    pub from: String,
    /// The one of the app's environments that the manifests are for, such as PRO
    #[arg(long, value_name = "ENV")]
    pub to: String,
    /// An Apollo namespace to promote. The flag may be repeated [default: all that have a release]
    #[arg(long = "namespace-name", value_name = "NAME")]
    pub namespace_names: Vec<String>,
    /// A key that differs between the environments, and so is not carried over. * stands for any text. The flag may be
    /// repeated
    #[arg(long, value_name = "KEY")]
    pub keep: Vec<String>,
    /// A key to carry over although it looks secret. * stands for any text. The flag may be repeated
    #[arg(long, value_name = "KEY")]
    pub carry: Vec<String>,
    /// The format in which to print the manifests
    #[arg(short, long, value_enum, default_value_t = OutputFormat::Yaml)]
    pub output: OutputFormat,
}

#[derive(Args)]
pub struct RestoreAppArgs {
    /// The id of the app in Apollo
    pub app_id: String,
    /// The ApolloBackup to read
    #[arg(long, value_name = "NAME", required_unless_present = "file", conflicts_with = "file")]
    pub backup: Option<String>,
    /// A backup or a dump on this machine to read, such as one from `backup download`
    #[arg(long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The ApolloEnvironment to publish in, as NAME or NAMESPACE/NAME [default: the backup's source, or the namespace's
    /// only environment]
    #[arg(long, value_name = "ENVIRONMENT")]
    pub environment: Option<String>,
    /// An Apollo namespace to restore. The flag may be repeated [default: all that the backup has a release of]
    #[arg(long = "namespace-name", value_name = "NAME")]
    pub namespace_names: Vec<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the app as manifests in this format, with its secret values in Secrets, and change nothing
    #[arg(short, long, value_enum, conflicts_with = "dry_run")]
    pub output: Option<OutputFormat>,
    #[command(flatten)]
    pub pod: StoragePodArgs,
}

#[derive(Args)]
pub struct WaitArgs {
    /// How long each wait may take, such as 90s, 10m or 1h
    #[arg(long, default_value = "10m", value_name = "DURATION", value_parser = duration)]
    pub timeout: Duration,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    Json,
    Yaml,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn a_line_that_backed_up_a_resource_can_still_do_so() {
        for line in ["pro", "--claim c -o json pro --timeout 1m", "help", "environment/list", "-- list", "lis"] {
            let cli = Cli::from_words(&words(&format!("x backup {line}"))).unwrap();
            assert!(matches!(cli.command, Command::Backup { storage: None, .. }), "{line}");
        }
        let source = |line: &str| {
            as_backup_of_subcommands_name(&words(line))
                .map(|(global, args)| (global.namespace, args.source().to_owned()))
        };
        for line in ["x -n a backup list", "x backup list --claim c -n a -o json", "x backup -n a --name b list"] {
            assert_eq!(source(line), Some((Some("a".into()), "list".into())), "{line}");
        }
        assert_eq!(source("x backup upload"), Some((None, "upload".into())));
        for line in ["x backup pro", "x backup list -f .", "x backup list --storage-of list", "x backup upload f"] {
            assert_eq!(source(line), None, "{line}");
        }
        assert!(Cli::from_words(&words("x backup")).is_err());
    }

    #[test]
    fn a_flag_that_would_be_ignored_is_refused() {
        let parses = |line: &str| Cli::from_words(&words(line)).is_ok();
        for flags in ["-n a list", "list --bucket b --prefix p", "list -f . --storage-of a", "download f --claim c"] {
            assert!(parses(&format!("x backup {flags}")), "{flags}");
        }
        for flags in [
            "--claim c list",
            "--timeout 1m list",
            "pro list",
            "list --prefix p",
            "list --claim c --prefix p",
            "list --claim c --bucket b",
            "list --claim c -f .",
            "list -f . --region r",
            "list --storage-of a --bucket b",
        ] {
            assert!(!parses(&format!("x backup {flags}")), "{flags}");
        }
        assert!(parses("x init") && parses("x init --dev --data-plane-namespace a -n b") && parses("x run -f ."));
        assert!(!parses("x init --data-plane-namespace a") && !parses("x run -f . -o json"));
    }
}
