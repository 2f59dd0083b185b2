#[batch::device::function]
fn twice(x: f32) -> f32 {
    #[cfg(unix)]
    let x = x + x;
    x
}

fn main() {}
