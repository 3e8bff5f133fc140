//! What each kind of controller does, and what it must not do by accident.

use inhabit::Bone;
use scripted_runtime::{JournalEntry, Palm, Profile, Script, Wearing};

use super::{BALL, Outcome, lift_ball, play, press, script, standing, step};
use crate::graphics::Sandbox;
use crate::motion::{LEFT, RIGHT};

/// What the program prints when it calibrates.
const CALIBRATING: &str = "Calibrating.";

fn is_limp(outcome: &Outcome, step: usize) -> bool {
    outcome.simulation(step).bone(Bone::Head).unwrap().position.y < 1.2
}

#[test]
fn a_stick_that_is_latched_without_focus_walks_nobody() {
    let Some(sandbox) = Sandbox::new() else { return };
    let in_dashboard = |ticks| {
        step(ticks, |world| {
            world.wearing = Wearing::InDashboard;
            press(world, LEFT, "thumbstick/y", 1.0);
        })
    };
    let steps =
        [standing(8), step(3, |world| press(world, LEFT, "thumbstick/y", 1.0)), in_dashboard(10), in_dashboard(15)];
    let Some(outcome) = play(&sandbox, &script(Profile::VirtualDesktop, steps), "") else { return };
    let [start, stopped, later] = [0, 2, 3].map(|step| outcome.simulation(step).bone(Bone::Head).unwrap().position);
    assert!(start.distance(stopped) > 0.1 && stopped.distance(later) < 0.01, "{start} {stopped} {later}");
    assert!(outcome.row(3).position("left").is_nan() && outcome.frame(3).width > 0);
}

#[test]
fn an_index_controller_that_is_merely_held_grabs_nothing() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [standing(8)].into_iter().chain(lift_ball("squeeze/value"));
    let Some(outcome) = play(&sandbox, &script(Profile::SteamVrIndex, steps), BALL) else { return };
    assert!(!outcome.is_ball_lifted(3));
}

#[test]
fn a_stray_click_does_nothing_and_a_hold_calibrates_or_goes_limp() {
    let Some(sandbox) = Sandbox::new() else { return };
    let click = |ticks, side| step(ticks, move |world| press(world, side, "thumbstick/click", 1.0));
    let steps =
        [standing(40), click(3, LEFT), click(3, RIGHT), standing(15), click(12, LEFT), click(12, RIGHT), standing(10)];
    let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, steps), "") else { return };
    assert_eq!(outcome.count(CALIBRATING), 1, "{}", outcome.printed);
    assert!(!is_limp(&outcome, 3) && is_limp(&outcome, 6));
}

#[test]
fn a_vive_wand_walks_only_while_pressed_and_never_calibrates_or_drops_the_body_by_it() {
    let Some(sandbox) = Sandbox::new() else { return };
    let forwards = |side, click| {
        step(15, move |world| {
            press(world, side, "trackpad/y", 0.9);
            press(world, side, "trackpad/click", click);
        })
    };
    let steps = [standing(8), forwards(LEFT, 0.0), forwards(LEFT, 1.0), forwards(RIGHT, 1.0), standing(10)];
    let Some(outcome) = play(&sandbox, &script(Profile::SteamVrVive, steps), "") else { return };
    let [rested, pressed] = [1, 2].map(|step| outcome.simulation(step).bone(Bone::Head).unwrap().position.z);
    assert!(rested.abs() < 0.2 && pressed < -1.0, "{rested} {pressed}");
    assert!(outcome.count(CALIBRATING) == 0 && !is_limp(&outcome, 4), "{}", outcome.printed);
}

#[test]
fn a_true_palm_pose_places_the_wrist_and_a_false_one_is_ignored() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps =
        [Palm::Usual, Palm::EqualToGrip, Palm::NeverValid].map(|palm| step(12, |world| world.hands[RIGHT].palm = palm));
    let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, steps), "avatar.fit = 'none'") else { return };
    let [usual, equal, invalid] =
        [0, 1, 2].map(|step| outcome.simulation(step).bone(Bone::RightHand).unwrap().rotation);
    assert!((outcome.row(0).number("right_palm_y") - 0.013).abs() < 1e-4);
    assert!(equal.angle_between(invalid).to_degrees() < 0.5, "{equal} {invalid}");
    assert!((2.0..20.0).contains(&usual.angle_between(invalid).to_degrees()), "{usual} {invalid}");
}

#[test]
fn a_controller_that_is_announced_before_its_kind_is_known_is_still_identified() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [step(10, |world| world.is_profile_null = true), standing(3)];
    let Some(outcome) = play(&sandbox, &script(Profile::VirtualDesktop, steps), "") else { return };
    assert_eq!([0, 1].map(|step| outcome.row(step).text("left_controller")), ["unknown", "touch"]);
}

#[test]
fn the_cosmos_and_focus_controllers_are_bound() {
    let Some(sandbox) = Sandbox::new() else { return };
    let controllers = [
        ("htc/vive_cosmos_controller", "vive_cosmos", "squeeze/click"),
        ("htc/vive_focus3_controller", "vive_focus", "squeeze/value"),
    ];
    for (profile, name, squeeze) in controllers {
        let steps = [step(10, |world| {
            for input in [squeeze, "trigger/value", "thumbstick/x", "a/click"] {
                press(world, RIGHT, input, 1.0);
            }
        })];
        let script = Script { controllers: Some(profile.into()), ..script(Profile::SteamVrIndex, steps) };
        let Some(outcome) = play(&sandbox, &script, "") else { return };
        let columns = ["right_controller", "right_squeeze", "right_trigger", "right_stick_x", "right_primary"];
        assert_eq!(columns.map(|column| outcome.row(0).text(column)), [name, "1", "1", "1", "1"]);
    }
}

#[test]
fn touch_pro_and_plus_are_bound_where_they_are_offered() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, [standing(5)]), "") else { return };
    for wanted in ["facebook/touch_controller_pro", "meta/touch_controller_plus"] {
        let is_wanted =
            |entry: &JournalEntry| matches!(entry, JournalEntry::Bindings { profile, .. } if profile == wanted);
        assert!(outcome.journal.iter().any(is_wanted), "{wanted}");
    }
}
