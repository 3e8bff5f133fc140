//! Falling over and getting up.

use inhabit::glam::Vec3;
use inhabit::{Bone, TrackingFrame};

use crate::motion::*;
use crate::support::{root, shared};

const RATE: f32 = 60.0;

pub fn character(text: &str, seconds: f32, act: impl Fn(f32, &mut TrackingFrame)) -> Vec<Body> {
    watch(RATE, &scene(text), seconds, act, |time, run| Body::new(time, run, |bone| run.character_bone("a", bone)))
}

fn fastest(pair: &[Body]) -> f32 {
    most(pair[0].joints().map(|(bone, place)| place.position.distance(pair[1].at(bone)) * RATE))
}

/// Drops one character on `ground`, and says what is wrong with how it gets up, if anything is.
fn drop_one(seed: u64, avatar: &str, terrain: &str, ground: impl Fn(Vec3) -> f32) -> Result<(), String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |least: f32, most: f32| least + (most - least) * random.f32();
    let (height, turn) = (between(1.5, 5.0), [0; 3].map(|_| between(-180.0, 180.0)));
    let [legs, arms, torso] = [0; 3].map(|_| between(0.75, 1.3));
    let who = format!(
        "[[characters]]\nname = 'a'\n{avatar}\nproportions = {{ legs = {legs}, arms = {arms}, torso = {torso} }}"
    );
    let head = character(&who, 0.0, |_, _| {})[0].at(Bone::Head).y;
    let text = format!(
        "{terrain}\n{who}\nstart = 'ragdoll'\nposition = [0, {}, -6]\nrotation_degrees = {turn:?}",
        height + ground(Vec3::NEG_Z * 6.0) * 1.5
    );
    let bodies = character(&text, 11.5, |_, _| {});

    let clearance = |body: &Body| least(body.joints().map(|(_, place)| place.position.y - ground(place.position)));
    let landed = bodies.iter().position(|body| clearance(body) < 0.15).ok_or("it never lands")?;
    let low = |body: &Body| body.at(Bone::Head).y - ground(body.at(Bone::Head)) < 0.85 * head;
    let stands = bodies.iter().rposition(low).unwrap_or(landed);
    // One that starts with its head at the floor is still as it is let go, but has not yet fallen.
    let falling = landed.max(6);
    let rests =
        bodies[falling..stands].windows(2).position(|pair| fastest(pair) < 0.4).ok_or("it never rests")? + falling;
    let (speed, depth) = (most(bodies[rests..].windows(2).map(fastest)), -least(bodies[rests..].iter().map(clearance)));
    let seconds = (stands - landed) as f32 / RATE;
    if seconds < 10.0 && stands + 1 < bodies.len() && speed < 4.0 && depth < 0.03 {
        return Ok(());
    }
    Err(format!("seed {seed} {avatar}: stands after {seconds} s, moves at {speed} m/s, goes {depth} m deep"))
}

