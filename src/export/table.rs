//! The solved body as CSV, with a row for each of the take's.

use std::io::Write;

use anyhow::Result;

use crate::humanoid::Bone;
use crate::simulation::Subject;

pub fn header(subject: Subject, out: &mut dyn Write) -> Result<()> {
    write!(out, "time")?;
    for bone in bones(subject) {
        ["x", "y", "z", "qx", "qy", "qz", "qw"].iter().try_for_each(|part| write!(out, ",{bone}_{part}"))?;
    }
    Ok(writeln!(out)?)
}

pub fn row(time: f64, subject: Subject, out: &mut dyn Write) -> Result<()> {
    write!(out, "{time}")?;
    for place in bones(subject).map(|bone| subject.world_pose.get(bone)) {
        let mut numbers = place.position.to_array().into_iter().chain(place.rotation.to_array());
        numbers.try_for_each(|number| write!(out, ",{number:.6}"))?;
    }
    Ok(writeln!(out)?)
}

fn bones(subject: Subject) -> impl Iterator<Item = Bone> {
    Bone::all().filter(move |&bone| subject.skeleton.present[bone])
}
