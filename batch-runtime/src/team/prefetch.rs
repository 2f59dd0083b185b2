//! Fetching a loop's description from the caller's cache in one go. Read pointer by pointer, each step would wait
//! for the other core.

/// Starts to load the few cache lines from `address` on, which need not be valid.
#[inline(always)]
pub(super) fn prefetch(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..3 {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unused_unsafe, reason = "newer compilers take it as safe")]
        // SAFETY: a prefetch accesses no memory, and every x86-64 CPU has SSE.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(address.wrapping_add(64 * line))
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
