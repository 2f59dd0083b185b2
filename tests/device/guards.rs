//! A condition removes the checks that it keeps from failing, and no other.

use batch::ErrorKind::Check;
use batch::batch;
use batch::device::function;

use crate::support::{assert_fails, assert_same, on_each_device, quarters};

#[function]
fn left_of(i: usize, n: usize) -> usize {
    if i == 0 { n - 1 } else { i - 1 }
}

macro_rules! guarded {
    ($run:ident, $device:expr) => {
        let n = 9_usize;
        $run! { $device, [x = quarters(9), y = [0.0_f32; 9]], for i in 0..n {
            if i > 0 { y[i] += x[i - 1]; }
            if i + 1 < n { y[i] += 2.0 * x[i + 1]; }
            if i >= 2 && i + 2 < n { y[i] += x[i - 2] * x[i + 2]; }
            if !(i < 1) & (i != n - 1) { y[i] -= x[i - 1] * x[i + 1]; }
            y[i] += if i == 0 || i == n - 1 { 0.5 } else { x[i - 1] - x[i + 1] };
            y[i] += x[left_of(i, n)];
            for k in 0..3 {
                if i + k < n { y[i] += x[i + k]; }
                let j = i as i32 - k as i32;
                if j >= 0 { y[i] += x[j as usize]; }
            }
            if i > n { y[i] = x[i + 100]; }
            if i < 3 { continue; }
            y[i] += x[i - 3];
        } }
    };
}

#[test]
fn guarded_accesses_give_the_plain_result() {
    on_each_device(|device| {
        guarded!(assert_same, device);
        Ok(())
    });
}

#[test]
fn guarded_accesses_are_not_waited_for() -> crate::support::Outcome {
    let (device, log) = crate::mock::mock();
    macro_rules! launch {
        ($device:expr, [$x:ident = $read:expr, $y:ident = $written:expr], $($code:tt)*) => {
            let ($x, mut $y) = ($device.upload(&$read)?, $device.upload(&$written)?);
            log.take();
            batch!(device = $device, $($code)*)?;
        };
    }
    guarded!(launch, &device);
    assert_eq!(log.take(), ["compile", "[1, 1, 1] of [256, 1, 1]"]);
    Ok(())
}

#[test]
#[allow(clippy::int_plus_one, clippy::collapsible_if)]
fn a_guard_that_falls_short_keeps_its_check() {
    on_each_device(|device| {
        let (x, mut y, n) = (device.zeros::<i32, 1>([9])?, device.zeros::<i32, 1>([9])?, 9_usize);
        macro_rules! each_fails {
            ($i:ident: $($body:block)*) => {$(
                assert_fails(batch! { device = device, for $i in 0..n $body }, Check, "index is 9");
            )*};
        }
        each_fails! { i:
            { if i + 1 <= n { y[i] = x[i + 1]; } }
            { if i != 7 { y[i] = x[i + 1]; } }
            { if i < 8 || i > 2 { y[i] = x[i + 1]; } }
            { if i < 8 && x[i] == 0 { y[i] = 1; } else { y[i] = x[i + 1]; } }
            { if i < 8 { y[i] = x[i + 1]; } y[i] += x[i + 1]; }
            { if i == 8 { if x[i] != 0 { continue; } } y[i] = x[i + 1]; }
            { for k in 0..2 { if i == 8 { break; } y[i] = k; } y[i] += x[i + 1]; }
            { let mut j = i; if j < 8 { j += 1; y[i] = x[j + 1]; } }
            { if (i as u32).wrapping_add(u32::MAX - 7) < 1 { y[i] = x[i + 1]; } }
            { for k in 0..2 { if i + k < n { y[i] = x[i + 2 * k]; } } }
            { y[i] = x[if i < 4 { i } else { i + 1 }]; }
        }
        Ok(())
    });
}

