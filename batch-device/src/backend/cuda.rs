//! NVIDIA's driver, through cudarc. It is loaded when first asked for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use batch_runtime::{Error, ErrorKind};
use cudarc::driver::result::device;
use cudarc::driver::sys::{CUresult, cuDriverGetVersion};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

use super::nvrtc::Nvrtc;
use super::{Backend, Candidate, Dispatch, Handle, Language, Properties, REDUCTION_GROUPS, Source, own};

/// A kernel's arguments may take 4,096 bytes. These two share them.
const MAX_BUFFERS: usize = 64;
const MAX_PARAM_BYTES: usize = 4096 - 8 * MAX_BUFFERS;

/// cudarc writes only through `&mut`. What is locked is the right to queue a command, not the memory.
struct Buffer(Mutex<CudaSlice<u8>>);

impl Drop for Buffer {
    fn drop(&mut self) {
        // cudarc frees without making the context current. On a thread that has not used the device, that would
        // leak the memory, and fail the next call on any thread.
        let context = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).context();
        context.record_err(context.bind_to_thread());
    }
}

struct Cuda {
    properties: Properties,
    context: Arc<CudaContext>,
    stream: Arc<CudaStream>,
    compiler: Nvrtc,
}

pub fn candidates() -> Result<Vec<Candidate>, Error> {
    // SAFETY: this loads the driver's library by its usual names; its initialisers have no precondition.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err(Error::new(ErrorKind::NoDevice, "the CUDA driver is not installed"));
    }
    let names = CudaContext::device_count().and_then(|count| (0..count as usize).map(name).collect());
    let names: Vec<String> = match names {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_STUB_LIBRARY)) => Vec::new(),
        // There is probably a card, so whoever would have had it must hear why not.
        Err(error) => {
            let open = Box::new(move || Err(driver_error(error)));
            return Ok(vec![Candidate { name: "CUDA".to_owned(), rank: 0, open }]);
        }
        Ok(names) => names,
    };
    if names.is_empty() {
        return Err(Error::new(ErrorKind::NoDevice, "the CUDA driver offers no device"));
    }
    let candidate = |(ordinal, name)| Candidate {
        name,
        rank: 0,
        open: Box::new(move || Ok(Box::new(Cuda::open(ordinal)?))),
    };
    Ok(names.into_iter().enumerate().map(candidate).collect())
}

/// Needs no context, each of which takes memory on its card.
fn name(ordinal: usize) -> Result<String, DriverError> {
    Ok(format!("{} on CUDA", device::get_name(device::get(ordinal as i32)?)?))
}

fn driver_error(error: DriverError) -> Error {
    let kind = if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
        ErrorKind::OutOfMemory
    } else {
        ErrorKind::Driver
    };
    Error::new(kind, format!("the CUDA driver failed: {:?}", error.0))
}

fn lock(buffer: &Handle) -> MutexGuard<'_, CudaSlice<u8>> {
    own::<Buffer>(buffer).0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks each buffer once, in the order of their addresses, so that two threads cannot wait for each other.
fn lock_all<'a>(buffers: &[&'a Handle]) -> Vec<(*const Handle, MutexGuard<'a, CudaSlice<u8>>)> {
    let mut buffers = buffers.to_vec();
    buffers.sort_by_key(|&buffer| std::ptr::from_ref(buffer));
    buffers.dedup_by_key(|buffer| std::ptr::from_ref(*buffer));
    buffers.into_iter().map(|buffer| (std::ptr::from_ref(buffer), lock(buffer))).collect()
}

impl Cuda {
    fn open(ordinal: usize) -> Result<Self, Error> {
        let context = CudaContext::new(ordinal).map_err(driver_error)?;
        let ((major, minor), mut version) = (context.compute_capability().map_err(driver_error)?, 0);
        // SAFETY: it only writes the number.
        unsafe { cuDriverGetVersion(&mut version) }.result().map_err(driver_error)?;
        let compiler = Nvrtc::load(version / 1000, 10 * major + minor)?;
        let properties = Properties {
            name: name(ordinal).map_err(driver_error)?,
            language: Language::Cuda,
            supports_f64: true,
            max_buffer_bytes: isize::MAX as u64,
            max_buffers: MAX_BUFFERS,
            max_param_bytes: MAX_PARAM_BYTES,
            max_group_bytes: 48 << 10,
            max_groups: [i32::MAX as u32, 65_535, 65_535],
            reduction_groups: REDUCTION_GROUPS,
            cuts_loops_short: false,
        };
        Ok(Self { properties, stream: context.default_stream(), context, compiler })
    }
}

impl Backend for Cuda {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        Ok(Box::new(Buffer(Mutex::new(self.stream.alloc_zeros(len).map_err(driver_error)?))))
    }

    fn write(&self, buffer: &Handle, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        let mut buffer = lock(buffer);
        self.stream
            .memcpy_htod(bytes, &mut buffer.slice_mut(offset..offset + bytes.len()))
            .map_err(driver_error)?;
        // The driver may read `bytes` until the copy is over.
        self.synchronize()
    }

    fn read(&self, buffer: &Handle, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        let buffer = lock(buffer);
        self.stream.memcpy_dtoh(&buffer.slice(offset..offset + bytes.len()), bytes).map_err(driver_error)?;
        self.synchronize()
    }

    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error> {
        // The destination is borrowed mutably by the caller, so no other thread holds or awaits its lock.
        self.stream.memcpy_dtod(&lock(from).slice(..len), &mut *lock(to)).map_err(driver_error)
    }

    fn compile(&self, source: &Source) -> Result<Handle, Error> {
        let image = Ptx::from_binary(self.compiler.compile(&source.text)?);
        let module = self.context.load_module(image).map_err(driver_error)?;
        Ok(Box::new(module.load_function("run").map_err(driver_error)?))
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        let mut params = [0_u8; MAX_PARAM_BYTES];
        params[..dispatch.params.len()].copy_from_slice(dispatch.params);
        let locked = lock_all(dispatch.buffers);
        let mut launch = self.stream.launch_builder(own::<CudaFunction>(dispatch.kernel));
        launch.arg(&params);
        for &buffer in dispatch.buffers {
            for (_, slice) in locked.iter().filter(|(address, _)| std::ptr::eq(*address, buffer)) {
                launch.arg(&**slice);
            }
        }
        let config = LaunchConfig {
            grid_dim: dispatch.groups.into(),
            block_dim: dispatch.group.into(),
            shared_mem_bytes: 0,
        };
        // SAFETY: the maker of the `Dispatch` has vouched for the kernel and its inputs. All commands, frees
        // included, are on one stream, so the buffers outlive the kernel.
        unsafe { launch.launch(config) }.map(drop).map_err(driver_error)
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.stream.synchronize().map_err(driver_error)
    }
}
