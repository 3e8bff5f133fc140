//! Measures the wearer as they move, and keeps the avatar's fit up to date.
//!
//! The wearer need not strike a pose. Their eye height is taken from the first three seconds in which the headset is
//! level and seems to be worn, and their wrist span from whenever they happen to spread their arms. A height that the
//! scene states, or that is remembered from an earlier run, is trusted over the measured height. The difference between
//! the two then shows the error in the height of the runtime's floor. All lengths are in metres.

use std::ops::Range;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AvatarSize, Calibration, Fit, FitMode, WearerSize};
use crate::math::Rigid;
use crate::settings::Stature;

/// A person's eye height over their full height, from anthropometric tables.
const EYE_HEIGHT_PER_HEIGHT: f32 = 0.936;
/// A person's span between the wrists over their span between the fingertips, from the same tables.
const WRIST_SPAN_PER_ARM_SPAN: f32 = 0.784;
/// The eye height that is assumed until one is known.
const TYPICAL_EYE_HEIGHT: f32 = 1.62;
/// The offset to the eyes from the point that the head nods about, in the headset's space.
const EYES_FROM_NECK_PIVOT: Vec3 = Vec3::new(0.0, 0.07, -0.09);

/// The time from one sample to the next, in seconds.
const SAMPLE_INTERVAL: f32 = 0.1;
/// The number of samples from which the eye height is estimated.
const SAMPLE_COUNT: usize = 30;
/// A headset that moves further than this between samples is being worn, since no one holds their head quite still.
const MIN_WORN_MOVEMENT: f32 = 0.0007;
/// The head counts as level while the cosine of its tilt is at least this, which is about 37 degrees.
const MIN_LEVEL_COSINE: f32 = 0.8;
/// A headset at or above this height is not taken to be worn.
const MAX_EYE_HEIGHT: f32 = 2.6;
/// A standing person's eyes are higher than a seated person's by more than this.
const MIN_STANDING_RISE: f32 = 0.15;
/// The most by which the runtime's floor is believed to be wrong. A greater difference between a known eye height and
/// the measured one has another cause: the wearer is sitting, or is someone else.
const MAX_FLOOR_ERROR: f32 = 0.25;

/// How far below the headset the wrists of spread arms are, as a fraction of the eye height.
const SPREAD_WRIST_DROP: Range<f32> = 0.02..0.25;
/// The wrist spans that a person can have, as a fraction of their eye height.
const PLAUSIBLE_SPAN: Range<f32> = 0.68..1.05;
/// The arms are being held still if their span changes by less than this between samples.
const MAX_STEADY_SPAN_CHANGE: f32 = 0.01;
/// A new span replaces the measured one only if it is wider by more than this.
const MIN_SPAN_GAIN: f32 = 0.02;

/// The `[calibration]` table: what the user states about themselves, in place of what would be measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CalibrationSettings {
    /// The wearer's height to the top of the head, in metres.
    #[serde(with = "Stature::<Option<f32>>")]
    pub height: Option<f32>,
    /// The wearer's span from fingertip to fingertip, in metres.
    #[serde(with = "Stature::<Option<f32>>")]
    pub arm_span: Option<f32>,
    /// Seated mode, in which the avatar stands while the wearer sits.
    pub seated: bool,
}

/// Estimates the wearer's size from their head and wrists.
#[derive(Debug)]
pub struct Calibrator {
    settings: CalibrationSettings,
    /// A size to fit to in place of the measured one.
    fixed_size: Option<WearerSize>,
    /// The standing eye height from an earlier calibration.
    remembered_eye_height: Option<f32>,
    /// The estimate from `height_samples` of the upright wearer's eye height in tracking space.
    measured_eye_height: Option<f32>,
    /// The widest wrist span that has been seen or remembered.
    measured_wrist_span: Option<f32>,

    /// Up to [`SAMPLE_COUNT`] recent heights of the eyes in tracking space. The newest is last.
    height_samples: Vec<f32>,
    /// How many more samples are needed before `measured_eye_height` is settled and stops changing.
    samples_needed: usize,
    /// How many samples in a row have been well above `measured_eye_height`.
    consecutive_high_samples: usize,
    seconds_until_sample: f32,
    /// The headset's position and the distance between the wrists at the previous sample, to tell movement by.
    previous_head_position: Option<Vec3>,
    previous_span: Option<f32>,

    /// The fit of the previous frame, from which the next one eases.
    eased_fit: Option<Fit>,
}

