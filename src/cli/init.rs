//! `inhabit init`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::scene;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to create
    #[arg(default_value = "scene.toml")]
    file: PathBuf,
}

pub fn run(Arguments { file }: Arguments) -> Result<()> {
    ensure!(!file.exists(), "{} already exists; give another name, or remove it first", file.display());
    crate::io::write_whole(&file, |out| Ok(out.write_all(scene::STUDIO.as_bytes())?))?;
    let schema = file.with_file_name(scene::SCHEMA_NAME);
    crate::io::write_whole(&schema, |out| Ok(out.write_all(scene::schema().as_bytes())?))?;
    crate::log::say(format_args!(
        "Wrote {0}. Use it with: inhabit --scene \"{0}\"\nA scene starts from its own avatar and settings, and not from those that are remembered.",
        file.display()
    ));
    Ok(())
}
