//! What the wearer and every other character have in common: an avatar, animated.

use std::sync::Arc;

use crate::animation::{Animator, Builtin, Graph, REFERENCE_LEG};
use crate::body::Walk;
use crate::content::Instance;
use crate::face::{self, Face, GazeSettings, Observed, Sights};
use crate::ground::Ground;
use crate::humanoid::{Bone, Figure, Posture, share_roll};
use crate::math::Rigid;
use crate::physics::Springs;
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
    pub face: Face,
    springs: Springs,
}

impl Actor {
    pub fn new(avatar: Arc<Avatar>, figure: Figure, graph: &Arc<Graph>, root: Rigid) -> Self {
        let animator = Animator::new(Arc::clone(graph));
        let (face, springs) = (Face::new(&avatar.features, &GazeSettings::default()), springs(&avatar));
        Self {
            avatar,
            figure,
            animator,
            root,
            animated: Posture::default(),
            posture: Posture::default(),
            face,
            springs,
        }
    }

    /// Starts the face and springs afresh, as a new avatar needs.
    pub fn enliven(&mut self, gaze: &GazeSettings) {
        (self.face, self.springs) = (Face::new(&self.avatar.features, gaze), springs(&self.avatar));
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

    pub fn step_face(&mut self, sights: &Sights, observed: Observed, dt: f32) {
        let Self { avatar, figure, animator, posture, face, .. } = self;
        face.step(
            face::Body { features: &avatar.features, figure, pose: animator.pose(), posture },
            sights,
            observed,
            dt,
        );
    }

    /// The last step of a frame: puts the solved body onto the file's own nodes.
    pub fn show(&mut self, instance: &mut Instance, dt: f32) {
        let Avatar { model, humanoid, rig, features, .. } = &*self.avatar;
        share_roll(&self.figure, &mut self.posture);
        rig.apply(model, humanoid, &self.figure, &self.posture, &mut instance.nodes);
        self.springs.step(model, &mut instance.nodes, dt);
        self.face.show(features, instance);
        instance.foreground = true;
    }

    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.figure.present[bone].then(|| self.posture.get(bone))
    }
}

fn springs(Avatar { model, humanoid, .. }: &Avatar) -> Springs {
    let is_bone = |node: usize| humanoid.node(humanoid.owner(node)) == Some(node);
    Springs::new(model, humanoid.node(Bone::Hips).unwrap_or_default(), is_bone)
}
