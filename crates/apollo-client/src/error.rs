//! Why a request to Apollo failed.

/// The most bytes that the body of a reply may have.
pub(crate) const REPLY_LIMIT: usize = 16 << 20;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{method} {path} {kind}")]
pub struct Error {
    pub method: http::Method,
    /// The request's path, without its query.
    pub path: String,
    pub kind: ErrorKind,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ErrorKind {
    #[error("could not connect")]
    Unreachable,
    #[error("was not sent")]
    NotSent,
    /// The connection broke, or the time ran out. Apollo may still carry out the request.
    #[error("got no answer")]
    NoAnswer,
    /// There is a message only if Apollo refuses the request.
    #[error("got the status {code}{}", message.as_ref().map(|message| format!(" ({message})")).unwrap_or_default())]
    Status { code: u16, message: Option<String> },
    #[error("got an answer of more than {} MiB", REPLY_LIMIT >> 20)]
    TooLarge,
    #[error("got an answer that is not Apollo's")]
    Malformed,
}

impl Error {
    /// The HTTP status that Apollo answered with.
    pub fn status(&self) -> Option<u16> {
        if let ErrorKind::Status { code, .. } = self.kind { Some(code) } else { None }
    }

    /// Whether the same request may succeed later, with nobody acting.
    pub fn is_transient(&self) -> bool {
        match self.kind {
            ErrorKind::Status { code, message: None } => code >= 500 || matches!(code, 408 | 429),
            ErrorKind::Status { .. } | ErrorKind::TooLarge | ErrorKind::Malformed => false,
            ErrorKind::Unreachable | ErrorKind::NotSent | ErrorKind::NoAnswer => true,
        }
    }

    /// Whether this is a write that Apollo may still be carrying out. A proxy answers 502 to 504 when it gives up on one.
    pub fn may_still_write(&self) -> bool {
        self.method != http::Method::GET
            && (self.kind == ErrorKind::NoAnswer || matches!(self.status(), Some(502..=504)))
    }
}
