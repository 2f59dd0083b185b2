use batch::batch;

fn move_closure(x: &[f64], mut sum: f64) -> f64 {
    batch!(for pair in x.chunks(2) { pair.iter().for_each(move |v| sum += v); });
    sum
}

fn main() {}
