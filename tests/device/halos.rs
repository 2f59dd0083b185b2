//! Device arrays in a domain, against `Vec`s in the same domain.

use batch::device::{Array, Device, Plain, Real};
use batch::halo::{Domain, InProcess, Layout, shaped};
use batch::{Error, ErrorKind, batch};

use crate::support::{Outcome, assert_fails, on_each_device, quarters};

/// Different on each rank, so that a stale halo shows.
fn initial(rank: usize, len: usize) -> Vec<f32> {
    quarters(len + 7 * rank).split_off(7 * rank)
}

fn on_ranks(ranks: usize, test: impl Fn(&Device, InProcess) -> Outcome + Sync) {
    on_each_device(|device| InProcess::run(ranks, |transport| test(device, transport)).into_iter().collect());
}

#[test]
fn a_hidden_exchange_equals_the_loop_and_then_an_update() {
    on_ranks(2, |device, transport| {
        let mut domain = Domain::new(transport, Layout::global([10, 5, 6]).periodic([true, true, false]))?;
        let shape @ [nx, ny, nz] = domain.local_shape();
        let host = initial(domain.rank(), nx * ny * nz);
        let mut expected = host.clone();
        for (i, j, k) in batch::grid((1..nx - 1, 1..ny - 1, 1..nz - 1)) {
            let c = (i * ny + j) * nz + k;
            expected[c] = host[c - ny * nz] + 2.0 * host[c + nz] - host[c - 1];
        }
        domain.update(&mut expected)?;

        let (t, mut t2) = (device.upload_shaped(&host, shape)?, device.upload_shaped(&host, shape)?);
        batch! { device = device, hide_communication(domain, t2),
            for i in 1..nx - 1 { for j in 1..ny - 1 { for k in 1..nz - 1 {
                t2[[i, j, k]] = t[[i - 1, j, k]] + 2.0 * t[[i, j + 1, k]] - t[[i, j, k - 1]];
            } } }
        }?;
        assert_eq!(t2.download()?, expected);
        assert_eq!(domain.gather(&t2)?, domain.gather(&expected)?);
        Ok(())
    });
}

#[test]
fn a_block_of_nests_over_flat_and_staggered_arrays_with_a_count() {
    on_ranks(4, |device, transport| {
        let mut domain = Domain::new(transport, Layout::local([6, 7]).periodic([true, false]))?;
        let ([nx, ny], rank) = (domain.local_shape(), domain.rank());
        macro_rules! step {
            ($($option:expr)?; $p:ident, $u:ident, $v:ident) => {{
                let mut positive = 0;
                batch! { $($option,)? hide_communication(domain, $u, shaped($v, [nx + 1, ny])), {
                    for i in 1..nx - 1 { for j in 1..ny - 1 {
                        $u[i * ny + j] += $p[i * ny + j + 1];
                        positive += ($p[i * ny + j] > 0.0) as u32;
                    } }
                    for i in 1..nx { for j in 1..ny - 1 { $v[i * ny + j] -= $p[(i - 1) * ny + j]; } }
                } }?;
                positive
            }};
        }
        let (p, mut u, mut v) =
            (initial(rank + 1, nx * ny), initial(rank, nx * ny), initial(rank, (nx + 1) * ny));
        let (dp, mut du, mut dv) = (device.upload(&p)?, device.upload(&u)?, device.upload(&v)?);
        assert_eq!(step!(device = device; dp, du, dv), step!(; p, u, v));
        assert_eq!((du.download()?, dv.download()?), (u, v));
        Ok(())
    });
}

pub fn shift(
    device: &Device,
    domain: &mut Domain<1>,
    next: &mut Array<f32, 1>,
    u: &Array<f32, 1>,
) -> Outcome {
    batch! { device = device, hide_communication(domain, next), for i in 1..next.len() - 1 { next[i] = u[i + 1]; } }
}

#[test]
fn a_failed_check_on_one_rank_is_an_err_on_all() {
    on_ranks(2, |device, transport| {
        let mut domain = Domain::new(transport, Layout::local([8]).periodic([true]))?;
        let (mut next, u) = (device.zeros([8])?, device.zeros([8 - domain.rank()])?);
        let error = shift(device, &mut domain, &mut next, &u).unwrap_err();
        assert!(error.to_string().contains("out of bounds"), "{error}");
        Ok(())
    });
}

