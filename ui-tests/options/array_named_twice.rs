use batch::batch;

fn array_named_twice(y: &mut [f64]) {
    batch!(scatter(y), accumulate(y), for i in 0..8 { y[i] += 1.0; });
}

fn main() {}
