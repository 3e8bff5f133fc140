//! From the devices to the wearer's joints, in a tracking space whose floor has been corrected.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::body::Holding;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::math::Rigid;
use crate::scene::Scene;
use crate::tracking::{Calibration, Calibrator, Fit, Measures, TURN_AROUND, Tracker, TrackingFrame};

/// The wearer as they are tracked.
#[derive(Clone, Copy, Debug)]
pub struct Sensed {
    /// Between the avatar's eyes, facing +Z.
    pub eyes: Rigid,
    pub wrists: [Option<Rigid>; 2],
    /// By [`Tracker`], each turned as its bone is.
    pub trackers: [Option<Rigid>; Tracker::COUNT],
}

pub struct TrackingFilter {
    pub calibrator: Calibrator,
    /// The avatar before it is fitted.
    measures: Measures,
    fit: Option<Fit>,
    /// The headset's last pose. A headset that loses tracking is taken to stay there.
    pub headset: Option<Rigid>,
    holding: [Holding; 2],
}

impl TrackingFilter {
    pub fn new(scene: &Scene, known: Option<Calibration>) -> Self {
        let calibrator = Calibrator::new(scene.settings.calibration, known);
        Self { calibrator, measures: measures(scene), fit: None, headset: None, holding: Default::default() }
    }

    pub fn change_avatar(&mut self, scene: &Scene) {
        (self.measures, self.fit) = (measures(scene), None);
        self.calibrator.snap();
    }

    /// How far tracking space is raised.
    pub fn lift(&self, scene: &Scene) -> Rigid {
        Rigid::upright(Vec3::Y * (scene.settings.tracking.floor_offset + self.fit.map_or(0.0, |fit| fit.lift)), 0.0)
    }

    /// Also sizes `skeleton` to the wearer.
    pub fn sense(&mut self, scene: &Scene, frame: &TrackingFrame, skeleton: &mut ScaledSkeleton, dt: f32) -> Sensed {
        let wrists = [0, 1].map(|index| scene.settings.tracking.wrist(&frame.hands[index], index));
        if let Some(head) = frame.head {
            let raised = |pose: Rigid| pose.position + Vec3::Y * scene.settings.tracking.floor_offset;
            let both = wrists[0].zip(wrists[1]).map(|(left, right)| [left, right].map(raised));
            self.calibrator.observe(Rigid::new(raised(head), head.rotation), both, dt);
            if self.headset.replace(head).is_none() {
                self.calibrator.snap();
            }
        }
        let fit = self.calibrator.fit(scene.settings.fit, self.measures, dt);
        if self.fit.replace(fit).is_none_or(|last| (last.scale, last.arms) != (fit.scale, fit.arms)) {
            let mut proportions = scene.settings.proportions.clone();
            proportions.arms *= fit.arms;
            *skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &proportions, fit.scale);
        }

        let Some(headset) = self.headset else {
            let eyes = Rigid::upright(skeleton.rest[Bone::Head] + skeleton.eyes(), 0.0);
            return Sensed { eyes: TURN_AROUND * eyes, wrists: [None; 2], trackers: Default::default() };
        };
        let lift = self.lift(scene);
        let eyes = lift * scene.settings.tracking.eyes(headset);
        let held = |index: usize| {
            self.holding[index].update(
                wrists[index].map(|wrist| lift * wrist),
                eyes.position,
                skeleton.eye_height(),
                dt,
            )
        };
        let used = |index: usize| {
            frame.trackers[index]
                .filter(|_| scene.settings.tracking.trackers.get(&Tracker::VARIANTS[index]) != Some(&false))
        };
        Sensed {
            eyes,
            wrists: [0, 1].map(held),
            trackers: std::array::from_fn(|index| Some(lift * used(index)? * TURN_AROUND)),
        }
    }
}

fn measures(scene: &Scene) -> Measures {
    let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.settings.proportions, 1.0);
    let arms = Side::BOTH.iter().map(|&side| skeleton.length(Limb::Arm(side))).sum();
    // Hands without arms rest wherever the artist left them, and say nothing of a span.
    let wrist_span = if skeleton.half_body { 0.84 * skeleton.eye_height() } else { skeleton.wrist_span() };
    Measures { eye_height: skeleton.eye_height(), wrist_span, arms }
}
