//! Not yet written.

#[derive(clap::Args)]
#[group(id = "doctor")]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("not yet written")
}
