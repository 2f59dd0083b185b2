//! Non-blocking MPI transfers that own their buffers.
//!
//! The `mpi` crate's requests borrow theirs, so they cannot outlive the call that starts them. All `unsafe` of
//! the halo code is here.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::thread::{self, ThreadId};

use batch_runtime::{Error, ErrorKind};
use mpi::environment::{is_finalized, threading_support};
use mpi::point_to_point::Status;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator, Equivalence};
use mpi::{Threading, ffi};

fn error(message: &str) -> Error {
    Error::new(ErrorKind::Communication, message)
}

fn check(code: c_int) -> Result<(), Error> {
    if code == ffi::MPI_SUCCESS as c_int { Ok(()) } else { Err(error(&format!("MPI reports error {code}"))) }
}

/// A communicator of our own, which can be reached only where MPI's threading level allows.
pub(super) struct Guarded {
    communicator: ManuallyDrop<SimpleCommunicator>,
    /// The one thread that may call MPI, unless all may.
    only_thread: Option<ThreadId>,
}

// SAFETY: the handle, a pointer in some MPI libraries, is used only through `enter`, which refuses every thread
// that MPI does not allow.
unsafe impl Send for Guarded {}

impl Guarded {
    /// Duplicates `communicator`, so that our messages never meet the user's.
    pub fn duplicate(communicator: &impl Communicator) -> Result<Self, Error> {
        if !mpi::environment::is_initialized() || is_finalized() {
            return Err(error("MPI is not running; keep the `Universe` alive for as long as the domain"));
        }
        let only_thread = match threading_support() {
            Threading::Single => {
                return Err(error(
                    "MPI was started for a process without threads; start it with \
                     `mpi::initialize_with_threading(Threading::Funneled)`",
                ));
            }
            // Under `Serialized`, nothing would keep the domains of two threads from calling MPI at once.
            Threading::Funneled | Threading::Serialized if !is_main_thread() => return Err(wrong_thread()),
            Threading::Funneled | Threading::Serialized => Some(thread::current().id()),
            Threading::Multiple => None,
        };
        if communicator.test_inter() {
            return Err(error("a grid cannot span an inter-communicator; merge its two groups first"));
        }
        Ok(Self { communicator: ManuallyDrop::new(communicator.duplicate()), only_thread })
    }

    pub fn enter(&self) -> Result<Entered<'_>, Error> {
        if self.only_thread.is_some_and(|only| only != thread::current().id()) {
            return Err(wrong_thread());
        }
        if is_finalized() {
            return Err(error("MPI has ended; keep the `Universe` alive for as long as the domain"));
        }
        Ok(Entered { communicator: &self.communicator, not_send: PhantomData })
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        if self.enter().is_ok() {
            drop(mem::replace(&mut *self.communicator, SimpleCommunicator::self_comm()));
        }
    }
}

fn wrong_thread() -> Error {
    error(
        "this thread may not call MPI; use the domain on the thread that started MPI, or start it with \
         `Threading::Multiple`",
    )
}

fn is_main_thread() -> bool {
    let mut flag = 0;
    // SAFETY: MPI is running, any thread may ask this, and `flag` is valid for writing.
    unsafe { ffi::MPI_Is_thread_main(&mut flag) };
    flag != 0
}

/// Proof that this thread may call MPI now.
pub(super) struct Entered<'a> {
    pub communicator: &'a SimpleCommunicator,
    not_send: PhantomData<*const ()>,
}

/// The tag of every message: the communicator is ours alone, and order tells them apart.
const TAG: c_int = 0;

/// A send or receive in flight. MPI owns the heap memory of `bytes` until [`Transfer::take`] hands it back, so
/// dropping it earlier leaks that memory.
pub(super) struct Transfer {
    request: ffi::MPI_Request,
    bytes: ManuallyDrop<Vec<u8>>,
}

// SAFETY: the request is used only together with an `Entered`, so only on a thread that MPI allows.
unsafe impl Send for Transfer {}

impl Transfer {
    pub fn send(mpi: &Entered<'_>, to: c_int, bytes: Vec<u8>) -> Result<Self, Error> {
        let (communicator, byte) = (mpi.communicator.as_raw(), u8::equivalent_datatype().as_raw());
        Self::post(bytes, |buffer, len, request| {
            // SAFETY: `buffer` holds `len` bytes, which stay in place and untouched until the request completes.
            unsafe { ffi::MPI_Isend(buffer.cast(), len, byte, to, TAG, communicator, request) }
        })
    }

    /// Receives a message of at most the length of `bytes`.
    pub fn receive(mpi: &Entered<'_>, from: c_int, bytes: Vec<u8>) -> Result<Self, Error> {
        let (communicator, byte) = (mpi.communicator.as_raw(), u8::equivalent_datatype().as_raw());
        Self::post(bytes, |buffer, len, request| {
            // SAFETY: `buffer` holds `len` bytes, which stay in place and untouched until the request completes.
            unsafe { ffi::MPI_Irecv(buffer.cast(), len, byte, from, TAG, communicator, request) }
        })
    }

    fn post(
        bytes: Vec<u8>,
        start: impl FnOnce(*mut u8, c_int, *mut ffi::MPI_Request) -> c_int,
    ) -> Result<Self, Error> {
        let len = c_int::try_from(bytes.len())
            .map_err(|_| error("a message exceeds MPI's 2 GiB; exchange fewer arrays at once"))?;
        let mut bytes = ManuallyDrop::new(bytes);
        let mut request = MaybeUninit::uninit();
        check(start(bytes.as_mut_ptr(), len, request.as_mut_ptr()))?;
        // SAFETY: a call that succeeds has written the request.
        Ok(Self { request: unsafe { request.assume_init() }, bytes })
    }

    /// Moves the transfer along and, once it is complete, returns its buffer.
    pub fn take(&mut self, _: &Entered<'_>) -> Result<Option<(Vec<u8>, Status)>, Error> {
        let (mut is_complete, mut status) = (0, MaybeUninit::zeroed());
        // SAFETY: the request is active or, after an earlier completion, null; both outputs are valid for writing.
        check(unsafe { ffi::MPI_Test(&mut self.request, &mut is_complete, status.as_mut_ptr()) })?;
        // SAFETY: a status is a C struct of integers, so the zeros that MPI has not overwritten are valid.
        let status = Status::from_raw(unsafe { status.assume_init() });
        Ok((is_complete != 0).then(|| (mem::take(&mut *self.bytes), status)))
    }

    /// Withdraws a receive, and frees its buffer.
    pub fn cancel(mut self, mpi: &Entered<'_>) -> Result<(), Error> {
        if self.take(mpi)?.is_none() {
            // SAFETY: the request is active, since it has just been found incomplete.
            check(unsafe { ffi::MPI_Cancel(&mut self.request) })?;
            while self.take(mpi)?.is_none() {}
        }
        Ok(())
    }
}
