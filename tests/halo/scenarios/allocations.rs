//! Once its buffers have grown, a step allocates nothing.

use std::alloc::{GlobalAlloc, Layout as Request, System};
use std::cell::Cell;

use batch::batch;
use batch::halo::Layout;

use super::World;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

/// Counts for each thread, so that other tests can run meanwhile.
struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, request: Request) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is the one that `System` needs.
        unsafe { System.alloc(request) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, request: Request) {
        // SAFETY: the memory came from `System`, for this request.
        unsafe { System.dealloc(memory, request) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn a_step_allocates_nothing(world: &World<'_>) {
    world.with_domain(Layout::global([12, 11, 10]).periodic([true; 3]), |domain| {
        let [nx, ny, nz] = domain.local_shape();
        let before_arrays = ALLOCATIONS.get();
        let (mut u, mut v) = (vec![0.0; nx * ny * nz], vec![0u8; nx * ny * nz]);
        assert_eq!(ALLOCATIONS.get(), before_arrays + 2);

        let mut step = || {
            // Waking a worker allocates in rayon, and here the workers of many ranks and tests come and go.
            batch!(
                threads = 1,
                hide_communication(domain, u),
                for i in 1..nx - 1 {
                    for j in 1..ny - 1 {
                        for k in 1..nz - 1 {
                            u[(i * ny + j) * nz + k] += 1.0;
                        }
                    }
                }
            )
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
