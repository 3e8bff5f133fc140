//! What each kind of avatar shows of a tracked face, and how that face gets on with lip sync and blinks.

use std::path::Path;

use image::RgbImage;

use super::{
    ARKIT_AVATAR, DOLL_AA, DOLL_BLINK_LEFT, DOLL_CUSTOM, DOLL_HAPPY, END, MorphAnimation, face_take, write_doll,
    write_doll_with_expression,
};
use crate::folder::Folder;
use crate::graphics::{Sandbox, centroid, pixels_where, tile};
use crate::motion::{max_of, min_of};
use crate::support::{fixture, root, shared, succeeds};

/// The face that `avatar` makes for `take`. It looks straight ahead, so that its lids do not follow a glance.
fn perform(avatar: &Path, take: &str, scene_text: &str) -> MorphAnimation {
    let folder = Folder::new();
    folder.write("take.csv", take);
    folder.write("scene.toml", format!("avatar.path = {avatar:?}\ngaze.target = [0, 1.62, -50]\n{scene_text}"));
    MorphAnimation::export(&folder.path(""), &["take.csv", "--scene", "scene.toml"])
}

fn perform_built_in(take: &str, scene_text: &str) -> MorphAnimation {
    perform(&root().join("assets/android.glb"), take, scene_text)
}

#[test]
fn the_built_in_avatar_shows_the_nearest_shapes_that_it_has() {
    let columns = "face_jaw_open,face_mouth_close,face_mouth_funnel,face_mouth_pucker,\
                   face_mouth_smile_left,face_mouth_smile_right,face_eye_blink_left,face_eye_blink_right";
    let morphs = ["viseme_aa", "viseme_O", "viseme_U", "mouthSmile", "eyeBlinkLeft", "eyeBlinkRight"];
    let stages = [
        ("0.8,0,0,0,0,0,0,0", [0.8, 0.0, 0.0, 0.0, 0.0, 0.0]),
        // The jaw drops behind shut lips.
        ("0.8,0.8,0,0,0,0,0,0", [0.0; 6]),
        ("0,0,0.7,0,0,0,0,0", [0.0, 0.7, 0.0, 0.0, 0.0, 0.0]),
        ("0,0,0,0.6,0,0,0,0", [0.0, 0.0, 0.6, 0.0, 0.0, 0.0]),
        // Two vowels share one mouth.
        ("1,0,1,0,0,0,0,0", [0.5, 0.5, 0.0, 0.0, 0.0, 0.0]),
        ("0,0,0,0,1,0.5,0,0", [0.0, 0.0, 0.0, 0.75, 0.0, 0.0]),
        ("0,0,0,0,0,0,0.9,0.2", [0.0, 0.0, 0.0, 0.0, 0.9, 0.2]),
    ];
    let face = perform_built_in(&face_take(10, columns, &stages.map(|(cells, _)| (5, cells))), "");
    for (stage, (_, weights)) in stages.into_iter().enumerate() {
        face.assert_shows(0.5 * stage as f32 + 0.2, morphs.into_iter().zip(weights));
    }
}

#[test]
fn a_vrm_shows_its_presets_unless_it_has_an_expression_of_the_shapes_name() {
    let columns = "face_jaw_open,face_mouth_smile_left,face_mouth_smile_right,face_eye_blink_left,face_eye_blink_right";
    let take = face_take(10, columns, &[(5, "0.8,0.4,0.4,0.9,0")]);
    let plain = perform(&fixture("avatars/face.vrm"), &take, "");
    plain.assert_shows(END, [(DOLL_AA, 0.8), (DOLL_HAPPY, 0.4), (DOLL_BLINK_LEFT, 0.9), (DOLL_CUSTOM, 0.0)]);

    let folder = Folder::new();
    write_doll_with_expression(&folder.path("doll.vrm"), "JawOpen");
    let perfect_sync = perform(&folder.path("doll.vrm"), &take, "");
    perfect_sync.assert_shows(END, [(DOLL_AA, 0.0), (DOLL_HAPPY, 0.4), (DOLL_BLINK_LEFT, 0.9), (DOLL_CUSTOM, 0.8)]);
}

#[test]
fn a_trace_of_a_smile_blocks_nothing_and_binary_lids_are_rounded_one_by_one() {
    let folder = Folder::new();
    write_doll(&folder.path("doll.vrm"), |document| {
        let presets = &mut document["extensions"]["VRMC_vrm"]["expressions"]["preset"];
        presets["happy"]["overrideMouth"] = "block".into();
        for lid in ["blinkLeft", "blinkRight"] {
            presets[lid]["isBinary"] = true.into();
        }
    });
    let columns = "face_jaw_open,face_mouth_smile_left,face_eye_blink_left,face_eye_blink_right";
    let face = perform(&folder.path("doll.vrm"), &face_take(10, columns, &[(5, "1,0.04,0.9,0.45")]), "");
    face.assert_shows(END, [(DOLL_AA, 0.98), (DOLL_BLINK_LEFT, 1.0)]);
}

#[test]
fn a_wink_half_shuts_both_eyes_of_a_face_that_can_only_blink() {
    let take = face_take(10, "face_eye_blink_left,face_eye_blink_right", &[(5, "1,0")]);
    perform(&fixture("avatars/morphs-plain.glb"), &take, "").assert_shows(END, [("Blink", 0.5)]);
}

