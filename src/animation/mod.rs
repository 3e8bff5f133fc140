//! Clips, blend spaces, masks, layers and state machines. Poses made elsewhere enter as inputs.

mod animator;
mod blend_space;
mod channel;
mod clip;
mod gait;
mod graph;
mod hands;
mod library;
mod mask;
mod parameters;
mod playback;
mod pose;
mod posing;
#[cfg(test)]
mod tests;

pub use animator::{Animator, Inputs};
pub use channel::Channel;
pub use clip::{Clip, REFERENCE_LEG};
pub use graph::{Graph, GraphText, Space};
pub use hands::curled;
pub use library::{ClipText, Library};
pub use parameters::{BuiltinParameter, Kind};
pub use pose::LocalPose;
