use batch::batch;

fn break_with_a_state(log: &mut Vec<u64>, _seeds: &mut [u64]) {
    batch!(ordered(log), state(seed = _seeds), for i in 0..8 {
        *seed += 1;
        log.push(i);
        if i == 4 { break; }
    });
}

fn main() {}
