//! The wearer's fingers. Their input is read before the body is solved, and they are posed after it.
//!
//! A finger's pose has three layers. The graph curls it from a controller's buttons, the tracked joints of a bare hand
//! are blended over that, and last the finger closes onto whatever the hand holds.

use super::Interaction;
use crate::animation::{Animator, PoseChannel};
use crate::body::{Fingers, close_fingers};
use crate::humanoid::Side;
use crate::math::move_towards;
use crate::physics::{BodyId, Physics};
use crate::simulation::actor::Actor;
use crate::tracking::{TrackingFrame, TrackingSettings};

/// How long the fingers take to close on something that is grabbed, and to open again.
const GRASP_SECONDS: f32 = 0.1;

/// The state of the fingers of both hands.
#[derive(Default)]
pub struct WearerFingers {
    hands: [Fingers; 2],
    grasps: [FingerGrasp; 2],
}

/// How one hand's fingers wrap around a held thing.
#[derive(Default)]
struct FingerGrasp {
    /// The physics body that the hand holds, or that the fingers are still opening from.
    body: Option<BodyId>,
    /// How far the fingers have closed on `body`, from 0 to 1.
    weight: f32,
}

impl WearerFingers {
    /// Reads the hands of `frame`, and sets the graph's finger parameters. This may also move the hands in `frame`, to
    /// hide a switch between a controller and a bare hand.
    pub fn read_input(
        &mut self,
        settings: &TrackingSettings,
        frame: &mut TrackingFrame,
        animator: &mut Animator,
        dt: f32,
    ) {
        for side in Side::BOTH {
            let index = side as usize;
            let hand = &mut frame.hands[index];
            let wrist = settings.wrist_pose(hand, index);
            self.hands[index].update(side, hand, wrist, animator, dt);
        }
    }

    /// Poses the fingers of the solved body from the tracked joints, and closes them on whatever is held.
    pub fn pose(&mut self, actor: &mut Actor, interaction: &Interaction, physics: &Physics, dt: f32) {
        for side in Side::BOTH {
            // When a state of the graph turns off a hand's IK, the animation poses the fingers as well as the wrist.
            let hand_ik = actor.animator.pose()[PoseChannel::LeftHandIk.on(side)];
            self.hands[side as usize].apply_tracked_joints(side, &actor.skeleton, &mut actor.world_pose, hand_ik);

            let grasp = &mut self.grasps[side as usize];
            grasp.update(interaction.held_by(side), physics, dt);
            if let Some(body) = grasp.body {
                let signed_distance = |point| physics.signed_distance(body, point);
                close_fingers(&actor.skeleton, &mut actor.world_pose, side, &signed_distance, grasp.weight * hand_ik);
            }
        }
    }
}

impl FingerGrasp {
    /// Closes the fingers while a body is `held`, and opens them otherwise. The body is forgotten once the fingers are
    /// open, or if it leaves the physics world.
    fn update(&mut self, held: Option<BodyId>, physics: &Physics, dt: f32) {
        let goal = if held.is_some() { 1.0 } else { 0.0 };
        self.weight = move_towards(self.weight, goal, dt / GRASP_SECONDS);
        self.body = held.or(self.body).filter(|&body| self.weight > 0.0 && physics.contains(body));
    }
}
