//! Fuzzes receiving an OSC packet of the VMC protocol.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inhabit::fuzz::osc(bytes));
