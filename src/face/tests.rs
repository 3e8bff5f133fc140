//! Tests of expressions, gaze, blinks and attention. The avatars are copies of the built-in one with edited JSON.

use std::sync::Arc;

use glam::Affine2;
use serde_json::{Value, json};

use super::*;
use crate::humanoid::{Description, Humanoid};
use crate::import::Model;

/// The built-in avatar, with the morph targets of its face renamed to `morph_names`. `edit` may then change its glTF
/// JSON, and is also given the index of the face's node.
fn edited_avatar(morph_names: &[&str], edit: impl FnOnce(&mut Value, usize)) -> Model {
    let mut glb = gltf::Glb::from_slice(include_bytes!("../../assets/android.glb")).unwrap();
    let mut root: Value = serde_json::from_slice(&glb.json).unwrap();
    let face_mesh = root["meshes"].as_array().unwrap().iter().position(|mesh| mesh["name"] == "Face").unwrap();
    root["meshes"][face_mesh]["extras"]["targetNames"] = json!(morph_names);
    let face_node = root["nodes"].as_array().unwrap().iter().position(|node| node["mesh"] == face_mesh).unwrap();
    edit(&mut root, face_node);
    glb.json = root.to_string().into_bytes().into();
    Model::parse(&glb.to_vec().unwrap(), None).unwrap()
}

fn avatar_with_morphs(morph_names: &[&str]) -> Model {
    edited_avatar(morph_names, |_, _| {})
}

fn avatar_with_jaw(morph_names: &[&str]) -> Model {
    edited_avatar(morph_names, |root, _| {
        let nodes = root["nodes"].as_array_mut().unwrap();
        let jaw = nodes.len();
        nodes.push(json!({ "name": "Jaw", "translation": [0, 0.01, 0.02] }));
        let head = nodes.iter_mut().find(|node| node["name"] == "Head").unwrap();
        head["children"].as_array_mut().unwrap().push(jaw.into());
    })
}

/// A VRM 1.0 with these `presets`, each a name and its JSON. Unless a preset moves a texture, the nth preset is bound
/// to the nth morph target.
fn vrm_avatar(presets: &[(&str, Value)], look_at: &Value) -> Model {
    edited_avatar(&[], |root, face_node| {
        let vrm = &mut root["extensions"]["VRMC_vrm"];
        vrm["lookAt"] = look_at.clone();
        for (index, (name, keys)) in presets.iter().enumerate() {
            let preset = &mut vrm["expressions"]["preset"][name];
            *preset = keys.clone();
            if keys.get("textureTransformBinds").is_none() {
                preset["morphTargetBinds"] = json!([{ "node": face_node, "index": index, "weight": 1 }]);
            }
        }
    })
}

/// What a face is asked to do. By default it looks straight ahead in silence.
#[derive(Clone, Copy, Default)]
struct FaceStimulus<'a> {
    degrees_left: f32,
    degrees_down: f32,
    /// The weight of the vowel "aa".
    aa: f32,
    /// Channels that the animation graph sets.
    channels: &'a [(PoseChannel, f32)],
}

impl FaceStimulus<'_> {
    fn looking(degrees_left: f32, degrees_down: f32) -> Self {
        Self { degrees_left, degrees_down, ..Self::default() }
    }

    fn saying_aa() -> Self {
        Self { aa: 1.0, ..Self::default() }
    }
}

/// What a face shows.
struct FaceResponse {
    eye_kind: EyeKind,
    /// The weight of each morph target, rounded to two decimals.
    morphs: Vec<f32>,
    uv_transforms: Vec<Affine2>,
    /// In radians.
    jaw_drop: f32,
}

