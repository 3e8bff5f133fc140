//! Inertialization of one rigid transform: hiding the jump when its source changes.

use glam::{Quat, Vec3};

use crate::math::{Rigid, SpringDamper, rotation_vector};

/// The blend counts as finished once the position offset is shorter than this, in metres.
const FINISHED_OFFSET: f32 = 0.01;

/// Follows a goal with no lag. When the goal switches between a tracked and an untracked source, the jump is recorded
/// as an offset, which then decays to zero. Only the offset is carried over the switch, not the velocity.
#[derive(Clone, Copy, Debug, Default)]
pub struct RigidInertializer {
    /// `None` before the first update.
    last: Option<LastOutput>,
    position_offset: SpringDamper<Vec3>,
    /// A rotation vector.
    rotation_offset: SpringDamper<Vec3>,
}

#[derive(Clone, Copy, Debug)]
struct LastOutput {
    /// The transform that was shown, in the reference frame.
    local: Rigid,
    was_tracked: bool,
}

impl RigidInertializer {
    /// Returns `goal` plus the remaining offset. A change of `tracked` since the last update starts a new blend.
    ///
    /// `frame` is the reference frame that the offset is kept in and moves with. `goal`, `frame` and the result are
    /// all in one space. `half_life` is that of the offset, in seconds.
    pub fn update(&mut self, goal: Rigid, tracked: bool, frame: Rigid, half_life: f32, dt: f32) -> Rigid {
        let local_goal = frame.inverse() * goal;
        if let Some(last) = self.last
            && last.was_tracked != tracked
        {
            let rotation_jump = last.local.rotation * local_goal.rotation.conjugate();
            self.position_offset = SpringDamper::at(last.local.position - local_goal.position);
            self.rotation_offset = SpringDamper::at(rotation_vector(rotation_jump));
        }
        let rotation_offset = Quat::from_scaled_axis(self.rotation_offset.update(Vec3::ZERO, half_life, dt));
        let position_offset = self.position_offset.update(Vec3::ZERO, half_life, dt);
        let local = Rigid::new(local_goal.position + position_offset, rotation_offset * local_goal.rotation);
        self.last = Some(LastOutput { local, was_tracked: tracked });
        frame * local
    }

    /// Whether the position offset has all but gone.
    pub fn is_finished(&self) -> bool {
        self.position_offset.value.length() < FINISHED_OFFSET
    }

    /// Records that a later stage showed `shown` in place of the last result, so that the next blend starts from there.
    pub fn set_last_output(&mut self, shown: Rigid, frame: Rigid) {
        if let Some(last) = &mut self.last {
            last.local = frame.inverse() * shown;
        }
    }
}
