//! What the process of every kind of Job does: read its request, stop on SIGTERM, and leave a termination message.

use std::{process::ExitCode, time::Duration};

use apollo_api::{Problem, reason};
use serde::{Serialize, de::DeserializeOwned};
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::protocol::reason::{Failure, JobResult};

/// How long a Job waits for the database's lock, which another migration, backup or restore may hold.
pub const LOCK_WAIT: Duration = Duration::from_secs(3600);

/// How long a Job that is retried keeps trying to reach MySQL, in case a sidecar is still starting.
pub const CONNECT_RETRY: Duration = Duration::from_secs(20);

const TERMINATION_LOG: &str = "/dev/termination-log";
/// A failure's message is cut to this many bytes, so that it fits a termination message even when it is escaped.
const MESSAGE_LIMIT: usize = 1000;

/// Runs a Job of a kind that is retried until it succeeds, and leaves its [`JobResult`].
pub async fn run_attempt<R: DeserializeOwned, T: Serialize>(
    request: &str,
    work: impl AsyncFnOnce(R) -> Result<T, Problem>,
) -> ExitCode {
    let log = tracing_subscriber::fmt::layer().with_ansi(false).with_target(false);
    tracing_subscriber::registry().with(Targets::new().with_target("apollo_archive", Level::INFO)).with(log).init();
    let result = match parse_request(request) {
        Ok(request) => until_sigterm(work(request)).await,
        Err(problem) => Some(Err(problem)),
    };
    let (result, code) = match result.map_or(Err(Failure::interrupted()), |result| result.map_err(Failure::from)) {
        Ok(output) => (JobResult::Done(output), ExitCode::SUCCESS),
        Err(mut failure) => {
            println!("{}", failure.message);
            failure.message.truncate(failure.message.floor_char_boundary(MESSAGE_LIMIT));
            (JobResult::Failed(failure), ExitCode::FAILURE)
        }
    };
    write_termination_message(&serde_json::to_string(&result).unwrap_or_default());
    code
}

pub fn parse_request<T: DeserializeOwned>(json: &str) -> Result<T, Problem> {
    serde_json::from_str(json).map_err(|error| {
        let message = format!("The Job cannot read its request ({error}). Give Jobs the controller's own image.");
        Problem::new(reason::JOB_FAILED, message)
    })
}

/// Runs `work`, or returns nothing if SIGTERM comes first. Without this the Job would not stop, because a container's
/// first process ignores every signal that it does not handle.
pub async fn until_sigterm<T>(work: impl Future<Output = T>) -> Option<T> {
    let Ok(mut sigterm) = signal(SignalKind::terminate()) else { return Some(work.await) };
    tokio::select! {
        output = work => Some(output),
        _ = sigterm.recv() => None,
    }
}

/// Writes the message that the kubelet copies to the pod's status, where the controller reads it.
pub fn write_termination_message(message: &str) {
    if let Err(error) = std::fs::write(TERMINATION_LOG, message) {
        println!("cannot write {TERMINATION_LOG}: {error}");
    }
}
