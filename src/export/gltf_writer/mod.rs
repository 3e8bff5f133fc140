//! Builds a binary glTF file. The GLB and VRMA formats both use it.
//!
//! Nodes, meshes and materials go in as `gltf::json` structs, and motion as the columns of a `FrameSpool` (a table with
//! a row for each frame). Out comes a file of two chunks: the JSON, which is built in memory, and the binary buffer,
//! which is gathered on disk.

mod animation;
mod key_reduction;
mod tolerance;

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use bytemuck::Pod;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use animation::{AnimationBuilder, ChannelTarget};
pub use key_reduction::SpooledTrack;
pub use tolerance::{RestingJoint, Tolerance, joint_tracks, morph_track};

use super::signature::{SIGNATURE, is_signature};

/// Every binary glTF file starts with these bytes.
pub const GLB_MAGIC: &[u8] = b"glTF";
const GLB_VERSION: u32 = 2;
/// The file's header holds the magic, the version and the file's length.
const FILE_HEADER_BYTES: usize = 12;
/// A chunk's header holds its length and its type.
const CHUNK_HEADER_BYTES: usize = 8;
/// Chunks and buffer views are padded to a multiple of this many bytes.
const ALIGNMENT: usize = 4;

/// A glTF file with one scene and one buffer, while it is being built.
pub struct GltfBuilder {
    pub root: json::Root,
    /// The top nodes of the scene.
    scene_nodes: Vec<Index<json::Node>>,
    /// These are applied in order, once `root` has been turned into JSON.
    insertions: Vec<JsonInsertion>,
    buffer: BufWriter<File>,
}

/// A piece of JSON that `gltf::json`'s structs have no field for, such as an extension.
///
/// The gltf crate's `extensions` and `extras` features are left off. They would add fields for most such pieces, but
/// the importer would then keep a second copy of that JSON for every file that it reads.
struct JsonInsertion {
    /// A JSON pointer, such as `/materials/0/extensions/KHR_materials_unlit`.
    pointer: String,
    value: Value,
}

impl GltfBuilder {
    /// Starts a file whose buffer is kept in an unnamed scratch file in `folder`.
    pub fn new(folder: &Path) -> Result<Self> {
        let asset = json::Asset { generator: Some(SIGNATURE.into()), ..Default::default() };
        Ok(Self {
            root: json::Root { asset, ..Default::default() },
            scene_nodes: Vec::new(),
            insertions: Vec::new(),
            buffer: BufWriter::new(tempfile::tempfile_in(folder)?),
        })
    }

    /// Adds `node` under `parent`, or at the top of the scene if there is no parent.
    pub fn add_node(&mut self, parent: Option<Index<json::Node>>, node: json::Node) -> Index<json::Node> {
        let index = self.root.push(node);
        match parent {
            Some(parent) => self.root.nodes[parent.value()].children.get_or_insert_default().push(index),
            None => self.scene_nodes.push(index),
        }
        index
    }

    /// Puts `value` in the finished JSON at `pointer`. Objects that are missing on the way there are created.
    pub fn insert_json(&mut self, pointer: String, value: impl Serialize) -> Result<()> {
        self.insertions.push(JsonInsertion { pointer, value: serde_json::to_value(value)? });
        Ok(())
    }

    /// Gives the object at the JSON pointer `owner` the extension `name`. The file's root has an empty pointer.
    pub fn add_extension(&mut self, owner: &str, name: &str, extension: impl Serialize) -> Result<()> {
        self.declare_extension(name);
        self.insert_json(format!("{owner}/extensions/{name}"), extension)
    }

    /// Lists `name` in `extensionsUsed`, once.
    fn declare_extension(&mut self, name: &str) {
        if !self.root.extensions_used.iter().any(|used| used == name) {
            self.root.extensions_used.push(name.to_owned());
        }
    }

