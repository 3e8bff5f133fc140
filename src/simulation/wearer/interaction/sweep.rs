//! The path of a hand or a foot through one frame.

/// A position or a pose at both ends of a frame. Physics takes fixed steps that do not line up with frames, so each
/// step interpolates between the two.
#[derive(Clone, Copy)]
pub struct FrameSweep<T> {
    pub start: T,
    pub end: T,
}

impl<T: Copy> FrameSweep<T> {
    /// The sweep to `end` from where the `previous` frame's sweep ended. With no previous sweep, it stays at `end`.
    pub fn after(previous: Option<Self>, end: T) -> Self {
        let start = previous.map_or(end, |previous| previous.end);
        Self { start, end }
    }
}
