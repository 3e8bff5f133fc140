//! Measures the wearer all the time: their eye height, their arms, and the error of the runtime's floor.
//!
//! In goes one [`SizeEvidence`] for each frame, and whatever the scene states or an earlier run measured. Out come the
//! [`WearerSize`] to fit the avatar to, and the [`Calibration`] to remember. The wearer need not strike a pose.
//!
//! The estimate in `height.rs` is of the eyes' height in *tracking space*. If that differs from the wearer's known
//! height, either the floor is wrong or the wearer is someone else, and the length of their arms says which.
//!
//! | Height | Is |
//! |---|---|
//! | Stated | From the scene's settings |
//! | Remembered | Measured in an earlier run, or of the usual wearer while a guest has the headset |
//! | Known | The stated height if there is one, and otherwise the remembered one |
//! | Upright | The running estimate, in tracking space |
//! | Tracked | The height in tracking space that the avatar stands upright at |

mod arms;
mod floor;
mod height;
mod parameters;
mod posture;
#[cfg(test)]
mod tests;
mod upper_mean;
mod worn;

use glam::Vec3;

use crate::math::Rigid;
use crate::tracking::{Calibration, CalibrationSettings, WearerSize};
use floor::FloorShift;
use height::{HeightBasis, HeightEstimate, HeightPrior, drop_error, is_same_height};
use parameters::SIZE;
use posture::{Posture, PostureReader};
use worn::MotionDetector;

/// The devices in one frame, in tracking space. Rotations are those of bones: the identity in a T-pose that faces +Z.
#[derive(Clone, Copy, Debug)]
pub struct SizeEvidence {
    /// The point between the eyes.
    pub eyes: Rigid,
    pub wrists: [Option<Rigid>; 2],
    pub hips: Option<Vec3>,
    pub ankles: [Option<Vec3>; 2],
    /// Whether the headset is on a head, if the runtime says.
    pub worn: Option<bool>,
    /// Whether the runtime has just moved tracking space.
    pub recentred: bool,
}

/// Estimates the wearer's size. Lengths are in metres.
#[derive(Debug)]
pub struct SizeEstimator {
    settings: CalibrationSettings,
    /// The measurements of the headset's usual wearer, which only calibrating replaces.
    remembered: Option<Calibration>,
    /// A size to report in place of the estimated one.
    fixed_size: Option<WearerSize>,
    motion: MotionDetector,
    floor: FloorShift,
    posture_reader: PostureReader,
    height: HeightEstimate,
    was_worn: bool,
    /// The least eye height at which the feet would reach the floor in this frame.
    grounded_height: f32,
    /// How long the head has been steady at a low height that may or may not be a standing one.
    doubt_seconds: f32,
}

impl SizeEstimator {
    /// `remembered` is the result of an earlier calibration, if there is one.
    pub fn new(settings: CalibrationSettings, remembered: Option<Calibration>) -> Self {
        let stated = settings.height.map(|height| height * SIZE.eye_height_per_height);
        let height = match remembered {
            Some(remembered) if stated.is_none() && !settings.seated => {
                HeightEstimate::new(remembered.eye_height, HeightBasis::Remembered)
            }
            // A stated height is to the top of the head, so it gives the eyes' height only roughly.
            _ => HeightEstimate::new(stated.unwrap_or(SIZE.typical_eye_height), HeightBasis::Assumed),
        };
        Self {
            settings,
            remembered,
            fixed_size: None,
            motion: MotionDetector::default(),
            floor: FloorShift::default(),
            posture_reader: PostureReader::default(),
            height,
            was_worn: false,
            grounded_height: 0.0,
            doubt_seconds: 0.0,
        }
    }

    /// Takes the wearer's word that they are upright now, and that theirs is the size to remember.
    pub fn calibrate(&mut self) {
        self.height.basis = HeightBasis::Requested;
        // A seated wearer's standing height cannot be measured, so for them the remembered one is kept.
        if !self.settings.seated {
            self.remembered = None;
        }
    }

