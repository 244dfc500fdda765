//! The conversion of one Helm release's values into a resource and its Secret.
//!
//! The spec is built as JSON, because the values are whatever the user wrote. A value is carried over only if the
//! CRD's schema and the operators accept the resulting resource. Each path that is read is remembered, so that every
//! remaining value can be reported.

use std::collections::{BTreeMap, BTreeSet};

use apollo_api::{SecretKeyRef, names};
use k8s_openapi::api::core::v1::Secret;
use kube::core::ObjectMeta;
use serde_json::{Value, json};

use crate::{
    inputs,
    object_ref::ObjectRef,
    render, schema,
    suggest::did_you_mean,
    yaml::{File, Node},
};

/// `helm get values` prints one of these headings above the values, and YAML reads the heading as a key.
const HEADINGS: [&str; 2] = ["USER-SUPPLIED VALUES", "COMPUTED VALUES"];

/// One Helm value and its path, such as `configService.image.tag`.
#[derive(Clone)]
pub struct Setting<'a> {
    pub path: String,
    pub node: &'a Node,
}

impl Setting<'_> {
    pub fn text(&self) -> &str {
        self.node.text().unwrap_or_default().trim()
    }

    /// Returns the value as a number, even if it was quoted. Any other value is returned as it is.
    pub fn number(&self) -> Value {
        self.text().parse::<i64>().map_or_else(|_| self.node.to_json(), Value::from)
    }
}

pub struct Release<'a> {
    pub file: &'a File,
    root: &'a Node,
    /// The resource that the release becomes.
    pub target: ObjectRef,
    spec: Value,
    pub secret_data: BTreeMap<String, String>,
    /// The paths that the conversion has looked for, whether or not the file has them.
    known_paths: BTreeSet<String>,
    /// Each warning has the line that it is about, so that the warnings can be sorted.
    warnings: Vec<(usize, String)>,
}

