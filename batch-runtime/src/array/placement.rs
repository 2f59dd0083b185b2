//! Where the elements of a strided array lie.
//!
//! Safety rests on [`Stride::offset`] refusing an index out of bounds, and on a [`Placement`] leading to different
//! elements, all within the slice, whatever the user's `Array` answers.

use super::out_of_bounds;
use super::user::{Array, Coordinates};
use crate::index::extent::MAX_AXES;

/// One axis of an array.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// Its lowest index.
    pub(crate) first: i64,
    pub(crate) len: usize,
    /// The elements between neighbours.
    pub(crate) step: isize,
}

impl Stride {
    /// How many elements an index lies from the lowest. It panics if the index is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn offset(&self, name: &'static str, index: i64) -> isize {
        let along = index.wrapping_sub(self.first) as u64;
        if along >= self.len as u64 {
            out_of_bounds(name, self.first..self.first + self.len as i64, index);
        }
        along as isize * self.step
    }
}

/// Where the elements of an [`Array`] lie in its data.
pub(crate) struct Placement {
    /// The offset of the element at the lowest indices.
    pub(crate) origin: usize,
    rank: usize,
    axes: [Stride; MAX_AXES],
    /// The least length of a slice that holds every element.
    end: usize,
}

impl Placement {
    #[inline]
    #[track_caller]
    pub(crate) fn of<A: Array + ?Sized>(array: &A) -> Self {
        let data = array.data().as_ptr().addr();
        let offset = |index| {
            let element = std::ptr::from_ref(&array[Coordinates::from_axes(index)]).addr();
            (element.wrapping_sub(data) as isize / size_of::<A::Element>().max(1) as isize) as i128
        };
        let is_zero_sized = size_of::<A::Element>() == 0;
        Self::measure(array.shape().as_ref(), array.first_index().to_axes(), is_zero_sized, &offset)
            .unwrap_or_else(|fault| panic!("batch: `{}` {fault}", std::any::type_name::<A>()))
    }

    fn measure(
        shape: &[usize],
        first: [i64; MAX_AXES],
        is_zero_sized: bool,
        offset: &impl Fn([i64; MAX_AXES]) -> i128,
    ) -> Result<Self, &'static str> {
        let (rank, mut axes) = (shape.len(), [Stride::default(); MAX_AXES]);
        if rank > MAX_AXES
            || shape.iter().zip(first).any(|(&len, first)| (len as u64 | first.unsigned_abs()) >> 56 != 0)
        {
            return Err("has too many axes, or an axis that is too long");
        }
        for (axis, &len) in shape.iter().enumerate() {
            axes[axis] = Stride { first: first[axis], len, step: 0 };
        }
        if shape.contains(&0) {
            return Ok(Self { origin: 0, rank, axes, end: 0 });
        } else if is_zero_sized {
            // Their addresses say nothing, but each must exist: a type may have few values, or none.
            let count = shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len));
            return Ok(Self { origin: 0, rank, axes, end: count.ok_or(Self::OUTSIDE)? });
        }
        let origin = offset(first);
        let from_origin = |along: &dyn Fn(usize) -> usize| {
            offset(std::array::from_fn(|axis| first[axis] + if axis < rank { along(axis) as i64 } else { 0 }))
                - origin
        };
        for axis in (0..rank).filter(|&axis| shape[axis] > 1) {
            axes[axis].step = from_origin(&|other| usize::from(other == axis)) as isize;
        }
        let is_even = |along: &dyn Fn(usize) -> usize| {
            from_origin(along) == (0..rank).map(|axis| along(axis) as i128 * axes[axis].step as i128).sum()
        };
        if !(is_even(&|axis| shape[axis] - 1)
            && is_even(&|axis| shape[axis] / 2)
            && (0..rank).all(|end| is_even(&|axis| if axis == end { shape[axis] - 1 } else { 0 })))
        {
            return Err("does not space its elements evenly along each axis, as `batch::Array` requires");
        }
        let mut sorted = axes;
        sorted[..rank].sort_unstable_by_key(|axis| axis.step.unsigned_abs());
        let (mut low, mut high) = (origin, origin);
        for axis in sorted[..rank].iter().filter(|axis| axis.len > 1) {
            if axis.step.unsigned_abs() as i128 <= high - low {
                return Err("maps two indices to one element; check its `shape` against its `Index`");
            }
            let reach = axis.step as i128 * (axis.len as i128 - 1);
            (low, high) = (low + reach.min(0), high + reach.max(0));
        }
        match usize::try_from(high + 1) {
            Ok(end) if low >= 0 => Ok(Self { origin: origin as usize, rank, axes, end }),
            _ => Err(Self::OUTSIDE),
        }
    }

    const OUTSIDE: &str = "has elements outside its `data`";

    /// The axes, once the slice that they are used on is known to be long enough.
    #[inline]
    #[track_caller]
    pub(crate) fn axes_within<A: ?Sized>(&self, len: usize) -> &[Stride] {
        assert!(self.end <= len, "batch: `{}` {}", std::any::type_name::<A>(), Self::OUTSIDE);
        &self.axes[..self.rank]
    }
}
