//! Fuzzes importing a model, and simulating it as an object and an avatar.

#![no_main]

// Including this module replaces libFuzzer's mutator with one that knows JSON.
mod json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inhabit::fuzz::model(bytes));
