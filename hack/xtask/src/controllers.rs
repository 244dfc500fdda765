//! The list of controllers. Every installer, Dockerfile, script and reference page follows it.

use operator_kit::Controller;

/// Returns every controller, in the order in which the installers and the manual show them.
///
/// Add a new controller at the end. If several controllers reconcile one kind, the first of them ships its CRD.
pub fn all() -> Vec<PackagedController> {
    vec![
        PackagedController {
            apollo_images: &["apollo-configservice", "apollo-adminservice"],
            ..PackagedController::new(env_operator::controller(), "Dockerfile.env")
        },
        PackagedController {
            apollo_images: &["apollo-portal"],
            ..PackagedController::new(portal_operator::controller(), "Dockerfile.portal")
        },
        PackagedController {
            command: Some(db_migrator::command),
            subcommand: Some("controller"),
            own_image_variable: Some("RELATED_IMAGE_DB_MIGRATOR"),
            library_images: &["mysql:8.4"],
            borrowed_kinds: &["ApolloApp"],
            ..PackagedController::new(db_migrator::controller(), "Dockerfile.migrator")
        },
        PackagedController {
            command: Some(config_operator::command),
            ..PackagedController::new(config_operator::controller(), "Dockerfile.config")
        },
    ]
}

/// A controller's own declaration, together with what the installers need to know about its program and its images.
pub struct PackagedController {
    /// The declaration that the controller runs from. It gives the summary, the kinds and the RBAC rules.
    pub declaration: Controller,
    /// The name from the declaration. It also names the controller's crate, program, image and Deployment.
    pub name: &'static str,
    /// The name of the controller's Dockerfile, which is generated in the root of the repository.
    pub dockerfile: &'static str,
    /// The program's command line, if it has more than the flags that every controller takes.
    pub command: Option<fn() -> clap::Command>,
    /// The subcommand that runs the controller, if the program has subcommands.
    pub subcommand: Option<&'static str>,
    /// The variable in which the controller is told its own image, if it starts pods from that image.
    pub own_image_variable: Option<&'static str>,
    /// The images of Apollo that the controller runs, without their tags.
    pub apollo_images: &'static [&'static str],
    /// The Docker Official Images that the controller runs, with their tags.
    pub library_images: &'static [&'static str],
    /// The kinds that the controller reconciles if they are installed, and whose CRDs a later controller ships.
    pub borrowed_kinds: &'static [&'static str],
}

impl PackagedController {
    /// Packages a controller whose program is `operator_kit::main`, and which starts no pods.
    fn new(declaration: Controller, dockerfile: &'static str) -> Self {
        Self {
            name: declaration.name,
            declaration,
            dockerfile,
            command: None,
            subcommand: None,
            own_image_variable: None,
            apollo_images: &[],
            library_images: &[],
            borrowed_kinds: &[],
        }
    }

    /// Returns the name to use where it must be unique in a cluster or a catalog, such as `apollo-env-operator`.
    pub fn long_name(&self) -> String {
        format!("apollo-{}", self.name)
    }
}
