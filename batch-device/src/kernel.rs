//! What users see of a compiled kernel.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::backend::Language;

/// A kernel that a device has compiled, from [`Device::kernels`](crate::Device::kernels).
///
/// It prints in both languages, whichever the device itself takes.
///
/// ```
/// use batch::batch;
/// use batch::device::Device;
///
/// let device = Device::new().unwrap_or_else(|_| Device::cpu());
/// let mut y = device.zeros::<f32, 1>([8])?;
/// batch!(device = &device, for i in 0..8 { y[i] = (i as f32).sqrt(); })?;
/// for kernel in device.kernels() {
///     assert!(kernel.location().contains(".rs:"));
///     assert!(kernel.wgsl().contains("sqrt("));
///     assert!(kernel.cuda().contains("sqrtf("));
/// }
/// # Ok::<(), batch::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel {
    pub(crate) location: &'static str,
    /// A function, so that this type exists in a build that cannot print kernels.
    pub(crate) print: Arc<dyn Fn(Language) -> String + Send + Sync + RefUnwindSafe>,
}

impl Kernel {
    /// The file and line of its loop.
    pub fn location(&self) -> &str {
        self.location
    }

    /// Its source for wgpu.
    pub fn wgsl(&self) -> String {
        (self.print)(Language::Wgsl)
    }

    /// Its source for NVRTC.
    pub fn cuda(&self) -> String {
        (self.print)(Language::Cuda)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.location).finish()
    }
}
