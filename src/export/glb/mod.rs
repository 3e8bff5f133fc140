//! Writes the avatar and its animation as binary glTF (GLB).
//!
//! The avatar's decoded model goes in, with its node matrices, morph weights and texture transforms in each frame. A
//! new file comes out, which is built from that decoded data and copies no bytes of the avatar's own file. The result
//! therefore requires no glTF extension of its reader, and has none of the original's faults.
//!
//! The file has one root node, `Armature`, whose constant scale fits the avatar to the wearer. The joints hang from it.

mod armature;
mod licence;
mod materials;
mod meshes;
mod skins;
mod texture_uses;

use std::io::Write;

use anyhow::Result;
use glam::{Affine3A, Quat};
use gltf::json::animation::Property;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index};

use super::gltf_writer::{AnimationBuilder, ChannelTarget, GltfBuilder, RestingJoint, joint_tracks, morph_track};
use super::{FrameFormat, FrameSpool, FrameValues};
use crate::humanoid::Bone;
use crate::import::{FirstPerson, Model, Part, Primitive};
use crate::simulation::Subject;
use armature::Armature;
use skins::SkinWriter;
use texture_uses::TextureUse;

/// The GLB format, set up for one avatar at one size.
pub struct Glb {
    armature: Armature,
    texture_uses: Vec<TextureUse>,
}

impl Glb {
    pub fn new(subject: Subject) -> Self {
        let materials = &subject.avatar.model.materials;
        Self { armature: Armature::new(subject), texture_uses: TextureUse::all(materials) }
    }
}

impl FrameFormat for Glb {
    /// The transforms are the armature's joints. The numbers are each part's morph weights, and then the offset and
    /// scale of each use of a texture.
    fn sample(&self, subject: Subject, values: &mut FrameValues) {
        let instance = subject.instance;
        self.armature.local_transforms(&instance.nodes, &mut values.transforms);
        values.numbers.extend(instance.morphs.iter().flatten());
        for texture_use in &self.texture_uses {
            values.numbers.extend(texture_use.sample(&instance.uv_transforms));
        }
    }

    fn write(&self, spool: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let model = &*subject.avatar.model;
        let mut file = GltfBuilder::new(&spool.folder)?;
        if let Some(licence) = &model.licence {
            licence::carry_over(&mut file, licence)?;
        }
        let joint_nodes = self.write_joints(&mut file, model);

        let resting_joints: Vec<RestingJoint> =
            self.armature.joints.iter().map(|joint| RestingJoint { parent: joint.parent, rest: joint.rest }).collect();
        let tracks = joint_tracks(&spool, &resting_joints, self.armature.scale)?;
        // The spool's columns of numbers are taken below in the order in which `sample` filled them.
        let mut next_column = spool.transform_columns().end;
        let mut animation = AnimationBuilder::new(spool);
        for (index, joint) in self.armature.joints.iter().enumerate() {
            let translation = ChannelTarget::Node(joint_nodes[index], Property::Translation);
            let rotation = ChannelTarget::Node(joint_nodes[index], Property::Rotation);
            let tracks = &tracks[index];
            if subject.avatar.humanoid.node(Bone::Hips) == Some(joint.node) {
                // However still the body is, the animation must have a channel that lasts as long as the take.
                animation.add_channel(&mut file, translation, &tracks.translation)?;
                animation.add_channel(&mut file, rotation, &tracks.rotation)?;
            } else {
                let rest = joint.rest;
                animation.add_channel_if_moving(&mut file, translation, &tracks.translation, rest.position.as_ref())?;
                animation.add_channel_if_moving(&mut file, rotation, &tracks.rotation, rest.rotation.as_ref())?;
            }
        }

        let mut skins = SkinWriter::new(model, &self.armature, &joint_nodes);
        for part in &model.parts {
            let columns = next_column..next_column + part.weights.len();
            next_column = columns.end;
            if part.first_person == FirstPerson::OnlyWearer {
                continue;
            }
            let travel = meshes::morph_travel(model, part, &self.armature.tpose);
            let track = morph_track(animation.spool(), columns, &part.weights, &travel)?;
            for node in self.write_part(&mut file, &mut skins, &joint_nodes, model, part)? {
                let weights = ChannelTarget::Node(node, Property::MorphTargetWeights);
                animation.add_channel_if_moving(&mut file, weights, &track, &part.weights)?;
            }
        }

        let textures = model.decode_textures();
        materials::write(&mut file, &textures)?;
        for texture_use in &self.texture_uses {
            if !texture_use.is_damaged(&textures) {
                texture_use.write_transform(&mut file, &mut animation, next_column)?;
            }
            next_column += TextureUse::COLUMNS;
        }
        animation.finish(&mut file)?;
        file.write(out)
    }
}

