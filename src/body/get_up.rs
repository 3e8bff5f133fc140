//! Blends a fallen ragdoll into the clip that gets it up.
//!
//! The clip is placed so that its first frame lies where the body does. The difference that remains is recorded as an
//! offset on each bone and faded out while the clip plays, as in inertialization.

use glam::{Quat, Vec3};

use super::keep_above_ground;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::{Ground, Rigid, facing, horizontal, rotation_between, rotation_vector, smoothstep, yaw_of};

/// How far above each joint the rays start that keep it out of the ground, in metres.
const RAY_OFFSET: f32 = 0.35;

/// Whether a body is nearer to lying on its back than on its front.
pub fn is_face_up(lying: &WorldPose) -> bool {
    /// Each thigh's vote, against 1 for the hips. When the hips are upright, the thighs tell sitting from kneeling.
    const THIGH_VOTE: f32 = 0.25;

    // This is 1 when the front of the bone faces the sky, and -1 when it faces the ground.
    let faces_up = |bone: Bone| (lying.rotations[bone] * Vec3::Z).y;
    faces_up(Bone::Hips) + THIGH_VOTE * (faces_up(Bone::LeftUpperLeg) + faces_up(Bone::RightUpperLeg)) > 0.0
}

/// The state of one get-up, in world space.
#[derive(Clone, Debug)]
pub struct GetUpBlend {
    /// The root that the clip plays at, which is where the body will stand.
    pub root: Rigid,
    /// The point and the normal of the ground under the fallen hips.
    ground_point: Vec3,
    ground_normal: Vec3,
    /// `None` until the first blend measures them.
    offsets: Option<FallenOffsets>,
    /// 0 at the start, and 1 once the offsets have faded out. It keeps growing after that.
    progress: f32,
    /// The pose that was shown in the last frame.
    last_pose: WorldPose,
    /// Whether `limit_speed` kept the last shown pose behind the animation.
    lagging: bool,
}

/// How the fallen body differs from the first frame of the animation.
#[derive(Clone, Debug)]
struct FallenOffsets {
    /// A rotation vector for each bone, in its parent's space.
    rotations: PerBone<Vec3>,
    /// The offset of the hips, in metres in world space.
    hips_position: Vec3,
}

impl GetUpBlend {
    /// Finds the root at which the clip starts where the body is `lying`. `first_frame` is the clip's first frame,
    /// with its root at the origin.
    pub fn new(lying: &WorldPose, first_frame: &WorldPose, ground: &dyn Ground) -> Self {
        let face_up = is_face_up(lying);
        let rotation = Quat::from_rotation_y(lying_yaw(lying, face_up) - lying_yaw(first_frame, face_up));

        // Look for ground from 5 cm above the hips, for 2 m. With none, assume a level floor as the clip has it.
        let hips = lying.positions[Bone::Hips];
        let clip_hips = first_frame.positions[Bone::Hips];
        let under_hips = ground.below(hips + Vec3::Y * 0.05, 2.0);
        let ground_point = under_hips.map_or(hips - Vec3::Y * clip_hips.y, |hit| hit.point);
        let ground_normal = under_hips.map_or(Vec3::Y, |hit| hit.normal);

        // Put the clip's hips over that point, then move its root onto any ground within 40 cm above or below.
        let level_root = ground_point - rotation * horizontal(clip_hips);
        let root_position = ground.below(level_root + Vec3::Y * 0.4, 0.8).map_or(level_root, |hit| hit.point);
        Self {
            root: Rigid::new(root_position, rotation),
            ground_point,
            ground_normal,
            offsets: None,
            progress: 0.0,
            last_pose: lying.clone(),
            lagging: true,
        }
    }

    /// Tilts `animated` about the ground under the hips to lie along the slope. The tilt fades as the hips rise.
    pub fn tilt_to_slope(&self, skeleton: &ScaledSkeleton, animated: &mut WorldPose) {
        /// The heights of the hips, as shares of their standing height, for no tilt and for the full tilt.
        const UPRIGHT: f32 = 0.9;
        const LOW: f32 = 0.5;

        let hips_height = (animated.positions[Bone::Hips].y - self.root.position.y) / skeleton.rest[Bone::Hips].y;
        let weight = smoothstep(UPRIGHT, LOW, hips_height);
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
        self.add_offsets(world_pose);
        keep_above_ground(skeleton, world_pose, ground, RAY_OFFSET);
        self.limit_speed(skeleton, world_pose, ground, dt);
        self.last_pose.clone_from(world_pose);
    }

    /// Whether the shown pose has caught up with the animation.
    pub fn is_blended(&self) -> bool {
        self.progress >= 1.0 && !self.lagging
    }

    /// Adds what remains of the offsets to `world_pose`.
    fn add_offsets(&mut self, world_pose: &mut WorldPose) {
        let mut locals = PerBone::from_fn(|bone| world_pose.local(bone));
        // On the first call, `last_pose` is still the fallen body.
        let offsets = self.offsets.get_or_insert_with(|| FallenOffsets {
            rotations: PerBone::from_fn(|bone| {
                rotation_vector(self.last_pose.local(bone).rotation * locals[bone].rotation.conjugate())
            }),
            hips_position: self.last_pose.positions[Bone::Hips] - locals[Bone::Hips].position,
        });
        let remaining = smoothstep(1.0, 0.0, self.progress);
        locals[Bone::Hips].position += offsets.hips_position * remaining;
        for bone in Bone::all() {
            locals[bone].rotation = Quat::from_scaled_axis(offsets.rotations[bone] * remaining) * locals[bone].rotation;
            world_pose.set_local(bone, locals[bone]);
        }
    }

    /// Pulls `world_pose` back towards the last pose while any joint moves too fast, whatever the ground or clip does.
    fn limit_speed(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, ground: &dyn Ground, dt: f32) {
        /// In metres a second.
        const MAX_JOINT_SPEED: f32 = 3.3;
        /// Joints do not move in proportion to a blend, so the blend is repeated to get within 5% of the speed limit.
        const MAX_ITERATIONS: usize = 3;
        const TOLERANCE: f32 = 1.05;

        let max_move = MAX_JOINT_SPEED * dt;
        self.lagging = false;
        for _ in 0..MAX_ITERATIONS {
            let largest_move = Bone::all()
                .map(|bone| world_pose.positions[bone].distance(self.last_pose.positions[bone]))
                .fold(0.0, f32::max);
            if largest_move > max_move * TOLERANCE {
                self.lagging = true;
                world_pose.blend(&self.last_pose, 1.0 - max_move / largest_move);
                // A blend of two poses that clear the ground can still pass through it.
                keep_above_ground(skeleton, world_pose, ground, RAY_OFFSET);
            }
        }
    }
}

/// The yaw of the line from the knees to the head of a fallen body.
fn lying_yaw(world_pose: &WorldPose, face_up: bool) -> f32 {
    /// The line is nearly vertical in a body that sits or kneels, so this many metres along the hips' facing are added.
    const FACING_LENGTH: f32 = 0.7;

    // A body on its back has its head behind the way that its hips face, and a body on its front has it ahead.
    let towards_head = if face_up { -FACING_LENGTH } else { FACING_LENGTH };
    let knees = world_pose.positions[Bone::LeftLowerLeg].midpoint(world_pose.positions[Bone::RightLowerLeg]);
    yaw_of(world_pose.positions[Bone::Head] - knees + facing(world_pose.rotations[Bone::Hips]) * towards_head)
}
