use batch::batch;

fn question_on_a_number(x: &[f64], mut sum: f64) -> Option<f64> {
    batch!(for i in 0..8 { sum += x[i]?; });
    Some(sum)
}

fn main() {}
