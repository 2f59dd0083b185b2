//! `hide_communication` gives the bits of the plain loop followed by `update`, and of one undivided domain.

use std::array::from_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use batch::halo::{Domain, InProcess, Layout, shaped};
use batch::{ErrorKind, batch};

use super::failures::{assert_fails, with_a_culprit};
use super::{World, cells};

const STEPS: usize = 3;

/// Values whose sums round, so that a different order of operations would show.
pub fn noise<const N: usize>(domain: &Domain<N>, shape: [usize; N]) -> Vec<f64> {
    let value =
        |global: [usize; N]| global.iter().fold(0.3, |sum, &index| (7.7 * sum + 0.37 * index as f64).fract());
    cells(shape).map(|cell| value(domain.global_index(cell))).collect()
}

/// Runs one step's nests as plain loops followed by `update`, or under the option. The options are forwarded
/// as tokens, as a user's own macro would.
macro_rules! step {
    ($hide:ident, $options:tt, $update:expr, $($nests:tt)*) => {
        step!(@ $hide, $options, $update, { $($nests)* })
    };
    (@ $hide:ident, ($($options:tt)*), $update:expr, $block:tt) => {
        if $hide {
            batch!(min_batch = 1, $($options)*, $block).unwrap();
        } else {
            $block
            $update.unwrap();
        }
    };
}

pub(super) use step;

/// `solve` returns its local arrays, halos included, and the gathered field.
type Solve<const N: usize> = fn(&mut Domain<N>, bool) -> (Vec<f64>, Option<Vec<f64>>);

pub fn compare<const N: usize>(world: &World<'_>, layout: Layout<N>, solve: Solve<N>) {
    let bits = |values: Vec<f64>| values.into_iter().map(f64::to_bits).collect::<Vec<_>>();
    let mut undivided = Domain::new(InProcess::single(), layout.ranks([1; N])).unwrap();
    let expected = solve(&mut undivided, false).1.map(bits);
    world.with_domain(layout, |domain| {
        let [(hidden, gathered), (plain, _)] = [true, false].map(|hide| solve(domain, hide));
        assert!(bits(hidden) == bits(plain), "{layout:?}, {domain:?}");
        assert!(domain.rank() != 0 || gathered.map(bits) == expected, "{layout:?}");
    });
}

/// Splits the last axis too, which the domain would not choose.
pub fn three_axes(world: &World<'_>, shape: [usize; 3]) -> [Layout<3>; 3] {
    let spread = Layout::global(shape).ranks(match world.size {
        8 => [2, 2, 2],
        4 => [1, 2, 2],
        size => [1, 1, size],
    });
    [Layout::global(shape).periodic([true, false, true]), spread, spread.periodic([true; 3])]
}

pub fn a_wide_stencil_on_one_axis(world: &World<'_>) {
    for (len, periodic) in [(131, false), (131, true), (2 * world.size, true)] {
        compare(world, Layout::global([len]).widths([2]).periodic([periodic]), |domain, hide| {
            let [n] = domain.local_shape();
            let (mut u, mut next) = (noise(domain, [n]), noise(domain, [n]));
            for _ in 0..STEPS {
                step!(
                    hide,
                    (hide_communication(domain, next)),
                    domain.update(&mut next),
                    for i in 0..n - 4 {
                        next[i + 2] = 0.3 * u[i] + 0.1 * u[i + 1] + 0.2 * u[i + 3] + 0.4 * u[i + 4];
                    }
                );
                std::mem::swap(&mut u, &mut next);
            }
            (u.clone(), domain.gather(&u).unwrap())
        });
    }
}

pub fn a_stencil_that_reads_corners(world: &World<'_>) {
    for layout in three_axes(world, [13, 12, 14]) {
        compare(world, layout, |domain, hide| {
            let shape @ [nx, ny, nz] = domain.local_shape();
            let (mut u, mut next) = (noise(domain, shape), noise(domain, shape));
            for _ in 0..STEPS {
                step!(
                    hide,
                    (hide_communication(domain, next)),
                    domain.update(&mut next),
                    for i in 1..nx - 1 {
                        for j in 1..ny - 1 {
                            for k in 1..nz - 1 {
                                let cell = (i * ny + j) * nz + k;
                                for n in 0..27 {
                                    next[cell] += 0.03
                                        * u[cell + (n / 9 * ny + n / 3 % 3) * nz + n % 3 - (ny + 1) * nz - 1];
                                }
                            }
                        }
                    }
                );
                std::mem::swap(&mut u, &mut next);
            }
            (u.clone(), domain.gather(&u).unwrap())
        });
    }
}

