//! The wearer's fingers, before and after the body is solved.

use super::actor::Actor;
use crate::animation::Channel;
use crate::body::Fingers;
use crate::humanoid::Side;
use crate::tracking::{TrackingFrame, TrackingSettings};

#[derive(Default)]
pub struct Hands([Fingers; 2]);

impl Hands {
    pub fn sense(&mut self, settings: &TrackingSettings, frame: &mut TrackingFrame, actor: &mut Actor, dt: f32) {
        for ((side, fingers), hand) in Side::BOTH.into_iter().zip(&mut self.0).zip(&mut frame.hands) {
            let wrist = settings.wrist(hand, side as usize);
            fingers.sense(side, hand, wrist, &mut actor.animator, dt);
        }
    }

    /// A state that takes a hand from its tracking takes the fingers too.
    pub fn pose(&self, actor: &mut Actor) {
        for (side, fingers) in Side::BOTH.into_iter().zip(&self.0) {
            let weight = actor.animator.pose()[Channel::LeftHandIk.on(side)];
            fingers.pose(side, &actor.figure, &mut actor.posture, weight);
        }
    }
}
