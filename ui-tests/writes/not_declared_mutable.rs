use batch::batch;

fn main() {
    let y = vec![0.0; 8];
    batch!(for i in 0..8 { y[i] = 1.0; });
}
