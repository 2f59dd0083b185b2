//! Integers of 8, 16 and 64 bits, and casts that saturate.

use batch::ErrorKind::Check;
use batch::device::function;
use batch::{batch, broadcast};

use crate::support::{assert_fails, assert_same, on_each_device, on_each_gpu};

const PATTERNS: [u64; 12] = [
    0,
    1,
    7,
    0x80,
    0xff,
    0x8000,
    0xffff_ffff,
    0x1_0000_0100,
    0x100_0001_0000_0001,
    0x9e37_79b9_7f4a_7c15,
    1 << 63,
    u64::MAX,
];
const FLOATS: [f32; 8] = [0.9, -1.5, 200.7, -40000.0, 6.1e12, -9.3e18, 1e30, f32::NAN];

macro_rules! agree {
    ($($name:ident: $ty:ident,)*) => {$(
        #[test]
        fn $name() {
            type Results = ([$ty; 16], [bool; 4], (u8, i16, i32, u64, i64, f32));
            #[function]
            fn all(a: $ty, b: $ty, x: f32) -> Results {
                let (n, divisor) = (b as u32 % $ty::BITS, if b == 0 || b == !0 { 3 } else { b });
                let numbers = [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a / divisor, a % divisor, !a ^ (b & 77),
                    a << n, a >> n as u64, a.min(b), a.saturating_add(b), a.saturating_sub(b), a.abs_diff(b) as $ty,
                    a.rotate_left(n), a.rotate_right(n), (a % 4).pow(n % 5), x as $ty,
                ];
                (numbers, [a < b, a >= b, a == b, a != b], (a as u8, a as i16, a as i32, a as u64, a as i64, a as f32))
            }
            let case = |k: usize| (PATTERNS[k / 12] as $ty, PATTERNS[k % 12] as $ty, FLOATS[k % 8]);
            let cases = Vec::from_iter((0..144).map(case));
            on_each_device(|device| {
                let (given, mut got) = (device.upload(&cases)?, device.zeros::<Results, 1>([cases.len()])?);
                broadcast!(device = device, got = all(given.0, given.1, given.2))?;
                for (&(a, b, x), got) in cases.iter().zip(got.download()?) {
                    assert_eq!(got, all(a, b, x), "{a}, {b}, {x}");
                }
                Ok(())
            });
        }
    )*};
}

agree! { bytes: u8, signed_bytes: i8, shorts: u16, signed_shorts: i16, longs: u64, signed_longs: i64, }

#[test]
fn long_counters_index_and_reduce() {
    on_each_device(|device| {
        let (mut y, seed, mut sum, mut least, mut bits) =
            (device.zeros::<i64, 1>([600])?, 1_u64 << 40, 5_u64, 0_i64, 0_u8);
        batch!(
            device = device,
            for i in 0..600_u64 {
                for k in -2..1_i64 {
                    y[(599 - i) as usize] += k * i as i64;
                }
                sum += seed + i;
                least = least.min(-((seed * i) as i64));
                bits ^= (i * i) as u8;
            }
        )?;
        let expected = (0..600_u64).fold(0, |bits, i| bits ^ (i * i) as u8);
        assert_eq!(
            (y.download()?[0], sum, least, bits),
            (-3 * 599, 5 + 600 * seed + 179_700, -599 << 40, expected)
        );
        Ok(())
    });
}

#[test]
fn a_saturated_cast_is_an_error_only_where_it_shows() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = [9.96921e36_f32, 3.5, -1e20, f32::NAN], y = [(0, 0, false); 4]],
            for i in 0..4 {
                let cell = x[i] as usize;
                y[i] = (cell.max(1).min(9), (x[i] as isize).clamp(-5, 5), cell < 7);
            }
        );
        Ok(())
    });
    on_each_gpu(|device| {
        let (x, mut y, long) = (device.upload(&[1e20_f32])?, device.zeros::<usize, 1>([1])?, 1_u64 << 32);
        assert_fails(broadcast!(device = device, y = (x as usize).max(9)), Check, "32 bits");
        assert_fails(broadcast!(device = device, y = long as usize), Check, "32 bits");
        Ok(())
    });
}
