//! One access in the body of a loop on the CPU: from the macro's guesses to a [`Footprint`].
//!
//! Memory safety rests on this file: see the [module](super)'s documentation.

use std::array::from_fn;
use std::ops::Range;

use super::affine::{Affine, Pairs};
use super::bounds::Bounds;
use super::extent::{Extent, MAX_AXES, Progression};
use super::footprint::Footprint;
use super::int::DYNAMIC;
use super::interval::Interval;
use super::sum::{MAX_TERMS, Multiple};

/// The most inner loops on one access that stride over other iterations' elements.
pub const MAX_STEPS: usize = (MAX_TERMS - 2 * MAX_AXES) / 2;
/// No term of an index reaches further than this. With its offsets, an index then stays within 47 times as much,
/// and the sums that compare two within 106 times, which fits an `i64`.
const REACH: i64 = 1 << 56;
/// Products of numbers below this are within [`REACH`], even if one is the distance between two such numbers.
const ORDINARY: i64 = 1 << 27;

/// One axis of an access: its index is `Σ stride * counter + Σ stride * step + offset`.
#[derive(Clone, Copy)]
pub struct Form<const D: usize> {
    pub(crate) strides: [i64; D],
    offsets: Bounds,
    /// The offsets, as `fit` has cut them down.
    pub(crate) low: i64,
    pub(crate) width: i64,
}

/// The variable of an inner loop, whose value the access passes along.
#[derive(Clone, Copy)]
pub struct Step {
    pub(crate) axis: usize,
    pub(crate) stride: i64,
    values: Bounds,
    /// The values, as `fit` has cut them down.
    pub(crate) first: i64,
    pub(crate) count: i64,
}

/// An access to an array with `R` axes, in a loop of `D` counters, with `H` steps.
#[derive(Clone, Copy)]
pub struct Access<const R: usize, const D: usize, const H: usize> {
    pub(crate) writes: bool,
    pub(crate) forms: [Form<D>; R],
    pub(crate) steps: [Step; H],
    /// Whether its footprint is clear of all that other iterations write.
    pub(crate) is_proven: bool,
    pub(crate) row: Option<RowSpan<D, H>>,
}

/// What a kernel needs of a fitted [`Access`], to see that an index is in its footprint.
#[derive(Clone, Copy)]
pub(crate) struct Outline<const R: usize, const D: usize, const H: usize> {
    /// For each axis.
    pub(crate) strides: [[i64; D]; R],
    pub(crate) lows: [i64; R],
    pub(crate) widths: [i64; R],
    /// For each step.
    pub(crate) step_strides: [i64; H],
    pub(crate) firsts: [i64; H],
    pub(crate) counts: [i64; H],
}

/// Cuts the tiles of a flat matrix off at the end of their row, where the last would reach into the next row.
///
/// On the last axis, an index is a multiple of `len`, made of the terms whose strides are listed here, plus a
/// column in `first..first + len`.
#[derive(Clone, Copy)]
pub(crate) struct RowSpan<const D: usize, const H: usize> {
    len: i64,
    first: i64,
    counter_strides: [i64; D],
    step_strides: [i64; H],
}

impl<const D: usize, const H: usize> RowSpan<D, H> {
    /// Whether `len` elements from an index that is otherwise in the footprint lie within the row.
    #[inline(always)]
    pub(crate) fn holds(&self, index: i64, len: u64, counters: &[i64; D], steps: &[i64; H]) -> bool {
        let terms = self.counter_strides.iter().zip(counters).chain(self.step_strides.iter().zip(steps));
        let column =
            terms.fold(index, |rest, (stride, value)| rest.wrapping_sub(stride.wrapping_mul(*value)));
        super::fits(column.wrapping_sub(self.first) as u64, len, self.len as u64)
    }
}

/// Describes an axis.
#[inline(always)]
pub fn form<const D: usize>(strides: [i64; D], offsets: Bounds) -> Form<D> {
    Form { strides, offsets, low: 0, width: 0 }
}

/// Describes a step. One with stride zero pads the list.
#[inline(always)]
pub fn step(axis: usize, stride: i64, values: Bounds) -> Step {
    Step { axis, stride, values, first: 0, count: 0 }
}

/// Describes an access.
#[inline(always)]
pub fn access<const R: usize, const D: usize, const H: usize>(
    writes: bool,
    forms: [Form<D>; R],
    steps: [Step; H],
) -> Access<R, D, H> {
    const { assert!(R <= MAX_AXES && D <= MAX_AXES && H <= MAX_STEPS) };
    Access { writes, forms, steps, is_proven: false, row: None }
}

