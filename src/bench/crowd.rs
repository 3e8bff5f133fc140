//! The workload of a crowd: many animated characters, some of them ragdolls.

use anyhow::Result;

use super::{EYE_HEIGHT, FRAME_RATE};
use crate::scene::Scene;
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;

/// Every fourth character is a ragdoll, until there are as many as were asked for.
const CHARACTERS_PER_RAGDOLL: usize = 4;
/// Each ragdoll is tossed into the air once a second, so that it never comes to rest.
const FRAMES_BETWEEN_TOSSES: usize = 90;
/// Each ragdoll is tossed this many frames ahead of the one before, to spread the work over the second.
const TOSS_STAGGER_FRAMES: usize = 11;

/// A simulation of `config/crowd.toml`, round a wearer who stands still.
pub struct CrowdWorkload {
    pub(super) simulation: Simulation,
    ragdoll_count: usize,
    /// The number of the next frame, counted from 0.
    frame_number: usize,
}

impl CrowdWorkload {
    /// Creates the crowd, of which `ragdoll_count` characters will be kept limp and moving.
    pub fn new(ragdoll_count: usize) -> Result<Self> {
        let document = Document::new("crowd.toml", include_str!("../../config/crowd.toml"));
        let scene = Scene::from_document(&document, None)?;
        Ok(Self { simulation: Simulation::new(&scene), ragdoll_count, frame_number: 0 })
    }

    /// Tosses the ragdolls that are due, and steps the simulation.
    pub fn frame(&mut self) {
        for ragdoll in 0..self.ragdoll_count {
            if self.is_toss_due(ragdoll) {
                self.simulation.toss(CHARACTERS_PER_RAGDOLL * ragdoll);
            }
        }
        let mut frame = TrackingFrame::standing(EYE_HEIGHT);
        frame.time = self.frame_number as f64 / FRAME_RATE;
        self.simulation.step(&frame);
        self.frame_number += 1;
    }

    /// Frame 0 poses the characters, frame 1 tosses all the ragdolls, and after that they take turns.
    fn is_toss_due(&self, ragdoll: usize) -> bool {
        match self.frame_number {
            0 => false,
            1 => true,
            number => (number + TOSS_STAGGER_FRAMES * ragdoll).is_multiple_of(FRAMES_BETWEEN_TOSSES),
        }
    }
}
