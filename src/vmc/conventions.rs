//! Translates between this program's conventions and those of the VMC protocol, which uses Unity's coordinates and bone
//! names, and VRM 0.x's expression names.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use strum::VariantArray;

use crate::humanoid::Bone;
use crate::math::Rigid;
use crate::tracking::{FaceShape, Tracker};

/// The two names of one preset facial expression.
pub struct ExpressionNames {
    /// The name in VRM 1.0, which this program uses.
    pub vrm1: &'static str,
    /// The name in VRM 0.x, which the protocol uses.
    pub vrm0: &'static str,
}

/// Every expression that is sent or received. `received_face.rs` depends on this order.
pub const EXPRESSIONS: [ExpressionNames; 17] = [
    ExpressionNames { vrm1: "aa", vrm0: "A" },
    ExpressionNames { vrm1: "ih", vrm0: "I" },
    ExpressionNames { vrm1: "ou", vrm0: "U" },
    ExpressionNames { vrm1: "ee", vrm0: "E" },
    ExpressionNames { vrm1: "oh", vrm0: "O" },
    ExpressionNames { vrm1: "happy", vrm0: "Joy" },
    ExpressionNames { vrm1: "angry", vrm0: "Angry" },
    ExpressionNames { vrm1: "sad", vrm0: "Sorrow" },
    ExpressionNames { vrm1: "relaxed", vrm0: "Fun" },
    // VRM 0.x has no preset for surprise, so its avatars usually have a custom expression of this name.
    ExpressionNames { vrm1: "surprised", vrm0: "Surprised" },
    ExpressionNames { vrm1: "blinkLeft", vrm0: "Blink_L" },
    ExpressionNames { vrm1: "blinkRight", vrm0: "Blink_R" },
    ExpressionNames { vrm1: "blink", vrm0: "Blink" },
    ExpressionNames { vrm1: "lookLeft", vrm0: "LookLeft" },
    ExpressionNames { vrm1: "lookRight", vrm0: "LookRight" },
    ExpressionNames { vrm1: "lookUp", vrm0: "LookUp" },
    ExpressionNames { vrm1: "lookDown", vrm0: "LookDown" },
];

/// The name of each [`FaceShape`] in "perfect sync", such as `JawOpen`.
pub static SHAPE_NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| FaceShape::VARIANTS.iter().map(|shape| format!("{shape:?}")).collect());

/// The shape that a sender calls `name`, in any case. Some senders end a name in `_L` or `_R`.
pub fn shape_called(name: &str) -> Option<FaceShape> {
    let spelt_out = [("_L", "Left"), ("_R", "Right")]
        .into_iter()
        .find_map(|(letter, word)| Some(name.strip_suffix(letter)?.to_owned() + word));
    let name = spelt_out.as_deref().unwrap_or(name);
    SHAPE_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| FaceShape::VARIANTS[index])
}

/// Converts a pose between this program's right-handed space, where ahead is -Z, and Unity's left-handed space, where
/// ahead is +Z. The conversion mirrors the Z axis, so it is the same in both directions.
pub fn flip_handedness(pose: Rigid) -> Rigid {
    let Rigid { position, rotation } = pose;
    Rigid::new(position * Vec3::new(1.0, 1.0, -1.0), Quat::from_xyzw(-rotation.x, -rotation.y, rotation.z, rotation.w))
}

/// The name of a bone in Unity's `HumanBodyBones`, such as `LeftUpperArm`.
///
/// This is the VRM 1.0 name with a capital first letter, except in the thumb: VRM's metacarpal and proximal bones are
/// Unity's proximal and intermediate ones.
pub fn unity_bone_name(bone: Bone) -> String {
    let name = bone.to_string().replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
    name[..1].to_uppercase() + &name[1..]
}

/// The joint that a tracker is worn on, if the end of its serial (the name that the sender gives the device) names a
/// joint, as in SlimeVR's `human://LEFT_FOOT`.
pub fn joint_from_serial(serial: &str) -> Option<Tracker> {
    const SUFFIXES: [(&str, Tracker); 11] = [
        ("waist", Tracker::Hips),
        ("hip", Tracker::Hips),
        ("hips", Tracker::Hips),
        ("pelvis", Tracker::Hips),
        ("chest", Tracker::Chest),
        ("leftfoot", Tracker::LeftFoot),
        ("rightfoot", Tracker::RightFoot),
        ("leftknee", Tracker::LeftKnee),
        ("rightknee", Tracker::RightKnee),
        ("leftelbow", Tracker::LeftElbow),
        ("rightelbow", Tracker::RightElbow),
    ];
    let name = serial.replace(['_', '-', ' '], "").to_lowercase();
    SUFFIXES.into_iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, joint)| joint)
}
