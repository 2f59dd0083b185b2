//! What a driver has to offer: buffers, a compiler, and one queue that runs commands in order.

#[cfg(feature = "cuda")]
#[allow(unsafe_code, reason = "loads the driver, and launches kernels")]
pub mod cuda;
#[cfg(feature = "cuda")]
#[allow(unsafe_code, reason = "loads and calls a C library")]
pub mod nvrtc;
#[cfg(feature = "gpu")]
pub mod wgpu;

use std::any::Any;

use batch_runtime::Error;

use crate::types::ScalarLayout;

/// The threads in a group. Every device allows this many.
pub const GROUP_SIZE: u32 = 256;

/// Several for each core of the largest GPU, and few enough for the host to join their totals at once.
pub const REDUCTION_GROUPS: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Cuda,
}

/// A kernel's text and interface. Its entry point is `run`.
pub struct Source {
    pub text: String,
    /// Whether each buffer is written: the arrays, then the status, then the groups' totals.
    pub buffers: Vec<bool>,
    /// The program's parameters that the kernel receives, after one word of zero.
    pub(crate) params: Vec<usize>,
    pub(crate) param_layout: ScalarLayout,
    /// It has a status buffer: a flag, a fault's number, and two values to report.
    pub(crate) can_fail: bool,
    pub(crate) uses_f64: bool,
}

/// A buffer or a compiled kernel, of a type that only its back end knows.
pub type Handle = Box<dyn Any + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub language: Language,
    pub supports_f64: bool,
    pub max_buffer_bytes: u64,
    pub max_buffers: usize,
    pub max_param_bytes: usize,
    /// Of the memory that a group shares.
    pub max_group_bytes: usize,
    /// In one dispatch.
    pub max_groups: [u32; 3],
    /// Enough to keep the device busy. A reduction that would have more gives each thread several iterations.
    pub reduction_groups: u32,
    /// The driver ends long loops silently, so a kernel has to notice.
    pub cuts_loops_short: bool,
}

/// Whoever holds one may run it.
#[non_exhaustive]
pub struct Dispatch<'a> {
    pub kernel: &'a Handle,
    pub params: &'a [u8],
    pub buffers: &'a [&'a Handle],
    pub groups: [u32; 3],
    pub group: [u32; 3],
}

impl<'a> Dispatch<'a> {
    /// # Safety
    ///
    /// The kernel and the buffers belong to the back end that gets this, and the kernel declares exactly these
    /// inputs. On this grid it stays within the buffers, and has no data race.
    #[allow(unsafe_code, reason = "a back end cannot check what a kernel does")]
    pub(crate) unsafe fn new(
        kernel: &'a Handle,
        params: &'a [u8],
        buffers: &'a [&'a Handle],
        groups: [u32; 3],
        group: [u32; 3],
    ) -> Self {
        Self { kernel, params, buffers, groups, group }
    }
}

/// Offsets and lengths are in bytes, and multiples of four. `read` and `synchronize` wait, and `write` may.
pub trait Backend: Send + Sync {
    fn properties(&self) -> &Properties;
    /// Filled with zeros.
    fn allocate(&self, len: usize) -> Result<Handle, Error>;
    fn write(&self, buffer: &Handle, offset: usize, bytes: &[u8]) -> Result<(), Error>;
    fn read(&self, buffer: &Handle, offset: usize, bytes: &mut [u8]) -> Result<(), Error>;
    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error>;
    fn compile(&self, source: &Source) -> Result<Handle, Error>;
    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error>;
    fn synchronize(&self) -> Result<(), Error>;
}

/// A GPU that has not been opened yet.
pub struct Candidate {
    pub name: String,
    /// Lower is better.
    pub rank: u32,
    pub open: Box<dyn FnOnce() -> Result<Box<dyn Backend>, Error>>,
}

/// The best first, then why each back end that found nothing did not.
pub fn candidates() -> (Vec<Candidate>, Vec<Error>) {
    let searches: [Option<Result<Vec<Candidate>, Error>>; _] = [
        None,
        #[cfg(feature = "cuda")]
        Some(cuda::candidates()),
        #[cfg(feature = "gpu")]
        Some(wgpu::candidates()),
    ];
    let (mut candidates, mut errors) = (Vec::new(), Vec::new());
    for search in searches.into_iter().flatten() {
        match search {
            Ok(found) => candidates.extend(found),
            Err(error) => errors.push(error),
        }
    }
    candidates.sort_by_key(|candidate| candidate.rank);
    (candidates, errors)
}

/// What a handle holds, for the back end that made it.
pub(crate) fn own<T: Any>(handle: &Handle) -> &T {
    handle.downcast_ref().expect("a launch checks that its arrays belong to its device")
}
