//! The standard humanoid's bones, sides and limbs, and how the bones connect.

use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

/// A bone of the humanoid. Its name in files and messages is VRM 1.0's, such as `leftUpperArm`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    JsonSchema,
    Display,
    EnumCount,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Bone {
    // The methods below rely on this order: the midline, the left side, then the right side in the same order as the
    // left. Each parent comes before its children, and the bones of a chain are consecutive.
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Jaw,
    LeftUpperLeg,
    LeftLowerLeg,
    LeftFoot,
    LeftToes,
    LeftShoulder,
    LeftUpperArm,
    LeftLowerArm,
    LeftHand,
    LeftThumbMetacarpal,
    LeftThumbProximal,
    LeftThumbDistal,
    LeftIndexProximal,
    LeftIndexIntermediate,
    LeftIndexDistal,
    LeftMiddleProximal,
    LeftMiddleIntermediate,
    LeftMiddleDistal,
    LeftRingProximal,
    LeftRingIntermediate,
    LeftRingDistal,
    LeftLittleProximal,
    LeftLittleIntermediate,
    LeftLittleDistal,
    LeftEye,
    RightUpperLeg,
    RightLowerLeg,
    RightFoot,
    RightToes,
    RightShoulder,
    RightUpperArm,
    RightLowerArm,
    RightHand,
    RightThumbMetacarpal,
    RightThumbProximal,
    RightThumbDistal,
    RightIndexProximal,
    RightIndexIntermediate,
    RightIndexDistal,
    RightMiddleProximal,
    RightMiddleIntermediate,
    RightMiddleDistal,
    RightRingProximal,
    RightRingIntermediate,
    RightRingDistal,
    RightLittleProximal,
    RightLittleIntermediate,
    RightLittleDistal,
    RightEye,
}

const BONES_PER_SIDE: usize = Bone::RightUpperLeg as usize - Bone::LeftUpperLeg as usize;
const BONES_PER_FINGER: usize = 3;

/// Fingers are numbered from the thumb to the little finger.
pub(super) const THUMB: usize = 0;
pub(super) const INDEX_FINGER: usize = 1;
pub(super) const MIDDLE_FINGER: usize = 2;
pub(super) const RING_FINGER: usize = 3;
pub(super) const LITTLE_FINGER: usize = 4;
pub(super) const FINGER_COUNT: usize = 5;

impl Bone {
    pub(crate) const COUNT: usize = <Self as EnumCount>::COUNT;

    /// Every bone, each after its parent.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Self::VARIANTS.iter().copied()
    }

    /// The side of the body that the bone is on, or `None` for a bone of the midline.
    pub(crate) fn side(self) -> Option<Side> {
        if self < Self::LeftUpperLeg {
            None
        } else if self < Self::RightUpperLeg {
            Some(Side::Left)
        } else {
            Some(Side::Right)
        }
    }

    /// The matching bone on `side`, as in `Bone::LeftFoot.on(side)`. A bone of the midline is returned unchanged.
    pub(crate) fn on(self, side: Side) -> Self {
        match (self.side(), side) {
            (Some(Side::Left), Side::Right) => Self::VARIANTS[self as usize + BONES_PER_SIDE],
            (Some(Side::Right), Side::Left) => Self::VARIANTS[self as usize - BONES_PER_SIDE],
            _ => self,
        }
    }

    /// The bone that this one hangs from; only the hips have none.
    pub fn parent(self) -> Option<Self> {
        match self.on(Side::Left) {
            Self::Hips => None,
            Self::LeftUpperLeg => Some(Self::Hips),
            Self::LeftShoulder => Some(Self::UpperChest),
            Self::LeftEye => Some(Self::Head),
            _ if self.phalanx() == Some(0) => self.side().map(|side| Self::LeftHand.on(side)),
            _ => Some(Self::VARIANTS[self as usize - 1]),
        }
    }

    /// The bone's parent, its parent's parent, and so on up to the hips.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |bone| bone.parent())
    }

    /// The child that continues this bone's chain. The chains run from the hips to the head, from a thigh to the
    /// toes, from a shoulder to the hand, and along each finger.
    pub(crate) fn next_in_chain(self) -> Option<Self> {
        if matches!(self.on(Side::Left), Self::Head | Self::LeftHand) {
            return None;
        }
        Self::VARIANTS.get(self as usize + 1).copied().filter(|next| next.parent() == Some(self))
    }

    /// The bones that follow this one in its chain, nearest first.
    pub(super) fn rest_of_chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next_in_chain(), |bone| bone.next_in_chain())
    }

    /// The place of a finger's bone in its finger, from 0 at the hand to 2 at the tip. Other bones give `None`.
    pub(crate) fn phalanx(self) -> Option<usize> {
        let left = self.on(Side::Left);
        let in_finger = (Self::LeftThumbMetacarpal..=Self::LeftLittleDistal).contains(&left);
        in_finger.then(|| (left as usize - Self::LeftThumbMetacarpal as usize) % BONES_PER_FINGER)
    }

    pub(crate) fn is_thumb(self) -> bool {
        (Self::LeftThumbMetacarpal..=Self::LeftThumbDistal).contains(&self.on(Side::Left))
    }

    /// The bones of one finger, from the hand to the tip. `finger` runs from 0, the thumb, to 4, the little finger.
    pub(crate) fn finger(side: Side, finger: usize) -> [Self; BONES_PER_FINGER] {
        let first = Self::LeftThumbMetacarpal.on(side) as usize + BONES_PER_FINGER * finger;
        std::array::from_fn(|phalanx| Self::VARIANTS[first + phalanx])
    }

    /// Whether this bone is `root` or a descendant of `root`.
    pub(crate) fn is_within(self, root: Self) -> bool {
        self == root || self.ancestors().any(|ancestor| ancestor == root)
    }

    /// This bone and all its descendants, parents first.
    pub(crate) fn subtree(self) -> &'static [Self] {
        static SUBTREES: LazyLock<PerBone<Vec<Bone>>> =
            LazyLock::new(|| PerBone::from_fn(|root| Bone::all().filter(|bone| bone.is_within(root)).collect()));
        &SUBTREES[self]
    }

    /// Whether every full-body rig must have this bone. The required bones are the same as in VRM 1.0.
    pub(crate) fn is_required(self) -> bool {
        matches!(self, Self::Hips | Self::Spine | Self::Head)
            || Limb::ALL.iter().any(|limb| limb.bones().contains(&self))
    }

    /// The limb whose upper or lower bone this is. Hands, feet and all other bones give `None`.
    pub(crate) fn segment_of(self) -> Option<Limb> {
        match self.on(Side::Left) {
            Self::LeftUpperArm | Self::LeftLowerArm => self.side().map(Limb::Arm),
            Self::LeftUpperLeg | Self::LeftLowerLeg => self.side().map(Limb::Leg),
            _ => None,
        }
    }
}

