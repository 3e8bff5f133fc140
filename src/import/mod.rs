//! Importers. The bytes of a glTF, VRM, BVH or FBX file go in, and a [`Model`] of plain data comes out.
//!
//! `load` picks the parser, and `gltf/`, `fbx/` and `bvh` are the parsers. The other files define the data. Nothing here
//! needs a GPU or knows what a humanoid is.
//!
//! Files are untrusted. Every index in a `Model` has been checked, and memory is counted against a budget from
//! `io::limits` before it is taken.

mod animation;
mod bvh;
mod encoded_image;
mod expression;
#[cfg(feature = "fbx")]
mod fbx;
mod folder;
mod gltf;
mod licence;
mod light;
mod load;
mod material;
mod mesh;
mod model;
mod skeleton;
mod spring;
mod textures;
mod vrm;

pub use animation::{Animation, Channel, Interpolation, Property};
pub use encoded_image::EncodedImage;
pub use expression::{ColorBind, Expression, LookAt, MorphBind, Override, RangeMap, TextureBind};
pub use licence::Licence;
pub use light::{LightKind, PunctualLight};
pub use material::{
    AlphaMode, Clearcoat, Image, Material, MaterialColor, Sampler, Shading, Slot, Specular, Texture, Toon, Wrap,
};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Skin, Submesh, VertexDelta};
pub use model::{FirstPerson, Model, Part};
pub use skeleton::{Node, Skeleton, Transform};
pub use spring::{Collider, ColliderShape, SpringJoint, Springs};
pub use textures::DecodedTextures;
pub use vrm::{Constraint, ConstraintKind, Vrm};
