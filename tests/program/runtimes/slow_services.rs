//! The headset must keep getting frames while a file, a name lookup, the sound server or the window does not answer.
//!
//! Nothing here is timed. Each test blocks a service for good, waits until the program is stuck on it, and then counts
//! frames. Most do that with a named pipe in the place of a file that the service reads.

use std::fs::File;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;
use std::thread::JoinHandle;

use inhabit::glam::{Quat, Vec2, Vec3};
use scripted_runtime::{Pose, Profile, Script, Step, Until};

use super::{Outcome, command, ended_frames, journal, press, script, standing, start, step, step_until};
use crate::graphics::Sandbox;
use crate::menu::{AVATARS_TAB, RECORD, tracking_position};
use crate::motion::{LEFT, RIGHT};
use crate::screen::{ChildGuard, VirtualScreen, wait_for};
use crate::stream::free_port;
use crate::support::succeeds;

/// A scene that opens no service.
const SILENT: &str = "sound.volume = 0\n";

/// A file whose first reader waits until this value is dropped.
struct BlockingFile {
    path: PathBuf,
    /// Opening a pipe for writing waits for a reader, so this thread ends when there is one.
    writer: JoinHandle<File>,
}

impl BlockingFile {
    fn create(path: PathBuf) -> Self {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        succeeds(Command::new("mkfifo").arg(&path));
        let pipe = path.clone();
        Self { path, writer: std::thread::spawn(move || File::options().write(true).open(pipe).unwrap()) }
    }

    fn has_reader(&self) -> bool {
        self.writer.is_finished()
    }
}

impl Drop for BlockingFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// A script that plays `steps`, and then stands still until [`finish`].
fn lasting_script(steps: impl IntoIterator<Item = Step>) -> Script {
    let last = step_until(Until::File("quit".into()), |_| {});
    script(Profile::MetaLink, [standing(5)].into_iter().chain(steps).chain([last]))
}

#[track_caller]
fn assert_frames_keep_arriving(sandbox: &Sandbox) {
    const FRAMES: usize = 30;

    let count = || ended_frames(&journal(sandbox)).iter().filter(|frame| frame.width > 0).count();
    let before = count();
    wait_for("more frames in the headset", || (count() >= before + FRAMES).then_some(()));
}

/// Waits until the program is stuck on `file`, asserts that frames go on, and lets the program have the file's end.
#[track_caller]
fn assert_frames_pass(sandbox: &Sandbox, file: BlockingFile) {
    wait_for("the program to open the pipe", || file.has_reader().then_some(()));
    assert_frames_keep_arriving(sandbox);
}

#[track_caller]
fn finish(sandbox: &Sandbox, program: ChildGuard) {
    sandbox.write("quit", "");
    Outcome::wait(sandbox, program, 0);
}

/// Runs a silent scene, and then saves it as `new_scene`, which must make the program read the file that the
/// environment variable `variable` names.
#[track_caller]
fn assert_frames_pass_after_reload(variable: &str, new_scene: &str) {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut command) = command(&sandbox, &lasting_script([])) else { return };
    let _sound_server = UnixListener::bind(sandbox.path("sound")).unwrap();
    let file = BlockingFile::create(sandbox.path("pipe"));
    command.env("PULSE_SERVER", format!("unix:{}", sandbox.path("sound").display())).env(variable, &file.path);
    let program = start(&sandbox, command.arg("--vr"), SILENT);
    assert_frames_keep_arriving(&sandbox);
    assert!(!file.has_reader());
    sandbox.write("scene.toml", new_scene);
    assert_frames_pass(&sandbox, file);
    finish(&sandbox, program);
}

#[test]
fn opening_the_microphone() {
    // A client reads its cookie in the middle of greeting the sound server.
    assert_frames_pass_after_reload("PULSE_COOKIE", &format!("{SILENT}voice.microphone = true"));
}

