use batch::batch;

fn grid_of_one_axis(mut count: u32) -> u32 {
    batch!(for _ in batch::grid(0..8) { count += 1; });
    count
}

fn main() {}
