//! Draws the render scene's lines: the teleport arc, and the debug drawings.

use std::f32::consts::TAU;

use glam::Vec3;

use super::Simulation;
use super::wearer::Wearer;
use crate::humanoid::{Bone, Limb, Side, WorldPose};
use crate::math::{Rigid, heading};
use crate::render_scene::Line;
use crate::scene::DebugOverlays;

const WHITE: Vec3 = Vec3::ONE;
const RED: Vec3 = Vec3::new(1.0, 0.1, 0.1);
const GREEN: Vec3 = Vec3::new(0.1, 1.0, 0.2);
const BLUE: Vec3 = Vec3::new(0.1, 0.5, 1.0);
const YELLOW: Vec3 = Vec3::new(1.0, 0.8, 0.0);

const CYAN: Vec3 = Vec3::new(0.0, 0.9, 0.9);
const MAGENTA: Vec3 = Vec3::new(1.0, 0.2, 0.9);

/// What the colours of the debug drawings that are on mean. Each colour is linear.
pub fn legend(overlays: DebugOverlays) -> impl Iterator<Item = (Vec3, &'static str)> {
    let entries = [
        (overlays.skeleton, WHITE, "Bone"),
        (overlays.targets, RED, "Axes of a target: X red, Y green, Z blue"),
        (overlays.targets, YELLOW, "Elbow or knee to its pole target"),
        (overlays.rays, GREEN, "Foot locked"),
        (overlays.rays, RED, "Foot free"),
        (overlays.rays, CYAN, "Foot in contact"),
        (overlays.rays, YELLOW, "Normal of the ground"),
        (overlays.rays, BLUE, "Root"),
        (overlays.colliders, MAGENTA, "Collider"),
    ];
    entries.into_iter().filter(|&(is_on, ..)| is_on).map(|(_, color, meaning)| (color, meaning))
}

impl Simulation {
    /// Draws the arc while the wearer aims a teleport: blue with a marker if they can land, and red if they cannot.
    pub(super) fn draw_teleport_arc(&mut self) {
        /// The marker is three rings. The outer two lie close together, and look like one thick ring.
        const MARKER_RADII: [f32; 3] = [0.05, 0.24, 0.25];
        /// The marker floats this far up, so that the ground does not hide it.
        const MARKER_HEIGHT: f32 = 0.01;

        let mut pen = LinePen::start(&mut self.render_scene.guides);
        let arc = &self.wearer.locomotion.arc;
        let color = if arc.landing.is_some() { BLUE } else { RED };
        for segment in arc.points.windows(2) {
            pen.line(segment[0], segment[1], color);
        }
        if let Some(landing) = arc.landing {
            for radius in MARKER_RADII {
                pen.ring(landing + Vec3::Y * MARKER_HEIGHT, radius, color);
            }
        }
    }

    /// Draws the debug drawings that are switched on, in place of the previous frame's.
    pub(crate) fn draw_overlays(&mut self) {
        let mut pen = LinePen::start(&mut self.render_scene.overlays);
        if self.overlays.skeleton {
            for character in &self.characters {
                draw_skeleton(&mut pen, &character.actor.world_pose);
            }
            draw_skeleton(&mut pen, &self.wearer.actor.world_pose);
        }
        if self.overlays.targets {
            draw_ik_targets(&mut pen, &self.wearer);
        }
        if self.overlays.rays {
            draw_foot_rays(&mut pen, &self.wearer);
        }
        if self.overlays.colliders {
            self.physics.outline(&mut |from, to| pen.line(from, to, MAGENTA));
        }
    }
}

/// Draws a line from each joint to its parent.
fn draw_skeleton(pen: &mut LinePen, world_pose: &WorldPose) {
    for bone in Bone::all() {
        if let Some(parent) = bone.parent() {
            pen.line(world_pose.positions[parent], world_pose.positions[bone], WHITE);
        }
    }
}

/// Draws axes at the head, the wrists' targets and the feet, and a line from each elbow and knee to its pole target.
fn draw_ik_targets(pen: &mut LinePen, wearer: &Wearer) {
    let world_pose = &wearer.actor.world_pose;
    let ik = &wearer.solver.ik;
    pen.axes(world_pose.get(Bone::Head));
    for side in Side::BOTH {
        let index = side as usize;
        pen.axes(ik.arms[index].wrist_target);
        pen.axes(world_pose.get(Bone::LeftFoot.on(side)));
        let [_, elbow, _] = Limb::Arm(side).bones();
        let [_, knee, _] = Limb::Leg(side).bones();
        pen.line(world_pose.positions[elbow], ik.arms[index].pole_target, YELLOW);
        pen.line(world_pose.positions[knee], ik.legs.pole_targets[index], YELLOW);
    }
}

/// Draws a ring at the root, and each of the feet's rays that hit the ground, with the ground's normal. A locked foot
/// has green rays and a green ring, and a free foot has red ones. A foot in contact has a second ring.
fn draw_foot_rays(pen: &mut LinePen, wearer: &Wearer) {
    const ROOT_RADIUS: f32 = 0.18;
    const LOCK_RADIUS: f32 = 0.06;
    const CONTACT_RADIUS: f32 = 0.08;
    const NORMAL_LENGTH: f32 = 0.05;

    pen.ring(wearer.actor.root.position, ROOT_RADIUS, BLUE);
    let legs = &wearer.solver.ik.legs;
    let Some(feet) = &legs.feet else { return };
    for (side, (foot, ray_top)) in Side::BOTH.into_iter().zip(feet.iter().zip(legs.ray_tops)) {
        let color = if foot.is_locked() { GREEN } else { RED };
        let under_ankle = foot.pose.position.with_y(foot.ground_height);
        pen.ring(under_ankle, LOCK_RADIUS, color);
        if wearer.actor.footfalls.is_in_contact(side) {
            pen.ring(under_ankle, CONTACT_RADIUS, CYAN);
        }
        for hit in foot.foothold.hits.iter().flatten() {
            pen.line(hit.point.with_y(ray_top), hit.point, color);
            pen.line(hit.point, hit.point + hit.normal * NORMAL_LENGTH, YELLOW);
        }
    }
}

/// Adds simple shapes to a list of lines.
struct LinePen<'a> {
    lines: &'a mut Vec<Line>,
}

impl<'a> LinePen<'a> {
    /// Empties `lines`, and starts a new drawing there.
    fn start(lines: &'a mut Vec<Line>) -> Self {
        lines.clear();
        Self { lines }
    }

    fn line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        self.lines.push(Line { from, to, color });
    }

    /// Draws the X, Y and Z axes of `transform` in red, green and blue.
    fn axes(&mut self, transform: Rigid) {
        const LENGTH: f32 = 0.1;

        for (axis, color) in Vec3::AXES.into_iter().zip([RED, GREEN, BLUE]) {
            self.line(transform.position, transform * (axis * LENGTH), color);
        }
    }

    /// Draws a horizontal circle.
    fn ring(&mut self, centre: Vec3, radius: f32, color: Vec3) {
        const SEGMENTS: u8 = 24;

        let corner = |index: u8| centre + heading(f32::from(index) * TAU / f32::from(SEGMENTS)) * radius;
        for index in 0..SEGMENTS {
            self.line(corner(index), corner(index + 1), color);
        }
    }
}