pub fn a_block_of_staggered_nests(world: &World<'_>) {
    for periodic in [[false, false], [true, false], [true, true]] {
        compare(world, Layout::global([21, 19]).periodic(periodic), |domain, hide| {
            let [nx, ny] = domain.local_shape();
            let (long, short) = ([nx + 1, ny], [nx, ny - 1]);
            let (mut p, mut vx, mut vy) =
                (noise(domain, [nx, ny]), noise(domain, long), noise(domain, short));
            for _ in 0..STEPS {
                step!(
                    hide,
                    (hide_communication(domain, shaped(vx, long), shaped(vy, short))),
                    domain.update((shaped(&mut vx, long), shaped(&mut vy, short))),
                    for i in 1..nx {
                        for j in 0..ny {
                            vx[i * ny + j] -= 0.3 * (p[i * ny + j] - p[(i - 1) * ny + j]);
                        }
                    }
                    for i in 0..nx {
                        for j in 0..ny - 1 {
                            vy[j + (ny - 1) * i] -= 0.3 * (p[i * ny + j + 1] - p[i * ny + j]);
                        }
                    }
                );
                step!(
                    hide,
                    (hide_communication(domain, p)),
                    domain.update(&mut p),
                    for i in 0..nx {
                        for j in 1..ny - 1 {
                            let out_y = vy[i * (ny - 1) + j] - vy[i * (ny - 1) + j - 1];
                            p[i * ny + j] -= 0.3 * (vx[(i + 1) * ny + j] - vx[i * ny + j] + out_y);
                        }
                    }
                );
            }
            ([&p[..], &vx, &vy].concat(), domain.gather(&p).unwrap())
        });
    }
}

/// Each nest adds to its cell, so an iteration that ran twice, or after its cell was sent, would show.
pub fn headers_and_indices_of_every_kind(world: &World<'_>) {
    compare(world, Layout::global([20, 22]).periodic([true, true]), |domain, hide| {
        let [nx, ny] = domain.local_shape();
        let (mut u, mut spare) = (noise(domain, [nx, ny]), vec![vec![0.0; nx]; ny]);
        let at = |i: usize, j: usize| i * ny + j;
        let (rows, nothing, mut count, mut largest) = (1..nx - 1, nx / 100, 0u64, 0);
        macro_rules! run {
            ($($nest:tt)*) => { step!(hide, (hide_communication(domain, u)), domain.update(&mut u), $($nest)*) };
        }
        run!(for i in rows.clone() {
            for j in (1..=ny - 2).rev() {
                u[at(i, j)] += 1.0;
            }
        });
        run!(for j in 0..ny {
            for i in 0..nx {
                u[i * ny + j] *= 1.1;
            }
        });
        run!(for i in 0..nx {
            for j in 0..ny {
                u[(nx - 1 - i) * ny + (ny - 1 - j)] += 0.1;
            }
        });
        run!(for i in -1..nx as i32 - 1 {
            for j in 0..ny as u32 {
                u[(i + 1) as usize * ny + j as usize] *= 0.7;
            }
        });
        run!(for i in 0..nx + 1 {
            for j in 0..ny {
                if i == 0 {
                    continue;
                }
                u[(i - 1) * ny + j] += 0.3;
            }
        });
        run!(for (i, j) in batch::grid((0..nx, 0..ny)) {
            u[i * ny + j] = u[j + i * ny].sqrt();
        });
        run!(for i in 0..nothing {
            for j in 0..nothing - 1 {
                u[i * ny + j] = 0.0;
            }
        });
        for first in 0..3 {
            run!(for i in (first..nx).step_by(3) {
                for j in 0..ny {
                    u[i * ny + j] += 0.2;
                }
            });
        }
        // Ranks with fewer rows still take part in each exchange.
        for row in 0..22 {
            run!(for j in 0..if row < nx { ny } else { 0 } {
                u[row * ny + j] *= 1.3;
            });
        }
        run!(for i in 0..nx {
            for j in 0..ny {
                spare[j][i] = u[i * ny + j];
                u[i * ny + j] += 0.5;
                count += 1;
                largest = largest.max(i + j);
            }
        });
        assert_eq!((count, largest), ((nx * ny) as u64, nx + ny - 2));
        ([u.clone(), spare.concat()].concat(), domain.gather(&u).unwrap())
    });
}

