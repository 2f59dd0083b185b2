use batch::batch;

macro_rules! stop_if { ($test:expr) => { if $test { break; } }; }

fn break_in_a_macro(x: &[f64], mut sum: f64) -> f64 {
    batch!(for v in x { stop_if!(*v < 0.0); sum += v; });
    sum
}

fn main() {}
