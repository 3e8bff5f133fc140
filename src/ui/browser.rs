//! A file browser for choosing an avatar. It is made only of buttons, so that it works in a headset with no keyboard.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use egui::{Button, Label, Ui, vec2};

use super::{RunCommand, RunStatus, messages};
use crate::io::{Pending, files};

/// The size of one page of entries.
const ROWS: usize = 5;
const COLUMNS: usize = 2;
const AVATAR_EXTENSIONS: [&str; 4] = ["glb", "gltf", "vrm", "fbx"];

#[derive(Default)]
pub struct AvatarBrowser {
    /// `None` until the first folder has been listed.
    listing: Option<FolderListing>,
    /// A folder that is being listed on another thread, since a drive may take seconds to answer.
    next_listing: Option<Pending<FolderListing>>,
    /// The page of entries on show, counted from 0.
    page: usize,
}

/// A folder, as it was when it was entered.
struct FolderListing {
    /// An empty path is Windows' list of drives.
    folder: PathBuf,
    /// The avatars come first, and then the folders.
    entries: Vec<BrowserEntry>,
}

/// An avatar's file, or a folder.
#[derive(Clone)]
struct BrowserEntry {
    path: PathBuf,
    is_folder: bool,
}

impl AvatarBrowser {
    /// Shows the toolbar, the folder's path and one page of its entries. Clicking an avatar asks for it to be worn.
    pub fn show(&mut self, ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
        let worn_avatar = status.scene.origin.avatar_path.as_ref().and_then(|path| std::path::absolute(path).ok());
        if self.listing.is_none() && self.next_listing.is_none() {
            let worn_avatar = worn_avatar.clone();
            self.enter(move || Some(starting_folder(worn_avatar.as_deref())));
        }
        if let Some(listing) = self.next_listing.as_ref().and_then(Pending::poll) {
            *self = Self { listing: Some(listing), next_listing: None, page: 0 };
        }
        let folder = self.listing.as_ref().map(|listing| listing.folder.clone()).unwrap_or_default();

        self.show_toolbar(ui, &folder, status, commands);
        ui.add(Label::new(if self.next_listing.is_some() { "…".into() } else { shortened_path(&folder) }).truncate());
        if let Some(clicked) = self.show_entries(ui, worn_avatar.as_deref()) {
            if clicked.is_folder {
                self.enter(move || Some(clicked.path));
            } else {
                commands.push(RunCommand::Open(clicked.path));
            }
        }
        self.show_page_buttons(ui);
        messages::show_doubt(ui, status);
    }

    fn entries(&self) -> &[BrowserEntry] {
        self.listing.as_ref().map_or(&[], |listing| &listing.entries)
    }

    /// Shows a shortcut to each usual folder, and the button that goes back to the scene's own avatar.
    fn show_toolbar(&mut self, ui: &mut Ui, folder: &Path, status: &RunStatus, commands: &mut Vec<RunCommand>) {
        // On Windows, going up from the root of a drive leads to the empty path, which lists the drives.
        let list_of_drives = cfg!(windows).then(PathBuf::new);
        let parent = folder.parent().map(Path::to_owned).or(list_of_drives);
        ui.horizontal(|ui| {
            if ui.add_enabled(parent.is_some(), Button::new("Up")).clicked() {
                self.enter(|| parent);
            }
            if ui.button("Home").clicked() {
                self.enter(dirs::home_dir);
            }
            if ui.button("Downloads").clicked() {
                self.enter(|| dirs::download_dir().or_else(dirs::home_dir));
            }
            if ui.button("Refresh").clicked() {
                let folder = folder.to_owned();
                self.enter(|| Some(folder));
            }
            if ui.add_enabled(status.setup.avatar.is_some(), Button::new("Take off")).clicked() {
                commands.push(RunCommand::ResetAvatar);
            }
        });
    }

