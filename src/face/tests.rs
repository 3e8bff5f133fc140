//! Expressions and ways of showing a gaze, on small made-up files.

use std::sync::Arc;

use glam::Affine2;
use serde_json::{Value, json};

use super::*;
use crate::humanoid::{Description, Humanoid};
use crate::import::Model;

/// The built-in avatar with other morph names on its face, and with `edit` made to its JSON.
fn android(names: &[&str], edit: impl FnOnce(&mut Value, usize)) -> Model {
    let mut glb = gltf::Glb::from_slice(include_bytes!("../../assets/android.glb")).unwrap();
    let mut raw: Value = serde_json::from_slice(&glb.json).unwrap();
    let mesh = raw["meshes"].as_array().unwrap().iter().position(|mesh| mesh["name"] == "Face").unwrap();
    raw["meshes"][mesh]["extras"]["targetNames"] = json!(names);
    let node = raw["nodes"].as_array().unwrap().iter().position(|node| node["mesh"] == mesh).unwrap();
    edit(&mut raw, node);
    glb.json = raw.to_string().into_bytes().into();
    Model::parse(&glb.to_vec().unwrap(), None).unwrap()
}

struct Shown {
    kind: EyeKind,
    morphs: Vec<f32>,
    uv_transforms: Vec<Affine2>,
    jaw_drop: f32,
}

/// The face as it looks this many degrees left and down, and says "aa" with this weight.
fn show(model: Model, degrees: [f32; 2], aa: f32, channels: &[(Channel, f32)]) -> Shown {
    // The bones are found without the VRM's map, which these files leave empty.
    let humanoid = Humanoid::build(&model.skeleton, &Description::default()).unwrap();
    let (features, skeleton) =
        (Features::new(&model, &humanoid), ScaledSkeleton::new(&humanoid, &Default::default(), 1.0));
    let (mut pose, mut world_pose) = (LocalPose::humanoid(), WorldPose::default());
    pose[Channel::Look] = 1.0;
    channels.iter().for_each(|&(channel, weight)| pose[channel] = weight);
    pose.stand(&skeleton, Rigid::IDENTITY, &mut world_pose);
    let gaze = Some(turned_by(degrees.map(f32::to_radians).into()) * Vec3::Z);
    let mut face = Face::new(&features, &GazeSettings::default());
    let body = Body { features: &features, skeleton: &skeleton, pose: &pose, world_pose: &mut world_pose };
    face.step(
        body,
        &Sights::default(),
        Observed { gaze, vowels: [aa, 0.0, 0.0, 0.0, 0.0], ..Observed::default() },
        0.01,
    );
    let mut instance = Instance::new(Arc::new(model));
    // Twice, since nothing may build up from frame to frame.
    (0..2).for_each(|_| face.show(&features, &mut instance));
    let morphs = instance.morphs.concat().iter().map(|weight| (weight * 100.0).round() / 100.0).collect();
    let jaw_drop = angles(world_pose.local(Bone::Jaw).rotation * Vec3::Z).y;
    Shown { kind: face.eyes.kind, morphs, uv_transforms: instance.uv_transforms, jaw_drop }
}

fn named(names: &[&str]) -> Model {
    android(names, |_, _| {})
}

/// A VRM 1.0 whose presets each have one morph target, in this order, and these further keys.
fn vrm(presets: &[(&str, Value)], look_at: &Value) -> Model {
    android(&[], |raw, node| {
        let vrm = &mut raw["extensions"]["VRMC_vrm"];
        vrm["lookAt"] = look_at.clone();
        for (index, (name, keys)) in presets.iter().enumerate() {
            let preset = &mut vrm["expressions"]["preset"][name];
            *preset = keys.clone();
            if keys.get("textureTransformBinds").is_none() {
                preset["morphTargetBinds"] = json!([{ "node": node, "index": index, "weight": 1 }]);
            }
        }
    })
}

#[test]
fn speech_takes_the_best_that_the_file_has() {
    let says = |names: &[&str]| show(named(names), [0.0; 2], 1.0, &[]).morphs[..names.len()].to_vec();
    assert_eq!(says(&["mouthOpen", "jawOpen", "viseme_aa"]), [0.0, 0.0, 1.0]);
    assert_eq!(says(&["mouthOpen", "blendShape1.JawOpen", "mouthLowerDown_L"]), [0.0, 0.55, 0.3]);
    assert_eq!(says(&["mouthOpen", "mouthSmile"]), [1.0, 0.0]);
    assert_eq!(says(&["vrc.v_aa"]), [1.0]);
    let jawed = |names: &[&str]| {
        android(names, |raw, _| {
            let nodes = raw["nodes"].as_array_mut().unwrap();
            let jaw = nodes.len();
            nodes.push(json!({ "name": "Jaw", "translation": [0, 0.01, 0.02] }));
            nodes.iter_mut().find(|node| node["name"] == "Head").unwrap()["children"]
                .as_array_mut()
                .unwrap()
                .push(jaw.into());
        })
    };
    assert!((show(jawed(&[]), [0.0; 2], 1.0, &[]).jaw_drop - JAW_DROP).abs() < 1e-4);
    assert!(show(jawed(&["mouthOpen"]), [0.0; 2], 1.0, &[]).jaw_drop.abs() < 1e-4);
}

