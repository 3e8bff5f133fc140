//! Estimates where the wearer stands in their room, and whether they are leaning or walking.
//!
//! The stance becomes the root that the animation stands at. The main question is whether a head that moves sideways
//! has taken the feet with it. A lean lowers the head and a step does not, so the head's drop says how far the head may
//! go before the wearer must be walking.
//!
//! Thresholds scale with the body. Their units are the *trunk length*, from the hips to the head joint, and the
//! *standing height* of the head joint. The head's *tip* is its tilt from upright, and the *support* is what bears the
//! wearer's weight: their feet, a chair or the floor.

use glam::{Quat, Vec3};

use super::arm_swing::ArmSwing;
use super::head_motion::{Descent, HeadPoints, shortest_between};
use super::heading::{Heading, HeadingCues};
use super::lean::head_tip;
use super::support::{Support, SupportCues, SupportDetector};
use crate::humanoid::{Bone, ScaledSkeleton};
use crate::math::{Rigid, SpringDamper, damp_factor, facing, horizontal, smoothstep, wrap_angle, yaw_of};

/// The share of a standing stoop by which the head moves out over the feet. The hips go back by the rest, for balance.
pub const STOOP_HEAD_SHARE: f32 = 0.6;

/// Feedback from the last solved pose, in the root's space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    /// Where the head joint is when the pose is balanced over its feet.
    pub head: Vec3,
    /// How far IK moved the hips from where the animation has them.
    pub hips_shift: Vec3,
}

/// How the wearer stands, in tracking space.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// The point on the floor between the feet.
    pub position: Vec3,
    pub heading: Heading,
    pub support_detector: SupportDetector,
    /// Whether the wearer is walking through the room.
    pub walking: bool,
    pub arm_swing: ArmSwing,
    /// The confidence, from 0 to 1, that the wearer is leaning without stepping.
    pub leaning: f32,
    /// The confidence, from 0 to 1, that the wearer is not moving at all, apart from turning their head.
    pub still: f32,
    /// Whether the wearer is on their feet and has come to rest lower than any chair.
    pub squatting: bool,
    /// The body's horizontal velocity through the room, in metres a second. It goes to zero unless `walking`.
    pub velocity: SpringDamper<Vec3>,
    /// How far the head is below `recent_height`, in metres.
    pub head_drop: f32,
    /// The horizontal offset from the hips to the head that bending over accounts for, in metres. A head that is both
    /// lowered and tipped is taken to be bending over in the direction of its tip.
    pub stoop: Vec3,
    /// The head joint.
    pub head: Rigid,
    /// The smoothed velocities of the eyes and of the base of the neck, in metres a second.
    head_velocities: HeadPoints,
    /// How high the head joint has lately been when upright. People seldom stand at their full height.
    recent_height: f32,
    descent: Descent,
    /// How long the head has been too slow for a walk.
    slow_seconds: f32,
}

impl Stance {
    /// Starts with the wearer at rest, with their feet under `head`.
    pub fn new(skeleton: &ScaledSkeleton, head: Rigid, wrists: [Option<Vec3>; 2]) -> Self {
        let heading = Heading::new(&HeadingCues { head, wrists, velocity: Vec3::ZERO, walking: false, upright: 1.0 });
        let feet_to_head = Quat::from_rotation_y(heading.feet.value) * skeleton.rest[Bone::Head];
        let mut stance = Self {
            position: horizontal(head.position - feet_to_head),
            heading,
            support_detector: SupportDetector::default(),
            walking: false,
            arm_swing: ArmSwing::default(),
            leaning: 0.0,
            still: 1.0,
            squatting: false,
            velocity: SpringDamper::default(),
            head_drop: 0.0,
            stoop: Vec3::ZERO,
            head,
            head_velocities: HeadPoints::default(),
            recent_height: 0.0,
            descent: Descent::default(),
            slow_seconds: 0.0,
        };
        // The head's speed is not known yet. A huge speed prevents any support that needs a head at rest.
        stance.support_detector =
            SupportDetector::new(SupportCues { speed: f32::MAX, ..stance.support_cues(skeleton) });
        stance
    }

