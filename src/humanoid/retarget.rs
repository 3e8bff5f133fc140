//! Reading an animation on any rig as postures of the standard humanoid.

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3};

use super::{Bone, Description, Humanoid, Limb, Proportions, ScaledSkeleton, Side, WorldPose, find, reference};
use crate::import::{Animation, Model, Transform};
use crate::io::limits;
use crate::math::{Rigid, align, horizontal, rotation_between, rotation_of, smoothstep};

const FRAMES_PER_SECOND: f32 = 60.0;
/// In metres: more than anyone runs in the longest clip.
const FARTHEST: f32 = 20_000.0;
/// A rest pose more awkward than this is not a stance at all, as when every bone lies along its own X axis.
const NOT_A_STANCE: f32 = 0.4;

/// An animation as evenly spaced postures of its own performer, who stands on y = 0 and faces +Z.
pub struct Performance {
    pub skeleton: ScaledSkeleton,
    /// At least two, from the first key to the last.
    pub frames: Vec<WorldPose>,
    pub duration: f32,
}

impl Performance {
    pub fn new(model: &Model, animation: &Animation, description: &Description) -> Result<Self> {
        let found = find::bones(model, description)?;
        let (start, end) = played_span(model, animation, &found);
        limits::CLIP_SECONDS.check((end - start).ceil() as usize)?;
        let steps = ((end - start) * FRAMES_PER_SECOND).round().max(1.0);
        limits::CLIP_SAMPLES.check(steps as usize * (model.skeleton.nodes().len() + animation.channels.len()))?;
        let locals_at = |frame: usize| {
            let mut locals = model.skeleton.rest();
            animation.pose(start + (end - start) * frame as f32 / steps, &mut locals);
            locals
        };
        let awkwardness = |locals: &[Transform]| reference::awkwardness(&model.skeleton.compose(locals), &found.nodes);
        let mut stance = reference::choose(model, &found.nodes);
        if awkwardness(&stance) > NOT_A_STANCE {
            let scored = (0..=steps as usize).map(|frame| (awkwardness(&locals_at(frame)), frame));
            stance = locals_at(scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1));
        }
        let humanoid = Humanoid::from_reference(model, found, stance, description)?;
        let skeleton = ScaledSkeleton::new(&humanoid, &Proportions::default(), 1.0);
        let frames =
            (0..=steps as usize).map(|frame| read(&humanoid, &skeleton, &model.skeleton.compose(&locals_at(frame))));
        let mut performance =
            Self { frames: frames.collect(), skeleton, duration: (end - start).max(1.0 / FRAMES_PER_SECOND) };
        let sound = |place: Rigid| place.position.length() < FARTHEST && place.rotation.is_finite();
        let all_sound = performance.frames.iter().all(|frame| Bone::all().all(|bone| sound(frame.get(bone))));
        ensure!(all_sound, "its keys fling a bone far away, or scale it to nothing; export it again");
        if model.captured {
            performance.bring_to_origin();
        }
        Ok(performance)
    }

    /// A capture starts anywhere in its studio, facing any way, and says nothing of its floor or of what a flat foot is.
    fn bring_to_origin(&mut self) {
        let total = |part: &dyn Fn(&WorldPose) -> Vec3| self.frames.iter().map(part).sum::<Vec3>();
        let upright =
            rotation_between(reference::nearest_axis(total(&|frame| frame.rotations[Bone::Hips] * Vec3::Y)), Vec3::Y);
        // One who lies down throughout is not the wrong way up, so only a body on its feet is stood upright.
        let upright = if self.stands_along(upright.conjugate() * Vec3::Y) { upright } else { Quat::IDENTITY };
        let turn =
            rotation_between(horizontal(upright * total(&|frame| frame.rotations[Bone::Hips] * Vec3::Z)), Vec3::Z)
                * upright;
        self.frames.iter_mut().for_each(|frame| frame.transform(Rigid::new(Vec3::ZERO, turn)));
        Side::BOTH.into_iter().for_each(|side| self.flatten_foot(side));

        let mut soles: Vec<f32> = self.frames.iter().map(|frame| frame.lowest_sole(&self.skeleton)).collect();
        soles.sort_by(f32::total_cmp);
        let origin = self.frames[0].positions[Bone::Hips].with_y(soles[soles.len() / 5]);
        self.frames.iter_mut().for_each(|frame| frame.transform(Rigid::new(-origin, Quat::IDENTITY)));
    }

    /// Whether the lower foot keeps to one plane across `up` better than it does across Y.
    fn stands_along(&self, up: Vec3) -> bool {
        let spread = |up: Vec3| {
            let lower = |frame: &WorldPose| {
                frame.positions[Bone::LeftFoot].dot(up).min(frame.positions[Bone::RightFoot].dot(up))
            };
            self.frames.iter().map(lower).fold(f32::MIN, f32::max)
                - self.frames.iter().map(lower).fold(f32::MAX, f32::min)
        };
        spread(up) < spread(Vec3::Y)
    }

    /// Takes the foot to be flat, on average, while its ankle is at its lowest and the shin is upright.
    fn flatten_foot(&mut self, side: Side) {
        let [_, shin, foot] = Limb::Leg(side).bones();
        let mut standing: Vec<&WorldPose> =
            self.frames.iter().filter(|frame| (frame.rotations[shin] * Vec3::Y).y > 0.9).collect();
        standing.sort_by(|a, b| a.positions[foot].y.total_cmp(&b.positions[foot].y));
        let up = standing[..standing.len() / 3].iter().map(|frame| frame.rotations[foot].conjugate() * Vec3::Y).sum();
        let correction = rotation_between(Vec3::Y, up);
        for frame in &mut self.frames {
            frame.rotations[foot] *= correction;
            frame.rotations[Bone::LeftToes.on(side)] *= correction;
        }
    }
}

