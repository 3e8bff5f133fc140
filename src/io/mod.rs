//! Files on disk: paths go in, and bytes or an error that names the file and the way out come out.

pub mod files;
mod fingerprint;
pub mod limits;
mod sniff;
mod stamp;
mod write;

pub use fingerprint::Fingerprint;
pub use stamp::{FileStamp, StampedFile};
pub use write::{Replacement, create_new, write_whole};
