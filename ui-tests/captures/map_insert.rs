use batch::batch;

fn map_insert(seen: &mut std::collections::HashSet<u32>) {
    batch!(for i in 0..8 { seen.insert(i); });
}

fn main() {}
