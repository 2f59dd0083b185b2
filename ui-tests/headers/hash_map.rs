use batch::batch;

fn hash_map(stock: &std::collections::HashMap<u8, u32>, mut total: u32) -> u32 {
    batch!(for count in stock.values() { total += count; });
    total
}

fn main() {}
