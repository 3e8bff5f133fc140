//! When each row of a take is due.

/// A smaller step backwards, in seconds, is jitter in the timestamps.
const JITTER: f64 = 0.25;

/// Turns a take's own times into seconds from its first row, which never run backwards.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// The take's time at 0 seconds, and what that was before the take's clock last started again.
    origins: Option<[f64; 2]>,
    seconds: f64,
}

impl Clock {
    /// The seconds of the next row, whose time is `time`.
    pub fn read(&mut self, time: f64) -> f64 {
        let [origin, former] = *self.origins.get_or_insert([time; 2]);
        let step = |origin: f64| time - origin - self.seconds;
        let origins = match step(origin) {
            // The step backwards was a stray row's, so the step forwards is no pause.
            own if own.abs() > JITTER && step(former).abs() <= JITTER => [former; 2],
            own if own < -JITTER => [time - self.seconds, origin],
            _ => [origin, former],
        };
        (self.origins, self.seconds) = (Some(origins), self.seconds.max(time - origins[0]));
        self.seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<const N: usize>(times: [f64; N]) -> [f64; N] {
        let mut clock = Clock::default();
        times.map(|time| clock.read(time))
    }

    #[test]
    fn pauses_are_kept_and_jitter_does_not_add_up() {
        assert_eq!(read([1e9, 1e9 + 0.5, 1e9 + 0.375, 1e9 + 0.625, 1e9 + 9.0]), [0.0, 0.5, 0.5, 0.625, 9.0]);
    }

    #[test]
    fn a_clock_that_starts_again_runs_on_and_a_stray_row_costs_nothing() {
        assert_eq!(read([5.0, 9.0, 0.0, 0.125, 1.0]), [0.0, 4.0, 4.0, 4.125, 5.0]);
        assert_eq!(read([5.0, 9.0, 0.0, 9.125, 10.0]), [0.0, 4.0, 4.0, 4.125, 5.0]);
    }
}
