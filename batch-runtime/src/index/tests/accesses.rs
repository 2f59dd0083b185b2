//! The proofs for the CPU, from the macro's description of each access.

use std::array::from_fn;
use std::collections::BTreeMap;

use super::{Random, combinations, dot};
use crate::index::access::{Access, access, form, step};
use crate::index::apart::{find_resting, prove, prove_by_search, prove_nested};
use crate::index::bounds::Bounds;
use crate::index::extent::{Extent, Progression};
use crate::index::int::DYNAMIC;

const CASES: usize = if cfg!(miri) { 5 } else { 1500 };

/// For each element, the counters of the iterations that may touch it.
type Users<const R: usize, const D: usize> = BTreeMap<[i64; R], Vec<[i64; D]>>;

/// How often each verdict was given.
#[derive(Debug, Default)]
struct Seen {
    apart: usize,
    meeting: usize,
    /// Not proved, though no two iterations meet.
    missed: usize,
    nested: usize,
    cut_at_rows: usize,
    resting: usize,
}

fn through(low: i64, high: i64) -> Bounds {
    Bounds::point(low).through(Bounds::point(high))
}

fn extent_of<const D: usize>(axes: [Progression; D]) -> Extent {
    let mut extent = Extent { rank: D, ..Extent::default() };
    extent.axes[..D].copy_from_slice(&axes);
    extent
}

fn iterations<const D: usize>(extent: &Extent) -> Vec<[i64; D]> {
    combinations(from_fn(|at| (0..extent.axes[at].count).map(|k| extent.axes[at].at(k) as i64).collect()))
}

/// What a view lets an access touch: it checks the steps, the offsets and any row.
fn users<const R: usize, const D: usize, const H: usize>(
    access: &Access<R, D, H>,
    extent: &Extent,
) -> Users<R, D> {
    let all_steps = combinations(access.steps.map(|step| (step.first..step.first + step.count).collect()));
    let all_offsets = combinations(access.forms.map(|form| (form.low..form.low + form.width).collect()));
    let mut users = Users::new();
    for counters in iterations(extent) {
        for (steps, offsets) in all_steps.iter().flat_map(|steps| all_offsets.iter().map(move |o| (steps, o)))
        {
            let index: [i64; R] = from_fn(|axis| {
                let step_strides = access.steps.map(|step| if step.axis == axis { step.stride } else { 0 });
                dot(&access.forms[axis].strides, &counters) + dot(&step_strides, steps) + offsets[axis]
            });
            if access.row.is_none_or(|row| row.holds(index[R - 1], 1, &counters, steps)) {
                users.entry(index).or_default().push(counters);
            }
        }
    }
    users
}

/// Whether an iteration uses what another writes. The resting one writes nothing.
fn meet<const R: usize, const D: usize>(
    uses: &Users<R, D>,
    writes: &Users<R, D>,
    resting: Option<i64>,
) -> bool {
    writes.iter().any(|(index, writers)| {
        let mut writers = writers.iter().filter(|writer| Some(writer[0]) != resting);
        uses.get(index).is_some_and(|users| writers.any(|writer| users.iter().any(|user| user != writer)))
    })
}

fn check_reach<const R: usize, const D: usize, const H: usize>(
    mut access: Access<R, D, H>,
    extent: &Extent,
    random: &mut Random,
) {
    access.row = None;
    let (users, iterations) = (users(&access, extent), iterations::<D>(extent));
    let elements: Vec<_> = users.keys().copied().collect();
    for axis in (0..R).filter(|_| !elements.is_empty()) {
        let indices = || elements.iter().map(|index| i128::from(index[axis]));
        assert_eq!(access.reach(axis, extent), (indices().min().unwrap(), indices().max().unwrap()));
    }
    // Axes are judged one by one, which loses nothing unless a counter moves two of them.
    let is_exact = (0..D).all(|at| access.forms.iter().filter(|form| form.strides[at] != 0).count() <= 1);
    for _ in 0..8 {
        let near = if elements.is_empty() { [0; R] } else { random.pick(&elements) };
        let (index, own) =
            (near.map(|index| index + random.pick(&[0, 0, 0, 1, -1])), random.pick(&iterations));
        let truth = users.get(&index).is_some_and(|users| users.iter().any(|&user| user != own));
        let answer = access.reaches_from_elsewhere(&index, &own, extent);
        assert!(answer == truth || (answer && !is_exact), "{index:?} from {own:?} in {extent:?}");
    }
}

