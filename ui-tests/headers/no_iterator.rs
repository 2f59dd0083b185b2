use batch::batch;

fn no_iterator(n: usize, mut sum: usize) -> usize {
    batch!(for _ in n { sum += 1; });
    sum
}

fn main() {}
