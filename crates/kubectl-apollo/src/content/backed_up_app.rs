//! Reads one app out of an environment's backup. Memory grows with that app's namespaces, and not with the file.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail};
use apollo_archive::{Description, Row, Storage, read_rows};
use apollo_client::{App, AppNamespace, NamespacePath};

use super::snapshot::Snapshot;
use crate::console;

const TABLES: [&str; 6] = ["app", "cluster", "appnamespace", "namespace", "release", "accesskey"];

pub struct BackedUpApp {
    pub snapshot: Snapshot,
    /// The secret and the author of each access key that was enforced.
    pub access_keys: Vec<(String, String)>,
    /// A dump made by hand has no description.
    pub description: Option<Description>,
}

#[derive(Default)]
struct Rows {
    snapshot: Snapshot,
    access_keys: Vec<(String, String)>,
    namespaces: Vec<NamespacePath>,
    has_other_encoding: bool,
    /// The id and the JSON of each namespace's newest active release, by its cluster and its name in lower case.
    releases: HashMap<(String, String), (u64, String)>,
}

impl BackedUpApp {
    pub async fn read(path: &Path, sha256: Option<&str>, app_id: &str) -> Result<Self> {
        let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        let (folder, file) = path
            .parent()
            .zip(path.file_name())
            .filter(|_| path.is_file())
            .with_context(|| format!("{} is no file", path.display()))?;
        let (storage, mut rows) = (Storage::folder(folder, folder.display().to_string())?, Rows::default());
        let take = |row: &Row| {
            if row.text("AppId").eq_ignore_ascii_case(app_id) && row.number("IsDeleted") == 0 {
                rows.add(row);
            }
        };
        let contents = read_rows(&storage, &file.to_string_lossy(), sha256, &TABLES, take).await?;
        contents.unverified().iter().for_each(console::warn);
        let Rows { mut snapshot, access_keys, namespaces, releases, has_other_encoding } = rows;
        if has_other_encoding {
            bail!("the dump's text is not UTF-8. Dump the database again with --default-character-set=utf8mb4");
        }
        if snapshot.app.app_id.is_empty() {
            bail!("the backup has no app {app_id}");
        }
        // The namespaces of a gray release are in a cluster that has a parent, and so is not among these.
        for path in namespaces
            .into_iter()
            .filter(|path| snapshot.clusters.iter().any(|it| it.eq_ignore_ascii_case(&path.cluster)))
        {
            if let Some((id, json)) = releases.get(&(path.cluster.to_lowercase(), path.name.to_lowercase())) {
                let values = serde_json::from_str(json)
                    .ok()
                    .with_context(|| format!("release {id} in the backup is malformed"))?;
                snapshot.releases.insert(NamespacePath { app: snapshot.app.app_id.clone(), ..path }, values);
            }
        }
        Ok(Self { snapshot, access_keys, description: contents.description })
    }
}

impl Rows {
    fn add(&mut self, row: &Row) {
        let (text, is_set) = (|column| row.text(column), |column| row.number(column) != 0);
        self.has_other_encoding |= !row.is_utf8();
        match row.table {
            "app" => {
                self.snapshot.app = App {
                    id: 0,
                    app_id: text("AppId"),
                    name: text("Name"),
                    org_id: text("OrgId"),
                    org_name: text("OrgName"),
                    owner_name: text("OwnerName"),
                    owner_email: text("OwnerEmail"),
                    created_by: text("DataChange_CreatedBy"),
                }
            }
            "cluster" if !is_set("ParentClusterId") => self.snapshot.clusters.push(text("Name")),
            "appnamespace" => {
                self.snapshot.namespaces.push(AppNamespace {
                    name: text("Name"),
                    format: text("Format"),
                    is_public: is_set("IsPublic"),
                });
            }
            "namespace" => self.namespaces.push(NamespacePath {
                app: text("AppId"),
                cluster: text("ClusterName"),
                name: text("NamespaceName"),
            }),
            "release" if !is_set("IsAbandoned") => {
                let newest = self
                    .releases
                    .entry((text("ClusterName").to_lowercase(), text("NamespaceName").to_lowercase()))
                    .or_default();
                if row.number("Id") >= newest.0 {
                    *newest = (row.number("Id"), text("Configurations"));
                }
            }
            "accesskey" if is_set("IsEnabled") && !is_set("Mode") => {
                self.access_keys.push((text("Secret"), text("DataChange_CreatedBy")))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn name_in_dump(name: &[u8]) -> Result<String> {
        let tables =
            ["Item", "Namespace", "Release"].map(|table| format!("CREATE TABLE `{table}` (Id int);\n")).concat();
        let app = b"CREATE TABLE App (AppId text, Name text);\nINSERT INTO App VALUES ('orders', '";
        let file = tempfile::Builder::new().suffix(".sql").tempfile()?;
        std::fs::write(&file, [tables.as_bytes(), app, name, b"');\n-- Dump completed\n"].concat())?;
        Ok(BackedUpApp::read(file.path(), None, "orders").await?.snapshot.app.name)
    }

    #[tokio::test]
    async fn a_dump_in_latin_1_is_refused_and_not_published_with_other_characters() {
        assert_eq!(name_in_dump("café".as_bytes()).await.unwrap(), "café");
        assert!(name_in_dump(b"caf\xe9").await.unwrap_err().to_string().contains("not UTF-8"));
    }
}
