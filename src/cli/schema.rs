//! `inhabit schema`

use anyhow::Result;

#[derive(clap::Args)]
#[group(id = "schema")]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<()> {
    crate::log::say(crate::scene::schema().trim_end());
    Ok(())
}
