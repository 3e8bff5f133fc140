//! Chooses which lamps light a frame, and which of them cast shadows. A lamp matters by how much of its light reaches
//! the wearer.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::render::culling::Aabb;
use crate::render_scene::Lamp;

/// The most lamps that light one frame. Each has a bit in a `u32`.
pub const MAX_LAMPS: usize = 32;
/// `light.wgsl`, `direct.wgsl`, `physical.wgsl` and `toon.wgsl` are written for this number.
pub const SHADOWED_LAMPS: usize = 2;
/// A lamp keeps its shadow until another matters this many times more, so that two do not take turns.
const HYSTERESIS: f32 = 1.3;
/// The time in which a shadow fades out, and then that in which the next fades in.
const FADE_SECONDS: f32 = 0.3;
/// A spot light that points away from the wearer matters this much as one that points at them, since they see its pool.
const OUTSIDE_CONE_SHARE: f32 = 0.15;

/// The layout matches `Lamp` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LampUniform {
    position: Vec3,
    inverse_range_squared: f32,
    color: Vec3,
    cone_scale: f32,
    direction: Vec3,
    cone_offset: f32,
}

#[derive(Clone, Copy)]
struct ShadowCaster {
    /// An index into the lamps that were chosen among.
    lamp: usize,
    /// How far the shadow has faded in, from 0 to 1.
    strength: f32,
}

/// The lamps of the latest frame.
#[derive(Default)]
pub struct ChosenLamps {
    /// The lamps of `casters` come first, in the same order.
    lamps: Vec<Lamp>,
    casters: Vec<ShadowCaster>,
    /// All the lamps by index, from the one that matters most to the one that matters least.
    ranking: Vec<usize>,
    /// The scene's time in the latest frame.
    seconds: Option<f32>,
}

impl ChosenLamps {
    /// Chooses among `lamps` for a wearer at `focus`, in the frame at `seconds`.
    pub fn choose(&mut self, lamps: &[Lamp], focus: Vec3, seconds: f32) {
        let has_same_lamp_count = lamps.len() == self.ranking.len();
        let last_seconds = self.seconds.replace(seconds).filter(|_| has_same_lamp_count);
        let fade = last_seconds.map_or(1.0, |last| (seconds - last).abs() / FADE_SECONDS);
        if !has_same_lamp_count {
            self.casters.clear();
            self.ranking = (0..lamps.len()).collect();
        }
        let importance = |index: usize| {
            let lamp = lamps[index];
            let light = lamp.light_at(focus).max(Lamp { cone: None, ..lamp }.light_at(focus) * OUTSIDE_CONE_SHARE);
            let is_casting = self.casters.iter().any(|caster| caster.lamp == index);
            light.max_element() * if is_casting { HYSTERESIS } else { 1.0 }
        };
        self.ranking.sort_unstable_by(|&a, &b| importance(b).total_cmp(&importance(a)).then(a.cmp(&b)));

        let wanted = self.ranking.iter().copied().filter(|&index| lamps[index].casts_shadow).take(SHADOWED_LAMPS);
        for caster in &mut self.casters {
            let is_wanted = wanted.clone().any(|lamp| lamp == caster.lamp);
            caster.strength = (caster.strength + if is_wanted { fade } else { -fade }).min(1.0);
        }
        self.casters.retain(|caster| caster.strength > 0.0);
        for lamp in wanted {
            if self.casters.len() < SHADOWED_LAMPS && self.casters.iter().all(|caster| caster.lamp != lamp) {
                self.casters.push(ShadowCaster { lamp, strength: fade.min(1.0) });
            }
        }

        let casting = self.casters.iter().map(|caster| caster.lamp);
        let others = self.ranking.iter().copied().filter(|&index| casting.clone().all(|lamp| lamp != index));
        self.lamps.clear();
        self.lamps.extend(casting.clone().chain(others).take(MAX_LAMPS).map(|index| lamps[index]));
    }

    /// Each lamp that casts a shadow, with the shadow's strength from 0 to 1.
    pub(super) fn shadowed(&self) -> impl Iterator<Item = (&Lamp, f32)> {
        self.lamps.iter().zip(self.casters.iter().map(|caster| caster.strength))
    }

    /// Returns a bit for each chosen lamp whose range reaches into `bounds`.
    pub fn reaching(&self, bounds: Aabb) -> u32 {
        let bit =
            |(index, lamp): (usize, &Lamp)| u32::from(bounds.distance_to(lamp.position.into()) < lamp.range) << index;
        self.lamps.iter().enumerate().map(bit).sum()
    }

    pub(super) fn write(&self, uniforms: &mut [LampUniform; MAX_LAMPS]) {
        for (uniform, lamp) in uniforms.iter_mut().zip(&self.lamps) {
            let [cone_scale, cone_offset] = lamp.cone_ramp();
            let Lamp { position, color, direction, range, .. } = *lamp;
            *uniform = LampUniform {
                position,
                inverse_range_squared: range.powi(-2),
                color,
                cone_scale,
                direction,
                cone_offset,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_nearest_lamps_cast_shadows_and_hand_them_over_gradually() {
        let lamps = [0.0, 4.0, 8.0].map(|x| Lamp {
            position: Vec3::new(x, 2.0, 0.0),
            direction: Vec3::NEG_Y,
            color: Vec3::ONE,
            range: 50.0,
            cone: None,
            casts_shadow: true,
            is_baked: false,
        });
        let mut chosen = ChosenLamps::default();
        let mut strengths = [1.0, 1.0, 0.0];
        for frame in 0..400 {
            chosen.choose(&lamps, Vec3::X * frame as f32 * 0.02, frame as f32 / 90.0);
            let before = strengths;
            strengths = lamps.map(|lamp| {
                chosen.shadowed().find(|(own, _)| own.position == lamp.position).map_or(0.0, |(_, strength)| strength)
            });
            assert!(Vec3::from(before).abs_diff_eq(strengths.into(), 0.05), "{before:?} to {strengths:?}");
        }
        assert_eq!(strengths, [0.0, 1.0, 1.0]);
    }
}
