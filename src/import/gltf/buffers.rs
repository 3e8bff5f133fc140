//! Buffers from the file, from data URIs and from beside it, and the views into them.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Component, Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use gltf::json;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{Filter, Mode, decode_buffer_view};
use serde_json::Value;

use super::{Lenient, item};

/// The most that one accessor or compressed view may expand to.
pub const MAX_DECODED_BYTES: usize = 1 << 29;

/// Every buffer view, decompressed and known to be in range.
pub struct Views {
    buffers: Vec<Vec<u8>>,
    views: Vec<(usize, Range<usize>)>,
}

impl Views {
    pub fn load(root: &json::Root, raw: &Value, binary: Option<&[u8]>, folder: Option<&Path>) -> Result<Self> {
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let unused = raw["buffers"][index]["extensions"]["EXT_meshopt_compression"]["fallback"] == true;
            buffers.push(match &buffer.uri {
                _ if unused => Vec::new(),
                Some(uri) => fetch(uri, folder)?,
                None => binary.filter(|_| index == 0).unwrap_or_default().to_vec(),
            });
        }
        let mut views = Vec::new();
        for view in raw["bufferViews"].list() {
            let packed = &view["extensions"]["EXT_meshopt_compression"];
            if packed.is_object() {
                let (buffer, range) = locate(packed, &buffers)?;
                let bytes = decompress(packed, &buffers[buffer][range])?;
                views.push((buffers.len(), 0..bytes.len()));
                buffers.push(bytes);
            } else {
                views.push(locate(view, &buffers)?);
            }
        }
        Ok(Self { buffers, views })
    }

    pub fn get(&self, view: usize) -> Result<&[u8]> {
        let (buffer, range) = item(&self.views, view, "buffer view")?;
        Ok(&self.buffers[*buffer][range.clone()])
    }
}

fn locate(view: &Value, buffers: &[Vec<u8>]) -> Result<(usize, Range<usize>)> {
    let [buffer, start, length] = ["buffer", "byteOffset", "byteLength"].map(|key| view[key].index().unwrap_or(0));
    let end = start.saturating_add(length);
    ensure!(end <= item(buffers, buffer, "buffer")?.len(), "buffer {buffer} is too short; download or export it again");
    Ok((buffer, start..end))
}

fn decompress(view: &Value, bytes: &[u8]) -> Result<Vec<u8>> {
    let mode = match view["mode"].text() {
        "ATTRIBUTES" => Mode::Attributes,
        "TRIANGLES" => Mode::Triangles,
        "INDICES" => Mode::Indices,
        other => bail!("\"{other}\" is not a meshopt mode"),
    };
    let filter = match view["filter"].text() {
        "" | "NONE" => Filter::None,
        "OCTAHEDRAL" => Filter::Octahedral,
        "QUATERNION" => Filter::Quaternion,
        "EXPONENTIAL" => Filter::Exponential,
        other => bail!("\"{other}\" is not a meshopt filter"),
    };
    let [count, stride] = ["count", "byteStride"].map(|key| view[key].index().unwrap_or(0));
    ensure!(count.saturating_mul(stride) <= MAX_DECODED_BYTES, "a meshopt view is too large");
    decode_buffer_view(mode, filter, count, stride, bytes, &mut Workspace::default())
        .map_err(|error| anyhow!("its meshopt data is damaged ({error:?}); export it again"))
}

/// The bytes of a data URI, or of a file in or below `folder`.
pub fn fetch(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let (_, data) = uri.split_once(";base64,").context("a data URI is not base64")?;
        return base64::prelude::BASE64_STANDARD.decode(data).context("a data URI is damaged");
    }
    let name: Cow<str> = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let name = name.replace('\\', "/");
    let inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    match folder.filter(|_| inside && !name.contains("://")) {
        Some(folder) => crate::files::read(&folder.join(name)),
        None => bail!("it refers to \"{name}\", outside its own folder; move that file beside it, or export a .glb"),
    }
}
