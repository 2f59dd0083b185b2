use batch::batch;

fn misspelt_variable(y: &mut [f64], scale: f64) {
    batch!(for i in 0..8 { y[i] = scael * scale; });
}

fn main() {}