    /// Adopts new settings. Switching seated mode on or off starts the measuring again.
    pub fn change_settings(&mut self, settings: CalibrationSettings) {
        if settings.seated != self.settings.seated {
            *self = Self { fixed_size: self.fixed_size, floor: self.floor, ..Self::new(settings, self.calibration()) };
        }
        self.settings = settings;
    }

    /// From now on reports `size`, whatever is measured.
    pub fn fix_size(&mut self, size: WearerSize) {
        self.fixed_size = Some(size);
    }

    /// Watches the wearer for one frame.
    pub fn observe(&mut self, evidence: &SizeEvidence, dt: f32) {
        self.floor.update(evidence, dt);
        let standing = self.settings.seated.then(|| self.eye_height());
        let posture = self.posture_reader.read(evidence, self.floor.metres, self.height.upright(), standing, dt);
        let seems_worn = self.motion.seems_worn(evidence.eyes, dt);
        let was_requested = self.height.basis == HeightBasis::Requested;
        let is_worn = evidence.worn.unwrap_or(seems_worn || was_requested || posture.has_standing_arms());
        if self.was_worn && !is_worn {
            self.take_off();
        }
        self.was_worn = is_worn;

        self.grounded_height = 0.0;
        if is_worn && SIZE.worn_heights.contains(&posture.height) {
            if posture.is_steady {
                self.measure(&posture, dt);
            }
            if !posture.is_jumping && !self.settings.seated {
                self.grounded_height = posture.height / SIZE.tiptoe;
            }
        }
    }

    fn measure(&mut self, posture: &Posture, dt: f32) {
        let calibration_before = self.calibration();
        let prior = HeightPrior { known: self.known_eye_height(), seated: self.settings.seated };
        if let Some(replaced) = self.height.observe(posture, &prior, dt) {
            // A lower height that wins unasked may be a guest's, so the previous wearer stays the one to remember.
            let is_shorter_wearer = replaced.basis != HeightBasis::Requested && posture.height < replaced.upright();
            if is_shorter_wearer {
                self.remembered = calibration_before;
            }
            self.prefer_remembered_height();
        }
        let is_in_doubt = !self.height.is_confirmed() && !self.height.matches(posture) && !posture.is_folded;
        if is_in_doubt {
            self.doubt_seconds += dt;
        } else if self.height.matches(posture) {
            self.doubt_seconds = 0.0;
        }
    }

    /// Goes back to the remembered height if a new estimate is much the same, since the remembered one had longer.
    fn prefer_remembered_height(&mut self) {
        if let Some(remembered) = self.remembered
            && self.settings.height.is_none()
            && !self.settings.seated
            && is_same_height(self.height.upright(), remembered.eye_height)
        {
            self.height = HeightEstimate::new(remembered.eye_height, HeightBasis::Remembered);
        }
    }

    /// Keeps the size for whoever puts the headset on next, but forgets the evidence, as they may be someone else.
    fn take_off(&mut self) {
        self.remembered = self.calibration();
        let is_founded = self.height.is_confirmed() || self.height.basis == HeightBasis::Remembered;
        let arms = self.height.arms;
        self.height = if is_founded && !self.settings.seated {
            HeightEstimate::new(self.height.upright(), HeightBasis::Remembered)
        } else {
            HeightEstimate::new(self.height.upright(), HeightBasis::Assumed)
        };
        self.height.arms = arms;
        self.doubt_seconds = 0.0;
    }

    /// How far every tracked pose has been raised by moves of the runtime's floor during this run.
    pub fn floor_shift(&self) -> f32 {
        self.floor.metres
    }

    /// Whether the wearer should be asked to calibrate: they may be short and standing, or taller and sitting.
    pub fn is_in_doubt(&self) -> bool {
        !self.height.is_confirmed() && SIZE.question_seconds.contains(&self.doubt_seconds)
    }

