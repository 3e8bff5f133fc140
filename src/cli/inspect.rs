//! `inhabit inspect`: reports what was found in an avatar's file, such as its bones, expressions and licence.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::face::EyeRig;
use crate::humanoid::Bone;
use crate::import::{Licence, Model};
use crate::log::say;
use crate::scene::{self, Scene};

#[derive(clap::Args)]
pub struct InspectArguments {
    /// A .glb, .gltf or .vrm file
    avatar: PathBuf,
    /// Apply this scene's [avatar] settings, such as its bone overrides
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: InspectArguments) -> Result<()> {
    let scene = Scene::open(arguments.scene.as_deref(), Some(&arguments.avatar))?;
    let report = AvatarReport::new(&scene);
    for warning in &report.texture_warnings {
        tracing::warn!("{warning}");
    }
    if arguments.json {
        say(format_args!("{:#}", report.to_json()?));
    } else {
        report.print();
    }
    Ok(())
}

/// The facts about an avatar that both the text and the JSON are made from.
struct AvatarReport<'a> {
    model: &'a Model,
    /// The humanoid bones that the file has.
    bones: Vec<FoundBone<'a>>,
    eye_height_metres: f32,
    /// How the eyes show their gaze: "bones", "morphs", "uv" or "none".
    eye_kind: String,
    /// The names of the expressions that the face can show.
    expressions: Vec<&'static str>,
    /// The names of the morph targets of all the meshes.
    morph_names: BTreeSet<&'a String>,
    /// A message for each image that cannot be decoded.
    texture_warnings: Vec<String>,
}

/// A humanoid bone, and the node of the file that was chosen for it.
struct FoundBone<'a> {
    bone_name: String,
    node_name: &'a str,
}

impl<'a> AvatarReport<'a> {
    /// Examines the avatar that the wearer of `scene` wears.
    fn new(scene: &'a Scene) -> Self {
        let avatar = &scene.avatar;
        let model = &avatar.model;
        let mut bones = Vec::new();
        for bone in Bone::all() {
            if let Some(node) = avatar.humanoid.node(bone) {
                bones.push(FoundBone { bone_name: bone.to_string(), node_name: &model.skeleton.nodes()[node].name });
            }
        }
        Self {
            model,
            bones,
            eye_height_metres: avatar.humanoid.eye_height(),
            eye_kind: EyeRig::new(&avatar.face_rig, &scene.settings.gaze.eyes).kind.to_string(),
            expressions: avatar.face_rig.available_expressions().collect(),
            morph_names: model.meshes.iter().flat_map(|mesh| &mesh.target_names).collect(),
            texture_warnings: model.check_textures(),
        }
    }

    fn to_json(&self) -> Result<Value> {
        let model = self.model;
        let bones: Map<String, Value> =
            self.bones.iter().map(|found| (found.bone_name.clone(), found.node_name.into())).collect();
        let eye_height_to_four_places = (f64::from(self.eye_height_metres) * 1e4).round() / 1e4;
        let animation_names: Vec<_> = model.animations.iter().map(|animation| &animation.name).collect();
        let warnings: Vec<_> = model.warnings.iter().chain(&self.texture_warnings).collect();
        let mut report = json!({
            "bones": bones,
            "eye_height": eye_height_to_four_places,
            "eyes": self.eye_kind,
            "expressions": self.expressions,
            "spring_joints": model.springs.joints.len(),
            "triangles": scene::triangles(model),
            "morphs": self.morph_names,
            "animations": animation_names,
            "warnings": warnings,
        });
        if let Some(licence) = &model.licence {
            report["licence"] = serde_json::to_value(licence)?;
        }
        Ok(report)
    }

    fn print(&self) {
        let model = self.model;
        say(format_args!("eye height  {:.3} m", self.eye_height_metres));
        say(format_args!("eyes        {}", self.eye_kind));
        say(format_args!("triangles   {}", scene::triangles(model)));
        if let Some(licence) = &model.licence {
            print_licence(licence);
        }
        let expressions = if self.expressions.is_empty() { "none".into() } else { self.expressions.join(" ") };
        say(format_args!("expressions {expressions}"));
        say(format_args!("springs     {}", model.springs.joints.len()));
        say(format_args!("morphs      {}", self.morph_names.len()));
        say(format_args!("animations  {}", model.animations.len()));
        say(format_args!("bones       {}", self.bones.len()));
        for FoundBone { bone_name, node_name } in &self.bones {
            say(format_args!("  {bone_name:<24}{node_name}"));
        }
    }
}

/// Prints each part of the licence that the file states.
fn print_licence(licence: &Licence) {
    let permission = |allowed: Option<bool>| allowed.map(|allowed| if allowed { "allowed" } else { "forbidden" });
    let authors = licence.authors.join(", ");
    let fields = [
        ("title", licence.title.as_deref()),
        ("authors", Some(authors.as_str()).filter(|authors| !authors.is_empty())),
        ("copyright", licence.copyright.as_deref()),
        ("redistribution", permission(licence.allows_redistribution)),
        ("changing it", permission(licence.allows_modification)),
        ("sharing a changed copy", permission(licence.allows_modified_redistribution)),
    ];
    let terms = licence.terms.iter().map(|(name, value)| (name.as_str(), Some(value.as_str())));
    say("licence");
    for (name, value) in fields.into_iter().chain(terms) {
        if let Some(value) = value {
            say(format_args!("  {name:<32}{value}"));
        }
    }
}
