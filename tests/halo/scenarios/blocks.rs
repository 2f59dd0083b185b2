//! Blocks whose nests depend on each other give the bits of the plain block followed by `update`.

use batch::batch;
use batch::halo::{Domain, Layout, shaped};

use super::World;
use super::hiding::{compare, noise, step, three_axes};

/// Each way to be periodic, split along either axis and as the domain likes.
fn two_axes(world: &World<'_>, shape: [usize; 2]) -> impl Iterator<Item = Layout<2>> {
    let splits = [[0, 0], [world.size, 1], [1, world.size]];
    let periodic = [[false, false], [true, false], [false, true], [true, true]];
    periodic
        .into_iter()
        .flat_map(move |periodic| splits.map(|ranks| Layout::global(shape).periodic(periodic).ranks(ranks)))
}

pub fn walls_follow_a_stencil(world: &World<'_>) {
    for layout in two_axes(world, [37, 35]) {
        compare(world, layout, |domain, hide| {
            let [nx, ny] = domain.local_shape();
            let (mut u, mut v) = (noise(domain, [nx, ny]), noise(domain, [nx, ny]));
            let [[top, bottom], [left, right]] = domain.walls();
            for turn in 0..3 {
                step!(
                    hide,
                    (hide_communication(domain, v)),
                    domain.update(&mut v),
                    for i in 1..nx - 1 { for j in 1..ny - 1 {
                        v[i * ny + j] = 0.3 * u[(i - 1) * ny + j] + 0.4 * u[i * ny + j + 1] + 0.3 * u[(i + 1) * ny + j - 1];
                    } }
                    for i in 0..nx {
                        v[i * ny] = v[i * ny + 1];
                        v[i * ny + ny - 1] = 2.0 * v[i * ny + ny - 2] - v[i * ny + ny - 3];
                    }
                    if top { for j in (0..ny).rev() { v[j] = -v[ny + j]; } }
                    if !bottom {} else if turn == 1 {
                        for j in 0..ny { v[(nx - 1) * ny + j] = 0.7; }
                    } else {
                        for j in 0..ny { v[(nx - 1) * ny + j] += v[(nx - 2) * ny + j]; }
                    }
                    if top && left { v[0] = 0.5 * (v[1] + v[ny]); }
                    if bottom && right { v[nx * ny - 1] *= v[v.len() - ny - 2]; }
                );
                std::mem::swap(&mut u, &mut v);
            }
            (u.clone(), domain.gather(&u).unwrap())
        });
    }
}

pub fn walls_on_three_axes(world: &World<'_>) {
    for layout in three_axes(world, [14, 13, 27]) {
        compare(world, layout, |domain, hide| {
            let shape @ [nx, ny, nz] = domain.local_shape();
            let (u, mut v) = (noise(domain, shape), noise(domain, shape));
            let at = |i: usize, j: usize, k: usize| (i * ny + j) * nz + k;
            step!(
                hide,
                (hide_communication(domain, v)),
                domain.update(&mut v),
                for i in 1..nx - 1 { for j in 1..ny - 1 { for k in 1..nz - 1 {
                    v[at(i, j, k)] += u[at(i - 1, j, k)] * u[at(i, j + 1, k - 1)];
                } } }
                for i in 0..nx { for j in 0..ny { v[(i * ny + j) * nz] = v[(i * ny + j) * nz + 1]; } }
                for i in 0..nx { for k in 0..nz { v[(i * ny + ny - 1) * nz + k] = -v[(i * ny + ny - 2) * nz + k]; } }
                for cell in 0..ny * nz { v[cell] *= 0.3; }
            );
            (v.clone(), domain.gather(&v).unwrap())
        });
    }
}

