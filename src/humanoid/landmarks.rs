//! Measuring a straightened rig: its floor, unit, eyes and soles, and stand-ins for the bones that it lacks.

use glam::{Affine3A, Vec3};

use super::{Bone, Humanoid, Limb, PerBone, Side, Sole};
use crate::import::Model;

/// The eye height of the adult whose measurements fill in what a rig does not say.
const TYPICAL_EYES: f32 = 1.65;

/// Fills in `joints` and `soles`, and brings the humanoid onto the floor and into metres.
pub fn measure(humanoid: &mut Humanoid, model: &Model) {
    let mut skin: PerBone<Vec<Vec3>> = PerBone::default();
    humanoid.visit_skin(model, |vertex, bone| skin[bone].push(vertex));
    let known = PerBone::from_fn(|bone| humanoid.nodes[bone].map(|node| Vec3::from(humanoid.tpose[node].translation)));
    let mut joints = PerBone::from_fn(|bone| known[bone].unwrap_or_default());
    let (hips, head) = (joints[Bone::Hips], joints[Bone::Head]);

    // How large a metre is in the file, were this a typical adult.
    let ankles = joints[Bone::LeftFoot].midpoint(joints[Bone::RightFoot]);
    let metre = if humanoid.half_body { head.distance(hips) / 0.56 } else { head.distance(ankles) / 1.49 };
    let floor = if humanoid.half_body { hips.y - metre } else { floor(humanoid, model, &skin, &known, metre) };
    if humanoid.half_body {
        invent_limbs(&mut joints, floor, metre);
    }
    if known[Bone::LeftEye].is_none() || known[Bone::RightEye].is_none() {
        let declared = model.vrm.as_ref().and_then(|vrm| vrm.eye_offset).zip(humanoid.nodes[Bone::Head]);
        let declared = declared.map(|(offset, head)| humanoid.tpose[head].transform_point3(offset));
        let middle = declared.unwrap_or_else(|| head + estimate_eyes(&skin[Bone::Head], head, metre));
        for side in Side::BOTH {
            joints[Bone::LeftEye.on(side)] = middle + side.mirror(Vec3::X) * 0.032 * metre;
        }
    }
    let mut soles = Side::BOTH.map(|side| sole(side, &joints, &known, &skin, floor, metre));
    place_stand_ins(&mut joints, &known, &soles, humanoid.half_body);

    let unit = unit(joints[Bone::LeftEye].y - floor);
    let standard = Affine3A::from_scale(Vec3::splat(unit)) * Affine3A::from_translation(-hips.with_y(floor));
    humanoid.joints = PerBone::from_fn(|bone| standard.transform_point3(joints[bone]));
    soles.iter_mut().for_each(|sole| *sole = sole.scaled(Vec3::splat(unit)));
    humanoid.soles = soles;
    humanoid.tpose.iter_mut().for_each(|matrix| *matrix = standard * *matrix);
    humanoid.standard_from_file = standard * humanoid.standard_from_file;
}

/// Metres per file unit. Any size that a creature could be is believed.
fn unit(eye_height: f32) -> f32 {
    if (0.3..=4.0).contains(&eye_height) {
        return 1.0;
    }
    let powers = 10_f32.powi((TYPICAL_EYES / eye_height).log10().round() as i32);
    let error = |unit: f32| (eye_height * unit / TYPICAL_EYES).ln().abs();
    let inches = 0.0254;
    if error(powers) > 0.6 && error(inches) < 0.2 { inches } else { powers }
}

/// The floor is y = 0 in the rest pose, so the ankles keep the height that they had there. A rig that is plainly not
/// standing on y = 0, such as one with its origin at the hips, stands on its soles instead.
fn floor(
    humanoid: &Humanoid,
    model: &Model,
    skin: &PerBone<Vec<Vec3>>,
    known: &PerBone<Option<Vec3>>,
    metre: f32,
) -> f32 {
    let feet = [Bone::LeftFoot, Bone::RightFoot];
    let lowest = |heights: &mut dyn Iterator<Item = f32>| heights.reduce(f32::min);
    let rest = model.skeleton.compose(&model.skeleton.rest());
    let rest_height = |node: usize| (humanoid.standard_from_file * rest[node]).translation.y;
    let resting = lowest(&mut feet.iter().filter_map(|&foot| humanoid.nodes[foot]).map(rest_height)).unwrap_or(0.0);
    let ankle = lowest(&mut feet.iter().filter_map(|&foot| Some(known[foot]?.y))).unwrap_or(0.0);

    let in_feet = || Bone::all().filter(|bone| feet.iter().any(|&foot| bone.is_within(foot)));
    let soles = lowest(&mut in_feet().flat_map(|bone| &skin[bone]).map(|vertex| vertex.y));
    let toes = lowest(&mut in_feet().filter_map(|bone| Some(known[bone]?.y))).unwrap_or(ankle);
    let fallback = soles.unwrap_or((toes - 0.02 * metre).min(ankle - 0.06 * metre));
    let believable = (0.0..0.3 * metre).contains(&resting) && (ankle - resting - fallback) < 0.05 * metre;
    if believable { ankle - resting } else { fallback }
}

