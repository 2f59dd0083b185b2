use batch::broadcast;

fn main() {
    let (x, y) = (vec![1.0f64; 4], vec![0.0f64; 4]);
    broadcast!(y = x);
}
