//! ndarray's iterators as spaces.
//!
//! They cannot be split at any position, so a stand-in answers the method that the header calls on the array.

use std::marker::PhantomData;

use ndarray::{
    ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dimension, Ix2, RawDataClone,
    RawViewRepr, RemoveAxis,
};

use super::grid::Odometer;
use super::range::Counts;
use super::receiver::{Kind, SpecialReceiver};
use super::{Counters, Extent, Flat, IntoSpace, MAX_AXES, Progression, Space, one_counter};
use crate::array::strided::for_each_axis;
use crate::index::interval::Interval;
use crate::int::Int;

/// A shared or an exclusive borrow of `T`s.
///
/// # Safety
///
/// What it makes may be made and used on any thread.
pub unsafe trait Borrow {
    /// The type of an element.
    type Element;
    /// How a raw view of this kind holds its elements.
    type Raw: RawDataClone<Elem = Self::Element>;
    /// A view with this kind of borrow.
    type View<D: Dimension>;
    /// # Safety
    ///
    /// The element is borrowed in this way, and no other exclusive reference to it is made.
    unsafe fn element(element: *mut Self::Element) -> Self;
    /// # Safety
    ///
    /// As for `element`, for each element of the view.
    unsafe fn view<D: Dimension>(raw: ArrayBase<Self::Raw, D>) -> Self::View<D>;
}

macro_rules! borrow {
    ($bound:ident, $view:ident, $pointer:ty, $deref:ident $(, $mutable:tt)?) => {
        // SAFETY: the bound is the one under which this kind of reference is `Send`.
        unsafe impl<'a, T: $bound> Borrow for &'a $($mutable)? T {
            type Element = T;
            type Raw = RawViewRepr<$pointer>;
            type View<D: Dimension> = $view<'a, T, D>;

            #[inline(always)]
            unsafe fn element(element: *mut T) -> Self {
                // SAFETY: the caller's promise.
                unsafe { &$($mutable)? *element }
            }

            #[inline(always)]
            unsafe fn view<D: Dimension>(raw: ArrayBase<Self::Raw, D>) -> $view<'a, T, D> {
                // SAFETY: the caller's promise.
                unsafe { raw.$deref() }
            }
        }
    };
}

borrow!(Sync, ArrayView, *const T, deref_into_view);
borrow!(Send, ArrayViewMut, *mut T, deref_into_view_mut, mut);

/// Answers `iter`, `axis_iter` and their kin for an array that is borrowed as `B`.
pub struct StandIn<B: Borrow, D> {
    raw: ArrayBase<B::Raw, D>,
    borrow: PhantomData<B>,
}

/// A reference to one of ndarray's arrays.
pub trait Borrowed {
    /// Its stand-in.
    type StandIn;
    /// Makes it.
    fn stand_in(self) -> Self::StandIn;
}

/// Makes stand-ins.
pub struct Maker;

impl Maker {
    /// The stand-in of a receiver.
    #[inline(always)]
    pub fn stand_in<R: Borrowed>(self, receiver: R) -> R::StandIn {
        receiver.stand_in()
    }
}

macro_rules! receivers {
    ($type:ty $(, $data:ident)?) => {
        impl<T, D $(, $data: Data<Elem = T>)?> SpecialReceiver for &Kind<$type> {
            type Maker = Maker;

            #[inline(always)]
            fn __batch_stand_in(&self) -> Maker {
                Maker
            }
        }

        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> Borrowed for &'a $type {
            type StandIn = StandIn<&'a T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                StandIn { raw: self.raw_view(), borrow: PhantomData }
            }
        }

        impl<T, D $(, $data: Data<Elem = T>)?> SpecialReceiver for &Kind<&mut $type> {
            type Maker = Maker;

            #[inline(always)]
            fn __batch_stand_in(&self) -> Maker {
                Maker
            }
        }

        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> Borrowed for &'a &mut $type {
            type StandIn = StandIn<&'a T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                (&**self).stand_in()
            }
        }

        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> Borrowed for &'a mut $type {
            type StandIn = StandIn<&'a mut T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                StandIn { raw: self.view_mut().raw_view_mut(), borrow: PhantomData }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> IntoSpace for &'a $type {
            type Space = Elements<&'a T, D, false>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.stand_in().elements()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> IntoSpace for &'a mut $type {
            type Space = Elements<&'a mut T, D, false>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.stand_in().elements()
            }
        }
    };
}