/// From the head joint. Height alone would be fooled by a hat, so the head's width caps it.
fn estimate_eyes(vertices: &[Vec3], head: Vec3, metre: f32) -> Vec3 {
    let typical = Vec3::new(0.0, 0.075, 0.085) * metre;
    let top = vertices.iter().map(|vertex| vertex.y - head.y).fold(0.0, f32::max);
    let lower_half = vertices.iter().filter(|vertex| vertex.y - head.y < top / 2.0);
    let size = top.min(2.6 * lower_half.map(|vertex| (vertex.x - head.x).abs()).fold(0.0, f32::max));
    if size < 0.12 * metre {
        return typical;
    }
    let height = 0.4 * size;
    let face = vertices.iter().filter(|vertex| (vertex.y - head.y - height).abs() < 0.5 * size);
    Vec3::new(0.0, height, 0.7 * face.map(|vertex| vertex.z - head.z).fold(typical.z / 2.0, f32::max))
}

fn sole(
    side: Side,
    joints: &PerBone<Vec3>,
    known: &PerBone<Option<Vec3>>,
    skin: &PerBone<Vec<Vec3>>,
    floor: f32,
    metre: f32,
) -> Sole {
    let (foot, toes) = (Bone::LeftFoot.on(side), Bone::LeftToes.on(side));
    let ankle = joints[foot];
    let depth = (ankle.y - floor).max(0.0);
    let low = || skin[foot].iter().chain(&skin[toes]).filter(|vertex| vertex.y < floor + depth.max(0.05 * metre));
    let reach = |sign: f32| low().map(|vertex| sign * (vertex.z - ankle.z)).reduce(f32::max);
    let ball = known[toes].map(|toes| toes - ankle);
    let tip = reach(1.0).unwrap_or(ball.map_or(0.19 * metre, |ball| ball.z + 0.06 * metre)).max(0.04 * metre);
    // A foot without toes cannot bend, so it rolls over its very tip.
    let ball = ball.unwrap_or(Vec3::new(0.0, -depth, 0.9 * tip));
    // Heels are rounded, so the point that they roll about is short of the back.
    let heel = 0.8 * reach(-1.0).unwrap_or(0.07 * metre).max(0.0);
    Sole { heel: Vec3::new(0.0, -depth, -heel), ball, tip: Vec3::new(ball.x, -depth, tip.max(ball.z)) }
}

/// A half body gets unseen arms and legs, so that one solver serves every avatar.
fn invent_limbs(joints: &mut PerBone<Vec3>, floor: f32, metre: f32) {
    let hips = joints[Bone::Hips];
    for side in Side::BOTH {
        let hand = joints[Bone::LeftHand.on(side)];
        let hip = hips + side.mirror(Vec3::new(0.09, -0.05, 0.0)) * metre;
        let shoulder = hand.with_x(hips.x + side.sign() * (0.17 * metre).min((hand.x - hips.x).abs() / 2.0));
        for (limb, root, end) in
            [(Limb::Leg(side), hip, hip.with_y(floor + 0.08 * metre)), (Limb::Arm(side), shoulder, hand)]
        {
            limb.bones().into_iter().zip([root, root.midpoint(end), end]).for_each(|(bone, at)| joints[bone] = at);
        }
    }
}

/// A missing bone has no length, and sits where turning it cannot part a mesh from its joints.
fn place_stand_ins(joints: &mut PerBone<Vec3>, known: &PerBone<Option<Vec3>>, soles: &[Sole; 2], half_body: bool) {
    for bone in Bone::all().filter(|&bone| known[bone].is_none() && !(half_body && bone.is_required())) {
        let parent = bone.parent().map_or(Vec3::ZERO, |parent| joints[parent]);
        let mut onwards = std::iter::successors(bone.next(), |bone| bone.next());
        joints[bone] = match (bone.on(Side::Left), bone.side()) {
            (Bone::LeftEye, _) => joints[bone],
            (Bone::LeftToes, Some(side)) => parent + soles[side as usize].ball,
            (Bone::Chest | Bone::UpperChest, _) => parent,
            _ => onwards.find(|&next| next.is_required() || known[next].is_some()).map_or(parent, |next| joints[next]),
        };
    }
}
