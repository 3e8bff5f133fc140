//! VRM Animation 1.0: the humanoid, expressions and gaze, for any VRM to play.

use std::io::Write;

use anyhow::Result;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::bones::Bones;
use super::container::{Container, append};
use super::tracks::{Tracks, of_node};
use super::{FrameSpool, Key, Keyed};
use crate::humanoid::{Bone, Side};
use crate::math::Rigid;
use crate::simulation::Subject;

pub struct Vrma {
    bones: Bones,
}

impl Vrma {
    pub fn new(subject: Subject) -> Self {
        // The format leaves the eyes to the gaze.
        Self { bones: Bones::new(subject.skeleton, |bone| bone.on(Side::Left) != Bone::LeftEye) }
    }
}

impl Keyed for Vrma {
    /// The bones and the gaze are places. An expression's weight is the X of a translation.
    fn key(&self, subject: Subject, key: &mut Key) {
        self.bones.key(subject.world_pose, key);
        key.places.push(Rigid::new(Vec3::ZERO, subject.face.gaze()));
        key.numbers.extend(subject.face.presets().flat_map(|(_, weight)| [weight.clamp(0.0, 1.0), 0.0, 0.0]));
    }

    fn write(&self, reel: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let mut file = Container::new(&reel.folder)?;
        let mut tracks = Tracks::new(&mut file, reel)?;
        let (mut bones, mut presets, mut roots) = (json!({}), json!({}), json!([0]));
        for (node, joint) in self.bones.0.iter().enumerate() {
            let name: &str = joint.bone.into();
            file.add("nodes", json!({ "name": name, "translation": self.bones.offset(subject.skeleton, node) }));
            if let Some(parent) = joint.parent {
                append(&mut file.json["nodes"][parent]["children"], node.into());
            }
            bones[name] = json!({ "node": node });
            // A player leaves a bone with no channel as its last animation had it.
            tracks.add_always(&mut file, of_node(node, "rotation"), FrameSpool::rotation(node))?;
        }
        tracks.add_always(&mut file, of_node(0, "translation"), FrameSpool::position(0))?;

        let mut add_root = |file: &mut Container, node: Value| {
            let node = file.add("nodes", node);
            append(&mut roots, node.into());
            node
        };
        let gaze = add_root(&mut file, json!({ "name": "lookAt", "rotation": Quat::IDENTITY }));
        tracks.add_always(&mut file, of_node(gaze, "rotation"), FrameSpool::rotation(self.bones.0.len()))?;
        for (first, (name, _)) in (tracks.numbers()..).step_by(3).zip(subject.face.presets()) {
            let node = add_root(&mut file, json!({ "name": name }));
            presets[name] = json!({ "node": node });
            tracks.add_always(&mut file, of_node(node, "translation"), first..first + 3)?;
        }
        tracks.finish(&mut file);

        file.json["scene"] = file.add("scenes", json!({ "nodes": roots })).into();
        let extension = file.uses("VRMC_vrm_animation");
        file.json["extensions"][extension] = json!({
            "specVersion": "1.0",
            "humanoid": { "humanBones": bones },
            "expressions": { "preset": presets },
            "lookAt": { "node": gaze, "offsetFromHeadBone": subject.skeleton.eyes() },
        });
        file.write(out)
    }
}
