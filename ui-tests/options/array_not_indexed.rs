use batch::batch;

fn array_not_indexed(y: &mut [f64], z: &mut [f64]) {
    batch!(scatter(z), for i in 0..8 { y[i] = z.len() as f64; });
}

fn main() {}
