//! VRM spring bones: secondary motion for hair and cloth, which swing from a body and never push back on it.
//!
//! The world matrices of the file's nodes go in, posed as if the hair and cloth were rigid. The same matrices come out
//! with the swinging nodes turned. Each spring joint is simulated as a particle at the far end of its bone, its *tail*.

mod collider;
mod strand;
#[cfg(test)]
mod tests;

use glam::Affine3A;

use crate::import::{ColliderShape, Model};
use crate::math::{Rigid, rotation_of};
use strand::{SpringFrame, Strand};

/// VRM gives stiffness, gravity and drag as amounts per frame. Artists tune them at this many seconds per frame.
const TUNED_STEP: f32 = 1.0 / 60.0;
/// A frame may be longer than a whole number of tuned steps by this share of a step before it gets another substep.
const SUBSTEP_SLACK: f32 = 0.05;
/// The first frame takes this many substeps, which is enough for hair to fall into place before it is seen.
const SETTLING_SUBSTEPS: u32 = 240;
/// A frame shorter than this many seconds is not simulated.
const MIN_FRAME_SECONDS: f32 = 1e-3;

/// The state of one avatar's spring bones.
pub struct SpringBones {
    strands: Vec<Strand>,
    /// The model's colliders, in world space.
    colliders: Vec<ColliderShape>,
    /// The node of the hips, whose motion and scale stand for the whole body's.
    hips: usize,
    /// The scale of the hips' matrix in the file's rest pose.
    hips_scale_in_file: f32,
    /// The world transform of the hips in the previous frame, or `None` before the first frame.
    previous_hips: Option<Rigid>,
}

impl SpringBones {
    /// `hips` is the node of the hips. `is_bone` says whether a node is a humanoid bone, and such nodes never swing.
    pub fn new(model: &Model, hips: usize, is_bone: impl Fn(usize) -> bool) -> Self {
        let rest_matrices = model.skeleton.world_matrices(&model.skeleton.rest());
        Self {
            strands: Strand::find_all(model, is_bone),
            colliders: model.springs.colliders.iter().map(|collider| collider.shape).collect(),
            hips,
            hips_scale_in_file: uniform_scale(&rest_matrices[hips]),
            previous_hips: None,
        }
    }

    /// Advances the springs by `dt` seconds, and turns the swinging nodes in `nodes`, every node's world matrix.
    pub fn step(&mut self, model: &Model, nodes: &mut [Affine3A], dt: f32) {
        if self.strands.is_empty() {
            return;
        }
        let hips = rigid_part(&nodes[self.hips]);
        let scale = uniform_scale(&nodes[self.hips]) / self.hips_scale_in_file;
        for (in_world, collider) in self.colliders.iter_mut().zip(&model.springs.colliders) {
            *in_world = collider::to_world(collider.shape, &nodes[collider.node], scale);
        }

        let mut frame = SpringFrame {
            substeps: 0,
            substep_seconds: 0.0,
            settling: false,
            scale,
            joints: &model.springs.joints,
            colliders: &self.colliders,
        };
        match self.previous_hips.replace(hips) {
            None => {
                frame.substeps = SETTLING_SUBSTEPS;
                frame.substep_seconds = TUNED_STEP;
                frame.settling = true;
            }
            // With no substeps, each strand keeps its shape and goes along with the body.
            Some(previous) if dt < MIN_FRAME_SECONDS || is_teleport(previous, hips, scale, dt) => {}
            Some(_) => {
                let substeps = (dt / TUNED_STEP - SUBSTEP_SLACK).ceil().max(1.0);
                frame.substeps = substeps as u32;
                frame.substep_seconds = dt / substeps;
            }
        }
        for strand in &mut self.strands {
            strand.update(&frame, nodes);
        }
    }
}

/// Whether the hips moved further in `dt` seconds than a body could, as they do in a teleport, a snap turn or a
/// recentre. `scale` is the avatar's size over its size in its file.
fn is_teleport(from: Rigid, to: Rigid, scale: f32, dt: f32) -> bool {
    /// A slow frame counts as this many seconds at most, so that a snap turn within it does not pass for a real turn.
    const MAX_SECONDS: f32 = 0.04;
    /// The fastest real motion, in metres per second and in radians per second.
    const MAX_SPEED: f32 = 10.0;
    /// The movement that is allowed however short the frame is.
    const SLACK_METRES: f32 = 0.05;
    const SLACK_RADIANS: f32 = 0.1;

    let dt = dt.min(MAX_SECONDS);
    let max_distance = (SLACK_METRES + MAX_SPEED * dt) * scale.max(1.0);
    let max_angle = SLACK_RADIANS + MAX_SPEED * dt;
    from.position.distance(to.position) > max_distance || from.rotation.angle_between(to.rotation) > max_angle
}

/// The translation and rotation of `matrix`, without its scale.
fn rigid_part(matrix: &Affine3A) -> Rigid {
    Rigid::new(matrix.translation.into(), rotation_of(matrix))
}

/// The uniform scale that changes volumes as much as `matrix` does. It is never zero.
fn uniform_scale(matrix: &Affine3A) -> f32 {
    matrix.matrix3.determinant().abs().cbrt().max(1e-9)
}
