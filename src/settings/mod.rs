//! Reading settings: TOML text goes in, and checked values or an error that shows the faulty line come out.
//!
//! [`Document`] is the entry point. It parses a file, has `deserializer` turn the parsed tree into a settings struct,
//! and reports mistakes. The number ranges that a field can name, such as [`Share`], are in `ranges`.

mod deserializer;
mod document;
mod error;
mod outline;
mod ranges;
mod render_scale;
mod stream;
mod suggest;
#[cfg(test)]
mod tests;

pub use document::Document;
pub use ranges::{Amount, Decibels, Degrees, Extent, Factor, Offset, Share, Signed, Stature};
pub use render_scale::{resolution, resolution_schema};
pub use stream::{StreamAddress, StreamSettings};
pub use suggest::{nearest, unknown};
