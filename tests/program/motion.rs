//! Made-up movement, and the bodies that are solved for it.

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Scene, Simulation, TrackingFrame};

/// The built-in avatar's, so that it fits unscaled.
pub const EYES: f32 = 1.62;
pub const SOURCES: [&str; 2] = ["model", "clips"];
pub const FEET: [Bone; 2] = [Bone::LeftFoot, Bone::RightFoot];

pub fn scene(text: &str) -> Scene {
    try_scene(text).unwrap()
}

pub fn try_scene(text: &str) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, text).unwrap();
    Scene::load(&path).map_err(|error| format!("{error:#}"))
}

/// `text` with an unscaled avatar whose body comes from `source`.
pub fn scene_with(source: &str, text: &str) -> Scene {
    scene(&format!("avatar.fit = 'none'\nbody.source = '{source}'\n{text}"))
}

/// A solved body at one moment.
pub struct Body {
    pub time: f32,
    bones: Vec<Option<Rigid>>,
    pub world_from_tracking: Rigid,
}

impl Body {
    pub fn new(time: f32, simulation: &Simulation, bone: impl Fn(Bone) -> Option<Rigid>) -> Self {
        Self { time, bones: Bone::all().map(bone).collect(), world_from_tracking: simulation.world_from_tracking() }
    }

    pub fn get(&self, bone: Bone) -> Rigid {
        self.bones[bone as usize].unwrap()
    }

    pub fn at(&self, bone: Bone) -> Vec3 {
        self.get(bone).position
    }

    pub fn joints(&self) -> impl Iterator<Item = (Bone, Rigid)> {
        Bone::all().zip(&self.bones).filter_map(|(bone, place)| Some((bone, (*place)?)))
    }

    /// How far the joint between three is bent, in degrees.
    pub fn bend(&self, [root, middle, end]: [Bone; 3]) -> f32 {
        (self.at(middle) - self.at(root)).angle_between(self.at(end) - self.at(middle)).to_degrees()
    }
}

/// Solves `seconds` of a standing person, whom `act` moves given the time.
pub fn solve(scene: &Scene, seconds: f32, act: impl Fn(f32, &mut TrackingFrame)) -> Vec<Body> {
    solve_at(90.0, scene, seconds, act)
}

pub fn solve_at(rate: f32, scene: &Scene, seconds: f32, act: impl Fn(f32, &mut TrackingFrame)) -> Vec<Body> {
    watch(rate, scene, seconds, act, |time, simulation| Body::new(time, simulation, |bone| simulation.bone(bone)))
}

/// What `look` makes of each frame.
pub fn watch<T>(
    rate: f32,
    scene: &Scene,
    seconds: f32,
    act: impl Fn(f32, &mut TrackingFrame),
    look: impl Fn(f32, &Simulation) -> T,
) -> Vec<T> {
    let mut simulation = Simulation::new(scene);
    let step = |index: u32| {
        let (time, mut frame) = (index as f32 / rate, TrackingFrame::standing(EYES));
        frame.time = f64::from(index) / f64::from(rate);
        act(time, &mut frame);
        simulation.step(&frame);
        look(time, &simulation)
    };
    (0..=(seconds * rate) as u32).map(step).collect()
}

/// From 0 at the first time to 1 at the second, smoothly.
pub fn ease(from: f32, to: f32, time: f32) -> f32 {
    let t = ((time - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub fn shift(by: Vec3) -> Rigid {
    Rigid::new(by, Quat::IDENTITY)
}

pub fn turn_about(pivot: Vec3, rotation: Quat) -> Rigid {
    Rigid::new(pivot - rotation * pivot, rotation)
}

/// Moves the head and both hands together.
pub fn carry(frame: &mut TrackingFrame, by: Rigid) {
    frame.head = frame.head.map(|head| by * head);
    frame.hands.iter_mut().for_each(|hand| hand.grip = hand.grip.map(|grip| by * grip));
}

/// Turns the head about the top of the neck.
pub fn look(frame: &mut TrackingFrame, rotation: Quat) {
    frame.head = frame.head.map(|head| turn_about(head * Vec3::new(0.0, -0.08, 0.09), rotation) * head);
}

pub fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).reduce(f32::max).unwrap()
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    -most(values.into_iter().map(|value| -value))
}

/// The greatest turn of any bone from one frame to the next, in degrees, with the bone and the time.
pub fn sharpest_turn(bodies: &[Body], frame: impl Fn(&Body) -> Quat) -> (f32, Bone, f32) {
    let mut sharpest = (0.0, Bone::Hips, 0.0);
    for pair in bodies.windows(2) {
        for (bone, before) in pair[0].joints() {
            let [before, after] =
                [frame(&pair[0]).inverse() * before.rotation, frame(&pair[1]).inverse() * pair[1].get(bone).rotation];
            let degrees = before.angle_between(after).to_degrees();
            sharpest = if degrees > sharpest.0 { (degrees, bone, pair[1].time) } else { sharpest };
        }
    }
    sharpest
}
