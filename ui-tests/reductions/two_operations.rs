use batch::batch;

fn two_operations(x: &[f64], mut value: f64) -> f64 {
    batch!(for v in x { value *= 0.5; value += v; });
    value
}

fn main() {}
