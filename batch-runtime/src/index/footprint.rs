//! The elements that one access in the body may touch, and the proof that iterations keep apart.

use std::ops::Range;

use super::bounds::Bounds;
use super::sum::{MAX_TERMS, Sum};
use crate::space::{Extent, MAX_AXES};

/// The most inner loops on one access that stride over other iterations' elements.
pub const MAX_STEPS: usize = (MAX_TERMS - 2 * MAX_AXES) / 2;
/// No term of an index reaches further than this, so that sums of terms cannot overflow.
const REACH: i64 = 1 << 56;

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
    pub(crate) row: Option<Row<D, H>>,
}

/// Cuts the tiles of a flat matrix off at the end of their row, where the last would reach into the next row.
///
/// On the last axis, an index is a multiple of `len`, made of the terms whose strides are listed here, plus a
/// column in `first..first + len`.
#[derive(Clone, Copy)]
pub(crate) struct Row<const D: usize, const H: usize> {
    len: i64,
    first: i64,
    counter_strides: [i64; D],
    step_strides: [i64; H],
}

impl<const D: usize, const H: usize> Row<D, H> {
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

/// Which pairs of iterations a question is about.
#[derive(Clone, Copy, PartialEq)]
enum Pairs {
    /// Those in which the first has the later value of this counter.
    Later(usize),
    Earlier(usize),
}

impl<const R: usize, const D: usize, const H: usize> Access<R, D, H> {
    /// Settles the offsets and steps. Guards hide behind many an overlap, as in `if j < w { y[i * w + j] = .. }`,
    /// so a write is cut off where the next iteration's begins. Returns false if the numbers are too large.
    pub(crate) fn fit(&mut self, extent: &Extent) -> bool {
        // One from an earlier loop would count in the proof, and go unchecked.
        self.row = None;
        for axis in 0..R {
            let form = &mut self.forms[axis];
            let mut pitches = [REACH; D];
            for (counter, values) in extent.axes[..D].iter().enumerate() {
                let (low, high) = values.ends();
                let farthest = low.abs().max(high.abs()).max(1);
                if farthest > REACH.into()
                    || farthest * i128::from(form.strides[counter]).abs() > REACH.into()
                {
                    return false;
                }
                if values.count > 1 && form.strides[counter] != 0 {
                    pitches[counter] = (form.strides[counter] * values.step).abs();
                }
            }
            let mut nearest = pitches.iter().fold(REACH, |a, &b| a.min(b));
            let is_open = |bounds: Bounds| bounds.low.is_none() || bounds.high.is_none();
            for step in self.steps.iter_mut().filter(|step| step.axis == axis) {
                if step.stride.unsigned_abs() > REACH as u64 {
                    return false;
                }
                let stride = step.stride.abs().max(1);
                let above = pitches.iter().filter(|&&pitch| pitch > stride).fold(REACH, |a, &b| a.min(b));
                let most = if is_open(step.values) { above } else { REACH };
                (step.first, step.count) = step.values.window((most / stride).max(1));
                if i128::from(step.first).abs() * i128::from(stride) > REACH.into() {
                    return false;
                }
                if is_open(form.offsets) && step.stride != 0 && step.count > 1 {
                    nearest = nearest.min(stride);
                }
            }
            let most = if self.writes || is_open(form.offsets) { nearest } else { REACH };
            (form.low, form.width) = form.offsets.window(most);
        }
        true
    }

