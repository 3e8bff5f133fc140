//! Finding an avatar among the user's folders, by pointing alone.

use std::path::{Path, PathBuf};

use egui::{Button, Label, Ui};

use super::Status;
use crate::io::files;
use crate::ui::Command;

const ROWS: usize = 5;
const COLUMNS: usize = 2;

#[derive(Default)]
pub struct Browser {
    /// An empty path is the list of drives.
    folder: Option<PathBuf>,
    /// Avatars, then folders: each with whether it is a folder.
    entries: Vec<(bool, PathBuf)>,
    page: usize,
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
        let worn = status.scene.origin.avatar_path.as_ref().and_then(|path| std::path::absolute(path).ok());
        let folder = self.folder.clone().unwrap_or_else(|| self.enter(first_folder(worn.as_deref())));
        ui.horizontal(|ui| {
            let drives = cfg!(windows).then(PathBuf::new);
            let places = [
                ("Up", folder.parent().map(Path::to_owned).or(drives)),
                ("Home", dirs::home_dir()),
                ("Downloads", dirs::download_dir()),
                ("Refresh", Some(folder.clone())),
            ];
            for (label, place) in places.into_iter().filter_map(|(label, place)| Some((label, place?))) {
                if ui.button(label).clicked() {
                    self.enter(place);
                }
            }
            if ui.add_enabled(status.setup.avatar.is_some(), Button::new("Take off")).clicked() {
                commands.push(Command::Undress);
            }
        });
        ui.add(Label::new(ending_of(&folder)).truncate());
        match self.page_of_entries(ui, worn.as_deref()) {
            Some((true, folder)) => drop(self.enter(folder)),
            Some((false, avatar)) => commands.push(Command::Open(avatar)),
            None => {}
        }
        self.turn_pages(ui);
    }

    /// The one that was clicked.
    fn page_of_entries(&self, ui: &mut Ui, worn: Option<&Path>) -> Option<(bool, PathBuf)> {
        let (spacing, mut clicked) = (ui.spacing().item_spacing.x, None);
        let size = egui::vec2(ui.available_width() / COLUMNS as f32 - spacing, ui.spacing().interact_size.y);
        for row in self.entries.chunks(COLUMNS).skip(self.page * ROWS).take(ROWS) {
            ui.horizontal(|ui| {
                for entry @ (is_folder, path) in row {
                    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
                    let button = Button::new(format!("{name}{}", if *is_folder { " /" } else { "" })).truncate();
                    if ui.add_sized(size.floor(), button.selected(Some(path.as_path()) == worn)).clicked() {
                        clicked = Some(entry.clone());
                    }
                }
            });
        }
        clicked
    }

    fn turn_pages(&mut self, ui: &mut Ui) {
        match self.entries.len().div_ceil(ROWS * COLUMNS) {
            0 => drop(ui.label("There is no .glb, .gltf or .vrm file here.")),
            1 => {}
            pages => drop(ui.horizontal(|ui| {
                let turn = [("Previous", pages - 1), ("Next", 1)]
                    .map(|(label, by)| by * usize::from(ui.button(label).clicked()));
                self.page = (self.page + turn[0] + turn[1]) % pages;
                ui.label(format!("{} of {pages}", self.page + 1));
            })),
        }
    }

    fn enter(&mut self, folder: PathBuf) -> PathBuf {
        *self = Self { entries: list(&folder), folder: Some(folder.clone()), page: 0 };
        folder
    }
}

/// The worn avatar's, else this one if it has avatars, else where a browser saves them.
fn first_folder(worn: Option<&Path>) -> PathBuf {
    let here = std::env::current_dir().ok().filter(|here| list(here).iter().any(|(is_folder, _)| !is_folder));
    let beside = worn.and_then(Path::parent).map(Path::to_owned);
    beside.or(here).or_else(dirs::download_dir).or_else(dirs::home_dir).unwrap_or_default()
}

fn list(folder: &Path) -> Vec<(bool, PathBuf)> {
    if folder.as_os_str().is_empty() {
        let drives = ('C'..='Z').map(|letter| PathBuf::from(format!("{letter}:\\")));
        return drives.filter(|drive| drive.is_dir()).map(|drive| (true, drive)).collect();
    }
    let found = folder.read_dir().inspect_err(|error| tracing::error!("cannot list {}: {error}", folder.display()));
    let shown = |entry: std::fs::DirEntry| {
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        let is_folder = kind.is_dir() || kind.is_symlink() && path.is_dir();
        let wanted = is_folder || ["glb", "gltf", "vrm"].contains(&files::ending(&path).as_str());
        (wanted && !entry.file_name().to_string_lossy().starts_with('.')).then_some((is_folder, path))
    };
    let mut entries: Vec<_> = found.into_iter().flatten().flatten().filter_map(shown).collect();
    entries.sort_by_cached_key(|(is_folder, path)| (*is_folder, path.to_string_lossy().to_lowercase()));
    entries
}

/// The end of a long path says more than its start.
fn ending_of(folder: &Path) -> String {
    const LETTERS: usize = 44;
    let path = folder.to_string_lossy();
    path.char_indices().rev().nth(LETTERS).map_or(path.to_string(), |(at, _)| format!("…{}", &path[at..]))
}
