//! Programs from a grammar of loops, which reach deep into the analysis.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    batch_loops_fuzz::check_generated(bytes);
});
