//! Headsets that come and go, clocks that misbehave, and origins that move.

use inhabit::Bone;
use inhabit::glam::Vec3;
use scripted_runtime::{
    Connection, DisplayTimes, JournalEntry, Pose, Profile, SCRIPT_VARIABLE, Script, Step, Until, Wearing, World,
};

use super::{Outcome, command, ended_frames, journal, play, script, standing, start, step, step_until};
use crate::graphics::{Sandbox, difference};
use crate::screen::{ChildGuard, VirtualScreen, wait_for};
use crate::support::{python_with, succeeds};

/// A step that lasts until the test writes the file `name`.
fn until_file(name: &str, change: impl FnOnce(&mut World)) -> Step {
    step_until(Until::File(name.into()), change)
}

/// Starts the program as a double click does, with a window.
fn start_with_window(screen: &VirtualScreen, script: &Script, scene_text: &str) -> Option<ChildGuard> {
    Some(start(&screen.sandbox, command(&screen.sandbox, script)?.envs(screen.display()), scene_text))
}

#[track_caller]
fn wait_for_picture_in_step(sandbox: &Sandbox, step: usize) {
    let has_picture = || ended_frames(&journal(sandbox)).iter().any(|frame| frame.step == step && frame.width > 0);
    wait_for("a picture in the headset", || has_picture().then_some(()));
}

#[track_caller]
fn wait_for_desktop_mode(screen: &VirtualScreen, times: usize) {
    wait_for("the desktop mode", || (screen.printed().matches("Desktop mode").count() == times).then_some(()));
    screen.wait_for_row("a frame of the desktop mode", |row| row.text("left_controller") != "touch");
}

#[test]
fn a_late_headset_is_used_and_each_kind_of_loss_returns_to_the_window() {
    let Some(screen) = VirtualScreen::new((320, 240)) else { return };
    let sandbox = &screen.sandbox;
    let steps = [
        until_file("connect-1", |world| world.connection = Connection::NoHeadset),
        standing(10),
        // The session is told that it is lost.
        until_file("connect-2", |world| world.connection = Connection::NoHeadset),
        standing(10),
        // Every call fails, with no event.
        until_file("connect-3", |world| world.connection = Connection::NoRuntime),
        standing(10),
        // No picture is wanted ever again, with no event either.
        step_until(Until::SessionDestroyed, |world| world.should_render = false),
        until_file("connect-4", |world| world.connection = Connection::NoHeadset),
        standing(10),
    ];
    let Some(program) = start_with_window(&screen, &script(Profile::VirtualDesktop, steps), "") else { return };
    for (round, next_step) in [(1, 1), (2, 3), (3, 5), (4, 8)] {
        wait_for_desktop_mode(&screen, round);
        sandbox.write(&format!("connect-{round}"), "");
        wait_for_picture_in_step(sandbox, next_step);
    }
    let outcome = Outcome::wait(sandbox, program, 0);
    assert_eq!(outcome.journal.iter().filter(|&entry| *entry == JournalEntry::SessionCreated).count(), 4);
    assert!(outcome.rows.is_sorted_by_key(|row| row.number("time")), "one take must run through every switch");
}

/// Every other test relies on the scripted runtime to notice such a mistake.
#[test]
fn the_scripted_runtime_notices_a_call_out_of_order() {
    /// This creates an instance through the loader, and then a session before asking for the graphics requirements. The
    /// bytes are those of an `XrInstanceCreateInfo` and an `XrSessionCreateInfo`.
    const CARELESS_PROGRAM: &str = "import ctypes, struct
loader = ctypes.CDLL('libopenxr_loader.so.1')
instance, session = ctypes.c_uint64(), ctypes.c_uint64()
info = struct.pack('iPQ128sI128sIQIPIP', 3, 0, 0, b'careless', 0, b'', 0, 1 << 48, 0, 0, 0, 0)
assert loader.xrCreateInstance(info, ctypes.byref(instance)) == 0
assert loader.xrCreateSession(instance, struct.pack('iPQQ', 8, 0, 0, 1), ctypes.byref(session)) < 0";

    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut python) = python_with("ctypes") else { return };
    let Some(_) = command(&sandbox, &script(Profile::MetaLink, [standing(5)])) else { return };
    python.env("XR_RUNTIME_JSON", sandbox.path("runtime.json")).env(SCRIPT_VARIABLE, sandbox.path("script.json"));
    succeeds(python.args(["-c", CARELESS_PROGRAM]));
    let violation = JournalEntry::Violation("xrCreateSession comes before the requirements".into());
    assert!(journal(&sandbox).contains(&violation), "{:?}", journal(&sandbox));
}

