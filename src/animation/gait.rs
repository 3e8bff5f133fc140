//! What a performance's feet do: how fast they carry it, and when each is planted.

use glam::Vec3;

use crate::humanoid::{Bone, Performance, Side, WorldPose};
use crate::math::{horizontal, smoothstep};

pub struct Gait {
    /// How far the hips go from the first frame to the last.
    pub travel: Vec3,
    /// Over the ground, even if the clip walks on the spot.
    pub velocity: Vec3,
    /// For each foot and frame, from 0 planted to 1 travelling.
    pub swing: [Vec<f32>; 2],
    pub steps: bool,
    /// If the feet take turns to carry the body along: how many strides, and when the left foot first strikes.
    pub strides: Option<(f32, f32)>,
}

impl Gait {
    pub fn study(performance: &Performance, looping: bool) -> Self {
        let Performance { skeleton, frames, duration } = performance;
        let (last, leg) = (frames.len() - 1, skeleton.leg_length());
        let step = duration / last as f32;
        let travel =
            horizontal(frames[last].positions[Bone::Hips] - frames[0].positions[Bone::Hips]) * f32::from(looping);

        // The heel's and the ball's velocities. A foot that rolls keeps one of them still.
        let velocities = |side: Side, index: usize| {
            let (before, after, sole) = (index.saturating_sub(1), (index + 1).min(last), skeleton.soles[side as usize]);
            let at = |frame: &WorldPose, point: Vec3| frame.get(Bone::LeftFoot.on(side)) * point;
            [sole.heel, sole.ball].map(|point| {
                (at(&frames[after], point) - at(&frames[before], point)) / ((after - before) as f32 * step)
            })
        };
        let on_the_spot = looping && travel.length() < 0.05 * leg * duration;
        let treadmill =
            if on_the_spot { treadmill(performance, |side, index| velocities(side, index)[1]) } else { Vec3::ZERO };
        let swing = Side::BOTH.map(|side| {
            let swing_at = |index: usize| {
                let [heel, ball] = velocities(side, index).map(|velocity| (velocity - treadmill).length() / leg);
                smoothstep(0.12, 0.45, heel.min(ball)).max(smoothstep(
                    0.05,
                    0.1,
                    frames[index].sole_height(skeleton, side) / leg,
                ))
            };
            (0..=last).map(swing_at).collect::<Vec<f32>>()
        });

        let velocity = travel / *duration - treadmill;
        let strikes = strikes(&swing[0], step);
        let is_gait = looping && velocity.length() > 0.15 * leg;
        let strides = strikes.first().filter(|_| is_gait).map(|&first| (strikes.len() as f32, first));
        Self { travel, velocity, steps: swing.iter().flatten().any(|&swing| swing > 0.5), swing, strides }
    }
}

/// How the ground would have to move under a clip that walks on the spot, or zero if it only stands or dances.
fn treadmill(performance: &Performance, velocity: impl Fn(Side, usize) -> Vec3) -> Vec3 {
    let Performance { skeleton, frames, .. } = performance;
    let floor =
        frames.iter().map(|frame| frame.lowest_sole(skeleton)).fold(f32::MAX, f32::min) + 0.02 * skeleton.leg_length();
    let down = |&(side, index): &(Side, usize)| frames[index].sole_height(skeleton, side) < floor;
    let all = (0..frames.len()).flat_map(|index| Side::BOTH.map(|side| (side, index)));
    let planted: Vec<Vec3> = all.filter(down).map(|(side, index)| horizontal(velocity(side, index))).collect();
    let median = Vec3::from([0, 1, 2].map(|axis| {
        let mut values: Vec<f32> = planted.iter().map(|velocity| velocity[axis]).collect();
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    }));
    if median.length() > 0.25 * skeleton.leg_length() { median } else { Vec3::ZERO }
}

/// The times in a loop at which a swing of some length ends.
fn strikes(swing: &[f32], step: f32) -> Vec<f32> {
    let count = swing.len() - 1;
    let swinging = |index: usize| swing[index % count] > 0.5;
    let least = ((0.1 / step) as usize).clamp(1, count);
    let strikes = |&index: &usize| !swinging(index) && (1..=least).all(|back| swinging(index + count - back));
    (0..count).filter(strikes).map(|index| index as f32 * step).collect()
}
