//! Tests of the built program and of the public library, linked as one binary.

mod desktop;
mod headset;
mod pictures;
mod support;