impl<const R: usize, const D: usize, const H: usize> Access<R, D, H> {
    #[inline(always)]
    pub(crate) fn outline(&self) -> Outline<R, D, H> {
        let mut outline = Outline {
            strides: [[0; D]; R],
            lows: [0; R],
            widths: [0; R],
            step_strides: [0; H],
            firsts: [0; H],
            counts: [0; H],
        };
        for axis in 0..R {
            let Form { strides, low, width, .. } = self.forms[axis];
            (outline.strides[axis], outline.lows[axis], outline.widths[axis]) = (strides, low, width);
        }
        for at in 0..H {
            let Step { stride, first, count, .. } = self.steps[at];
            (outline.step_strides[at], outline.firsts[at], outline.counts[at]) = (stride, first, count);
        }
        outline
    }

    /// Describes the same indices by a counter that is `origin` less.
    pub(crate) fn count_from(&mut self, counter: usize, origin: i64) {
        for form in &mut self.forms {
            form.offsets = form.offsets.plus(Bounds::point(form.strides[counter].wrapping_mul(origin)));
        }
    }

    /// Settles the offsets and steps, as every other method needs. Returns false if the numbers are too large.
    pub(crate) fn fit(&mut self, extent: &Extent) -> bool {
        let is_near = |stride: i64, value: i128| {
            value.abs() <= REACH.into() && value.abs().max(1) * i128::from(stride).abs() <= REACH.into()
        };
        let counters_are_near = extent.axes[..D].iter().enumerate().all(|(counter, values)| {
            let (low, high) = values.ends();
            let mut strides = self.forms.iter().map(|form| form.strides[counter]);
            values.step != 0 && strides.all(|stride| is_near(stride, low) && is_near(stride, high))
        });
        if !(counters_are_near && self.steps.iter().all(|step| is_near(step.stride, 1))) {
            return false;
        }
        self.settle::<false>(extent);
        self.steps.iter().all(|step| is_near(step.stride, step.first.into()))
    }

    /// Whether its numbers are those of the usual loop: small, and with nothing empty or running backwards. Where the
    /// compiler knows that, most of a proof folds away. `literals` are those of its forms.
    #[inline(always)]
    pub(crate) fn is_usual(&self, extent: &Extent, literals: &[i64]) -> bool {
        let is_from = |least: i64, number: i64| (least..ORDINARY / 2).contains(&number);
        for counter in 0..D {
            let Progression { first, count, .. } = extent.axes[counter];
            if !(is_from(0, first) && is_from(2, count as i64)) {
                return false;
            }
            for axis in 0..R {
                let is_dynamic = literals[axis * (D + 2) + counter] == DYNAMIC;
                if is_dynamic && !is_from(1, self.forms[axis].strides[counter]) {
                    return false;
                }
            }
        }
        for at in 0..H {
            let Step { stride, values: Bounds { low: Some(low), high: Some(high) }, .. } = self.steps[at]
            else {
                return false;
            };
            if !(is_from(0, stride) && is_from(-ORDINARY, low) && is_from(low, high)) {
                return false;
            }
        }
        true
    }

    /// As [`Self::fit`], with no division and no wide product. Returns false, having done nothing, unless every
    /// step has both its ends and all numbers are of an ordinary size.
    #[inline(always)]
    pub(crate) fn fit_quickly(&mut self, extent: &Extent) -> bool {
        let shifted = |number: i64| number.wrapping_add(ORDINARY) as u64;
        let (mut bits, mut is_moving) = (0, true);
        for counter in 0..D {
            let values = extent.axes[counter];
            let last = values.count.wrapping_sub(1);
            bits |= last | shifted(values.first) | shifted(values.step);
            bits |= shifted(values.first.wrapping_add(values.step.wrapping_mul(last as i64)));
            is_moving &= values.step != 0;
            for axis in 0..R {
                bits |= shifted(self.forms[axis].strides[counter]);
            }
        }
        for at in 0..H {
            let Step { stride, values: Bounds { low: Some(low), high: Some(high) }, .. } = self.steps[at]
            else {
                return false;
            };
            bits |= shifted(stride) | shifted(low) | shifted(high);
        }
        let is_ordinary = is_moving && bits < 2 * ORDINARY as u64;
        if is_ordinary {
            self.settle::<true>(extent);
        }
        is_ordinary
    }

