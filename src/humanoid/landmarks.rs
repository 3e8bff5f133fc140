//! Measures a rig in the T-pose to find its floor, eyes, soles, chest and unit of length, then moves it into standard
//! space. Standard space is in metres, with the origin on the floor under the hips, +Y up and +Z forward.
//!
//! The file's unit is unknown until the end, so the work is done in file units. What a rig does not show is filled in
//! from a typical adult, whose measurements are written as `0.06 * metre`. There, `metre` is the number of file units
//! that a metre would be if the rig were that adult's size.

use glam::{Affine3A, Vec3};

use super::{Bone, ChestProfile, Humanoid, PerBone, Side, Sole, stand_ins};
use crate::import::Model;

// These are the typical adult's measurements, in metres.
const TYPICAL_EYE_HEIGHT: f32 = 1.65;
const TYPICAL_HIPS_TO_HEAD: f32 = 0.56;
const TYPICAL_ANKLES_TO_HEAD: f32 = 1.49;
const TYPICAL_HEAD_TO_EYES: Vec3 = Vec3::new(0.0, 0.075, 0.085);
const TYPICAL_HALF_EYE_SPACING: f32 = 0.032;
const TYPICAL_ANKLE_HEIGHT: f32 = 0.06;
const TYPICAL_TOE_JOINT_HEIGHT: f32 = 0.02;
const TYPICAL_ANKLE_TO_TIP: f32 = 0.19;
const TYPICAL_TOE_LENGTH: f32 = 0.06;
const TYPICAL_ANKLE_TO_HEEL: f32 = 0.07;

/// A VRM's viewpoint is not believed if it is further than this from the head's joint, as when it is in another unit.
const MAX_HEAD_TO_VIEWPOINT: f32 = 1.0;

const METRES_PER_INCH: f32 = 0.0254;

/// Fills in the humanoid's `joints`, `viewpoint`, `soles` and `chest_profile`, and shifts and scales all that it has
/// in the T-pose so that the rig stands on the origin and is in metres.
pub fn measure(humanoid: &mut Humanoid, model: &Model) {
    let survey = RigSurvey::new(humanoid, model);
    let metre = survey.metre;
    let mut joints = PerBone::from_fn(|bone| survey.rig_joints[bone].unwrap_or_default());
    let hips = joints[Bone::Hips];

    // A half body has only a head, a torso and hands, so its hips are taken to be a metre above the floor.
    let floor = if humanoid.half_body { hips.y - metre } else { survey.floor_height(humanoid, model) };
    if humanoid.half_body {
        stand_ins::invent_limbs(&mut joints, floor, metre);
    }
    if humanoid.digitigrade_legs.is_some() {
        stand_ins::stand_legs_straight(&mut joints, floor, metre);
    }
    let stated_viewpoint = vrm_viewpoint(humanoid, model)
        .filter(|point| point.distance(joints[Bone::Head]) < MAX_HEAD_TO_VIEWPOINT * metre);
    if survey.rig_joints[Bone::LeftEye].is_none() || survey.rig_joints[Bone::RightEye].is_none() {
        let head = joints[Bone::Head];
        let between_eyes = stated_viewpoint.unwrap_or_else(|| head + survey.head_to_eyes(head));
        for side in Side::BOTH {
            joints[Bone::LeftEye.on(side)] = between_eyes + side.mirror(Vec3::X) * TYPICAL_HALF_EYE_SPACING * metre;
        }
    }
    let soles = Side::BOTH.map(|side| survey.sole(side, joints[Bone::LeftFoot.on(side)], floor));
    stand_ins::place_missing_joints(&mut joints, &survey.rig_joints, &soles, humanoid.half_body);

    let scale = Vec3::splat(metres_per_unit(joints[Bone::LeftEye].y - floor));
    let to_standard = Affine3A::from_scale(scale) * Affine3A::from_translation(-hips.with_y(floor));
    humanoid.joints = PerBone::from_fn(|bone| to_standard.transform_point3(joints[bone]));
    humanoid.viewpoint = to_standard
        .transform_point3(stated_viewpoint.unwrap_or(joints[Bone::LeftEye].midpoint(joints[Bone::RightEye])));
    for leg in humanoid.digitigrade_legs.iter_mut().flatten() {
        leg.transform(to_standard);
    }
    humanoid.soles = soles.map(|sole| sole.scaled(scale));
    humanoid.chest_profile = survey.chest_profile(joints[Bone::Neck]).scaled(scale.x);
    for matrix in &mut humanoid.tpose {
        *matrix = to_standard * *matrix;
    }
    humanoid.standard_from_file = to_standard * humanoid.standard_from_file;
}

