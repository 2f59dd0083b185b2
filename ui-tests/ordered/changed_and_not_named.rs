use batch::batch;

struct Clock(u64);

impl Clock {
    fn tick(&mut self) -> u64 { self.0 += 1; self.0 }
}

fn changed_and_not_named(log: &mut Vec<u64>, clock: &mut Clock) {
    batch!(ordered(log), for i in 0..8 {
        let due = clock.0 + i;
        log.push(due + clock.tick());
    });
}

fn main() {}
