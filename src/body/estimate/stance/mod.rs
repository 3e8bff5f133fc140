//! Estimates where the wearer stands in their room, and whether they are leaning or walking.
//!
//! The stance becomes the root that the animation stands at. The main question is whether a head that moves sideways
//! has taken the feet with it. A lean lowers the head and a step does not, so the head's drop says how far the head may
//! go before the wearer must be walking.
//!
//! Thresholds scale with the body. Their units are the *trunk length*, from the hips to the head joint, and the
//! *standing height* of the head joint. The head's *tip* is its tilt from upright, and the *support* is what bears the
//! wearer's weight: their feet, a chair or the floor.

mod parameters;

use glam::{Quat, Vec3};

pub use parameters::STANCE;

use super::arm_swing::ArmSwing;
use super::head_motion::{Descent, HeadPoints, shortest_between};
use super::heading::{Heading, HeadingCues};
use super::support::{Support, SupportCues, SupportDetector};
use crate::humanoid::{Bone, ScaledSkeleton};
use crate::math::{Rigid, SpringDamper, damp_factor, facing, horizontal, smoothstep, wrap_angle, yaw_of};

/// Feedback from the last solved pose, in the root's space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    /// Where the head joint is when the pose is balanced over its feet.
    pub head: Vec3,
    /// How far the root would have to move to be where the hips have gone.
    pub hips_shift: Vec3,
    /// The point between the ankles.
    pub ankles: Vec3,
}

/// What the stance is estimated from in one frame, in tracking space.
pub struct StanceInput {
    /// The head joint.
    pub head: Rigid,
    pub wrists: [Option<Vec3>; 2],
    pub balance: Balance,
    /// The velocity at which a thumbstick walks the legs, in metres a second.
    pub stick_velocity: Vec3,
    /// The body model's opinion of the support, if the input is familiar to it.
    pub modelled_support: Option<Support>,
}