impl Calibrator {
    /// `remembered` is the result of an earlier calibration, if there is one.
    pub fn new(settings: CalibrationSettings, remembered: Option<Calibration>) -> Self {
        Self {
            settings,
            fixed_size: None,
            remembered_eye_height: remembered.map(|calibration| calibration.eye_height),
            measured_eye_height: None,
            measured_wrist_span: remembered.and_then(|calibration| calibration.wrist_span),
            height_samples: Vec::with_capacity(SAMPLE_COUNT),
            samples_needed: SAMPLE_COUNT,
            consecutive_high_samples: 0,
            seconds_until_sample: 0.0,
            previous_head_position: None,
            previous_span: None,
            eased_fit: None,
        }
    }

    /// Starts measuring again. The last measured eye height stays in use until the first new sample replaces it.
    pub fn restart(&mut self) {
        self.height_samples.clear();
        self.samples_needed = SAMPLE_COUNT;
        self.consecutive_high_samples = 0;
        self.measured_wrist_span = None;
        // A seated wearer's standing height cannot be measured, so for them the remembered one is kept.
        if !self.settings.seated {
            self.remembered_eye_height = None;
        }
    }

    /// Adopts new settings. Switching seated mode on or off starts the measuring again, with the present calibration
    /// as the remembered one.
    pub fn change_settings(&mut self, settings: CalibrationSettings) {
        if settings.seated != self.settings.seated {
            let fresh = Self::new(settings, self.calibration());
            *self = Self { eased_fit: self.eased_fit, fixed_size: self.fixed_size, ..fresh };
        }
        self.settings = settings;
    }

    /// Watches the wearer for one frame, and takes a sample if one is due. `head` is the headset's pose, and `wrists`
    /// are present if both are tracked. All are in tracking space.
    pub fn observe(&mut self, head: Rigid, wrists: Option<[Vec3; 2]>, dt: f32) {
        self.seconds_until_sample -= dt;
        // The tolerance keeps rounding errors from putting a sample off by a whole frame.
        if self.seconds_until_sample > 1e-4 {
            return;
        }
        self.seconds_until_sample = (self.seconds_until_sample + SAMPLE_INTERVAL).max(0.0);

        let is_moving =
            self.previous_head_position.is_some_and(|previous| previous.distance(head.position) > MIN_WORN_MOVEMENT);
        self.sample_height(head, is_moving);
        if let Some(wrists) = wrists {
            self.sample_wrist_span(head.position, wrists);
        }
        self.previous_head_position = Some(head.position);
        self.previous_span = wrists.map(|[left, right]| left.distance(right));
    }

    /// Adds a sample of the eyes' height if the headset is level and seems to be worn, and updates the estimate.
    fn sample_height(&mut self, head: Rigid, is_moving: bool) {
        // This is the height that the eyes would have if the head were not nodding.
        let height = head.position.y + EYES_FROM_NECK_PIVOT.y - (head.rotation * EYES_FROM_NECK_PIVOT).y;
        let is_worn = (min_worn_height(self.settings.seated, is_moving)..MAX_EYE_HEIGHT).contains(&height);
        let is_tilted = (head.rotation * Vec3::Y).y < MIN_LEVEL_COSINE;
        if !is_worn || is_tilted {
            return;
        }
        if self.height_samples.len() == SAMPLE_COUNT {
            self.height_samples.remove(0);
        }
        self.height_samples.push(height);

        // A whole window of high samples means that someone who began bent over, or on a chair, has stood up. No jump
        // lasts that long, and no tiptoe is that high.
        let is_high = self.measured_eye_height.is_some_and(|measured| height > measured + MIN_STANDING_RISE);
        self.consecutive_high_samples = if is_high { self.consecutive_high_samples + 1 } else { 0 };
        let has_stood_up = self.consecutive_high_samples >= SAMPLE_COUNT;
        if self.samples_needed > 0 || has_stood_up {
            self.measured_eye_height = Some(upright_height(&self.height_samples));
            // A motionless headset is less sure to be worn, so its samples count towards settling only after the first
            // second.
            if is_moving || self.height_samples.len() > SAMPLE_COUNT / 3 {
                self.samples_needed = self.samples_needed.saturating_sub(1);
            }
        }
    }

    /// Records the distance between the wrists if the arms are held out still, and are wider than has been seen so far.
    fn sample_wrist_span(&mut self, head_position: Vec3, [left, right]: [Vec3; 2]) {
        let eye_height = self.standing_eye_height().unwrap_or(TYPICAL_EYE_HEIGHT);
        let span = left.distance(right);
        let is_at_shoulders = |wrist: Vec3| SPREAD_WRIST_DROP.contains(&((head_position.y - wrist.y) / eye_height));
        let is_steady = self.previous_span.is_some_and(|previous| (span - previous).abs() < MAX_STEADY_SPAN_CHANGE);
        let is_plausible = PLAUSIBLE_SPAN.contains(&(span / eye_height));
        let is_widest = self.measured_wrist_span.is_none_or(|measured| span > measured + MIN_SPAN_GAIN);
        if is_at_shoulders(left) && is_at_shoulders(right) && is_steady && is_plausible && is_widest {
            self.measured_wrist_span = Some(span);
        }
    }

