//! `update`, `gather`, `owned` and `all_reduce`, against values that name their own global cell.

use std::array::from_fn;

use batch::halo::{Domain, Layout, shaped};

use super::{World, cells};

const STALE: u32 = u32::MAX;

fn label<const N: usize>(global: [usize; N]) -> u32 {
    global.iter().fold(0, |label, &index| label * 1000 + index as u32)
}

/// An array with labels in the cells that this rank owns, and what it must be after an update.
fn before_and_after<const N: usize>(domain: &Domain<N>, shape: [usize; N]) -> (Vec<u32>, Vec<u32>) {
    let after: Vec<u32> = cells(shape).map(|cell| label(domain.global_index(cell))).collect();
    let owned = domain.owned(&shaped(&after, shape)).unwrap();
    let is_owned = |cell: [usize; N]| (0..N).all(|axis| owned[axis].contains(&cell[axis]));
    let before = cells(shape).zip(&after).map(|(cell, &label)| if is_owned(cell) { label } else { STALE });
    (before.collect(), after)
}

/// Tries every combination of periodic axes with every staggering.
fn check<const N: usize>(world: &World<'_>, global: [usize; N], widths: [usize; N], ranks: [usize; N]) {
    for periodic in cells([2; N]).map(|flags| flags.map(|flag| flag == 1)) {
        world.with_domain(Layout::global(global).widths(widths).periodic(periodic).ranks(ranks), |domain| {
            assert_eq!(domain.global_shape(), global);
            for longer in cells([3; N]).filter(|longer| (0..N).all(|axis| widths[axis] + longer[axis] > 0)) {
                let shape = from_fn(|axis| domain.local_shape()[axis] + longer[axis] - 1);
                let (mut array, expected) = before_and_after(domain, shape);
                let whole: [usize; N] =
                    from_fn(
                        |axis| if periodic[axis] { global[axis] } else { global[axis] + longer[axis] - 1 },
                    );

                let owned = array.iter().filter(|&&label| label != STALE).count();
                assert_eq!(domain.all_reduce(owned, |a, b| a + b), Ok(whole.iter().product()));
                let gathered = domain.gather(&shaped(&array, shape)).unwrap();
                assert_eq!(gathered, (domain.rank() == 0).then(|| cells(whole).map(label).collect()));
                domain.update(shaped(&mut array, shape)).unwrap();
                assert_eq!(array, expected, "{domain:?}, {periodic:?}, {shape:?}");
            }
        });
    }
}

pub fn halos_are_filled_on_one_axis(world: &World<'_>) {
    (0..=3).for_each(|width| check(world, [43], [width], [0]));
}

pub fn halos_are_filled_on_two_axes(world: &World<'_>) {
    check(world, [19, 23], [2, 1], [0, 0]);
    check(world, [5, 31], [0, 2], [1, 0]);
    check(world, [17, 9], [0, 1], [0, 1]);
}

pub fn halos_are_filled_on_three_axes(world: &World<'_>) {
    let ranks = match world.size {
        8 => [2, 2, 2],
        4 => [2, 1, 2],
        size => [1, 1, size],
    };
    check(world, [7, 11, 9], [1, 2, 1], ranks);
}

pub fn several_arrays_share_an_exchange(world: &World<'_>) {
    world.with_domain(Layout::global([13, 17]).periodic([true, false]), |domain| {
        let [nx, ny] = domain.local_shape();
        let (mut plain, plain_after) = before_and_after(domain, [nx, ny]);
        let (mut long, long_after) = before_and_after(domain, [nx + 1, ny]);
        let to_pair = |&label: &u32| (f64::from(label), [label % 2 == 0; 3]);
        let mut pairs: Box<[_]> = plain.iter().map(to_pair).collect();
        let mut copies = vec![plain.clone(); 3];

        let all_copies: Vec<_> = copies.iter_mut().collect();
        domain.update((&mut plain[..], shaped(&mut long, [nx + 1, ny]), &mut pairs, all_copies)).unwrap();
        assert!(pairs.iter().copied().eq(plain_after.iter().map(to_pair)));
        assert!(copies.iter().all(|copy| *copy == plain_after));
        assert_eq!((plain, long), (plain_after, long_after));
    });
}

