//! Reads the head, controllers, hands, eyes, face and body trackers into a `TrackingFrame`, and vibrates the controllers.
//!
//! An `xr::Space` is OpenXR's handle to a coordinate frame. Each device has a space that moves with it, and a pose is
//! read by locating that space in another.

use glam::{Vec2, Vec3};
use openxr::{self as xr, Posef};

use super::actions::{InputActions, profile_path};
use super::bindings::{InteractionProfile, PROFILES};
use super::body_trackers::BodyTrackers;
use super::capabilities::Capabilities;
use super::error::OptionalCalls;
use super::face_tracker::FaceTrackers;
use super::hand_tracker::HandTracker;
use super::space::{locate_tracked, locate_valid, to_rigid};
use super::{Runtime, VulkanSession};
use crate::log;
use crate::math::Rigid;
use crate::tracking::{Controller, Hand, RawTracker, TouchSensors, TrackerOffsets, TrackingFrame};

/// The length of one haptic pulse. It is longer than a frame, so that the pulses of successive frames join up.
const PULSE_NANOSECONDS: i64 = 25_000_000;
/// Room is reserved for this many body trackers, so that reading them does not allocate.
const RESERVED_TRACKERS: usize = 32;

/// Every input device of one session.
pub struct Devices {
    session: VulkanSession,
    actions: InputActions,
    head_space: xr::Space,
    /// `None` if the headset does not track the eyes.
    gaze_space: Option<xr::Space>,
    /// The left hand, then the right.
    hands: [HandDevices; 2],
    capabilities: Capabilities,
    /// `None` while face tracking is switched off, so that the runtime has no reason to film the face.
    face_trackers: Option<FaceTrackers>,
    body_trackers: BodyTrackers,
    /// The id and pose of each body tracker that was tracked when they were last read.
    tracker_poses: Vec<RawTracker>,
    /// Which body tracker is on which joint.
    tracker_offsets: TrackerOffsets,
    /// The display time of the last frame that was read.
    last_time: Option<xr::Time>,
    optional: OptionalCalls,
}

/// The controller and the hand tracker of one hand.
struct HandDevices {
    /// The subaction path that chooses this hand when an action is read.
    path: xr::Path,
    /// The interaction profile of whatever the hand now holds, if that is known.
    profile: Option<&'static InteractionProfile>,
    grip_space: xr::Space,
    aim_space: xr::Space,
    palm_space: xr::Space,
    /// `None` if the headset does not track bare hands.
    hand_tracker: Option<HandTracker>,
}

impl Devices {
    /// Creates the actions, attaches them to `session`, and creates a space for each device.
    pub fn new(runtime: &Runtime, session: &VulkanSession) -> xr::Result<Self> {
        let optional = OptionalCalls::default();
        let actions = InputActions::new(runtime, &optional)?;
        let body_trackers = BodyTrackers::new(runtime, session, &actions.set, &optional);
        session.attach_action_sets(&[&actions.set])?;
        let create_hand = |path, hand| -> xr::Result<HandDevices> {
            Ok(HandDevices {
                path,
                profile: None,
                grip_space: actions.grip.create_space(session, path, Posef::IDENTITY)?,
                aim_space: actions.aim.create_space(session, path, Posef::IDENTITY)?,
                palm_space: actions.palm.create_space(session, path, Posef::IDENTITY)?,
                hand_tracker: optional.check("hand tracking", HandTracker::new(runtime, session, hand)).flatten(),
            })
        };
        let [left_path, right_path] = actions.hand_paths;
        let create_gaze_space =
            || optional.check("eye gaze", actions.gaze.create_space(session, xr::Path::NULL, Posef::IDENTITY));
        Ok(Self {
            session: session.clone(),
            head_space: session.create_reference_space(xr::ReferenceSpaceType::VIEW, Posef::IDENTITY)?,
            gaze_space: runtime.capabilities.eye_gaze.then(create_gaze_space).flatten(),
            hands: [create_hand(left_path, xr::Hand::LEFT)?, create_hand(right_path, xr::Hand::RIGHT)?],
            capabilities: runtime.capabilities,
            face_trackers: None,
            actions,
            body_trackers,
            tracker_poses: Vec::with_capacity(RESERVED_TRACKERS),
            tracker_offsets: TrackerOffsets::default(),
            last_time: None,
            optional,
        })
    }

