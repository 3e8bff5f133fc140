//! Loads a scene again whenever its files or its setup change, and says how much of it is new.

use std::collections::BTreeSet;

use anyhow::Result;
use toml::{Table, Value};

use super::Setup;
use super::watch::Watch;
use crate::scene::{Files, Scene};
use crate::settings::Document;
use crate::voice::VoiceSource;

/// The tables that a running simulation cannot take up.
const WORLD_TABLES: [&str; 8] = ["graph", "drops", "spawn", "light", "floor", "mirrors", "objects", "characters"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorldChange {
    /// Only the wearer's avatar and settings may differ.
    None,
    /// It starts again, round the wearer.
    Edited,
    /// It starts again, from its spawn point.
    Replaced,
}

pub struct Revision {
    pub scene: Scene,
    pub world: WorldChange,
}

pub struct Reloader {
    /// What is asked for. A change is dropped from it when the file is given another value for that key.
    pub setup: Setup,
    files: Files,
    watch: Watch,
    good: Good,
}

/// The last load that succeeded.
struct Good {
    setup: Setup,
    scene: Scene,
    saved: Saved,
    watch: Watch,
}

/// The scene's file.
struct Saved {
    text: String,
    table: Table,
}

impl Reloader {
    pub fn open(setup: Setup) -> Result<Self> {
        let (mut files, mut watch) = (Files::default(), Watch::default());
        let (scene, saved) = load(&mut setup.clone(), None, &mut files, &mut watch)?;
        Ok(Self { good: Good { setup: setup.clone(), scene, saved, watch: watch.clone() }, setup, files, watch })
    }

    pub fn scene(&self) -> &Scene {
        &self.good.scene
    }

    /// Whether a file has been saved since the last load. Call it a few times a second.
    pub fn is_stale(&mut self) -> bool {
        self.watch.poll()
    }

    /// After an error the scene is as it was. A file that could not be opened in place of another is forgotten.
    pub fn reload(&mut self) -> Result<Revision> {
        let Self { setup, files, watch, good } = self;
        let same_file = setup.scene == good.setup.scene;
        let others_saved = good.watch.changed().any(|path| Some(path) != setup.scene.as_deref());
        let same_avatar = setup.avatar == good.setup.avatar;
        let earlier = watch.clone();
        let (scene, saved) = load(setup, same_file.then_some(&good.saved.table), files, watch).inspect_err(|_| {
            if !same_file {
                (*setup, *watch) = (good.setup.clone(), earlier);
            } else if !same_avatar {
                *watch = earlier;
            }
            setup.avatar.clone_from(&good.setup.avatar);
        })?;
        let differs = |table: &&str| saved.table.get(*table) != good.saved.table.get(*table);
        let (scene, world) = if !same_file || differs(&"spawn") {
            (scene, WorldChange::Replaced)
        } else if others_saved || WORLD_TABLES.iter().any(differs) {
            (scene, WorldChange::Edited)
        } else {
            (in_world_of(&good.scene, scene, !differs(&"voice")), WorldChange::None)
        };
        *good = Good { setup: setup.clone(), scene: scene.clone(), saved, watch: watch.clone() };
        Ok(Revision { scene, world })
    }

    /// After an error: the last good file with any changes made since, so that a slider works in spite of a mistake.
    pub fn fall_back(&mut self) -> Option<Revision> {
        let Self { setup, files, good, .. } = self;
        let path = setup.scene.as_ref().filter(|_| *setup != good.setup)?;
        let scene = setup.build(&Document::new(path, &good.saved.text), files).ok()?;
        (good.scene, good.setup) = (in_world_of(&good.scene, scene, true), setup.clone());
        Some(Revision { scene: good.scene.clone(), world: WorldChange::None })
    }
}

/// What the renderer and the simulation already hold stays in use.
fn in_world_of(old: &Scene, mut new: Scene, same_voice: bool) -> Scene {
    let Scene { graph, drops, light, floor, objects, roles, voice, .. } = old.clone();
    if same_voice && matches!(new.voice.source, VoiceSource::Recording(_)) {
        new.voice.source = voice.source;
    }
    Scene { graph, drops, light, floor, objects, roles, ..new }
}

fn load(setup: &mut Setup, earlier: Option<&Table>, files: &mut Files, watch: &mut Watch) -> Result<(Scene, Saved)> {
    watch.during(|named| {
        named.extend(setup.scene.iter().chain(&setup.avatar).cloned());
        let document = crate::scene::document(setup.scene.as_deref())?;
        let saved: Table = document.parse()?;
        if let Some(earlier) = earlier {
            let edited = |key: &str| value_at(earlier, key) != value_at(&saved, key);
            [&mut setup.changes, &mut setup.noted]
                .into_iter()
                .for_each(|changes| changes.retain(|key, _| !edited(key)));
            setup.avatar.take_if(|_| edited("avatar.path"));
        }
        let scene = setup.build(&document, files);
        named.extend(document.named_files().into_iter().collect::<BTreeSet<_>>());
        Ok((scene?, Saved { text: document.text().to_owned(), table: saved }))
    })
}

fn value_at<'a>(table: &'a Table, key: &str) -> Option<&'a Value> {
    let mut names = key.split('.');
    let first = table.get(names.next()?)?;
    names.try_fold(first, |value, name| value.get(name))
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use super::*;

    fn open(text: &str) -> (tempfile::TempDir, PathBuf, Reloader) {
        let folder = tempfile::tempdir().unwrap();
        let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
        std::fs::copy(assets.join("android.glb"), folder.path().join("me.glb")).unwrap();
        std::fs::copy(assets.join("clips.glb"), folder.path().join("clip.glb")).unwrap();
        let graph = "clips.own = { path = 'clip.glb' }\n[[layers]]\nname = 'a'\nstates.only = { motion = 'own' }";
        std::fs::write(folder.path().join("graph.toml"), graph).unwrap();
        let path = folder.path().join("scene.toml");
        std::fs::write(&path, text).unwrap();
        let reloader = Reloader::open(Setup::new(Some(path.clone()), None)).unwrap();
        (folder, path, reloader)
    }

    #[track_caller]
    fn notice(reloader: &mut Reloader) -> Result<Revision> {
        assert!(!reloader.is_stale() && reloader.is_stale());
        let revision = reloader.reload();
        assert!(!reloader.is_stale());
        revision
    }

    #[test]
    fn every_way_of_saving_is_noticed_and_a_setting_keeps_the_world() {
        let (folder, path, mut reloader) = open("avatar.path = 'me.glb'");
        let (first, spare) = (reloader.scene().clone(), folder.path().join("spare"));
        let saves: [&dyn Fn(&str); 3] = [
            &|text| std::fs::write(&path, text).unwrap(),
            &|text| std::fs::write(&spare, text).and_then(|()| std::fs::rename(&spare, &path)).unwrap(),
            &|text| std::fs::rename(&path, &spare).and_then(|()| std::fs::write(&path, text)).unwrap(),
        ];
        for (save, speed) in saves.into_iter().zip([1.0, 10.0, 100.0]) {
            save(&format!("avatar.path = 'me.glb'\nlocomotion.speed = {speed}"));
            let Revision { scene, world } = notice(&mut reloader).unwrap();
            assert_eq!((scene.locomotion.speed, world), (speed, WorldChange::None));
            assert!(Arc::ptr_eq(&scene.avatar, &first.avatar) && Arc::ptr_eq(&scene.floor, &first.floor));
        }
    }

    #[test]
    fn the_avatar_the_graph_and_its_clips_are_watched_through_a_broken_save() {
        let (folder, _, mut reloader) = open("avatar.path = 'me.glb'\ngraph.path = 'graph.toml'");
        for name in ["me.glb", "graph.toml", "clip.glb"] {
            let (path, before) = (folder.path().join(name), reloader.scene().clone());
            let whole = std::fs::read(&path).unwrap();
            std::fs::write(&path, "broken").unwrap();
            let error = format!("{:#}", notice(&mut reloader).err().unwrap());
            assert!(error.contains(name) && Arc::ptr_eq(&reloader.scene().graph, &before.graph), "{error}");
            std::fs::remove_file(&path).and_then(|()| std::fs::write(&path, whole)).unwrap();
            let Revision { scene, world } = notice(&mut reloader).unwrap();
            assert_eq!((world, Arc::ptr_eq(&scene.avatar, &before.avatar)), (WorldChange::Edited, name != "me.glb"));
        }
    }

    #[test]
    fn an_edit_in_the_file_wins_over_a_change_to_that_key_only() {
        let (_folder, path, mut reloader) = open("");
        reloader.setup.changes = ["speed", "vignette"].map(|key| (format!("locomotion.{key}"), 0.5.into())).into();
        assert_eq!(reloader.reload().unwrap().scene.locomotion.speed, 0.5);
        std::fs::write(&path, "locomotion.speed = 3").unwrap();
        let settings = notice(&mut reloader).unwrap().scene.locomotion;
        assert_eq!((settings.speed, settings.vignette), (3.0, 0.5));
    }

    #[test]
    fn a_wrong_path_under_a_given_avatar_fails_once() {
        let (folder, path, mut reloader) = open("");
        reloader.setup.avatar = Some(folder.path().join("me.glb"));
        reloader.reload().unwrap();
        std::fs::write(&path, "avatar.path = 'gone.glb'").unwrap();
        assert!(notice(&mut reloader).is_err() && !reloader.is_stale() && reloader.setup.avatar.is_some());
    }

    #[test]
    fn a_change_applies_to_the_last_good_file_while_the_saved_one_is_broken() {
        let (_folder, path, mut reloader) = open("locomotion.speed = 3");
        std::fs::write(&path, "locomotion.speed = 3\nsped = 4").unwrap();
        assert!(notice(&mut reloader).is_err() && reloader.fall_back().is_none());
        reloader.setup.changes.insert("locomotion.vignette".into(), 0.5.into());
        assert!(reloader.reload().is_err());
        let settings = reloader.fall_back().unwrap().scene.locomotion;
        assert_eq!((settings.speed, settings.vignette), (3.0, 0.5));
    }

    #[test]
    fn another_scene_replaces_the_world_and_is_watched_unless_it_is_broken() {
        let (folder, first, mut reloader) = open("");
        let other = folder.path().join("other.toml");
        for (text, in_use) in [("sped = 1", &first), ("locomotion.speed = 5", &other)] {
            std::fs::write(&other, text).unwrap();
            reloader.setup = Setup::new(Some(other.clone()), None);
            assert_eq!(
                reloader.reload().ok().map(|revision| revision.world),
                (*in_use == other).then_some(WorldChange::Replaced)
            );
            std::fs::write(in_use, "locomotion.speed = 7.5").unwrap();
            assert_eq!(notice(&mut reloader).unwrap().scene.locomotion.speed, 7.5);
        }
    }

    #[test]
    fn a_file_that_is_no_avatar_is_named_and_forgotten() {
        let (folder, _, mut reloader) = open("");
        reloader.setup.avatar = Some(folder.path().join("graph.toml"));
        assert!(format!("{:#}", reloader.reload().err().unwrap()).contains("graph.toml"));
        assert!(reloader.setup.avatar.is_none() && reloader.reload().is_ok());
    }
}