    /// The point on the floor between the feet, turned to face as the feet do.
    pub fn root(&self) -> Rigid {
        Rigid::upright(self.position, self.heading.feet.value)
    }

    /// The horizontal move and the turn about Y that take the last frame's head to `head`. After tracking space has
    /// jumped, this is the transform to give to [`Self::rebase`]. The stance itself is not changed.
    pub fn jump_to(&self, head: Rigid) -> Rigid {
        let yaw = wrap_angle(yaw_of(facing(head.rotation)) - yaw_of(facing(self.head.rotation)));
        let shift = horizontal(head.position - self.head.position);
        Rigid::upright(shift, 0.0) * Rigid::turn_about(self.head.position, yaw)
    }

    /// Moves the stance by `by` and brings it to rest, so that a jump of tracking space is not taken for movement.
    pub fn rebase(&mut self, by: Rigid) {
        self.position = by * self.position;
        self.head = by * self.head;
        self.heading.turn(yaw_of(by.rotation * Vec3::Z));
        self.velocity = SpringDamper::default();
        self.head_velocities = HeadPoints::default();
    }

    /// Advances by one frame. `head` is the head joint, and `stick_walking` says whether a thumbstick moves the body.
    pub fn update(
        &mut self,
        skeleton: &ScaledSkeleton,
        head: Rigid,
        wrists: [Option<Vec3>; 2],
        balance: Balance,
        stick_walking: bool,
        dt: f32,
    ) {
        /// The furthest that the head is ever from over the feet, in standing heights.
        const MAX_HEAD_OFFSET: f32 = 0.6;
        const VELOCITY_HALF_LIFE: f32 = 0.05;
        /// The half-life with which the root follows the hips of a wearer who is on the floor.
        const ON_FLOOR_HALF_LIFE: f32 = 0.15;

        // Measure the head and the hands.
        self.move_head(skeleton, head, dt);
        let forward = self.root().rotation * Vec3::Z;
        let standing_height = standing_height(skeleton);
        let height = head_height(skeleton, head);
        self.update_drop_and_descent(height, standing_height, forward, dt);
        let right_hand_lead = match wrists {
            [Some(left), Some(right)] => Some((right - left).dot(forward) / skeleton.leg_length()),
            _ => None,
        };
        self.arm_swing.update(right_hand_lead, dt);

        // Decide which way the body faces, what it rests on, and how far it bends over.
        let cues = HeadingCues {
            head,
            wrists,
            velocity: self.velocity.value,
            walking: self.walking || stick_walking,
            upright: smoothstep(0.3, 0.55, height / standing_height),
        };
        self.heading.update(&cues, dt);
        self.support_detector.update(self.support_cues(skeleton), dt);
        self.update_stoop(trunk_length(skeleton), dt);

        // Move the root.
        match self.support_detector.support {
            Support::Standing => self.stand(skeleton, balance, stick_walking, dt),
            Support::SittingOnChair => self.sit_on_chair(skeleton, balance, forward, stick_walking, dt),
            Support::Kneeling | Support::SittingOnFloor | Support::Lying => {
                let hips_shift = self.root().rotation * horizontal(balance.hips_shift);
                self.position += hips_shift * damp_factor(ON_FLOOR_HALF_LIFE, dt);
            }
        }
        self.position += excess(horizontal(head.position - self.position), MAX_HEAD_OFFSET * standing_height);

        self.update_activity(height, standing_height, dt);
        let walking_weight = if self.walking { 1.0 } else { 0.0 };
        self.velocity.update(self.head_velocity() * walking_weight, VELOCITY_HALF_LIFE, dt);
    }

    /// Stores the new `head`, and updates `head_velocities`.
    fn move_head(&mut self, skeleton: &ScaledSkeleton, head: Rigid, dt: f32) {
        const HALF_LIFE: f32 = 0.04;

        if dt > 0.0 {
            let measured = HeadPoints::offsets(skeleton).map(|point| (head * point - self.head * point) / dt);
            let ease = damp_factor(HALF_LIFE, dt);
            self.head_velocities.eyes = self.head_velocities.eyes.lerp(measured.eyes, ease);
            self.head_velocities.neck = self.head_velocities.neck.lerp(measured.neck, ease);
        }
        self.head = head;
    }

