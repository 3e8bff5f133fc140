//! Makes a steady clock of the display times that a runtime predicts, which are sometimes negative or out of order.

use openxr as xr;

#[derive(Debug, Default)]
pub struct DisplayClock {
    /// The first and the latest display time, in nanoseconds on the runtime's clock. Both are 0 until one is valid.
    first: i64,
    latest: i64,
}

impl DisplayClock {
    /// Returns the time at which a frame is displayed, and that time in seconds from the first frame. A `predicted`
    /// time that is not positive is replaced by one that is a `period` later than the last.
    pub fn advance(&mut self, predicted: xr::Time, period: xr::Duration) -> (xr::Time, f64) {
        let predicted = predicted.as_nanos();
        if self.first == 0 {
            if predicted <= 0 {
                // Any positive time lets the frame be ended.
                return (xr::Time::from_nanos(1), 0.0);
            }
            self.first = predicted;
        }
        self.latest = if predicted > 0 {
            // The clock all but stands still until a runtime that has stepped back catches up.
            predicted.max(self.latest + 1)
        } else {
            self.latest + period.as_nanos().max(1)
        };
        (xr::Time::from_nanos(self.latest), (self.latest - self.first) as f64 / 1e9)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_positive_and_never_runs_backwards() {
        let mut clock = DisplayClock::default();
        let period = xr::Duration::from_nanos(10);
        let times = [-5, 100, 101, 111, -7, 131, 125, 141]
            .map(|time| clock.advance(xr::Time::from_nanos(time), period).0.as_nanos());
        assert_eq!(times, [1, 100, 101, 111, 121, 131, 132, 141]);
    }
}
