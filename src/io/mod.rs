//! Reading and writing files. Paths go in. Out come bytes, or an error that names the file and says what to do.

mod background;
pub mod files;
mod fingerprint;
pub mod limits;
mod sniff;
mod stamp;
mod write;

pub use background::{BufferLevel, Pending, ReadAhead, Worker};
pub use fingerprint::Fingerprint;
pub use stamp::{FileStamp, StampedFile};
pub use write::{Replacement, create_new, write_whole};
