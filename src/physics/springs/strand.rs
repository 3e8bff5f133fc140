//! Simulates one strand: a chain or tree of spring joints that hangs from a node which does not swing.
//!
//! A joint's *head* is its node's position, and its *tail* is a particle at the far end of its bone. Stiffness and
//! gravity pull the tail, its distance from the head is held constant, and the node turns to point at it.

use glam::{Affine3A, Vec3};

use super::collider::{self, Penetration};
use super::{TUNED_STEP, rigid_part};
use crate::import::{ColliderShape, Model, SpringJoint};
use crate::math::{Rigid, rotation_between};

/// The least drag that a joint has, since the update divides by the drag.
const MIN_DRAG: f32 = 1e-3;
/// The least drag that a joint has while it settles, so that it comes to rest quickly.
const MIN_SETTLING_DRAG: f32 = 0.5;

/// What all the strands of an avatar share in one frame.
pub struct SpringFrame<'a> {
    /// How many substeps to simulate. With none, the strands keep their shapes.
    pub substeps: u32,
    pub substep_seconds: f32,
    /// Whether this is the first frame, in which the strands start from their rest shapes and fall into place.
    pub settling: bool,
    /// The avatar's size over its size in its file.
    pub scale: f32,
    /// The settings of every spring joint in the model.
    pub joints: &'a [SpringJoint],
    /// Every collider of the model, in world space.
    pub colliders: &'a [ColliderShape],
}

pub struct Strand {
    /// The node that the strand hangs from.
    anchor: usize,
    /// VRM's `center` node, if the strand has one. Only motion relative to that node makes the strand swing.
    centre: Option<usize>,
    /// The anchor's transform in the previous frame, in the centre's space if there is one and otherwise in the world.
    previous_anchor: Rigid,
    /// The strand's spring joints, each after its parent.
    links: Vec<StrandLink>,
    /// Every node that the strand moves: the joints' own nodes and their descendants.
    moved_nodes: Vec<MovedNode>,
}

/// A node of the model, and the index in `Strand::links` of the link that the node moves rigidly with.
struct MovedNode {
    node: usize,
    link: usize,
}

/// The state of one spring joint.
#[derive(Default)]
struct StrandLink {
    /// The index of the joint's settings in [`SpringFrame::joints`].
    joint: usize,
    /// The index of the link that this one hangs from, or `None` at the strand's root.
    parent: Option<usize>,
    /// The position of the tail. It is in world space during an update. Between frames it is in the anchor's space,
    /// so that it follows the anchor through teleports and changes of size.
    tail: Vec3,
    /// The velocity of the tail, in the same space as `tail`.
    velocity: Vec3,
    /// The world-space transform from where the node would be if the strand were rigid to where the node is.
    swing: Rigid,
}

/// The place of a link among all the strands of a model.
#[derive(Clone, Copy)]
struct LinkIndex {
    strand: usize,
    link: usize,
}

impl Strand {
    /// Groups the model's spring joints into strands. A node that `is_bone` never swings, and ends any strand above it.
    pub fn find_all(model: &Model, is_bone: impl Fn(usize) -> bool) -> Vec<Self> {
        let skeleton = &model.skeleton;
        let joints = &model.springs.joints;
        let mut joint_of_node = vec![None; skeleton.nodes().len()];
        for (index, joint) in joints.iter().enumerate() {
            joint_of_node[joint.node] = Some(index);
        }

        let mut strands: Vec<Self> = Vec::new();
        // This holds the link that each node moves with: the node's own, or else that of its parent.
        let mut link_of_node: Vec<Option<LinkIndex>> = vec![None; skeleton.nodes().len()];
        for &node in skeleton.order().iter().filter(|&&node| !is_bone(node)) {
            let Some(parent) = skeleton.nodes()[node].parent else { continue };
            let parent_link = link_of_node[parent];
            link_of_node[node] = parent_link;
            if let Some(joint) = joint_of_node[node] {
                let strand = match parent_link {
                    Some(parent_link) => parent_link.strand,
                    None => {
                        strands.push(Self::empty(parent, joints[joint].centre));
                        strands.len() - 1
                    }
                };
                let links = &mut strands[strand].links;
                link_of_node[node] = Some(LinkIndex { strand, link: links.len() });
                links.push(StrandLink { joint, parent: parent_link.map(|index| index.link), ..StrandLink::default() });
            }
            if let Some(LinkIndex { strand, link }) = link_of_node[node] {
                strands[strand].moved_nodes.push(MovedNode { node, link });
            }
        }
        strands
    }

    fn empty(anchor: usize, centre: Option<usize>) -> Self {
        Self { anchor, centre, previous_anchor: Rigid::IDENTITY, links: Vec::new(), moved_nodes: Vec::new() }
    }

