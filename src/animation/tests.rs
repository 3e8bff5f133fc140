//! Tests of whole animation graphs, from their TOML to the pose that they produce.

use std::sync::Arc;

use glam::Quat;

use super::*;
use crate::humanoid::Bone;
use crate::settings::Document;

/// The seconds in one update.
const DT: f32 = 0.01;

/// Compiles a graph from TOML texts, each of which extends those before it.
fn compile(texts: &[&str]) -> Result<Graph, String> {
    let documents: Vec<_> = texts.iter().map(|text| Document::new("graph.toml", text)).collect();
    let parsed: Vec<GraphText> =
        documents.iter().map(Document::parse).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    let sources: Vec<_> = documents.iter().zip(&parsed).collect();
    let graph = Graph::new(&sources, std::iter::empty(), &mut |_, _| anyhow::bail!("these graphs name no files"));
    graph.map_err(|error| error.to_string())
}

fn animator_for(text: &str) -> Animator {
    Animator::new(Arc::new(compile(&[text]).unwrap()))
}

/// An animator whose first layer does nothing but play `motion`. `more_toml` is appended to its graph.
fn playing(motion: &str, more_toml: &str) -> Animator {
    animator_for(&format!("[[layers]]\nname = 'a'\nstates.only = {{ motion = '{motion}' }}\n{more_toml}"))
}

/// Updates `animator` for `seconds`, and returns the names of its layers' current states, joined by spaces.
fn run(animator: &mut Animator, seconds: f32) -> String {
    for _ in 0..(seconds / DT).round() as u32 {
        animator.update(DT);
    }
    animator.states().map(|(_, state)| state).collect::<Vec<_>>().join(" ")
}

fn rotation(animator: &Animator, bone: Bone) -> Quat {
    animator.pose().get(bone as usize).rotation
}

/// The second layer waves when the built-in trigger `get_up_back` fires, and sits while `crouch` is high. The first
/// layer waits for the second to fire `done` as the wave ends.
const TWO_LAYERS: &str = r#"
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
fn triggers_exit_times_and_assignments_drive_the_state_machines() {
    let mut animator = animator_for(TWO_LAYERS);
    assert_eq!(run(&mut animator, 0.1), "waiting idle");
    animator.set(BuiltinParameter::GetUpBack, true);
    assert_eq!(run(&mut animator, 1.0), "waiting wave");
    assert_eq!(animator.pose()[PoseChannel::RightHandIk], 0.0);
    assert_eq!(animator.pose()[PoseChannel::LeftHandIk], 1.0);
    assert_eq!(run(&mut animator, 0.5), "told idle");
    assert_eq!(animator.pose()[PoseChannel::RightHandIk], 1.0);
}

#[test]
fn interrupted_transitions_never_pop() {
    let mut animator = animator_for(TWO_LAYERS);
    run(&mut animator, 0.1);
    let mut largest_change = 0.0_f32;
    let mut largest_angle = 0.0_f32;
    for frame in 0..600 {
        let before = rotation(&animator, Bone::LeftUpperLeg);
        // Both rates of switching between sitting and standing are faster than the 50-frame cross-fade.
        let frames_between_switches = if frame < 300 { 30 } else { 2 };
        animator.set(BuiltinParameter::Crouch, frame / frames_between_switches % 2 == 0);
        animator.update(DT);
        largest_change = largest_change.max(rotation(&animator, Bone::LeftUpperLeg).angle_between(before));
        largest_angle = largest_angle.max(before.angle_between(Quat::IDENTITY));
    }
    assert!(largest_angle > 1.0 && largest_change < 0.08, "{largest_angle} {largest_change}");
}

#[test]
fn a_negative_speed_plays_backwards() {
    let mut forwards = playing("wave", "");
    let mut backwards =
        animator_for("parameters.rate = -2\n[[layers]]\nname = 'a'\nstates.only = { motion = 'wave', speed = 'rate' }");
    // Both stop 0.4 seconds from the start of the clip.
    run(&mut forwards, 0.4);
    run(&mut backwards, (library::BUILT_IN["wave"].duration - 0.4) / 2.0);
    assert!(rotation(&forwards, Bone::RightLowerArm).angle_between(rotation(&backwards, Bone::RightLowerArm)) < 0.01);
}

