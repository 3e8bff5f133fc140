//! From where a limp body lies into the animation that gets it up.

use glam::{Quat, Vec3};

use super::keep_above;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::Ground;
use crate::math::{Rigid, facing, horizontal, rotation_between, rotation_vector, smoothstep, yaw_of};

/// No joint moves faster than this, in metres a second, whatever the ground or the clip does.
const FASTEST: f32 = 3.3;

/// Whether a body is nearer to lying on its back than on its front. Thighs tell sitting from a fall onto the knees.
pub fn is_face_up(lying: &WorldPose) -> bool {
    let up = |bone: Bone| (lying.rotations[bone] * Vec3::Z).y;
    up(Bone::Hips) + 0.25 * (up(Bone::LeftUpperLeg) + up(Bone::RightUpperLeg)) > 0.0
}

#[derive(Clone, Debug)]
pub struct Rising {
    /// Where the get-up ends.
    pub root: Rigid,
    /// The ground under the hips.
    pivot: Vec3,
    normal: Vec3,
    /// How each bone lay, from the clip's first frame, as axis times angle; and how the hips did.
    offsets: Option<(PerBone<Vec3>, Vec3)>,
    /// From 0 to 1, when the offsets are gone.
    progress: f32,
    shown: WorldPose,
    /// Whether the last frame was held back.
    lagging: bool,
}

impl Rising {
    /// Finds the root that lays `first`, the get-up's first frame at the origin, where the body is.
    pub fn new(lying: &WorldPose, first: &WorldPose, ground: &dyn Ground) -> Self {
        let headwards = if is_face_up(lying) { -0.7 } else { 0.7 };
        let direction = |world_pose: &WorldPose| {
            let knees = world_pose.positions[Bone::LeftLowerLeg].midpoint(world_pose.positions[Bone::RightLowerLeg]);
            yaw_of(world_pose.positions[Bone::Head] - knees + facing(world_pose.rotations[Bone::Hips]) * headwards)
        };
        let (hips, turn) = (lying.positions[Bone::Hips], Quat::from_rotation_y(direction(lying) - direction(first)));
        let under = ground.below(hips + Vec3::Y * 0.05, 2.0).map(|hit| (hit.point, hit.normal));
        let (pivot, normal) = under.unwrap_or((hips - Vec3::Y * first.positions[Bone::Hips].y, Vec3::Y));
        let feet = pivot - turn * horizontal(first.positions[Bone::Hips]);
        let feet = ground.below(feet + Vec3::Y * 0.4, 0.8).map_or(feet, |hit| hit.point);
        Self {
            root: Rigid::new(feet, turn),
            pivot,
            normal,
            offsets: None,
            progress: 0.0,
            shown: lying.clone(),
            lagging: true,
        }
    }

    /// Lays `animated` along the slope for as long as its hips are low.
    pub fn tilt(&self, skeleton: &ScaledSkeleton, animated: &mut WorldPose) {
        let low = smoothstep(
            0.9,
            0.5,
            (animated.positions[Bone::Hips].y - self.root.position.y) / skeleton.rest[Bone::Hips].y,
        );
        let rotation = Quat::IDENTITY.slerp(rotation_between(Vec3::Y, self.normal), low);
        let from = self.pivot.with_y(self.root.position.y);
        animated.transform(Rigid::new(from.lerp(self.pivot, low) - rotation * from, rotation));
    }

    /// `world_pose` is the solved animation, and leaves as what is shown. `blend_speed` is per second.
    pub fn blend(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        ground: &dyn Ground,
        blend_speed: f32,
        dt: f32,
    ) {
        let mut locals = PerBone::from_fn(|bone| world_pose.local(bone));
        let (turns, shift) = self.offsets.get_or_insert_with(|| {
            let turn =
                |bone: Bone| rotation_vector(self.shown.local(bone).rotation * locals[bone].rotation.conjugate());
            (PerBone::from_fn(turn), self.shown.positions[Bone::Hips] - locals[Bone::Hips].position)
        });
        self.progress += blend_speed * dt;
        let left = smoothstep(1.0, 0.0, self.progress);
        locals[Bone::Hips].position += *shift * left;
        for bone in Bone::all() {
            locals[bone].rotation = Quat::from_scaled_axis(turns[bone] * left) * locals[bone].rotation;
            world_pose.attach(bone, locals[bone]);
        }
        keep_above(skeleton, world_pose, ground, 0.35);

        self.lagging = false;
        for _ in 0..3 {
            let furthest = Bone::all()
                .map(|bone| world_pose.positions[bone].distance(self.shown.positions[bone]))
                .fold(0.0, f32::max);
            if furthest > FASTEST * dt * 1.05 {
                self.lagging = true;
                world_pose.blend(&self.shown, 1.0 - FASTEST * dt / furthest);
                // The way between two poses that clear the ground can still pass through it.
                keep_above(skeleton, world_pose, ground, 0.35);
            }
        }
        self.shown.clone_from(world_pose);
    }

    pub fn is_blended(&self) -> bool {
        self.progress >= 1.0 && !self.lagging
    }
}
