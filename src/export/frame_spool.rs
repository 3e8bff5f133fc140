//! Frames kept on disk, to be read back whole or a few columns at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::{FloatExt, Quat, Vec3};

use crate::math::Rigid;

/// How many numbers are kept in memory.
const BLOCK: usize = 1 << 17;
/// The columns of a place: its position, then its rotation.
const PLACE: usize = 7;

/// One pose, as places in their parents and plain numbers.
#[derive(Clone, Debug, Default)]
pub struct Key {
    pub places: Vec<Rigid>,
    pub numbers: Vec<f32>,
}

impl Key {
    pub fn clear(&mut self) {
        self.places.clear();
        self.numbers.clear();
    }

    pub fn blend(&mut self, from: &Self, to: &Self, amount: f32) {
        self.clear();
        self.places.extend(from.places.iter().zip(&to.places).map(|(from, &to)| from.lerp(to, amount)));
        self.numbers.extend(from.numbers.iter().zip(&to.numbers).map(|(from, &to)| from.lerp(to, amount)));
    }
}

/// A table with a row for each frame: the columns of each place, then the numbers.
pub struct FrameSpool {
    pub fps: f64,
    /// Where there is room for more of the same.
    pub folder: PathBuf,
    /// Blocks of frames, each stored column by column, so that a few columns cost one read a block.
    file: File,
    /// The block that is being filled.
    block: Vec<f32>,
    frames: usize,
    /// The latest of each place's.
    rotations: Vec<Quat>,
    /// The least and greatest value of each column.
    bounds: Vec<[f32; 2]>,
}

impl FrameSpool {
    /// For keys of the size of `like`.
    pub fn new(like: &Key, fps: f64, folder: &Path) -> Result<Self> {
        let width = like.places.len() * PLACE + like.numbers.len();
        Ok(Self {
            fps,
            folder: folder.to_owned(),
            file: tempfile::tempfile_in(folder)?,
            block: vec![0.0; BLOCK.next_multiple_of(width)],
            frames: 0,
            rotations: vec![Quat::IDENTITY; like.places.len()],
            bounds: vec![[f32::INFINITY, f32::NEG_INFINITY]; width],
        })
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn position(place: usize) -> Range<usize> {
        place * PLACE..place * PLACE + 3
    }

    pub fn rotation(place: usize) -> Range<usize> {
        place * PLACE + 3..(place + 1) * PLACE
    }

    /// The columns of all the places. The numbers start at its end.
    pub fn places(&self) -> Range<usize> {
        0..self.rotations.len() * PLACE
    }

    /// A place from a frame's [`Self::places`].
    pub fn place(frame: &[f32], place: usize) -> Rigid {
        Rigid::new(Vec3::from_slice(&frame[Self::position(place)]), Quat::from_slice(&frame[Self::rotation(place)]))
    }

    pub fn bounds(&self, columns: Range<usize>) -> &[[f32; 2]] {
        &self.bounds[columns]
    }

    fn frames_per_block(&self) -> usize {
        self.block.len() / self.bounds.len()
    }

    pub fn push(&mut self, key: &Key) -> Result<()> {
        let per_block = self.frames_per_block();
        let places = key.places.iter().zip(&mut self.rotations).flat_map(|(place, last)| {
            // Of a rotation's two signs, the one nearer the last, or some players would go the long way round.
            *last = place.rotation.normalize() * 1_f32.copysign(place.rotation.dot(*last));
            place.position.to_array().into_iter().chain(last.to_array())
        });
        let cells = self.block[self.frames % per_block..].iter_mut().step_by(per_block);
        for ((value, cell), [least, most]) in places.chain(key.numbers.iter().copied()).zip(cells).zip(&mut self.bounds)
        {
            (*cell, *least, *most) = (value, least.min(value), most.max(value));
        }
        self.frames += 1;
        if self.frames.is_multiple_of(per_block) {
            self.file.write_all(bytemuck::cast_slice(&self.block))?;
        }
        Ok(())
    }

    /// Calls `visit` with those columns of each frame in turn.
    pub fn play(&self, columns: Range<usize>, mut visit: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let (per_block, mut file) = (self.frames_per_block(), &self.file);
        let cells = columns.start * per_block..columns.end * per_block;
        let (mut part, mut frame) = (vec![0.0_f32; cells.len()], Vec::new());
        for first in (0..self.frames).step_by(per_block) {
            let count = per_block.min(self.frames - first);
            if count == per_block {
                let start = first as u64 * self.bounds.len() as u64 + cells.start as u64;
                file.seek(SeekFrom::Start(start * size_of::<f32>() as u64))?;
                file.read_exact(bytemuck::cast_slice_mut(&mut part))?;
            } else {
                part.copy_from_slice(&self.block[cells.clone()]);
            }
            for row in 0..count {
                frame.clear();
                frame.extend(part[row..].iter().step_by(per_block));
                visit(&frame)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_back_across_blocks_with_rotations_of_one_sign() {
        let key = |frame: usize| {
            let turn = Quat::from_rotation_y(frame as f32 / 100.0) * if frame % 3 == 1 { -1.0 } else { 1.0 };
            Key { places: vec![Rigid::new(Vec3::X, turn)], numbers: vec![frame as f32] }
        };
        let mut reel = FrameSpool::new(&key(0), 60.0, &std::env::temp_dir()).unwrap();
        let frames = 2 * reel.frames_per_block() + 5;
        (0..frames).for_each(|frame| reel.push(&key(frame)).unwrap());
        let mut seen = 0;
        let check = |columns: &[f32]| {
            assert_eq!(columns[4], seen as f32);
            assert!(Quat::from_slice(columns).abs_diff_eq(Quat::from_rotation_y(seen as f32 / 100.0), 1e-6));
            seen += 1;
            Ok(())
        };
        reel.play(3..8, check).unwrap();
        assert_eq!((seen, reel.bounds(7..8)), (frames, &[[0.0, frames as f32 - 1.0]][..]));
    }
}