/// Large enough that MPI does not buffer them, and that a gather goes in pieces.
pub fn large_messages_arrive(world: &World<'_>) {
    let global = [2 * world.size + 1, 200, 200];
    world.with_domain(Layout::global(global).periodic([true; 3]).ranks([0, 1, 1]), |domain| {
        let (before, expected) = before_and_after(domain, domain.local_shape());
        for _ in 0..3 {
            let mut array = before.clone();
            domain.update(&mut array).unwrap();
            assert!(array == expected);
        }
        let gathered = domain.gather(&before).unwrap();
        assert!(gathered == (domain.rank() == 0).then(|| cells(global).map(label).collect()));
    });
}

/// MPI keeps a receive posted, which is too short for each new longest message.
pub fn messages_grow_and_shrink(world: &World<'_>) {
    world.with_domain(Layout::global([3 * world.size]).periodic([true]), |domain| {
        let [n] = domain.local_shape();
        let (before, after) = before_and_after(domain, [n]);
        for depth in [1, 50, 50, 0, 7, 100_000, 50, 100_000, 100_001] {
            let deepened = |cells: &[u32]| Vec::from_iter(cells.iter().flat_map(|&cell| vec![cell; depth]));
            let mut array = deepened(&before);
            domain.update(shaped(&mut array, [n, depth])).unwrap();
            assert!(array == deepened(&after), "{depth}");
        }
    });
}

pub fn a_local_layout_grows_with_the_ranks(world: &World<'_>) {
    let size = world.size;
    world.with_domain(Layout::local([6, 7]).periodic([false, true]), |domain| {
        let [rows, columns] = domain.ranks();
        assert_eq!((domain.size(), domain.local_shape()), (size, [6, 7]));
        assert_eq!(domain.global_shape(), [4 * rows + 2, 5 * columns]);
        let [row, column] = [domain.rank() / columns, domain.rank() % columns].map(|index| index as isize);
        assert_eq!(domain.offset(), [4 * row, 5 * column - 1]);
    });
}

pub fn all_reduce_keeps_the_order_of_ranks(world: &World<'_>) {
    let append = |(a, a_scale): (u64, u64), (b, b_scale)| (a * b_scale + b, a_scale * b_scale);
    let size = world.size as u64;
    world.with_domain(Layout::local([3]), |domain| {
        let (digits, _) = domain.all_reduce((domain.rank() as u64 + 1, 10), append).unwrap();
        assert_eq!(digits, (1..=size).fold(0, |digits, digit| digits * 10 + digit));
    });
}

#[cfg(feature = "ndarray")]
pub fn ndarray_arrays_of_any_layout_work(world: &World<'_>) {
    use ndarray::{Array3, ShapeBuilder, s};

    world.with_domain(Layout::global([9, 10, 11]).periodic([true, false, true]), |domain| {
        let [nx, ny, nz] = domain.local_shape();
        let shape = [nx, ny + 1, nz];
        let (before, after) = before_and_after(domain, shape);
        let [mut rows, after] = [before, after].map(|cells| Array3::from_shape_vec(shape, cells).unwrap());
        let mut columns = Array3::zeros(shape.f());
        columns.assign(&rows);
        let mut dynamic = rows.clone().into_dyn();
        let mut wide = Array3::zeros([nx, ny + 1, 2 * nz]);
        let mut strided = wide.slice_mut(s![..;-1, .., ..;2]);
        strided.assign(&rows);

        let whole = Array3::from_shape_fn([9, 11, 11], |(i, j, k)| label([i, j, k]));
        assert_eq!(domain.gather(&columns.view()).unwrap(), (domain.rank() == 0).then_some(whole));
        domain.update((&mut rows, &mut columns, &mut dynamic, &mut strided)).unwrap();
        assert_eq!([rows.view(), columns.view(), strided.view()], [after.view(); 3]);
        assert_eq!(dynamic, after.into_dyn());

        let flat = domain.owned(&ndarray::Array2::<f64>::zeros([nx, ny])).unwrap_err();
        assert!(flat.to_string().ends_with("give it 3 axes"), "{flat}");
    });
}
