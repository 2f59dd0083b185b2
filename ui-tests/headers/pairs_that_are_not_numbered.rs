use batch::batch;

fn pairs_that_are_not_numbered(y: &mut [f64], pairs: Vec<(usize, f64)>) {
    batch!(for (i, v) in pairs { y[i] = v; });
}

fn main() {}
