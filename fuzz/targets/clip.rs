//! Fuzzes importing an animation, and playing it on a character.

#![no_main]

// Including this module replaces libFuzzer's mutator with one that knows JSON.
mod json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inhabit::fuzz::clip(bytes));