#[test]
fn look_morphs_follow_the_gaze() {
    let names =
        ["eyeLookOutLeft", "eyeLookInRight", "eyeLookOutRight", "eyeLookInLeft", "eyeLookUpLeft", "eyeLookDownLeft"];
    let shown = show(named(&names), [15.0, -60.0], 0.0, &[]);
    assert_eq!((shown.kind, &shown.morphs[..6]), (EyeKind::Morphs, &[0.5, 0.5, 0.0, 0.0, 1.0, 0.0][..]));
}

#[test]
fn a_vrm_looks_by_its_range_maps_with_morphs_or_textures() {
    let look_at = json!({
        "type": "expression",
        "rangeMapHorizontalOuter": { "inputMaxValue": 40, "outputScale": 0.8 },
        "rangeMapVerticalDown": { "inputMaxValue": 0, "outputScale": 0.3 },
    });
    let presets = ["lookLeft", "lookRight", "lookDown"].map(|name| (name, json!({})));
    assert_eq!(show(vrm(&presets, &look_at), [-10.0, 1.0], 0.0, &[]).morphs[..3], [0.0, 0.2, 0.3]);
    assert_eq!(show(vrm(&presets, &look_at), [70.0, -5.0], 0.0, &[]).morphs[..3], [0.8, 0.0, 0.0]);
    let slides = [("lookLeft", json!({ "textureTransformBinds": [{ "material": 1, "offset": [0.5, 0] }] }))];
    let shown = show(vrm(&slides, &look_at), [20.0, 0.0], 0.0, &[]);
    assert_eq!(shown.kind, EyeKind::Uv);
    for (material, transform) in shown.uv_transforms.iter().enumerate() {
        assert!(transform.abs_diff_eq(Affine2::from_translation(Vec2::X * 0.2 * f32::from(material == 1)), 1e-4));
    }
}

#[test]
fn a_vrms_expressions_hold_back_the_mouth_and_the_blink() {
    let with = |happy: Value, blink: Value, weight: f32| {
        let model = vrm(&[("happy", happy), ("aa", json!({})), ("blink", blink)], &json!({}));
        let channels = [(Channel::Happy, weight), (Channel::BlinkLeft, 1.0), (Channel::BlinkRight, 1.0)];
        show(model, [0.0; 2], 1.0, &channels).morphs[..3].to_vec()
    };
    let rules = json!({ "overrideMouth": "blend", "overrideBlink": "block" });
    assert_eq!(with(rules.clone(), json!({}), 0.0), [0.0, 1.0, 1.0]);
    assert_eq!(with(rules, json!({}), 0.25), [0.25, 0.75, 0.0]);
    let binary = json!({ "isBinary": true, "overrideMouth": "blend" });
    assert_eq!(with(binary.clone(), json!({}), 0.4), [0.0, 1.0, 1.0]);
    assert_eq!(with(binary, json!({}), 0.6), [1.0, 0.0, 1.0]);
    assert_eq!(with(json!({ "overrideBlink": "blend" }), json!({ "isBinary": true }), 0.1), [0.1, 1.0, 0.0]);
}

#[test]
fn lids_follow_the_gaze_down_and_winks_shut_one_eye() {
    let lids = |down, channels| show(named(&["eyeBlinkLeft", "eyeBlinkRight"]), [0.0, down], 0.0, channels).morphs;
    assert_eq!(lids(0.0, &[])[..2], [0.0, 0.0]);
    assert_eq!(lids(40.0, &[])[..2], [0.35, 0.35]);
    assert_eq!(lids(40.0, &[(Channel::BlinkRight, 1.0)])[..2], [0.35, 1.0]);
}

#[test]
fn blinks_are_brief_irregular_and_about_as_frequent_as_a_persons() {
    let mut blink = Blink::new(fastrand::Rng::with_seed(3));
    let lids: Vec<f32> = (0..600 * 90).map(|_| blink.step(0.0, 1.0 / 90.0)).collect();
    let starts: Vec<usize> = (1..lids.len()).filter(|&at| lids[at] == 1.0 && lids[at - 1] < 1.0).collect();
    assert!((120..=200).contains(&starts.len()), "{} in ten minutes", starts.len());
    let gaps = || starts.windows(2).map(|pair| pair[1] - pair[0]);
    assert!(gaps().min() >= Some(89) && gaps().max() > Some(600));
    assert!(lids.iter().filter(|&&lid| lid > 0.5).count() < starts.len() * 18);
}

#[test]
fn held_and_flying_props_draw_the_eyes_and_resting_ones_do_not() {
    let share_of_time = |held: bool, speed: f32| {
        let position = Vec3::new(0.4, -0.3, 1.0);
        let prop = Interest { position, velocity: Vec3::X * speed, kind: InterestKind::Prop { held } };
        let (sights, mut attention) =
            (Sights { interests: vec![prop], mirrors: Vec::new() }, Attention::new(fastrand::Rng::with_seed(1)));
        (0..6000).filter(|_| attention.goal(Target::Free, Rigid::IDENTITY, &sights, 0.02) == position).count() / 60
    };
    assert_eq!([share_of_time(false, 0.0), share_of_time(false, 3.0)], [0, 100]);
    assert!(share_of_time(true, 0.0) > 80);
}
