//! Artificial locomotion: moving the wearer through the world by stick, snap turn, teleport, stairs and falls.
//!
//! The wearer's actions, their tracked pose and the terrain go in. `world_from_tracking` comes out: the place in
//! the world of tracking space, which is the wearer's real room. Real walking moves the wearer within tracking space.
//! Tracking space then stays where it is, except that it rises and falls with the virtual ground under the wearer.

mod footing;
mod settings;
mod teleport;

use glam::{Quat, Vec2, Vec3};

pub use footing::Footing;
pub use settings::LocomotionSettings;

use crate::math::{GroundHeightRange, Rigid, SpringDamper, damp_factor, facing, horizontal, smoothstep, yaw_of};
use crate::physics::{STEP_HEIGHT, Terrain};
use crate::tracking::{Action, ActionValues};
use settings::{Steering, Turning};
use teleport::TeleportArc;

/// A stick, whose deflection is from 0 to 1, starts a snap turn or a teleport's aim once it passes this.
const STICK_PRESS: f32 = 0.6;
/// The stick counts as let go once it is back within this. The gap from `STICK_PRESS` is hysteresis.
const STICK_RELEASE: f32 = 0.3;

// The half-lives of smoothing, in seconds.
const STICK_HALF_LIFE: f32 = 0.05;
const VELOCITY_HALF_LIFE: f32 = 0.03;
const VIGNETTE_HALF_LIFE: f32 = 0.08;
const STEP_HALF_LIFE: f32 = 0.07;
const FALL_HALF_LIFE: f32 = 0.02;

/// Where a hand points, in tracking space.
#[derive(Clone, Copy)]
pub struct HandRay {
    pub origin: Vec3,
    /// The unit direction of the fingers.
    pub direction: Vec3,
}

/// What locomotion needs to know of the wearer in one frame. Lengths are in metres.
pub struct Walker {
    /// The point between the eyes, facing +Z, in tracking space.
    pub head: Rigid,
    /// Where the left and the right hand point, if they are tracked.
    pub pointers: [Option<HandRay>; 2],
    /// The place on the floor where the wearer stands, in tracking space. It stays put while they lean.
    pub stance: Vec3,
    /// The world heights of the ground under the avatar's lower and higher foot in the previous frame, if known.
    pub underfoot: Option<GroundHeightRange>,
}

/// The state of the wearer's artificial movement.
#[derive(Debug)]
pub struct Locomotion {
    pub settings: LocomotionSettings,
    pub world_from_tracking: Rigid,
    /// Where the wearer stands in the world.
    pub footing: Footing,
    /// Where a wearer who falls out of the world is put back.
    spawn: Vec3,
    /// The world height of tracking space's floor. It eases after the ground, so that a stair does not jolt the view.
    floor_height: SpringDamper<f32>,
    /// The velocity that the stick asks for, smoothed, in world space.
    stick_velocity: SpringDamper<Vec3>,
    /// The velocity that the stick achieves after collisions, in metres per second in world space.
    pub velocity: Vec3,
    /// The rate of a smooth turn, in radians per second to the left.
    pub turn_rate: f32,
    /// Whether the turn stick must return to its centre before it can make another snap turn.
    snap_blocked: bool,
    pub arc: TeleportArc,
    /// The current strength of the comfort vignette, from 0 to 1.
    pub vignette: f32,
}

impl Locomotion {
    /// Starts at rest, with the origin of tracking space at `spawn` in the world.
    pub fn new(settings: LocomotionSettings, spawn: Rigid) -> Self {
        Self {
            settings,
            world_from_tracking: spawn,
            footing: Footing::new(spawn.position),
            spawn: spawn.position,
            floor_height: SpringDamper::at(spawn.position.y),
            stick_velocity: SpringDamper::default(),
            velocity: Vec3::ZERO,
            turn_rate: 0.0,
            snap_blocked: false,
            arc: TeleportArc::new(),
            vignette: 0.0,
        }
    }