#[test]
fn masks_weights_and_additive_layers_apply_where_they_say() {
    let wave_over_idle = |layer_keys: &str| {
        playing("idle", &format!("[[layers]]\nname = 'b'\nstates.only = {{ motion = 'wave' }}\n{layer_keys}"))
    };
    let mut idle = playing("idle", "");
    let mut wave = playing("wave", "");
    let mut half_masked = wave_over_idle("weight = 0.5\nmask = ['right_arm', '!rightUpperArm']");
    let mut additive = wave_over_idle("mode = 'additive'");
    for animator in [&mut idle, &mut wave, &mut half_masked, &mut additive] {
        run(animator, 1.0);
    }
    let forearm = |animator: &Animator| rotation(animator, Bone::RightLowerArm);
    let upper_arm = |animator: &Animator| rotation(animator, Bone::RightUpperArm);

    assert!(forearm(&idle).angle_between(forearm(&wave)) > 1.0);
    assert!(forearm(&half_masked).angle_between(forearm(&idle).slerp(forearm(&wave), 0.5)) < 0.01);
    assert!(upper_arm(&half_masked).angle_between(upper_arm(&idle)) < 2e-3);
    // The wave starts from the idle pose, so adding the wave to the idle pose gives the wave.
    assert!(forearm(&additive).angle_between(forearm(&wave)) < 0.1);
}

#[test]
fn gaits_blend_in_step_and_their_strides_cover_the_speed() {
    let space = "[spaces.go]\nx = 'speed'\nmatch_speed = true\npoints = [{ motion = 'walk' }, { motion = 'jog' }]";
    let walk = &library::BUILT_IN["walk"];
    let jog = &library::BUILT_IN["jog"];
    let speed = walk.velocity.z.midpoint(jog.velocity.z);
    let mut animator = playing("go", space);
    animator.set(BuiltinParameter::Speed, speed);

    // The blended swing falls to zero only while the left foot is planted in both clips.
    let mut swing = Vec::new();
    for _ in 0..3000 {
        animator.update(DT);
        swing.push(animator.pose()[PoseChannel::LeftSwing]);
    }
    let strikes = swing.windows(2).filter(|pair| pair[0] > 0.01 && pair[1] <= 0.01).count() as f32;

    // The 3,000 updates last this long. Each of the two clips holds one stride.
    let seconds = 30.0;
    let stride_length = (walk.velocity.z * walk.duration).midpoint(jog.velocity.z * jog.duration);
    assert!((strikes - seconds * speed / stride_length).abs() <= 1.0, "{strikes}");
}

#[test]
fn a_later_source_extends_a_layer() {
    let extension = "
        [[layers]]
        name = 'second'
        states.fall.motion = 'fall'
        transitions = [{ from = 'any', to = 'fall', when = '!grounded' }]";
    let mut animator = Animator::new(Arc::new(compile(&[TWO_LAYERS, extension]).unwrap()));
    assert_eq!(run(&mut animator, 0.1), "waiting fall");
}

#[test]
fn mistakes_are_reported_at_their_line() {
    for (correct, wrong, line, message) in [
        ("\"sit_floor\"", "\"sit_flor\"", 13, "did you mean `sit_floor`?"),
        ("crouch > 0.5", "crouch", 15, "`crouch` is a float"),
        ("\"!busy\"", "\"busy > 1\"", 7, "`busy` is a bool"),
        ("busy = true", "busy = 3", 12, "expected true or false"),
        ("to = \"told\"", "to = \"tolled\"", 7, "did you mean `told`?"),
        ("right_hand", "right_hnd", 12, "did you mean `right_hand`?"),
        ("exit_time", "exit_tim", 17, "did you mean `exit_time`?"),
    ] {
        let error = compile(&[&TWO_LAYERS.replace(correct, wrong)]).unwrap_err();
        assert!(error.contains(message) && error.contains(&format!("graph.toml:{line}:")), "{error}");
    }
    assert!(
        compile(&["[spaces.a]\nx = 0\npoints = [{ motion = 'a', at = 0 }]"]).unwrap_err().contains("contains itself")
    );
}
