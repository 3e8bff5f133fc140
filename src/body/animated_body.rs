//! The animation that IK starts from.

use super::ik::IkBody;
use crate::animation::LocalPose;
use crate::humanoid::{ScaledSkeleton, WorldPose};
use crate::math::{Ground, Rigid};

/// One frame of a body's animation before IK, and the ground that the body stands on.
pub struct AnimatedBody<'a> {
    pub skeleton: &'a ScaledSkeleton,
    /// The animation graph's output. The procedural stage reads its channels: IK weights, foot contacts, and how much of each
    /// body part came from the body model.
    pub pose: &'a LocalPose,
    /// `pose` in world space, standing at `root`.
    pub animated: &'a WorldPose,
    /// The point on the ground under the body, in world space, with +Z the way that the body faces.
    pub root: Rigid,
    pub ground: &'a dyn Ground,
    /// Whether foot locking holds planted feet still. Without it, the feet follow the animation over the ground.
    pub lock_feet: bool,
}

impl<'a> AnimatedBody<'a> {
    /// What IK may know of this body, which leaves out where its pose came from.
    pub fn for_ik(&self) -> IkBody<'a> {
        IkBody { skeleton: self.skeleton, root: self.root, ground: self.ground }
    }
}
