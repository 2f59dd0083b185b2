use batch::batch;

fn two_ranks(a: &mut ndarray::Array2<f64>, corner: [usize; 2]) {
    batch!(for i in 1..8 { a[[i, 0]] = a[corner]; });
}

fn main() {}
