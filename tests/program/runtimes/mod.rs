//! Tests of the program against the scripted OpenXR runtime in `tests/runtime`, under both validation layers.
//!
//! A test writes a [`Script`]: steps that each hold the world still for some frames, at ten frames to the second. It
//! then reads the runtime's journal, the take that the program recorded, and pictures of the eyes.

mod controllers;
mod display;
mod doctor;
mod hands;
mod life_cycle;
mod profiles;
#[cfg(target_os = "linux")]
mod slow_services;
mod trackers;

use std::fs::File;
use std::process::Command;

use inhabit::glam::{Quat, Vec3};
use inhabit::{Simulation, TakeReader};
use scripted_runtime::{JournalEntry, Pose, Profile, SCRIPT_VARIABLE, Script, Step, Until, World};

use crate::graphics::{
    Row, Sandbox, assert_both_validation_layers_were_silent, assert_no_validation_errors,
    enable_both_validation_layers, enable_vulkan_validation,
};
use crate::motion::{RIGHT, scene};
use crate::screen::{ChildGuard, wait_for};

/// A scene with a ball on a post. The right controller can grab it from [`at_ball`].
const BALL: &str = "
objects = [
    { shape = 'box', size = [0.08, 1, 0.08], position = [0.2, 0.5, -0.35] },
    { name = 'ball', shape = 'sphere', size = [0.14, 0.14, 0.14], position = [0.2, 1.07, -0.35], dynamic = true },
]
";

/// The right grip beside the ball, or `raised` by some metres from there.
fn at_ball(raised: f32) -> Option<Pose> {
    Some(Pose::new(Vec3::new(0.33, 1.07 + raised, -0.33), Quat::from_rotation_x(1.0)))
}

/// A step that lasts for `ticks`, in the default world as `change` leaves it.
pub fn step(ticks: u32, change: impl FnOnce(&mut World)) -> Step {
    step_until(Until::Ticks(ticks), change)
}

pub fn step_until(until: Until, change: impl FnOnce(&mut World)) -> Step {
    let mut world = World::default();
    change(&mut world);
    Step { until, world, shot: None }
}

/// A step in which the wearer stands still.
pub fn standing(ticks: u32) -> Step {
    step(ticks, |_| {})
}

/// `step`, with its last frame saved as the picture `name`.
fn shot(name: &str, step: Step) -> Step {
    Step { shot: Some(name.into()), ..step }
}

pub fn script(profile: Profile, steps: impl IntoIterator<Item = Step>) -> Script {
    Script { profile, steps: steps.into_iter().collect(), ..Script::default() }
}

/// Sets one input of a hand, by its path below `input/`.
pub fn press(world: &mut World, side: usize, input: &str, value: f32) {
    world.hands[side].inputs.insert(input.into(), value);
}

/// Three steps in which the right hand goes to the ball, sets `input` to 1, and rises by 30 cm.
fn lift_ball(input: &str) -> [Step; 3] {
    [(0.0, 0.0), (0.0, 1.0), (0.3, 1.0)].map(|(raised, value)| {
        step(6, |world| {
            world.hands[RIGHT].grip = at_ball(raised);
            press(world, RIGHT, input, value);
        })
    })
}

/// A command that runs the program in `sandbox` on the scripted runtime. If Debian 13's validation layers are not
/// available, skips the test and returns `None`.
pub fn command(sandbox: &Sandbox, script: &Script) -> Option<Command> {
    let library = std::env::current_exe().unwrap().with_file_name("libscripted_runtime.so");
    let manifest = serde_json::json!({ "file_format_version": "1.0.0", "runtime": { "library_path": library } });
    sandbox.write("runtime.json", manifest.to_string());
    sandbox.write("script.json", serde_json::to_string(script).unwrap());
    let mut command = sandbox.in_headset("--without-monado")?;
    command.env("XR_RUNTIME_JSON", sandbox.path("runtime.json")).env(SCRIPT_VARIABLE, sandbox.path("script.json"));
    command.env("HOME", sandbox.path("")).env("XDG_CACHE_HOME", dirs::cache_dir().unwrap());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    if is_known_to_openxr_layer(script) {
        enable_both_validation_layers(&mut command);
    } else {
        enable_vulkan_validation(&mut command);
    }
    Some(command)
}

/// Whether OpenXR's validation layer can check a run of `script`. Debian 13's predates `XR_META_body_tracking_full_body`,
/// and refuses the spaces of `XR_MNDX_xdev_space`, which is not in the registry.
fn is_known_to_openxr_layer(script: &Script) -> bool {
    let lists_devices = script.profile == Profile::WiVRn;
    script.steps.iter().all(|step| step.world.body.is_empty() && (step.world.trackers.is_empty() || !lists_devices))
}

