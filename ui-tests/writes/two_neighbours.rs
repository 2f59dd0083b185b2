use batch::batch;

fn two_neighbours(force: &mut [f64], x: &[f64]) {
    batch!(for i in 0..8 { force[i] += x[i]; force[i + 1] -= x[i]; });
}

fn main() {}