    /// Creates or destroys the face trackers, unless they are as wanted already.
    pub fn set_face_tracking(&mut self, is_wanted: bool) {
        if is_wanted != self.face_trackers.is_some() {
            self.face_trackers = is_wanted.then(|| FaceTrackers::new(self.capabilities, &self.session, &self.optional));
        }
    }

    /// Asks the runtime which kind of controller each hand holds.
    pub fn identify_controllers(&mut self) {
        let instance = self.session.instance();
        for (hand, side) in self.hands.iter_mut().zip(["left", "right"]) {
            let path =
                self.optional.check("the kinds of controller", self.session.current_interaction_profile(hand.path));
            let profile = path
                .filter(|&path| path != xr::Path::NULL)
                .and_then(|path| PROFILES.iter().find(|profile| profile_path(instance, profile.path) == Ok(path)));
            if let Some(new) = profile.filter(|new| hand.profile.is_none_or(|old| old.path != new.path)) {
                log::detail(format_args!("The {side} hand has {}.", new.path));
            }
            hand.profile = profile;
        }
    }

    /// The interaction profile of what each hand holds, below `/interaction_profiles/`.
    pub fn controller_names(&self) -> [Option<&'static str>; 2] {
        self.hands.each_ref().map(|hand| Some(hand.profile?.path))
    }

    /// Reads every device, with its pose predicted for `time`. The caller must set the result's `time`, `worn` and
    /// `recentre`.
    ///
    /// While the session lacks input focus, as when the runtime's own menu is open, the hands are untracked. Some
    /// runtimes go on reporting them, with the sticks stuck where they last were.
    pub fn read(&mut self, tracking_space: &xr::Space, time: xr::Time, has_focus: bool) -> xr::Result<TrackingFrame> {
        self.session.sync_actions(&[xr::ActiveActionSet::new(&self.actions.set)])?;
        self.body_trackers.read(tracking_space, time, &self.optional, &mut self.tracker_poses);
        self.last_time = Some(time);
        // A runtime may announce a controller before it knows the kind, and never announce it again.
        if has_focus && self.hands.iter().any(|hand| hand.profile.is_none() && self.is_held(hand)) {
            self.identify_controllers();
        }
        let read_hand = |hand| if has_focus { self.read_hand(hand, tracking_space, time) } else { Ok(Hand::default()) };
        Ok(TrackingFrame {
            trackers: self.tracker_offsets.joint_poses(&self.tracker_poses),
            head: locate_valid(&self.head_space, tracking_space, time)?,
            hands: [read_hand(&self.hands[0])?, read_hand(&self.hands[1])?],
            gaze: self.optional.check("eye gaze", self.read_gaze(time)).flatten(),
            face: self.face_trackers.as_ref().map(|face| face.read(time, &self.optional)).unwrap_or_default(),
            ..TrackingFrame::default()
        })
    }

    fn is_held(&self, hand: &HandDevices) -> bool {
        self.actions.grip.is_active(&self.session, hand.path) == Ok(true)
    }

    /// Reads one hand's controller and joints.
    fn read_hand(&self, devices: &HandDevices, tracking_space: &xr::Space, time: xr::Time) -> xr::Result<Hand> {
        let mut hand = self.read_controls(devices.path)?;
        hand.controller = devices.profile.map_or(Controller::Unknown, |profile| profile.controller);
        hand.grip = locate_tracked(&devices.grip_space, tracking_space, time)?;
        if hand.grip.is_some() {
            hand.palm = self
                .optional
                .check("the palm pose", locate_valid(&devices.palm_space, &devices.grip_space, time))
                .flatten();
        }

        let Some(tracker) = &devices.hand_tracker else { return Ok(hand) };
        let Some(joints) = self.optional.check("hand tracking", tracker.locate_joints(tracking_space, time)).flatten()
        else {
            return Ok(hand);
        };
        hand.joints = Some(joints.poses);
        match joints.is_bare {
            Some(true) => hand.controller = Controller::BareHand,
            // Later stages would take these joints, which come from a controller of no known kind, for a bare hand's.
            Some(false) if hand.is_bare() => hand.joints = None,
            _ => {}
        }
        Ok(hand)
    }

