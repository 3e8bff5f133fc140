//! Live settings, driven as a frame loop drives them, and the files that are kept between runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{LiveSettings, Preferences, Setup, StoredCalibration, WorldChange};
use crate::scene::Scene;
use crate::take::TakeReader;
use crate::tracking::Calibration;
use crate::voice::VoiceSource;

/// A folder with an avatar, a graph and a clip.
struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
        std::fs::copy(assets.join("android.glb"), project.path("me.glb")).unwrap();
        std::fs::copy(assets.join("clips.glb"), project.path("clip.glb")).unwrap();
        let graph = "clips.own = { path = 'clip.glb' }\n[[layers]]\nname = 'a'\nstates.only = { motion = 'own' }";
        project.write("graph.toml", graph);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts a run in `scene.toml`, which is given `text`.
    fn run(&self, text: &str) -> TestRun {
        TestRun::new(Setup::new(Some(self.write("scene.toml", text)), None).load().unwrap(), None)
    }

    /// Starts a run that uses `settings.toml`.
    fn run_remembering(&self, setup: Setup) -> TestRun {
        let (loaded, preferences) = Preferences::recall_from(self.path("settings.toml"), setup).unwrap();
        TestRun::new(loaded, preferences)
    }
}

/// Stands in for a frame loop.
struct TestRun {
    settings: LiveSettings<()>,
    /// The scene that the loop is running.
    scene: Scene,
    /// How `scene` differed from the scene before it.
    world: WorldChange,
    /// While this is set, preparing a scene fails, as when the GPU is out of memory.
    gpu_is_full: Arc<AtomicBool>,
}

impl TestRun {
    fn new(loaded: super::LoadedSetup, preferences: Option<Preferences>) -> Self {
        let gpu_is_full = Arc::new(AtomicBool::new(false));
        let is_full = Arc::clone(&gpu_is_full);
        let prepare = move |_: &_, _: &_, _| {
            anyhow::ensure!(!is_full.load(Ordering::Relaxed), "out of GPU memory");
            Ok(())
        };
        let scene = loaded.scene().clone();
        let mut settings = LiveSettings::new(loaded, preferences, Box::new(prepare)).unwrap();
        settings.unsaved_file = None;
        Self { settings, scene, world: WorldChange::None, gpu_is_full }
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "gave up; the fault is {:?}", self.settings.fault());
            std::thread::sleep(Duration::from_millis(5));
            if let Some(update) = self.settings.poll() {
                self.scene = update.loaded.scene().clone();
                self.world = update.world;
            }
        }
    }

    #[track_caller]
    fn until_loaded(&mut self) {
        self.until(|run| run.settings.is_loaded());
    }

    #[track_caller]
    fn until_fault(&mut self, words: &str) {
        self.until(|run| run.settings.fault().is_some_and(|fault| fault.contains(words)));
    }

    fn speed(&self) -> f32 {
        self.scene.settings.locomotion.speed
    }

    fn vignette(&self) -> f32 {
        self.scene.settings.locomotion.vignette
    }
}

#[test]
fn every_way_of_saving_is_noticed_and_a_setting_keeps_the_world() {
    let project = Project::new();
    let mut run = project.run("avatar.path = 'me.glb'");
    let first = run.scene.clone();
    let path = project.path("scene.toml");
    let spare = project.path("spare");
    let saves: [&dyn Fn(&str); 3] = [
        &|text| std::fs::write(&path, text).unwrap(),
        &|text| std::fs::write(&spare, text).and_then(|()| std::fs::rename(&spare, &path)).unwrap(),
        &|text| std::fs::rename(&path, &spare).and_then(|()| std::fs::write(&path, text)).unwrap(),
    ];
    for (save, speed) in saves.into_iter().zip([1.0, 10.0, 100.0]) {
        save(&format!("avatar.path = 'me.glb'\nlocomotion.speed = {speed}"));
        run.until(|run| run.speed() == speed);
        assert_eq!(run.world, WorldChange::None);
        assert!(Arc::ptr_eq(&run.scene.avatar, &first.avatar) && Arc::ptr_eq(&run.scene.assets, &first.assets));
    }
}

