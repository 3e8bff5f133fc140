//! Dynamic resolution: while `render_scale` is `"auto"`, the eyes are drawn as large as the GPU has time for.
//!
//! The GPU's time for a frame is taken to grow with its pixels. The scale falls at once when that time passes the
//! budget, and creeps back up while there is room.

use crate::gpu::FRAMES_IN_FLIGHT;

const MIN_SCALE: f32 = 0.5;
/// The share of the display period that the GPU is steered towards. The rest is left to the runtime's compositor.
const TARGET_LOAD: f32 = 0.8;
/// The scale falls when the GPU takes more than this share of the period, and may rise below [`TARGET_LOAD`].
const MAX_LOAD: f32 = 0.9;
/// One fall multiplies the scale by no less than this, so that a single slow frame costs little.
const MAX_FALL: f32 = 0.85;
/// How fast the scale rises, in its own units each second.
const RISE_RATE: f32 = 0.1;
/// A period within this fraction of a whole multiple of the display's is the runtime's reprojection.
const MULTIPLE_TOLERANCE: f32 = 0.05;
/// Reprojection is believed to be the wearer's choice once it has lasted this long with nothing more to gain by
/// drawing less.
const REPROJECTION_PATIENCE_SECONDS: f32 = 5.0;
/// A larger picture may then be what keeps the reprojection going, so the display's own period is tried again after this
/// long. Each try that fails doubles the wait for the next.
const FIRST_RETRY_SECONDS: f32 = 20.0;

/// Chooses each frame's resolution from how long the GPU took over the last.
pub struct DynamicResolution {
    /// The fraction of the full width and height that is drawn, from [`MIN_SCALE`] to 1.
    scale: f32,
    /// The seconds that a frame should fit in.
    period: f32,
    /// The display's own period. It is shorter than `period` while reprojection is taken to be the wearer's choice.
    display_period: f32,
    /// How long `period` has been the longer, and how long it may be before the display's own is tried again.
    seconds_since_giving_in: f32,
    retry_seconds: f32,
    /// How long the runtime has reprojected although the scale could not usefully fall, in seconds.
    fruitless_seconds: f32,
    /// How many more of the GPU's times are of frames that were drawn before the scale last fell.
    stale_frames: usize,
}

impl DynamicResolution {
    /// Starts at full resolution.
    pub fn new() -> Self {
        Self {
            scale: 1.0,
            period: f32::INFINITY,
            display_period: f32::INFINITY,
            seconds_since_giving_in: 0.0,
            retry_seconds: FIRST_RETRY_SECONDS,
            fruitless_seconds: 0.0,
            stale_frames: 0,
        }
    }

    /// Returns the fraction of the full width and height at which to draw the next frame.
    ///
    /// `gpu_seconds` is the GPU's time for the latest frame that has finished, or 0 if that is unknown.
    /// `reported_period` is the time between frames that the runtime now asks for, in seconds.
    pub fn update(&mut self, gpu_seconds: f32, reported_period: f32) -> f32 {
        if reported_period <= 0.0 {
            return self.scale;
        }
        self.follow_period(gpu_seconds, reported_period);
        let load = gpu_seconds / self.period;
        let ideal_scale = self.scale * (TARGET_LOAD / load).sqrt();
        if self.stale_frames > 0 {
            self.stale_frames -= 1;
        } else if load > MAX_LOAD {
            self.scale = ideal_scale.max(self.scale * MAX_FALL).max(MIN_SCALE);
            self.stale_frames = FRAMES_IN_FLIGHT;
        } else if load < TARGET_LOAD {
            self.scale = ideal_scale.min(self.scale + RISE_RATE * reported_period).min(1.0);
        }
        self.scale
    }

