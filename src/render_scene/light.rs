//! What lights a scene, and what blocks its ambient light.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Instance;
use crate::import::{EncodedImage, LightKind, PunctualLight};

/// A lamp with no range of its own is taken to reach as far as its light is this bright.
const FAINTEST_LIGHT: f32 = 0.002;

/// The lighting that never changes: one directional light, the sun, and ambient light from an environment map.
#[derive(Clone, Debug)]
pub struct Light {
    /// The direction from the scene to the sun, as a unit vector.
    pub towards_sun: Vec3,
    /// The sun's colour and strength. At 1, a white matt surface that faces the sun shows as 1 before tone mapping.
    pub sun: Vec3,
    /// An equirectangular panorama with -Z at its centre, which is both the background and the source of ambient
    /// light. Without a panorama, the renderer generates a sky.
    pub environment: Option<Arc<EncodedImage>>,
    /// A factor on the brightness of the environment.
    pub ambient: f32,
    /// A factor on all light, applied before tone mapping.
    pub exposure: f32,
    /// What blocks and bounces the ambient light. The renderer bakes it again whenever it has a new address.
    pub scenery: Option<Arc<Scenery>>,
}

impl Default for Light {
    fn default() -> Self {
        let towards_sun = Vec3::new(0.4, 0.8, -0.45).normalize();
        Self { towards_sun, sun: Vec3::splat(0.7), environment: None, ambient: 1.0, exposure: 1.0, scenery: None }
    }
}

/// All of a scene that never moves.
#[derive(Debug, Default)]
pub struct Scenery {
    pub instances: Vec<Instance>,
    pub lamps: Vec<Lamp>,
    /// The linear colour of the endless floor at y = 0, if the scene has one.
    pub floor_color: Option<Vec3>,
}

/// A point light or a spot light, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub position: Vec3,
    /// The unit vector along which a spot light shines.
    pub direction: Vec3,
    /// The colour and strength at a distance of one metre, in the unit of [`Light::sun`].
    pub color: Vec3,
    /// The distance at which the light has faded to nothing.
    pub range: f32,
    /// A spot light fades out between these two angles from its direction, in radians. A point light has none.
    pub cone: Option<[f32; 2]>,
    pub casts_shadow: bool,
    /// Whether its direct light may be baked into the light probes. It must then be one of the [`Scenery`]'s lamps.
    pub is_baked: bool,
}

impl Lamp {
    /// Nothing nearer to a lamp than this casts a shadow, so that the lamp's own bulb does not put it out.
    pub const BULB_METRES: f32 = 0.15;

    /// Places `light`, which shines along its own -Z. Returns `None` for a directional light.
    pub fn new(light: &PunctualLight, world_from_light: Affine3A) -> Option<Self> {
        let cone = match light.kind {
            LightKind::Directional => return None,
            LightKind::Point => None,
            LightKind::Spot { inner_angle, outer_angle } => Some([inner_angle, outer_angle]),
        };
        Some(Self {
            position: world_from_light.translation.into(),
            direction: world_from_light.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Y),
            color: light.color,
            range: light.range.unwrap_or((light.color.max_element() / FAINTEST_LIGHT).sqrt()).max(0.01),
            cone,
            casts_shadow: true,
            is_baked: false,
        })
    }

    /// The lamps of the model of `instance`, where its nodes now are.
    pub fn of_instance(instance: &Instance) -> impl Iterator<Item = Self> {
        instance.model.lights.iter().filter_map(|light| Self::new(light, instance.nodes[light.node]))
    }

    /// The scale and the offset that take the cosine of an angle from the lamp's direction to 0 at the outer edge of
    /// its cone, and to 1 at the inner.
    pub fn cone_ramp(&self) -> [f32; 2] {
        let Some([inner, outer]) = self.cone else { return [0.0, 1.0] };
        let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
        [scale, -outer.cos() * scale]
    }

    /// The light that reaches a surface at `point` that faces the lamp, if nothing is between them. `lamp_light` in
    /// `direct.wgsl` has the same formula, which is that of `KHR_lights_punctual`.
    pub fn light_at(&self, point: Vec3) -> Vec3 {
        /// The light stops growing within this many metres of the lamp.
        const RADIUS: f32 = 0.1;

        let (outwards, distance) = (point - self.position).normalize_and_length();
        let [scale, offset] = self.cone_ramp();
        let in_cone = (outwards.dot(self.direction) * scale + offset).clamp(0.0, 1.0);
        let in_range = (1.0 - (distance / self.range).powi(4)).max(0.0);
        self.color * (in_cone * in_cone * in_range / distance.max(RADIUS).powi(2))
    }
}

/// The parts of a body that come near enough to the ground or a seat to darken it: the trunk, thighs, shins and feet.
#[derive(Clone, Copy, Debug)]
pub struct BodyOccluder {
    pub capsules: [OccludingCapsule; Self::CAPSULES],
}

impl BodyOccluder {
    pub const CAPSULES: usize = 7;
}

#[derive(Clone, Copy, Debug)]
pub struct OccludingCapsule {
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
}
