//! The cameras of `inhabit render`. They follow the body and its heading.

use glam::{Quat, UVec2, Vec3};

use crate::math::Rigid;
use crate::render::{Fov, View, Viewer};
use crate::simulation::Simulation;

const HALF_EYE_SPACING_METRES: f32 = 0.032;
pub const EYE_DEGREES: f32 = 85.0;
const PORTRAIT_DEGREES: f32 = 36.0;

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
    pub fn views(self) -> u32 {
        if self == Self::Stereo { 2 } else { 1 }
    }

    /// `size` is that of each view.
    pub fn aim(self, simulation: &Simulation, size: UVec2) -> (Vec<View>, Viewer) {
        let eye =
            |x| View::new(simulation.head() * Rigid::new(Vec3::X * x, Quat::IDENTITY), Fov::centred(EYE_DEGREES, size));
        let from = |side, (centre, height)| {
            (vec![portrait(simulation.stance().rotation * side, centre, height, size)], Viewer::Onlooker)
        };
        match self {
            Self::Front => from(Vec3::new(0.0, 0.12, 1.0), body(simulation)),
            Self::Side => from(Vec3::new(1.0, 0.12, 0.0), body(simulation)),
            Self::Back => from(Vec3::new(0.0, 0.12, -1.0), body(simulation)),
            Self::Face => from(Vec3::Z, face(simulation)),
            Self::Eyes => (vec![eye(0.0)], Viewer::Wearer),
            Self::Stereo => (vec![eye(-HALF_EYE_SPACING_METRES), eye(HALF_EYE_SPACING_METRES)], Viewer::Wearer),
        }
    }
}

/// Frames `height` metres round `centre`. What stands well in front of the subject, such as a wall, is cut away.
fn portrait(towards_camera: Vec3, centre: Vec3, height: f32, size: UVec2) -> View {
    let fov = Fov::centred(PORTRAIT_DEGREES, size);
    let distance = height / 2.0 / fov.up;
    let view = View::looking_at(centre + towards_camera.normalize() * distance, centre, fov);
    View { near_metres: (distance - 1.2).max(view.near_metres), ..view }
}

/// The middle and height of a frame round the body. It stays the same through a crouch, so that pictures compare.
fn body(simulation: &Simulation) -> (Vec3, f32) {
    let floor = simulation.stance().position;
    let mut top = 1.2 * simulation.eye_height();
    visit_wearer(simulation, |point, _| top = top.max(point.y - floor.y));
    (floor + Vec3::Y * top * 0.48, top * 1.16)
}

fn face(simulation: &Simulation) -> (Vec3, f32) {
    let (eyes, mut reach) = (simulation.head().position, 0.1 * simulation.eye_height());
    visit_wearer(simulation, |point, on_head| reach = reach.max(if on_head { point.y - eyes.y } else { 0.0 }));
    (eyes - Vec3::Y * reach * 0.15, reach * 2.8)
}

/// Visits each vertex of the worn avatar, with whether it belongs to the head.
fn visit_wearer(simulation: &Simulation, mut visit: impl FnMut(Vec3, bool)) {
    for worn in simulation.content().instances.iter().filter(|instance| !instance.head_nodes.is_empty()) {
        worn.model.visit_vertices(&worn.nodes, |point, node| visit(point, worn.head_nodes[node]));
    }
}
