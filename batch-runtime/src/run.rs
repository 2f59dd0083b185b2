//! `batch::run`: a loop without a macro.

use std::ops::Range;

use crate::int::Int;
use crate::schedule::cutoff::{Site, Stopwatch};
use crate::schedule::job::{Feed, Functions, Job, Task};
use crate::schedule::options::Options;
use crate::schedule::plan::Needs;
use crate::space::slice::{Borrowed, Elements};
use crate::space::source::Source;
use crate::space::{Flat, IntoSpace};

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

/// # Safety
///
/// A shared reference may be used on any thread, and shares may be made and used there.
pub unsafe trait Shares {
    type Share;
    fn len(&self) -> u64;
    /// # Safety
    ///
    /// The positions are below `len`, and each is asked for once.
    unsafe fn share(&self, positions: Range<u64>) -> Self::Share;
}

impl<T: Int> IntoShares for Range<T> {
    type Share = Self;
    type Shares = Self;

    fn into_shares(self) -> Self {
        self
    }
}

// SAFETY: it holds only integers.
unsafe impl<T: Int> Shares for Range<T> {
    type Share = Self;

    fn len(&self) -> u64 {
        self.start.distance(self.end).try_into().expect("`batch::run` takes a range of fewer than 2^64 items")
    }

    unsafe fn share(&self, positions: Range<u64>) -> Self {
        self.start.plus(positions.start.into())..self.start.plus(positions.end.into())
    }
}

macro_rules! slices {
    ($bound:ident, $slice:ty: $($type:ty $(, const $n:ident)?;)*) => {$(
        impl<'a, T: $bound $(, const $n: usize)?> IntoShares for $type {
            type Share = $slice;
            type Shares = Elements<$slice>;

            fn into_shares(self) -> Self::Shares {
                self.into_space()
            }
        }
    )*};
}

slices!(Sync, &'a [T]: &'a [T]; &'a Vec<T>; &'a [T; N], const N;);
slices!(Send, &'a mut [T]: &'a mut [T]; &'a mut Vec<T>; &'a mut [T; N], const N;);

// SAFETY: `Borrowed` lets parts go to any thread.
unsafe impl<B: Borrowed> Shares for Elements<B> {
    type Share = B;

    fn len(&self) -> u64 {
        self.count() as u64
    }

    unsafe fn share(&self, positions: Range<u64>) -> B {
        // SAFETY: the caller's promise.
        unsafe { self.part(positions.start as usize, (positions.end - positions.start) as usize) }
    }
}

/// The items of one share of a [`Source`].
pub struct SourceShare<'a, S> {
    source: &'a S,
    indices: Range<usize>,
}

impl<S: Source> Iterator for SourceShare<'_, S> {
    type Item = S::Item;

    fn next(&mut self) -> Option<S::Item> {
        self.indices.next().map(|index| self.source.item(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<'a, S: Source> IntoShares for &'a S {
    type Share = SourceShare<'a, S>;
    type Shares = SourceShare<'a, S>;

    fn into_shares(self) -> Self::Shares {
        SourceShare { source: self, indices: 0..self.len() }
    }
}

// SAFETY: the source is `Sync`.
unsafe impl<S: Source> Shares for SourceShare<'_, S> {
    type Share = Self;

    fn len(&self) -> u64 {
        self.indices.end as u64
    }

    unsafe fn share(&self, positions: Range<u64>) -> Self {
        Self { source: self.source, indices: positions.start as usize..positions.end as usize }
    }
}

impl<A: IntoShares, B: IntoShares> IntoShares for (A, B) {
    type Share = (A::Share, B::Share);
    type Shares = Pair<A::Shares, B::Shares>;

    #[track_caller]
    fn into_shares(self) -> Self::Shares {
        let (a, b) = (self.0.into_shares(), self.1.into_shares());
        assert!(
            a.len() == b.len(),
            "`batch::run` got a pair of lengths {} and {}; make them equal",
            a.len(),
            b.len()
        );
        Pair(a, b)
    }
}

pub struct Pair<A, B>(A, B);

// SAFETY: both members keep the contract.
unsafe impl<A: Shares, B: Shares> Shares for Pair<A, B> {
    type Share = (A::Share, B::Share);

    fn len(&self) -> u64 {
        self.0.len()
    }

    unsafe fn share(&self, positions: Range<u64>) -> Self::Share {
        // SAFETY: the caller's promise, and the lengths are equal.
        let a = unsafe { self.0.share(positions.clone()) };
        // SAFETY: likewise.
        (a, unsafe { self.1.share(positions) })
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
    type Call<'a, S, A> = (<S as IntoShares>::Shares, &'a A, fn(&A, <S as IntoShares>::Share));

    unsafe fn work<S: IntoShares, A: ?Sized>(call: *const (), _: *const (), feed: &mut Feed<'_>) {
        // SAFETY: this is the pointer made below.
        let (shares, args, kernel) = unsafe { &*call.cast::<Call<'_, S, A>>() };
        while let Some(chunk) = feed.next() {
            // SAFETY: the feed hands out each chunk once.
            kernel(args, unsafe { shares.share(chunk.start..chunk.end) });
        }
    }

    let call: Call<'_, S, A> = (source.into_shares(), args, kernel);
    let len = call.0.len();
    if len == 0 {
        return;
    }
    let site = Site::of_function(kernel as usize);
    if site.is_short(len) {
        let stopwatch = Stopwatch::start();
        // SAFETY: this is the only share.
        kernel(args, unsafe { call.0.share(0..len) });
        return stopwatch.stop(site, len);
    }
    let task = Task {
        site,
        options: Options::DEFAULT,
        needs: Needs { one_wave: true, ..Needs::default() },
        len,
        kernel: (&raw const call).cast_mut().cast(),
        functions: &Functions { work: work::<S, A>, discard: None },
    };
    // SAFETY: `Shares` and `Sync` let threads share the call, which outlives this.
    if let Some((_, panic)) = unsafe { Job::new(&task, 0).run(std::ptr::null()) } {
        std::panic::resume_unwind(panic);
    }
}
