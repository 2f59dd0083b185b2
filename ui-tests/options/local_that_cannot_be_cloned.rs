use batch::batch;

struct Work([f64; 2]);

fn local_that_cannot_be_cloned(y: &mut [f64], mut work: Work) {
    batch!(local(work), for i in 0..8 { work.0[0] = 1.0; y[i] = work.0[0]; });
}

fn main() {}
