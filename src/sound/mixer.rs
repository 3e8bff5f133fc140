//! Places sounds round the listener, by their loudness in each ear, and adds them up.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::synth::ImpactSound;
use crate::math::Rigid;
use crate::simulation::SoundEvent;
use crate::voice::Recording;

/// No more impacts than this ring at once.
const MAX_IMPACTS: usize = 16;
/// A sound gets no louder within this many metres.
const NEAREST_METRES: f32 = 1.0;
/// How much of the power of a sound that is straight to one side goes to the nearer ear.
const MAX_PAN: f32 = 0.93;
/// The speaker's clock drifts from the replay's. The voice jumps once the two differ by this many seconds.
const MAX_VOICE_DRIFT: f64 = 0.1;

pub struct SoundMixer {
    /// From 0 to 1.
    pub(super) volume: f32,
    /// The listener's head in the world, looking along -Z.
    pub listener: Rigid,
    impacts: Vec<PlacedImpact>,
    voice: Option<PlayingVoice>,
    random: Rng,
}

struct PlacedImpact {
    sound: ImpactSound,
    position: Vec3,
}

struct PlayingVoice {
    recording: Arc<Recording>,
    /// How much of the recording has been sent to the speaker.
    seconds: f64,
    position: Vec3,
}

impl Default for SoundMixer {
    fn default() -> Self {
        let impacts = Vec::with_capacity(MAX_IMPACTS);
        Self { volume: 1.0, listener: Rigid::IDENTITY, impacts, voice: None, random: Rng::with_seed(0) }
    }
}

impl SoundMixer {
    pub fn play(&mut self, event: &SoundEvent) {
        if self.impacts.len() < MAX_IMPACTS {
            let sound = ImpactSound::new(event, self.random.fork());
            self.impacts.push(PlacedImpact { sound, position: event.position });
        }
    }

    /// Plays `recording` from `position`, and keeps it near `seconds` from its start. Call this in every frame.
    pub fn speak(&mut self, recording: &Arc<Recording>, seconds: f64, position: Vec3) {
        let reached = self.voice.as_ref().map(|voice| voice.seconds);
        let seconds = reached.filter(|reached| (reached - seconds).abs() < MAX_VOICE_DRIFT).unwrap_or(seconds);
        self.voice = Some(PlayingVoice { recording: Arc::clone(recording), seconds, position });
    }

    pub fn stop_speaking(&mut self) {
        self.voice = None;
    }

    /// Computes the next left and right `samples`, at `sample_rate` hertz.
    pub(super) fn fill(&mut self, samples: &mut [[f32; 2]], sample_rate: u32) {
        let dt = (sample_rate as f32).recip();
        samples.fill([0.0; 2]);
        let mut add = |gains: Vec2, next_sample: &mut dyn FnMut() -> f32| {
            for pair in samples.iter_mut() {
                *pair =
                    (Vec2::from(*pair) + gains * self.volume * next_sample()).clamp(Vec2::NEG_ONE, Vec2::ONE).into();
            }
        };
        for impact in &mut self.impacts {
            add(ear_gains(self.listener, impact.position), &mut || impact.sound.next_sample(dt));
        }
        if let Some(voice) = &mut self.voice {
            // A voice has a direction, but stays as loud as it was recorded.
            let gains = ear_gains(self.listener, voice.position).normalize_or(Vec2::ZERO);
            add(gains, &mut || {
                voice.seconds += f64::from(dt);
                voice.recording.sample_at(voice.seconds)
            });
        }
        self.impacts.retain(|impact| !impact.sound.is_over());
    }
}

/// The gain in the left and the right ear of a sound at `position`: inverse distance, and equal-power panning.
fn ear_gains(listener: Rigid, position: Vec3) -> Vec2 {
    let offset = listener.inverse() * position;
    let distance = offset.length().max(NEAREST_METRES);
    let right_share = 0.5 + (MAX_PAN - 0.5) * offset.x / distance;
    Vec2::new(1.0 - right_share, right_share).map(f32::sqrt) / distance
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::SoundKind;

    /// The peak in each ear of half a second of sound, after which nothing may be left ringing.
    fn peaks(kind: SoundKind, position: Vec3, listener_yaw: f32) -> Vec2 {
        let mut mixer = SoundMixer { listener: Rigid::upright(Vec3::ZERO, listener_yaw), ..SoundMixer::default() };
        mixer.play(&SoundEvent { kind, position, strength: 1.0 });
        let mut samples = vec![[0.0; 2]; 24_000];
        mixer.fill(&mut samples, 48_000);
        assert!(mixer.impacts.is_empty());
        samples.into_iter().map(|pair| Vec2::from(pair).abs()).fold(Vec2::ZERO, Vec2::max)
    }

    #[test]
    fn a_sound_is_quiet_and_louder_when_near_and_in_the_nearer_ear() {
        for kind in [SoundKind::Footstep, SoundKind::Thud, SoundKind::Knock { mass: 0.5 }] {
            let right = peaks(kind, Vec3::X * 2.0, 0.0);
            assert!((0.02..0.2).contains(&right.y) && right.y > 3.0 * right.x, "{kind:?}: {right}");
            assert!(peaks(kind, Vec3::X * 2.0, std::f32::consts::PI).abs_diff_eq(Vec2::new(right.y, right.x), 1e-4));
            assert!(peaks(kind, Vec3::X * 8.0, 0.0).abs_diff_eq(right / 4.0, 1e-4));
        }
    }
}