    /// Shows the current page as a grid of buttons, with `worn_avatar` highlighted. Returns the entry that was clicked.
    fn show_entries(&self, ui: &mut Ui, worn_avatar: Option<&Path>) -> Option<BrowserEntry> {
        let width = ui.available_width() / COLUMNS as f32 - ui.spacing().item_spacing.x;
        let size = vec2(width, ui.spacing().interact_size.y).floor();
        let mut clicked = None;
        for row in self.entries().chunks(COLUMNS).skip(self.page * ROWS).take(ROWS) {
            ui.horizontal(|ui| {
                for entry in row {
                    let is_worn = Some(entry.path.as_path()) == worn_avatar;
                    if ui.add_sized(size, Button::new(entry.label()).truncate().selected(is_worn)).clicked() {
                        clicked = Some(entry.clone());
                    }
                }
            });
        }
        clicked
    }

    /// Shows Previous and Next if there is more than one page. They wrap round at the ends.
    fn show_page_buttons(&mut self, ui: &mut Ui) {
        let page_count = self.entries().len().div_ceil(ROWS * COLUMNS);
        if page_count == 0 {
            ui.label("There is no .glb, .gltf, .vrm or .fbx file here.");
        } else if page_count > 1 {
            ui.horizontal(|ui| {
                if ui.button("Previous").clicked() {
                    self.page = (self.page + page_count - 1) % page_count;
                }
                if ui.button("Next").clicked() {
                    self.page = (self.page + 1) % page_count;
                }
                ui.label(format!("{} of {page_count}", self.page + 1));
            });
        }
    }

    /// Starts to list the folder that `find` returns. Even finding a usual folder reads a file.
    fn enter(&mut self, find: impl FnOnce() -> Option<PathBuf> + Send + 'static) {
        self.next_listing = Some(Pending::spawn(|| {
            let folder = find().unwrap_or_default();
            FolderListing { entries: list_folder(&folder), folder }
        }));
    }
}

impl BrowserEntry {
    /// Returns `None` for a hidden entry, or a file that is not an avatar.
    fn new(entry: DirEntry) -> Option<Self> {
        let path = entry.path();
        let file_type = entry.file_type().ok()?;
        let is_folder = file_type.is_dir() || (file_type.is_symlink() && path.is_dir());
        let is_avatar = AVATAR_EXTENSIONS.contains(&files::lowercase_extension(&path).as_str());
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        ((is_folder || is_avatar) && !is_hidden).then_some(Self { path, is_folder })
    }

    fn label(&self) -> String {
        // A drive has no file name, so its whole path is used.
        let name = self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy();
        if self.is_folder { format!("{name} /") } else { name.into_owned() }
    }
}

/// The folder that the browser opens in. In order of preference it is the worn avatar's folder, the working directory
/// if that has an avatar in it, the downloads folder, or the home folder.
fn starting_folder(worn_avatar: Option<&Path>) -> PathBuf {
    let has_avatars = |folder: &PathBuf| list_folder(folder).iter().any(|entry| !entry.is_folder);
    let working_directory = std::env::current_dir().ok().filter(has_avatars);
    let worn_avatars_folder = worn_avatar.and_then(Path::parent).map(Path::to_owned);
    worn_avatars_folder.or(working_directory).or_else(dirs::download_dir).or_else(dirs::home_dir).unwrap_or_default()
}

/// The avatars in `folder` and then its subfolders, each in alphabetical order. An empty path lists the drives.
fn list_folder(folder: &Path) -> Vec<BrowserEntry> {
    if folder.as_os_str().is_empty() {
        let drives = ('C'..='Z').map(|letter| PathBuf::from(format!("{letter}:\\")));
        return drives.filter(|path| path.is_dir()).map(|path| BrowserEntry { path, is_folder: true }).collect();
    }
    let listing = match folder.read_dir() {
        Ok(listing) => listing,
        Err(error) => {
            tracing::error!("cannot list {}: {error}", folder.display());
            return Vec::new();
        }
    };
    let mut entries: Vec<_> = listing.filter_map(Result::ok).filter_map(BrowserEntry::new).collect();
    entries.sort_by_cached_key(|entry| (entry.is_folder, entry.path.to_string_lossy().to_lowercase()));
    entries
}

/// The path as text. A long path loses its start, since its end says more about where the user is.
fn shortened_path(folder: &Path) -> String {
    const KEPT_CHARACTERS: usize = 45;

    let path = folder.to_string_lossy();
    match path.char_indices().nth_back(KEPT_CHARACTERS - 1) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path.into_owned(),
    }
}
