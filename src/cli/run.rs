//! Not yet written.

#[derive(clap::Args)]
#[group(id = "run")]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("not yet written")
}
