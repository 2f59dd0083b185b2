//! Seeded random expressions, which `random_cases.py` prints.

#![allow(unused_parens, unused_variables, clippy::all)]

use batch::batch;
use batch::device::{Device, Real, function};

use crate::support::{Outcome, on_each_device, on_each_with_f64, quarters};

type Inputs<T> = (i32, i32, u32, u32, T, T, usize, bool);

fn inputs<T: Real>() -> Vec<Inputs<T>> {
    let (floats, edges) = (quarters(257), [0, 1, -1, 2, -64, i32::MAX, i32::MIN]);
    let mixed = |k: usize| {
        if k % 3 == 0 { edges[k / 3 % 7] } else { (k as i32).wrapping_mul(-1_640_531_527) >> (k % 29) }
    };
    let float = |k: usize| T::from_f32(floats[k]);
    let row = |k| {
        (
            mixed(k),
            mixed(k / 5),
            mixed(k + 1) as u32,
            mixed(k / 2) as u32,
            float(k),
            float(k / 3),
            k % 40,
            k % 2 == 0,
        )
    };
    (0..257).map(row).collect()
}

macro_rules! cases {
    ($names:tt $($name:ident: $ty:ty [$($case:expr,)*])*) => {$(
        #[test]
        fn $name() {
            #[function]
            fn evaluate<T: Real>($names: Inputs<T>) -> [$ty; 20] {
                [$($case),*]
            }

            fn compare<T: Real>(device: &Device) -> Outcome {
                let host = inputs::<T>();
                let (rows, mut results) = (device.upload(&host)?, device.zeros::<[$ty; 20], 1>([host.len()])?);
                batch!(device = device, for i in 0..rows.len() { results[i] = evaluate(rows[i]); })?;
                for (row, got) in host.into_iter().zip(results.download()?) {
                    for ((got, expected), case) in got.into_iter().zip(evaluate(row)).zip([$(stringify!($case)),*]) {
                        assert_eq!(got, expected, "{case} at {row:?}");
                    }
                }
                Ok(())
            }

            on_each_device(compare::<f32>);
            on_each_with_f64(compare::<f64>);
        }
    )*};
}

include!("random_cases.rs");
