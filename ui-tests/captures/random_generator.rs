use batch::batch;

struct Generator(u32);

impl Generator {
    fn next_u32(&mut self) -> u32 { self.0 += 1; self.0 }
}

fn random_generator(y: &mut [u32], mut rng: Generator) {
    batch!(for i in 0..8 { y[i] = rng.next_u32(); });
}

fn main() {}
