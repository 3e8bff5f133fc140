//! Blends a fallen ragdoll into the clip that gets it up.
//!
//! The clip is placed so that its first frame lies where the body does. Inertialization fades out the difference that
//! remains while the clip plays.

use glam::{Quat, Vec3};

use super::keep_above_ground;
use crate::body::parameters;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::{Ground, Inertializer, Rigid, facing, horizontal, rotation_between, smoothstep, yaw_of};

parameters! {
    /// How a fallen body is matched to its clip. Lengths are in metres.
    const GET_UP: GetUpParameters {
        /// Each thigh's vote for which way up the body is, against 1 for the hips. When the hips are upright, the
        /// thighs tell sitting from kneeling.
        thigh_vote: f32 = 0.25,
        /// The line from the knees to the head is nearly vertical in a body that sits or kneels, so this much along the
        /// hips' facing is added.
        facing_length: f32 = 0.7,
        /// The ground is looked for from this far above the fallen hips.
        hips_ray_offset: f32 = 0.05,
        /// It is looked for over this distance.
        hips_ray_length: f32 = 2.0,
        /// The clip's root moves onto any ground within this distance above or below it.
        max_root_step: f32 = 0.4,
        /// How far above each joint the rays start that keep it out of the ground.
        ray_offset: f32 = 0.35,
        /// The height of the hips, as a share of their standing height, from which the clip is not tilted to the slope.
        upright_hips: f32 = 0.9,
        /// The height below which it is tilted in full.
        low_hips: f32 = 0.5,
        /// The half-life of the difference from the clip, as a share of the blend's length. Under 1% is left at the
        /// end.
        half_life_share: f32 = 0.25,
        /// No joint moves faster than this, per second.
        max_joint_speed: f32 = 3.3,
    }
}

/// The two sources of the pose, for the inertializers.
const FALLEN: u32 = 0;
const RISING: u32 = 1;

/// Whether a body is nearer to lying on its back than on its front.
pub fn is_face_up(lying: &WorldPose) -> bool {
    // This is 1 when the front of the bone faces the sky, and -1 when it faces the ground.
    let faces_up = |bone: Bone| (lying.rotations[bone] * Vec3::Z).y;
    faces_up(Bone::Hips) + GET_UP.thigh_vote * (faces_up(Bone::LeftUpperLeg) + faces_up(Bone::RightUpperLeg)) > 0.0
}

/// The state of one get-up, in world space.
#[derive(Clone, Debug)]
pub struct GetUpBlend {
    /// The root that the clip plays at, which is where the body will stand.
    pub root: Rigid,
    /// The point and the normal of the ground under the fallen hips.
    ground_point: Vec3,
    ground_normal: Vec3,
    /// These hide each bone's jump, relative to its parent, from the fallen body to the clip.
    inertializers: PerBone<Inertializer>,
    /// 0 at the start, and 1 once the offsets have faded out. It keeps growing after that.
    progress: f32,
    /// The pose that was shown in the last frame.
    last_pose: WorldPose,
    /// Whether `limit_speed` kept the last shown pose behind the animation.
    lagging: bool,
}

impl GetUpBlend {
    /// Finds the root at which the clip starts where the body is `lying`. `first_frame` is the clip's first frame,
    /// with its root at the origin.
    pub fn new(lying: &WorldPose, first_frame: &WorldPose, ground: &dyn Ground) -> Self {
        let face_up = is_face_up(lying);
        let rotation = Quat::from_rotation_y(lying_yaw(lying, face_up) - lying_yaw(first_frame, face_up));

        // With no ground under the hips, assume a level floor as the clip has it.
        let hips = lying.positions[Bone::Hips];
        let clip_hips = first_frame.positions[Bone::Hips];
        let under_hips = ground.below(hips + Vec3::Y * GET_UP.hips_ray_offset, GET_UP.hips_ray_length);
        let ground_point = under_hips.map_or(hips - Vec3::Y * clip_hips.y, |hit| hit.point);
        let ground_normal = under_hips.map_or(Vec3::Y, |hit| hit.normal);

        // Put the clip's hips over that point, then move its root onto any ground that is near.
        let level_root = ground_point - rotation * horizontal(clip_hips);
        let root_position = ground
            .below(level_root + Vec3::Y * GET_UP.max_root_step, 2.0 * GET_UP.max_root_step)
            .map_or(level_root, |hit| hit.point);
        let mut inertializers = PerBone::<Inertializer>::default();
        for bone in Bone::all() {
            inertializers[bone].update(lying.local(bone), FALLEN, 1.0, 0.0);
        }
        Self {
            root: Rigid::new(root_position, rotation),
            ground_point,
            ground_normal,
            inertializers,
            progress: 0.0,
            last_pose: lying.clone(),
            lagging: true,
        }
    }