/// What is kept from one launch must not serve one with other integers, shapes or ranges.
#[test]
fn a_proof_is_not_reused_where_it_does_not_hold() {
    on_each_device(|device| {
        let mut y = device.zeros::<f32, 1>([4])?;
        for (len, end, shift, on, scale) in [
            (5, 4, 1, true, 1.0),
            (5, 4, 1, true, 2.0),
            (4, 4, 1, true, 1.0),
            (5, 4, 2, true, 1.0),
            (5, 3, 2, true, 3.0),
            (5, 4, 2, false, 1.0),
            (5, 4, 2, true, 1.0),
            (5, 4, 1, true, 4.0),
        ] {
            let x = device.upload(&vec![1.0_f32; len])?;
            match batch! { device = device, for i in 0..end { y[i] = if on { scale * x[i + shift] } else { scale }; } }
            {
                outcome if on && end + shift > len => assert_fails(outcome, Check, "out of bounds"),
                outcome => assert_eq!(outcome.and_then(|()| y.download())?[..end], vec![scale; end]),
            }
        }
        Ok(())
    });
}

#[test]
fn a_value_that_no_proof_reads_is_still_passed_and_must_still_fit() {
    crate::support::on_each_gpu(|device| {
        let mut y = device.zeros::<usize, 1>([1])?;
        for step in [3_usize, 4, 1 << 62, 1 << 32, 5] {
            match batch! { device = device, for i in 0..1 { y[i] = step; } } {
                Ok(()) => assert_eq!(y.download()?, [step]),
                error => assert_fails(error, batch::ErrorKind::Limit, &format!("`step` holds {step}")),
            }
        }
        Ok(())
    });
}

#[test]
fn a_guard_on_a_long_or_a_short_integer_proves_nothing_false() {
    on_each_device(|device| {
        let (x, mut y) = (device.zeros::<i32, 1>([9])?, device.zeros::<i32, 1>([9])?);
        let (longs, table) = (device.upload(&[1_u64 << 40; 9])?, [0; 100]);
        macro_rules! each_fails {
            ($i:ident: $($body:block)*) => {$(
                assert_fails(batch! { device = device, for $i in 0..9_usize $body }, Check, "index is ");
            )*};
        }
        each_fails! { i:
            { if longs[i] > u32::MAX as u64 { y[i] = x[i + 1]; } }
            { if (i as u64) << 32 > 7 << 32 { y[i] = x[i + 1]; } }
            { if (i as u8).wrapping_add(248) < 1 { y[i] = x[i + 1]; } }
            { y[i] = x[(longs[i] >> 36) as usize]; }
            { y[i] = x[(i as u8).wrapping_sub(1) as usize]; }
            { y[i] = x[if i < 8 { i as u64 } else { longs[i] / (1 << 36) } as usize]; }
            { if i < 9 { y[i] = table[i + 92]; } }
            { match i { 0..8 => y[i] = 1, _ => y[i] = x[i + 1] } }
        }
        Ok(())
    });
}

#[test]
fn a_plan_serves_no_other_long_or_short_integers_and_no_old_table() {
    on_each_device(|device| {
        let (x, mut y) = (device.upload(&[0, 1, 2, 3, 4])?, device.zeros::<i32, 1>([4])?);
        for (long, short, base) in
            [(0_u64, 1_u8, 0), (0, 1, 7), (0, 2, 7), (1 << 40, 0, 7), (1 << 41, 0, 7), (1 << 62, 0, 7)]
        {
            let (table, shift) = ([base; 100], (long >> 40) as i32 + i32::from(short));
            let outcome = batch! { device = device, for i in 0..4 {
                y[i] = table[i] + x[i + (long >> 40) as usize + short as usize];
            } };
            match shift {
                0..2 => {
                    assert_eq!(outcome.and_then(|()| y.download())?, [0, 1, 2, 3].map(|k| base + k + shift))
                }
                _ => assert_fails(outcome, Check, "out of bounds"),
            }
        }
        Ok(())
    });
}

#[test]
fn one_loop_goes_back_and_forth_between_a_proof_and_claims() {
    on_each_device(|device| {
        for (from, on) in [(4, true), (1, true), (4, true), (1, false), (1, true), (1, false)] {
            let mut y = device.upload(&[0, 1, 2, 3, 4, 5, 6, 7])?;
            match batch! { device = device, for i in 0..4 { if on { y[i] = y[i + from]; } } } {
                outcome if on && from == 1 => assert_fails(outcome, batch::ErrorKind::Conflict, "`y`"),
                outcome => assert_eq!(outcome.and_then(|()| y.download())?[3], if on { 7 } else { 3 }),
            }
        }
        Ok(())
    });
}
