//! Tests of spring bones, on a model in which node 0 is the body and nodes 1 to 3 are a chain that sticks out along +X.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::*;

/// The last node of the chain.
const TIP: usize = 3;

/// The test model, with nodes 10 cm apart and with the given glTF `extensions`.
fn model_with(extensions: Value) -> Model {
    let link = |children: &[usize]| json!({ "translation": [0.1, 0, 0], "children": children });
    let nodes = [json!({ "children": [1] }), link(&[2]), link(&[3]), link(&[])];
    let file = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": extensions });
    Model::parse(file.to_string().as_bytes(), None).unwrap()
}

/// The test model as a VRM 1.0 spring. `spring_keys` are added to the spring's JSON, and `collider` is a shape on the
/// body. Either may be null.
fn chain(gravity: f32, spring_keys: Value, collider: Value) -> Model {
    let joints =
        [1, 2, 3].map(|node| json!({ "node": node, "gravityPower": gravity, "dragForce": 0.4, "hitRadius": 0.01 }));
    let mut spring = json!({ "joints": joints, "colliderGroups": [0] });
    spring.as_object_mut().unwrap().extend(spring_keys.as_object().cloned().unwrap_or_default());
    let collider = json!({ "node": 0, "extensions": { "VRMC_springBone_extended_collider": { "shape": collider } } });
    let groups = json!([{ "colliders": [0] }]);
    model_with(json!({ "VRMC_springBone": { "springs": [spring], "colliders": [collider], "colliderGroups": groups } }))
}

/// A spring with no centre and no collider.
fn plain_chain(gravity: f32) -> Model {
    chain(gravity, Value::Null, Value::Null)
}

/// Simulates `rate` frames a second, and returns the tip's position in the body's space in each frame. `body` gives the
/// body's world matrix at a time in seconds.
fn simulate_tip(model: &Model, rate: f32, seconds: f32, body: impl Fn(f32) -> Affine3A) -> Vec<Vec3> {
    let mut springs = SpringBones::new(model, 0, |node| node == 0);
    let mut nodes = [Affine3A::IDENTITY; 4];
    let step = |index: u32| {
        model.skeleton.write_world_matrices(body(index as f32 / rate), &model.skeleton.rest(), &mut nodes);
        springs.step(model, &mut nodes, 1.0 / rate);
        nodes[0].inverse().transform_point3(nodes[TIP].translation.into())
    };
    (0..=(seconds * rate).round() as u32).map(step).collect()
}

/// Moves the body back and forth along Z, starting from rest.
fn sway(time: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::Z * 0.1 * (1.0 - (5.0 * time).cos()))
}

