use batch::broadcast;

fn main() {
    let x = vec![1.0f64; 4];
    let _ = broadcast!(std::rc::Rc::new(x));
}
