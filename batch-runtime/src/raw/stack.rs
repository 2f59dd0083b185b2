//! Calling a function on a larger stack, without leaving the thread.
//!
//! Contract: a spare stack has a guard below it, serves one call at a time, and no panic unwinds out of it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Calls `work` with at least this much stack, or else on the thread's own stack where the system gives no other.
pub(super) fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    spare::call(bytes, &mut || result = work.take().map(|work| catch_unwind(AssertUnwindSafe(work))));
    result.expect("the work was called").unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
mod spare {
    use std::arch::naked_asm;
    use std::cell::Cell;
    use std::ptr;

    /// A multiple of every page size.
    const GUARD_BYTES: usize = 64 << 10;

    thread_local! {
        /// The stack that this thread has used last, whose pages are in memory already.
        static IDLE: Cell<Option<Stack>> = const { Cell::new(None) };
        /// The lowest and highest usable address of the spare stack that this thread is on.
        static CURRENT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    }

    struct Stack {
        start: *mut libc::c_void,
        bytes: usize,
    }

    impl Stack {
        fn new(usable: usize) -> Option<Self> {
            let bytes = usable.checked_next_multiple_of(GUARD_BYTES)?.checked_add(GUARD_BYTES)?;
            let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
            // SAFETY: a new anonymous mapping overlaps nothing.
            let start =
                unsafe { libc::mmap(ptr::null_mut(), bytes, access, kind | libc::MAP_NORESERVE, -1, 0) };
            let stack = (start != libc::MAP_FAILED).then(|| Self { start, bytes })?;
            // SAFETY: these are the first pages of that mapping.
            (unsafe { libc::mprotect(start, GUARD_BYTES, libc::PROT_NONE) } == 0).then_some(stack)
        }
    }

    impl Drop for Stack {
        fn drop(&mut self) {
            // SAFETY: `new` mapped this, and no call is running on it.
            unsafe { libc::munmap(self.start, self.bytes) };
        }
    }

    /// If `work` unwinds from a spare stack, the process aborts.
    pub(super) fn call(bytes: usize, work: &mut dyn FnMut()) {
        extern "C" fn enter(work: &mut &mut dyn FnMut()) {
            work();
        }

        // If it were inlined here, its frame would be on the old stack.
        let mut work = std::hint::black_box(work);
        let (here, (low, high)) = ((&raw const work).addr(), CURRENT.get());
        if (low..high).contains(&here) && here - low >= bytes {
            return work();
        }
        // Twice the size, so that calls within this one seldom need a stack of their own.
        let usable = bytes.saturating_mul(2);
        let idle = IDLE.try_with(Cell::take).ok().flatten().filter(|idle| idle.bytes - GUARD_BYTES >= usable);
        let Some(stack) = idle.or_else(|| Stack::new(usable)) else { return work() };
        let top = stack.start.wrapping_byte_add(stack.bytes);
        CURRENT.set((stack.start.addr() + GUARD_BYTES, top.addr()));
        // SAFETY: the stack is aligned, guarded and this call's alone, and `enter` cannot unwind.
        unsafe { switch(&mut work, enter, top) };
        CURRENT.set((low, high));
        _ = IDLE.try_with(|idle| idle.set(Some(stack)));
    }

    /// Calls `enter(work)` with the stack pointer at `top`. The directives let a backtrace cross over.
    ///
    /// # Safety
    ///
    /// `top` is the end of a guarded stack that nothing else uses, and is aligned to 16 bytes.
    #[unsafe(naked)]
    unsafe extern "C" fn switch(
        work: &mut &mut dyn FnMut(),
        enter: extern "C" fn(&mut &mut dyn FnMut()),
        top: *mut libc::c_void,
    ) {
        naked_asm!(
            ".cfi_startproc",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            "mov rsp, rdx",
            "call rsi",
            "mov rsp, rbp",
            "pop rbp",
            ".cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        )
    }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
mod spare {
    pub(super) fn call(_bytes: usize, work: &mut dyn FnMut()) {
        work();
    }
}
