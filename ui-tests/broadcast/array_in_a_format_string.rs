use batch::broadcast;

macro_rules! label {
    ($text:literal) => { format!($text) };
}

fn main() {
    let (x, unit) = (vec![1.0; 3], "m");
    let _ = broadcast!(label!("{x:?} {unit}"));
}
