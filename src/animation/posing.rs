//! Between a humanoid's pose, which suits any figure, and the posture of one figure.

use glam::Vec3;
use strum::EnumCount;

use super::{Channel, Pose, hands};
use crate::humanoid::{Bone, Figure, Posture};
use crate::math::Rigid;

impl Pose {
    /// The T-pose with relaxed fingers, and with IK fully on.
    pub fn humanoid() -> Self {
        let mut pose = Self::new(Bone::COUNT, Channel::COUNT);
        hands::relax(&mut pose);
        Channel::IK.iter().for_each(|&(_, channel)| pose[channel] = 1.0);
        pose
    }

    /// Takes the `wanted` joints of `posture`, as seen from `root`. Shifts are kept in leg lengths.
    pub fn read(&mut self, figure: &Figure, posture: &Posture, root: Rigid, wanted: impl Fn(Bone) -> bool) {
        let leg = figure.leg_length();
        for bone in Bone::all().filter(|&bone| wanted(bone)) {
            let local = if bone == Bone::Hips { root.inverse() * posture.get(bone) } else { posture.local(bone) };
            self.set(bone as usize, Rigid::new((local.position - figure.offsets[bone]) / leg, local.rotation));
        }
        self[Channel::Clearance] = ((posture.lowest_sole(figure) - root.position.y) / leg).max(0.0);
    }

    /// Where `bone` is in its parent, within its limits.
    pub fn local(&self, figure: &Figure, bone: Bone) -> Rigid {
        let Rigid { position: shift, rotation } = self.get(bone as usize);
        let shift = if figure.translation || bone == Bone::Hips { shift * figure.leg_length() } else { Vec3::ZERO };
        Rigid::new(figure.offsets[bone] + shift, figure.limits[bone].clamp(rotation))
    }

    /// Poses `figure` on the floor at `root`. Whatever its proportions, the lower sole is as high as the performer's.
    pub fn stand(&self, figure: &Figure, root: Rigid, posture: &mut Posture) {
        posture.set(Bone::Hips, root * self.local(figure, Bone::Hips));
        Bone::all().skip(1).for_each(|bone| posture.attach(bone, self.local(figure, bone)));
        let sole = root.position.y + self[Channel::Clearance] * figure.leg_length();
        // The height of a foot that is far from the floor says nothing of where the body rests.
        let grounded = crate::math::smoothstep(0.5, 0.2, self[Channel::Clearance]);
        posture.shift(Vec3::Y * (sole - posture.lowest_sole(figure)) * grounded);
    }
}
