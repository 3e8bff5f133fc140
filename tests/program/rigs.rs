//! Tests of rig normalisation: one body, rigged in any of the ways that tools rig bodies, must be solved the same.

use inhabit::glam::{Affine3A, Quat, Vec3};
use inhabit::{
    Bone, Description, Humanoid, HumanoidError, Node, Proportions, Scene, Simulation, Skeleton, TrackingFrame,
    Transform,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::motion::*;

/// One bone of the test body. In its names, `#` stands for the side, and the bone then exists on both sides.
struct BoneTemplate {
    vrm_name: &'static str,
    /// In a T-pose that faces +Z, in metres. For a bone with sides, this is the left one.
    position: Vec3,
    /// The bone's names in Mixamo's, Unreal's and Rigify's rigs.
    tool_names: [&'static str; 3],
}

const fn template(vrm_name: &'static str, position: [f32; 3], tool_names: [&'static str; 3]) -> BoneTemplate {
    BoneTemplate { vrm_name, position: Vec3::from_array(position), tool_names }
}

const WAIST_JOINT: [f32; 3] = [0.0, 1.08, 0.0];
const SHOULDER_JOINT: [f32; 3] = [0.17, 1.4, -0.02];
const ELBOW_JOINT: [f32; 3] = [0.45, 1.4, -0.02];

/// The test body, with parents before their children.
const BODY: [BoneTemplate; 16] = [
    template("hips", [0.0, 0.98, 0.0], ["Hips", "pelvis", "DEF-hips"]),
    template("spine", WAIST_JOINT, ["Spine", "spine_01", "DEF-spine.001"]),
    template("chest", [0.0, 1.2, 0.0], ["Spine1", "spine_02", "DEF-spine.002"]),
    template("upperChest", [0.0, 1.32, -0.01], ["Spine2", "spine_03", "DEF-spine.003"]),
    template("neck", [0.0, 1.46, -0.02], ["Neck", "neck_01", "DEF-neck"]),
    template("head", [0.0, 1.55, 0.0], ["Head", "head", "DEF-head"]),
    template("#Eye", [0.03, 1.62, 0.08], ["#Eye", "eye_#", "DEF-eye.#"]),
    template("#Shoulder", [0.05, 1.42, -0.02], ["#Shoulder", "clavicle_#", "DEF-shoulder.#"]),
    template("#UpperArm", SHOULDER_JOINT, ["#Arm", "upperarm_#", "DEF-upper_arm.#"]),
    template("#LowerArm", ELBOW_JOINT, ["#ForeArm", "lowerarm_#", "DEF-forearm.#"]),
    template("#Hand", [0.7, 1.4, -0.02], ["#Hand", "hand_#", "DEF-hand.#"]),
    template("#MiddleProximal", [0.79, 1.4, -0.02], ["#HandMiddle1", "middle_01_#", "DEF-f_middle.01.#"]),
    template("#UpperLeg", [0.09, 0.93, 0.0], ["#UpLeg", "thigh_#", "DEF-thigh.#"]),
    template("#LowerLeg", [0.09, 0.51, 0.0], ["#Leg", "calf_#", "DEF-shin.#"]),
    template("#Foot", [0.09, 0.08, 0.0], ["#Foot", "foot_#", "DEF-foot.#"]),
    template("#Toes", [0.09, 0.02, 0.13], ["#ToeBase", "ball_#", "DEF-toe.#"]),
];
/// The bones that a bent elbow moves.
const FOREARM: [&str; 3] = ["#LowerArm", "#Hand", "#MiddleProximal"];
/// The bones that a rig may lack.
const OPTIONAL: [&str; 6] = ["upperChest", "neck", "#Eye", "#Shoulder", "#MiddleProximal", "#Toes"];

/// One side of the body, or its middle.
struct BodySide {
    /// What a template's X is multiplied by.
    sign: f32,
    /// What replaces `#` in a VRM name.
    vrm_word: &'static str,
    /// What replaces `#` in each of `BoneTemplate::tool_names`.
    tool_words: [&'static str; 3],
}

const MIDDLE: [BodySide; 1] = [BodySide { sign: 1.0, vrm_word: "", tool_words: [""; 3] }];
const BOTH_SIDES: [BodySide; 2] = [
    BodySide { sign: 1.0, vrm_word: "left", tool_words: ["Left", "l", "L"] },
    BodySide { sign: -1.0, vrm_word: "right", tool_words: ["Right", "r", "R"] },
];

/// One way to rig the test body. The default is a T-pose in metres, with every bone and Mixamo's names.
#[derive(Clone, Debug, Default)]
struct RigStyle {
    /// Whose names the nodes have, from 0 to 4: Mixamo's, Unreal's, Rigify's, Mixamo's with its prefix, or VRM's.
    naming: usize,
    /// Which of the `OPTIONAL` bones the rig lacks.
    missing: [bool; OPTIONAL.len()],
    /// Each node's rotation in the file's space, as a rotation vector. It is the identity where the list runs out.
    axes: Vec<[f32; 3]>,
    /// The file has ten to this power units in a metre.
    unit_exponent: i32,
    /// The root node, which is called the armature, has a scale of ten to this power.
    armature_exponent: i32,
    /// How far the whole body is turned about Y.
    quarter_turns: u8,
    /// How far the arms are lowered from the T-pose, in radians.
    arms_down: f32,
    /// How far the elbows are bent forwards, in radians.
    elbows_bent: f32,
    /// How far forwards the joints above the waist are moved, as a share of their height over it.
    back_lean: f32,
}

impl RigStyle {
    fn lacks(&self, template: &BoneTemplate) -> bool {
        OPTIONAL.iter().zip(self.missing).any(|(&name, is_missing)| is_missing && name == template.vrm_name)
    }

    fn node_name(&self, template: &BoneTemplate, side: &BodySide, bone: Bone) -> String {
        let tool_name = |tool: usize| template.tool_names[tool].replace('#', side.tool_words[tool]);
        match self.naming {
            tool @ 0..=2 => tool_name(tool),
            3 => format!("mixamorig:{}", tool_name(0)),
            _ => bone.to_string(),
        }
    }

    /// Where a bone is in this style's rest pose, in metres, facing +Z.
    fn rest_position(&self, template: &BoneTemplate, side: &BodySide) -> Vec3 {
        let on_side = |position: Vec3| position * Vec3::new(side.sign, 1.0, 1.0);
        let is_in_forearm = FOREARM.contains(&template.vrm_name);
        let is_in_arm = is_in_forearm || template.vrm_name == "#UpperArm";
        let arms_down = if is_in_arm { self.arms_down } else { 0.0 };
        let elbows_bent = if is_in_forearm { self.elbows_bent } else { 0.0 };
        let lowered = rotation_about(on_side(SHOULDER_JOINT.into()), Quat::from_rotation_z(-side.sign * arms_down));
        let bent = rotation_about(on_side(ELBOW_JOINT.into()), Quat::from_rotation_y(-side.sign * elbows_bent));
        let lean = Vec3::Z * self.back_lean * (template.position.y - WAIST_JOINT[1]).max(0.0);
        lowered * bent * on_side(template.position) + lean
    }
}

/// The test body's nodes, rigged in `style`. Node 0 is the armature.
fn nodes(style: &RigStyle) -> Vec<Node> {
    let armature_scale = Vec3::splat(10_f32.powi(style.armature_exponent));
    let file_from_body = Affine3A::from_rotation_y(f32::from(style.quarter_turns) * 90_f32.to_radians())
        * Affine3A::from_scale(Vec3::splat(10_f32.powi(style.unit_exponent)));

    // These three lists are all indexed by node.
    let mut nodes = vec![Node::new("Armature", None, Transform { scale: armature_scale, ..Transform::default() })];
    let mut bones = vec![None];
    let mut file_from_nodes = vec![Affine3A::from_scale(armature_scale)];
    for template in BODY.iter().filter(|template| !style.lacks(template)) {
        let sides: &[BodySide] = if template.vrm_name.starts_with('#') { &BOTH_SIDES } else { &MIDDLE };
        for side in sides {
            let bone: Bone = template.vrm_name.replace('#', side.vrm_word).parse().unwrap();
            let position = file_from_body.transform_point3(style.rest_position(template, side));
            let axes = Quat::from_scaled_axis(style.axes.get(nodes.len()).copied().unwrap_or_default().into());
            let file_from_node = Affine3A::from_scale_rotation_translation(armature_scale, axes, position);

            // The parent is the nearest ancestor that the rig has, or else the armature.
            let mut ancestors = std::iter::successors(bone.parent(), |bone| bone.parent());
            let parent =
                ancestors.find_map(|ancestor| bones.iter().position(|&other| other == Some(ancestor))).unwrap_or(0);
            let parent_from_node = file_from_nodes[parent].inverse() * file_from_node;
            let (scale, rotation, translation) = parent_from_node.to_scale_rotation_translation();

            let name = style.node_name(template, side, bone);
            nodes.push(Node::new(name, Some(parent), Transform { translation, rotation, scale }));
            bones.push(Some(bone));
            file_from_nodes.push(file_from_node);
        }
    }
    nodes
}

/// An empty scene whose avatar is the test body, loaded from a glTF file that holds its nodes and one tiny triangle.
fn scene_wearing(style: &RigStyle) -> Scene {
    let nodes = nodes(style);
    let to_json = |(index, node): (usize, &Node)| {
        let children: Vec<usize> = (0..nodes.len()).filter(|&child| nodes[child].parent == Some(index)).collect();
        let Transform { translation, rotation, scale } = node.rest;
        json!({
            "name": node.name,
            "children": children,
            "translation": translation,
            "rotation": rotation,
            "scale": scale,
        })
    };
    let mut json_nodes: Vec<_> = nodes.iter().enumerate().map(to_json).collect();
    // An avatar must have something to draw. The triangle's corners are all at the origin.
    json_nodes[0]["mesh"] = json!(0);
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": json_nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": format!("data:application/octet-stream;base64,{}", "A".repeat(48)) }],
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &gltf).unwrap();
    let mut scene = scene("");
    scene.wear(file.path()).unwrap();
    scene
}

