//! The columns of a take. Naming, reading and writing all go through [`visit`], so they cannot disagree.
//!
//! Each helper copies a field of the frame into cells, visits them, and copies them back. That fills the field when the
//! visitor is a reader, and leaves it as it was when the visitor is a writer.

use std::fmt::{self, Arguments, Display};
use std::str::FromStr;

use glam::{Quat, Vec3};
use strum::VariantArray;

use crate::math::Rigid;
use crate::tracking::{EXPRESSIONS, FaceShape, HAND_JOINTS, Hand, TouchSensors, Tracker, TrackingFrame};

const SIDES: [&str; 2] = ["left", "right"];
/// The endings of the seven columns of a pose.
pub const POSE_ENDINGS: [&str; 7] = ["x", "y", "z", "qx", "qy", "qz", "qw"];

/// Visits each cell of a row in turn. A writer reads `value` and a reader sets it; `None` is an empty cell.
pub trait CellVisitor {
    fn cell<T: FromStr + Display>(&mut self, column: Arguments, value: &mut Option<T>);
}

/// Visits every column but `time`, in the order in which a take is written.
pub fn visit(frame: &mut TrackingFrame, cells: &mut impl CellVisitor) {
    pose(cells, format_args!("head"), &mut frame.head);
    for (side, hand) in SIDES.into_iter().zip(&mut frame.hands) {
        controller(cells, side, hand);
    }
    flag(cells, format_args!("recentre"), &mut frame.recentre);
    flag(cells, format_args!("calibrate"), &mut frame.calibrate);
    let mut worn = frame.worn.map(ButtonCell::from);
    cells.cell(format_args!("worn"), &mut worn);
    frame.worn = worn.map(ButtonCell::is_down);
    value(cells, format_args!("keys"), &mut frame.keys);
    pose(cells, format_args!("mouse"), &mut frame.mouse);
    frame.gaze = group(cells, format_args!("gaze"), ["x", "y", "z"], frame.gaze.map(Vec3::into)).map(Vec3::from_array);
    for (vowel, weight) in ["aa", "ih", "ou", "ee", "oh"].into_iter().zip(&mut frame.vowels) {
        value(cells, format_args!("mouth_{vowel}"), weight);
    }
    for (name, weight) in EXPRESSIONS.into_iter().zip(&mut frame.expressions) {
        cells.cell(format_args!("face_{name}"), weight);
    }
    for &shape in FaceShape::VARIANTS {
        cells.cell(format_args!("face_{shape}"), &mut frame.face[shape]);
    }
    cells.cell(format_args!("chosen"), &mut frame.chosen);
    for (tracker, place) in Tracker::VARIANTS.iter().zip(&mut frame.trackers) {
        pose(cells, format_args!("{tracker}"), place);
    }
    for (side, hand) in SIDES.into_iter().zip(&mut frame.hands) {
        let mut joints: [_; HAND_JOINTS] = std::array::from_fn(|joint| hand.joints.map(|joints| joints[joint]));
        for (index, joint) in joints.iter_mut().enumerate() {
            pose(cells, format_args!("{side}_joint{index}"), joint);
        }
        hand.joints = all_or_none(joints);
    }
}

/// The names of the columns that [`visit`] visits, in its order.
pub fn names() -> Vec<String> {
    struct ColumnNames {
        names: Vec<String>,
    }
    impl CellVisitor for ColumnNames {
        fn cell<T>(&mut self, column: Arguments, _: &mut Option<T>) {
            self.names.push(column.to_string());
        }
    }
    let mut visitor = ColumnNames { names: Vec::new() };
    visit(&mut TrackingFrame::default(), &mut visitor);
    visitor.names
}

