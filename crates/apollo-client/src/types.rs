//! What the admin service stores, with the fields that we use. Apollo leaves out a field that is null.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// The keys and values of a release.
pub type Values = BTreeMap<String, String>;

/// One Apollo namespace, in one cluster of one app.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NamespacePath {
    pub app: String,
    pub cluster: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct App {
    #[serde(skip_serializing)]
    pub id: i64,
    pub app_id: String,
    pub name: String,
    pub org_id: String,
    pub org_name: String,
    pub owner_name: String,
    pub owner_email: String,
    #[serde(rename = "dataChangeCreatedBy", skip_serializing)]
    pub created_by: String,
}

/// An app's definition of a namespace. Each of the app's clusters has a copy of that namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppNamespace {
    pub name: String,
    pub format: String,
    pub is_public: bool,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AccessKey {
    pub id: i64,
    pub secret: String,
    pub enabled: bool,
    /// From Apollo 2.4, a key with the mode 1 only logs the requests that it would refuse.
    pub mode: i64,
    #[serde(rename = "dataChangeCreatedBy")]
    pub created_by: String,
}

/// One line of a namespace as it is being edited, published or not. An empty key is a comment or a blank line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub id: i64,
    pub namespace_id: i64,
    pub key: String,
    pub value: Option<String>,
    pub comment: Option<String>,
    pub line_num: i64,
    #[serde(rename = "type")]
    pub type_: i64,
    #[serde(rename = "dataChangeLastModifiedBy", skip_serializing)]
    pub modified_by: String,
}

/// Changes to items, which Apollo makes in one transaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemSet {
    pub create_items: Vec<Item>,
    pub update_items: Vec<Item>,
    pub delete_items: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub id: i64,
    pub release_key: String,
    #[serde(rename = "configurations", deserialize_with = "json_in_a_string")]
    pub values: Values,
    /// Whether the release was rolled back.
    #[serde(default)]
    pub is_abandoned: bool,
    #[serde(default, rename = "dataChangeCreatedBy")]
    pub created_by: String,
    /// The time in the form `2025-01-31T10:00:00.000+0800`.
    #[serde(default, rename = "dataChangeCreatedTime")]
    pub created_time: String,
    /// Who rolled the release back, if it is abandoned.
    #[serde(default, rename = "dataChangeLastModifiedBy")]
    pub modified_by: String,
}

impl AccessKey {
    /// Whether this key makes Apollo refuse the requests that are not signed.
    pub fn is_enforcing(&self) -> bool {
        self.enabled && self.mode == 0
    }
}

impl ItemSet {
    pub fn is_empty(&self) -> bool {
        self.items().next().is_none()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.create_items.iter().chain(&self.update_items).chain(&self.delete_items)
    }
}

impl fmt::Display for NamespacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.app, self.cluster, self.name)
    }
}

fn json_in_a_string<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Values, D::Error> {
    serde_json::from_str(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}
