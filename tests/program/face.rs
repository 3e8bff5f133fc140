//! Where the eyes look, and what the face and fingers show.

use inhabit::glam::{Quat, Vec2, Vec3};
use inhabit::{Bone, GazeTarget, Rigid, Scene, Simulation, TrackingFrame};

use crate::graphics::{Bench, difference, panel, pixels_where, pose_cells, pose_columns};
use crate::motion::{EYES, carry, look, most, scene, shift, try_scene, watch};
use crate::support::{inhabit, shared, succeeds};

const BOTH_EYES: [Bone; 2] = [Bone::LeftEye, Bone::RightEye];

fn sight(eye: Rigid) -> Vec3 {
    eye.rotation * Vec3::Z
}

fn degrees_off(eye: Rigid, target: Vec3) -> f32 {
    sight(eye).angle_between(target - eye.position).to_degrees()
}

fn left_eye(_: f32, simulation: &Simulation) -> Rigid {
    simulation.bone(Bone::LeftEye).unwrap()
}

/// Holds `frame` for `seconds` more.
fn wait(simulation: &mut Simulation, frame: &mut TrackingFrame, seconds: u32) {
    for _ in 0..30 * seconds {
        frame.time += 1.0 / 30.0;
        simulation.step(frame);
    }
}

#[test]
fn eye_bones_converge_within_two_degrees_on_every_avatar_that_has_them() {
    let Some(folder) = shared("avatars") else { return };
    let (mut avatars, mut worst) = (0, 0.0_f32);
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let mut scene = scene("");
        let is_model = path.extension().is_some_and(|ending| ending == "glb" || ending == "vrm");
        if !is_model || scene.wear(&path).is_err() || Simulation::new(&scene).bone(Bone::LeftEye).is_none() {
            continue;
        }
        avatars += 1;
        let (mut simulation, mut frame) = (Simulation::new(&scene), TrackingFrame::standing(EYES));
        look(&mut frame, Quat::from_rotation_y(0.4) * Quat::from_rotation_z(0.2));
        // A VRM declares a range of its own, which is commonly 10°.
        let range = if path.extension().is_some_and(|ending| ending == "vrm") { 0.2 } else { 1.0 };
        for offset in [Vec3::new(0.5, 0.3, -1.0), Vec3::new(-0.6, -0.4, -1.0), Vec3::new(0.0, 0.0, -0.4)] {
            let target = frame.head.unwrap() * (offset * Vec3::new(range, range, 1.0));
            simulation.set_gaze_target(None, GazeTarget::Point(target)).unwrap();
            wait(&mut simulation, &mut frame, 1);
            worst = worst.max(most(BOTH_EYES.map(|eye| degrees_off(simulation.bone(eye).unwrap(), target))));
            assert!(worst < 2.0, "{}: {worst}° off {offset}", path.display());
        }
    }
    println!("{avatars} avatars, at worst {worst}° off");
    assert_eq!(avatars, 12);
}

#[test]
fn eyes_hold_still_as_the_head_turns_until_they_reach_their_limit() {
    let scene = scene("gaze.target = [0, 1.6, -2]");
    let turning = |time: f32, frame: &mut TrackingFrame| look(frame, Quat::from_rotation_y(time));
    let eyes =
        watch(90.0, &scene, 1.2, turning, |time, simulation| (left_eye(time, simulation), simulation.bone(Bone::Head)));
    assert!(most(eyes[..50].iter().map(|eye| degrees_off(eye.0, Vec3::new(0.0, 1.6, -2.0)))) < 0.5);
    let (eye, head) = eyes[eyes.len() - 1];
    assert!((sight(eye).angle_between(sight(head.unwrap())).to_degrees() - 40.0).abs() < 1.0);
}