    /// The wearer's true eye height when standing. In order of preference it comes from the settings, from an earlier
    /// calibration, or from the measurement. Seated mode cannot measure the standing height.
    fn standing_eye_height(&self) -> Option<f32> {
        if let Some(height) = self.settings.height {
            return Some(height * EYE_HEIGHT_PER_HEIGHT);
        }
        let remembered = self.remembered_eye_height.filter(|&remembered| self.agrees_with_measurement(remembered));
        if self.settings.seated { remembered } else { remembered.or(self.measured_eye_height) }
    }

    /// Whether a `remembered` eye height can be the standing eye height of the person who is being measured.
    fn agrees_with_measurement(&self, remembered: f32) -> bool {
        let Some(measured) = self.measured_eye_height else { return true };
        if self.settings.seated {
            // A remembered height that the wearer nearly reaches while sitting must have been measured sitting too.
            remembered > measured + MIN_STANDING_RISE
        } else {
            // A wearer who stands far taller than the remembered height is someone else.
            measured < remembered + MAX_FLOOR_ERROR
        }
    }

    /// The measurements to remember for another run. Returns `None` if the standing eye height is unknown, or if it is
    /// still being measured and none was remembered.
    pub fn calibration(&self) -> Option<Calibration> {
        if self.samples_needed > 0 && self.remembered_eye_height.is_none() {
            return None;
        }
        Some(Calibration::new(self.standing_eye_height()?, self.measured_wrist_span))
    }

    /// The fit of `avatar` for this frame, which eases towards the wearer's size. The first call jumps straight to it.
    pub fn fit(&mut self, mode: FitMode, avatar: AvatarSize, dt: f32) -> Fit {
        let goal = Fit::new(mode, avatar, self.size());
        let fit = self.eased_fit.unwrap_or(goal).eased_towards(goal, dt);
        self.eased_fit = Some(fit);
        fit
    }

    /// Makes the next fit jump to its goal, as it should for a new avatar.
    pub fn skip_easing(&mut self) {
        self.eased_fit = None;
    }

    /// From now on fits avatars to `size`, whatever is measured. The next fit jumps to that size.
    pub fn fix_size(&mut self, size: WearerSize) {
        self.fixed_size = Some(size);
        self.skip_easing();
    }

    /// The size that avatars are being fitted to.
    pub fn size(&self) -> WearerSize {
        let seated = self.settings.seated;
        match self.fixed_size {
            Some(size) if size.seated == seated => size,
            // The wearer's size holds when they sit down or stand up, but the tracked height of their eyes does not.
            Some(size) => WearerSize { tracked_eye_height: self.tracked_eye_height(size.eye_height), seated, ..size },
            None => {
                let eye_height = self.standing_eye_height().unwrap_or(TYPICAL_EYE_HEIGHT);
                let stated_span = self.settings.arm_span.map(|arm_span| arm_span * WRIST_SPAN_PER_ARM_SPAN);
                // A person's arm span is about equal to their height.
                let typical_span = eye_height / EYE_HEIGHT_PER_HEIGHT * WRIST_SPAN_PER_ARM_SPAN;
                let wrist_span = stated_span.or(self.measured_wrist_span).unwrap_or(typical_span);
                WearerSize { eye_height, wrist_span, tracked_eye_height: self.tracked_eye_height(eye_height), seated }
            }
        }
    }

    /// The height in tracking space of the upright wearer's eyes. Outside seated mode, a measurement far below
    /// `standing_eye_height` is ignored: the wearer is sitting, and the avatar should sit too.
    fn tracked_eye_height(&self, standing_eye_height: f32) -> f32 {
        match self.measured_eye_height {
            Some(measured) if self.settings.seated || measured > standing_eye_height - MAX_FLOOR_ERROR => measured,
            _ => standing_eye_height,
        }
    }
}

/// The lowest height at which a headset is believed to be on someone's head. A headset that is not moving must be
/// higher, because it may be lying on furniture.
fn min_worn_height(seated: bool, is_moving: bool) -> f32 {
    match (seated, is_moving) {
        (true, true) => 0.5,
        (true, false) | (false, true) => 0.9,
        (false, false) => 1.25,
    }
}

/// The 80th percentile of `samples`, of which there must be from 1 to [`SAMPLE_COUNT`]. People dip far more often than
/// they rise, so their upright height is near the top.
fn upright_height(samples: &[f32]) -> f32 {
    // The copy is on the stack, so that a frame allocates nothing.
    let mut storage = [0.0; SAMPLE_COUNT];
    let sorted = &mut storage[..samples.len()];
    sorted.copy_from_slice(samples);
    sorted.sort_unstable_by(f32::total_cmp);
    sorted[sorted.len() * 4 / 5]
}

