//! ndarray's arrays and views, of any memory layout.

use batch_runtime::Error;
use ndarray::{Array, ArrayBase, ArrayRef, AxisDescription, Data, DataMut, Dimension, Slice};

use crate::element::{Element, read_all, write_all};
use crate::field::{Extent, Field, FieldMut};
use crate::flat;
use crate::group::{Item, Lent, Met, Visit, visit_list};
use crate::partition::Region;

/// A box, with all of any further axes.
fn slice<const N: usize>(cells: &Region<N>) -> impl Fn(AxisDescription) -> Slice {
    |on| Slice::from(cells.get(on.axis.index()).cloned().unwrap_or(0..on.len))
}

impl<T: Element, D: Dimension, const N: usize> Field<N> for ArrayRef<T, D> {
    type Element = T;
    type Gathered = Array<T, D>;

    fn element_bytes(&self) -> usize {
        T::BYTES
    }

    fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
        Extent::of(self.shape(), local)
    }

    fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        match self.as_slice() {
            Some(array) => flat::pack(array, extent, cells, bytes),
            None => write_all(self.slice_each_axis(slice(cells)), bytes),
        }
        Ok(())
    }

    fn gathered(&self, shape: [usize; N], bytes: &[u8]) -> Array<T, D> {
        let mut dim = self.raw_dim();
        (0..N).for_each(|axis| dim[axis] = shape[axis]);
        Array::from_shape_vec(dim, flat::elements(bytes)).expect("a gather yields one value for each element")
    }
}

impl<T: Element, D: Dimension, const N: usize> FieldMut<N> for ArrayRef<T, D> {
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        match self.as_slice_mut() {
            Some(array) => flat::unpack(array, extent, cells, bytes),
            None => read_all(self.slice_each_axis_mut(slice(cells)), bytes),
        }
    }
}

impl<T: Element, D: Dimension, const N: usize> Lent<N> for ArrayRef<T, D> {
    fn visit(mut self: &mut Self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(Met::Array(&mut self))
    }
}

impl<T: Element, S: Data<Elem = T>, D: Dimension, const N: usize> Field<N> for ArrayBase<S, D> {
    type Element = T;
    type Gathered = Array<T, D>;

    fn element_bytes(&self) -> usize {
        T::BYTES
    }

    fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
        ArrayRef::extent(self, local)
    }

    fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        ArrayRef::pack(self, extent, cells, bytes)
    }

    fn gathered(&self, shape: [usize; N], bytes: &[u8]) -> Array<T, D> {
        ArrayRef::gathered(self, shape, bytes)
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension, const N: usize> FieldMut<N> for ArrayBase<S, D> {
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        ArrayRef::unpack(self, extent, cells, bytes);
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension, const N: usize> Lent<N> for ArrayBase<S, D> {
    fn visit(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(Met::Array(self))
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension, const N: usize> Item<N> for ArrayBase<S, D> {
    fn visit_all(items: &mut [Self], visit: Visit<'_, N>) -> Result<(), Error> {
        visit_list(items, visit)
    }
}
