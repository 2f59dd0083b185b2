use batch::batch;

fn running_sum_in_a_macro(y: &mut [f64], mut sum: f64) {
    macro_rules! current { () => { sum }; }
    batch!(for i in 0..8 { sum += 1.0; y[i] = current!(); });
}

fn main() {}