/// The avatar's own left or right. `side as usize` indexes any pair that is stored as `[left, right]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of X on this side of the T-pose.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    /// Takes a vector given for the left side of the T-pose, and returns the matching vector for this side.
    pub fn mirror(self, left: Vec3) -> Vec3 {
        left.with_x(left.x * self.sign())
    }
}

/// An arm or a leg: two bones joined by a hinge, and the hand or foot at their end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limb {
    Arm(Side),
    Leg(Side),
}

impl Limb {
    pub const ALL: [Self; 4] =
        [Self::Arm(Side::Left), Self::Arm(Side::Right), Self::Leg(Side::Left), Self::Leg(Side::Right)];

    /// The upper bone, the lower bone, and the hand or foot.
    pub fn bones(self) -> [Bone; 3] {
        match self {
            Self::Arm(side) => [Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand].map(|bone| bone.on(side)),
            Self::Leg(side) => [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot].map(|bone| bone.on(side)),
        }
    }

    /// The unit vector along which the limb points in the T-pose.
    pub fn axis(self) -> Vec3 {
        match self {
            Self::Arm(side) => side.mirror(Vec3::X),
            Self::Leg(_) => Vec3::NEG_Y,
        }
    }

    /// The unit vector along which the hand or foot starts to move when the limb bends from the T-pose: forwards for
    /// an arm, and backwards for a leg.
    pub fn bend_direction(self) -> Vec3 {
        match self {
            Self::Arm(_) => Vec3::Z,
            Self::Leg(_) => Vec3::NEG_Z,
        }
    }
}

/// One value for each bone, indexed by [`Bone`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PerBone<T> {
    values: [T; Bone::COUNT],
}

impl<T> PerBone<T> {
    /// Calls `value` for each bone, parents first.
    pub fn from_fn(mut value: impl FnMut(Bone) -> T) -> Self {
        Self { values: std::array::from_fn(|index| value(Bone::VARIANTS[index])) }
    }

    /// The values in the order of [`Bone::all`].
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T: Default> Default for PerBone<T> {
    fn default() -> Self {
        Self::from_fn(|_| T::default())
    }
}

impl<T> Index<Bone> for PerBone<T> {
    type Output = T;

    fn index(&self, bone: Bone) -> &T {
        &self.values[bone as usize]
    }
}

impl<T> IndexMut<Bone> for PerBone<T> {
    fn index_mut(&mut self, bone: Bone) -> &mut T {
        &mut self.values[bone as usize]
    }
}
