//! Reads single rows out of an environment's backup, without a database.

use apollo_schema::DatabaseKind;
use tokio::sync::mpsc;

use crate::{
    Contents, Result, Storage, reader,
    script::{Row, RowReader, Statement},
};

/// Hands each row of `tables`, given in lower case, to `take`. The rows count only if the result is `Ok`, because the
/// file's checks end with its last byte.
pub async fn read_rows(
    storage: &Storage,
    file: &str,
    sha256: Option<&str>,
    tables: &[&str],
    mut take: impl FnMut(&Row),
) -> Result<Contents> {
    let (sender, mut statements) = mpsc::channel::<Statement>(1);
    let read_statements = async {
        let mut rows = RowReader::default();
        while let Some(statement) = statements.recv().await {
            rows.read(&statement.text, tables, &mut take);
        }
    };
    let (contents, ()) = tokio::join!(reader::read(storage, file, "read", Some(sender)), read_statements);
    let contents = contents?;
    contents.require_checksum(file, sha256)?;
    contents.require_kind(file, DatabaseKind::Config).map(|()| contents)
}