    /// The head's horizontal velocity, without the part that a nod or a turn explains.
    fn head_velocity(&self) -> Vec3 {
        horizontal(self.head_velocities.least())
    }

    fn update_drop_and_descent(&mut self, height: f32, standing_height: f32, forward: Vec3, dt: f32) {
        /// How fast `recent_height` sinks towards a lower head, in metres a second. It holds during a lean.
        const SINK_SPEED: f32 = 0.01;
        /// In standing heights: the least that `recent_height` can be, and the height below which a descent starts.
        const MIN_RECENT_HEIGHT: f32 = 0.96;
        const DESCENT_HEIGHT: f32 = 0.94;

        let sunk = self.recent_height - SINK_SPEED * dt * (1.0 - self.leaning);
        self.recent_height = sunk.max(height).clamp(MIN_RECENT_HEIGHT * standing_height, standing_height);
        self.head_drop = (self.recent_height - height).max(0.0);

        if height < DESCENT_HEIGHT * standing_height {
            self.descent.add(self.head_velocity().dot(forward) * dt);
        } else {
            self.descent = Descent::default();
        }
    }

    fn update_stoop(&mut self, trunk_length: f32, dt: f32) {
        /// The sine of the head's tip, 30°, from which the stoop counts in full.
        const FULL_TIP: f32 = 0.5;
        /// In trunk lengths: a drop too small to mean a stoop, and the furthest that a bow is taken to reach.
        const IGNORED_DROP: f32 = 0.025;
        const MAX_BOW: f32 = 0.6;
        /// The share of [`bow_reach`] that is believed, because bent knees also lower the head.
        const BOW_SHARE: f32 = 0.6;
        const HALF_LIFE: f32 = 0.08;

        let tip = head_tip(self.head);
        let direction = tip / tip.length().max(FULL_TIP);
        let reach = bow_reach(trunk_length, self.head_drop - IGNORED_DROP * trunk_length).min(MAX_BOW * trunk_length);
        self.stoop = self.stoop.lerp(direction * reach * BOW_SHARE, damp_factor(HALF_LIFE, dt));
    }

    /// Moves the root of a wearer who is on their feet: along with the head on a walk, but hardly at all in a lean.
    fn stand(&mut self, skeleton: &ScaledSkeleton, balance: Balance, stick_walking: bool, dt: f32) {
        /// The share of [`bow_reach`] that a lean may have, and the further share for a lean straight ahead.
        const LEAN_SHARE: f32 = 0.6;
        const FORWARD_LEAN_EXTRA: f32 = 0.2;
        /// The furthest that the head is ever beyond what its drop explains, in trunk lengths.
        const MAX_UNEXPLAINED: f32 = 0.5;
        /// The half-life with which the root comes under the head on a walk.
        const WALK_HALF_LIFE: f32 = 0.1;

        let root = self.root();
        let trunk_length = trunk_length(skeleton);
        let upright_head = root * balance.head;
        let stooped_head = upright_head + self.stoop * STOOP_HEAD_SHARE;
        // `lean` is the head's horizontal offset from balance, without whatever a nod or the stoop could explain.
        let offset_from = |balanced_head: Vec3| {
            let offset = |point: Vec3| horizontal(self.head * point - balanced_head - root.rotation * point);
            HeadPoints::offsets(skeleton).map(offset).least()
        };
        let lean = shortest_between(offset_from(upright_head), offset_from(stooped_head));
        // `explained` is the length of `lean`, in metres, that the head's drop accounts for.
        let forwardness = lean.normalize_or_zero().dot(root.rotation * Vec3::Z).max(0.0);
        let explained = bow_reach(trunk_length, self.head_drop) * (LEAN_SHARE + FORWARD_LEAN_EXTRA * forwardness);

        self.detect_walking(lean, explained, trunk_length, dt);
        if self.walking || stick_walking {
            let travel = self.head_velocity() * dt;
            let off_balance = horizontal(self.head.position - stooped_head);
            self.position += travel + (off_balance - travel) * damp_factor(WALK_HALF_LIFE, dt);
        } else {
            self.hold_lean(lean, explained, trunk_length, dt);
        }
        self.position += excess(lean, MAX_UNEXPLAINED * trunk_length + explained);
    }

