//! Files on disk: paths go in, and bytes or an error that names the file and the way out come out.

pub mod files;
pub mod limits;
mod sniff;
mod stamp;

pub use stamp::FileStamp;