    /// Guards hide behind many an overlap, as in `if j < w { y[i * w + j] = .. }`, so a write is cut off where the
    /// next iteration's begins.
    #[inline(always)]
    fn settle<const IS_ORDINARY: bool>(&mut self, extent: &Extent) {
        // One from an earlier loop would count in the proof, and go unchecked.
        self.row = None;
        let is_open = |bounds: Bounds| bounds.low.is_none() || bounds.high.is_none();
        for axis in 0..R {
            let form = &mut self.forms[axis];
            let (mut pitches, mut nearest) = ([REACH; D], REACH);
            for counter in 0..D {
                if extent.axes[counter].count > 1 && form.strides[counter] != 0 {
                    pitches[counter] = (form.strides[counter] * extent.axes[counter].step).abs();
                }
                nearest = nearest.min(pitches[counter]);
            }
            for at in 0..H {
                let step = &mut self.steps[at];
                if step.axis != axis {
                    continue;
                }
                let stride = step.stride.abs().max(1);
                (step.first, step.count) = match step.values {
                    Bounds { low: Some(low), high: Some(high) } if IS_ORDINARY => {
                        (low, (high - low + 1).max(0))
                    }
                    values => {
                        let above = pitches.iter().filter(|&&pitch| pitch > stride && is_open(values));
                        values.window((above.fold(REACH, |a, &b| a.min(b)) / stride).max(1))
                    }
                };
                if is_open(form.offsets) && step.stride != 0 && step.count > 1 {
                    nearest = nearest.min(stride);
                }
            }
            let most = if self.writes || is_open(form.offsets) { nearest } else { REACH };
            (form.low, form.width) = form.offsets.window(most);
        }
    }

    /// The index on an axis, in which only `part` of each stride counts. An empty range counts as one value.
    #[inline(always)]
    fn affine(
        &self,
        axis: usize,
        extent: &Extent,
        offsets: Interval,
        part: impl Fn(i64) -> i64,
    ) -> Affine<D, H> {
        let mut affine = Affine::new(offsets, [0; D]);
        for counter in 0..D {
            let (values, stride) = (extent.axes[counter], part(self.forms[axis].strides[counter]));
            affine.slopes[counter] = if values.count > 1 { stride * values.step } else { 0 };
            affine.offsets.low += stride * values.first;
            affine.offsets.high += stride * values.first;
        }
        for at in 0..H {
            let step = &self.steps[at];
            if step.axis == axis {
                affine.inner[at] =
                    Multiple { stride: part(step.stride), values: run(step.first, step.count) };
            }
        }
        affine
    }

    #[inline(always)]
    fn index(&self, axis: usize, extent: &Extent) -> Affine<D, H> {
        self.affine(axis, extent, run(self.forms[axis].low, self.forms[axis].width), |stride| stride)
    }

    /// Its indices, before any row cuts them off.
    #[inline(always)]
    pub(crate) fn footprint(&self, extent: &Extent) -> Footprint<R, D, H> {
        let mut axes = [Affine::new(Interval::point(0), [0; D]); R];
        for axis in 0..R {
            axes[axis] = self.index(axis, extent);
        }
        Footprint { axes, counts: counts(extent) }
    }

    /// The lowest and highest index on an axis, over all iterations.
    #[cfg(test)]
    pub(crate) fn reach(&self, axis: usize, extent: &Extent) -> (i128, i128) {
        let Interval { low, high } = self.index(axis, extent).reach_if_small(&counts(extent));
        (low.into(), high.into())
    }

    /// Whether it may have any index on an axis. If every access may, no proof rests on that axis.
    #[inline]
    pub(crate) fn is_free(&self, axis: usize) -> bool {
        let Form { strides, low, width, .. } = self.forms[axis];
        let is_still = |step: &Step| step.axis != axis || step.stride == 0;
        strides == [0; D] && (low, width) == Bounds::ANY.window(REACH) && self.steps.iter().all(is_still)
    }

    /// If a write runs into itself, looks for a length of row that would keep its tiles apart.
    pub(crate) fn cut_at_rows(&mut self, extent: &Extent) {
        if !self.writes || self.avoids(self, extent) {
            return;
        }
        let (form, steps) = (self.forms[R - 1], self.steps);
        let step_strides = steps.map(|step| if step.axis == R - 1 { step.stride } else { 0 });
        for len in step_strides.iter().chain(&form.strides).map(|stride| stride.abs()).filter(|&len| len > 1)
        {
            let of_rows = |stride: i64| if stride % len == 0 { stride } else { 0 };
            let lowest = |stride: i64, (low, high): (i64, i64)| {
                let stride = stride - of_rows(stride);
                (stride * low).min(stride * high)
            };
            let ends = |at: usize| (extent.axes[at].ends().0 as i64, extent.axes[at].ends().1 as i64);
            let first = form.low
                + (0..D).map(|at| lowest(form.strides[at], ends(at))).sum::<i64>()
                + (0..H)
                    .map(|at| {
                        lowest(step_strides[at], (steps[at].first, steps[at].first + steps[at].count - 1))
                    })
                    .sum::<i64>();
            let is_tiled = form.strides.iter().any(|&stride| stride != of_rows(stride));
            self.row = Some(RowSpan {
                len,
                first,
                counter_strides: form.strides.map(of_rows),
                step_strides: step_strides.map(of_rows),
            });
            if is_tiled && self.avoids(self, extent) {
                return;
            }
        }
        self.row = None;
    }

