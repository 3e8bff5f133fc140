//! Turns a scene's `[light]` and `[[lights]]`, and the lights in its objects' files, into what the renderer takes.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec3};
use toml::Spanned;

use super::SceneObject;
use super::cache::AssetLoader;
use super::text::{LampKind, LampText, LightText};
use crate::import::{EncodedImage, LightKind, PunctualLight};
use crate::io::files;
use crate::math::{linear_from_srgb, rotation_between};
use crate::render_scene::{Instance, Lamp, Light, Scenery};
use crate::settings::Document;

/// The strength at one metre of a light with an `intensity` of 1. At two metres that is the default sun's.
const UNIT_INTENSITY: f32 = 2.8;
const MAX_CONE_DEGREES: f32 = 170.0;

/// Checks one of `[[lights]]`.
pub fn read_lamp(document: &Document, entry: &Spanned<LampText>) -> Result<Lamp> {
    let text = entry.as_ref();
    let mistake = |message: &str| document.mistake(entry.span(), message);
    let cone_degrees = text.cone_degrees.unwrap_or(90.0);
    if cone_degrees > MAX_CONE_DEGREES {
        return Err(mistake("`cone_degrees` is at most 170; use a point light for more"));
    }
    let outer_angle = cone_degrees.to_radians() / 2.0;
    let kind = match text.kind {
        LampKind::Spot if text.baked => return Err(mistake("only a point light can be `baked`")),
        LampKind::Spot => {
            LightKind::Spot { inner_angle: outer_angle * (1.0 - text.softness.unwrap_or(0.5)), outer_angle }
        }
        LampKind::Point if text.look_at.is_none() && text.cone_degrees.or(text.softness).is_none() => LightKind::Point,
        LampKind::Point => return Err(mistake("`look_at`, `cone_degrees` and `softness` need `kind = \"spot\"`")),
    };
    if text.baked && text.shadow.is_some() {
        return Err(mistake("a `baked` light takes no `shadow`: fixed objects always block it, and others never do"));
    }
    let direction = text.look_at.map_or(Some(Vec3::NEG_Y), |target| (target - text.position).try_normalize());
    let direction = direction.ok_or_else(|| mistake("`look_at` must differ from `position`"))?;
    let color = text.color.map_or(Vec3::ONE, linear_from_srgb) * text.intensity.unwrap_or(1.0) * UNIT_INTENSITY;
    let place = Affine3A::from_rotation_translation(rotation_between(Vec3::NEG_Z, direction), text.position);
    let lamp =
        Lamp::new(&PunctualLight { node: 0, kind, color, range: text.range }, place).context("a lamp is no sun")?;
    Ok(Lamp { casts_shadow: text.shadow.unwrap_or(!text.baked), is_baked: text.baked, ..lamp })
}

/// Gathers what blocks and bounces ambient light. Returns `None` if no object does.
pub fn scenery(objects: &[SceneObject], lamps: &[Lamp], floor_color: Option<Vec3>) -> Option<Arc<Scenery>> {
    let mut instances: Vec<Instance> =
        objects.iter().filter(|object| object.is_fixed()).map(SceneObject::instance).collect();
    let lamps = lamps.iter().copied().chain(instances.iter().flat_map(Lamp::of_instance)).collect();
    instances.retain(|instance| instance.casts_shadow);
    (!instances.is_empty()).then(|| Arc::new(Scenery { instances, lamps, floor_color }))
}

/// Reads `[light]`. A directional light in an object's file is the sun, as far as the table does not say otherwise.
pub fn load_light(
    document: &Document,
    text: &LightText,
    objects: &[SceneObject],
    loader: &AssetLoader,
) -> Result<Light> {
    let load_environment = |path: &Path| {
        let failed = || format!("cannot light the scene with {}", path.display());
        let image = EncodedImage::new(path.display().to_string(), &files::read(path)?).with_context(failed)?;
        image.check_size().with_context(failed)?;
        loader.budget.textures.spend(image.memory_bytes).with_context(failed)?;
        Ok(Arc::new(image))
    };
    let defaults = objects.iter().find_map(sun_of_object).unwrap_or_default();
    Ok(Light {
        towards_sun: text.towards_sun.and_then(Vec3::try_normalize).unwrap_or(defaults.towards_sun),
        sun: text.sun.unwrap_or(defaults.sun),
        environment: text.environment.as_ref().map(|path| document.open(path, load_environment)).transpose()?,
        ambient: text.ambient.unwrap_or(defaults.ambient),
        exposure: text.exposure.unwrap_or(defaults.exposure),
        scenery: None,
    })
}

fn sun_of_object(object: &SceneObject) -> Option<Light> {
    let light = object.model.lights.iter().find(|light| light.kind == LightKind::Directional)?;
    let towards_sun = object.instance().nodes[light.node].transform_vector3(Vec3::Z).try_normalize()?;
    Some(Light { towards_sun, sun: light.color, ..Light::default() })
}