impl<'a> Release<'a> {
    pub fn new(file: &'a File, root: &'a Node, target: ObjectRef) -> Self {
        Self {
            file,
            root,
            spec: json!({"mysql": {"secretRef": secret_name(&target.name)}}),
            target,
            secret_data: BTreeMap::new(),
            known_paths: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    /// Marks a path as handled, and returns its value unless that is missing or empty.
    pub fn take(&mut self, path: &str) -> Option<Setting<'a>> {
        self.known_paths.insert(path.into());
        let node = path.split('.').try_fold(self.root, Node::get).filter(|node| !is_empty(node))?;
        Some(Setting { path: path.into(), node })
    }

    /// Like [`Self::take`], but returns the entries of a map. A value that is not a map gets a warning.
    pub fn take_entries(&mut self, path: &str) -> Vec<(&'a str, Setting<'a>)> {
        let Some(map) = self.take(path) else { return Vec::new() };
        if map.node.fields().is_none() {
            self.drop_value(&map, "It must be a map.");
        }
        let fields = map.node.fields().into_iter().flatten();
        fields.map(|(key, node)| (&**key, Setting { path: format!("{path}.{key}"), node })).collect()
    }

    /// Converts the value at `path`, if there is one, and stores it in a field of the spec.
    pub fn carry(&mut self, path: &str, field: &str, convert: impl Fn(&Setting) -> Value) {
        if let Some(setting) = self.take(path) {
            self.set(&setting, field, convert(&setting));
        }
    }

    /// Returns a string field of the spec. `field` is a path such as `portal/image`.
    pub fn spec_text(&self, field: &str) -> Option<&str> {
        self.spec.pointer(&format!("/{field}"))?.as_str()
    }

    /// Sets a field of the spec if the resulting resource is valid, and returns whether it is. Otherwise `origin` gets
    /// a warning. `field` is a path such as `portal/image`, and a last step of `-` appends to a list.
    pub fn set(&mut self, origin: &Setting, field: &str, value: Value) -> bool {
        let previous = self.spec.clone();
        self.set_unchecked(field, value);
        let Some(cause) = self.validation_error() else { return true };
        self.spec = previous;
        self.drop_value(origin, &cause);
        false
    }

    /// Like [`Self::set`], but does not validate the result. It is for values that the plugin itself chooses.
    pub fn set_unchecked(&mut self, field: &str, value: Value) {
        let (path, appends) = field.strip_suffix("/-").map_or((field, false), |list| (list, true));
        match path.split('/').fold(&mut self.spec, |parent, step| &mut parent[step]) {
            Value::Array(list) if appends => list.push(value),
            slot if appends => *slot = json!([value]),
            slot => *slot = value,
        }
    }

    /// Returns the resource as it has been built so far.
    pub fn resource(&self) -> Value {
        inputs::new_resource(&self.target.types.kind, &self.target.namespace, &self.target.name, &self.spec)
    }

    /// Returns the first reason why the schema or the operators would reject the resource.
    pub fn validation_error(&self) -> Option<String> {
        let resource = self.resource();
        let schema_error = schema::validate(&resource).into_iter().next().map(|error| error.message);
        schema_error.or_else(|| render::children(&resource, &[], &Default::default()).err().map(|it| it.message))
    }

    /// Stores a value in the Secret, and returns a reference to it.
    pub fn store_secret(&mut self, key: &str, value: &str) -> SecretKeyRef {
        self.secret_data.insert(key.into(), value.into());
        SecretKeyRef { name: secret_name(&self.target.name), key: Some(key.into()) }
    }

    /// Warns that a value is not carried over, and why.
    pub fn drop_value(&mut self, setting: &Setting, why: &str) {
        self.warn(setting, &format!("is not carried over. {why}"));
    }

    pub fn warn(&mut self, setting: &Setting, remark: &str) {
        self.warnings.push((setting.node.line, self.file.at(setting.node, format!("{} {remark}", setting.path))));
    }

    /// Handles a value that has no counterpart in the resource. It gets a warning unless it is the chart's default.
    pub fn skip(&mut self, path: &str, default: &str, why: &str) {
        if let Some(setting) = self.take(path).filter(|setting| default.is_empty() || setting.text() != default) {
            self.drop_value(&setting, why);
        }
    }

    /// Returns the Secret and the resource, and the warnings in the order of their lines.
    pub fn finish(mut self) -> ([Value; 2], Vec<String>) {
        self.warn_of_unknown_values("", self.root);
        self.warnings.sort();
        let resource = self.resource();
        let metadata = ObjectMeta {
            name: Some(secret_name(&self.target.name)),
            namespace: Some(self.target.namespace),
            ..ObjectMeta::default()
        };
        let secret = Secret { metadata, string_data: Some(self.secret_data), ..Secret::default() };
        ([json!(secret), resource], self.warnings.into_iter().map(|(_, warning)| warning).collect())
    }

    fn warn_of_unknown_values(&mut self, prefix: &str, map: &'a Node) {
        for (key, node) in map.fields().unwrap_or_default() {
            let (path, below) = (format!("{prefix}{key}"), format!("{prefix}{key}."));
            let is_plain_key = !key.contains('.');
            if node.is_null() || HEADINGS.contains(&&**key) || (is_plain_key && self.known_paths.contains(&path)) {
                continue;
            }
            if is_plain_key && node.fields().is_some() && self.known_paths.iter().any(|known| known.starts_with(&below))
            {
                self.warn_of_unknown_values(&below, node);
            } else {
                let known = self.known_paths.iter().filter_map(|known| known.strip_prefix(prefix)?.split('.').next());
                let why =
                    format!("The chart has no such value.{}", did_you_mean(key, known.filter(|it| **it != **key)));
                self.drop_value(&Setting { path, node }, &why);
            }
        }
    }
}

fn secret_name(resource: &str) -> String {
    names::child(resource, "imported")
}

/// Removes the null fields of a map, so that a caller can write `"field": option` in `json!`.
pub fn omit_unset(mut map: Value) -> Value {
    if let Value::Object(fields) = &mut map {
        fields.retain(|_, value| !value.is_null());
    }
    map
}

/// Converts a node to JSON in which every scalar is the string that the user wrote, as labels and quantities need.
pub fn as_text(node: &Node) -> Value {
    match (node.fields(), node.list()) {
        (Some(fields), _) => {
            fields.iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (&**key, as_text(it))).collect()
        }
        (_, Some(list)) => list.iter().map(as_text).collect(),
        _ => node.text().into(),
    }
}

fn is_empty(node: &Node) -> bool {
    node.text() == Some("") || node.list().is_some_and(<[_]>::is_empty) || node.fields().is_some_and(<[_]>::is_empty)
}
