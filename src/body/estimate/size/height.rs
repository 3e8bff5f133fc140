//! Estimates how high the wearer's eyes are in tracking space when the wearer is upright.
//!
//! A steady head near the estimate refines it. A steady head anywhere else is a *rival*: it may be a chair, a crouch or
//! tiptoe, but it may be that the estimate is wrong. A rival replaces the estimate once there is enough evidence that
//! the wearer is standing at it. The better the estimate is founded, the more evidence that takes.
//!
//! | The estimate is | A rival wins if |
//! |---|---|
//! | Requested | It is steady |
//! | Assumed | It is likely to be a standing height, is near the known one, or the wearer is in seated mode |
//! | Remembered, and not confirmed | It is higher, likely to be standing, and held for some seconds |
//! | Seen, and not confirmed | It is higher, or has outlasted the estimate, or is clearly different and held for some seconds |
//! | Any of these, or confirmed | The wearer has shown that they stand there, for longer the less it differs |

use glam::FloatExt;

use super::arms::ArmEstimate;
use super::parameters::SIZE;
use super::posture::Posture;
use super::upper_mean::UpperMean;

/// Where an estimate came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightBasis {
    /// It is only a default. The first height at which the wearer is likely to be standing replaces it.
    Assumed,
    /// It was measured in an earlier run or before the headset was last taken off, and is not refined.
    Remembered,
    /// The head has been seen there.
    Seen,
    /// The wearer has asked to calibrate, so the next steady height replaces it and is confirmed.
    Requested,
}

/// The wearer's upright eye height and arms, with the evidence for them.
#[derive(Clone, Copy, Debug)]
pub struct HeightEstimate {
    upright: UpperMean,
    pub basis: HeightBasis,
    pub arms: ArmEstimate,
    /// How long the head has been steady at this height, and for how much of that time the wearer seemed to stand.
    seconds: f32,
    standing_seconds: f32,
    rival: Option<RivalHeight>,
}

#[derive(Clone, Copy, Debug)]
struct RivalHeight {
    height: f32,
    /// How long the head has been steady at this height, and for how much of that time the wearer seemed to stand.
    seconds: f32,
    standing_seconds: f32,
}

/// What is known apart from the devices.
pub struct HeightPrior {
    /// The eye height that the scene states or an earlier run measured.
    pub known: Option<f32>,
    /// Whether the height is that of a wearer in seated mode.
    pub seated: bool,
}

impl HeightEstimate {
    pub fn new(height: f32, basis: HeightBasis) -> Self {
        Self {
            upright: UpperMean::new(height),
            basis,
            arms: ArmEstimate::default(),
            seconds: 0.0,
            standing_seconds: 0.0,
            rival: None,
        }
    }

    /// In metres.
    pub fn upright(&self) -> f32 {
        self.upright.value
    }

    pub fn is_confirmed(&self) -> bool {
        self.standing_seconds >= SIZE.confirm_seconds
    }

    /// Whether the head in `posture` is at the estimated height.
    pub fn matches(&self, posture: &Posture) -> bool {
        is_same_height(posture.height, self.upright())
    }

    /// Adds a frame in which the head is steady. Returns the estimate that a rival has just replaced, if one has.
    pub fn observe(&mut self, posture: &Posture, prior: &HeightPrior, dt: f32) -> Option<Self> {
        let is_replaced = match self.basis {
            HeightBasis::Requested => true,
            HeightBasis::Assumed => {
                let is_near_known = prior.known.is_some_and(|known| posture.height > known - SIZE.max_floor_error);
                prior.seated || is_near_known || posture.is_likely_standing()
            }
            HeightBasis::Remembered | HeightBasis::Seen => {
                !self.matches(posture) && self.weigh_rival(posture, prior, dt)
            }
        };
        let replaced = is_replaced.then_some(*self);
        if is_replaced {
            let standing_seconds = match self.basis {
                HeightBasis::Requested => SIZE.confirm_seconds,
                _ => self.rival.map_or(0.0, |rival| rival.standing_seconds),
            };
            *self = Self { standing_seconds, ..Self::new(posture.height, HeightBasis::Seen) };
        }
        if self.matches(posture) {
            self.refine(posture, prior, dt);
        }
        replaced
    }

