//! The proof that all the accesses to one array keep iterations apart.

use std::ops::Range;

use super::footprint::Access;
use crate::int::DYNAMIC;
use crate::space::Extent;

/// Fits and proves every access. Returns whether all agree with the literals, and need no other check.
#[track_caller]
pub(crate) fn prove<const R: usize, const D: usize, const H: usize>(
    name: &str,
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
    (forms, step_axes): (&[i64], &[usize]),
) -> bool {
    assert!(
        extent.rank == D,
        "batch: `{name}` is indexed by {D} counters of a grid that has {}",
        extent.rank
    );
    let is_small =
        extent.axes[..D].iter().all(|values| values.step != 0) && accesses.iter_mut().all(|a| a.fit(extent));
    assert!(is_small, "batch: the indices of `{name}` reach beyond 2^56; shorten the loop's range");
    let mut is_plain = true;
    for at in 0..accesses.len() {
        let access = &accesses[at];
        assert!(
            access
                .steps
                .iter()
                .zip(&step_axes[at * H..][..H])
                .all(|(step, &axis)| step.axis == axis && axis < R)
        );
        let is_as_written =
            access.forms.iter().zip(forms[at * R * (D + 2)..][..R * (D + 2)].chunks(D + 2)).all(
                |(form, known)| {
                    let numbers = form.strides.iter().chain([&form.low, &form.width]);
                    numbers.zip(known).all(|(&number, &literal)| literal == DYNAMIC || literal == number)
                },
            );
        is_plain &= is_as_written;
    }
    mark_proven(accesses, extent);
    if accesses.iter().any(|access| access.writes && !access.is_proven) {
        accesses.iter_mut().for_each(|access| access.cut_at_rows(extent));
        for at in 0..accesses.len() {
            let model = accesses[at];
            accesses.iter_mut().for_each(|access| access.align_row(&model));
        }
        mark_proven(accesses, extent);
        return false;
    }
    is_plain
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
pub(crate) fn find_resting<const R: usize, const D: usize, const H: usize>(
    accesses: &mut [Access<R, D, H>],
    extent: &Extent,
) -> Option<i64> {
    let unproven = || accesses.iter().filter(|access| !access.is_proven);
    let are_clear = |positions: Range<u64>| {
        let writes = || accesses.iter().filter(|access| access.writes);
        unproven().all(|read| writes().all(|write| read.avoids_within(write, extent, positions.clone())))
    };
    if unproven().next().is_none() || unproven().any(|access| access.writes || !access.is_fixed()) {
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
