//! A solved body, or pictures of it, into files that other programs read.
//!
//! CSV is written row by row. Every other format turns each row into a [`Key`]; those are resampled onto a [`FrameSpool`] on
//! disk, and the file is written from that at the end. So memory does not grow with the take.

mod bones;
mod bvh;
mod container;
mod frame_spool;
mod glb;
mod resample;
mod sequence;
mod span;
mod table;
#[cfg(test)]
mod tests;
mod tracks;
mod video;
mod vrma;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};

pub use sequence::{Sequence, save_picture};
pub use span::Span;
pub use video::{Encoding, Video};

use crate::io::files;
use crate::simulation::Subject;
use frame_spool::{FrameSpool, Key};
use resample::Resampler;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    /// If `rigid`, it has the humanoid's joints alone, at whatever cost in accuracy.
    Bvh {
        rigid: bool,
    },
    Glb,
    Vrma,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match files::ending(path).as_str() {
            "csv" => Self::Csv,
            "bvh" => Self::Bvh { rigid: false },
            "glb" => Self::Glb,
            "vrma" => Self::Vrma,
            _ => bail!("cannot tell a format from {}; end its name in .csv, .bvh, .glb or .vrma", path.display()),
        })
    }
}

/// When a row of the take is.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// As the take has it.
    pub time: f64,
    /// From the first row. It never falls.
    pub seconds: f64,
}

/// A format that holds evenly spaced frames.
trait Keyed {
    /// Adds to an empty `key` what the format keeps of `subject`, which is the same amount each time.
    fn key(&self, subject: Subject, key: &mut Key);

    /// `subject` is as the take left it, by when its size has settled.
    fn write(&self, reel: FrameSpool, subject: Subject, out: &mut dyn Write) -> Result<()>;
}

/// One file, in the making.
pub struct Export<'a> {
    out: &'a mut dyn Write,
    span: Span,
    /// CSV has none.
    frames: Option<(Box<dyn Keyed>, Resampler)>,
}

impl<'a> Export<'a> {
    /// Frames are spooled in `folder`, in files with no name.
    pub fn new(format: Format, span: Span, subject: Subject, folder: &Path, out: &'a mut dyn Write) -> Result<Self> {
        let keyed: Box<dyn Keyed> = match format {
            Format::Csv => return table::header(subject, out).map(|()| Self { out, span, frames: None }),
            Format::Bvh { rigid } => Box::new(bvh::Bvh::new(subject, rigid)),
            Format::Glb => Box::new(glb::Glb::new(subject)),
            Format::Vrma => Box::new(vrma::Vrma::new(subject)),
        };
        let mut key = Key::default();
        keyed.key(subject, &mut key);
        let reel = FrameSpool::new(&key, span.fps, folder)?;
        Ok(Self { out, span, frames: Some((keyed, Resampler::new(span, key, reel))) })
    }

    /// Wants every row from the take's first to the first after the span.
    pub fn add(&mut self, moment: Moment, subject: Subject) -> Result<()> {
        match &mut self.frames {
            Some((keyed, resampler)) => resampler.add(moment.seconds, subject.jumped, |key| keyed.key(subject, key)),
            None if self.span.holds(moment.seconds) => table::row(moment.time, subject, self.out),
            None => Ok(()),
        }
    }

    pub fn finish(self, subject: Subject) -> Result<()> {
        self.frames.map_or(Ok(()), |(keyed, resampler)| keyed.write(resampler.finish()?, subject, self.out))
    }
}
