//! A seeded stream of choices, the same on every platform.

pub struct Random(u64);

impl Random {
    /// Near seeds, and one seed under two names, give unrelated streams.
    pub fn new(seed: u64, name: &str) -> Self {
        let stir = |state: u64, byte: u8| {
            let product = (state ^ u64::from(byte)).wrapping_mul(0x2545_f491_4f6c_dd1d);
            product ^ product >> 29
        };
        Self(name.bytes().fold(seed, stir))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
