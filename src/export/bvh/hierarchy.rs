//! Writes a BVH's `HIERARCHY` section: the nested joints, each with its offset and channels.

use std::io::Write;

use anyhow::Result;
use glam::Vec3;

use super::Bvh;
use super::angles::ChannelOrder;
use crate::export::joints::HIPS;
use crate::humanoid::{Bone, ScaledSkeleton, Side};

/// The lengths in [`end_site`] are those of an adult whose eyes are this many metres high.
const TYPICAL_EYE_HEIGHT: f32 = 1.65;

/// Writes the section. Returns the joints' indices in the order written, which is also the order of a frame's numbers.
pub fn write(bvh: &Bvh, skeleton: &ScaledSkeleton, out: &mut dyn Write) -> Result<Vec<usize>> {
    let mut writer = HierarchyWriter { bvh, skeleton, out, depth: 0, file_order: Vec::new() };
    writer.line("HIERARCHY")?;
    writer.joint(HIPS)?;
    Ok(writer.file_order)
}

struct HierarchyWriter<'a> {
    bvh: &'a Bvh,
    skeleton: &'a ScaledSkeleton,
    out: &'a mut dyn Write,
    /// How many blocks are open, which is how many tabs indent a line.
    depth: usize,
    /// The indices of the joints that have been written so far.
    file_order: Vec<usize>,
}

impl HierarchyWriter<'_> {
    /// Writes the block of the joint at `index`, with all its descendants inside.
    fn joint(&mut self, index: usize) -> Result<()> {
        let joints = &self.bvh.joints;
        let bone = joints[index].bone;
        self.file_order.push(index);
        if index == HIPS {
            // Some programs add the root's offset to its position channels and others do not. Zero suits both.
            self.open_block("ROOT hips", Vec3::ZERO)?;
        } else {
            self.open_block(&format!("JOINT {bone}"), joints[index].offset)?;
        }
        let rotations = ChannelOrder::of(bone).names;
        if self.bvh.has_position[index] {
            self.line(&format!("CHANNELS 6 Xposition Yposition Zposition {rotations}"))?;
        } else {
            self.line(&format!("CHANNELS 3 {rotations}"))?;
        }

        let children: Vec<usize> = (0..joints.len()).filter(|&child| joints[child].parent == Some(index)).collect();
        if children.is_empty() {
            self.open_block("End Site", end_site(self.skeleton, bone))?;
            self.close_block()?;
        }
        for child in children {
            self.joint(child)?;
        }
        self.close_block()
    }

    fn open_block(&mut self, title: &str, offset: Vec3) -> Result<()> {
        self.line(title)?;
        self.line("{")?;
        self.depth += 1;
        self.line(&format!("OFFSET {:.6} {:.6} {:.6}", offset.x, offset.y, offset.z))
    }

    fn close_block(&mut self) -> Result<()> {
        self.depth -= 1;
        self.line("}")
    }

    fn line(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "{}{text}", "\t".repeat(self.depth))?)
    }
}

/// The tip of a bone that has no children, in metres from its joint in the T-pose. Programs draw the bone to there. The
/// tips of the feet and toes come from the avatar's own soles. The other tips are at typical lengths, scaled to the
/// avatar's height.
fn end_site(skeleton: &ScaledSkeleton, bone: Bone) -> Vec3 {
    let side = bone.side().unwrap_or(Side::Left);
    let size = skeleton.eye_height() / TYPICAL_EYE_HEIGHT;
    let sole = skeleton.soles[side as usize];
    // A bone on the right is matched as its twin on the left.
    match bone.on(Side::Left) {
        Bone::Head => Vec3::Y * 0.18 * size,
        Bone::Jaw | Bone::LeftEye => Vec3::Z * 0.03 * size,
        Bone::LeftFoot => sole.tip,
        Bone::LeftToes => Vec3::Z * (sole.tip.z - sole.ball.z).max(0.02 * size),
        Bone::LeftHand => side.mirror(Vec3::X) * 0.1 * size,
        _ if bone.is_thumb() => side.mirror(Vec3::new(0.018, 0.0, 0.018)) * size,
        // Only the other fingers are left.
        _ => side.mirror(Vec3::X) * 0.025 * size,
    }
}
