//! Lines: the teleport arc, and a debug drawing for each stage.

use std::f32::consts::TAU;

use glam::Vec3;

use super::Simulation;
use crate::humanoid::{Bone, Limb, Side};
use crate::math::{Rigid, heading};
use crate::render_scene::Line;

const WHITE: Vec3 = Vec3::ONE;
const RED: Vec3 = Vec3::new(1.0, 0.1, 0.1);
const GREEN: Vec3 = Vec3::new(0.1, 1.0, 0.2);
const BLUE: Vec3 = Vec3::new(0.1, 0.5, 1.0);
const YELLOW: Vec3 = Vec3::new(1.0, 0.8, 0.0);

struct Pen<'a>(&'a mut Vec<Line>);

impl Pen<'_> {
    fn line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        self.0.push(Line { from, to, color });
    }

    fn axes(&mut self, place: Rigid) {
        for (axis, color) in Vec3::AXES.into_iter().zip([RED, GREEN, BLUE]) {
            self.line(place.position, place * (axis * 0.1), color);
        }
    }

    fn ring(&mut self, centre: Vec3, radius: f32, color: Vec3) {
        let at = |corner: u8| centre + heading(f32::from(corner) * TAU / 24.0) * radius;
        (0..24).for_each(|corner| self.line(at(corner), at(corner + 1), color));
    }
}

impl Simulation {
    pub(super) fn draw_guides(&mut self) {
        self.content.guides.clear();
        let (mut pen, arc) = (Pen(&mut self.content.guides), &self.wearer.locomotion.arc);
        let color = if arc.landing.is_some() { BLUE } else { RED };
        arc.points.windows(2).for_each(|pair| pen.line(pair[0], pair[1], color));
        if let Some(landing) = arc.landing {
            [0.05, 0.24, 0.25].into_iter().for_each(|radius| pen.ring(landing + Vec3::Y * 0.01, radius, color));
        }
    }

    pub(crate) fn draw_overlays(&mut self) {
        self.content.overlays.clear();
        let (mut pen, body, world_pose) =
            (Pen(&mut self.content.overlays), &self.wearer.body, &self.wearer.actor.world_pose);
        if self.overlays.skeleton {
            for actor in self.characters.iter().map(|character| &character.actor).chain([&self.wearer.actor]) {
                for (bone, parent) in Bone::all().filter_map(|bone| Some((bone, bone.parent()?))) {
                    pen.line(actor.world_pose.positions[parent], actor.world_pose.positions[bone], WHITE);
                }
            }
        }
        if self.overlays.targets {
            pen.axes(world_pose.get(Bone::Head));
            for (index, side) in Side::BOTH.into_iter().enumerate() {
                pen.axes(body.wrists[index]);
                pen.axes(world_pose.get(Bone::LeftFoot.on(side)));
                pen.line(world_pose.positions[Limb::Arm(side).bones()[1]], body.arms[index].joint_target, YELLOW);
                pen.line(world_pose.positions[Limb::Leg(side).bones()[1]], body.legs.joint_targets[index], YELLOW);
            }
        }
        if self.overlays.rays {
            pen.ring(self.wearer.actor.root.position, 0.18, BLUE);
            for (foot, top) in body.legs.feet.iter().flatten().zip(body.legs.ray_tops) {
                for hit in foot.hold.hits.iter().flatten() {
                    pen.line(hit.point.with_y(top), hit.point, if foot.freedom.value < 0.5 { GREEN } else { RED });
                    pen.line(hit.point, hit.point + hit.normal * 0.05, YELLOW);
                }
            }
        }
        if self.overlays.colliders {
            self.physics.outline(&mut |from, to| pen.line(from, to, GREEN));
        }
    }
}
