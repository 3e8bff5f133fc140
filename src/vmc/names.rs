//! Unity's space and names, and VRM 0.x's, which the protocol uses.

use glam::{Quat, Vec3};

use crate::humanoid::Bone;
use crate::math::Rigid;
use crate::tracking::Tracker;

/// Each VRM 1.0 preset, and its name in 0.x. That has no surprise, so avatars give it a clip of this name.
pub const EXPRESSIONS: [(&str, &str); 17] = [
    ("aa", "A"),
    ("ih", "I"),
    ("ou", "U"),
    ("ee", "E"),
    ("oh", "O"),
    ("happy", "Joy"),
    ("angry", "Angry"),
    ("sad", "Sorrow"),
    ("relaxed", "Fun"),
    ("surprised", "Surprised"),
    ("blinkLeft", "Blink_L"),
    ("blinkRight", "Blink_R"),
    ("blink", "Blink"),
    ("lookLeft", "LookLeft"),
    ("lookRight", "LookRight"),
    ("lookUp", "LookUp"),
    ("lookDown", "LookDown"),
];

/// Takes a place between our space and Unity's left-handed one, either way. Ahead is -Z here and +Z there.
pub fn reflected(Rigid { position, rotation }: Rigid) -> Rigid {
    Rigid::new(position * Vec3::new(1.0, 1.0, -1.0), Quat::from_xyzw(-rotation.x, -rotation.y, rotation.z, rotation.w))
}

/// The name in `HumanBodyBones`, which counts the thumb's joints from one further in.
pub fn unity_bone(bone: Bone) -> String {
    let name = bone.to_string().replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
    name[..1].to_uppercase() + &name[1..]
}

/// The joint that a tracker's name tells, as in SlimeVR's `human://LEFT_FOOT`.
pub fn role(serial: &str) -> Option<Tracker> {
    const ENDINGS: [(&str, Tracker); 11] = [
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
    ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, tracker)| tracker)
}
