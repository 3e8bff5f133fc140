//! Working out when each row of a take is to be played.

/// A step backwards of less than this many seconds is jitter in the timestamps.
pub const JITTER_SECONDS: f64 = 0.25;

/// Turns the timestamps in a take's `time` column into seconds from its first row, which never decrease.
#[derive(Clone, Copy, Debug, Default)]
pub struct TakeClock {
    /// The timestamp that corresponds to 0 seconds. It moves when the timestamps jump back by more than jitter.
    origin: Option<f64>,
    /// The seconds of the latest row.
    seconds: f64,
}

impl TakeClock {
    /// The seconds of the next row, whose timestamp is `time`. Call this once for each row, in order.
    pub fn read(&mut self, time: f64) -> f64 {
        let origin = self.origin.get_or_insert(time);
        if time - *origin < self.seconds - JITTER_SECONDS {
            // The timestamps have started again, as where two takes were joined. Carry on from the latest row.
            *origin = time - self.seconds;
        }
        self.seconds = self.seconds.max(time - *origin);
        self.seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<const N: usize>(times: [f64; N]) -> [f64; N] {
        let mut clock = TakeClock::default();
        times.map(|time| clock.read(time))
    }

    #[test]
    fn pauses_are_kept_and_jitter_does_not_add_up() {
        assert_eq!(read([1e9, 1e9 + 0.5, 1e9 + 0.375, 1e9 + 0.625, 1e9 + 9.0]), [0.0, 0.5, 0.5, 0.625, 9.0]);
    }

    #[test]
    fn a_clock_that_starts_again_runs_on() {
        assert_eq!(read([5.0, 9.0, 0.0, 0.125, 1.0]), [0.0, 4.0, 4.0, 4.125, 5.0]);
    }
}
