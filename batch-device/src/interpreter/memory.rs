//! The interpreter's back end, which only holds buffers.

use std::sync::{Mutex, MutexGuard};

use batch_runtime::{Error, ErrorKind};

use crate::backend::{Backend, Dispatch, Handle, Language, Properties, REDUCTION_GROUPS, Source, own};
use crate::cache::lock;
use crate::device::{Device, open};

struct Memory(Properties);

/// A device that lowers each loop as a GPU does, and interprets the result.
pub fn interpreter() -> Device {
    let properties = Properties {
        name: "the interpreter".to_owned(),
        language: Language::Cuda,
        supports_f64: true,
        max_buffer_bytes: 1 << 30,
        max_buffers: 64,
        max_param_bytes: 4096,
        max_group_bytes: 48 << 10,
        max_groups: [u32::MAX; 3],
        reduction_groups: REDUCTION_GROUPS,
        cuts_loops_short: false,
    };
    open(Box::new(Memory(properties)), true)
}

fn content(buffer: &Handle) -> MutexGuard<'_, Vec<u8>> {
    lock(own(buffer))
}

impl Backend for Memory {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        Ok(Box::new(Mutex::new(vec![0_u8; len])))
    }

    fn write(&self, buffer: &Handle, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        content(buffer)[offset..offset + bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, buffer: &Handle, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.copy_from_slice(&content(buffer)[offset..offset + bytes.len()]);
        Ok(())
    }

    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error> {
        let bytes = content(from)[..len].to_vec();
        self.write(to, 0, &bytes)
    }

    fn compile(&self, _: &Source) -> Result<Handle, Error> {
        Ok(Box::new(()))
    }

    fn dispatch(&self, _: &Dispatch) -> Result<(), Error> {
        Err(Error::new(ErrorKind::Unsupported, "the interpreter runs no kernel from its source"))
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }
}