/// A flux, its divergence, and a nest that overwrites what the first one read.
pub fn nests_form_a_chain(world: &World<'_>) {
    for layout in two_axes(world, [37, 35]) {
        compare(world, layout, |domain, hide| {
            let [nx, ny] = domain.local_shape();
            let (mut u, mut k) = (noise(domain, [nx, ny]), noise(domain, [nx, ny]));
            let (mut flux, mut steepest, mut lowest) = (vec![0.0; (nx - 1) * ny], 0.0_f64, f64::MAX);
            for _ in 0..3 {
                step!(
                    hide,
                    (hide_communication(domain, u, k)),
                    domain.update((&mut u, &mut k)),
                    for i in 0..nx - 1 { for j in 0..ny {
                        flux[i * ny + j] = k[i * ny + j] * (u[(i + 1) * ny + j] - u[i * ny + j]);
                        steepest = steepest.max(flux[i * ny + j].abs());
                    } }
                    for j in 1..ny - 1 { for i in 1..nx - 1 {
                        u[i * ny + j] += 0.2 * (flux[i * ny + j + 1] - flux[(i - 1) * ny + j - 1]);
                        if u[i * ny + j] < lowest { lowest = u[i * ny + j]; }
                    } }
                    for (i, j) in batch::grid((1..nx - 1, 1..ny - 1)) { k[i * ny + j] = 0.9 * u[i * ny + j]; }
                );
            }
            ([&u[..], &k, &flux, &[steepest, lowest]].concat(), domain.gather(&u).unwrap())
        });
    }
}

/// Shifts, strides, mirrors and ranges from a fixed seed. Each nest reads what the one before wrote.
pub fn random_dependences(world: &World<'_>) {
    let mut seed = world.size as u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..25 {
        let (n, ranks) = (20 + below(4), [[0, 0], [world.size, 1], [1, world.size]][below(3)]);
        let layout = Layout::local([n, n]).widths([1 + below(2), 1]).periodic([below(2) == 0, below(2) == 0]);
        let ([p, q, r, s], [low, high], stride) =
            ([(); 4].map(|()| below(4)), [(); 2].map(|()| below(8)), 1 + below(3));
        let (row, from) = (below(n), below(n));
        world.with_domain(layout.ranks(ranks), |domain| {
            let [hidden, plain] = [true, false].map(|hide| {
                let [mut a, mut b, mut c] = [(); 3].map(|()| noise(domain, [n, n]));
                step!(
                    hide,
                    (hide_communication(domain, a, c)),
                    domain.update((&mut a, &mut c)),
                    for i in low..n - 3 { for j in 0..n - 3 { b[i * n + j] += a[(i + p) * n + j + q]; } }
                    for i in (0..n - 3).step_by(stride) { for j in 0..n - 3 - high {
                        a[(i + r) * n + j + s] -= b[(n - 1 - j) * n + i + p];
                    } }
                    for j in low..n { c[row * n + j] *= a[j * n + from]; }
                    for i in 0..n - high { for j in 0..n { b[i * n + j] *= c[(n - 1 - i) * n + j]; } }
                    a[from * n + row] += b[row * n + from];
                );
                [a, b, c]
            });
            assert!(
                hidden == plain,
                "{layout:?}, {ranks:?}, {:?}",
                (p, q, r, s, low, high, stride, row, from)
            );
        });
    }
}

/// Uses that the macro cannot follow: through a table, a macro, a function and a reduction.
pub fn unknown_dependences(world: &World<'_>) {
    compare(world, Layout::global([96]).periodic([true]), |domain, hide| {
        let [n] = domain.local_shape();
        let (mut u, mut v, mut shifts, mut count) = (noise(domain, [n]), noise(domain, [n]), vec![0; n], 0);
        let total = |values: &[f64]| values.iter().sum::<f64>();
        macro_rules! middle {
            () => {
                u[n / 2]
            };
        }
        macro_rules! run {
            ($($nests:tt)*) => {
                step!(hide, (hide_communication(domain, v)), domain.update(&mut v), $($nests)*)
            };
        }
        run!(
            for i in 0..n { u[i] += 0.1; shifts[i] = (i + n / 2) % n; }
            for i in 0..n { v[i] += u[shifts[i]]; }
        );
        run!(
            for i in 0..n { u[i] *= 1.1; }
            for i in 0..n { v[i] += u[i] * middle!(); }
        );
        run!(
            for i in 0..n { v[i] += total(&u); }
            for i in 0..n { u[i] *= 0.9; }
            u[1] = 3.0;
        );
        run!(
            for i in 0..n { u[i] -= 0.2; count += usize::from(i < 3); shifts[i] = n / 2; }
            for i in 0..2 { v[i + count] *= u[shifts[0]]; }
        );
        ([&u[..], &v].concat(), None)
    });
}

