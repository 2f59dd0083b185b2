//! ndarray's arrays and views, of any memory layout.

use batch_runtime::{Error, ErrorKind};
use ndarray::{Array, ArrayBase, ArrayRef, Data, DataMut, Dimension, Slice};

use crate::element::{Element, read_all, write_all};
use crate::field::{Field, FieldMut};
use crate::flat;
use crate::partition::Region;

impl<T: Element, D: Dimension, const N: usize> Field<N> for ArrayRef<T, D> {
    type Element = T;
    type Gathered = Array<T, D>;

    fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
        let shape = (**self).shape();
        shape.try_into().map_err(|_| {
            Error::new(
                ErrorKind::Shape,
                format!(
                    "an array of shape {shape:?} does not fit the local grid of {local:?}; give it {N} axes"
                ),
            )
        })
    }

    fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        match self.as_slice() {
            Some(array) => flat::pack(array, shape, cells, bytes),
            None => write_all(self.slice_each_axis(|on| Slice::from(cells[on.axis.index()].clone())), bytes),
        }
        Ok(())
    }

    fn gathered(shape: [usize; N], cells: Vec<T>) -> Array<T, D> {
        let mut dim = D::zeros(N);
        (0..N).for_each(|axis| dim[axis] = shape[axis]);
        Array::from_shape_vec(dim, cells).expect("a gather yields one value for each cell")
    }
}

impl<T: Element, D: Dimension, const N: usize> FieldMut<N> for ArrayRef<T, D> {
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        match self.as_slice_mut() {
            Some(array) => flat::unpack(array, shape, cells, bytes),
            None => {
                read_all(self.slice_each_axis_mut(|on| Slice::from(cells[on.axis.index()].clone())), bytes)
            }
        }
        Ok(())
    }
}

impl<T: Element, S: Data<Elem = T>, D: Dimension, const N: usize> Field<N> for ArrayBase<S, D> {
    type Element = T;
    type Gathered = Array<T, D>;

    fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
        <ArrayRef<T, D> as Field<N>>::shape(self, local)
    }

    fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        ArrayRef::pack(self, shape, cells, bytes)
    }

    fn gathered(shape: [usize; N], cells: Vec<T>) -> Array<T, D> {
        ArrayRef::gathered(shape, cells)
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension, const N: usize> FieldMut<N> for ArrayBase<S, D> {
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        ArrayRef::unpack(self, shape, cells, bytes)
    }
}
