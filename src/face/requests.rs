//! Gathers what a scene's `[avatar.morphs]` and the animation graph ask of a face by name.

use std::collections::BTreeMap;

use glam::Vec3;

use super::FaceRig;
use crate::animation::{Animator, FaceTarget};

/// The wanted weight of each of a face's controls, and the gaze that a clip wants.
pub struct FaceRequests {
    /// The weights before the graph: the file's own, or those of `[avatar.morphs]`.
    fixed: Vec<f32>,
    /// The weights before the layer that is being applied.
    below: Vec<f32>,
    pub weights: Vec<f32>,
    /// A unit vector in the head's space.
    pub gaze: Option<Vec3>,
}

impl FaceRequests {
    pub fn new(rig: &FaceRig) -> Self {
        let resting = || rig.resting_weights.clone();
        Self { fixed: resting(), below: resting(), weights: resting(), gaze: None }
    }

    /// Sets the weights that hold while the graph asks for no others. A name that the avatar lacks is ignored.
    pub fn set_fixed(&mut self, rig: &FaceRig, morphs: &BTreeMap<String, f32>) {
        self.fixed.clone_from(&rig.resting_weights);
        for (name, &weight) in morphs {
            if let Some(control) = rig.control(name) {
                self.fixed[control] = weight;
            }
        }
    }

    /// Blends the requests of the states that `animator` is playing over the fixed weights.
    pub fn update(&mut self, rig: &FaceRig, animator: &mut Animator) {
        self.weights.copy_from_slice(&self.fixed);
        let mut gaze = Vec3::Z;
        let mut has_gaze = false;
        let mut layer = None;
        animator.sample_face(|request| {
            if layer.replace(request.layer) != Some(request.layer) {
                self.below.copy_from_slice(&self.weights);
            }
            match request.target {
                FaceTarget::Named { name, weight } => {
                    if let Some(control) = rig.control(name) {
                        self.weights[control] += (weight - self.below[control]) * request.strength;
                    }
                }
                FaceTarget::Gaze(direction) => {
                    gaze = gaze.lerp(direction, request.strength);
                    has_gaze |= request.strength > 0.0;
                }
            }
        });
        self.gaze = has_gaze.then(|| gaze.normalize_or(Vec3::Z));
    }
}
