//! The accesses to one array that the macro could write out as [`Expression`]s, and what proving them takes.

use std::marker::PhantomData;

use super::expression::{Expression, Ranges, Reach, Slots, slope};
use super::extent::MAX_AXES;
use super::extent::for_each_axis;
use super::interval::Interval;

/// Which accesses a kernel still checks, since the proof before the loop did not cover them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
// With padding after it in a point, the compiler finds out too late that it is a constant, and keeps bounds checks.
#[repr(u64)]
pub enum Checks {
    /// Only those that the macro could not write out.
    #[default]
    Unlisted,
    /// The same, but arrays with strides may have any layout. Otherwise they are taken to have the usual one.
    Strides,
    /// Also those that are not [`Listed::IS_SURE`].
    Doubtful,
    /// Every one.
    All,
}

/// An expression for each of the first axes of an access: `(A, (B, ()))`.
pub trait Indices {
    const LEN: usize;
    const USES: Slots;

    /// Writes the index of each axis at a point.
    fn values(point: &[i64], out: &mut [i64]);
    /// Writes the reach of each axis.
    fn reach(ranges: Ranges<'_>, out: &mut [Reach]) -> Option<()>;
    /// The slope of one axis along a variable.
    fn slope(axis: usize, ranges: Ranges<'_>, slot: usize) -> Option<i64>;
    /// The lowest variable of one axis.
    fn slot(axis: usize) -> usize;
}

impl Indices for () {
    const LEN: usize = 0;
    const USES: Slots = 0;

    #[inline(always)]
    fn values(_: &[i64], _: &mut [i64]) {}

    #[inline(always)]
    fn reach(_: Ranges<'_>, _: &mut [Reach]) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn slope(_: usize, _: Ranges<'_>, _: usize) -> Option<i64> {
        None
    }

    #[inline(always)]
    fn slot(_: usize) -> usize {
        usize::MAX
    }
}

impl<E: Expression, Rest: Indices> Indices for (E, Rest) {
    const LEN: usize = Rest::LEN + 1;
    const USES: Slots = E::USES | Rest::USES;

    #[inline(always)]
    fn values(point: &[i64], out: &mut [i64]) {
        out[0] = E::value(point);
        Rest::values(point, &mut out[1..]);
    }

    #[inline(always)]
    fn reach(ranges: Ranges<'_>, out: &mut [Reach]) -> Option<()> {
        out[0] = E::reach(ranges)?;
        Rest::reach(ranges, &mut out[1..])
    }

    #[inline(always)]
    fn slope(axis: usize, ranges: Ranges<'_>, slot: usize) -> Option<i64> {
        if axis == 0 { slope::<E>(ranges, slot) } else { Rest::slope(axis - 1, ranges, slot) }
    }

    #[inline(always)]
    fn slot(axis: usize) -> usize {
        if axis == 0 { E::USES.trailing_zeros() as usize } else { Rest::slot(axis - 1) }
    }
}

/// The index of each axis at a point. Further ones are zero.
#[inline(always)]
pub(crate) fn values<X: Indices>(point: &[i64]) -> [i64; MAX_AXES] {
    let mut values = [0; MAX_AXES];
    X::values(point, &mut values);
    values
}

/// The reach of each axis. Further ones are zero.
#[inline(always)]
pub(crate) fn reach<X: Indices>(ranges: Ranges<'_>) -> Option<[Reach; MAX_AXES]> {
    let mut reach = [Reach::untyped(Interval::point(0)); MAX_AXES];
    X::reach(ranges, &mut reach).map(|()| reach)
}

/// The values of one axis, less some multiples of variables that it must have exactly.
pub(crate) struct Offsets<'a> {
    ranges: Ranges<'a>,
    axis: usize,
    /// The sum of those multiples, with each variable at its lowest.
    base: i64,
}

impl<'a> Offsets<'a> {
    #[inline(always)]
    pub(crate) fn new(ranges: Ranges<'a>, axis: usize) -> Self {
        Self { ranges, axis, base: 0 }
    }

    /// Takes `stride` times a variable off, unless the index moves with it in another way.
    #[inline(always)]
    pub(crate) fn take_off<X: Indices>(&mut self, slot: Option<usize>, stride: i64) -> Option<()> {
        if stride == 0 {
            return Some(());
        }
        let slot = slot?;
        let lowest = (*self.ranges.slots.get(slot)?)?.values.low;
        if self.ranges.pinned >> slot & 1 == 1 || X::slope(self.axis, self.ranges, slot)? != stride {
            return None;
        }
        self.ranges.pinned |= 1 << slot;
        self.base = self.base.checked_add(lowest.checked_mul(stride)?)?;
        Some(())
    }

