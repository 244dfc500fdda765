//! Runs a step's statements for as long as it takes, and says so meanwhile.

use std::time::{Duration, Instant};

use mysql_async::prelude::Queryable;

use crate::{Database, Error, OnProgress, Progress, Result, error::code, fetch};

pub(crate) const REPORT_EVERY: Duration = Duration::from_secs(5);

/// Readers queue behind each attempt for up to a second, so they get longer than that between attempts.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub(crate) struct Patience<'a> {
    /// The step's summary.
    pub step: &'a str,
    pub wait: Duration,
    pub on_progress: OnProgress<'a>,
}

impl Patience<'_> {
    pub async fn run(&self, db: &mut Database, statement: &str) -> Result<()> {
        self.query(db, statement).await.map(drop)
    }

    /// Tries again for as long as another transaction holds the table.
    pub async fn query(&self, db: &mut Database, statement: &str) -> Result<Vec<i128>> {
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        let (on_progress, summary) = (self.on_progress, || self.step.to_owned());
        loop {
            let mut query = db.conn().query(statement);
            let outcome = loop {
                match tokio::time::timeout(REPORT_EVERY, &mut query).await {
                    Ok(outcome) => break outcome,
                    Err(_) => on_progress(&Progress::Running { step: summary(), seconds: started.elapsed().as_secs() }),
                }
            };
            match outcome {
                Err(error) if matches!(code::of(&error), Some(code::LOCK_WAIT_TIMEOUT | code::DEADLOCK)) => {
                    let seconds = started.elapsed().as_secs();
                    if started.elapsed() >= self.wait {
                        return Err(Error::TableBusy { step: summary(), seconds });
                    }
                    on_progress(&Progress::WaitingForTable { step: summary(), seconds });
                    tokio::time::sleep(pause).await;
                    pause = (pause * 3 / 2).min(LONGEST_PAUSE);
                }
                other => return Ok(fetch::convert(other?, statement)?),
            }
        }
    }
}
