use batch::batch;

fn neighbour(u: &mut [f64]) {
    batch!(for i in 1..8 { u[i] = 0.5 * u[i - 1]; });
}

fn main() {}
