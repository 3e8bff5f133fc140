//! The harness for tests of the body: it steps a `Simulation` with scripted movement, and collects the solved bodies.
//!
//! A *script* is a function that is given the time in seconds and a `TrackingFrame` of someone who stands still, and
//! edits the frame. That person is at the origin and faces -Z, so their right is +X. Distances are in metres. Angles
//! are in radians, unless a name says degrees.

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Scene, Simulation, TrackingFrame};

/// The height of the scripted person's eyes. It is that of the built-in avatar, which therefore fits unscaled.
pub const EYE_HEIGHT: f32 = 1.62;
/// The values of the setting `body.source`: the pose comes from the body model, or from the animation clips.
pub const BODY_SOURCES: [&str; 2] = ["model", "clips"];
pub const FEET: [Bone; 2] = [Bone::LeftFoot, Bone::RightFoot];
pub const TOES: [Bone; 2] = [Bone::LeftToes, Bone::RightToes];
/// Indices into `TrackingFrame::hands`.
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// Loads a scene from the text of a scene file.
pub fn scene(text: &str) -> Scene {
    try_scene(text).unwrap()
}

/// Loads a scene from the text of a scene file, or returns the message of its error.
pub fn try_scene(text: &str) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, text).unwrap();
    Scene::load(&path).map_err(|error| format!("{error:#}"))
}

/// The scene `text`, with an avatar that is not fitted to the wearer. `source` is one of [`BODY_SOURCES`].
pub fn unscaled_scene(source: &str, text: &str) -> Scene {
    scene(&format!("avatar.fit = 'none'\nbody.source = '{source}'\n{text}"))
}

/// The body of the wearer or of a character in one frame, in world space.
pub struct SolvedBody {
    pub time: f32,
    /// Indexed by `Bone`. A bone that the avatar lacks is `None`.
    bones: Vec<Option<Rigid>>,
    /// Where locomotion has put the wearer's room. The wearer's view moves with it.
    pub world_from_tracking: Rigid,
}

impl SolvedBody {
    fn new(time: f32, simulation: &Simulation, bone: impl Fn(Bone) -> Option<Rigid>) -> Self {
        Self { time, bones: Bone::all().map(bone).collect(), world_from_tracking: simulation.world_from_tracking() }
    }

    pub fn of_wearer(time: f32, simulation: &Simulation) -> Self {
        Self::new(time, simulation, |bone| simulation.bone(bone))
    }

    /// The position and rotation of a bone. The rotation is the identity in a T-pose that faces +Z.
    pub fn transform(&self, bone: Bone) -> Rigid {
        self.bones[bone as usize].unwrap()
    }

    pub fn position(&self, bone: Bone) -> Vec3 {
        self.transform(bone).position
    }

    /// The direction in which the front of a bone faces.
    pub fn facing(&self, bone: Bone) -> Vec3 {
        self.transform(bone).rotation * Vec3::Z
    }

    /// Every bone that the avatar has, with its transform.
    pub fn joints(&self) -> impl Iterator<Item = (Bone, Rigid)> {
        Bone::all().zip(&self.bones).filter_map(|(bone, transform)| Some((bone, (*transform)?)))
    }

    /// How far a limb is bent at its middle joint. A straight limb gives 0.
    pub fn bend_degrees(&self, [root, middle, end]: [Bone; 3]) -> f32 {
        let upper = self.position(middle) - self.position(root);
        let lower = self.position(end) - self.position(middle);
        upper.angle_between(lower).to_degrees()
    }
}

/// The script that changes nothing.
pub fn stand_still(_time: f32, _frame: &mut TrackingFrame) {}

/// The wearer's body in each frame, at 90 frames a second.
pub fn solve(scene: &Scene, seconds: f32, script: impl Fn(f32, &mut TrackingFrame)) -> Vec<SolvedBody> {
    solve_at(90.0, scene, seconds, script)
}

/// The wearer's body in each frame, at `rate` frames a second.
pub fn solve_at(rate: f32, scene: &Scene, seconds: f32, script: impl Fn(f32, &mut TrackingFrame)) -> Vec<SolvedBody> {
    observe(rate, scene, seconds, script, SolvedBody::of_wearer)
}

