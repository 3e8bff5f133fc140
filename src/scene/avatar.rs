//! A model that has been made ready to wear.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::face::FaceRig;
use crate::humanoid::{Description, Humanoid, NodeMap};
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
}

impl Avatar {
    /// Fails if `model` is not a humanoid.
    pub fn new(model: Arc<Model>, description: &Description) -> Result<Self> {
        ensure!(!model.is_motion_capture, "it is motion with no body to show; play it as a character's `clip`");
        let humanoid = Humanoid::from_model(&model, description)?;
        Ok(Self {
            node_map: NodeMap::new(&model, &humanoid),
            limb_radii: LimbRadii::new(&model, &humanoid),
            face_rig: FaceRig::new(&model, &humanoid),
            humanoid,
            model,
        })
    }
}