/// Guesses the file's unit from the rig's eye height in that unit.
fn metres_per_unit(eye_height: f32) -> f32 {
    // Any height that a creature could have in metres is taken to be in metres.
    if (0.3..=4.0).contains(&eye_height) {
        return 1.0;
    }
    let power_of_ten = 10_f32.powi((TYPICAL_EYE_HEIGHT / eye_height).log10().round() as i32);
    let log_error = |unit: f32| (eye_height * unit / TYPICAL_EYE_HEIGHT).ln().abs();
    // Inches win only if the power of ten is out by a factor of 1.8 or more, and inches are within about 20%.
    if log_error(power_of_ten) > 0.6 && log_error(METRES_PER_INCH) < 0.2 { METRES_PER_INCH } else { power_of_ten }
}

/// The point between the eyes in the T-pose, if the file is a VRM that declares one.
fn vrm_viewpoint(humanoid: &Humanoid, model: &Model) -> Option<Vec3> {
    let offset = model.vrm.as_ref()?.eye_offset?;
    let head = humanoid.nodes[Bone::Head]?;
    Some(humanoid.tpose[head].transform_point3(offset))
}

/// What the rig itself shows in the T-pose, in file units.
struct RigSurvey {
    /// The joint of each bone that the rig has.
    rig_joints: PerBone<Option<Vec3>>,
    /// The mesh's vertices, grouped by the bone that moves each one most.
    vertices: PerBone<Vec<Vec3>>,
    /// The number of file units in a metre, if the rig were a typical adult.
    metre: f32,
}

impl RigSurvey {
    fn new(humanoid: &Humanoid, model: &Model) -> Self {
        let mut vertices: PerBone<Vec<Vec3>> = PerBone::default();
        humanoid.visit_skin(model, |vertex, bone| vertices[bone].push(vertex));
        let rig_joints =
            PerBone::from_fn(|bone| humanoid.nodes[bone].map(|node| Vec3::from(humanoid.tpose[node].translation)));
        let joint = |bone: Bone| rig_joints[bone].unwrap_or_default();
        let metre = if humanoid.half_body {
            joint(Bone::Head).distance(joint(Bone::Hips)) / TYPICAL_HIPS_TO_HEAD
        } else {
            let between_ankles = joint(Bone::LeftFoot).midpoint(joint(Bone::RightFoot));
            joint(Bone::Head).distance(between_ankles) / TYPICAL_ANKLES_TO_HEAD
        };
        Self { rig_joints, vertices, metre }
    }

    /// The height of the floor under the T-pose.
    ///
    /// Most rigs stand on y = 0 in their rest pose, and then the ankles keep the height that they had there. A rig
    /// that plainly does not, such as one with its origin at the hips, stands on the lowest point of its feet.
    fn floor_height(&self, humanoid: &Humanoid, model: &Model) -> f32 {
        let metre = self.metre;
        let feet = [Bone::LeftFoot, Bone::RightFoot];
        let joint_height = |bone: Bone| self.rig_joints[bone].map(|joint| joint.y);
        let ankle = lowest(feet.into_iter().filter_map(joint_height)).unwrap_or(0.0);

        let rest = model.skeleton.world_matrices(&model.skeleton.rest());
        let height_at_rest = |node: usize| (humanoid.standard_from_file * rest[node]).translation.y;
        let foot_nodes = feet.into_iter().filter_map(|foot| humanoid.nodes[foot]);
        let ankle_at_rest = lowest(foot_nodes.map(height_at_rest)).unwrap_or(0.0);
        let floor_from_rest_pose = ankle - ankle_at_rest;

        let feet_and_toes = || Bone::all().filter(|bone| feet.iter().any(|&foot| bone.is_within(foot)));
        let lowest_vertex = lowest(feet_and_toes().flat_map(|bone| &self.vertices[bone]).map(|vertex| vertex.y));
        let lowest_joint = lowest(feet_and_toes().filter_map(joint_height)).unwrap_or(ankle);
        let below_joints = (lowest_joint - TYPICAL_TOE_JOINT_HEIGHT * metre).min(ankle - TYPICAL_ANKLE_HEIGHT * metre);
        let floor_from_feet = lowest_vertex.unwrap_or(below_joints);

        // The rest pose is believed if its ankles are under 30 cm high, and its feet sink in by less than 5 cm.
        let ankle_is_near_floor = (0.0..0.3 * metre).contains(&ankle_at_rest);
        let feet_stay_above_floor = floor_from_rest_pose - floor_from_feet < 0.05 * metre;
        if ankle_is_near_floor && feet_stay_above_floor { floor_from_rest_pose } else { floor_from_feet }
    }

