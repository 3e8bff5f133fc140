//! The columns of a take. Naming, reading and writing all walk this one list, so they cannot disagree.

use std::fmt::{Arguments, Display};
use std::str::FromStr;

use glam::{Quat, Vec3};
use strum::VariantArray;

use super::{EXPRESSIONS, HAND_JOINTS, Hand, Tracker, TrackingFrame};
use crate::math::Rigid;

/// Meets each cell of a row in turn, and may change it. `None` is an empty cell.
pub trait Cells {
    fn cell<T: FromStr + Display>(&mut self, column: Arguments, value: &mut Option<T>);
}

/// Every column but `time`.
pub fn visit(frame: &mut TrackingFrame, cells: &mut impl Cells) {
    pose(cells, format_args!("head"), &mut frame.head);
    for (side, hand) in ["left", "right"].into_iter().zip(&mut frame.hands) {
        controller(cells, side, hand);
    }
    flag(cells, format_args!("recentre"), &mut frame.recentre);
    flag(cells, format_args!("calibrate"), &mut frame.calibrate);
    value(cells, format_args!("keys"), &mut frame.keys);
    pose(cells, format_args!("mouse"), &mut frame.mouse);
    frame.gaze = numbers(cells, format_args!("gaze"), ["x", "y", "z"], frame.gaze.map(Vec3::into)).map(Vec3::from);
    for (vowel, weight) in ["aa", "ih", "ou", "ee", "oh"].into_iter().zip(&mut frame.vowels) {
        value(cells, format_args!("mouth_{vowel}"), weight);
    }
    for (name, weight) in EXPRESSIONS.into_iter().zip(&mut frame.expressions) {
        cells.cell(format_args!("face_{name}"), weight);
    }
    for (tracker, place) in Tracker::VARIANTS.iter().zip(&mut frame.trackers) {
        pose(cells, format_args!("{tracker}"), place);
    }
    for (side, hand) in ["left", "right"].into_iter().zip(&mut frame.hands) {
        let mut joints: [_; HAND_JOINTS] = std::array::from_fn(|joint| hand.joints.map(|joints| joints[joint]));
        for (index, joint) in joints.iter_mut().enumerate() {
            pose(cells, format_args!("{side}_joint{index}"), joint);
        }
        hand.joints = joints.iter().all(Option::is_some).then(|| joints.map(Option::unwrap_or_default));
    }
}

fn controller(cells: &mut impl Cells, side: &str, hand: &mut Hand) {
    pose(cells, format_args!("{side}"), &mut hand.grip);
    value(cells, format_args!("{side}_trigger"), &mut hand.trigger);
    value(cells, format_args!("{side}_squeeze"), &mut hand.squeeze);
    value(cells, format_args!("{side}_stick_x"), &mut hand.stick.x);
    value(cells, format_args!("{side}_stick_y"), &mut hand.stick.y);
    flag(cells, format_args!("{side}_stick_click"), &mut hand.stick_click);
    flag(cells, format_args!("{side}_primary"), &mut hand.primary);
    flag(cells, format_args!("{side}_secondary"), &mut hand.secondary);
    flag(cells, format_args!("{side}_menu"), &mut hand.menu);
    let touches = hand.touches.map(|touches| touches.map(f32::from));
    let touches = numbers(cells, format_args!("{side}"), ["trigger_touch", "thumb_touch"], touches);
    hand.touches = touches.map(|touches| touches.map(|touch| touch >= 0.5));
    value(cells, format_args!("{side}_controller"), &mut hand.controller);
    pose(cells, format_args!("{side}_palm"), &mut hand.palm);
}

fn value<T: FromStr + Display + Copy + Default>(cells: &mut impl Cells, column: Arguments, value: &mut T) {
    let mut cell = Some(*value);
    cells.cell(column, &mut cell);
    *value = cell.unwrap_or_default();
}

fn flag(cells: &mut impl Cells, column: Arguments, flag: &mut bool) {
    let mut number = f32::from(*flag);
    value(cells, column, &mut number);
    *flag = number >= 0.5;
}

/// Numbers that mean something only together.
fn numbers<const N: usize>(
    cells: &mut impl Cells,
    prefix: Arguments,
    endings: [&str; N],
    values: Option<[f32; N]>,
) -> Option<[f32; N]> {
    let mut group: [_; N] = std::array::from_fn(|index| values.map(|values| values[index]));
    for (ending, cell) in endings.into_iter().zip(&mut group) {
        cells.cell(format_args!("{prefix}_{ending}"), cell);
    }
    group.iter().all(Option::is_some).then(|| group.map(Option::unwrap_or_default))
}

fn pose(cells: &mut impl Cells, device: Arguments, pose: &mut Option<Rigid>) {
    let values = pose.map(|Rigid { position: p, rotation: q }| [p.x, p.y, p.z, q.x, q.y, q.z, q.w]);
    let values = numbers(cells, device, ["x", "y", "z", "qx", "qy", "qz", "qw"], values);
    *pose = values.map(|values| Rigid::new(Vec3::from_slice(&values), Quat::from_slice(&values[3..])));
}

/// The names of the columns that [`visit`] meets, in its order.
pub fn names() -> Vec<String> {
    struct Names(Vec<String>);
    impl Cells for Names {
        fn cell<T>(&mut self, column: Arguments, _: &mut Option<T>) {
            self.0.push(column.to_string());
        }
    }
    let mut names = Names(Vec::new());
    visit(&mut TrackingFrame::default(), &mut names);
    names.0
}
