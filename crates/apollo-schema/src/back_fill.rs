//! Runs a back-fill. Each batch is found without locking and updated by id, so that no edit of another row waits.

use std::time::Instant;

use mysql_async::prelude::Queryable;

use crate::{
    Database, Progress, Result,
    patience::{Patience, REPORT_EVERY},
    sql::ident,
    step::rows::BackFill,
};

const BATCH_ROWS: usize = 2000;
/// A session keeps only one of the server's processors busy, so a table with this many ids gets a second as a helper.
const LARGE_TABLE: u64 = 100_000;

pub(crate) async fn run(db: &mut Database, fill: &BackFill, patience: Patience<'_>) -> Result<()> {
    let helper = if fill.last_id >= LARGE_TABLE { db.second_session().await } else { None };
    let mut work = Work { db, helper, fill, patience };
    let outcome = work.all().await;
    work.dismiss_helper().await;
    outcome
}

/// The session that holds the lock finds every batch and does all the waiting, so the helper never outlasts the lock
/// by more than one statement.
struct Work<'a> {
    db: &'a mut Database,
    helper: Option<Database>,
    fill: &'a BackFill,
    patience: Patience<'a>,
}

impl Work<'_> {
    async fn all(&mut self) -> Result<()> {
        let (mut after, mut rows, mut reported) = (None, 0, Instant::now());
        loop {
            let ids = self.next_ids(after).await?;
            let Some(&last) = ids.last() else { return Ok(()) };
            rows += self.update(&ids).await?;
            after = Some(last);
            if reported.elapsed() >= REPORT_EVERY {
                reported = Instant::now();
                let percent = (last * 100 / i128::from(self.fill.last_id.max(1))).clamp(0, 100) as u64;
                let step = self.patience.step.to_owned();
                (self.patience.on_progress)(&Progress::BackFilling { step, rows, percent });
            }
        }
    }

    /// A batch for each session.
    async fn next_ids(&mut self, after: Option<i128>) -> Result<Vec<i128>> {
        let (table, condition) = (ident(&self.fill.table), self.fill.condition);
        let bound = after.map(|id| format!(" AND `Id` > {id}")).unwrap_or_default();
        let limit = BATCH_ROWS * (1 + usize::from(self.helper.is_some()));
        let query = format!("SELECT `Id` FROM {table} WHERE {condition}{bound} ORDER BY `Id` LIMIT {limit}");
        self.patience.query(self.db, &query).await
    }

    /// Returns how many rows it changed.
    async fn update(&mut self, ids: &[i128]) -> Result<u64> {
        let mut statements = ids.chunks(BATCH_ROWS).map(|batch| {
            let list = batch.iter().map(i128::to_string).collect::<Vec<_>>().join(",");
            self.fill.update(&format!(" AND `Id` IN ({list})"))
        });
        let (own, shared) = (statements.next().unwrap_or_default(), statements.next());
        let help = async {
            let helper = self.helper.as_mut()?.conn();
            helper.query_drop(shared.as_deref()?).await.ok().map(|()| helper.affected_rows())
        };
        let (outcome, helped) = tokio::join!(self.patience.run(self.db, &own), help);
        outcome?;
        let rows = self.db.conn().affected_rows() + helped.unwrap_or(0);
        let (Some(left), None) = (shared, helped) else { return Ok(rows) };
        self.dismiss_helper().await;
        self.patience.run(self.db, &left).await?;
        Ok(rows + self.db.conn().affected_rows())
    }

    async fn dismiss_helper(&mut self) {
        if let Some(helper) = self.helper.take() {
            helper.close().await;
        }
    }
}