#[test]
fn a_runtime_that_never_starts_a_session_is_given_up_on() {
    let Some(screen) = VirtualScreen::new((320, 240)) else { return };
    let steps = [until_file("never", |world| world.failing = vec!["xrCreateSession".into()])];
    let Some(_program) = start_with_window(&screen, &script(Profile::MetaLink, steps), "") else { return };
    wait_for_desktop_mode(&screen, 3);
    // The runtime would be asked again after a second.
    let given_up = screen.wait_for_row("a row", |_| true).number("time");
    screen.wait_for_row("three more seconds", |row| row.number("time") > given_up + 3.0);
    assert_eq!(screen.printed().matches("not using the headset").count(), 3, "{}", screen.printed());
}

#[test]
fn a_lost_session_is_an_error_if_only_the_headset_is_wanted() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [standing(10), step(10, |world| world.connection = Connection::NoHeadset)];
    let Some(mut command) = command(&sandbox, &script(Profile::SteamVrIndex, steps)) else { return };
    let outcome = Outcome::wait(&sandbox, start(&sandbox, command.arg("--vr"), ""), 1);
    assert_eq!(outcome.count("error: the OpenXR runtime has stopped or lost the headset"), 1, "{}", outcome.printed);
    assert!(outcome.rows.len() >= 8);
}

#[test]
fn the_window_goes_on_while_the_headset_wants_no_picture() {
    let Some(screen) = VirtualScreen::new((800, 600)) else { return };
    let unwanted = |name, height| {
        until_file(name, |world| {
            world.wearing = Wearing::Off;
            world.head = Pose::at(0.0, height, 0.0);
        })
    };
    let script = script(Profile::WiVRn, [standing(5), unwanted("sink", 1.6), unwanted("quit", 0.6)]);
    let scene = "objects = [{ shape = 'box', size = [9, 1, 0.1], position = [0, 0.5, -0.6], color = [1, 0, 0] }]";
    let Some(program) = start_with_window(&screen, &script, scene) else { return };
    wait_for("frames with no picture", || {
        (ended_frames(&journal(&screen.sandbox)).iter().filter(|frame| frame.step == 1).count() > 8).then_some(())
    });
    let before = screen.screenshot();
    screen.sandbox.write("sink", "");
    screen.wait_for_picture("the view to follow the headset", |picture| difference(picture, &before) > 0.2);
    screen.sandbox.write("quit", "");
    assert_eq!(Outcome::wait(&screen.sandbox, program, 0).frame(2).width, 0);
}

#[test]
fn odd_display_times_and_invalid_views_are_ridden_out() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [
        step(8, |world| world.display_times = DisplayTimes::NanosecondApart),
        standing(5),
        step(3, |world| world.display_times = DisplayTimes::Negative),
        standing(5),
        step(3, |world| world.are_views_valid = false),
        standing(3),
    ];
    let Some(outcome) = play(&sandbox, &script(Profile::VirtualDesktop, steps), "") else { return };
    let times: Vec<f64> = outcome.take.iter().map(|frame| frame.time).collect();
    assert!(times.windows(2).all(|pair| (0.0..0.11).contains(&(pair[1] - pair[0]))), "{times:?}");
    assert_eq!([2, 3, 4, 5].map(|step| outcome.frame(step).width > 0), [true, true, false, true]);
    let head = outcome.simulation(5).bone(Bone::Head).unwrap().position;
    assert!(head.distance(Vec3::new(0.0, 1.5, 0.0)) < 0.2, "{head}");
}

#[test]
fn three_announcements_make_one_recentre_which_carries_the_feet_along() {
    let Some(sandbox) = Sandbox::new() else { return };
    // The move is too small to be taken for a jump without the event.
    let shift = Pose::at(0.3, 0.0, 0.0);
    let moved = step(1, |world| {
        world.head = shift * world.head;
        for hand in &mut world.hands {
            hand.grip = hand.grip.map(|grip| shift * grip);
        }
    });
    let steps = [standing(10), step(5, |world| world.recentre_events = 3), moved];
    let Some(outcome) = play(&sandbox, &script(Profile::VirtualDesktop, steps), "") else { return };
    let recentres: Vec<usize> = (0..outcome.take.len()).filter(|&index| outcome.take[index].recentre).collect();
    assert_eq!(recentres, [outcome.end_of(1) + 1]);
    let [before, after] = [1, 2].map(|step| {
        let simulation = outcome.simulation(step);
        simulation.bone(Bone::LeftFoot).unwrap().position - simulation.bone(Bone::Head).unwrap().position
    });
    assert!(before.distance(after) < 0.02, "{before} {after}");
}
