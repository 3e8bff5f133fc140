//! Takes: recorded tracking, as CSV.
//!
//! [`TakeWriter`] takes in tracking frames and [`Notes`], and a file comes out. [`TakeReader`] takes in a file, checks it
//! as a whole, and gives the frames and notes back. Reading has three layers: `lines` splits text into comments and
//! cells, `rows` turns cells into frames, and `reader` adds what the `survey` of the whole take has found.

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
