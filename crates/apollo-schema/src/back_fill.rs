//! Runs a back-fill. Each batch is found without locking and updated by id, so that no edit of another row waits.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use crate::{
    Database, Progress, Result,
    patience::{Patience, REPORT_EVERY},
    sql::ident,
    step::rows::BackFill,
};

const BATCH_ROWS: usize = 2000;
/// A session keeps only one of the server's processors busy, so a table with this many ids gets two.
const LARGE_TABLE: u64 = 100_000;

pub(crate) async fn run(db: &mut Database, fill: &BackFill, patience: Patience<'_>) -> Result<()> {
    let tally = Tally { rows: 0, ids: 0, reported: Instant::now(), has_failed: false };
    let work = Work { fill, patience, tally: Mutex::new(tally) };
    let second = if fill.last_id >= LARGE_TABLE { db.second_session().await } else { None };
    let Some(mut second) = second else { return work.part(db, None, None).await };
    let middle = Some(i128::from(fill.last_id / 2));
    // Not `try_join`: a session whose statement is dropped halfway cannot be used again.
    let (low, high) = tokio::join!(work.part(db, None, middle), work.part(&mut second, middle, None));
    second.close().await;
    low.and(high)
}

struct Work<'a> {
    fill: &'a BackFill,
    patience: Patience<'a>,
    tally: Mutex<Tally>,
}

struct Tally {
    rows: u64,
    /// How many have been gone through.
    ids: i128,
    reported: Instant,
    has_failed: bool,
}

impl Work<'_> {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fills the ids above `after` and up to `until`, unless the other part fails first.
    async fn part(&self, db: &mut Database, mut after: Option<i128>, until: Option<i128>) -> Result<()> {
        while !self.tally().has_failed {
            let last = self.batch(db, after, until).await.inspect_err(|_| self.tally().has_failed = true)?;
            let Some(last) = last else { break };
            self.count(db.conn().affected_rows(), last - after.unwrap_or(0));
            after = Some(last);
        }
        Ok(())
    }

    /// Returns the last id that it filled.
    async fn batch(&self, db: &mut Database, after: Option<i128>, until: Option<i128>) -> Result<Option<i128>> {
        let (table, condition) = (ident(&self.fill.table), self.fill.condition);
        let bounds = [after.map(|id| format!(" AND `Id` > {id}")), until.map(|id| format!(" AND `Id` <= {id}"))];
        let bounds: String = bounds.into_iter().flatten().collect();
        let query = format!("SELECT `Id` FROM {table} WHERE {condition}{bounds} ORDER BY `Id` LIMIT {BATCH_ROWS}");
        let ids = self.patience.query(db, &query).await?;
        if !ids.is_empty() {
            let list = ids.iter().map(i128::to_string).collect::<Vec<_>>().join(",");
            self.patience.run(db, &self.fill.update(&format!(" AND `Id` IN ({list})"))).await?;
        }
        Ok(ids.last().copied())
    }

    fn count(&self, rows: u64, ids: i128) {
        let mut tally = self.tally();
        tally.rows += rows;
        tally.ids += ids;
        if tally.reported.elapsed() >= REPORT_EVERY {
            tally.reported = Instant::now();
            let percent = (tally.ids * 100 / i128::from(self.fill.last_id.max(1))).clamp(0, 100) as u64;
            let step = self.patience.step.to_owned();
            (self.patience.on_progress)(&Progress::BackFilling { step, rows: tally.rows, percent });
        }
    }
}