    /// Simulates one frame, and turns the strand's nodes in `nodes`, which holds every node's world matrix.
    pub fn update(&mut self, frame: &SpringFrame, nodes: &mut [Affine3A]) {
        let world_from_anchor = nodes[self.anchor];
        for link in &mut self.links {
            link.change_space(&world_from_anchor);
            if frame.settling {
                let joint = &frame.joints[link.joint];
                link.tail = nodes[joint.node].transform_point3(joint.tail);
            }
        }

        let lag = self.lag_per_substep(frame, nodes);
        // A frame with no substeps still needs one pass, to turn each node towards its tail.
        for _ in 0..frame.substeps.max(1) {
            for index in 0..self.links.len() {
                let parent_swing = self.links[index].parent.map_or(Rigid::IDENTITY, |parent| self.links[parent].swing);
                self.links[index].substep(frame, nodes, parent_swing, lag);
            }
        }

        let anchor_from_world = world_from_anchor.inverse();
        for link in &mut self.links {
            link.change_space(&anchor_from_world);
        }
        for &MovedNode { node, link } in &self.moved_nodes {
            nodes[node] = self.links[link].swing.affine() * nodes[node];
        }
    }

    /// Returns the world-space transform that gives the tails their inertia, and records where the anchor now is.
    ///
    /// The tails are stored in the anchor's space, so they start the frame having moved along with the anchor. Each
    /// substep undoes an equal share of that movement, which leaves the tails behind as if they had stayed put.
    fn lag_per_substep(&mut self, frame: &SpringFrame, nodes: &[Affine3A]) -> Rigid {
        let world_from_anchor = rigid_part(&nodes[self.anchor]);
        let current = match self.centre {
            Some(centre) => rigid_part(&nodes[centre]).inverse() * world_from_anchor,
            None => world_from_anchor,
        };
        let previous = std::mem::replace(&mut self.previous_anchor, current);
        if frame.settling || frame.substeps == 0 {
            return Rigid::IDENTITY;
        }
        // Both of these are in the anchor's space.
        let whole_lag = current.inverse() * previous;
        let substep_lag = Rigid::IDENTITY.lerp(whole_lag, 1.0 / frame.substeps as f32);
        world_from_anchor * substep_lag * world_from_anchor.inverse()
    }
}

impl StrandLink {
    /// Re-expresses the tail and its velocity in another space.
    fn change_space(&mut self, new_from_old: &Affine3A) {
        self.tail = new_from_old.transform_point3(self.tail);
        self.velocity = new_from_old.transform_vector3(self.velocity);
    }

    /// Moves the tail on by one substep, if the frame has any, and then sets `swing` to point the bone at the tail.
    /// `lag` comes from [`Strand::lag_per_substep`].
    fn substep(&mut self, frame: &SpringFrame, nodes: &[Affine3A], parent_swing: Rigid, lag: Rigid) {
        let joint = &frame.joints[self.joint];
        let head = parent_swing * Vec3::from(nodes[joint.node].translation);
        let rest_bone = parent_swing.rotation * nodes[joint.node].transform_vector3(joint.tail);
        if frame.substeps > 0 {
            self.tail = lag * self.tail;
            self.velocity = lag.rotation * self.velocity;
            self.integrate(frame, joint, head, rest_bone);
        }
        let turn = rotation_between(rest_bone, self.tail - head);
        let about_head = Rigid::new(head - turn * head, turn);
        self.swing = about_head * parent_swing;
    }

    /// Applies drag, stiffness, gravity and collisions to the tail for one substep.
    ///
    /// `rest_bone` runs from `head` to where the tail would be if this joint did not bend. Both are in world space.
    fn integrate(&mut self, frame: &SpringFrame, joint: &SpringJoint, head: Vec3, rest_bone: Vec3) {
        let dt = frame.substep_seconds;
        let (rest_direction, length) = rest_bone.normalize_and_length();
        let at_bone_length = |tail: Vec3| head + (tail - head).normalize_or(rest_direction) * length;

        // At the tuned step this is VRM's own update: the velocity loses the share `drag`, and gains `pull`. At any
        // other step the velocity decays at the same rate per second, towards the same terminal velocity.
        let drag = joint.drag.max(if frame.settling { MIN_SETTLING_DRAG } else { MIN_DRAG });
        let share_kept = (1.0 - drag).powf(dt / TUNED_STEP);
        let pull = (rest_direction * joint.stiffness + joint.gravity) * frame.scale;
        let free_velocity = self.velocity * share_kept + pull * ((1.0 - share_kept) / drag);
        let mut tail = at_bone_length(self.tail + free_velocity * dt);
        self.velocity = (tail - self.tail) / dt;

        for &index in &joint.colliders {
            let penetration = collider::penetration(&frame.colliders[index], tail, joint.radius * frame.scale);
            if let Some(Penetration { normal, depth }) = penetration {
                tail = at_bone_length(tail + normal * depth);
                // A contact only removes inward velocity, so a tail that is caught deep inside is not flung out.
                self.velocity -= normal * self.velocity.dot(normal).min(0.0);
            }
        }
        self.tail = tail;
    }
}