#[test]
fn an_array_with_fewer_axes_than_the_grid() -> Outcome {
    let mut domain = Domain::new(InProcess::single(), Layout::local([4, 4, 4]))?;
    let mut square = Device::cpu().zeros::<f32, 2>([4, 16])?;
    assert_fails(domain.update(&mut square), ErrorKind::Shape, "give it 3 axes");
    Ok(())
}

/// A stencil on columns, with walls, a corner and a maximum, for either type of float.
fn smooth<T: Real>(
    device: &Device,
    domain: &mut Domain<2>,
    u: &Array<T, 3>,
    v: &mut Array<T, 3>,
) -> Result<T, Error> {
    let ([nx, ny, levels], [[top, _], [left, _]], mut largest) = (u.shape(), domain.walls(), T::ZERO);
    batch! { device = device, hide_communication(domain, v), {
        for i in 1..nx - 1 { for j in 1..ny - 1 { for k in 1..levels {
            v[[i, j, k]] = v[[i, j, k - 1]] + u[[i - 1, j, k]] - u[[i, j + 1, k]];
            largest = largest.max(v[[i, j, k]]);
        } } }
        for i in 0..nx { for k in 0..levels { v[[i, 0, k]] = v[[i, 1, k]]; v[[i, ny - 1, k]] = v[[i, ny - 2, k]]; } }
        if top { for j in 0..ny { for k in 0..levels { v[[0, j, k]] = -v[[1, j, k]]; } } }
        if top && left { v[[0, 0, 0]] += v[[3, 3, 1]]; }
    } }?;
    domain.all_reduce(largest, T::max)
}

#[test]
fn walls_in_a_hidden_block_equal_the_plain_block_and_then_an_update() {
    for (ranks, periodic) in
        [([1, 1], [false, true]), ([2, 2], [false; 2]), ([3, 1], [false; 2]), ([2, 1], [true; 2])]
    {
        on_ranks(ranks[0] * ranks[1], |device, transport| {
            let mut domain = Domain::new(transport, Layout::local([8, 7]).periodic(periodic).ranks(ranks))?;
            let (shape @ [nx, ny, levels], [[top, _], [left, _]]) = ([8, 7, 3], domain.walls());
            let (u, mut largest) = (initial(domain.rank(), nx * ny * levels), 0.0_f32);
            let (mut v, at) = (u.clone(), |i: usize, j: usize, k: usize| (i * ny + j) * levels + k);
            for (i, j, k) in batch::grid((1..nx - 1, 1..ny - 1, 1..levels)) {
                v[at(i, j, k)] = v[at(i, j, k - 1)] + u[at(i - 1, j, k)] - u[at(i, j + 1, k)];
                largest = largest.max(v[at(i, j, k)]);
            }
            for (i, k) in batch::grid((0..nx, 0..levels)) {
                (v[at(i, 0, k)], v[at(i, ny - 1, k)]) = (v[at(i, 1, k)], v[at(i, ny - 2, k)]);
            }
            for (j, k) in batch::grid((0..if top { ny } else { 0 }, 0..levels)) {
                v[at(0, j, k)] = -v[at(1, j, k)];
            }
            v[0] += if top && left { v[at(3, 3, 1)] } else { 0.0 };
            domain.update(shaped(&mut v, shape))?;

            let (du, mut dv) = (device.upload_shaped(&u, shape)?, device.upload_shaped(&u, shape)?);
            assert_eq!(smooth(device, &mut domain, &du, &mut dv)?, domain.all_reduce(largest, f32::max)?);
            assert_eq!(dv.download()?, v);
            assert_eq!(domain.gather(&dv)?, domain.gather(&shaped(&v, shape))?);
            Ok(())
        });
    }
}

#[test]
fn slices_of_arrays_and_plain_structs_share_an_exchange() {
    #[derive(Clone, Copy, Debug, PartialEq, Plain)]
    struct Parcel {
        is_wet: bool,
        wind: [f32; 2],
        turns: (isize, i32),
    }

    let parcel = |&x: &f32| Parcel { is_wet: x > 0.0, wind: [x, -x], turns: (x as isize, -x as i32) };
    for ranks in [1, 2, 4] {
        on_ranks(ranks, |device, transport| {
            let mut domain = Domain::new(transport, Layout::local([5, 6]).periodic([true; 2]))?;
            let mut host: Vec<_> = (0..3).map(|tracer| initial(domain.rank() + 4 * tracer, 30)).collect();
            let mut tracers = [device.upload(&host[0])?, device.upload(&host[1])?];
            let mut parcels = device.upload_shaped(&Vec::from_iter(host[2].iter().map(parcel)), [5, 6])?;
            domain.update((&mut tracers[..], &mut host, &mut parcels))?;
            assert_eq!([tracers[0].download()?, tracers[1].download()?], host[..2]);
            assert_eq!(parcels.download()?, Vec::from_iter(host[2].iter().map(parcel)));
            let expected = domain.gather(&host[2])?.map(|whole| whole.iter().map(parcel).collect());
            assert_eq!(domain.gather(&parcels)?, expected);
            Ok(())
        });
    }
}

