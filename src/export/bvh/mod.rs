//! Biovision motion capture, in metres. With every angle at zero it is a T-pose that faces +Z.

mod angles;
mod links;

use std::io::Write;

use anyhow::Result;
use glam::Vec3;

use super::bones::Bones;
use super::{FrameSpool, Key, Keyed};
use crate::humanoid::{Bone, ScaledSkeleton, Side};
use crate::math::Rigid;
use crate::simulation::Subject;
use angles::{Angles, Order};
use links::Link;

/// A joint further than this from the solved one, in metres, is worth a warning.
const NOTICEABLE: f32 = 0.01;

pub struct Bvh {
    bones: Bones,
    rigid: bool,
}

impl Bvh {
    pub fn new(subject: Subject, rigid: bool) -> Self {
        Self { bones: Bones::new(subject.skeleton, |_| true), rigid }
    }
}

impl Keyed for Bvh {
    fn key(&self, subject: Subject, key: &mut Key) {
        self.bones.key(subject.world_pose, key);
    }

    fn write(&self, reel: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let (bones, skeleton) = (&self.bones, subject.skeleton);
        let links = if self.rigid { links::rigid(bones, skeleton) } else { links::fitted(bones, &reel) };
        let mut hierarchy = Hierarchy { bones, skeleton, links: &links, out, depth: 0, written: Vec::new(), slides: 0 };
        hierarchy.line(format_args!("HIERARCHY"))?;
        hierarchy.joint(0)?;
        let written = hierarchy.written;
        writeln!(out, "MOTION\nFrames: {}\nFrame Time: {:.9}", reel.frames(), reel.fps.recip())?;
        let (error, frame) = motion(bones, &links, &written, &reel, out)?;
        if error > NOTICEABLE && !self.rigid {
            tracing::warn!(
                "at {:.2} s a joint is {:.1} cm from the solved body, which changes size more than a BVH can; \
                 start after that with --from, or give the wearer's `height` under [calibration]",
                frame as f64 / reel.fps,
                error * 100.0
            );
        }
        Ok(())
    }
}

struct Hierarchy<'a> {
    bones: &'a Bones,
    skeleton: &'a ScaledSkeleton,
    links: &'a [Link],
    out: &'a mut dyn Write,
    depth: usize,
    /// The joints so far, which is the order of their columns.
    written: Vec<usize>,
    slides: usize,
}

impl Hierarchy<'_> {
    fn joint(&mut self, joint: usize) -> Result<()> {
        let (bones, Link { mut offset, lever }, depth) = (self.bones, self.links[joint], self.depth);
        let bone = bones.0[joint].bone;
        let order = Order::of(bone);
        self.written.push(joint);
        if let Some(lever) = lever {
            // Their names hold no bone's, or a retargeter might take them for it.
            self.slides += 1;
            self.open_joint(&format!("slide{}a", self.slides), offset, order)?;
            self.open_joint(&format!("slide{}b", self.slides), lever, order)?;
            offset = -lever;
        }
        if bone == Bone::Hips {
            // Some programs add the root's offset to its position and some do not.
            self.open("ROOT hips", Vec3::ZERO)?;
            self.line(format_args!("CHANNELS 6 Xposition Yposition Zposition {}", order.1))?;
        } else {
            self.open_joint(bone.into(), offset, order)?;
        }
        bones.children(joint).try_for_each(|child| self.joint(child))?;
        if bones.children(joint).next().is_none() {
            self.open("End Site", tip(self.skeleton, bone))?;
        }
        while self.depth > depth {
            self.depth -= 1;
            self.line(format_args!("}}"))?;
        }
        Ok(())
    }

    fn open_joint(&mut self, name: &str, offset: Vec3, order: Order) -> Result<()> {
        self.open(&format!("JOINT {name}"), offset)?;
        self.line(format_args!("CHANNELS 3 {}", order.1))
    }

    fn open(&mut self, title: &str, offset: Vec3) -> Result<()> {
        self.line(format_args!("{title}"))?;
        self.line(format_args!("{{"))?;
        self.depth += 1;
        self.line(format_args!("OFFSET {:.6} {:.6} {:.6}", offset.x, offset.y, offset.z))
    }

    fn line(&mut self, text: std::fmt::Arguments) -> Result<()> {
        Ok(writeln!(self.out, "{}{text}", "\t".repeat(self.depth))?)
    }
}

/// Where a bone with no children ends, from its joint.
fn tip(skeleton: &ScaledSkeleton, bone: Bone) -> Vec3 {
    let (side, metre) = (bone.side().unwrap_or(Side::Left), skeleton.eye_height() / 1.65);
    let sole = skeleton.soles[side as usize];
    match bone.on(Side::Left) {
        Bone::Head => Vec3::Y * 0.18 * metre,
        Bone::Jaw | Bone::LeftEye => Vec3::Z * 0.03 * metre,
        Bone::LeftFoot => sole.tip,
        Bone::LeftToes => Vec3::Z * (sole.tip.z - sole.ball.z).max(0.02 * metre),
        Bone::LeftHand => side.mirror(Vec3::X) * 0.1 * metre,
        _ if bone.is_thumb() => side.mirror(Vec3::new(0.018, 0.0, 0.018)) * metre,
        _ => side.mirror(Vec3::X) * 0.025 * metre,
    }
}

/// Writes a line for each frame. Returns the furthest that a joint is from the solved one, and in which frame.
fn motion(
    bones: &Bones,
    links: &[Link],
    written: &[usize],
    reel: &FrameSpool,
    out: &mut dyn Write,
) -> Result<(f32, usize)> {
    let mut angles: Vec<_> = bones.0.iter().map(|joint| [Angles::new(Order::of(joint.bone)); 3]).collect();
    // Each joint's rotation in the world, and how far it has strayed.
    let mut strays = vec![Rigid::IDENTITY; links.len()];
    let (mut worst, mut count) = ((0.0, 0), 0);
    reel.play(reel.places(), |frame| {
        let hips = FrameSpool::place(frame, 0).position;
        write!(out, "{:.5} {:.5} {:.5}", hips.x, hips.y, hips.z)?;
        for &joint in written {
            let (place, [first, second, own]) = (FrameSpool::place(frame, joint), &mut angles[joint]);
            let (swing, reached) = links[joint].reach(place.position);
            if let Some(swing) = swing {
                write!(out, " {} {}", first.follow(swing), second.follow(swing.conjugate()))?;
            }
            write!(out, " {}", own.follow(place.rotation))?;
            strays[joint] = bones.0[joint].parent.map_or(Rigid::new(Vec3::ZERO, place.rotation), |parent| {
                strays[parent] * Rigid::new(reached - place.position, place.rotation)
            });
            let error = strays[joint].position.length();
            worst = if error > worst.0 { (error, count) } else { worst };
        }
        count += 1;
        Ok(writeln!(out)?)
    })?;
    Ok(worst)
}
