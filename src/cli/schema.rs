//! `inhabit schema`: prints the JSON Schema of a scene file, with which an editor completes and checks keys.

use anyhow::Result;

#[derive(clap::Args)]
pub struct SchemaArguments {}

pub fn run(_: SchemaArguments) -> Result<()> {
    crate::log::say(crate::scene::schema().trim_end());
    Ok(())
}
