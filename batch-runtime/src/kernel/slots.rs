//! Room for the partial results of a wave: on the stack, unless they are large or many.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::slice;

/// Lends two lists of empty slots, of these lengths.
#[inline(always)]
pub(super) fn with_slots<A, B, R>(
    counts: (usize, usize),
    work: impl FnOnce(&mut [Option<A>], &mut [Option<B>]) -> R,
) -> R {
    if size_of::<(A, B)>() == 0 && counts == (0, 0) {
        return work(&mut [], &mut []);
    }
    let lists = Layout::array::<Option<A>>(counts.0)
        .and_then(|first| first.extend(Layout::array::<Option<B>>(counts.1)?));
    let (layout, second_offset) = lists.expect("the partial results fit in memory");
    let (mut work, mut result) = (Some(work), None);
    with_room(layout, &mut |room| {
        // SAFETY: the layout has room for this list at its start.
        let first = unsafe { Slots::new(room.cast(), counts.0) };
        // SAFETY: and for this one at its offset.
        let second = unsafe { Slots::new(room.wrapping_add(second_offset).cast(), counts.1) };
        result = work.take().map(|work| work(first.0, second.0));
    });
    result.expect("the room was lent")
}

/// Drops whatever is left in the slots.
struct Slots<'a, T>(&'a mut [Option<T>]);

impl<T> Slots<'_, T> {
    /// # Safety
    ///
    /// The memory is aligned and has room for `count` slots, and nothing else uses it while these live.
    #[inline(always)]
    unsafe fn new(room: *mut Option<T>, count: usize) -> Self {
        for at in 0..count {
            // SAFETY: the caller's promise.
            unsafe { room.wrapping_add(at).write(None) };
        }
        // SAFETY: likewise, and the slots have just been written.
        Self(unsafe { slice::from_raw_parts_mut(room, count) })
    }
}

impl<T> Drop for Slots<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the slots are initialised, and are not used again.
        unsafe { std::ptr::drop_in_place(self.0) };
    }
}

/// Lends uninitialised memory. It knows no types, so that it is compiled once for all loops.
fn with_room(layout: Layout, work: &mut dyn FnMut(*mut u8)) {
    const KB: usize = 1024;
    match layout.size() {
        _ if layout.align() > align_of::<Room<0>>() => on_heap(layout, work),
        size if size <= 2 * KB => on_stack::<{ 2 * KB }>(work),
        size if size <= 24 * KB => on_stack::<{ 24 * KB }>(work),
        size if size <= 64 * KB => on_stack::<{ 64 * KB }>(work),
        size if size <= 160 * KB => on_stack::<{ 160 * KB }>(work),
        _ => on_heap(layout, work),
    }
}

#[repr(align(128))]
struct Room<const BYTES: usize>([u8; BYTES]);

/// Kept out of line, so that only loops that need the room reserve it.
#[inline(never)]
fn on_stack<const BYTES: usize>(work: &mut dyn FnMut(*mut u8)) {
    work(MaybeUninit::<Room<BYTES>>::uninit().as_mut_ptr().cast());
}

#[cold]
fn on_heap(layout: Layout, work: &mut dyn FnMut(*mut u8)) {
    struct Allocation(*mut u8, Layout);

    impl Drop for Allocation {
        fn drop(&mut self) {
            // SAFETY: it was allocated below, with this layout.
            unsafe { alloc::dealloc(self.0, self.1) };
        }
    }

    let layout =
        Layout::from_size_align(layout.size().max(1), layout.align()).expect("a byte fits in memory");
    // SAFETY: the size is not zero.
    let room = unsafe { alloc::alloc(layout) };
    if room.is_null() {
        alloc::handle_alloc_error(layout);
    }
    let allocation = Allocation(room, layout);
    work(allocation.0);
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::with_slots;

    #[repr(align(256))]
    struct Aligned(Rc<()>);

    #[test]
    fn slots_of_every_size_are_empty_apart_and_dropped() {
        let owner = Rc::new(());
        for counts in [(0, 0), (1, 0), (0, 1), (3, 100), (1024, 1024), (5000, 1024), (30_000, 7)] {
            with_slots::<Rc<()>, (u8, Rc<()>), ()>(counts, |first, second| {
                assert_eq!((first.len(), second.len()), counts);
                first.iter_mut().for_each(|slot| assert!(slot.replace(Rc::clone(&owner)).is_none()));
                second.iter_mut().for_each(|slot| assert!(slot.replace((7, Rc::clone(&owner))).is_none()));
                assert_eq!(Rc::strong_count(&owner), 1 + counts.0 + counts.1);
            });
            with_slots::<u8, Aligned, ()>(counts, |_, second| {
                assert!(second.as_ptr().is_aligned());
                second.fill_with(|| Some(Aligned(Rc::clone(&owner))));
                assert!(second.iter().flatten().all(|slot| Rc::ptr_eq(&slot.0, &owner)));
            });
            assert_eq!(Rc::strong_count(&owner), 1);
        }
    }
}
