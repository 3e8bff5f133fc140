//! Checks a scene's `[view]` and `[[cameras]]`.

use anyhow::Result;
use glam::Vec3;
use toml::Spanned;

use super::text::{Background, CameraAim, CameraText, PanelPlace, ViewText};
use crate::settings::Document;

/// The cameras of `inhabit render` that the window lacks. A scene's camera cannot have one of these names.
const RENDER_ONLY_CAMERAS: [&str; 6] = ["front", "side", "back", "face", "eyes", "stereo"];
const SAMPLE_COUNTS: [u32; 4] = [1, 2, 4, 8];

/// A camera that the window can show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowView {
    Third,
    Eye,
    Spectator,
    Bust,
    /// An index into the scene's cameras.
    Scene(usize),
}

impl WindowView {
    /// Every camera of the window in a scene that has `cameras`, with its name.
    pub fn all(cameras: &[SceneCamera]) -> impl Iterator<Item = (Self, &str)> + Clone {
        let built_in =
            [(Self::Third, "third"), (Self::Eye, "eye"), (Self::Spectator, "spectator"), (Self::Bust, "bust")];
        let own = cameras.iter().enumerate().map(|(index, camera)| (Self::Scene(index), camera.name.as_str()));
        built_in.into_iter().chain(own)
    }

    /// Whether the camera is meant for an audience, so that no message may be shown over it.
    pub fn is_for_capture(self) -> bool {
        !matches!(self, Self::Third | Self::Eye)
    }
}

/// One of `[[cameras]]`.
#[derive(Clone, Debug)]
pub struct SceneCamera {
    pub name: String,
    pub position: Vec3,
    /// The point in the middle of the picture, or `None` for the wearer.
    pub look_at: Option<Vec3>,
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// Whether the camera moves as far as the wearer has from the world's origin.
    pub follow: bool,
}

/// The checked `[view]` table. [`ViewText`] describes the fields.
#[derive(Clone, Copy, Debug)]
pub struct ViewSettings {
    pub window: Option<WindowView>,
    pub background: Option<Background>,
    pub panel: PanelPlace,
    /// `None` stands for "auto".
    pub render_scale: Option<f32>,
    pub msaa: u32,
    pub submit_depth: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            window: None,
            background: None,
            panel: PanelPlace::Over,
            render_scale: None,
            msaa: 4,
            submit_depth: false,
        }
    }
}

impl ViewSettings {
    pub(super) fn check(document: &Document, text: &ViewText, cameras: &[SceneCamera]) -> Result<Self> {
        let mut window = None;
        if let Some(name) = &text.window {
            let index = document.find("camera", name, WindowView::all(cameras).map(|(_, name)| name))?;
            window = WindowView::all(cameras).nth(index).map(|(view, _)| view);
        }
        let msaa = match &text.msaa {
            Some(samples) if SAMPLE_COUNTS.contains(samples.as_ref()) => *samples.as_ref(),
            Some(samples) => return Err(document.mistake(samples.span(), "expected 1, 2, 4 or 8")),
            None => Self::default().msaa,
        };
        let &ViewText { background, panel, render_scale, submit_depth, .. } = text;
        Ok(Self { window, background, panel, render_scale, msaa, submit_depth })
    }
}

pub(super) fn check_cameras(document: &Document, entries: &[Spanned<CameraText>]) -> Result<Vec<SceneCamera>> {
    let mut cameras = Vec::new();
    for entry in entries {
        let text = entry.as_ref();
        let name = text.name.as_ref().as_str();
        if WindowView::all(&cameras).any(|(_, known)| known == name) || RENDER_ONLY_CAMERAS.contains(&name) {
            return Err(document.mistake(text.name.span(), "a built-in camera or an earlier one has this name"));
        }
        let look_at = match text.look_at {
            CameraAim::Point(point) if point == text.position => {
                return Err(document.mistake(entry.span(), "`look_at` must differ from `position`"));
            }
            CameraAim::Point(point) => Some(point),
            CameraAim::Wearer => None,
        };
        let fov_degrees = text.fov_degrees.unwrap_or(45.0);
        if !(1.0..=170.0).contains(&fov_degrees) {
            return Err(document.mistake(entry.span(), "`fov_degrees` must be from 1 to 170"));
        }
        cameras.push(SceneCamera {
            name: name.to_owned(),
            position: text.position,
            look_at,
            fov_degrees,
            follow: text.follow,
        });
    }
    Ok(cameras)
}
