//! Solves a whole body from a tracked head, two hands and any extra trackers, with inverse kinematics (IK).
//!
//! In go the tracked poses, the animation graph's pose and the ground. Out comes a `WorldPose` whose head and hands
//! are at their targets and whose feet stand on the ground. For the wearer, each frame runs these stages:
//!
//! 1. [`ControllerFilter`] drops a controller that is lost or has been put down.
//! 2. [`Stance`] estimates where the wearer stands, which way they face, and whether they lean, walk, sit or lie.
//! 3. [`BodyModel`], a neural network, estimates a whole pose. The animation graph blends that pose with clips.
//! 4. [`BodySolver`] fits the graph's pose to the tracking: the trunk, then the arms, then the [`Legs`].
//! 5. [`Fingers`] and [`close_fingers`] pose the fingers.
//!
//! Other characters are not tracked. They use only [`Legs`], [`keep_above_ground`] and, after a fall, [`GetUpBlend`].
//!
//! # Conventions
//!
//! - Units are metres, radians and seconds unless a comment says otherwise. A *leg length*, from hip to ankle, is the
//!   unit of distances that must scale with the avatar. A *weight* runs from 0 to 1.
//! - +Y is up. A bone with the identity rotation is in the T-pose, which faces +Z and has +X on its left.
//! - *Tracking space* is the wearer's room, with the floor at y = 0. The *root* is the point on the ground under the
//!   body, turned to face as the feet do.
//! - A *rotation vector* is an axis times an angle.
//! - An array of two holds the left side and then the right, and is indexed by `side as usize`.
//! - Sided bones and channels are written by their left name: `Bone::LeftHand.on(side)` is the hand on `side`.
//! - Thresholds and gains are tuned values, not derived ones.

mod animated_body;
mod arm;
mod arm_swing;
mod clavicle;
mod clearance;
mod controller_filter;
mod feet_settings;
mod fingers;
mod foot;
mod foot_pose;
mod foothold;
mod get_up;
mod grasp;
mod head_motion;
mod heading;
mod inertializer;
mod lean;
mod leg;
mod legs;
mod model;
mod planting;
mod solver;
mod spine;
mod stance;
mod support;
mod torso;
mod trunk;
mod two_bone;

pub use animated_body::AnimatedBody;
pub use clearance::keep_above_ground;
pub use controller_filter::ControllerFilter;
pub use feet_settings::FeetSettings;
pub use fingers::Fingers;
pub use get_up::{GetUpBlend, is_face_up};
pub use grasp::close_fingers;
pub use legs::Legs;
pub use model::{BodyModel, Observation};
pub use solver::{BodySolver, BodyTargets};
pub use stance::{Balance, Stance};
pub use support::Support;
