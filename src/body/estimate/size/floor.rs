//! Notices when the runtime moves its floor: every device then steps up or down together, as no body can.

use super::SizeEvidence;
use super::parameters::SIZE;

/// The sum of the floor's moves so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloorShift {
    /// How far every tracked pose has been raised since the first frame, in metres.
    pub metres: f32,
    /// The heights of the eyes and of each wrist in the last frame.
    last_eyes: Option<f32>,
    last_wrists: [Option<f32>; 2],
    /// How fast the head was rising or sinking in the last frame, in metres a second.
    last_speed: f32,
}

impl FloorShift {
    pub fn update(&mut self, evidence: &SizeEvidence, dt: f32) {
        let eyes = evidence.eyes.position.y;
        let wrists = evidence.wrists.map(|wrist| Some(wrist?.position.y));
        let last_wrists = std::mem::replace(&mut self.last_wrists, wrists);
        let Some(last_eyes) = self.last_eyes.replace(eyes) else { return };

        let step = eyes - last_eyes;
        let speed = step.abs() / dt.max(1e-3);
        let is_sudden = step.abs() > SIZE.min_floor_step
            && speed > SIZE.min_floor_step_speed
            && self.last_speed < SIZE.max_speed_before_floor_step;
        let mut wrist_steps =
            wrists.into_iter().zip(last_wrists).filter_map(|(now, last)| Some(now? - last?)).peekable();
        // A head that steps alone may have lost its tracking, so a wrist or the runtime must bear it out.
        let has_witness = wrist_steps.peek().is_some() || evidence.recentred;
        let is_together = wrist_steps.all(|wrist_step| (wrist_step - step).abs() < SIZE.floor_step_tolerance);

        if is_sudden && has_witness && is_together {
            self.metres += step;
        } else {
            self.last_speed = speed;
        }
    }
}
