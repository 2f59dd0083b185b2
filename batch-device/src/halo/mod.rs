//! Device arrays in a halo exchange. Kernels collect the cells to send, so that only those cross to the host.

mod buffers;
mod copy;
mod domain;
mod wire;

use batch_halo::__private::{
    Buffer, Extent, Field, FieldMut, Item, Lent, Met, Region, Remote, Visit, Way, each_line, visit_list,
};
use batch_runtime::Error;

use crate::array::Array;
use crate::plain::Plain;
use buffers::Buffers;
use copy::copy_box;
pub use domain::DomainCompanions;
use wire::Wire;

impl<T: Plain, const M: usize, const N: usize> Field<N> for Array<T, M> {
    type Element = T;
    type Gathered = Vec<T>;

    fn element_bytes(&self) -> usize {
        Wire::of::<T>().size
    }

    /// An array with one axis is flat, like a slice.
    fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
        if M == 1 && self.len() == local.iter().product() {
            return Ok(Extent { shape: local, depth: 1 });
        }
        Extent::of(&self.shape(), local)
    }

    fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        let wire = Wire::of::<T>();
        if self.device().is_cpu() || bytes.is_empty() {
            each_line(extent, cells, |line, step, packed| {
                let bytes = &mut bytes[packed.start * wire.size..packed.end * wire.size];
                wire.write(self.host[line].iter().step_by(step), bytes);
            });
            return Ok(());
        }
        let mut buffers = Buffers::<T>::new(self.device());
        buffers.prepare(bytes.len() / wire.size, true)?;
        self.copy(extent, cells, &buffers, 0, Way::Out)?;
        buffers.download(bytes)
    }

    fn gathered(&self, _: [usize; N], bytes: &[u8]) -> Vec<T> {
        Wire::of::<T>().read(bytes).collect()
    }

    fn remote(&self) -> Option<&dyn Remote<N>> {
        (!self.device().is_cpu()).then_some(self)
    }
}

impl<T: Plain, const M: usize, const N: usize> FieldMut<N> for Array<T, M> {
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        let wire = Wire::of::<T>();
        each_line(extent, cells, |line, step, packed| {
            let values = wire.read(&bytes[packed.start * wire.size..packed.end * wire.size]);
            self.host[line]
                .iter_mut()
                .step_by(step)
                .zip(values)
                .for_each(|(element, value)| *element = value);
        });
    }
}

impl<T: Plain, const M: usize, const N: usize> Remote<N> for Array<T, M> {
    fn buffer(&self) -> Box<dyn Buffer> {
        Box::new(Buffers::<T>::new(self.device()))
    }

    fn can_use(&self, buffer: &dyn Buffer) -> bool {
        Buffers::<T>::behind(buffer).is_some_and(|buffers| buffers.device == *self.device())
    }

    fn copy(
        &self,
        extent: Extent<N>,
        cells: &Region<N>,
        buffer: &dyn Buffer,
        at: usize,
        way: Way,
    ) -> Result<(), Error> {
        let buffers = Buffers::behind(buffer).expect("an exchange gives an array a buffer that it can use");
        copy_box(self, (extent, cells), (buffers.current(), at), way)
    }
}

impl<T: Plain, const M: usize, const N: usize> Lent<N> for Array<T, M> {
    fn visit(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(Met::Array(self))
    }
}

impl<T: Plain, const M: usize, const N: usize> Item<N> for Array<T, M> {
    fn visit_all(items: &mut [Self], visit: Visit<'_, N>) -> Result<(), Error> {
        visit_list(items, visit)
    }
}
