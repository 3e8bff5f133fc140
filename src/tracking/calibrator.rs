//! Measuring the wearer as they move, and sizing an avatar to them.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Calibration;
use crate::math::{Rigid, damp_factor};
use crate::settings::Stature;

/// Shares of a person's height or arm span, from anthropometric tables.
const EYES_PER_HEIGHT: f32 = 0.936;
const WRISTS_PER_SPAN: f32 = 0.784;
const TYPICAL_EYES: f32 = 1.62;
/// The eyes from the point that the head nods about, in the headset's space.
const EYES_FROM_PIVOT: Vec3 = Vec3::new(0.0, 0.07, -0.09);

const SAMPLE_SECONDS: f32 = 0.1;
const SAMPLES: usize = 30;
/// A headset at rest below this is on furniture; one that moves above the second is on someone's head.
const ABOVE_DESKS: f32 = 1.25;
const SHORTEST_WEARER: f32 = 0.9;
/// A known height that is missed by more than this means sitting, not a floor that is out.
const WORST_FLOOR: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FitMode {
    #[default]
    Height,
    Arms,
    Both,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CalibrationSettings {
    #[serde(with = "Stature::<Option<f32>>")]
    pub height: Option<f32>,
    /// From fingertip to fingertip.
    #[serde(with = "Stature::<Option<f32>>")]
    pub arm_span: Option<f32>,
    pub seated: bool,
}

/// An avatar before it is fitted.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    pub eye_height: f32,
    pub wrist_span: f32,
    /// Both arms together.
    pub arms: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub scale: f32,
    /// A further factor on the arms.
    pub arms: f32,
    /// How far to raise tracking space, for the wearer's standing eyes to meet the avatar's.
    pub lift: f32,
}

/// What an avatar is fitted to, in metres. Whatever has not been measured is filled in with a typical value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WearerSize {
    /// The wearer's true eye height when standing.
    eye_height: f32,
    /// The distance from wrist to wrist, with the arms spread.
    wrist_span: f32,
    /// The height in tracking space of the eyes of an upright wearer. It differs from `eye_height` when they are
    /// seated, or when the runtime's floor is out.
    upright_eyes: f32,
    /// Whether `upright_eyes` was measured in seated mode.
    seated: bool,
}

#[derive(Debug)]
pub struct Calibrator {
    /// A size to fit to in place of the measured one.
    fixed_size: Option<WearerSize>,
    settings: CalibrationSettings,
    remembered: Option<f32>,
    /// Recent heights of the eyes, the newest last.
    samples: Vec<f32>,
    /// How many samples of a moving head are still wanted.
    wanted: usize,
    /// Samples in a row that were well above the estimate.
    taller: usize,
    until_sample: f32,
    last: Option<(Rigid, Option<f32>)>,
    /// The wearer's standing eyes in tracking space, and their wrist span.
    measured: [Option<f32>; 2],
    /// The fit, as it eases towards what was measured.
    eased: Option<Fit>,
}

impl Calibrator {
    pub fn new(settings: CalibrationSettings, known: Option<Calibration>) -> Self {
        Self {
            fixed_size: None,
            settings,
            remembered: known.map(|known| known.eye_height),
            samples: Vec::with_capacity(SAMPLES),
            wanted: SAMPLES,
            taller: 0,
            until_sample: 0.0,
            last: None,
            measured: [None, known.and_then(|known| known.wrist_span)],
            eased: None,
        }
    }

    /// Forgets what was measured or remembered. The avatar keeps its size until there is a new measure.
    pub fn restart(&mut self) {
        self.samples.clear();
        (self.wanted, self.taller, self.measured[1]) = (SAMPLES, 0, None);
        // Sitting says nothing of a person's height.
        self.remembered = self.remembered.filter(|_| self.settings.seated);
    }

    /// Someone who sits down or stands up is measured again, but their height is known already.
    pub fn change_settings(&mut self, settings: CalibrationSettings) {
        if settings.seated != self.settings.seated {
            *self = Self { eased: self.eased, fixed_size: self.fixed_size, ..Self::new(settings, self.calibration()) };
        }
        self.settings = settings;
    }

    /// Poses are in tracking space.
    pub fn observe(&mut self, head: Rigid, wrists: Option<[Vec3; 2]>, dt: f32) {
        self.until_sample -= dt;
        if self.until_sample > 1e-4 {
            return;
        }
        self.until_sample = (self.until_sample + SAMPLE_SECONDS).max(0.0);
        let span = wrists.map(|[left, right]| left.distance(right));
        let (last_head, last_span) = self.last.replace((head, span)).unwrap_or((head, None));
        // No one holds their head as still as a desk does.
        let moving = last_head.position.distance(head.position) > 0.0007;
        self.observe_height(head, moving);

        let eyes = self.eye_height().unwrap_or(TYPICAL_EYES);
        let at_shoulders = |wrist: &Vec3| (0.02..0.25).contains(&((head.position.y - wrist.y) / eyes));
        if let Some((span, last)) =
            span.zip(last_span).filter(|_| wrists.is_some_and(|both| both.iter().all(at_shoulders)))
            && (span - last).abs() < 0.01
            && (0.68..1.05).contains(&(span / eyes))
            && self.measured[1].is_none_or(|known| span > known + 0.02)
        {
            self.measured[1] = Some(span);
        }
    }

