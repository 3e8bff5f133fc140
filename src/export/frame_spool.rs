//! Keeps an animation's frames in a scratch file, from which they are read back whole or a few columns at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::{FloatExt, Quat, Vec3};

use crate::math::Rigid;

/// About this many floats (512 KiB) are gathered in memory before they are written.
const FLOATS_PER_BLOCK: usize = 1 << 17;
const POSITION_COLUMNS: usize = 3;
/// A transform is stored as its position, then its rotation as a quaternion.
const TRANSFORM_COLUMNS: usize = POSITION_COLUMNS + 4;

/// Everything that a format animates, at one instant. The format decides what each entry means.
#[derive(Clone, Debug, Default)]
pub struct FrameValues {
    /// The joints, each in its parent's space.
    pub transforms: Vec<Rigid>,
    /// Values that blend linearly, such as morph weights.
    pub numbers: Vec<f32>,
}

impl FrameValues {
    pub fn clear(&mut self) {
        self.transforms.clear();
        self.numbers.clear();
    }

    /// Becomes a blend of two frames: `from` when `amount` is 0, and `to` when it is 1.
    pub fn set_to_blend(&mut self, from: &Self, to: &Self, amount: f32) {
        self.clear();
        self.transforms.extend(from.transforms.iter().zip(&to.transforms).map(|(from, &to)| from.lerp(to, amount)));
        self.numbers.extend(from.numbers.iter().zip(&to.numbers).map(|(from, &to)| from.lerp(to, amount)));
    }
}

/// A table of floats with a row for each frame. The columns hold all the transforms of a [`FrameValues`], and then all
/// its numbers.
///
/// The file is a series of blocks of frames. A block is stored column by column, so that reading a few neighbouring
/// columns, as a glTF channel needs, costs one read for each block.
pub struct FrameSpool {
    pub fps: f64,
    /// The folder of the scratch file. Other scratch files of the same export go there too.
    pub folder: PathBuf,
    /// The full blocks.
    file: File,
    /// The last block, which is still being filled.
    open_block: Vec<f32>,
    column_count: usize,
    frames_per_block: usize,
    frame_count: usize,
    /// Each transform's rotation as it was stored in the latest frame.
    latest_rotations: Vec<Quat>,
}

impl FrameSpool {
    /// Creates an empty spool for frames that have as many transforms and numbers as `example`.
    pub fn new(example: &FrameValues, fps: f64, folder: &Path) -> Result<Self> {
        let column_count = example.transforms.len() * TRANSFORM_COLUMNS + example.numbers.len();
        let frames_per_block = FLOATS_PER_BLOCK.div_ceil(column_count);
        Ok(Self {
            fps,
            folder: folder.to_owned(),
            file: tempfile::tempfile_in(folder)?,
            open_block: vec![0.0; column_count * frames_per_block],
            column_count,
            frames_per_block,
            frame_count: 0,
            latest_rotations: vec![Quat::IDENTITY; example.transforms.len()],
        })
    }

    pub fn frame_count(&self) -> usize {
        self.frame_count
    }

    /// The columns of the position of the transform with this index.
    pub fn position_columns(transform: usize) -> Range<usize> {
        let first = transform * TRANSFORM_COLUMNS;
        first..first + POSITION_COLUMNS
    }

    /// The columns of the rotation of the transform with this index.
    pub fn rotation_columns(transform: usize) -> Range<usize> {
        let first = transform * TRANSFORM_COLUMNS;
        first + POSITION_COLUMNS..first + TRANSFORM_COLUMNS
    }

    /// The columns of all the transforms. The numbers' columns start where these end.
    pub fn transform_columns(&self) -> Range<usize> {
        0..self.latest_rotations.len() * TRANSFORM_COLUMNS
    }

    /// Takes the transform with this index from one frame's [`Self::transform_columns`].
    pub fn transform_in(row: &[f32], transform: usize) -> Rigid {
        let position = Vec3::from_slice(&row[Self::position_columns(transform)]);
        let rotation = Quat::from_slice(&row[Self::rotation_columns(transform)]);
        Rigid::new(position, rotation)
    }

    /// Appends a frame.
    pub fn push(&mut self, values: &FrameValues) -> Result<()> {
        for (transform, latest) in values.transforms.iter().zip(&mut self.latest_rotations) {
            // q and -q are the same rotation, but some players blend the long way round when the sign flips.
            let rotation = transform.rotation.normalize();
            *latest = if rotation.dot(*latest) < 0.0 { -rotation } else { rotation };
        }
        let transforms = values.transforms.iter().zip(&self.latest_rotations);
        let row = transforms
            .flat_map(|(transform, rotation)| transform.position.to_array().into_iter().chain(rotation.to_array()))
            .chain(values.numbers.iter().copied());
        let row_in_block = self.frame_count % self.frames_per_block;
        for (column, value) in row.enumerate() {
            self.open_block[column * self.frames_per_block + row_in_block] = value;
        }
        self.frame_count += 1;
        if self.frame_count.is_multiple_of(self.frames_per_block) {
            self.file.write_all(bytemuck::cast_slice(&self.open_block))?;
        }
        Ok(())
    }

    /// Calls `visit` for each frame in order, with the frame's index and its values in `columns`. Reading moves the
    /// file's cursor, so every frame must have been pushed first.
    pub fn read(&self, columns: Range<usize>, mut visit: impl FnMut(usize, &[f32]) -> Result<()>) -> Result<()> {
        let mut file = &self.file;
        let wanted_in_block = columns.start * self.frames_per_block..columns.end * self.frames_per_block;
        let mut cells = vec![0.0_f32; wanted_in_block.len()];
        let mut row = Vec::new();
        for first_frame in (0..self.frame_count).step_by(self.frames_per_block) {
            let frames_in_block = self.frames_per_block.min(self.frame_count - first_frame);
            if frames_in_block == self.frames_per_block {
                let first_cell = first_frame as u64 * self.column_count as u64 + wanted_in_block.start as u64;
                file.seek(SeekFrom::Start(first_cell * size_of::<f32>() as u64))?;
                file.read_exact(bytemuck::cast_slice_mut(&mut cells))?;
            } else {
                cells.copy_from_slice(&self.open_block[wanted_in_block.clone()]);
            }
            for row_in_block in 0..frames_in_block {
                row.clear();
                row.extend(cells.iter().skip(row_in_block).step_by(self.frames_per_block));
                visit(first_frame + row_in_block, &row)?;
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
        let rotation_at = |frame: usize| Quat::from_rotation_y(frame as f32 / 100.0);
        let values_at = |frame: usize| {
            let rotation = if frame % 3 == 1 { -rotation_at(frame) } else { rotation_at(frame) };
            FrameValues { transforms: vec![Rigid::new(Vec3::X, rotation)], numbers: vec![frame as f32] }
        };
        let mut spool = FrameSpool::new(&values_at(0), 60.0, &std::env::temp_dir()).unwrap();
        let frame_count = 2 * spool.frames_per_block + 5;
        for frame in 0..frame_count {
            spool.push(&values_at(frame)).unwrap();
        }

        let mut seen = 0;
        let rotation_and_number = 3..8;
        let check = |frame: usize, row: &[f32]| {
            assert_eq!(frame, seen);
            assert_eq!(row[4], frame as f32);
            assert!(Quat::from_slice(row).abs_diff_eq(rotation_at(frame), 1e-6));
            seen += 1;
            Ok(())
        };
        spool.read(rotation_and_number, check).unwrap();
        assert_eq!(seen, frame_count);
    }
}
