//! Checking a take's poses as a whole, for the mistakes of someone who converts tracking from another program.
//!
//! Each check asks whether a person could have held the take's typical pose. "Typical" means the median, because real
//! takes have junk rows. Lengths are in metres, in tracking space.

use anyhow::{Result, bail, ensure};
use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::math::Rigid;
use crate::tracking::{Tracker, TrackingFrame};

/// No more rows than this are kept, evenly spread over the take.
const MOST_SAMPLES: usize = 2048;
/// A typical distance from head to hands above this shows that the unit of length is wrong.
const LONGEST_REACH: f32 = 2.0;
/// A typical distance above this also shows a wrong unit, if the head is above [`HIGHEST_HEAD`] too.
const USUAL_REACH: f32 = 1.2;
/// No head is typically higher than this, even on stairs or a ladder.
const HIGHEST_HEAD: f32 = 4.5;
/// The heights of a head whose owner is on their feet.
const STANDING_HEAD: std::ops::Range<f32> = 0.9..2.3;
/// Only someone who lies face down keeps their eyes lower than this.
const LOWEST_HEAD: f32 = 0.11;
/// A device that is typically lower than this is under the floor by more than a runtime's error.
const UNDER_FLOOR: f32 = -0.25;
/// No tracker is typically further from the head than this.
const FURTHEST_TRACKER: f32 = 2.8;
/// No head moves further than this from one row to the next, even when tracking space is recentred.
const LONGEST_LEAP: f32 = 15.0;
/// A head that is tracked in a smaller share of the rows than this brings a warning.
const MIN_TRACKED_SHARE: f32 = 0.1;

/// The devices of one row whose head is tracked.
#[derive(Clone, Copy)]
struct PoseSample {
    head: Rigid,
    /// Midway between the hands, or at the only one that is tracked.
    hands: Option<Vec3>,
    /// How far one grip's +Y, which runs towards the wrist, points at the head, from -1 to 1. It is high on a hanging arm.
    grip_uprightness: Option<f32>,
    /// The distance from the head to the furthest body tracker.
    tracker_distance: Option<f32>,
}

/// Whether any row so far has had a pose for one hand or tracker.
#[derive(Default)]
struct DeviceRows {
    /// Some row's cells give a position other than zero.
    any_filled: bool,
    /// Some row's pose is also one that the simulation accepts.
    any_valid: bool,
}

impl DeviceRows {
    fn add(&mut self, raw: Option<Rigid>, sanitised: Option<Rigid>) {
        // Some recorders write zeros for a device that is off, which is no mistake.
        self.any_filled |= raw.is_some_and(|pose| pose.position != Vec3::ZERO);
        self.any_valid |= sanitised.is_some();
    }

    fn is_never_valid(&self) -> bool {
        self.any_filled && !self.any_valid
    }
}

/// A bounded number of poses, sampled evenly from all through a take.
#[derive(Default)]
pub struct PoseSamples {
    samples: Vec<PoseSample>,
    /// How many rows there were, and how many had a tracked head.
    rows: usize,
    tracked_rows: usize,
    /// The left hand's, then the right's.
    hand_rows: [DeviceRows; 2],
    tracker_rows: [DeviceRows; Tracker::COUNT],
    last_head: Option<Vec3>,
    /// The first line on which the head leaps impossibly far.
    leap_line: Option<usize>,
    /// How many times the samples have been thinned by half. One tracked row in every `1 << halvings` is kept.
    halvings: u32,
}

