//! Turns the poses of the devices into the wearer's joints, and fits the avatar's skeleton to the wearer.
//!
//! On the way it corrects the height of the floor, and ignores controllers that are not held and trackers that the
//! scene switches off.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::body::{AnkleHeight, ControllerFilter, Reach, SizeEstimator, SizeEvidence, WearerShape};
use crate::humanoid::{Bone, Limb, Proportions, ScaledSkeleton, Side};
use crate::math::Rigid;
use crate::scene::Scene;
use crate::tracking::{AvatarSize, Calibration, Fit, FitMode, TURN_AROUND, Tracker, TrackingFrame, WearerSize};

/// No wrist is lower than this, in metres. A controller that is reported under the floor is not really there.
const MIN_WRIST_HEIGHT: f32 = 0.01;

/// The wearer's joints, in tracking space with its floor corrected. Rotations are those of bones: the identity in a
/// T-pose that faces +Z. `None` means not tracked.
#[derive(Clone, Copy, Debug)]
pub struct TrackedJoints {
    /// The point between the avatar's eyes, turned as its head is.
    pub eyes: Rigid,
    /// The hand bones.
    pub wrists: [Option<Rigid>; 2],
    /// The joint that each tracker is worn at, indexed by [`Tracker`].
    pub trackers: [Option<Rigid>; Tracker::COUNT],
    /// The tracked feet again, at the heights that put the avatar's soles where the wearer's are.
    pub fitted_ankles: [Option<Rigid>; 2],
}

/// What is known of the wearer's size and devices.
pub struct TrackingFilter {
    pub size_estimator: SizeEstimator,
    /// The size of the avatar before it is fitted.
    avatar_size: AvatarSize,
    /// While this is `None`, the next frame fits the avatar at once and not gradually.
    fit: Option<EasedFit>,
    /// The headset's last pose as its frame gave it, or `None` if it has never been tracked. A headset that loses
    /// tracking is taken to stay where it was.
    pub headset: Option<Rigid>,
    /// These decide whether each controller is being held.
    controller_filters: [ControllerFilter; 2],
    ankle_heights: [AnkleHeight; 2],
}

#[derive(Clone, Copy)]
struct EasedFit {
    /// The fit that the skeleton is built for.
    shown: Fit,
    /// The fit that `shown` eases towards. It ignores changes in the measurements that are too small to see.
    goal: Fit,
}

impl TrackingFilter {
    /// `calibration` is an earlier measurement of the wearer to start from.
    pub fn new(scene: &Scene, calibration: Option<Calibration>) -> Self {
        Self {
            size_estimator: SizeEstimator::new(scene.settings.calibration, calibration),
            avatar_size: measure_avatar(scene),
            fit: None,
            headset: None,
            controller_filters: Default::default(),
            ankle_heights: Default::default(),
        }
    }

    /// Makes the next frame fit the avatar of `scene`, at once and not gradually.
    pub fn change_avatar(&mut self, scene: &Scene) {
        self.avatar_size = measure_avatar(scene);
        self.fit = None;
    }

    /// From the next frame on, fits the avatar to `size`, whatever is measured.
    pub fn fix_size(&mut self, size: WearerSize) {
        self.size_estimator.fix_size(size);
        self.fit = None;
    }

    /// The vertical move that is applied to every tracked pose. It is the scene's `floor_offset`, plus the lift that
    /// brings the wearer's standing eyes to the avatar's, less any move of the runtime's floor.
    pub fn floor_correction(&self, scene: &Scene) -> Rigid {
        let lift = self.fit.map_or(0.0, |fit| fit.shown.lift) - self.size_estimator.floor_shift();
        Rigid::upright(Vec3::Y * (scene.settings.tracking.floor_offset + lift), 0.0)
    }

    /// The height at which the runtime reports the wearer's real floor.
    pub fn floor_height(&self, scene: &Scene) -> f32 {
        let size = self.size_estimator.size();
        let error = if size.seated { 0.0 } else { size.tracked_eye_height - size.eye_height };
        error + self.size_estimator.floor_shift() - scene.settings.tracking.floor_offset
    }

    /// Measures the wearer in `frame`, sizes `skeleton` to them, and returns their joints.
    pub fn update(
        &mut self,
        scene: &Scene,
        frame: &TrackingFrame,
        skeleton: &mut ScaledSkeleton,
        dt: f32,
    ) -> TrackedJoints {
        let settings = &scene.settings.tracking;
        let raw_wrists = std::array::from_fn(|index| settings.wrist_pose(&frame.hands[index], index));
        let raw_trackers: [_; Tracker::COUNT] = std::array::from_fn(|index| {
            let is_enabled = settings.trackers.get(&Tracker::VARIANTS[index]).copied().unwrap_or(true);
            // Devices look along -Z, and bones face +Z.
            Some(frame.trackers[index].filter(|_| is_enabled)? * TURN_AROUND)
        });
        if let Some(headset) = frame.head {
            // The evidence is raised by the scene's offset, but not by the fit's lift, which is a result of measuring.
            let raise = Rigid::upright(Vec3::Y * settings.floor_offset, 0.0);
            let position_of = |tracker: Tracker| raw_trackers[tracker as usize].map(|joint| raise * joint.position);
            let evidence = SizeEvidence {
                eyes: raise * headset * TURN_AROUND,
                wrists: raw_wrists.map(|wrist: Option<Rigid>| Some(raise * wrist?)),
                hips: position_of(Tracker::Hips),
                ankles: [Tracker::LeftFoot, Tracker::RightFoot].map(position_of),
                worn: frame.worn,
                recentred: frame.recentre,
            };
            self.size_estimator.observe(&evidence, dt);
            if self.headset.is_none() {
                // The first fit to a real wearer is made at once.
                self.fit = None;
            }
            self.headset = Some(headset);
        }
        self.fit_skeleton(scene, skeleton, dt);

        let Some(headset) = self.headset else { return untracked_joints(skeleton) };
        let correction = self.floor_correction(scene);
        let eyes = correction * settings.eyes_pose(headset);
        let wrists = std::array::from_fn(|index| {
            let wrist = raw_wrists[index].map(|wrist| correction * wrist);
            let held = self.controller_filters[index].update(wrist, eyes.position, skeleton.eye_height(), dt)?;
            Some(Rigid::new(held.position.with_y(held.position.y.max(MIN_WRIST_HEIGHT)), held.rotation))
        });
        let trackers = raw_trackers.map(|joint| Some(correction * joint?));
        let fitted_ankles = std::array::from_fn(|index| {
            let ankle = trackers[Tracker::LeftFoot as usize + index]?;
            Some(self.ankle_heights[index].fit(ankle, skeleton.soles[index].ankle_height(), dt))
        });
        TrackedJoints { eyes, wrists, trackers, fitted_ankles }
    }

