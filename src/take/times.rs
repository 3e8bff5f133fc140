//! Checking the `time` column as a whole: its unit, and stray times that would stretch the take.
//!
//! A step is the difference between the times of two consecutive rows, and the usual step is the median one. A stray is
//! a time that does not fit its neighbours, such as a 0 in the middle of a take.

use anyhow::{Result, ensure};

use super::clock::JITTER_SECONDS;

/// A shorter take is never refused for its usual step, since it may be a few keyframes and not a device's output.
const LEAST_ROWS_TO_REFUSE: usize = 30;
/// A usual step of at least this suggests milliseconds, in which a device at up to 500 Hz has such a step.
const TOO_LONG_STEP: f64 = 2.0;
/// A usual step below this would be over 1,250 rows a second. It suggests minutes, from a device at over 20 Hz.
const TOO_SHORT_STEP: f64 = 0.0008;
/// Stray times are looked for among this many rows at either end of a take.
const END_ROWS: usize = 11;
/// A row at the end of a take is a stray if it is more than this many seconds from the median time at that end.
const STRAY_END_SECONDS: f64 = 10.0;
/// After a [`Leap`] away, this many of the following leaps are tried as the one that comes back.
const LEAPS_TO_COME_BACK: usize = 5;

/// The median step forwards between rows, or `None` if there are too few steps to have a usual one.
fn usual_step(times: &[f64]) -> Option<f64> {
    let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0).collect();
    steps.sort_unstable_by(f64::total_cmp);
    (steps.len() >= 2).then(|| steps[(steps.len() - 1) / 2])
}

/// Refuses times that are not in seconds. Where the take is too short to be sure, it returns a warning.
pub fn check_unit(times: &[f64]) -> Result<Option<String>> {
    ensure!(times.is_empty() || times.iter().any(|time| !time.is_nan()), "no row has a `time`; correct that column");
    let is_long_enough = times.len() >= LEAST_ROWS_TO_REFUSE;
    let Some(step) = usual_step(times) else {
        ensure!(
            !is_long_enough,
            "its `time` does not rise from row to row; put the rows in order, with times in seconds"
        );
        return Ok(None);
    };
    let doubt = if step >= 1000.0 * TOO_LONG_STEP {
        format!("its rows are {step:.0} apart, so `time` seems to be in microseconds or less; convert it to seconds")
    } else if step >= TOO_LONG_STEP {
        format!("its rows are {step:.1} apart, so `time` seems to be in milliseconds, not seconds; divide it by 1,000")
    } else if step < TOO_SHORT_STEP {
        format!("its rows are {step:.1e} apart, so `time` seems to be in minutes, hours or days; convert it to seconds")
    } else if step == 1.0 && is_long_enough {
        "its rows are exactly 1 apart, so `time` seems to count frames; divide it by the frame rate".to_owned()
    } else {
        return Ok(None);
    };
    ensure!(!is_long_enough, doubt);
    Ok(Some(doubt))
}

/// Replaces each stray or missing (NaN) time by the one that its neighbours imply. Returns the indices of those rows.
pub fn correct_strays(times: &mut [f64]) -> Vec<usize> {
    let step = usual_step(times).unwrap_or(0.0);
    // Sparse keyframes can rightly be far apart, so only a densely sampled take has its ends checked.
    if step < JITTER_SECONDS && times.len() >= END_ROWS {
        erase_stray_ends(times);
    }
    erase_stray_middles(times, step);
    let strays = (0..times.len()).filter(|&row| times[row].is_nan()).collect();
    fill_gaps(times, step);
    strays
}

/// Sets to NaN the times of the first or last few rows, where they are far from their neighbours.
fn erase_stray_ends(times: &mut [f64]) {
    // Each end is judged against the median of the rows there, most of which are sound.
    let median = |times: &[f64]| {
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    };
    let is_stray = |time: f64, median: f64| time.is_nan() || (time - median).abs() > STRAY_END_SECONDS;
    let early = median(&times[..END_ROWS]);
    for time in times.iter_mut().take_while(|time| is_stray(**time, early)) {
        *time = f64::NAN;
    }
    let late = median(&times[times.len() - END_ROWS..]);
    for time in times.iter_mut().rev().take_while(|time| is_stray(**time, late)) {
        *time = f64::NAN;
    }
}

