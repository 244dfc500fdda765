//! What the Job for a portal's apps does inside its pod: it writes each app of the mounted batch.

use std::{path::Path, process::ExitCode};

use apollo_api::{Problem, reason};
use apollo_schema::{Database, Refusal, write_portal_app};

use super::{
    errors, login,
    process::{self, CONNECT_RETRY},
};
use crate::protocol::{
    paths,
    portal_apps::{BATCH_KEY, BatchEntry, BatchOutput, BatchRequest},
};

pub async fn run(request: &str) -> ExitCode {
    process::run_attempt(request, work).await
}

async fn work(BatchRequest { batch }: BatchRequest) -> Result<BatchOutput, Problem> {
    let file = std::fs::read_to_string(Path::new(paths::APP_BATCH).join(BATCH_KEY)).ok();
    let entries: Vec<BatchEntry> = file
        .and_then(|json| serde_json::from_str(&json).ok())
        .ok_or_else(|| Problem::new(reason::JOB_FAILED, format!("The Job cannot read Secret {batch}.")))?;
    let mut db = login::connect(CONNECT_RETRY).await?;
    let output = db.watchdog().guard(write_all(&mut db, &entries)).await;
    db.close().await;
    output.map_err(|error| errors::explain(&error, reason::PORTAL_WRITE_FAILED))
}

async fn write_all(db: &mut Database, entries: &[BatchEntry]) -> apollo_schema::Result<BatchOutput> {
    let mut output = BatchOutput::default();
    for (place, BatchEntry { namespace, name, app, .. }) in entries.iter().enumerate() {
        let refusal = write_portal_app(db, app).await?;
        println!("ApolloApp {namespace}/{name}: {}", refusal.map_or("written".into(), |it| format!("{it:?}")));
        match refusal {
            None => {}
            Some(Refusal::AlreadyExists) => output.existing.push(place),
            Some(Refusal::PublicNamespaceTaken) => output.taken.push(place),
            Some(Refusal::Rejected(_)) => output.rejected.push(place),
        }
    }
    Ok(output)
}
