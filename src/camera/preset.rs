//! The cameras of `inhabit render`. Each is placed relative to the wearer, and turns as the wearer turns.

use glam::{Quat, UVec2, Vec3};

use crate::math::Rigid;
use crate::render::{Fov, View, Viewer};
use crate::simulation::Simulation;

const HALF_EYE_SPACING_METRES: f32 = 0.032;
/// The vertical field of view from the wearer's eyes.
pub const EYE_FOV_DEGREES: f32 = 85.0;
/// The vertical field of view of a camera that looks at the wearer.
const PORTRAIT_FOV_DEGREES: f32 = 36.0;
/// How far a whole-body camera is above the centre of its picture, per metre of distance from the body.
const BODY_CAMERA_RISE: f32 = 0.12;
/// The near plane is at most this far from the wearer, so that a wall between them and the camera is clipped away.
const CLEAR_DISTANCE_METRES: f32 = 1.2;

/// The choices of `--camera`.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Camera {
    /// The whole body, from ahead
    Front,
    /// The whole body, from its left
    Side,
    /// The whole body, from behind
    Back,
    /// The head, from ahead
    Face,
    /// What the wearer sees
    Eyes,
    /// What each eye sees, side by side
    Stereo,
}

impl Camera {
    /// How many views stand side by side in the picture.
    pub fn view_count(self) -> u32 {
        if self == Self::Stereo { 2 } else { 1 }
    }

    /// The views of the current frame from left to right, and who looks through them. `size` is each view's, in pixels.
    pub fn aim(self, simulation: &Simulation, size: UVec2) -> (Vec<View>, Viewer) {
        let eye_view = |metres_to_the_right: f32| {
            let head_from_eye = Rigid::new(Vec3::X * metres_to_the_right, Quat::IDENTITY);
            View::new(simulation.wearer_viewpoint() * head_from_eye, Fov::centred(EYE_FOV_DEGREES, size))
        };
        // `towards_camera` is in the body's space, where +Z is ahead and +X is its left.
        let portrait = |towards_camera: Vec3, framing: PortraitFraming| {
            (vec![framing.view(simulation.wearer_root().rotation * towards_camera, size)], Viewer::Onlooker)
        };
        match self {
            Self::Front => portrait(Vec3::new(0.0, BODY_CAMERA_RISE, 1.0), PortraitFraming::body(simulation)),
            Self::Side => portrait(Vec3::new(1.0, BODY_CAMERA_RISE, 0.0), PortraitFraming::body(simulation)),
            Self::Back => portrait(Vec3::new(0.0, BODY_CAMERA_RISE, -1.0), PortraitFraming::body(simulation)),
            Self::Face => portrait(Vec3::Z, PortraitFraming::face(simulation)),
            Self::Eyes => (vec![eye_view(0.0)], Viewer::Wearer),
            Self::Stereo => {
                (vec![eye_view(-HALF_EYE_SPACING_METRES), eye_view(HALF_EYE_SPACING_METRES)], Viewer::Wearer)
            }
        }
    }
}

/// The part of the world that a picture of the wearer should hold.
struct PortraitFraming {
    /// The point in the middle of the picture, in world space.
    centre: Vec3,
    /// The height that the picture covers at the distance of `centre`.
    height_metres: f32,
}

impl PortraitFraming {
    /// Frames the whole body. The framing does not shrink in a crouch, so that different poses have one scale.
    fn body(simulation: &Simulation) -> Self {
        let floor = simulation.wearer_root().position;
        // The top is a fifth above the standing eye height, or at the highest vertex if that is higher.
        let mut top = 1.2 * simulation.eye_height();
        visit_wearer_vertices(simulation, |point, _| top = top.max(point.y - floor.y));
        // These factors leave a margin of 10% of the body's height below the feet, and 6% above the top.
        Self { centre: floor + Vec3::Y * top * 0.48, height_metres: top * 1.16 }
    }

    /// Frames the head. Its size is judged by how far it rises above the eyes, so that tall hair or a hat fits.
    fn face(simulation: &Simulation) -> Self {
        let eyes = simulation.wearer_viewpoint().position;
        let mut above_eyes = 0.1 * simulation.eye_height();
        visit_wearer_vertices(simulation, |point, is_on_head| {
            if is_on_head {
                above_eyes = above_eyes.max(point.y - eyes.y);
            }
        });
        // The picture reaches 1.25 times `above_eyes` over the eyes, and 1.55 times under them for the chin and neck.
        Self { centre: eyes - Vec3::Y * above_eyes * 0.15, height_metres: above_eyes * 2.8 }
    }

    /// The view that fills a picture of `size` pixels with this framing. `towards_camera` points from the centre to
    /// the camera, in world space, and may have any length.
    fn view(&self, towards_camera: Vec3, size: UVec2) -> View {
        let fov = Fov::centred(PORTRAIT_FOV_DEGREES, size);
        // `fov.up` is the tangent of half the vertical field of view.
        let distance = self.height_metres / 2.0 / fov.up;
        let view = View::looking_at(self.centre + towards_camera.normalize() * distance, self.centre, fov);
        View { near_metres: (distance - CLEAR_DISTANCE_METRES).max(view.near_metres), ..view }
    }
}

/// Calls `visit` with each skinned vertex of the wearer's avatar in world space, and whether it belongs to the head.
fn visit_wearer_vertices(simulation: &Simulation, mut visit: impl FnMut(Vec3, bool)) {
    // `head_nodes` says for each node whether it is part of the head. It is empty except in the wearer's instance.
    for worn in simulation.render_scene().instances.iter().filter(|instance| !instance.head_nodes.is_empty()) {
        worn.model.visit_vertices(&worn.nodes, |point, node| visit(point, worn.head_nodes[node]));
    }
}
