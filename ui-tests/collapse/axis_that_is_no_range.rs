use batch::batch;

fn axis_that_is_no_range(x: &[f64], mut sum: f64) -> f64 {
    batch!(collapse = 2, for _ in 0..8 { for v in x { sum += v; } });
    sum
}

fn main() {}