/// The furthest that the tip gets from where it started.
fn greatest_drift(tips: &[Vec3]) -> f32 {
    tips.iter().map(|tip| tip.distance(tips[0])).max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_chain_starts_at_rest_where_gravity_and_stiffness_balance() {
    let tips = simulate_tip(&plain_chain(1.0), 90.0, 1.0, |_| Affine3A::IDENTITY);
    assert!(greatest_drift(&tips) < 1e-4, "{tips:?}");
    // Equal pulls put each bone halfway between its parent's direction and straight down.
    let bone = |degrees: f32| Quat::from_rotation_z(-degrees.to_radians()) * Vec3::X * 0.1;
    assert!(tips[0].abs_diff_eq(bone(0.0) + bone(45.0) + bone(67.5), 1e-3), "{}", tips[0]);
}

#[test]
fn a_chain_trails_behind_a_movement_unless_it_has_a_centre() {
    let free = simulate_tip(&plain_chain(0.0), 90.0, 1.0, sway);
    assert!(free[25].z < -0.02, "{}", free[25]);
    assert!(greatest_drift(&simulate_tip(&chain(0.0, json!({ "center": 0 }), Value::Null), 90.0, 1.0, sway)) < 1e-4);
}

#[test]
fn a_chain_moves_alike_at_any_scale_and_frame_rate() {
    let model = chain(0.5, Value::Null, json!({ "sphere": { "offset": [0.25, -0.15, 0], "radius": 0.08 } }));
    let usual = simulate_tip(&model, 60.0, 2.0, sway);
    for scale in [0.2, 5.0] {
        let scaled = simulate_tip(&model, 60.0, 2.0, |time| Affine3A::from_scale(Vec3::splat(scale)) * sway(time));
        assert!(usual.iter().zip(scaled).all(|(usual, scaled)| usual.distance(scaled) < 1e-3), "at {scale}");
    }
    let usual = simulate_tip(&plain_chain(0.5), 60.0, 2.0, sway);
    // The runs are compared ten times a second.
    for (rate, frames_per_sample) in [(10.0, 1), (30.0, 3), (90.0, 9), (240.0, 24)] {
        let other = simulate_tip(&plain_chain(0.5), rate, 2.0, sway);
        let gaps = usual.iter().step_by(6).zip(other.iter().step_by(frames_per_sample)).map(|(a, b)| a.distance(*b));
        let worst = gaps.max_by(f32::total_cmp).unwrap();
        assert!(worst < 0.25 * greatest_drift(&usual), "{worst} of {} at {rate} Hz", greatest_drift(&usual));
    }
}

#[test]
fn teleports_and_snap_turns_do_not_stir_a_chain_even_in_slow_frames() {
    for jump in [Affine3A::from_translation(Vec3::new(0.6, 0.0, 0.4)), Affine3A::from_rotation_y(0.53)] {
        for rate in [4.0, 20.0, 90.0] {
            let tips =
                simulate_tip(&plain_chain(0.5), rate, 2.0, |time| if time < 1.0 { Affine3A::IDENTITY } else { jump });
            assert!(greatest_drift(&tips) < 1e-3, "{} at {rate} Hz", greatest_drift(&tips));
        }
    }
}

#[test]
fn each_kind_of_collider_holds_a_chain_up() {
    let resting_tip =
        |shape: Value| simulate_tip(&chain(2.0, Value::Null, shape), 60.0, 1.0, |_| Affine3A::IDENTITY)[60];
    assert!(resting_tip(Value::Null).y < -0.15);
    // Each shape has a surface 6 cm below the chain, and the joints' radius is 1 cm.
    for shape in [
        json!({ "plane": { "offset": [0, -0.06, 0], "normal": [0, 1, 0] } }),
        json!({ "sphere": { "offset": [0.29, -10.06, 0], "radius": 10 } }),
        json!({ "capsule": { "offset": [-1, -0.56, 0], "tail": [1, -0.56, 0], "radius": 0.5 } }),
        json!({ "capsule": { "offset": [-1, 0, 0], "tail": [1, 0, 0], "radius": 0.06, "inside": true } }),
    ] {
        let tip = resting_tip(shape.clone());
        assert!((tip.y + 0.05).abs() < 0.004, "{tip} on {shape}");
    }
}

#[test]
fn vrm_0_swings_whole_trees_and_mirrors_its_colliders() {
    let down = json!({ "x": 0, "y": -1, "z": 0 });
    // VRM 0.x itself misspells "stiffiness".
    let group = json!({ "bones": [1, 2], "stiffiness": 1, "gravityPower": 1, "gravityDir": down, "center": -1 });
    let colliders = json!([{ "node": 0, "colliders": [{ "offset": { "x": 1, "y": 2, "z": 3 }, "radius": 0.1 }] }]);
    let old =
        model_with(json!({ "VRM": { "secondaryAnimation": { "boneGroups": [group], "colliderGroups": colliders } } }));
    // Each joint's node and its length in centimetres. VRM 0.x gives the last node of a chain a tail of 7 cm.
    let tails: Vec<_> = old.springs.joints.iter().map(|joint| (joint.node, (joint.tail.x * 100.0).round())).collect();
    assert_eq!(tails, [(2, 10.0), (3, 7.0), (1, 10.0)]);
    assert!(matches!(old.springs.colliders[0].shape, ColliderShape::Capsule { ends, .. } if ends[0].z == -3.0));
    let settled_tip = |model: &Model| simulate_tip(model, 60.0, 0.1, |_| Affine3A::IDENTITY)[0];
    let old_tip = settled_tip(&old);
    let new_tip = settled_tip(&plain_chain(1.0));
    assert!(old_tip.abs_diff_eq(new_tip, 1e-3), "{old_tip} {new_tip}");
}

#[test]
fn a_circular_or_dangling_chain_is_a_warning() {
    let joints = [1, 2, 3, 1, 2, 99].map(|node| json!({ "node": node }));
    let model = chain(0.0, json!({ "joints": joints, "center": 99, "colliderGroups": [7] }), Value::Null);
    assert_eq!(model.springs.joints.len(), 2);
    assert_eq!(model.warnings.len(), 1);
    assert!(simulate_tip(&model, 60.0, 1.0, sway).iter().all(|tip| tip.is_finite()));
}
