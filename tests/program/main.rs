//! Tests of the built program and of the public library, linked as one binary.

mod arms;
mod commands;
mod desktop;
mod export;
mod face;
mod files;
mod film;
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
