//! Choosing what to look at.

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::turned_by;
use crate::math::{Rigid, smoothstep};
use crate::render_scene::Mirror;

/// Angles from straight ahead, in radians: the eyes notice things within the first, and give up a set target beyond
/// the second.
const NOTICED: f32 = 0.7;
const BEHIND: f32 = 1.9;
/// Eyes that rest on nothing move on once the head has turned this far from them.
const IDLE_STRAY: f32 = 0.35;
const IDLE_DISTANCE: f32 = 4.0;
const IDLE_APPEAL: f32 = 0.25;
const REFLECTION_APPEAL: f32 = 3.0;
/// A prop that is faster than this, in metres a second, draws the eyes at once.
const STARTLING_SPEED: f32 = 1.5;
const REACTION_SECONDS: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Target {
    /// The eyes choose.
    #[default]
    Free,
    Point(Vec3),
    /// A place in [`Sights::interests`].
    Interest(usize),
}

/// Something that can be looked at, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    pub position: Vec3,
    pub velocity: Vec3,
    pub kind: InterestKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InterestKind {
    Face,
    /// Of interest while it is held or moving.
    Prop {
        held: bool,
    },
    /// Looked at only as a set target.
    Scenery,
}

/// All that there is to look at. Each interest keeps its place in the list from frame to frame.
#[derive(Debug, Default)]
pub struct Sights {
    pub interests: Vec<Interest>,
    pub mirrors: Vec<Mirror>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subject {
    Nothing(Vec3),
    Interest(usize),
    /// One's own eyes in this mirror.
    Reflection(usize),
}

pub struct Attention {
    random: Rng,
    subject: Subject,
    /// Seconds until it chooses again, and until it next checks for something startling.
    dwell: f32,
    reaction: f32,
}

impl Attention {
    pub fn new(random: Rng) -> Self {
        Self { random, subject: Subject::Nothing(Vec3::ZERO), dwell: 0.0, reaction: 0.0 }
    }

    /// The point to look at from `view`, which faces +Z.
    pub fn goal(&mut self, target: Target, view: Rigid, sights: &Sights, dt: f32) -> Vec3 {
        let ahead = view * (Vec3::Z * IDLE_DISTANCE);
        let set = match target {
            Target::Free => return self.wander(view, sights, dt).unwrap_or(ahead),
            Target::Point(point) => Some(point),
            Target::Interest(index) => sights.interests.get(index).map(|interest| interest.position),
        };
        set.filter(|&point| is_within(view, point, BEHIND)).unwrap_or(ahead)
    }

    fn wander(&mut self, view: Rigid, sights: &Sights, dt: f32) -> Option<Vec3> {
        self.dwell -= dt;
        if let Some(index) = self.startled(view, sights, dt) {
            (self.subject, self.dwell) = (Subject::Interest(index), 0.7);
        } else if self.dwell <= 0.0 || locate(self.subject, view, sights).is_none() {
            self.choose(view, sights);
        }
        locate(self.subject, view, sights)
    }

    fn startled(&mut self, view: Rigid, sights: &Sights, dt: f32) -> Option<usize> {
        self.reaction -= dt;
        if self.reaction > 0.0 {
            return None;
        }
        self.reaction = REACTION_SECONDS;
        let startles = |&index: &usize| {
            sights.interests.get(index).is_some_and(|interest| {
                matches!(interest.kind, InterestKind::Prop { .. })
                    && interest.velocity.length() > STARTLING_SPEED
                    && is_within(view, interest.position, NOTICED)
            })
        };
        // What is being followed comes first, so that the eyes do not dart between two flying things.
        let followed = if let Subject::Interest(index) = self.subject { Some(index) } else { None };
        followed.into_iter().chain(0..sights.interests.len()).find(startles)
    }

    /// Draws one subject, each with a chance in proportion to its appeal.
    fn choose(&mut self, view: Rigid, sights: &Sights) {
        let glance = Vec2::new(self.random.f32() - 0.5, self.random.f32() - 0.4) * Vec2::new(0.3, 0.14);
        self.subject = Subject::Nothing(view * (turned_by(glance) * Vec3::Z * IDLE_DISTANCE));
        let things =
            sights.interests.iter().enumerate().map(|(index, interest)| (Subject::Interest(index), appeal(interest)));
        let reflections = (0..sights.mirrors.len()).map(|index| (Subject::Reflection(index), REFLECTION_APPEAL));
        let mut total = IDLE_APPEAL;
        for (subject, appeal) in things.chain(reflections).filter(|candidate| candidate.1 > 0.0) {
            let Some(point) = locate(subject, view, sights) else { continue };
            let appeal = appeal * smoothstep(12.0, 2.0, point.distance(view.position));
            total += appeal;
            if self.random.f32() * total < appeal {
                self.subject = subject;
            }
        }
        let usual = if matches!(self.subject, Subject::Nothing(_)) { 0.9 } else { 2.2 };
        self.dwell = usual * (0.5 + self.random.f32());
    }
}

fn appeal(interest: &Interest) -> f32 {
    match interest.kind {
        InterestKind::Face => 1.5,
        InterestKind::Prop { held: true } => 3.0,
        InterestKind::Prop { held: false } => 2.0 * smoothstep(0.1, STARTLING_SPEED, interest.velocity.length()),
        InterestKind::Scenery => 0.0,
    }
}

/// Where `subject` is, if it is in sight.
fn locate(subject: Subject, view: Rigid, sights: &Sights) -> Option<Vec3> {
    let (point, widest) = match subject {
        Subject::Nothing(point) => (point, IDLE_STRAY),
        Subject::Interest(index) => (sights.interests.get(index)?.position, NOTICED),
        Subject::Reflection(index) => (reflection(sights.mirrors.get(index)?, view.position)?, NOTICED),
    };
    is_within(view, point, widest).then_some(point)
}

/// Eyes see themselves only where they stand squarely before the glass.
fn reflection(mirror: &Mirror, eyes: Vec3) -> Option<Vec3> {
    let local = mirror.place.inverse() * eyes;
    let before = local.z > 0.0 && local.truncate().abs().cmple(mirror.size / 2.0).all();
    before.then(|| mirror.place * local.with_z(-local.z))
}

/// One's own face is too near to be within any angle.
fn is_within(view: Rigid, point: Vec3, angle: f32) -> bool {
    let (direction, distance) = (point - view.position).normalize_and_length();
    distance > 0.05 && direction.dot(view.rotation * Vec3::Z) > angle.cos()
}
