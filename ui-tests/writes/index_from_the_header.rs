use batch::batch;

fn index_from_the_header(y: &mut [f64], chosen: Vec<usize>) {
    batch!(for i in chosen { y[i] = 0.0; });
}

fn main() {}
