//! When rayon's global pool starts.

use batch::batch;
use test_support::Meeting;

use crate::isolation::{PATIENCE, isolated, isolated_with};

fn sums() -> (f64, [u64; 3]) {
    let (mut sum, mut shares) = (0.0, [0; 3]);
    batch!(for i in 0..3000 {
        sum += f64::from(i);
    });
    batch!(
        min_batch = 1,
        state(share = &mut shares),
        for _ in 0..3000 {
            *share += 1;
        }
    );
    (sum, shares)
}

fn assert_the_pool_can_still_be_built() {
    rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
}

#[test]
fn loops_that_stay_serial_leave_it_to_the_user() {
    isolated(|| {
        assert_eq!(batch::serial(sums), (4_498_500.0, [1000; 3]));
        let (mut y, mut most) = ([0; 100], 0);
        batch!(
            threads = 1,
            reduce(most, 0, usize::max),
            for i in 0..100 {
                most = most.max(i);
            }
        );
        batch!(
            min_batch = 51,
            for i in 0..100 {
                y[i] = most;
            }
        );
        batch::serial(|| batch::run(&mut y, &(), |(), y| y.iter_mut().for_each(|y| *y += 1)));
        assert_eq!(y, [100; 100]);

        assert_the_pool_can_still_be_built();
        let meeting = Meeting::of(3);
        batch!(
            min_batch = 1,
            for _ in 0..3 {
                meeting.arrive();
            }
        );
    });
}

#[test]
fn a_serial_process_leaves_it_to_the_user() {
    isolated_with(&[("BATCH_SERIAL", "1")], PATIENCE, || {
        assert_eq!(sums(), (4_498_500.0, [1000; 3]));
        assert_the_pool_can_still_be_built();
    });
}
