//! Tests of ragdolls: how characters and the wearer fall over and get up.

use inhabit::glam::Vec3;
use inhabit::{Bone, TrackingFrame};

use crate::motion::*;
use crate::support::{root, shared};

/// These tests' frames a second.
const RATE: f32 = 60.0;

/// The body, in each frame, of the character named `a` in the scene `text`. `script` moves the wearer.
pub fn solve_character(text: &str, seconds: f32, script: impl Fn(f32, &mut TrackingFrame)) -> Vec<SolvedBody> {
    solve_character_at(RATE, &scene(text), seconds, script)
}

/// The speed, in metres a second, of the fastest joint between two consecutive frames.
fn top_speed(pair: &[SolvedBody]) -> f32 {
    max_of(pair[0].joints().map(|(bone, joint)| joint.position.distance(pair[1].position(bone)) * RATE))
}

/// Drops a character of random proportions from a random height and rotation, and checks that it gets up: within ten
/// seconds of landing, with no sudden movement, and without sinking into the ground.
///
/// `avatar` and `terrain` are parts of a scene file, and may be empty. `ground` gives the terrain's height under a
/// point.
fn check_drop(seed: u64, avatar: &str, terrain: &str, ground: impl Fn(Vec3) -> f32) -> Result<(), String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let height = between(1.5, 5.0);
    let rotation_degrees = [(); 3].map(|()| between(-180.0, 180.0));
    let [legs, arms, torso] = [(); 3].map(|()| between(0.75, 1.3));
    let character_table = format!(
        "[[characters]]\nname = 'a'\n{avatar}\nproportions = {{ legs = {legs}, arms = {arms}, torso = {torso} }}"
    );
    let standing_head_height = solve_character(&character_table, 0.0, stand_still)[0].position(Bone::Head).y;
    let start_y = height + ground(Vec3::NEG_Z * 6.0) * 1.5;
    let text = format!(
        "{terrain}\n{character_table}\nstart = 'ragdoll'\nposition = [0, {start_y}, -6]\n\
         rotation_degrees = {rotation_degrees:?}"
    );
    let bodies = solve_character(&text, 11.5, stand_still);

    // Three frames divide the run: the character lands, comes to rest, and is down for the last time.
    let above_ground = |point: Vec3| point.y - ground(point);
    let clearance = |body: &SolvedBody| min_of(body.joints().map(|(_, joint)| above_ground(joint.position)));
    let is_down = |body: &SolvedBody| above_ground(body.position(Bone::Head)) < 0.85 * standing_head_height;
    let landed = bodies.iter().position(|body| clearance(body) < 0.15).ok_or("it never lands")?;
    let last_down = bodies.iter().rposition(is_down).unwrap_or(landed);
    // A character that starts with its head near the floor is still for the first frames, though it has yet to fall.
    let moving = landed.max(6);
    let frames_to_rest = bodies[moving..last_down].windows(2).position(|pair| top_speed(pair) < 0.4);
    let at_rest = moving + frames_to_rest.ok_or("it never rests")?;

    let getting_up = &bodies[at_rest..];
    let speed = max_of(getting_up.windows(2).map(top_speed));
    let depth = -min_of(getting_up.iter().map(clearance));
    let seconds = (last_down - landed) as f32 / RATE;
    let ends_standing = last_down + 1 < bodies.len();
    if seconds < 10.0 && ends_standing && speed < 4.0 && depth < 0.03 {
        return Ok(());
    }
    Err(format!("seed {seed} {avatar}: stands after {seconds} s, moves at {speed} m/s, goes {depth} m deep"))
}

