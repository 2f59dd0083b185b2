//! Built with `panic = "abort"`. The argument says which of two iterations panics, if either does.

use std::sync::Barrier;

use batch::batch;

fn main() {
    every_form::check();
    let Some(failing) = std::env::args().nth(1) else { return println!("every form ran") };
    let (both, mut ran) = (Barrier::new(2), [false; 2]);
    batch!(
        min_batch = 1,
        for i in 0..2 {
            both.wait();
            assert!(failing != i.to_string(), "iteration {i} fails");
            ran[i] = true;
        }
    );
    println!("{ran:?}");
}