/// Widths, periodic axes, arrangements, staggering and ranges from a fixed seed. One nest writes both arrays, one of
/// them mirrored and transposed.
pub fn random_grids_and_ranges(world: &World<'_>) {
    let mut seed = world.size as u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..12 {
        let mut ranks = [1; 3];
        for factor in [2, 2, 2, 3] {
            ranks[below(3)] *=
                if world.size.is_multiple_of(ranks.iter().product::<usize>() * factor) { factor } else { 1 };
        }
        let widths = [1 + below(2), below(3), 1 + below(2)];
        let local = [9 + below(30), 8 + below(3), 8 + below(3)];
        let layout =
            Layout::local(local).widths(widths).periodic([(); 3].map(|()| below(2) == 0)).ranks(ranks);
        let shapes = [(); 2].map(|()| from_fn(|axis| local[axis] + 1 - below(2 + widths[axis].min(1))));
        let [[_, ay, az], [bx, by, bz]]: [[usize; 3]; 2] = shapes;
        let ends: [usize; 3] =
            [local[0], local[1].min(local[2]), local[1].min(local[2])].map(|len| len - 1 - below(2));
        let (starts, strides) = ([(); 3].map(|()| below(3)), [(); 3].map(|()| 1 + below(4) / 3));
        world.with_domain(layout, |domain| {
            let [hidden, plain] = [true, false].map(|hide| {
                let [mut a, mut b] = shapes.map(|shape| noise(domain, shape));
                step!(
                    hide,
                    (hide_communication(domain, shaped(a, shapes[0]), shaped(b, shapes[1]))),
                    domain.update((shaped(&mut a, shapes[0]), shaped(&mut b, shapes[1]))),
                    for i in (starts[0]..ends[0]).step_by(strides[0]) {
                        for j in (starts[1]..ends[1]).step_by(strides[1]).rev() {
                            for k in (starts[2]..ends[2]).rev().step_by(strides[2]) {
                                a[(i * ay + j) * az + k] += 1.0;
                                b[((bx - 1 - i) * by + k) * bz + j] += a[(i * ay + j) * az + k];
                            }
                        }
                    }
                );
                [a, b]
            });
            assert!(hidden == plain, "{layout:?}, {shapes:?}, {starts:?}, {ends:?}, {strides:?}");
        });
    }
}

/// The operations do not commute, so a cell that met them in another order would show.
pub fn nests_that_share_an_array_keep_their_order(world: &World<'_>) {
    compare(world, Layout::global([70, 66]).periodic([true, true]), |domain, hide| {
        let [nx, ny] = domain.local_shape();
        let mut u = noise(domain, [nx, ny]);
        step!(
            hide,
            (hide_communication(domain, u)),
            domain.update(&mut u),
            for i in 0..nx { for j in 0..ny { u[i * ny + j] += 0.5; } }
            for j in 1..ny - 1 { for i in (1..nx - 1).rev() { u[i * ny + j] *= 1.7; } }
            for (i, j) in batch::grid((1..nx, 0..u.len() / nx)) { u[i * ny + j] -= 0.3; }
        );
        (u.clone(), domain.gather(&u).unwrap())
    });
}

