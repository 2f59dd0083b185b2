//! Footprints as halos and devices build them, by arithmetic.

use std::array::from_fn;
use std::collections::BTreeSet;

use super::{Random, combinations, dot};
use crate::index::affine::Affine;
use crate::index::footprint::Footprint;
use crate::index::interval::Interval;

const CASES: usize = if cfg!(miri) { 5 } else { 3000 };

/// An index with room for two inner terms, and the values that it has at the first iteration.
fn random_index(slopes: [i64; 2], terms: i64, random: &mut Random) -> (Affine<2, 2>, BTreeSet<i64>) {
    let (mut index, mut values) = (Affine::new(Interval::point(0), slopes), BTreeSet::from([0]));
    for _ in 0..terms {
        let (stride, low) = (random.pick(&[0, 1, -1, 2, 6, -6, 9, 20, 40]), random.between(-1, 1));
        let range = low..=low + random.between(0, 2);
        let term = Affine::new(Interval::between(low, *range.end()), [0; 2]);
        index = index.plus(term.scaled(stride).unwrap()).unwrap();
        values = values.iter().flat_map(|value| range.clone().map(move |x| value + stride * x)).collect();
    }
    (index, values)
}

#[test]
fn reach_and_meets_agree_with_enumeration() {
    let (random, mut verdicts) = (&mut Random(1), [0; 2]);
    for _ in 0..CASES {
        let (counts, terms) = ([(); 2].map(|()| random.between(1, 4) as u64), random.between(0, 4));
        let slopes = [(); 2].map(|()| random.pick(&[0, 1, -1, 2, 3, -5, 12, 100]));
        let other_slopes = slopes.map(|slope| slope + random.pick(&[0, 0, 0, 1, -2]));
        let [(a, a_values), (b, b_values)] =
            [slopes, other_slopes].map(|slopes| random_index(slopes, terms, random));
        let [a, b] = [a, b].map(|index| Footprint { axes: [index], counts });
        let positions = combinations::<2>(from_fn(|at| (0..counts[at] as i64).collect()));

        let all = || positions.iter().flat_map(|p| a_values.iter().map(move |value| value + dot(&slopes, p)));
        assert_eq!(a.reach(0), Some(Interval::between(all().min().unwrap(), all().max().unwrap())), "{a:?}");
        for counter in 0..2 {
            let truth = positions.iter().any(|p| {
                positions.iter().filter(|q| q[counter] != p[counter]).any(|q| {
                    let shift = dot(&slopes, p) - dot(&other_slopes, q);
                    a_values.iter().any(|value| b_values.contains(&(value + shift)))
                })
            });
            let (answer, both) = (a.meets(&b, counter), a.merged(&b));
            let is_exact = terms <= 2 && slopes == other_slopes;
            assert!(answer == truth || (answer && !is_exact), "{a:?} and {b:?} on {counter}");
            assert!(!truth || both.meets(&both, counter), "{a:?} and {b:?} on {counter}");
            verdicts[usize::from(answer)] += 1;
        }
    }
    assert!(cfg!(miri) || verdicts.iter().all(|&count| count > CASES / 3), "{verdicts:?}");
}

#[test]
fn a_row_and_its_diagonal_element_keep_to_one_iteration() {
    let footprint = |last, slope| Footprint::<1, 1, 0> {
        axes: [Affine::new(Interval::between(0, last), [slope])],
        counts: [5000],
    };
    assert!(!footprint(4999, 5000).meets(&footprint(0, 5001), 0));
    assert!(footprint(4999, 5000).meets(&footprint(0, 5002), 0));
}

#[test]
fn numbers_that_are_too_large_may_meet() {
    let far = Footprint::<1, 1, 0> { axes: [Affine::new(Interval::point(0), [i64::MIN])], counts: [3] };
    assert!(far.meets(&far, 0) && far.reach(0).is_none());
}
