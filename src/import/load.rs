//! Loading a [`Model`]: telling its format from its first bytes, and the checks that all formats share.

use std::path::Path;

use anyhow::{Context, Result, bail};

#[cfg(feature = "fbx")]
use super::fbx;
use super::{Model, bvh, gltf};
use crate::io::limits::{self, Budget, SceneBudget};
use crate::io::{Fingerprint, files};

/// How much of a file's start is looked at to tell its format.
const SIGNATURE_BYTES: usize = 256;

impl Model {
    /// Reads a file that is not part of a scene, and so shares its memory budget with no other file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_within(path, &SceneBudget::default())
    }

    /// Reads a file, and refuses it before decoding if `budget` has too little left. It spends nothing of `budget`:
    /// a caller that keeps the model calls [`Self::charge`].
    pub fn load_within(path: &Path, budget: &SceneBudget) -> Result<Self> {
        let bytes = files::read(path)?;
        let mut model = Self::parse_within(&bytes, Some(files::folder_of(path)), budget.for_decoding())
            .with_context(|| format!("cannot load {}", path.display()))?;
        // Images are decoded later, and a message about one must then still say which file it came from.
        for image in &mut model.images {
            image.name = format!("{}: {}", path.display(), image.name);
        }
        Ok(model)
    }

    /// Spends the model's memory from a scene's budget. Call it once, however often the scene places the model.
    pub fn charge(&self, budget: &SceneBudget) -> Result<()> {
        budget.textures.spend(self.images.iter().map(|image| image.memory_bytes).sum::<u64>())?;
        budget.data.spend(self.data_bytes)
    }

    /// Reads a file's bytes. `folder` holds the buffers and images that it names; with `None` it may name none.
    pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        Self::parse_within(bytes, folder, limits::DECODED.budget())
    }

    fn parse_within(bytes: &[u8], folder: Option<&Path>, budget: Budget) -> Result<Self> {
        let start = files::decode_text(&bytes[..bytes.len().min(SIGNATURE_BYTES)]);
        let mut model = match start.trim_start() {
            "" => bail!("the file is empty; save or download it again"),
            start if start.starts_with("glTF") || start.starts_with('{') => gltf::parse(bytes, folder, budget)?,
            start if start.starts_with("HIERARCHY") => Self::parse_bvh(bytes)?,
            // A binary FBX file has the first of these signatures, and a text one has the second.
            #[cfg(feature = "fbx")]
            start if start.starts_with("Kaydara FBX") => fbx::parse(bytes, folder, budget)?,
            #[cfg(feature = "fbx")]
            start if start.starts_with("; FBX") => fbx::parse(files::decode_text(bytes).as_bytes(), folder, budget)?,
            #[cfg(not(feature = "fbx"))]
            start if start.starts_with("Kaydara FBX") || start.starts_with("; FBX") => {
                bail!("this build reads no FBX; build with the `fbx` feature, or convert the file to .glb")
            }
            _ => bail!("this is not a glTF, VRM, BVH or FBX file; export the model as .glb"),
        };
        model.check_magnitudes()?;
        model.warn_of_misread_names();
        Ok(model)
    }

    fn parse_bvh(bytes: &[u8]) -> Result<Self> {
        let model = bvh::parse(&files::decode_text(bytes))?;
        let channels = model.animations.iter().flat_map(|animation| &animation.channels);
        let float_count: usize = channels.map(|channel| channel.times.len() + channel.values.len()).sum();
        Ok(Self { fingerprint: Fingerprint::of(bytes), data_bytes: float_count * size_of::<f32>(), ..model })
    }

    /// Adds a warning for the first name that was not valid in the file's encoding. The model is usable all the same.
    fn warn_of_misread_names(&mut self) {
        let nodes = self.skeleton.nodes().iter().map(|node| &node.name);
        let animations = self.animations.iter().map(|animation| &animation.name);
        let materials = self.materials.iter().map(|material| &material.name);
        let morphs = self.meshes.iter().flat_map(|mesh| &mesh.target_names);
        let mut names: Vec<&String> = nodes.chain(animations).chain(materials).chain(morphs).collect();
        if let Some(licence) = &self.licence {
            names.extend(&licence.authors);
            names.extend(&licence.copyright);
        }
        if let Some(error) = names.iter().find_map(|name| files::check_encoding(name).err()) {
            self.warnings.push(error.to_string());
        }
    }

    /// Refuses a model with a node, key or vertex so far out that arithmetic on it could overflow.
    fn check_magnitudes(&self) -> Result<()> {
        let in_range = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= limits::COORDINATE.max as f32);
        let world = self.skeleton.world_matrices(&self.skeleton.rest());
        let nodes_in_range = world.iter().all(|matrix| in_range(&matrix.to_cols_array()));
        let mut channels = self.animations.iter().flat_map(|animation| &animation.channels);
        let keys_in_range = channels.all(|channel| in_range(&channel.values));
        let mut vertices_in_range = true;
        self.visit_vertices(&world, |vertex, _| vertices_in_range &= in_range(&vertex.to_array()));
        if nodes_in_range && keys_in_range && vertices_in_range { Ok(()) } else { Err(limits::COORDINATE.exceeded()) }
    }
}