    /// Lets the members of a pixel, each an access of its own, agree on where a row starts.
    pub(crate) fn align_row(&mut self, other: &Self) {
        if let (Some(ours), Some(theirs)) = (&mut self.row, &other.row)
            && ours.len == theirs.len
            && self.forms[R - 1]
                .strides
                .iter()
                .all(|&stride| stride == 0 || (0..stride.abs()).contains(&(ours.first - theirs.first)))
        {
            ours.first = theirs.first;
        }
    }

    fn is_empty(&self) -> bool {
        self.forms.iter().any(|form| form.width == 0) || self.steps.iter().any(|step| step.count == 0)
    }

    /// Its footprint with only the column on the last axis, and the start of the row.
    fn split_at_rows(&self, len: i64, extent: &Extent) -> (Footprint<R, D, H>, Affine<D, H>) {
        let of_rows = |stride: i64| if stride % len == 0 { stride } else { 0 };
        let (mut columns, form) = (self.footprint(extent), &self.forms[R - 1]);
        columns.axes[R - 1] =
            self.affine(R - 1, extent, run(form.low, form.width), |stride| stride - of_rows(stride));
        (columns, self.affine(R - 1, extent, Interval::point(0), of_rows))
    }

    /// Whether this access in one iteration is clear of `other` in every other iteration.
    pub(crate) fn avoids(&self, other: &Self, extent: &Extent) -> bool {
        if self.is_empty() || other.is_empty() {
            return true;
        }
        match (&self.row, &other.row) {
            // Columns are less than a row apart, so equal indices have equal columns and equal rows.
            (Some(row), Some(theirs)) if (row.len, row.first) == (theirs.len, theirs.first) => {
                let (ours, our_row) = self.split_at_rows(row.len, extent);
                let (theirs, their_row) = other.split_at_rows(row.len, extent);
                let same_row = |pairs| our_row.may_equal_if_small(&their_row, &ours.counts, pairs);
                !(0..D).any(|counter| ours.meets_if_small(&theirs, counter, same_row))
            }
            _ => {
                let (ours, theirs) = (self.footprint(extent), other.footprint(extent));
                let theirs = if std::ptr::eq(self, other) { &ours } else { &theirs };
                !(0..D).any(|counter| ours.meets_if_small(theirs, counter, |_| true))
            }
        }
    }

    /// For a read that is the same in all iterations of one counter: whether it is clear of `write` in the
    /// iterations at these positions.
    pub(crate) fn avoids_within(&self, write: &Self, extent: &Extent, positions: Range<u64>) -> bool {
        if positions.is_empty() || self.is_empty() || write.is_empty() {
            return true;
        }
        let mut part = *extent;
        part.axes[0].first = extent.axes[0].at(positions.start) as i64;
        part.axes[0].count = positions.end - positions.start;
        self.is_fixed() && !self.footprint(&part).may_share_if_small(&write.footprint(&part), Pairs::All)
    }

    /// Whether it is the same in every iteration of a loop with one counter.
    pub(crate) fn is_fixed(&self) -> bool {
        D == 1 && self.forms.iter().all(|form| form.strides == [0; D])
    }

    /// Whether an iteration other than the one with these counters may touch an element through this access.
    pub(crate) fn reaches_from_elsewhere(
        &self,
        index: &[i64; R],
        counters: &[i64; D],
        extent: &Extent,
    ) -> bool {
        let Footprint { axes, counts } = self.footprint(extent);
        let may_reach = |counter: usize, low: i64, high: i64| {
            let positions =
                from_fn(|at| if at == counter { Interval { low, high } } else { run(0, counts[at] as i64) });
            let mut indices = axes.iter().zip(index.map(|index| index.clamp(-64 * REACH, 64 * REACH)));
            low <= high && indices.all(|(axis, index)| axis.may_be_if_small(index, &positions))
        };
        !self.is_empty()
            && (0..D).filter(|&counter| counts[counter] > 1).any(|counter| {
                let own = (counters[counter] - extent.axes[counter].first) / extent.axes[counter].step;
                may_reach(counter, own + 1, counts[counter] as i64 - 1) || may_reach(counter, 0, own - 1)
            })
    }
}

/// The `count` integers from `first`, or just that one if there are none.
#[inline(always)]
fn run(first: i64, count: i64) -> Interval {
    Interval { low: first, high: first + count.max(1) - 1 }
}

#[inline(always)]
fn counts<const D: usize>(extent: &Extent) -> [u64; D] {
    from_fn(|counter| extent.axes[counter].count)
}
