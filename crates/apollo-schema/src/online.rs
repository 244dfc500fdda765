//! Adapts a plan so that no step blocks the writers of a large table.
//!
//! MySQL blocks writers only while it copies a table, which it does to narrow a column, to widen one past 255 bytes, or
//! to restore `AUTO_INCREMENT`. Apollo runs well on a column that is too wide, so narrowing is left out. It needs the
//! other two changes, so they stop the migration before it starts.

use mysql_async::Conn;

use crate::{
    Problem, ProblemKind, Result,
    diff::{Diff, TableDiff},
    fetch::Fetch,
    live::ServerInfo,
    model::{Table, mebibytes},
    sql::ident,
    table_steps,
};

/// A table within both limits is copied in well under a second, and so is changed like any other.
const SMALL_BYTES: u64 = 4 << 20;
const SMALL_ROWS: u64 = 5000;

const HOW_TO_ALLOW: &str = "set mysql.blockingChanges: Allow, or apply without --online";

pub(crate) async fn spare_large_tables(conn: &mut Conn, diff: &mut Diff, server: &ServerInfo) -> Result<()> {
    let mut left_out = Vec::new();
    for table in diff.tables.iter_mut().filter(|table| !table.is_new) {
        table.must_stay_writable = is_large(conn, &table.before).await?;
        if table.must_stay_writable {
            diff.problems.extend(required_copy(table, server));
            left_out.extend(leave_wide(table).map(|sentence| (table.before.size.bytes(), sentence)));
        }
    }
    // Status has room for only a few sentences, so the largest tables come first.
    left_out.sort_by(|a, b| b.cmp(a));
    diff.left_out.extend(left_out.into_iter().map(|(_, sentence)| sentence));
    Ok(())
}

/// The rows are counted too, because the server's statistics can lag far behind a table that was just filled.
async fn is_large(conn: &mut Conn, table: &Table) -> Result<bool> {
    let one_row_too_many = format!("SELECT 1 FROM {} LIMIT {SMALL_ROWS}, 1", ident(&table.name));
    Ok(table.size.bytes() > SMALL_BYTES || conn.fetch_first::<u8>(one_row_too_many).await?.is_some())
}

fn required_copy(table: &TableDiff, server: &ServerInfo) -> Option<Problem> {
    let step = table_steps::steps(table, server, false).first.into_iter().find(|step| step.blocks_writers)?;
    let size = mebibytes(table.before.size.bytes());
    let message = format!("Apollo needs a change that blocks writers while {size} are copied ({})", step.summary);
    let remedy = format!("At a time when publishing may pause, {HOW_TO_ALLOW}");
    Some(Problem::new(ProblemKind::BlockingChange, message, remedy).in_table(table.name()))
}

/// Takes the narrowing of columns out of the contract phase, and returns a sentence that says so.
fn leave_wide(table: &mut TableDiff) -> Option<String> {
    let mut names = Vec::new();
    for (wide, narrow) in table.expanded.columns.iter().zip(&mut table.contracted.columns) {
        if narrow.sql_type != wide.sql_type {
            narrow.sql_type.clone_from(&wide.sql_type);
            names.push(wide.name.as_str());
        }
    }
    (!names.is_empty()).then(|| {
        format!(
            "In the table {} ({}), narrowing {} is left out, because writers would wait for a copy of the table. Apollo \
             does not need it. To do it later, set mysql.blockingChanges: Allow, or apply --phase contract without \
             --online.",
            table.before.name,
            mebibytes(table.before.size.bytes()),
            names.join(", "),
        )
    })
}
