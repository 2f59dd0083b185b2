//! `batch::run`: a loop without a macro.

use std::ops::Range;

use crate::index::int::Int;
use crate::raw::items::SliceItems;
use crate::raw::shares::{BothShares, Shares, SourceShare, run_shares};
use crate::source::Source;
use crate::space::IntoSpace;

/// What [`run`] can cut into shares: a range of integers, a borrowed slice, array or `Vec`, a reference to a
/// [`Source`], or a pair of these.
///
/// ```
/// fn number(_: &(), (indices, y): (std::ops::Range<usize>, &mut [usize])) {
///     indices.zip(y).for_each(|(index, y)| *y = index);
/// }
///
/// let mut y = [0; 3];
/// batch::run((5..8, &mut y), &(), number);
/// assert_eq!(y, [5, 6, 7]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`batch::run` cannot cut a `{Self}` into shares",
    note = "pass a range `a..b`, a borrowed slice whose elements can go to other threads, \
            a reference to a `batch::Source`, or a pair of these"
)]
pub trait IntoShares {
    /// What the kernel gets: a range, a slice, an iterator over the source's items, or a pair.
    type Share;
    #[doc(hidden)]
    type Shares: Shares<Share = Self::Share>;
    #[doc(hidden)]
    fn into_shares(self) -> Self::Shares;
}

impl<T: Int> IntoShares for Range<T> {
    type Share = Self;
    type Shares = Self;

    fn into_shares(self) -> Self {
        self
    }
}

macro_rules! slices {
    ($bound:ident, $slice:ty: $($type:ty $(, const $n:ident)?;)*) => {$(
        impl<'a, T: $bound $(, const $n: usize)?> IntoShares for $type {
            type Share = $slice;
            type Shares = SliceItems<$slice>;

            fn into_shares(self) -> Self::Shares {
                self.into_space()
            }
        }
    )*};
}

slices!(Sync, &'a [T]: &'a [T]; &'a Vec<T>; &'a [T; N], const N;);
slices!(Send, &'a mut [T]: &'a mut [T]; &'a mut Vec<T>; &'a mut [T; N], const N;);

impl<'a, S: Source> IntoShares for &'a S {
    type Share = SourceShare<'a, S>;
    type Shares = SourceShare<'a, S>;

    fn into_shares(self) -> Self::Shares {
        SourceShare::whole(self)
    }
}

impl<A: IntoShares, B: IntoShares> IntoShares for (A, B) {
    type Share = (A::Share, B::Share);
    type Shares = BothShares<A::Shares, B::Shares>;

    #[track_caller]
    fn into_shares(self) -> Self::Shares {
        BothShares::new(self.0.into_shares(), self.1.into_shares())
    }
}

/// Calls `kernel` with `args` and each share of `source`, on the threads of the current pool.
///
/// This is the scheduling of `batch!` without its analysis. The shares are contiguous and cover the source once.
/// Cheap work stays on the calling thread, as one share. The kernel is called as it was compiled, so it gets no
/// wider vectors at run time.
///
/// ```
/// fn scale(factor: &f64, (y, x): (&mut [f64], &[f64])) {
///     y.iter_mut().zip(x).for_each(|(y, x)| *y = factor * x);
/// }
///
/// let (x, mut y) = (vec![1.0; 1000], vec![0.0; 1000]);
/// batch::run((&mut y, &x), &3.0, scale);
/// assert_eq!(y, [3.0; 1000]);
/// ```
///
/// # Panics
///
/// With the panic of the lowest share that panics, once every thread has stopped.
#[track_caller]
pub fn run<S: IntoShares<Share = Share>, A: Sync + ?Sized, Share>(
    source: S,
    args: &A,
    kernel: fn(&A, Share),
) {
    run_shares(source.into_shares(), args, kernel);
}
