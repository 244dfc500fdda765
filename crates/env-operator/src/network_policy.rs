//! The NetworkPolicy that shields an admin service which cannot protect itself.

use std::ops::RangeInclusive;

use apollo_api::{Line, keys, names};
use apollo_workload::{Owner, Role};
use k8s_openapi::{
    api::networking::v1::{NetworkPolicy, NetworkPolicyIngressRule, NetworkPolicyPeer, NetworkPolicySpec},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use operator_kit::Platform;

/// The admin service of these release lines lets anyone read and write `/server/config` without a token.
pub const UNPROTECTED_LINES: RangeInclusive<Line> = Line::new(2, 1)..=Line::new(2, 3);

const CONFIG_OPERATOR: &str = "config-operator";

/// Builds the policy that lets only config-operator and `portals`, each given as `namespace/name`, reach the admin service.
pub fn network_policy<'a>(
    owner: &Owner,
    portals: impl Iterator<Item = &'a String>,
    platform: &Platform,
) -> NetworkPolicy {
    let rules = portals.filter_map(|portal| portal.split_once('/')).map(|(namespace, name)| {
        from(
            namespace,
            &[(keys::COMPONENT_LABEL, Role::Portal.component()), (keys::INSTANCE_LABEL, &names::label(name))],
        )
    });
    // Every installer puts the controllers in one namespace, except for OLM's single packages, which each name their own.
    let config_operator = platform.own_namespace.as_deref().map(|own| {
        let namespace = if own == "apollo-env-operator" { "apollo-config-operator" } else { own };
        from(namespace, &[(keys::NAME_LABEL, CONFIG_OPERATOR)])
    });
    let rules = rules.chain(config_operator);
    let spec = NetworkPolicySpec {
        pod_selector: Some(owner.label_selector(Role::Admin.component())),
        policy_types: Some(vec!["Ingress".into()]),
        ingress: Some(rules.collect()),
        egress: None,
    };
    let metadata = owner.metadata(&names::admin_service(&owner.name), Role::Admin.component());
    NetworkPolicy { metadata, spec: Some(spec) }
}

fn from(namespace: &str, pods: &[(&str, &str)]) -> NetworkPolicyIngressRule {
    let peer = NetworkPolicyPeer {
        namespace_selector: Some(matching(&[("kubernetes.io/metadata.name", namespace)])),
        pod_selector: Some(matching(pods)),
        ip_block: None,
    };
    NetworkPolicyIngressRule { from: Some(vec![peer]), ports: None }
}

fn matching(labels: &[(&str, &str)]) -> LabelSelector {
    let labels = labels.iter().map(|(key, value)| ((*key).into(), (*value).into()));
    LabelSelector { match_labels: Some(labels.collect()), match_expressions: None }
}