impl PoseSamples {
    /// Adds the row that starts on `line` of the file.
    pub fn add(&mut self, frame: &TrackingFrame, line: usize) {
        let raw_frame = frame;
        let frame = frame.sanitised();
        for (side, rows) in self.hand_rows.iter_mut().enumerate() {
            rows.add(raw_frame.hands[side].grip, frame.hands[side].grip);
        }
        for (index, rows) in self.tracker_rows.iter_mut().enumerate() {
            rows.add(raw_frame.trackers[index], frame.trackers[index]);
        }
        self.rows += 1;
        let Some(head) = frame.head else { return };
        if self.last_head.replace(head.position).is_some_and(|last| last.distance(head.position) > LONGEST_LEAP) {
            self.leap_line.get_or_insert(line);
        }
        if self.tracked_rows.is_multiple_of(1 << self.halvings) {
            let hands = match frame.hands.each_ref().map(|hand| hand.grip) {
                [Some(left), Some(right)] => Some(left.position.midpoint(right.position)),
                [left, right] => left.or(right).map(|grip| grip.position),
            };
            let grip = frame.hands[0].grip.or(frame.hands[1].grip);
            let grip_uprightness =
                grip.map(|grip| (grip.rotation * Vec3::Y).dot((head.position - grip.position).normalize_or_zero()));
            let tracker_distance = frame
                .trackers
                .iter()
                .flatten()
                .map(|tracker| tracker.position.distance(head.position))
                .reduce(f32::max);
            self.samples.push(PoseSample { head, hands, grip_uprightness, tracker_distance });
        }
        self.tracked_rows += 1;
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Refuses a wrong unit of length, up axis or order of the quaternion. Returns warnings for what is only suspect.
    pub fn check_conventions(&self) -> Result<Vec<String>> {
        self.check_unit()?;
        if let Some(distance) = self.median(|sample| sample.tracker_distance).filter(|&far| far > FURTHEST_TRACKER) {
            bail!(
                "a tracker is {distance:.1} from its head, so its unit or its origin differs; give every position in metres, from one origin"
            );
        }
        let mut warnings = Vec::from_iter(self.check_up_axis()?);
        warnings.extend(self.check_quaternion_order()?);
        for (side, rows) in ["left", "right"].into_iter().zip(&self.hand_rows) {
            if rows.is_never_valid() {
                warnings.push(format!(
                    "the {side} hand is never tracked, as {side}_qx to {side}_qw are not a unit quaternion"
                ));
            }
        }
        for (tracker, rows) in Tracker::VARIANTS.iter().zip(&self.tracker_rows) {
            if rows.is_never_valid() {
                warnings.push(format!(
                    "the tracker `{tracker}` is never tracked, as its rotation is not a unit quaternion"
                ));
            }
        }
        if let Some(line) = self.leap_line {
            warnings.push(format!("the head leaps by over {LONGEST_LEAP} m on line {line}; check that row's unit"));
        }
        if self.tracked_rows > 0 && (self.tracked_rows as f32) < MIN_TRACKED_SHARE * self.rows as f32 {
            warnings.push(format!("the head is tracked in only {} of its {} rows", self.tracked_rows, self.rows));
        }
        Ok(warnings)
    }

    /// Refuses a take that could only show an avatar that stands still.
    pub fn check_head_is_tracked(&self) -> Result<()> {
        ensure!(
            self.tracked_rows > 0,
            "the head is never tracked: in every row a `head_` cell is empty, or head_qx to head_qw are not a unit \
             quaternion; fill those columns"
        );
        ensure!(
            self.samples.iter().any(|sample| sample.head.position != Vec3::ZERO),
            "the head is never tracked: in every row it is exactly at the origin; fill head_x to head_z"
        );
        Ok(())
    }

    /// Refuses a take whose floor is far from y = 0, even with the scene's `floor_offset` added to every height.
    /// Returns a warning if the head is above a standing height, but low enough that the wearer may be on a platform.
    pub fn check_floor(&self, floor_offset: f32) -> Result<Option<String>> {
        let height = |percent| self.percentile(percent, |sample| Some(sample.head.position.y + floor_offset));
        let (Some(low), Some(typical), Some(high)) = (height(25), height(50), height(95)) else { return Ok(None) };
        let hands = self.median(|sample| Some(sample.hands?.y + floor_offset));
        let hands_are_sunk = typical < STANDING_HEAD.start && hands.is_some_and(|hands| hands < UNDER_FLOOR);
        let is_upright = self.median(|sample| Some((sample.head.rotation * Vec3::Y).y)).is_some_and(|up| up > 0.7);
        let is_sunk = (high < LOWEST_HEAD && is_upright && hands.is_none_or(|hands| hands < UNDER_FLOOR / 2.0))
            || low < UNDER_FLOOR
            || hands_are_sunk;
        ensure!(
            !is_sunk,
            "its head is at a height of {typical:.2} m, so its origin seems to be at the head and not on the floor; \
             give a scene whose `floor_offset` under [tracking] is the wearer's eye height, such as 1.6"
        );
        let too_high = format!(
            "its head is {typical:.1} m up, so it seems that its floor is not at y = 0; lower its heights, or give a \
             scene with a negative `floor_offset` under [tracking]"
        );
        ensure!(typical < HIGHEST_HEAD, too_high);
        Ok((typical > STANDING_HEAD.end).then_some(too_high))
    }

    fn check_unit(&self) -> Result<()> {
        let height = self.median(|sample| Some(sample.head.position.y)).unwrap_or(0.0);
        let reach = self.median(|sample| Some(sample.hands?.distance(sample.head.position)));
        // A wrong unit scales the reach, whereas a misplaced floor does not. Without hands, only the head's height is
        // left to go by.
        let (evidence, size) = match reach {
            Some(reach) if reach > LONGEST_REACH || reach > USUAL_REACH && height > HIGHEST_HEAD => {
                (format!("its hands are {reach:.1} from its head"), height.abs().max(2.0 * reach))
            }
            None if height > HIGHEST_HEAD => (format!("its head is {height:.1} up"), height),
            _ => return Ok(()),
        };
        // `size` is about one person's height, in the take's unit.
        let unit = match size {
            ..10.0 => "feet",
            ..30.0 => "decimetres",
            ..90.0 => "inches",
            ..500.0 => "centimetres",
            _ => "millimetres",
        };
        bail!("{evidence}, so its lengths seem to be in {unit}; convert every position to metres")
    }

    /// Looks for an axis other than +Y along which the head is at a standing height and the hands hang below it.
    /// Finding one is an error if the head is also at or below the floor along Y, and otherwise gives a warning.
    fn check_up_axis(&self) -> Result<Option<String>> {
        /// Hands that are this far below the head show which way is up.
        const HANGING: f32 = 0.3;
        let height = |up: Vec3, percent| self.percentile(percent, |sample| Some(sample.head.position.dot(up)));
        let hand_drop = |up: Vec3| self.median(|sample| Some((sample.head.position - sample.hands?).dot(up)));
        let stands = |up: Vec3| height(up, 50).is_some_and(|height| STANDING_HEAD.contains(&height));
        let y_is_plainly_up = match hand_drop(Vec3::Y) {
            Some(drop) => drop > HANGING / 2.0,
            None => stands(Vec3::Y),
        };
        if y_is_plainly_up {
            return Ok(None);
        }
        let axes = [("Z", Vec3::Z), ("-Y", Vec3::NEG_Y), ("X", Vec3::X), ("-Z", Vec3::NEG_Z), ("-X", Vec3::NEG_X)];
        let could_be_up = |up: Vec3| stands(up) && hand_drop(up).is_none_or(|drop| drop > HANGING);
        let Some((name, _)) = axes.into_iter().find(|&(_, up)| could_be_up(up)) else { return Ok(None) };
        let advice = format!("{name} seems to be up in it; convert its positions and rotations to Y up");
        if height(Vec3::Y, 25).is_some_and(|low| low < LOWEST_HEAD) {
            bail!(advice);
        }
        // This is only a warning, as someone who lies down or reaches out, away from the origin, gives the same poses.
        Ok(Some(format!("unless the wearer is lying down or reaching out, {advice}")))
    }

    /// Whatever is upright reads as upside down when its quaternion is written as w, x, y, z, whichever way it faces.
    fn check_quaternion_order(&self) -> Result<Option<String>> {
        let is_upside_down = self.median(|sample| Some((sample.head.rotation * Vec3::Y).y)).is_some_and(|up| up < -0.5);
        // Someone who really is upside down has their head near the floor.
        let is_high = self.median(|sample| Some(sample.head.position.y)).is_some_and(|y| y > STANDING_HEAD.start);
        if !(is_upside_down && is_high) {
            return Ok(None);
        }
        // Hands that are the right way up show that the order is right, and that the head alone was badly tracked.
        let hands_are_upright = self.median(|sample| sample.grip_uprightness).is_some_and(|up| up > 0.3);
        ensure!(
            hands_are_upright,
            "its head is upside down, so each quaternion seems to be in the order w, x, y, z; put them in the order \
             x, y, z, w, or name their columns in the order that they have"
        );
        Ok(Some("its head is upside down; check that head_qx to head_qw are in the order x, y, z, w".into()))
    }

    fn median(&self, measure: impl Fn(&PoseSample) -> Option<f32>) -> Option<f32> {
        self.percentile(50, measure)
    }

    /// The value that `percent` of the samples are below, among those that have one.
    fn percentile(&self, percent: usize, measure: impl Fn(&PoseSample) -> Option<f32>) -> Option<f32> {
        let mut values: Vec<f32> = self.samples.iter().filter_map(measure).collect();
        values.sort_unstable_by(f32::total_cmp);
        values.get(values.len() * percent / 100).copied()
    }
}
