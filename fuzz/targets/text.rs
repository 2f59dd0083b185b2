//! Any text, which exercises the parsers.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| batch_loops_fuzz::check_text(text));
