//! Reads the head, controllers, hands, eyes and body trackers into a `TrackingFrame`, and vibrates the controllers.
//!
//! An `xr::Space` is OpenXR's handle to a coordinate frame. Each device has a space that moves with it, and a pose is
//! read by locating that space in another.

use glam::{Vec2, Vec3};
use openxr::{self as xr, Posef};

use super::actions::{InputActions, profile_path};
use super::bindings::PROFILES;
use super::body_trackers::BodyTrackers;
use super::hand_tracker::HandTracker;
use super::space::{locate_tracked, locate_valid, to_rigid};
use super::{Runtime, VulkanSession};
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
    gaze_space: xr::Space,
    /// The left hand, then the right.
    hands: [HandDevices; 2],
    body_trackers: BodyTrackers,
    /// The id and pose of each body tracker that was tracked when they were last read.
    tracker_poses: Vec<RawTracker>,
    /// Which body tracker is on which joint.
    tracker_offsets: TrackerOffsets,
    /// The display time of the last frame that was read.
    last_time: Option<xr::Time>,
}

/// The controller and the hand tracker of one hand.
struct HandDevices {
    /// The subaction path that chooses this hand when an action is read.
    path: xr::Path,
    /// The kind of controller that the hand now holds.
    controller: Controller,
    grip_space: xr::Space,
    aim_space: xr::Space,
    palm_space: xr::Space,
    /// `None` if the headset does not track bare hands.
    hand_tracker: Option<HandTracker>,
}

impl Devices {
    /// Creates the actions, attaches them to `session`, and creates a space for each device.
    pub fn new(runtime: &Runtime, session: &VulkanSession) -> xr::Result<Self> {
        let actions = InputActions::new(runtime)?;
        let body_trackers = BodyTrackers::new(runtime, session, &actions.set);
        session.attach_action_sets(&[&actions.set])?;
        let create_hand = |path, hand| -> xr::Result<HandDevices> {
            Ok(HandDevices {
                path,
                controller: Controller::Unknown,
                grip_space: actions.grip.create_space(session, path, Posef::IDENTITY)?,
                aim_space: actions.aim.create_space(session, path, Posef::IDENTITY)?,
                palm_space: actions.palm.create_space(session, path, Posef::IDENTITY)?,
                hand_tracker: HandTracker::new(runtime, session, hand),
            })
        };
        let [left_path, right_path] = actions.hand_paths;
        Ok(Self {
            session: session.clone(),
            head_space: session.create_reference_space(xr::ReferenceSpaceType::VIEW, Posef::IDENTITY)?,
            gaze_space: actions.gaze.create_space(session, xr::Path::NULL, Posef::IDENTITY)?,
            hands: [create_hand(left_path, xr::Hand::LEFT)?, create_hand(right_path, xr::Hand::RIGHT)?],
            actions,
            body_trackers,
            tracker_poses: Vec::with_capacity(RESERVED_TRACKERS),
            tracker_offsets: TrackerOffsets::default(),
            last_time: None,
        })
    }

    /// Asks the runtime which kind of controller each hand holds.
    pub fn identify_controllers(&mut self) -> xr::Result<()> {
        let instance = self.session.instance();
        for hand in &mut self.hands {
            let current_path = self.session.current_interaction_profile(hand.path)?;
            let profile = PROFILES.iter().find(|profile| profile_path(instance, profile.path) == Ok(current_path));
            hand.controller = profile.map_or(Controller::Unknown, |profile| profile.controller);
        }
        Ok(())
    }

    /// Reads every device, with its pose predicted for `time`. The caller must set the result's `time` and `recentre`.
    ///
    /// While the session lacks input focus, as when the runtime's own menu is open, the runtime reports every action as
    /// inactive, so the controllers are untracked.
    pub fn read(&mut self, tracking_space: &xr::Space, time: xr::Time) -> xr::Result<TrackingFrame> {
        self.session.sync_actions(&[xr::ActiveActionSet::new(&self.actions.set)])?;
        self.body_trackers.read(tracking_space, time, &mut self.tracker_poses);
        self.last_time = Some(time);
        let [left, right] = &self.hands;
        Ok(TrackingFrame {
            trackers: self.tracker_offsets.joint_poses(&self.tracker_poses),
            head: locate_valid(&self.head_space, tracking_space, time)?,
            hands: [self.read_hand(left, tracking_space, time)?, self.read_hand(right, tracking_space, time)?],
            gaze: self.read_gaze(time)?,
            ..TrackingFrame::default()
        })
    }

    /// Reads one hand's controller and, if the bare hand is tracked, its joints.
    fn read_hand(&self, hand: &HandDevices, tracking_space: &xr::Space, time: xr::Time) -> xr::Result<Hand> {
        let actions = &self.actions;
        let session = &self.session;
        let read_button = |action: &xr::Action<bool>| action.state(session, hand.path).map(|state| state.current_state);

        let stick = actions.stick.state(session, hand.path)?.current_state;
        let trigger_touch = actions.trigger_touch.state(session, hand.path)?;
        let grip = locate_tracked(&hand.grip_space, tracking_space, time)?;
        let trigger = actions.trigger.state(session, hand.path)?.current_state;
        let squeeze = actions.squeeze.state(session, hand.path)?.current_state;
        let stick_click = read_button(&actions.stick_click)?;
        let primary = read_button(&actions.primary)?;
        let secondary = read_button(&actions.secondary)?;
        let menu = read_button(&actions.menu)?;
        let thumb_touch = read_button(&actions.thumb_touch)?;
        let grip_from_palm = locate_valid(&hand.palm_space, &hand.grip_space, time)?;
        let joints = match &hand.hand_tracker {
            Some(tracker) => tracker.locate_joints(tracking_space, time)?,
            None => None,
        };

        // A controller without touch sensors has nothing bound to this action, which is then inactive.
        let has_touch_sensors = trigger_touch.is_active;
        Ok(Hand {
            grip,
            trigger,
            squeeze,
            stick: Vec2::new(stick.x, stick.y),
            stick_click,
            primary,
            secondary,
            menu,
            touches: has_touch_sensors
                .then_some(TouchSensors { trigger: trigger_touch.current_state, thumb: thumb_touch }),
            controller: hand.controller,
            palm: if grip.is_some() { grip_from_palm } else { None },
            joints,
        })
    }

    /// The direction in which the eyes look, as a unit vector in the head's space, or `None` if they are not tracked.
    fn read_gaze(&self, time: xr::Time) -> xr::Result<Option<Vec3>> {
        let location = self.gaze_space.locate(&self.head_space, time)?;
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

    /// Lists the body trackers again, and reads them at the display time of the last frame.
    pub fn find_new_trackers(&mut self, tracking_space: &xr::Space) {
        self.body_trackers.refresh(&self.session);
        if let Some(time) = self.last_time {
            self.body_trackers.read(tracking_space, time, &mut self.tracker_poses);
        }
    }

    /// Sends one haptic pulse to the left and right controllers. Each strength is from 0, for no pulse, to 1.
    pub fn vibrate(&self, strengths: [f32; 2]) -> xr::Result<()> {
        for (hand, strength) in self.hands.iter().zip(strengths) {
            if strength > 0.0 {
                let pulse = xr::HapticVibration::new()
                    .amplitude(strength.min(1.0))
                    .duration(xr::Duration::from_nanos(PULSE_NANOSECONDS));
                self.actions.haptic.apply_feedback(&self.session, hand.path, &pulse)?;
            }
        }
        Ok(())
    }
}
