use batch::broadcast;

fn main() {
    let fit = [1.0f64; 3];
    let _ = broadcast!(fit.len());
}
