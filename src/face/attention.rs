//! Chooses the point that a character wants to look at.
//!
//! A character that has been told what to look at has a *set target*, and looks at that. Any other picks something in
//! view at random every second or two, favouring what is near and interesting, and is distracted by a fast-moving prop.
//!
//! Every position here is in world space. A `view` is the transform of the point between the eyes, which faces +Z.

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::rotation_from_gaze_angles;
use crate::math::{Rigid, smoothstep};
use crate::render_scene::Mirror;

/// The eyes notice things within this angle of straight ahead, in radians.
const NOTICE_ANGLE: f32 = 0.7;
/// A set target is ignored while it is more than this angle from straight ahead, in radians.
const MAX_TARGET_ANGLE: f32 = 1.9;
/// Nothing nearer than this many metres is in view, which keeps a character from looking at its own face.
const MIN_DISTANCE: f32 = 0.05;

/// An idle glance, which is at nothing in particular, rests on a point this many metres away.
const IDLE_DISTANCE: f32 = 4.0;
/// The width and height of the region that idle glances fall in, in radians.
const IDLE_SPREAD: Vec2 = Vec2::new(0.3, 0.14);
/// An idle glance ends once the head has turned this many radians away from the glance's point.
const MAX_IDLE_ANGLE: f32 = 0.35;

// A candidate's appeal is its weight in the random choice.
const IDLE_APPEAL: f32 = 0.25;
const FACE_APPEAL: f32 = 1.5;
const MOVING_PROP_APPEAL: f32 = 2.0;
const HELD_PROP_APPEAL: f32 = 3.0;
const REFLECTION_APPEAL: f32 = 3.0;
/// Appeal fades from full to nothing between these two distances, in metres.
const FULL_APPEAL_DISTANCE: f32 = 2.0;
const NO_APPEAL_DISTANCE: f32 = 12.0;

/// A loose prop that is slower than this, in metres a second, has no appeal.
const RESTING_SPEED: f32 = 0.1;
/// A prop that is faster than this, in metres a second, startles the character and takes its attention.
const STARTLING_SPEED: f32 = 1.5;
/// The seconds between checks for a startling prop, which act as a reaction time.
const STARTLE_CHECK_INTERVAL: f32 = 0.15;

/// The average seconds that an idle glance lasts.
const IDLE_DWELL: f32 = 0.9;
/// The average seconds that the eyes stay on something they have chosen.
const CHOSEN_DWELL: f32 = 2.2;
/// The seconds that the eyes stay on a prop after it last startled the character.
const STARTLED_DWELL: f32 = 0.7;

/// What a character has been told to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LookTarget {
    /// There is no set target, so the character chooses for itself.
    #[default]
    Free,
    Point(Vec3),
    /// An index into [`GazeCandidates::interests`].
    Interest(usize),
}

/// Something that can be looked at.
#[derive(Clone, Copy, Debug)]
pub struct PointOfInterest {
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    pub kind: InterestKind,
}

/// What a point of interest is, which decides how much it attracts the eyes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InterestKind {
    Face,
    /// A prop attracts the eyes only while it is held or moving.
    Prop {
        held: bool,
    },
    /// Scenery is looked at only when it is the set target.
    Scenery,
}

/// Everything in the scene that characters can look at.
#[derive(Debug, Default)]
pub struct GazeCandidates {
    /// Each point of interest must keep its index from frame to frame.
    pub interests: Vec<PointOfInterest>,
    /// A character can look at its own eyes in a mirror.
    pub mirrors: Vec<Mirror>,
}

/// What a character without a set target is attending to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum AttentionFocus {
    /// An idle glance at this point.
    Idle(Vec3),
    /// An index into [`GazeCandidates::interests`].
    Interest(usize),
    /// The character's own eyes, in the mirror with this index.
    Reflection(usize),
}

/// The state of one character's attention.
pub struct Attention {
    random: Rng,
    focus: AttentionFocus,
    /// Seconds until a new focus is chosen.
    until_next_choice: f32,
    /// Seconds until the next check for a startling prop.
    until_startle_check: f32,
}

impl Attention {
    pub fn new(random: Rng) -> Self {
        // The focus is a placeholder, since the first choice is due at once.
        Self { random, focus: AttentionFocus::Idle(Vec3::ZERO), until_next_choice: 0.0, until_startle_check: 0.0 }
    }

    /// Advances by `dt` seconds, and returns the point to look at. It is straight ahead if a set target is out of view.
    pub fn step(&mut self, target: LookTarget, view: Rigid, candidates: &GazeCandidates, dt: f32) -> Vec3 {
        let if_in_view = |point: Vec3| is_in_view(view, point, MAX_TARGET_ANGLE).then_some(point);
        let point = match target {
            LookTarget::Free => self.look_around(view, candidates, dt),
            LookTarget::Point(point) => if_in_view(point),
            LookTarget::Interest(index) => {
                candidates.interests.get(index).and_then(|interest| if_in_view(interest.position))
            }
        };
        point.unwrap_or(view * (Vec3::Z * IDLE_DISTANCE))
    }

