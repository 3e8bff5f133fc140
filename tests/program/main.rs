//! Tests of the built program and of the public library, linked as one binary.
//!
//! Five modules hold no tests, and are the harness that the others use:
//!
//! - `support` runs the program, and skips a test that lacks what it needs.
//! - `folder` gives a scratch folder to tests that draw nothing.
//! - `graphics` gives a sandbox to tests that draw, and measures their pictures.
//! - `screen` opens the program's window on a virtual X screen, and works it with mouse and keys.
//! - `motion` steps a `Simulation` with scripted movement, and collects the solved bodies.

mod arms;
mod avatars;
mod cameras;
mod cases;
mod commands;
mod desktop;
mod export;
mod expressions;
mod face;
mod feet;
mod files;
mod film;
mod folder;
mod graphics;
mod headset;
mod layout;
mod levels;
mod menu;
mod motion;
mod panel;
mod pictures;
mod postures;
mod props;
mod protection;
mod ragdolls;
mod recording;
mod released;
mod rigs;
mod runtimes;
mod samples;
mod schema;
mod scorers;
mod screen;
mod springs;
mod stream;
mod support;
mod take_checks;
mod take_notes;
mod trackers;
mod trunk;
mod voice;
mod vrm;
mod walking;
