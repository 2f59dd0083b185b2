use batch::batch;

fn bound_that_changes(mut width: usize) -> usize {
    batch!(collapse = 2, for _ in 0..8 { for _ in 0..width { width += 1; } });
    width
}

fn main() {}
