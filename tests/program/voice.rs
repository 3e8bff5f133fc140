//! Tests of lip sync in the program, from a file and through a real PulseAudio server.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::graphics::{Row, Sandbox, difference, tile, transcript};
use crate::screen::ChildGuard;
use crate::support::{inhabit, installed, refuses, root, succeeds};

/// Writes `speech.wav`, in which a speech synthesiser says the vowel "aa" `times` times.
fn write_speech(sandbox: &Sandbox, times: usize) {
    // To eSpeak, double brackets hold phonemes. The options choose a Spanish voice and a slow speed.
    let phonemes = format!("[[{}]]", vec!["'a"; times].join(" "));
    succeeds(
        Command::new("espeak-ng").args(["-v", "es+m4", "-s", "80", "-w"]).arg(sandbox.path("speech.wav")).arg(phonemes),
    );
}

#[test]
fn a_recording_opens_the_mouth_and_its_end_shuts_it() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["espeak-ng"])) else { return };
    write_speech(&sandbox, 1);
    sandbox.write("scene.toml", "voice.path = 'speech.wav'");
    sandbox.write("quiet.toml", "");
    // Each is a pair of pictures: one during the vowel, and one after the sound has ended.
    let [by_flag, by_scene, silent] = ["quiet.toml --voice speech.wav", "scene.toml", "quiet.toml"].map(|options| {
        let command = format!("render --camera face --size 200x200 --at 0.15,2 --out out.png --scene {options}");
        succeeds(sandbox.inhabit().args(command.split(' ')));
        [0, 1].map(|moment| tile(&sandbox.picture("out.png"), moment, 2))
    });
    assert!(by_flag == by_scene && by_flag[1] == silent[1]);
    assert!(difference(&by_flag[0], &silent[0]) > 0.001);
}

#[test]
fn a_file_that_is_not_sound_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("speech.mp3"), "ID3 and so on").unwrap();
    let mut solve = inhabit(folder.path());
    solve.arg("solve").arg(root().join("assets/demo.csv")).args(["--voice", "speech.mp3", "--out", "body.csv"]);
    let message = refuses(&mut solve);
    assert!(message.contains("speech.mp3") && message.contains("WAV"), "{message}");
}

/// The socket, in the sandbox, of the test's own PulseAudio server.
#[cfg(target_os = "linux")]
pub const SOUND_SOCKET: &str = "sound";

/// A command that runs `program` in the sandbox, where it can reach the test's own sound server but never the user's.
#[cfg(target_os = "linux")]
pub fn isolated(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(sandbox.path("")).env("PULSE_SERVER", format!("unix:{}", sandbox.path(SOUND_SOCKET).display()));
    for name in ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "PULSE_RUNTIME_PATH"] {
        command.env(name, sandbox.path(""));
    }
    command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// Starts a PulseAudio server whose only device is a null sink, so that its microphone hears whatever is played.
#[cfg(target_os = "linux")]
pub fn start_sound_server(sandbox: &Sandbox) -> ChildGuard {
    let socket = sandbox.path(SOUND_SOCKET);
    let socket_module = format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display());
    let mut command = isolated(sandbox, "pulseaudio");
    command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]);
    command.args(["-L", "module-null-sink", "-L", &socket_module]);
    let server = ChildGuard::spawn(command.stderr(Stdio::null()));
    let start = Instant::now();
    while !socket.exists() {
        assert!(start.elapsed() < Duration::from_secs(30), "PulseAudio did not start");
        std::thread::sleep(Duration::from_millis(20));
    }
    server
}

#[test]
#[cfg(target_os = "linux")]
fn the_microphone_is_heard_only_when_asked_for_and_its_absence_is_a_warning() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["espeak-ng", "pulseaudio", "paplay", "xvfb-run"])) else {
        return;
    };
    sandbox.write("scene.toml", "");
    // This records a take in desktop mode, and returns all that the program printed.
    let record = |take: &str, options: &str| {
        let mut program = isolated(&sandbox, "xvfb-run");
        program.args(["-a", env!("CARGO_BIN_EXE_inhabit"), "--desktop", "--scene", "scene.toml", "--record", take]);
        let output = program.args(options.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", transcript(&output));
        transcript(&output)
    };
    let widest_mouth = |take: &str| sandbox.rows(take).iter().map(|row| row.number("mouth_aa")).fold(0.0, f32::max);

    // There is no sound server yet.
    let printed = record("none.csv", "--microphone --seconds 0.2");
    assert!(widest_mouth("none.csv") == 0.0 && printed.contains("no microphone"), "{printed}");

    let _server = start_sound_server(&sandbox);
    write_speech(&sandbox, 100);
    let play_speech = || ChildGuard::spawn(isolated(&sandbox, "paplay").args(["--latency-msec=20", "speech.wav"]));
    let playing = play_speech();
    record("off.csv", "--seconds 1");
    assert_eq!(widest_mouth("off.csv"), 0.0);
    drop(playing);

    let _playing = play_speech();
    let printed = record("on.csv", "--microphone --seconds 4");
    let widest = widest_mouth("on.csv");
    assert!(widest > 0.6 && !printed.contains("microphone"), "{widest}: {printed}");
    assert!(!sandbox.path("on.wav").exists());

    // Recorded sound must be as long as its take, and must be loud wherever the take's mouth is open.
    record("kept.csv", "--record-audio --seconds 6");
    let mut wav = hound::WavReader::open(sandbox.path("kept.wav")).unwrap();
    let sample_rate = wav.spec().sample_rate as f32;
    let sound: Vec<f32> = wav.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect();
    let rows = sandbox.rows("kept.csv");
    let seconds_in = |row: &Row| row.number("time") - rows[0].number("time");
    assert!((sound.len() as f32 / sample_rate - seconds_in(rows.last().unwrap())).abs() < 0.07);
    let is_loud_near = |row: &Row| {
        let sample_at_row = (seconds_in(row) * sample_rate) as usize;
        let start = sample_at_row.saturating_sub((0.1 * sample_rate) as usize);
        let end = sample_at_row + (0.06 * sample_rate) as usize;
        sound.iter().take(end).skip(start).any(|sample| sample.abs() > 0.02)
    };
    let open_mouthed: Vec<_> = rows[1..].iter().filter(|row| row.number("mouth_aa") > 0.6).collect();
    assert!(!open_mouthed.is_empty() && open_mouthed.into_iter().all(is_loud_near));
}
