//! What reaches the eyes: canted displays, the lens mask, depth, resolution and the guide.

use image::RgbImage;
use inhabit::glam::{Quat, Vec3};
use scripted_runtime::{Profile, Script, Wearing};

use super::{BALL, lift_ball, play, script, shot, standing, step};
use crate::graphics::{Sandbox, centroid, pixels_where, tile};

fn shows_guide(picture: &RgbImage) -> bool {
    pixels_where(picture, |color| color == [15, 95, 60]).len() > 20
}

#[test]
fn each_canted_eye_sees_a_reflection_where_it_really_is() {
    const EYE_SIZE: u32 = 160;
    const CANT_DEGREES: f32 = 10.0;

    let Some(sandbox) = Sandbox::new() else { return };
    // A red ball is behind the wearer, so only its reflection shows.
    let scene = "view.render_scale = 1
        mirrors = [{ size = [3, 2.4], position = [0, 1.2, -1] }]
        objects = [{ shape = 'sphere', size = [0.3, 0.3, 0.3], position = [0.9, 1.9, 0.6], color = [1, 0, 0] }]";
    let reflection = Vec3::new(0.9, 1.9, -2.6);
    let steps = [shot("eyes.png", standing(10))];
    let script =
        Script { eye_size: Some(EYE_SIZE), cant_degrees: CANT_DEGREES, ..script(Profile::SteamVrIndex, steps) };
    let Some(_) = play(&sandbox, &script, scene) else { return };
    // These are the scripted headset's eyes, and the angles to the left and right edges of their pictures.
    for (eye, outwards, [left, right]) in [(0, -1.0, [0.85_f32, 0.7]), (1, 1.0, [0.7, 0.85])] {
        let from_eye = reflection - Vec3::new(0.032 * outwards, 1.6, 0.0);
        let seen = Quat::from_rotation_y(outwards * CANT_DEGREES.to_radians()) * from_eye;
        let expected_x = (seen.x / -seen.z + left.tan()) / (left.tan() + right.tan()) * EYE_SIZE as f32;
        let red = pixels_where(&tile(&sandbox.picture("eyes.png"), eye, 2), |[red, green, _]| red > 2 * green + 30);
        assert!((centroid(&red).x - expected_x).abs() < 1.5, "eye {eye}: {} for {expected_x}", centroid(&red));
    }
}

#[test]
fn the_lens_mask_hides_the_corners_and_an_empty_one_hides_nothing() {
    let Some(sandbox) = Sandbox::new() else { return };
    for has_empty_mask in [false, true] {
        let script = Script { has_empty_mask, ..script(Profile::SteamVrIndex, [shot("eyes.png", standing(8))]) };
        let Some(_) = play(&sandbox, &script, "view.render_scale = 1") else { return };
        let picture = sandbox.picture("eyes.png");
        assert_eq!([(0, 0), (16, 4)].map(|(x, y)| picture.get_pixel(x, y).0 == [0; 3]), [!has_empty_mask, false]);
    }
}

#[test]
fn depth_is_submitted_when_asked_for_until_the_runtime_refuses_it() {
    let Some(sandbox) = Sandbox::new() else { return };
    for call in ["depth layer", "depth image", "depth swapchain"] {
        let failing = |ticks| step(ticks, |world| world.failing = vec![call.into()]);
        let works_at_first = call != "depth swapchain";
        let steps = [if works_at_first { standing(8) } else { failing(8) }, failing(5)];
        let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, steps), "view.submit_depth = true") else {
            return;
        };
        assert_eq!([0, 1].map(|step| outcome.frame(step).has_depth), [works_at_first, false], "{call}");
        assert!(outcome.frame(1).width > 0 && outcome.count("going on without depth") == 1, "{}", outcome.printed);
    }
}

#[test]
fn each_optional_call_that_fails_is_one_warning() {
    let Some(sandbox) = Sandbox::new() else { return };
    let calls = [
        ("xrGetVisibilityMaskKHR", "the lens mask"),
        ("xrApplyHapticFeedback", "vibration"),
        ("xrLocateHandJointsEXT", "hand tracking"),
        ("gaze", "eye gaze"),
        ("xrLocateBodyJointsFB", "body tracking"),
        ("xrCreateXDevListMNDX", "body trackers"),
    ];
    let mut steps = [&[standing(8)][..], &lift_ball("squeeze/value")].concat();
    for step in &mut steps {
        step.world.failing = calls.map(|(call, _)| call.to_owned()).into();
        step.world.gaze = Some(Quat::IDENTITY);
        step.world.body.insert(1, Default::default());
    }
    let Some(outcome) = play(&sandbox, &script(Profile::WiVRn, steps), BALL) else { return };
    for (_, feature) in calls {
        assert_eq!(outcome.count(&format!("going on without {feature},")), 1, "{feature}: {}", outcome.printed);
    }
    assert!(outcome.is_ball_lifted(3) && outcome.frame(3).width > 0);
}

#[test]
fn a_run_goes_on_without_a_hand_tracker_or_the_controllers_kind() {
    let Some(sandbox) = Sandbox::new() else { return };
    let calls =
        [("xrCreateHandTrackerEXT", "hand tracking"), ("xrGetCurrentInteractionProfile", "the kinds of controller")];
    let mut steps = [&[standing(8)][..], &lift_ball("squeeze/value")].concat();
    for step in &mut steps {
        step.world.failing = calls.map(|(call, _)| call.to_owned()).into();
    }
    let Some(outcome) = play(&sandbox, &script(Profile::MetaLink, steps), BALL) else { return };
    for (_, feature) in calls {
        assert_eq!(outcome.count(&format!("going on without {feature},")), 1, "{feature}: {}", outcome.printed);
    }
    assert!(outcome.is_ball_lifted(3));
}

#[test]
fn a_longer_display_period_does_not_cost_resolution() {
    let Some(sandbox) = Sandbox::new() else { return };
    // The frames are so long that even a CPU draws them in time. The rate is halved as by reprojection, and is then
    // changed as by a setting.
    let steps = [4, 2, 4, 3].map(|rate| step(16, |world| world.frames_per_second = rate));
    let Some(outcome) = play(&sandbox, &script(Profile::VirtualDesktop, steps), "view.render_scale = 'auto'") else {
        return;
    };
    assert_eq!([1, 2, 3].map(|step| outcome.frame(step).width), [32; 3]);
}

#[test]
fn the_guide_waits_until_the_headset_is_on_and_shows_only_in_the_first_run() {
    let Some(sandbox) = Sandbox::new() else { return };
    let slowly = |ticks, wearing| {
        step(ticks, |world| {
            world.frames_per_second = 2;
            world.wearing = wearing;
        })
    };
    let steps =
        [slowly(60, Wearing::Off), shot("on.png", slowly(4, Wearing::On)), shot("later.png", slowly(40, Wearing::On))];
    let script = Script { eye_size: Some(96), ..script(Profile::VirtualDesktop, steps) };
    let Some(_) = play(&sandbox, &script, "") else { return };
    assert_eq!(["on.png", "later.png"].map(|name| shows_guide(&sandbox.picture(name))), [true, false]);
    play(&sandbox, &Script { steps: script.steps[1..2].into(), ..script }, "").unwrap();
    assert!(!shows_guide(&sandbox.picture("on.png")));
}

#[test]
fn nothing_is_remembered_of_a_headset_that_nobody_wore() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(_) =
        play(&sandbox, &script(Profile::VirtualDesktop, [step(80, |world| world.wearing = Wearing::Off)]), "")
    else {
        return;
    };
    assert!(!sandbox.path("config/inhabit/calibration.toml").exists());
}
