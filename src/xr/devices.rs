//! Reading the head, the controllers, the hands and the eyes into a frame.

use glam::{Vec2, Vec3};
use openxr::{self as xr, Posef};
use strum::EnumCount;

use super::actions::{Actions, profile_path};
use super::bindings::PROFILES;
use super::hands::HandTracker;
use super::space::{self, locate, tracked, valid};
use super::trackers::Trackers;
use super::{Runtime, Session};
use crate::math::Rigid;
use crate::tracking::{Controller, Hand, RawTracker, Tracker, TrackerOffsets, TrackingFrame};

/// A little over a frame, so that pulses in successive frames join up.
const PULSE_NANOSECONDS: i64 = 25_000_000;

pub struct Devices {
    session: Session,
    actions: Actions,
    head: xr::Space,
    gaze: xr::Space,
    sides: [Side; 2],
    trackers: Trackers,
    /// As last read, and where on the body each is.
    found: Vec<RawTracker>,
    straps: TrackerOffsets,
    last_time: Option<xr::Time>,
}

struct Side {
    path: xr::Path,
    controller: Controller,
    grip: xr::Space,
    aim: xr::Space,
    palm: xr::Space,
    tracker: Option<HandTracker>,
}

impl Devices {
    pub fn new(runtime: &Runtime, session: &Session) -> xr::Result<Self> {
        let actions = Actions::new(runtime)?;
        let trackers = Trackers::new(runtime, session, &actions.set);
        session.attach_action_sets(&[&actions.set])?;
        let side = |path, hand| {
            xr::Result::Ok(Side {
                path,
                controller: Controller::Unknown,
                grip: actions.grip.create_space(session, path, Posef::IDENTITY)?,
                aim: actions.aim.create_space(session, path, Posef::IDENTITY)?,
                palm: actions.palm.create_space(session, path, Posef::IDENTITY)?,
                tracker: HandTracker::new(runtime, session, hand),
            })
        };
        Ok(Self {
            session: session.clone(),
            head: session.create_reference_space(xr::ReferenceSpaceType::VIEW, Posef::IDENTITY)?,
            gaze: actions.gaze.create_space(session, xr::Path::NULL, Posef::IDENTITY)?,
            sides: [side(actions.sides[0], xr::Hand::LEFT)?, side(actions.sides[1], xr::Hand::RIGHT)?],
            actions,
            trackers,
            found: Vec::with_capacity(32),
            straps: TrackerOffsets::default(),
            last_time: None,
        })
    }

    /// Asks which controller each hand holds.
    pub fn identify(&mut self) -> xr::Result<()> {
        for side in &mut self.sides {
            let current = self.session.current_interaction_profile(side.path)?;
            let profile =
                PROFILES.iter().find(|known| profile_path(self.session.instance(), known.path) == Ok(current));
            side.controller = profile.map_or(Controller::Unknown, |profile| profile.controller);
        }
        Ok(())
    }

    /// Without focus the runtime reports every action as inactive, so only the head is tracked.
    pub fn read(&mut self, base: &xr::Space, time: xr::Time) -> xr::Result<TrackingFrame> {
        self.session.sync_actions(&[(&self.actions.set).into()])?;
        self.trackers.read(base, time, &mut self.found);
        self.last_time = Some(time);
        Ok(TrackingFrame {
            trackers: self.straps.joints(&self.found),
            head: locate(&self.head, base, time, valid)?,
            hands: [self.hand(&self.sides[0], base, time)?, self.hand(&self.sides[1], base, time)?],
            gaze: self.gaze(time)?,
            ..TrackingFrame::default()
        })
    }

    /// Where each controller points, along -Z, as of the last frame.
    pub fn aims(&self, base: &xr::Space) -> [Option<Rigid>; 2] {
        self.sides.each_ref().map(|side| locate(&side.aim, base, self.last_time?, valid).ok()?)
    }

    /// Takes each tracker to be on the nearest of `joints`, as of the last frame.
    pub fn assign_trackers(&mut self, base: &xr::Space, joints: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.trackers.refresh(&self.session);
        self.last_time.into_iter().for_each(|time| self.trackers.read(base, time, &mut self.found));
        self.straps = TrackerOffsets::assign(&self.found, joints);
        self.straps
    }

    fn hand(&self, side: &Side, base: &xr::Space, time: xr::Time) -> xr::Result<Hand> {
        let (actions, session, path) = (&self.actions, &self.session, side.path);
        let pressed = |action: &xr::Action<bool>| action.state(session, path).map(|state| state.current_state);
        let (stick, finger) =
            (actions.stick.state(session, path)?.current_state, actions.trigger_touch.state(session, path)?);
        let grip = locate(&side.grip, base, time, tracked)?;
        Ok(Hand {
            grip,
            trigger: actions.trigger.state(session, path)?.current_state,
            squeeze: actions.squeeze.state(session, path)?.current_state,
            stick: Vec2::new(stick.x, stick.y),
            stick_click: pressed(&actions.stick_click)?,
            primary: pressed(&actions.primary)?,
            secondary: pressed(&actions.secondary)?,
            menu: pressed(&actions.menu)?,
            touches: finger.is_active.then_some([finger.current_state, pressed(&actions.thumb_touch)?]),
            controller: side.controller,
            palm: grip.and(locate(&side.palm, &side.grip, time, valid)?),
            joints: side.tracker.as_ref().map(|tracker| tracker.joints(base, time)).transpose()?.flatten(),
        })
    }

    fn gaze(&self, time: xr::Time) -> xr::Result<Option<Vec3>> {
        let xr::SpaceLocation { location_flags, pose } = self.gaze.locate(&self.head, time)?;
        let seen = location_flags.contains(xr::SpaceLocationFlags::ORIENTATION_TRACKED);
        Ok(space::rigid(pose).filter(|_| seen).map(|pose| pose.rotation * Vec3::NEG_Z))
    }

    /// Strengths run from 0 to 1, for the left hand and then the right.
    pub fn pulse(&self, strengths: [f32; 2]) -> xr::Result<()> {
        for (side, strength) in self.sides.iter().zip(strengths).filter(|(_, strength)| *strength > 0.0) {
            let pulse = xr::HapticVibration::new()
                .amplitude(strength.min(1.0))
                .duration(xr::Duration::from_nanos(PULSE_NANOSECONDS));
            self.actions.haptic.apply_feedback(&self.session, side.path, &pulse)?;
        }
        Ok(())
    }
}