    /// Whether what is left lies among the `width` values from `low`.
    #[inline(always)]
    pub(crate) fn are_within<X: Indices>(self, low: i64, width: i64) -> Option<bool> {
        let left = reach::<X>(self.ranges)?[self.axis].values.minus(Interval::point(self.base))?;
        Some(left.is_within(low, width.try_into().ok()?))
    }
}

/// The bounds of an array's axes.
pub(crate) trait AxisBounds {
    /// How many axes, from the first, have the same bounds under all indices.
    fn even(&self) -> usize;
    /// The first index and the length of the axis that follows some indices, which are in bounds.
    fn under(&self, outer: &[i64]) -> (i64, u64);
}

/// Whether every index in a box of `rank` axes is in bounds.
#[inline(always)]
pub(crate) fn is_in_bounds(array: &impl AxisBounds, reach: [Reach; MAX_AXES], rank: usize) -> bool {
    let mut lowest = [0; MAX_AXES];
    for_each_axis!(axis < rank => lowest[axis] = reach[axis].values.low);
    for_each_axis!(axis < rank => {
        let ((first, len), values) = (array.under(&lowest[..axis]), reach[axis].values);
        if !values.is_within(first, len) {
            return false;
        }
        let has_room = |outer: &[i64]| {
            let (first, len) = array.under(outer);
            values.is_within(first, len)
        };
        if axis >= array.even().max(1) && !holds_everywhere(reach, axis, has_room) {
            return false;
        }
    });
    true
}

/// Tests each point of the first axes of a box, of which there is at least one.
#[inline(always)]
fn holds_everywhere(reach: [Reach; MAX_AXES], rank: usize, test: impl Fn(&[i64]) -> bool) -> bool {
    let (mut point, last) = (reach.map(|range| range.values.low), rank - 1);
    loop {
        for index in reach[last].values.low..=reach[last].values.high {
            point[last] = index;
            if !test(&point[..rank]) {
                return false;
            }
        }
        let Some(axis) = (0..last).rfind(|&axis| point[axis] < reach[axis].values.high) else { return true };
        point[axis] += 1;
        (axis + 1..last).for_each(|later| point[later] = reach[later].values.low);
    }
}

/// One access.
pub trait Listed {
    type Indices: Indices;
    /// Whether only a loop that panics can fail its proof. Under a guard, for one, a right loop may.
    const IS_SURE: bool;
    /// In a written array with footprints: the number of its own, and the variable of each of that one's steps.
    const FOOTPRINT: usize;
    type Steps: Indices;
}

/// The only kind of [`Listed`].
pub struct Entry<X, const IS_SURE: bool, const FOOTPRINT: usize = 0, Steps = ()>(PhantomData<(X, Steps)>);

impl<X: Indices, const IS_SURE: bool, const FOOTPRINT: usize, Steps: Indices> Listed
    for Entry<X, IS_SURE, FOOTPRINT, Steps>
{
    type Indices = X;
    const IS_SURE: bool = IS_SURE;
    const FOOTPRINT: usize = FOOTPRINT;
    type Steps = Steps;
}

/// What an array makes of an access.
pub trait Prover {
    /// Whether the access needs no check at any point of the ranges.
    fn proves<L: Listed>(&mut self, ranges: Ranges<'_>) -> Option<bool>;
}

/// A tree of pairs whose leaves are accesses, or `()`.
pub trait Accesses {
    /// Whether one is not sure.
    const HAS_DOUBT: bool;
    /// The checks that they still need. An access that uses an `absent` variable never takes the proved way.
    fn checks(prover: &mut impl Prover, ranges: Ranges<'_>, absent: Slots) -> Checks;
}

impl Accesses for () {
    const HAS_DOUBT: bool = false;

    #[inline(always)]
    fn checks(_: &mut impl Prover, _: Ranges<'_>, _: Slots) -> Checks {
        Checks::Unlisted
    }
}

impl<A: Accesses, B: Accesses> Accesses for (A, B) {
    const HAS_DOUBT: bool = A::HAS_DOUBT || B::HAS_DOUBT;

    #[inline(always)]
    fn checks(prover: &mut impl Prover, ranges: Ranges<'_>, absent: Slots) -> Checks {
        // Leaving early lets the compiler use what one proof has found in the next.
        match A::checks(prover, ranges, absent) {
            Checks::All => Checks::All,
            first => first.max(B::checks(prover, ranges, absent)),
        }
    }
}

impl<X: Indices, const IS_SURE: bool, const FOOTPRINT: usize, Steps: Indices> Accesses
    for Entry<X, IS_SURE, FOOTPRINT, Steps>
{
    const HAS_DOUBT: bool = !IS_SURE;

    #[inline(always)]
    fn checks(prover: &mut impl Prover, ranges: Ranges<'_>, absent: Slots) -> Checks {
        match (X::USES | Steps::USES) & absent != 0 || prover.proves::<Self>(ranges) == Some(true) {
            true => Checks::Unlisted,
            false if IS_SURE => Checks::All,
            false => Checks::Doubtful,
        }
    }
}

/// A tree that has an access at the end of a path.
pub trait Member<Path> {
    type Found: Listed;
}

/// The path that ends here.
pub struct Here;
/// A path into the first half of a pair.
pub struct First<Path>(Path);
/// A path into the second half.
pub struct Second<Path>(Path);
/// The path of an access that is in no list. It has no indices.
pub struct Unlisted;

impl<L: Listed> Member<Here> for L {
    type Found = L;
}

impl<A: Member<Path>, B, Path> Member<First<Path>> for (A, B) {
    type Found = A::Found;
}

impl<A, B: Member<Path>, Path> Member<Second<Path>> for (A, B) {
    type Found = B::Found;
}

impl<Tree> Member<Unlisted> for Tree {
    type Found = Entry<(), false>;
}
