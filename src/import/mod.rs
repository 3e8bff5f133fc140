//! glTF, VRM, BVH and FBX files into plain data. Nothing here needs a GPU or knows what a humanoid is.

mod animation;
mod bvh;
mod encoded_image;
mod expression;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod licence;
mod material;
mod mesh;
mod skeleton;
mod spring;
mod textures;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::{Affine3A, Vec3};

pub use animation::{Animation, Channel, Interpolation, Property};
pub use encoded_image::EncodedImage;
pub use expression::{Expression, LookAt, MorphBind, Override, RangeMap, TextureBind};
pub use licence::Licence;
pub use material::{AlphaMode, Image, Material, Sampler, Shading, Slot, Texture, Toon, Wrap};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Skin};
pub use skeleton::{Node, Skeleton, Transform};
pub use spring::{Collider, ColliderShape, SpringJoint, Springs};
pub use textures::DecodedTextures;

use crate::io::limits::{self, Budget, SceneBudget};
use crate::io::{Fingerprint, files};

/// Everything in one file. Every index in it has been checked.
#[derive(Debug, Default)]
pub struct Model {
    pub skeleton: Skeleton,
    pub meshes: Vec<Mesh>,
    /// The meshes that the file's scene shows.
    pub parts: Vec<Part>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub images: Vec<EncodedImage>,
    pub animations: Vec<Animation>,
    pub vrm: Option<Vrm>,
    pub constraints: Vec<Constraint>,
    pub springs: Springs,
    /// Raw motion capture, with no agreed floor, origin or facing.
    pub captured: bool,
    pub licence: Option<Licence>,
    /// The hash of the file, and of the buffers and images that it names.
    pub fingerprint: Fingerprint,
    /// The memory that the decoded meshes and motion take.
    pub data_bytes: usize,
    pub warnings: Vec<String>,
}

/// A mesh placed at a node.
#[derive(Debug)]
pub struct Part {
    pub node: usize,
    pub mesh: usize,
    pub skin: Option<usize>,
    /// One per morph target.
    pub weights: Vec<f32>,
}

/// VRM 0.x, VRM 1.0 and VRMA, merged into 1.0's terms.
#[derive(Debug, Default)]
pub struct Vrm {
    /// Nodes by humanoid bone name.
    pub bones: BTreeMap<String, usize>,
    /// The viewpoint in the head node's space.
    pub eye_offset: Option<Vec3>,
    /// The presets that do anything, by name.
    pub expressions: BTreeMap<String, Expression>,
    pub look_at: Option<LookAt>,
}

/// A VRM node constraint: `node` follows `source`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub node: usize,
    pub source: usize,
    pub kind: ConstraintKind,
    pub weight: f32,
}

/// Axes are in the constrained node's space.
#[derive(Clone, Copy, Debug)]
pub enum ConstraintKind {
    Roll(Vec3),
    Aim(Vec3),
    Rotation,
}

