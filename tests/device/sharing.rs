//! `accumulate`, `scatter`, and writes that no proof keeps apart.

use batch::ErrorKind::{Conflict, Unsupported};
use batch::batch;
use batch::device::{Plain, function};

use crate::support::{assert_fails, assert_same, on_each_device, on_each_with_f64, quarters};

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Bin {
    count: usize,
    weight: u64,
    mass: [f32; 2],
    peak: f32,
    balance: i32,
    least: i16,
    seen: u32,
}

#[test]
fn every_update_of_an_accumulated_array_arrives() {
    let host = quarters(3000);
    let cell_of = |p: usize| p * 7 % 5;
    let mut expected = [Bin { count: 1, ..Bin::default() }; 5];
    let start = expected;
    for (p, &x) in host.iter().enumerate() {
        let bin = &mut expected[cell_of(p)];
        (bin.count, bin.weight, bin.balance) =
            (bin.count + 1, bin.weight + 0xf000_0001, bin.balance - p as i32);
        (bin.peak, bin.least, bin.seen) =
            (bin.peak.max(x), bin.least.min(x as i16), bin.seen | 1 << (p % 30));
        bin.mass[p % 2] += x;
    }
    on_each_device(|device| {
        let (x, mut bins) = (device.upload(&host)?, device.upload(&start)?);
        batch!(
            device = device,
            accumulate(bins),
            for p in 0..3000 {
                let k = p * 7 % 5;
                bins[k].count += 1;
                bins[k].weight += 0xf000_0001;
                bins[k].mass[p % 2] += x[p];
                bins[k].peak = bins[k].peak.max(x[p]);
                bins[k].balance -= p as i32;
                bins[k].least = bins[k].least.min(x[p] as i16);
                bins[k].seen |= 1 << (p % 30);
            }
        )?;
        assert_eq!(bins.download()?, expected);
        Ok(())
    });
}

#[function]
fn take_turn(turns: &mut usize) -> usize {
    *turns += 1;
    *turns - 1
}

#[test]
fn an_index_that_changes_within_its_update_is_a_conflict() {
    on_each_device(|device| {
        let mut y = device.upload(&[0, 50, 0])?;
        let by_itself = batch! { device = device, accumulate(y), for i in 0..4 {
            let mut k = 0;
            let mut next = || take_turn(&mut k);
            y[next()] = y[next()].max(i);
        } };
        let by_a_term = batch! { device = device, accumulate(y), for _ in 0..4 {
            let mut k = 1;
            y[k] = y[k] + take_turn(&mut k) as i32;
        } };
        for outcome in [by_itself, by_a_term] {
            assert!(!format!("{outcome:?}").contains("ordered"), "{outcome:?}");
            assert_fails(outcome, Conflict, "`y`: the index changed between the read and the write");
        }
        Ok(())
    });
}

#[test]
fn an_index_with_an_effect_is_evaluated_as_in_the_plain_loop() {
    on_each_device(|device| {
        let (mut y, mut turns) = (device.zeros::<usize, 1>([2])?, device.zeros::<usize, 1>([4])?);
        batch! { device = device, accumulate(y), for i in 0..4 {
            let mut k = 0;
            let mut next = || take_turn(&mut k);
            y[next() / 9] = y[next() / 9] + next() + 10 + 100;
            turns[i] = k;
        } }?;
        assert_eq!((y.download()?, turns.download()?), (vec![444, 0], vec![3; 4]));
        Ok(())
    });
}

#[test]
fn doubles_accumulate_except_in_wgsl() {
    on_each_with_f64(|device| {
        let mut grid = device.zeros::<f64, 2>([2, 2])?;
        let outcome = batch!(
            device = device,
            accumulate(grid),
            for i in 0..30 {
                for j in 0..10 {
                    grid[[i % 2, j % 2]] += 0.5;
                }
            }
        );
        if outcome.is_err() && !device.name().contains("CUDA") && device.name().contains(" on ") {
            assert_fails(outcome, Unsupported, "64-bit atomics");
        } else {
            assert_eq!(outcome.and_then(|()| grid.download())?, [37.5; 4]);
        }
        Ok(())
    });
}

#[test]
fn a_scatter_may_use_what_no_other_iteration_writes() {
    on_each_device(|device| {
        let (to, mut y) =
            (device.upload(&Vec::from_iter((0..600).map(|i| i * 7 % 600)))?, device.upload(&[3; 601])?);
        for _ in 0..2 {
            batch!(
                device = device,
                scatter(y),
                for i in (0..600).rev() {
                    for _ in 0..2 {
                        y[to[i]] += y[600] * i;
                    }
                }
            )?;
        }
        let y = y.download()?;
        assert!((0..600).all(|i| y[i * 7 % 600] == 3 + 12 * i));
        Ok(())
    });
}

#[test]
fn a_scatter_names_its_conflict() {
    on_each_device(|device| {
        let (twice, once) = (device.upload(&[2_usize, 0, 2])?, device.upload(&[2_usize, 0, 1])?);
        let mut y = device.zeros::<f32, 1>([3])?;
        assert_fails(
            batch!(
                device = device,
                scatter(y),
                for i in 0..3 {
                    y[twice[i]] = 1.0;
                }
            ),
            Conflict,
            "`y`",
        );
        assert_fails(
            batch!(
                device = device,
                scatter(y),
                for i in 0..3 {
                    y[once[i]] = y[1];
                }
            ),
            Conflict,
            "`y`",
        );
        Ok(())
    });
}

#[test]
fn without_a_proof_each_access_is_checked() {
    on_each_device(|device| {
        let k = 2;
        assert_same!(
            device,
            [y = [5, 6, 7, 8]],
            for i in 0..4 {
                if i != k {
                    y[i] -= y[k];
                }
            }
        );
        assert_same!(
            device,
            [starts = [0_usize, 2, 2, 5], y = [0; 5]],
            for i in 0..3 {
                for at in starts[i]..starts[i + 1] {
                    y[at] = i + at;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn without_a_proof_a_conflict_is_found() {
    on_each_device(|device| {
        let (mut y, mut grid, w) = (device.zeros::<i32, 1>([99])?, device.zeros::<i32, 2>([9, 9])?, 3);
        assert_fails(batch! { device = device, for i in w..9 { y[i] = y[i - w]; } }, Conflict, "`y`");
        assert_fails(batch! { device = device, for i in 0..9 { y[i] = y[4]; } }, Conflict, "`y`");
        let overlapping = batch! { device = device, for i in 0..9 { for j in 0..4 { y[i * w + j] = 1; } } };
        assert_fails(overlapping, Conflict, "`y`");
        assert_fails(batch! { device = device, for i in 0..9 { y[i * (w - 3)] = 1; } }, Conflict, "`y`");
        let transpose =
            batch! { device = device, for i in 0..9 { for j in 0..9 { grid[[i, j]] = grid[[j, i]]; } } };
        assert_fails(transpose, Conflict, "`grid`");
        Ok(())
    });
}

#[test]
fn a_conflict_advises_only_what_a_device_takes() {
    on_each_device(|device| {
        let (mut y, w) = (device.zeros::<i32, 1>([9])?, 3);
        let errors = [
            batch! { device = device, for i in w..9 { y[i] = y[i - w]; } },
            batch! { device = device, scatter(y), for i in 0..9 { y[i % w] = 1; } },
        ];
        for error in errors.map(|outcome| outcome.unwrap_err().to_string()) {
            assert!(error.contains("`accumulate`") && !error.contains("ordered"), "{error}");
        }
        Ok(())
    });
}
