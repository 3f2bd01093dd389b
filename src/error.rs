//! The one error type of the library.

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is malformed.
    Invalid,
    /// The input is sound, but the chip or this compiler cannot do what it asks.
    Unsupported,
    /// The input is over a documented limit.
    Limit,
    /// A bug of ours.
    Internal,
}

/// Boxed, so that a `Result` fits in registers on the hot paths.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    origin: Option<u32>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), origin: None }))
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Says where the error arose, unless a closer place is known already.
    #[must_use]
    pub fn at(mut self, origin: u32) -> Self {
        self.0.origin.get_or_insert(origin);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A byte offset into the source text, or whatever the caller gave the Builder as the origin.
    pub fn origin(&self) -> Option<u32> {
        self.0.origin
    }
}
