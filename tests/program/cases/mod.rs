//! The sample takes of ordinary moments, in `../shared/cases/body`. Each test has the name of its take, and asserts the
//! result that the folder's index gives for it, on the avatar that the index names.

mod arms;
mod resting;
mod size;
mod standing;

use std::path::PathBuf;

use inhabit::glam::Vec3;
use inhabit::{Bone, Rigid, Simulation, TakeReader};

use crate::motion::*;
use crate::support::shared;

/// The eye height of the person in the takes.
const WEARER_EYE_HEIGHT: f32 = 1.64;
const LEGS: [[Bone; 3]; 2] = [
    [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot],
    [Bone::RightUpperLeg, Bone::RightLowerLeg, Bone::RightFoot],
];

/// A take that has been solved with the default settings.
struct SolvedTake {
    bodies: Vec<SolvedBody>,
    /// The take's own text, as its header and its rows of numbers.
    columns: Vec<String>,
    rows: Vec<Vec<f32>>,
    /// The avatar standing at the wearer's eye height.
    standing: SolvedBody,
}

/// Solves the take called `name`. Without the samples the test is skipped, and should return.
fn solve_case(name: &str) -> Option<SolvedTake> {
    let index = std::fs::read_to_string(shared("cases/body/index.tsv")?).unwrap();
    let row = index.lines().find_map(|line| line.strip_prefix(&format!("{name}.csv\t"))).unwrap();
    solve_case_on(name, row.split('\t').next().unwrap())
}

fn solve_case_on(name: &str, avatar: &str) -> Option<SolvedTake> {
    let path: PathBuf = shared(&format!("cases/body/{name}.csv"))?;
    let mut scene = scene("");
    scene.wear(&shared(&format!("avatars/{avatar}"))?).unwrap();

    let take = TakeReader::open(&path).unwrap();
    let mut simulation = Simulation::new(&scene);
    if let Some(calibration) = take.calibration() {
        simulation.set_calibration(calibration);
    }
    let mut bodies = Vec::new();
    for frame in take.map(Result::unwrap) {
        simulation.step(&frame);
        bodies.push(SolvedBody::of_wearer(frame.time as f32, &simulation));
    }

    let text = std::fs::read_to_string(&path).unwrap();
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    let columns = lines.next().unwrap().split(',').map(str::to_owned).collect();
    let rows = lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap_or(f32::NAN)).collect()).collect();
    let standing = solve_at(30.0, &scene, 1.0, |_, frame| *frame = standing_at(frame.time)).pop().unwrap();
    Some(SolvedTake { bodies, columns, rows, standing })
}

fn standing_at(time: f64) -> inhabit::TrackingFrame {
    let mut frame = inhabit::TrackingFrame::standing(WEARER_EYE_HEIGHT);
    frame.time = time;
    frame
}

impl SolvedTake {
    /// The bodies from `seconds` on.
    fn from(&self, seconds: f32) -> &[SolvedBody] {
        &self.bodies[self.bodies.partition_point(|body| body.time < seconds)..]
    }

    fn at(&self, seconds: f32) -> &SolvedBody {
        &self.from(seconds)[0]
    }

    fn last(&self) -> &SolvedBody {
        self.bodies.last().unwrap()
    }

    /// The pose in the world that the take gives `device` at the time of `body`.
    fn device(&self, device: &str, body: &SolvedBody) -> Rigid {
        let row = self.rows.iter().find(|row| row[0] >= body.time - 1e-4).unwrap();
        let first = self.columns.iter().position(|column| *column == format!("{device}_x")).unwrap();
        let rotation = inhabit::glam::Quat::from_slice(&row[first + 3..]).normalize();
        body.world_from_tracking * Rigid::new(Vec3::from_slice(&row[first..]), rotation)
    }

    /// The furthest that `bone` is from the tracker `device`, from `seconds` on.
    fn worst_miss(&self, bone: Bone, device: &str, seconds: f32) -> f32 {
        max_of(self.from(seconds).iter().map(|body| body.position(bone).distance(self.device(device, body).position)))
    }

    /// The avatar's size in `body`, as a share of the size that fits the wearer.
    fn size(&self, body: &SolvedBody) -> f32 {
        let hip_width =
            |body: &SolvedBody| body.position(Bone::LeftUpperLeg).distance(body.position(Bone::RightUpperLeg));
        hip_width(body) / hip_width(&self.standing)
    }

    /// The gap under the lowest heel or toe.
    fn floor_gap(&self, body: &SolvedBody) -> f32 {
        let gap = |&bone: &Bone| body.position(bone).y - self.standing.position(bone).y * self.size(body);
        min_of(FEET.iter().chain(&TOES).map(gap))
    }
}

/// The greater bend of the two knees in any of `bodies`, in degrees.
fn most_knee_bend(bodies: &[SolvedBody]) -> f32 {
    max_of(bodies.iter().flat_map(|body| LEGS.map(|leg| body.bend_degrees(leg))))
}

fn least_knee_bend(bodies: &[SolvedBody]) -> f32 {
    min_of(bodies.iter().flat_map(|body| LEGS.map(|leg| body.bend_degrees(leg))))
}

/// The angle between the ways that two bones face, in degrees.
fn degrees_between(body: &SolvedBody, a: Bone, b: Bone) -> f32 {
    body.facing(a).angle_between(body.facing(b)).to_degrees()
}

#[test]
fn every_sample_take_has_a_test() {
    let Some(index) = shared("cases/body/index.tsv") else { return };
    let tests =
        [include_str!("arms.rs"), include_str!("resting.rs"), include_str!("size.rs"), include_str!("standing.rs")]
            .concat();
    let index = std::fs::read_to_string(index).unwrap();
    let names: Vec<_> = index.lines().filter_map(|line| Some(line.split_once(".csv\t")?.0)).collect();
    assert!(names.len() >= 26);
    for name in names {
        assert!(tests.contains(&format!("solve_case(\"{name}\")")), "{name}");
    }
}
