//! Writes the columns of a [`FrameSpool`] (a table with a row for each frame) as the channels of a glTF animation, with
//! only the keys that are needed.

use std::collections::BTreeMap;

use anyhow::Result;
use gltf::json::accessor::ComponentType;
use gltf::json::animation::{Interpolation, Property, Sampler};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Serialize;

use super::{GltfBuilder, SpooledTrack, accessor};
use crate::export::FrameSpool;

/// The name of the file's one animation.
pub const ANIMATION_NAME: &str = "take";
const POINTER_EXTENSION: &str = "KHR_animation_pointer";

/// What a channel animates.
pub enum ChannelTarget {
    /// The translation, rotation or morph weights of a node.
    Node(Index<json::Node>, Property),
    /// The property at this JSON pointer, such as a texture's offset, through `KHR_animation_pointer`.
    Pointer(String),
}

/// A channel as the file has it. `gltf::json`'s own type must name a node, so it cannot hold a pointer.
#[derive(Serialize)]
struct ChannelJson {
    sampler: Index<Sampler>,
    target: TargetJson,
}

#[derive(Serialize)]
#[serde(untagged)]
enum TargetJson {
    Node { node: Index<json::Node>, path: Property },
    Pointer { path: &'static str, extensions: BTreeMap<&'static str, PointerJson> },
}

#[derive(Serialize)]
struct PointerJson {
    pointer: String,
}

/// The file's one animation, while its channels are being added.
pub struct AnimationBuilder {
    spool: FrameSpool,
    samplers: Vec<Sampler>,
    channels: Vec<ChannelJson>,
}

impl AnimationBuilder {
    pub fn new(spool: FrameSpool) -> Self {
        Self { spool, samplers: Vec::new(), channels: Vec::new() }
    }

    pub fn spool(&self) -> &FrameSpool {
        &self.spool
    }

    /// Adds a channel unless `track` stays at `rest`, the value that the target has without animation. Returns whether
    /// a channel was added.
    pub fn add_channel_if_moving(
        &mut self,
        file: &mut GltfBuilder,
        target: ChannelTarget,
        track: &SpooledTrack,
        rest: &[f32],
    ) -> Result<bool> {
        if track.stays_at(&self.spool, rest)? {
            return Ok(false);
        }
        self.add_channel(file, target, track)?;
        Ok(true)
    }

    /// Adds a linearly interpolated channel that drives `target` with `track`, from the first frame to the last.
    pub fn add_channel(&mut self, file: &mut GltfBuilder, target: ChannelTarget, track: &SpooledTrack) -> Result<()> {
        let spool = &self.spool;
        let time_of = |frame: usize| (frame as f64 / spool.fps) as f32;

        // Times and values go in separate views. Key reduction runs once for each view, so that no list of keys is held
        // in memory.
        let mut key_count = 0;
        let times = file.add_view(None, |out| {
            track.visit_keys(spool, |frame, _| {
                key_count += 1;
                Ok(out.write_all(&time_of(frame).to_le_bytes())?)
            })
        })?;
        let values = file.add_view(None, |out| {
            track.visit_keys(spool, |_, values| Ok(out.write_all(bytemuck::cast_slice(values))?))
        })?;

        let input = file.root.push(accessor(Some(times), ComponentType::F32, 1, key_count));
        file.set_bounds(input, &[time_of(0)], &[time_of(spool.frame_count().saturating_sub(1))]);
        let width = track.columns.len();
        let output = file.root.push(match target {
            // glTF stores a key's morph weights as that many scalars, and any other value as one vector.
            ChannelTarget::Node(_, Property::MorphTargetWeights) => {
                accessor(Some(values), ComponentType::F32, 1, key_count * width)
            }
            _ => accessor(Some(values), ComponentType::F32, width, key_count),
        });

        let interpolation = Valid(Interpolation::Linear);
        let sampler = Sampler { input, output, interpolation, extensions: None, extras: Default::default() };
        let sampler = Index::push(&mut self.samplers, sampler);
        let target = match target {
            ChannelTarget::Node(node, path) => TargetJson::Node { node, path },
            ChannelTarget::Pointer(pointer) => {
                file.declare_extension(POINTER_EXTENSION);
                let extensions = BTreeMap::from([(POINTER_EXTENSION, PointerJson { pointer })]);
                TargetJson::Pointer { path: "pointer", extensions }
            }
        };
        self.channels.push(ChannelJson { sampler, target });
        Ok(())
    }

    /// Adds the animation to `file`. Its channels are inserted as JSON, because they are [`ChannelJson`]s and not the
    /// crate's type. This also drops the spool, which frees its space on disk.
    pub fn finish(self, file: &mut GltfBuilder) -> Result<()> {
        let animation = file.root.push(json::Animation {
            name: Some(ANIMATION_NAME.into()),
            samplers: self.samplers,
            channels: Vec::new(),
            extensions: None,
            extras: Default::default(),
        });
        file.insert_json(format!("/animations/{animation}/channels"), self.channels)
    }
}
