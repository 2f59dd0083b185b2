use batch::batch;

fn not_a_place(y: &mut [f64]) {
    batch!(scatter(y.len()), for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