pub fn indices_are_followed_through_scopes_and_helpers(world: &World<'_>) {
    struct Point {
        i: usize,
        j: usize,
    }

    compare(world, Layout::global([20, 22]).periodic([true, true]), |domain, hide| {
        let [nx, ny] = domain.local_shape();
        let (mut u, shift) = (noise(domain, [nx, ny]), 0);
        let flat = |point: Point| point.i * ny + point.j;
        let starts: Vec<usize> = (0..nx).map(|i| i * ny).collect();
        macro_rules! run {
            ($($nest:tt)*) => { step!(hide, (hide_communication(domain, &mut u)), domain.update(&mut u), $($nest)*) };
        }
        macro_rules! at {
            ($i:expr, $j:expr) => {
                $i * ny + $j
            };
        }
        run!(for i in 0..nx {
            for j in 0..ny {
                u[flat(Point { i, j })] += 0.1;
            }
        });
        run!(for i in 0..nx {
            for j in 0..ny {
                u[at!(i, j)] *= 1.1;
            }
        });
        run!(for i in 0..nx {
            for j in 0..ny {
                u[starts[i] + j] += 0.2;
            }
        });
        run!(for j in 0..nx {
            for i in 0..ny {
                let (i, j) = (j, i);
                u[i * ny + j] *= 1.2;
            }
        });
        run!(for i in 0..nx {
            for j in 0..ny {
                let row = {
                    let above = i + 2;
                    above * ny - 2 * ny
                };
                let cell = row + j + shift;
                assert!(cell < u.len(), "{cell} of {i}");
                u[cell] += 0.3;
            }
        });
        run!(for i in (0..nx).rev() {
            for j in 0..ny {
                u[flat(Point { i: nx - 1 - i, j })] *= 0.8;
            }
        });
        run!(for i in 0..nx {
            'cells: for j in 0..ny {
                for turn in 0..5 {
                    if turn == domain.global_index([i, j])[1] % 7 {
                        continue 'cells;
                    }
                    if turn == 3 {
                        break;
                    }
                    u[i * ny + j] *= 0.9;
                }
                u[i * ny + j] += 0.4;
            }
        });
        (u.clone(), domain.gather(&u).unwrap())
    });
}

pub fn cells_with_parts_and_scratch(world: &World<'_>) {
    compare(world, Layout::global([20, 22]).periodic([true, false]), |domain, hide| {
        let [nx, ny] = domain.local_shape();
        let mut u = noise(domain, [nx, ny]);
        let (mut flow, mut planes) = (vec![[0.0; 3]; nx * ny], vec![vec![0.0; nx * ny]; 3]);
        let (mut stale, mut is_negative) = (vec![domain.rank() as f64; nx * ny], false);
        step!(
            hide,
            (hide_communication(domain, flow, stale)),
            domain.update((&mut flow, &mut stale)),
            for i in 1..nx - 1 {
                for j in 0..ny {
                    for q in 0..3 {
                        flow[i * ny + j][q] = u[(i + q - 1) * ny + j];
                        planes[q][i * ny + j] = stale[(i + q - 1) * ny + j];
                        is_negative |= flow[i * ny + j][q] < 0.0;
                    }
                }
            }
        );
        assert!(!is_negative);
        let median = |sorted: &mut Vec<f64>, cell: usize| {
            flow[cell].as_slice().clone_into(sorted);
            sorted.sort_by(f64::total_cmp);
            sorted[1]
        };
        if hide {
            batch!(
                local(sorted = Vec::new()),
                hide_communication(domain, u),
                for (i, j) in batch::grid((0..nx, 0..ny)) {
                    u[i * ny + j] = median(&mut sorted, i * ny + j);
                }
            )
            .unwrap();
        } else {
            (0..nx * ny).for_each(|cell| u[cell] = median(&mut Vec::new(), cell));
            domain.update(&mut u).unwrap();
        }
        ([&u[..], flow.as_flattened(), &planes.concat(), &stale].concat(), domain.gather(&u).unwrap())
    });
}

/// Adds 1, 10 and 100 to `u` in each of two turns, then 1,000 to `u` and `v`.
#[batch::attr::batch]
fn marked(domain: &mut Domain<1>, u: &mut [u32], v: &mut [u32], turns: &mut u32) -> Result<(), batch::Error> {
    let n = u.len();
    for _turn in 0..2 {
        #[batch(hide_communication(domain, u))]
        for i in 1..n - 1 {
            u[i] += 1;
        }
        *turns += 1;
        if n > 2 {
            #[batch(min_batch = 1, hide_communication(domain, u))]
            for i in 1..n - 1 {
                u[i] += 10;
            }
        }
        #[batch(hide_communication(domain, u))]
        for i in 1..n - 1 {
            u[i] += 100;
        }
    }
    #[batch(hide_communication(domain, u, v))]
    {
        for i in 1..n - 1 {
            u[i] += 1000;
        }
        for i in 1..n - 1 {
            v[i] += 1000;
        }
    }
}

