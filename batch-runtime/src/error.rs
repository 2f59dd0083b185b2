//! The error that fallible calls return.

use std::fmt;

/// What a fallible call of this crate returns: a kind to match on, and a message for people.
///
/// ```
/// let error = batch::Error::new(batch::ErrorKind::Communication, "the cable is out; plug it in");
/// assert_eq!(error.to_string(), "the cable is out; plug it in");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
///
/// ```
/// use batch::halo::{Domain, InProcess, Layout};
///
/// // One cell cannot be split over two ranks.
/// let kinds = InProcess::run(2, |transport| Domain::new(transport, Layout::global([1])).err().map(|e| e.kind()));
/// assert_eq!(kinds, [Some(batch::ErrorKind::Shape); 2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Shapes, widths or counts that do not fit together.
    Shape,
    /// Another rank has failed, left or made a different call, or the transport cannot reach it.
    Communication,
    /// No GPU, or no driver for it.
    NoDevice,
    /// The memory of a device or of the host ran out.
    OutOfMemory,
    /// A buffer, a number or a kernel that is larger than the device can take.
    Limit,
    /// A type or an operation that the device does not have, such as `f64` on Metal.
    Unsupported,
    /// An array that belongs to another device.
    WrongDevice,
    /// A device loop whose iterations may touch one element of an array that it writes.
    Conflict,
    /// A check in a device loop failed, where a plain loop would panic: an index out of bounds, a division by zero.
    Check,
    /// The driver of a device reported a failure.
    Driver,
}

impl Error {
    /// An error of this kind. The message gives the fault, then the remedy.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
