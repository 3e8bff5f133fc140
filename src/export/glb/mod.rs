//! The avatar and its animation, as binary glTF.
//!
//! It is written from the decoded model, not patched into the avatar's file. So it needs no extension to be read, and
//! has none of that file's faults.

mod armature;
mod materials;
mod meshes;
mod skins;

use std::io::Write;

use anyhow::Result;
use glam::{Affine3A, Quat};
use serde_json::{Value, json};

use super::container::{Container, append};
use super::tracks::{Tracks, of_node};
use super::{FrameSpool, Key, Keyed};
use crate::humanoid::Bone;
use crate::import::{Model, Part, Primitive};
use crate::simulation::Subject;
use armature::{Armature, Rest};
use materials::Map;
use skins::Skins;

/// The node above all the joints, which scales them to the wearer. The joints follow it, in order.
const ROOT: usize = 0;

pub struct Glb {
    armature: Armature,
    maps: Vec<Map>,
}

impl Glb {
    pub fn new(subject: Subject) -> Self {
        Self { armature: Armature::new(subject), maps: materials::maps(&subject.avatar.model) }
    }
}

impl Keyed for Glb {
    /// The numbers are the root's scale, each part's morph weights, and each map's offset and scale.
    fn key(&self, Subject { skeleton, instance, .. }: Subject, key: &mut Key) {
        self.armature.pose(&instance.nodes, skeleton.scale, &mut key.places);
        key.numbers.extend([skeleton.scale; 3]);
        key.numbers.extend(instance.morphs.iter().flatten());
        key.numbers
            .extend(self.maps.iter().flat_map(|map| map.shifted(instance.uv_transforms[map.material])).flatten());
    }

    fn write(&self, reel: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let (model, rest) = (&*subject.avatar.model, self.armature.rest(subject));
        let mut file = Container::new(&reel.folder)?;
        let mut tracks = Tracks::new(&mut file, reel)?;
        self.write_joints(&mut file, &mut tracks, subject, &rest)?;

        let (mut column, mut skins) = (tracks.numbers() + 3, Skins::default());
        for part in &model.parts {
            for node in self.write_part(&mut file, &mut skins, model, part, &rest)? {
                tracks.add(&mut file, of_node(node, "weights"), column, &part.weights)?;
            }
            column += part.weights.len();
        }
        materials::write(&mut file, model, &self.maps)?;
        for (map, column) in self.maps.iter().zip((column..).step_by(4)) {
            map.animate(&mut file, &mut tracks, column)?;
        }
        tracks.finish(&mut file);
        file.write(out)
    }
}

impl Glb {
    fn write_joints(&self, file: &mut Container, tracks: &mut Tracks, subject: Subject, rest: &Rest) -> Result<()> {
        let scale = [subject.skeleton.scale; 3];
        file.add("nodes", json!({ "name": "Armature", "scale": scale }));
        file.json["scene"] = file.add("scenes", json!({ "nodes": [ROOT] })).into();
        tracks.add(file, of_node(ROOT, "scale"), tracks.numbers(), &scale)?;
        for (index, (joint, &place)) in self.armature.joints.iter().zip(&rest.places).enumerate() {
            let name = &subject.avatar.model.skeleton.nodes()[joint.node].name;
            let node = json!({ "name": name, "translation": place.position, "rotation": place.rotation });
            let node = add_child(file, joint.parent.map_or(ROOT, node_of), node);
            // However still the body, the animation must have a channel and last as long as the take.
            if subject.avatar.humanoid.node(Bone::Hips) == Some(joint.node) {
                tracks.add_always(file, of_node(node, "translation"), FrameSpool::position(index))?;
                tracks.add_always(file, of_node(node, "rotation"), FrameSpool::rotation(index))?;
            } else {
                tracks.place(file, node, index, place)?;
            }
        }
        Ok(())
    }

    /// Returns the nodes that show `part`. glTF wants what is skinned and what is not in meshes of their own.
    fn write_part(
        &self,
        file: &mut Container,
        skins: &mut Skins,
        model: &Model,
        part: &Part,
        rest: &Rest,
    ) -> Result<Vec<usize>> {
        let (mesh, holder) = (&model.meshes[part.mesh], self.armature.joint_of(part.node));
        let own_name = &model.skeleton.nodes()[part.node].name;
        let name = holder.map_or_else(|| own_name.clone(), |_| format!("{own_name}_mesh"));
        let (skinned, rigid): (Vec<&Primitive>, Vec<&Primitive>) =
            mesh.primitives.iter().partition(|primitive| is_skinned(part, primitive));
        let mut nodes = Vec::new();
        if let Some(skin) = part.skin.filter(|_| !skinned.is_empty()) {
            let skin = skins.get(file, model, skin, &self.armature, rest)?;
            let mesh = meshes::write(file, model, part, &skinned, Some(&skin.slots))?;
            let node = file.add("nodes", json!({ "name": name, "mesh": mesh, "skin": skin.index }));
            append(&mut file.json["scenes"][0]["nodes"], node.into());
            nodes.push(node);
        }
        if let Some(joint) = holder.filter(|_| !rigid.is_empty()) {
            let mut node = placed(rest.joint_from_node[joint]);
            node["name"] = name.into();
            node["mesh"] = meshes::write(file, model, part, &rigid, None)?.into();
            nodes.push(add_child(file, node_of(joint), node));
        }
        Ok(nodes)
    }
}

fn is_skinned(part: &Part, primitive: &Primitive) -> bool {
    part.skin.is_some() && !primitive.influences.is_empty()
}

fn node_of(joint: usize) -> usize {
    ROOT + 1 + joint
}

fn add_child(file: &mut Container, parent: usize, node: Value) -> usize {
    let node = file.add("nodes", node);
    append(&mut file.json["nodes"][parent]["children"], node.into());
    node
}

fn placed(matrix: Affine3A) -> Value {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    // A mesh that is scaled to nothing has no rotation.
    let rotation = Some(rotation.normalize()).filter(|rotation| rotation.is_finite()).unwrap_or(Quat::IDENTITY);
    json!({ "translation": translation, "rotation": rotation, "scale": scale })
}
