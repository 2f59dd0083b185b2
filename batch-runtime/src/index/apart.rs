//! The proof that all the accesses to one array keep iterations apart.
//!
//! Memory safety rests on this file: see the [module](super)'s documentation.

use std::ops::Range;

use super::access::Access;
use super::extent::Extent;
use super::int::DYNAMIC;

/// Fits and proves every access. Returns whether all agree with the literals, and need no other check.
#[inline(always)]
#[track_caller]
pub(crate) fn prove<const R: usize, const D: usize, const H: usize>(
    name: &str,
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
    literals: (&[i64], &[usize]),
) -> bool {
    prove_quickly(accesses, extent, literals)
        || prove_by_search(name, accesses, extent) && are_as_written(accesses, literals.0)
}

/// Whether [`prove_quickly`] is worth trying inline.
#[inline(always)]
pub(crate) fn are_usual<const R: usize, const D: usize, const H: usize>(
    accesses: &[Access<R, D, H>],
    extent: &Extent,
    forms: &[i64],
) -> bool {
    for at in 0..accesses.len() {
        if !accesses[at].is_usual(extent, &forms[at * R * (D + 2)..]) {
            return false;
        }
    }
    true
}

/// Returns true only where [`prove`] would, with every access proved.
///
/// Short loops feel this call, so the usual layout is settled inline, where most of its numbers are constants.
#[inline(always)]
#[track_caller]
pub(crate) fn prove_quickly<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
    (forms, step_axes): (&[i64], &[usize]),
) -> bool {
    for at in 0..accesses.len() {
        for step in 0..H {
            let axis = step_axes[at * H + step];
            assert!(accesses[at].steps[step].axis == axis && axis < R);
        }
    }
    extent.rank == D && prove_nested(accesses, extent) && are_as_written(accesses, forms)
}

/// Succeeds if all accesses have the same nested strides, and numbers of an ordinary size.
#[inline(always)]
pub(super) fn prove_nested<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) -> bool {
    let Some((first, others)) = accesses.split_first_mut() else { return true };
    if !first.fit_quickly(extent) {
        return false;
    }
    let mut all = first.footprint(extent);
    for other in others {
        if !other.fit_quickly(extent) {
            return false;
        }
        all = all.merged(&other.footprint(extent));
    }
    let is_nested = all.is_nested_if_small();
    accesses.iter_mut().for_each(|access| access.is_proven = is_nested);
    is_nested
}

/// Returns whether the writes keep apart without being cut off at the ends of rows.
#[inline(never)]
#[track_caller]
pub(super) fn prove_by_search<const R: usize, const D: usize, const H: usize>(
    name: &str,
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) -> bool {
    assert!(
        extent.rank == D,
        "batch: `{name}` is indexed by {D} counters of a grid that has {}, or that is zipped with an iterator; \
         add the option `scatter({name})`",
        extent.rank
    );
    let is_small = accesses.iter_mut().all(|access| access.fit(extent));
    assert!(is_small, "batch: the indices of `{name}` reach beyond 2^56; shorten the loop's range");
    mark_proven(accesses, extent);
    if accesses.iter().all(|access| access.is_proven || !access.writes) {
        return true;
    }
    accesses.iter_mut().for_each(|access| access.cut_at_rows(extent));
    for at in 0..accesses.len() {
        let model = accesses[at];
        accesses.iter_mut().for_each(|access| access.align_row(&model));
    }
    mark_proven(accesses, extent);
    false
}

/// Whether the strides and offsets are the literals that the kernel was compiled for.
#[inline(always)]
fn are_as_written<const R: usize, const D: usize, const H: usize>(
    accesses: &[Access<R, D, H>],
    literals: &[i64],
) -> bool {
    let mut agree = true;
    for at in 0..accesses.len() {
        for axis in 0..R {
            let (form, known) = (&accesses[at].forms[axis], &literals[(at * R + axis) * (D + 2)..][..D + 2]);
            let is = |at: usize, number: i64| known[at] == DYNAMIC || known[at] == number;
            for counter in 0..D {
                agree &= is(counter, form.strides[counter]);
            }
            agree &= is(D, form.low) && is(D + 1, form.width);
        }
    }
    agree
}

fn mark_proven<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) {
    for at in 0..accesses.len() {
        accesses[at].is_proven =
            accesses.iter().all(|other| !other.writes || accesses[at].avoids(other, extent));
    }
}

/// In `if i != k { a[i][j] -= a[k][j] }` one iteration stands in the way of the proof. If so, proves the
/// accesses on condition that it writes nothing, and returns its counter.
#[inline(always)]
pub(crate) fn find_resting<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) -> Option<i64> {
    if accesses.iter().all(|access| access.is_proven) {
        None
    } else {
        search_for_resting(accesses, &{ *extent })
    }
}

#[inline(never)]
fn search_for_resting<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) -> Option<i64> {
    let unproven = || accesses.iter().filter(|access| !access.is_proven);
    let are_clear = |positions: Range<u64>| {
        let writes = || accesses.iter().filter(|access| access.writes);
        unproven().all(|read| writes().all(|write| read.avoids_within(write, extent, positions.clone())))
    };
    if unproven().any(|access| access.writes || !access.is_fixed()) {
        return None;
    }
    // The positions before `low` are clear.
    let (mut low, mut high) = (0, extent.axes[0].count - 1);
    while low < high {
        let middle = high - (high - low) / 2;
        if are_clear(0..middle) { low = middle } else { high = middle - 1 }
    }
    let is_alone = are_clear(low + 1..extent.axes[0].count);
    is_alone.then(|| {
        accesses.iter_mut().for_each(|access| access.is_proven = true);
        extent.axes[0].at(low) as i64
    })
}
