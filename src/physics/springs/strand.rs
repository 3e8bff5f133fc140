//! A tree of spring joints that hangs from one node of the body.

use glam::{Affine3A, Vec3};

use super::{TUNED_STEP, collider, rigid_part};
use crate::import::{ColliderShape, Model, SpringJoint};
use crate::math::{Rigid, rotation_between};

/// What every strand shares in one frame.
pub struct Step<'a> {
    /// The frame is this many steps of `dt`.
    pub count: u32,
    pub dt: f32,
    /// Whether to start from the rest shape, and find where that hangs.
    pub settling: bool,
    /// The avatar's size over its size in the file.
    pub scale: f32,
    pub joints: &'a [SpringJoint],
    pub colliders: &'a [ColliderShape],
}

pub struct Strand {
    /// The node that it hangs from.
    anchor: usize,
    centre: Option<usize>,
    /// The anchor a frame ago, in the centre's space or else the world's.
    last_anchor: Rigid,
    /// Each after its parent.
    links: Vec<Link>,
    /// Every node that moves, and the link that it rides on.
    riders: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Link {
    joint: usize,
    parent: Option<usize>,
    /// Between frames these two are in the anchor's space, so that they follow its jumps and changes of size.
    tail: Vec3,
    velocity: Vec3,
    /// From where the node would be were the strand stiff, to where it is.
    swing: Rigid,
}

impl Strand {
    pub fn all(model: &Model, is_bone: impl Fn(usize) -> bool) -> Vec<Self> {
        let (skeleton, joints) = (&model.skeleton, &model.springs.joints);
        let mut joint_at = vec![None; skeleton.nodes().len()];
        joints.iter().enumerate().for_each(|(index, joint)| joint_at[joint.node] = Some(index));
        let mut strands: Vec<Self> = Vec::new();
        // The strand and link that each node rides on.
        let mut seats: Vec<Option<(usize, usize)>> = vec![None; joint_at.len()];
        for &node in skeleton.order().iter().filter(|&&node| !is_bone(node)) {
            let Some(parent) = skeleton.nodes()[node].parent else { continue };
            seats[node] = seats[parent];
            if let Some(joint) = joint_at[node] {
                let strand = seats[parent].map_or(strands.len(), |seat| seat.0);
                if strand == strands.len() {
                    let (centre, last_anchor) = (joints[joint].centre, Rigid::IDENTITY);
                    strands.push(Self { anchor: parent, centre, last_anchor, links: Vec::new(), riders: Vec::new() });
                }
                let links = &mut strands[strand].links;
                seats[node] = Some((strand, links.len()));
                links.push(Link { joint, parent: seats[parent].map(|seat| seat.1), ..Link::default() });
            }
            if let Some((strand, link)) = seats[node] {
                strands[strand].riders.push((node, link));
            }
        }
        strands
    }

    pub fn swing(&mut self, step: &Step, nodes: &mut [Affine3A]) {
        let world_from_anchor = nodes[self.anchor];
        for link in &mut self.links {
            let joint = &step.joints[link.joint];
            link.tail = world_from_anchor.transform_point3(link.tail);
            link.velocity = world_from_anchor.transform_vector3(link.velocity);
            if step.settling {
                link.tail = nodes[joint.node].transform_point3(joint.tail);
            }
        }
        let lag = self.lag(step, nodes);
        // A frame with no steps still turns each node towards its tail.
        for _ in 0..step.count.max(1) {
            for index in 0..self.links.len() {
                let above = self.links[index].parent.map_or(Rigid::IDENTITY, |parent| self.links[parent].swing);
                self.links[index].follow(step, nodes, above, lag);
            }
        }
        let anchor_from_world = world_from_anchor.inverse();
        for link in &mut self.links {
            link.tail = anchor_from_world.transform_point3(link.tail);
            link.velocity = anchor_from_world.transform_vector3(link.velocity);
        }
        for &(node, link) in &self.riders {
            nodes[node] = self.links[link].swing.affine() * nodes[node];
        }
    }

    /// Every step sees the body in its final pose, so a tail that stays put falls behind by this much in each.
    fn lag(&mut self, step: &Step, nodes: &[Affine3A]) -> Rigid {
        let anchor = rigid_part(&nodes[self.anchor]);
        let now = self.centre.map_or(anchor, |centre| rigid_part(&nodes[centre]).inverse() * anchor);
        let whole = now.inverse() * std::mem::replace(&mut self.last_anchor, now);
        if step.settling || step.count == 0 {
            return Rigid::IDENTITY;
        }
        anchor * Rigid::IDENTITY.lerp(whole, 1.0 / step.count as f32) * anchor.inverse()
    }
}

impl Link {
    /// `above` is the parent's swing.
    fn follow(&mut self, step: &Step, nodes: &[Affine3A], above: Rigid, lag: Rigid) {
        let joint = &step.joints[self.joint];
        let head = above * Vec3::from(nodes[joint.node].translation);
        let bone = above.rotation * nodes[joint.node].transform_vector3(joint.tail);
        if step.count > 0 {
            (self.tail, self.velocity) = (lag * self.tail, lag.rotation * self.velocity);
            self.advance(step, joint, head, bone);
        }
        let turn = rotation_between(bone, self.tail - head);
        self.swing = Rigid::new(head - turn * head, turn) * above;
    }

    /// `bone` runs from `head` to where the tail would rest.
    fn advance(&mut self, step: &Step, joint: &SpringJoint, head: Vec3, bone: Vec3) {
        let (axis, length) = bone.normalize_and_length();
        let within_reach = |tail: Vec3| head + (tail - head).normalize_or(axis) * length;
        // At the tuned step this is VRM's own update. At any other it has the same decay and the same top speed.
        let drag = joint.drag.max(if step.settling { 0.5 } else { 1e-3 });
        let kept = (1.0 - drag).powf(step.dt / TUNED_STEP);
        let pull = (axis * joint.stiffness + joint.gravity) * step.scale;
        let velocity = self.velocity * kept + pull * ((1.0 - kept) / drag);
        let mut tail = within_reach(self.tail + velocity * step.dt);
        self.velocity = (tail - self.tail) / step.dt;
        for &index in &joint.colliders {
            if let Some((out, depth)) = collider::overlap(&step.colliders[index], tail, joint.radius * step.scale) {
                // Contact only takes speed away, so a tail that is caught deep inside is not flung out.
                tail = within_reach(tail + out * depth);
                self.velocity -= out * self.velocity.dot(out).min(0.0);
            }
        }
        self.tail = tail;
    }
}
