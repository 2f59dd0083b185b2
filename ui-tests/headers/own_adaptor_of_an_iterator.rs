use batch::batch;

struct Pages(u32);

impl Iterator for Pages {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

impl Pages {
    fn skip(self, chapters: usize) -> Self {
        Self(self.0 - 10 * chapters as u32)
    }

    fn filter(self, _: impl Fn(&u32) -> bool) -> Self {
        self
    }
}

struct Book;

impl Book {
    fn iter(&self) -> Pages {
        Pages(100)
    }
}

fn main() {
    let mut sum = 0;
    batch!(for page in Pages(100).skip(2) { sum += page; });
    batch!(for page in Book.iter().filter(|page| page % 2 == 0) { sum += page; });
}
