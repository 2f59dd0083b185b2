//! A device that runs nothing. It has Metal's lack of `f64`, little memory, and a log of its commands.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use batch::__private::device::{Backend, Dispatch, Handle, Language, Properties, Source, with_backend};
use batch::device::Device;
use batch::{Error, ErrorKind};

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>, Arc<AtomicUsize>);

impl Log {
    pub fn push(&self, entry: impl Into<String>) -> Result<(), Error> {
        self.0.lock().unwrap().push(entry.into());
        Ok(())
    }

    pub fn allocations(&self) -> usize {
        self.1.load(Relaxed)
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

struct Mock(Properties, Log);

pub fn mock() -> (Device, Log) {
    let properties = Properties {
        name: "the mock".to_owned(),
        language: Language::Wgsl,
        supports_f64: false,
        max_buffer_bytes: 1 << 24,
        max_buffers: 4,
        max_param_bytes: 256,
        max_group_bytes: 4096,
        max_groups: [65_535; 3],
        reduction_groups: 4096,
        cuts_loops_short: false,
    };
    let log = Log::default();
    (with_backend(Box::new(Mock(properties, log.clone()))), log)
}

impl Backend for Mock {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        self.1.1.fetch_add(1, Relaxed);
        if len > 1 << 23 { Err(Error::new(ErrorKind::OutOfMemory, "full")) } else { Ok(Box::new(())) }
    }

    fn write(&self, _: &Handle, _: usize, _: &[u8]) -> Result<(), Error> {
        self.1.push("write")
    }

    fn read(&self, _: &Handle, _: usize, _: &mut [u8]) -> Result<(), Error> {
        self.1.push("wait")
    }

    fn copy(&self, _: &Handle, _: &Handle, _: usize) -> Result<(), Error> {
        self.1.push("copy")
    }

    fn compile(&self, _: &Source) -> Result<Handle, Error> {
        self.1.push("compile").map(|()| Box::new(()) as Handle)
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        self.1.push(format!("{:?} of {:?}", dispatch.groups, dispatch.group))
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.1.push("wait")
    }
}
