//! The share of a core that the whole process uses, while it runs one small loop every 20 ms.

use std::hint::black_box;
use std::time::{Duration, Instant};

use batch::batch;

use crate::data::values;
use crate::timing::table::Table;
use crate::timing::{each_round, is_wanted};

const PERIOD: Duration = Duration::from_millis(20);
const CALLS: usize = 50;

fn process_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn share_of_a_core(table: &mut Table, name: &str, mut call: impl FnMut()) {
    let mut turn = || {
        call();
        std::thread::sleep(PERIOD);
    };
    (0..3).for_each(|_| turn());
    let (started, before) = (Instant::now(), process_time());
    each_round(CALLS).for_each(|_| turn());
    let share = (process_time() - before).div_duration_f64(started.elapsed());
    table.row(name, [format!("{:.2}%", 100.0 * share)]);
}

pub fn time() {
    if !is_wanted("idle") {
        return;
    }
    let (x, mut y) = (values(2000), vec![0.0; 2000]);
    let mut table = Table::new("2,000 sines every 20 ms", ["share of a core"]);
    share_of_a_core(&mut table, "plain", || {
        for i in 0..x.len() {
            y[i] = x[i].sin();
        }
        black_box(&mut y);
    });
    share_of_a_core(&mut table, "plain, and an empty rayon job", || {
        rayon::spawn(|| ());
        for i in 0..x.len() {
            y[i] = x[i].sin();
        }
        black_box(&mut y);
    });
    share_of_a_core(&mut table, "`batch!`, `min_batch = 64`", || {
        batch!(
            min_batch = 64,
            for i in 0..x.len() {
                y[i] = x[i].sin();
            }
        );
        black_box(&mut y);
    });
    print!("{table}");
}
