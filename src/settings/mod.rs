//! Reading settings: TOML text goes in, and checked values or an error that shows the faulty line come out.

mod document;
mod outline;
mod ranges;
mod stream;
mod suggest;

pub use document::Document;
pub use ranges::{Amount, Decibels, Degrees, Extent, Factor, Offset, Share, Signed, Stature};
pub use ranges::{resolution, resolution_schema};
pub use stream::{Address, StreamSettings};
pub use suggest::{nearest, unknown};
