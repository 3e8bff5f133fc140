//! The animation graph: clips, blend spaces, layer masks, layers and state machines.
//!
//! **In, when a scene loads:** the graph's TOML ([`GraphText`]) and the clips that it names. They are checked and
//! compiled into one [`Graph`], which all characters share.
//!
//! **In, every frame:** parameter values, such as the body's velocity, and poses that are made outside the graph
//! ([`ExternalInputs`]). Each character gives them to its own [`Animator`].
//!
//! **Out:** a [`LocalPose`], which fits a humanoid of any size. Its float channels ([`PoseChannel`]) carry foot
//! contacts, IK weights and expressions to the stages that follow.
//!
//! In this folder, a *motion* is anything that a state can play: a clip, a blend space or an external pose. A *gait* is
//! a looping clip that walks or runs, and a *stride* is one cycle of a gait, from one strike of the left foot to the
//! next. `docs/graph.md` describes the graph as its authors see it.

mod animator;
mod breathing;
mod channel;
mod clip;
mod conversion;
mod face_track;
mod gait;
mod graph;
mod hands;
mod joint_block;
mod layer_player;
mod library;
mod mask;
mod parameters;
mod playback;
mod pose;
#[cfg(test)]
mod tests;
mod triangulation;

pub use animator::{Animator, ClipPosition, ExternalInputs, StrideHint};
pub use channel::PoseChannel;
pub use clip::{Clip, REFERENCE_LEG_LENGTH};
pub use face_track::{FaceRequest, FaceTarget};
pub use graph::{BlendSpace, Graph, GraphText};
pub use hands::curl_rotation;
pub use library::{ClipLibrary, ClipText};
pub use parameters::{BuiltinParameter, ParameterKind};
pub use pose::LocalPose;
pub use triangulation::BlendWeight;
