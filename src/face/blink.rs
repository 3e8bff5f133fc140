//! Automatic blinking: at random intervals, and often along with a large saccade (a jump of the gaze).

use fastrand::Rng;

use crate::math::smoothstep;

/// The seconds into a blink at which the lids have shut.
const SHUT_TIME: f32 = 0.07;
/// The seconds into a blink at which the lids start to open.
const OPENING_TIME: f32 = 0.11;
/// The seconds that a whole blink lasts.
const DURATION: f32 = 0.26;

/// The least number of seconds from the start of one blink to the start of the next.
const MIN_INTERVAL: f32 = 1.0;
/// The most seconds that are added at random to [`MIN_INTERVAL`].
const MAX_EXTRA_INTERVAL: f32 = 11.0;
/// The first blink waits this many seconds longer, so that a picture of the first moments has open eyes.
const FIRST_BLINK_DELAY: f32 = 2.5;
/// A saccade of more than this many radians brings on a blink half of the time.
const LARGE_SACCADE: f32 = 0.45;

/// The timer of one character's blinks.
pub struct Blink {
    random: Rng,
    /// Seconds since the last blink began.
    age: f32,
    /// The age at which the next blink is due.
    interval: f32,
}

impl Blink {
    /// Starts with the eyes open, as if a blink had just ended.
    pub fn new(mut random: Rng) -> Self {
        let interval = FIRST_BLINK_DELAY + random_interval(&mut random);
        Self { random, age: DURATION, interval }
    }

    /// Advances by `dt` seconds, and returns how far the lids are shut, from 0 to 1. `saccade_angle` is the size in
    /// radians of a saccade that began in this frame, or 0 if none did.
    pub fn step(&mut self, saccade_angle: f32, dt: f32) -> f32 {
        self.age += dt;
        let is_due = self.age >= self.interval;
        let may_join_saccade = saccade_angle > LARGE_SACCADE && self.age > MIN_INTERVAL;
        if is_due || (may_join_saccade && self.random.bool()) {
            self.age = 0.0;
            self.interval = random_interval(&mut self.random);
        }
        let shutting = smoothstep(0.0, SHUT_TIME, self.age);
        let not_yet_reopened = smoothstep(DURATION, OPENING_TIME, self.age);
        shutting * not_yet_reopened
    }
}

/// The seconds until the next blink. A product of two uniform numbers makes most intervals short and a few long, for
/// about 16 blinks a minute.
fn random_interval(random: &mut Rng) -> f32 {
    MIN_INTERVAL + MAX_EXTRA_INTERVAL * random.f32() * random.f32()
}
