//! The device memory that a domain keeps for the cells that it sends and receives.

use std::any::Any;

use batch_halo::__private::Buffer;
use batch_runtime::Error;

use super::wire::Wire;
use crate::array::Array;
use crate::device::Device;
use crate::plain::{Plain, zero};

/// A time step has a few kinds of exchange, each with a length to send and one to receive.
const KEPT: usize = 32;

pub struct Buffers<T> {
    pub device: Device,
    /// The one in use comes last, after the others that were used lately.
    arrays: Vec<Array<T, 1>>,
    host: Vec<T>,
}

impl<T: Plain> Buffers<T> {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), arrays: Vec::new(), host: Vec::new() }
    }

    pub fn behind(buffer: &dyn Buffer) -> Option<&Self> {
        (buffer as &dyn Any).downcast_ref()
    }

    pub fn current(&self) -> &Array<T, 1> {
        &self.arrays[self.arrays.len() - 1]
    }
}

impl<T: Plain> Buffer for Buffers<T> {
    fn prepare(&mut self, len: usize, is_exact: bool) -> Result<(), Error> {
        let fits = |array: &Array<T, 1>| array.len() == len || (array.len() > len && !is_exact);
        let array = match self.arrays.iter().rposition(fits) {
            Some(found) => self.arrays.remove(found),
            None => self.device.zeros([len])?,
        };
        if self.arrays.len() == KEPT {
            self.arrays.remove(0);
        }
        self.arrays.push(array);
        Ok(())
    }

    fn download(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        let array = &self.arrays[self.arrays.len() - 1];
        self.host.resize(array.len(), zero());
        array.download_into(&mut self.host)?;
        Wire::of::<T>().write(self.host.iter(), bytes);
        Ok(())
    }

    fn upload(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.host.clear();
        self.host.extend(Wire::of::<T>().read::<T>(bytes));
        let last = self.arrays.len() - 1;
        self.arrays[last].upload_from(&self.host)
    }
}
