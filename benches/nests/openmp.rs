//! Builds `openmp.c` with each set of flags, and loads it.

use std::ffi::{CString, c_int, c_void};
use std::path::Path;
use std::process::Command;

use crate::data::Argument;
use crate::twin::Foreign;

const FLAGS: [&[&str]; 2] = [&["-O3", "-fno-math-errno"], &["-Ofast", "-march=native"]];

type Kernel = unsafe extern "C" fn(*const Argument, c_int);

pub struct OpenMp([*mut c_void; 2]);

fn gcc(command: impl FnOnce(&mut Command) -> &mut Command) {
    let status = command(Command::new("gcc").args(["-fopenmp", "-fPIC"])).status();
    assert!(status.is_ok_and(|status| status.success()), "`--openmp` needs gcc with OpenMP");
}

impl OpenMp {
    /// Also pins the caller and OpenMP's threads, one to a core. Rayon's stay free.
    pub fn build() -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/nests/openmp.c");
        let this = Self(FLAGS.map(|flags| {
            let object = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("nests{}.o", flags[0]));
            let library = object.with_extension("so");
            gcc(|gcc| gcc.args(flags).arg("-c").arg(&source).arg("-o").arg(&object));
            // Linking with `-Ofast` would flush subnormals in the whole process.
            gcc(|gcc| gcc.arg("-shared").arg(&object).args(["-lm", "-o"]).arg(&library));
            let path =
                CString::new(library.into_os_string().into_encoded_bytes()).expect("a path has no NUL");
            // SAFETY: the library is ours, and runs nothing when it is loaded.
            let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
            assert!(!handle.is_null(), "cannot load {path:?}");
            handle
        }));
        rayon::broadcast(|_| ());
        batch::cores();
        this.kernels("pin threads")[1](&[]);
        this
    }

    /// For each set of flags, the kernel of this name on one thread and on all. Only flat arrays have one.
    pub fn kernels(&self, name: &str) -> Vec<Foreign> {
        let symbol = format!("nest_{}", name.to_lowercase().replace([' ', '-'], "_"));
        let symbol = CString::new(symbol).expect("a name has no NUL");
        // SAFETY: the handles are open.
        let found = self.0.iter().map(|&handle| unsafe { libc::dlsym(handle, symbol.as_ptr()) });
        let versions = |address: *mut c_void| {
            // SAFETY: every function of the library has this type.
            let kernel = unsafe { std::mem::transmute::<*mut c_void, Kernel>(address) };
            [0, 1].map(|is_parallel| -> Foreign {
                // SAFETY: a kernel has the arguments of the nest of its name, and makes the same accesses.
                Box::new(move |all| unsafe { kernel(all.as_ptr(), is_parallel) })
            })
        };
        found.filter(|address| !address.is_null()).flat_map(versions).collect()
    }
}