pub fn marked_nests_give_or_propagate_their_result(world: &World<'_>) {
    world.with_domain(Layout::local([6]).periodic([true]), |domain| {
        let (mut u, mut v, mut turns) = ([0; 6], [0; 6], 0);
        assert_eq!(marked(domain, &mut u, &mut v, &mut turns), Ok(()));
        assert_eq!((u, v, turns), ([1222; 6], [1000; 6], 2));
        assert_fails(marked(domain, &mut [0; 9], &mut v, &mut turns), ErrorKind::Shape, "does not fit");
        assert_eq!(turns, 2);
    });
}

#[cfg(feature = "ndarray")]
pub fn ndarray_fields_of_a_struct(world: &World<'_>) {
    use ndarray::Array3;

    struct Model {
        t: Array3<f64>,
        t2: Array3<f64>,
    }

    for layout in three_axes(world, [13, 12, 14]) {
        compare(world, layout, |domain, hide| {
            let shape @ [nx, ny, _] = domain.local_shape();
            let t = Array3::from_shape_vec(shape, noise(domain, shape)).unwrap();
            let mut m = Model { t2: t.clone(), t };
            for _ in 0..STEPS {
                step!(
                    hide,
                    (hide_communication(domain, m.t2)),
                    domain.update(&mut m.t2),
                    for i in 1..nx - 1 {
                        for j in 1..ny - 1 {
                            for k in 0..m.t2.dim().2 - 2 {
                                let across =
                                    m.t[[i - 1, j, k + 1]] + m.t[[i + 1, j - 1, k]] + m.t[[i, j + 1, k + 2]];
                                m.t2[[i, j, k + 1]] = 0.7 * m.t[[i, j, k + 1]] + 0.1 * across;
                            }
                        }
                    }
                );
                std::mem::swap(&mut m.t, &mut m.t2);
            }
            let values = |array: Array3<f64>| array.into_iter().collect();
            (values(m.t.clone()), domain.gather(&m.t).unwrap().map(values))
        });
    }
}

pub fn an_index_that_cannot_be_reordered_fails_everywhere(world: &World<'_>) {
    let layout = Layout::local([6, 8]);
    world.with_domain(layout, |domain| {
        let (mut u, stride) = (vec![0.0; 48], 4);
        let result = batch!(
            hide_communication(domain, u),
            for i in 0..6 {
                for j in 0..8 {
                    u[i * stride + j] += 1.0;
                }
            }
        );
        assert_fails(result, ErrorKind::Shape, "may write the same cell of `u`");
    });
    world.with_domain(layout, |domain| {
        let mut u = vec![0.0; 48];
        let result = batch!(
            hide_communication(domain, u),
            for cell in 0..48 {
                u[cell] += 1.0;
            }
        );
        assert_fails(result, ErrorKind::Shape, "do not each follow an axis of `u`, of shape [6, 8]");
    });
    with_a_culprit(world, |transport, is_culprit| {
        let mut domain = Domain::new(transport, layout).unwrap();
        let mut u = vec![0.0; 48];
        let at = |i: usize, j: usize| i * 8 + if is_culprit && (i, j) == (3, 5) { 4 } else { j };
        let result = batch!(
            hide_communication(domain, u),
            for i in 0..6 {
                for j in 0..8 {
                    u[at(i, j)] += 1.0;
                }
            }
        );
        assert_fails(result, ErrorKind::Shape, "its index into `u` does not move in equal steps");
    });
}

pub fn a_panic_in_the_body_fails_the_others(world: &World<'_>) {
    // Planes of this size are not buffered by MPI, so the others also wait for theirs to be received.
    let (layout, side) = (Layout::local([5, 100, 100]).ranks([0, 1, 1]).periodic([true, false, false]), 100);
    for plane in [1, 2] {
        with_a_culprit(world, |transport, is_culprit| {
            let mut domain = Domain::new(transport, layout).unwrap();
            let mut u = vec![0.0; 5 * side * side];
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                batch!(
                    hide_communication(domain, u),
                    for i in 1..4 {
                        for j in 0..side {
                            for k in 0..side {
                                if is_culprit && i == plane {
                                    resume_unwind(Box::new("planted"));
                                }
                                u[(i * side + j) * side + k] = 1.0;
                            }
                        }
                    }
                )
            }));
            assert_eq!(outcome.is_err(), is_culprit);
            let result = outcome.unwrap_or_else(|_| domain.update(&mut u));
            assert_fails(result, ErrorKind::Communication, "panicked");
        });
    }
}
