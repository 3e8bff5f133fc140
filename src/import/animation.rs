//! Keyframes on a file's own nodes.

use glam::{Quat, Vec3, Vec4};

use super::Transform;

#[derive(Debug, Default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// At least one key, with times that never fall.
#[derive(Debug)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// The same count of numbers for each key; a cubic key has its in-tangent, value and out-tangent.
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Animation {
    /// The times of the first and last keys.
    pub fn span(&self) -> (f32, f32) {
        let times =
            || self.channels.iter().flat_map(|channel| [channel.times[0], channel.times[channel.times.len() - 1]]);
        (times().reduce(f32::min).unwrap_or(0.0), times().reduce(f32::max).unwrap_or(0.0))
    }

    /// Overwrites what this animation moves.
    pub fn pose(&self, time: f32, locals: &mut [Transform]) {
        for channel in &self.channels {
            let local = &mut locals[channel.node];
            let mut value = [0.0; 3];
            match channel.property {
                Property::Rotation => local.rotation = channel.rotation(time),
                Property::Translation | Property::Scale => {
                    channel.sample(time, &mut value);
                    let part =
                        if channel.property == Property::Scale { &mut local.scale } else { &mut local.translation };
                    *part = Vec3::from(value);
                }
                Property::Weights => {}
            }
        }
    }

    /// Overwrites the morph weights of `node`, if this animation has them.
    pub fn morph(&self, time: f32, node: usize, weights: &mut [f32]) {
        let found = self.channels.iter().find(|channel| channel.node == node && channel.property == Property::Weights);
        if let Some(channel) = found {
            channel.sample(time, weights);
        }
    }
}

impl Channel {
    /// The keys either side of `time`, and how far it is between them.
    fn locate(&self, time: f32) -> (usize, usize, f32) {
        let after = self.times.partition_point(|&key| key <= time);
        let (before, after) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let gap = self.times[after] - self.times[before];
        let moving = gap > 0.0 && self.interpolation != Interpolation::Step;
        (before, after, if moving { (time - self.times[before]) / gap } else { 0.0 })
    }

    fn sample(&self, time: f32, out: &mut [f32]) {
        let (before, after, t) = self.locate(time);
        let stride = self.values.len() / self.times.len();
        let (a, b) = (&self.values[before * stride..][..stride], &self.values[after * stride..][..stride]);
        if self.interpolation == Interpolation::Cubic {
            let (width, gap, s) = (stride / 3, self.times[after] - self.times[before], 1.0 - t);
            for (i, out) in out.iter_mut().enumerate().take(width) {
                let values = s * s * (1.0 + 2.0 * t) * a[width + i] + t * t * (1.0 + 2.0 * s) * b[width + i];
                *out = values + gap * s * t * (s * a[2 * width + i] - t * b[i]);
            }
        } else {
            for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
                *out = a + (b - a) * t;
            }
        }
    }

    fn rotation(&self, time: f32) -> Quat {
        let unit = |values: &[f32]| Quat::from_vec4(Vec4::from_slice(values).normalize_or(Vec4::W));
        if self.interpolation == Interpolation::Cubic {
            let mut value = [0.0; 4];
            self.sample(time, &mut value);
            return unit(&value);
        }
        let (before, after, t) = self.locate(time);
        unit(&self.values[before * 4..]).slerp(unit(&self.values[after * 4..]), t)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
