//! `inhabit inspect`: reports what was found in an avatar's file, such as its bones, expressions and licence, or
//! how the bones of a clip were mapped.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::face::EyeRig;
use crate::humanoid::{Bone, Description, Humanoid, RetargetedAnimation};
use crate::import::{Licence, Model};
use crate::log::say;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct InspectArguments {
    /// An avatar (.glb, .gltf, .vrm or .fbx), or a clip (.bvh, .vrma, or a file with only motion)
    avatar: PathBuf,
    /// Apply this scene's [avatar] settings, such as its bone overrides
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: InspectArguments) -> Result<()> {
    if let Ok(model) = Model::load(&arguments.avatar)
        && model.triangle_count() == 0
        && !model.animations.is_empty()
    {
        return report_on_clip(&model, arguments.json)
            .with_context(|| format!("cannot play {}", arguments.avatar.display()));
    }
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

/// Reports on the first animation of a `model` that has nothing to draw.
fn report_on_clip(model: &Model, as_json: bool) -> Result<()> {
    let clip = RetargetedAnimation::new(model, &model.animations[0], &Description::default())?;
    let bones = found_bones(model, &clip.humanoid);
    let warnings: Vec<_> = model.warnings.iter().chain(&clip.humanoid.doubt).collect();
    for warning in &warnings {
        tracing::warn!("{warning}");
    }
    let names: Vec<_> = model.animations.iter().map(|animation| animation.name.as_str()).collect();
    if as_json {
        let report =
            json!({ "bones": bones_json(&bones), "seconds": clip.duration, "animations": names, "warnings": warnings });
        say(format_args!("{report:#}"));
    } else {
        say(format_args!("a clip of   {:.2} s", clip.duration));
        say(format_args!("animations  {}", names.join(", ")));
        print_bones(&bones);
    }
    Ok(())
}

fn found_bones<'a>(model: &'a Model, humanoid: &Humanoid) -> Vec<FoundBone<'a>> {
    let found = |bone: Bone| {
        Some(FoundBone { bone_name: bone.to_string(), node_name: &model.skeleton.nodes()[humanoid.node(bone)?].name })
    };
    Bone::all().filter_map(found).collect()
}

fn bones_json(bones: &[FoundBone]) -> Map<String, Value> {
    bones.iter().map(|found| (found.bone_name.clone(), found.node_name.into())).collect()
}

fn print_bones(bones: &[FoundBone]) {
    say(format_args!("bones       {}", bones.len()));
    for FoundBone { bone_name, node_name } in bones {
        say(format_args!("  {bone_name:<24}{node_name}"));
    }
}

/// The facts about an avatar that both the text and the JSON are made from.
struct AvatarReport<'a> {
    model: &'a Model,
    /// The humanoid bones that the file has.
    bones: Vec<FoundBone<'a>>,
    /// Why those bones may be wrong.
    doubt: Option<&'a String>,
    /// The names of the avatar's own expressions and morph targets that nothing else drives.
    toggles: Vec<&'a str>,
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
        Self {
            model,
            bones: found_bones(model, &avatar.humanoid),
            doubt: avatar.humanoid.doubt.as_ref(),
            toggles: avatar.face_rig.toggle_names().collect(),
            eye_height_metres: avatar.humanoid.eye_height(),
            eye_kind: EyeRig::new(&avatar.face_rig, &scene.settings.gaze.eyes).kind.to_string(),
            expressions: avatar.face_rig.available_expressions().collect(),
            morph_names: model.meshes.iter().flat_map(|mesh| &mesh.target_names).collect(),
            texture_warnings: model.check_textures(),
        }
    }

    fn to_json(&self) -> Result<Value> {
        let model = self.model;
        let eye_height_to_four_places = (f64::from(self.eye_height_metres) * 1e4).round() / 1e4;
        let animation_names: Vec<_> = model.animations.iter().map(|animation| &animation.name).collect();
        let warnings: Vec<_> = model.warnings.iter().chain(&self.texture_warnings).chain(self.doubt).collect();
        let mut report = json!({
            "bones": bones_json(&self.bones),
            "eye_height": eye_height_to_four_places,
            "eyes": self.eye_kind,
            "expressions": self.expressions,
            "toggles": self.toggles,
            "spring_joints": model.springs.joints.len(),
            "triangles": model.triangle_count(),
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
        say(format_args!("triangles   {}", model.triangle_count()));
        if let Some(licence) = &model.licence {
            print_licence(licence);
        }
        let expressions = if self.expressions.is_empty() { "none".into() } else { self.expressions.join(" ") };
        say(format_args!("expressions {expressions}"));
        if !self.toggles.is_empty() {
            say(format_args!("toggles     {}", self.toggles.join(", ")));
        }
        say(format_args!("springs     {}", model.springs.joints.len()));
        say(format_args!("morphs      {}", self.morph_names.len()));
        say(format_args!("animations  {}", model.animations.len()));
        print_bones(&self.bones);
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
