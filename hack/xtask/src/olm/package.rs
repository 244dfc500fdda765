//! Defines the OLM packages. One package combines all the controllers, and each controller also has one of its own.

use crate::{
    controllers::{self, PackagedController},
    crds::{self, Crd},
    project::{NAMESPACE, PROJECT, SUMMARY, VERSION},
};

/// The only channel of every package.
pub const CHANNEL: &str = "stable";

pub struct Package {
    pub name: String,
    pub display_name: String,
    pub summary: &'static str,
    /// The folder of the package's bundle, from the root of the repository.
    pub folder: String,
    pub controllers: Vec<PackagedController>,
    /// The CRDs that the package owns and installs.
    pub crds: Vec<Crd>,
}

impl Package {
    /// Returns the package that has every controller and every CRD.
    pub fn combined() -> Self {
        Self {
            name: PROJECT.into(),
            display_name: "Apollo Operator".into(),
            summary: SUMMARY,
            folder: "bundle".into(),
            controllers: controllers::all(),
            crds: crds::all(),
        }
    }

    /// Returns one package for each controller.
    ///
    /// OLM lets only one package own a CRD, so each CRD goes to the first controller that reconciles its kind and
    /// does not merely borrow it.
    pub fn singles() -> Vec<Self> {
        let mut unowned = crds::all();
        let single = |controller: PackagedController| {
            let reconciles = |crd: &mut Crd| {
                let mut types = controller
                    .declaration
                    .reconciled_types()
                    .filter(|it| !controller.borrowed_kinds.contains(&it.kind()));
                types.any(|type_| type_.group() == crd.spec.group && type_.kind() == crd.spec.names.kind)
            };
            Self {
                name: controller.long_name(),
                display_name: format!("Apollo Operator: {} alone", controller.name),
                summary: controller.declaration.summary,
                folder: format!("deploy/olm/packages/{}", controller.long_name()),
                crds: unowned.extract_if(.., reconciles).collect(),
                controllers: vec![controller],
            }
        };
        controllers::all().into_iter().map(single).collect()
    }

    pub fn is_combined(&self) -> bool {
        self.name == PROJECT
    }

    /// Returns the namespace that the package is meant to be installed into.
    ///
    /// OLM approves all the upgrades in one namespace together, so each single package needs a namespace of its own.
    pub fn namespace(&self) -> &str {
        if self.is_combined() { NAMESPACE } else { &self.name }
    }

    /// Returns the name of this version's bundle, which is also the name of its ClusterServiceVersion.
    pub fn bundle_name(&self) -> String {
        format!("{}.v{VERSION}", self.name)
    }
}

/// Returns the versions that upgrade straight to this one. All older versions do, so a catalog needs no history.
pub fn skip_range() -> String {
    format!("<{VERSION}")
}