fn check<const R: usize, const D: usize, const H: usize>(
    described: &[Access<R, D, H>],
    extent: &Extent,
    random: &mut Random,
    seen: &mut Seen,
) {
    let (mut accesses, mut searched, case) = (described.to_vec(), described.to_vec(), random.0);
    let step_axes: Vec<_> = accesses.iter().flat_map(|access| access.steps.map(|step| step.axis)).collect();
    let literals = vec![DYNAMIC; accesses.len() * R * (D + 2)];
    let is_plain = prove("y", &mut accesses, extent, (&literals, &step_axes));
    assert!(!is_plain || accesses.iter().all(|access| access.row.is_none()), "a row would go unchecked");

    // The quick test may change nothing but the time.
    seen.nested += usize::from(prove_nested(&mut described.to_vec(), extent));
    assert_eq!(prove_by_search("y", &mut searched, extent), is_plain, "case {case}");
    for (a, b) in accesses.iter().zip(&searched) {
        assert_eq!((a.is_proven, a.footprint(extent)), (b.is_proven, b.footprint(extent)), "case {case}");
    }

    let all_users: Vec<_> = accesses.iter().map(|access| users(access, extent)).collect();
    let meets_a_write = |at: usize, resting| {
        let mut writes = all_users.iter().zip(described).filter(|(_, access)| access.writes);
        writes.any(|(writers, _)| meet(&all_users[at], writers, resting))
    };
    for (at, access) in accesses.iter().enumerate() {
        match (access.is_proven, meets_a_write(at, None)) {
            (true, true) => panic!("case {case}: access {at} is called apart in {extent:?}"),
            (true, false) => seen.apart += 1,
            (false, true) => seen.meeting += 1,
            (false, false) => seen.missed += 1,
        }
        seen.cut_at_rows += usize::from(access.is_proven && access.row.is_some());
        check_reach(*access, extent, random);
    }
    if let Some(resting) = find_resting(&mut accesses, extent) {
        assert!(
            !(0..accesses.len()).any(|at| meets_a_write(at, Some(resting))),
            "case {case}: {resting} rests"
        );
        seen.resting += 1;
    }
}

fn random_loops<const R: usize, const D: usize, const H: usize>(seed: u64) {
    let (random, mut seen) = (&mut Random(seed), Seen::default());
    let stride =
        |random: &mut Random| random.pick(&[1, 1, 2, 3, 4, 7, 12, 16, 50]) * random.pick(&[1, 1, -1]);
    let range = |random: &mut Random| {
        let low = random.between(-2, 2);
        through(low, low + if random.one_in(40) { -1 } else { random.pick(&[0, 0, 1, 2]) })
    };
    for _ in 0..CASES {
        let extent = extent_of::<D>(from_fn(|_| Progression {
            first: random.between(-3, 3),
            step: random.pick(&[1, 1, -1, 2, -3]),
            count: random.between(1, 6 - D as i64) as u64,
        }));
        let any = |random: &mut Random| {
            let forms = from_fn(|_| {
                form(
                    from_fn(|_| if random.between(0, R as i64) > 1 { 0 } else { stride(random) }),
                    range(random),
                )
            });
            let steps =
                from_fn(|_| step(random.between(0, R as i64 - 1) as usize, stride(random), range(random)));
            access::<R, D, H>(true, forms, steps)
        };
        let mut accesses = vec![any(random)];
        for _ in 0..random.between(0, 2) {
            // Accesses to one array mostly share their strides.
            let mut next = if random.one_in(4) { any(random) } else { accesses[0] };
            let moved = &mut next.forms[random.between(0, R as i64 - 1) as usize];
            *moved = form(moved.strides.map(|stride| stride + i64::from(random.one_in(6))), range(random));
            next.writes = random.one_in(3);
            accesses.push(next);
        }
        check(&accesses, &extent, random, &mut seen);
    }
    let is_varied = seen.apart.min(seen.meeting) > CASES / 10 && seen.nested > CASES / 20;
    assert!(cfg!(miri) || (is_varied && seen.missed < seen.apart / 3), "{seen:?}");
}

#[test]
fn flat_arrays() {
    random_loops::<1, 1, 0>(1);
    random_loops::<1, 1, 2>(2);
    random_loops::<1, 2, 1>(3);
    random_loops::<1, 3, 0>(4);
}

#[test]
fn arrays_with_several_axes() {
    random_loops::<2, 1, 1>(5);
    random_loops::<2, 2, 0>(6);
    random_loops::<2, 3, 1>(7);
    random_loops::<3, 1, 2>(8);
    random_loops::<3, 3, 0>(9);
}

