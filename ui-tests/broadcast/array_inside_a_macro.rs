use batch::broadcast;

macro_rules! size {
    (of $value:ident) => { size_of_val(&$value) };
}

fn main() {
    let x = vec![1usize; 3];
    let _ = broadcast!(x + size!(of x));
}
