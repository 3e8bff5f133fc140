//! Solves a whole body from a tracked head, two hands and any extra trackers.
//!
//! In go the tracked poses, the animation graph's pose and the ground. Out comes a `WorldPose` whose tracked joints are
//! at their devices and whose feet stand on the ground. For the wearer, each frame runs these stages:
//!
//! 1. `estimate/` finds the wearer's size, heading and support.
//! 2. `learned/` poses a standard human with a neural network, and retargets that pose to the avatar.
//! 3. The animation graph blends that pose with clips.
//! 4. `procedural/` adapts whatever came from clips to the wearer, by rules.
//! 5. `ik/` fits the result to the trackers and the ground. [`BodySolver`] runs this stage and the one before.
//! 6. [`Fingers`] and [`close_fingers`] pose the fingers.
//!
//! Where sources disagree, a tracker overrides the model, and the model overrides the rules. Other characters are not
//! tracked. They use only [`footwork`], [`Legs`], [`keep_above_ground`] and, after a fall, [`GetUpBlend`].
//!
//! # Conventions
//!
//! - Units are metres, radians and seconds unless a comment says otherwise. A *leg length*, from hip to ankle, is the
//!   unit of distances that must scale with the avatar. A *weight* runs from 0 to 1.
//! - +Y is up. A bone with the identity rotation is in the T-pose, which faces +Z and has +X on its left.
//! - *Tracking space* is the wearer's room, with the floor at y = 0. The *root* is the point on the ground under the
//!   body, turned to face as the feet do.
//! - A *rotation vector* is an axis times an angle.
//! - `Ramp::new(a, b)` turns a measurement into a weight, which is 0 at `a` and 1 at `b`. Either may be the greater.
//! - An array of two holds the left side and then the right, and is indexed by `side as usize`.
//! - Sided bones and channels are written by their left name: `Bone::LeftHand.on(side)` is the hand on `side`.
//! - Each part of a stage has its thresholds and gains in one parameter struct. They are tuned values, not derived ones.

mod animated_body;
mod estimate;
mod fingers;
mod get_up;
mod grasp;
mod ik;
mod learned;
mod parameters;
mod procedural;
mod solver;
mod spine;

pub use animated_body::AnimatedBody;
pub use estimate::{AnkleHeight, Balance, ControllerFilter, SizeEstimator, SizeEvidence, Stance, StanceInput, Support};
pub use fingers::Fingers;
pub use get_up::{GetUpBlend, is_face_up};
pub use grasp::close_fingers;
pub use ik::{FeetSettings, Legs, keep_above_ground};
pub use learned::{LearnedPose, Observation, Reach, WearerShape};
pub use procedural::{FootworkHints, footwork};
pub use solver::{BodySolver, BodyTargets};

use parameters::parameters;
