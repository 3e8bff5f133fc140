//! `inhabit inspect`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::face::Eyes;
use crate::humanoid::Bone;
use crate::import::Licence;
use crate::log::say;
use crate::scene::{self, Avatar, Scene};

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
    let triangles = scene::triangles(model);
    let damaged_images = model.check_textures();
    for warning in &damaged_images {
        tracing::warn!("{warning}");
    }
    let morphs: std::collections::BTreeSet<_> = model.meshes.iter().flat_map(|mesh| &mesh.target_names).collect();
    let eyes = Eyes::new(features, &scene.settings.gaze.eyes).kind.to_string();
    let (expressions, springs): (Vec<_>, _) = (features.shown().collect(), model.springs.joints.len());
    if arguments.json {
        let mut report = json!({
            "bones": bones().map(|(bone, node)| (bone, node.into())).collect::<serde_json::Map<_, _>>(),
            "eye_height": (f64::from(humanoid.eye_height()) * 1e4).round() / 1e4,
            "eyes": eyes,
            "expressions": expressions,
            "spring_joints": springs,
            "triangles": triangles,
            "morphs": morphs,
            "animations": model.animations.iter().map(|animation| &animation.name).collect::<Vec<_>>(),
            "warnings": model.warnings.iter().chain(&damaged_images).collect::<Vec<_>>(),
        });
        if let Some(licence) = &model.licence {
            report["licence"] = serde_json::to_value(licence)?;
        }
        say(format_args!("{report:#}"));
        return Ok(());
    }
    say(format_args!("eye height  {:.3} m\neyes        {eyes}\ntriangles   {triangles}", humanoid.eye_height()));
    if let Some(licence) = &model.licence {
        print_licence(licence);
    }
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
