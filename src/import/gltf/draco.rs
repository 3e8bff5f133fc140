//! Decoding a mesh primitive that is compressed with Draco (`KHR_draco_mesh_compression`).

use anyhow::{Context, Result, anyhow};
use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};
use serde_json::Value;

use super::accessors::{AccessorData, normalising_factor};
use super::cost::PrimitiveSize;
use super::{GltfFile, LenientJson, checked_item};
use crate::io::limits;

const EXTENSION: &str = "KHR_draco_mesh_compression";
/// The working memory that the decoder needs for each triangle.
const FACE_BYTES: u64 = 64;

pub fn is_used_by(primitive: &Value) -> bool {
    primitive["extensions"][EXTENSION].is_object()
}

/// The decoded triangles and attributes of one primitive.
pub struct DracoPrimitive<'a> {
    mesh: draco_core::Mesh,
    /// The JSON object that gives the Draco id of each compressed attribute, by its glTF name.
    attribute_ids: &'a Value,
}

impl<'a> DracoPrimitive<'a> {
    /// Decodes `primitive`, or returns `None` if it is not compressed.
    ///
    /// The file's budget has paid for the size that the accessors declare. The Draco data has counts of its own, so
    /// whatever it holds beyond that size is charged here.
    pub fn decode(file: &GltfFile, primitive: &'a Value) -> Result<Option<Self>> {
        let extension = &primitive["extensions"][EXTENSION];
        let Some(view) = extension["bufferView"].as_usize() else { return Ok(None) };
        let compressed = file.views.get(view)?;

        let declared_bytes = PrimitiveSize::declared(&file.root, primitive).bytes(primitive);
        let available_bytes = (declared_bytes + file.budget.remaining()) as u64;
        // The attributes get half of the memory, because they are copied out of the decoded mesh afterwards.
        let decode_limits = DecodeLimits::default()
            .with_max_faces(available_bytes / FACE_BYTES)
            .with_max_decoded_bytes(available_bytes / 2);
        let mut input = DecoderBuffer::new(compressed).with_limits(decode_limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut input, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => limits::DECODED.exceeded(),
            _ => anyhow!("its Draco data is damaged ({error}); export it again"),
        })?;

        let actual_size = PrimitiveSize { vertices: mesh.num_points(), corners: 3 * mesh.num_faces() };
        file.budget.spend(actual_size.bytes(primitive).saturating_sub(declared_bytes))?;
        Ok(Some(Self { mesh, attribute_ids: &extension["attributes"] }))
    }

    /// The attribute with the glTF name `name`, or `None` if that attribute is not compressed. `accessor` is the
    /// attribute's accessor, which holds no data but says whether the numbers are normalised.
    pub fn attribute(&self, file: &GltfFile, name: &str, accessor: usize) -> Result<Option<AccessorData<f32>>> {
        let Some(id) = self.attribute_ids[name].as_usize() else { return Ok(None) };
        let attribute =
            self.mesh.attribute_by_unique_id(id as u32).with_context(|| format!("its Draco data lacks {name}"))?;
        let factor = normalising_factor(checked_item(&file.root.accessors, accessor, "accessor")?);
        let components = usize::from(attribute.num_components()).max(1);
        limits::DECODED.check(self.mesh.num_points() * components * size_of::<f32>())?;
        let mut values = attribute.read_f32s(self.mesh.num_points(), components);
        for value in &mut values {
            *value = if value.is_finite() { *value * factor } else { 0.0 };
        }
        Ok(Some(AccessorData { components, values }))
    }

    /// Three vertex indices for each triangle.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }
}