    /// Starts a walk when `lean` outgrows what the head's drop and ordinary sway explain, and ends the walk when the
    /// head slows. `lean` and `explained` are as in [`Self::stand`].
    fn detect_walking(&mut self, lean: Vec3, explained: f32, trunk_length: f32, dt: f32) {
        /// How far a slow head may sway without a step, and how much less a fast one may, in trunk lengths.
        const SWAY: f32 = 0.23;
        const FAST_SWAY_REDUCTION: f32 = 0.14;
        /// A walk ends once the head has been below this speed, in trunk lengths a second, for this long.
        const STOP_SPEED: f32 = 0.3;
        const STOP_SECONDS: f32 = 0.12;

        let velocity = self.head_velocity();
        let speed = velocity.length();
        // The head counts as fast from 0.2 m/s, and fully at 0.6 m/s.
        let sway = trunk_length * (SWAY - FAST_SWAY_REDUCTION * smoothstep(0.2, 0.6, speed));
        self.slow_seconds = if speed < STOP_SPEED * trunk_length { self.slow_seconds + dt } else { 0.0 };
        // A head on its way back to balance is straightening up, which is not a step.
        let moving_away = lean.dot(velocity) >= 0.0;
        if lean.length() > sway + explained && moving_away {
            self.walking = true;
            self.slow_seconds = 0.0;
        }
        self.walking &= self.slow_seconds < STOP_SECONDS;
    }

    /// For a wearer who is not walking, updates `leaning` and lets the root creep under any lean that could not be held
    /// for long. `lean` and `explained` are as in [`Self::stand`].
    fn hold_lean(&mut self, lean: Vec3, explained: f32, trunk_length: f32, dt: f32) {
        /// The share of `explained` that can be held, and the further share if the head tips into the lean.
        const HELD_SHARE: f32 = 0.6;
        const TIPPED_EXTRA: f32 = 0.4;
        /// A lean this short, in trunk lengths, can always be held.
        const ALWAYS_HELD: f32 = 0.03;
        const CREEP_HALF_LIFE: f32 = 0.6;

        // A real lean tips the head the same way. `tipped` is 1 from a sine of 0.4, about 24°.
        let tipped = smoothstep(0.0, 0.4, (self.head.rotation * Vec3::Y).dot(lean.normalize_or_zero()));
        // `leaning` needs both a tipped head and an offset of 0.04 to 0.1 trunk lengths, and takes a second to fade.
        let displaced = smoothstep(0.04 * trunk_length, 0.1 * trunk_length, lean.length() + self.stoop.length());
        let leaning = smoothstep(0.25, 0.6, tipped) * displaced;
        self.leaning = leaning.max(self.leaning - dt);

        let held = explained * (HELD_SHARE + TIPPED_EXTRA * tipped) + ALWAYS_HELD * trunk_length;
        self.position += excess(lean, held) * damp_factor(CREEP_HALF_LIFE, dt);
    }