    /// Estimates from the head's mesh the offset from the head's joint, at `head`, to the point between the eyes.
    fn head_to_eyes(&self, head: Vec3) -> Vec3 {
        /// A head's height above its joint is at most this multiple of its half-width. Anything higher is a hat.
        const MAX_HEIGHT_PER_HALF_WIDTH: f32 = 2.6;
        /// A mesh that rises less than this many metres above the joint is too small to be the whole head.
        const MIN_HEAD_HEIGHT: f32 = 0.12;
        /// The eyes are this share of the way from the joint to the crown.
        const EYE_HEIGHT_SHARE: f32 = 0.4;
        /// The eyes are this share of the way from the joint to the foremost point of the face.
        const EYE_DEPTH_SHARE: f32 = 0.7;

        let typical = TYPICAL_HEAD_TO_EYES * self.metre;
        let offsets = || self.vertices[Bone::Head].iter().map(|&vertex| vertex - head);
        let top = offsets().map(|offset| offset.y).fold(0.0, f32::max);
        let lower_half = offsets().filter(|offset| offset.y < top / 2.0);
        let half_width = lower_half.map(|offset| offset.x.abs()).fold(0.0, f32::max);
        let head_height = top.min(MAX_HEIGHT_PER_HALF_WIDTH * half_width);
        if head_height < MIN_HEAD_HEIGHT * self.metre {
            return typical;
        }
        let eye_height = EYE_HEIGHT_SHARE * head_height;
        let face = offsets().filter(|offset| (offset.y - eye_height).abs() < 0.5 * head_height);
        let front = face.map(|offset| offset.z).fold(typical.z / 2.0, f32::max);
        Vec3::new(0.0, eye_height, EYE_DEPTH_SHARE * front)
    }

    /// Measures the upper body's mesh in front of `neck`, the joint at the base of the neck.
    fn chest_profile(&self, neck: Vec3) -> ChestProfile {
        /// Only a strip down the middle is measured. It reaches this many metres to each side, and below the neck.
        const HALF_WIDTH: f32 = 0.1;
        const DEPTH: f32 = 0.25;

        let bones = [Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::LeftShoulder, Bone::RightShoulder];
        let offsets = bones.into_iter().flat_map(|bone| &self.vertices[bone]).map(|&vertex| vertex - neck);
        let is_in_strip = |offset: &Vec3| offset.x.abs() < HALF_WIDTH * self.metre && offset.y > -DEPTH * self.metre;
        ChestProfile::around(offsets.filter(|offset| offset.z > 0.0).filter(is_in_strip))
    }

    /// Measures the sole of the foot whose joint is at `ankle`. `floor` is the height of the floor.
    fn sole(&self, side: Side, ankle: Vec3, floor: f32) -> Sole {
        /// The mesh is measured from the floor up to the ankle, or up to this many metres if the ankle is lower.
        const MIN_MEASURED_HEIGHT: f32 = 0.05;
        /// A foot reaches at least this many metres ahead of its ankle.
        const MIN_ANKLE_TO_TIP: f32 = 0.04;
        /// The heel is at least this many metres behind the ball.
        const MIN_HEEL_TO_BALL: f32 = 0.03;
        /// A foot without toes cannot bend, so it rolls over a point this share of the way to its tip.
        const RIGID_BALL_SHARE: f32 = 0.9;
        /// A heel is rounded, so it rolls about a point this share of the way to its back.
        const HEEL_PIVOT_SHARE: f32 = 0.8;

        let metre = self.metre;
        let foot = Bone::LeftFoot.on(side);
        let toes = Bone::LeftToes.on(side);
        let ankle_height = (ankle.y - floor).max(0.0);
        let measured_below = floor + ankle_height.max(MIN_MEASURED_HEIGHT * metre);
        let vertices = self.vertices[foot].iter().chain(&self.vertices[toes]);
        let ahead_of_ankle = vertices.filter(|vertex| vertex.y < measured_below).map(|vertex| vertex.z - ankle.z);
        let mesh_front = ahead_of_ankle.clone().reduce(f32::max);
        let mesh_back = ahead_of_ankle.map(|ahead| -ahead).reduce(f32::max);

        let toe_joint = self.rig_joints[toes].map(|joint| joint - ankle);
        let typical_front = match toe_joint {
            Some(toe_joint) => toe_joint.z + TYPICAL_TOE_LENGTH * metre,
            None => TYPICAL_ANKLE_TO_TIP * metre,
        };
        let front = mesh_front.unwrap_or(typical_front).max(MIN_ANKLE_TO_TIP * metre);
        let back = HEEL_PIVOT_SHARE * mesh_back.unwrap_or(TYPICAL_ANKLE_TO_HEEL * metre).max(0.0);
        let ball = toe_joint.unwrap_or(Vec3::new(0.0, -ankle_height, RIGID_BALL_SHARE * front));
        Sole {
            // A paw may be under the ankle or behind it, and the heel must be further back still.
            heel: Vec3::new(0.0, -ankle_height, (-back).min(ball.z - MIN_HEEL_TO_BALL * metre)),
            ball,
            tip: Vec3::new(ball.x, -ankle_height, front.max(ball.z)),
        }
    }
}

fn lowest(heights: impl Iterator<Item = f32>) -> Option<f32> {
    heights.reduce(f32::min)
}
