//! Tests of the built program and of the public library, linked as one binary.

mod arms;
mod commands;
mod desktop;
mod face;
mod files;
mod graphics;
mod headset;
mod motion;
mod pictures;
mod props;
mod ragdolls;
mod rigs;
mod samples;
mod springs;
mod support;
mod trackers;
mod trunk;
mod voice;
mod walking;
