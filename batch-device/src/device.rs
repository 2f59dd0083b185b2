//! A device that is open.

use std::fmt;
use std::sync::Arc;

use batch_runtime::{Error, ErrorKind};

use crate::array::Array;
use crate::backend::{Backend, Handle};
#[cfg(feature = "lowering")]
use crate::cache::Cache;
use crate::kernel::Kernel;
use crate::plain::{Plain, zero};

pub(crate) const CPU: &str = "CPU";

/// Where a loop with the option `device` runs, and where its [`Array`]s live. Clones are the same device.
///
/// ```
/// use batch::batch;
/// use batch::device::Device;
///
/// let device = Device::new().unwrap_or_else(|_| Device::cpu());
/// let x = device.upload(&[1.0_f32, 2.0, 3.0])?;
/// let mut y = device.zeros::<f32, 1>([3])?;
/// batch!(device = &device, for i in 0..3 { y[i] = 2.0 * x[i]; })?;
/// assert_eq!(y.download()?, [2.0, 4.0, 6.0]);
/// # Ok::<(), batch::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    pub(crate) gpu: Option<Arc<Gpu>>,
}

pub(crate) struct Gpu {
    pub backend: Box<dyn Backend>,
    #[cfg(feature = "lowering")]
    pub cache: Cache,
    /// Its back end only holds memory, and `interpreter` runs its programs.
    pub is_interpreter: bool,
}

/// A device on a back end of the caller's own. The tests use it to run CUDA source on the host.
pub fn with_backend(backend: Box<dyn Backend>) -> Device {
    open(backend, false)
}

pub(crate) fn open(backend: Box<dyn Backend>, is_interpreter: bool) -> Device {
    let gpu = Gpu {
        backend,
        is_interpreter,
        #[cfg(feature = "lowering")]
        cache: Cache::default(),
    };
    Device { gpu: Some(Arc::new(gpu)) }
}

impl Device {
    /// The host, where a loop runs as it does without the option `device`.
    ///
    /// ```
    /// assert!(batch::device::Device::cpu().is_cpu());
    /// ```
    pub const fn cpu() -> Self {
        Self { gpu: None }
    }

    /// Whether this is [`Device::cpu`]. A GPU that is emulated in software is not.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::all().iter().filter(|device| device.is_cpu()).count(), 1);
    /// ```
    pub fn is_cpu(&self) -> bool {
        self.gpu.is_none()
    }

    /// The hardware and its driver interface, for people to read.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::cpu().name(), "CPU");
    /// ```
    pub fn name(&self) -> &str {
        self.gpu.as_ref().map_or(CPU, |gpu| &gpu.backend.properties().name)
    }

    /// Whether arrays and loops may use `f64`. On Metal they may not.
    ///
    /// ```
    /// assert!(batch::device::Device::cpu().supports_f64());
    /// ```
    pub fn supports_f64(&self) -> bool {
        self.gpu.as_ref().is_none_or(|gpu| gpu.backend.properties().supports_f64)
    }

    /// Waits for every loop that has been launched. Only timing needs this: a download waits by itself.
    ///
    /// ```
    /// batch::device::Device::cpu().synchronize()?;
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn synchronize(&self) -> Result<(), Error> {
        self.gpu.as_ref().map_or(Ok(()), |gpu| gpu.backend.synchronize())
    }

    /// The kernels that this device has compiled, oldest first. The CPU compiles none.
    ///
    /// ```
    /// # let device = batch::device::Device::cpu();
    /// for kernel in device.kernels() {
    ///     println!("// {}\n{}", kernel.location(), kernel.wgsl());
    /// }
    /// ```
    pub fn kernels(&self) -> Vec<Kernel> {
        #[cfg(feature = "lowering")]
        if let Some(gpu) = &self.gpu {
            return gpu.cache.kernels();
        }
        Vec::new()
    }

    /// An array in which every number is zero and every `bool` is false.
    ///
    /// ```
    /// let grid = batch::device::Device::cpu().zeros::<f32, 2>([2, 3])?;
    /// assert_eq!(grid.download()?, [0.0; 6]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn zeros<T: Plain, const N: usize>(&self, shape: [usize; N]) -> Result<Array<T, N>, Error> {
        Array::new(self, shape, zero())
    }

    /// A copy of a slice, as an array with one axis.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::cpu().upload(&[1_u32, 2, 3])?.shape(), [3]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn upload<T: Plain>(&self, host: &[T]) -> Result<Array<T, 1>, Error> {
        self.upload_shaped(host, [host.len()])
    }

    /// A copy of a slice in row-major order, as an array of this shape.
    ///
    /// ```
    /// let grid = batch::device::Device::cpu().upload_shaped(&[1, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(grid[[1, 0]], 4);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn upload_shaped<T: Plain, const N: usize>(
        &self,
        host: &[T],
        shape: [usize; N],
    ) -> Result<Array<T, N>, Error> {
        let mut array = self.zeros(shape)?;
        array.upload_from(host).map(|()| array)
    }

    pub(crate) fn require_gpu(&self) -> Result<&Gpu, Error> {
        self.gpu.as_deref().ok_or_else(|| Error::new(ErrorKind::NoDevice, "the CPU runs no kernels"))
    }
}

impl Gpu {
    pub fn require_f64(&self, user: impl fmt::Display) -> Result<(), Error> {
        let properties = self.backend.properties();
        if properties.supports_f64 {
            return Ok(());
        }
        let message = format!("{user} uses `f64`, which {} does not have; use `f32`", properties.name);
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// Never empty, since an empty buffer cannot be bound.
    pub fn allocate(&self, count: usize, size: usize) -> Result<Handle, Error> {
        let (bytes, properties) = (count.max(1) as u128 * size as u128, self.backend.properties());
        if bytes > properties.max_buffer_bytes.min(isize::MAX as u64).into() {
            let (limit, name) = (properties.max_buffer_bytes, &properties.name);
            let message =
                format!("a buffer of {bytes} bytes is over the limit of {limit} on {name}; split the array");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.backend.allocate(bytes as usize)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.gpu.as_ref().map(Arc::as_ptr) == other.gpu.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
