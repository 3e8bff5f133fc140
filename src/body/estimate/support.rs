//! Decides what bears the wearer's weight: their feet, a chair or the floor.
//!
//! The body model's opinion is taken when it has one. Otherwise a state machine reads the head alone. It leaves a state
//! at a greater height than it enters it at. Most changes must be suggested for some time before they are believed, so
//! the support does not flicker.

use std::ops::Range;

use strum::{EnumCount, VariantArray};

use crate::body::parameters;

parameters! {
    /// The thresholds between the supports, in the units of [`SupportCues`], and how long a change must be suggested.
    const SUPPORT: SupportParameters {
        /// The wait before the body model's opinion is believed.
        model_seconds: f32 = 0.2,
        /// Below this speed the head has come to rest.
        settled_speed: f32 = 0.15,
        /// Below this height the wearer is lying.
        lying_height: f32 = 0.27,
        /// They then stay lying up to this height.
        leave_lying_height: f32 = 0.32,
        /// No squat is lower than this with the head up, so the wearer sits on the floor.
        floor_height: f32 = 0.52,
        /// They then stay there up to this height.
        leave_floor_height: f32 = 0.57,
        /// A low head that looks down further than this may only be picking something up.
        floor_looking_down: f32 = 0.45,
        /// The wait before sitting on the floor, or kneeling up from lying.
        floor_seconds: f32 = 0.2,
        /// A kneeler who is lower than this, with a level head, has sat down.
        kneeler_sits_height: f32 = 0.5,
        /// A head that looks down less than this is level.
        level_looking_down: f32 = 0.1,
        /// Kneeling starts below this height.
        kneeling_height: f32 = 0.8,
        /// Kneeling lasts up to this height.
        leave_kneeling_height: f32 = 0.83,
        /// Knees come down ahead of the toes, so the head goes at least this far forward.
        kneeling_advance: f32 = 0.15,
        /// The head of someone who kneels comes back less than this.
        kneeling_retreat: f32 = 0.05,
        /// It also looks down less than this.
        kneeling_looking_down: f32 = 0.3,
        /// The wait before kneeling, or sitting down from it.
        kneeling_seconds: f32 = 0.5,
        /// A head that rests below this height, looking down, is on all fours.
        all_fours_height: f32 = 0.48,
        /// The wait before being on all fours.
        all_fours_seconds: f32 = 1.0,
        /// The heights at which sitting on a chair starts.
        chair_heights: Range<f32> = 0.52..0.9,
        /// The heights at which it lasts.
        stay_on_chair_heights: Range<f32> = 0.45..0.93,
        /// Sitting down on a chair ends with the head going back by at least this.
        chair_retreat: f32 = 0.07,
        /// A head that has gone this far forward or back is not on a chair.
        chair_travel: f32 = 0.58,
        /// The wait before sitting on a chair.
        chair_seconds: f32 = 0.25,
    }
}

/// What bears the wearer's weight. The order is that of the body model's outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, EnumCount, VariantArray)]
pub enum Support {
    /// On the feet, which includes walking and crouching.
    #[default]
    Standing,
    SittingOnChair,
    /// Upright on the knees, or on all fours.
    Kneeling,
    SittingOnFloor,
    Lying,
}

impl Support {
    /// Whether the wearer is kneeling, sitting or lying on the floor.
    pub fn is_on_floor(self) -> bool {
        !matches!(self, Self::Standing | Self::SittingOnChair)
    }
}

/// What the head is doing. Lengths are shares of the standing eye height.
#[derive(Clone, Copy, Debug)]
pub struct SupportCues {
    /// The height of the eyes.
    pub height: f32,
    /// How far forward the head has gone since it was last at standing height.
    pub advance: f32,
    /// How far the head has come back from its furthest forward in that time.
    pub retreat: f32,
    /// The sine of the head's pitch: 0 when level, and 1 when looking straight down.
    pub looking_down: f32,
    /// The head's speed, in eye heights a second.
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SupportDetector {
    /// The support that is believed.
    pub support: Support,
    /// The support that the cues suggested last, and how long they have suggested it.
    suggested: Support,
    suggested_seconds: f32,
}

/// The likeliest support in one frame.
struct SupportSuggestion {
    support: Support,
    /// How long the cues must keep suggesting `support` before it is believed.
    wait_seconds: f32,
}

impl SupportDetector {
    /// Believes at once whatever `cues` suggest.
    pub fn new(cues: SupportCues) -> Self {
        Self { support: suggest(Support::Standing, cues).support, ..Self::default() }
    }

