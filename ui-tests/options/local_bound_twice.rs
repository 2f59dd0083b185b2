use batch::batch;

fn local_bound_twice(y: &mut [f64]) {
    batch!(local(work = 0.0, work = 1.0), for i in 0..8 { y[i] = work; });
}

fn main() {}