/// The body of the character named `a` in each frame, at `rate` frames a second. `script` still moves the wearer.
pub fn solve_character_at(
    rate: f32,
    scene: &Scene,
    seconds: f32,
    script: impl Fn(f32, &mut TrackingFrame),
) -> Vec<SolvedBody> {
    observe(rate, scene, seconds, script, |time, simulation| {
        SolvedBody::new(time, simulation, |bone| simulation.character_bone("a", bone))
    })
}

/// Steps a new simulation at `rate` frames a second, from time 0 up to and including `seconds`. Returns what `measure`
/// makes of the time and the simulation after each step.
pub fn observe<T>(
    rate: f32,
    scene: &Scene,
    seconds: f32,
    script: impl Fn(f32, &mut TrackingFrame),
    measure: impl Fn(f32, &Simulation) -> T,
) -> Vec<T> {
    let mut simulation = Simulation::new(scene);
    let mut measurements = Vec::new();
    for index in 0..=(seconds * rate) as u32 {
        let time = index as f32 / rate;
        let mut frame = TrackingFrame::standing(EYE_HEIGHT);
        frame.time = f64::from(index) / f64::from(rate);
        script(time, &mut frame);
        simulation.step(&frame);
        measurements.push(measure(time, &simulation));
    }
    measurements
}

/// The smoothstep function: 0 until the time `from`, rising smoothly to 1 at the time `to`.
pub fn ease(from: f32, to: f32, time: f32) -> f32 {
    let t = ((time - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The value of a stick's axis or a squeeze that is fully pushed while `condition` holds, and otherwise released.
pub fn pushed_if(condition: bool) -> f32 {
    if condition { 1.0 } else { 0.0 }
}

pub fn translation(by: Vec3) -> Rigid {
    Rigid::new(by, Quat::IDENTITY)
}

pub fn rotation_about(pivot: Vec3, rotation: Quat) -> Rigid {
    Rigid::new(pivot - rotation * pivot, rotation)
}

/// Moves the head and both hands together, as if the whole person had moved in their room.
pub fn move_person(frame: &mut TrackingFrame, by: Rigid) {
    frame.head = frame.head.map(|head| by * head);
    for hand in &mut frame.hands {
        hand.grip = hand.grip.map(|grip| by * grip);
    }
}

/// Turns the head about the top of the neck.
pub fn turn_head(frame: &mut TrackingFrame, rotation: Quat) {
    /// In the headset's space: below and behind the eyes.
    const TOP_OF_NECK: Vec3 = Vec3::new(0.0, -0.08, 0.09);

    frame.head = frame.head.map(|head| rotation_about(head * TOP_OF_NECK, rotation) * head);
}

/// The greatest of `values`. Fails if there are none, or if any is not finite.
pub fn max_of(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).reduce(f32::max).unwrap()
}

/// The least of `values`. Fails if there are none, or if any is not finite.
pub fn min_of(values: impl IntoIterator<Item = f32>) -> f32 {
    -max_of(values.into_iter().map(|value| -value))
}

/// Asserts that `value` is in `range`, and says what it was if it is not.
#[track_caller]
pub fn assert_within(what: &str, value: f32, range: impl std::ops::RangeBounds<f32> + std::fmt::Debug) {
    assert!(range.contains(&value), "{what} is {value}, not {range:?}");
}

/// The text of a fixed box in a scene. `position` is its centre.
pub fn block(size: [f32; 3], position: [f32; 3]) -> String {
    format!("[[objects]]\nshape = 'box'\nsize = {size:?}\nposition = {position:?}\n")
}

pub fn last(bodies: &[SolvedBody]) -> &SolvedBody {
    &bodies[bodies.len() - 1]
}

/// A script in which the wearer sits down on a real chair that is 30 cm behind them.
pub fn sit_down(time: f32, frame: &mut TrackingFrame) {
    let down = ease(1.0, 2.4, time);
    let bowing = ease(1.0, 1.8, time) - ease(1.8, 2.8, time);
    let eyes = Vec3::new(0.0, EYE_HEIGHT - 0.43 * down, 0.3 * down - 0.25 * bowing);
    frame.head = Some(Rigid::new(eyes, Quat::IDENTITY));
    for hand in &mut frame.hands {
        hand.grip = hand.grip.map(|grip| translation(Vec3::Y * -0.15 * down) * grip);
    }
}
