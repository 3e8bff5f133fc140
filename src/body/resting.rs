//! Telling sitting, kneeling and lying from a crouch, by the head alone.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Support {
    #[default]
    Feet,
    SittingOnChair,
    Knees,
    SittingOnFloor,
    Lying,
}

impl Support {
    pub fn is_on_floor(self) -> bool {
        !matches!(self, Self::Feet | Self::SittingOnChair)
    }
}

/// The head, with lengths as shares of the standing eye height.
#[derive(Clone, Copy, Debug)]
pub struct HeadCues {
    pub height: f32,
    /// Since it was last at standing height: how far it has gone forward, and how far back from the furthest.
    pub ahead: f32,
    pub retreat: f32,
    /// The sine of its pitch; positive looks down.
    pub bowed: f32,
    /// Per second.
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Resting {
    pub support: Support,
    /// What the head suggests, and for how long it has.
    suggested: (Support, f32),
}

impl Resting {
    pub fn start(head: HeadCues) -> Self {
        Self { support: Self::default().suggest(head).0, ..Self::default() }
    }

    pub fn update(&mut self, head: HeadCues, dt: f32) {
        let (support, dwell) = self.suggest(head);
        self.suggested = (support, if support == self.suggested.0 { self.suggested.1 + dt } else { 0.0 });
        if self.suggested.1 >= dwell {
            self.support = support;
        }
    }

    /// The likeliest support, and how long it must stay so to be believed.
    fn suggest(&self, HeadCues { height, ahead, retreat, bowed, speed }: HeadCues) -> (Support, f32) {
        let margin = |support: Support| if self.support == support { 0.05 } else { 0.0 };
        let settled = speed < 0.15;
        match self.support {
            _ if height < 0.27 + margin(Support::Lying) => (Support::Lying, 0.0),
            Support::SittingOnFloor if height < 0.57 => (Support::SittingOnFloor, 0.0),
            // No squat is this low with the head up. With it down, someone may only be picking a thing up.
            Support::Feet | Support::SittingOnChair | Support::Lying if height < 0.52 && bowed < 0.45 => {
                (Support::SittingOnFloor, 0.2)
            }
            Support::Knees if height < 0.5 && bowed < 0.1 => (Support::SittingOnFloor, 0.5),
            Support::Knees if height < 0.83 => (Support::Knees, 0.0),
            Support::SittingOnChair if (0.45..0.93).contains(&height) => (Support::SittingOnChair, 0.0),
            // Sitting down ends with the head going back.
            Support::Feet if (0.52..0.9).contains(&height) && retreat > 0.07 && settled => {
                (Support::SittingOnChair, 0.25)
            }
            Support::Lying => (Support::Knees, 0.2),
            Support::Feet if height < 0.48 && settled => (Support::Knees, 1.0),
            // Knees come down a shin's length ahead of the toes, and the head goes with them and stays up.
            Support::Feet if height < 0.8 && ahead > 0.15 && retreat < 0.05 && bowed < 0.3 && settled => {
                (Support::Knees, 0.5)
            }
            _ => (Support::Feet, 0.0),
        }
    }
}
