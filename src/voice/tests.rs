//! Lip sync on speech from espeak-ng.

use std::io::Cursor;
use std::process::Command;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use super::*;

const ESPEAK_RATE: u32 = 22_050;
const FRAME_SECONDS: f64 = 1.0 / 90.0;

/// One vowel, without the silence around it. `None`, and the test is skipped, without espeak-ng.
fn say(voice: &str, phoneme: &str) -> Option<Vec<f32>> {
    let output =
        Command::new("espeak-ng").args(["--stdout", "-s", "100", "-v", voice, &format!("[['{phoneme}]]")]).output();
    let file = crate::gpu::unless_skipped(output.map_err(|error| anyhow::anyhow!("espeak-ng: {error}")))?.stdout;
    let samples = WavReader::new(&file[..]).unwrap().into_samples::<i16>().map_while(Result::ok);
    let sound: Vec<f32> = samples.map(|sample| f32::from(sample) / 32768.0).collect();
    let peak = sound.iter().copied().fold(0.0, f32::max);
    let loud = |sample: &f32| *sample > 0.2 * peak;
    Some(sound[sound.iter().position(loud).unwrap()..sound.iter().rposition(loud).unwrap()].to_vec())
}

fn wav(sound: &[f32], spec: WavSpec) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    for &sample in sound.iter().flat_map(|sample| std::iter::repeat_n(sample, spec.channels.into())) {
        match spec.sample_format {
            SampleFormat::Float => writer.write_sample(sample),
            SampleFormat::Int => writer.write_sample((sample * 2_f32.powi(i32::from(spec.bits_per_sample) - 1)) as i32),
        }
        .unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

fn floats(sound: &[f32]) -> Vec<u8> {
    let sample_format = SampleFormat::Float;
    wav(sound, WavSpec { channels: 1, sample_rate: ESPEAK_RATE, bits_per_sample: 32, sample_format })
}

/// Each frame's vowels, for `seconds`.
fn lips(file: &[u8], seconds: f64) -> Vec<[f32; 5]> {
    let source = VoiceSource::Recording(Arc::new(Recording::parse(file).unwrap()));
    let mut voice =
        Voice::recorded(&VoiceSettings { source, record: false, silence_db: VoiceSettings::USUAL_SILENCE_DB });
    let frame = |index: u32| TrackingFrame { time: 100.0 + f64::from(index) * FRAME_SECONDS, ..Default::default() };
    (0..=(seconds / FRAME_SECONDS) as u32).map(|index| voice.dub(&frame(index)).vowels).collect()
}

fn seconds(sound: &[f32]) -> f64 {
    sound.len() as f64 / f64::from(ESPEAK_RATE)
}

/// The vowel that outweighs all the others together, if the mouth is plainly open.
fn shape(vowels: &[f32; 5]) -> Option<usize> {
    vowels.iter().position(|&weight| weight > 0.2 && 2.0 * weight > vowels.iter().sum())
}

#[test]
fn voices_that_were_not_trained_on_give_the_right_shapes() {
    // Of these languages only Spanish and English were trained on, and none of the variants.
    let languages = [("es", "a i u e o"), ("en-us", "A: i: u: E o:"), ("it", "a i u E O"), ("pl", "a i u E O")];
    let (mut right, mut all) = (0, 0);
    for variant in ["m4", "m6", "m7", "f3", "f4", "f5", "klatt3"] {
        let before = (right, all);
        for (language, phonemes) in languages {
            for (vowel, phoneme) in phonemes.split(' ').enumerate() {
                let Some(sound) = say(&format!("{language}+{variant}"), phoneme) else { return };
                let frames = &lips(&floats(&sound), seconds(&sound))[4..];
                right += frames.iter().filter(|vowels| shape(vowels) == Some(vowel)).count();
                all += frames.len();
            }
        }
        println!("{variant}: {} of {} frames", right - before.0, all - before.1);
    }
    println!("in all: {right} of {all} frames");
    assert!(right * 100 >= all * 80, "{right} of {all}");
}

#[test]
fn the_mouth_opens_changes_and_shuts_within_60_ms() {
    let Some((aa, ih)) = say("es+m4", "a").zip(say("es+m4", "i")) else { return };
    let frames = lips(&floats(&[&aa[..], &ih].concat()), seconds(&aa) + seconds(&ih) + 0.3);
    let delay = |from: f64, wanted: &dyn Fn(&[f32; 5]) -> bool| {
        let times = (0..).map(|index| f64::from(index) * FRAME_SECONDS - from);
        times.zip(&frames).find(|&(time, vowels)| time >= 0.0 && wanted(vowels)).unwrap().0
    };
    let delays = [
        delay(0.0, &|vowels| vowels[0] > 0.5),
        delay(seconds(&aa), &|vowels| vowels[1] > 0.5),
        delay(seconds(&aa) + seconds(&ih), &|vowels| vowels.iter().sum::<f32>() < 0.2),
    ];
    println!("delays in seconds: {delays:.3?}");
    assert!(delays.iter().all(|&delay| delay < 0.06), "{delays:?}");
    assert_eq!(frames.last(), Some(&[0.0; 5]));
}

#[test]
fn silence_hiss_and_nonsense_leave_the_mouth_shut() {
    let mut random = fastrand::Rng::with_seed(1);
    let hiss: Vec<f32> = (0..ESPEAK_RATE).map(|_| 0.2 * (random.f32() - 0.5)).collect();
    for sound in [&[0.0; 9000][..], &hiss, &[f32::NAN; 9000], &[f32::MAX; 9000]] {
        let widest = lips(&floats(sound), 0.4).iter().map(|vowels| vowels.iter().sum()).max_by(f32::total_cmp);
        assert!(widest.is_some_and(|widest: f32| (0.0..0.15).contains(&widest)), "{widest:?}");
    }
}

#[test]
fn any_rate_depth_and_number_of_channels_sound_alike() {
    let Some(oh) = say("es+m4", "o") else { return };
    for (sample_rate, bits_per_sample, channels) in [(11_025, 16, 1), (44_100, 24, 2), (96_000, 32, 6), (22_050, 8, 1)]
    {
        let step = ESPEAK_RATE as f32 / sample_rate as f32;
        let places = (0..).map(|index| index as f32 * step).take_while(|&at| at < (oh.len() - 1) as f32);
        let sound: Vec<f32> =
            places.map(|at| oh[at as usize] * (1.0 - at.fract()) + oh[at as usize + 1] * at.fract()).collect();
        let spec = WavSpec { channels, sample_rate, bits_per_sample, sample_format: SampleFormat::Int };
        assert_eq!(shape(lips(&wav(&sound, spec), 0.1).last().unwrap()), Some(4), "{spec:?}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_played_as_far_as_it_goes() {
    let whole = floats(&[0.5; 40]);
    let playable = (0..whole.len()).filter(|&length| Recording::parse(&whole[..length]).is_ok()).count();
    assert_eq!(playable, 39 * size_of::<f32>());
    let slow = WavSpec { channels: 1, sample_rate: 10, bits_per_sample: 16, sample_format: SampleFormat::Int };
    assert!(Recording::parse(&wav(&[0.5], slow)).unwrap_err().to_string().contains("10 Hz"));
}
