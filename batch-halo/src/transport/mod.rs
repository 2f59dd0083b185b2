//! How bytes get from one rank to another.

mod in_process;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(feature = "mpi")]
#[allow(unsafe_code, reason = "calls MPI, with requests that outlive a scope")]
mod mpi_request;

pub use in_process::InProcess;

#[cfg(feature = "mpi")]
pub use self::mpi::Mpi;

use batch_runtime::Error;

/// Carries messages between ranks. None of its methods may wait for another rank, and messages from one rank to
/// another arrive in the order in which they were sent.
///
/// A domain calls it from the thread that called the domain, and never for its own rank. Checking that ranks
/// agree, and telling them of a failure, is the domain's work. This one counts what another transport sends:
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
/// use batch::Error;
/// use batch::halo::{Domain, InProcess, Layout, Transport};
///
/// static BYTES: AtomicUsize = AtomicUsize::new(0);
/// struct Counted<T>(T);
///
/// impl<T: Transport> Transport for Counted<T> {
///     fn rank(&self) -> usize { self.0.rank() }
///     fn size(&self) -> usize { self.0.size() }
///     fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
///         BYTES.fetch_add(message.len(), Relaxed);
///         self.0.send(to, message)
///     }
///     fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
///         self.0.receive(from, message)
///     }
///     fn progress(&mut self) -> Result<bool, Error> { self.0.progress() }
/// }
///
/// InProcess::run(2, |transport| Domain::new(Counted(transport), Layout::local([8])).unwrap());
/// assert!(BYTES.load(Relaxed) > 0);
/// ```
pub trait Transport: Send + 'static {
    /// This rank's number, below [`Self::size`].
    fn rank(&self) -> usize;

    /// How many ranks there are.
    fn size(&self) -> usize;

    /// Starts to send a copy of `message`.
    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error>;

    /// If the next message from that rank has arrived whole, puts it in `message` and returns true. Until then
    /// the contents of `message` are the transport's to change.
    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error>;

    /// Moves sent messages along. True if all of them will arrive without further calls on this rank.
    fn progress(&mut self) -> Result<bool, Error>;
}

/// For a transport that is chosen at run time.
impl Transport for Box<dyn Transport> {
    fn rank(&self) -> usize {
        (**self).rank()
    }

    fn size(&self) -> usize {
        (**self).size()
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
        (**self).send(to, message)
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        (**self).receive(from, message)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        (**self).progress()
    }
}

/// The error for a rank that does not exist.
fn check_peer(peer: usize, size: usize) -> Result<(), Error> {
    if peer < size {
        return Ok(());
    }
    Err(Error::new(batch_runtime::ErrorKind::Communication, format!("there is no rank {peer} among {size}")))
}
