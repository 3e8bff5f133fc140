//! Playing takes. A take and its scenes go in, and a simulation that has been stepped with the take's rows comes out.
//!
//! A row is one recorded frame. [`TakePlayer`] hands out rows as their times are reached. [`TakeSimulation`] steps a
//! simulation with them, for `solve` and `render`. [`Replay`] adds pausing and seeking, for a live run.

mod one_size;
mod player;
mod replay;
mod take_simulation;

pub use player::TakePlayer;
pub use replay::{Replay, ReplayProgress};
pub use take_simulation::TakeSimulation;
