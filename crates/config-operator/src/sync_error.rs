//! Why a resource could not be brought in line with Apollo.

use std::fmt;

use apollo_api::Problem;

#[derive(Clone, Debug, PartialEq)]
pub enum SyncError {
    /// A request failed.
    Request(apollo_client::Error),
    /// Apollo answers, and what it holds is in the way.
    Problem(Problem),
    /// The requests took too long together.
    TimedOut,
}

impl From<apollo_client::Error> for SyncError {
    fn from(error: apollo_client::Error) -> Self {
        Self::Request(error)
    }
}

impl From<Problem> for SyncError {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl fmt::Display for SyncError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(error) => error.fmt(f),
            Self::Problem(problem) => problem.fmt(f),
            Self::TimedOut => f.write_str("Apollo is too slow"),
        }
    }
}

impl std::error::Error for SyncError {}
