//! Mesh primitives, plain or Draco-compressed.

use anyhow::{Context, Result, anyhow, ensure};
use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};
use glam::{Vec3, Vec4};
use serde_json::Value;

use super::accessors::{Table, normalising_factor};
use super::cost::Size;
use super::{Document, Lenient, item};
use crate::import::{Influences, Mesh, MorphTarget, Primitive};
use crate::io::limits;

pub const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub fn read(document: &Document, warnings: &mut Vec<String>) -> Result<Vec<Mesh>> {
    let mut meshes = Vec::new();
    for (index, mesh) in document.raw["meshes"].list().iter().enumerate() {
        let name = mesh["name"].as_str().map_or_else(|| format!("mesh {index}"), |name| format!("mesh \"{name}\""));
        let mut primitives = Vec::new();
        for raw in mesh["primitives"].list() {
            let mode = raw["mode"].index().unwrap_or(TRIANGLES);
            if !(TRIANGLES..=FAN).contains(&mode) {
                warnings.push(format!("{name} has points or lines, which are not drawn"));
                continue;
            }
            primitives.push(Source::open(document, raw).and_then(|source| source.read(mode)).context(name.clone())?);
        }
        primitives.retain(|primitive| !primitive.indices.is_empty());
        // Older VRM exporters keep the names on the first primitive.
        let names = [mesh, &mesh["primitives"][0]].map(|holder| holder["extras"]["targetNames"].list());
        let target_name = |target: usize| names.iter().find_map(|names| names.get(target)).map_or("", Lenient::text);
        let targets = primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        meshes.push(Mesh { primitives, target_names: (0..targets).map(|target| target_name(target).into()).collect() });
    }
    Ok(meshes)
}

/// Where one primitive's attributes come from.
struct Source<'a> {
    document: &'a Document<'a>,
    raw: &'a Value,
    draco: Option<draco_core::Mesh>,
}

impl<'a> Source<'a> {
    fn open(document: &'a Document, raw: &'a Value) -> Result<Self> {
        let view = raw["extensions"]["KHR_draco_mesh_compression"]["bufferView"].index();
        let draco = view.map(|view| decompress(document, raw, document.views.get(view)?)).transpose()?;
        Ok(Self { document, raw, draco })
    }

    fn attribute(&self, name: &str) -> Result<Option<Table>> {
        let Some(accessor) = self.raw["attributes"][name].index() else { return Ok(None) };
        let id = self.raw["extensions"]["KHR_draco_mesh_compression"]["attributes"][name].index();
        let Some((mesh, id)) = self.draco.as_ref().zip(id) else { return self.document.floats(accessor).map(Some) };
        let attribute =
            mesh.attribute_by_unique_id(id as u32).with_context(|| format!("its Draco data lacks {name}"))?;
        let factor = normalising_factor(item(&self.document.root.accessors, accessor, "accessor")?);
        let width = usize::from(attribute.num_components()).max(1);
        limits::DECODED.check(mesh.num_points() * width * size_of::<f32>())?;
        let mut values = attribute.read_f32s(mesh.num_points(), width);
        values.iter_mut().for_each(|value| *value = if value.is_finite() { *value * factor } else { 0.0 });
        Ok(Some(Table { width, values }))
    }

    /// One row per vertex, or none at all.
    fn rows<const N: usize, T: From<[f32; N]>>(&self, name: &str, vertices: usize) -> Result<Vec<T>> {
        let Some(table) = self.attribute(name)? else { return Ok(Vec::new()) };
        ensure!(table.values.len() == vertices * table.width, "{name} does not have one entry per vertex");
        Ok(table.rows(1.0))
    }

