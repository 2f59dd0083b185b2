use batch::batch;

fn from_openmp(x: &[f64], mut sum: f64) -> f64 {
    batch!(reduction(sum), for v in x { sum += v; });
    sum
}

fn main() {}