    /// Keeps or changes the focus of a character that has no set target, and returns where the focus is.
    fn look_around(&mut self, view: Rigid, candidates: &GazeCandidates, dt: f32) -> Option<Vec3> {
        self.until_next_choice -= dt;
        if let Some(index) = self.check_for_startle(view, candidates, dt) {
            self.focus = AttentionFocus::Interest(index);
            self.until_next_choice = STARTLED_DWELL;
        } else if self.until_next_choice <= 0.0 || self.focus.position_in_view(view, candidates).is_none() {
            self.choose_focus(view, candidates);
        }
        self.focus.position_in_view(view, candidates)
    }

    /// If a check is due, returns the index of a fast-moving prop that is in view.
    fn check_for_startle(&mut self, view: Rigid, candidates: &GazeCandidates, dt: f32) -> Option<usize> {
        self.until_startle_check -= dt;
        if self.until_startle_check > 0.0 {
            return None;
        }
        self.until_startle_check = STARTLE_CHECK_INTERVAL;
        let startles = |interest: &PointOfInterest| {
            matches!(interest.kind, InterestKind::Prop { .. })
                && interest.velocity.length() > STARTLING_SPEED
                && is_in_view(view, interest.position, NOTICE_ANGLE)
        };
        // The current focus has priority, so that the eyes do not dart between two flying props.
        match self.focus {
            AttentionFocus::Interest(index) if candidates.interests.get(index).is_some_and(startles) => Some(index),
            _ => candidates.interests.iter().position(startles),
        }
    }

    /// Picks a new focus at random, from an idle glance and everything in view, each in proportion to its appeal.
    fn choose_focus(&mut self, view: Rigid, candidates: &GazeCandidates) {
        // Idle glances are centred sideways, and a little below the horizon.
        let idle_angles = Vec2::new(self.random.f32() - 0.5, self.random.f32() - 0.4) * IDLE_SPREAD;
        self.focus = AttentionFocus::Idle(view * (rotation_from_gaze_angles(idle_angles) * Vec3::Z * IDLE_DISTANCE));

        let interests = candidates.interests.iter().enumerate();
        let interests = interests.map(|(index, interest)| (AttentionFocus::Interest(index), interest.appeal()));
        let mirrors = (0..candidates.mirrors.len()).map(|index| (AttentionFocus::Reflection(index), REFLECTION_APPEAL));
        // Weighted reservoir sampling: each candidate replaces the choice with its share of the total appeal so far.
        let mut total_appeal = IDLE_APPEAL;
        for (focus, appeal) in interests.chain(mirrors).filter(|&(_, appeal)| appeal > 0.0) {
            let Some(position) = focus.position_in_view(view, candidates) else { continue };
            let nearness = smoothstep(NO_APPEAL_DISTANCE, FULL_APPEAL_DISTANCE, position.distance(view.position));
            let appeal = appeal * nearness;
            total_appeal += appeal;
            if self.random.f32() * total_appeal < appeal {
                self.focus = focus;
            }
        }

        let average_dwell = if matches!(self.focus, AttentionFocus::Idle(_)) { IDLE_DWELL } else { CHOSEN_DWELL };
        self.until_next_choice = average_dwell * (0.5 + self.random.f32());
    }
}

impl PointOfInterest {
    /// This point's weight in the random choice, before its distance is considered.
    fn appeal(&self) -> f32 {
        match self.kind {
            InterestKind::Face => FACE_APPEAL,
            InterestKind::Prop { held: true } => HELD_PROP_APPEAL,
            InterestKind::Prop { held: false } => {
                MOVING_PROP_APPEAL * smoothstep(RESTING_SPEED, STARTLING_SPEED, self.velocity.length())
            }
            InterestKind::Scenery => 0.0,
        }
    }
}

impl AttentionFocus {
    /// Where this focus is, or `None` if it is out of view or no longer exists.
    fn position_in_view(self, view: Rigid, candidates: &GazeCandidates) -> Option<Vec3> {
        let position = match self {
            Self::Idle(point) => point,
            Self::Interest(index) => candidates.interests.get(index)?.position,
            Self::Reflection(index) => own_reflection(candidates.mirrors.get(index)?, view.position)?,
        };
        let max_angle = if matches!(self, Self::Idle(_)) { MAX_IDLE_ANGLE } else { NOTICE_ANGLE };
        is_in_view(view, position, max_angle).then_some(position)
    }
}

/// Where the mirror image of `eyes` is. Eyes can see themselves only from directly in front of the mirror's rectangle.
fn own_reflection(mirror: &Mirror, eyes: Vec3) -> Option<Vec3> {
    let in_mirror_space = mirror.world_from_mirror.inverse() * eyes;
    let is_in_front = in_mirror_space.z > 0.0;
    let is_within_frame = in_mirror_space.truncate().abs().cmple(mirror.size / 2.0).all();
    (is_in_front && is_within_frame).then(|| mirror.world_from_mirror * in_mirror_space.with_z(-in_mirror_space.z))
}

/// Whether `point` is within `max_angle` radians of straight ahead, and no nearer than [`MIN_DISTANCE`].
fn is_in_view(view: Rigid, point: Vec3, max_angle: f32) -> bool {
    let (direction, distance) = (point - view.position).normalize_and_length();
    distance > MIN_DISTANCE && direction.dot(view.rotation * Vec3::Z) > max_angle.cos()
}
