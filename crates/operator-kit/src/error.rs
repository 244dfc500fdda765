//! Why a reconciliation failed, sorted by what should happen next.

use operator_meta::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A person must act, so the problem belongs in status. The reconciliation is still retried with backoff, because
    /// the fix may be one that no watch shows, such as a raised quota.
    #[error(transparent)]
    Stalled(#[from] Problem),
    /// A request to the API server failed. The reconciliation is retried with backoff.
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error("the Lease has run out")]
    NotLeader,
    #[error("the API server took too long")]
    Deadline,
    /// The controller has a bug.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    /// Separates a problem that a person must correct from the errors that end the reconciliation.
    pub fn catch_stalled<T>(result: Result<T, Self>) -> Result<Result<T, Problem>, Self> {
        match result {
            Err(Self::Stalled(problem)) => Ok(Err(problem)),
            other => other.map(Ok),
        }
    }

    /// The HTTP status that the API server answered with.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Api(kube::Error::Api(status)) => Some(status.code),
            _ => None,
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Api(kube::Error::SerdeError(error))
    }
}

impl From<kube::core::request::Error> for Error {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Api(kube::Error::BuildRequest(error))
    }
}