receivers!(ArrayBase<S, D>, S);
receivers!(ArrayRef<T, D>);

macro_rules! methods {
    ($borrow:ty, $bound:ident: $iter:ident $indexed:ident $axis:ident $outer:ident $rows:ident $columns:ident) => {
        #[allow(missing_docs, reason = "they are ndarray's methods")]
        impl<'a, T: $bound, D: Dimension> StandIn<$borrow, D> {
            #[inline]
            pub fn $iter(self) -> Elements<$borrow, D, false> {
                self.elements()
            }

            #[inline]
            pub fn $indexed(self) -> Elements<$borrow, D, true> {
                self.elements()
            }

            #[inline]
            #[track_caller]
            pub fn $axis(self, axis: Axis) -> Subviews<$borrow, D> {
                Subviews { count: self.raw.len_of(axis), array: self, axis }
            }

            #[inline]
            #[track_caller]
            pub fn $outer(self) -> Subviews<$borrow, D> {
                self.$axis(Axis(0))
            }
        }

        #[allow(missing_docs, reason = "they are ndarray's methods")]
        impl<'a, T: $bound> StandIn<$borrow, Ix2> {
            #[inline]
            pub fn $rows(self) -> Subviews<$borrow, Ix2> {
                self.$axis(Axis(0))
            }

            #[inline]
            pub fn $columns(self) -> Subviews<$borrow, Ix2> {
                self.$axis(Axis(1))
            }
        }
    };
}

