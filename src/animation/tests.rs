//! Graphs, from their text to the pose.

use std::sync::Arc;

use glam::Quat;

use super::*;
use crate::humanoid::Bone;
use crate::settings::Document;

const STEP: f32 = 0.01;

fn graph(texts: &[&str]) -> Result<Graph, String> {
    let documents: Vec<_> = texts.iter().map(|text| Document::new("graph.toml", text)).collect();
    let parsed: Vec<GraphText> =
        documents.iter().map(Document::parse).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    Graph::new(&documents.iter().zip(&parsed).collect::<Vec<_>>(), std::iter::empty(), &mut |_, _| {
        anyhow::bail!("these graphs name no files")
    })
    .map_err(|error| error.to_string())
}

fn animator(text: &str) -> Animator {
    Animator::new(Arc::new(graph(&[text]).unwrap()))
}

fn run(animator: &mut Animator, seconds: f32) -> String {
    (0..(seconds / STEP).round() as u32).for_each(|_| animator.update(STEP));
    animator.states().map(|(_, state)| state).collect::<Vec<_>>().join(" ")
}

fn turn(animator: &Animator, bone: Bone) -> Quat {
    animator.pose().get(bone as usize).rotation
}

fn playing(motion: &str, more: &str) -> Animator {
    animator(&format!("[[layers]]\nname = 'a'\nstates.only = {{ motion = '{motion}' }}\n{more}"))
}

const MACHINE: &str = r#"
parameters = { done = "trigger", busy = false }
[[layers]]
name = "first"
default = "waiting"
states = { waiting = {}, told = {} }
transitions = [{ from = "waiting", to = "told", when = ["done", "!busy"] }]
[[layers]]
name = "second"
default = "idle"
states.idle = { motion = "idle" }
states.wave = { motion = "wave", ik = { right_hand = 0 }, on_enter = { busy = true }, on_exit = { busy = false, done = true } }
states.sit = { motion = "sit_floor" }
transitions = [
    { from = "any", to = "sit", when = "crouch > 0.5", blend_time = 0.5 },
    { from = "idle", to = "wave", when = "get_up_back", blend_time = 0.5 },
    { from = "wave", to = "idle", exit_time = 0.5 },
    { from = "sit", to = "idle", when = "crouch <= 0.5", blend_time = 0.5 },
]"#;

#[test]
fn triggers_exit_times_and_assignments_move_the_machines() {
    let mut animator = animator(MACHINE);
    assert_eq!(run(&mut animator, 0.1), "waiting idle");
    animator.set(BuiltinParameter::GetUpBack, true);
    assert_eq!(run(&mut animator, 1.0), "waiting wave");
    assert_eq!([Channel::RightHandIk, Channel::LeftHandIk].map(|channel| animator.pose()[channel]), [0.0, 1.0]);
    assert_eq!(run(&mut animator, 0.5), "told idle");
    assert_eq!(animator.pose()[Channel::RightHandIk], 1.0);
}

#[test]
fn interrupted_transitions_never_pop() {
    let mut animator = animator(MACHINE);
    run(&mut animator, 0.1);
    let (mut sharpest, mut furthest) = (0.0_f32, 0.0_f32);
    for frame in 0..600 {
        let before = turn(&animator, Bone::LeftUpperLeg);
        animator.set(BuiltinParameter::Crouch, frame / if frame < 300 { 30 } else { 2 } % 2 == 0);
        animator.update(STEP);
        sharpest = sharpest.max(turn(&animator, Bone::LeftUpperLeg).angle_between(before));
        furthest = furthest.max(before.angle_between(Quat::IDENTITY));
    }
    assert!(furthest > 1.0 && sharpest < 0.08, "{furthest} {sharpest}");
}

