//! The wearer's measurements, as they are stored.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, Serialize};

use crate::io::files;
use crate::settings::Document;
use crate::settings::Stature;

const VERSION: u32 = 1;

/// What has been measured of a wearer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    #[serde(with = "Stature::<f32>")]
    pub(super) eye_height: f32,
    /// From wrist to wrist, with the arms spread.
    #[serde(default, with = "Stature::<Option<f32>>", skip_serializing_if = "Option::is_none")]
    pub(super) wrist_span: Option<f32>,
}

fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format_args!("format {other} is from another release; update inhabit"))),
    }
}

impl Calibration {
    pub(super) fn new(eye_height: f32, wrist_span: Option<f32>) -> Self {
        Self { version: VERSION, eye_height, wrist_span }
    }

    /// The one in the user's config folder. One that cannot be read is a warning, as measuring again mends it.
    pub(crate) fn recall() -> Option<Self> {
        let path = remembered().filter(|path| path.exists())?;
        Self::load(&path).inspect_err(|error| tracing::warn!("{error:#}; measuring again")).ok()
    }

    pub(crate) fn remember(&self) -> Result<()> {
        self.save(&remembered().context("this user has no config folder to keep the calibration in")?)
    }

    fn load(path: &Path) -> Result<Self> {
        Document::read(path)?.parse()
    }

    fn save(&self, path: &Path) -> Result<()> {
        let folder = files::folder_of(path);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        crate::io::write_whole(path, |out| Ok(std::io::Write::write_all(out, toml::to_string(self)?.as_bytes())?))
    }
}

fn remembered() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("inhabit").join("calibration.toml"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_stored_with_its_version() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new").join("calibration.toml");
        let calibration = Calibration::new(1.5, Some(1.25));
        calibration.save(&path).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "version = 1\neye_height = 1.5\nwrist_span = 1.25\n");
        assert_eq!(Calibration::load(&path).unwrap(), calibration);
        let windows = "\u{feff}version = 1\r\neye_height = 1.5\r\nwrist_span = 1.25\r\n";
        for bytes in [windows.into(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
            std::fs::write(&path, bytes).unwrap();
            assert_eq!(Calibration::load(&path).unwrap(), calibration);
        }
        std::fs::write(&path, "version = 2\neye_height = 1.5\n").unwrap();
        assert!(format!("{:#}", Calibration::load(&path).unwrap_err()).contains("update inhabit"));
    }
}
