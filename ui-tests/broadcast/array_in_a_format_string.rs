use batch::broadcast;

macro_rules! label {
    ($text:literal) => { format!($text) };
}

fn main() {
    let (x, unit) = (vec![1.0; 3], "m");
    let mut text = vec![String::new(); 3];
    broadcast!(text = label!("{x:?} {unit}"));
}
