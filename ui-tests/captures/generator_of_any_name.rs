use batch::batch;

struct Dice(u32);

impl Dice {
    fn roll(&mut self) -> u32 { self.0 += 1; self.0 }
}

fn generator_of_any_name(y: &mut [u32], dice: &mut Dice) {
    batch!(for i in 0..8 { y[i] = dice.roll() + dice.roll(); });
}

fn main() {}
