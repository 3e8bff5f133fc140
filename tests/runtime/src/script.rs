//! What the runtime is told to do.

use std::collections::BTreeMap;
use std::ops::Mul;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Profile;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    pub profile: Profile,
    /// Extensions that the profile has and this run does not.
    pub without_extensions: Vec<String>,
    /// The interaction profile of the controllers, in place of the profile's usual one.
    pub controllers: Option<String>,
    /// The width and height of each eye's image, in place of a tiny one.
    pub eye_size: Option<u32>,
    /// How far each display is turned outwards.
    pub cant_degrees: f32,
    /// Whether the lens mask has no triangles.
    pub has_empty_mask: bool,
    /// Whether only the 13 roles of the first revision of the tracker extension are known.
    pub has_older_tracker_roles: bool,
    /// The id of the headset's microphone.
    pub microphone: String,
    /// After the last step, the runtime asks the program to quit.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub until: Until,
    #[serde(default)]
    pub world: World,
    /// The name of a PNG file for the step's last frame, with the eyes side by side.
    #[serde(default)]
    pub shot: Option<String>,
}

/// When a step ends. A *tick* is a frame, or while there are none, a poll for events or a failed attempt to connect.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Until {
    Ticks(u32),
    /// A file of this name exists beside the script.
    File(String),
    SessionDestroyed,
}

/// All that is true during one step. Poses are relative to the floor.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct World {
    pub connection: Connection,
    pub wearing: Wearing,
    pub should_render: bool,
    pub are_views_valid: bool,
    pub frames_per_second: u32,
    pub display_times: DisplayTimes,
    /// How many events announce that the origin moves at the end of this step, which must last a number of ticks.
    pub recentre_events: u32,
    /// Whether the controllers' interaction profile is reported as null.
    pub is_profile_null: bool,
    /// What fails: functions by their names, and `gaze`, `depth swapchain`, `depth image` and `depth layer`.
    pub failing: Vec<String>,
    pub head: Pose,
    pub hands: [HandScript; 2],
    /// The gaze's rotation from the head's. The headset has an eye tracker if any step has this.
    pub gaze: Option<Quat>,
    /// Body trackers, by role or serial number.
    pub trackers: BTreeMap<String, Pose>,
    /// The headset's estimate of the body, by the joints' indices. It has body tracking if any step has these.
    pub body: BTreeMap<usize, Pose>,
    /// The weights of `XR_FB_face_tracking2`, and those of `XR_HTC_facial_tracking` for the eyes and for the lips. The
    /// headset has each tracker if any step has its weights.
    pub meta_face: Vec<f32>,
    pub htc_eyes: Vec<f32>,
    pub htc_lips: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Connection {
    /// No instance can be created, and every call on an earlier one fails.
    NoRuntime,
    /// No system is available, and a session is told that it is lost.
    NoHeadset,
    Connected,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Wearing {
    Off,
    /// The headset is on, and the runtime's own menu has the focus.
    InDashboard,
    On,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum DisplayTimes {
    Regular,
    NanosecondApart,
    Negative,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct HandScript {
    /// Whether the hand holds no controller.
    pub is_bare: bool,
    /// The grip pose, which is also the aim pose.
    pub grip: Option<Pose>,
    pub palm: Palm,
    /// The inputs that are not at rest, by their paths below `input/`. A stick's two axes are two inputs.
    pub inputs: BTreeMap<String, f32>,
    /// All 26 joints, or none.
    pub joints: Vec<Pose>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Palm {
    /// As the profile has it for its controllers.
    #[default]
    Usual,
    EqualToGrip,
    NeverValid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Default for World {
    /// Someone whose eyes are 1.6 m up stands at the origin, with a controller hanging in each hand.
    fn default() -> Self {
        let hanging = |x: f32| HandScript {
            grip: Some(Pose::new(Vec3::new(x, 0.79, 0.02), Quat::from_rotation_x(-0.4))),
            ..HandScript::default()
        };
        Self {
            connection: Connection::Connected,
            wearing: Wearing::On,
            should_render: true,
            are_views_valid: true,
            frames_per_second: 10,
            display_times: DisplayTimes::Regular,
            recentre_events: 0,
            is_profile_null: false,
            failing: Vec::new(),
            head: Pose::at(0.0, 1.6, 0.0),
            hands: [hanging(-0.22), hanging(0.22)],
            gaze: None,
            trackers: BTreeMap::new(),
            body: BTreeMap::new(),
            meta_face: Vec::new(),
            htc_eyes: Vec::new(),
            htc_lips: Vec::new(),
        }
    }
}

impl Pose {
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    pub fn at(x: f32, y: f32, z: f32) -> Self {
        Self::new(Vec3::new(x, y, z), Quat::IDENTITY)
    }

    pub fn inverse(self) -> Self {
        Self::new(self.rotation.conjugate() * -self.position, self.rotation.conjugate())
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self::new(self.position + self.rotation * child.position, self.rotation * child.rotation)
    }
}