    fn observe_height(&mut self, head: Rigid, moving: bool) {
        let height = head.position.y + EYES_FROM_PIVOT.y - (head.rotation * EYES_FROM_PIVOT).y;
        let least = match (self.settings.seated, moving) {
            (true, true) => 0.5,
            (_, false) if self.settings.seated => SHORTEST_WEARER,
            (_, true) => SHORTEST_WEARER,
            (_, false) => ABOVE_DESKS,
        };
        if !(least..2.6).contains(&height) || (head.rotation * Vec3::Y).y < 0.8 {
            return;
        }
        if self.samples.len() == SAMPLES {
            self.samples.remove(0);
        }
        self.samples.push(height);
        // Someone who began bent over or on a chair has stood up. No jump or tiptoe lasts this long and this high.
        let above = self.measured[0].is_some_and(|measured| height > measured + 0.15);
        self.taller = if above { self.taller + 1 } else { 0 };
        if self.wanted > 0 || self.taller >= SAMPLES {
            let mut sorted = [0.0; SAMPLES];
            let sorted = &mut sorted[..self.samples.len()];
            sorted.copy_from_slice(&self.samples);
            sorted.sort_unstable_by(f32::total_cmp);
            // People dip far more often than they rise.
            self.measured[0] = Some(sorted[sorted.len() * 4 / 5]);
            let settled = moving || self.samples.len() > SAMPLES / 3;
            self.wanted = self.wanted.saturating_sub(usize::from(settled));
        }
    }

    /// The wearer's true eye height: typed, else remembered, else measured.
    fn eye_height(&self) -> Option<f32> {
        let measured = self.measured[0].filter(|_| !self.settings.seated);
        // One who stands far taller than was remembered is someone else.
        let remembered =
            self.remembered.filter(|&known| measured.is_none_or(|measured| measured < known + WORST_FLOOR));
        // A height that is reached while sitting was measured while sitting.
        let seated = self.measured[0].filter(|_| self.settings.seated);
        let remembered = remembered.filter(|&known| seated.is_none_or(|seated| known > seated + 0.15));
        self.settings.height.map(|height| height * EYES_PER_HEIGHT).or(remembered).or(measured)
    }

    /// What is worth remembering, once it has settled.
    pub fn calibration(&self) -> Option<Calibration> {
        let eye_height = self.eye_height().filter(|_| self.wanted == 0 || self.remembered.is_some())?;
        Some(Calibration::new(eye_height, self.measured[1]))
    }

    /// Eases towards the fit for `avatar`. The first call snaps.
    pub fn fit(&mut self, mode: FitMode, avatar: Measures, dt: f32) -> Fit {
        let goal = self.goal(mode, avatar);
        let ease =
            |from: f32, to: f32| if (to - from).abs() < 1e-4 { to } else { from + (to - from) * damp_factor(0.2, dt) };
        let from = self.eased.unwrap_or(goal);
        let (scale, arms, lift) =
            (ease(from.scale, goal.scale), ease(from.arms, goal.arms), ease(from.lift, goal.lift));
        *self.eased.insert(Fit { scale, arms, lift })
    }

    /// The next fit snaps, as it should for another avatar.
    pub fn snap(&mut self) {
        self.eased = None;
    }

    /// From now on fits to `size`, whatever is measured. The next fit snaps.
    pub fn fix_size(&mut self, size: WearerSize) {
        self.fixed_size = Some(size);
        self.snap();
    }

    /// The size that avatars are being fitted to.
    pub fn size(&self) -> WearerSize {
        let seated = self.settings.seated;
        let upright_eyes = |eye_height: f32| {
            let is_upright = |measured: &f32| seated || *measured > eye_height - WORST_FLOOR;
            self.measured[0].filter(is_upright).unwrap_or(eye_height)
        };
        match self.fixed_size {
            Some(size) if size.seated == seated => size,
            // The wearer's size holds when they sit down or stand up, but the height of their eyes does not.
            Some(size) => WearerSize { upright_eyes: upright_eyes(size.eye_height), seated, ..size },
            None => {
                let eye_height = self.eye_height().unwrap_or(TYPICAL_EYES);
                let known_span = self.settings.arm_span.map(|span| span * WRISTS_PER_SPAN).or(self.measured[1]);
                let wrist_span = known_span.unwrap_or(eye_height / EYES_PER_HEIGHT * WRISTS_PER_SPAN);
                WearerSize { eye_height, wrist_span, upright_eyes: upright_eyes(eye_height), seated }
            }
        }
    }

