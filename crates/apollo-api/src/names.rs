//! Computes the names of a resource's children. Every valid resource name gives child names that are valid, and that
//! differ from those of any other resource.

use crate::text::digest;

const DNS_LABEL: usize = 63;
/// The longest name of a StatefulSet. Kubernetes adds an 11-character revision to it, and the result must fit in a
/// label value.
const STATEFUL_SET: usize = 52;
const DNS_SUBDOMAIN: usize = 253;

/// Returns `<name>-<suffix>`, in a form that is valid as the name of a Service. If `name` is too long, contains a dot
/// or starts with a digit, it is rewritten, and a digest of the original is added to keep the result unique.
pub fn child(name: &str, suffix: &str) -> String {
    within(name, &format!("-{suffix}"), DNS_LABEL)
}

/// Returns a resource's name as a label value. A name that is too long for a label is shortened and given a digest.
pub fn label(name: &str) -> String {
    if name.len() <= DNS_LABEL { name.to_owned() } else { within(name, "", DNS_LABEL) }
}

/// Returns the name of the Deployment and the Service of an environment's config service.
pub fn config_service(environment: &str) -> String {
    child(environment, "config")
}

/// Returns the name of the Deployment and the Service of an environment's admin service.
pub fn admin_service(environment: &str) -> String {
    child(environment, "admin")
}

/// Returns the name of the Secret that holds an environment's admin token.
pub fn admin_token(environment: &str) -> String {
    child(environment, "admin-token")
}

/// Returns the name of the StatefulSet, the Service and the Secret of an environment's embedded MySQL server.
pub fn config_database(environment: &str) -> String {
    within(environment, "-configdb", STATEFUL_SET)
}

/// Returns the name of a portal's Deployment and Service.
pub fn portal(portal: &str) -> String {
    child(portal, "portal")
}

/// Returns the name of the Secret that holds the generated first password of a portal's account `apollo`.
pub fn portal_admin(portal: &str) -> String {
    child(portal, "portal-admin")
}

/// Returns the name of the Secret that holds the admin tokens and the login secrets that a portal's pods read.
pub fn portal_settings(portal: &str) -> String {
    child(portal, "portal-settings")
}

/// Returns the name of the StatefulSet, the Service and the Secret of a portal's embedded MySQL server.
pub fn portal_database(portal: &str) -> String {
    within(portal, "-portaldb", STATEFUL_SET)
}

/// Returns the name of the `ApolloEnvironment` and the `ApolloPortal` that an all-in-one `Apollo` creates.
pub fn demo(apollo: &str) -> String {
    let plain = format!("{apollo}-demo");
    if plain.len() <= DNS_SUBDOMAIN { plain } else { child(apollo, "demo") }
}

/// Returns the name of the Secret from which an `ApolloApp`'s pods start in the environment named `env`, such as PRO.
pub fn client_secret(app: &str, env: &str) -> String {
    secret(app, &format!("{}-client", env.to_ascii_lowercase().replace('_', "-")))
}

/// Returns the name of the Secret that holds an `ApolloApp`'s Open API token.
pub fn open_api_secret(app: &str) -> String {
    secret(app, "open-api")
}

/// The start of every name that [`author`] returns.
pub const AUTHOR_PREFIX: &str = "k8s:";

/// Returns the name under which a resource writes to Apollo, which stores it with each row. That is how a resource
/// recognises its own app, keys and items, even after it has been created again, so the result must never change.
pub fn author(namespace: &str, name: &str) -> String {
    // Apollo stores 64 characters, and a suffix takes up to 12 of them.
    let plain = format!("{AUTHOR_PREFIX}{namespace}/{name}");
    if plain.len() <= 52 { plain } else { format!("{plain:.41}~{}", digest(&plain)) }
}

fn secret(name: &str, suffix: &str) -> String {
    let plain = format!("{name}-{suffix}");
    if plain.len() <= DNS_SUBDOMAIN { plain } else { within(name, &format!("-{suffix}"), DNS_SUBDOMAIN) }
}

fn within(name: &str, tail: &str, limit: usize) -> String {
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_lowercase());
    if starts_with_letter && !name.contains('.') && name.len() + tail.len() <= limit {
        return format!("{name}{tail}");
    }
    let tail = format!("-{}{tail}", digest(name));
    let letter = if starts_with_letter { "" } else { "a" };
    let stem: String =
        letter.chars().chain(name.replace('.', "-").chars()).take(limit.saturating_sub(tail.len())).collect();
    format!("{}{tail}", stem.trim_end_matches('-'))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ordinary_names_only_gain_a_suffix() {
        assert_eq!(
            [config_service("dev"), config_database("dev"), demo("a.b")],
            ["dev-config", "dev-configdb", "a.b-demo"]
        );
    }

    #[test]
    fn awkward_names_give_valid_and_distinct_children() {
        let service_name = regex_lite::Regex::new("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$").unwrap();
        let long = "x".repeat(252);
        let names = ["a.b", "a-b", "1st", "a1st", &format!("{long}a"), &format!("{long}b"), &"y".repeat(56)];
        let makers =
            [config_service, admin_service, admin_token, config_database, portal, portal_admin, portal_database];
        let children: BTreeSet<_> = names.iter().flat_map(|name| makers.map(|make| make(name))).collect();
        assert_eq!(children.len(), names.len() * makers.len());
        assert!(children.iter().all(|child| service_name.is_match(child)), "{children:?}");
        assert!(names.iter().all(|name| config_database(name).len() <= 52 && label(name).len() <= 63));
        assert!(names.iter().all(|name| demo(name).len() <= 253));
    }

    #[test]
    fn shortened_names_never_change() {
        assert_eq!(config_service("1.a"), format!("a1-a-{}-config", digest("1.a")));
    }
}
