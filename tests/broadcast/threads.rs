use batch::broadcast;
use test_support::{Meeting, floats, on_pool};

fn after(meeting: &Meeting, value: f64) -> f64 {
    meeting.arrive();
    value
}

#[test]
fn every_kind_of_broadcast_runs_on_every_thread() {
    on_pool(3, || {
        let (x, mut y, mut sum) = (floats(90), vec![0.0; 90], 0.0);
        let (writing, reducing, collecting) = (Meeting::of_pool(), Meeting::of_pool(), Meeting::of_pool());
        broadcast!(min_batch = 1, y = after(&writing, x));
        broadcast!(min_batch = 1, schedule = dynamic, sum += after(&reducing, x));
        let z = broadcast!(min_batch = 1, schedule = stride, after(&collecting, x));
        assert_eq!([writing, reducing, collecting].map(|meeting| meeting.threads()), [3; 3]);
        assert_eq!((&y, &z, sum), (&x, &x, x.iter().sum()));
    });
}

#[test]
fn threads_limits_them() {
    on_pool(5, || {
        let (x, meeting) = (floats(900), Meeting::of(2));
        assert_eq!(broadcast!(min_batch = 1, threads = 2, after(&meeting, x)), x);
        assert_eq!(meeting.threads(), 2);
    });
}
