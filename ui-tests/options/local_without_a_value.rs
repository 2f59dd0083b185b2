use batch::batch;

fn local_without_a_value(y: &mut [f64], mut work: [f64; 2]) {
    batch!(local(work), for i in 0..8 { work[0] = 1.0; y[i] = work[0]; });
}

fn main() {}