/// Sets to NaN each run of times that leaps away, in either direction, and then leaps back to carry on as before.
/// Pauses and clocks that start again are left alone, because neither is followed by a leap back.
fn erase_stray_middles(times: &mut [f64], usual_step: f64) {
    let timed_rows: Vec<usize> = (0..times.len()).filter(|&row| !times[row].is_nan()).collect();
    let leaps: Vec<Leap> = (timed_rows.windows(2))
        .map(|pair| Leap { from_row: pair[0], to_row: pair[1] })
        .filter(|leap| (times[leap.to_row] - times[leap.from_row]).abs() > JITTER_SECONDS)
        .collect();
    // In the times 1.0, 1.1, 0, 0, 1.4, the leap to the first 0 is away, and the leap to 1.4 comes back.
    let mut away_index = 0;
    while let Some(away) = leaps.get(away_index) {
        let comes_back = |&index: &usize| is_stray_run(&times[away.from_row..=leaps[index].to_row], usual_step);
        match (away_index + 1..leaps.len()).take(LEAPS_TO_COME_BACK).find(comes_back) {
            Some(back_index) => {
                times[away.to_row..leaps[back_index].to_row].fill(f64::NAN);
                away_index = back_index + 1;
            }
            None => away_index += 1,
        }
    }
}

/// A step of more than [`JITTER_SECONDS`], in either direction, between two rows that have times.
struct Leap {
    from_row: usize,
    to_row: usize,
}

/// Whether all of `times` but the first and the last are strays: the last carries on from the first at about the usual
/// pace, and none of the others lies between the two.
fn is_stray_run(times: &[f64], usual_step: f64) -> bool {
    let [before, run @ .., after] = times else { return false };
    let expected = (run.len() + 1) as f64 * usual_step;
    let carries_on = (0.5 * expected - JITTER_SECONDS..=2.0 * expected + JITTER_SECONDS).contains(&(after - before));
    let between = before - JITTER_SECONDS..=before.max(*after) + JITTER_SECONDS;
    carries_on && !run.iter().any(|time| between.contains(time))
}

/// Replaces each run of NaN by linear interpolation, or at either end of the take by extrapolating with `usual_step`.
fn fill_gaps(times: &mut [f64], usual_step: f64) {
    let mut start = 0;
    while start < times.len() {
        let end = (start..times.len()).find(|&row| !times[row].is_nan()).unwrap_or(times.len());
        let before = start.checked_sub(1).map(|row| times[row]);
        let after = times.get(end).copied();
        for (row, time) in times.iter_mut().enumerate().take(end).skip(start) {
            let steps_from_before = (row - start + 1) as f64;
            let steps_to_after = (end - row) as f64;
            *time = match (before, after) {
                (Some(before), Some(after)) => {
                    before + (after - before) * steps_from_before / (steps_from_before + steps_to_after)
                }
                (Some(before), None) => before + usual_step * steps_from_before,
                (None, Some(after)) => after - usual_step * steps_to_after,
                (None, None) => 0.0,
            };
        }
        start = end + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steady() -> Vec<f64> {
        (0..40).map(|row| 100.0 + f64::from(row) / 32.0).collect()
    }

    #[test]
    fn a_stray_time_anywhere_and_in_either_direction_gets_the_one_it_should_have() {
        for rows in [0..1, 1..2, 20..21, 20..23, 12..26, 38..39, 39..40, 0..3] {
            for stray in [0.0, -5e3, 1e3, 1e9, f64::NAN] {
                let mut times = steady();
                times[rows.clone()].fill(stray);
                assert_eq!(correct_strays(&mut times), rows.clone().collect::<Vec<_>>(), "{stray}");
                assert_eq!(times, steady(), "{stray} in {rows:?}");
            }
        }
    }

    #[test]
    fn pauses_restarts_jitter_and_keyframes_are_not_strays() {
        let shifted_from_row_20 = |by: f64| {
            let mut times = steady();
            for time in &mut times[20..] {
                *time += by;
            }
            times
        };
        let keyframes = vec![0.0, 1.0, 60.0];
        for mut times in [60.0, 0.5, -0.1, -0.3, -100.0].map(shifted_from_row_20).into_iter().chain([keyframes]) {
            assert!(correct_strays(&mut times).is_empty(), "{times:?}");
        }
    }

    #[test]
    fn each_wrong_unit_is_named() {
        for (factor, unit) in [(1e3, "milliseconds"), (1e6, "microseconds"), (1.0 / 60.0, "minutes")] {
            let times: Vec<f64> = steady().iter().map(|time| time * factor).collect();
            assert!(check_unit(&times).unwrap_err().to_string().contains(unit));
        }
        let numbered: Vec<f64> = (0..60).filter(|&row| row != 9).map(f64::from).collect();
        assert!(check_unit(&numbered).unwrap_err().to_string().contains("frames"));
        assert!(check_unit(&[0.0; 40]).unwrap_err().to_string().contains("does not rise"));
        assert!(check_unit(&[0.0, 33.3, 66.7]).unwrap().unwrap().contains("milliseconds"));
        assert_eq!((check_unit(&steady()).unwrap(), check_unit(&[0.0, 60.0]).unwrap()), (None, None));
    }
}
