//! The cameras of `inhabit render`.

use anyhow::{Result, anyhow};
use glam::{Quat, UVec2, Vec3};

use super::CameraOperator;
use super::portrait::PortraitFraming;
use crate::math::Rigid;
use crate::render::{Fov, View, Viewer};
use crate::scene::SceneCamera;
use crate::settings;
use crate::simulation::Simulation;

const HALF_EYE_SPACING_METRES: f32 = 0.032;
/// The vertical field of view from the wearer's eyes.
pub const EYE_FOV_DEGREES: f32 = 85.0;
/// How far a whole-body camera is above the centre of its picture, per metre of distance from the body.
const BODY_CAMERA_RISE: f32 = 0.12;

/// The choices of `--camera`.
#[derive(Clone, Debug)]
pub enum Camera {
    /// The whole body, from ahead, from its left and from behind. These turn as the wearer turns.
    Front,
    Side,
    Back,
    /// The head, from ahead.
    Face,
    /// The head and shoulders, followed smoothly.
    Bust,
    /// What the wearer sees.
    Eyes,
    /// What each eye sees, side by side.
    Stereo,
    Scene(SceneCamera),
}

impl Camera {
    /// The built-in camera called `name`, or else that one of a scene's `cameras`.
    pub fn named(name: &str, cameras: &[SceneCamera]) -> Result<Self> {
        let built_in = [
            ("front", Self::Front),
            ("side", Self::Side),
            ("back", Self::Back),
            ("face", Self::Face),
            ("bust", Self::Bust),
            ("eyes", Self::Eyes),
            ("stereo", Self::Stereo),
        ];
        let all = built_in
            .into_iter()
            .chain(cameras.iter().map(|camera| (camera.name.as_str(), Self::Scene(camera.clone()))));
        let found = all.clone().find(|(known, _)| *known == name).map(|(_, camera)| camera);
        found.ok_or_else(|| anyhow!(settings::unknown("camera", name, all.map(|(known, _)| known))))
    }

    /// How many views stand side by side in the picture.
    pub fn view_count(&self) -> u32 {
        if matches!(self, Self::Stereo) { 2 } else { 1 }
    }

    /// The views of the current frame from left to right, and who looks through them. `size` is each view's, in pixels.
    pub fn aim(&self, simulation: &Simulation, operator: &CameraOperator, size: UVec2) -> (Vec<View>, Viewer) {
        let eye_view = |metres_to_the_right: f32| {
            let head_from_eye = Rigid::new(Vec3::X * metres_to_the_right, Quat::IDENTITY);
            View::new(simulation.wearer_viewpoint() * head_from_eye, Fov::centred(EYE_FOV_DEGREES, size))
        };
        // `towards_camera` is in the body's space, where +Z is ahead and +X is its left.
        let portrait = |towards_camera: Vec3, framing: PortraitFraming| {
            framing.view(simulation, simulation.wearer_root().rotation * towards_camera, size)
        };
        let view = match self {
            Self::Front => portrait(Vec3::new(0.0, BODY_CAMERA_RISE, 1.0), PortraitFraming::body(simulation)),
            Self::Side => portrait(Vec3::new(1.0, BODY_CAMERA_RISE, 0.0), PortraitFraming::body(simulation)),
            Self::Back => portrait(Vec3::new(0.0, BODY_CAMERA_RISE, -1.0), PortraitFraming::body(simulation)),
            Self::Face => portrait(Vec3::Z, PortraitFraming::face(simulation)),
            Self::Bust => operator.bust(simulation, size),
            Self::Scene(camera) => operator.scene_camera(camera, size),
            Self::Eyes => return (vec![eye_view(0.0)], Viewer::Wearer),
            Self::Stereo => {
                return (vec![eye_view(-HALF_EYE_SPACING_METRES), eye_view(HALF_EYE_SPACING_METRES)], Viewer::Wearer);
            }
        };
        (vec![view], Viewer::Onlooker)
    }
}
