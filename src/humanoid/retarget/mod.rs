//! The first half of retargeting: reads an animation of any rig as poses of the standard humanoid.
//!
//! A model and one of its animations go in, and a [`RetargetedAnimation`] comes out. `animation/` turns that into a
//! clip that any avatar can play.

mod mocap;

use std::ops::Range;

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat};

use super::{
    Bone, BoneMap, Description, Humanoid, Limb, Proportions, ScaledSkeleton, Side, WorldPose, find, reference,
};
use crate::import::{Animation, Model, Transform};
use crate::io::limits;
use crate::math::{Rigid, align, rotation_of, smoothstep};

/// The rate at which an animation is resampled.
const FRAMES_PER_SECOND: f32 = 60.0;
/// No joint may be this many metres from the origin, which is further than anyone runs in the longest allowed clip.
const MAX_DISTANCE: f32 = 20_000.0;
/// The reference pose is the pose from which the T-pose is derived. One with a greater [`reference::stance_error`] is
/// not a standing body at all, as when every bone lies along its own X axis.
const MAX_STANCE_ERROR: f32 = 0.4;
/// A turn of more than this many radians between two keys is a jump to another pose, too fast to be real motion.
const JUMP_ANGLE: f32 = 0.7;

/// An animation as evenly spaced poses of the rig that it was made on, which stands on y = 0 and faces +Z.
pub struct RetargetedAnimation {
    /// The skeleton of the animation's own rig.
    pub skeleton: ScaledSkeleton,
    /// The poses from the first key to the last, both included. There are at least two.
    pub frames: Vec<WorldPose>,
    /// The seconds from the first frame to the last.
    pub duration: f32,
    /// The time of the first frame in the animation.
    pub start_time: f32,
    /// The rig that the animation was made on.
    pub humanoid: Humanoid,
}

impl RetargetedAnimation {
    /// Resamples `animation`, which moves the nodes of `model`.
    ///
    /// It fails if the rig is no humanoid, the animation is too long, or the keys give poses that are not usable.
    pub fn new(model: &Model, animation: &Animation, description: &Description) -> Result<Self> {
        let found = find::find_bones(model, description)?;
        let Range { start, end } = motion_times(model, animation, &found.nodes);
        let duration = end - start;
        limits::CLIP_SECONDS.check(duration.ceil() as usize)?;
        let intervals = (duration * FRAMES_PER_SECOND).round().max(1.0);
        let last_frame = intervals as usize;
        limits::CLIP_SAMPLES.check(last_frame * (model.skeleton.nodes().len() + animation.channels.len()))?;
        let locals_at = |frame: usize| sample(model, animation, start + duration * frame as f32 / intervals);

        // If the file has no pose that stands, the frame that stands best serves as the reference pose.
        let error =
            |locals: &[Transform]| reference::stance_error(&model.skeleton.world_matrices(locals), &found.nodes);
        let mut reference_pose = reference::choose_pose(model, &found.nodes);
        if error(&reference_pose) > MAX_STANCE_ERROR {
            let errors: Vec<f32> = (0..=last_frame).map(|frame| error(&locals_at(frame))).collect();
            let best_frame = (0..=last_frame).min_by(|&a, &b| errors[a].total_cmp(&errors[b]));
            reference_pose = locals_at(best_frame.unwrap_or(0));
        }
        let humanoid = Humanoid::from_reference_pose(model, found, reference_pose, description)?;
        let skeleton = ScaledSkeleton::new(&humanoid, &Proportions::default(), 1.0);

        let mut frames: Vec<WorldPose> = (0..=last_frame)
            .map(|frame| pose_from_nodes(&humanoid, &skeleton, &model.skeleton.world_matrices(&locals_at(frame))))
            .collect();
        ensure!(
            frames.iter().all(is_usable),
            "its keys fling a bone far away, or scale it to nothing; export it again"
        );
        if model.is_motion_capture {
            mocap::normalise(&mut frames, &skeleton);
        }
        Ok(Self { skeleton, frames, duration: duration.max(1.0 / FRAMES_PER_SECOND), start_time: start, humanoid })
    }
}

