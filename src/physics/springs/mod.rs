//! Spring bones: hair and cloth that swing from a body and never push back on it.
//!
//! They work on the file's own nodes, after the rig has placed those as if they were stiff.

mod collider;
mod strand;
#[cfg(test)]
mod tests;

use glam::Affine3A;

use crate::import::{ColliderShape, Model};
use crate::math::{Rigid, rotation_of};
use strand::{Step, Strand};

/// VRM's stiffness, gravity and drag are amounts per frame, which artists tune at this many seconds a frame.
const TUNED_STEP: f32 = 1.0 / 60.0;
/// Enough for hair to fall into place before it is first seen.
const SETTLING_STEPS: u32 = 240;

/// One avatar's springs in motion.
pub struct Springs {
    strands: Vec<Strand>,
    /// The model's colliders, in the world.
    colliders: Vec<ColliderShape>,
    /// A node that stands for the whole body, and how large it is in the file.
    body: (usize, f32),
    last_body: Option<Rigid>,
}

impl Springs {
    /// `hips` is a node. Those that `is_bone` belong to the body's solver, and never swing.
    pub fn new(model: &Model, hips: usize, is_bone: impl Fn(usize) -> bool) -> Self {
        let file_size = size_of(&model.skeleton.compose(&model.skeleton.rest())[hips]);
        Self {
            strands: Strand::all(model, is_bone),
            colliders: model.springs.colliders.iter().map(|collider| collider.shape).collect(),
            body: (hips, file_size),
            last_body: None,
        }
    }

    /// Swings `nodes`, which are world matrices, on by `dt`.
    pub fn step(&mut self, model: &Model, nodes: &mut [Affine3A], dt: f32) {
        if self.strands.is_empty() {
            return;
        }
        let (hips, file_size) = self.body;
        let (body, scale) = (rigid_part(&nodes[hips]), size_of(&nodes[hips]) / file_size);
        for (placed, collider) in self.colliders.iter_mut().zip(&model.springs.colliders) {
            *placed = collider::place(collider.shape, &nodes[collider.node], scale);
        }
        let (count, dt, settling) = match self.last_body.replace(body) {
            None => (SETTLING_STEPS, TUNED_STEP, true),
            // With no steps, each strand keeps its shape and goes along with the body.
            Some(last) if dt < 1e-3 || is_jump(last, body, scale, dt) => (0, 0.0, false),
            Some(_) => {
                let count = (dt / TUNED_STEP - 0.05).ceil().max(1.0);
                (count as u32, dt / count, false)
            }
        };
        let step = Step { count, dt, settling, scale, joints: &model.springs.joints, colliders: &self.colliders };
        self.strands.iter_mut().for_each(|strand| strand.swing(&step, nodes));
    }
}

/// Whether no body could have moved so in `dt`: a teleport, a snap turn or a recentre.
fn is_jump(from: Rigid, to: Rigid, scale: f32, dt: f32) -> bool {
    // A slow frame must not make a snap turn pass for a real one.
    let dt = dt.min(0.04);
    from.position.distance(to.position) > (0.05 + 10.0 * dt) * scale.max(1.0)
        || from.rotation.angle_between(to.rotation) > 0.1 + 10.0 * dt
}

fn rigid_part(matrix: &Affine3A) -> Rigid {
    Rigid::new(matrix.translation.into(), rotation_of(matrix))
}

fn size_of(matrix: &Affine3A) -> f32 {
    matrix.matrix3.determinant().abs().cbrt().max(1e-9)
}