    fn refine(&mut self, posture: &Posture, prior: &HeightPrior, dt: f32) {
        self.rival = None;
        self.seconds += dt;
        self.standing_seconds += dt * evidence_weight(posture.shows_standing(), prior);
        self.arms.observe(posture, dt);
        if self.basis == HeightBasis::Seen {
            self.upright.add(posture.height, dt);
        }
    }

    /// Counts `posture` towards a rival, and returns whether that rival should now replace the estimate.
    fn weigh_rival(&mut self, posture: &Posture, prior: &HeightPrior, dt: f32) -> bool {
        let fresh = RivalHeight { height: posture.height, seconds: 0.0, standing_seconds: 0.0 };
        let mut rival = self.rival.filter(|rival| is_same_height(posture.height, rival.height)).unwrap_or(fresh);
        rival.seconds += dt;
        rival.standing_seconds += dt * evidence_weight(self.stands_at_rival(posture, prior), prior);
        self.rival = Some(rival);

        let difference = posture.height / self.upright() - 1.0;
        let clearness = SIZE.clearly_different.at(difference.abs());
        let stood_there_long_enough =
            rival.standing_seconds > SIZE.near_rival_seconds.lerp(SIZE.far_rival_seconds, clearness);
        let held_there_long_enough = rival.seconds > SIZE.unopposed_rival_seconds && posture.is_likely_standing();
        let has_outlasted = rival.standing_seconds > self.seconds + SIZE.confirm_seconds;
        let beats_unconfirmed_estimate = match self.basis {
            _ if self.is_confirmed() => false,
            // No one is shorter than they have been seen to be, but a lower head may be a crouch.
            HeightBasis::Seen => difference > 0.0 || has_outlasted || (held_there_long_enough && clearness == 1.0),
            _ => difference > 0.0 && held_there_long_enough,
        };
        stood_there_long_enough || beats_unconfirmed_estimate
    }

    /// Whether `posture`, which is at a rival height, is evidence that the wearer is standing on the floor there.
    fn stands_at_rival(&self, posture: &Posture, prior: &HeightPrior) -> bool {
        if posture.is_walking {
            return true;
        }
        if prior.known.is_some_and(|known| is_same_height(posture.height, known)) {
            return posture.is_likely_standing();
        }
        let is_borne_out = self.basis == HeightBasis::Remembered && self.seconds > SIZE.bear_out_seconds;
        if !self.is_confirmed() && !is_borne_out {
            return posture.shows_standing();
        }
        // Arms hang equally far below the eyes in a crouch, on a stool or on tiptoe. So they support the rival only if
        // they are another person's, or if they suit a taller wearer better.
        let Some(drop) = posture.hanging_drop.filter(|_| posture.has_standing_arms() && !posture.is_folded) else {
            return false;
        };
        let are_other_arms = match self.arms.drop() {
            Some(own) => (drop / own - 1.0).abs() > SIZE.other_arms,
            None => drop_error(drop, self.upright()) > drop_error(drop, posture.height) + SIZE.other_wearer_margin,
        };
        let suit_higher_rival =
            posture.height > self.upright() && drop_error(drop, posture.height) < drop_error(drop, self.upright());
        are_other_arms || suit_higher_rival
    }
}

/// How many seconds of evidence one steady second is. Seated mode has no standing to look for.
fn evidence_weight(is_standing: bool, prior: &HeightPrior) -> f32 {
    if prior.seated { SIZE.seated_evidence } else { f32::from(is_standing) }
}

pub fn is_same_height(height: f32, estimate: f32) -> bool {
    SIZE.same_height.contains(&(height / estimate - 1.0))
}

/// How untypical it is for hanging wrists to be `drop` below eyes that are `eye_height` high, as a share of that height.
pub fn drop_error(drop: f32, eye_height: f32) -> f32 {
    (drop / eye_height - SIZE.typical_drop).abs()
}
