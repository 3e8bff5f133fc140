//! Writes the body as Biovision motion capture (BVH), in metres. With every angle at zero it is a T-pose facing +Z.
//!
//! The humanoid's bones go in, in each frame. A text file comes out, with a `HIERARCHY` section that defines the joints
//! and a `MOTION` section that has a line of numbers for each frame. The hierarchy depends only on the avatar, its
//! settings and its size, and never on the motion.

mod angles;
mod hierarchy;

use std::io::Write;

use anyhow::Result;

use super::joints::{HumanoidJoint, humanoid_joints, sample_joints};
use super::{FrameFormat, FrameSpool, FrameValues};
use crate::humanoid::{Bone, ScaledSkeleton, Side};
use crate::simulation::Subject;
use angles::{ChannelOrder, EulerFilter};

/// The decimal places of `Frame Time`. With the usual six, an hour at 60 frames a second would drift by 72 ms.
const FRAME_TIME_DECIMALS: usize = 9;

/// The BVH format, set up for one avatar.
pub struct Bvh {
    joints: Vec<HumanoidJoint>,
    /// For each joint, whether it has position channels as well as rotation channels.
    has_position: Vec<bool>,
}

impl Bvh {
    /// If `rigid`, only the hips get position channels.
    pub fn new(skeleton: &ScaledSkeleton, rigid: bool) -> Self {
        let joints = humanoid_joints(skeleton, |_| true);
        let needs_position = |bone: Bone| bone == Bone::Hips || (!rigid && can_move_in_parent(skeleton, bone));
        let has_position = joints.iter().map(|joint| needs_position(joint.bone)).collect();
        Self { joints, has_position }
    }

    /// Writes a line for each frame, with the channels of the joints in `file_order`.
    fn write_frames(&self, file_order: &[usize], spool: &FrameSpool, out: &mut dyn Write) -> Result<()> {
        let mut filters: Vec<EulerFilter> =
            self.joints.iter().map(|joint| EulerFilter::new(ChannelOrder::of(joint.bone))).collect();
        spool.read(spool.transform_columns(), |_, row| {
            let mut separator = "";
            for &joint in file_order {
                let local = FrameSpool::transform_in(row, joint);
                write!(out, "{separator}")?;
                separator = " ";
                if self.has_position[joint] {
                    // Importers use position channels in place of the joint's OFFSET, so this is the whole position.
                    write!(out, "{:.5} {:.5} {:.5} ", local.position.x, local.position.y, local.position.z)?;
                }
                let angles = filters[joint].next_angles(local.rotation);
                write!(out, "{:.3} {:.3} {:.3}", angles.x, angles.y, angles.z)?;
            }
            writeln!(out)?;
            Ok(())
        })
    }
}

impl FrameFormat for Bvh {
    fn sample(&self, subject: Subject, values: &mut FrameValues) {
        sample_joints(&self.joints, subject.world_pose, values);
    }

    fn write(&self, spool: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()> {
        let file_order = hierarchy::write(self, subject.skeleton, out)?;
        writeln!(out, "MOTION")?;
        writeln!(out, "Frames: {}", spool.frame_count())?;
        writeln!(out, "Frame Time: {:.FRAME_TIME_DECIMALS$}", spool.fps.recip())?;
        self.write_frames(&file_order, &spool, out)
    }
}

/// Whether the simulation can move the joint of `bone` away from its T-pose position in its parent's space.
///
/// IK changes the lengths of the clavicles, the limbs and the spine, which moves each joint of an arm, the knees and
/// ankles, and each joint from the waist to the head. A scene's setting `avatar.rig.translation` lets clips move every
/// joint. The fingers and face otherwise only turn, and a ragdoll keeps the lengths that the body had when it went
/// limp.
fn can_move_in_parent(skeleton: &ScaledSkeleton, bone: Bone) -> bool {
    let is_in_limb = matches!(
        bone.on(Side::Left),
        Bone::LeftUpperArm | Bone::LeftLowerArm | Bone::LeftHand | Bone::LeftLowerLeg | Bone::LeftFoot
    );
    let is_in_spine = (Bone::Spine..=Bone::Head).contains(&bone);
    is_in_limb || is_in_spine || skeleton.clips_translate_bones
}

/// Whether `start`, the text of a file up to at least its first frame, is a BVH that we wrote.
///
/// BVH has no place for a signature, so this looks for our exact root joint and our unusually precise frame time.
/// Blender keeps the root when it exports such a file again, but writes the frame time with six decimal places.
pub fn is_our_bvh(start: &str) -> bool {
    const ROOT: &str = "HIERARCHY\nROOT hips\n{\n\tOFFSET 0.000000 0.000000 0.000000\n\
        \tCHANNELS 6 Xposition Yposition Zposition ";
    let frame_time = start.lines().find_map(|line| line.strip_prefix("Frame Time: "));
    let decimals = frame_time.and_then(|time| time.split_once('.')).map(|(_, fraction)| fraction.len());
    start.starts_with(ROOT) && decimals == Some(FRAME_TIME_DECIMALS)
}
