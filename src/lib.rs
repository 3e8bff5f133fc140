//! Wear your own avatar in an OpenXR headset: a whole body from a headset and two controllers.
//!
//! The library solves bodies with no GPU, window or headset:
//!
//! ```
//! use inhabit::{Bone, Scene, Simulation, TrackingFrame};
//!
//! let mut simulation = Simulation::new(&Scene::studio());
//! simulation.step(&TrackingFrame::standing(1.7));
//! let ankle = simulation.bone(Bone::LeftFoot).unwrap();
//! assert!(ankle.position.y < 0.15);
//! ```
#![warn(missing_docs)]
#![deny(unsafe_code)]

mod animation;
mod app;
mod audio;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod bench;
mod body;
mod camera;
mod cli;
mod desktop;
mod export;
mod face;
#[doc(hidden)]
pub mod fuzz;
#[allow(unsafe_code)]
mod gpu;
mod humanoid;
mod import;
mod io;
mod locomotion;
mod log;
mod math;
mod physics;
mod playback;
mod reload;
mod render;
mod render_scene;
mod scene;
mod settings;
mod simulation;
mod sound;
mod take;
mod tracking;
mod ui;
mod vmc;
mod voice;
#[allow(unsafe_code)]
mod xr;

pub use glam;

pub use cli::main;
pub use humanoid::{Bone, Description, Humanoid, HumanoidError, Limit, Proportions};
pub use import::{Node, Skeleton, Transform};
pub use math::Rigid;
pub use scene::Scene;
pub use simulation::{GazeTarget, Simulation};
pub use take::TakeReader;
pub use tracking::{Calibration, Hand, TrackingFrame};
