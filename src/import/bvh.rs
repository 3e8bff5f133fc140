//! The importer for BVH (Biovision hierarchy) motion capture.
//!
//! A BVH file is text in two sections. `HIERARCHY` nests the joints in braces, each with an `OFFSET` from its parent
//! and a list of `CHANNELS`. `MOTION` then has a row of numbers for each frame, with one column for each channel.

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec3};

use super::{Animation, Channel, Interpolation, Model, Node, Property, Skeleton, Transform};
use crate::io::limits;

/// The memory of one node in one frame: a time and 3 floats of translation, and a time and 4 floats of rotation.
const KEY_BYTES: usize = 9 * size_of::<f32>();

/// What one column of the motion table sets. BVH calls this a channel.
#[derive(Clone, Copy)]
enum MotionColumn {
    /// One component of the joint's translation: 0 for X, 1 for Y and 2 for Z.
    Position { axis: usize },
    /// An angle in degrees about this axis of the joint.
    Rotation { axis: Vec3 },
}

/// The contents of the `HIERARCHY` section.
#[derive(Default)]
struct BvhHierarchy {
    nodes: Vec<Node>,
    /// Each node's columns, in the order that they have in a row of the motion table.
    columns: Vec<Vec<MotionColumn>>,
}

/// One node's values in every frame, laid out as [`Channel::values`].
#[derive(Clone, Default)]
struct NodeMotion {
    translations: Vec<f32>,
    rotations: Vec<f32>,
}

/// Reads a BVH file as a skeleton with one animation. Lengths stay in the file's own unit.
pub fn parse(text: &str) -> Result<Model> {
    let mut tokens = BvhTokens::new(text);
    let BvhHierarchy { nodes, columns } = read_hierarchy(&mut tokens)?;
    let skeleton = Skeleton::new(nodes)?;
    let channels = read_motion(&mut tokens, skeleton.nodes(), &columns)?;
    let animations = vec![Animation { name: "motion".into(), channels }];
    Ok(Model { skeleton, animations, is_motion_capture: true, ..Model::default() })
}

/// Reads up to and including the word `MOTION`.
fn read_hierarchy(tokens: &mut BvhTokens) -> Result<BvhHierarchy> {
    let mut hierarchy = BvhHierarchy::default();
    // The nodes whose closing brace has not come yet, outermost first.
    let mut open_nodes: Vec<usize> = Vec::new();
    loop {
        let BvhToken { line, word } = tokens.next()?;
        match (word.to_ascii_uppercase().as_str(), open_nodes.last().copied()) {
            ("HIERARCHY", None) => {}
            ("MOTION", None) => return Ok(hierarchy),
            (keyword @ ("ROOT" | "JOINT" | "END"), parent) => {
                let mut name = tokens.name();
                // The tip of every chain is written as "End Site", so it is named after its parent instead.
                if keyword == "END"
                    && let Some(parent) = parent
                {
                    name = format!("{}_end", hierarchy.nodes[parent].name);
                }
                limits::NAME.check(name.len())?;
                limits::ITEMS.check(hierarchy.nodes.len() + 1)?;
                open_nodes.push(hierarchy.nodes.len());
                hierarchy.nodes.push(Node::new(name, parent, Transform::default()));
                hierarchy.columns.push(Vec::new());
            }
            ("OFFSET", Some(node)) => {
                hierarchy.nodes[node].rest.translation =
                    Vec3::new(tokens.number()?, tokens.number()?, tokens.number()?);
            }
            ("CHANNELS", Some(node)) => {
                let count = tokens.number()? as usize;
                for _ in 0..count {
                    hierarchy.columns[node].push(parse_column(tokens.next()?)?);
                    ensure!(hierarchy.columns[node].len() <= 6, "line {line}: a joint has at most six channels");
                }
            }
            ("}", Some(_)) => {
                open_nodes.pop();
            }
            _ => bail!("line {line}: \"{word}\" does not belong here in a BVH file"),
        }
    }
}

/// Reads a channel's name, such as `Xposition` or `Zrotation`.
fn parse_column(BvhToken { line, word }: BvhToken) -> Result<MotionColumn> {
    let lower = word.to_ascii_lowercase();
    let axis = lower.chars().next().and_then(|letter| "xyz".find(letter));
    match (axis, lower.get(1..)) {
        (Some(axis), Some("position")) => Ok(MotionColumn::Position { axis }),
        (Some(axis), Some("rotation")) => Ok(MotionColumn::Rotation { axis: Vec3::AXES[axis] }),
        _ => bail!("line {line}: \"{word}\" is not a BVH channel"),
    }
}

