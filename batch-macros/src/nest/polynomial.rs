//! Polynomials with integer coefficients over numbered atoms.

use std::collections::BTreeMap;

pub type AtomId = usize;

/// Beyond these an expression is no index that we need to understand.
const MOST_TERMS: usize = 64;
const HIGHEST_DEGREE: usize = 8;
const LARGEST_COEFFICIENT: i64 = 1 << 48;

/// A sum of products of atoms. No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(BTreeMap<Vec<AtomId>, i64>);

impl Polynomial {
    pub fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    pub fn atom(atom: AtomId) -> Self {
        Self::from_terms([(vec![atom], 1)])
    }

    fn from_terms(terms: impl IntoIterator<Item = (Vec<AtomId>, i64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (atoms, coefficient) in terms {
            let total: &mut i64 = sum.entry(atoms).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[AtomId], i64)> {
        self.0.iter().map(|(atoms, &coefficient)| (atoms.as_slice(), coefficient))
    }

    pub fn atoms(&self) -> impl Iterator<Item = AtomId> {
        self.0.keys().flatten().copied()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is below zero if all its atoms are above.
    pub fn is_negative(&self) -> bool {
        self.terms().all(|(_, factor)| factor < 0)
    }

    pub fn is_tame(&self) -> bool {
        let is_small = |coefficient: i64| coefficient.unsigned_abs() <= LARGEST_COEFFICIENT as u64;
        self.0.len() <= MOST_TERMS
            && self.terms().all(|(atoms, c)| atoms.len() <= HIGHEST_DEGREE && is_small(c))
    }

    /// Its value, if it has no atoms.
    pub fn literal(&self) -> Option<i64> {
        self.atoms().next().is_none().then(|| self.0.get(&Vec::new()).copied().unwrap_or(0))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_terms(
            self.0.iter().chain(&other.0).map(|(atoms, &coefficient)| (atoms.clone(), coefficient)),
        )
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(&Self::constant(-1)))
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::from_terms(self.terms().flat_map(|(ours, a)| {
            other.terms().map(move |(theirs, b)| {
                let mut atoms = [ours, theirs].concat();
                atoms.sort_unstable();
                (atoms, a.saturating_mul(b))
            })
        }))
    }

    /// What multiplies an atom that occurs at most once in a term, and the terms without it.
    pub fn split(&self, atom: AtomId) -> (Self, Self) {
        let (with, without): (Vec<_>, Vec<_>) =
            self.0.clone().into_iter().partition(|(atoms, _)| atoms.contains(&atom));
        let divided = with
            .into_iter()
            .map(|(atoms, c)| (atoms.into_iter().filter(|&other| other != atom).collect(), c));
        (Self::from_terms(divided), Self::from_terms(without))
    }

    /// The number `m` with `self == m * unit`, if there is one.
    pub fn ratio_to(&self, unit: &Self) -> Option<i64> {
        let (atoms, coefficient) = unit.0.iter().next()?;
        let ratio = self.0.get(atoms).copied().unwrap_or(0).checked_div(*coefficient)?;
        (unit.times(&Self::constant(ratio)) == *self).then_some(ratio)
    }

    /// Whether it is `divisor` times one term, as `nx * ny + 2 * ny` is of `nx + 2`, or times a sum of them.
    pub fn is_multiple_of(&self, divisor: &Self) -> bool {
        self.divided_by(divisor).is_some()
    }

    /// The quotient, if there is no remainder.
    pub fn divided_by(&self, divisor: &Self) -> Option<Self> {
        // Long division, by terms in order of degree.
        let leading = |polynomial: &Self| {
            polynomial
                .terms()
                .max_by_key(|(atoms, _)| (atoms.len(), atoms.to_vec()))
                .map(|(a, c)| (a.to_vec(), c))
        };
        let (divisor_atoms, divisor_coefficient) = leading(divisor)?;
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        for _ in 0..MOST_TERMS {
            let Some((mut atoms, coefficient)) = leading(&rest) else { return Some(quotient) };
            for atom in &divisor_atoms {
                let at = atoms.iter().position(|other| other == atom)?;
                atoms.remove(at);
            }
            if coefficient.checked_rem(divisor_coefficient) != Some(0) {
                return None;
            }
            let term = Self::from_terms([(atoms, coefficient / divisor_coefficient)]);
            (rest, quotient) = (rest.minus(&term.times(divisor)), quotient.plus(&term));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Polynomial as P;

    #[test]
    fn a_plane_is_a_multiple_of_its_row() {
        let row = P::atom(0).plus(&P::constant(2));
        let plane = row.times(&P::atom(1).plus(&P::atom(2)));
        assert!(plane.is_multiple_of(&row));
        assert!(!row.is_multiple_of(&plane));
        assert!(!plane.plus(&P::constant(1)).is_multiple_of(&row));
        assert_eq!(row.times(&P::constant(-3)).ratio_to(&row), Some(-3));
        assert_eq!(plane.split(1), (row.clone(), row.times(&P::atom(2))));
    }
}
