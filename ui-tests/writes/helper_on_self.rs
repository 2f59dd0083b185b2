struct Bodies {
    position: Vec<f64>,
    velocity: Vec<f64>,
}

impl Bodies {
    fn force(&self, i: usize) -> f64 { -self.position[i] }

    fn kick(&mut self) {
        batch::batch!(for i in 0..8 { self.velocity[i] += self.force(i); });
    }
}

fn main() {}
