use batch::batch;

fn reduce_without_combine(x: &[f64], mut sum: f64) -> f64 {
    batch!(reduce(sum, 0.0), for v in x { sum += v; });
    sum
}

fn main() {}
