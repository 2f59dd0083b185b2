//! NVIDIA's driver and run-time compiler, through cudarc. Both are loaded when first asked for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use batch_runtime::{Error, ErrorKind};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::{CompileError, CompileOptions, Ptx, compile_ptx_with_opts};

use super::{Backend, Candidate, Dispatch, Handle, Language, Properties, Source, own};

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
}

pub fn candidates() -> Result<Vec<Candidate>, Error> {
    // SAFETY: this loads the driver's library by its usual names; its initialisers have no precondition.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err(Error::new(ErrorKind::NoDevice, "the CUDA driver is not installed"));
    }
    require_compiler()?;
    let count = CudaContext::device_count().unwrap_or(0) as usize;
    if count == 0 {
        return Err(Error::new(ErrorKind::NoDevice, "the CUDA driver offers no device"));
    }
    let candidate =
        |ordinal| Candidate { rank: 0, open: Box::new(move || Ok(Box::new(Cuda::open(ordinal)?))) };
    Ok((0..count).map(candidate).collect())
}

/// cudarc would panic on a missing library.
fn require_compiler() -> Result<(), Error> {
    // SAFETY: this loads NVRTC by its usual names; its initialisers have no precondition.
    let present = unsafe { cudarc::nvrtc::sys::is_culib_present() };
    let missing = || Error::new(ErrorKind::NoDevice, "NVRTC, the CUDA compiler, is not on the library path");
    present.then_some(()).ok_or_else(missing)
}

fn ptx(source: &str) -> Result<Ptx, Error> {
    // Rust never fuses a product with a sum unless asked to.
    let options = CompileOptions { fmad: Some(false), ..Default::default() };
    compile_ptx_with_opts(source, options).map_err(|error| {
        let reason = match error {
            CompileError::CompileError { log, .. } => log.to_string_lossy().into_owned(),
            other => other.to_string(),
        };
        Error::new(ErrorKind::Driver, format!("NVRTC failed: {reason}"))
    })
}

/// Compiles CUDA C as a launch would. This needs NVRTC, but no GPU.
pub fn compile_to_ptx(source: &str) -> Result<String, Error> {
    require_compiler()?;
    Ok(ptx(&source.replace('\0', " "))?.to_src())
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
        let properties = Properties {
            name: format!("{} on CUDA", context.name().map_err(driver_error)?),
            language: Language::Cuda,
            supports_f64: true,
            max_buffer_bytes: isize::MAX as u64,
            max_buffers: MAX_BUFFERS,
            max_param_bytes: MAX_PARAM_BYTES,
            max_groups: [i32::MAX as u32, 65_535, 65_535],
            cuts_loops_short: false,
        };
        Ok(Self { properties, stream: context.default_stream(), context })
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
            .map_err(driver_error)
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
        let module = self.context.load_module(ptx(&source.text)?).map_err(driver_error)?;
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
        // SAFETY: outside this crate the back end is reachable only through a launch, or through `Handwritten`,
        // whose caller promises the same. A launch passes the parameters and buffers that the emitter declared.
        // Each index in its kernel is checked there or was proved in bounds, and no two threads write one
        // element. All commands, frees included, are on one stream, so the buffers outlive the kernel.
        unsafe { launch.launch(config) }.map(drop).map_err(driver_error)
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.stream.synchronize().map_err(driver_error)
    }
}
