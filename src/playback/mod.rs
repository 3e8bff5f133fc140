//! Playing takes. A take and its scenes go in, and a simulation that has followed its rows comes out.
//!
//! [`TakePlayer`] hands out rows as they come due. [`TakeSimulation`] steps a simulation with them, for `solve` and
//! `render`. [`Replay`] adds pausing and seeking, for a live run.

mod one_size;
mod player;
mod replay;
mod take_simulation;

pub use player::TakePlayer;
pub use replay::{Replay, ReplayProgress};
pub use take_simulation::TakeSimulation;