    /// Reads the buttons, axes and touch sensors of the hand whose subaction path is `path`.
    fn read_controls(&self, path: xr::Path) -> xr::Result<Hand> {
        let Self { actions, session, .. } = self;
        let is_down =
            |action: &xr::Action<bool>| action.state(session, path).map(|state| state.is_active && state.current_state);
        let amount = |action: &xr::Action<f32>| {
            action.state(session, path).map(|state| if state.is_active { state.current_state } else { 0.0 })
        };
        let stick = actions.stick.state(session, path)?;
        // A controller without touch sensors has nothing bound to this action, which is then inactive.
        let trigger_touch = actions.trigger_touch.state(session, path)?;
        let touches = TouchSensors { trigger: trigger_touch.current_state, thumb: is_down(&actions.thumb_touch)? };
        Ok(Hand {
            trigger: amount(&actions.trigger)?,
            squeeze: amount(&actions.squeeze)?,
            stick: if stick.is_active { Vec2::new(stick.current_state.x, stick.current_state.y) } else { Vec2::ZERO },
            stick_click: is_down(&actions.stick_click)?,
            primary: is_down(&actions.primary)?,
            secondary: is_down(&actions.secondary)?,
            menu: is_down(&actions.menu)?,
            touches: trigger_touch.is_active.then_some(touches),
            ..Hand::default()
        })
    }

    /// The direction in which the eyes look, as a unit vector in the head's space, or `None` if they are not tracked.
    fn read_gaze(&self, time: xr::Time) -> xr::Result<Option<Vec3>> {
        let Some(gaze_space) = &self.gaze_space else { return Ok(None) };
        let location = gaze_space.locate(&self.head_space, time)?;
        if !location.location_flags.contains(xr::SpaceLocationFlags::ORIENTATION_TRACKED) {
            return Ok(None);
        }
        Ok(to_rigid(location.pose).map(|head_from_gaze| head_from_gaze.rotation * Vec3::NEG_Z))
    }

    /// The aim poses of the left and right controllers, at the time of the last frame. Each points along its -Z.
    pub fn aim_poses(&self, tracking_space: &xr::Space) -> [Option<Rigid>; 2] {
        let Some(time) = self.last_time else { return [None; 2] };
        self.hands.each_ref().map(|hand| locate_valid(&hand.aim_space, tracking_space, time).ok().flatten())
    }

    /// The body trackers that were tracked when they were last read, and their offsets.
    pub fn trackers(&mut self) -> (&[RawTracker], &mut TrackerOffsets) {
        (&self.tracker_poses, &mut self.tracker_offsets)
    }

    /// Whether the body trackers are joints that the headset estimates.
    pub fn are_trackers_estimated(&self) -> bool {
        self.body_trackers.are_estimated()
    }

    /// Lists the body trackers again, and reads them at the display time of the last frame.
    pub fn find_new_trackers(&mut self, tracking_space: &xr::Space) {
        self.body_trackers.refresh(&self.session);
        if let Some(time) = self.last_time {
            self.body_trackers.read(tracking_space, time, &self.optional, &mut self.tracker_poses);
        }
    }

    /// Sends one haptic pulse to the left and right controllers. Each strength is from 0, for no pulse, to 1.
    pub fn vibrate(&self, strengths: [f32; 2]) {
        for (hand, strength) in self.hands.iter().zip(strengths) {
            if strength > 0.0 {
                let pulse = xr::HapticVibration::new()
                    .amplitude(strength.min(1.0))
                    .duration(xr::Duration::from_nanos(PULSE_NANOSECONDS));
                self.optional.check("vibration", self.actions.haptic.apply_feedback(&self.session, hand.path, &pulse));
            }
        }
    }
}
