//! Biovision motion capture.

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec3};

use super::{Animation, Channel, Interpolation, Model, Node, Property, Skeleton, Transform};
use crate::io::limits;

/// A node's time, translation, time again and rotation, in one frame.
const KEY_BYTES: usize = 9 * size_of::<f32>();

/// One column of the motion table.
#[derive(Clone, Copy)]
enum Column {
    Position(usize),
    Rotation(Vec3),
}

struct Words<'a>(Box<dyn Iterator<Item = (usize, &'a str)> + 'a>);

impl<'a> Words<'a> {
    fn new(text: &'a str) -> Self {
        Self(Box::new(
            (1..).zip(text.lines()).flat_map(|(at, line)| line.split_whitespace().map(move |word| (at, word))),
        ))
    }

    fn next(&mut self) -> Result<(usize, &'a str)> {
        self.0.next().context("the BVH file ends early; export it again")
    }

    fn number(&mut self) -> Result<f32> {
        let (line, word) = self.next()?;
        word.parse()
            .ok()
            .filter(|value: &f32| value.is_finite())
            .with_context(|| format!("line {line}: \"{word}\" is not a number"))
    }

    /// The words up to the next opening brace, since names may have spaces.
    fn name(&mut self) -> String {
        let words = self.0.by_ref().map(|(_, word)| word).take_while(|&word| word != "{");
        words.take(limits::NAME.most).collect::<Vec<_>>().join(" ")
    }

    fn skip_past(&mut self, label: &str) -> Result<()> {
        while !self.next()?.1.ends_with(label) {}
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Model> {
    let mut words = Words::new(text);
    let (nodes, columns) = hierarchy(&mut words)?;
    let skeleton = Skeleton::new(nodes)?;
    let nodes = skeleton.nodes();
    words.skip_past(":")?;
    let frames = words.number()? as usize;
    words.skip_past(":")?;
    let step = words.number()?;
    ensure!(frames > 0 && step > 0.0 && columns.iter().any(|own| !own.is_empty()), "the BVH file has no motion");
    limits::DECODED.check(frames.saturating_mul(nodes.len() * KEY_BYTES))?;

    let mut keys = vec![(Vec::new(), Vec::new()); nodes.len()];
    for _ in 0..frames {
        for ((node, own), (translations, rotations)) in nodes.iter().zip(&columns).zip(&mut keys) {
            let (mut translation, mut rotation) = (node.rest.translation, Quat::IDENTITY);
            for column in own {
                match *column {
                    Column::Position(axis) => translation[axis] = words.number()?,
                    Column::Rotation(axis) => rotation *= Quat::from_axis_angle(axis, words.number()?.to_radians()),
                }
            }
            translations.extend(translation.to_array());
            rotations.extend(rotation.to_array());
        }
    }
    let times: Vec<f32> = (0..frames).map(|frame| frame as f32 * step).collect();
    let mut channels = Vec::new();
    for (node, (translations, rotations)) in keys.into_iter().enumerate() {
        for (property, values) in [(Property::Translation, translations), (Property::Rotation, rotations)] {
            channels.push(Channel {
                node,
                property,
                interpolation: Interpolation::Linear,
                times: times.clone(),
                values,
            });
        }
    }
    let animations = vec![Animation { name: "motion".into(), channels }];
    Ok(Model { skeleton, animations, captured: true, ..Model::default() })
}

fn hierarchy(words: &mut Words) -> Result<(Vec<Node>, Vec<Vec<Column>>)> {
    let (mut nodes, mut columns, mut open) = (Vec::<Node>::new(), Vec::new(), Vec::<usize>::new());
    loop {
        let (line, word) = words.next()?;
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("HIERARCHY", None) => {}
            ("MOTION", None) => return Ok((nodes, columns)),
            (kind @ ("ROOT" | "JOINT" | "END"), parent) => {
                let name = words.name();
                let name =
                    parent.filter(|_| kind == "END").map_or(name, |parent| format!("{}_end", nodes[parent].name));
                open.push(nodes.len());
                limits::NAME.check(name.len()).and(limits::ITEMS.check(nodes.len() + 1))?;
                nodes.push(Node::new(name, parent, Transform::default()));
                columns.push(Vec::new());
            }
            ("OFFSET", Some(node)) => {
                nodes[node].rest.translation = Vec3::new(words.number()?, words.number()?, words.number()?);
            }
            ("CHANNELS", Some(node)) => {
                for _ in 0..words.number()? as usize {
                    columns[node].push(column(words.next()?)?);
                    ensure!(columns[node].len() <= 6, "line {line}: a joint has at most six channels");
                }
            }
            ("}", Some(_)) => drop(open.pop()),
            _ => bail!("line {line}: \"{word}\" does not belong here in a BVH file"),
        }
    }
}

fn column((line, word): (usize, &str)) -> Result<Column> {
    let lower = word.to_ascii_lowercase();
    let axis = lower.chars().next().and_then(|letter| "xyz".find(letter));
    match (axis, lower.get(1..)) {
        (Some(axis), Some("position")) => Ok(Column::Position(axis)),
        (Some(axis), Some("rotation")) => Ok(Column::Rotation(Vec3::AXES[axis])),
        _ => bail!("line {line}: \"{word}\" is not a BVH channel"),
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
        model.animations[0].pose(0.5, &mut locals);
        assert_eq!(model.skeleton.nodes()[1].name, "My Hips_end");
        assert!(model.skeleton.compose(&locals)[1].translation.abs_diff_eq([1.0, 2.0, 4.0].into(), 1e-5));
    }

    #[test]
    fn damage_is_reported_by_line() {
        assert!(parse(&TEXT.replace("90 90", "90 x")).unwrap_err().to_string().contains("line 15"));
        assert!(parse(&TEXT[..TEXT.len() - 8]).unwrap_err().to_string().contains("ends early"));
    }
}
