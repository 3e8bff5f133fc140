//! The wheel of expressions, worked with controllers alone on the scripted OpenXR runtime.

use inhabit::Bone;
use inhabit::glam::Vec2;
use scripted_runtime::{JournalEntry, Profile, Step, Until};

use super::{DOLL_CUSTOM, DOLL_HAPPY, END, MorphAnimation, time_in_export, write_doll_with_expression};
use crate::graphics::Sandbox;
use crate::motion::{LEFT, RIGHT};
use crate::runtimes::{Outcome, command, play, press, script, standing, start, step, step_until};
use crate::screen::wait_for;
use crate::support::fixture;

// Where the stick is pushed for some of the default graph's choices, and for an avatar's first toggle.
const HAPPY: Vec2 = Vec2::new(0.7, 0.7);
const SAD: Vec2 = Vec2::new(-0.7, -0.7);
const WAVE: Vec2 = Vec2::new(-0.7, 0.7);
const FIRST_TOGGLE: Vec2 = Vec2::Y;

/// A step in which the wheel's button is held, with the left stick at `stick` and the right trigger at `trigger`.
fn wheel_held(stick: Vec2, trigger: f32) -> Step {
    step(2, |world| {
        press(world, RIGHT, "b/click", 1.0);
        press(world, RIGHT, "trigger/value", trigger);
        press(world, LEFT, "thumbstick/x", stick.x);
        press(world, LEFT, "thumbstick/y", stick.y);
    })
}

/// The steps that open the wheel, turn it to the avatar's toggles and point at the first.
pub fn choose_first_toggle() -> [Step; 2] {
    [wheel_held(Vec2::ZERO, 1.0), wheel_held(FIRST_TOGGLE, 0.0)]
}

/// The names that a take has recorded as chosen, in order.
fn choices(outcome: &Outcome) -> Vec<&str> {
    outcome.rows.iter().map(|row| row.text("chosen")).filter(|name| !name.is_empty()).collect()
}

#[test]
fn moods_and_an_emote_are_chosen_by_feel_and_the_stick_walks_nobody() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [
        standing(5),
        // A stick that springs back before the button is let go keeps its choice.
        wheel_held(HAPPY, 0.0),
        wheel_held(Vec2::ZERO, 0.0),
        standing(6),
        // Opening and closing the wheel chooses nothing.
        wheel_held(Vec2::ZERO, 0.0),
        standing(2),
        // The last direction counts, and a stick that is still pushed afterwards does not walk.
        wheel_held(WAVE, 0.0),
        wheel_held(SAD, 0.0),
        step(6, |world| press(world, LEFT, "thumbstick/y", -1.0)),
        wheel_held(WAVE, 0.0),
        standing(10),
    ];
    let scene = format!("avatar.path = {:?}", fixture("avatars/face.vrm"));
    let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, steps), &scene) else { return };
    assert_eq!(choices(&outcome), ["happy", "sad", "wave"]);

    // A mood stays on until another replaces it.
    let face = MorphAnimation::export(&sandbox.path(""), &["live.csv"]);
    for (step, weight) in [(0, 0.0), (3, 1.0), (5, 1.0), (8, 0.0)] {
        face.assert_shows(time_in_export(&outcome.rows, outcome.row(step)), [(DOLL_HAPPY, weight)]);
    }
    let [hanging, waving] = [8, 10].map(|step| outcome.simulation(step).bone(Bone::RightHand).unwrap().position.y);
    assert!(hanging < 1.0 && waving > 1.2, "{hanging} {waving}");
    assert_eq!(outcome.simulation(10).world_from_tracking(), outcome.simulation(0).world_from_tracking());

    let ticks = outcome.journal.iter().filter_map(|entry| match *entry {
        JournalEntry::Vibration { step, side: LEFT } => Some(step),
        _ => None,
    });
    assert_eq!(ticks.collect::<Vec<_>>(), [1, 6, 7, 9], "each new direction is felt once");
}

/// Wears `doll.vrm`, turns the wheel to its toggles and chooses the first, `Blush`, which must go to `weight`. Keeps the
/// take under the name `take`. Returns `None` if the test is skipped.
fn toggle_blush(sandbox: &Sandbox, weight: u8, take: &str) -> Option<()> {
    // A toggle is applied by another thread, so the script waits for a file that is written once the take has it.
    let applied = format!("{take}.applied");
    let [turn_page, point] = choose_first_toggle();
    let steps = [standing(5), turn_page, point, step_until(Until::File(applied.clone()), |_| {}), standing(3)];
    let mut command = command(sandbox, &script(Profile::MetaLink, steps))?;
    let program = start(sandbox, command.arg("--vr"), "avatar.path = 'doll.vrm'");
    let note = format!("# set: avatar.morphs.Blush = {weight}");
    wait_for("the toggle", || sandbox.read("live.csv").find(&note));
    sandbox.write(&applied, "");
    assert!(choices(&Outcome::wait(sandbox, program, 0)).is_empty());
    std::fs::copy(sandbox.path("live.csv"), sandbox.path(take)).unwrap();
    Some(())
}

#[test]
fn a_toggle_is_remembered_for_its_avatar_and_recorded_in_takes() {
    let Some(sandbox) = Sandbox::new() else { return };
    for name in ["doll.vrm", "twin.vrm"] {
        write_doll_with_expression(&sandbox.path(name), "Blush");
    }
    let assert_blush = |take: &str, at_start: f32, at_end: f32| {
        let face = MorphAnimation::export(&sandbox.path(""), &[take]);
        face.assert_shows(0.0, [(DOLL_CUSTOM, at_start)]);
        face.assert_shows(END, [(DOLL_CUSTOM, at_end)]);
    };
    let Some(()) = toggle_blush(&sandbox, 1, "on.csv") else { return };

    play(&sandbox, &script(Profile::MetaLink, [standing(5)]), "avatar.path = 'twin.vrm'").unwrap();
    assert_blush("live.csv", 0.0, 0.0);

    toggle_blush(&sandbox, 0, "off.csv").unwrap();
    // Each take keeps its own weights, whatever has been remembered since.
    assert_blush("on.csv", 0.0, 1.0);
    assert_blush("off.csv", 1.0, 0.0);
}