/// `INHABIT_DROPS=200` runs them all.
#[test]
fn dropped_characters_of_every_build_get_up_smoothly() {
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
        .filter_map(|seed| drop_one(seed, &avatars[seed as usize % avatars.len()], "", |_| 0.0).err())
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn they_get_up_on_a_ramp_too() {
    let ramp = "[[objects]]\nshape = 'box'\nsize = [14, 1, 14]\nposition = [0, 0.5, -6]\nrotation_degrees = [15, 0, 0]";
    let (sine, cosine) = 15_f32.to_radians().sin_cos();
    for seed in 0..4 {
        drop_one(seed, "", ramp, |point| (0.5 + (0.5 - (point.z + 6.0) * sine) / cosine).max(0.0)).unwrap();
    }
}

#[test]
fn knees_and_elbows_of_a_limp_body_bend_only_their_own_way() {
    for turn in [0, 90, 200, 290] {
        let text = format!(
            "[[characters]]\nname = 'a'\nstart = 'ragdoll'\nposition = [0, 2.5, -3]\nrotation_degrees = [{turn}, 0, 20]"
        );
        for body in character(&text, 2.0, |_, _| {}) {
            let backwards = |upper: Bone, lower: Bone, end: Bone, way: Vec3| {
                (body.at(end) - body.at(lower)).normalize().dot(body.get(upper).rotation * way)
            };
            assert!(
                backwards(Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot, Vec3::Z) < 0.2,
                "{turn} at {}",
                body.time
            );
            assert!(
                backwards(Bone::RightUpperArm, Bone::RightLowerArm, Bone::RightHand, Vec3::NEG_Z) < 0.2,
                "{turn} at {}",
                body.time
            );
        }
    }
}

/// The right hand goes forward by 45 cm in `seconds`, at chest height, from the time `at`.
fn shove(at: f32, seconds: f32) -> impl Fn(f32, &mut TrackingFrame) {
    move |time, frame| {
        let out = ease(at, at + seconds, time) - ease(at + seconds, at + seconds + 0.5, time);
        frame.hands[1].grip = frame.hands[1]
            .grip
            .map(|grip| inhabit::Rigid::new(Vec3::new(0.1, 1.25, -0.05 - 0.45 * out), grip.rotation));
    }
}

#[test]
fn a_light_push_is_ridden_and_a_hard_one_knocks_over() {
    let text = "[[characters]]\nname = 'a'\nposition = [0.1, 0, -0.55]";
    let lowest_head = |bodies: &[Body]| least(bodies.iter().map(|body| body.at(Bone::Head).y));
    let light = character(text, 4.0, shove(0.5, 0.8));
    assert!(lowest_head(&light) > 1.35 && light[240].at(Bone::Hips).z < -0.63, "{}", light[240].at(Bone::Hips));
    let hard = character(text, 10.0, shove(0.5, 0.12));
    assert!(lowest_head(&hard) < 0.4 && hard[600].at(Bone::Head).y > 1.35);
}

#[test]
fn one_who_is_hit_while_rising_falls_again() {
    let lying = "[[characters]]\nname = 'a'\nstart = 'ragdoll'\nposition = [0, 0.2, -3]\nrotation_degrees = [90, 0, 0]";
    let left_alone = character(lying, 8.0, |_, _| {});
    let kneeling = left_alone.iter().find(|body| body.at(Bone::Head).y > 0.7).unwrap();
    let above = kneeling.at(Bone::Chest) + Vec3::Y * (4.9 * kneeling.time.powi(2) + 0.3);
    let hit = character(
        &format!(
            "{lying}\n[[objects]]\nshape = 'sphere'\nsize = [0.3, 0.3, 0.3]\nposition = {above}\ndynamic = true\nmass = 1"
        ),
        8.0,
        |_, _| {},
    );
    let later = (kneeling.time * RATE) as usize + 100;
    assert!(left_alone[later].at(Bone::Head).y > 1.0 && hit[later].at(Bone::Head).y < 0.6);
}

#[test]
fn the_wearer_goes_limp_and_comes_back_and_their_view_never_moves() {
    let bodies =
        solve_at(RATE, &scene(""), 12.0, |time, frame| frame.hands[1].stick_click = (0.5..0.6).contains(&time));
    assert!(least(bodies.iter().map(|body| body.at(Bone::Head).y)) < 0.4);
    assert!(bodies[720].at(Bone::Head).distance(bodies[0].at(Bone::Head)) < 1e-3);
    assert!(bodies.iter().all(|body| body.world_from_tracking.position.length() < 1e-3));
    assert!(most(bodies[180..].windows(2).map(fastest)) < 4.0);
}

#[test]
fn the_sample_scenes_run() {
    for name in ["ragdolls", "crowd"] {
        let scene = inhabit::Scene::load(&root().join(format!("config/{name}.toml"))).unwrap();
        let bodies = solve_at(30.0, &scene, 6.0, |time, frame| frame.hands[1].stick.y = -f32::from(time % 0.5 < 0.2));
        assert!(bodies[180].at(Bone::Head).distance(bodies[0].at(Bone::Head)) < 1e-3, "{name}");
    }
}
