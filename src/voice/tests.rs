//! Tests lip sync from WAV file to vowel weights, mostly on speech from the espeak-ng synthesiser.

use std::io::Cursor;
use std::process::Command;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use super::*;

/// The sample rate of espeak-ng's output, in hertz.
const ESPEAK_RATE: u32 = 22_050;
const FRAME_SECONDS: f64 = 1.0 / 90.0;

// Indices into `VowelWeights`.
const AA: usize = 0;
const IH: usize = 1;
const OH: usize = 4;

/// Synthesises one vowel, and trims the silence around it. `voice` is espeak-ng's `language+variant`.
///
/// Returns `None` if espeak-ng is not installed, in which case the test is skipped.
fn synthesise(voice: &str, phoneme: &str) -> Option<Vec<f32>> {
    // Double brackets make espeak-ng read phonemes in place of words, and the apostrophe stresses the vowel.
    let text = format!("[['{phoneme}]]");
    let output = Command::new("espeak-ng").args(["--stdout", "-s", "100", "-v", voice, &text]).output();
    let file = crate::gpu::unless_skipped(output.map_err(|error| anyhow::anyhow!("espeak-ng: {error}")))?.stdout;
    let samples = WavReader::new(&file[..]).unwrap().into_samples::<i16>().map_while(Result::ok);
    let sound: Vec<f32> = samples.map(|sample| f32::from(sample) / 32768.0).collect();

    let peak = sound.iter().copied().fold(0.0, f32::max);
    let is_loud = |sample: &f32| *sample > 0.2 * peak;
    let start = sound.iter().position(is_loud).unwrap();
    let end = sound.iter().rposition(is_loud).unwrap();
    Some(sound[start..end].to_vec())
}

