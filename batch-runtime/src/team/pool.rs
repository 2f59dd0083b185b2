//! How many threads there are, and the switches that turn them off.

use std::cell::Cell;
use std::error::Error as _;
use std::process;
use std::sync::OnceLock;

/// On bare WebAssembly, asking for the time panics. No site is measured there, and no worker is leased.
pub(crate) const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

thread_local!(static IN_SERIAL: Cell<bool> = const { Cell::new(false) });

/// The number of physical cores, for `threads = batch::cores()`.
///
/// It is at least one, and at most the number of CPUs that this process may use.
///
/// ```
/// assert!(batch::cores() >= 1);
/// ```
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| num_cpus::get_physical().min(num_cpus::get()).max(1))
}

/// Calls `work`, and runs every loop that this thread starts inside it in order, on this thread.
///
/// Results are the same as without it. Setting `BATCH_SERIAL=1` does this for the whole process.
///
/// ```
/// # use batch::batch;
/// let order = std::sync::Mutex::new(Vec::new());
/// batch::serial(|| batch!(min_batch = 1, for i in 0..4 { order.lock().unwrap().push(i); }));
/// assert_eq!(*order.lock().unwrap(), [0, 1, 2, 3]);
/// ```
pub fn serial<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IN_SERIAL.set(self.0);
        }
    }

    let _restore = Restore(IN_SERIAL.replace(true));
    work()
}

/// Whether loops of this thread must stay on it.
#[inline]
pub(crate) fn is_serial() -> bool {
    static BY_ENVIRONMENT: OnceLock<bool> = OnceLock::new();
    IN_SERIAL.get() || *BY_ENVIRONMENT.get_or_init(|| crate::profile::is_set("BATCH_SERIAL"))
}

/// The size of the current rayon pool, or one where threads cannot be started.
#[inline]
pub fn size() -> usize {
    static GLOBAL_SIZE: OnceLock<usize> = OnceLock::new();
    if !HAS_CLOCK {
        return 1;
    }
    if rayon_core::current_thread_index().is_some() {
        return rayon_core::current_num_threads();
    }
    *GLOBAL_SIZE.get_or_init(|| if start_global_pool() { rayon_core::current_num_threads() } else { 1 })
}

/// Whether the current pool was in use before this process was forked. Its threads are then gone, and one may have
/// held a lock that `spawn` takes.
pub(super) fn is_inherited() -> bool {
    static GLOBAL_OWNER: OnceLock<u32> = OnceLock::new();
    thread_local!(static WORKER_OWNER: u32 = process::id());
    let owner = match rayon_core::current_thread_index() {
        Some(_) => WORKER_OWNER.with(|owner| *owner),
        None => *GLOBAL_OWNER.get_or_init(process::id),
    };
    owner != process::id()
}

/// Left to itself, rayon panics when it cannot start its threads.
#[cold]
fn start_global_pool() -> bool {
    // Rayon can make do with the calling thread there, but not after a failed `build_global`.
    if cfg!(all(target_family = "wasm", not(target_feature = "atomics"))) {
        return false;
    }
    match rayon_core::ThreadPoolBuilder::new().build_global() {
        Ok(()) => true,
        Err(error) if error.source().is_some() => false,
        // Someone has tried before, and rayon tells whether that worked only by panicking.
        Err(_) => std::panic::catch_unwind(rayon_core::current_num_threads).is_ok(),
    }
}