/// Runs the face of `model` for one frame.
fn respond(model: Model, stimulus: FaceStimulus) -> FaceResponse {
    // The bones are found without the VRM's bone map, which these files leave empty.
    let humanoid = Humanoid::build(&model.skeleton, &Description::default()).unwrap();
    let rig = FaceRig::new(&model, &humanoid);
    let skeleton = ScaledSkeleton::new(&humanoid, &Default::default(), 1.0);
    let mut pose = LocalPose::humanoid();
    pose[PoseChannel::Look] = 1.0;
    for &(channel, weight) in stimulus.channels {
        pose[channel] = weight;
    }
    let mut world_pose = WorldPose::default();
    pose.write_world_pose(&skeleton, Rigid::IDENTITY, &mut world_pose);

    let angles = Vec2::new(stimulus.degrees_left, stimulus.degrees_down).map(f32::to_radians);
    let tracking = FaceTracking {
        gaze: Some(rotation_from_gaze_angles(angles) * Vec3::Z),
        vowels: [stimulus.aa, 0.0, 0.0, 0.0, 0.0],
        ..FaceTracking::default()
    };
    let mut face = Face::new(&rig, &GazeSettings::default());
    let context = FaceContext { face_rig: &rig, skeleton: &skeleton, pose: &pose, world_pose: &mut world_pose };
    face.step(context, &GazeCandidates::default(), tracking, 0.01);

    // The face is applied twice, to check that nothing builds up from frame to frame.
    let mut instance = Instance::new(Arc::new(model));
    face.apply_to(&rig, &mut instance);
    face.apply_to(&rig, &mut instance);
    FaceResponse {
        eye_kind: face.eyes.kind,
        morphs: instance.morphs.concat().iter().map(|weight| (weight * 100.0).round() / 100.0).collect(),
        uv_transforms: instance.uv_transforms,
        jaw_drop: gaze_angles(world_pose.local(Bone::Jaw).rotation * Vec3::Z).y,
    }
}

#[test]
fn speech_uses_the_best_controls_that_the_file_has() {
    let weights_for_aa =
        |names: &[&str]| respond(avatar_with_morphs(names), FaceStimulus::saying_aa()).morphs[..names.len()].to_vec();
    assert_eq!(weights_for_aa(&["mouthOpen", "jawOpen", "viseme_aa"]), [0.0, 0.0, 1.0]);
    assert_eq!(weights_for_aa(&["mouthOpen", "blendShape1.JawOpen", "mouthLowerDown_L"]), [0.0, 0.55, 0.3]);
    assert_eq!(weights_for_aa(&["mouthOpen", "mouthSmile"]), [1.0, 0.0]);
    assert_eq!(weights_for_aa(&["vrc.v_aa"]), [1.0]);

    let jaw_drop_for_aa = |names: &[&str]| respond(avatar_with_jaw(names), FaceStimulus::saying_aa()).jaw_drop;
    assert!((jaw_drop_for_aa(&[]) - JAW_DROP).abs() < 1e-4);
    assert!(jaw_drop_for_aa(&["mouthOpen"]).abs() < 1e-4);
}

