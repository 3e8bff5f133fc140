//! Tests of where the eyes look, and of what the face and the fingers show.

use inhabit::glam::{Quat, Vec2, Vec3};
use inhabit::{Bone, GazeTarget, Rigid, Scene, Simulation, TrackingFrame};

use crate::graphics::{Sandbox, centroid, difference, pixels_where, pose_cells, pose_columns, tile};
use crate::motion::{EYE_HEIGHT, max_of, move_person, observe, scene, translation, try_scene, turn_head};
use crate::support::{inhabit, shared, succeeds};

const BOTH_EYES: [Bone; 2] = [Bone::LeftEye, Bone::RightEye];

/// The direction in which an eye, or any other bone, faces.
fn forward(bone: Rigid) -> Vec3 {
    bone.rotation * Vec3::Z
}

/// The angle by which an eye's line of sight misses `target`.
fn degrees_off(eye: Rigid, target: Vec3) -> f32 {
    forward(eye).angle_between(target - eye.position).to_degrees()
}

/// The wearer's left eye, in the world.
fn left_eye(simulation: &Simulation) -> Rigid {
    simulation.bone(Bone::LeftEye).unwrap()
}

/// Steps the simulation for `seconds`, at 30 frames a second, changing nothing in `frame` but its time.
fn wait(simulation: &mut Simulation, frame: &mut TrackingFrame, seconds: u32) {
    for _ in 0..30 * seconds {
        frame.time += 1.0 / 30.0;
        simulation.step(frame);
    }
}

#[test]
fn eye_bones_converge_within_two_degrees_on_every_avatar_that_has_them() {
    let Some(folder) = shared("avatars") else { return };
    let mut avatars = 0;
    let mut worst = 0.0_f32;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let mut scene = scene("");
        let is_model = path.extension().is_some_and(|ending| ending == "glb" || ending == "vrm");
        if !is_model || scene.wear(&path).is_err() || Simulation::new(&scene).bone(Bone::LeftEye).is_none() {
            continue;
        }
        avatars += 1;
        let mut simulation = Simulation::new(&scene);
        let mut frame = TrackingFrame::standing(EYE_HEIGHT);
        turn_head(&mut frame, Quat::from_rotation_y(0.4) * Quat::from_rotation_z(0.2));
        // A VRM limits how far its eyes turn, commonly to 10°, so its targets are kept nearer to straight ahead.
        let spread = if path.extension().is_some_and(|ending| ending == "vrm") { 0.2 } else { 1.0 };
        for offset in [Vec3::new(0.5, 0.3, -1.0), Vec3::new(-0.6, -0.4, -1.0), Vec3::new(0.0, 0.0, -0.4)] {
            let target = frame.head.unwrap() * (offset * Vec3::new(spread, spread, 1.0));
            simulation.set_gaze_target(None, GazeTarget::Point(target)).unwrap();
            wait(&mut simulation, &mut frame, 1);
            worst = worst.max(max_of(BOTH_EYES.map(|eye| degrees_off(simulation.bone(eye).unwrap(), target))));
            assert!(worst < 2.0, "{}: {worst}° off {offset}", path.display());
        }
    }
    println!("{avatars} avatars, at worst {worst}° off");
    assert_eq!(avatars, 12);
}

#[test]
fn eyes_hold_still_as_the_head_turns_until_they_reach_their_limit() {
    let scene = scene("gaze.target = [0, 1.6, -2]");
    // The head turns at one radian a second. In the first 50 frames it stays within the eyes' limit of 40°.
    let turning = |time: f32, frame: &mut TrackingFrame| turn_head(frame, Quat::from_rotation_y(time));
    let frames =
        observe(90.0, &scene, 1.2, turning, |_, simulation| (left_eye(simulation), simulation.bone(Bone::Head)));
    assert!(max_of(frames[..50].iter().map(|&(eye, _)| degrees_off(eye, Vec3::new(0.0, 1.6, -2.0)))) < 0.5);
    let (eye, head) = frames[frames.len() - 1];
    assert!((forward(eye).angle_between(forward(head.unwrap())).to_degrees() - 40.0).abs() < 1.0);
}

