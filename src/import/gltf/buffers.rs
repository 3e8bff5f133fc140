//! Buffers from the file, from data URIs and from beside it, and the views into them.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use gltf::json;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{Filter, Mode, decode_buffer_view};
use serde_json::Value;

use super::{Folder, Lenient, item};

/// Every buffer view, decompressed and known to be in range.
pub struct Views<'a> {
    buffers: Vec<Cow<'a, [u8]>>,
    views: Vec<(usize, Range<usize>)>,
}

impl<'a> Views<'a> {
    pub fn load(root: &json::Root, raw: &Value, binary: Option<&'a [u8]>, folder: &Folder) -> Result<Self> {
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let unused = raw["buffers"][index]["extensions"]["EXT_meshopt_compression"]["fallback"] == true;
            buffers.push(match &buffer.uri {
                _ if unused => Cow::default(),
                Some(uri) => folder.fetch(uri)?.into(),
                None => binary.filter(|_| index == 0).unwrap_or_default().into(),
            });
        }
        let mut views = Vec::new();
        for view in raw["bufferViews"].list() {
            let packed = &view["extensions"]["EXT_meshopt_compression"];
            if packed.is_object() {
                let (buffer, range) = locate(packed, &buffers)?;
                let bytes = decompress(packed, &buffers[buffer][range])?;
                views.push((buffers.len(), 0..bytes.len()));
                buffers.push(bytes.into());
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

fn locate(view: &Value, buffers: &[Cow<[u8]>]) -> Result<(usize, Range<usize>)> {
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
    decode_buffer_view(mode, filter, count, stride, bytes, &mut Workspace::default())
        .map_err(|error| anyhow!("its meshopt data is damaged ({error:?}); export it again"))
}