impl Model {
    /// Reads a file that is no part of a scene.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_within(path, &SceneBudget::default())
    }

    /// Reads a file, and refuses it before decoding if `budget` has too little left. It spends nothing of `budget`:
    /// a caller that keeps the model calls [`Self::charge`].
    pub fn load_within(path: &Path, budget: &SceneBudget) -> Result<Self> {
        let bytes = files::read(path)?;
        let mut model = Self::parse_within(&bytes, Some(files::folder_of(path)), budget.for_decoding())
            .with_context(|| format!("cannot load {}", path.display()))?;
        for image in &mut model.images {
            image.name = format!("{}: {}", path.display(), image.name);
        }
        Ok(model)
    }

    /// Spends from a scene's budget what the model needs once, however often it is placed.
    pub fn charge(&self, budget: &SceneBudget) -> Result<()> {
        budget.textures.spend(self.images.iter().map(|image| image.memory_bytes).sum::<u64>())?;
        budget.data.spend(self.data_bytes)
    }

    /// `folder` holds the buffers and images that a `.gltf` names.
    pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        Self::parse_within(bytes, folder, limits::DECODED.budget())
    }

    fn parse_within(bytes: &[u8], folder: Option<&Path>, budget: Budget) -> Result<Self> {
        let start = files::decode_text(&bytes[..bytes.len().min(256)]);
        let mut model = match start.trim_start() {
            "" => bail!("the file is empty; save or download it again"),
            start if start.starts_with("glTF") || start.starts_with('{') => gltf::parse(bytes, folder, budget)?,
            start => Self::parse_motion(start, bytes)?,
        };
        model.check_reach()?;
        model.warn_of_misread_names();
        Ok(model)
    }

    /// Reads BVH or FBX, which the `start` of the file tells apart.
    fn parse_motion(start: &str, bytes: &[u8]) -> Result<Self> {
        let model = match start {
            start if start.starts_with("HIERARCHY") => bvh::parse(&files::decode_text(bytes))?,
            #[cfg(feature = "fbx")]
            start if start.starts_with("Kaydara FBX") => fbx::parse(bytes)?,
            #[cfg(feature = "fbx")]
            start if start.starts_with("; FBX") => fbx::parse(files::decode_text(bytes).as_bytes())?,
            #[cfg(not(feature = "fbx"))]
            start if start.starts_with("Kaydara FBX") || start.starts_with("; FBX") => {
                bail!("this build reads no FBX; build with the `fbx` feature, or convert the file to .glb")
            }
            _ => bail!("this is not a glTF, VRM, BVH or FBX file; export the model as .glb"),
        };
        let channels = model.animations.iter().flat_map(|animation| &animation.channels);
        let numbers: usize = channels.map(|channel| channel.times.len() + channel.values.len()).sum();
        Ok(Self { fingerprint: Fingerprint::of(bytes), data_bytes: numbers * size_of::<f32>(), ..model })
    }

    /// Adds a warning for the first name that was not valid in the file's encoding. The model is usable all the same.
    fn warn_of_misread_names(&mut self) {
        let nodes = self.skeleton.nodes().iter().map(|node| &node.name);
        let animations = self.animations.iter().map(|animation| &animation.name);
        let materials = self.materials.iter().map(|material| &material.name);
        let morphs = self.meshes.iter().flat_map(|mesh| &mesh.target_names);
        let credits = self.licence.iter().flat_map(|licence| licence.authors.iter().chain(&licence.copyright));
        let mut names = nodes.chain(animations).chain(materials).chain(morphs).chain(credits);
        if let Err(error) = names.try_for_each(|name| files::check_encoding(name)) {
            self.warnings.push(error.to_string());
        }
    }

    fn check_reach(&self) -> Result<()> {
        let near = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= limits::REACH.most as f32);
        let world = self.skeleton.compose(&self.skeleton.rest());
        let mut channels = self.animations.iter().flat_map(|animation| &animation.channels);
        let mut all_near =
            world.iter().all(|matrix| near(&matrix.to_cols_array())) && channels.all(|channel| near(&channel.values));
        self.visit_vertices(&world, |vertex, _| all_near &= near(&vertex.to_array()));
        if all_near { Ok(()) } else { Err(limits::REACH.exceeded()) }
    }

    /// Calls `visit` with each vertex as it stands when the nodes are at `world`, and the node that moves it most.
    pub fn visit_vertices(&self, world: &[Affine3A], mut visit: impl FnMut(Vec3, usize)) {
        for part in &self.parts {
            let skin = part.skin.map(|skin| &self.skins[skin]);
            let matrices: Vec<Affine3A> = skin.iter().flat_map(|skin| skin.matrices(world)).collect();
            for primitive in &self.meshes[part.mesh].primitives {
                for (vertex, &position) in primitive.positions.iter().enumerate() {
                    match skin.zip(primitive.influences.get(vertex)) {
                        Some((skin, influences)) => visit(
                            influences
                                .iter()
                                .map(|(joint, share)| matrices[joint].transform_point3(position) * share)
                                .sum(),
                            skin.joints[usize::from(influences.joints[0])],
                        ),
                        None => visit(world[part.node].transform_point3(position), part.node),
                    }
                }
            }
        }
    }
}