#[test]
fn a_character_pursues_the_wearer_with_eyes_head_and_chest_and_jumps_to_a_new_target() {
    let scene = scene("[[characters]]\nname = 'a'\nposition = [0, 0, -2]\ngaze.target = 'wearer'");
    let strolling = |time: f32, frame: &mut TrackingFrame| move_person(frame, translation(Vec3::X * 0.6 * time));
    let degrees_off_wearer = |time: f32, simulation: &Simulation| {
        degrees_off(simulation.character_bone("a", Bone::LeftEye).unwrap(), Vec3::new(0.6 * time, EYE_HEIGHT, 0.0))
    };
    assert!(max_of(observe(90.0, &scene, 3.0, strolling, degrees_off_wearer).into_iter().skip(20)) < 1.0);

    // A target that is 45° to one side is shared between the chest, the head and the eyes.
    let mut simulation = Simulation::new(&scene);
    let mut frame = TrackingFrame::standing(EYE_HEIGHT);
    let aside = Vec3::new(2.0, EYE_HEIGHT, 0.0);
    simulation.set_gaze_target(Some("a"), GazeTarget::Point(aside)).unwrap();
    wait(&mut simulation, &mut frame, 2);
    let yaw =
        |simulation: &Simulation, bone| forward(simulation.character_bone("a", bone).unwrap()).x.asin().to_degrees();
    let [chest, head, eye] = [Bone::UpperChest, Bone::Head, Bone::LeftEye].map(|bone| yaw(&simulation, bone));
    assert!(
        (3.0..11.0).contains(&chest) && (27.0..36.0).contains(&head) && (43.0..47.0).contains(&eye),
        "{chest} {head} {eye}"
    );

    // The eyes reach a new target within a teindex of a second.
    simulation.set_gaze_target(Some("a"), GazeTarget::Point(aside.with_x(0.7))).unwrap();
    for _ in 0..10 {
        frame.time += 0.01;
        simulation.step(&frame);
    }
    assert!(degrees_off(simulation.character_bone("a", Bone::LeftEye).unwrap(), aside.with_x(0.7)) < 1.0);
    assert!(yaw(&simulation, Bone::Head) > head - 6.0, "the head follows later");
    assert!(simulation.set_gaze_target(Some("b"), GazeTarget::Free).is_err());
    assert!(simulation.set_gaze_target(None, GazeTarget::Point(Vec3::NAN)).is_err());
}

#[test]
fn free_eyes_meet_themselves_in_the_mirror_and_repeat_for_a_seed() {
    let mirror = "[[mirrors]]\nsize = [2, 2.2]\nposition = [0, 1.1, -1]";
    // The head is turned aside, so the eyes point straight at the mirror only if they choose to.
    let eye_in_each_frame = |scene: &Scene| {
        observe(
            30.0,
            scene,
            40.0,
            |_, frame| turn_head(frame, Quat::from_rotation_y(0.4)),
            |_, simulation| left_eye(simulation),
        )
    };
    let [first, again, other_seed] =
        [0, 0, 1].map(|seed| eye_in_each_frame(&scene(&format!("gaze.seed = {seed}\n{mirror}"))));
    assert!(first == again && first != other_seed);
    let percent_at_reflection =
        |eyes: &[Rigid]| eyes.iter().filter(|eye| forward(**eye).dot(Vec3::NEG_Z) > 0.999).count() * 100 / eyes.len();
    assert!(percent_at_reflection(&first) > 80, "{}%", percent_at_reflection(&first));
    let without_mirror = eye_in_each_frame(&scene(""));
    assert_eq!(percent_at_reflection(&without_mirror), 0);
}

#[test]
fn triggers_rest_the_eyes_and_a_tracked_gaze_takes_over() {
    const ROWS_PER_STAGE: usize = 10;

    let folder = tempfile::tempdir().unwrap();
    let scene = scene("gaze.target = [-1, 1.6, -2]\n[input]\nlook_away = ['key_8']\nlook_at = ['key_9']");
    // Each stage gives the cells for `keys` and the tracked gaze, and the X of the line of sight that it must end with.
    let stages = [
        (",,,", -0.44),      // The eyes are on the target.
        ("8,,,", 0.0),       // `look_away` rests them straight ahead,
        (",,,", 0.0),        // where they stay after the key is released.
        ("9,,,", -0.44),     // `look_at` returns them to the target.
        (",0.5,0,-1", 0.45), // A tracked gaze overrides the target.
    ];
    let head = pose_cells(Vec3::Y * 1.6, Quat::IDENTITY);
    let row = |index: usize| {
        let (cells, _) = stages[index / ROWS_PER_STAGE];
        format!("{},{head},{cells}\n", index as f32 / 20.0)
    };
    let rows: String = (0..stages.len() * ROWS_PER_STAGE).map(row).collect();
    let take = folder.path().join("take.csv");
    std::fs::write(&take, format!("time,{},keys,gaze_x,gaze_y,gaze_z\n{rows}", pose_columns("head"))).unwrap();

    let mut simulation = Simulation::new(&scene);
    let mut sight_x = Vec::new();
    for frame in inhabit::TakeReader::open(&take).unwrap() {
        simulation.step(&frame.unwrap());
        sight_x.push(forward(left_eye(&simulation)).x);
    }
    for (stage, (cells, expected)) in sight_x.chunks(ROWS_PER_STAGE).zip(stages) {
        assert!((stage[ROWS_PER_STAGE - 1] - expected).abs() < 0.02, "{cells}: {stage:?}");
    }
}

