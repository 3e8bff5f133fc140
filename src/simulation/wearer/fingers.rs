//! The wearer's fingers, before and after the body is solved.

use super::Interaction;
use crate::animation::Channel;
use crate::body::{Fingers, close_fingers};
use crate::humanoid::Side;
use crate::math::move_towards;
use crate::physics::{BodyId, Physics};
use crate::simulation::actor::Actor;
use crate::tracking::{TrackingFrame, TrackingSettings};

#[derive(Default)]
pub struct Hands {
    fingers: [Fingers; 2],
    /// What each hand holds or last held, and how far its fingers have closed on that.
    grips: [(Option<BodyId>, f32); 2],
}

impl Hands {
    pub fn sense(&mut self, settings: &TrackingSettings, frame: &mut TrackingFrame, actor: &mut Actor, dt: f32) {
        for ((side, fingers), hand) in Side::BOTH.into_iter().zip(&mut self.fingers).zip(&mut frame.hands) {
            let wrist = settings.wrist(hand, side as usize);
            fingers.sense(side, hand, wrist, &mut actor.animator, dt);
        }
    }

    /// A state that takes a hand from its tracking takes the fingers too.
    pub fn pose(&mut self, actor: &mut Actor, interaction: &Interaction, physics: &Physics, dt: f32) {
        for (side, fingers) in Side::BOTH.into_iter().zip(&self.fingers) {
            let weight = actor.animator.pose()[Channel::LeftHandIk.on(side)];
            fingers.pose(side, &actor.skeleton, &mut actor.world_pose, weight);

            let (held, (body, closed)) = (interaction.held_by(side), &mut self.grips[side as usize]);
            *closed = move_towards(*closed, held.is_some().into(), dt / 0.1);
            *body = held.or(*body).filter(|&body| *closed > 0.0 && physics.contains(body));
            if let Some(body) = *body {
                close_fingers(
                    &actor.skeleton,
                    &mut actor.world_pose,
                    side,
                    &|point| physics.distance(body, point),
                    *closed * weight,
                );
            }
        }
    }
}
