//! The tables that describe the world: `[light]`, `[[lights]]`, `[floor]`, `[[mirrors]]` and `[[objects]]`.

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::scene::patterns::SurfacePattern;
use crate::settings::{Amount, Degrees, Extent, Share, Signed};

/// The sun and the environment, which light the scene.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LightText {
    /// The direction from the scene to the sun.
    #[serde(with = "Signed::<Option<Vec3>>")]
    pub towards_sun: Option<Vec3>,
    /// The sun's colour and strength, in linear RGB.
    #[serde(with = "Amount::<Option<Vec3>>")]
    pub sun: Option<Vec3>,
    /// Multiplies the light from the environment.
    #[serde(with = "Amount::<Option<f32>>")]
    pub ambient: Option<f32>,
    /// Multiplies all light.
    #[serde(with = "Amount::<Option<f32>>")]
    pub exposure: Option<f32>,
    /// An equirectangular picture, HDR or not, that lights the scene. Without one, a sky is generated.
    #[schemars(with = "Option<String>")]
    pub environment: Option<Spanned<String>>,
}

/// A "point" light shines in every direction, and a "spot" light within a cone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LampKind {
    #[default]
    Point,
    Spot,
}

/// A point light or a spot light.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LampText {
    #[serde(default)]
    pub kind: LampKind,
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The light's colour, which is white by default.
    #[serde(default, with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    /// At 1, the default, the light is about as bright as the sun from 2 m away.
    #[serde(default, with = "Amount::<Option<f32>>")]
    pub intensity: Option<f32>,
    /// The distance at which the light has faded to nothing. By default it reaches as far as it can be seen.
    #[serde(default, with = "Extent::<Option<f32>>")]
    pub range: Option<f32>,
    /// The point that a spot light is aimed at. By default it shines straight down.
    #[serde(default, with = "Signed::<Option<Vec3>>")]
    pub look_at: Option<Vec3>,
    /// The full angle of a spot light's cone, up to 170. The default is 90.
    #[serde(default, with = "Extent::<Option<f32>>")]
    pub cone_degrees: Option<f32>,
    /// The share of a spot light's cone over which its edge fades. The default is 0.5.
    #[serde(default, with = "Share::<Option<f32>>")]
    pub softness: Option<f32>,
    /// Whether the light may be one of the two that cast shadows, which it may by default.
    pub shadow: Option<bool>,
    /// Whether to work a point light out once, with the ambient light, so that it costs nothing to draw. It then
    /// gives no highlights, and only fixed objects cast its soft shadows. Only a room-sized level can bake a light.
    #[serde(default)]
    pub baked: bool,
}

/// The endless flat floor.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FloorText {
    /// The floor's colour, which is grey by default.
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    /// The floor's texture, which is "grid" by default.
    pub pattern: Option<SurfacePattern>,
    /// With `false` there is no built-in floor, to see or to stand on.
    pub enabled: Option<bool>,
}

/// A flat, rectangular mirror.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MirrorText {
    /// The mirror's width and height.
    #[serde(with = "Extent::<Vec2>")]
    pub size: Vec2,
    /// The mirror's centre.
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The rotation in degrees about the world's X axis, then Y, then Z. Unrotated, the mirror faces +Z.
    #[serde(default, with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
}

/// A shape that needs no file. A cylinder stands upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BasicShape {
    #[default]
    Box,
    Sphere,
    Cylinder,
}

/// A piece of scenery or a prop. It is made from exactly one of `shape`, `parts` and `path`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectText {
    /// The name by which a gaze target can refer to the object.
    pub name: Option<String>,
    /// The shape of an object that is a single shape. With only `size`, the shape is a box.
    pub shape: Option<BasicShape>,
    /// The full extents of `shape`. A sphere's must all be equal, and so must a cylinder's on X and Z.
    #[serde(with = "Extent::<Option<Vec3>>")]
    pub size: Option<Vec3>,
    /// Several shapes that make one object.
    pub parts: Vec<PartText>,
    /// A glTF file. Its collider is its triangles in the rest pose, or their convex hull if the object is dynamic.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// Multiplies the object's size.
    #[serde(with = "Extent::<Option<f32>>")]
    pub scale: Option<f32>,
    /// The name of the file's animation to loop, or "none". By default the first plays, together with any others that
    /// move different nodes.
    #[schemars(with = "Option<String>")]
    pub animation: Option<Spanned<String>>,
    /// The object's origin, which for a single shape is its centre.
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The rotation in degrees about the world's X axis, then Y, then Z.
    #[serde(with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    /// The colour of shapes, which is grey by default. On a file it is a tint.
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    /// The roughness of shapes, from 0 for polished to 1 for matt. It does not apply to a file.
    #[serde(with = "Share::<Option<f32>>")]
    pub roughness: Option<f32>,
    /// A texture for shapes. It does not apply to a file.
    pub pattern: Option<SurfacePattern>,
    /// How metallic shapes are. It does not apply to a file.
    #[serde(with = "Share::<f32>")]
    pub metallic: f32,
    /// The light that shapes give off, as a multiple of `color`. It does not apply to a file.
    #[serde(with = "Amount::<f32>")]
    pub glow: f32,
    /// Whether the object is a prop, which physics moves and hands can hold.
    pub dynamic: bool,
    /// A prop's mass in kilograms. By default it comes from the prop's volume.
    #[serde(with = "Extent::<Option<f32>>")]
    pub mass: Option<f32>,
    /// Whether the object is solid, which it is by default.
    pub collide: Option<bool>,
    /// Whether the object casts a shadow, which it does by default.
    pub shadow: Option<bool>,
}

/// One of several shapes that make an object.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartText {
    #[serde(default)]
    pub shape: BasicShape,
    /// The shape's full extents.
    #[serde(with = "Extent::<Vec3>")]
    pub size: Vec3,
    /// The shape's centre, in the object's space.
    #[serde(default, with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The rotation in degrees about the object's X axis, then Y, then Z.
    #[serde(default, with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    /// The shape's colour, if it is not the object's.
    #[serde(default, with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
}
