//! Checking the `time` column as a whole: its unit, and stray times that would stretch the take.

use anyhow::{Result, bail, ensure};

use super::clock::JITTER_SECONDS;

/// With fewer steps than this there is no telling a wrong unit from a few keyframes.
const LEAST_STEPS: usize = 8;
/// A usual step this long is that of a device at up to 500 Hz, in milliseconds.
const TOO_LONG_STEP: f64 = 2.0;
/// A usual step this short would be 1,250 rows a second. In minutes it is that of a device at over 20 Hz.
const TOO_SHORT_STEP: f64 = 0.0008;
/// So many rows in a row, each exactly 1 after the last, are numbered and not timed.
const LEAST_NUMBERED_ROWS: usize = 100;
/// No more rows in a row than this are taken for strays. A longer run is a pause or a clock that started again.
const LONGEST_STRAY_RUN: usize = 5;
/// A few rows at either end of a take are strays if they are this many seconds from the rest.
const STRAY_END_SECONDS: f64 = 10.0;

/// The median step forwards between rows, or `None` if there are too few to tell.
fn usual_step(times: &[f64]) -> Option<f64> {
    let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0).collect();
    steps.sort_unstable_by(f64::total_cmp);
    (steps.len() >= LEAST_STEPS).then(|| steps[steps.len() / 2])
}

/// Refuses times that are not in seconds.
pub fn check_unit(times: &[f64]) -> Result<()> {
    ensure!(times.is_empty() || times.iter().any(|time| !time.is_nan()), "no row has a `time`; correct that column");
    let Some(step) = usual_step(times) else { return Ok(()) };
    if step >= TOO_LONG_STEP {
        let (unit, divisor) = match step {
            ..2e3 => ("milliseconds", "1,000"),
            ..2e6 => ("microseconds", "1,000,000"),
            _ => ("nanoseconds", "1,000,000,000"),
        };
        bail!("its rows are {step:.1} apart, so `time` seems to be in {unit}, not seconds; divide it by {divisor}");
    }
    ensure!(
        step > TOO_SHORT_STEP,
        "its rows are {step:.1e} apart, so `time` seems to be in minutes, hours or days; convert it to seconds"
    );
    let is_numbered = times.len() >= LEAST_NUMBERED_ROWS && times.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    ensure!(!is_numbered, "its `time` seems to count frames, not seconds; divide it by the frame rate");
    Ok(())
}

/// Gives each stray or missing (NaN) time the one that its neighbours imply. Returns the indices of those rows.
pub fn correct_strays(times: &mut [f64]) -> Vec<usize> {
    let step = usual_step(times);
    if step.is_some_and(|step| step < JITTER_SECONDS) && times.len() > 4 * LONGEST_STRAY_RUN {
        erase_stray_ends(times);
    }
    erase_stray_middles(times, step.unwrap_or(0.0));
    let strays = (0..times.len()).filter(|&row| times[row].is_nan()).collect();
    fill_gaps(times, step.unwrap_or(0.0));
    strays
}

/// Sets to NaN the times of the first or last few rows, where they are far from all the others.
fn erase_stray_ends(times: &mut [f64]) {
    let is_far = |time: f64, neighbour: f64| (time - neighbour).abs() > STRAY_END_SECONDS;
    // The reference is the median of the rows at that end, most of which are sound.
    let median = |times: &[f64]| {
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    };
    let sample = 2 * LONGEST_STRAY_RUN + 1;
    let early = median(&times[..sample]);
    for time in times.iter_mut().take_while(|time| time.is_nan() || is_far(**time, early)) {
        *time = f64::NAN;
    }
    let late = median(&times[times.len() - sample..]);
    for time in times.iter_mut().rev().take_while(|time| time.is_nan() || is_far(**time, late)) {
        *time = f64::NAN;
    }
}

/// Sets to NaN each time that leaps away, in either direction, where a row soon after it carries on from before the leap.
fn erase_stray_middles(times: &mut [f64], usual_step: f64) {
    let Some(mut last_sound) = times.iter().position(|time| !time.is_nan()) else { return };
    for row in last_sound + 1..times.len() {
        let before = times[last_sound];
        let shows_a_stray = |later: usize| {
            let longest_wait = (later - last_sound) as f64 * JITTER_SECONDS.max(2.0 * usual_step);
            let carries_on = (before - JITTER_SECONDS..=before + longest_wait).contains(&times[later]);
            // A clock that has started again and is catching up is not carrying on.
            let leaps_back = times[row] < before - JITTER_SECONDS && times[later] >= before;
            let leaps_ahead = times[row] > before.max(times[later]) + JITTER_SECONDS;
            carries_on && (leaps_back || leaps_ahead)
        };
        let mut following = (row + 1..times.len()).take(LONGEST_STRAY_RUN);
        if times[row].is_nan() || following.any(shows_a_stray) {
            times[row] = f64::NAN;
        } else {
            last_sound = row;
        }
    }
}

/// Replaces each run of NaN: evenly between its neighbours, or at either end of the take by `usual_step`.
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
        for rows in [0..1, 1..2, 20..21, 20..23, 38..39, 39..40, 0..3] {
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
            times[20..].iter_mut().for_each(|time| *time += by);
            times
        };
        let keyframes = vec![0.0, 1.0, 60.0];
        for mut times in [60.0, 0.5, -0.1, -0.3, -100.0].map(shifted_from_row_20).into_iter().chain([keyframes]) {
            assert!(correct_strays(&mut times).is_empty(), "{times:?}");
        }
    }

    #[test]
    fn each_wrong_unit_is_named() {
        for (factor, unit) in
            [(1e3, "milliseconds"), (1e6, "microseconds"), (1e9, "nanoseconds"), (1.0 / 60.0, "minutes")]
        {
            let times: Vec<f64> = steady().iter().map(|time| time * factor).collect();
            assert!(check_unit(&times).unwrap_err().to_string().contains(unit));
        }
        let numbered: Vec<f64> = (0..200).map(f64::from).collect();
        assert!(check_unit(&numbered).unwrap_err().to_string().contains("frames"));
        assert!(check_unit(&steady()).is_ok() && check_unit(&[0.0, 60.0]).is_ok());
    }
}