#[test]
fn look_morphs_follow_the_gaze() {
    let names =
        ["eyeLookOutLeft", "eyeLookInRight", "eyeLookOutRight", "eyeLookInLeft", "eyeLookUpLeft", "eyeLookDownLeft"];
    let response = respond(avatar_with_morphs(&names), FaceStimulus::looking(15.0, -60.0));
    assert_eq!(response.eye_kind, EyeKind::Morphs);
    assert_eq!(response.morphs[..6], [0.5, 0.5, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_vrm_looks_by_its_range_maps_with_morphs_or_textures() {
    let look_at = json!({
        "type": "expression",
        "rangeMapHorizontalOuter": { "inputMaxValue": 40, "outputScale": 0.8 },
        "rangeMapVerticalDown": { "inputMaxValue": 0, "outputScale": 0.3 },
    });
    let morph_presets = ["lookLeft", "lookRight", "lookDown"].map(|name| (name, json!({})));
    let weights = |stimulus| respond(vrm_avatar(&morph_presets, &look_at), stimulus).morphs;
    assert_eq!(weights(FaceStimulus::looking(-10.0, 1.0))[..3], [0.0, 0.2, 0.3]);
    assert_eq!(weights(FaceStimulus::looking(70.0, -5.0))[..3], [0.8, 0.0, 0.0]);

    let texture_presets = [("lookLeft", json!({ "textureTransformBinds": [{ "material": 1, "offset": [0.5, 0] }] }))];
    let response = respond(vrm_avatar(&texture_presets, &look_at), FaceStimulus::looking(20.0, 0.0));
    assert_eq!(response.eye_kind, EyeKind::Uv);
    for (material, transform) in response.uv_transforms.iter().enumerate() {
        let expected_shift = if material == 1 { Vec2::X * 0.2 } else { Vec2::ZERO };
        assert!(transform.abs_diff_eq(Affine2::from_translation(expected_shift), 1e-4));
    }
}

#[test]
fn a_vrms_expressions_override_the_mouth_and_the_blink() {
    // The weights of happy, aa and blink that are shown when aa and blink are both asked for in full.
    let weights = |happy_preset: Value, blink_preset: Value, happy_weight: f32| {
        let model = vrm_avatar(&[("happy", happy_preset), ("aa", json!({})), ("blink", blink_preset)], &json!({}));
        let channels =
            [(PoseChannel::Happy, happy_weight), (PoseChannel::BlinkLeft, 1.0), (PoseChannel::BlinkRight, 1.0)];
        respond(model, FaceStimulus { channels: &channels, ..FaceStimulus::saying_aa() }).morphs[..3].to_vec()
    };
    let overriding = json!({ "overrideMouth": "blend", "overrideBlink": "block" });
    assert_eq!(weights(overriding.clone(), json!({}), 0.0), [0.0, 1.0, 1.0]);
    assert_eq!(weights(overriding, json!({}), 0.25), [0.25, 0.75, 0.0]);
    let binary = json!({ "isBinary": true, "overrideMouth": "blend" });
    assert_eq!(weights(binary.clone(), json!({}), 0.4), [0.0, 1.0, 1.0]);
    assert_eq!(weights(binary, json!({}), 0.6), [1.0, 0.0, 1.0]);
    assert_eq!(weights(json!({ "overrideBlink": "blend" }), json!({ "isBinary": true }), 0.1), [0.1, 1.0, 0.0]);
}

#[test]
fn lids_follow_the_gaze_down_and_winks_shut_one_eye() {
    let lids = |degrees_down, channels| {
        let model = avatar_with_morphs(&["eyeBlinkLeft", "eyeBlinkRight"]);
        respond(model, FaceStimulus { degrees_down, channels, ..FaceStimulus::default() }).morphs
    };
    assert_eq!(lids(0.0, &[])[..2], [0.0, 0.0]);
    assert_eq!(lids(40.0, &[])[..2], [0.35, 0.35]);
    assert_eq!(lids(40.0, &[(PoseChannel::BlinkRight, 1.0)])[..2], [0.35, 1.0]);
}

#[test]
fn blinks_are_brief_irregular_and_about_as_frequent_as_a_persons() {
    // Ten minutes, at 90 frames a second.
    let mut blink = Blink::new(fastrand::Rng::with_seed(3));
    let closures: Vec<f32> = (0..600 * 90).map(|_| blink.step(0.0, 1.0 / 90.0)).collect();
    let has_just_shut = |&frame: &usize| closures[frame] == 1.0 && closures[frame - 1] < 1.0;
    let blink_frames: Vec<usize> = (1..closures.len()).filter(has_just_shut).collect();
    assert!((120..=200).contains(&blink_frames.len()), "{} in ten minutes", blink_frames.len());

    // No two blinks are less than a second apart, and some are more than six seconds apart.
    let frames_between = || blink_frames.windows(2).map(|pair| pair[1] - pair[0]);
    assert!(frames_between().min() >= Some(89) && frames_between().max() > Some(600));
    // A blink keeps the eyes more than half shut for under a fifth of a second.
    let frames_shut = closures.iter().filter(|&&closure| closure > 0.5).count();
    assert!(frames_shut < blink_frames.len() * 18);
}

#[test]
fn held_and_flying_props_draw_the_eyes_and_resting_ones_do_not() {
    const FRAMES: usize = 6000;
    let percent_of_time_watched = |kind: InterestKind, speed: f32| {
        let position = Vec3::new(0.4, -0.3, 1.0);
        let prop = PointOfInterest { position, velocity: Vec3::X * speed, kind };
        let candidates = GazeCandidates { interests: vec![prop], mirrors: Vec::new() };
        let mut attention = Attention::new(fastrand::Rng::with_seed(1));
        let goals = (0..FRAMES).map(|_| attention.step(LookTarget::Free, Rigid::IDENTITY, &candidates, 0.02));
        goals.filter(|&goal| goal == position).count() * 100 / FRAMES
    };
    assert_eq!(percent_of_time_watched(InterestKind::Prop { held: false }, 0.0), 0);
    assert_eq!(percent_of_time_watched(InterestKind::Prop { held: false }, 3.0), 100);
    assert!(percent_of_time_watched(InterestKind::Prop { held: true }, 0.0) > 80);
}