#[test]
fn a_slider_decodes_no_file_again() {
    let project = Project::new();
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut wav = hound::WavWriter::create(project.path("voice.wav"), spec).unwrap();
    wav.write_sample(1_i16).unwrap();
    wav.finalize().unwrap();
    let mut run = project.run("voice.path = 'voice.wav'\ngraph.path = 'graph.toml'");
    let first = run.scene.clone();
    run.settings.set("locomotion.speed", Some(3.into()));
    run.until(|run| run.speed() == 3.0);
    // Recordings compare by identity, so equal voice settings show that the WAV file was not decoded again.
    assert!(matches!(first.settings.voice.source, VoiceSource::Recording(_)));
    assert!(run.scene.settings.voice == first.settings.voice && Arc::ptr_eq(&run.scene.assets, &first.assets));
}

#[test]
fn the_avatar_the_graph_and_its_clips_are_watched_through_a_broken_save() {
    let project = Project::new();
    let mut run = project.run("avatar.path = 'me.glb'\ngraph.path = 'graph.toml'");
    for name in ["me.glb", "graph.toml", "clip.glb"] {
        let before = run.scene.clone();
        let whole = std::fs::read(project.path(name)).unwrap();
        project.write(name, "broken");
        run.until_fault(name);
        assert!(Arc::ptr_eq(&run.scene.assets, &before.assets));
        std::fs::remove_file(project.path(name)).unwrap();
        project.write(name, whole);
        run.until_loaded();
        assert_eq!(run.world, WorldChange::Edited);
        assert_eq!(Arc::ptr_eq(&run.scene.avatar, &before.avatar), name != "me.glb");
    }
}

#[test]
fn the_buffer_beside_a_gltf_is_watched_too() {
    let project = Project::new();
    let bytes = std::fs::read(project.path("me.glb")).unwrap();
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    let mut json: serde_json::Value = serde_json::from_slice(&glb.json).unwrap();
    json["buffers"][0]["uri"] = "me.bin".into();
    project.write("me.gltf", json.to_string());
    let buffer = glb.bin.unwrap();
    project.write("me.bin", &buffer);
    let mut run = project.run("avatar.path = 'me.gltf'");
    let first = run.scene.avatar.model.fingerprint;
    project.write("me.bin", "broken");
    run.until_fault("me.gltf");
    project.write("me.bin", [&buffer[..], b"more"].concat());
    run.until(|run| run.scene.avatar.model.fingerprint != first);
}

#[test]
fn an_edit_in_the_file_wins_over_a_change_to_that_key_only() {
    let project = Project::new();
    let mut run = project.run("");
    run.settings.set("locomotion.speed", Some(0.5.into()));
    run.settings.set("locomotion.vignette", Some(0.5.into()));
    run.until_loaded();
    assert_eq!(run.speed(), 0.5);
    project.write("scene.toml", "locomotion.speed = 3");
    run.until(|run| run.speed() == 3.0);
    assert_eq!((run.vignette(), run.settings.wanted().changes.len()), (0.5, 1));
}

#[test]
fn a_wrong_path_under_a_picked_avatar_leaves_that_avatar_on() {
    let project = Project::new();
    let mut run = project.run("");
    run.settings.open(project.path("me.glb"));
    run.until_loaded();
    project.write("scene.toml", "avatar.path = 'gone.glb'");
    run.until_fault("gone.glb");
    assert!(run.settings.wanted().avatar.is_some() && run.scene.origin.avatar_path.is_some());
}

#[test]
fn a_change_applies_to_the_last_good_file_while_the_saved_one_is_broken() {
    let project = Project::new();
    let mut run = project.run("locomotion.speed = 3");
    project.write("scene.toml", "locomotion.speed = 4\nsped = 4");
    run.until_fault("sped");
    run.settings.set("locomotion.vignette", Some(0.5.into()));
    run.until(|run| run.vignette() == 0.5);
    assert!(run.speed() == 3.0 && run.settings.fault().is_some());
}

#[test]
fn another_scene_replaces_the_world_and_is_watched_unless_it_is_broken() {
    let project = Project::new();
    let mut run = project.run("");
    run.settings.open(project.write("other.toml", "sped = 1"));
    run.until_loaded();
    project.write("scene.toml", "locomotion.speed = 7.5");
    run.until(|run| run.speed() == 7.5);

    run.settings.open(project.write("other.toml", "locomotion.speed = 5"));
    run.until_loaded();
    assert_eq!((run.world, run.speed()), (WorldChange::Replaced, 5.0));
    project.write("other.toml", "locomotion.speed = 8.5");
    run.until(|run| run.speed() == 8.5);
}