/// The test body, rigged in `style`, after its wearer has raised their right hand in front and sunk by 30 cm.
fn dip_and_reach(style: &RigStyle) -> SolvedBody {
    let mut bodies = solve_at(30.0, &scene_wearing(style), 1.5, |time, frame| {
        let raise = rotation_about(Vec3::Y * 1.35, Quat::from_rotation_x(1.4 * ease(0.0, 1.0, time)));
        frame.hands[RIGHT].grip = frame.hands[RIGHT].grip.map(|grip| raise * grip);
        move_person(frame, translation(Vec3::NEG_Y * 0.3 * ease(0.3, 1.3, time)));
    });
    bodies.pop().unwrap()
}

prop_compose! {
    fn any_style()(
        naming in 0..5_usize,
        missing: [bool; OPTIONAL.len()],
        axes in prop::collection::vec([-3.0_f32..3.0, -3.0_f32..3.0, -3.0_f32..3.0], 30),
        exponents in [prop::sample::select(vec![-2, 0, 2, 3]), prop::sample::select(vec![-2, 0, 2])],
        quarter_turns in 0..4_u8,
        arms_down in 0.0_f32..1.3,
        elbows_bent in 0.0_f32..0.6,
    ) -> RigStyle {
        let [unit_exponent, armature_exponent] = exponents;
        let back_lean = 0.0;
        RigStyle {
            naming, missing, axes, unit_exponent, armature_exponent, quarter_turns, arms_down, elbows_bent, back_lean,
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn axes_units_rest_poses_and_names_change_nothing(style in any_style()) {
        let expected = dip_and_reach(&RigStyle { missing: style.missing, ..RigStyle::default() });
        let solved = dip_and_reach(&style);
        prop_assert_eq!(solved.joints().count(), expected.joints().count());
        for (bone, joint) in expected.joints() {
            prop_assert!(joint.position.distance(solved.position(bone)) < 2e-3, "{bone} is elsewhere");
            prop_assert!(joint.rotation.angle_between(solved.transform(bone).rotation) < 0.02, "{bone} is turned");
        }
    }
}

#[test]
fn missing_optional_bones_leave_the_rest_of_the_body_where_it_was() {
    let solve_without = |missing| dip_and_reach(&RigStyle { missing, ..RigStyle::default() });
    let whole = solve_without([false; OPTIONAL.len()]);
    for (missing_index, name) in OPTIONAL.iter().enumerate() {
        let partial = solve_without(std::array::from_fn(|index| index == missing_index));
        let error = max_of(partial.joints().map(|(bone, joint)| joint.position.distance(whole.position(bone))));
        assert!(error < 0.07, "without {name}: {error}");
    }
}

#[test]
fn a_slight_lean_in_the_rest_pose_is_taken_out_and_a_stoop_is_kept() {
    let solved_lean = |back_lean| {
        let scene = scene_wearing(&RigStyle { back_lean, ..RigStyle::default() });
        let body = solve_at(30.0, &scene, 2.0, |_, _| {}).pop().unwrap();
        // The wearer faces -Z.
        let back = body.position(Bone::Head) - body.position(Bone::Spine);
        (-back.z).atan2(back.y)
    };
    let [upright, slight, stoop] = [0.0, 0.08, 0.4].map(solved_lean);
    assert!((slight - upright).abs() < 0.03, "{upright} {slight}");
    assert!(stoop > upright + 0.15, "{upright} {stoop}");
}

#[test]
fn the_builder_finds_bones_by_shape_alone_and_names_what_it_cannot() {
    let named = nodes(&RigStyle { arms_down: 0.8, ..RigStyle::default() });
    let build = |nodes: &[Node], description: &Description| {
        Humanoid::build(&Skeleton::new(nodes.to_vec()).unwrap(), description)
    };
    let numbered: Vec<Node> = named
        .iter()
        .enumerate()
        .map(|(index, node)| Node::new(format!("joint{index}"), node.parent, node.rest))
        .collect();
    let [by_name, by_shape] = [&named, &numbered].map(|nodes| build(nodes, &Description::default()).unwrap());
    for bone in
        [Bone::Hips, Bone::Spine, Bone::Head, Bone::LeftUpperArm, Bone::RightHand, Bone::RightLowerLeg, Bone::LeftFoot]
    {
        assert_eq!(by_shape.node(bone), by_name.node(bone), "{bone}");
    }

    // The last six nodes are the shins, the feet and the toes.
    let legless = &named[..named.len() - 6];
    assert!(matches!(build(legless, &Description::default()), Err(HumanoidError::MissingBone { .. })));

    // A description that names a node is refused if two nodes have that name.
    let mut two_heads = named.clone();
    two_heads.push(Node::new("Head", Some(0), Transform::default()));
    let mut description = Description::default();
    description.bones.insert(Bone::Head, "Head".into());
    let message = build(&two_heads, &description).unwrap_err().to_string();
    assert!(message.contains("head") && message.contains("2 nodes") && message.contains("Neck/Head"), "{message}");
}

#[test]
fn proportions_change_while_running_and_the_feet_stay_on_the_floor() {
    let mut scene = scene("avatar.fit = 'none'");
    let mut simulation = Simulation::new(&scene);
    let measure = |simulation: &Simulation| {
        let position = |bone| simulation.bone(bone).unwrap().position;
        let thigh_length = position(Bone::LeftUpperLeg).distance(position(Bone::LeftLowerLeg));
        let forearm_length = position(Bone::LeftLowerArm).distance(position(Bone::LeftHand));
        let toes_height = position(Bone::LeftToes).y;
        [thigh_length, forearm_length, toes_height]
    };
    let before = measure(&simulation);
    let mut proportions = Proportions::default();
    proportions.legs = 1.3;
    proportions.bones.insert(Bone::LeftLowerArm, 0.7);
    scene.set_proportions(proportions);
    simulation.change_avatar(&scene);
    simulation.step(&TrackingFrame::default());
    for ((after, before), factor) in measure(&simulation).into_iter().zip(before).zip([1.3, 0.7, 1.0]) {
        assert!((after - before * factor).abs() < 0.006, "{after} from {before}");
    }
}

#[test]
fn stride_follows_leg_length_and_planted_feet_stay_still() {
    let distance_walked = |legs: f32| {
        let scene = scene(&format!("[[characters]]\nname = 'a'\nclip = 'walk'\nproportions.legs = {legs}"));
        let bodies = solve_character_at(60.0, &scene, 4.0, stand_still);
        // In a walk one foot is always planted, so the slower foot should be still.
        let slower_foot_speed = |pair: &[SolvedBody]| {
            min_of(TOES.map(|toes| pair[0].position(toes).distance(pair[1].position(toes)) * 60.0))
        };
        let mut speeds: Vec<f32> = bodies.windows(2).map(slower_foot_speed).collect();
        speeds.sort_by(f32::total_cmp);
        let median_speed = speeds[speeds.len() / 2];
        assert!(median_speed < 0.08, "{legs}: {median_speed}");
        bodies[240].position(Bone::Hips).z - bodies[0].position(Bone::Hips).z
    };
    assert!((distance_walked(1.3) / distance_walked(0.65) - 2.0).abs() < 0.02);
}
