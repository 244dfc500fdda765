//! The custom resources of the Apollo operators, and the rules for reading them.
//!
//! This crate does no I/O, so that others can build controllers on it. Your binary must enable one of the version
//! features of `k8s-openapi`.
//!
//! The doc comments of the spec and status types become the descriptions in the CRDs, which `kubectl explain` and
//! `docs/api.md` show. Run `make generate` after changing one.
#![warn(missing_docs)]
#![allow(clippy::duplicated_attributes, reason = "printer columns repeat their keys")]

mod all_in_one;
mod app;
mod auth;
mod backup;
mod common;
pub mod condition;
mod config;
mod content;
mod env_name;
mod environment;
mod gateway;
mod http;
mod join;
pub mod keys;
mod last_accepted;
mod mirror;
mod mysql;
pub mod names;
mod portal;
pub mod reason;
mod reference;
mod retention;
mod status;
pub mod text;
mod version;
mod workload;

pub use all_in_one::*;
pub use app::*;
pub use auth::*;
pub use backup::*;
pub use common::*;
pub use condition::{Condition, ConditionStatus, Problem};
pub use config::*;
pub use content::*;
pub use env_name::*;
pub use environment::*;
pub use gateway::*;
pub use http::*;
pub use join::*;
pub use last_accepted::*;
pub use mirror::*;
pub use mysql::*;
pub use portal::*;
pub use reference::*;
pub use retention::*;
pub use status::*;
pub use version::*;
pub use workload::*;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{CustomResourceDefinition, JSON};
use kube::CustomResourceExt;

/// The Kubernetes API group that all of this crate's kinds belong to.
pub const GROUP: &str = "k8s.apolloconfig.com";
/// The `apiVersion` that all of this crate's kinds are served at.
pub const API_VERSION: &str = "k8s.apolloconfig.com/v1";

/// Returns the CustomResourceDefinition of every kind, exactly as it is installed in a cluster.
pub fn crds() -> Vec<CustomResourceDefinition> {
    let crds = [
        ApolloEnvironment::crd(),
        ApolloPortal::crd(),
        Apollo::crd(),
        ApolloBackup::crd(),
        ApolloApp::crd(),
        ApolloConfig::crd(),
        ApolloConfigMirror::crd(),
    ];
    crds.into_iter().map(with_status_default).collect()
}

/// Makes a CRD's status default to `observedGeneration: -1`. Tools that follow kstatus treat a resource with no status
/// as ready, and this default makes them treat a new resource as in progress instead.
fn with_status_default(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    let roots = crd.spec.versions.iter_mut().filter_map(|v| v.schema.as_mut()?.open_api_v3_schema.as_mut());
    for status in roots.filter_map(|root| root.properties.as_mut()?.get_mut("status")) {
        status.default = Some(JSON(serde_json::json!({"observedGeneration": -1})));
        status.nullable = None;
    }
    crd
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    /// Visits every named field of a schema.
    fn walk(path: &str, schema: &Value, visit: &mut impl FnMut(&str, &Value)) {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let path = format!("{path}.{name}");
            visit(&path, field);
            walk(&path, field, visit);
        }
        if schema["items"].is_object() {
            walk(path, &schema["items"], visit);
        }
    }

    fn fields_where(wrong: impl Fn(&str, &Value) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        for crd in super::crds() {
            let root = serde_json::to_value(&crd.spec.versions[0].schema).unwrap();
            walk(&crd.spec.names.kind, &root["openAPIV3Schema"], &mut |path, field| {
                if wrong(path, field) {
                    found.push(path.to_owned());
                }
            });
        }
        found
    }

    #[test]
    fn every_field_is_described() {
        assert_eq!(fields_where(|_, field| field["description"].as_str().is_none_or(str::is_empty)), [""; 0]);
    }

    #[test]
    fn every_string_list_and_map_in_a_spec_has_a_limit() {
        fn unlimited(field: &Value) -> bool {
            let lacks = |limit: &str| field[limit].is_null();
            match field["type"].as_str() {
                Some("string") => lacks("maxLength") && lacks("enum"),
                Some("array") => lacks("maxItems") || unlimited(&field["items"]),
                Some("object") if field["additionalProperties"].is_object() => {
                    lacks("maxProperties") || unlimited(&field["additionalProperties"])
                }
                _ => false,
            }
        }
        // Types that come from Kubernetes are exempt, because their schemas are not defined here.
        let ours = |path: &str| !path.contains(".valueFrom.") && !path.contains(".tolerations.");
        assert_eq!(fields_where(|path, field| path.contains(".spec.") && ours(path) && unlimited(field)), [""; 0]);
    }

    #[test]
    fn each_crd_fits_the_annotation_of_a_client_side_apply() {
        for crd in super::crds() {
            assert!(serde_json::to_vec(&crd).unwrap().len() < 128 * 1024, "{}", crd.spec.names.kind);
        }
    }
}
