//! A resource of any of the Apollo kinds, for the commands that handle them together.

use anyhow::{Result, bail};
use apollo_api::{
    Apollo, ApolloApp, ApolloBackup, ApolloConfig, ApolloConfigMirror, ApolloEnvironment, ApolloPortal, CommonSpec,
    CommonStatus, Condition,
};
use kube::core::ObjectMeta;
use serde::Serialize;

use crate::{lenient, object_ref::ObjectRef};

#[derive(Clone, Debug)]
pub enum AnyResource {
    Apollo(Box<Apollo>),
    Environment(Box<ApolloEnvironment>),
    Portal(Box<ApolloPortal>),
    Backup(Box<ApolloBackup>),
    App(Box<ApolloApp>),
    Config(Box<ApolloConfig>),
    Mirror(Box<ApolloConfigMirror>),
}

impl AnyResource {
    /// Parses an object as the kind that it names. Values that the plugin cannot read are left out: see [`lenient`].
    pub fn parse(object: &impl Serialize) -> Result<Self> {
        let object = serde_json::to_value(object)?;
        Ok(match ObjectRef::from_json(&object) {
            it if it.is::<Apollo>() => Self::Apollo(lenient::parse(&object)?),
            it if it.is::<ApolloEnvironment>() => Self::Environment(lenient::parse(&object)?),
            it if it.is::<ApolloPortal>() => Self::Portal(lenient::parse(&object)?),
            it if it.is::<ApolloBackup>() => Self::Backup(lenient::parse(&object)?),
            it if it.is::<ApolloApp>() => Self::App(lenient::parse(&object)?),
            it if it.is::<ApolloConfig>() => Self::Config(lenient::parse(&object)?),
            it if it.is::<ApolloConfigMirror>() => Self::Mirror(lenient::parse(&object)?),
            other => bail!("{other} is not an Apollo resource"),
        })
    }

    pub fn object_ref(&self) -> ObjectRef {
        match self {
            Self::Apollo(apollo) => ObjectRef::from_obj(&**apollo),
            Self::Environment(environment) => ObjectRef::from_obj(&**environment),
            Self::Portal(portal) => ObjectRef::from_obj(&**portal),
            Self::Backup(backup) => ObjectRef::from_obj(&**backup),
            Self::App(app) => ObjectRef::from_obj(&**app),
            Self::Config(config) => ObjectRef::from_obj(&**config),
            Self::Mirror(mirror) => ObjectRef::from_obj(&**mirror),
        }
    }

    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Apollo(apollo) => &apollo.metadata,
            Self::Environment(environment) => &environment.metadata,
            Self::Portal(portal) => &portal.metadata,
            Self::Backup(backup) => &backup.metadata,
            Self::App(app) => &app.metadata,
            Self::Config(config) => &config.metadata,
            Self::Mirror(mirror) => &mirror.metadata,
        }
    }

    /// Returns the part of the spec that environments and portals share, or `None` for the other kinds.
    pub fn common_spec(&self) -> Option<&CommonSpec> {
        match self {
            Self::Environment(environment) => Some(&environment.spec.common),
            Self::Portal(portal) => Some(&portal.spec.common),
            _ => None,
        }
    }

    /// Returns the part of the status that environments and portals share, or `None` for the other kinds.
    pub fn common_status(&self) -> Option<&CommonStatus> {
        match self {
            Self::Environment(environment) => Some(&environment.status.as_ref()?.common),
            Self::Portal(portal) => Some(&portal.status.as_ref()?.common),
            _ => None,
        }
    }

    pub fn conditions(&self) -> &[Condition] {
        let conditions = match self {
            Self::Apollo(apollo) => apollo.status.as_ref().map(|status| &status.conditions),
            Self::Backup(backup) => backup.status.as_ref().map(|status| &status.conditions),
            Self::App(app) => app.status.as_ref().map(|status| &status.conditions),
            Self::Config(config) => config.status.as_ref().map(|status| &status.conditions),
            Self::Mirror(mirror) => mirror.status.as_ref().map(|status| &status.conditions),
            Self::Environment(_) | Self::Portal(_) => self.common_status().map(|status| &status.conditions),
        };
        conditions.map_or(&[], Vec::as_slice)
    }

    pub fn observed_generation(&self) -> Option<i64> {
        match self {
            Self::Apollo(apollo) => apollo.status.as_ref()?.observed_generation,
            Self::Backup(backup) => backup.status.as_ref()?.observed_generation,
            Self::App(app) => app.status.as_ref()?.observed_generation,
            Self::Config(config) => config.status.as_ref()?.observed_generation,
            Self::Mirror(mirror) => mirror.status.as_ref()?.observed_generation,
            Self::Environment(_) | Self::Portal(_) => self.common_status()?.observed_generation,
        }
    }

    pub fn is_suspended(&self) -> bool {
        let suspend = match self {
            Self::App(app) => app.spec.suspend,
            Self::Config(config) => config.spec.suspend,
            Self::Mirror(mirror) => mirror.spec.suspend,
            _ => self.common_spec().and_then(|spec| spec.suspend),
        };
        suspend == Some(true)
    }

    /// Whether this is one of config-operator's kinds.
    pub fn is_content(&self) -> bool {
        matches!(self, Self::App(_) | Self::Config(_) | Self::Mirror(_))
    }
}