    /// `modelled` is the body model's opinion, if the input is familiar to it.
    pub fn update(&mut self, cues: SupportCues, modelled: Option<Support>, dt: f32) {
        let SupportSuggestion { support, wait_seconds } = match modelled {
            Some(support) => SupportSuggestion { support, wait_seconds: SUPPORT.model_seconds },
            None => suggest(self.support, cues),
        };
        self.suggested_seconds = if support == self.suggested { self.suggested_seconds + dt } else { 0.0 };
        self.suggested = support;
        if self.suggested_seconds >= wait_seconds {
            self.support = support;
        }
    }
}

/// The transitions from the `current` support. The first rule that matches wins.
fn suggest(current: Support, cues: SupportCues) -> SupportSuggestion {
    use Support::{Kneeling, Lying, SittingOnChair, SittingOnFloor, Standing};

    let SupportCues { height, advance, retreat, looking_down, speed } = cues;
    let at_once = |support| SupportSuggestion { support, wait_seconds: 0.0 };
    let after = |wait_seconds, support| SupportSuggestion { support, wait_seconds };

    let settled = speed < SUPPORT.settled_speed;
    let lying_height = if current == Lying { SUPPORT.leave_lying_height } else { SUPPORT.lying_height };
    let is_low_and_upright = height < SUPPORT.floor_height && looking_down < SUPPORT.floor_looking_down;
    let is_low_and_level = height < SUPPORT.kneeler_sits_height && looking_down < SUPPORT.level_looking_down;
    let is_near_chair = advance.max(retreat) < SUPPORT.chair_travel;
    let has_sat_back = SUPPORT.chair_heights.contains(&height) && retreat > SUPPORT.chair_retreat && is_near_chair;
    let has_knelt = height < SUPPORT.kneeling_height
        && advance > SUPPORT.kneeling_advance
        && retreat < SUPPORT.kneeling_retreat
        && looking_down < SUPPORT.kneeling_looking_down;

    match current {
        _ if height < lying_height => at_once(Lying),
        SittingOnFloor if height < SUPPORT.leave_floor_height => at_once(SittingOnFloor),
        Standing | SittingOnChair | Lying if is_low_and_upright => after(SUPPORT.floor_seconds, SittingOnFloor),
        Kneeling if is_low_and_level => after(SUPPORT.kneeling_seconds, SittingOnFloor),
        Kneeling if height < SUPPORT.leave_kneeling_height => at_once(Kneeling),
        SittingOnChair if SUPPORT.stay_on_chair_heights.contains(&height) && is_near_chair => at_once(SittingOnChair),
        Standing if has_sat_back && settled => after(SUPPORT.chair_seconds, SittingOnChair),
        // Someone who rises from lying, and has not sat up, gets onto their knees.
        Lying => after(SUPPORT.floor_seconds, Kneeling),
        Standing if height < SUPPORT.all_fours_height && settled => after(SUPPORT.all_fours_seconds, Kneeling),
        Standing if has_knelt && settled => after(SUPPORT.kneeling_seconds, Kneeling),
        _ => at_once(Standing),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UPRIGHT: SupportCues = SupportCues { height: 1.0, advance: 0.0, retreat: 0.0, looking_down: 0.0, speed: 0.0 };

    /// The support after each of `poses` has been held for two seconds, with no body model.
    fn supports<const COUNT: usize>(poses: [SupportCues; COUNT]) -> [Support; COUNT] {
        let mut detector = SupportDetector::new(UPRIGHT);
        poses.map(|cues| {
            for _ in 0..200 {
                detector.update(cues, None, 0.01);
            }
            detector.support
        })
    }

    #[test]
    fn a_low_head_is_on_all_fours_while_it_looks_down_and_sits_once_it_is_level() {
        let low = SupportCues { height: 0.42, ..UPRIGHT };
        let looking_down = SupportCues { looking_down: 0.8, ..low };
        assert_eq!(supports([looking_down, low]), [Support::Kneeling, Support::SittingOnFloor]);
    }

    #[test]
    fn a_head_that_sinks_backwards_sits_on_a_chair_until_it_creeps_away() {
        let sitting = SupportCues { height: 0.74, advance: -0.1, retreat: 0.2, ..UPRIGHT };
        let creeping = SupportCues { advance: 0.8, retreat: 0.0, speed: 0.4, ..sitting };
        assert_eq!(supports([sitting, creeping]), [Support::SittingOnChair, Support::Standing]);
    }

    #[test]
    fn the_model_is_believed_only_once_it_has_kept_to_its_opinion() {
        let mut detector = SupportDetector::new(UPRIGHT);
        let believed = [0; 30].map(|_| {
            detector.update(UPRIGHT, Some(Support::Kneeling), 0.01);
            detector.support
        });
        assert_eq!([believed[10], believed[29]], [Support::Standing, Support::Kneeling]);
    }
}
