//! The humanoid's bones and how they connect.

use std::ops::{Index, IndexMut};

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
    // Parents come before children, and the right side repeats the left in the same order.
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

const PER_SIDE: usize = Bone::RightUpperLeg as usize - Bone::LeftUpperLeg as usize;

impl Bone {
    pub(crate) const COUNT: usize = <Self as EnumCount>::COUNT;

    /// Every bone, each after its parent.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Self::VARIANTS.iter().copied()
    }

    pub(crate) fn side(self) -> Option<Side> {
        (self >= Self::LeftUpperLeg).then_some(if self < Self::RightUpperLeg { Side::Left } else { Side::Right })
    }

    /// The same bone on `side`. A bone of the midline is itself.
    pub(crate) fn on(self, side: Side) -> Self {
        self.side()
            .map_or(self, |own| Self::VARIANTS[self as usize + side as usize * PER_SIDE - own as usize * PER_SIDE])
    }

    /// The bone that this one hangs from; only the hips have none.
    pub fn parent(self) -> Option<Self> {
        Some(match self.on(Side::Left) {
            Self::Hips => return None,
            Self::LeftUpperLeg => Self::Hips,
            Self::LeftShoulder => Self::UpperChest,
            Self::LeftEye => Self::Head,
            _ if self.phalanx() == Some(0) => Self::LeftHand.on(self.side()?),
            _ => Self::VARIANTS[self as usize - 1],
        })
    }

    /// The bone that continues this one's chain.
    pub(crate) fn next(self) -> Option<Self> {
        let ends = matches!(self.on(Side::Left), Self::Head | Self::LeftHand);
        Self::VARIANTS.get(self as usize + 1).copied().filter(|next| !ends && next.parent() == Some(self))
    }

    /// For a finger's bone, its place from 0 at the knuckle to 2 at the tip.
    pub(crate) fn phalanx(self) -> Option<usize> {
        let left = self.on(Side::Left);
        (Self::LeftThumbMetacarpal..=Self::LeftLittleDistal)
            .contains(&left)
            .then(|| (left as usize - Self::LeftThumbMetacarpal as usize) % 3)
    }

    pub(crate) fn is_thumb(self) -> bool {
        (Self::LeftThumbMetacarpal..=Self::LeftThumbDistal).contains(&self.on(Side::Left))
    }

    /// The three bones of finger 0 (the thumb) to 4.
    pub(crate) fn finger(side: Side, finger: usize) -> [Self; 3] {
        [0, 1, 2].map(|phalanx| Self::VARIANTS[Self::LeftThumbMetacarpal.on(side) as usize + 3 * finger + phalanx])
    }

    /// Whether this is `root` or hangs from it.
    pub(crate) fn is_within(self, root: Self) -> bool {
        std::iter::successors(Some(self), |bone| bone.parent()).any(|bone| bone == root)
    }

    pub(crate) fn is_required(self) -> bool {
        matches!(self, Self::Hips | Self::Spine | Self::Head)
            || Limb::ALL.iter().any(|limb| limb.bones().contains(&self))
    }
}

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

    /// A direction given for the left side, on this side.
    pub fn mirror(self, left: Vec3) -> Vec3 {
        left.with_x(left.x * self.sign())
    }
}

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

    /// Where it points in the T-pose.
    pub fn axis(self) -> Vec3 {
        match self {
            Self::Arm(side) => side.mirror(Vec3::X),
            Self::Leg(_) => Vec3::NEG_Y,
        }
    }

    /// Where the lower bone goes as the limb bends, in the T-pose.
    pub fn bend(self) -> Vec3 {
        match self {
            Self::Arm(_) => Vec3::Z,
            Self::Leg(_) => Vec3::NEG_Z,
        }
    }
}

/// One value for each bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PerBone<T>([T; Bone::COUNT]);

impl<T> PerBone<T> {
    pub fn from_fn(mut value: impl FnMut(Bone) -> T) -> Self {
        Self(std::array::from_fn(|index| value(Bone::VARIANTS[index])))
    }

    pub fn values(&self) -> &[T] {
        &self.0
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
        &self.0[bone as usize]
    }
}

impl<T> IndexMut<Bone> for PerBone<T> {
    fn index_mut(&mut self, bone: Bone) -> &mut T {
        &mut self.0[bone as usize]
    }
}