    /// The measurements to remember for another run, or `None` until a standing height has been confirmed.
    pub fn calibration(&self) -> Option<Calibration> {
        match self.remembered {
            Some(remembered) if self.is_remembered_wearer() => {
                Some(Calibration::new(remembered.eye_height, self.wrist_span()))
            }
            Some(remembered) => Some(remembered),
            None if self.height.is_confirmed() && !self.settings.seated => {
                Some(Calibration::new(self.eye_height(), self.wrist_span()))
            }
            None => None,
        }
    }

    /// The size that the evidence so far supports.
    pub fn size(&self) -> WearerSize {
        let seated = self.settings.seated;
        match self.fixed_size {
            Some(size) if size.seated == seated => size,
            // The wearer's size holds when they sit down or stand up, but the tracked height of their eyes does not.
            Some(size) => WearerSize { tracked_eye_height: self.tracked_eye_height(size.eye_height), seated, ..size },
            None => {
                let eye_height = self.eye_height();
                let stated_span = self.settings.arm_span.map(|arm_span| arm_span * SIZE.wrist_span_per_arm_span);
                let arms = &self.height.arms;
                WearerSize {
                    eye_height,
                    wrist_span: stated_span.or(self.wrist_span()).unwrap_or_else(|| arms.guessed_span(eye_height)),
                    wrist_drop: arms.drop().filter(|_| stated_span.is_none()),
                    tracked_eye_height: self.tracked_eye_height(eye_height),
                    seated,
                }
            }
        }
    }

    /// The size to show in this frame. It is larger than [`Self::size`] for as long as the feet would otherwise dangle.
    pub fn shown_size(&self) -> WearerSize {
        let size = self.size();
        let shortfall = self.grounded_height - size.tracked_eye_height;
        if shortfall > 0.0 && self.fixed_size.is_none() { size.grown_by(shortfall) } else { size }
    }

    fn stated_eye_height(&self) -> Option<f32> {
        self.settings.height.map(|height| height * SIZE.eye_height_per_height)
    }

    fn known_eye_height(&self) -> Option<f32> {
        self.stated_eye_height().or(self.remembered.map(|remembered| remembered.eye_height))
    }

    /// The wearer's true eye height when standing: as stated, as remembered, or else as measured.
    fn eye_height(&self) -> f32 {
        match self.known_eye_height() {
            Some(known) if self.settings.height.is_some() || self.is_remembered_wearer() => known,
            _ if self.settings.seated => SIZE.typical_eye_height,
            _ => self.height.upright(),
        }
    }

    /// Whether the person who is being measured can be the one who is remembered.
    fn is_remembered_wearer(&self) -> bool {
        let Some(remembered) = self.remembered else { return false };
        let upright = self.height.upright();
        if self.settings.seated {
            // A remembered height that the wearer nearly reaches while sitting must have been measured sitting too.
            return self.height.basis == HeightBasis::Assumed
                || remembered.eye_height > upright + SIZE.min_standing_rise;
        }
        let has_other_arms = self.height.arms.drop().is_some_and(|drop| {
            drop_error(drop, remembered.eye_height) > drop_error(drop, upright) + SIZE.other_wearer_margin
        });
        (upright - remembered.eye_height).abs() < SIZE.max_floor_error && !has_other_arms
    }

    /// The widest span that this wearer has shown, in this run or an earlier one.
    fn wrist_span(&self) -> Option<f32> {
        let remembered = self.remembered.filter(|_| self.is_remembered_wearer()).and_then(|known| known.wrist_span);
        [remembered, self.height.arms.spread_span].into_iter().flatten().reduce(f32::max)
    }

    /// The height in tracking space of the upright wearer's eyes. Outside seated mode, a height far below `eye_height`
    /// is ignored: the wearer is sitting, and the avatar should sit too.
    fn tracked_eye_height(&self, eye_height: f32) -> f32 {
        let upright = self.height.upright();
        if self.settings.seated || upright > eye_height - SIZE.max_floor_error { upright } else { eye_height }
    }
}
