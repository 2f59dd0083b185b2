//! Transfers to and from ndarray's arrays.

use batch_runtime::Error;
use ndarray::{ArrayRef, Dim, Dimension};

use crate::array::Array;
use crate::device::Device;
use crate::plain::Plain;

impl Device {
    /// A copy of an ndarray array or view, in any memory layout, with the same shape and indices.
    ///
    /// ```
    /// let host = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let transposed = batch::device::Device::cpu().upload_ndarray(&host.t())?;
    /// assert_eq!((transposed.shape(), transposed.download()?), ([3, 2], vec![1, 4, 2, 5, 3, 6]));
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn upload_ndarray<T: Plain, const N: usize>(
        &self,
        host: &ArrayRef<T, Dim<[usize; N]>>,
    ) -> Result<Array<T, N>, Error>
    where
        Dim<[usize; N]>: Dimension,
    {
        // First, since a view that repeats an element may stand for more than the host can hold.
        let mut array = self.zeros(std::array::from_fn(|axis| host.shape()[axis]))?;
        let rows = host.as_standard_layout();
        array.upload_from(rows.as_slice().expect("its layout is the standard one")).map(|()| array)
    }
}

impl<T: Plain, const N: usize> Array<T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// Downloads into a new ndarray array of the same shape.
    ///
    /// ```
    /// let grid = batch::device::Device::cpu().upload_shaped(&[1, 2, 3, 4], [2, 2])?;
    /// assert_eq!(grid.download_ndarray()?, ndarray::array![[1, 2], [3, 4]]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn download_ndarray(&self) -> Result<ndarray::Array<T, Dim<[usize; N]>>, Error> {
        let mut shape = Dim::<[usize; N]>::default();
        (0..N).for_each(|axis| shape[axis] = self.shape[axis]);
        Ok(ndarray::Array::from_shape_vec(shape, self.download()?)
            .expect("a download has the array's length"))
    }
}
