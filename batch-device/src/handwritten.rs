//! Runs a kernel from its source, which gives the benchmark its baseline on the very same buffers.

use batch_runtime::Error;

use crate::backend::{Dispatch, Handle, Language, Source};
use crate::capture::Argument;
use crate::device::Device;
use crate::types::ScalarLayout;

/// A compiled kernel that takes four `u32`s, an array to read and an array to write.
pub struct Handwritten {
    device: Device,
    kernel: Handle,
}

impl Handwritten {
    /// Compiles whichever source the device takes. The entry point is `run`.
    pub fn new(device: &Device, wgsl: &str, cuda: &str) -> Result<Self, Error> {
        let backend = &device.require_gpu()?.backend;
        let source = Source {
            text: if backend.properties().language == Language::Wgsl { wgsl } else { cuda }.to_owned(),
            buffers: vec![false, true],
            params: Vec::new(),
            param_layout: ScalarLayout::default(),
            can_fail: false,
            uses_f64: false,
        };
        Ok(Self { device: device.clone(), kernel: backend.compile(&source)? })
    }

    /// Queues one dispatch.
    ///
    /// # Safety
    ///
    /// Both arguments are arrays of this device. The kernel declares exactly these inputs, stays within the
    /// arrays, and has no data race.
    #[allow(unsafe_code, reason = "nothing has checked this kernel, so its caller must")]
    pub unsafe fn run(
        &self,
        params: [u32; 4],
        arrays: [Argument; 2],
        groups: [u32; 3],
        group: [u32; 3],
    ) -> Result<(), Error> {
        let buffers: Vec<&Handle> =
            arrays.iter().filter_map(|array| Some(&array.array()?.buffer?.0)).collect();
        let params = params.map(u32::to_le_bytes).concat();
        // SAFETY: the caller promises this.
        let dispatch = unsafe { Dispatch::new(&self.kernel, &params, &buffers, groups, group) };
        self.device.require_gpu()?.backend.dispatch(&dispatch)
    }
}