    /// Adds a buffer view of whatever `fill` writes. `target` is only for a view of vertices or triangle indices.
    pub fn add_view(
        &mut self,
        target: Option<Target>,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Index<View>> {
        let start = self.buffer.stream_position()?;
        fill(&mut self.buffer)?;
        let length = self.buffer.stream_position()? - start;
        let padding = length.next_multiple_of(ALIGNMENT as u64) - length;
        self.buffer.write_all(&[0; ALIGNMENT][..padding as usize])?;
        Ok(self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: length.into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: Default::default(),
        }))
    }

    /// Adds a buffer view that holds `items`, tightly packed.
    pub fn add_view_of<T: Pod>(
        &mut self,
        target: Option<Target>,
        items: impl Iterator<Item = T>,
    ) -> Result<Index<View>> {
        self.add_view(target, |out| {
            for item in items {
                out.write_all(bytemuck::bytes_of(&item))?;
            }
            Ok(())
        })
    }

    /// Adds an accessor, with a view of its own, in which each element is `N` floats.
    pub fn add_floats<const N: usize>(
        &mut self,
        target: Option<Target>,
        elements: impl ExactSizeIterator<Item = [f32; N]>,
    ) -> Result<Index<Accessor>> {
        let count = elements.len();
        let view = self.add_view_of(target, elements.flatten())?;
        Ok(self.root.push(accessor(Some(view), ComponentType::F32, N, count)))
    }

    /// Records the least and greatest value of each component, which glTF requires of positions and key times.
    pub fn set_bounds(&mut self, accessor: Index<Accessor>, min: &[f32], max: &[f32]) {
        let accessor = &mut self.root.accessors[accessor.value()];
        accessor.min = Some(min.into());
        accessor.max = Some(max.into());
    }

    /// Writes the finished file.
    pub fn write(mut self, out: &mut dyn Write) -> Result<()> {
        let buffer_length = self.buffer.stream_position()?;
        let mut text = self.finish_json(buffer_length)?;
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
        let file_length = (FILE_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text.len()) as u64 + buffer_length;
        let file_length = u32::try_from(file_length)
            .ok()
            .context("it would be over glTF's limit of 4 GB; ask for less with --from, --to or --fps")?;

        out.write_all(GLB_MAGIC)?;
        out.write_all(&GLB_VERSION.to_le_bytes())?;
        out.write_all(&file_length.to_le_bytes())?;

        out.write_all(&(text.len() as u32).to_le_bytes())?;
        out.write_all(b"JSON")?;
        out.write_all(&text)?;

        out.write_all(&(buffer_length as u32).to_le_bytes())?;
        out.write_all(b"BIN\0")?;
        self.buffer.rewind()?;
        io::copy(self.buffer.get_mut(), out)?;
        Ok(())
    }

    /// Adds the scene, the buffer and the insertions, and returns the JSON as text.
    fn finish_json(&mut self, buffer_length: u64) -> Result<Vec<u8>> {
        let nodes = std::mem::take(&mut self.scene_nodes);
        let scene = self.root.push(json::Scene { nodes, name: None, extensions: None, extras: Default::default() });
        self.root.scene = Some(scene);
        self.root.push(json::Buffer {
            byte_length: buffer_length.into(),
            uri: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        });

        let mut document = serde_json::to_value(&self.root)?;
        for JsonInsertion { pointer, value } in self.insertions.drain(..) {
            let mut destination = &mut document;
            for step in pointer.split('/').skip(1) {
                destination = match step.parse::<usize>() {
                    Ok(index) => &mut destination[index],
                    Err(_) => &mut destination[step],
                };
            }
            *destination = value;
        }
        Ok(serde_json::to_vec(&document)?)
    }
}

/// An accessor of `count` elements, each of `width` components. Only a sparse accessor has no `view`.
pub fn accessor(view: Option<Index<View>>, component: ComponentType, width: usize, count: usize) -> Accessor {
    let element_type = match width {
        1 => Type::Scalar,
        2 => Type::Vec2,
        3 => Type::Vec3,
        4 => Type::Vec4,
        16 => Type::Mat4,
        _ => unreachable!("nothing that we export has {width} components"),
    };
    Accessor {
        buffer_view: view,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(element_type),
        min: None,
        max: None,
        normalized: false,
        sparse: None,
        name: None,
        extensions: None,
        extras: Default::default(),
    }
}

/// Whether `file`, a binary glTF that is open at its start, is a GLB or VRMA that we wrote.
///
/// It must name inhabit as its generator. Some tools leave that name alone when they edit a file, so the file must
/// also still have our one animation and no other.
pub fn is_our_glb(mut file: File) -> bool {
    /// The parts of the JSON that are needed. The rest is skipped without being kept in memory.
    #[derive(Deserialize)]
    struct Provenance {
        asset: json::Asset,
        animations: [AnimationName; 1],
    }
    #[derive(Deserialize)]
    struct AnimationName {
        name: String,
    }

    if file.read_exact(&mut [0; FILE_HEADER_BYTES + CHUNK_HEADER_BYTES]).is_err() {
        return false;
    }
    // The parser stops at the end of the JSON, and so never reads the binary chunk.
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(file));
    let Ok(Provenance { asset, animations: [only] }) = Provenance::deserialize(&mut parser) else { return false };
    asset.generator.is_some_and(|generator| is_signature(&generator)) && only.name == animation::ANIMATION_NAME
}
