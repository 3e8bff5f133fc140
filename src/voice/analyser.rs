//! From a moment of sound to five vowels: a mel spectrum, read by the small network of `tools/train_vowels.py`.

use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::math::smoothstep;

/// A few periods of the lowest voice, and no more, since half of it is delay.
pub const WINDOW_SECONDS: f32 = 0.032;
/// The bands span the first three formants, which even telephone sound has.
const SPAN_HERTZ: [f32; 2] = [100.0, 4000.0];
const BANDS: usize = 28;
const HIDDEN: usize = 48;
/// The five vowels, and noise.
const CLASSES: usize = 6;
/// The mouth is fully open this many decibels above silence.
const FULL_VOICE_DB: f32 = 20.0;

/// For each hidden unit and then each class, its weights followed by its bias.
static NETWORK: LazyLock<Vec<f32>> = LazyLock::new(|| {
    include_bytes!("../../assets/vowels.bin").as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
});

pub struct Analyser {
    silence_db: f32,
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    /// Where each of the spectrum's bins lies among the bands, with the first band's peak at 1.
    places: Vec<f32>,
    samples: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Analyser {
    pub fn new(rate: u32, silence_db: f32) -> Self {
        let length = (rate as f32 * WINDOW_SECONDS).round() as usize;
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        let mel = |hertz: f32| (hertz / 700.0).ln_1p();
        let [low, high] = SPAN_HERTZ.map(mel);
        let place =
            |bin: usize| (mel(bin as f32 * rate as f32 / length as f32) - low) / (high - low) * (BANDS + 1) as f32;
        // Scaled so that the bins' powers sum to the sound's mean square.
        let hann = |at: usize| (PI * at as f32 / length as f32).sin().powi(2) * (16.0_f32 / 3.0).sqrt() / length as f32;
        Self {
            silence_db,
            taper: (0..length).map(hann).collect(),
            places: (0..length / 2).map(place).take_while(|&place| place < (BANDS + 1) as f32).collect(),
            samples: fft.make_input_vec(),
            spectrum: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    pub fn window_length(&self) -> usize {
        self.taper.len()
    }

    /// Weights that sum to at most one. `window` has [`Self::window_length`] samples.
    pub fn vowels(&mut self, window: &[f32]) -> [f32; 5] {
        let bands = self.bands(window);
        let power: f32 = bands.iter().sum();
        let opening = smoothstep(0.0, FULL_VOICE_DB, 10.0 * power.log10() - self.silence_db);
        if !power.is_normal() || opening == 0.0 {
            return [0.0; 5];
        }
        let (first, second) = NETWORK.split_at(HIDDEN * (BANDS + 1));
        let hidden: [f32; HIDDEN] = layer(first, &bands.map(|band| (band / power + 1e-6).log10() / 2.0 + 1.5));
        let scores: [f32; CLASSES] = layer(second, &hidden.map(|unit| unit.max(0.0)));
        let best = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| (score - best).exp());
        std::array::from_fn(|vowel| opening * odds[vowel] / odds.iter().sum::<f32>())
    }

    /// The power in overlapping triangular bands.
    fn bands(&mut self, window: &[f32]) -> [f32; BANDS] {
        for ((sample, raw), taper) in self.samples.iter_mut().zip(window).zip(&self.taper) {
            *sample = raw * taper;
        }
        self.fft
            .process_with_scratch(&mut self.samples, &mut self.spectrum, &mut self.scratch)
            .expect("the transform made its own buffers");
        let mut padded = [0.0; BANDS + 2];
        for (&place, bin) in self.places.iter().zip(&self.spectrum).filter(|(place, _)| **place >= 0.0) {
            padded[place as usize] += bin.norm_sqr() * (1.0 - place.fract());
            padded[place as usize + 1] += bin.norm_sqr() * place.fract();
        }
        std::array::from_fn(|band| padded[band + 1])
    }
}

fn layer<const OUTPUTS: usize>(rows: &[f32], inputs: &[f32]) -> [f32; OUTPUTS] {
    std::array::from_fn(|output| {
        let row = &rows[output * (inputs.len() + 1)..];
        row[inputs.len()] + inputs.iter().zip(row).map(|(input, weight)| input * weight).sum::<f32>()
    })
}
