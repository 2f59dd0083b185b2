//! The solver's answers on small random loops, against enumeration.

mod accesses;
mod footprints;

/// A seeded source of small numbers.
struct Random(u64);

impl Random {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (self.0 >> 33) as i64 % (high - low + 1)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() as i64 - 1) as usize]
    }

    fn one_in(&mut self, count: i64) -> bool {
        self.between(1, count) == 1
    }
}

/// Every way to take one value from each list.
fn combinations<const N: usize>(lists: [Vec<i64>; N]) -> Vec<[i64; N]> {
    let mut all = vec![[0; N]];
    for (at, list) in lists.iter().enumerate() {
        let with = |mut values: [i64; N], value| {
            values[at] = value;
            values
        };
        all = all.iter().flat_map(|&values| list.iter().map(move |&value| with(values, value))).collect();
    }
    all
}

fn dot<const N: usize>(a: &[i64; N], b: &[i64; N]) -> i64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
