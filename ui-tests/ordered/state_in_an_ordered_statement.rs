use batch::batch;

fn state_in_an_ordered_statement(log: &mut Vec<u64>, _seeds: &mut [u64]) {
    batch!(ordered(log), state(seed = _seeds), for i in 0..8 { log.push(*seed + i); });
}

fn main() {}
