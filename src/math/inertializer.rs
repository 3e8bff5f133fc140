//! Inertialization: hiding the jump when a transform switches from one source to another.
//!
//! At the switch, the difference between the old source and the new one is recorded as an offset, in value and in
//! velocity. The output is the new source plus that offset, which decays to zero. So the output never lags its source,
//! and carries on through the switch with the velocity that it had.

use glam::{Quat, Vec3};

use super::{Rigid, SpringDamper, rotation_vector};

/// The highest velocities that are carried through a switch, in metres and in radians a second. A device's last readings
/// before it is lost are often wild.
const MAX_SPEED: f32 = 2.0;
const MAX_TURN_RATE: f32 = 6.0;
/// An offset and a velocity that are both shorter than this count as zero.
const NEGLIGIBLE: f32 = 1e-6;

/// Hides the switches of one transform.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inertializer {
    /// `None` before the first update.
    last: Option<LastUpdate>,
    position_offset: SpringDamper<Vec3>,
    /// A rotation vector, in the space that the transform is in.
    rotation_offset: SpringDamper<Vec3>,
    /// The new source's transform at the switch. Its velocity can be measured only at the next update.
    goal_at_switch: Option<Rigid>,
}

#[derive(Clone, Copy, Debug)]
struct LastUpdate {
    source: u32,
    output: Rigid,
    /// The output `dt` seconds before `output`.
    earlier_output: Rigid,
    dt: f32,
}

/// The rate of change of a transform, in metres a second and as a rotation vector a second.
struct RigidVelocity {
    linear: Vec3,
    angular: Vec3,
}

impl RigidVelocity {
    fn between(from: Rigid, to: Rigid, dt: f32) -> Self {
        let rate = if dt > 0.0 { 1.0 / dt.max(1e-4) } else { 0.0 };
        Self {
            linear: ((to.position - from.position) * rate).clamp_length_max(MAX_SPEED),
            angular: (rotation_vector(to.rotation * from.rotation.conjugate()) * rate).clamp_length_max(MAX_TURN_RATE),
        }
    }
}

impl Inertializer {
    /// Returns `goal` plus what remains of the offset, which decays with `half_life`.
    ///
    /// `source` is any number that says where `goal` comes from, and a change of that number is a switch. The offset
    /// stays in the space that `goal` is given in, so that space should move with the body.
    pub fn update(&mut self, goal: Rigid, source: u32, half_life: f32, dt: f32) -> Rigid {
        match self.last {
            Some(last) if last.source != source => self.record_switch(last, goal, dt),
            _ if dt > 0.0 => self.decay(goal, half_life, dt),
            _ => {}
        }
        let output = Rigid::new(
            goal.position + self.position_offset.value,
            Quat::from_scaled_axis(self.rotation_offset.value) * goal.rotation,
        );
        let earlier_output = self.last.map_or(output, |last| last.output);
        self.last = Some(LastUpdate { source, output, earlier_output, dt });
        output
    }

    /// Does the same as [`Self::update`] for a rotation alone.
    pub fn update_rotation(&mut self, goal: Quat, source: u32, half_life: f32, dt: f32) -> Quat {
        self.update(Rigid::new(Vec3::ZERO, goal), source, half_life, dt).rotation
    }

    /// Does the same as [`Self::update`] for a position alone.
    pub fn update_position(&mut self, goal: Vec3, source: u32, half_life: f32, dt: f32) -> Vec3 {
        self.update(Rigid::new(goal, Quat::IDENTITY), source, half_life, dt).position
    }

    /// Sets the offset so that the output coasts on for this frame, and has the velocity that it had.
    fn record_switch(&mut self, last: LastUpdate, goal: Rigid, dt: f32) {
        let velocity = RigidVelocity::between(last.earlier_output, last.output, last.dt);
        let position = last.output.position + velocity.linear * dt;
        let rotation = Quat::from_scaled_axis(velocity.angular * dt) * last.output.rotation;
        let turn = rotation_vector(rotation * goal.rotation.conjugate());
        self.position_offset = SpringDamper { value: position - goal.position, velocity: velocity.linear };
        self.rotation_offset = SpringDamper { value: turn, velocity: velocity.angular };
        self.goal_at_switch = Some(goal);
    }

    fn decay(&mut self, goal: Rigid, half_life: f32, dt: f32) {
        if let Some(goal_at_switch) = self.goal_at_switch.take() {
            // The offset need supply only that part of the old velocity which the new source lacks.
            let velocity = RigidVelocity::between(goal_at_switch, goal, dt);
            self.position_offset.velocity -= velocity.linear;
            self.rotation_offset.velocity -= velocity.angular;
        }
        for offset in [&mut self.position_offset, &mut self.rotation_offset] {
            if offset.value.length().max(offset.velocity.length()) < NEGLIGIBLE {
                *offset = SpringDamper::default();
            } else {
                offset.update(Vec3::ZERO, half_life, dt);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DT: f32 = 0.002;

    /// Two seconds of output. The first source moves and turns steadily. From frame 100, the second is elsewhere and
    /// goes the other way.
    fn outputs_and_goals() -> Vec<(Rigid, Rigid)> {
        let mut inertializer = Inertializer::default();
        let step = |frame: u16| {
            let time = f32::from(frame) * DT;
            let has_switched = frame >= 100;
            let along = if has_switched { 0.3 - time } else { time };
            let goal = Rigid::upright(Vec3::X * along, along);
            (inertializer.update(goal, has_switched.into(), 0.15, DT), goal)
        };
        (0..1000).map(step).collect()
    }

    #[test]
    fn neither_the_value_nor_the_velocity_jumps_at_a_switch() {
        for [(before, _), (now, _), (after, _)] in outputs_and_goals().array_windows() {
            let old = RigidVelocity::between(*before, *now, DT);
            let new = RigidVelocity::between(*now, *after, DT);
            // The sources' own velocities differ by 2.
            assert!(old.linear.distance(new.linear) < 0.15 && old.angular.distance(new.angular) < 0.15);
        }
    }

    #[test]
    fn the_output_is_the_source_before_a_switch_and_long_after_it() {
        let frames = outputs_and_goals();
        for (output, goal) in frames[..100].iter().chain(&frames[900..]) {
            assert!(output.affine().abs_diff_eq(goal.affine(), 1e-5));
        }
    }
}
