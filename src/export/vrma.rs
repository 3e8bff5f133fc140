//! Writes VRM Animation 1.0 (VRMA): the motion of the humanoid, the expressions and the gaze, for any VRM to play.
//!
//! A VRMA is a glTF file with no meshes. Each bone, each expression and the gaze has a node, and the extension
//! `VRMC_vrm_animation` says which node is which.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use glam::{Quat, Vec3};
use gltf::json::animation::Property;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index};
use serde::Serialize;

use super::gltf_writer::{
    AnimationBuilder, ChannelTarget, GltfBuilder, RestingJoint, SpooledTrack, Tolerance, joint_tracks,
};
use super::joints::{HIPS, HumanoidJoint, humanoid_joints, sample_joints};
use super::{FrameFormat, FrameSpool, FrameValues};
use crate::humanoid::{Bone, ScaledSkeleton};
use crate::math::Rigid;
use crate::simulation::Subject;

/// The format stores an expression's weight as the X of a node's translation, so each expression takes three columns.
const EXPRESSION_COLUMNS: usize = 3;

/// The VRMA format, set up for one avatar.
pub struct Vrma {
    joints: Vec<HumanoidJoint>,
}

impl Vrma {
    pub fn new(skeleton: &ScaledSkeleton) -> Self {
        // The format has no eye bones. A player turns the eyes from the gaze.
        Self { joints: humanoid_joints(skeleton, |bone| !matches!(bone, Bone::LeftEye | Bone::RightEye)) }
    }
}

impl FrameFormat for Vrma {
    /// The transforms are the joints and then the gaze. The numbers are the weights of VRM's preset expressions, each
    /// padded to [`EXPRESSION_COLUMNS`].
    fn sample(&self, subject: Subject, values: &mut FrameValues) {
        sample_joints(&self.joints, subject.world_pose, values);
        values.transforms.push(Rigid::new(Vec3::ZERO, subject.face.gaze_rotation()));
        for (_, weight) in subject.face.presets() {
            values.numbers.extend([weight.clamp(0.0, 1.0), 0.0, 0.0]);
        }
    }

    fn write(&self, spool: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let mut file = GltfBuilder::new(&spool.folder)?;
        let resting = |joint: &HumanoidJoint| RestingJoint {
            parent: joint.parent,
            rest: Rigid::new(joint.offset, Quat::IDENTITY),
        };
        let resting_joints: Vec<RestingJoint> = self.joints.iter().map(resting).collect();
        let tracks = joint_tracks(&spool, &resting_joints, 1.0)?;
        let mut next_column = spool.transform_columns().end;
        let mut animation = AnimationBuilder::new(spool);

        // Even a joint or expression that never moves gets a channel, or a player would keep what its previous
        // animation left.
        let mut joint_nodes = Vec::new();
        let mut human_bones = BTreeMap::new();
        for (index, joint) in self.joints.iter().enumerate() {
            let name: &str = joint.bone.into();
            let parent = joint.parent.map(|parent| joint_nodes[parent]);
            let node = file.add_node(parent, json::Node { translation: Some(joint.offset.into()), ..named_node(name) });
            joint_nodes.push(node);
            human_bones.insert(name, NodeReference { node });
            animation.add_channel(&mut file, ChannelTarget::Node(node, Property::Rotation), &tracks[index].rotation)?;
            // The format lets no other bone move in its parent.
            if index == HIPS {
                let target = ChannelTarget::Node(node, Property::Translation);
                animation.add_channel(&mut file, target, &tracks[index].translation)?;
            }
        }

        let rotation = Some(UnitQuaternion(Quat::IDENTITY.into()));
        let gaze_node = file.add_node(None, json::Node { rotation, ..named_node("lookAt") });
        let gaze_columns = FrameSpool::rotation_columns(self.joints.len());
        let gaze_track = SpooledTrack { columns: gaze_columns, tolerance: Tolerance::LONE_ROTATION };
        animation.add_channel(&mut file, ChannelTarget::Node(gaze_node, Property::Rotation), &gaze_track)?;

        let mut preset = BTreeMap::new();
        for (name, _) in subject.face.presets() {
            let node = file.add_node(None, named_node(name));
            preset.insert(name, NodeReference { node });
            let columns = next_column..next_column + EXPRESSION_COLUMNS;
            next_column = columns.end;
            let track = SpooledTrack { columns, tolerance: Tolerance::EXPRESSION };
            animation.add_channel(&mut file, ChannelTarget::Node(node, Property::Translation), &track)?;
        }
        animation.finish(&mut file)?;

        let extension = VrmaExtension {
            spec_version: "1.0",
            humanoid: VrmaHumanoid { human_bones },
            expressions: VrmaExpressions { preset },
            look_at: VrmaLookAt { node: gaze_node, offset_from_head_bone: subject.skeleton.head_to_eyes() },
        };
        file.add_extension("", "VRMC_vrm_animation", extension)?;
        file.write(out)
    }
}

fn named_node(name: &str) -> json::Node {
    json::Node { name: Some(name.to_owned()), ..Default::default() }
}

/// The JSON of `VRMC_vrm_animation`. It and the structs below use the specification's names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VrmaExtension {
    spec_version: &'static str,
    humanoid: VrmaHumanoid,
    expressions: VrmaExpressions,
    look_at: VrmaLookAt,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VrmaHumanoid {
    human_bones: BTreeMap<&'static str, NodeReference>,
}

#[derive(Serialize)]
struct VrmaExpressions {
    preset: BTreeMap<&'static str, NodeReference>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VrmaLookAt {
    node: Index<json::Node>,
    offset_from_head_bone: Vec3,
}

#[derive(Serialize)]
struct NodeReference {
    node: Index<json::Node>,
}