impl Glb {
    /// Adds the root node and the joints in their T-pose. Returns the node of each joint.
    fn write_joints(&self, file: &mut GltfBuilder, model: &Model) -> Vec<Index<json::Node>> {
        let scale = Some([self.armature.scale; 3]);
        let root = file.add_node(None, json::Node { name: Some("Armature".into()), scale, ..Default::default() });
        let mut joint_nodes = Vec::new();
        for joint in &self.armature.joints {
            let node = json::Node {
                name: Some(model.skeleton.nodes()[joint.node].name.clone()),
                translation: Some(joint.rest.position.into()),
                rotation: Some(UnitQuaternion(joint.rest.rotation.into())),
                ..Default::default()
            };
            let parent = joint.parent.map_or(root, |parent| joint_nodes[parent]);
            joint_nodes.push(file.add_node(Some(parent), node));
        }
        joint_nodes
    }

    /// Adds the meshes of `part`, and returns the nodes that show them. There can be two, because glTF does not let
    /// one mesh mix skinned and unskinned primitives.
    fn write_part(
        &self,
        file: &mut GltfBuilder,
        skins: &mut SkinWriter,
        joint_nodes: &[Index<json::Node>],
        model: &Model,
        part: &Part,
    ) -> Result<Vec<Index<json::Node>>> {
        let joint = self.armature.joint_of_node[part.node];
        let node_name = &model.skeleton.nodes()[part.node].name;
        // If the part's node has become a joint, that joint already has the name.
        let name = if joint.is_some() { format!("{node_name}_mesh") } else { node_name.clone() };
        let (skinned, unskinned): (Vec<&Primitive>, Vec<&Primitive>) =
            model.meshes[part.mesh].primitives.iter().partition(|primitive| is_skinned(part, primitive));

        let mut nodes = Vec::new();
        if let Some(skin) = part.skin
            && !skinned.is_empty()
        {
            let skin = skins.write_once(file, skin)?;
            let mesh = meshes::write(file, model, part, &skinned, Some(&skin.new_joint_numbers))?;
            let node =
                json::Node { name: Some(name.clone()), mesh: Some(mesh), skin: Some(skin.index), ..Default::default() };
            // A skinned mesh follows its joints alone, so glTF wants its node at the top of the scene.
            nodes.push(file.add_node(None, node));
        }
        if let Some(joint) = joint
            && !unskinned.is_empty()
        {
            let mesh = meshes::write(file, model, part, &unskinned, None)?;
            let placed = node_with_transform(self.armature.joints[joint].joint_from_node);
            let node = json::Node { name: Some(name), mesh: Some(mesh), ..placed };
            nodes.push(file.add_node(Some(joint_nodes[joint]), node));
        }
        Ok(nodes)
    }
}

/// Whether the joints of a skin move `primitive`. If not, it moves with the node of its `part`.
fn is_skinned(part: &Part, primitive: &Primitive) -> bool {
    part.skin.is_some() && !primitive.influences.is_empty()
}

fn node_with_transform(matrix: Affine3A) -> json::Node {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rotation = rotation.normalize();
    // No rotation can be recovered from a matrix that scales a mesh to nothing.
    let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
    json::Node {
        translation: Some(translation.into()),
        rotation: Some(UnitQuaternion(rotation.into())),
        scale: Some(scale.into()),
        ..Default::default()
    }
}
