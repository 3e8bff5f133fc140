//! One ordinary session on each of the imitated runtimes.

use inhabit::Bone;
use scripted_runtime::{JournalEntry, Pose, Profile, Wearing};

use super::{BALL, lift_ball, play, press, script, standing, step};
use crate::graphics::Sandbox;
use crate::motion::{LEFT, RIGHT};

/// What differs between the runtimes' controllers.
struct ControllerPaths {
    /// The controller's name in a take.
    name: &'static str,
    squeeze: &'static str,
    /// The inputs that are set to 1 in order to walk.
    walk: &'static [&'static str],
}

const TOUCH: ControllerPaths = ControllerPaths { name: "touch", squeeze: "squeeze/value", walk: &["thumbstick/y"] };

/// The wearer lifts a ball, leaves the headset on a high shelf for a while, puts it on again, and walks.
fn run_session(profile: Profile, controller: ControllerPaths) {
    const LIFTED: usize = 3;
    const OFF: usize = 4;
    const ON_AGAIN: usize = 5;
    const WALKING: usize = 6;

    let Some(sandbox) = Sandbox::new() else { return };
    let on_shelf = step(50, |world| {
        world.wearing = Wearing::Off;
        world.head = Pose::at(0.0, 1.95, 0.0);
    });
    let walking = step(10, |world| {
        for input in controller.walk {
            press(world, LEFT, input, 1.0);
        }
    });
    let steps = [standing(45)].into_iter().chain(lift_ball(controller.squeeze)).chain([on_shelf, standing(8), walking]);
    let Some(outcome) = play(&sandbox, &script(profile, steps), BALL) else { return };
    // The sandbox has no speaker, and nothing else may be warned of.
    let is_unexpected = |line: &str| line.contains(" WARN ") && !line.contains("going on without sound");
    assert!(!outcome.printed.lines().any(is_unexpected), "{}", outcome.printed);

    assert_eq!(outcome.row(LIFTED).text("right_controller"), controller.name);
    assert!(outcome.is_ball_lifted(LIFTED));
    let is_right_pulse =
        |entry: &JournalEntry| matches!(*entry, JournalEntry::Vibration { step: ..=LIFTED, side: RIGHT });
    assert!(outcome.journal.iter().any(is_right_pulse));
    assert!(!outcome.journal.iter().any(|entry| matches!(entry, JournalEntry::Vibration { side: LEFT, .. })));

    // One frame may pass before the program hears that the headset is off, and some runtimes then stop the frames.
    let off_rows = outcome.frames.iter().zip(&outcome.rows).filter(|(frame, _)| frame.step == OFF);
    assert!(off_rows.skip(1).all(|(_, row)| row.text("worn") == "0"));
    assert_eq!([outcome.row(0).text("worn"), outcome.row(ON_AGAIN).text("worn")], ["1", "1"]);
    let stored: toml::Table = sandbox.read("config/inhabit/calibration.toml").parse().unwrap();
    assert!((stored["eye_height"].as_float().unwrap() - 1.6).abs() < 0.03, "{stored}");

    let hips = outcome.simulation(WALKING).bone(Bone::Hips).unwrap().position;
    assert!(hips.z < -0.5, "{hips}");

    // There is one swapchain, which a compositor can sample, and no depth.
    let swapchains: Vec<_> =
        outcome.journal.iter().filter(|entry| matches!(entry, JournalEntry::Swapchain { .. })).collect();
    assert_eq!(swapchains, [&JournalEntry::Swapchain { is_depth: false, is_sampled: true }]);
    assert!(outcome.frame(WALKING).width > 0 && !outcome.frame(WALKING).has_depth);
}

#[test]
fn steam_vr_with_index_controllers() {
    run_session(Profile::SteamVrIndex, ControllerPaths { name: "index", squeeze: "squeeze/force", ..TOUCH });
}

#[test]
fn steam_vr_with_vive_wands() {
    let wand = ControllerPaths { name: "vive", squeeze: "squeeze/click", walk: &["trackpad/y", "trackpad/click"] };
    run_session(Profile::SteamVrVive, wand);
}

#[test]
fn meta_link() {
    run_session(Profile::MetaLink, TOUCH);
}

#[test]
fn virtual_desktop() {
    run_session(Profile::VirtualDesktop, TOUCH);
}

#[test]
fn wivrn() {
    run_session(Profile::WiVRn, TOUCH);
}