#[test]
fn changes_that_are_left_unsaved_outlast_any_number_of_runs() {
    let project = Project::new();
    for speed in [3, 4, 5] {
        let mut run = project.run("");
        run.settings.unsaved_file = Some(project.path("state/unsaved.txt"));
        run.settings.set("locomotion.speed", Some(speed.into()));
    }
    let kept = project.read("state/unsaved.txt");
    assert!(kept.contains("scene.toml\nlocomotion.speed = 3\n") && kept.contains("locomotion.speed = 5\n"), "{kept}");
}

#[test]
fn a_file_that_is_no_avatar_is_forgotten() {
    let project = Project::new();
    let mut run = project.run("");
    run.settings.open(project.path("clip.bvh"));
    run.settings.set("locomotion.speed", Some(3.into()));
    run.until_loaded();
    assert!(run.settings.wanted().avatar.is_none() && run.speed() == 3.0);
}

#[test]
fn a_failed_upload_leaves_the_settings_in_step_with_what_is_running() {
    let project = Project::new();
    let mut run = project.run("");
    run.gpu_is_full.store(true, Ordering::Relaxed);
    run.settings.open(project.path("me.glb"));
    run.until(|run| run.settings.wanted().avatar.is_none());
    project.write("scene.toml", "objects = [{ shape = 'box' }]");
    run.until_fault("GPU");

    run.gpu_is_full.store(false, Ordering::Relaxed);
    run.settings.set("locomotion.speed", Some(3.into()));
    run.until(|run| !run.scene.assets.objects.is_empty());
    // The world that failed to upload is still new to the simulation and the renderer.
    assert_eq!((run.world, &run.scene.origin.avatar_path), (WorldChange::Edited, &None));
}

#[test]
fn an_edit_during_a_replay_applies_and_the_rest_stays_the_takes() {
    let project = Project::new();
    project.write("scene.toml", "locomotion = { speed = 9, vignette = 0.9 }");
    let take = project.write(
        "take.csv",
        "# inhabit take 2\n# scene: scene.toml\n# set: locomotion.speed = 3.0\n\
         time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n0,0,1.6,0,0,0,0,1\n",
    );
    let mut run = TestRun::new(Setup::default().load_for_take(&TakeReader::open(&take).unwrap()).unwrap(), None);
    assert_eq!((run.speed(), run.vignette()), (3.0, 0.0));
    project.write("scene.toml", "locomotion = { speed = 9, vignette = 0.25 }");
    run.until(|run| run.vignette() == 0.25);
    assert_eq!(run.speed(), 3.0);
}

#[test]
fn a_take_finds_its_moved_scene_but_opens_no_network_or_microphone() {
    let project = Project::new();
    let scene = project.write("room.toml", "stream.vmc = 9\nvoice.microphone = true\nlocomotion.speed = 4");
    let take = project.write(
        "take.csv",
        "# inhabit take 1\n# scene: D:\\gone\\room.toml\n# set: tracking.floor_offset = 0.5\n\
         # set: stream.vmc_listen = 9\n# set: avatar.\"path\" = me.glb\n# set: graph = { path = 'graph.toml' }\n# set: graph.path = graph.toml\n\
         time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n0,0,1.6,0,0,0,0,1\n",
    );
    let load =
        |scene| Setup::new(scene, None).load_for_take(&TakeReader::open(&take).unwrap()).unwrap().scene().clone();

    let noted = load(None);
    assert!(noted.assets.mirrors.is_empty() && noted.settings.tracking.floor_offset == 0.5);
    assert!(noted.settings.stream == Default::default() && noted.settings.voice.source == VoiceSource::None);
    assert!(noted.origin.avatar_path.is_none() && noted.assets.files.is_empty());

    let chosen = load(Some(scene));
    assert!(chosen.settings.stream != Default::default() && chosen.settings.tracking.floor_offset == 0.5);

    let other = load(Some(project.write("other.toml", "tracking.floor_offset = 0.1")));
    assert_eq!((other.settings.tracking.floor_offset, other.settings.locomotion.speed), (0.1, 4.0));
}