    /// What the body model is told of the wearer, whose eyes have been brought level with those of `skeleton`.
    pub fn wearer_shape(&self, scene: &Scene, skeleton: &ScaledSkeleton) -> WearerShape {
        let avatar = self.avatar_size;
        let wearer = self.size_estimator.size();
        let reach = if scene.settings.fit == FitMode::None {
            // An avatar that is not fitted is taken to be the wearer's likeness.
            let drop = avatar.shoulder_drop + avatar.total_arm_length / 2.0;
            Reach { span: avatar.wrist_span / avatar.eye_height, drop: drop / avatar.eye_height }
        } else {
            let drop = wearer.wrist_drop.map_or(Reach::TYPICAL.drop, |drop| drop / wearer.eye_height);
            Reach { span: wearer.wrist_span / wearer.eye_height, drop }
        };
        WearerShape { eye_height: skeleton.eye_height(), reach }
    }

    /// Updates the fit, and builds `skeleton` again if its size or shape has changed.
    fn fit_skeleton(&mut self, scene: &Scene, skeleton: &mut ScaledSkeleton, dt: f32) {
        let wanted = Fit::new(scene.settings.fit, self.avatar_size, self.size_estimator.shown_size());
        let last = self.fit.map(|fit| fit.shown);
        let goal = self.fit.map(|fit| fit.goal).filter(|goal| goal.is_near(wanted)).unwrap_or(wanted);
        let shown = last.map_or(goal, |last| last.eased_towards(goal, dt));
        self.fit = Some(EasedFit { shown, goal });

        // The lift moves tracking space, and leaves the skeleton as it is.
        if last.is_none_or(|last| Fit { lift: shown.lift, ..last } != shown) {
            let length_factor = |bone: Bone| match bone.on(Side::Left) {
                Bone::LeftShoulder => shown.clavicle_scale,
                Bone::LeftUpperArm | Bone::LeftLowerArm => shown.arm_scale,
                _ => 1.0,
            };
            let Scene { avatar, settings, .. } = scene;
            *skeleton = ScaledSkeleton::fitted(&avatar.humanoid, &settings.proportions, shown.scale, length_factor);
        }
    }
}

/// The joints before any headset has been tracked: the avatar stands at the origin, and faces -Z as a headset would.
fn untracked_joints(skeleton: &ScaledSkeleton) -> TrackedJoints {
    let eyes = Rigid::upright(skeleton.rest[Bone::Head] + skeleton.head_to_eyes(), 0.0);
    TrackedJoints {
        eyes: TURN_AROUND * eyes,
        wrists: [None; 2],
        trackers: [None; Tracker::COUNT],
        fitted_ankles: [None; 2],
    }
}

/// Measures the avatar of `scene`, with the scene's proportions and at its own scale.
fn measure_avatar(scene: &Scene) -> AvatarSize {
    let skeleton_with = |proportions| ScaledSkeleton::new(&scene.avatar.humanoid, proportions, 1.0);
    let total_arm_length =
        |skeleton: &ScaledSkeleton| Side::BOTH.iter().map(|&side| skeleton.limb_length(Limb::Arm(side))).sum::<f32>();
    let skeleton = skeleton_with(&scene.settings.proportions);
    let eye_height = skeleton.eye_height();
    let width_between = |left: Bone| skeleton.rest[left].x - skeleton.rest[left.on(Side::Right)].x;
    let has_clavicles = skeleton.present[Bone::LeftShoulder] && skeleton.present[Bone::RightShoulder];
    AvatarSize {
        eye_height,
        // The hands of an avatar without arms rest wherever the artist left them, and say nothing of its span.
        wrist_span: if skeleton.half_body { Reach::TYPICAL.span * eye_height } else { skeleton.wrist_span() },
        total_arm_length: total_arm_length(&skeleton),
        shoulder_width: width_between(Bone::LeftUpperArm),
        clavicles_width: if has_clavicles {
            width_between(Bone::LeftUpperArm) - width_between(Bone::LeftShoulder)
        } else {
            0.0
        }
        .max(0.0),
        shoulder_drop: eye_height - skeleton.rest[Bone::LeftUpperArm].y,
        arm_proportion: total_arm_length(&skeleton) / total_arm_length(&skeleton_with(&Proportions::default())),
    }
}
