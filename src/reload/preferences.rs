//! What is remembered from one run to the next, when there is no scene file to keep it in.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Reloader, Setup};
use crate::io::files;
use crate::settings::Document;

const VERSION: u32 = 1;
/// So that a slider is not written out at every step.
const DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u32,
    avatar: Option<PathBuf>,
    #[serde(default)]
    changes: BTreeMap<String, toml::Value>,
}

pub struct Preferences {
    path: PathBuf,
    stored: Stored,
    /// The avatar could not be opened, as when its drive is unplugged. It is kept until another is chosen.
    away: bool,
    unwritten_since: Option<Instant>,
}

impl Preferences {
    /// The studio as it was left, with `avatar` if one is given. Nothing that was remembered can stop it from opening.
    pub fn recall(avatar: Option<PathBuf>) -> Result<(Reloader, Option<Self>)> {
        match dirs::config_dir() {
            Some(folder) => Self::recall_from(folder.join("inhabit").join("settings.toml"), avatar),
            None => Ok((Reloader::open(Setup::new(None, avatar))?, None)),
        }
    }

    fn recall_from(path: PathBuf, avatar: Option<PathBuf>) -> Result<(Reloader, Option<Self>)> {
        let stored = match read(&path) {
            Ok(stored) => stored,
            Err(error) => {
                tracing::error!("{error:#}\nNothing is remembered until {} is mended or removed.", path.display());
                return Ok((Reloader::open(Setup::new(None, avatar))?, None));
            }
        };
        let open = |avatar| Reloader::open(setup(&stored, avatar));
        let reloader = match (avatar, &stored.avatar) {
            (None, Some(last)) => open(Some(last.clone())).or_else(|error| {
                tracing::error!("your last avatar cannot be worn: {error:#}");
                open(None)
            })?,
            (given, _) => open(given)?,
        };
        let away = reloader.setup.avatar.is_none() && stored.avatar.is_some();
        Ok((reloader, Some(Self { path, stored, away, unwritten_since: None })))
    }

    /// Takes note of a setup that has loaded, unless it has a scene file.
    pub fn note(&mut self, setup: &Setup) {
        self.away &= setup.avatar.is_none();
        let worn = setup
            .avatar
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok())
            .filter(|path| path.to_str().is_some());
        let avatar = if self.away { self.stored.avatar.clone() } else { worn };
        let new = Stored { version: VERSION, avatar, changes: setup.changes.clone() };
        if setup.scene.is_none() && new != self.stored {
            self.stored = new;
            self.unwritten_since.get_or_insert_with(Instant::now);
        }
    }

    pub fn keep_soon(&mut self) {
        if self.unwritten_since.is_some_and(|since| since.elapsed() > DELAY) {
            self.keep();
        }
    }

    fn keep(&mut self) {
        let write = || {
            std::fs::create_dir_all(files::folder_of(&self.path))?;
            crate::io::write_whole(&self.path, |out| Ok(out.write_all(toml::to_string(&self.stored)?.as_bytes())?))
        };
        if self.unwritten_since.is_some()
            && let Err(error) = write()
        {
            tracing::error!("cannot remember the settings in {}: {error:#}", self.path.display());
        }
        self.unwritten_since = None;
    }
}

impl Drop for Preferences {
    fn drop(&mut self) {
        self.keep();
    }
}

fn read(path: &Path) -> Result<Stored> {
    if !path.exists() {
        return Ok(Stored { version: VERSION, ..Stored::default() });
    }
    let stored: Stored = Document::read(path)?.parse()?;
    ensure!(stored.version <= VERSION, "the settings are in format {}, from a newer release", stored.version);
    setup(&stored, None).load().context("a remembered setting is wrong")?;
    Ok(stored)
}

fn setup(stored: &Stored, avatar: Option<PathBuf>) -> Setup {
    let mut setup = Setup::new(None, avatar);
    setup.changes.clone_from(&stored.changes);
    setup
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_outlast_a_missing_avatar_and_a_damaged_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (path, avatar) = (folder.path().join("settings.toml"), folder.path().join("me.glb"));
        let run = |given: Option<PathBuf>, speed: Option<f64>| {
            let (mut reloader, preferences) = Preferences::recall_from(path.clone(), given).unwrap();
            reloader.setup.changes.extend(speed.map(|speed| ("locomotion.speed".to_owned(), speed.into())));
            preferences.into_iter().for_each(|mut preferences| preferences.note(&reloader.setup));
            (reloader.scene().avatar_path.clone(), reloader.scene().locomotion.speed)
        };
        let plug_in = || std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/android.glb"), &avatar).unwrap();
        plug_in();
        run(Some(avatar.clone()), Some(3.0));
        let written = format!(
            "version = 1\navatar = {}\n\n[changes]\n\"locomotion.speed\" = 3.0\n",
            toml::Value::from(avatar.to_str().unwrap())
        );
        assert_eq!(std::fs::read_to_string(&path).unwrap(), written);

        std::fs::remove_file(&avatar).unwrap();
        assert_eq!(run(None, Some(4.0)), (None, 3.0));
        plug_in();
        assert_eq!(run(None, None), (Some(avatar), 4.0));

        for damaged in ["version = 1\nchanges.'locomotion.speed' = nan", "version = 2", "\0"] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(run(None, Some(5.0)), (None, 2.0));
            assert_eq!(std::fs::read_to_string(&path).unwrap(), damaged);
        }
    }
}
