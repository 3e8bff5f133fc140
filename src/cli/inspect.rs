//! `inhabit inspect`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::face::Eyes;
use crate::humanoid::Bone;
use crate::log::say;
use crate::scene::{Avatar, Scene};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file
    avatar: PathBuf,
    /// Apply this scene's [avatar] settings, such as its bone overrides
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let scene = Scene::open(arguments.scene.as_deref(), Some(&arguments.avatar))?;
    let Avatar { model, humanoid, features, .. } = &*scene.avatar;
    let node_name = |bone: Bone| Some(model.skeleton.nodes()[humanoid.node(bone)?].name.as_str());
    let bones = || Bone::all().filter_map(|bone| Some((bone.to_string(), node_name(bone)?)));
    let primitives = || model.parts.iter().flat_map(|part| &model.meshes[part.mesh].primitives);
    let triangles: usize = primitives().map(|primitive| primitive.indices.len() / 3).sum();
    let morphs: std::collections::BTreeSet<_> = model.meshes.iter().flat_map(|mesh| &mesh.target_names).collect();
    let eyes = Eyes::new(features, &scene.gaze.eyes).kind.to_string();
    let (expressions, springs): (Vec<_>, _) = (features.shown().collect(), model.springs.joints.len());
    if arguments.json {
        let report = json!({
            "bones": bones().map(|(bone, node)| (bone, node.into())).collect::<serde_json::Map<_, _>>(),
            "eye_height": (f64::from(humanoid.eye_height()) * 1e4).round() / 1e4,
            "eyes": eyes,
            "expressions": expressions,
            "spring_joints": springs,
            "triangles": triangles,
            "morphs": morphs,
            "animations": model.animations.iter().map(|animation| &animation.name).collect::<Vec<_>>(),
            "warnings": model.warnings,
        });
        say(format_args!("{report:#}"));
        return Ok(());
    }
    say(format_args!("eye height  {:.3} m\neyes        {eyes}\ntriangles   {triangles}", humanoid.eye_height()));
    let expressions = if expressions.is_empty() { "none".into() } else { expressions.join(" ") };
    say(format_args!("expressions {expressions}\nsprings     {springs}"));
    say(format_args!(
        "morphs      {}\nanimations  {}\nbones       {}",
        morphs.len(),
        model.animations.len(),
        bones().count()
    ));
    bones().for_each(|(bone, node)| say(format_args!("  {bone:<24}{node}")));
    Ok(())
}
