//! Which body tracker is on which joint, and how it is strapped on.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use super::Tracker;
use crate::math::Rigid;

/// A tracker further than this from every free joint, in metres, is not being worn.
const FURTHEST: f32 = 0.45;
/// A strap slides round a limb far more easily than along it, so height tells joints apart best.
const WEIGHTS: Vec3 = Vec3::new(1.0, 2.0, 1.0);

/// A tracker as the runtime reports it: any number that stays the same for one device, and its pose.
pub type RawTracker = (u64, Rigid);

/// For each [`Tracker`], the device, and the joint in that device's space.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrackerOffsets([Option<(u64, Rigid)>; Tracker::COUNT]);

impl TrackerOffsets {
    /// `joints` are those of someone standing as the wearer is now, facing their -Z.
    pub fn assign(devices: &[RawTracker], joints: &[Rigid; Tracker::COUNT]) -> Self {
        let pair = |role: usize, device: &RawTracker| {
            (((device.1.position - joints[role].position) * WEIGHTS).length(), role, *device)
        };
        let mut pairs: Vec<_> =
            (0..Tracker::COUNT).flat_map(|role| devices.iter().map(move |device| pair(role, device))).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut straps = Self::default();
        for (_, role, (id, device)) in pairs.into_iter().take_while(|pair| pair.0 < FURTHEST) {
            if straps.0[role].is_none() && straps.0.iter().flatten().all(|strap| strap.0 != id) {
                let mut joint = joints[role];
                // People stand with their feet any distance apart, and only the tracker knows how far.
                if matches!(
                    Tracker::VARIANTS[role],
                    Tracker::LeftFoot | Tracker::RightFoot | Tracker::LeftKnee | Tracker::RightKnee
                ) {
                    joint.position += (device.position - joint.position).project_onto(joint.rotation * Vec3::X);
                }
                straps.0[role] = Some((id, device.inverse() * joint));
            }
        }
        straps
    }

    pub fn joints(&self, devices: &[RawTracker]) -> [Option<Rigid>; Tracker::COUNT] {
        self.0.map(|strap| strap.and_then(|(id, joint)| Some(devices.iter().find(|device| device.0 == id)?.1 * joint)))
    }

    pub fn worn(&self) -> impl Iterator<Item = Tracker> {
        Tracker::VARIANTS.iter().zip(self.0).filter_map(|(&role, strap)| strap.map(|_| role))
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn any_subset_is_assigned_however_it_is_strapped_on() {
        let places =
            [[0.0, 0.95], [-0.1, 0.08], [0.1, 0.08], [0.0, 1.2], [-0.22, 1.12], [0.22, 1.12], [-0.1, 0.5], [0.1, 0.5]];
        let room = Rigid::upright(Vec3::new(2.0, 0.0, -1.0), 1.0);
        let joints = places.map(|[x, y]| room * Rigid::upright(Vec3::new(x, y, 0.0), 0.0));
        let mounts = [
            [0.16, 0.02, 0.0],
            [0.0, 0.02, -0.1],
            [0.0, 0.08, 0.05],
            [0.0, 0.1, -0.13],
            [-0.05, 0.05, 0.0],
            [0.05, 0.05, 0.0],
            [0.0, 0.1, -0.08],
            [0.0, 0.1, -0.08],
        ];
        for subset in 0..256_usize {
            let worn = |role: &usize| subset >> role & 1 == 1;
            let device = |role: usize| {
                (
                    100 - role as u64,
                    joints[role] * Rigid::new(mounts[role].into(), Quat::from_scaled_axis(Vec3::splat(role as f32))),
                )
            };
            let mut devices: Vec<_> = (0..8).filter(worn).map(device).collect();
            devices.push((7, Rigid::upright(Vec3::new(3.0, 0.8, -1.0), 0.0)));
            let straps = TrackerOffsets::assign(&devices, &joints);

            let moved = Rigid::new(Vec3::ONE, Quat::from_rotation_x(0.7));
            devices.iter_mut().for_each(|device| device.1 = moved * device.1);
            for (role, found) in straps.joints(&devices).into_iter().enumerate() {
                assert_eq!(found.is_some(), worn(&role), "{subset:b}");
                assert!(
                    found.is_none_or(|found| found.affine().abs_diff_eq((moved * joints[role]).affine(), 1e-4)),
                    "{subset:b}"
                );
            }
            assert_eq!(straps.joints(&[]), [None; 8]);
        }
    }
}
