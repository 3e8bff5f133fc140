//! A reel's columns as the channels of a glTF animation.

use std::ops::Range;

use anyhow::Result;
use serde_json::{Value, json};

use super::FrameSpool;
use super::container::{Container, FLOAT, append};
use crate::math::Rigid;

/// A number that changes by less than this is still.
const STILL: f32 = 2e-5;

pub struct Tracks {
    reel: FrameSpool,
    /// The accessor of every frame's time.
    times: usize,
    animation: Value,
}

impl Tracks {
    pub fn new(file: &mut Container, reel: FrameSpool) -> Result<Self> {
        let times = times(file, reel.frames(), reel.fps)?;
        Ok(Self { reel, times, animation: json!({ "name": "take" }) })
    }

    /// The first column after the places.
    pub fn numbers(&self) -> usize {
        self.reel.places().end
    }

    /// Moves and turns `node` as that place does.
    pub fn place(&mut self, file: &mut Container, node: usize, place: usize, rest: Rigid) -> Result<()> {
        self.add(file, of_node(node, "translation"), FrameSpool::position(place).start, &rest.position.to_array())?;
        // At rest with either sign is at rest.
        let first = self.reel.bounds(FrameSpool::rotation(place)).iter().map(|bounds| bounds[0]);
        let sign = 1_f32.copysign(first.zip(rest.rotation.to_array()).map(|(a, b)| a * b).sum());
        self.add(
            file,
            of_node(node, "rotation"),
            FrameSpool::rotation(place).start,
            &(rest.rotation * sign).to_array(),
        )?;
        Ok(())
    }

    /// Animates `target` with as many columns from `first` as `rest` has, unless they stay at `rest`, and says which.
    pub fn add(&mut self, file: &mut Container, target: Value, first: usize, rest: &[f32]) -> Result<bool> {
        let columns = first..first + rest.len();
        let mut bounds = self.reel.bounds(columns.clone()).iter().zip(rest);
        let moves = bounds.any(|([least, most], rest)| (most - rest).max(rest - least) > STILL);
        if moves {
            self.add_always(file, target, columns)?;
        }
        Ok(moves)
    }

    pub fn add_always(&mut self, file: &mut Container, target: Value, columns: Range<usize>) -> Result<()> {
        let width = if target["path"] == "weights" { 1 } else { columns.len() };
        let count = self.reel.frames() * columns.len() / width;
        let view = file.view(|out| self.reel.play(columns, |frame| Ok(out.write_all(bytemuck::cast_slice(frame))?)))?;
        let output = file.accessor(view, FLOAT, width, count);
        let sampler = append(&mut self.animation["samplers"], json!({ "input": self.times, "output": output }));
        append(&mut self.animation["channels"], json!({ "sampler": sampler, "target": target }));
        Ok(())
    }

    /// Also gives back the reel's room on disk.
    pub fn finish(self, file: &mut Container) {
        file.add("animations", self.animation);
    }
}

pub fn of_node(node: usize, path: &str) -> Value {
    json!({ "node": node, "path": path })
}

fn times(file: &mut Container, frames: usize, fps: f64) -> Result<usize> {
    let time = |frame: usize| [(frame as f64 / fps) as f32];
    let accessor = file.floats((0..frames).map(time))?;
    file.bound(accessor, &time(0), &time(frames.saturating_sub(1)));
    Ok(accessor)
}
