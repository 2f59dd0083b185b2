//! An index as a type, such as `Add<Mul<Var<0>, Var<1>>, Var<2>>` for `i * w + j`.
//!
//! The proof before a loop and the kernel both evaluate this one type, so they cannot disagree: where `reach` gives
//! an interval, `value` lies in it at every point of the variables' ranges.

use std::marker::PhantomData;

use super::int::Int;
use super::interval::Interval;

/// A set of variables, with a bit for each slot.
pub type Slots = u64;

/// What is known of an integer before the loop.
#[derive(Clone, Copy)]
pub struct Reach {
    pub(crate) values: Interval,
    /// Values that its type certainly has. Beyond them the user's arithmetic may have wrapped, where ours has not.
    pub(crate) of_type: Interval,
}

impl Reach {
    /// Values whose type is not known, but is wide enough for them.
    #[inline(always)]
    pub(crate) fn untyped(values: Interval) -> Self {
        let narrowest =
            Interval { low: if values.low < 0 { i8::MIN.into() } else { 0 }, high: i8::MAX.into() };
        Self { values, of_type: values.hull(narrowest) }
    }

    /// Itself, if it is also what the user's arithmetic gives.
    #[inline(always)]
    pub(crate) fn unwrapped(self) -> Option<Self> {
        (self.values.low >= self.of_type.low && self.values.high <= self.of_type.high).then_some(self)
    }
}

/// The range of each variable of a nest, where it is known.
#[derive(Clone, Copy)]
pub struct Ranges<'a> {
    pub(crate) slots: &'a [Option<Reach>],
    /// The variables that are held at their lowest value.
    pub(crate) pinned: Slots,
}

/// An integer expression in the variables of a nest. It is not exported, so nothing else can implement it.
pub trait Expression {
    /// The variables in it.
    const USES: Slots;

    /// Its value at a point.
    fn value(point: &[i64]) -> i64;
    /// Its values over the ranges. The user's own value is the same modulo the size of its type.
    fn reach(ranges: Ranges<'_>) -> Option<Reach>;
    /// What one more of a variable that it uses adds to it, if that is the same everywhere.
    #[inline(always)]
    fn step(_ranges: Ranges<'_>, _slot: usize) -> Option<i64> {
        None
    }
}

/// [`Expression::step`], for any variable.
#[inline(always)]
pub(crate) fn slope<E: Expression>(ranges: Ranges<'_>, slot: usize) -> Option<i64> {
    if E::USES >> slot & 1 == 0 { Some(0) } else { E::step(ranges, slot) }
}

/// The values of an operand that must not have wrapped.
#[inline(always)]
pub(crate) fn exact<E: Expression>(ranges: Ranges<'_>) -> Option<Reach> {
    E::reach(ranges)?.unwrapped()
}

/// The value of an expression that has only one.
#[inline(always)]
fn constant<E: Expression>(ranges: Ranges<'_>) -> Option<i64> {
    let Interval { low, high } = E::reach(Ranges { pinned: 0, ..ranges })?.values;
    (low == high).then_some(low)
}

/// A literal.
pub struct Lit<const VALUE: i64>;

impl<const VALUE: i64> Expression for Lit<VALUE> {
    const USES: Slots = 0;

    #[inline(always)]
    fn value(_: &[i64]) -> i64 {
        VALUE
    }

    #[inline(always)]
    fn reach(_: Ranges<'_>) -> Option<Reach> {
        Some(Reach::untyped(Interval::point(VALUE)))
    }
}

/// A counter, or a number that stays the same throughout the loop.
pub struct Var<const SLOT: usize>;

impl<const SLOT: usize> Expression for Var<SLOT> {
    const USES: Slots = 1 << SLOT;

    #[inline(always)]
    fn value(point: &[i64]) -> i64 {
        point[SLOT]
    }

    #[inline(always)]
    fn reach(ranges: Ranges<'_>) -> Option<Reach> {
        let range = ranges.slots[SLOT]?;
        let is_pinned = ranges.pinned & Self::USES != 0;
        Some(if is_pinned { Reach { values: Interval::point(range.values.low), ..range } } else { range })
    }

    #[inline(always)]
    fn step(_: Ranges<'_>, _: usize) -> Option<i64> {
        Some(1)
    }
}

/// `A as T`.
pub struct Cast<A, T>(PhantomData<(A, T)>);

impl<A: Expression, T: Int> Expression for Cast<A, T> {
    const USES: Slots = A::USES;

    #[inline(always)]
    fn value(point: &[i64]) -> i64 {
        A::value(point)
    }

