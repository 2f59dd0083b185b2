use batch::batch;

fn two_loops(y: &mut [f64]) {
    batch! {
        for i in 0..8 { y[i] = 0.0; }
        for i in 0..8 { y[i] += 1.0; }
    }
}

fn main() {}
