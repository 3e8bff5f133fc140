//! Lip sync in the program, from a file and through a real PulseAudio server.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::desk::Running;
use crate::graphics::{Bench, Row, difference, panel, transcript};
use crate::support::{inhabit, installed, refuses, root, succeeds};

/// Writes `speech.wav`, in which "aa" is said `times` times.
fn speak(bench: &Bench, times: usize) {
    let words = format!("[[{}]]", vec!["'a"; times].join(" "));
    succeeds(
        Command::new("espeak-ng").args(["-v", "es+m4", "-s", "80", "-w"]).arg(bench.path("speech.wav")).arg(words),
    );
}

#[test]
fn a_recording_opens_the_mouth_and_its_end_shuts_it() {
    let Some(bench) = Bench::new().filter(|_| installed(&["espeak-ng"])) else { return };
    speak(&bench, 1);
    bench.write("scene.toml", "voice.path = 'speech.wav'");
    bench.write("quiet.toml", "");
    let [by_flag, by_scene, silent] = ["quiet.toml --voice speech.wav", "scene.toml", "quiet.toml"].map(|options| {
        let command = format!("render --camera face --size 200x200 --at 0.15,2 --out out.png --scene {options}");
        succeeds(bench.inhabit().args(command.split(' ')));
        [0, 1].map(|moment| panel(&bench.picture("out.png"), moment, 2))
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

#[test]
#[cfg(target_os = "linux")]
fn the_microphone_is_heard_only_when_asked_for_and_its_absence_is_a_warning() {
    let Some(bench) = Bench::new().filter(|_| installed(&["espeak-ng", "pulseaudio", "paplay", "xvfb-run"])) else {
        return;
    };
    // Everything here talks to the test's own server, and never to the user's.
    let socket = bench.path("sound");
    let private = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(bench.path("")).env("PULSE_SERVER", format!("unix:{}", socket.display()));
        command.envs(
            ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "PULSE_RUNTIME_PATH"]
                .map(|name| (name, bench.path(""))),
        );
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    };
    bench.write("scene.toml", "");
    let widest = |take: &str, options: &str| {
        let mut program = private("xvfb-run");
        program.args(["-a", env!("CARGO_BIN_EXE_inhabit"), "--desktop", "--scene", "scene.toml", "--record", take]);
        let output = program.args(options.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", transcript(&output));
        (bench.rows(take).iter().map(|row| row.number("mouth_aa")).fold(0.0, f32::max), transcript(&output))
    };
    let (open, said) = widest("none.csv", "--microphone --seconds 0.2");
    assert!(open == 0.0 && said.contains("no microphone"), "{said}");

    let listen = format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display());
    let mut server = private("pulseaudio");
    server.args([
        "-n",
        "--daemonize=no",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        "-L",
        "module-null-sink",
        "-L",
        &listen,
    ]);
    let _server = Running(server.stderr(Stdio::null()).spawn().unwrap());
    let start = Instant::now();
    while !socket.exists() {
        assert!(start.elapsed() < Duration::from_secs(30), "PulseAudio did not start");
        std::thread::sleep(Duration::from_millis(20));
    }
    speak(&bench, 100);
    let play = || Running(private("paplay").args(["--latency-msec=20", "speech.wav"]).spawn().unwrap());
    let playing = play();
    assert_eq!(widest("off.csv", "--seconds 1").0, 0.0);
    drop(playing);
    let _playing = play();
    let (open, said) = widest("on.csv", "--microphone --seconds 4");
    assert!(open > 0.6 && !said.contains("microphone"), "{open}: {said}");
    assert!(!bench.path("on.wav").exists());

    // The sound is in step if it is loud where the take's mouth is open.
    widest("kept.csv", "--record-audio --seconds 6");
    let mut wav = hound::WavReader::open(bench.path("kept.wav")).unwrap();
    let (rate, rows) = (wav.spec().sample_rate as f32, bench.rows("kept.csv"));
    let sound: Vec<f32> = wav.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect();
    let seconds = |row: &Row| row.number("time") - rows[0].number("time");
    assert!((sound.len() as f32 / rate - seconds(rows.last().unwrap())).abs() < 0.07);
    let loud = |row: &Row| {
        let end = (seconds(row) * rate) as usize;
        sound
            .iter()
            .take(end + (0.06 * rate) as usize)
            .skip(end.saturating_sub((0.1 * rate) as usize))
            .any(|sample| sample.abs() > 0.02)
    };
    let open: Vec<_> = rows[1..].iter().filter(|row| row.number("mouth_aa") > 0.6).collect();
    assert!(!open.is_empty() && open.into_iter().all(loud));
}