    #[inline(always)]
    fn reach(ranges: Ranges<'_>) -> Option<Reach> {
        Some(Reach { values: exact::<A>(ranges)?.values, of_type: T::VALUES? })
    }

    #[inline(always)]
    fn step(ranges: Ranges<'_>, slot: usize) -> Option<i64> {
        A::step(ranges, slot)
    }
}

/// `A << BITS`.
pub struct Shl<A, const BITS: u32>(PhantomData<A>);

impl<A: Expression, const BITS: u32> Expression for Shl<A, BITS> {
    const USES: Slots = A::USES;

    #[inline(always)]
    fn value(point: &[i64]) -> i64 {
        A::value(point).wrapping_shl(BITS)
    }

    #[inline(always)]
    fn reach(ranges: Ranges<'_>) -> Option<Reach> {
        let a = A::reach(ranges)?;
        Some(Reach { values: a.values.scaled(power_of_two(a, BITS)?)?, ..a })
    }

    #[inline(always)]
    fn step(ranges: Ranges<'_>, slot: usize) -> Option<i64> {
        A::step(ranges, slot)?.checked_mul(2i64.checked_pow(BITS)?)
    }
}

/// `A >> BITS`.
pub struct Shr<A, const BITS: u32>(PhantomData<A>);

impl<A: Expression, const BITS: u32> Expression for Shr<A, BITS> {
    const USES: Slots = A::USES;

    #[inline(always)]
    fn value(point: &[i64]) -> i64 {
        A::value(point).wrapping_shr(BITS)
    }