    /// Advances by `dt` seconds.
    ///
    /// After a snap turn or a teleport, returns that jump as a transform of world space. The caller applies the jump to
    /// any state that is kept in world space, such as planted feet, so that the state moves with the wearer.
    pub fn update(&mut self, actions: &ActionValues, walker: &Walker, terrain: &Terrain, dt: f32) -> Option<Rigid> {
        let jump = if terrain.is_out_of_world(self.footing.position) {
            Some(self.jump_to(self.spawn, walker))
        } else {
            self.teleport(actions, walker, terrain).or_else(|| self.turn(actions, walker, dt))
        };
        // No virtual wall can stop real walking, so the footing follows the wearer's stance without collisions.
        let stance = self.world_from_tracking * walker.stance;
        self.footing.travel(terrain, horizontal(stance - self.footing.position), None);
        self.walk(actions, walker, terrain, dt);
        self.footing.fall(terrain, dt);
        // After a jump, the heights under the feet are still those of the place that was left.
        let underfoot = if jump.is_none() { walker.underfoot } else { None };
        self.follow_ground(underfoot, dt);
        self.update_vignette(dt);
        jump
    }

    /// Moves tracking space by the movement stick, as far as walls allow.
    fn walk(&mut self, actions: &ActionValues, walker: &Walker, terrain: &Terrain, dt: f32) {
        let axis = |positive: Action, negative: Action| actions.value(positive) - actions.value(negative);
        // The stick's x is positive to the left, because a body that faces +Z has +X on its left.
        let stick = Vec2::new(axis(Action::MoveLeft, Action::MoveRight), axis(Action::MoveForward, Action::MoveBack));
        let dead_zone_fade = smoothstep(0.08, 0.2, stick.length());
        let asked = stick.clamp_length_max(1.0) * dead_zone_fade * self.settings.speed;
        let world_from_steering = self.world_from_tracking.rotation * Quat::from_rotation_y(self.steering_yaw(walker));
        let goal_velocity = world_from_steering * Vec3::new(asked.x, 0.0, asked.y);

        // Moving at the mean of the velocities before and after the frame keeps the distance alike at any frame rate.
        let velocity_before = self.stick_velocity.value;
        let mean_velocity = self.stick_velocity.update(goal_velocity, STICK_HALF_LIFE, dt).midpoint(velocity_before);
        let moved = self.footing.travel(terrain, mean_velocity * dt, Some(walker.head.position.y));
        self.world_from_tracking.position += moved;
        if dt > 0.0 {
            self.velocity = self.velocity.lerp(moved / dt, damp_factor(VELOCITY_HALF_LIFE, dt));
        }
    }

    /// The yaw in tracking space that counts as forward for the movement stick.
    fn steering_yaw(&self, walker: &Walker) -> f32 {
        /// The head's direction is added with this weight, so that it takes over when the hand points straight down.
        const HEAD_WEIGHT: f32 = 0.02;
        let [left_hand, right_hand] = walker.pointers;
        let steering_hand = match self.settings.relative_to {
            Steering::Head => None,
            Steering::LeftHand => left_hand,
            Steering::RightHand => right_hand,
        };
        let hand_forward = steering_hand.map_or(Vec3::ZERO, |hand| horizontal(hand.direction));
        yaw_of(hand_forward + facing(walker.head.rotation) * HEAD_WEIGHT)
    }

    /// Turns tracking space about the wearer's head by the turn stick. Returns the turn if it was a snap turn.
    fn turn(&mut self, actions: &ActionValues, walker: &Walker, dt: f32) -> Option<Rigid> {
        // Turning and teleporting usually share a stick, so aiming a teleport must not turn the wearer.
        let aiming = self.arc.is_aiming();
        let stick = if aiming { 0.0 } else { actions.value(Action::TurnLeft) - actions.value(Action::TurnRight) };
        let snap = self.settings.turn == Turning::Snap && !self.snap_blocked && stick.abs() > STICK_PRESS;
        self.snap_blocked = snap || aiming || (self.snap_blocked && stick.abs() > STICK_RELEASE);

        let smooth_weight = match self.settings.turn {
            // The turn fades in beyond a dead zone round the stick's centre.
            Turning::Smooth => smoothstep(0.1, 0.3, stick.abs()),
            Turning::Snap => 0.0,
        };
        self.turn_rate = smooth_weight * stick * self.settings.turn_degrees_per_second.to_radians();
        let angle = if snap { self.settings.snap_degrees.to_radians() * stick.signum() } else { self.turn_rate * dt };
        let turn = Rigid::turn_about(self.world_from_tracking * walker.head.position, angle);
        if angle != 0.0 {
            self.world_from_tracking = turn * self.world_from_tracking;
        }
        snap.then_some(turn)
    }

