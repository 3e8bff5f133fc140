//! Fuzzes reading a take, and simulating its first frames.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inhabit::fuzz::take(bytes));