#[cfg(test)]
mod tests {
    use super::*;

    const AVATAR: AvatarSize = AvatarSize { eye_height: 1.0, wrist_span: 0.8, total_arm_length: 0.6 };
    /// Frames a second.
    const RATE: f32 = 90.0;
    /// How far a worn headset sways from side to side.
    const SWAY: f32 = 0.01;

    /// Runs `calibrator` for `seconds` on a headset at `height` that sways by `sway`, with the wrists spread 1.5 m
    /// apart. Returns the fit of each frame.
    fn run(calibrator: &mut Calibrator, mode: FitMode, height: f32, sway: f32, seconds: f32) -> Vec<Fit> {
        let mut fits = Vec::new();
        for frame in 0..(seconds * RATE) as u32 {
            let head = Vec3::new(sway * (frame as f32 / 20.0).sin(), height, 0.0);
            let wrists = [-0.75, 0.75].map(|x| Vec3::new(x, height - 0.22, 0.0));
            calibrator.observe(Rigid::upright(head, 0.0), Some(wrists), 1.0 / RATE);
            fits.push(calibrator.fit(mode, AVATAR, 1.0 / RATE));
        }
        fits
    }

    /// The fit after the headset has been worn at `height` for six seconds, rounded to two decimals.
    fn settled_fit(settings: CalibrationSettings, remembered: Option<Calibration>, mode: FitMode, height: f32) -> Fit {
        let fit = *run(&mut Calibrator::new(settings, remembered), mode, height, SWAY, 6.0).last().unwrap();
        let round = |value: f32| (value * 100.0).round() / 100.0;
        Fit { scale: round(fit.scale), arm_scale: round(fit.arm_scale), lift: round(fit.lift) }
    }

    #[test]
    fn a_desk_is_not_measured_and_the_height_then_holds() {
        let mut calibrator = Calibrator::new(CalibrationSettings::default(), None);
        // The headset lies still on a desk.
        let mut fits = run(&mut calibrator, FitMode::Height, 1.0, 0.0, 10.0);
        assert_eq!(calibrator.calibration(), None);

        // It is put on, and the avatar grows smoothly.
        fits.extend(run(&mut calibrator, FitMode::Height, 1.8, SWAY, 6.0));
        assert!(fits.windows(2).all(|pair| (pair[1].scale - pair[0].scale).abs() < 0.01));

        // Sitting, standing on tiptoe and jumping change nothing.
        for (height, seconds) in [(1.1, 20.0), (1.9, 20.0), (2.2, 1.0)] {
            let fits = run(&mut calibrator, FitMode::Height, height, SWAY, seconds);
            assert!(fits.iter().all(|fit| (fit.scale - 1.8).abs() < 1e-3 && fit.lift.abs() < 1e-3));
        }

        // Nor does measuring the same wearer again.
        calibrator.restart();
        let fits = run(&mut calibrator, FitMode::Height, 1.8, SWAY, 6.0);
        assert!(fits.iter().all(|fit| (fit.scale - 1.8).abs() < 1e-3));
    }

    #[test]
    fn each_mode_sizes_what_it_names() {
        let fit = |mode| settled_fit(CalibrationSettings::default(), None, mode, 1.7);
        assert_eq!(fit(FitMode::Height), Fit { scale: 1.7, arm_scale: 1.0, lift: 0.0 });
        assert_eq!(fit(FitMode::Arms), Fit { scale: 1.88, arm_scale: 1.0, lift: 0.17 });
        assert_eq!(fit(FitMode::Both), Fit { scale: 1.7, arm_scale: 1.14, lift: 0.0 });
        assert_eq!(fit(FitMode::None), Fit { scale: 1.0, arm_scale: 1.0, lift: 0.0 });
    }

    #[test]
    fn a_known_height_corrects_the_floor_but_not_a_chair() {
        let lifted_by = |lift| Fit { scale: 1.7, arm_scale: 1.0, lift };
        let unstated = CalibrationSettings::default();
        let stated = CalibrationSettings { height: Some(1.7 / EYE_HEIGHT_PER_HEIGHT), ..unstated };
        for (settings, remembered) in [(stated, None), (unstated, Some(Calibration::new(1.7, None)))] {
            assert_eq!(settled_fit(settings, remembered, FitMode::Height, 1.85), lifted_by(-0.15));
            assert_eq!(settled_fit(settings, remembered, FitMode::Height, 1.55), lifted_by(0.15));
            assert_eq!(settled_fit(settings, remembered, FitMode::Height, 1.2), lifted_by(0.0));
            let seated = CalibrationSettings { seated: true, ..settings };
            assert_eq!(settled_fit(seated, remembered, FitMode::Height, 1.2), lifted_by(0.5));
        }
    }
}
