//! An array of the CPU device as the ordinary loop sees it.

use std::ops::{Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use batch_runtime::__private::{Level, Locates, Mirror, Sliced};

use crate::array::Array;

impl<T, const N: usize> Array<T, N> {
    #[inline]
    #[track_caller]
    fn require_host(&self) {
        assert!(
            self.device.is_cpu(),
            "the host cannot index an array on {}; download it",
            self.device.name()
        );
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn out_of_bounds(&self, index: usize, len: usize) -> ! {
        self.require_host();
        panic!("index out of bounds: the len is {len} but the index is {index}")
    }

    /// On a GPU `host` is empty, so the last check also covers that case.
    #[inline(always)]
    #[track_caller]
    fn offset(&self, index: [usize; N]) -> usize {
        let (shape, len, mut offset) = (self.shape, self.host.len(), 0);
        // A loop would be unrolled too late for the compiler to move these checks out of the user's.
        macro_rules! along {
            ($($axis:literal)*) => {$(
                if let (Some(&position), Some(&extent)) = (index.get($axis), shape.get($axis)) {
                    if position >= extent {
                        self.out_of_bounds(position, extent);
                    }
                    offset = offset * extent + position;
                }
            )*};
        }
        along!(0 1 2 3 4 5);
        if offset >= len {
            self.out_of_bounds(offset, len);
        }
        offset
    }
}

impl<T, const N: usize> batch_runtime::Array for Array<T, N> {
    type Index = [usize; N];
    type Element = T;
    const STRETCHES: bool = true;

    fn shape(&self) -> [usize; N] {
        self.shape
    }

    fn data(&self) -> &[T] {
        self.require_host();
        &self.host
    }

    fn data_mut(&mut self) -> &mut [T] {
        self.require_host();
        &mut self.host
    }
}

/// For `accumulate`, whose private copies are arrays of the CPU too.
#[diagnostic::do_not_recommend]
impl<T, const N: usize> Level for Array<T, N> {
    type Element = T;
    type Like<U> = Array<U, N>;
    type RowLike<U> = Array<U, N>;

    fn mirror<U>(&self, make: impl FnMut(&T) -> U) -> Array<U, N> {
        self.require_host();
        Array::on_host(self.shape, self.host.mirror(make))
    }

    fn mirror_row<U>(&self, make: impl FnMut(&T) -> U) -> Array<U, N> {
        self.mirror(make)
    }

    fn elements(&mut self) -> impl Iterator<Item = &mut T> {
        self.host.iter_mut()
    }

    #[inline(always)]
    fn at(&mut self, position: usize) -> &mut T {
        &mut self.host[position]
    }

    fn sample(&self) -> Option<(usize, &T)> {
        self.host.sample()
    }
}

impl<T, const N: usize> Locates<[usize; N]> for Array<T, N> {
    #[inline(always)]
    #[track_caller]
    fn locate(&self, index: [usize; N]) -> (usize, &T) {
        let offset = self.offset(index);
        (offset, &self.host[offset])
    }
}

impl<T> Locates<usize> for Array<T, 1> {
    #[inline(always)]
    #[track_caller]
    fn locate(&self, index: usize) -> (usize, &T) {
        self.locate([index])
    }
}

impl<T, const N: usize> Mirror for Array<T, N> {
    type Contents = Self;

    #[inline(always)]
    fn contents(&mut self) -> &mut Self {
        self
    }
}

macro_rules! sliced {
    ($($place:ty),*) => {$(
        impl<T: Sync> Sliced for $place {
            type Element = T;

            #[inline]
            fn as_slice(&self) -> &[T] {
                self.require_host();
                &self.host
            }
        }
    )*};
}

sliced!(Array<T, 1>, &Array<T, 1>, &mut Array<T, 1>);

impl<T, const N: usize> Index<[usize; N]> for Array<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: [usize; N]) -> &T {
        let host = &self.host[..];
        &host[self.offset(index)]
    }
}

impl<T, const N: usize> IndexMut<[usize; N]> for Array<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        let offset = self.offset(index);
        &mut self.host[offset]
    }
}

impl<T> Index<usize> for Array<T, 1> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self[[index]]
    }
}

impl<T> IndexMut<usize> for Array<T, 1> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self[[index]]
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> Index<$range> for Array<T, 1> {
            type Output = [T];

            #[inline]
            fn index(&self, range: $range) -> &[T] {
                self.require_host();
                &self.host[range]
            }
        }

        impl<T> IndexMut<$range> for Array<T, 1> {
            #[inline]
            fn index_mut(&mut self, range: $range) -> &mut [T] {
                self.require_host();
                &mut self.host[range]
            }
        }
    )*};
}

ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>
);
