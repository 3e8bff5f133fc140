//! A model that has been made ready to wear.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::face::FaceRig;
use crate::humanoid::{Bone, Description, Humanoid, NodeMap};
use crate::import::Model;
use crate::physics::LimbRadii;

pub const BUILT_IN_AVATAR: &[u8] = include_bytes!("../../assets/android.glb");

/// A model, and all that is worked out from it before any size is chosen. Characters with the same file and the same
/// [`Description`] share one `Avatar`.
#[derive(Debug)]
pub struct Avatar {
    pub model: Arc<Model>,
    pub humanoid: Humanoid,
    pub node_map: NodeMap,
    /// How thick the limbs are, for their colliders.
    pub limb_radii: LimbRadii,
    /// What the model has for showing gaze, blinks and expressions.
    pub face_rig: FaceRig,
    /// How far the head, with its hair or hat, rises above the eyes, in metres before scaling.
    pub crown_height: f32,
}

impl Avatar {
    /// Fails if `model` is not a humanoid, or has nothing to draw.
    pub fn new(model: Arc<Model>, description: &Description) -> Result<Self> {
        if model.triangle_count() == 0 {
            ensure!(model.animations.is_empty(), "it is motion with no body to show; play it as a character's `clip`");
            bail!("it has nothing to draw; export it again with its meshes");
        }
        let humanoid = Humanoid::from_model(&model, description)?;
        let mut crown_height = 0.0_f32;
        humanoid.visit_skin(&model, |vertex, bone| {
            if bone.is_within(Bone::Head) {
                crown_height = crown_height.max(vertex.y - humanoid.eye_height());
            }
        });
        Ok(Self {
            crown_height,
            node_map: NodeMap::new(&model, &humanoid),
            limb_radii: LimbRadii::new(&model, &humanoid),
            face_rig: FaceRig::new(&model, &humanoid),
            humanoid,
            model,
        })
    }
}
