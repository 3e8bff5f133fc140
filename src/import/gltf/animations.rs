//! Reading a glTF file's animations.

use anyhow::{Result, ensure};
use gltf::json::animation as json;
use gltf::json::validation::Checked::{Invalid, Valid};

use super::{GltfFile, checked_item};
use crate::import::{Animation, Channel, Interpolation, Property};

/// Reads every animation. One without a name is named after its index.
pub fn read(file: &GltfFile) -> Result<Vec<Animation>> {
    let mut animations = Vec::new();
    for (index, animation) in file.root.animations.iter().enumerate() {
        let name = animation.name.clone().unwrap_or_else(|| format!("animation{index}"));
        let mut channels = Vec::new();
        for file_channel in &animation.channels {
            if let Some(channel) = read_channel(file, file_channel, &animation.samplers)? {
                ensure!(has_valid_keys(&channel), "the keys of animation \"{name}\" are damaged; export it again");
                channels.push(channel);
            }
        }
        animations.push(Animation { name, channels });
    }
    Ok(animations)
}

/// Joins a channel with the sampler that holds its keys. Returns `None` if it has no keys or an unknown property.
fn read_channel(file: &GltfFile, channel: &json::Channel, samplers: &[json::Sampler]) -> Result<Option<Channel>> {
    let node = channel.target.node.value();
    checked_item(&file.root.nodes, node, "node")?;
    let property = match channel.target.path {
        Valid(json::Property::Translation) => Property::Translation,
        Valid(json::Property::Rotation) => Property::Rotation,
        Valid(json::Property::Scale) => Property::Scale,
        Valid(json::Property::MorphTargetWeights) => Property::Weights,
        Invalid => return Ok(None),
    };
    let sampler = checked_item(samplers, channel.sampler.value(), "animation sampler")?;
    let interpolation = match sampler.interpolation {
        Valid(json::Interpolation::Step) => Interpolation::Step,
        Valid(json::Interpolation::CubicSpline) => Interpolation::Cubic,
        Valid(json::Interpolation::Linear) | Invalid => Interpolation::Linear,
    };
    let times = file.read_floats(sampler.input.value())?.values;
    let values = file.read_floats(sampler.output.value())?.values;
    if times.is_empty() {
        return Ok(None);
    }
    Ok(Some(Channel { node, property, interpolation, times, values }))
}

/// Whether the times are in order, and there is the right number of values for them.
fn has_valid_keys(channel: &Channel) -> bool {
    // A cubic key has two tangents as well as its value.
    let elements_per_key = if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
    let elements = channel.times.len() * elements_per_key;
    let count_fits = match channel.property {
        Property::Translation | Property::Scale => channel.values.len() == elements * 3,
        Property::Rotation => channel.values.len() == elements * 4,
        // There is a weight for each morph target, however many those are.
        Property::Weights => channel.values.len().is_multiple_of(elements),
    };
    count_fits && channel.times.is_sorted()
}
