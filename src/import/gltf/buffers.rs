//! A glTF file's binary data: its buffers, and the buffer views that name ranges of them.
//!
//! A buffer is the binary chunk of a `.glb`, a data URI, or a file beside the model. A view may be compressed with
//! meshopt (`EXT_meshopt_compression`).

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use gltf::json::Root;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{Filter, Mode, decode_buffer_view};
use serde_json::Value;

use super::{LenientJson, ModelFolder, checked_item};

/// Every buffer view of a file, decompressed and known to be in range.
pub struct BufferViews<'a> {
    /// The file's own buffers, followed by one for each view that was decompressed.
    buffers: Vec<Cow<'a, [u8]>>,
    views: Vec<ViewLocation>,
}

/// Where a view's data is.
struct ViewLocation {
    buffer: usize,
    bytes: Range<usize>,
}

impl<'a> BufferViews<'a> {
    /// Reads every buffer and decompresses every compressed view.
    pub fn load(root: &Root, json: &Value, binary_chunk: Option<&'a [u8]>, folder: &ModelFolder) -> Result<Self> {
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            // A fallback buffer is only for programs that cannot decode meshopt, and often has no data at all.
            let is_fallback = json["buffers"][index]["extensions"]["EXT_meshopt_compression"]["fallback"] == true;
            buffers.push(match &buffer.uri {
                _ if is_fallback => Cow::default(),
                Some(uri) => Cow::Owned(folder.fetch(uri)?),
                None if index == 0 => Cow::Borrowed(binary_chunk.unwrap_or_default()),
                None => Cow::default(),
            });
        }
        let mut views = Vec::new();
        for view in json["bufferViews"].list() {
            let meshopt = &view["extensions"]["EXT_meshopt_compression"];
            if meshopt.is_object() {
                let compressed = locate(meshopt, &buffers)?;
                let decompressed = decompress(meshopt, &buffers[compressed.buffer][compressed.bytes])?;
                views.push(ViewLocation { buffer: buffers.len(), bytes: 0..decompressed.len() });
                buffers.push(Cow::Owned(decompressed));
            } else {
                views.push(locate(view, &buffers)?);
            }
        }
        Ok(Self { buffers, views })
    }

    /// The data of the view with this index.
    pub fn get(&self, view: usize) -> Result<&[u8]> {
        let location = checked_item(&self.views, view, "buffer view")?;
        Ok(&self.buffers[location.buffer][location.bytes.clone()])
    }
}

/// Reads and checks the range that `view` names. `view` is the JSON of a buffer view or of its meshopt extension, as
/// both use the same keys.
fn locate(view: &Value, buffers: &[Cow<[u8]>]) -> Result<ViewLocation> {
    let buffer = view["buffer"].as_usize().unwrap_or(0);
    let start = view["byteOffset"].as_usize().unwrap_or(0);
    let end = start.saturating_add(view["byteLength"].as_usize().unwrap_or(0));
    let buffer_length = checked_item(buffers, buffer, "buffer")?.len();
    ensure!(end <= buffer_length, "buffer {buffer} is too short; download or export it again");
    Ok(ViewLocation { buffer, bytes: start..end })
}

/// Decodes `bytes` as a view's `meshopt` extension describes them.
fn decompress(meshopt: &Value, bytes: &[u8]) -> Result<Vec<u8>> {
    let mode = match meshopt["mode"].text() {
        "ATTRIBUTES" => Mode::Attributes,
        "TRIANGLES" => Mode::Triangles,
        "INDICES" => Mode::Indices,
        other => bail!("\"{other}\" is not a meshopt mode"),
    };
    let filter = match meshopt["filter"].text() {
        "" | "NONE" => Filter::None,
        "OCTAHEDRAL" => Filter::Octahedral,
        "QUATERNION" => Filter::Quaternion,
        "EXPONENTIAL" => Filter::Exponential,
        other => bail!("\"{other}\" is not a meshopt filter"),
    };
    let count = meshopt["count"].as_usize().unwrap_or(0);
    let stride = meshopt["byteStride"].as_usize().unwrap_or(0);
    decode_buffer_view(mode, filter, count, stride, bytes, &mut Workspace::default())
        .map_err(|error| anyhow!("its meshopt data is damaged ({error:?}); export it again"))
}
