//! Trading resolution for time, when `render_scale` is `"auto"`.

const LEAST_SCALE: f32 = 0.5;
/// A frame is late if it comes this many display periods after the last.
const LATE: f64 = 1.5;
/// A change takes this many frames to show in the timing, as two are in flight.
const SETTLING_FRAMES: u32 = 4;
/// After this many seconds with no late frame the scale rises, and after the second it rises again.
const PATIENCE: [f64; 2] = [2.0, 0.25];

pub struct DynamicResolution {
    scale: f32,
    /// The shortest seen: a runtime that has given up on a slow program reports a longer one.
    period: f64,
    last_time: Option<f64>,
    calm_seconds: f64,
    frames_since_change: u32,
}

impl DynamicResolution {
    pub fn new() -> Self {
        Self { scale: 1.0, period: f64::MAX, last_time: None, calm_seconds: 0.0, frames_since_change: 0 }
    }

    /// The share of the full width and height at which to draw the frame that is displayed at `time`.
    pub fn scale(&mut self, time: f64, period: f64) -> f32 {
        self.period = if period > 0.0 { self.period.min(period) } else { self.period };
        let gap = self.last_time.replace(time).map_or(0.0, |last| time - last);
        self.frames_since_change = self.frames_since_change.saturating_add(1);
        if gap > LATE * self.period {
            self.calm_seconds = 0.0;
            if self.frames_since_change > SETTLING_FRAMES {
                (self.scale, self.frames_since_change) = ((self.scale * 0.92).max(LEAST_SCALE), 0);
            }
        } else {
            self.calm_seconds += gap;
            if self.calm_seconds > PATIENCE[0] {
                (self.scale, self.calm_seconds) = ((self.scale + 0.02).min(1.0), PATIENCE[0] - PATIENCE[1]);
            }
        }
        self.scale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_comes_down_until_frames_are_on_time_and_recovers_afterwards() {
        const PERIOD: f64 = 1.0 / 90.0;
        let (mut dynamic_resolution, mut time, mut scale) = (DynamicResolution::new(), 0.0, 1.0_f32);
        // The late frames in ten seconds on a GPU that needs `cost` periods at full size, and the last scale.
        let mut run = |cost: f32| {
            let mut late = 0;
            for _ in 0..900 {
                let periods = f64::from((cost * scale * scale).ceil());
                late += usize::from(periods > 1.0);
                time += periods * PERIOD;
                scale = dynamic_resolution.scale(time, periods * PERIOD);
            }
            (late, scale)
        };
        assert_eq!(run(0.8), (0, 1.0));
        let (late, lowered) = run(2.0);
        assert!(late < 30 && (0.6..0.73).contains(&lowered), "{late} {lowered}");
        assert_eq!(run(20.0).1, LEAST_SCALE);
        assert_eq!(run(0.8), (0, 1.0));
    }
}
