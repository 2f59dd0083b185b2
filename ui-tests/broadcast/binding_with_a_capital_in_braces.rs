#![allow(non_snake_case, unused_variables)]

fn main() {
    let (x, mut y, Re) = (vec![Some(1); 4], vec![0; 4], 5);
    batch::broadcast!(y = match x { Some(Re) => i32::abs({ Re }), None => Re });
}
