//! Device arrays in a domain, against `Vec`s in the same domain.

use batch::device::{Array, Device};
use batch::halo::{Domain, InProcess, Layout, shaped};
use batch::{ErrorKind, batch};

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
fn an_array_with_other_axes_than_the_grid() -> Outcome {
    let mut domain = Domain::new(InProcess::single(), Layout::local([4, 4]))?;
    let mut cube = Device::cpu().zeros::<f32, 3>([4, 4, 1])?;
    assert_fails(domain.update(&mut cube), ErrorKind::Shape, "give it 2 axes");
    Ok(())
}
