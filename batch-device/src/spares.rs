//! Small buffers that kernels report in, kept so that a warm launch allocates nothing on the device.

use std::sync::Mutex;

use batch_runtime::Error;

use crate::backend::Handle;
use crate::cache::lock;
use crate::device::Gpu;

const MAX_KEPT_BYTES: usize = 1 << 20;

pub struct Spare {
    pub buffer: Handle,
    len: usize,
}

#[derive(Default)]
pub struct Spares(Mutex<Vec<Spare>>);

impl Spares {
    /// Has room for `count` items of this size. It holds zeros, or what it held when it was given back.
    pub fn take(&self, gpu: &Gpu, count: usize, size: usize) -> Result<Spare, Error> {
        let len = count.saturating_mul(size);
        if len > MAX_KEPT_BYTES {
            return Ok(Spare { buffer: gpu.allocate(count, size)?, len });
        }
        let (len, mut kept) = (len.next_power_of_two(), lock(&self.0));
        match kept.iter().position(|spare| spare.len == len) {
            Some(position) => Ok(kept.swap_remove(position)),
            None => Ok(Spare { buffer: gpu.allocate(1, len)?, len }),
        }
    }

    pub fn give_back(&self, spare: Spare) {
        if spare.len <= MAX_KEPT_BYTES {
            lock(&self.0).push(spare);
        }
    }
}
