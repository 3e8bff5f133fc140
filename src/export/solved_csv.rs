//! Writes the solved body as CSV: for each row of the take, its time and every bone's transform in the world.

use std::io::Write;

use anyhow::Result;

use crate::humanoid::{Bone, ScaledSkeleton};
use crate::simulation::Subject;

/// A bone has a column for each of these: its position, then its rotation as a quaternion.
const COLUMN_SUFFIXES: [&str; 7] = ["x", "y", "z", "qx", "qy", "qz", "qw"];

/// A CSV file whose header has been written.
pub struct SolvedCsv {
    /// The bones that the header names. Every row has these, even after the take changes to another avatar.
    bones: Vec<Bone>,
}

impl SolvedCsv {
    /// Writes the header for the bones that the avatar has.
    pub fn start(skeleton: &ScaledSkeleton, out: &mut dyn Write) -> Result<Self> {
        let bones: Vec<Bone> = Bone::all().filter(|&bone| skeleton.present[bone]).collect();
        writeln!(out, "{}", header(&bones))?;
        Ok(Self { bones })
    }

    pub fn write_row(&self, time: f64, subject: Subject, out: &mut dyn Write) -> Result<()> {
        write!(out, "{time}")?;
        for &bone in &self.bones {
            let transform = subject.avatar.humanoid.posed_bone(subject.skeleton, subject.world_pose, bone);
            for number in transform.position.to_array().into_iter().chain(transform.rotation.to_array()) {
                write!(out, ",{number:.6}")?;
            }
        }
        writeln!(out)?;
        Ok(())
    }
}

fn header(bones: &[Bone]) -> String {
    let mut header = String::from("time");
    for bone in bones {
        for suffix in COLUMN_SUFFIXES {
            header += &format!(",{bone}_{suffix}");
        }
    }
    header
}

/// Whether `line` is exactly the header that some avatar's solved CSV has.
pub fn is_header(line: &str) -> bool {
    let bones: Vec<Bone> = Bone::all().filter(|bone| line.contains(&format!(",{bone}_x,"))).collect();
    // A take also has columns such as `head_x` and `hips_x`, but its hands are `left_x` and `right_x`. Requiring the
    // hand bones therefore keeps a take from being mistaken for a solved CSV.
    let has_hands = bones.contains(&Bone::LeftHand) && bones.contains(&Bone::RightHand);
    has_hands && line == header(&bones)
}
