//! Keyframe animation of a file's own nodes, before any retargeting, and how to sample it. Times are in seconds.

use glam::{Quat, Vec3, Vec4};

use super::Transform;

/// One named clip in a file.
#[derive(Debug, Default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// The keys of one property of one node. Before the first key and after the last, the nearest key's value holds.
#[derive(Debug)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// The time of each key. There is at least one key, and the times never decrease.
    pub times: Vec<f32>,
    /// The components of each key's value in turn. A cubic key has its in-tangent, its value and its out-tangent.
    pub values: Vec<f32>,
}

/// What a channel animates: a part of the node's local transform, or the morph weights of the node's mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    /// A quaternion, as X, Y, Z and W.
    Rotation,
    Scale,
    Weights,
}

/// How a channel's value changes between two keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    /// The earlier key's value holds until the next key.
    Step,
    /// A straight line, or slerp for a rotation.
    Linear,
    /// A cubic Hermite spline, whose tangents are in units per second.
    Cubic,
}

impl Animation {
    /// The times of the first key and the last, or zeros if there are no keys.
    pub fn time_range(&self) -> std::ops::Range<f32> {
        let first = self.channels.iter().map(|channel| channel.times[0]).reduce(f32::min);
        let last = self.channels.iter().map(|channel| channel.times[channel.times.len() - 1]).reduce(f32::max);
        first.unwrap_or(0.0)..last.unwrap_or(0.0)
    }

    /// Writes the pose at `time` into `locals`, which has each node's local transform. A property with no channel keeps
    /// its value.
    pub fn sample_pose(&self, time: f32, locals: &mut [Transform]) {
        for channel in &self.channels {
            let local = &mut locals[channel.node];
            match channel.property {
                Property::Translation => local.translation = channel.sample_vector(time),
                Property::Rotation => local.rotation = channel.sample_rotation(time),
                Property::Scale => local.scale = channel.sample_vector(time),
                Property::Weights => {}
            }
        }
    }

    /// Writes the morph weights of `node` at `time` into `weights`, if this animation has a channel for them.
    pub fn sample_morph_weights(&self, time: f32, node: usize, weights: &mut [f32]) {
        let found = self.channels.iter().find(|channel| channel.node == node && channel.property == Property::Weights);
        if let Some(channel) = found {
            channel.sample(time, weights);
        }
    }
}

/// The two keys on either side of a time. They are the same key if the time is outside the channel's range.
struct KeyInterval {
    before: usize,
    after: usize,
    /// How far to blend from `before` to `after`, from 0 to 1. It is always 0 for step interpolation.
    fraction: f32,
}

impl Channel {
    fn interval_at(&self, time: f32) -> KeyInterval {
        let keys_passed = self.times.partition_point(|&key_time| key_time <= time);
        let before = keys_passed.saturating_sub(1);
        let after = keys_passed.min(self.times.len() - 1);
        let duration = self.times[after] - self.times[before];
        let is_blended = duration > 0.0 && self.interpolation != Interpolation::Step;
        let fraction = if is_blended { (time - self.times[before]) / duration } else { 0.0 };
        KeyInterval { before, after, fraction }
    }

    /// All the numbers of one key.
    fn key(&self, index: usize) -> &[f32] {
        let stride = self.values.len() / self.times.len();
        &self.values[index * stride..][..stride]
    }

    /// Interpolates each component by itself, and writes as many of them as fit into `out`.
    fn sample(&self, time: f32, out: &mut [f32]) {
        let KeyInterval { before, after, fraction } = self.interval_at(time);
        let start = self.key(before);
        let end = self.key(after);
        if self.interpolation == Interpolation::Cubic {
            hermite(start, end, self.times[after] - self.times[before], fraction, out);
        } else {
            for ((out, start), end) in out.iter_mut().zip(start).zip(end) {
                *out = start + (end - start) * fraction;
            }
        }
    }

    fn sample_vector(&self, time: f32) -> Vec3 {
        let mut components = [0.0; 3];
        self.sample(time, &mut components);
        Vec3::from(components)
    }

    fn sample_rotation(&self, time: f32) -> Quat {
        let normalised = |components: &[f32]| Quat::from_vec4(Vec4::from_slice(components).normalize_or(Vec4::W));
        if self.interpolation == Interpolation::Cubic {
            let mut components = [0.0; 4];
            self.sample(time, &mut components);
            return normalised(&components);
        }
        let KeyInterval { before, after, fraction } = self.interval_at(time);
        normalised(self.key(before)).slerp(normalised(self.key(after)), fraction)
    }
}

/// Evaluates the cubic Hermite spline between two cubic keys that are `duration` seconds apart, at `t` from 0 to 1.
fn hermite(start_key: &[f32], end_key: &[f32], duration: f32, t: f32, out: &mut [f32]) {
    // A key's numbers are in three equal runs: the in-tangent, the value and the out-tangent.
    let components = start_key.len() / 3;
    let s = 1.0 - t;
    for (i, out) in out.iter_mut().enumerate().take(components) {
        let start_value = start_key[components + i];
        let start_tangent = start_key[2 * components + i];
        let end_tangent = end_key[i];
        let end_value = end_key[components + i];
        let from_values = s * s * (1.0 + 2.0 * t) * start_value + t * t * (1.0 + 2.0 * s) * end_value;
        let from_tangents = duration * s * t * (s * start_tangent - t * end_tangent);
        *out = from_values + from_tangents;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples a channel of one component, which has keys at 1 s and 3 s.
    fn at(interpolation: Interpolation, values: &[f32], time: f32) -> f32 {
        let channel = Channel {
            node: 0,
            property: Property::Weights,
            interpolation,
            times: vec![1.0, 3.0],
            values: values.into(),
        };
        let mut out = [0.0];
        channel.sample(time, &mut out);
        out[0]
    }

    #[test]
    fn keys_step_blend_and_hold_at_the_ends() {
        assert_eq!([0.0, 2.9, 3.0].map(|time| at(Interpolation::Step, &[2.0, 4.0], time)), [2.0, 2.0, 4.0]);
        assert_eq!([0.0, 2.0, 9.0].map(|time| at(Interpolation::Linear, &[2.0, 4.0], time)), [2.0, 3.0, 4.0]);
    }

    #[test]
    fn cubic_tangents_are_per_second() {
        // A slope of 1 at both ends of a rise of 2 in 2 s is a straight line.
        assert!((at(Interpolation::Cubic, &[1.0, 2.0, 1.0, 1.0, 4.0, 1.0], 1.5) - 2.5).abs() < 1e-6);
        assert!((at(Interpolation::Cubic, &[0.0, 2.0, 0.0, 0.0, 4.0, 0.0], 1.5) - 2.3125).abs() < 1e-6);
    }
}
