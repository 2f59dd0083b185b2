use batch::batch;

fn cell(hits: std::cell::Cell<u32>) {
    batch!(for _ in 0..8 { hits.set(hits.get() + 1); });
}

fn main() {}
