//! What the wearer and every other character have in common: an avatar, animated.

use std::sync::Arc;

use crate::animation::{Animator, Builtin, Graph, REFERENCE_LEG};
use crate::body::Walk;
use crate::content::Instance;
use crate::ground::Ground;
use crate::humanoid::{Bone, Figure, Posture, share_roll};
use crate::math::Rigid;
use crate::scene::Avatar;

pub struct Actor {
    pub avatar: Arc<Avatar>,
    pub figure: Figure,
    pub animator: Animator,
    /// On the ground under the body, with +Z its heading.
    pub root: Rigid,
    /// The graph's pose, standing at `root`.
    pub animated: Posture,
    /// The solved body.
    pub posture: Posture,
}

impl Actor {
    pub fn new(avatar: Arc<Avatar>, figure: Figure, graph: &Arc<Graph>, root: Rigid) -> Self {
        let animator = Animator::new(Arc::clone(graph));
        Self { avatar, figure, animator, root, animated: Posture::default(), posture: Posture::default() }
    }

    /// Tells the graph how the body travels. `velocity` is in the world.
    pub fn set_travel(&mut self, velocity: glam::Vec3, turn_rate: f32) {
        let local = self.root.rotation.conjugate() * velocity * REFERENCE_LEG / self.figure.leg_length();
        self.animator.set(Builtin::VelocityX, local.x);
        self.animator.set(Builtin::VelocityZ, local.z);
        self.animator
            .set(Builtin::Speed, if local.z < -0.5 * local.length() { -local.length() } else { local.length() });
        self.animator.set(Builtin::Moving, local.length() > 0.1);
        self.animator.set(Builtin::TurnRate, turn_rate.to_degrees());
    }

    pub fn animate(&mut self, dt: f32) {
        self.animator.update(dt);
        self.animator.pose().stand(&self.figure, self.root, &mut self.animated);
    }

    /// What the body's solver reads, and the posture that it writes.
    pub fn walk<'a>(&'a mut self, ground: &'a dyn Ground, lock: bool) -> (Walk<'a>, &'a mut Posture) {
        let Self { figure, animator, root, animated, posture, .. } = self;
        (Walk { figure, pose: animator.pose(), animated, root: *root, ground, lock }, posture)
    }

    /// The last step of a frame: puts the solved body onto the file's own nodes.
    pub fn show(&mut self, instance: &mut Instance) {
        let Avatar { model, humanoid, rig } = &*self.avatar;
        share_roll(&self.figure, &mut self.posture);
        rig.apply(model, humanoid, &self.figure, &self.posture, &mut instance.nodes);
    }

    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.figure.present[bone].then(|| self.posture.get(bone))
    }
}