/// Reads the `MOTION` section, and returns a translation channel and a rotation channel for every node.
fn read_motion(tokens: &mut BvhTokens, nodes: &[Node], columns: &[Vec<MotionColumn>]) -> Result<Vec<Channel>> {
    // The section starts with "Frames: <count>" and "Frame Time: <seconds>".
    tokens.skip_label()?;
    let frames = tokens.number()? as usize;
    tokens.skip_label()?;
    let frame_seconds = tokens.number()?;
    let has_columns = columns.iter().any(|node_columns| !node_columns.is_empty());
    ensure!(frames > 0 && frame_seconds > 0.0 && has_columns, "the BVH file has no motion");
    limits::DECODED.check(frames.saturating_mul(nodes.len() * KEY_BYTES))?;

    let mut motions = vec![NodeMotion::default(); nodes.len()];
    for _ in 0..frames {
        for (node, motion) in motions.iter_mut().enumerate() {
            // A position column replaces that component of the joint's `OFFSET`, and is not added to it.
            let mut translation = nodes[node].rest.translation;
            let mut rotation = Quat::IDENTITY;
            // The order of a node's rotation columns is the order of its Euler angles.
            for column in &columns[node] {
                let number = tokens.number()?;
                match *column {
                    MotionColumn::Position { axis } => translation[axis] = number,
                    MotionColumn::Rotation { axis } => rotation *= Quat::from_axis_angle(axis, number.to_radians()),
                }
            }
            motion.translations.extend(translation.to_array());
            motion.rotations.extend(rotation.to_array());
        }
    }

    let times: Vec<f32> = (0..frames).map(|frame| frame as f32 * frame_seconds).collect();
    let mut channels = Vec::new();
    for (node, motion) in motions.into_iter().enumerate() {
        let interpolation = Interpolation::Linear;
        let channel = |property, values| Channel { node, property, interpolation, times: times.clone(), values };
        channels.push(channel(Property::Translation, motion.translations));
        channels.push(channel(Property::Rotation, motion.rotations));
    }
    Ok(channels)
}

/// A run of text between spaces, and the number of its line for use in errors.
struct BvhToken<'a> {
    line: usize,
    word: &'a str,
}

/// The tokens of a file that have not been read yet.
struct BvhTokens<'a> {
    remaining: Box<dyn Iterator<Item = BvhToken<'a>> + 'a>,
}

impl<'a> BvhTokens<'a> {
    fn new(text: &'a str) -> Self {
        let numbered_lines = (1..).zip(text.lines());
        let tokens =
            numbered_lines.flat_map(|(line, text)| text.split_whitespace().map(move |word| BvhToken { line, word }));
        Self { remaining: Box::new(tokens) }
    }

    fn next(&mut self) -> Result<BvhToken<'a>> {
        self.remaining.next().context("the BVH file ends early; export it again")
    }

    /// Reads a finite number.
    fn number(&mut self) -> Result<f32> {
        let BvhToken { line, word } = self.next()?;
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.with_context(|| format!("line {line}: \"{word}\" is not a number"))
    }

    /// Reads a joint's name, which may have spaces in it, and the opening brace after it.
    fn name(&mut self) -> String {
        let words = self.remaining.by_ref().map(|token| token.word).take_while(|&word| word != "{");
        words.take(limits::NAME.max).collect::<Vec<_>>().join(" ")
    }

    /// Skips a label such as "Frame Time:", up to and including the word that ends in a colon.
    fn skip_label(&mut self) -> Result<()> {
        while !self.next()?.word.ends_with(':') {}
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "HIERARCHY\nROOT My Hips\n{\nOFFSET 0 9 0\nCHANNELS 5 Xposition Yposition Zposition Zrotation Xrotation\n\
        End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: .5\n0 0 0 0 0\n1 2 3 90 90\n";

    #[test]
    fn channels_apply_in_the_order_listed() {
        let model = parse(TEXT).unwrap();
        let mut locals = model.skeleton.rest();
        model.animations[0].sample_pose(0.5, &mut locals);
        assert_eq!(model.skeleton.nodes()[1].name, "My Hips_end");
        assert!(model.skeleton.world_matrices(&locals)[1].translation.abs_diff_eq([1.0, 2.0, 4.0].into(), 1e-5));
    }

    #[test]
    fn damage_is_reported_by_line() {
        assert!(parse(&TEXT.replace("90 90", "90 x")).unwrap_err().to_string().contains("line 15"));
        assert!(parse(&TEXT[..TEXT.len() - 8]).unwrap_err().to_string().contains("ends early"));
    }
}
