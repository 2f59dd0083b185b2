use batch::batch;

fn main() {
    let mut y = [0; 8];
    batch!(minbatch = 4, for i in 0..8 { y[i] = i; });
}
