//! What the graph asks of a face by name: a state's `morphs`, and the expressions and gaze of a VRM animation.
//!
//! Names differ from avatar to avatar, so these cannot be channels of the pose, which fits any avatar.

use glam::Vec3;

use crate::humanoid::RetargetedAnimation;
use crate::import::{Animation, Model};

/// One thing that a playing state asks of the face.
#[derive(Clone, Copy, Debug)]
pub struct FaceRequest<'a> {
    /// The index of the state's layer. A layer's requests are blended together over those of earlier layers.
    pub layer: usize,
    /// The state's share of the final pose, from 0 to 1.
    pub strength: f32,
    pub target: FaceTarget<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FaceTarget<'a> {
    /// A weight from 0 to 1 for an expression or a morph target.
    Named { name: &'a str, weight: f32 },
    /// A unit vector in the head's space.
    Gaze(Vec3),
}

/// The face of a clip, with a key for each of the clip's own.
#[derive(Debug)]
pub struct FaceTrack {
    expressions: Vec<ExpressionCurve>,
    /// Unit vectors in the head's space. The list is empty if the clip has no gaze.
    gaze: Vec<Vec3>,
}

#[derive(Debug)]
struct ExpressionCurve {
    name: String,
    weights: Vec<f32>,
}

impl FaceTrack {
    /// Samples `animation` at the frames of `retargeted`. Returns `None` unless `model` is a VRM animation with a face.
    pub fn new(model: &Model, animation: &Animation, retargeted: &RetargetedAnimation) -> Option<Self> {
        let vrm = model.vrm.as_ref().filter(|vrm| vrm.gaze_node.is_some() || !vrm.expression_nodes.is_empty())?;
        let empty_curve = |name: &String| ExpressionCurve { name: name.clone(), weights: Vec::new() };
        let mut track = Self { expressions: vrm.expression_nodes.keys().map(empty_curve).collect(), gaze: Vec::new() };
        let last_frame = retargeted.frames.len() - 1;
        let mut locals = model.skeleton.rest();
        for frame in 0..=last_frame {
            let time = retargeted.start_time + retargeted.duration * frame as f32 / last_frame as f32;
            animation.sample_pose(time, &mut locals);
            for (curve, &node) in track.expressions.iter_mut().zip(vrm.expression_nodes.values()) {
                curve.weights.push(locals[node].translation.x.clamp(0.0, 1.0));
            }
            track.gaze.extend(vrm.gaze_node.map(|node| locals[node].rotation * Vec3::Z));
        }
        Some(track)
    }

    pub fn memory_bytes(&self) -> usize {
        let weights: usize = self.expressions.iter().map(|curve| size_of_val(&*curve.weights)).sum();
        weights + size_of_val(&*self.gaze)
    }

    /// Calls `visit` with the face that is `fraction` of the way from the key at `index` to the next.
    pub fn sample(&self, index: usize, fraction: f32, mut visit: impl FnMut(FaceTarget)) {
        for ExpressionCurve { name, weights } in &self.expressions {
            let weight = weights[index] + (weights[index + 1] - weights[index]) * fraction;
            visit(FaceTarget::Named { name, weight });
        }
        if let Some(&[from, to]) = self.gaze.get(index..=index + 1) {
            visit(FaceTarget::Gaze(from.lerp(to, fraction).normalize_or(Vec3::Z)));
        }
    }
}
