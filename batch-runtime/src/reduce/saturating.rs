//! Sums and products of `Saturating` integers. They cannot be regrouped, but what a stretch of terms does to any
//! incoming value has a short description, and those descriptions can.

use std::marker::PhantomData;
use std::num::Saturating;

use super::Reducer;
use super::arithmetic::Term;

/// A `Saturating` integer, counted from its least value.
pub trait Bounded: Copy {
    /// The rank of 0.
    const ZERO: u128;
    /// The rank of the greatest value.
    const LAST: u128;
    /// How far it is above the least value.
    fn rank(self) -> u128;
    /// The inverse of `rank`.
    fn of_rank(rank: u128) -> Self;
}

macro_rules! bounded {
    ($($type:ty)*) => {$(
        impl Bounded for Saturating<$type> {
            const ZERO: u128 = <$type>::MIN.abs_diff(0) as u128;
            const LAST: u128 = <$type>::MIN.abs_diff(<$type>::MAX) as u128;

            #[inline(always)]
            fn rank(self) -> u128 {
                self.0.abs_diff(<$type>::MIN) as u128
            }

            #[inline(always)]
            fn of_rank(rank: u128) -> Self {
                Self(<$type>::MIN.wrapping_add(rank as $type))
            }
        }
    )*};
}

bounded!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// What some terms do to a `T`.
pub trait Effect<T>: Copy {
    /// That of no term.
    const NONE: Self;
    /// That of one term.
    fn of(magnitude: u128, is_negative: bool) -> Self;
    /// That of these terms and then later ones.
    fn then(self, later: Self) -> Self;
    /// Applies it to a rank.
    fn on(self, rank: u128) -> u128;
}

/// A sum: ranks in `from..=from + width` move to `to..=to + width`, and the others to the nearer end.
#[derive(Clone, Copy)]
pub struct Slide {
    from: u128,
    to: u128,
    width: u128,
}

impl<T: Bounded> Effect<T> for Slide {
    const NONE: Self = Self { from: 0, to: 0, width: T::LAST };

    #[inline(always)]
    fn of(magnitude: u128, is_negative: bool) -> Self {
        let (from, to) = if is_negative { (magnitude, 0) } else { (0, magnitude) };
        Self { from, to, width: T::LAST - magnitude }
    }

    #[inline(always)]
    fn then(self, later: Self) -> Self {
        let [low, high] = [self.to, self.to + self.width].map(|rank| Effect::<T>::on(later, rank));
        Self {
            from: self.from + later.from.saturating_sub(self.to).min(self.width),
            to: low,
            width: high - low,
        }
    }

    #[inline(always)]
    fn on(self, rank: u128) -> u128 {
        self.to + rank.saturating_sub(self.from).min(self.width)
    }
}

/// A product.
#[derive(Clone, Copy)]
pub struct Scale {
    magnitude: u128,
    is_negative: bool,
    /// Whether a -1 follows the last larger factor. It turns `MIN` into `MAX`, and that into `-MAX`.
    ends_negated: bool,
}

impl<T: Bounded> Effect<T> for Scale {
    const NONE: Self = Self { magnitude: 1, is_negative: false, ends_negated: false };

    #[inline(always)]
    fn of(magnitude: u128, is_negative: bool) -> Self {
        Self { magnitude, is_negative, ends_negated: is_negative && magnitude == 1 }
    }

    #[inline(always)]
    fn then(self, later: Self) -> Self {
        Self {
            magnitude: self.magnitude.saturating_mul(later.magnitude),
            is_negative: self.is_negative != later.is_negative,
            ends_negated: later.ends_negated || (self.ends_negated && later.magnitude == 1),
        }
    }

    #[inline(always)]
    fn on(self, rank: u128) -> u128 {
        let magnitude = self.magnitude.saturating_mul(rank.abs_diff(T::ZERO));
        match self.is_negative != (rank < T::ZERO) {
            true => T::ZERO.saturating_sub(magnitude).max(self.ends_negated.into()),
            false => T::ZERO.saturating_add(magnitude).min(T::LAST),
        }
    }
}

/// The reducer, and its partial result.
#[derive(Clone, Copy)]
pub struct Effects<T, E>(E, PhantomData<fn() -> T>);

impl<T: Bounded, E: Effect<T>> Default for Effects<T, E> {
    #[inline(always)]
    fn default() -> Self {
        Self(E::NONE, PhantomData)
    }
}

impl<T: Bounded, E: Effect<T>> Effects<T, E> {
    #[inline(always)]
    fn include(&mut self, term: T, is_subtracted: bool) {
        self.0 = self.0.then(E::of(term.rank().abs_diff(T::ZERO), (term.rank() < T::ZERO) != is_subtracted));
    }

    /// `+=` or `*=`.
    #[inline(always)]
    pub fn apply(&mut self, term: impl Term<T>) {
        self.include(term.into_term(), false);
    }

    /// `s = x + s` or `s = x * s`.
    #[inline(always)]
    pub fn prepend(&mut self, term: impl Term<T>) {
        self.apply(term);
    }

    /// `-=`.
    #[inline(always)]
    pub fn undo(&mut self, term: impl Term<T>) {
        self.include(term.into_term(), true);
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        *variable = T::of_rank(self.0.on(variable.rank()));
    }
}

impl<T: Bounded, E: Effect<T>> Reducer for Effects<T, E> {
    type Partial = Self;

    #[inline(always)]
    fn identity(&self) -> Self {
        Self::default()
    }

    #[inline(always)]
    fn merge(&self, earlier: Self, later: Self) -> Self {
        Self(earlier.0.then(later.0), PhantomData)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [i8; 11] = [-128, -127, -64, -3, -2, -1, 0, 1, 2, 100, 127];

    fn of<E: Effect<Saturating<i8>>>(terms: &[i8]) -> Effects<Saturating<i8>, E> {
        let mut effects = Effects::default();
        terms.iter().for_each(|&term| effects.apply(Saturating(term)));
        effects
    }

    fn agrees<E: Effect<Saturating<i8>>>(plain: fn(i8, i8) -> i8) {
        for code in 0..EDGES.len().pow(5) {
            let [start, terms @ ..] =
                [0, 1, 2, 3, 4].map(|at| EDGES[code / EDGES.len().pow(at) % EDGES.len()]);
            let (earlier, later) = terms.split_at(code % 5);
            let mut value = Saturating(start);
            of::<E>(&[]).merge(of(earlier), of(later)).finish(&mut value);
            assert_eq!(value.0, terms.into_iter().fold(start, plain), "{start} with {terms:?}");
        }
    }

    #[test]
    fn any_split_gives_the_plain_result() {
        agrees::<Slide>(i8::saturating_add);
        agrees::<Scale>(i8::saturating_mul);
    }
}
