//! Estimates the five vowel weights from one short window of sound.
//!
//! The window is reduced to a mel spectrum: its power in bands that are spaced as the ear hears pitch. The total power
//! says how far the mouth opens. The spectrum's shape goes to a small neural network, which says which vowel it is.
//!
//! `tools/train_vowels.py` trains the network, and must compute the spectrum and the network's inputs in the same way.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::VowelWeights;
use crate::math::smoothstep;

/// The length of the window. It holds a few periods of the lowest voice. It is kept that short because the lips lag the
/// sound by half a window.
const WINDOW_SECONDS: f32 = 0.032;
/// The frequencies that the bands cover. They include the first three formants (the resonances that tell vowels apart),
/// and are present even in sound of telephone quality.
const SPAN_HERTZ: Range<f32> = 100.0..4000.0;
/// The number of mel bands, each of which is one input of the network.
const BANDS: usize = 28;
/// The number of units in the network's one hidden layer.
const HIDDEN: usize = 48;
/// The number of the network's outputs: the five vowels, and then noise.
const CLASSES: usize = 6;
/// The mouth is fully open at this many decibels above the level of silence.
const FULLY_OPEN_DB: f32 = 20.0;

/// The network's parameters: a row for each hidden unit, and then a row for each class. A row holds one weight for each
/// of the layer's inputs, followed by a bias.
static NETWORK: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let (floats, _remainder) = include_bytes!("../../assets/vowels.bin").as_chunks();
    floats.iter().copied().map(f32::from_le_bytes).collect()
});

/// Analyses windows of sound at one sample rate. It remembers nothing from one window to the next.
pub struct VowelAnalyser {
    /// The level below which the mouth is shut, in decibels relative to full scale.
    silence_db: f32,
    fft: Arc<dyn RealToComplex<f32>>,
    /// The factor that each sample is multiplied by before the FFT.
    hann_window: Vec<f32>,
    /// The [`band_position`] of each FFT bin, from the first bin to the last one below the top of [`SPAN_HERTZ`].
    bin_positions: Vec<f32>,
    fft_input: Vec<f32>,
    fft_output: Vec<Complex32>,
    fft_scratch: Vec<Complex32>,
}

impl VowelAnalyser {
    /// Prepares for sound of `sample_rate` hertz.
    pub fn new(sample_rate: u32, silence_db: f32) -> Self {
        let length = (sample_rate as f32 * WINDOW_SECONDS).round() as usize;
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        let bin_positions = (0..length / 2)
            .map(|bin| band_position(bin as f32 * sample_rate as f32 / length as f32))
            .take_while(|&position| position < (BANDS + 1) as f32)
            .collect();
        Self {
            silence_db,
            hann_window: (0..length).map(|index| scaled_hann(index, length)).collect(),
            bin_positions,
            fft_input: fft.make_input_vec(),
            fft_output: fft.make_output_vec(),
            fft_scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    /// The number of samples that [`Self::analyse`] takes.
    pub fn window_length(&self) -> usize {
        self.hann_window.len()
    }

    /// Returns the vowel weights of `window`. They sum to at most 1, and to less if the sound is quiet or is noise.
    pub fn analyse(&mut self, window: &[f32]) -> VowelWeights {
        let band_powers = self.mel_spectrum(window);
        let total_power: f32 = band_powers.iter().sum();
        let level_db = 10.0 * total_power.log10();
        let mouth_opening = smoothstep(0.0, FULLY_OPEN_DB, level_db - self.silence_db);
        // A power of zero, infinity or NaN cannot be divided by.
        if !total_power.is_normal() || mouth_opening == 0.0 {
            return [0.0; 5];
        }
        let scores = class_scores(&band_powers.map(|power| network_input(power / total_power)));

        // A softmax turns the scores into probabilities. The highest score is subtracted so that `exp` cannot overflow.
        let highest = scores.into_iter().fold(f32::MIN, f32::max);
        let exponentials = scores.map(|score| (score - highest).exp());
        let sum: f32 = exponentials.iter().sum();
        // The last class, noise, is in the sum but not in the result, so noise closes the mouth.
        std::array::from_fn(|vowel| mouth_opening * exponentials[vowel] / sum)
    }

    /// Returns the power of `window` in each band. The bands are overlapping triangular filters on the mel scale.
    fn mel_spectrum(&mut self, window: &[f32]) -> [f32; BANDS] {
        for ((input, sample), factor) in self.fft_input.iter_mut().zip(window).zip(&self.hann_window) {
            *input = sample * factor;
        }
        self.fft
            .process_with_scratch(&mut self.fft_input, &mut self.fft_output, &mut self.fft_scratch)
            .expect("the transform made its own buffers");

        // Each bin's power is shared between the two bands whose peaks it lies between. An extra element at each end
        // takes the shares that fall outside the first and last bands.
        let mut padded = [0.0; BANDS + 2];
        for (&position, bin) in self.bin_positions.iter().zip(&self.fft_output) {
            // A bin with a negative position is below `SPAN_HERTZ`.
            if position >= 0.0 {
                let lower = position as usize;
                padded[lower] += bin.norm_sqr() * (1.0 - position.fract());
                padded[lower + 1] += bin.norm_sqr() * position.fract();
            }
        }
        std::array::from_fn(|band| padded[band + 1])
    }
}

/// One element of a Hann window, scaled so that the FFT bins' powers sum to the sound's mean square.
fn scaled_hann(index: usize, length: usize) -> f32 {
    // A Hann window keeps 3/8 of the power, and a real FFT returns only half of the spectrum, which leaves 3/16.
    let gain = (16.0_f32 / 3.0).sqrt();
    (PI * index as f32 / length as f32).sin().powi(2) * gain / length as f32
}

/// Places a frequency among the bands. The result is 0 and `BANDS + 1` at the two ends of [`SPAN_HERTZ`], and the bands
/// have their peaks at the whole numbers between.
fn band_position(hertz: f32) -> f32 {
    let low = mel(SPAN_HERTZ.start);
    let high = mel(SPAN_HERTZ.end);
    (mel(hertz) - low) / (high - low) * (BANDS + 1) as f32
}

/// The mel scale, without its usual constant factor, which cancels out in [`band_position`].
fn mel(hertz: f32) -> f32 {
    (hertz / 700.0).ln_1p()
}

/// Maps a band's fraction of the total power logarithmically onto the range -1.5 to 1.5, as in training.
fn network_input(power_fraction: f32) -> f32 {
    // The floor keeps the logarithm between -6 and 0.
    const FLOOR: f32 = 1e-6;
    (power_fraction + FLOOR).log10() / 2.0 + 1.5
}

/// Runs the network, which is two fully connected layers with a ReLU between them, and returns each class's score.
fn class_scores(inputs: &[f32; BANDS]) -> [f32; CLASSES] {
    let (hidden_rows, class_rows) = NETWORK.split_at(HIDDEN * (BANDS + 1));
    let hidden: [f32; HIDDEN] = dense_layer(hidden_rows, inputs);
    dense_layer(class_rows, &hidden.map(|unit| unit.max(0.0)))
}

/// Evaluates a fully connected layer. `rows` has a row for each output: a weight for each input, and then a bias.
fn dense_layer<const OUTPUTS: usize>(rows: &[f32], inputs: &[f32]) -> [f32; OUTPUTS] {
    let row_length = inputs.len() + 1;
    std::array::from_fn(|output| {
        let row = &rows[output * row_length..];
        let bias = row[inputs.len()];
        let weighted_sum: f32 = inputs.iter().zip(row).map(|(input, weight)| input * weight).sum();
        bias + weighted_sum
    })
}