#[test]
fn a_character_pursues_the_wearer_with_eyes_head_and_chest_and_jumps_to_a_new_target() {
    let scene = scene("[[characters]]\nname = 'a'\nposition = [0, 0, -2]\ngaze.target = 'wearer'");
    let strolling = |time: f32, frame: &mut TrackingFrame| carry(frame, shift(Vec3::X * 0.6 * time));
    let off = |time: f32, simulation: &Simulation| {
        degrees_off(simulation.character_bone("a", Bone::LeftEye).unwrap(), Vec3::new(0.6 * time, EYES, 0.0))
    };
    assert!(most(watch(90.0, &scene, 3.0, strolling, off).into_iter().skip(20)) < 1.0);

    let (mut simulation, mut frame) = (Simulation::new(&scene), TrackingFrame::standing(EYES));
    let aside = Vec3::new(2.0, EYES, 0.0);
    simulation.set_gaze_target(Some("a"), GazeTarget::Point(aside)).unwrap();
    wait(&mut simulation, &mut frame, 2);
    let yaw =
        |simulation: &Simulation, bone| sight(simulation.character_bone("a", bone).unwrap()).x.asin().to_degrees();
    let [chest, head, eye] = [Bone::UpperChest, Bone::Head, Bone::LeftEye].map(|bone| yaw(&simulation, bone));
    assert!(
        (3.0..11.0).contains(&chest) && (27.0..36.0).contains(&head) && (43.0..47.0).contains(&eye),
        "{chest} {head} {eye}"
    );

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
    let run = |scene: &Scene| watch(30.0, scene, 40.0, |_, frame| look(frame, Quat::from_rotation_y(0.4)), left_eye);
    let [first, again, other] = [0, 0, 1].map(|seed| run(&scene(&format!("gaze.seed = {seed}\n{mirror}"))));
    assert!(first == again && first != other);
    let meeting =
        |eyes: &[Rigid]| eyes.iter().filter(|eye| sight(**eye).dot(Vec3::NEG_Z) > 0.999).count() * 100 / eyes.len();
    assert!(meeting(&first) > 80 && meeting(&run(&scene(""))) == 0, "{}%", meeting(&first));
}

#[test]
fn triggers_rest_the_eyes_and_a_tracked_gaze_takes_over() {
    let folder = tempfile::tempdir().unwrap();
    let scene = scene("gaze.target = [-1, 1.6, -2]\n[input]\nlook_away = ['key_8']\nlook_at = ['key_9']");
    let head = pose_cells(Vec3::Y * 1.6, Quat::IDENTITY);
    let row = |index: usize| {
        format!("{},{head},{}\n", index as f32 / 20.0, [",,,", "8,,,", ",,,", "9,,,", ",0.5,0,-1"][index / 10])
    };
    let rows: String = (0..50).map(row).collect();
    let take = folder.path().join("take.csv");
    std::fs::write(&take, format!("time,{},keys,gaze_x,gaze_y,gaze_z\n{rows}", pose_columns("head"))).unwrap();
    let mut simulation = Simulation::new(&scene);
    let step = |frame: anyhow::Result<TrackingFrame>| {
        simulation.step(&frame.unwrap());
        sight(left_eye(0.0, &simulation)).x
    };
    let across: Vec<f32> = inhabit::TakeReader::open(&take).unwrap().map(step).skip(9).step_by(10).collect();
    assert!(
        across.iter().zip([-0.44, 0.0, 0.0, -0.44, 0.45]).all(|(x, wanted)| (x - wanted).abs() < 0.02),
        "{across:?}"
    );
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
    // It has eye bones, but its eyes are weighted to the head.
    assert_eq!(eyes(avatars.join("rpm_newgen_webp_animpointer.glb"), &[]), "none");
}

/// A close-up of the built-in avatar for each of `cells`, which are held in turn in these columns of a take.
fn close_ups(bench: &Bench, eye_height: f32, columns: &str, cells: &[String]) -> Vec<image::RgbImage> {
    let head = pose_cells(Vec3::Y * eye_height, Quat::IDENTITY);
    // All are taken before the first blink.
    let rows: String =
        (0..cells.len() * 10).map(|row| format!("{},{head},{}\n", row as f32 * 0.03, cells[row / 10])).collect();
    bench.write("take.csv", format!("time,{},{columns}\n{rows}", pose_columns("head")));
    bench.write("scene.toml", "");
    let times: Vec<_> = (0..cells.len()).map(|nth| (nth as f32 * 0.3 + 0.28).to_string()).collect();
    let options = "render --scene scene.toml --take take.csv --camera face --size 300x300 --out out.png --at";
    succeeds(bench.inhabit().args(options.split(' ')).arg(times.join(",")));
    (0..cells.len() as u32).map(|nth| panel(&bench.picture("out.png"), nth, cells.len() as u32)).collect()
}

