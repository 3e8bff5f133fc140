//! glTF, VRM, BVH and FBX files into plain data. Nothing here needs a GPU or knows what a humanoid is.

mod animation;
mod bvh;
mod expression;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod material;
mod mesh;
mod picture;
mod skeleton;
mod spring;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::{Affine3A, Vec3};

pub use animation::{Animation, Channel, Interpolation, Property};
pub use expression::{Expression, LookAt, MorphBind, Override, RangeMap, TextureBind};
pub use material::{AlphaMode, Image, Material, Sampler, Shading, Slot, Texture, Toon, Wrap};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Skin};
pub use picture::Picture;
pub use skeleton::{Node, Skeleton, Transform};
pub use spring::{Collider, ColliderShape, SpringJoint, Springs};

use crate::io::limits;

/// Everything in one file. Every index in it has been checked.
#[derive(Debug, Default)]
pub struct Model {
    pub skeleton: Skeleton,
    pub meshes: Vec<Mesh>,
    /// The meshes that the file's scene shows.
    pub parts: Vec<Part>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub animations: Vec<Animation>,
    pub vrm: Option<Vrm>,
    pub constraints: Vec<Constraint>,
    pub springs: Springs,
    /// Raw motion capture, with no agreed floor, origin or facing.
    pub captured: bool,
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
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = crate::io::files::read(path)?;
        Self::parse(&bytes, Some(crate::io::files::folder_of(path)))
            .with_context(|| format!("cannot load {}", path.display()))
    }

    /// `folder` holds the buffers and images that a `.gltf` names.
    pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        let model = Self::parse_by_content(bytes, folder)?;
        model.check_reach().map(|()| model)
    }

    fn parse_by_content(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        let start = crate::io::files::decode_text(&bytes[..bytes.len().min(256)]);
        match start.trim_start() {
            "" => bail!("the file is empty; save or download it again"),
            start if start.starts_with("glTF") || start.starts_with('{') => gltf::parse(bytes, folder),
            start if start.starts_with("HIERARCHY") => bvh::parse(&crate::io::files::decode_text(bytes)),
            #[cfg(feature = "fbx")]
            start if start.starts_with("Kaydara FBX") => fbx::parse(bytes),
            #[cfg(feature = "fbx")]
            start if start.starts_with("; FBX") => fbx::parse(crate::io::files::decode_text(bytes).as_bytes()),
            #[cfg(not(feature = "fbx"))]
            start if start.starts_with("Kaydara FBX") || start.starts_with("; FBX") => {
                bail!("this build reads no FBX; build with the `fbx` feature, or convert the file to .glb")
            }
            _ => bail!("this is not a glTF, VRM, BVH or FBX file; export the model as .glb"),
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
