//! Frames the wearer for a portrait, and cuts away whatever stands between them and the camera.

use glam::{UVec2, Vec3};

use crate::render::{Fov, View};
use crate::simulation::Simulation;

/// The vertical field of view of a camera that looks at the wearer.
const PORTRAIT_FOV_DEGREES: f32 = 36.0;
/// The room in front of the wearer that is kept in the picture, in metres. Scenery makes it less, down to the second.
const MAX_CLEAR_METRES: f32 = 1.2;
const MIN_CLEAR_METRES: f32 = 0.6;
/// The near plane is this far from any scenery, in metres, because the scenery may be at a slant to it.
const OBSTACLE_MARGIN: f32 = 0.25;

/// Moves the near plane of `view` up to the wearer, who is at `subject`, so that no wall or mirror hides them.
pub fn clip_obstacles(view: View, subject: Vec3, simulation: &Simulation) -> View {
    let camera = view.world_from_eye;
    let distance = -(camera.inverse() * subject).z;
    let mut clear = MAX_CLEAR_METRES;
    for sideways in [-0.6, 0.0, 0.6] {
        let from = subject + camera.rotation * Vec3::X * sideways;
        let to = from + camera.rotation * Vec3::Z * (MAX_CLEAR_METRES + OBSTACLE_MARGIN);
        if let Some(hit) = simulation.first_obstacle(from, to) {
            clear = clear.min(hit.distance(from) - OBSTACLE_MARGIN).max(MIN_CLEAR_METRES);
        }
    }
    View { near_metres: (distance - clear).max(view.near_metres), ..view }
}

/// The part of the world that a picture of the wearer should hold.
pub struct PortraitFraming {
    /// The point in the middle of the picture, in world space.
    pub centre: Vec3,
    /// The height that the picture covers at the distance of `centre`.
    pub height_metres: f32,
}

impl PortraitFraming {
    /// Frames the whole body. The framing does not shrink in a crouch, so that different poses have one scale.
    pub fn body(simulation: &Simulation) -> Self {
        let floor = simulation.wearer_root().position;
        // The top is a fifth above the standing eye height, or at the highest vertex if that is higher.
        let mut top = 1.2 * simulation.eye_height();
        visit_wearer_vertices(simulation, |point, _| top = top.max(point.y - floor.y));
        // These factors leave a margin of 10% of the body's height below the feet, and 6% above the top.
        Self { centre: floor + Vec3::Y * top * 0.48, height_metres: top * 1.16 }
    }

    /// Frames the head. Its size is judged by how far it rises above the eyes, so that tall hair or a hat fits.
    pub fn face(simulation: &Simulation) -> Self {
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
    pub fn view(&self, simulation: &Simulation, towards_camera: Vec3, size: UVec2) -> View {
        let fov = Fov::centred(PORTRAIT_FOV_DEGREES, size);
        // `fov.up` is the tangent of half the vertical field of view.
        let distance = self.height_metres / 2.0 / fov.up;
        let view = View::looking_at(self.centre + towards_camera.normalize() * distance, self.centre, fov);
        clip_obstacles(view, self.centre, simulation)
    }
}

/// Calls `visit` with each skinned vertex of the wearer's avatar in world space, and whether it belongs to the head.
fn visit_wearer_vertices(simulation: &Simulation, mut visit: impl FnMut(Vec3, bool)) {
    // `head_nodes` says for each node whether it is part of the head. It is empty except in the wearer's instance.
    for worn in simulation.render_scene().instances.iter().filter(|instance| !instance.head_nodes.is_empty()) {
        worn.model.visit_vertices(&worn.nodes, |point, node| visit(point, worn.head_nodes[node]));
    }
}
