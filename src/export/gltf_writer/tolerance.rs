//! Decides how far each track (one animated property, such as a joint's rotation) may stray when its keys are reduced.
//!
//! The limit is in world space: key reduction moves no joint by more than 0.5 mm, and turns none by more than 0.1°.
//! Tracks are in their parents' spaces, so their errors add up along a chain of joints, and a small turn of the hips
//! moves a fingertip a long way. Each joint therefore gets only a share of the whole.

use std::ops::Range;

use anyhow::Result;
use glam::Vec3;

use super::SpooledTrack;
use crate::export::FrameSpool;
use crate::math::Rigid;

/// How far key reduction may move a joint in the world, in metres.
const WORLD_DISTANCE: f32 = 0.0005;
/// How far key reduction may turn a joint in the world, in radians.
const WORLD_ANGLE: f32 = 0.1_f32.to_radians();
/// How far key reduction may change a morph's weight, which runs from 0 to 1, however little the morph moves.
const MORPH_WEIGHT: f32 = 0.01;
/// A quaternion of 32-bit floats has rounding noise of nearly this many radians, so no tolerance is finer.
const FINEST_ANGLE: f32 = 1e-6;

/// What kind of value a track holds, and how far an interpolated value may be from the true one.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// For a position: a distance in the track's own unit.
    Distance(f32),
    /// For a quaternion: an angle in radians.
    Angle(f32),
    /// For independent numbers, such as morph weights: a limit on each.
    EachNumber(f32),
}

impl Tolerance {
    /// For a rotation that has no parent and moves nothing else, such as the direction of gaze.
    pub const LONE_ROTATION: Self = Self::Angle(WORLD_ANGLE);
    /// For the weight of a VRM expression. It is strict because the avatar that will show the expression is unknown.
    pub const EXPRESSION: Self = Self::EachNumber(0.001);
    /// For a texture's offset or scale. It is under half a texel of a texture that is 4096 wide.
    pub const TEXTURE_COORDINATES: Self = Self::EachNumber(1e-4);
}

/// The track of one mesh's morph weights, which are in `columns`. For each morph, `rest` is its weight without
/// animation, and `travel` is the furthest that a weight of 1 moves a vertex, in metres.
///
/// The errors of all the morphs that are animated may add up at one vertex, and together stay within 0.5 mm.
pub fn morph_track(spool: &FrameSpool, columns: Range<usize>, rest: &[f32], travel: &[f32]) -> Result<SpooledTrack> {
    let mut is_animated = vec![false; rest.len()];
    spool.read(columns.clone(), |_, weights| {
        for (morph, &weight) in weights.iter().enumerate() {
            is_animated[morph] |= weight != rest[morph];
        }
        Ok(())
    })?;
    let total_travel: f32 = (0..rest.len()).filter(|&morph| is_animated[morph]).map(|morph| travel[morph]).sum();
    let tolerance = if total_travel > 0.0 { MORPH_WEIGHT.min(WORLD_DISTANCE / total_travel) } else { MORPH_WEIGHT };
    Ok(SpooledTrack { columns, tolerance: Tolerance::EachNumber(tolerance) })
}

/// One joint of a hierarchy, in a list that has every parent before its children.
#[derive(Clone, Copy)]
pub struct RestingJoint {
    /// The parent's index in the same list.
    pub parent: Option<usize>,
    /// The joint's transform in its parent's space when it is not animated.
    pub rest: Rigid,
}

/// The two tracks of one joint.
pub struct JointTracks {
    pub translation: SpooledTrack,
    pub rotation: SpooledTrack,
}

/// The tracks of `joints`, which are the first transforms in `spool`. One unit of their positions is `metres_per_unit`
/// in the world.
///
/// If the longest chain from a root to a leaf through a joint has n joints, that joint's share of the error is 1/n. The
/// shares along any chain then add up to at most 1.
pub fn joint_tracks(spool: &FrameSpool, joints: &[RestingJoint], metres_per_unit: f32) -> Result<Vec<JointTracks>> {
    let bone_lengths = greatest_bone_lengths(spool, joints)?;
    let mut joints_above = vec![0; joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        if let Some(parent) = joint.parent {
            joints_above[index] = joints_above[parent] + 1;
        }
    }
    // For each joint: the number of joints in its longest chain of descendants, and how far away a descendant can be.
    let mut joints_below = vec![0_u32; joints.len()];
    let mut reach = vec![0.0_f32; joints.len()];
    for (index, joint) in joints.iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            joints_below[parent] = joints_below[parent].max(joints_below[index] + 1);
            reach[parent] = reach[parent].max(reach[index] + bone_lengths[index]);
        }
    }

    let tracks_of = |index: usize| {
        let chain_length = (joints_above[index] + 1 + joints_below[index]) as f32;
        // Half of the joint's share of the distance is for its translation. The other half is for its rotation, which
        // moves a descendant by up to the angle times the reach. A leaf has no reach, so only the angle limits it.
        let distance = WORLD_DISTANCE / metres_per_unit / chain_length / 2.0;
        let angle = (WORLD_ANGLE / chain_length).min(distance / reach[index]).max(FINEST_ANGLE);
        JointTracks {
            translation: SpooledTrack {
                columns: FrameSpool::position_columns(index),
                tolerance: Tolerance::Distance(distance),
            },
            rotation: SpooledTrack { columns: FrameSpool::rotation_columns(index), tolerance: Tolerance::Angle(angle) },
        }
    };
    Ok((0..joints.len()).map(tracks_of).collect())
}

/// For each joint, its greatest distance from its parent, at rest or in any frame.
fn greatest_bone_lengths(spool: &FrameSpool, joints: &[RestingJoint]) -> Result<Vec<f32>> {
    let mut lengths: Vec<f32> = joints.iter().map(|joint| joint.rest.position.length()).collect();
    spool.read(spool.transform_columns(), |_, row| {
        for (index, length) in lengths.iter_mut().enumerate() {
            *length = length.max(Vec3::from_slice(&row[FrameSpool::position_columns(index)]).length());
        }
        Ok(())
    })?;
    Ok(lengths)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::FrameValues;

    #[test]
    fn the_morphs_that_are_animated_share_half_a_millimetre() {
        let frame = FrameValues { transforms: Vec::new(), numbers: vec![0.3, 0.0, 1.0] };
        let mut spool = FrameSpool::new(&frame, 60.0, &std::env::temp_dir()).unwrap();
        spool.push(&frame).unwrap();
        let tolerance_for = |travel: [f32; 3]| match morph_track(&spool, 0..3, &[0.0; 3], &travel).unwrap().tolerance {
            Tolerance::EachNumber(tolerance) => tolerance,
            other => panic!("{other:?}"),
        };
        assert!((tolerance_for([0.2, 9.0, 0.3]) - 0.001).abs() < 1e-6);
        assert_eq!(tolerance_for([0.001, 9.0, 0.0]), MORPH_WEIGHT);
        assert_eq!(tolerance_for([0.0; 3]), MORPH_WEIGHT);
    }
}