#[test]
fn mistakes_in_a_gaze_are_explained() {
    for (text, words) in [
        ("gaze.target = 'bal'\n[[objects]]\nname = 'ball'\nshape = 'sphere'\nsize = [1, 1, 1]", "did you mean `ball`"),
        ("gaze.target = [1, 2]", "expected [x, y, z]"),
        ("gaze.material = 'eys'", "did you mean `Eyes`"),
        ("[[characters]]\ngaze.eyes = 'bones'", "no eye bones that move its mesh"),
        ("gaze.uv_limits.up = -1", "from 0 to 1"),
    ] {
        let message = try_scene(text).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn inspect_tells_how_the_eyes_work() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("morphs.toml"), "gaze.eyes = 'morphs'").unwrap();
    let eyes = |path: std::path::PathBuf, options: &[&str]| {
        let report = succeeds(inhabit(folder.path()).arg("inspect").arg(path).arg("--json").args(options));
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["eyes"].clone()
    };
    assert_eq!(eyes(crate::support::root().join("assets/android.glb"), &[]), "uv");
    let Some(avatars) = shared("avatars") else { return };
    assert_eq!(eyes(avatars.join("rpm_male_apose_arkit.glb"), &[]), "bones");
    assert_eq!(eyes(avatars.join("rpm_male_apose_arkit.glb"), &["--scene", "morphs.toml"]), "morphs");
    assert_eq!(eyes(avatars.join("vrm0_godette_lookat_blendshape.vrm"), &[]), "morphs");
    // This avatar has eye bones, but the vertices of its eyes are weighted to the head.
    assert_eq!(eyes(avatars.join("rpm_newgen_webp_animpointer.glb"), &[]), "none");
}

/// Renders a close-up of the built-in avatar's face for each entry of `cells`. A take holds each entry for 0.3 s, under
/// the header `columns`. That is brief, so that all the pictures are taken before the first blink.
fn close_ups(sandbox: &Sandbox, eye_height: f32, columns: &str, cells: &[String]) -> Vec<image::RgbImage> {
    let head = pose_cells(Vec3::Y * eye_height, Quat::IDENTITY);
    let rows: String =
        (0..cells.len() * 10).map(|row| format!("{},{head},{}\n", row as f32 * 0.03, cells[row / 10])).collect();
    sandbox.write("take.csv", format!("time,{},{columns}\n{rows}", pose_columns("head")));
    sandbox.write("scene.toml", "");
    let times: Vec<_> = (0..cells.len()).map(|index| (index as f32 * 0.3 + 0.28).to_string()).collect();
    let options = "render --scene scene.toml --take take.csv --camera face --size 300x300 --out out.png --at";
    succeeds(sandbox.inhabit().args(options.split(' ')).arg(times.join(",")));
    let count = cells.len() as u32;
    (0..count).map(|index| tile(&sandbox.picture("out.png"), index, count)).collect()
}

/// How far the pupils are, in pixels, from where they are when the eyes look ahead, for each of `gazes`. A gaze is the
/// X and Y of a direction whose Z is -1.
fn pupil_shifts(sandbox: &Sandbox, eye_height: f32, gazes: &[Vec2]) -> Vec<Vec2> {
    // Each pupil is found by its white glint, which no eyelid covers.
    let find_pupils = |picture: &image::RgbImage| {
        let around_eyes = image::imageops::crop_imm(picture, 98, 115, 110, 50).to_image();
        centroid(&pixels_where(&around_eyes, |color| color.iter().all(|&channel| channel > 190)))
    };
    let cells: Vec<_> = [Vec2::ZERO].iter().chain(gazes).map(|gaze| format!("{},{},-1", gaze.x, gaze.y)).collect();
    let pupils: Vec<Vec2> =
        close_ups(sandbox, eye_height, "gaze_x,gaze_y,gaze_z", &cells).iter().map(find_pupils).collect();
    let looking_ahead = pupils[0];
    pupils[1..].iter().map(|&pupil| pupil - looking_ahead).collect()
}