    /// Takes up a new refresh rate. A runtime that reprojects reports a multiple of the display's period, and that is
    /// not taken up for as long as a lower scale might end it.
    fn follow_period(&mut self, gpu_seconds: f32, reported_period: f32) {
        let multiple = reported_period / self.display_period;
        let is_reprojecting = multiple > 1.5 && (multiple - multiple.round()).abs() < MULTIPLE_TOLERANCE;
        if !is_reprojecting {
            self.period = reported_period;
            self.display_period = reported_period;
            self.fruitless_seconds = 0.0;
            self.retry_seconds = FIRST_RETRY_SECONDS;
        } else if self.period > self.display_period {
            self.seconds_since_giving_in += reported_period;
            if self.seconds_since_giving_in > self.retry_seconds {
                self.period = self.display_period;
                self.retry_seconds *= 2.0;
            }
        } else {
            let could_gain = gpu_seconds > MAX_LOAD * self.period && self.scale > MIN_SCALE;
            self.fruitless_seconds = if could_gain { 0.0 } else { self.fruitless_seconds + reported_period };
            if self.fruitless_seconds > REPROJECTION_PATIENCE_SECONDS {
                self.period = reported_period;
                self.fruitless_seconds = 0.0;
                self.seconds_since_giving_in = 0.0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A headset whose runtime halves the frame rate after any frame that is late.
    struct SimulatedHeadset {
        resolution: DynamicResolution,
        /// The scales of the frames in flight, the oldest first.
        in_flight: [f32; FRAMES_IN_FLIGHT],
    }

    impl SimulatedHeadset {
        /// A runtime reports the display's own period before the first frame, as none has been late yet.
        fn new(rate: f32) -> Self {
            let mut resolution = DynamicResolution::new();
            resolution.update(0.0, 1.0 / rate);
            Self { resolution, in_flight: [1.0; FRAMES_IN_FLIGHT] }
        }

        /// Runs 1,200 frames at `rate` on a GPU that takes `full_milliseconds` at full resolution. Returns the number
        /// of late frames, and the last scale.
        fn run(&mut self, rate: f32, full_milliseconds: f32) -> (usize, f32) {
            let mut late_frames = 0;
            for _ in 0..1200 {
                let gpu_seconds = full_milliseconds / 1000.0 * self.in_flight[0].powi(2);
                let is_late = gpu_seconds > 1.0 / rate;
                late_frames += usize::from(is_late);
                self.in_flight[0] = self.resolution.update(gpu_seconds, if is_late { 2.0 } else { 1.0 } / rate);
                self.in_flight.rotate_left(1);
            }
            (late_frames, self.in_flight[0])
        }
    }

    #[test]
    fn the_scale_falls_until_frames_are_on_time_and_recovers_afterwards() {
        let mut headset = SimulatedHeadset::new(90.0);
        assert_eq!(headset.run(90.0, 8.0), (0, 1.0));
        let (late_frames, scale) = headset.run(90.0, 22.0);
        assert!(late_frames < 15 && (0.6..0.7).contains(&scale), "{late_frames} {scale}");
        assert_eq!(headset.run(90.0, 200.0).1, MIN_SCALE);
        assert_eq!(headset.run(90.0, 8.0), (0, 1.0));
    }

    #[test]
    fn the_full_frame_rate_returns_after_a_long_spell_of_reprojection() {
        let mut headset = SimulatedHeadset::new(90.0);
        headset.run(90.0, 16.0);
        for _ in 0..400 {
            headset.resolution.update(0.009, 2.0 / 90.0);
        }
        headset.run(90.0, 16.0);
        let (late_frames, scale) = headset.run(90.0, 16.0);
        assert!(late_frames == 0 && (0.7..0.8).contains(&scale), "{late_frames} {scale}");
    }

    #[test]
    fn a_lower_refresh_rate_gives_its_time_to_the_picture() {
        for (fast, slow) in [(120.0, 72.0), (144.0, 72.0)] {
            let mut headset = SimulatedHeadset::new(fast);
            assert!(headset.run(fast, 10.0).1 < 0.9);
            assert_eq!(headset.run(slow, 10.0), (0, 1.0));
        }
    }
}
