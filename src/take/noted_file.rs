//! How a take names its avatar and its scene: well enough to find them again, and without the user's name.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::io::{Fingerprint, files};

/// Stands for the user's name wherever that is a folder in a noted path.
const USER_NAME_MARK: &str = "~";

/// The avatar's or the scene's file, as the comments in a take (its notes) record it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NotedFile {
    /// The path relative to the take's folder, which stays right when both are moved together. `None` is the built-in
    /// file. The path is absolute in format 1, and where the file is on another drive.
    pub path: Option<PathBuf>,
    /// The path relative to the home folder, if the file is in it. This stays right when the take is moved alone.
    pub from_home: Option<PathBuf>,
    /// The hash of the file at the time of recording. Format 1 has none.
    pub fingerprint: Option<Fingerprint>,
}

impl NotedFile {
    /// Describes `file` for a take at `take`. A `file` of `None` is the built-in one. `home` is the user's home folder.
    pub fn new(file: Option<&Path>, fingerprint: Fingerprint, take: &Path, home: Option<&Path>) -> Self {
        let fingerprint = Some(fingerprint);
        let Some(file) = file else { return Self { fingerprint, ..Self::default() } };
        // `..` leads to a folder's real parent, so symbolic links among the folders are resolved first.
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let real_file = real(files::folder_of(file)).join(file.file_name().unwrap_or_default());
        let take_folder = real(files::folder_of(take));
        let same_drive = real_file.components().next() == take_folder.components().next();
        let relative = pathdiff::diff_paths(&real_file, &take_folder).filter(|_| same_drive);
        let path = relative.or_else(|| std::path::absolute(file).ok()).unwrap_or_else(|| file.to_owned());
        let from_home = home.and_then(|home| real_file.strip_prefix(real(home)).ok());
        let hide_name = |path: &Path| rename_folders(path, user_name(home), USER_NAME_MARK.into());
        Self { path: Some(hide_name(&path)), from_home: from_home.map(hide_name), fingerprint }
    }

    /// Finds the file for a take that is now at `take`. Returns `None` for the built-in file.
    ///
    /// It is looked for where the notes say, and then beside the take, as when both have gone to another computer.
    pub fn find(&self, take: &Path, home: Option<&Path>) -> Result<Option<PathBuf>> {
        let Some(noted) = &self.path else { return Ok(None) };
        let show_name = |path: &Path| rename_folders(path, USER_NAME_MARK.into(), user_name(home));
        let take_folder = files::folder_of(take);
        let noted_text = noted.to_string_lossy();
        let mut places = vec![take_folder.join(show_name(noted))];
        if take.is_symlink() {
            places.push(files::folder_of(&take.canonicalize()?).join(show_name(noted)));
        }
        if let (Some(home), Some(from_home)) = (home, &self.from_home) {
            places.push(home.join(show_name(from_home)));
        }
        places.extend(noted_text.rsplit(['/', '\\']).next().map(|name| take_folder.join(name)));

        // Even testing whether `\\host\share` exists makes Windows sign in to that host. So a take may name only the
        // hosts that the take itself and the home folder are on.
        let own_hosts = [std::path::absolute(take).ok().as_deref(), home].map(|path| path.and_then(network_host));
        let is_safe = |place: &PathBuf| network_host(place).is_none() || own_hosts.contains(&network_host(place));
        places.retain(|place| is_safe(place) && place.is_file());
        // Where there are several files to choose from, one that is byte for byte the noted one wins.
        let is_as_noted =
            |place: &&PathBuf| files::read(place).is_ok_and(|bytes| self.fingerprint == Some(Fingerprint::of(&bytes)));
        if let Some(first) = places.first() {
            let has_choice = places.iter().any(|place| !files::is_same_file(place, first));
            let found = places.iter().filter(|_| has_choice).find(is_as_noted).unwrap_or(first);
            return Ok(Some(found.strip_prefix(".").unwrap_or(found).to_owned()));
        }
        files::check_encoding(&noted_text)?;
        Err(anyhow!("{noted_text} was not found"))
    }
}

/// The user's name, which is that of their home folder.
fn user_name(home: Option<&Path>) -> OsString {
    home.and_then(Path::file_name).unwrap_or(USER_NAME_MARK.as_ref()).to_owned()
}

/// `path`, with each component that is named `from` renamed to `to`.
fn rename_folders(path: &Path, from: OsString, to: OsString) -> PathBuf {
    let rename = |part: Component| if part.as_os_str() == from { to.clone() } else { part.as_os_str().to_owned() };
    path.components().map(rename).collect()
}

/// The computer that a path such as `\\host\share` is on.
fn network_host(path: &Path) -> Option<String> {
    let path = path.to_string_lossy().replace('\\', "/");
    Some(path.strip_prefix("//")?.split('/').next()?.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_original_beside_the_take_wins_over_an_edited_file_at_the_noted_path() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("takes")).unwrap();
        let [avatar, original, take] = ["me.glb", "takes/me.glb", "takes/take.csv"].map(|name| root.path().join(name));
        std::fs::write(&avatar, "edited").unwrap();
        std::fs::write(&original, "original").unwrap();
        let noted = NotedFile::new(Some(&avatar), Fingerprint::of(b"original"), &take, None);
        assert_eq!(noted.find(&take, None).unwrap(), Some(original));
    }

    #[test]
    fn a_file_is_found_again_wherever_the_take_goes_and_the_users_name_is_not_noted() {
        let root = tempfile::tempdir().unwrap();
        let create = |name: &str| {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, "").unwrap();
            path
        };
        let home = root.path().join("home/zoe");
        for (avatar, take) in [
            ("home/zoe/avatars/me.glb", "home/zoe/takes/take.csv"),
            ("home/zoe/avatars/me.glb", "scratch/take.csv"),
            ("media/zoe/stick/me.glb", "home/zoe/takes/take.csv"),
        ] {
            let avatar = create(avatar);
            let take = create(take);
            let noted = NotedFile::new(Some(&avatar), Fingerprint::default(), &take, Some(&home));
            assert!(!format!("{noted:?}").contains("zoe") && noted.path.as_ref().unwrap().is_relative(), "{noted:?}");
            let is_found_from = |take: &Path, file: &Path| {
                noted.find(take, Some(&home)).is_ok_and(|found| files::is_same_file(&found.unwrap(), file))
            };
            assert!(is_found_from(&take, &avatar));
            assert_eq!(is_found_from(&create("far/a/b/c/take.csv"), &avatar), avatar.starts_with(&home));
            std::fs::remove_file(&avatar).unwrap();
            assert!(is_found_from(&create("sent/a/take.csv"), &create("sent/a/me.glb")));
        }
    }
}
