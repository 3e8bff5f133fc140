//! The tables that choose what is shown and heard: `[view]`, `[[cameras]]`, `[sound]` and `[debug]`.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Spanned, Value};

use crate::settings::{self, Extent, Share, Signed};

/// What a camera that films you shows behind the avatar: "scene", "plain" for grey, "green", or any key colour, as in
/// "#0000ff" or `[0, 0, 1]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(!try_from, with = "serde_json::Value", extend("type" = ["string", "array"]))]
pub enum Background {
    Scene,
    /// In sRGB.
    Key(Vec3),
}

impl Background {
    pub const PLAIN: Self = Self::Key(Vec3::splat(0.7014));
    pub const GREEN: Self = Self::Key(Vec3::Y);
    /// The backgrounds that have names.
    pub const NAMED: [(&str, Self); 3] = [("plain", Self::PLAIN), ("green", Self::GREEN), ("scene", Self::Scene)];
}

impl TryFrom<Value> for Background {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if let Some((_, named)) = Self::NAMED.into_iter().find(|&(name, _)| value.as_str() == Some(name)) {
            return Ok(named);
        }
        let digits = value.as_str().and_then(|text| text.strip_prefix('#')).filter(|digits| digits.len() == 6);
        let from_hex = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(|number| {
            let [_, red, green, blue] = number.to_be_bytes();
            Vec3::new(red.into(), green.into(), blue.into()) / 255.0
        });
        let color = from_hex.or_else(|| value.try_into::<Vec3>().ok());
        let valid = color.filter(|color| color.to_array().iter().all(|channel| (0.0..=1.0).contains(channel)));
        valid
            .map(Self::Key)
            .ok_or("expected \"plain\", \"green\", \"scene\", or a colour such as \"#0000ff\" or [0, 0, 1]")
    }
}

/// Where the window's panel goes. "beside" gives it a strip of its own, which a capture can crop away, and never draws
/// on the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PanelPlace {
    #[default]
    Over,
    Beside,
}

/// The window's camera and the headset's resolution.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ViewText {
    /// The window's camera: "eye" for what you see, "third" from behind, "spectator" from the front, "bust" for your head
    /// and shoulders, or the name of one of `[[cameras]]`. By default it is "eye" beside a headset, and otherwise "third".
    #[schemars(with = "Option<String>")]
    pub window: Option<Spanned<String>>,
    /// By default the spectator camera has "plain", and the others have "scene".
    pub background: Option<Background>,
    pub panel: PanelPlace,
    /// The headset's resolution, as a multiple of the recommended width and height. "auto", the default, lowers it while
    /// the GPU runs short of time.
    // "auto" is read as `None`.
    #[serde(deserialize_with = "settings::resolution")]
    #[schemars(schema_with = "settings::resolution_schema")]
    pub render_scale: Option<f32>,
    /// The samples in each pixel, for anti-aliasing: 1, 2, 4 or 8. The default is 4. A change applies at the next start.
    #[schemars(with = "Option<u32>")]
    pub msaa: Option<Spanned<u32>>,
    /// Gives the runtime each pixel's depth. Some runtimes reproject better with it, and others are misled by the mirror.
    pub submit_depth: bool,
}

/// A camera, for the window and for `render --camera`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CameraText {
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(default)]
    pub look_at: CameraAim,
    /// The vertical field of view. The default is 45.
    #[serde(default, with = "Extent::<Option<f32>>")]
    pub fov_degrees: Option<f32>,
    /// Whether the camera travels smoothly with you. Its `position` and `look_at` are then measured from your feet.
    #[serde(default)]
    pub follow: bool,
}

/// What a camera looks at: a point, or "wearer", which is the default.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(!try_from, with = "serde_json::Value", extend("type" = ["string", "array"]))]
pub enum CameraAim {
    #[default]
    Wearer,
    Point(Vec3),
}

impl TryFrom<Value> for CameraAim {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if value.as_str() == Some("wearer") {
            return Ok(Self::Wearer);
        }
        let point = value.try_into::<Vec3>().ok().filter(|point| point.length().is_finite());
        point.map(Self::Point).ok_or("expected \"wearer\", or a point such as [0, 1, 0]")
    }
}

/// Footsteps, knocks, and the voice of a take that is replayed.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SoundSettings {
    /// At 0 no sound device is opened.
    #[serde(with = "Share::<f32>")]
    pub volume: f32,
}

impl Default for SoundSettings {
    fn default() -> Self {
        Self { volume: 1.0 }
    }
}

/// Which debug drawings are on. F1 to F4 switch them during a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DebugOverlays {
    /// Draws the skeleton.
    pub skeleton: bool,
    /// Draws the IK targets, and the pole targets that elbows and knees point at.
    pub targets: bool,
    /// Draws the rays with which the feet find the ground.
    pub rays: bool,
    /// Draws the physics colliders.
    pub colliders: bool,
}

impl DebugOverlays {
    /// Applies a change in the scene's `[debug]` table, from `before` to `after`, to the overlays that are now on.
    ///
    /// Only the switches that the change affects are set. The others stay as F1 to F4 have left them.
    pub fn apply_change(&mut self, before: Self, after: Self) {
        let merge = |current: bool, before: bool, after: bool| if before == after { current } else { after };
        self.skeleton = merge(self.skeleton, before.skeleton, after.skeleton);
        self.targets = merge(self.targets, before.targets, after.targets);
        self.rays = merge(self.rays, before.rays, after.rays);
        self.colliders = merge(self.colliders, before.colliders, after.colliders);
    }
}