fn controller(cells: &mut impl CellVisitor, side: &str, hand: &mut Hand) {
    pose(cells, format_args!("{side}"), &mut hand.grip);
    analogue(cells, format_args!("{side}_trigger"), &mut hand.trigger);
    analogue(cells, format_args!("{side}_squeeze"), &mut hand.squeeze);
    value(cells, format_args!("{side}_stick_x"), &mut hand.stick.x);
    value(cells, format_args!("{side}_stick_y"), &mut hand.stick.y);
    flag(cells, format_args!("{side}_stick_click"), &mut hand.stick_click);
    flag(cells, format_args!("{side}_primary"), &mut hand.primary);
    flag(cells, format_args!("{side}_secondary"), &mut hand.secondary);
    flag(cells, format_args!("{side}_menu"), &mut hand.menu);
    let touches = hand.touches.map(|touches| [touches.trigger, touches.thumb].map(ButtonCell::from));
    let touches = group(cells, format_args!("{side}"), ["trigger_touch", "thumb_touch"], touches);
    hand.touches = touches.map(|[trigger, thumb]| TouchSensors { trigger: trigger.is_down(), thumb: thumb.is_down() });
    value(cells, format_args!("{side}_controller"), &mut hand.controller);
    pose(cells, format_args!("{side}_palm"), &mut hand.palm);
}

/// Visits a column whose empty cell means the type's default.
fn value<T: FromStr + Display + Copy + Default>(cells: &mut impl CellVisitor, column: Arguments, value: &mut T) {
    let mut cell = Some(*value);
    cells.cell(column, &mut cell);
    *value = cell.unwrap_or_default();
}

/// Visits a button that reports how far it is pressed.
fn analogue(cells: &mut impl CellVisitor, column: Arguments, amount: &mut f32) {
    let mut button = ButtonCell { amount: *amount };
    value(cells, column, &mut button);
    *amount = button.amount;
}

/// Visits a button or command that is either on or off.
fn flag(cells: &mut impl CellVisitor, column: Arguments, flag: &mut bool) {
    let mut button = ButtonCell::from(*flag);
    value(cells, column, &mut button);
    *flag = button.is_down();
}

/// Visits columns that mean something only together, and returns their values, or `None` if any cell is empty.
fn group<T: FromStr + Display + Copy + Default, const N: usize>(
    cells: &mut impl CellVisitor,
    prefix: Arguments,
    endings: [&str; N],
    values: Option<[T; N]>,
) -> Option<[T; N]> {
    let mut group: [_; N] = std::array::from_fn(|index| values.map(|values| values[index]));
    for (ending, cell) in endings.into_iter().zip(&mut group) {
        cells.cell(format_args!("{prefix}_{ending}"), cell);
    }
    all_or_none(group)
}

fn pose(cells: &mut impl CellVisitor, device: Arguments, pose: &mut Option<Rigid>) {
    let values = pose.map(|Rigid { position: p, rotation: q }| [p.x, p.y, p.z, q.x, q.y, q.z, q.w]);
    let values = group(cells, device, POSE_ENDINGS, values);
    *pose = values.map(|values| Rigid::new(Vec3::from_slice(&values[..3]), Quat::from_slice(&values[3..])));
}

fn all_or_none<T: Default, const N: usize>(parts: [Option<T>; N]) -> Option<[T; N]> {
    parts.iter().all(Option::is_some).then(|| parts.map(Option::unwrap_or_default))
}

/// A button's cell. It is written as a number, and also read from the `TRUE` and `FALSE` that spreadsheets write.
#[derive(Clone, Copy, Default)]
struct ButtonCell {
    /// How far the button is pressed, from 0 to 1.
    amount: f32,
}

impl ButtonCell {
    fn is_down(self) -> bool {
        self.amount >= 0.5
    }
}

impl From<bool> for ButtonCell {
    fn from(down: bool) -> Self {
        Self { amount: down.into() }
    }
}

impl FromStr for ButtonCell {
    type Err = std::str::ParseBoolError;

    fn from_str(cell: &str) -> Result<Self, Self::Err> {
        match cell.parse() {
            Ok(amount) => Ok(Self { amount }),
            Err(_) => cell.to_lowercase().parse::<bool>().map(Self::from),
        }
    }
}

impl Display for ButtonCell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.amount.fmt(out)
    }
}
