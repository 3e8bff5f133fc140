//! Takes: recorded tracking, as CSV.
//!
//! [`TakeWriter`] turns tracking frames and [`Notes`] into a file. Each frame is a row, and the notes are comments that
//! record the avatar, the scene and the settings. [`TakeReader`] checks a file as a whole, and gives the frames and
//! notes back.
//!
//! Reading has three layers: `lines` splits text into comments and cells, `rows` turns cells into frames, and `reader`
//! adds what `survey`, a first pass over the whole take, has found.

mod clock;
mod columns;
mod escape;
mod lines;
mod noted_file;
mod notes;
mod plausibility;
mod reader;
mod rows;
mod survey;
#[cfg(test)]
mod tests;
mod times;
mod writer;

pub use noted_file::NotedFile;
pub use notes::{FORMAT, Notes};
pub use reader::{TakeReader, TakeRow};
pub use survey::NotedChange;
pub use writer::TakeWriter;
