//! Turns the poses of the devices into the wearer's joints, and fits the avatar's skeleton to the wearer.
//!
//! On the way it corrects the height of the floor, and ignores controllers that are not held and trackers that the
//! scene switches off.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::body::ControllerFilter;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::math::Rigid;
use crate::scene::Scene;
use crate::tracking::{AvatarSize, Calibration, Calibrator, Fit, TURN_AROUND, Tracker, TrackingFrame};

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
}

/// What is known of the wearer's size and devices.
pub struct TrackingFilter {
    pub calibrator: Calibrator,
    /// The size of the avatar before it is fitted.
    avatar_size: AvatarSize,
    /// The fit that the skeleton was last built for. While this is `None`, the next frame builds the skeleton.
    fit: Option<Fit>,
    /// The headset's last pose as its frame gave it, or `None` if it has never been tracked. A headset that loses
    /// tracking is taken to stay where it was.
    pub headset: Option<Rigid>,
    /// These decide whether each controller is being held.
    controller_filters: [ControllerFilter; 2],
}

impl TrackingFilter {
    /// `calibration` is an earlier measurement of the wearer to start from.
    pub fn new(scene: &Scene, calibration: Option<Calibration>) -> Self {
        Self {
            calibrator: Calibrator::new(scene.settings.calibration, calibration),
            avatar_size: measure_avatar(scene),
            fit: None,
            headset: None,
            controller_filters: Default::default(),
        }
    }

    /// Makes the next frame fit the avatar of `scene`, at once and not gradually.
    pub fn change_avatar(&mut self, scene: &Scene) {
        self.avatar_size = measure_avatar(scene);
        self.fit = None;
        self.calibrator.skip_easing();
    }

    /// The vertical move that is applied to every tracked pose. It is the scene's `floor_offset`, plus the lift that
    /// brings the wearer's standing eyes to the avatar's.
    pub fn floor_correction(&self, scene: &Scene) -> Rigid {
        let lift = self.fit.map_or(0.0, |fit| fit.lift);
        Rigid::upright(Vec3::Y * (scene.settings.tracking.floor_offset + lift), 0.0)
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
        if let Some(headset) = frame.head {
            self.measure_wearer(headset, raw_wrists, settings.floor_offset, dt);
            if self.headset.is_none() {
                // The first fit to a real wearer is made at once.
                self.calibrator.skip_easing();
            }
            self.headset = Some(headset);
        }
        self.fit_skeleton(scene, skeleton, dt);

        let Some(headset) = self.headset else { return untracked_joints(skeleton) };
        let correction = self.floor_correction(scene);
        let eyes = correction * settings.eyes_pose(headset);
        let wrists = std::array::from_fn(|index| {
            let wrist = raw_wrists[index].map(|wrist| correction * wrist);
            self.controller_filters[index].update(wrist, eyes.position, skeleton.eye_height(), dt)
        });
        let trackers = std::array::from_fn(|index| {
            let tracker = frame.trackers[index]?;
            let is_enabled = settings.trackers.get(&Tracker::VARIANTS[index]).copied().unwrap_or(true);
            // Devices look along -Z, and bones face +Z.
            is_enabled.then(|| correction * tracker * TURN_AROUND)
        });
        TrackedJoints { eyes, wrists, trackers }
    }

    /// Passes one frame's poses to the calibrator. The poses are raised by `floor_offset`, but not by the fit's lift,
    /// which is a result of the measuring.
    fn measure_wearer(&mut self, headset: Rigid, wrists: [Option<Rigid>; 2], floor_offset: f32, dt: f32) {
        let raised = |pose: Rigid| pose.position + Vec3::Y * floor_offset;
        let both_wrists = match wrists {
            [Some(left), Some(right)] => Some([raised(left), raised(right)]),
            _ => None,
        };
        self.calibrator.observe(Rigid::new(raised(headset), headset.rotation), both_wrists, dt);
    }

    /// Updates the fit, and builds `skeleton` again if its scale or the length of its arms has changed.
    fn fit_skeleton(&mut self, scene: &Scene, skeleton: &mut ScaledSkeleton, dt: f32) {
        let fit = self.calibrator.fit(scene.settings.fit, self.avatar_size, dt);
        let is_new_size = self.fit.is_none_or(|last| last.scale != fit.scale || last.arm_scale != fit.arm_scale);
        self.fit = Some(fit);
        if is_new_size {
            let mut proportions = scene.settings.proportions.clone();
            proportions.arms *= fit.arm_scale;
            *skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &proportions, fit.scale);
        }
    }
}

/// The joints before any headset has been tracked: the avatar stands at the origin, and faces -Z as a headset would.
fn untracked_joints(skeleton: &ScaledSkeleton) -> TrackedJoints {
    let eyes = Rigid::upright(skeleton.rest[Bone::Head] + skeleton.head_to_eyes(), 0.0);
    TrackedJoints { eyes: TURN_AROUND * eyes, wrists: [None; 2], trackers: [None; Tracker::COUNT] }
}

/// Measures the avatar of `scene`, with the scene's proportions and at its own scale.
fn measure_avatar(scene: &Scene) -> AvatarSize {
    /// A typical distance between the wrists of spread arms, as a share of the eye height.
    const TYPICAL_WRIST_SPAN: f32 = 0.84;

    let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.settings.proportions, 1.0);
    let total_arm_length = Side::BOTH.iter().map(|&side| skeleton.limb_length(Limb::Arm(side))).sum();
    // The hands of an avatar without arms rest wherever the artist left them, and say nothing of its span.
    let wrist_span =
        if skeleton.half_body { TYPICAL_WRIST_SPAN * skeleton.eye_height() } else { skeleton.wrist_span() };
    AvatarSize { eye_height: skeleton.eye_height(), wrist_span, total_arm_length }
}
