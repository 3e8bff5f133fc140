//! Dynamic resolution: while `render_scale` is `"auto"`, the eyes are drawn smaller when frames run late.
//!
//! The scale falls quickly after a late frame, and creeps back up once frames have been on time for a while.

const MIN_SCALE: f32 = 0.5;
/// A frame is late if it is displayed more than this many display periods after the previous one.
const LATE_PERIODS: f64 = 1.5;
/// A late frame multiplies the scale by this factor.
const LOWERING_FACTOR: f32 = 0.92;
/// Late frames do not lower the scale again for this many frames. Frames at the old scale are still in flight on the
/// GPU, so a lower scale takes a few frames to show in the timing.
const SETTLING_FRAMES: u32 = 4;
/// The amount that each rise adds to the scale.
const RISE_STEP: f32 = 0.02;
/// The scale first rises once no frame has been late for this long.
const SECONDS_BEFORE_FIRST_RISE: f64 = 2.0;
/// The scale then rises at this interval for as long as frames stay on time.
const SECONDS_BETWEEN_RISES: f64 = 0.25;

/// Chooses each frame's resolution from the times at which the headset displays frames.
pub struct DynamicResolution {
    /// The fraction of the full width and height that is drawn, from [`MIN_SCALE`] to 1.
    scale: f32,
    /// The display's true period in seconds, taken to be the shortest that has been reported. A runtime reports a
    /// longer period once it has cut the frame rate for a slow program.
    shortest_period: f64,
    previous_display_time: Option<f64>,
    /// The timer for rises. It counts while frames are on time, is reset by a late frame, and is set back by each rise.
    on_time_seconds: f64,
    frames_since_lowering: u32,
}

impl DynamicResolution {
    /// Starts at full resolution.
    pub fn new() -> Self {
        Self {
            scale: 1.0,
            shortest_period: f64::MAX,
            previous_display_time: None,
            on_time_seconds: 0.0,
            frames_since_lowering: 0,
        }
    }

    /// Returns the fraction of the full width and height at which to draw the next frame.
    ///
    /// `display_time` is when that frame will be displayed, and `period` is the time between frames that the runtime
    /// reports. Both are in seconds.
    pub fn update(&mut self, display_time: f64, period: f64) -> f32 {
        if period > 0.0 {
            self.shortest_period = self.shortest_period.min(period);
        }
        let interval = self.previous_display_time.map_or(0.0, |previous| display_time - previous);
        self.previous_display_time = Some(display_time);
        self.frames_since_lowering = self.frames_since_lowering.saturating_add(1);

        let is_late = interval > LATE_PERIODS * self.shortest_period;
        if is_late {
            self.on_time_seconds = 0.0;
            if self.frames_since_lowering > SETTLING_FRAMES {
                self.scale = (self.scale * LOWERING_FACTOR).max(MIN_SCALE);
                self.frames_since_lowering = 0;
            }
        } else {
            self.on_time_seconds += interval;
            if self.on_time_seconds > SECONDS_BEFORE_FIRST_RISE {
                self.scale = (self.scale + RISE_STEP).min(1.0);
                self.on_time_seconds = SECONDS_BEFORE_FIRST_RISE - SECONDS_BETWEEN_RISES;
            }
        }
        self.scale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq)]
    struct LoadOutcome {
        late_frames: usize,
        final_scale: f32,
    }

    #[test]
    fn the_scale_falls_until_frames_are_on_time_and_recovers_afterwards() {
        const PERIOD: f64 = 1.0 / 90.0;
        let mut resolution = DynamicResolution::new();
        let mut time = 0.0;
        let mut scale = 1.0_f32;
        // Runs 900 more frames on a GPU that takes `full_cost` display periods to draw at full resolution.
        let mut run = |full_cost: f32| {
            let mut late_frames = 0;
            for _ in 0..900 {
                // The cost is proportional to the pixels, and a frame is displayed at the next whole period.
                let periods = f64::from((full_cost * scale * scale).ceil());
                if periods > 1.0 {
                    late_frames += 1;
                }
                time += periods * PERIOD;
                scale = resolution.update(time, periods * PERIOD);
            }
            LoadOutcome { late_frames, final_scale: scale }
        };
        let unaffected = LoadOutcome { late_frames: 0, final_scale: 1.0 };
        assert_eq!(run(0.8), unaffected);
        let overloaded = run(2.0);
        assert!(overloaded.late_frames < 30 && (0.6..0.73).contains(&overloaded.final_scale), "{overloaded:?}");
        assert_eq!(run(20.0).final_scale, MIN_SCALE);
        assert_eq!(run(0.8), unaffected);
    }
}