    fn goal(&self, mode: FitMode, avatar: Measures) -> Fit {
        let WearerSize { eye_height: eyes, wrist_span: span, upright_eyes, .. } = self.size();
        let by_height = eyes / avatar.eye_height;
        let (scale, arms) = match mode {
            FitMode::None => return Fit { scale: 1.0, arms: 1.0, lift: 0.0 },
            FitMode::Height => (by_height, 1.0),
            FitMode::Arms => (span / avatar.wrist_span, 1.0),
            FitMode::Both => (by_height, (1.0 + (span / by_height - avatar.wrist_span) / avatar.arms).clamp(0.3, 3.0)),
        };
        Fit { scale, arms, lift: scale * avatar.eye_height - upright_eyes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AVATAR: Measures = Measures { eye_height: 1.0, wrist_span: 0.8, arms: 0.6 };

    /// The fits over `seconds` of a head at `height` that sways by `sway`.
    fn wear(calibrator: &mut Calibrator, mode: FitMode, height: f32, sway: f32, seconds: f32) -> Vec<Fit> {
        let step = |frame: u32| {
            let head = Vec3::new(sway * (frame as f32 / 20.0).sin(), height, 0.0);
            let wrists = [-0.75, 0.75].map(|x| Vec3::new(x, height - 0.22, 0.0));
            calibrator.observe(Rigid::upright(head, 0.0), Some(wrists), 1.0 / 90.0);
            calibrator.fit(mode, AVATAR, 1.0 / 90.0)
        };
        (0..(seconds * 90.0) as u32).map(step).collect()
    }

    fn settled(settings: CalibrationSettings, known: Option<Calibration>, mode: FitMode, height: f32) -> [f32; 3] {
        let fit = *wear(&mut Calibrator::new(settings, known), mode, height, 0.01, 6.0).last().unwrap();
        [fit.scale, fit.arms, fit.lift].map(|value| (value * 100.0).round() / 100.0)
    }

    #[test]
    fn a_desk_is_not_measured_and_the_height_then_holds() {
        let mut calibrator = Calibrator::new(CalibrationSettings::default(), None);
        let mut fits = wear(&mut calibrator, FitMode::Height, 1.0, 0.0, 10.0);
        assert_eq!(calibrator.calibration(), None);
        fits.extend(wear(&mut calibrator, FitMode::Height, 1.8, 0.01, 6.0));
        assert!(fits.windows(2).all(|pair| (pair[1].scale - pair[0].scale).abs() < 0.01));
        for (height, seconds) in [(1.1, 20.0), (1.9, 20.0), (2.2, 1.0)] {
            let fits = wear(&mut calibrator, FitMode::Height, height, 0.01, seconds);
            assert!(fits.iter().all(|fit| (fit.scale - 1.8).abs() < 1e-3 && fit.lift.abs() < 1e-3));
        }
        calibrator.restart();
        assert!(
            wear(&mut calibrator, FitMode::Height, 1.8, 0.01, 6.0).iter().all(|fit| (fit.scale - 1.8).abs() < 1e-3)
        );
    }

    #[test]
    fn each_mode_sizes_what_it_names() {
        let fit = |mode| settled(CalibrationSettings::default(), None, mode, 1.7);
        assert_eq!(fit(FitMode::Height), [1.7, 1.0, 0.0]);
        assert_eq!(fit(FitMode::Arms), [1.88, 1.0, 0.17]);
        assert_eq!(fit(FitMode::Both), [1.7, 1.14, 0.0]);
        assert_eq!(fit(FitMode::None), [1.0, 1.0, 0.0]);
    }

    #[test]
    fn a_known_height_corrects_the_floor_but_not_a_chair() {
        let typed = CalibrationSettings { height: Some(1.7 / EYES_PER_HEIGHT), ..CalibrationSettings::default() };
        for (settings, known) in [(typed, None), (CalibrationSettings::default(), Some(Calibration::new(1.7, None)))] {
            assert_eq!(settled(settings, known, FitMode::Height, 1.85), [1.7, 1.0, -0.15]);
            assert_eq!(settled(settings, known, FitMode::Height, 1.55), [1.7, 1.0, 0.15]);
            assert_eq!(settled(settings, known, FitMode::Height, 1.2), [1.7, 1.0, 0.0]);
            let seated = CalibrationSettings { seated: true, ..settings };
            assert_eq!(settled(seated, known, FitMode::Height, 1.2), [1.7, 1.0, 0.5]);
        }
    }
}
