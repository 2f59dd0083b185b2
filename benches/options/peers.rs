//! Times a kernel under `batch!` against one by rayon, written with raw pointers and no checks.

use crate::ROUNDS;
use crate::timing::race;
use crate::timing::table::{Table, digits, ratio};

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

pub struct Peers(Table);

impl Default for Peers {
    fn default() -> Self {
        Self(Table::new("kernel", ["size", "rayon, µs", "time over rayon"]))
    }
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
        let [theirs, ours] = kernels.map(|kernel| {
            let mut data = data.clone();
            kernel(&mut data);
            data
        });
        assert!(theirs != data && ours == theirs, "the two versions of {name} differ, or change nothing");
        let [rayon, batched] = rayon::scope(|_| race(ROUNDS + 2, |at| kernels[at](&mut data)));
        self.0.join(name, [size.to_owned(), digits(3, rayon), ratio(batched / rayon)]);
    }

    pub fn print(&self) {
        print!("{}", self.0);
    }
}