/// Each node's transform relative to its parent, at `time` seconds in `animation`.
fn sample(model: &Model, animation: &Animation, time: f32) -> Vec<Transform> {
    let mut locals = model.skeleton.rest();
    animation.sample_pose(time, &mut locals);
    locals
}

/// The times, in seconds, between which `animation` holds motion.
///
/// Many motion captures open with one key of T-pose for calibration. Such a key is recognised by the jump that
/// follows it, and is left out.
fn motion_times(model: &Model, animation: &Animation, nodes: &BoneMap) -> Range<f32> {
    let Range { start, end } = animation.time_range();
    let Some(&second_key) = animation.channels.first().and_then(|channel| channel.times.get(1)) else {
        return start..end;
    };
    let first_pose = sample(model, animation, start);
    let second_pose = sample(model, animation, second_key);
    let jumps = |&node: &usize| first_pose[node].rotation.angle_between(second_pose[node].rotation) > JUMP_ANGLE;
    if model.is_motion_capture && nodes.values().iter().flatten().any(jumps) { second_key..end } else { start..end }
}

fn is_usable(world_pose: &WorldPose) -> bool {
    Bone::all().all(|bone| world_pose.positions[bone].length() < MAX_DISTANCE && world_pose.rotations[bone].is_finite())
}

/// Reads the humanoid's pose, in standard space, from `matrices`, which holds every node's matrix in the file's space.
fn pose_from_nodes(humanoid: &Humanoid, skeleton: &ScaledSkeleton, matrices: &[Affine3A]) -> WorldPose {
    let mut world_pose = WorldPose::default();
    for bone in Bone::all() {
        match humanoid.nodes[bone] {
            Some(node) => {
                let posed = humanoid.standard_from_file * matrices[node];
                let turn_from_tpose = rotation_of(&posed) * rotation_of(&humanoid.tpose[node]).conjugate();
                world_pose.set(bone, Rigid::new(posed.translation.into(), turn_from_tpose));
            }
            // A stand-in moves rigidly with its parent.
            None => world_pose.set_local(bone, Rigid::new(skeleton.offsets[bone], Quat::IDENTITY)),
        }
    }
    if humanoid.digitigrade_legs.is_some() {
        // The straight legs that stand in for an animal's take the turns of its thighs, shins and paws.
        for side in Side::BOTH {
            let toes = Bone::LeftToes.on(side);
            let [_, shin, foot] = Limb::Leg(side).bones();
            world_pose.rotations[foot] = world_pose.rotations[toes];
            for bone in [shin, foot, toes] {
                world_pose.set_local(bone, Rigid::new(skeleton.offsets[bone], world_pose.local(bone).rotation));
            }
        }
    }
    for limb in Limb::ALL {
        align_hinge(&mut world_pose, limb);
    }
    world_pose
}

/// Twists the upper bone of `limb` until the elbow or knee bends about its usual axis, like a hinge.
///
/// Rigs disagree on which bone holds a limb's twist, and this brings them all to one convention.
fn align_hinge(world_pose: &mut WorldPose, limb: Limb) {
    let [upper, lower, _] = limb.bones();
    let animated = world_pose.rotations[upper];
    let upper_direction = animated * limb.axis();
    let lower_direction = world_pose.rotations[lower] * limb.axis();
    let hinged = align([limb.axis(), limb.bend_direction()], [upper_direction, lower_direction]);
    // The correction fades out for a limb too straight to show its hinge, and for a limb that is bent backwards and
    // would need nearly a half turn. The thresholds are in radians.
    let clearly_bent = smoothstep(0.2, 0.6, upper_direction.angle_between(lower_direction));
    let bent_forwards = smoothstep(2.8, 2.0, animated.angle_between(hinged));
    world_pose.rotations[upper] = animated.slerp(hinged, clearly_bent * bent_forwards);
}
