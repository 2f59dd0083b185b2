use batch::batch;

trait Degrees {
    fn wrapping_add(self, other: Self) -> Self;
}

impl Degrees for f64 {
    fn wrapping_add(self, other: f64) -> f64 {
        (self + other) % 360.0
    }
}

fn main() {
    let mut heading = 0f64;
    batch!(for turn in [200.0, 300.0] { heading = heading.wrapping_add(turn); });
}