#[test]
fn pupils_in_pictures_move_the_right_way_and_stop_at_the_limits() {
    const X: usize = 0;
    const Y: usize = 1;
    /// The built-in avatar's eyes move by shifting a texture. A unit of UV is 0.15 m, or about this many pixels.
    const PIXELS_PER_UV: f32 = 100.0;

    let Some(sandbox) = Sandbox::new() else { return };
    // The limits are the defaults of `gaze.uv_limits`, for a gaze along the axis and then against it. They have the
    // signs of the picture, in which Y runs down and the avatar's right is on the left.
    for (axis, eye_height, uv_limits) in [(X, 1.62, [-0.15, 0.15]), (Y, 1.62, [-0.05, 0.08]), (X, 1.1, [-0.15, 0.15])] {
        // In each direction, one gaze is within the limit and two are beyond it.
        let gazes = [0.2, 1.0, 3.0, -0.2, -1.0, -3.0].map(|slope| Vec2::AXES[axis] * slope);
        for (shifts, limit) in pupil_shifts(&sandbox, eye_height, &gazes).chunks(3).zip(uv_limits) {
            let [within, beyond, far_beyond] = [0, 1, 2].map(|index| shifts[index][axis] / (PIXELS_PER_UV * limit));
            assert!((0.15..0.8).contains(&within), "{shifts:?}");
            assert!((0.8..1.2).contains(&beyond) && (beyond - far_beyond).abs() < 0.05, "{shifts:?}");
            let other_axis = 1 - axis;
            assert!(shifts.iter().all(|shift| shift[other_axis].abs() < 1.5), "{shifts:?}");
        }
    }
}

#[test]
fn each_number_key_makes_a_different_face() {
    let Some(sandbox) = Sandbox::new() else { return };
    let cells = ["", "1", "2", "3", "4", "5"].map(|key| format!("{key},0,0,-1"));
    let faces = close_ups(&sandbox, EYE_HEIGHT, "keys,gaze_x,gaze_y,gaze_z", &cells);
    let faces: Vec<_> = faces.iter().map(|face| image::imageops::crop_imm(face, 105, 110, 90, 80).to_image()).collect();
    for (index, face) in faces.iter().enumerate() {
        assert!(faces[..index].iter().all(|other| difference(face, other) > 0.004), "key {index}");
    }
}

#[test]
fn a_hand_that_monado_tracks_curls_the_fingers() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--take take.csv --scale 8") else { return };
    let places = [Vec3::Y * 1.6, Vec3::new(-0.2, 1.2, -0.3), Vec3::new(0.2, 1.2, -0.3)];
    let poses = places.map(|position| pose_cells(position, Quat::IDENTITY));
    let columns = ["head", "left", "right"].map(pose_columns);
    // The virtual headset curls a tracked hand's last three fingers by its squeeze: 0 on the left, and 1 on the right.
    let columns = format!("time,{},left_hand_tracked,left_squeeze,right_hand_tracked,right_squeeze", columns.join(","));
    sandbox.write("take.csv", format!("{columns}\n0,{},1,0,1,1\n", poses.join(",")));
    sandbox.write("scene.toml", "");
    succeeds(program.args("--vr --scene scene.toml --record live.csv --seconds 5".split(' ')));

    let mut simulation = Simulation::new(&scene(""));
    for frame in inhabit::TakeReader::open(&sandbox.path("live.csv")).unwrap() {
        // Without the buttons, only the joints can close a hand.
        let mut frame = frame.unwrap();
        for hand in &mut frame.hands {
            hand.squeeze = 0.0;
        }
        simulation.step(&frame);
    }
    // This is how far a finger's bone is bent towards the palm, in degrees. `outwards` is its direction in the T-pose.
    let bend = |hand, finger, outwards: Vec3| {
        let [hand, finger] = [hand, finger].map(|bone| simulation.bone(bone).unwrap().rotation);
        let along = hand.inverse() * finger * outwards;
        // The angle runs from -90° to 270°, since a tight curl passes a half turn.
        along.dot(outwards).atan2(along.y).to_degrees().rem_euclid(360.0) - 90.0
    };
    let open = bend(Bone::LeftHand, Bone::LeftMiddleIntermediate, Vec3::X);
    let curled = bend(Bone::RightHand, Bone::RightMiddleIntermediate, Vec3::NEG_X);
    let index = bend(Bone::RightHand, Bone::RightIndexIntermediate, Vec3::NEG_X);
    println!("open {open}°, curled {curled}°, index {index}°");
    assert!(open.abs() < 30.0 && index.abs() < 30.0 && curled > 70.0);
}
