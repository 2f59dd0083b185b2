//! What `batch::run` cuts into shares, and the loop over them.
//!
//! Contract: that of [`Shares`]. Each position is in one share, which may be made and used on any thread.

use std::ops::Range;

use super::items::{Borrowed, SliceItems};
use super::job::{Feed, Functions, Job, OWN_KERNEL, Task};
use super::space::Flat;
use crate::index::int::Int;
use crate::schedule::cutoff::{Site, Stopwatch};
use crate::schedule::options::Options;
use crate::schedule::plan::Needs;
use crate::source::Source;

/// A sequence that gives any run of its positions as one value.
///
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

// SAFETY: `Borrowed` lets parts go to any thread.
unsafe impl<B: Borrowed> Shares for SliceItems<B> {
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

impl<'a, S: Source> SourceShare<'a, S> {
    pub(crate) fn whole(source: &'a S) -> Self {
        Self { source, indices: 0..source.len() }
    }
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

/// Two sequences of one length.
pub struct BothShares<A, B>(A, B);

impl<A: Shares, B: Shares> BothShares<A, B> {
    #[track_caller]
    pub(crate) fn new(a: A, b: B) -> Self {
        assert!(
            a.len() == b.len(),
            "`batch::run` got a pair of lengths {} and {}; make them equal",
            a.len(),
            b.len()
        );
        Self(a, b)
    }
}

// SAFETY: both members keep the contract.
unsafe impl<A: Shares, B: Shares> Shares for BothShares<A, B> {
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

/// Calls `kernel` with each share.
#[track_caller]
pub(crate) fn run_shares<S: Shares, A: Sync + ?Sized>(shares: S, args: &A, kernel: fn(&A, S::Share)) {
    type Call<'a, S, A> = (S, &'a A, fn(&A, <S as Shares>::Share));

    unsafe fn work<S: Shares, A: ?Sized>(call: *const (), _: *const (), feed: &mut Feed<'_>) {
        // SAFETY: this is the pointer made below.
        let (shares, args, kernel) = unsafe { &*call.cast::<Call<'_, S, A>>() };
        while let Some(chunk) = feed.next() {
            // SAFETY: the feed hands out each chunk once.
            kernel(args, unsafe { shares.share(chunk.start..chunk.end) });
        }
    }

    let call: Call<'_, S, A> = (shares, args, kernel);
    let len = call.0.len();
    if len == 0 {
        return;
    }
    let site = Site::of_function(kernel as usize);
    if site.is_short(len) {
        let stopwatch = Stopwatch::start(site, || OWN_KERNEL);
        // SAFETY: this is the only share.
        kernel(args, unsafe { call.0.share(0..len) });
        return stopwatch.stop(site, len);
    }
    let task = Task {
        site,
        options: Options::DEFAULT,
        needs: Needs { one_wave: true, ..Needs::default() },
        len,
        version: None,
        kernel: (&raw const call).cast_mut().cast(),
        functions: &Functions { work: work::<S, A>, discard: None },
    };
    // SAFETY: `Shares` and `Sync` let threads share the call, which outlives this.
    if let Some((_, panic)) = unsafe { Job::new(&task, 0).run(std::ptr::null()) } {
        std::panic::resume_unwind(panic);
    }
}
