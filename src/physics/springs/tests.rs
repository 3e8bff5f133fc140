//! A chain of three nodes that sticks out along +X from a body.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::*;

const TIP: usize = 3;

fn model(extensions: Value) -> Model {
    let link = |children: &[usize]| json!({ "translation": [0.1, 0, 0], "children": children });
    let nodes = [json!({ "children": [1] }), link(&[2]), link(&[3]), link(&[])];
    let file = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": extensions });
    Model::parse(file.to_string().as_bytes(), None).unwrap()
}

/// A VRM 1.0 chain, with `more` added to its spring and `collider` on the body.
fn chain(gravity: f32, more: Value, collider: Value) -> Model {
    let joints =
        [1, 2, 3].map(|node| json!({ "node": node, "gravityPower": gravity, "dragForce": 0.4, "hitRadius": 0.01 }));
    let mut spring = json!({ "joints": joints, "colliderGroups": [0] });
    spring.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    let collider = json!({ "node": 0, "extensions": { "VRMC_springBone_extended_collider": { "shape": collider } } });
    let groups = json!([{ "colliders": [0] }]);
    model(json!({ "VRMC_springBone": { "springs": [spring], "colliders": [collider], "colliderGroups": groups } }))
}

fn plain(gravity: f32) -> Model {
    chain(gravity, Value::Null, Value::Null)
}

/// Where the tip is in the body's space in each frame, while `body` says where that is.
fn tips(model: &Model, rate: f32, seconds: f32, body: impl Fn(f32) -> Affine3A) -> Vec<Vec3> {
    let mut springs = Springs::new(model, 0, |node| node == 0);
    let mut nodes = [Affine3A::IDENTITY; 4];
    let step = |index: u32| {
        model.skeleton.compose_into(body(index as f32 / rate), &model.skeleton.rest(), &mut nodes);
        springs.step(model, &mut nodes, 1.0 / rate);
        nodes[0].inverse().transform_point3(nodes[TIP].translation.into())
    };
    (0..=(seconds * rate).round() as u32).map(step).collect()
}

fn sway(time: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::Z * 0.1 * (1.0 - (5.0 * time).cos()))
}

fn stray(tips: &[Vec3]) -> f32 {
    tips.iter().map(|tip| tip.distance(tips[0])).max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_chain_starts_at_rest_where_gravity_and_stiffness_balance() {
    let tips = tips(&plain(1.0), 90.0, 1.0, |_| Affine3A::IDENTITY);
    assert!(stray(&tips) < 1e-4, "{tips:?}");
    // Equal pulls put each bone halfway between its parent's direction and straight down.
    let bone = |degrees: f32| Quat::from_rotation_z(-degrees.to_radians()) * Vec3::X * 0.1;
    assert!(tips[0].abs_diff_eq(bone(0.0) + bone(45.0) + bone(67.5), 1e-3), "{}", tips[0]);
}

#[test]
fn it_trails_behind_a_movement_unless_it_has_a_centre() {
    let free = tips(&plain(0.0), 90.0, 1.0, sway);
    assert!(free[25].z < -0.02, "{}", free[25]);
    assert!(stray(&tips(&chain(0.0, json!({ "center": 0 }), Value::Null), 90.0, 1.0, sway)) < 1e-4);
}

#[test]
fn it_moves_alike_at_any_scale_and_frame_rate() {
    let model = chain(0.5, Value::Null, json!({ "sphere": { "offset": [0.25, -0.15, 0], "radius": 0.08 } }));
    let usual = tips(&model, 60.0, 2.0, sway);
    for scale in [0.2, 5.0] {
        let scaled = tips(&model, 60.0, 2.0, |time| Affine3A::from_scale(Vec3::splat(scale)) * sway(time));
        assert!(usual.iter().zip(scaled).all(|(usual, scaled)| usual.distance(scaled) < 1e-3), "at {scale}");
    }
    let usual = tips(&plain(0.5), 60.0, 2.0, sway);
    for (rate, every) in [(10.0, 1), (30.0, 3), (90.0, 9), (240.0, 24)] {
        let other = tips(&plain(0.5), rate, 2.0, sway);
        let gaps = usual.iter().step_by(6).zip(other.iter().step_by(every)).map(|(a, b)| a.distance(*b));
        let worst = gaps.max_by(f32::total_cmp).unwrap();
        assert!(worst < 0.25 * stray(&usual), "{worst} of {} at {rate} Hz", stray(&usual));
    }
}

#[test]
fn teleports_and_snap_turns_do_not_stir_it_even_in_slow_frames() {
    for jump in [Affine3A::from_translation(Vec3::new(0.6, 0.0, 0.4)), Affine3A::from_rotation_y(0.53)] {
        for rate in [4.0, 20.0, 90.0] {
            let tips = tips(&plain(0.5), rate, 2.0, |time| if time < 1.0 { Affine3A::IDENTITY } else { jump });
            assert!(stray(&tips) < 1e-3, "{} at {rate} Hz", stray(&tips));
        }
    }
}

#[test]
fn each_kind_of_collider_holds_it_up() {
    let rests = |shape: Value| tips(&chain(2.0, Value::Null, shape), 60.0, 1.0, |_| Affine3A::IDENTITY)[60];
    assert!(rests(Value::Null).y < -0.15);
    for shape in [
        json!({ "plane": { "offset": [0, -0.06, 0], "normal": [0, 1, 0] } }),
        json!({ "sphere": { "offset": [0.29, -10.06, 0], "radius": 10 } }),
        json!({ "capsule": { "offset": [-1, -0.56, 0], "tail": [1, -0.56, 0], "radius": 0.5 } }),
        json!({ "capsule": { "offset": [-1, 0, 0], "tail": [1, 0, 0], "radius": 0.06, "inside": true } }),
    ] {
        let tip = rests(shape.clone());
        assert!((tip.y + 0.05).abs() < 0.004, "{tip} on {shape}");
    }
}

#[test]
fn the_old_format_swings_whole_trees_and_mirrors_its_colliders() {
    let down = json!({ "x": 0, "y": -1, "z": 0 });
    let group = json!({ "bones": [1, 2], "stiffiness": 1, "gravityPower": 1, "gravityDir": down, "center": -1 });
    let colliders = json!([{ "node": 0, "colliders": [{ "offset": { "x": 1, "y": 2, "z": 3 }, "radius": 0.1 }] }]);
    let old = model(json!({ "VRM": { "secondaryAnimation": { "boneGroups": [group], "colliderGroups": colliders } } }));
    let tails: Vec<_> = old.springs.joints.iter().map(|joint| (joint.node, (joint.tail.x * 100.0).round())).collect();
    assert_eq!(tails, [(2, 10.0), (3, 7.0), (1, 10.0)]);
    assert!(matches!(old.springs.colliders[0].shape, ColliderShape::Capsule { ends, .. } if ends[0].z == -3.0));
    let [old, new] = [old, plain(1.0)].map(|model| tips(&model, 60.0, 0.1, |_| Affine3A::IDENTITY)[0]);
    assert!(old.abs_diff_eq(new, 1e-3), "{old} {new}");
}

#[test]
fn a_circular_or_dangling_chain_is_a_warning() {
    let joints = [1, 2, 3, 1, 2, 99].map(|node| json!({ "node": node }));
    let model = chain(0.0, json!({ "joints": joints, "center": 99, "colliderGroups": [7] }), Value::Null);
    assert_eq!((model.springs.joints.len(), model.warnings.len()), (2, 1));
    assert!(tips(&model, 60.0, 1.0, sway).iter().all(|tip| tip.is_finite()));
}
