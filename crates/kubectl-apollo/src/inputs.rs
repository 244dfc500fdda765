//! Picks the Apollo resources out of a user's files, and validates them against their CRDs.

use anyhow::Result;
use apollo_api::{API_VERSION, GROUP};
use kube::core::TypeMeta;
use serde_json::{Value, json};

use crate::{
    console,
    object_ref::ObjectRef,
    schema,
    suggest::did_you_mean,
    yaml::{File, Node},
};

/// An Apollo resource from the user's files.
pub struct Input {
    /// The file and the line where the resource starts.
    pub location: String,
    pub json: Value,
}

/// Validates and returns the Apollo resources in the files. Objects of other kinds are skipped.
pub fn read_inputs(files: &[File], default_namespace: &str) -> Result<Vec<Input>> {
    let (mut inputs, mut errors) = (Vec::new(), Vec::new());
    for (file, node) in files.iter().flat_map(|file| file.objects().into_iter().map(move |node| (file, node))) {
        let json = node.to_json();
        let ObjectRef { types: TypeMeta { api_version, kind }, namespace, name } = ObjectRef::from_json(&json);
        let at = |field: &str, message: String| file.at(node.nearest(&[field.into()]), message);
        match (schema::kinds().any(|known| known == kind), api_version.as_str()) {
            (true, API_VERSION) => {
                let found = schema::validate(&json);
                errors.extend(found.iter().map(|error| file.at(node.nearest(&error.path), &error.message)));
                errors.extend(
                    node.get("spec").and_then(|spec| spec.get("data")).iter().flat_map(|it| altered_entries(file, it)),
                );
                if found.is_empty() {
                    // The resource is taken as a new one, so its status and the rest of its metadata are dropped.
                    let namespace = if namespace.is_empty() { default_namespace } else { &namespace };
                    let mut json = new_resource(&kind, namespace, &name, &node.get("spec").map(Node::to_json).into());
                    // An app's annotation asks for a rotation of its keys.
                    if let Some(annotations) =
                        node.get("metadata").and_then(|it| it.get("annotations")).filter(|_| kind == "ApolloApp")
                    {
                        json["metadata"]["annotations"] = annotations.to_json();
                    }
                    inputs.push(Input { location: format!("{}:{}", file.name, node.line), json });
                }
            }
            (true, _) => errors.push(at("apiVersion", format!("the apiVersion of {kind} is {API_VERSION}"))),
            _ if kind.is_empty() || api_version.is_empty() => {
                errors.push(file.at(node, "expected a Kubernetes object, with apiVersion and kind"));
            }
            _ if api_version.starts_with(GROUP) => {
                errors.push(at("kind", format!("unknown kind {kind}.{}", did_you_mean(&kind, schema::kinds()))));
            }
            _ => {}
        }
    }
    console::fail_if_any(errors).map(|()| inputs)
}

/// Returns an error for each entry of a map of strings that kubectl would rename or drop.
pub fn altered_entries(file: &File, map: &Node) -> Vec<String> {
    let error = |(key, value): &(_, Node)| match () {
        () if value.has_retyped_key => Some(file.at(value, format!("kubectl would change the key {key}; quote it"))),
        () if value.is_null() => Some(file.at(value, format!(r#"{key} has no value. For an empty one, write """#))),
        () => None,
    };
    map.fields().into_iter().flatten().filter_map(error).collect()
}

/// Wraps a spec that a user wrote, and that may be invalid, in a resource of an Apollo kind.
pub fn new_resource(kind: &str, namespace: &str, name: &str, spec: &Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}
