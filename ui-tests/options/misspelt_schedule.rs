use batch::batch;

fn misspelt_schedule(y: &mut [f64]) {
    batch!(schedule = dinamic, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
