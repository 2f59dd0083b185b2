//! A device that compiles each CUDA kernel with NVRTC, then runs its source as a C++ program on the host.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use batch::__private::device::{
    Backend, Dispatch, Handle, Language, Nvrtc, Properties, Source, with_backend,
};
use batch::Error;
use batch::device::Device;

struct HostCuda(Properties, Nvrtc);

struct Program(PathBuf);

pub fn device() -> Device {
    let compiler = Nvrtc::load(i32::MAX, 90).unwrap();
    let properties = Properties {
        name: format!("NVRTC {}, with its source run on the host", compiler.major_version),
        language: Language::Cuda,
        supports_f64: true,
        max_buffer_bytes: 1 << 30,
        max_buffers: 64,
        max_param_bytes: 3584,
        max_group_bytes: 48 << 10,
        // Small, so that ordinary tests need several dispatches, and several turns.
        max_groups: [3, 2, 2],
        reduction_groups: 4,
        cuts_loops_short: false,
    };
    with_backend(Box::new(HostCuda(properties, compiler)))
}

fn bytes(buffer: &Handle) -> std::sync::MutexGuard<'_, Vec<u8>> {
    buffer.downcast_ref::<Mutex<Vec<u8>>>().unwrap().lock().unwrap()
}

fn pipe(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    output.stdout
}

impl Backend for HostCuda {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        Ok(Box::new(Mutex::new(vec![0_u8; len])))
    }

    fn write(&self, buffer: &Handle, offset: usize, from: &[u8]) -> Result<(), Error> {
        bytes(buffer)[offset..][..from.len()].copy_from_slice(from);
        Ok(())
    }

    fn read(&self, buffer: &Handle, offset: usize, to: &mut [u8]) -> Result<(), Error> {
        to.copy_from_slice(&bytes(buffer)[offset..][..to.len()]);
        Ok(())
    }

    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error> {
        self.write(to, 0, &bytes(from)[..len])
    }

    fn compile(&self, source: &Source) -> Result<Handle, Error> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        assert!(self.1.compile(&source.text)?.starts_with(b"\x7fELF"));
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("host-cuda");
        std::fs::create_dir_all(&directory).unwrap();
        let buffers: String =
            (1..=source.buffers.len()).map(|k| format!(", Pointer{{buffers[{k}]}}")).collect();
        let text = format!(
            "{}\n{}\nvoid call() {{ run(*(Params*)buffers[0]{buffers}); }}\nconst bool has_barriers = {};\n",
            include_str!("host_cuda.cpp"),
            source.text,
            source.text.contains("__syncthreads"),
        );
        let flags = [
            "-ffp-contract=off",
            "-fsanitize=undefined",
            "-fsanitize-undefined-trap-on-error",
            "-w",
            "-xc++",
            "-",
        ];
        // Kept, so that a run with another NVRTC costs little.
        let program =
            directory.join(BuildHasherDefault::<DefaultHasher>::new().hash_one((&text, flags)).to_string());
        if !program.exists() {
            let draft = directory.join(format!("draft{}", COUNT.fetch_add(1, Ordering::Relaxed)));
            pipe(Command::new("c++").args(flags).arg("-o").arg(&draft), text.as_bytes());
            std::fs::rename(draft, &program).unwrap();
        }
        Ok(Box::new(Program(program)))
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        let header = [&dispatch.groups[..], &dispatch.group, &[dispatch.buffers.len() as u32 + 1]].concat();
        let mut input: Vec<u8> = header.into_iter().flat_map(u32::to_ne_bytes).collect();
        let contents = dispatch.buffers.iter().map(|buffer| bytes(buffer).clone());
        for content in [dispatch.params.to_vec()].into_iter().chain(contents) {
            input.extend((content.len() as u32).to_ne_bytes().into_iter().chain(content));
        }
        let output = pipe(&mut Command::new(&dispatch.kernel.downcast_ref::<Program>().unwrap().0), &input);
        let mut rest = &output[..];
        for buffer in dispatch.buffers {
            let mut buffer = bytes(buffer);
            let len = buffer.len();
            buffer.copy_from_slice(rest.split_off(..len).unwrap());
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }
}
