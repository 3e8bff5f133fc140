//! The `--voice` option, which several commands have.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::scene::Scene;
use crate::voice::{Recording, VoiceSource};

#[derive(clap::Args)]
pub struct VoiceOption {
    /// Move the lips to this recording, from the first frame on
    #[arg(long, value_name = "FILE.wav")]
    voice: Option<PathBuf>,
}

impl VoiceOption {
    pub fn path(&self) -> Option<&Path> {
        self.voice.as_deref()
    }

    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        self.source()?.into_iter().for_each(|source| scene.voice.source = source);
        Ok(())
    }

    pub fn source(&self) -> Result<Option<VoiceSource>> {
        self.voice.as_deref().map(|path| Ok(VoiceSource::Recording(Arc::new(Recording::load(path)?)))).transpose()
    }
}
