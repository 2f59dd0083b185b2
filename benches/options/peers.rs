//! Times a kernel under `batch!` against one by rayon, written with raw pointers and no checks.

use crate::ROUNDS;
use crate::timing::race;

/// A pointer that rayon's threads share. Each kernel keeps their elements apart.
pub struct Shared<T>(*mut T);

// SAFETY: see above.
unsafe impl<T: Send> Sync for Shared<T> {}

impl<T: Copy> Shared<T> {
    pub fn new(slice: &mut [T]) -> Self {
        Self(slice.as_mut_ptr())
    }

    /// # Safety
    ///
    /// The index is in bounds, and no other thread writes the element.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> T {
        // SAFETY: the caller's promise.
        let element = unsafe { self.0.add(index) };
        // SAFETY: likewise.
        unsafe { *element }
    }

    /// # Safety
    ///
    /// The index is in bounds, and no other thread uses the element.
    #[inline(always)]
    pub unsafe fn set(&self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        let element = unsafe { self.0.add(index) };
        // SAFETY: likewise.
        unsafe { *element = value };
    }
}

impl<T> Copy for Shared<T> {}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

// SAFETY: as for `Sync`.
unsafe impl<T: Send> Send for Shared<T> {}

#[derive(Default)]
pub struct Peers {
    rows: usize,
}

impl Peers {
    /// The kernels are rayon's and ours. Rayon's runs inside its pool, where it is fastest.
    pub fn row<T: Clone + PartialEq + Send>(
        &mut self,
        name: &str,
        size: &str,
        mut data: T,
        kernels: [&(dyn Fn(&mut T) + Sync); 2],
    ) {
        if self.rows == 0 {
            println!("\n{:32}{:>20}{:>12}{:>12}{:>12}", "kernel", "size", "rayon, µs", "batch!, µs", "ratio");
        }
        let [theirs, ours] = kernels.map(|kernel| {
            let mut data = data.clone();
            kernel(&mut data);
            data
        });
        assert!(theirs != data && ours == theirs, "the two versions of {name} differ, or change nothing");
        let [rayon, batched] = rayon::scope(|_| race(ROUNDS + 2, |at| kernels[at](&mut data)));
        println!("{name:32}{size:>20}{rayon:12.1}{batched:12.1}{:12.2}", batched / rayon);
        self.rows += 1;
    }
}
