use batch::batch;
use std::cell::Cell;

fn draw(seed: &mut u64, level: &Cell<u64>) -> u64 { *seed + level.get() }
fn note(log: &mut Vec<u64>, level: &Cell<u64>, value: u64) { log.push(level.replace(value)); }

fn cell_in_both_stages(mut seed: u64, mut log: Vec<u64>, level: Cell<u64>) {
    batch!(ordered(seed, log), for _ in 0..8 {
        let drawn = draw(&mut seed, &level);
        let value = drawn.pow(2);
        note(&mut log, &level, value);
    });
}

fn main() {}
