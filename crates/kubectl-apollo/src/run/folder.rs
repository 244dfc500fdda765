//! An app's `.apollo/deploy` folder, which holds the generated manifests and the user's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{
    object_ref::ObjectRef,
    yaml::{self, File},
};

/// This first line distinguishes a generated file from a user's file, so it must never change.
const HEADER: &str = "# Written by `kubectl apollo run`, which replaces this file each time.";
const GENERATED: [(&str, &str); 2] = [("Deployment", "deployment.yaml"), ("Service", "service.yaml")];

/// An object to apply. It is held as JSON because a user's file may hold any kind and any field.
pub struct SourcedObject {
    /// The file and the line that the object comes from.
    pub location: String,
    pub object: Value,
}

pub struct Folder {
    path: PathBuf,
    /// The generated objects of all the apps that share this folder.
    pub generated: Vec<Value>,
}

impl Folder {
    pub fn new(app_folder: &Path) -> Self {
        Self { path: app_folder.join(".apollo").join("deploy"), generated: Vec::new() }
    }

    /// Reads the objects in the user's own files.
    pub fn user_objects(&self) -> Result<Vec<SourcedObject>> {
        let mut objects = Vec::new();
        for path in self.user_files()? {
            let file = File::read(&path)?;
            for node in file.objects() {
                let object = node.to_json();
                let ObjectRef { types, name, .. } = ObjectRef::from_json(&object);
                let labels = node.get("metadata").and_then(|metadata| metadata.get("labels"));
                let is_identified = [types.api_version, types.kind, name].iter().all(|field| !field.is_empty());
                if !is_identified || labels.is_some_and(|labels| labels.fields().is_none()) {
                    bail!(
                        file.at(node, "expected a Kubernetes object: apiVersion, kind, metadata.name, labels as a map")
                    );
                }
                objects.push(SourcedObject { location: format!("{}:{}", file.name, node.line), object });
            }
        }
        Ok(objects)
    }

    /// Fails if a file of the user's has the name that a generated file needs.
    pub fn require_free_names(&self) -> Result<()> {
        let is_needed = |path: &&PathBuf| generated_kind(path).is_some_and(|kind| !self.of_kind(kind).is_empty());
        match self.user_files()?.iter().find(is_needed) {
            Some(path) => bail!("{} was not written by this command, which needs its name. Rename it", path.display()),
            None => Ok(()),
        }
    }

    fn user_files(&self) -> Result<Vec<PathBuf>> {
        let mut paths = if self.path.exists() { yaml::files_in(&self.path)? } else { Vec::new() };
        paths.retain(|path| generated_kind(path).is_none() || !is_generated(path));
        Ok(paths)
    }

    pub fn write(&self) -> Result<()> {
        let failed = || format!("cannot write in {}", self.path.display());
        std::fs::create_dir_all(&self.path).with_context(failed)?;
        for (kind, name) in GENERATED {
            let (path, objects) = (self.path.join(name), self.of_kind(kind));
            if !objects.is_empty() {
                std::fs::write(path, format!("{HEADER}\n{}", yaml::write(&objects)?)).with_context(failed)?;
            } else if is_generated(&path) {
                std::fs::remove_file(path).with_context(failed)?;
            }
        }
        Ok(())
    }

    fn of_kind(&self, kind: &str) -> Vec<Value> {
        self.generated.iter().filter(|object| ObjectRef::from_json(object).types.kind == kind).cloned().collect()
    }
}

/// Returns the kind of the objects that this command writes to a file of this name, if it writes any.
fn generated_kind(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?;
    GENERATED.iter().find(|(_, generated)| name.eq_ignore_ascii_case(generated)).map(|(kind, _)| *kind)
}

fn is_generated(path: &Path) -> bool {
    yaml::read_text(path).is_ok_and(|text| text.starts_with(HEADER))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn generated_files_come_and_go_and_the_users_are_never_touched() {
        let app = tempfile::tempdir().unwrap();
        let folder = |kinds: &[&str]| Folder {
            generated: kinds.iter().map(|kind| json!({"kind": kind})).collect(),
            ..Folder::new(app.path())
        };
        let service = app.path().join(".apollo/deploy/service.yaml");
        folder(&["Deployment", "Service"]).write().unwrap();
        assert!(service.exists() && folder(&["Deployment"]).user_objects().unwrap().is_empty());
        folder(&["Deployment"]).write().unwrap();
        assert!(!service.exists());

        std::fs::write(&service, "{apiVersion: v1, kind: Service, metadata: {name: mine}}").unwrap();
        folder(&["Deployment"]).write().unwrap();
        assert_eq!(folder(&["Deployment"]).user_objects().unwrap()[0].object["metadata"]["name"], "mine");
        assert!(
            folder(&["Deployment", "Service"])
                .require_free_names()
                .is_err_and(|it| it.to_string().ends_with("Rename it"))
        );
    }
}