/// Many captures open with one frame of T-pose for calibration, which is no part of the motion.
fn played_span(model: &Model, animation: &Animation, found: &find::Found) -> (f32, f32) {
    let (start, end) = animation.span();
    let Some(&second) = animation.channels.first().and_then(|channel| channel.times.get(1)) else {
        return (start, end);
    };
    let [first, next] = [start, second].map(|time| {
        let mut locals = model.skeleton.rest();
        animation.pose(time, &mut locals);
        locals
    });
    let jumps = |&node: &usize| first[node].rotation.angle_between(next[node].rotation) > 0.7;
    (if model.captured && found.nodes.values().iter().flatten().any(jumps) { second } else { start }, end)
}

fn read(humanoid: &Humanoid, skeleton: &ScaledSkeleton, world: &[Affine3A]) -> WorldPose {
    let mut world_pose = WorldPose::default();
    for bone in Bone::all() {
        match humanoid.nodes[bone] {
            Some(node) => {
                let now = humanoid.standard_from_file * world[node];
                let rotation = rotation_of(&now) * rotation_of(&humanoid.tpose[node]).conjugate();
                world_pose.set(bone, Rigid::new(now.translation.into(), rotation));
            }
            None => world_pose.attach(bone, Rigid::new(skeleton.offsets[bone], Quat::IDENTITY)),
        }
    }
    // Rigs disagree on where a limb's roll lives. Rolling the upper bone to face the bend makes every elbow a hinge.
    for limb in Limb::ALL {
        let [upper, lower, _] = limb.bones();
        let [first, second] = [upper, lower].map(|bone| world_pose.rotations[bone] * limb.axis());
        let hinged = align([limb.axis(), limb.bend()], [first, second]);
        let own = world_pose.rotations[upper];
        let sure = smoothstep(0.2, 0.6, first.angle_between(second)) * smoothstep(2.8, 2.0, own.angle_between(hinged));
        world_pose.rotations[upper] = own.slerp(hinged, sure);
    }
    world_pose
}