/// Starts `command` on the scene `scene_text`, recording `live.csv`, with all that it prints going to the file `log`.
pub fn start(sandbox: &Sandbox, command: &mut Command, scene_text: &str) -> ChildGuard {
    sandbox.write("scene.toml", scene_text);
    let _ = std::fs::remove_file(sandbox.path("live.csv"));
    let log = File::create(sandbox.path("log")).unwrap();
    command.args(["--scene", "scene.toml", "--record", "live.csv"]);
    ChildGuard::spawn(command.stdout(log.try_clone().unwrap()).stderr(log))
}

/// Plays `script` to its end, with no window. Returns `None` if the test is skipped.
#[track_caller]
pub fn play(sandbox: &Sandbox, script: &Script, scene_text: &str) -> Option<Outcome> {
    let program = start(sandbox, command(sandbox, script)?.arg("--vr"), scene_text);
    Some(Outcome::wait(sandbox, program, 0))
}

/// What the runtime has noted so far.
fn journal(sandbox: &Sandbox) -> Vec<JournalEntry> {
    let text = sandbox.read("journal.jsonl");
    let whole_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole_lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One frame that the program ended.
#[derive(Clone, Copy, Debug)]
struct EndedFrame {
    step: usize,
    /// The width of each eye's picture, or 0 if there was none.
    width: u32,
    has_depth: bool,
}

fn ended_frames(journal: &[JournalEntry]) -> Vec<EndedFrame> {
    let frame = |entry: &JournalEntry| match *entry {
        JournalEntry::Frame { step, width, has_depth } => Some(EndedFrame { step, width, has_depth }),
        _ => None,
    };
    journal.iter().filter_map(frame).collect()
}

/// All that a run left behind. If the run stayed in the headset, each of `frames` goes with one of `rows`.
pub struct Outcome {
    pub printed: String,
    pub journal: Vec<JournalEntry>,
    frames: Vec<EndedFrame>,
    pub rows: Vec<Row>,
    take: Vec<inhabit::TrackingFrame>,
    scene_text: String,
}

impl Outcome {
    /// Waits for `program`. Asserts that it exits with `status`, and that neither the runtime nor a validation layer saw
    /// it break a rule.
    #[track_caller]
    pub fn wait(sandbox: &Sandbox, mut program: ChildGuard, status: i32) -> Self {
        let exit = wait_for("the program to end", || program.child.try_wait().unwrap());
        let printed = sandbox.read("log");
        let journal = journal(sandbox);
        let violations: Vec<_> = journal.iter().filter(|entry| matches!(entry, JournalEntry::Violation(_))).collect();
        assert!(violations.is_empty(), "{violations:?}\n{printed}");
        assert_eq!(exit.code(), Some(status), "{printed}");
        if is_known_to_openxr_layer(&serde_json::from_str(&sandbox.read("script.json")).unwrap()) {
            assert_both_validation_layers_were_silent(&printed);
        }
        assert_no_validation_errors(&printed);
        Self {
            frames: ended_frames(&journal),
            rows: sandbox.rows("live.csv"),
            take: TakeReader::open(&sandbox.path("live.csv")).unwrap().map(Result::unwrap).collect(),
            scene_text: sandbox.read("scene.toml"),
            printed,
            journal,
        }
    }

    /// The index of the last frame of `step`. By then the program has heard of all that the step changed.
    #[track_caller]
    fn end_of(&self, step: usize) -> usize {
        self.frames.iter().rposition(|frame| frame.step == step).unwrap()
    }

    #[track_caller]
    fn frame(&self, step: usize) -> EndedFrame {
        self.frames[self.end_of(step)]
    }

    #[track_caller]
    pub fn row(&self, step: usize) -> &Row {
        assert_eq!(self.rows.len(), self.frames.len());
        &self.rows[self.end_of(step)]
    }

    /// The simulation at the end of `step`, which the take reproduces.
    #[track_caller]
    pub fn simulation(&self, step: usize) -> Simulation {
        let mut simulation = Simulation::new(&scene(&self.scene_text));
        for frame in &self.take[..=self.end_of(step)] {
            simulation.step(frame);
        }
        simulation
    }

    /// Whether the ball of [`BALL`] is well above its post at the end of `step`.
    fn is_ball_lifted(&self, step: usize) -> bool {
        self.simulation(step).object("ball").unwrap().position.y > 1.25
    }

    /// How many times the program printed `words`.
    pub fn count(&self, words: &str) -> usize {
        self.printed.matches(words).count()
    }
}
