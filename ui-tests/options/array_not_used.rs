use batch::batch;

fn array_not_used(y: &mut [f64], z: &mut [f64]) {
    z[0] = 0.0;
    batch!(scatter(z), for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
