//! Once its buffers have grown, a step allocates nothing.

use std::cell::Cell;

use batch::batch;
use batch::halo::Layout;

use super::World;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

/// Counts for each thread, so that other tests can run meanwhile.
#[global_allocator]
static ALLOCATOR: test_support::Watched =
    test_support::Watched(|bytes| ALLOCATIONS.set(ALLOCATIONS.get() + usize::from(bytes > 0)));

pub fn a_step_allocates_nothing(world: &World<'_>) {
    world.with_domain(Layout::global([12, 11, 10]).periodic([true; 3]), |domain| {
        let [nx, ny, nz] = domain.local_shape();
        let before_arrays = ALLOCATIONS.get();
        let (mut u, mut v) = (vec![0.0; nx * ny * nz], vec![0u8; nx * ny * nz]);
        assert_eq!(ALLOCATIONS.get(), before_arrays + 2);

        let mut step = || {
            // Waking a worker allocates in rayon, and here the workers of many ranks and tests come and go.
            batch!(threads = 1, hide_communication(domain, u), {
                for i in 1..nx - 1 {
                    for j in 1..ny - 1 {
                        for k in 1..nz - 1 {
                            u[(i * ny + j) * nz + k] += 1.0;
                        }
                    }
                }
                u[0] = u[(ny + 1) * nz + 1];
            })
            .unwrap();
            domain.update((&mut u, &mut v)).unwrap();
            domain.all_reduce(u[0], f64::max).unwrap()
        };
        let warm = [step(), step()];
        let before_steps = ALLOCATIONS.get();
        let last = (0..20).map(|_| step()).last();
        assert_eq!((ALLOCATIONS.get() - before_steps, warm, last), (0, [1.0, 2.0], Some(22.0)));
    });
}
