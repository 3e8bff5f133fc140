//! Tests of the built program and of the public library, linked as one binary.

mod arms;
mod commands;
mod desktop;
mod headset;
mod motion;
mod pictures;
mod rigs;
mod samples;
mod support;
mod trunk;
mod walking;