#[test]
fn a_negative_speed_plays_backwards() {
    let mut forwards = playing("wave", "");
    let mut backwards =
        animator("parameters.rate = -2\n[[layers]]\nname = 'a'\nstates.only = { motion = 'wave', speed = 'rate' }");
    run(&mut forwards, 0.4);
    run(&mut backwards, (library::BUILT_IN["wave"].duration - 0.4) / 2.0);
    assert!(turn(&forwards, Bone::RightLowerArm).angle_between(turn(&backwards, Bone::RightLowerArm)) < 0.01);
}

#[test]
fn masks_weights_and_additive_layers_apply_where_they_say() {
    let layered =
        |keys: &str| playing("idle", &format!("[[layers]]\nname = 'b'\nstates.only = {{ motion = 'wave' }}\n{keys}"));
    let mut all = [
        playing("idle", ""),
        playing("wave", ""),
        layered("weight = 0.5\nmask = ['right_arm', '!rightUpperArm']"),
        layered("mode = 'additive'"),
    ];
    all.iter_mut().for_each(|animator| drop(run(animator, 1.0)));
    let [idle, wave, half, added] = all.each_ref().map(|animator| turn(animator, Bone::RightLowerArm));
    assert!(idle.angle_between(wave) > 1.0 && half.angle_between(idle.slerp(wave, 0.5)) < 0.01);
    assert!(turn(&all[2], Bone::RightUpperArm).angle_between(turn(&all[0], Bone::RightUpperArm)) < 2e-3);
    // The wave starts from the idle pose, so adding it to that pose gives the wave.
    assert!(added.angle_between(wave) < 0.1);
}

#[test]
fn gaits_blend_in_step_and_their_strides_cover_the_speed() {
    let space = "[spaces.go]\nx = 'speed'\nmatch_speed = true\npoints = [{ motion = 'walk' }, { motion = 'jog' }]";
    let [walk, jog] = ["walk", "jog"].map(|name| &library::BUILT_IN[name]);
    let mut animator = playing("go", space);
    animator.set(BuiltinParameter::Speed, walk.velocity.z.midpoint(jog.velocity.z));
    let swing: Vec<f32> = (0..3000).map(|_| (animator.update(STEP), animator.pose()[Channel::LeftSwing]).1).collect();
    let strikes = swing.windows(2).filter(|pair| pair[0] > 0.01 && pair[1] <= 0.01).count() as f32;
    let stride = (walk.velocity.z * walk.duration).midpoint(jog.velocity.z * jog.duration);
    assert!((strikes - 30.0 * walk.velocity.z.midpoint(jog.velocity.z) / stride).abs() <= 1.0, "{strikes}");
}

#[test]
fn a_later_part_extends_a_layer() {
    let extension = "[[layers]]\nname = 'second'\nstates.fall.motion = 'fall'\ntransitions = [{ from = 'any', to = 'fall', when = '!grounded' }]";
    let mut animator = Animator::new(Arc::new(graph(&[MACHINE, extension]).unwrap()));
    assert_eq!(run(&mut animator, 0.1), "waiting fall");
}

#[test]
fn mistakes_are_reported_at_their_line() {
    for (right, wrong, line, message) in [
        ("\"sit_floor\"", "\"sit_flor\"", 13, "did you mean `sit_floor`?"),
        ("crouch > 0.5", "crouch", 15, "`crouch` is a float"),
        ("\"!busy\"", "\"busy > 1\"", 7, "`busy` is a bool"),
        ("busy = true", "busy = 3", 12, "expected true or false"),
        ("to = \"told\"", "to = \"tolled\"", 7, "did you mean `told`?"),
        ("right_hand", "right_hnd", 12, "did you mean `right_hand`?"),
        ("exit_time", "exit_tim", 17, "did you mean `exit_time`?"),
    ] {
        let error = graph(&[&MACHINE.replace(right, wrong)]).unwrap_err();
        assert!(error.contains(message) && error.contains(&format!("graph.toml:{line}:")), "{error}");
    }
    assert!(
        graph(&["[spaces.a]\nx = 0\npoints = [{ motion = 'a', at = 0 }]"]).unwrap_err().contains("contains itself")
    );
}