    fn read(&self, mode: usize) -> Result<Primitive> {
        let positions: Vec<Vec3> = self.attribute("POSITION")?.map(|table| table.rows(0.0)).unwrap_or_default();
        let vertices = positions.len();
        let materials = self.document.root.materials.len();
        let mut primitive = Primitive {
            positions,
            normals: self.rows("NORMAL", vertices)?,
            tangents: self.rows("TANGENT", vertices)?,
            uvs: [self.rows("TEXCOORD_0", vertices)?, self.rows("TEXCOORD_1", vertices)?],
            colors: self.rows("COLOR_0", vertices)?,
            influences: self.influences(vertices)?,
            indices: self.triangles(mode, vertices)?,
            targets: self.raw["targets"].list().iter().map(|raw| self.target(raw, vertices)).collect::<Result<_>>()?,
            // The default material comes after the file's own.
            material: self.raw["material"].index().unwrap_or(materials).min(materials),
        };
        if primitive.normals.is_empty() {
            primitive.shade_flat();
        }
        Ok(primitive)
    }

    fn triangles(&self, mode: usize, vertices: usize) -> Result<Vec<u32>> {
        let listed = match (&self.draco, self.raw["indices"].index()) {
            (Some(mesh), _) => mesh.faces().iter().flatten().map(|point| point.0).collect(),
            (None, Some(accessor)) => self.document.integers(accessor)?,
            (None, None) => (0..vertices as u32).collect(),
        };
        ensure!(
            listed.iter().all(|&index| (index as usize) < vertices),
            "a triangle uses a vertex that does not exist"
        );
        let corners = listed.windows(3).enumerate();
        Ok(match mode {
            STRIP if self.draco.is_none() => corners.flat_map(|(i, c)| [c[0], c[1 + i % 2], c[2 - i % 2]]).collect(),
            FAN if self.draco.is_none() => listed.windows(3).flat_map(|c| [c[1], c[2], listed[0]]).collect(),
            _ => listed[..listed.len() / 3 * 3].to_vec(),
        })
    }

    fn influences(&self, vertices: usize) -> Result<Vec<Influences>> {
        let mut sets: Vec<[Vec<Vec4>; 2]> = Vec::new();
        loop {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| self.rows(&format!("{name}_{}", sets.len()), vertices));
            match [joints?, weights?] {
                set if set.iter().any(Vec::is_empty) => break,
                set => sets.push(set),
            }
        }
        let mut pairs = Vec::new();
        let influences = |vertex: usize| {
            pairs.clear();
            for [joints, weights] in &sets {
                pairs.extend(joints[vertex].as_u16vec4().to_array().into_iter().zip(weights[vertex].to_array()));
            }
            Influences::new(&mut pairs)
        };
        Ok((0..if sets.is_empty() { 0 } else { vertices }).map(influences).collect())
    }

    fn target(&self, raw: &Value, vertices: usize) -> Result<MorphTarget> {
        let deltas = |name: &str| -> Result<Vec<Vec3>> {
            raw[name].index().map_or(Ok(Vec::new()), |accessor| Ok(self.document.floats(accessor)?.rows(0.0)))
        };
        let (positions, normals) = (deltas("POSITION")?, deltas("NORMAL")?);
        let at = |deltas: &[Vec3], vertex: usize| deltas.get(vertex).copied().unwrap_or_default();
        let moves = (0..vertices).map(|vertex| (vertex as u32, at(&positions, vertex), at(&normals, vertex)));
        Ok(MorphTarget(moves.filter(|entry| entry.1 != Vec3::ZERO || entry.2 != Vec3::ZERO).collect()))
    }
}

/// Draco has counts of its own, so whatever it holds beyond those of the accessors is charged here.
fn decompress(document: &Document, primitive: &Value, bytes: &[u8]) -> Result<draco_core::Mesh> {
    /// What the decoder needs for each face while it works.
    const FACE_BYTES: u64 = 64;
    let declared = Size::declared(&document.root, primitive).bytes(primitive);
    let room = (declared + document.budget.left()) as u64;
    let most = DecodeLimits::default().with_max_faces(room / FACE_BYTES).with_max_decoded_bytes(room / 2);
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(most), &mut mesh).map_err(
        |error| match error.kind() {
            ErrorKind::LimitExceeded => limits::DECODED.exceeded(),
            _ => anyhow!("its Draco data is damaged ({error}); export it again"),
        },
    )?;
    let size = Size { vertices: mesh.num_points(), corners: 3 * mesh.num_faces() };
    document.budget.spend(size.bytes(primitive).saturating_sub(declared))?;
    Ok(mesh)
}
