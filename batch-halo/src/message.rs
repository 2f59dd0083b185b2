//! The header by which a rank sees that another is making a different call, or has stopped.

use std::hash::{DefaultHasher, Hash, Hasher};

use batch_runtime::{Error, ErrorKind};

use crate::element::Element;

/// What a rank is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Call {
    New,
    Update,
    Gather,
    AllReduce,
    /// It has dropped its domain.
    Leave,
    /// It has failed over a shape. The reason follows the header.
    FailShape,
    /// It has failed otherwise. The reason follows the header.
    Fail,
}

impl Call {
    const ALL: [Self; 7] =
        [Self::New, Self::Update, Self::Gather, Self::AllReduce, Self::Leave, Self::FailShape, Self::Fail];

    fn name(self) -> &'static str {
        match self {
            Self::New => "`Domain::new`",
            Self::Update => "`update`",
            Self::Gather => "`gather`",
            Self::AllReduce => "`all_reduce`",
            Self::Leave | Self::FailShape | Self::Fail => "nothing",
        }
    }
}

/// A digest of the arguments on which all ranks must agree.
pub(super) fn signature(arguments: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    arguments.hash(&mut hasher);
    hasher.finish()
}

/// Lengthens `message` by `len` bytes, and returns those.
pub(super) fn extend(message: &mut Vec<u8>, len: usize) -> &mut [u8] {
    let start = message.len();
    message.resize(start + len, 0);
    &mut message[start..]
}

/// The start of every message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header {
    /// How many calls the sender has begun on this domain.
    pub sequence: u64,
    pub call: Call,
    pub signature: u64,
}

impl Header {
    pub const BYTES: usize = <[u64; 3]>::BYTES;

    pub fn write(self, bytes: &mut [u8]) {
        [self.sequence, self.call as u64, self.signature].write(bytes);
    }

    /// A message without a header comes from a rank that left before it had a domain.
    pub fn read(message: &[u8]) -> Self {
        let [sequence, call, signature] =
            message.get(..Self::BYTES).map_or([0, Call::Leave as u64, 0], <[u64; 3]>::read);
        Self { sequence, call: Call::ALL.get(call as usize).copied().unwrap_or(Call::Fail), signature }
    }

    /// Why `rank`, whose header this is, cannot go on after `message` from `peer`.
    pub fn conflict(self, rank: usize, peer: usize, message: &[u8]) -> Error {
        let theirs = Self::read(message);
        let reason = || String::from_utf8_lossy(&message[Self::BYTES..]);
        let disagree =
            |what| Error::new(ErrorKind::Shape, format!("ranks {rank} and {peer} disagree on {what}"));
        match theirs.call {
            Call::FailShape => Error::new(ErrorKind::Shape, reason()),
            Call::Fail => Error::new(ErrorKind::Communication, reason()),
            Call::Leave => Error::new(
                ErrorKind::Communication,
                format!("rank {peer} has left while others wait for it; make the same calls on every rank"),
            ),
            call if (theirs.sequence, call) != (self.sequence, self.call) => Error::new(
                ErrorKind::Communication,
                format!(
                    "rank {rank} calls {} where rank {peer} calls {}; make the same calls in the same order \
                     on every rank",
                    self.call.name(),
                    call.name()
                ),
            ),
            Call::New => disagree("the layout; give every rank the same shape, widths and periodic axes"),
            Call::AllReduce => disagree("the type of the value; reduce the same type on every rank"),
            Call::Update | Call::Gather => disagree(
                "the number, shapes or element types of the arrays; pass the same arrays, staggered alike, \
                 on every rank",
            ),
        }
    }
}