/// `y[((ti * tile + i) * w + tj * tile + j) * channels + c]`, where the last tile may pass the end of its row.
#[test]
fn tiles_of_a_flat_matrix() {
    let (random, mut seen) = (&mut Random(10), Seen::default());
    for _ in 0..CASES {
        let (tile, w, channels) = (random.between(2, 3), random.between(3, 8), random.between(1, 2));
        let extent = extent_of([random.between(1, 3), (w + tile - 1) / tile].map(|count| {
            let (first, step) = random.pick(&[(0, 1), (0, 1), (count - 1, -1)]);
            Progression { first, step, count: count as u64 }
        }));
        let accesses: Vec<_> = (0..random.between(1, 3))
            .map(|at| {
                let shift = if at < channels { at } else { random.between(-2, 2) };
                let forms = [form([tile * w * channels, tile * channels], Bounds::point(shift))];
                let steps = [w * channels, channels].map(|stride| step(0, stride, through(0, tile - 1)));
                access(at < channels, forms, steps)
            })
            .collect();
        check(&accesses, &extent, random, &mut seen);
    }
    assert!(cfg!(miri) || seen.cut_at_rows.min(seen.meeting) > CASES / 10, "{seen:?}");
}

/// `a[i * w + j] -= a[k * w + j]`, with reads of up to two rows, which need not be among those written.
#[test]
fn rows_that_every_iteration_reads() {
    let (random, mut seen) = (&mut Random(11), Seen::default());
    for _ in 0..CASES {
        let (w, count) = (random.between(1, 4), random.between(1, 7) as u64);
        let extent =
            extent_of([Progression { first: random.between(-2, 2), step: random.pick(&[1, -1, 2]), count }]);
        let row = random.pick(&[through(0, w - 1), through(0, w), Bounds::NATURAL]);
        let mut accesses = vec![access(true, [form([w], if count > 1 { row } else { through(0, w) })], [])];
        for _ in 0..random.between(1, 2) {
            let start = random.between(-3, 4) * w + i64::from(random.one_in(5));
            accesses.push(access(false, [form([0], through(start, start + w - 1))], []));
        }
        check(&accesses, &extent, random, &mut seen);
    }
    assert!(cfg!(miri) || (CASES / 10..CASES * 9 / 10).contains(&seen.resting), "{seen:?}");
}

/// A debug build panics on any overflow.
#[test]
fn extreme_numbers_are_refused_or_proved_without_overflow() {
    let (random, mut fitted) = (&mut Random(12), 0);
    let number = |random: &mut Random| {
        let size = random.pick(&[0, 1, 1, 1, 2, 3, 5, (1 << 27) - 1, 1 << 27, 1 << 28, 1 << 54, i64::MAX]);
        if random.one_in(3) { -size - random.between(0, 1) } else { size }
    };
    let bounds = |random: &mut Random| {
        let [low, high] = [(); 2].map(|()| (!random.one_in(6)).then(|| number(random)));
        Bounds { low, high }
    };
    for _ in 0..40 * CASES {
        let (first, step_by, count) = (number(random), number(random), number(random).unsigned_abs().max(1));
        let extent = extent_of([Progression { first, step: step_by, count }]);
        let described = [true, random.one_in(2)].map(|writes| {
            access(
                writes,
                [form([number(random)], bounds(random))],
                [step(0, number(random), bounds(random))],
            )
        });
        let mut accesses = described;
        let is_quick = prove_nested(&mut { described }, &extent);
        if accesses.iter_mut().all(|access| access.fit(&extent)) {
            prove_by_search("y", &mut accesses, &extent);
            assert!(!is_quick || accesses.iter().all(|access| access.is_proven), "{extent:?}");
            let (low, high) = accesses[0].reach(0, &extent);
            assert!(low <= high && !accesses[0].reaches_from_elsewhere(&[i64::MAX], &[first], &extent));
            fitted += 1;
        } else {
            assert!(!is_quick, "{extent:?}");
        }
    }
    assert!(cfg!(miri) || fitted > CASES, "{fitted}");
}

#[test]
fn a_window_is_never_wider_than_asked_nor_far_out() {
    let ends = [None, Some(i64::MIN), Some(-5), Some(0), Some(7), Some(i64::MAX)];
    for (low, high) in ends.into_iter().flat_map(|low| ends.map(|high| (low, high))) {
        for most in [0, 1, 9, 1 << 56, i64::MAX] {
            let (first, count) = Bounds { low, high }.window(most);
            assert!((0..=most).contains(&count) && first.abs() <= most.saturating_add((1 << 60) + 1));
        }
    }
}