    #[inline(always)]
    fn reach(ranges: Ranges<'_>) -> Option<Reach> {
        let a = exact::<A>(ranges)?;
        power_of_two(a, BITS)?;
        Some(Reach { values: Interval { low: a.values.low >> BITS, high: a.values.high >> BITS }, ..a })
    }
}

/// What a shift multiplies by, unless it is too long for the operand's type.
#[inline(always)]
fn power_of_two(operand: Reach, bits: u32) -> Option<i64> {
    2i64.checked_pow(bits).filter(|&power| power as u64 <= operand.of_type.high.abs_diff(operand.of_type.low))
}

macro_rules! binary {
    (
        $(#[$doc:meta])* $name:ident: $value:expr, $operand:path => |$a:ident, $b:ident| $reach:expr
        $(, |$ranges:ident, $slot:ident| $step:expr)?
    ) => {
        $(#[$doc])*
        pub struct $name<A, B>(PhantomData<(A, B)>);

        impl<A: Expression, B: Expression> Expression for $name<A, B> {
            const USES: Slots = A::USES | B::USES;

            #[inline(always)]
            fn value(point: &[i64]) -> i64 {
                $value(A::value(point), B::value(point))
            }

            #[inline(always)]
            fn reach(ranges: Ranges<'_>) -> Option<Reach> {
                use $operand as operand;
                let (a, b) = (operand::<A>(ranges)?, operand::<B>(ranges)?);
                // The operands have one type.
                let (of_type, $a, $b) = (a.of_type.hull(b.of_type), a.values, b.values);
                Some(Reach { values: $reach?, of_type })
            }

            $(#[inline(always)]
            fn step($ranges: Ranges<'_>, $slot: usize) -> Option<i64> {
                $step
            })?
        }
    };
}

/// The values of an operand that may have wrapped, since the result then wraps alike.
#[inline(always)]
fn modular<E: Expression>(ranges: Ranges<'_>) -> Option<Reach> {
    E::reach(ranges)
}

binary! {
    /// `A + B`.
    Add: i64::wrapping_add, modular => |a, b| a.plus(b),
    |ranges, slot| slope::<A>(ranges, slot)?.checked_add(slope::<B>(ranges, slot)?)
}

binary! {
    /// `A - B`.
    Sub: i64::wrapping_sub, modular => |a, b| a.minus(b),
    |ranges, slot| slope::<A>(ranges, slot)?.checked_sub(slope::<B>(ranges, slot)?)
}

binary! {
    /// `A * B`.
    Mul: i64::wrapping_mul, modular => |a, b| a.times(b),
    |ranges, slot| match (A::USES >> slot & 1, B::USES >> slot & 1) {
        (_, 0) => A::step(ranges, slot)?.checked_mul(constant::<B>(ranges)?),
        (0, _) => B::step(ranges, slot)?.checked_mul(constant::<A>(ranges)?),
        _ => None,
    }
}

binary! {
    /// `A.min(B)`.
    Least: i64::min, exact => |a, b| Some(Interval { low: a.low.min(b.low), high: a.high.min(b.high) })
}

binary! {
    /// `A.max(B)`.
    Greatest: i64::max, exact => |a, b| Some(Interval { low: a.low.max(b.low), high: a.high.max(b.high) })
}

binary! {
    /// `A / B`, of numbers that are not negative.
    Div: quotient, exact => |a, b| (a.low >= 0 && b.low > 0).then(|| Interval { low: a.low / b.high, high: a.high / b.low })
}

binary! {
    /// `A % B`, of numbers that are not negative.
    Rem: remainder, exact => |a, b| (a.low >= 0 && b.low > 0).then(|| Interval { low: 0, high: a.high.min(b.high - 1) })
}

// Unsigned, as the user's usually are, so that the compiler shares the division with theirs.
#[inline(always)]
fn quotient(a: i64, b: i64) -> i64 {
    (a as u64).checked_div(b as u64).unwrap_or(0) as i64
}

#[inline(always)]
fn remainder(a: i64, b: i64) -> i64 {
    (a as u64).checked_rem(b as u64).unwrap_or(0) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    type I = Var<0>;
    type J = Var<1>;
    type W = Var<2>;

    /// Tries every box of small `i8`s. Returns in how many the expression was bounded, and was affine in `i`.
    fn check<E: Expression>(user: impl Fn(i8, i8, i8) -> i64) -> (usize, usize) {
        let ends = [-128, -9, -1, 0, 1, 2, 7, 100, 127];
        let intervals = ends
            .into_iter()
            .flat_map(|low| [0, 1, 5].map(|more| Interval { low, high: (low + more).min(127) }));
        let (intervals, mut found): (Vec<_>, _) = (intervals.collect(), (0, 0));
        let typed = |values| Some(Reach { values, of_type: i8::VALUES.unwrap() });
        for (&i, &j, w) in
            intervals.iter().flat_map(|i| intervals.iter().flat_map(move |j| ends.map(|w| (i, j, w))))
        {
            let slots = [i, j, Interval::point(w)].map(typed);
            let ranges = Ranges { slots: &slots, pinned: 0 };
            let Some(reach) = exact::<E>(ranges) else { continue };
            let slope = slope::<E>(ranges, 0);
            found = (found.0 + 1, found.1 + usize::from(slope.is_some()));
            for (at_i, at_j) in (i.low..=i.high).flat_map(|i| (j.low..=j.high).map(move |j| (i, j))) {
                let value = E::value(&[at_i, at_j, w]);
                assert_eq!(value, user(at_i as i8, at_j as i8, w as i8), "at {at_i}, {at_j}, {w}");
                assert!((reach.values.low..=reach.values.high).contains(&value));
                assert!(
                    slope.is_none_or(|slope| value == E::value(&[i.low, at_j, w]) + slope * (at_i - i.low))
                );
            }
        }
        found
    }

    #[test]
    fn what_is_bounded_has_the_users_value_at_every_point() {
        let affine = [
            check::<Sub<Add<Mul<I, W>, J>, Lit<3>>>(|i, j, w| {
                i.wrapping_mul(w).wrapping_add(j).wrapping_sub(3).into()
            }),
            check::<Cast<Add<I, J>, u8>>(|i, j, _| (i.wrapping_add(j) as u8).into()),
            check::<Mul<Cast<Cast<I, u8>, i32>, Lit<300>>>(|i, _, _| (i as u8 as i32 * 300).into()),
            check::<Cast<Shl<I, 7>, i64>>(|i, _, _| (i << 7).into()),
            check::<Add<I, Shr<Mul<J, W>, 1>>>(|i, j, w| i.wrapping_add(j.wrapping_mul(w) >> 1).into()),
        ];
        assert!(affine.iter().all(|&(bounded, affine)| bounded > 100 && affine == bounded), "{affine:?}");
        let others = [
            check::<Mul<I, J>>(|i, j, _| i.wrapping_mul(j).into()),
            check::<Least<Greatest<Add<I, J>, Lit<0>>, W>>(|i, j, w| i.wrapping_add(j).max(0).min(w).into()),
            check::<Div<Add<I, W>, J>>(|i, j, w| (i.wrapping_add(w) / j).into()),
            check::<Rem<Add<I, W>, J>>(|i, j, w| (i.wrapping_add(w) % j).into()),
        ];
        assert!(others.iter().all(|&(bounded, affine)| bounded > 100 && affine < bounded), "{others:?}");
    }
}
