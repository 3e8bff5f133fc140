//! Lists what would be heard in a frame: footsteps, and the knocks of props and ragdolls.

use glam::Vec3;

use super::Simulation;
use super::actor::Actor;
use crate::body::Legs;
use crate::humanoid::{Bone, Side};
use crate::math::Ramp;

/// A frame has room for this many sounds, and any more are left out.
pub const MAX_SOUNDS: usize = 32;
/// A sole has left the ground above the first height, and touches it below the second. Both are in leg lengths.
const LIFTED_HEIGHT: f32 = 0.02;
const CONTACT_HEIGHT: f32 = 0.008;
/// The strength of a footstep, by how high the foot was lifted in leg lengths.
const STEP_STRENGTH: Ramp = Ramp::new(-0.08, 0.2);
/// The strength of a knock, by the change in the body's speed in metres a second.
const KNOCK_STRENGTH: Ramp = Ramp::new(0.0, 5.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoundKind {
    Footstep,
    /// A prop of this many kilograms hits something.
    Knock {
        mass: f32,
    },
    /// A part of a ragdoll hits something.
    Thud,
}

/// One short sound.
#[derive(Clone, Copy, Debug)]
pub struct SoundEvent {
    pub kind: SoundKind,
    pub position: Vec3,
    /// From 0 to 1.
    pub strength: f32,
}

/// Follows when a body's feet leave the ground and meet it again.
#[derive(Clone, Copy, Default)]
pub struct Footfalls {
    /// For each foot, its greatest height since it was lifted, in leg lengths. It is `None` while the foot is down.
    lifted_to: [Option<f32>; 2],
}

impl Footfalls {
    pub fn is_in_contact(&self, side: Side) -> bool {
        self.lifted_to[side as usize].is_none()
    }
}

impl Actor {
    /// Calls `hear` for each foot that has just come down on the ground that `legs` found.
    pub fn detect_footsteps(&mut self, legs: &Legs, mut hear: impl FnMut(SoundEvent)) {
        let Some(feet) = legs.feet.as_ref().filter(|_| !self.skeleton.half_body) else { return };
        for side in Side::BOTH {
            let above_ground = self.world_pose.sole_height(&self.skeleton, side) - feet[side as usize].ground_height;
            let height = above_ground / self.skeleton.leg_length();
            let lifted_to = &mut self.footfalls.lifted_to[side as usize];
            if height > LIFTED_HEIGHT {
                *lifted_to = Some(lifted_to.unwrap_or(0.0).max(height));
            } else if let Some(peak) = lifted_to.take_if(|_| height < CONTACT_HEIGHT) {
                let position = self.world_pose.positions[Bone::LeftFoot.on(side)];
                hear(SoundEvent { kind: SoundKind::Footstep, position, strength: STEP_STRENGTH.at(peak) });
            }
        }
    }
}

impl Simulation {
    /// Replaces the previous frame's sounds with this frame's.
    pub(super) fn collect_sounds(&mut self) {
        self.sounds.clear();
        let mut hear = |sound| {
            if self.sounds.len() < MAX_SOUNDS {
                self.sounds.push(sound);
            }
        };
        self.wearer.actor.detect_footsteps(&self.wearer.solver.ik.legs, &mut hear);
        for knock in self.physics.knocks() {
            let kind = if knock.is_ragdoll { SoundKind::Thud } else { SoundKind::Knock { mass: knock.mass } };
            hear(SoundEvent { kind, position: knock.position, strength: KNOCK_STRENGTH.at(knock.speed_change) });
        }
        for character in self.characters.iter_mut().filter(|character| character.is_standing()) {
            character.actor.detect_footsteps(&character.legs, &mut hear);
        }
    }

    /// What would be heard in the last frame.
    pub(crate) fn sounds(&self) -> &[SoundEvent] {
        &self.sounds
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::scene::Scene;
    use crate::settings::Document;
    use crate::tracking::TrackingFrame;

    /// Each sound of four seconds in the scene `text`, with its time, while the left stick is at `stick`.
    fn listen(text: &str, stick: Vec2) -> Vec<(f64, SoundEvent)> {
        let mut simulation = Simulation::new(&Scene::from_document(&Document::new("scene.toml", text), None).unwrap());
        let mut heard = Vec::new();
        for index in 0..360 {
            let mut frame = TrackingFrame { time: f64::from(index) / 90.0, ..TrackingFrame::standing(1.62) };
            frame.hands[0].stick = stick;
            simulation.step(&frame);
            heard.extend(simulation.sounds().iter().map(|&sound| (frame.time, sound)));
        }
        heard
    }

    #[test]
    fn standing_is_silent_and_walking_gives_a_footstep_from_each_foot_in_turn() {
        assert!(listen("", Vec2::ZERO).is_empty());
        let steps = listen("", Vec2::Y * 0.7);
        assert!((6..=10).contains(&steps.len()), "{steps:?}");
        for [(_, first), (_, second)] in steps.array_windows() {
            assert!(first.kind == SoundKind::Footstep && first.position.y < 0.25, "{first:?}");
            assert!(first.position.x * second.position.x < 0.0, "{steps:?}");
        }
    }

    #[test]
    fn a_dropped_prop_knocks_where_and_when_it_lands_and_is_then_silent() {
        let ball = "objects = [{ shape = 'sphere', size = [0.2, 0.2, 0.2], position = [2, 1.3, 0], dynamic = true, mass = 2 }]";
        let knocks = listen(ball, Vec2::ZERO);
        let (time, knock) = knocks[0];
        // A fall of 1.2 m takes 0.49 s.
        assert!((time - 0.49).abs() < 0.05 && knock.position.distance(Vec3::X * 2.0) < 0.2, "{knocks:?}");
        assert!(matches!(knock.kind, SoundKind::Knock { mass } if (mass - 2.0).abs() < 0.01), "{knock:?}");
        assert!(knocks.iter().all(|&(time, _)| time < 1.5), "{knocks:?}");
    }
}