#[test]
fn a_tracked_mouth_replaces_lip_sync_and_tracked_lids_replace_blinks() {
    // In each take the voice says "oh" for 15 s, which is long enough for an automatic blink.
    let saying_oh = |cells: &str, scene_text: &str| {
        let columns = "mouth_oh,face_jaw_open,face_eye_blink_left,face_eye_blink_right";
        perform_built_in(&face_take(30, columns, &[(450, cells)]), scene_text)
    };
    let blinks = |face: &MorphAnimation| max_of(face.keys("eyeBlinkLeft")) > 0.9;

    let mouth_tracked = saying_oh("1,0.5,,", "");
    mouth_tracked.assert_shows(END, [("viseme_O", 0.0), ("viseme_aa", 0.5)]);
    assert!(blinks(&mouth_tracked));

    let lids_tracked = saying_oh("1,,0.25,0.25", "");
    lids_tracked.assert_shows(END, [("viseme_O", 1.0)]);
    for lid in ["eyeBlinkLeft", "eyeBlinkRight"] {
        assert!(min_of(lids_tracked.keys(lid)) > 0.24 && max_of(lids_tracked.keys(lid)) < 0.26, "{lid}");
    }

    let switched_off = saying_oh("1,0.5,0.25,0.25", "tracking.face = false");
    switched_off.assert_shows(END, [("viseme_O", 1.0), ("viseme_aa", 0.0)]);
    assert!(blinks(&switched_off));
}

#[test]
fn losing_and_regaining_the_tracker_does_not_pop() {
    /// No weight may cross its whole range in less than a tenth of a second.
    const MAX_CHANGE_PER_SECOND: f32 = 10.0;

    let Some(arkit_avatar) = shared(ARKIT_AVATAR) else { return };
    let columns = "mouth_oh,face_jaw_open,face_mouth_smile_left,face_eye_blink_left,face_eye_look_out_left";
    let [tracked, lost] = ["1,1,1,1,1", "1,,,,"];
    // The second loss is over before the face has faded.
    let take = face_take(60, columns, &[(30, tracked), (30, lost), (30, tracked), (4, lost), (30, tracked)]);
    let avatars = [
        (arkit_avatar, "eyeBlinkLeft"),
        (root().join("assets/android.glb"), "eyeBlinkLeft"),
        (fixture("avatars/face.vrm"), DOLL_BLINK_LEFT),
    ];
    for (avatar, left_lid) in avatars {
        let face = perform(&avatar, &take, "");
        for (time, weight) in [(0.4, 1.0), (0.9, 0.0), (1.4, 1.0), (END, 1.0)] {
            face.assert_shows(time, [(left_lid, weight)]);
        }
        for name in &face.names {
            for keys in face.times.windows(2) {
                let speed = (face.weight(name, keys[1]) - face.weight(name, keys[0])).abs() / (keys[1] - keys[0]);
                assert!(speed < MAX_CHANGE_PER_SECOND, "{avatar:?}: {name} changes by {speed} a second at {keys:?}");
            }
        }
    }
}

/// Where two pictures plainly differ, in pixels to the right of their middle.
fn place_of_change(before: &RgbImage, after: &RgbImage) -> f32 {
    let changes = RgbImage::from_fn(before.width(), before.height(), |x, y| {
        [0, 1, 2].map(|channel| before[(x, y)][channel].abs_diff(after[(x, y)][channel])).into()
    });
    centroid(&pixels_where(&changes, |change| change.iter().any(|&channel| channel > 24))).x
        - before.width() as f32 / 2.0
}

#[test]
fn a_one_sided_shape_is_seen_on_that_side_of_the_avatar() {
    let Some((sandbox, avatars)) = Sandbox::new().zip(shared("avatars")) else { return };
    sandbox.write("scene.toml", "");
    for (avatar, shapes) in [
        (avatars.join("rpm_male_apose_arkit.glb"), &["eye_blink", "mouth_smile", "brow_outer_up"][..]),
        (avatars.join("vrm0_godette_lookat_blendshape.vrm"), &["eye_blink"]),
        (root().join("assets/android.glb"), &["eye_blink"]),
    ] {
        for shape in shapes {
            // The rows are so close in time that nothing else moves.
            let columns = format!("gaze_x,gaze_y,gaze_z,face_{shape}_left,face_{shape}_right");
            let stages = [(3, "0,0,-1,0,0"), (3, "0,0,-1,1,0"), (3, "0,0,-1,0,1")];
            sandbox.write("take.csv", face_take(1000, &columns, &stages));
            let options = "--scene scene.toml --take take.csv --camera face --size 160x160 --at 0.001,0.004,0.007";
            succeeds(sandbox.inhabit().arg("render").arg(&avatar).args(options.split(' ')).args(["--out", "out.png"]));
            let [resting, left, right] = [0, 1, 2].map(|index| tile(&sandbox.picture("out.png"), index, 3));
            // The camera faces the avatar, whose left is therefore on the right of the picture.
            let places = [left, right].map(|picture| place_of_change(&resting, &picture));
            assert!(places[0] > 2.0 && places[1] < -2.0, "{avatar:?}: {shape} is seen at {places:?}");
        }
    }
}
