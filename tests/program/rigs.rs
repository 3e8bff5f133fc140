//! One body, rigged in any way that tools rig bodies, must always be solved the same.

use inhabit::glam::{Affine3A, Quat, Vec3};
use inhabit::{
    Bone, Description, Humanoid, HumanoidError, Node, Proportions, Scene, Simulation, Skeleton, TrackingFrame,
    Transform,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::motion::*;

/// Each bone, where it is in a T-pose, and its name in Mixamo's, Unreal's and Rigify's style. `#` stands for the side.
const BODY: [(&str, [f32; 3], [&str; 3]); 16] = [
    ("hips", [0.0, 0.98, 0.0], ["Hips", "pelvis", "DEF-hips"]),
    ("spine", [0.0, 1.08, 0.0], ["Spine", "spine_01", "DEF-spine.001"]),
    ("chest", [0.0, 1.2, 0.0], ["Spine1", "spine_02", "DEF-spine.002"]),
    ("upperChest", [0.0, 1.32, -0.01], ["Spine2", "spine_03", "DEF-spine.003"]),
    ("neck", [0.0, 1.46, -0.02], ["Neck", "neck_01", "DEF-neck"]),
    ("head", [0.0, 1.55, 0.0], ["Head", "head", "DEF-head"]),
    ("#Eye", [0.03, 1.62, 0.08], ["#Eye", "eye_#", "DEF-eye.#"]),
    ("#Shoulder", [0.05, 1.42, -0.02], ["#Shoulder", "clavicle_#", "DEF-shoulder.#"]),
    ("#UpperArm", [0.17, 1.4, -0.02], ["#Arm", "upperarm_#", "DEF-upper_arm.#"]),
    ("#LowerArm", [0.45, 1.4, -0.02], ["#ForeArm", "lowerarm_#", "DEF-forearm.#"]),
    ("#Hand", [0.7, 1.4, -0.02], ["#Hand", "hand_#", "DEF-hand.#"]),
    ("#MiddleProximal", [0.79, 1.4, -0.02], ["#HandMiddle1", "middle_01_#", "DEF-f_middle.01.#"]),
    ("#UpperLeg", [0.09, 0.93, 0.0], ["#UpLeg", "thigh_#", "DEF-thigh.#"]),
    ("#LowerLeg", [0.09, 0.51, 0.0], ["#Leg", "calf_#", "DEF-shin.#"]),
    ("#Foot", [0.09, 0.08, 0.0], ["#Foot", "foot_#", "DEF-foot.#"]),
    ("#Toes", [0.09, 0.02, 0.13], ["#ToeBase", "ball_#", "DEF-toe.#"]),
];
const OPTIONAL: [&str; 6] = ["upperChest", "neck", "#Eye", "#Shoulder", "#MiddleProximal", "#Toes"];

#[derive(Clone, Debug, Default)]
struct Style {
    /// Mixamo, Unreal, Rigify, Mixamo with its prefix, or VRM's own.
    names: usize,
    missing: [bool; OPTIONAL.len()],
    /// Each bone's own axes; the identity where the list runs out.
    axes: Vec<[f32; 3]>,
    /// Powers of ten: of the file's unit, and of its armature's scale.
    powers: [i32; 2],
    quarter_turns: u8,
    arms_down: f32,
    elbows_bent: f32,
}

fn nodes(style: &Style) -> Vec<Node> {
    let [unit, armature] = style.powers.map(|power| 10_f32.powi(power));
    let file = Affine3A::from_rotation_y(f32::from(style.quarter_turns) * 90_f32.to_radians())
        * Affine3A::from_scale(Vec3::splat(unit));
    let mut nodes =
        vec![Node::new("Armature", None, Transform { scale: Vec3::splat(armature), ..Transform::default() })];
    let mut placed = vec![(None, Affine3A::from_scale(Vec3::splat(armature)))];
    for (index, &(name, [x, y, z], names)) in BODY.iter().enumerate() {
        let sides: &[_] = if name.starts_with('#') {
            &[(1.0, "left", ["Left", "l", "L"]), (-1.0, "right", ["Right", "r", "R"])]
        } else {
            &[(1.0, "", [""; 3])]
        };
        for &(sign, side, words) in
            sides.iter().filter(|_| !OPTIONAL.iter().zip(style.missing).any(|(bone, gone)| gone && *bone == name))
        {
            let bone: Bone = name.replace('#', side).parse().unwrap();
            let about =
                |joint: usize, turn: Quat| turn_about(Vec3::from(BODY[joint].1) * Vec3::new(sign, 1.0, 1.0), turn);
            let lowered =
                about(8, Quat::from_rotation_z(-sign * style.arms_down * f32::from((8..12).contains(&index))));
            let bent = about(9, Quat::from_rotation_y(-sign * style.elbows_bent * f32::from((9..12).contains(&index))));
            let position = file.transform_point3(lowered * bent * Vec3::new(sign * x, y, z));
            let axes = Quat::from_scaled_axis(style.axes.get(nodes.len()).copied().unwrap_or_default().into());
            let world = Affine3A::from_scale_rotation_translation(Vec3::splat(armature), axes, position);
            let mut above = std::iter::successors(bone.parent(), |bone| bone.parent());
            let parent = above.find_map(|above| placed.iter().position(|entry| entry.0 == Some(above))).unwrap_or(0);
            let (scale, rotation, translation) = (placed[parent].1.inverse() * world).to_scale_rotation_translation();
            let name = match style.names {
                4 => bone.to_string(),
                3 => format!("mixamorig:{}", names[0].replace('#', words[0])),
                style => names[style].replace('#', words[style]),
            };
            nodes.push(Node::new(name, Some(parent), Transform { translation, rotation, scale }));
            placed.push((Some(bone), world));
        }
    }
    nodes
}

fn wearing(style: &Style, text: &str) -> Scene {
    let nodes = nodes(style);
    let node = |(index, node): (usize, &Node)| {
        let children: Vec<usize> = (0..nodes.len()).filter(|&child| nodes[child].parent == Some(index)).collect();
        let Transform { translation, rotation, scale } = node.rest;
        json!({ "name": node.name, "children": children, "translation": translation, "rotation": rotation, "scale": scale })
    };
    let nodes: Vec<_> = nodes.iter().enumerate().map(node).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(
        &file,
        &json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": nodes }),
    )
    .unwrap();
    let mut scene = scene(text);
    scene.wear(file.path()).unwrap();
    scene
}

fn dip_and_reach(time: f32, frame: &mut TrackingFrame) {
    frame.hands[1].grip = frame.hands[1]
        .grip
        .map(|grip| turn_about(Vec3::Y * 1.35, Quat::from_rotation_x(1.4 * ease(0.0, 1.0, time))) * grip);
    carry(frame, shift(Vec3::NEG_Y * 0.3 * ease(0.3, 1.3, time)));
}

prop_compose! {
    fn any_style()(
        names in 0..5_usize,
        missing: [bool; OPTIONAL.len()],
        axes in prop::collection::vec([-3.0_f32..3.0, -3.0_f32..3.0, -3.0_f32..3.0], 30),
        powers in [prop::sample::select(vec![-2, 0, 2, 3]), prop::sample::select(vec![-2, 0, 2])],
        quarter_turns in 0..4_u8,
        arms_down in 0.0_f32..1.3,
        elbows_bent in 0.0_f32..0.6,
    ) -> Style {
        Style { names, missing, axes, powers, quarter_turns, arms_down, elbows_bent }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn axes_units_rest_poses_and_names_change_nothing(style in any_style()) {
        let plain = Style { missing: style.missing, ..Style::default() };
        let [expected, solved] = [plain, style].map(|style| solve_at(30.0, &wearing(&style, ""), 1.5, dip_and_reach).pop().unwrap());
        prop_assert_eq!(solved.joints().count(), expected.joints().count());
        for (bone, place) in expected.joints() {
            prop_assert!(place.position.distance(solved.at(bone)) < 2e-3, "{bone} is elsewhere");
            prop_assert!(place.rotation.angle_between(solved.get(bone).rotation) < 0.02, "{bone} is turned");
        }
    }
}

#[test]
fn missing_optional_bones_leave_the_rest_of_the_body_where_it_was() {
    let solved = |missing| {
        solve_at(30.0, &wearing(&Style { missing, ..Style::default() }, ""), 1.5, dip_and_reach).pop().unwrap()
    };
    let whole = solved([false; 6]);
    for (gone, name) in OPTIONAL.iter().enumerate() {
        let partial = solved(std::array::from_fn(|index| index == gone));
        let error = most(partial.joints().map(|(bone, place)| place.position.distance(whole.at(bone))));
        assert!(error < 0.07, "without {name}: {error}");
    }
}

#[test]
fn the_builder_finds_bones_by_shape_alone_and_names_what_it_cannot() {
    let named = nodes(&Style { arms_down: 0.8, ..Style::default() });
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

    let legless = &named[..named.len() - 6];
    assert!(matches!(build(legless, &Description::default()), Err(HumanoidError::MissingBone { .. })));
    let mut twice = named.clone();
    twice.push(Node::new("Head", Some(0), Transform::default()));
    let mut description = Description::default();
    description.bones.insert(Bone::Head, "Head".into());
    let message = build(&twice, &description).unwrap_err().to_string();
    assert!(message.contains("head") && message.contains("2 nodes") && message.contains("Neck/Head"), "{message}");
}

#[test]
fn proportions_change_while_running_and_the_feet_stay_on_the_floor() {
    let mut scene = scene("avatar.fit = 'none'");
    let mut simulation = Simulation::new(&scene);
    let measure = |simulation: &Simulation| {
        let at = |bone| simulation.bone(bone).unwrap().position;
        [
            at(Bone::LeftUpperLeg).distance(at(Bone::LeftLowerLeg)),
            at(Bone::LeftLowerArm).distance(at(Bone::LeftHand)),
            at(Bone::LeftToes).y,
        ]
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
    let walk = |legs: f32| {
        let scene = scene(&format!("[[characters]]\nname = 'a'\nclip = 'walk'\nproportions.legs = {legs}"));
        let bodies =
            watch(60.0, &scene, 4.0, |_, _| {}, |time, run| Body::new(time, run, |bone| run.character_bone("a", bone)));
        let slowest = |pair: &[Body]| {
            least([Bone::LeftToes, Bone::RightToes].map(|toes| pair[0].at(toes).distance(pair[1].at(toes)) * 60.0))
        };
        let mut speeds: Vec<f32> = bodies.windows(2).map(slowest).collect();
        speeds.sort_by(f32::total_cmp);
        assert!(speeds[speeds.len() / 2] < 0.08, "{legs}: {}", speeds[speeds.len() / 2]);
        bodies[240].at(Bone::Hips).z - bodies[0].at(Bone::Hips).z
    };
    assert!((walk(1.3) / walk(0.65) - 2.0).abs() < 0.02);
}
