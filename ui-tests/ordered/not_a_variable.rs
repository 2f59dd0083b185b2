use batch::batch;

fn not_a_variable(logs: &mut [Vec<u64>]) {
    batch!(ordered(logs[0]), for i in 0..8 { logs[0].insert(0, i); });
}

fn main() {}
