//! Built for a target with no threads and no clock. A failure is a trap.

use std::sync::Mutex;

use batch::batch;

fn main() {
    every_form::check();
    // Called often, a site would be measured and then offered to other threads.
    for _ in 0..100 {
        let (order, mut sum) = (Mutex::new(Vec::new()), 0.0);
        batch!(for i in 0..1000 {
            order.lock().unwrap().push(i);
            sum += f64::from(i);
        });
        assert!(order.into_inner().unwrap().into_iter().eq(0..1000));
        assert_eq!(sum, if cfg!(feature = "planted") { 0.0 } else { 499_500.0 });
    }
    let mut doubled = vec![1; 100_000];
    batch::run(&mut doubled, &2, |factor, share| share.iter_mut().for_each(|value| *value *= factor));
    assert_eq!((doubled, batch::cores()), (vec![2; 100_000], 1));
}
