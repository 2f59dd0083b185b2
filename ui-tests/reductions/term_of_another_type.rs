use batch::batch;

fn term_of_another_type(x: &[f32], mut sum: f64) -> f64 {
    batch!(for i in 0..8 { sum += x[i]; });
    sum
}

fn main() {}
