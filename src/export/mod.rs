//! Writes a solved body, or pictures of it, to files that other programs read.
//!
//! For a body, a [`Subject`] (the wearer or a character, as just solved) goes in after each row of a take is simulated,
//! and a CSV, BVH, GLB or VRMA file comes out. A CSV is written row by row. The other formats hold evenly spaced
//! frames, and are made in three steps:
//!
//! 1. The format samples what it needs of each row into [`FrameValues`].
//! 2. The [`Resampler`] blends rows into frames, and stores the frames on disk in a [`FrameSpool`].
//! 3. When the take ends, the format writes its file from the spool.
//!
//! Memory therefore does not grow with the take. For pictures, RGBA images go in, and a PNG, a numbered [`Sequence`]
//! of PNGs or a [`Video`] comes out.

mod bvh;
mod frame_spool;
mod glb;
mod gltf_writer;
mod joints;
mod picture;
mod resample;
mod sequence;
mod signature;
mod solved_csv;
mod span;
#[cfg(test)]
mod tests;
mod video;
mod vrma;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};

pub use picture::save_picture;
pub use sequence::Sequence;
pub use signature::is_our_output;
pub use span::ExportSpan;
pub use video::{Encoding, Video};

use crate::io::files;
use crate::simulation::Subject;
use frame_spool::{FrameSpool, FrameValues};
use resample::Resampler;
use solved_csv::SolvedCsv;

/// A file format for a solved body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    Bvh {
        /// Whether only the hips get position channels, so that no bone changes length.
        rigid: bool,
    },
    Glb,
    Vrma,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match files::lowercase_extension(path).as_str() {
            "csv" => Self::Csv,
            "bvh" => Self::Bvh { rigid: false },
            "glb" => Self::Glb,
            "vrma" => Self::Vrma,
            _ => bail!("cannot tell a format from {}; end its name in .csv, .bvh, .glb or .vrma", path.display()),
        })
    }
}

/// The time of one row of a take, on two clocks.
#[derive(Clone, Copy, Debug)]
pub struct RowTime {
    /// The row's own `time` column, which may start anywhere and may step back.
    pub time: f64,
    /// Seconds since the take's first row. This clock never runs backwards.
    pub seconds: f64,
}

/// A format that holds evenly spaced frames of one avatar at one size: BVH, GLB or VRMA.
trait FrameFormat {
    /// Fills an empty `values` with what the format keeps of `subject`. Every call gives the same number of values.
    fn sample(&self, subject: Subject, values: &mut FrameValues);

    /// Writes the file. The motion comes from `spool`, and `subject` supplies the avatar and its size.
    fn write(&self, spool: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()>;
}

/// A solved body's file while it is being written.
///
/// For every format but CSV, the subject must keep one avatar, size and set of proportions from [`Self::new`] to
/// [`Self::finish`].
pub struct Export<'a> {
    out: &'a mut dyn Write,
    span: ExportSpan,
    writer: BodyWriter,
}

/// Where an [`Export`] sends each row.
enum BodyWriter {
    /// Straight to the file.
    Rows(SolvedCsv),
    /// To the resampler, whose frames the format writes at the end.
    Frames { format: Box<dyn FrameFormat>, resampler: Box<Resampler> },
}

impl<'a> Export<'a> {
    /// Starts a file of `subject`, which is the body before the first row. Unnamed scratch files go in `folder`.
    pub fn new(
        format: Format,
        span: ExportSpan,
        subject: Subject,
        folder: &Path,
        out: &'a mut dyn Write,
    ) -> Result<Self> {
        let format: Box<dyn FrameFormat> = match format {
            Format::Csv => {
                let writer = BodyWriter::Rows(SolvedCsv::start(subject.skeleton, out)?);
                return Ok(Self { out, span, writer });
            }
            Format::Bvh { rigid } => Box::new(bvh::Bvh::new(subject.skeleton, rigid)),
            Format::Glb => Box::new(glb::Glb::new(subject)),
            Format::Vrma => Box::new(vrma::Vrma::new(subject.skeleton)),
        };
        let mut start = FrameValues::default();
        format.sample(subject, &mut start);
        let spool = FrameSpool::new(&start, span.fps, folder)?;
        let resampler = Box::new(Resampler::new(span, start, spool));
        Ok(Self { out, span, writer: BodyWriter::Frames { format, resampler } })
    }

    /// Adds the body after one row. Call it for every row from the take's first to the first one after the span, which
    /// the span's last frames may blend towards.
    pub fn add(&mut self, row_time: RowTime, subject: Subject) -> Result<()> {
        match &mut self.writer {
            BodyWriter::Rows(csv) if self.span.contains(row_time.seconds) => {
                csv.write_row(row_time.time, subject, self.out)
            }
            BodyWriter::Rows(_) => Ok(()),
            BodyWriter::Frames { format, resampler } => {
                resampler.add_row(row_time.seconds, subject.jumped, |values| format.sample(subject, values))
            }
        }
    }

    /// Writes whatever has not yet been written.
    pub fn finish(self, subject: Subject) -> Result<()> {
        match self.writer {
            BodyWriter::Rows(_) => Ok(()),
            BodyWriter::Frames { format, resampler } => format.write(resampler.finish()?, subject, self.out),
        }
    }
}