/// How the wearer stands, in tracking space.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// The point on the floor between the feet.
    pub position: Vec3,
    /// The point between the ankles of the last solved pose.
    pub ankles: Vec3,
    pub heading: Heading,
    pub support_detector: SupportDetector,
    /// Whether the wearer is walking through the room.
    pub walking: bool,
    pub arm_swing: ArmSwing,
    /// The confidence, from 0 to 1, that the wearer is leaning without stepping.
    leaning: f32,
    /// The confidence, from 0 to 1, that the wearer is not moving at all, apart from turning their head.
    pub still: f32,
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
        let at_rest = Vec3::ZERO;
        let cues = HeadingCues { head, wrists, velocity: at_rest, stick_velocity: at_rest, walking: false };
        let heading = Heading::new(&cues);
        let feet_to_head = Quat::from_rotation_y(heading.feet.value) * skeleton.rest[Bone::Head];
        let mut stance = Self {
            position: horizontal(head.position - feet_to_head),
            ankles: horizontal(head.position - feet_to_head),
            heading,
            support_detector: SupportDetector::default(),
            walking: false,
            arm_swing: ArmSwing::default(),
            leaning: 0.0,
            still: 1.0,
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

    /// The confidence, from 0 to 1, that the wearer is not stepping, because they only lean or are still.
    pub fn feet_at_rest(&self) -> f32 {
        self.leaning.max(self.still)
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
        self.stoop = by.rotation * self.stoop;
        self.heading.turn(yaw_of(by.rotation * Vec3::Z));
        self.velocity = SpringDamper::default();
        self.head_velocities = HeadPoints::default();
    }

    /// Advances by one frame.
    pub fn update(&mut self, skeleton: &ScaledSkeleton, input: &StanceInput, dt: f32) {
        let StanceInput { head, wrists, balance, stick_velocity, modelled_support } = *input;
        let stick_walking = stick_velocity.length() > STANCE.stick_walk_speed;

        self.ankles = self.root() * balance.ankles;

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
            stick_velocity,
            walking: self.walking || stick_walking,
        };
        self.heading.update(&cues, dt);
        self.support_detector.update(self.support_cues(skeleton), modelled_support, dt);
        self.update_stoop(trunk_length(skeleton), dt);

        // Move the root.
        match self.support_detector.support {
            Support::Standing => self.stand(skeleton, balance, stick_walking, dt),
            Support::SittingOnChair => self.sit_on_chair(balance, dt),
            Support::Kneeling | Support::SittingOnFloor | Support::Lying => {
                let hips_shift = self.root().rotation * horizontal(balance.hips_shift);
                self.position += hips_shift * damp_factor(STANCE.on_floor_half_life, dt);
            }
        }

        self.update_activity(standing_height, dt);
        let walking_weight = if self.walking { 1.0 } else { 0.0 };
        self.velocity.update(self.head_velocity() * walking_weight, STANCE.velocity_half_life, dt);
    }

    /// Stores the new `head`, and updates `head_velocities`.
    fn move_head(&mut self, skeleton: &ScaledSkeleton, head: Rigid, dt: f32) {
        if dt > 0.0 {
            let measured = HeadPoints::offsets(skeleton).map(|point| (head * point - self.head * point) / dt);
            let ease = damp_factor(STANCE.head_velocity_half_life, dt);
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
        let sunk = self.recent_height - STANCE.sink_speed * dt * (1.0 - self.leaning);
        self.recent_height = sunk.max(height).clamp(STANCE.min_recent_height * standing_height, standing_height);
        self.head_drop = (self.recent_height - height).max(0.0);

        if height < STANCE.descent_height * standing_height {
            self.descent.add(self.head_velocity().dot(forward) * dt);
        } else {
            self.descent = Descent::default();
        }
    }

    fn update_stoop(&mut self, trunk_length: f32, dt: f32) {
        let tip = head_tip(self.head);
        let direction = tip / tip.length().max(STANCE.full_tip);
        let reach = bow_reach(trunk_length, self.head_drop - STANCE.ignored_drop * trunk_length)
            .min(STANCE.max_bow * trunk_length);
        self.stoop = self.stoop.lerp(direction * reach * STANCE.bow_share, damp_factor(STANCE.stoop_half_life, dt));
    }

    /// Moves the root of a wearer who is on their feet: along with the head on a walk, but hardly at all in a lean.
    fn stand(&mut self, skeleton: &ScaledSkeleton, balance: Balance, stick_walking: bool, dt: f32) {
        let root = self.root();
        let trunk_length = trunk_length(skeleton);
        let upright_head = root * balance.head;
        let stooped_head = upright_head + self.stoop * STANCE.stoop_head_share;
        // `lean` is the head's horizontal offset from balance, and the smallest that any nod, and any stoop from none
        // to full, could leave.
        let offset_from = |balanced_head: Vec3| {
            let offset = |point: Vec3| horizontal(self.head * point - balanced_head - root.rotation * point);
            HeadPoints::offsets(skeleton).map(offset).least()
        };
        let lean = shortest_between(offset_from(upright_head), offset_from(stooped_head));
        // `explained` is the length of `lean`, in metres, that the head's drop accounts for.
        let explained = bow_reach(trunk_length, self.head_drop) * STANCE.explained_share;

        self.detect_walking(lean, explained, trunk_length, dt);
        if self.walking || stick_walking {
            let travel = self.head_velocity() * dt;
            let off_balance = horizontal(self.head.position - stooped_head);
            self.position += travel + (off_balance - travel) * damp_factor(STANCE.walk_half_life, dt);
        } else {
            self.hold_lean(lean, explained, trunk_length, dt);
        }
    }

    /// Starts a walk when `lean` outgrows what the head's drop and ordinary sway explain, and ends the walk when the
    /// head slows. `lean` and `explained` are as in [`Self::stand`].
    fn detect_walking(&mut self, lean: Vec3, explained: f32, trunk_length: f32, dt: f32) {
        let speed = self.head_velocity().length();
        let sway = trunk_length * (STANCE.sway - STANCE.fast_sway_reduction * STANCE.fast.at(speed));
        self.slow_seconds = if speed < STANCE.stop_speed * trunk_length { self.slow_seconds + dt } else { 0.0 };
        if lean.length() > sway + explained {
            self.walking = true;
            self.slow_seconds = 0.0;
        }
        self.walking &= self.slow_seconds < STANCE.stop_seconds;
    }

    /// For a wearer who is not walking, updates `leaning` and lets the root creep under any lean that could not be held
    /// for long. `lean` and `explained` are as in [`Self::stand`].
    fn hold_lean(&mut self, lean: Vec3, explained: f32, trunk_length: f32, dt: f32) {
        // A real lean tips the head the same way.
        let tipped = STANCE.tipped.at((self.head.rotation * Vec3::Y).dot(lean.normalize_or_zero()));
        let displaced = STANCE.leaning_offset.at((lean.length() + self.stoop.length()) / trunk_length);
        let leaning = STANCE.leaning_tip.at(tipped) * displaced;
        self.leaning = leaning.max(self.leaning - STANCE.lean_decay_rate * dt);

        let held = explained * (STANCE.held_share + STANCE.tipped_extra * tipped) + STANCE.always_held * trunk_length;
        self.position += excess(lean, held) * damp_factor(STANCE.creep_half_life, dt);
    }

    /// Eases the root to where a seated wearer's head would be in balance.
    fn sit_on_chair(&mut self, balance: Balance, dt: f32) {
        let off_balance = horizontal(self.head.position - self.root() * balance.head);
        self.position += off_balance * damp_factor(STANCE.chair_half_life, dt);
    }

    /// Ends a walk or a lean that no longer fits, and updates `still`.
    fn update_activity(&mut self, standing_height: f32, dt: f32) {
        let on_feet = self.support_detector.support == Support::Standing;
        self.walking &= on_feet;
        if self.walking || !on_feet {
            self.leaning = (self.leaning - STANCE.extra_lean_decay_rate * dt).max(0.0);
        }

        let head_speed = self.head_velocities.least().length() / standing_height;
        let motion = head_speed + STANCE.motion_per_radian * self.heading.feet.velocity.abs();
        self.still =
            smoothstep(STANCE.moving_motion, STANCE.still_motion, motion).min(self.still + STANCE.still_rise_rate * dt);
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

/// The horizontal part of the head's up axis. It points where the head tips, and its length is the angle's sine.
pub fn head_tip(head: Rigid) -> Vec3 {
    horizontal(head.rotation * Vec3::Y)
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