    /// The lowest and highest index on an axis, over all iterations.
    #[inline]
    pub(crate) fn reach(&self, axis: usize, extent: &Extent) -> (i128, i128) {
        let form = &self.forms[axis];
        let counters = form.strides.iter().zip(&extent.axes).map(|(&stride, values)| (stride, values.ends()));
        let steps = self.steps.iter().filter(|step| step.axis == axis);
        let steps =
            steps.map(|step| (step.stride, (step.first.into(), (step.first + step.count - 1).into())));
        let offsets = (i128::from(form.low), i128::from(form.low + form.width - 1));
        counters.chain(steps).fold(offsets, |(low, high), (stride, (first, last))| {
            let (a, b) = (first * i128::from(stride), last * i128::from(stride));
            (low + a.min(b), high + a.max(b))
        })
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
            self.row = Some(Row {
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

    /// Adds this access's steps on an axis to a sum, with a sign.
    fn add_steps(&self, sum: &mut Sum, axis: usize, sign: i64, part: impl Fn(i64) -> i64) {
        for step in self.steps.iter().filter(|step| step.axis == axis) {
            sum.add(sign * part(step.stride), step.first, step.first + step.count - 1);
        }
    }

    /// Whether this access and another may have the same index on an axis.
    fn may_meet(&self, other: &Self, axis: usize, pairs: Pairs, extent: &Extent) -> bool {
        let (a, b) = (&self.forms[axis], &other.forms[axis]);
        let offsets = Sum::new(a.low - (b.low + b.width - 1), a.low + a.width - 1 - b.low);
        match (&self.row, &other.row) {
            // Columns are less than a row apart, so equal indices have equal columns and equal rows.
            (Some(ours), Some(theirs))
                if axis == R - 1 && (ours.len, ours.first) == (theirs.len, theirs.first) =>
            {
                let of_rows = |stride: i64| if stride % ours.len == 0 { stride } else { 0 };
                self.may_cancel(other, axis, pairs, extent, offsets, |stride| stride - of_rows(stride))
                    && self.may_cancel(other, axis, pairs, extent, Sum::new(0, 0), of_rows)
            }
            _ => self.may_cancel(other, axis, pairs, extent, offsets, |stride| stride),
        }
    }

    /// Whether `sum` may be zero, with the difference of the two indices added. Of each stride, `part` counts.
    fn may_cancel(
        &self,
        other: &Self,
        axis: usize,
        pairs: Pairs,
        extent: &Extent,
        mut sum: Sum,
        part: impl Fn(i64) -> i64,
    ) -> bool {
        let (a, b) = (&self.forms[axis], &other.forms[axis]);
        for (counter, values) in extent.axes[..D].iter().enumerate() {
            let (last, ours, theirs) =
                (values.count as i64 - 1, part(a.strides[counter]), part(b.strides[counter]));
            let step = if last == 0 { 0 } else { values.step };
            if ours == theirs {
                match pairs {
                    Pairs::Later(at) if at == counter => sum.add(ours * step, 1, last),
                    Pairs::Earlier(at) if at == counter => sum.add(ours * step, -last, -1),
                    _ => sum.add(ours * step, -last, last),
                }
            } else {
                sum.add(ours - theirs, values.first, values.first);
                sum.add(ours * step, 0, last);
                sum.add(-theirs * step, 0, last);
            }
        }
        self.add_steps(&mut sum, axis, 1, &part);
        other.add_steps(&mut sum, axis, -1, &part);
        sum.may_be_zero()
    }

    /// Whether this access in one iteration is clear of `other` in every other iteration.
    pub(crate) fn avoids(&self, other: &Self, extent: &Extent) -> bool {
        let apart = |pairs| (0..R).any(|axis| !self.may_meet(other, axis, pairs, extent));
        // Different iterations differ in some counter, one way or the other. With itself, the ways are alike.
        let apart_in = |counter| {
            apart(Pairs::Later(counter)) && (std::ptr::eq(self, other) || apart(Pairs::Earlier(counter)))
        };
        self.is_empty()
            || other.is_empty()
            || (0..D).all(|counter| extent.axes[counter].count == 1 || apart_in(counter))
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
        self.is_fixed() && (0..R).any(|axis| !self.may_meet(write, axis, Pairs::Later(0), &part))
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
        let may_reach = |pairs: Pairs| {
            (0..R).all(|axis| {
                let form = &self.forms[axis];
                let index = index[axis].clamp(-32 * REACH, 32 * REACH);
                let mut sum = Sum::new(form.low - index, form.low + form.width - 1 - index);
                for (counter, values) in extent.axes[..D].iter().enumerate() {
                    let (last, stride) = (values.count as i64 - 1, form.strides[counter]);
                    let step = if last == 0 { 1 } else { values.step };
                    let own = (counters[counter] - values.first) / step;
                    let (low, high) = match pairs {
                        Pairs::Later(at) if at == counter => (own + 1, last),
                        Pairs::Earlier(at) if at == counter => (0, own - 1),
                        _ => (0, last),
                    };
                    if low > high {
                        return false;
                    }
                    sum.add(stride, values.first, values.first);
                    sum.add(stride * step, low, high);
                }
                self.add_steps(&mut sum, axis, 1, |stride| stride);
                sum.may_be_zero()
            })
        };
        !self.is_empty()
            && (0..D).any(|counter| may_reach(Pairs::Later(counter)) || may_reach(Pairs::Earlier(counter)))
    }
}
