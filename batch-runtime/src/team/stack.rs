//! Calling a function on a larger stack, without leaving the thread.

pub(crate) use spare::with_room;

#[cfg(all(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)), any(unix, windows), not(miri)))]
mod spare {
    use std::cell::Cell;

    use corosensei::stack::{DefaultStack, Stack};

    thread_local! {
        /// The stack that this thread has used last, whose pages are in memory already.
        static IDLE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        /// The lowest and highest address of the spare stack that this thread is on.
        static CURRENT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    }

    /// Puts the bounds of the stack before back, also after a panic.
    struct Return((usize, usize));

    impl Drop for Return {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }

    /// Calls `work` with at least this much stack.
    pub(crate) fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
        let (mut work, mut result) = (Some(work), None);
        call(bytes, &mut || result = work.take().map(|work| work()));
        result.expect("the work was called")
    }

    fn call(bytes: usize, work: &mut dyn FnMut()) {
        // If it were inlined here, its frame would be on the old stack.
        let work = std::hint::black_box(work);
        let (here, (low, high)) = ((&raw const work).addr(), CURRENT.get());
        if (low..high).contains(&here) && here - low >= bytes {
            return work();
        }
        // Twice the size, so that calls within this one seldom need a stack of their own.
        let size = bytes.saturating_mul(2);
        let is_large = |idle: &DefaultStack| idle.base().get() - idle.limit().get() >= size;
        let idle = IDLE.try_with(Cell::take).ok().flatten().filter(is_large);
        let Some(mut stack) = idle.or_else(|| DefaultStack::new(size).ok()) else { return work() };
        let _return = Return(CURRENT.replace((stack.limit().get(), stack.base().get())));
        corosensei::on_stack(&mut stack, work);
        _ = IDLE.try_with(|idle| idle.set(Some(stack)));
    }
}

#[cfg(not(all(
    any(target_arch = "x86_64", all(target_arch = "aarch64", unix)),
    any(unix, windows),
    not(miri)
)))]
mod spare {
    pub(crate) fn with_room<R>(_bytes: usize, work: impl FnOnce() -> R) -> R {
        work()
    }
}
