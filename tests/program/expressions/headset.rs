//! Face tracking in a headset, on the scripted OpenXR runtime.

use scripted_runtime::{Profile, Step};

use super::{
    ARKIT_AVATAR, META_SHAPES, MorphAnimation, NamedWeights, assert_recorded, distinct_weights, mean_weights,
    time_in_export,
};
use crate::graphics::Sandbox;
use crate::runtimes::{play, script, standing, step};
use crate::support::shared;

/// Like [`META_SHAPES`], for `XrEyeExpressionHTC` and `XrLipExpressionHTC`.
const HTC_EYE_SHAPES: &str = "
    eyeBlinkLeft eyeWideLeft eyeBlinkRight eyeWideRight eyeSquintLeft eyeSquintRight eyeLookDownLeft eyeLookDownRight
    eyeLookOutLeft eyeLookInRight eyeLookInLeft eyeLookOutRight eyeLookUpLeft eyeLookUpRight";
const HTC_LIP_SHAPES: &str = "
    jawRight jawLeft jawForward jawOpen mouthClose mouthRight mouthLeft mouthRight mouthLeft mouthFunnel mouthFunnel
    mouthPucker mouthSmileRight mouthSmileLeft mouthFrownRight mouthFrownLeft cheekPuff cheekPuff -
    mouthUpperUpRight mouthUpperUpLeft mouthLowerDownRight mouthLowerDownLeft mouthRollUpper mouthRollLower
    mouthShrugLower tongueOut - - - - - - - - - -";

/// Plays `tracked` between two steps with no face, on an avatar with ARKit's shapes. Asserts that the `expected`
/// weights are recorded and exported for that step, and that they go with the tracker.
#[track_caller]
fn assert_step_moves_the_face(profile: Profile, tracked: Step, expected: NamedWeights) {
    let Some((sandbox, avatar)) = Sandbox::new().zip(shared(ARKIT_AVATAR)) else { return };
    let steps = [standing(4), tracked.clone(), tracked, standing(4)];
    let Some(outcome) = play(&sandbox, &script(profile, steps), &format!("avatar.path = {avatar:?}")) else { return };
    assert_recorded(outcome.row(1), &expected);
    assert_eq!([0, 3].map(|step| outcome.row(step).text("face_jaw_open")), ["", ""]);

    let face = MorphAnimation::export(&sandbox.path(""), &["live.csv"]);
    let end_of = |step| time_in_export(&outcome.rows, outcome.row(step));
    face.assert_shows(end_of(1), expected);
    for step in [0, 3] {
        face.assert_shows(end_of(step), [("jawOpen", 0.0), ("mouthSmileLeft", 0.0)]);
    }
}

#[test]
fn metas_tracker_moves_all_52_shapes_and_its_take_exports_them() {
    let weights = distinct_weights(70);
    let expected = mean_weights(META_SHAPES, &weights);
    assert_eq!(expected.len(), 52);
    assert_step_moves_the_face(Profile::MetaLink, step(4, |world| world.meta_face = weights), expected);
}

#[test]
fn htcs_trackers_move_the_eyes_and_the_lips() {
    let [eyes, lips] = [14, 37].map(distinct_weights);
    let mut expected = mean_weights(HTC_EYE_SHAPES, &eyes);
    expected.extend(mean_weights(HTC_LIP_SHAPES, &lips));
    // HTC's "ape" shape, which goes to `mouthClose`, also drops the jaw.
    expected.insert("jawOpen".into(), (expected["jawOpen"] + expected["mouthClose"]).min(1.0));
    let tracked = step(4, |world| {
        world.htc_eyes = eyes;
        world.htc_lips = lips;
    });
    assert_step_moves_the_face(Profile::WiVRn, tracked, expected);
}

/// A step in which each of Meta's weights is 0.5 and each of HTC's is 0.25, and in which the `failing` calls fail.
fn all_trackers(failing: &[&str]) -> Step {
    step(5, |world| {
        world.meta_face = vec![0.5; 70];
        world.htc_eyes = vec![0.25; 14];
        world.htc_lips = vec![0.25; 37];
        world.failing = failing.iter().map(|&call| call.into()).collect();
    })
}

#[test]
fn the_runtime_is_not_asked_for_a_face_while_tracking_is_switched_off() {
    let Some(sandbox) = Sandbox::new() else { return };
    // Asking for this tracker would fail with a warning, and the other would give a face.
    let script = script(Profile::WiVRn, [all_trackers(&["xrCreateFaceTracker2FB"])]);
    let Some(outcome) = play(&sandbox, &script, "[tracking]\nface = false") else { return };
    assert_eq!(["face_jaw_open", "face_eye_blink_left"].map(|column| outcome.row(0).text(column)), ["", ""]);
    assert_eq!(outcome.count("face tracking"), 0, "{}", outcome.printed);
}

#[test]
fn a_face_that_cannot_be_read_is_one_warning_and_returns_when_it_can() {
    let Some(sandbox) = Sandbox::new() else { return };
    let [meta, htc] = ["xrGetFaceExpressionWeights2FB", "xrGetFacialExpressionsHTC"];
    let steps = [all_trackers(&[]), all_trackers(&[meta]), all_trackers(&[meta, htc]), all_trackers(&[])];
    let Some(outcome) = play(&sandbox, &script(Profile::WiVRn, steps), "") else { return };
    assert_eq!([0, 1, 2, 3].map(|step| outcome.row(step).text("face_jaw_left")), ["0.5", "0.25", "", "0.5"]);
    assert_eq!(outcome.count("going on without face tracking"), 1, "{}", outcome.printed);
}

#[test]
fn a_run_goes_on_if_no_face_tracker_can_be_created() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = [all_trackers(&["xrCreateFaceTracker2FB", "xrCreateFacialTrackerHTC"])];
    let Some(outcome) = play(&sandbox, &script(Profile::WiVRn, steps), "") else { return };
    assert!(outcome.row(0).text("face_jaw_open").is_empty() && outcome.row(0).position("head").is_finite());
    assert_eq!(outcome.count("going on without face tracking"), 1, "{}", outcome.printed);
}
