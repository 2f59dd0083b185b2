//! NVIDIA's run-time compiler. cudarc's binding is fixed to one version of it when built, and makes no machine code.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use batch_runtime::{Error, ErrorKind};

/// The newest first.
const NAMES: [&str; 4] = if cfg!(windows) {
    ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll", "nvrtc.dll"]
} else {
    ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"]
};

type Program = *mut c_void;

/// Never unloaded, since it leaves destructors behind in the threads that used it.
struct Library(ManuallyDrop<libloading::Library>);

fn failure(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Driver, format!("NVRTC failed: {reason}"))
}

macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {
        #[allow(non_snake_case)]
        impl Library {$(
            unsafe fn $name(&self, $($argument: $ty),*) -> Result<(), Error> {
                // SAFETY: this is the function's signature in `nvrtc.h`.
                let function = unsafe { self.0.get::<unsafe extern "C" fn($($ty),*) -> c_int>(stringify!($name)) };
                let function = function.map_err(failure)?;
                // SAFETY: the caller keeps to that function's contract.
                match unsafe { function($($argument),*) } {
                    0 => Ok(()),
                    code => Err(failure(format_args!("{} gave the code {code}", stringify!($name)))),
                }
            }
        )*}
    };
}

functions! {
    nvrtcVersion(major: &mut c_int, minor: &mut c_int);
    nvrtcGetNumSupportedArchs(count: &mut c_int);
    nvrtcGetSupportedArchs(architectures: *mut c_int);
    nvrtcCreateProgram(
        program: &mut Program, source: *const c_char, name: *const c_char,
        header_count: c_int, headers: *const *const c_char, header_names: *const *const c_char
    );
    nvrtcCompileProgram(program: Program, count: c_int, options: *const *const c_char);
    nvrtcGetProgramLogSize(program: Program, len: &mut usize);
    nvrtcGetProgramLog(program: Program, bytes: *mut u8);
    nvrtcGetCUBINSize(program: Program, len: &mut usize);
    nvrtcGetCUBIN(program: Program, bytes: *mut u8);
    nvrtcGetPTXSize(program: Program, len: &mut usize);
    nvrtcGetPTX(program: Program, bytes: *mut u8);
    nvrtcDestroyProgram(program: &mut Program);
}

/// A function that gives the size of something, and the one that writes it.
type Output = (
    unsafe fn(&Library, Program, &mut usize) -> Result<(), Error>,
    unsafe fn(&Library, Program, *mut u8) -> Result<(), Error>,
);

const LOG: Output = (Library::nvrtcGetProgramLogSize, Library::nvrtcGetProgramLog);
const CUBIN: Output = (Library::nvrtcGetCUBINSize, Library::nvrtcGetCUBIN);
const PTX: Output = (Library::nvrtcGetPTXSize, Library::nvrtcGetPTX);

struct Compilation<'a>(&'a Library, Program);

impl Compilation<'_> {
    fn output(&self, (size, write): Output) -> Result<Vec<u8>, Error> {
        let mut len = 0;
        // SAFETY: the program lives until this is dropped.
        unsafe { size(self.0, self.1, &mut len) }?;
        let mut bytes = vec![0; len];
        // SAFETY: likewise, and the buffer has the size that was asked for.
        unsafe { write(self.0, self.1, bytes.as_mut_ptr()) }.map(|()| bytes)
    }
}

impl Drop for Compilation<'_> {
    fn drop(&mut self) {
        // SAFETY: the program was created by this library, and is not used again.
        drop(unsafe { self.0.nvrtcDestroyProgram(&mut self.1) });
    }
}

/// The compiler for one card.
pub struct Nvrtc {
    library: Library,
    pub major_version: i32,
    /// `None` for a card that is newer than the compiler. Its driver is too, and so can finish the job from PTX.
    architecture: Option<i32>,
}

impl Nvrtc {
    /// The newest that suits a driver of this major version, and a card of this architecture (90 for `sm_90`).
    pub fn load(driver: i32, architecture: i32) -> Result<Self, Error> {
        let mut unfit = "NVRTC, the CUDA compiler, is not on the library path".to_owned();
        for name in NAMES {
            // SAFETY: NVRTC's initialisers have no precondition.
            let Ok(library) = (unsafe { libloading::Library::new(name) }) else { continue };
            let library = Library(ManuallyDrop::new(library));
            let (major_version, known) = (library.major_version()?, library.architectures()?);
            if major_version > driver {
                unfit = format!(
                    "NVRTC {major_version} is too new for a driver of CUDA {driver}; install NVRTC {driver}"
                );
            } else if known.iter().all(|&oldest| architecture < oldest) {
                unfit = format!("NVRTC {major_version} has dropped sm_{architecture}; install an older one");
            } else {
                let architecture = known.contains(&architecture).then_some(architecture);
                return Ok(Self { library, major_version, architecture });
            }
        }
        Err(Error::new(ErrorKind::NoDevice, unfit))
    }

    /// Gives what the driver loads: machine code, since a driver refuses the PTX of any newer compiler.
    pub fn compile(&self, source: &str) -> Result<Vec<u8>, Error> {
        let (library, source, mut program) =
            (&self.library, CString::new(source).map_err(failure)?, null_mut());
        // SAFETY: the source ends with a zero, the name may be null, and there are no headers.
        unsafe { library.nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()) }?;
        let compilation = Compilation(library, program);
        let target = self.architecture.map(|architecture| format!("--gpu-architecture=sm_{architecture}\0"));
        // Rust never fuses a product with a sum unless asked to.
        let mut options = vec![c"--fmad=false".as_ptr()];
        options.extend(target.as_ref().map(|target| target.as_ptr().cast()));
        let count = options.len() as c_int;
        // SAFETY: the program is live, and there are that many options, each ending with a zero.
        let outcome = unsafe { library.nvrtcCompileProgram(program, count, options.as_ptr()) };
        if let Err(error) = outcome {
            let log = compilation.output(LOG)?;
            let log = String::from_utf8_lossy(&log);
            return Err(Error::new(error.kind(), format!("{error}: {}", log.trim_end_matches('\0'))));
        }
        compilation.output(if target.is_some() { CUBIN } else { PTX })
    }
}

impl Library {
    fn major_version(&self) -> Result<i32, Error> {
        let mut major = 0;
        // SAFETY: it only writes the two numbers.
        unsafe { self.nvrtcVersion(&mut major, &mut 0) }.map(|()| major)
    }

    fn architectures(&self) -> Result<Vec<i32>, Error> {
        let mut count = 0;
        // SAFETY: it only writes the number.
        unsafe { self.nvrtcGetNumSupportedArchs(&mut count) }?;
        let mut architectures = vec![0; count as usize];
        // SAFETY: it writes that many numbers.
        unsafe { self.nvrtcGetSupportedArchs(architectures.as_mut_ptr()) }.map(|()| architectures)
    }
}
