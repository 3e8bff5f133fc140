//! Makes a steady clock of the display times that a runtime predicts, which are sometimes negative or out of order.

use openxr as xr;

#[derive(Debug, Default)]
pub struct DisplayClock {
    /// The first and the latest display time, in nanoseconds on the runtime's clock.
    span: Option<(i64, i64)>,
}

impl DisplayClock {
    /// Returns the time at which a frame is displayed, and that time in seconds from the first frame. A `predicted`
    /// time that is not positive is replaced by one that is a `period` later than the last.
    pub fn advance(&mut self, predicted: xr::Time, period: xr::Duration) -> (xr::Time, f64) {
        let predicted = predicted.as_nanos();
        let (first, latest) = match self.span {
            Some((first, latest)) if predicted > latest => (first, predicted),
            // The clock all but stands still until a runtime that has stepped back catches up.
            Some((first, latest)) if predicted > 0 => (first, latest + 1),
            Some((first, latest)) => (first, latest + period.as_nanos().max(1)),
            None if predicted > 0 => (predicted, predicted),
            // No valid time is known yet. Any positive one lets the frame be ended.
            None => return (xr::Time::from_nanos(1), 0.0),
        };
        self.span = Some((first, latest));
        (xr::Time::from_nanos(latest), (latest - first) as f64 / 1e9)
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
