use batch::batch;

pub struct Canvas(Vec<u8>);
impl Canvas { fn put_pixel(&mut self, x: usize, y: usize, level: u8) { self.0[y * 4 + x] = level; } }

pub fn run(canvas: &mut Canvas) {
    batch!(for y in 0..9 { for x in 0..4 { canvas.put_pixel(x, y, 7); } });
}

fn main() {}