    /// Aims while the teleport stick is pushed. Once it is let go over a valid landing, teleports and returns the move.
    fn teleport(&mut self, actions: &ActionValues, walker: &Walker, terrain: &Terrain) -> Option<Rigid> {
        let push = if self.settings.teleport { actions.value(Action::Teleport) } else { 0.0 };
        let sideways = actions.value(Action::TurnLeft).max(actions.value(Action::TurnRight));
        // To start aiming, the stick must be pushed further forwards than sideways, or else a turn was meant.
        let threshold = if self.arc.is_aiming() { STICK_RELEASE } else { STICK_PRESS.max(sideways) };
        if push > threshold {
            self.aim_teleport(walker, terrain);
            return None;
        }
        let landing = self.arc.landing;
        self.arc.clear();
        Some(self.jump_to(landing?, walker))
    }

    /// Stands the wearer on `landing` at once, and returns the move.
    fn jump_to(&mut self, landing: Vec3, walker: &Walker) -> Rigid {
        let jump = Rigid::upright(landing - self.world_from_tracking * walker.stance, 0.0);
        self.world_from_tracking = jump * self.world_from_tracking;
        self.footing = Footing::new(landing);
        self.floor_height = SpringDamper::at(landing.y);
        jump
    }

    /// Traces the arc from the right hand, or along the head's direction if that hand is not pointing anywhere.
    fn aim_teleport(&mut self, walker: &Walker, terrain: &Terrain) {
        /// A hand whose direction has a Y below this hangs at the wearer's side.
        const HANGING_DIRECTION_Y: f32 = -0.8;
        /// An arc from the head starts this far below the eyes, so that it is not seen end on.
        const BELOW_EYES_METRES: f32 = 0.3;
        let [_, right_hand] = walker.pointers;
        let HandRay { origin, direction } = match right_hand {
            Some(hand) if hand.direction.y > HANGING_DIRECTION_Y => hand,
            _ => HandRay {
                origin: walker.head.position - Vec3::Y * BELOW_EYES_METRES,
                direction: walker.head.rotation * Vec3::Z,
            },
        };
        let world_origin = self.world_from_tracking * origin;
        let world_direction = self.world_from_tracking.rotation * direction;
        self.arc.trace(terrain, world_origin, world_direction, walker.head.position.y);
    }

    /// Eases the height of tracking space towards the ground. `underfoot` is as in [`Walker`].
    ///
    /// On stairs the goal is the lower foot's ground. The avatar's head is pinned to the headset, so that foot can
    /// reach its step only if the whole of tracking space comes down.
    fn follow_ground(&mut self, underfoot: Option<GroundHeightRange>, dt: f32) {
        /// How far the feet may pull the floor away from the ground under the stance, in metres.
        const MAX_OFFSET: f32 = 0.8 * STEP_HEIGHT;
        let ground = self.footing.position.y;
        if self.footing.fall_speed.is_some() {
            self.floor_height.value += (ground - self.floor_height.value) * damp_factor(FALL_HALF_LIFE, dt);
        } else {
            // From 0.5 to 1.5 m/s the goal rises to midway between the feet, which makes up for the easing's lag.
            let speed_weight = smoothstep(0.5, 1.5, self.velocity.length());
            let goal = underfoot.map_or(ground, |GroundHeightRange { lowest, highest }| {
                lowest + (highest - lowest) * 0.5 * speed_weight
            });
            self.floor_height.update(ground + (goal - ground).clamp(-MAX_OFFSET, MAX_OFFSET), STEP_HALF_LIFE, dt);
        }
        self.world_from_tracking.position.y = self.floor_height.value;
    }

    /// Fades the vignette in and out. It is full at a walk of 2 m/s, a turn of 1 rad/s or a fall of 1 m/s.
    fn update_vignette(&mut self, dt: f32) {
        let motion = self.velocity.length() / 2.0 + self.turn_rate.abs() + self.footing.fall_speed.unwrap_or(0.0);
        let goal = self.settings.vignette * motion.min(1.0);
        self.vignette += (goal - self.vignette) * damp_factor(VIGNETTE_HALF_LIFE, dt);
    }
}
