//! The workloads that `inhabit bench` and the criterion benchmarks in `benches/` time.
//!
//! **In:** optionally a take, an avatar and a scene. Everything else is built in.
//!
//! **Out:** for the CPU, workloads with a `frame` method for the caller to time, which calls the same code as the live
//! frame loop. For the GPU, the time of each render pass, and counts of the work.
//!
//! This module is public only so that the benchmarks can reach it. It is no part of the library's interface.

mod blending;
mod crowd;
mod gpu_counts;
mod gpu_passes;
mod loading;
#[cfg(test)]
mod tests;
mod wearer;

pub use blending::BlendingWorkload;
pub use crowd::CrowdWorkload;
pub(crate) use gpu_counts::GpuCounts;
pub(crate) use gpu_passes::{EYE_SIZE, time_gpu_passes};
pub(crate) use loading::load_avatar;
pub use wearer::WearerWorkload;

/// The frames in a second of simulated time, which is a typical headset's rate.
const FRAME_RATE: f64 = 90.0;
/// The eye height, in metres, of the wearer in workloads that have no take.
const EYE_HEIGHT: f32 = 1.62;