methods!(&'a T, Sync: iter indexed_iter axis_iter outer_iter rows columns);
methods!(&'a mut T, Send: iter_mut indexed_iter_mut axis_iter_mut outer_iter_mut rows_mut columns_mut);

/// The views at each index of one axis.
pub struct Subviews<B: Borrow, D> {
    array: StandIn<B, D>,
    axis: Axis,
    count: usize,
}

// SAFETY: `Borrow` lets views go to any thread.
unsafe impl<B: Borrow, D: RemoveAxis> Flat for Subviews<B, D> {
    type Item = B::View<D::Smaller>;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline]
    unsafe fn at(&self, position: u64) -> Self::Item {
        // SAFETY: views at different indices are disjoint, and each is asked for once.
        unsafe { B::view(self.array.raw.clone().index_axis_move(self.axis, position as usize)) }
    }
}

/// The elements of an array in logical order, with their indices if `INDEXED`.
pub struct Elements<B: Borrow, D, const INDEXED: bool> {
    origin: *mut B::Element,
    rank: usize,
    /// The axes, padded at the front.
    counts: [u64; MAX_AXES],
    steps: [isize; MAX_AXES],
    borrow: PhantomData<(B, D)>,
}

impl<B: Borrow, D: Dimension> StandIn<B, D> {
    #[inline]
    fn elements<const INDEXED: bool>(self) -> Elements<B, D, INDEXED> {
        let (mut counts, mut steps, mut at) = ([1; MAX_AXES], [0; MAX_AXES], MAX_AXES);
        for (&len, &step) in self.raw.shape().iter().zip(self.raw.strides()).rev() {
            if !INDEXED && at < MAX_AXES && (len == 1 || step == steps[at] * counts[at] as isize) {
                counts[at] *= len as u64;
            } else {
                assert!(at > 0, "batch: a header takes an array of at most {MAX_AXES} axes");
                at -= 1;
                (counts[at], steps[at]) = (len as u64, step);
            }
        }
        Elements {
            origin: self.raw.as_ptr().cast_mut(),
            rank: MAX_AXES - at,
            counts,
            steps,
            borrow: PhantomData,
        }
    }
}

/// A place in [`Elements`].
#[derive(Clone, Copy)]
pub struct Cursor {
    digits: Odometer<MAX_AXES>,
    /// The offset of its element from the origin.
    element: isize,
    position: u64,
}

impl<B: Borrow, D: Dimension, const INDEXED: bool> Elements<B, D, INDEXED> {
    #[inline]
    fn cursor(&self, digits: Odometer<MAX_AXES>, position: u64) -> Cursor {
        let element = digits.0.iter().zip(self.steps).map(|(&digit, step)| digit as isize * step).sum();
        Cursor { digits, element, position }
    }

    #[inline(always)]
    fn index(&self, cursor: &Cursor, offset: u64) -> Counters {
        let (rank, mut index) = (D::NDIM.unwrap_or(self.rank), [0; MAX_AXES]);
        for_each_axis!(axis < rank => {
            index[axis] = (cursor.digits.0[MAX_AXES - rank + axis] + if axis + 1 == rank { offset } else { 0 }) as i64;
        });
        index
    }
}

macro_rules! elements {
    ($indexed:literal, $item:ty, |$this:ident, $cursor:ident, $offset:ident, $element:ident| $make:expr) => {
        // SAFETY: `Borrow` lets elements go to any thread. Each position has its own element and its own index.
        unsafe impl<B: Borrow, D: Dimension> Space for Elements<B, D, $indexed> {
            type Item = $item;
            type Cursor = Cursor;
            const OWNS_ITEMS: bool = false;
            const GROUPS: usize = 1;

            #[inline]
            fn len(&self) -> u128 {
                self.counts.iter().product::<u64>().into()
            }

            #[inline]
            fn seek(&self, position: u64) -> Cursor {
                self.cursor(Odometer::at(position, self.counts), position)
            }

            #[inline(always)]
            fn run(&self, cursor: &Cursor) -> u64 {
                cursor.digits.run(self.counts)
            }

            #[inline]
            fn advance(&self, cursor: &mut Cursor, by: u64) {
                cursor.digits.advance(by, self.counts);
                *cursor = self.cursor(cursor.digits, cursor.position + by);
            }

            #[inline(always)]
            unsafe fn item(&self, $cursor: &Cursor, $offset: u64) -> $item {
                let $this = self;
                let at = $cursor.element + $offset as isize * $this.steps[MAX_AXES - 1];
                // SAFETY: the element is in the array, and each is asked for once.
                let $element = unsafe { B::element($this.origin.wrapping_offset(at)) };
                $make
            }

            #[inline(always)]
            fn counters(&self, _: usize, cursor: &Cursor, offset: u64) -> Counters {
                if $indexed && D::NDIM != Some(1) {
                    self.index(cursor, offset)
                } else {
                    one_counter((cursor.position + offset) as i64)
                }
            }

            #[inline]
            fn extent(&self, _: usize) -> Option<Extent> {
                let mut axes = [Progression::default(); MAX_AXES];
                for (axis, &count) in axes.iter_mut().zip(&self.counts[MAX_AXES - self.rank..]) {
                    *axis = Progression { first: 0, step: 1, count };
                }
                ($indexed && D::NDIM != Some(1)).then_some(Extent { rank: self.rank, axes })
            }

            #[inline(always)]
            fn counter_type(_: usize, axis: usize) -> Option<Interval> {
                if $indexed && axis < D::NDIM? { usize::VALUES } else { None }
            }
        }
    };
}

elements!(false, B, |this, cursor, offset, element| element);
elements!(true, (D::Pattern, B), |this, cursor, offset, element| {
    let (counters, mut index) = (this.index(cursor, offset), D::zeros(D::NDIM.unwrap_or(this.rank)));
    for_each_axis!(axis < index.ndim() => index[axis] = counters[axis] as usize);
    (index.into_pattern(), element)
});

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: Dimension> Counts<D::Pattern> for Elements<B, D, true> {}

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: RemoveAxis> IntoSpace for Subviews<B, D> {
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: Dimension, const INDEXED: bool> IntoSpace for Elements<B, D, INDEXED>
where
    Self: Space,
{
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}
