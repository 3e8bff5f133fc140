//! The workload of loading an avatar.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::humanoid::Description;
use crate::import::Model;
use crate::scene::{Avatar, BUILT_IN_AVATAR};

/// Does all the work of loading an avatar short of uploading it to the GPU: parses the file, decodes its textures and
/// finds its humanoid. Without a `path` it loads the built-in avatar.
pub(crate) fn load_avatar(path: Option<&Path>) -> Result<Avatar> {
    let model = match path {
        Some(path) => Model::load(path)?,
        None => Model::parse(BUILT_IN_AVATAR, None)?,
    };
    black_box(model.decode_textures());
    Avatar::new(Arc::new(model), &Description::default())
}