#[test]
fn short_and_long_integers_travel_as_they_do_from_a_vec() {
    on_ranks(2, |device, transport| {
        let mut domain = Domain::new(transport, Layout::local([5]).periodic([true]))?;
        let cell = |k: usize| ((k + 9 * domain.rank()) as u8, (-(k as i16), -1_i64 << (k + 40)));
        let mut host: [_; 5] = std::array::from_fn(cell);
        let mut array = device.upload(&host)?;
        domain.update(&mut host[..])?;
        let mut mixed = array.download()?;
        if domain.rank() == 0 {
            domain.update(&mut array)?;
            mixed = array.download()?;
        } else {
            domain.update(&mut mixed)?;
        }
        assert_eq!(mixed, host);
        Ok(())
    });
}

#[test]
fn a_kernel_knows_its_global_index_and_what_it_owns() {
    on_ranks(4, |device, transport| {
        let mut domain =
            Domain::new(transport, Layout::global([9, 11]).periodic([true, false]).ranks([2, 2]))?;
        let [nx, ny] = domain.local_shape();
        let (mut labels, mut sum) = (device.zeros::<u32, 2>([nx, ny])?, 0);
        batch! { device = device, for i in 0..nx { for j in 0..ny {
            let [row, column] = domain.global_index([i, j]);
            labels[[i, j]] = (row * 11 + column) as u32;
        } } }?;
        let label =
            |cell| domain.global_index([cell / ny, cell % ny]).into_iter().fold(0, |a, b| a * 11 + b as u32);
        assert_eq!(labels.download()?, Vec::from_iter((0..nx * ny).map(label)));
        let (owned, [rows, columns]) = (domain.owned(&labels)?, domain.owned(&labels)?);
        batch! { device = device, for i in owned[0].clone() { for j in owned[1].clone() { sum += labels[[i, j]]; } } }?;
        batch! { device = device, for (i, j) in batch::grid((rows, columns)) { sum += labels[[i, j]]; } }?;
        assert_eq!(domain.all_reduce(sum, |a, b| a + b)?, 98 * 99);
        Ok(())
    });
}

/// The waits, the uploads and the allocations of one warm step with three velocities, on each rank.
fn cost_of_a_step(ranks: [usize; 3]) -> Vec<Result<[usize; 3], Error>> {
    InProcess::run(ranks.iter().product(), |transport| {
        let (device, log) = crate::mock::mock();
        let mut domain = Domain::new(transport, Layout::local([8; 3]).periodic([true; 3]).ranks(ranks))?;
        let [p, mut vx, mut vy, mut vz] =
            [[8; 3], [9, 8, 8], [8, 9, 8], [8, 8, 9]].map(|shape| device.zeros::<f32, 3>(shape).unwrap());
        let mut step = || {
            let allocated = log.allocations();
            batch! { device = &device, hide_communication(domain, vx, vy, vz), {
                for (i, j, k) in batch::grid((1..7, 1..7, 1..7)) {
                    vx[[i, j, k]] -= p[[i - 1, j, k]];
                    vy[[i, j, k]] -= p[[i, j - 1, k]];
                    vz[[i, j, k]] -= p[[i, j, k - 1]];
                }
                for (i, j) in batch::grid((0..8, 0..8)) { vx[[i, j, 0]] = vx[[i, j, 1]]; }
            } }?;
            let commands = log.take();
            let count = |name| commands.iter().filter(|command| *command == name).count();
            Ok([count("wait"), count("write"), log.allocations() - allocated])
        };
        assert!(step()?[2] > 0, "the first step allocates its buffers");
        step()
    })
}

#[test]
fn a_step_on_eight_ranks_is_one_transfer_each_way_and_allocates_nothing() {
    assert_eq!(cost_of_a_step([2; 3]), vec![Ok([1, 1, 0]); 8]);
}

#[test]
fn a_rank_that_is_its_own_neighbour_keeps_its_cells_on_the_device() {
    assert_eq!(cost_of_a_step([1; 3]), [Ok([0; 3])]);
}
