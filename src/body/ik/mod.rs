//! Inverse kinematics (IK): fits a pose to the trackers and the ground, and changes it no more than that needs.
//!
//! In go a pose whose head is already at the tracked head, the tracked joints, and the [`Footwork`]. Out comes the pose
//! with every tracked joint at its tracker and the feet on the ground. This folder never asks whether the pose came from
//! the body model or from clips.
//!
//! The feet are planted first, because the trunk must know where they are. The limbs are bent last, so that they end
//! exactly at their targets.

mod arm;
mod clearance;
mod legs;
mod pelvis;
mod trunk;
mod two_bone;

use glam::Vec3;

pub use arm::{ArmDirections, ArmGoal};
pub use clearance::keep_above_ground;
pub use legs::{FeetSettings, Footwork, LegGoal, Legs};
pub use two_bone::{LimbGive, TwoBoneSolution};

use crate::humanoid::{ScaledSkeleton, Side, WorldPose};
use crate::math::{Ground, Rigid};
use arm::Arm;
use trunk::Trunk;

/// The body that IK works on, and where it stands.
#[derive(Clone, Copy)]
pub struct IkBody<'a> {
    pub skeleton: &'a ScaledSkeleton,
    /// The point on the floor under the body, in world space, with +Z the way that the body faces.
    pub root: Rigid,
    pub ground: &'a dyn Ground,
}

/// What a tracked body must fit in one frame, in world space. `None` means not tracked.
pub struct IkGoals {
    pub hips: Option<Rigid>,
    pub chest: Option<Rigid>,
    pub arms: [ArmGoal; 2],
    pub footwork: Footwork,
}

/// The IK state of one tracked body.
#[derive(Clone, Debug)]
pub struct FullBodyIk {
    trunk: Trunk,
    pub arms: [Arm; 2],
    pub legs: Legs,
}

impl FullBodyIk {
    pub fn new(feet: FeetSettings) -> Self {
        Self { trunk: Trunk::default(), arms: Default::default(), legs: Legs::new(feet) }
    }

    /// Fits `world_pose` to `goals`. The head stays where the pose has it.
    pub fn solve(&mut self, body: IkBody, goals: &IkGoals, world_pose: &mut WorldPose, dt: f32) {
        self.legs.plant(body, &goals.footwork, dt);
        let planted_ankles = self.legs.planted_ankles(body, &goals.footwork);
        self.trunk.solve(body, goals, planted_ankles, world_pose, dt);
        for side in Side::BOTH {
            self.arms[side as usize].solve(body, side, &goals.arms[side as usize], world_pose, dt);
        }
        self.legs.solve(body, &goals.footwork, world_pose, dt);
    }
}

/// Where one foot has been planted, for the trunk to stand on.
#[derive(Clone, Copy, Debug)]
pub struct PlantedAnkle {
    /// The ankle, in world space.
    pub ankle: Vec3,
    /// How much the foot holds its place, from 0 to 1.
    pub weight: f32,
}

/// What places a hand or a foot. A change of it is hidden by inertialization.
#[derive(Clone, Copy, PartialEq)]
enum LimbSource {
    Pose,
    /// A tracker on the elbow or the knee, which carries an untracked end along.
    MiddleTracker,
    EndTracker,
}

impl LimbSource {
    fn new(is_end_tracked: bool, is_middle_tracked: bool) -> Self {
        match (is_end_tracked, is_middle_tracked) {
            (true, _) => Self::EndTracker,
            (false, true) => Self::MiddleTracker,
            (false, false) => Self::Pose,
        }
    }
}