    /// Eases the root out in front of a seated wearer, and stands the wearer up if they travel.
    fn sit_on_chair(
        &mut self,
        skeleton: &ScaledSkeleton,
        balance: Balance,
        forward: Vec3,
        stick_walking: bool,
        dt: f32,
    ) {
        /// How far ahead the feet are on a low seat, in leg lengths.
        const FEET_AHEAD: f32 = 0.32;
        /// A head that has gone this far forward or back, in standing heights, cannot be on a chair.
        const MAX_TRAVEL: f32 = 0.6;
        const HALF_LIFE: f32 = 0.3;

        let standing_height = standing_height(skeleton);
        // The lower the seat, the further out the feet are, up to a drop of a quarter of the standing height.
        let lowness = smoothstep(-0.1, 0.25, self.head_drop / standing_height);
        let feet_ahead = forward * skeleton.leg_length() * FEET_AHEAD * lowness;
        let off_balance = horizontal(self.head.position - self.root() * balance.head);
        self.position += (off_balance + feet_ahead) * damp_factor(HALF_LIFE, dt);

        let max_travel = MAX_TRAVEL * standing_height;
        if stick_walking || self.descent.retreat() > max_travel || self.descent.advance > max_travel {
            // A default detector reports `Support::Standing`.
            self.support_detector = SupportDetector::default();
            self.descent = Descent::default();
        }
    }

    /// Ends a walk or a lean that no longer fits, and updates `still` and `squatting`.
    fn update_activity(&mut self, height: f32, standing_height: f32, dt: f32) {
        /// How fast `leaning` falls once the wearer walks or leaves their feet, and how fast `still` rises, per second.
        const LEANING_FALL_RATE: f32 = 6.0;
        const STILL_RISE_RATE: f32 = 1.5;
        /// The motion, in standing heights a second, above which the wearer is moving and below which they are still.
        const MOVING: f32 = 0.09;
        const STILL: f32 = 0.04;
        /// Turning the feet counts as motion too.
        const STANDING_HEIGHTS_PER_RADIAN: f32 = 0.1;
        /// The head's height, in standing heights, below which a squat starts and above which it ends.
        const SQUAT_START: f32 = 0.68;
        const SQUAT_END: f32 = 0.75;

        let on_feet = self.support_detector.support == Support::Standing;
        self.walking &= on_feet;
        if self.walking || !on_feet {
            self.leaning = (self.leaning - LEANING_FALL_RATE * dt).max(0.0);
        }

        let head_speed = self.head_velocities.least().length() / standing_height;
        let motion = head_speed + STANDING_HEIGHTS_PER_RADIAN * self.heading.feet.velocity.abs();
        self.still = smoothstep(MOVING, STILL, motion).min(self.still + STILL_RISE_RATE * dt);

        let low = if self.squatting {
            height < SQUAT_END * standing_height
        } else {
            height < SQUAT_START * standing_height && self.still == 1.0
        };
        self.squatting = low && on_feet;
    }

    fn support_cues(&self, skeleton: &ScaledSkeleton) -> SupportCues {
        let eye_height = skeleton.eye_height();
        SupportCues {
            height: (self.head * skeleton.head_to_eyes()).y / eye_height,
            advance: self.descent.advance / eye_height,
            retreat: self.descent.retreat() / eye_height,
            looking_down: -(self.head.rotation * Vec3::Z).y,
            speed: self.head_velocities.least().length() / eye_height,
        }
    }
}

fn standing_height(skeleton: &ScaledSkeleton) -> f32 {
    skeleton.rest[Bone::Head].y
}

fn trunk_length(skeleton: &ScaledSkeleton) -> f32 {
    skeleton.rest[Bone::Head].distance(skeleton.rest[Bone::Hips])
}

/// The height that the head joint would have if the head were turned level about the eyes or about the base of the
/// neck, whichever is higher. A nod therefore does not count as a drop.
fn head_height(skeleton: &ScaledSkeleton, head: Rigid) -> f32 {
    let HeadPoints { eyes, neck } = HeadPoints::offsets(skeleton);
    [eyes, neck].into_iter().map(|point| (head * point).y - point.y).fold(f32::MIN, f32::max)
}

/// How far out from the hips the head is if a pure bow, with straight legs and back, has lowered it by `head_drop`.
fn bow_reach(trunk_length: f32, head_drop: f32) -> f32 {
    let above_hips = trunk_length - head_drop.clamp(0.0, trunk_length);
    (trunk_length.powi(2) - above_hips.powi(2)).sqrt()
}

/// The part of `vector` that reaches beyond `max_length`.
fn excess(vector: Vec3, max_length: f32) -> Vec3 {
    vector - vector.clamp_length_max(max_length)
}