#[test]
fn opening_the_speaker() {
    assert_frames_pass_after_reload("PULSE_COOKIE", "sound.volume = 0.5");
}

#[test]
fn looking_up_a_host() {
    // The C library reads `host.conf` in its first lookup of a name.
    assert_frames_pass_after_reload("RESOLV_HOST_CONF", &format!("{SILENT}stream.vmc = 'localhost:{}'", free_port()));
}

/// Opens the menu and clicks at `point` on it, which must make the program look for one of the user's folders.
#[track_caller]
fn assert_frames_pass_after_click(point: Vec2) {
    const RIGHT_HAND: Vec3 = Vec3::new(0.2, 1.2, -0.3);

    let Some(sandbox) = Sandbox::new() else { return };
    let aim = Quat::from_rotation_arc(Vec3::NEG_Z, (tracking_position(point) - RIGHT_HAND).normalize());
    let pointing = |trigger| {
        step(3, |world| {
            world.hands[RIGHT].grip = Some(Pose::new(RIGHT_HAND, aim));
            press(world, RIGHT, "trigger/value", trigger);
        })
    };
    let steps = [
        step_until(Until::File("click".into()), |_| {}),
        step(3, |world| press(world, LEFT, "menu/click", 1.0)),
        pointing(0.0),
        pointing(1.0),
        pointing(0.0),
    ];
    let Some(mut command) = command(&sandbox, &lasting_script(steps)) else { return };
    sandbox.write("scene.toml", SILENT);
    let mut program = ChildGuard::spawn(command.args(["--vr", "--scene", "scene.toml"]));
    assert_frames_keep_arriving(&sandbox);
    let file = BlockingFile::create(sandbox.path("config/user-dirs.dirs"));
    sandbox.write("click", "");
    assert_frames_pass(&sandbox, file);
    sandbox.write("quit", "");
    assert!(wait_for("the program to end", || program.child.try_wait().unwrap()).success());
}

#[test]
fn starting_a_take() {
    assert_frames_pass_after_click(RECORD);
}

#[test]
fn listing_a_folder() {
    assert_frames_pass_after_click(AVATARS_TAB);
}

#[test]
fn remembering_a_toggle_while_another_copy_holds_the_file() {
    let Some(sandbox) = Sandbox::new() else { return };
    crate::expressions::write_doll_with_expression(&sandbox.path("doll.vrm"), "Blush");
    let Some(mut command) = command(&sandbox, &lasting_script(crate::expressions::choose_first_toggle())) else {
        return;
    };
    std::fs::create_dir_all(sandbox.path("config/inhabit")).unwrap();
    sandbox.write("config/inhabit/toggles.lock", "held");
    let lock = File::open(sandbox.path("config/inhabit/toggles.lock")).unwrap();
    lock.lock().unwrap();
    let program = start(&sandbox, command.arg("--vr"), "avatar.path = 'doll.vrm'");
    // The program truncates the lock's file just before it waits for the lock.
    let is_opened = || lock.metadata().unwrap().len() == 0;
    wait_for("the program to wait for the lock", || is_opened().then_some(()));
    assert_frames_keep_arriving(&sandbox);
    assert!(!sandbox.path("config/inhabit/toggles.toml").exists());
    drop(lock);
    finish(&sandbox, program);
    assert!(sandbox.read("config/inhabit/toggles.toml").contains("Blush"));
}

#[test]
fn a_frozen_window() {
    let Some(screen) = VirtualScreen::new((800, 600)) else { return };
    let sandbox = &screen.sandbox;
    let Some(mut command) = command(sandbox, &lasting_script([])) else { return };
    let program = start(sandbox, command.arg("--vr").envs(screen.display()), SILENT);
    screen.wait_for_picture("the window", |picture| picture.get_pixel(400, 300).0 != [0; 3]);
    screen.signal_server("STOP");
    assert_frames_keep_arriving(sandbox);
    screen.signal_server("CONT");
    finish(sandbox, program);
}
