//! Running a function when the process exits.

/// Has the C library call `hook` at a normal exit. Without one, it is never called.
pub(crate) fn at_exit(#[allow(unused_variables)] hook: extern "C" fn()) {
    #[cfg(any(unix, windows))]
    {
        // SAFETY: this is the declaration in the C standard, and any function may be registered.
        unsafe extern "C" {
            safe fn atexit(hook: extern "C" fn()) -> std::ffi::c_int;
        }

        atexit(hook);
    }
}
