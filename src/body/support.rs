//! Tells sitting, kneeling and lying from standing or crouching, by the head alone.
//!
//! The detector is a state machine. A state is left at a greater height than it is entered at, and most changes must be
//! suggested for some time before they are believed, so the support does not flicker.

/// What bears the wearer's weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

    pub fn update(&mut self, cues: SupportCues, dt: f32) {
        let SupportSuggestion { support, wait_seconds } = suggest(self.support, cues);
        self.suggested_seconds = if support == self.suggested { self.suggested_seconds + dt } else { 0.0 };
        self.suggested = support;
        if self.suggested_seconds >= wait_seconds {
            self.support = support;
        }
    }
}

/// The transitions from the `current` support. The first rule that matches wins. The thresholds are in the units of
/// [`SupportCues`], and each wait is in seconds.
fn suggest(current: Support, cues: SupportCues) -> SupportSuggestion {
    /// Below this height the wearer is lying. They then stay lying until they are higher by the margin.
    const LYING_HEIGHT: f32 = 0.27;
    const LYING_MARGIN: f32 = 0.05;
    /// Below this speed the head has come to rest.
    const SETTLED_SPEED: f32 = 0.15;

    let SupportCues { height, advance, retreat, looking_down, speed } = cues;
    let at_once = |support| SupportSuggestion { support, wait_seconds: 0.0 };
    let after = |wait_seconds, support| SupportSuggestion { support, wait_seconds };
    let lying_height = if current == Support::Lying { LYING_HEIGHT + LYING_MARGIN } else { LYING_HEIGHT };
    let settled = speed < SETTLED_SPEED;
    match current {
        _ if height < lying_height => at_once(Support::Lying),

        // Someone who sits on the floor stays there until the head is clearly higher.
        Support::SittingOnFloor if height < 0.57 => at_once(Support::SittingOnFloor),
        // No squat is this low with the head up. With the head down, the wearer may only be picking something up.
        Support::Standing | Support::SittingOnChair | Support::Lying if height < 0.52 && looking_down < 0.45 => {
            after(0.2, Support::SittingOnFloor)
        }
        // A kneeler this low is on all fours if the head is down at all, and has sat down if the head is level.
        Support::Kneeling if height < 0.5 && looking_down < 0.1 => after(0.5, Support::SittingOnFloor),

        // Kneeling and sitting on a chair last while the head stays at a height that they can have.
        Support::Kneeling if height < 0.83 => at_once(Support::Kneeling),
        Support::SittingOnChair if (0.45..0.93).contains(&height) => at_once(Support::SittingOnChair),

        // Sitting down on a chair ends with the head going back and coming to rest.
        Support::Standing if (0.52..0.9).contains(&height) && retreat > 0.07 && settled => {
            after(0.25, Support::SittingOnChair)
        }
        // Someone who rises from lying, and has not sat up, gets onto their knees.
        Support::Lying => after(0.2, Support::Kneeling),
        // A head that stays very low, looking down, is on all fours.
        Support::Standing if height < 0.48 && settled => after(1.0, Support::Kneeling),
        // Knees come down a shin's length ahead of the toes, and the head goes forward with them and stays up.
        Support::Standing if height < 0.8 && advance > 0.15 && retreat < 0.05 && looking_down < 0.3 && settled => {
            after(0.5, Support::Kneeling)
        }

        _ => at_once(Support::Standing),
    }
}
