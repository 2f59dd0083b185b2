use batch::batch;

fn write_in_an_argmin(cost: &[u32], names: &mut [String], mut best: u32, mut name: String) -> String {
    batch!(for i in 0..8 { if cost[i] < best { best = cost[i]; name = std::mem::take(&mut names[i]); } });
    name
}

fn main() {}