/// Flat arrays with levels, alone and as a slice.
pub fn columns_and_tracers(world: &World<'_>) {
    const LEVELS: usize = 3;
    fn columns(domain: &Domain<2>, scale: f64) -> Vec<f64> {
        let cells = noise(domain, domain.local_shape());
        cells.into_iter().flat_map(|value| [1.0, 2.0, 3.0].map(|level| scale * level * value)).collect()
    }

    for layout in two_axes(world, [19, 21]) {
        compare(world, layout, |domain, hide| {
            let [nx, ny] = domain.local_shape();
            let (old, mut t, shape) = (columns(domain, 0.5), columns(domain, 1.0), [nx, ny, LEVELS]);
            let mut tracers = vec![noise(domain, [nx, ny]); 3];
            let mut none: Vec<Vec<f64>> = Vec::new();
            step!(
                hide,
                (hide_communication(domain, none, tracers, shaped(t, shape))),
                domain.update((&mut none, &mut tracers[..], shaped(&mut t, shape))),
                for i in 1..nx - 1 { for j in 1..ny - 1 { for k in 0..LEVELS {
                    t[(i * ny + j) * LEVELS + k] += old[((i - 1) * ny + j + 1) * LEVELS + k];
                } } }
                for i in 1..nx - 1 { for j in 1..ny - 1 { for q in 0..3 {
                    tracers[q][i * ny + j] *= old[((i + 1) * ny + j - 1) * LEVELS + q];
                } } }
            );
            step!(
                hide,
                (hide_communication(domain, tracers)),
                domain.update(&mut tracers),
                for q in 0..3 {
                    for cell in 0..nx * ny {
                        tracers[q][cell] += t[cell * LEVELS + q];
                    }
                }
            );
            let gathered =
                domain.gather(&shaped(&t, shape)).unwrap().zip(domain.gather(&tracers[2]).unwrap());
            ([t, tracers.concat()].concat(), gathered.map(|(t, tracer)| [t, tracer].concat()))
        });
    }
}

#[cfg(feature = "ndarray")]
pub fn ndarray_columns_with_walls(world: &World<'_>) {
    use ndarray::{Array3, ShapeBuilder};

    for layout in two_axes(world, [19, 21]) {
        compare(world, layout, |domain, hide| {
            let [nx, ny] = domain.local_shape();
            let cells = noise(domain, [nx, ny]);
            let old = Array3::from_shape_fn([nx, ny, 4], |(i, j, k)| cells[i * ny + j] + k as f64);
            let mut t = old.clone();
            step!(
                hide,
                (hide_communication(domain, t)),
                domain.update(&mut t),
                for i in 1..nx - 1 { for j in 1..ny - 1 { for k in 1..4 {
                    t[[i, j, k]] += t[[i, j, k - 1]] * old[[i + 1, j - 1, k]];
                } } }
                for i in 0..nx { for k in 0..4 { t[[i, 0, k]] = t[[i, 1, k]]; } }
                for j in 0..ny { for k in 0..4 { t[[nx - 1, j, k]] = t[[nx - 2, j, 3 - k]]; } }
            );
            let mut strided = [Array3::zeros([nx, ny, 4].f()), Array3::zeros([nx, ny, 4])];
            let [rows, columns] = domain.owned(&t).unwrap();
            let own = ndarray::s![rows, columns, ..];
            strided.iter_mut().for_each(|array| array.slice_mut(own).assign(&t.slice(own)));
            domain.update(&mut strided).unwrap();
            assert!(strided.iter().all(|array| *array == t));
            let gathered = domain.gather(&strided[0]).unwrap();
            assert!(gathered.iter().all(|whole| whole.shape() == [19, 21, 4]));
            (t.into_iter().collect(), gathered.map(|whole| whole.into_iter().collect()))
        });
    }
}