/// This makes 14 drops. For a longer run, set their number in the environment, as in `INHABIT_DROPS=200`.
#[test]
fn dropped_characters_of_every_build_get_up_smoothly() {
    // A character with no `path` has the built-in avatar.
    let mut avatars = vec![String::new()];
    if let Some(folder) = shared("avatars") {
        let names = [
            "rpm_template_tpose_untextured.glb",
            "kaykit_knight.glb",
            "vrm0_robot_cc0.vrm",
            "khronos_CesiumMan.glb",
            "unreal_names_kenney_zombie.glb",
            "quaternius_mannequin.glb",
        ];
        avatars.extend(names.map(|name| format!("path = '{}'", folder.join(name).display())));
    }
    let count = std::env::var("INHABIT_DROPS").map_or(14, |count| count.parse().unwrap());
    let faults: Vec<_> = (0..count)
        .filter_map(|seed| check_drop(seed, &avatars[seed as usize % avatars.len()], "", |_| 0.0).err())
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn they_get_up_on_a_ramp_too() {
    let ramp = "[[objects]]\nshape = 'box'\nsize = [14, 1, 14]\nposition = [0, 0.5, -6]\nrotation_degrees = [15, 0, 0]";
    let (sine, cosine) = 15_f32.to_radians().sin_cos();
    // The ground is the top face of the tilted box, or the floor where that is higher.
    let ground = |point: Vec3| (0.5 + (0.5 - (point.z + 6.0) * sine) / cosine).max(0.0);
    for seed in 0..4 {
        check_drop(seed, "", ramp, ground).unwrap();
    }
}

#[test]
fn knees_and_elbows_of_a_limp_body_bend_only_their_own_way() {
    for pitch in [0, 90, 200, 290] {
        let text = format!(
            "[[characters]]\nname = 'a'\nstart = 'ragdoll'\nposition = [0, 2.5, -3]\n\
             rotation_degrees = [{pitch}, 0, 20]"
        );
        for body in solve_character(&text, 2.0, stand_still) {
            // This is how far the lower bone points along `wrong_way`, which is in the upper bone's space, from -1 to
            // 1.
            let hyperextension = |[upper, lower, end]: [Bone; 3], wrong_way: Vec3| {
                (body.position(end) - body.position(lower)).normalize().dot(body.transform(upper).rotation * wrong_way)
            };
            let knee = hyperextension([Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot], Vec3::Z);
            assert!(knee < 0.2, "{pitch} at {}", body.time);
            let elbow = hyperextension([Bone::RightUpperArm, Bone::RightLowerArm, Bone::RightHand], Vec3::NEG_Z);
            assert!(elbow < 0.2, "{pitch} at {}", body.time);
        }
    }
}

/// A script in which, from the time `start`, the right hand goes forward by 45 cm in `seconds`, at chest height. It
/// then comes back in half a second.
fn shove(start: f32, seconds: f32) -> impl Fn(f32, &mut TrackingFrame) {
    move |time, frame| {
        let extension = ease(start, start + seconds, time) - ease(start + seconds, start + seconds + 0.5, time);
        let position = Vec3::new(0.1, 1.25, -0.05 - 0.45 * extension);
        let hand = &mut frame.hands[RIGHT];
        hand.grip = hand.grip.map(|grip| inhabit::Rigid::new(position, grip.rotation));
    }
}

#[test]
fn a_light_push_moves_a_character_and_a_hard_one_knocks_it_over() {
    let text = "[[characters]]\nname = 'a'\nposition = [0.1, 0, -0.55]";
    let lowest_head = |bodies: &[SolvedBody]| min_of(bodies.iter().map(|body| body.position(Bone::Head).y));
    let light = solve_character(text, 4.0, shove(0.5, 0.8));
    assert!(
        lowest_head(&light) > 1.35 && light[240].position(Bone::Hips).z < -0.63,
        "{}",
        light[240].position(Bone::Hips)
    );
    let hard = solve_character(text, 10.0, shove(0.5, 0.12));
    assert!(lowest_head(&hard) < 0.4 && hard[600].position(Bone::Head).y > 1.35);
}

#[test]
fn one_who_is_hit_while_rising_falls_again() {
    let lying = "[[characters]]\nname = 'a'\nstart = 'ragdoll'\nposition = [0, 0.2, -3]\nrotation_degrees = [90, 0, 0]";
    let left_alone = solve_character(lying, 8.0, stand_still);
    let kneeling = left_alone.iter().find(|body| body.position(Bone::Head).y > 0.7).unwrap();
    // A ball that falls from here, by ½gt², reaches the chest just as the character has risen to its knees.
    let above = kneeling.position(Bone::Chest) + Vec3::Y * (4.9 * kneeling.time.powi(2) + 0.3);
    let ball =
        format!("[[objects]]\nshape = 'sphere'\nsize = [0.3, 0.3, 0.3]\nposition = {above}\ndynamic = true\nmass = 1");
    let hit = solve_character(&format!("{lying}\n{ball}"), 8.0, stand_still);
    let later = (kneeling.time * RATE) as usize + 100;
    assert!(left_alone[later].position(Bone::Head).y > 1.0 && hit[later].position(Bone::Head).y < 0.6);
}

#[test]
fn the_wearer_goes_limp_and_comes_back_and_their_view_never_moves() {
    // Holding the right stick in makes the wearer go limp.
    let bodies = solve_at(RATE, &scene(""), 12.0, |time, frame| frame.hands[RIGHT].stick_click = time < 0.9);
    assert!(min_of(bodies.iter().map(|body| body.position(Bone::Head).y)) < 0.4);
    assert!(bodies[720].position(Bone::Head).distance(bodies[0].position(Bone::Head)) < 1e-3);
    assert!(bodies.iter().all(|body| body.world_from_tracking.position.length() < 1e-3));
    assert!(max_of(bodies[180..].windows(2).map(top_speed)) < 4.0);
}

#[test]
fn the_sample_scenes_run() {
    for name in ["ragdolls", "crowd"] {
        let scene = inhabit::Scene::load(&root().join(format!("config/{name}.toml"))).unwrap();
        // Holding the right stick back is the action `drop`, which the wearer does once a second.
        let bodies =
            solve_at(30.0, &scene, 12.0, |time, frame| frame.hands[RIGHT].stick.y = -pushed_if(time % 1.0 < 0.9));
        assert!(bodies[360].position(Bone::Head).distance(bodies[0].position(Bone::Head)) < 1e-3, "{name}");
    }
}