#[test]
fn settings_outlast_a_missing_avatar_and_a_damaged_or_newer_file_is_left_alone() {
    let project = Project::new();
    let avatar = project.path("me.glb");
    let run = |given: Option<PathBuf>, speed: f64| {
        let mut run = project.run_remembering(Setup::new(None, given));
        run.settings.set("locomotion.speed", Some(speed.into()));
        (run.scene.origin.avatar_path.clone(), run.speed())
    };
    run(Some(avatar.clone()), 3.0);
    let quoted = toml::Value::from(avatar.to_str().unwrap());
    let written = format!("version = 1\navatar = {quoted}\n\n[changes]\n\"locomotion.speed\" = 3.0\n");
    assert_eq!(project.read("settings.toml"), written);

    std::fs::rename(&avatar, project.path("unplugged")).unwrap();
    assert_eq!(run(None, 4.0), (None, 3.0));
    std::fs::rename(project.path("unplugged"), &avatar).unwrap();
    assert_eq!(run(None, 4.0), (Some(avatar), 4.0));

    for damaged in ["version = 1\nchanges.'locomotion.speed' = nan", "version = 2", "\0"] {
        project.write("settings.toml", damaged);
        assert_eq!(run(None, 5.0), (None, 2.0));
        assert_eq!(project.read("settings.toml"), damaged);
    }
}

#[test]
fn two_running_copies_keep_each_others_settings() {
    let project = Project::new();
    project.write("settings.toml", "version = 1 # mine\n[changes]\n'locomotion.teleport' = false\n");
    let mut first = project.run_remembering(Setup::new(None, Some(project.path("me.glb"))));
    let mut second = project.run_remembering(Setup::default());
    first.settings.set("locomotion.speed", Some(3.into()));
    first.settings.set("locomotion.teleport", None);
    second.settings.set("locomotion.vignette", Some(0.5.into()));
    drop([first, second]);

    let next = project.run_remembering(Setup::default());
    assert_eq!((next.speed(), next.vignette(), next.scene.settings.locomotion.teleport), (3.0, 0.5, true));
    assert!(next.scene.origin.avatar_path.is_some() && project.read("settings.toml").contains("# mine"));

    let mut late = project.run_remembering(Setup::default());
    project.write("settings.toml", "version = 2");
    late.settings.set("locomotion.speed", Some(4.into()));
    drop(late);
    assert_eq!(project.read("settings.toml"), "version = 2");
}

#[test]
fn what_describes_the_wearer_applies_in_any_scene_that_does_not_set_it() {
    let project = Project::new();
    let stored = "version = 1\n[changes]\n'tracking.wrist_pitch_degrees' = 42.0\n'locomotion.speed' = 3.0\n\
                  'avatar.proportions.legs' = 1.2\n";
    project.write("settings.toml", stored);
    let scene = project.write("scene.toml", "locomotion.speed = 5");
    let mut dropped_on = project.run_remembering(Setup::default());
    dropped_on.settings.open(scene.clone());
    dropped_on.until_loaded();
    for run in [project.run_remembering(Setup::new(Some(scene), None)), dropped_on] {
        let settings = &run.scene.settings;
        assert_eq!((settings.tracking.wrist_pitch_degrees, run.speed()), (Some(42.0), 5.0));
        assert!(settings.proportions.legs == 1.0 && !run.settings.is_unsaved());
    }
    assert_eq!(project.read("settings.toml"), stored);
}

#[test]
fn the_calibration_is_stored_with_its_version_and_a_newer_one_is_left_alone() {
    let project = Project::new();
    let recall = || StoredCalibration::recall_from(Some(project.path("new/calibration.toml")));
    let calibration = Calibration::new(1.5, Some(1.25));
    recall().remember(calibration);
    assert_eq!(project.read("new/calibration.toml"), "version = 1\neye_height = 1.5\nwrist_span = 1.25\n");
    let windows = "\u{feff}version = 1\r\neye_height = 1.5\r\nwrist_span = 1.25\r\n";
    for bytes in [windows.into(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        project.write("new/calibration.toml", bytes);
        assert_eq!(recall().recalled, Some(calibration));
    }

    // A running copy that has measured nothing new does not overwrite another copy's new measurements.
    let idle = recall();
    recall().remember(Calibration::new(1.7, None));
    idle.remember(calibration);
    assert_eq!(recall().recalled, Some(Calibration::new(1.7, None)));

    let already_running = recall();
    let newer = "version = 2\nstature = 1.8\n";
    project.write("new/calibration.toml", newer);
    assert_eq!(recall().recalled, None);
    recall().remember(calibration);
    already_running.remember(calibration);
    assert_eq!(project.read("new/calibration.toml"), newer);
}