/// Encodes mono `sound` as a WAV file of the given format, with the same samples in every channel.
fn encode_wav(sound: &[f32], spec: WavSpec) -> Vec<u8> {
    let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    for &sample in sound {
        for _ in 0..spec.channels {
            match spec.sample_format {
                SampleFormat::Float => writer.write_sample(sample).unwrap(),
                SampleFormat::Int => writer.write_sample((sample * full_scale) as i32).unwrap(),
            }
        }
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// Encodes `sound` as a mono WAV file of floats, at espeak-ng's rate.
fn encode_float_wav(sound: &[f32]) -> Vec<u8> {
    let sample_format = SampleFormat::Float;
    encode_wav(sound, WavSpec { channels: 1, sample_rate: ESPEAK_RATE, bits_per_sample: 32, sample_format })
}

/// Converts `sound` from espeak-ng's rate to `sample_rate`, by linear interpolation.
fn resample(sound: &[f32], sample_rate: u32) -> Vec<f32> {
    let step = ESPEAK_RATE as f32 / sample_rate as f32;
    let last_position = (sound.len() - 1) as f32;
    let positions = (0..).map(|index| index as f32 * step).take_while(|&position| position < last_position);
    let interpolate = |position: f32| {
        let index = position as usize;
        sound[index] * (1.0 - position.fract()) + sound[index + 1] * position.fract()
    };
    positions.map(interpolate).collect()
}

/// Plays the first `seconds` of a WAV file through lip sync, and returns each frame's vowel weights.
fn lip_sync(file: &[u8], seconds: f64) -> Vec<VowelWeights> {
    let source = VoiceSource::Recording(Arc::new(Recording::parse(file).unwrap()));
    let settings = VoiceSettings { source, device: None, record: false, silence_db: VoiceSettings::DEFAULT_SILENCE_DB };
    let mut voice = Voice::offline(&settings);
    // The recording must start with the first frame, even though that frame's time is not zero.
    let frame = |index: u32| TrackingFrame { time: 100.0 + f64::from(index) * FRAME_SECONDS, ..Default::default() };
    let last_index = (seconds / FRAME_SECONDS) as u32;
    (0..=last_index).map(|index| voice.add_vowels(&frame(index)).vowels).collect()
}

/// The length in seconds of sound at espeak-ng's rate.
fn duration(sound: &[f32]) -> f64 {
    sound.len() as f64 / f64::from(ESPEAK_RATE)
}

/// How far the mouth is open, from 0 to 1.
fn mouth_opening(vowels: &VowelWeights) -> f32 {
    vowels.iter().sum()
}

/// The index of the vowel that outweighs all the others together, if there is one and it plainly opens the mouth.
fn dominant_vowel(vowels: &VowelWeights) -> Option<usize> {
    vowels.iter().position(|&weight| weight > 0.2 && 2.0 * weight > mouth_opening(vowels))
}

/// The seconds from `start` until the first frame, at or after `start`, that meets `condition`.
fn delay_until(frames: &[VowelWeights], start: f64, condition: impl Fn(&VowelWeights) -> bool) -> f64 {
    for (index, vowels) in frames.iter().enumerate() {
        let delay = index as f64 * FRAME_SECONDS - start;
        if delay >= 0.0 && condition(vowels) {
            return delay;
        }
    }
    panic!("no frame after {start} seconds meets the condition");
}

#[test]
fn voices_that_were_not_trained_on_give_the_right_shapes() {
    /// These first frames of each vowel are not scored, because the mouth is still opening.
    const SETTLING_FRAMES: usize = 4;
    // Each language has its phonemes for the five vowels. The network was trained on Spanish and English but not on the
    // other two, and on none of these variants of the voice.
    let languages = [("es", "a i u e o"), ("en-us", "A: i: u: E o:"), ("it", "a i u E O"), ("pl", "a i u E O")];
    let mut total_correct = 0;
    let mut total_scored = 0;
    for variant in ["m4", "m6", "m7", "f3", "f4", "f5", "klatt3"] {
        let mut correct = 0;
        let mut scored = 0;
        for (language, phonemes) in languages {
            for (vowel, phoneme) in phonemes.split(' ').enumerate() {
                let Some(sound) = synthesise(&format!("{language}+{variant}"), phoneme) else { return };
                let frames = &lip_sync(&encode_float_wav(&sound), duration(&sound))[SETTLING_FRAMES..];
                correct += frames.iter().filter(|vowels| dominant_vowel(vowels) == Some(vowel)).count();
                scored += frames.len();
            }
        }
        println!("{variant}: {correct} of {scored} frames");
        total_correct += correct;
        total_scored += scored;
    }
    println!("in all: {total_correct} of {total_scored} frames");
    assert!(total_correct * 100 >= total_scored * 80, "{total_correct} of {total_scored}");
}

#[test]
fn the_mouth_opens_changes_and_shuts_within_60_ms() {
    let Some(aa) = synthesise("es+m4", "a") else { return };
    let Some(ih) = synthesise("es+m4", "i") else { return };
    let ih_start = duration(&aa);
    let silence_start = ih_start + duration(&ih);
    let frames = lip_sync(&encode_float_wav(&[aa, ih].concat()), silence_start + 0.3);
    let delays = [
        delay_until(&frames, 0.0, |vowels| vowels[AA] > 0.5),
        delay_until(&frames, ih_start, |vowels| vowels[IH] > 0.5),
        delay_until(&frames, silence_start, |vowels| mouth_opening(vowels) < 0.2),
    ];
    println!("delays in seconds: {delays:.3?}");
    assert!(delays.iter().all(|&delay| delay < 0.06), "{delays:?}");
    assert_eq!(frames.last(), Some(&[0.0; 5]));
}

#[test]
fn silence_hiss_and_invalid_samples_leave_the_mouth_shut() {
    let mut random = fastrand::Rng::with_seed(1);
    let hiss: Vec<f32> = (0..ESPEAK_RATE).map(|_| 0.2 * (random.f32() - 0.5)).collect();
    for sound in [&[0.0; 9000][..], &hiss, &[f32::NAN; 9000], &[f32::MAX; 9000]] {
        let frames = lip_sync(&encode_float_wav(sound), 0.4);
        let widest = frames.iter().map(mouth_opening).max_by(f32::total_cmp).unwrap();
        assert!((0.0..0.15).contains(&widest), "{widest}");
    }
}

#[test]
fn any_sample_rate_bit_depth_and_number_of_channels_give_the_same_vowel() {
    let Some(oh) = synthesise("es+m4", "o") else { return };
    let formats = [(11_025, 16, 1), (44_100, 24, 2), (96_000, 32, 6), (22_050, 8, 1)];
    for (sample_rate, bits_per_sample, channels) in formats {
        let spec = WavSpec { channels, sample_rate, bits_per_sample, sample_format: SampleFormat::Int };
        let frames = lip_sync(&encode_wav(&resample(&oh, sample_rate), spec), 0.1);
        assert_eq!(dominant_vowel(frames.last().unwrap()), Some(OH), "{spec:?}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_played_as_far_as_it_goes() {
    // A file that is cut short can be played if it has at least one whole sample. Of these 40 samples the first must be
    // kept, so there is one playable cut for each byte of the other 39.
    let whole = encode_float_wav(&[0.5; 40]);
    let playable_cuts = (0..whole.len()).filter(|&length| Recording::parse(&whole[..length]).is_ok()).count();
    assert_eq!(playable_cuts, 39 * size_of::<f32>());

    let too_slow = WavSpec { channels: 1, sample_rate: 10, bits_per_sample: 16, sample_format: SampleFormat::Int };
    assert!(Recording::parse(&encode_wav(&[0.5], too_slow)).unwrap_err().to_string().contains("10 Hz"));
}
