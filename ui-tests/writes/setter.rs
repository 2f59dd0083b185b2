use batch::batch;

struct Image(Vec<u8>);

impl Image {
    fn put_pixel(&mut self, x: usize, y: usize, level: u8) { self.0[4 * y + x] = level; }
}

fn setter(image: &mut Image) {
    batch!(for y in 0..4 { for x in 0..4 { image.put_pixel(x, y, 255); } });
}

fn main() {}
