//! What the kinds that manage Apollo's content have in common, and an environment's rule of who may use them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Problem, text};

/// The cluster that every app has.
pub const DEFAULT_CLUSTER: &str = "default";
/// The Apollo namespace that every app has.
pub const DEFAULT_NAMESPACE: &str = "application";
/// The most UTF-16 units that Apollo allows in a value, unless its setting `item.value.length.limit` says otherwise.
pub const DEFAULT_MAX_VALUE_LENGTH: usize = 20_000;

/// Who may manage or mirror the apps of an environment.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContentPolicy {
    /// The grants to resources in other Kubernetes namespaces. Resources in the environment's own namespace need none.
    /// Removing a grant stops their writes and their mirrors, and deletes nothing.
    #[schemars(length(max = 1024))]
    pub allow: Option<Vec<ContentGrant>>,
    /// The longest value that an ApolloConfig may publish, in UTF-16 units. Set it if you have changed Apollo's own
    /// setting `item.value.length.limit`. Default: 20000, as in Apollo.
    #[schemars(range(min = 1, max = 1_048_576))]
    pub max_value_length: Option<i32>,
}

/// Lets the resources of some Kubernetes namespaces manage or mirror some apps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContentGrant {
    /// The Kubernetes namespaces that get the access. A `*` stands for any run of characters, as in `team-a-*`.
    #[schemars(length(min = 1, max = 256), inner(length(max = 63), regex(pattern = r"^[a-z0-9*-]+$")))]
    pub namespaces: Vec<String>,
    /// The ids of the apps that the access is for, compared with case. A `*` stands for any run of characters, as in
    /// `orders*`.
    #[schemars(length(min = 1, max = 256), inner(length(max = 64), regex(pattern = r"^[A-Za-z0-9*_.-]+$")))]
    pub app_ids: Vec<String>,
    /// Write allows ApolloApps, ApolloConfigs and ApolloConfigMirrors. Read allows only ApolloConfigMirrors.
    pub access: ContentAccess,
}

/// What a grant allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum ContentAccess {
    /// The apps may be mirrored.
    Read,
    /// The apps may be created, adopted, published and mirrored.
    Write,
}

/// A reference to the ApolloEnvironment that holds an app.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppEnvironmentRef {
    /// The `metadata.name` of the ApolloEnvironment, which may differ from its `spec.env`.
    #[schemars(length(max = 253), regex(pattern = text::NAME_PATTERN))]
    pub name: String,
    /// The namespace of the ApolloEnvironment. An environment in another namespace must grant access in its
    /// `spec.content.allow`. Default: the namespace of this resource.
    #[schemars(length(max = 63), regex(pattern = text::LABEL_PATTERN))]
    pub namespace: Option<String>,
}

/// The format of an Apollo namespace, which the end of its name gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamespaceFormat {
    /// The namespace holds keys and values. Every other format holds one text.
    Properties,
    /// The name ends in `.json`.
    Json,
    /// The name ends in `.yaml`.
    Yaml,
    /// The name ends in `.yml`.
    Yml,
    /// The name ends in `.xml`.
    Xml,
    /// The name ends in `.txt`.
    Txt,
}

impl ContentPolicy {
    /// Returns whether a grant gives a Kubernetes namespace this access to an app.
    pub fn grants(&self, namespace: &str, app_id: &str, access: ContentAccess) -> bool {
        let any_matches = |patterns: &[String], name| patterns.iter().any(|it| text::matches_wildcard(it, name));
        self.allow.iter().flatten().any(|grant| {
            grant.access >= access && any_matches(&grant.namespaces, namespace) && any_matches(&grant.app_ids, app_id)
        })
    }
}

impl NamespaceFormat {
    /// The key of the one item in which every format but `properties` keeps its text.
    pub const CONTENT_KEY: &str = "content";

    /// Returns the format of the namespace with this name.
    pub fn of(namespace: &str) -> Self {
        let suffix = namespace.rsplit_once('.').map_or("", |(_, suffix)| suffix);
        let files = [Self::Json, Self::Yaml, Self::Yml, Self::Xml, Self::Txt];
        files.into_iter().find(|format| format.name().eq_ignore_ascii_case(suffix)).unwrap_or(Self::Properties)
    }

    /// Returns the format's name as Apollo stores it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Properties => "properties",
            Self::Json => "json",
            Self::Yaml => "yaml",
            Self::Yml => "yml",
            Self::Xml => "xml",
            Self::Txt => "txt",
        }
    }
}

/// Returns the name under which Apollo stores a namespace. Its clients drop the suffix `.properties`, in any case.
pub fn stored_namespace_name(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, suffix)| suffix.eq_ignore_ascii_case("properties")).map_or(name, |(stem, _)| stem)
}

/// Returns the `appId` of a spec, or else the resource's name if that can be an app's id.
pub(crate) fn app_id_or_name<'a>(app_id: Option<&'a str>, name: Option<&'a str>) -> Result<&'a str, Problem> {
    app_id.or(name).filter(|id| id.len() <= 64).ok_or_else(|| {
        Problem::invalid_spec("The resource's name is too long for an app id, which has 64 characters. Set spec.appId.")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::{ContentAccess::*, *};

    #[test]
    fn a_grant_needs_its_namespace_its_app_and_enough_access() {
        let policy: ContentPolicy = from_value(json!({"allow": [
            {"namespaces": ["team-a", "team-a-*"], "appIds": ["orders*"], "access": "Write"},
            {"namespaces": ["*"], "appIds": ["shop.*.public"], "access": "Read"},
        ]}))
        .unwrap();
        for (namespace, app, access, expected) in [
            ("team-a", "orders", Write, true),
            ("team-a-test", "orders-v2", Read, true),
            ("team-ab", "orders", Read, false),
            ("team-a", "my-orders", Read, false),
            ("team-a", "Orders", Read, false),
            ("anybody", "shop.a.b.public", Read, true),
            ("anybody", "shop.public", Read, false),
            ("team-a", "shop.a.public", Write, false),
        ] {
            assert_eq!(policy.grants(namespace, app, access), expected, "{namespace} {app} {access:?}");
        }
    }

    #[test]
    fn the_end_of_a_name_gives_its_format() {
        let formats = ["application", "shop.common", "yaml", "a.properties", "db.YAML", "a.json.txt"];
        assert_eq!(
            formats.map(|name| NamespaceFormat::of(name).name()),
            ["properties", "properties", "properties", "properties", "yaml", "txt"]
        );
        assert_eq!(["a.b.Properties", "db.yaml"].map(stored_namespace_name), ["a.b", "db.yaml"]);
    }
}