    /// Tilts `animated` about the ground under the hips to lie along the slope. The tilt fades as the hips rise.
    pub fn tilt_to_slope(&self, skeleton: &ScaledSkeleton, animated: &mut WorldPose) {
        let hips_height = (animated.positions[Bone::Hips].y - self.root.position.y) / skeleton.rest[Bone::Hips].y;
        let weight = smoothstep(GET_UP.upright_hips, GET_UP.low_hips, hips_height);
        let rotation = Quat::IDENTITY.slerp(rotation_between(Vec3::Y, self.ground_normal), weight);
        // The pivot is on the clip's level floor, and is moved onto the real ground by the same weight.
        let pivot = self.ground_point.with_y(self.root.position.y);
        let moved_pivot = pivot.lerp(self.ground_point, weight);
        animated.transform(Rigid::new(moved_pivot - rotation * pivot, rotation));
    }

    /// On entry `world_pose` holds the solved animation, and on return the pose to show. The offsets fade out in
    /// 1 / `blend_speed` seconds.
    pub fn blend(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        ground: &dyn Ground,
        blend_speed: f32,
        dt: f32,
    ) {
        self.progress += blend_speed * dt;
        let half_life = GET_UP.half_life_share / blend_speed;
        let locals = PerBone::from_fn(|bone| world_pose.local(bone));
        for bone in Bone::all() {
            world_pose.set_local(bone, self.inertializers[bone].update(locals[bone], RISING, half_life, dt));
        }
        keep_above_ground(skeleton, world_pose, ground, GET_UP.ray_offset);
        self.limit_speed(skeleton, world_pose, ground, dt);
        self.last_pose.clone_from(world_pose);
    }

    /// Whether the shown pose has caught up with the animation.
    pub fn is_blended(&self) -> bool {
        self.progress >= 1.0 && !self.lagging
    }

    /// Pulls `world_pose` back towards the last pose while any joint moves too fast, whatever the ground or clip does.
    fn limit_speed(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, ground: &dyn Ground, dt: f32) {
        /// Joints do not move in proportion to a blend, so the blend is repeated to get within 5% of the speed limit.
        const MAX_ITERATIONS: usize = 3;
        const TOLERANCE: f32 = 1.05;

        let max_move = GET_UP.max_joint_speed * dt;
        self.lagging = false;
        for _ in 0..MAX_ITERATIONS {
            let largest_move = Bone::all()
                .map(|bone| world_pose.positions[bone].distance(self.last_pose.positions[bone]))
                .fold(0.0, f32::max);
            if largest_move > max_move * TOLERANCE {
                self.lagging = true;
                world_pose.blend(&self.last_pose, 1.0 - max_move / largest_move);
                // A blend of two poses that clear the ground can still pass through it.
                keep_above_ground(skeleton, world_pose, ground, GET_UP.ray_offset);
            }
        }
    }
}

/// The yaw of the line from the knees to the head of a fallen body.
fn lying_yaw(world_pose: &WorldPose, face_up: bool) -> f32 {
    // A body on its back has its head behind the way that its hips face, and a body on its front has it ahead.
    let towards_head = if face_up { -GET_UP.facing_length } else { GET_UP.facing_length };
    let knees = world_pose.positions[Bone::LeftLowerLeg].midpoint(world_pose.positions[Bone::RightLowerLeg]);
    yaw_of(world_pose.positions[Bone::Head] - knees + facing(world_pose.rotations[Bone::Hips]) * towards_head)
}