#[test]
fn pupils_in_pictures_move_the_right_way_and_stop_at_the_limits() {
    let Some(bench) = Bench::new() else { return };
    // The white glint in each pupil, which no lid covers, from where it is when the eyes look ahead.
    let moves = |eye_height: f32, gazes: [[f32; 2]; 6]| {
        let cells: Vec<_> = [[0.0; 2]].iter().chain(&gazes).map(|[x, y]| format!("{x},{y},-1")).collect();
        let pupil = |picture: &image::RgbImage| {
            let screen = image::imageops::crop_imm(picture, 98, 115, 110, 50).to_image();
            let glints = pixels_where(&screen, |color| color.iter().all(|&channel| channel > 190));
            glints.iter().sum::<Vec2>() / glints.len() as f32
        };
        let places: Vec<Vec2> =
            close_ups(&bench, eye_height, "gaze_x,gaze_y,gaze_z", &cells).iter().map(pupil).collect();
        std::array::from_fn::<_, 6, _>(|nth| places[nth + 1] - places[0])
    };
    // The avatar faces the camera, so its right is the picture's left.
    for (axis, eye_height, [first, second]) in
        [(0, 1.62, [-0.15, 0.15]), (1, 1.62, [-0.05, 0.08]), (0, 1.1, [-0.15, 0.15])]
    {
        let moved = moves(eye_height, [0.2, 1.0, 3.0, -0.2, -1.0, -3.0].map(|slope| (Vec2::AXES[axis] * slope).into()));
        for (moved, limit) in moved.chunks(3).zip([first, second]) {
            // A unit of UV is 0.15 m, which is about 100 pixels here.
            let [some, far, further] = [0, 1, 2].map(|nth| moved[nth][axis] / (100.0 * limit));
            assert!(
                (0.15..0.8).contains(&some) && (0.8..1.2).contains(&far) && (far - further).abs() < 0.05,
                "{moved:?}"
            );
            assert!(moved.iter().all(|moved| moved[1 - axis].abs() < 1.5), "{moved:?}");
        }
    }
}

#[test]
fn each_number_key_makes_a_different_face() {
    let Some(bench) = Bench::new() else { return };
    let cells = ["", "1", "2", "3", "4", "5"].map(|key| format!("{key},0,0,-1"));
    let faces = close_ups(&bench, EYES, "keys,gaze_x,gaze_y,gaze_z", &cells);
    let faces: Vec<_> = faces.iter().map(|face| image::imageops::crop_imm(face, 105, 110, 90, 80).to_image()).collect();
    for (nth, face) in faces.iter().enumerate() {
        assert!(faces[..nth].iter().all(|other| difference(face, other) > 0.004), "key {nth}");
    }
}

#[test]
fn a_hand_that_monado_tracks_curls_the_fingers() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--take take.csv --scale 8") else { return };
    let places = [Vec3::Y * 1.6, Vec3::new(-0.2, 1.2, -0.3), Vec3::new(0.2, 1.2, -0.3)];
    let (columns, poses) =
        (["head", "left", "right"].map(pose_columns), places.map(|at| pose_cells(at, Quat::IDENTITY)));
    // The harness curls a tracked hand's last three fingers by the squeeze.
    let columns = format!("time,{},left_hand_tracked,left_squeeze,right_hand_tracked,right_squeeze", columns.join(","));
    bench.write("take.csv", format!("{columns}\n0,{},1,0,1,1\n", poses.join(",")));
    bench.write("scene.toml", "");
    succeeds(program.args("--vr --scene scene.toml --record live.csv --seconds 5".split(' ')));

    let mut simulation = Simulation::new(&scene(""));
    for frame in inhabit::TakeReader::open(&bench.path("live.csv")).unwrap() {
        // Without the buttons, only the joints can close a hand.
        let mut frame = frame.unwrap();
        frame.hands.iter_mut().for_each(|hand| hand.squeeze = 0.0);
        simulation.step(&frame);
    }
    let bend = |hand, finger, outwards: Vec3| {
        let [hand, finger] = [hand, finger].map(|bone| simulation.bone(bone).unwrap().rotation);
        let along = hand.inverse() * finger * outwards;
        // From -90° to 270°, since a tight curl passes a half turn.
        along.dot(outwards).atan2(along.y).to_degrees().rem_euclid(360.0) - 90.0
    };
    let open = bend(Bone::LeftHand, Bone::LeftMiddleIntermediate, Vec3::X);
    let curled = bend(Bone::RightHand, Bone::RightMiddleIntermediate, Vec3::NEG_X);
    let index = bend(Bone::RightHand, Bone::RightIndexIntermediate, Vec3::NEG_X);
    println!("open {open}°, curled {curled}°, index {index}°");
    assert!(open.abs() < 30.0 && index.abs() < 30.0 && curled > 70.0);
}
