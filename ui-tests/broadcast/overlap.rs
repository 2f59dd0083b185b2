use batch::broadcast;

fn main() {
    let u = &mut [1.0; 4][..];
    u[0] = 0.0;
    broadcast!(u[1..] = u[..3] * 2.0);
}
