//! `inhabit init`: writes a copy of the built-in scene for the user to edit, with its JSON Schema beside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::protection::ForceOption;
use crate::log::say;
use crate::{io, scene};

#[derive(clap::Args)]
pub struct InitArguments {
    /// The file to create
    #[arg(default_value = "scene.toml")]
    file: PathBuf,
    #[command(flatten)]
    force: ForceOption,
}

pub fn run(InitArguments { file, force }: InitArguments) -> Result<()> {
    let schema_path = file.with_file_name(scene::SCHEMA_NAME);
    ensure!(
        file != schema_path,
        "{} is the name of the schema; give the scene another, such as scene.toml",
        file.display()
    );
    // A scene is there to be edited, so an existing one never counts as an output that can be made again.
    force.check_can_write(&file, |_| false)?;
    force.check_can_write(&schema_path, is_our_schema)?;
    io::write_whole(&file, |out| Ok(out.write_all(scene::STUDIO.as_bytes())?))?;
    io::write_whole(&schema_path, |out| Ok(out.write_all(scene::schema().as_bytes())?))?;
    say(format_args!(
        "Wrote {0}. Use it with: inhabit --scene \"{0}\"\n\
         A scene has its own avatar. Your remembered wrists, viewpoint and comfort apply unless it sets them.",
        file.display()
    ));
    Ok(())
}

/// Whether the file at `path` is a schema that some release of inhabit wrote.
fn is_our_schema(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| scene::is_our_schema(&text))
}
